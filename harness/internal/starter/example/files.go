package example

import "embed"

//go:embed driver.go nova.go *.txt
var files embed.FS

// Files gives what `machinesim init driver` writes, by file name: this driver, and a test for it.
func Files() map[string][]byte {
	contents := map[string][]byte{}
	for name, embedded := range map[string]string{
		"driver.go":           "driver.go",
		"nova.go":             "nova.go",
		"contract_test.go":    "contract_test.go.txt",
		"known-failures.yaml": "known-failures.yaml.txt",
		".gitignore":          "gitignore.txt",
	} {
		content, err := files.ReadFile(embedded)
		if err != nil {
			panic(err)
		}
		contents[name] = content
	}
	return contents
}
