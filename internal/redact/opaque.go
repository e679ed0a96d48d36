package redact

import (
	"regexp"
	"strings"
)

// No list of the shapes of secrets is complete. So this file knows what is safe, and counts the rest as noise.

const (
	// With this much noise, a chunk may be a secret. Chunks that stand together may have a little more.
	noisyChunk = 6
	noisyGroup = 8
	// An account's number has twelve digits.
	longestNumber = 12
	// oddSymbols are those that passwords have, and words and names have not.
	oddSymbols = "!#$%*+@^~"
)

var (
	isDelimiter = setOf("\"'`()[]{}<>,;=:&?|\\/")

	// As AADSTS7000215.
	errorNumber = regexp.MustCompile(`^[A-Z]{2,7}\d{2,8}$`)
	uuid        = regexp.MustCompile(`(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})`)
	safeChunk   = regexp.MustCompile(`^(` +
		`([a-z]{1,12}-)*` + uuid.String() + `|` +
		`(i|d|ami|vol|eni|sg|subnet|vpc|snap|lt|eipalloc|eni-attach)-([0-9a-f]{1,8}|[0-9a-f]{17})|` + // an id of EC2
		`[a-z][a-z0-9.-]{1,14}\.(\d{0,3}x?large|metal(-\d{2}xl)?)|` + // a size of EC2
		`\d{1,6}(\.\d{1,3})?[KMGT]i?B?|` + // an amount
		`(?i:standard|basic)(_[A-Za-z]{1,3}[\d-]{0,7}[a-z]{0,5}){1,4}|` + // a size of Azure
		`[\d-]{8,10}T[\d.]{2,6}Z?|[\d.]{2,12}(Z|[+-]\d\d)|` + // the parts of a time
		`\d{0,12}[a-z.-]{0,40}\d{0,4}@([a-z0-9-]+\.)+[a-z]{2,10}` + // a mail address
		`)$`)
	address = regexp.MustCompile(`(?i)\b[0-9a-f]{1,4}(:[0-9a-f]{0,4}){2,7}\b`)
	// What a name has between its words: a short suffix, a numbered word, or a hash as Kubernetes writes it.
	nameAtom = regexp.MustCompile(`^([a-z0-9]{1,5}|[a-z]{0,8}\d{0,8}[a-z]?|[0-9a-f]{6,10}|[bcdfghjklmnpqrstvwxz2456789]{6,10})$`)
	// As Summer24, with the word and the number.
	numberedWord = regexp.MustCompile(`^-?([A-Za-z]{5,})(\d+)$`)
	httpStatus   = regexp.MustCompile(`^[45][0-2]\d$`)
	// What follows a vendor's prefix goes even if it happens to spell words.
	vendorToken = regexp.MustCompile(`^(AKIA|ASIA|LTAI|AIza|gAAAA|ya29\.|eyJ|GOCSPX-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hv[sb]\.|[sr]k[_-](live|test|proj)[_-])[\w.-]{10,}|^[a-z0-9]{6}\.[a-z0-9]{16}$`)
)

// chunk is what stands between delimiters.
type chunk struct {
	span
	noise int
	// safe says that it is surely no part of a secret beside it.
	safe bool
}

// opaque finds what is neither a word, a code, a number nor a name.
func opaque(text string) (found []span) {
	for field := range runs(text, isVisible) {
		word := text[field.from:field.to]
		if strings.Count(word, ":") > 1 {
			word = address.ReplaceAllStringFunc(word, func(found string) string { return strings.Repeat(":", len(found)) })
		}
		var group []chunk
		flush := func() {
			if at, noisy := judge(word, group); noisy {
				found = append(found, span{field.from + at.from, field.from + at.to})
			}
			group = group[:0]
		}
		for at := range runs(word, func(c byte) bool { return !isDelimiter(c) }) {
			if c := weigh(word, at); c.safe {
				flush()
			} else {
				group = append(group, c)
			}
		}
		flush()
	}
	return found
}

