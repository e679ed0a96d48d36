package redact

import (
	"regexp"
	"strings"
)

// This file says where a labelled value ends. In doubt it takes too much.

// maxFields bounds the words of a value that has no quotes.
const maxFields = 12

var (
	// Python and Go may write a type before the quote or the brace.
	opensQuote = regexp.MustCompile("^[bur]?([\"'`])")
	opensList  = regexp.MustCompile(`^(\[\]\w+\{|\[)`)
	// A value that starts so is read once the text is unescaped, and an object has labels of its own.
	notAValue = regexp.MustCompile(`^(\\+["']|&(quot|#34|#39|apos);|%2[27]|\[?\{\s*\\*["']|&\w+=)`)
	flagGap   = regexp.MustCompile(`^(["'],? ?| +)`)
	nextKey   = regexp.MustCompile(`["']?[,;&]["']?([A-Za-z][\w.-]+)["']?[=:]`)
	fieldKey  = regexp.MustCompile(`^["'(\[]?(-{0,2}[A-Za-z][\w.-]*)["']?(=|:$|:["'\[{])|^--[a-z]`)
	errorCode = regexp.MustCompile(`^([A-Z][a-z]+(\.?[A-Z][A-Za-z]+)+|[A-Z]+(_[A-Z]+)+|[a-z]+(_[a-z]+)+|[A-Z]{2,7}\d{2,8}|[45]\d\d)$`)

	smallWords   = wordSet("a an the is are was were has have had been be do does did could can may must should will no it and but for to of in at with or")
	failureWords = wordSet(`not cannot unable error errors fail fails failed failure invalid incorrect wrong bad denied rejected refused expired revoked
		unauthorized forbidden missing required empty mismatch exceeded exhausted insufficient timeout eof unknown unexpected unsupported malformed`)
)

func lineEnd(text string, from int) int {
	if size := strings.IndexByte(text[from:], '\n'); size >= 0 {
		return from + size
	}
	return len(text)
}

func firstField(text string, from int) span {
	to := from
	for to < len(text) && isVisible(text[to]) {
		to++
	}
	return span{from, to}
}

// fieldsOfLine gives the next few stretches between blanks.
func fieldsOfLine(text string, from int) (fields []span) {
	for len(fields) < maxFields && from < len(text) && text[from] != '\n' {
		if field := firstField(text, from); field.to > from {
			fields, from = append(fields, field), field.to
		} else {
			from++
		}
	}
	return fields
}

// trimmed leaves out the punctuation of the sentence around a value.
func trimmed(text string, at span) span {
	return span{at.from, at.from + len(strings.TrimRight(text[at.from:at.to], `.,;:)]}"'\`))}
}

func bare(field string) string { return strings.Trim(field, `.,;:()[]{}"'\`) }

func tellsOfFailure(field string) bool {
	word := bare(field)
	return failureWords[strings.ToLower(word)] || errorCode.MatchString(word) && isOrdinary(word)
}

// isWording tells the cause in "cannot fetch token: invalid_grant" from a value.
func isWording(text string, kind labelKind) bool {
	fields := fieldsOfLine(text, 0)
	if len(fields) == 0 {
		return true
	}
	first := text[:fields[0].to]
	switch {
	case !isOrdinary(first) && !strings.HasPrefix(first, "http"):
		return false
	case tellsOfFailure(first):
		return true
	case kind == tokenLabel && (len(fields) > 1 || isCommon(bare(first)) || strings.HasPrefix(first, "http")):
		return true
	case len(fields) == 1 || kind == passwordLabel && !smallWords[strings.ToLower(bare(first))]:
		return false
	}
	// A passphrase is words too, but tells of no failure.
	for _, field := range fields[1:] {
		if word := text[field.from:field.to]; tellsOfFailure(word) || smallWords[word] && kind != passwordLabel {
			return true
		}
	}
	return strings.HasSuffix(first, ":") || strings.EqualFold(first, "must")
}

func valueAt(text string, start int, kind labelKind) span {
	rest := text[start:]
	if notAValue.MatchString(rest) {
		return span{}
	}
	if opening := opensQuote.FindStringSubmatch(rest); opening != nil {
		return enclosed(text, start+len(opening[0]), opening[1][0])
	}
	if opening := opensList.FindString(rest); opening != "" {
		return enclosed(text, start+len(opening), opening[len(opening)-1]+2)
	}
	return unquoted(text, start, kind)
}

// enclosed ends at a closing mark that is neither escaped nor in the middle of a word, or else with the line.
func enclosed(text string, start int, closing byte) span {
	for i := start; i < len(text); i++ {
		switch {
		case text[i] == '\\', closing == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == closing && (i+1 == len(text) || !isVisible(text[i+1]) || strings.IndexByte(`,;:.)]}>/&"'\`, text[i+1]) >= 0):
			return span{start, i}
		}
	}
	return span{start, lineEnd(text, start)}
}

// unquoted goes on to the next key, or to where the message's own wording sets in again.
func unquoted(text string, start int, kind labelKind) span {
	fields := fieldsOfLine(text, start)
	if len(fields) == 0 {
		return span{}
	}
	word := func(i int) string { return text[fields[i].from:fields[i].to] }
	if to, cut := beforeNextKey(text, fields[0]); cut {
		return span{start, to}
	}
	isPhrase := all(bare(word(0)), isLetter)
	if kind == tokenLabel && (!isPhrase || len(word(0)) >= anchorSize) || isBlank(bare(word(0))) {
		return trimmed(text, fields[0])
	}
	end, plain := 1, 0
	for ; end < len(fields) && !tellsOfFailure(word(end)) && !startsPair(word(end)) && (isPhrase || plain < 3); end++ {
		if to, cut := beforeNextKey(text, fields[end]); cut {
			return span{start, to}
		}
		if plain++; !isOrdinary(word(end)) {
			plain = 0
		}
	}
	for end > 1 && (smallWords[word(end-1)] && end < len(fields) || !isPhrase && isOrdinary(word(end-1)) && end < len(fields) || word(end-1) == "->") {
		end--
	}
	return trimmed(text, span{start, fields[end-1].to})
}

func startsPair(field string) bool {
	found := fieldKey.FindStringSubmatch(field)
	return found != nil && isOrdinary(found[1])
}

// beforeNextKey finds the end of a value in a query, or in a list without blanks.
func beforeNextKey(text string, field span) (to int, cut bool) {
	word := text[field.from:field.to]
	for _, at := range nextKey.FindAllStringSubmatchIndex(word, maxFields) {
		if key := word[at[2]:at[3]]; isOrdinary(key) && (len(key) > 2 || isCommon(key)) {
			return field.from + at[0], true
		}
	}
	return 0, false
}
