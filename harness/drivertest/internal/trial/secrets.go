package trial

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/machinesim/machinesim/internal/redact"
)

var lineOfPEM = regexp.MustCompile(`[A-Za-z0-9+/]{60}`)

// secrets are the values that the driver was given.
type secrets struct {
	// all are kept out of the reports. The driver is to blame for showing only the others.
	all                       redact.Secrets
	key, userData, privateKey redact.Secrets
}

func (s *secrets) add(key string, given *corev1.Secret) {
	s.key.AddWhole(key)
	s.userData.AddWhole(bootstrapToken)
	s.all.Add("key", key)
	s.all.Add("token", bootstrapToken)
	for name, value := range given.Data {
		s.all.Add(name, string(value))
		for _, line := range lineOfPEM.FindAllString(string(value), -1) {
			s.privateKey.AddWhole(line)
			s.all.AddWhole(line)
		}
	}
	for name, value := range given.StringData {
		s.all.Add(name, value)
	}
}

// find names the first secret that the text holds, and quotes the line that holds it.
func (s *secrets) find(text string) (what, line string) {
	for _, each := range []struct {
		what   string
		values *redact.Secrets
	}{{"the key", &s.key}, {"the user data", &s.userData}, {"the private key", &s.privateKey}} {
		if at := each.values.Index(text); at >= 0 {
			line, _, _ = strings.Cut(s.all.Remove(text[strings.LastIndex(text[:at], "\n")+1:]), "\n")
			return each.what, line
		}
	}
	return "", ""
}
