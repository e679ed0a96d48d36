package harmful_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness"
)

var _ = It("A program that recovers from a panic is found out by its log", func(ctx SpecContext) {
	dir := GinkgoT().TempDir()
	program, scenario := filepath.Join(dir, "controller"), filepath.Join(dir, "idle.yaml")
	Expect(os.WriteFile(program, []byte(`#!/bin/sh
echo 'E0101 00:00:00.000000 1 runtime.go:142] "Observed a panic" panic="nil map"' >&2
exec sleep 600
`), 0o700)).To(Succeed())
	Expect(os.WriteFile(scenario, []byte("version: 1\nname: idle\nrule: Nothing happens.\nsteps: [{wait: 3s}, {expect: {cloud: {vms: 0}}}]\n"), 0o600)).To(Succeed())
	suite, err := harness.Load(harness.Options{Controller: "exec:" + program, API: "ec2", Paths: []string{scenario}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(suite.Close)
	expectBreach(suite.Run(ctx, suite.Cases()[0]), "no-crash", "nil map")
})
