// Command machinesim stages failures for Kubernetes machine controllers and their cloud drivers, and says
// whether they behaved.
package main

import "github.com/machinesim/machinesim/harness/cli"

func main() { cli.Main() }