// judge takes the chunks between two safe ones together, since a password may hold delimiters.
func judge(word string, group []chunk) (at span, noisy bool) {
	total := 0
	for _, c := range group {
		total += c.noise
		noisy = noisy || c.noise >= noisyChunk
	}
	if !noisy && total < noisyGroup {
		return at, false
	}
	// A short key, as in id=, is no part of the value.
	if group[0].noise <= 1 && strings.ContainsAny(word[group[0].to:group[1].from], `=:"`) {
		group = group[1:]
	}
	at = span{group[0].from, group[len(group)-1].to}
	at.to = len(word) - len(strings.TrimLeft(word[at.to:], "="))
	return at, true
}

func weigh(word string, at span) chunk {
	// A sentence's full stop is no part of it.
	if trimmed := strings.TrimRight(word[at.from:at.to], "."); trimmed != "" {
		at.to = at.from + len(trimmed)
	}
	text := word[at.from:at.to]
	c := chunk{span: at}
	if len(text) > longestNumber && vendorToken.MatchString(text) {
		return chunk{span: at, noise: len(text)}
	}
	words, letters := 0, 0
	for each := range runs(text, isAlphanumeric) {
		atom := text[each.from:each.to]
		c.noise += noiseOf(atom)
		for part := range parts(atom) {
			if isLetter(part[0]) {
				letters += len(part)
			}
			if len(part) >= 4 && isCommon(part) {
				words++
			}
		}
	}
	hasDigit := strings.ContainsAny(text, "0123456789")
	if hasDigit && letters >= 3 && len(text) >= noisyChunk && strings.ContainsAny(text, oddSymbols) {
		c.noise += noisyChunk
	}
	if found := numberedWord.FindStringSubmatch(text); found != nil && !httpStatus.MatchString(found[2]) && (len(found[2]) > 1 || !isOrdinary(found[1])) {
		c.noise += noisyChunk
	}
	c.safe = words > 0 && c.noise <= 2 || c.noise > 0 && (safeChunk.MatchString(text) || errorNumber.MatchString(text) || isName(text))
	return c
}

// noiseOf counts the letters and digits that are in no word.
func noiseOf(atom string) int {
	switch {
	case all(atom, isDigit) && len(atom) <= longestNumber, isCommon(atom), isPronounceable(atom):
		return 0
	case len(atom) <= 2, len(atom) <= 7 && (all(atom, isUpper) || all(atom, isLower)):
		// An abbreviation, or a word of another language.
		if isWordlike(atom) {
			return 0
		}
		return 1 + len(atom)/4
	}
	noise, words, afterDigit := 0, 0, false
	for part := range parts(atom) {
		switch {
		case len(part) >= 3 && isWordlike(part):
			words += len(part)
		case len(part) == 2 && isCommon(part):
			noise++
		case afterDigit && isLower(part[0]) && len(atom) >= anchorSize:
			// As in Passw0rd.
			noise += len(part) + 3
		default:
			noise += len(part)
		}
		afterDigit = isDigit(part[0])
	}
	// An identifier such as InvalidAMIIDMalformed is mostly words.
	if words >= 3*noise || words > noise && all(atom, isLetter) {
		return min(noise, 2)
	}
	return noise
}

// isName recognises the name of a host, a machine or a pod: lower-case words, with numbers and short hashes among them.
func isName(text string) bool {
	if !strings.ContainsAny(text, "-.") || !all(text, func(c byte) bool { return isLower(c) || isDigit(c) || c == '-' || c == '.' || c == '_' }) {
		return false
	}
	hasWord := false
	for at := range runs(text, isAlphanumeric) {
		atom := text[at.from:at.to]
		isWord := len(atom) >= 3 && isWordlike(strings.TrimRight(atom, "0123456789")) && len(atom) <= 24
		if !isWord && (len(atom) > longestNumber || !nameAtom.MatchString(atom)) {
			return false
		}
		hasWord = hasWord || isWord
	}
	return hasWord
}
