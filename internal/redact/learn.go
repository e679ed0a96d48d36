package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// LastApplied is the annotation in which kubectl keeps a copy of an object, a Secret's values included.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

const (
	// A kubeconfig in a script in a Secret has a key in base64.
	maxNesting = 5
	// Shorter lines, such as "fi" or "users:", say nothing.
	shortestLine = 8
)

var (
	// A line of YAML, of an INI file or of a script.
	assignment = regexp.MustCompile(`^(?:- |export )?["']?([\w.-]+)["']?\s*[:=]\s*(.+?),?$`)

	setting = regexp.MustCompile(`^(-?\d{1,5}(\.\d{1,3}){0,3}(:\d{1,5})?%?|(\d{1,5}(\.\d+)?(ns|us|ms|s|m|h))+|\d{1,5}[KMGT]i?|v\d+([.a-z]+\d+){0,2}|` +
		`\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)|(\w+=(true|false|\d),?)+|` +
		`([a-z]{2}(-gov)?|europe|asia|africa|australia|(north|south)america)-(north|south|east|west|central|de|nl)+-?\d(-?[a-z])?|` +
		`(north|south|east|west|central)+(us|europe|asia|india)\d?)$`)
	plainURL  = regexp.MustCompile(`^https?://[\w.:/-]+$`)
	namingKey = regexp.MustCompile(`(?i)(region|zone|location|namespace)(.?name)?$|^(name|type|cluster|(current-)?context|token-id)$`)
	lowerName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,62}$`)
)

// Harmless says whether a value is surely no secret: a common word, a small number, a duration, a region or the
// like, under a key that names no credential.
func Harmless(key, value string) bool {
	value = strings.TrimSpace(value)
	switch {
	case isBlank(value):
		return true
	case NamesCredential(key):
		return false
	}
	return isCommon(value) || setting.MatchString(value) || plainURL.MatchString(value) && isOrdinary(value) ||
		namingKey.MatchString(key) && lowerName.MatchString(value) && (len(value) < anchorSize || len(opaque(value)) == 0)
}

// NamesCredential says whether a key, a flag or a variable is called like one that holds a secret.
func NamesCredential(key string) bool {
	return kindOfLabel(key) != noLabel || strings.HasSuffix(strings.ToLower(key), "key")
}

// Add learns the value of a Secret's key, a flag or a variable, unless it is Harmless. It also learns the value's
// lines and fields, and what it decodes to.
func (s *Secrets) Add(key, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.learn(key, value, 0)
}

// AddWhole learns a value, whatever it is, and none of its parts.
func (s *Secrets) AddWhole(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known.add(value, whole)
}

// AddLabelled learns those parts of a text that are labelled as credentials, such as the password in a URL.
func (s *Secrets) AddLabelled(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.learnLabelled(text)
}

// AddSecret learns the values of a Kubernetes Secret, or of a patch to one, from its JSON.
func (s *Secrets) AddSecret(manifest []byte) {
	var secret struct {
		Type             string
		Data, StringData map[string]any
		Metadata         struct{ Annotations map[string]string }
	}
	// What does not fit is skipped, and the rest is still read.
	decoder := json.NewDecoder(bytes.NewReader(manifest))
	decoder.UseNumber()
	_ = decoder.Decode(&secret)
	if secret.Type == "bootstrap.kubernetes.io/token" {
		// It is public, and names the machine.
		delete(secret.Data, "description")
	}
	for key, value := range secret.Data {
		s.AddEncoded(key, scalar(value))
	}
	for key, value := range secret.StringData {
		s.Add(key, scalar(value))
	}
	if applied := secret.Metadata.Annotations[LastApplied]; applied != "" {
		s.AddSecret([]byte(applied))
	}
}

// AddEncoded is Add for a value that should be in base64, as under a Secret's data.
func (s *Secrets) AddEncoded(key, value string) {
	decoded, isText := decodeBase64(value)
	if !isText {
		s.Add(key, value)
	}
	s.Add(key, decoded)
}

func scalar(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	}
	return ""
}

func decodeBase64(text string) (decoded string, isText bool) {
	raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(text), ""), "="))
	if err != nil {
		return "", false
	}
	decoded = string(raw)
	return decoded, utf8.ValidString(decoded) && !strings.ContainsFunc(decoded, func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) })
}

func (s *Secrets) learn(key, value string, depth int) {
	if len(value) < shortest || depth > maxNesting || Harmless(key, value) {
		return
	}
	trimmed := strings.TrimSpace(value)
	manyLines := strings.Contains(trimmed, "\n")
	if NamesCredential(key) && !manyLines && trimmed[0] != '{' {
		s.known.add(value, anyBeginning)
	} else {
		s.known.add(value, whole)
	}
	if !utf8.ValidString(value) {
		s.known.add(value, anyPart)
		return
	}
	for _, at := range opaque(value) {
		s.known.add(value[at.from:at.to], anyPart)
	}
	s.learnLabelled(value)
	if decoded, isText := decodeBase64(value); isText {
		s.learn(key, decoded, depth+1)
	}
	var document any
	if strings.ContainsAny(trimmed[:1], `{["`) && json.Unmarshal([]byte(value), &document) == nil {
		s.learnFields(key, document, depth+1)
		return
	}
	for line := range strings.Lines(trimmed) {
		line = strings.TrimSpace(line)
		if manyLines && len(line) >= shortestLine && !Harmless("", strings.TrimSuffix(line, ":")) {
			s.known.add(line, whole)
		}
		if found := assignment.FindStringSubmatch(line); found != nil {
			s.learn(found[1], unquote(found[2]), depth+1)
		}
	}
}

func (s *Secrets) learnFields(key string, document any, depth int) {
	switch document := document.(type) {
	case map[string]any:
		for key, inner := range document {
			s.learnFields(key, inner, depth)
		}
	case []any:
		for _, inner := range document {
			s.learnFields(key, inner, depth)
		}
	case string:
		s.learn(key, document, depth)
	}
}

func (s *Secrets) learnLabelled(text string) {
	for v := range decodings(text, false) {
		for _, at := range labelledIn(v.text) {
			value := v.text[at.from:at.to]
			// An unquoted value may have been taken to go on for longer than it does.
			first, _, _ := strings.Cut(value, " ")
			for _, part := range []string{value, first} {
				if !Harmless("", part) {
					s.known.add(part, whole)
				}
			}
		}
	}
}

func unquote(text string) string {
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	return strings.Trim(text, `"'`)
}
