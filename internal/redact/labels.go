package redact

import (
	"regexp"
	"slices"
	"strings"
)

// longestName is that of an object of Kubernetes.
const longestName = 253

// labelKind says what a label announces.
type labelKind int

const (
	noLabel labelKind = iota
	// tokenLabel is for what a machine has made, and secretLabel for what may have blanks in it. Both are also
	// the last word of many a sentence, as in "cannot fetch token: ".
	tokenLabel
	secretLabel
	// passwordLabel is for what may be any word.
	passwordLabel
)

var (
	labelEndings = []struct {
		kind    labelKind
		endings []string
	}{
		// These mark a place in a list, or make a request repeatable.
		{noLabel, []string{"nexttoken", "pagetoken", "clienttoken", "continuationtoken", "publickey"}},
		{passwordLabel, []string{"password", "passwd", "passphrase", "passcode", "passwort", "kennwort"}},
		{secretLabel, []string{"secret", "secretvalue", "secretstring", "userdata", "customdata", "connectionstring"}},
		{tokenLabel, []string{
			"token", "signature", "credential", "credentials", "authorization", "cookie", "assertion", "sessionid", "keydata",
			"accesskey", "accesskeyid", "apikey", "privatekey", "secretkey", "accountkey", "clientkey", "authkey", "sharedkey",
			"masterkey", "signingkey", "encryptionkey", "subscriptionkey", "licensekey", "appkey", "sshkey",
		}},
	}
	// Other words end in these, so they count only as words of their own.
	labelWords = map[string]labelKind{
		"pass": passwordLabel, "pwd": passwordLabel, "pw": passwordLabel, "pswd": passwordLabel, "psk": passwordLabel, "pin": passwordLabel,
		"sig": tokenLabel, "auth": tokenLabel, "jwt": tokenLabel, "otp": tokenLabel, "creds": tokenLabel, "bearer": tokenLabel,
	}

	objectName = regexp.MustCompile(`^[a-z0-9./-]+$`)

	// What stands between a label and its value.
	separator = regexp.MustCompile(`^(["'\]]{0,2})[ \t]{0,40}(=>|->|:=|=|:|：)([ \t]*(?:[|>]-?)?\r?\n[ \t]+|[ \t]*)`)
	valueKey  = regexp.MustCompile(`(?i)^["']?[\s,]{0,40}["']?value["']?\s?[:=]\s?`)
	valueTag  = regexp.MustCompile(`(?i)^(</\w+>\s*<(value|string)>|["']>)([^<]+)<`)
	connector = regexp.MustCompile(`^(?: for(?: user)? \S+(?::| is| was) |(?: (?:is|was|of|provided|given|used|supplied|value|set|to)\b){0,3}(?:[:=] ?| ))`)
	scheme    = regexp.MustCompile(`(?i)^["'\[]{0,2}(bearer|basic|token|negotiate|ntlm|digest|sharedkey|aws4-hmac-sha256)[ +]`)
)

func kindOfLabel(name string) labelKind {
	name = strings.TrimRight(name[max(0, len(name)-32):], "0123456789_.-")
	var buffer [32]byte
	lower, last := buffer[:0], ""
	for at := range runs(name, isLetter) {
		last = name[at.from:at.to]
		for i := range len(last) {
			lower = append(lower, last[i]|0x20)
		}
	}
	letters := string(lower)
	for _, group := range labelEndings {
		if slices.ContainsFunc(group.endings, func(ending string) bool { return strings.HasSuffix(letters, ending) }) {
			return group.kind
		}
	}
	for part := range parts(last) {
		last = part
	}
	return labelWords[strings.ToLower(last)]
}

// labelled finds the values whose labels name credentials, however the text is escaped.
func labelled(text string) (found []span) {
	for v := range decodings(text, false) {
		for _, at := range labelledIn(v.text) {
			found = append(found, v.original(at.from, at.to))
		}
	}
	return found
}

func labelledIn(text string) []span {
	found := slices.Concat(privateKeys(text), passwordsInURLs(text), passwordsAfterUsers(text))
	var previous span
	done := 0
	for at := range runs(text, func(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }) {
		name := text[at.from:at.to]
		kind := kindOfLabel(name)
		switch lower := strings.ToLower(name); {
		case kind != noLabel:
		case (lower == "key" || lower == "data") && previous.to == at.from-1:
			kind = kindOfLabel(text[previous.from:at.to])
		case name == "-p" || name == "Basic":
			kind = tokenLabel
		}
		// By itself, a key is mostly that of a map or a queue.
		if kind == noLabel && isKeyOfFlagOrQuery(text[max(0, at.from-1):at.to]) {
			kind = tokenLabel
		}
		previous = at
		if kind == noLabel || at.from < done || strings.HasSuffix(name, ".") {
			continue
		}
		if value := valueOf(text, at, kind); value.to > value.from && !isBlank(text[value.from:value.to]) {
			found, done = append(found, value), value.to
		}
	}
	return found
}

