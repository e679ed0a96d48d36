<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="machinesim reference (devel)" tests="1" failures="1" errors="0" skipped="0" time="0.107">
  <testsuite name="test" tests="1" failures="1" errors="0" skipped="0" time="0.107">
    <testcase name="test/impossible" classname="test" file="impossible.yaml" time="0.107">
      <failure message="expected machine worker-1 phase Running within 1s; last seen Pending, Create/Processing: Waiting for the VM&#39;s Node to join" type="expect">FAIL test/impossible   impossible.yaml:6&#xA;  A machine comes up at once.&#xA;  expected   machine worker-1 phase Running within 1s&#xA;  last seen  Pending, Create/Processing: Waiting for the VM&#39;s Node to join&#xA;     0s  step     create worker-1&#xA;     0s  machine  worker-1 created&#xA;     0s  cloud    create worker-1 -&gt; vm-1&#xA;     0s  machine  worker-1 Pending, Create/Processing: Waiting for the VM&#39;s Node to join&#xA;     0s  step     expect machine worker-1 phase Running within 1s&#xA;  replay     machinesim run impossible.yaml --seed 1&#xA;</failure>
    </testcase>
  </testsuite>
</testsuites>
