// Command tidy is how the Makefile removes reports. It builds in a second, and also where machinesim does not.
//
//	tidy DIR ...        withdraws the verdicts in each folder
//	tidy -all DIR ...   removes all reports and records, to any depth
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/machinesim/machinesim/internal/reportdir"
)

func main() {
	all := flag.Bool("all", false, "remove all reports and records, to any depth")
	flag.Parse()
	remove := func(dir string) error { return reportdir.Withdraw(dir) }
	if *all {
		remove = reportdir.Clean
	}
	code := 0
	for _, dir := range flag.Args() {
		if err := remove(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 2
		}
	}
	os.Exit(code)
}
