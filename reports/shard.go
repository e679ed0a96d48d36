package reports

// Shard says which part of a split run a report holds.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Scenarios counts the scenarios of the whole run, and Selection is a hash of their names.
	Scenarios int    `json:"scenarios"`
	Selection string `json:"selection"`
	Inputs    Inputs `json:"inputs,omitzero"`
}

// Inputs is what decides a run's results, and stands nowhere else in its report. It is the same in every shard.
type Inputs struct {
	// Harness is the version of machinesim.
	Harness string `json:"harness"`
	Repeat  int    `json:"repeat"`
	// The rest are hashes: of every shard's scenario files, of the known failures, of a subject's program or source
	// tree, and of the other options that count.
	Files         string `json:"files"`
	KnownFailures string `json:"knownFailures"`
	Subject       string `json:"subject"`
	Settings      string `json:"settings"`
}
