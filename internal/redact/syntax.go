package redact

import (
	"regexp"
	"strings"
)

// Some values are labelled by their place alone: in a PEM block, or after the name of a user.

const (
	longestURL        = 4096
	longestPassphrase = 64
)

var (
	privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]*-----[^'"].*?(-----END [A-Z0-9 ]*-----|$)`)
	urlUser    = regexp.MustCompile(`^(?:([^\s/:@]*(?:@[^\s/:@]+)?):|([^\s/:@]{16,})@)`)
	port       = regexp.MustCompile(`^\d+($|[/?#"'\s,:;)\]])`)
	userFlag   = regexp.MustCompile(`(?:^|\s)(?:-u|--user)[ =]["']?[^\s:]*:(\S+)`)
)

func privateKeys(text string) (found []span) {
	if strings.Contains(text, "-----BEGIN ") {
		for _, at := range privateKey.FindAllStringIndex(text, -1) {
			found = append(found, span{at[0], at[1]})
		}
	}
	return found
}

func passwordsInURLs(text string) (found []span) {
	for at := 0; ; {
		size := strings.Index(text[at:], "://")
		if size < 0 {
			return found
		}
		at += size + len("://")
		rest, _, _ := strings.Cut(text[at:min(len(text), at+longestURL)], "\n")
		user := urlUser.FindStringSubmatch(rest)
		if user == nil {
			continue
		}
		if user[2] != "" {
			found = append(found, span{at, at + len(user[2])})
			continue
		}
		rest, _, _ = strings.Cut(rest[len(user[0]):], " http")
		if isHost := strings.ContainsAny(user[1], ".[") || user[1] == "localhost"; port.MatchString(rest) && (isHost || !strings.Contains(rest[:firstField(rest, 0).to], "@")) {
			continue
		}
		// The password may hold anything, so the last @ ends it, or else the first one after a blank.
		size = strings.LastIndexByte(rest[:firstField(rest, 0).to], '@')
		if size < 0 {
			size = strings.IndexByte(rest[:min(len(rest), longestPassphrase)], '@')
		}
		if size > 0 {
			found = append(found, span{at + len(user[0]), at + len(user[0]) + size})
		}
	}
}

// passwordsAfterUsers reads curl's -u user:password.
func passwordsAfterUsers(text string) (found []span) {
	if strings.Contains(text, "-u") {
		for _, at := range userFlag.FindAllStringSubmatchIndex(text, -1) {
			found = append(found, span{at[2], at[3]})
		}
	}
	return found
}