func isKeyOfFlagOrQuery(name string) bool {
	return strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "-Key") || name == "?key" || name == "&key" ||
		strings.HasSuffix(name, "-key") && strings.Contains(name[:min(len(name), 3)], "--")
}

func isBlank(value string) bool {
	switch strings.ToLower(strings.Trim(value, "<>* ")) {
	case "", "true", "false", "null", "nil", "none", "redacted":
		return true
	}
	return false
}

// valueOf finds the value that a label announces, if it does.
func valueOf(text string, label span, kind labelKind) span {
	name, rest := text[label.from:label.to], text[label.to:]
	before := text[max(0, label.from-1):label.from]
	if value, found := elementValue(text, label); found {
		return value
	}
	if at := valueTag.FindStringSubmatchIndex(rest); at != nil {
		return span{label.to + at[6], label.to + at[7]}
	}
	if key := valueKey.FindString(rest); key != "" && !isLetter(key[0]) {
		return valueAt(text, label.to+len(key), kind)
	}
	found := separator.FindStringSubmatch(rest)
	if found == nil {
		return valueInProse(text, label, kind)
	}
	start := label.to + len(found[0])
	if prefix := scheme.FindString(text[start:]); prefix != "" && kind == tokenLabel && strings.HasSuffix(strings.ToLower(name), "authorization") {
		return trimmed(text, firstField(text, start+len(prefix)))
	}
	quotedPair := found[1] != "" && before == found[1][:1] && opensQuote.MatchString(text[start:])
	// An error may follow a URL that ends in /token.
	if (found[2] == ":" || found[2] == "->") && found[3] != "" && !quotedPair && (before == "/" || isWording(text[start:], kind)) {
		return span{}
	}
	if strings.HasSuffix(strings.ToLower(name), "cookie") && !opensQuote.MatchString(text[start:]) && !opensList.MatchString(text[start:]) {
		return span{start, lineEnd(text, start)}
	}
	return valueAt(text, start, kind)
}

// elementValue reads <label>value</label>, where the label may have a namespace and attributes.
func elementValue(text string, label span) (value span, found bool) {
	open := len(strings.TrimRightFunc(text[max(0, label.from-32):label.from], func(r rune) bool { return r == ':' || r < 0x80 && isAlphanumeric(byte(r)) }))
	open += max(0, label.from-32)
	rest := text[label.to:min(len(text), label.to+200)]
	end := strings.IndexAny(rest, "<>")
	if open == 0 || text[open-1] != '<' || end < 0 || rest[end] != '>' || end > 0 && (rest[0] != ' ' || rest[end-1] == '/') {
		return span{}, false
	}
	start := label.to + end + 1
	if size := strings.Index(text[start:], "</"+text[open:label.to]); size >= 0 {
		return span{start, start + size}, true
	}
	// It was cut off, or it is a placeholder.
	if start < len(text) && isAlphanumeric(text[start]) {
		return span{start, lineEnd(text, start)}, true
	}
	return span{}, true
}

// valueInProse reads "--password X", "Bearer X" and "the password is X".
func valueInProse(text string, label span, kind labelKind) span {
	name := text[label.from:label.to]
	between := connector.FindString(text[label.to:])
	isFlag := name[0] == '-'
	if isFlag {
		// The arguments may be printed as a list.
		between = flagGap.FindString(text[label.to:])
	}
	start := label.to + len(between)
	first := trimmed(text, firstField(text, start))
	word := strings.Trim(text[first.from:first.to], "\"'`\\")
	quoted := opensQuote.MatchString(text[start:])
	switch {
	case between == "" || word == "" || strings.HasPrefix(word, "--") || notAValue.MatchString(text[start:]):
	case isFlag && (quoted || !isWording(text[start:], passwordLabel)):
		return valueAt(text, start, kind)
	case kind == passwordLabel && (quoted || !isOrdinary(word)):
		return valueAt(text, start, kind)
	case len(word) == len(uuid.FindString(word)):
		return first
	case strings.ContainsAny(between, ":=") && !isWording(text[start:], kind):
		return valueAt(text, start, kind)
	case quoted:
		// A Secret is also an object with a name, as in: secret "cloud-credentials" not found.
		value := valueAt(text, start, kind)
		if inside := text[value.from:value.to]; len(inside) > longestName || !isOrdinary(inside) && (!strings.EqualFold(name, "secret") || !objectName.MatchString(inside)) {
			return value
		}
	case len(word) < noisyChunk || isOrdinary(word) || strings.HasPrefix(word, "http"):
	case strings.EqualFold(name, "bearer"), !all(bare(word), isLetter) && !isName(strings.ReplaceAll(word, "/", ".")) && name != "Basic":
		return first
	}
	return span{}
}
