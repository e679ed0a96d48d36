<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="machinesim reference (devel)" tests="1" failures="0" errors="0" skipped="0" time="0.244">
  <testsuite name="test" tests="1" failures="0" errors="0" skipped="0" time="0.244">
    <testcase name="test/1-quick" classname="test" file="quick.yaml" time="0.244"></testcase>
  </testsuite>
</testsuites>
