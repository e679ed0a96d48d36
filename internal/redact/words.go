package redact

import (
	_ "embed"
	"iter"
	"strings"
	"sync"
)

// words.txt has the words of clouds' errors, of Kubernetes' API and of this project's docs. It is small on purpose:
// a word in it is taken for wording, and not for a password.
//
//go:embed words.txt
var wordList string

var vocabulary = sync.OnceValue(func() map[string]bool { return wordSet(wordList) })

// triples holds each run of three letters in the vocabulary, with a blank for either end of a word.
var triples = sync.OnceValue(func() map[string]bool {
	seen := map[string]bool{}
	for word := range vocabulary() {
		for padded := " " + word + " "; len(padded) >= 3; padded = padded[1:] {
			seen[padded[:3]] = true
		}
	}
	return seen
})

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func isCommon(word string) bool {
	word = strings.ToLower(word)
	for _, ending := range [...]string{"", "s", "d", "ed", "ing", "ly"} {
		if stem, found := strings.CutSuffix(word, ending); found && (ending == "" || len(stem) > 3) && vocabulary()[stem] {
			return true
		}
	}
	return false
}

// isWordlike says whether letters are spelled as words are.
func isWordlike(word string) bool {
	if len(word) < 4 || len(word) > 24 || isCommon(word) {
		return isCommon(word)
	}
	strange := 0
	for padded := " " + strings.ToLower(word) + " "; len(padded) >= 3; padded = padded[1:] {
		if !triples()[padded[:3]] {
			strange++
		}
	}
	return strange*3 <= len(word)
}

// isPronounceable takes a word by itself that is spelled unlike any in the vocabulary.
func isPronounceable(word string) bool {
	if len(word) < 5 || len(word) > 15 || !isLetter(word[0]) || !all(word[1:], isLower) {
		return false
	}
	consonants := 0
	for at := range runs(word, isConsonant) {
		if at.to-at.from > 4 {
			return false
		}
		consonants += at.to - at.from
	}
	return consonants*4 <= len(word)*3
}

var isConsonant = setOf("bcdfghjklmnpqrstvwxz")

// isOrdinary says whether a text has only common words, small numbers, and names such as oauth2 and x509.
func isOrdinary(text string) bool {
	if strings.ContainsAny(text, oddSymbols) {
		return false
	}
	for at := range runs(text, isAlphanumeric) {
		if !isOrdinaryAtom(text[at.from:at.to]) {
			return false
		}
	}
	return true
}

func isOrdinaryAtom(atom string) bool {
	stem := strings.TrimRight(atom, "0123456789")
	switch number := len(atom) - len(stem); {
	case len(stem) <= 1 || len(atom) <= 3 && number > 0:
		return number <= 5
	case number > 1:
		return errorNumber.MatchString(atom)
	}
	for part := range parts(stem) {
		if acronym := len(part) <= 2 && all(part, isUpper); !acronym && !isCommon(part) {
			return false
		}
	}
	return true
}

// parts splits letters and digits into words and numbers: InvalidAMIID2 into Invalid, AMIID and 2.
func parts(atom string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 1; i <= len(atom); i++ {
			if i == len(atom) || isDigit(atom[i]) != isDigit(atom[i-1]) ||
				isUpper(atom[i]) && (isLower(atom[i-1]) || i+1 < len(atom) && isLower(atom[i+1]) && !isPlural(atom[i+1:])) {
				if !yield(atom[start:i]) {
					return
				}
				start = i
			}
		}
	}
}

// isPlural recognises the rest of CPUs and VMsPerZone.
func isPlural(rest string) bool { return rest[0] == 's' && (len(rest) == 1 || !isLower(rest[1])) }

// runs yields the longest stretches of bytes that belong.
func runs(text string, belongs func(byte) bool) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := 0; i < len(text); i++ {
			from := i
			for i < len(text) && belongs(text[i]) {
				i++
			}
			if i > from && !yield(span{from, i}) {
				return
			}
		}
	}
}

func all(text string, belongs func(byte) bool) bool {
	for i := range len(text) {
		if !belongs(text[i]) {
			return false
		}
	}
	return true
}

func setOf(members string) func(byte) bool {
	var set [256]bool
	for i := range len(members) {
		set[members[i]] = true
	}
	return func(c byte) bool { return set[c] }
}

func isUpper(c byte) bool        { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool        { return c >= 'a' && c <= 'z' }
func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isLetter(c byte) bool       { return isUpper(c) || isLower(c) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isVisible(c byte) bool      { return c > ' ' }
