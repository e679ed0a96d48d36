package redact

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
)

var (
	namedValue = regexp.MustCompile(`(?s)^(-{0,2}[A-Za-z][\w.-]*)=(.*)$`)
	flagName   = regexp.MustCompile(`^(--?[A-Za-z][A-Za-z0-9_.-]*|--?)$`)
)

// AddArguments learns the values among a program's arguments, or among NAME=value pairs, and gives the words with a
// Mark for each. No name of a flag shows that its value is safe, so a value stays only if it is Harmless, or names
// a file or a program.
func (s *Secrets) AddArguments(words []string) (shown []string) {
	flag := ""
	for _, word := range words {
		kept, key, value := "", flag, word
		named := namedValue.FindStringSubmatch(word)
		// What follows --token is its value, even if it looks like a flag.
		awaited := NamesCredential(flag) && (!strings.HasPrefix(word, "--") || !isOrdinary(strings.Split(word, "=")[0]))
		flag = ""
		switch {
		case awaited:
		case named != nil && isNameOfValue(named[1], named[2]):
			kept, key, value = named[1]+"=", named[1], named[2]
		case flagName.MatchString(word) && (isOrdinary(word) || strings.HasPrefix(word, "--") && len(opaque(word)) == 0):
			kept, value, flag = word, "", word
		case len(word) > 2 && word[0] == '-' && isLetter(word[1]):
			// As in -pPASSWORD.
			kept, key, value = word[:2], word[:2], word[2:]
			s.Add("", word)
		}
		if key = strings.TrimLeft(key, "-"); !Harmless(key, value) && (NamesCredential(key) || !isPath(value)) {
			s.Add(key, value)
			s.addInnerArguments(value)
			value = Mark
		}
		shown = append(shown, kept+value)
	}
	// A value may be repeated where it looks harmless.
	for i, word := range shown {
		shown[i] = s.RemoveKnown(word)
	}
	return shown
}

// isNameOfValue tells NAME=value from a secret that has an equals sign in it, as base64 has.
func isNameOfValue(name, value string) bool {
	if strings.HasPrefix(name, "--") {
		return len(opaque(name)) == 0
	}
	return isOrdinary(name) || name == strings.ToUpper(name) && strings.Trim(value, "=") != "" && len(opaque(name)) == 0
}

// addInnerArguments reads the script after sh -c.
func (s *Secrets) addInnerArguments(value string) {
	if !strings.Contains(value, " -") && !strings.Contains(value, "=") {
		return
	}
	words := strings.Fields(value)
	for i := range words {
		words[i] = strings.NewReplacer(`"`, "", "'", "").Replace(words[i])
	}
	if len(words) > 1 {
		s.AddArguments(words)
	}
}

func isPath(value string) bool {
	_, notAFile := os.Stat(value)
	_, notAProgram := exec.LookPath(value)
	return notAFile == nil || notAProgram == nil
}
