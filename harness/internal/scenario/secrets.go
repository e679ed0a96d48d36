package scenario

import (
	"strings"

	"github.com/machinesim/machinesim/internal/redact"
)

// Secrets lists the Secrets that a scenario gives or applies, and its patches to Secrets.
func (s *Scenario) Secrets() (secrets []map[string]any) {
	add := func(kind string, fields map[string]any) {
		if strings.EqualFold(kind, "Secret") {
			secrets = append(secrets, fields)
		}
	}
	for _, object := range s.Given.Objects {
		add(object.Kind(), object)
	}
	Walk(s.Steps, func(step *Step) {
		if step.Apply != nil {
			add(step.Apply.Kind(), *step.Apply)
		}
		if step.Patch != nil {
			kind, _ := step.Patch.KindAndName()
			add(kind, step.Patch.Merge)
		}
	})
	return secrets
}

// MarshalRedacted is Marshal for a file that others will read. The values of Secrets become a word that is base64
// too, so the file still runs.
func (l *Language) MarshalRedacted(s *Scenario) ([]byte, error) {
	text, err := Marshal(s)
	if err != nil || len(s.Secrets()) == 0 {
		return text, err
	}
	copied, err := l.Parse(s.File, text)
	if err != nil {
		return nil, err
	}
	for _, secret := range copied.Secrets() {
		for _, field := range []string{"data", "stringData"} {
			values, _ := secret[field].(map[string]any)
			for key, value := range values {
				if text, _ := value.(string); text != "" && !redact.Harmless(key, text) {
					values[key] = redact.Mark
				}
			}
		}
		metadata, _ := secret["metadata"].(map[string]any)
		annotations, _ := metadata["annotations"].(map[string]any)
		delete(annotations, redact.LastApplied)
	}
	return Marshal(copied)
}
