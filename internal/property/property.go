// Package property runs property tests with a fixed seed, so that a test which passed once passes again.
// Only tests import it.
package property

import (
	"flag"

	"pgregory.net/rapid"
)

// Check is rapid.Check with the seed 1, unless -rapid.seed names another.
func Check(t rapid.TB, holds func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, holds)
}
