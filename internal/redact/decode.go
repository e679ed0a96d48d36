package redact

import (
	"html"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// The text is decoded, rather than each secret encoded: an encoder has choices, such as what to escape and in which
// case, and these multiply where encodings are stacked.

const (
	maxLayers = 5
	// Fewer printable bytes in a row come about by chance.
	shortestLegible = 6
)

// view is a text with some layers of encoding taken off.
type view struct {
	text string
	// sources says where in the original each byte comes from. It is nil for the original.
	sources []source
	// amidNoise says that words were decoded as if they were digits, so a value's neighbours mean nothing.
	amidNoise bool
}

type source struct{ from, to int32 }

// original maps a part of the view back.
func (v view) original(from, to int) span {
	if v.sources == nil {
		return span{from, to}
	}
	return span{int(v.sources[from].from), int(v.sources[to-1].to)}
}

// A decoder gives each byte that it makes of text to emit, with the place that it was made from.
type decoder func(text string, emit func(b byte, from, to int))

func (v view) decode(decode decoder) view {
	decoded := view{amidNoise: v.amidNoise, sources: make([]source, 0, len(v.text)/2)}
	text := make([]byte, 0, len(v.text)/2)
	decode(v.text, func(b byte, from, to int) {
		at := v.original(from, to)
		text, decoded.sources = append(text, b), append(decoded.sources, source{int32(at.from), int32(at.to)})
	})
	decoded.text = string(text)
	return decoded
}

var (
	escapings = []struct {
		lead string
		read func(text string) (decoded string, size int)
	}{{`\`, readBackslash}, {"%", readPercent}, {"&", readEntity}}

	// A value may start anywhere in a group of digits.
	numerals = []decoder{
		digits(6, 0, base64Digit), digits(6, 1, base64Digit), digits(6, 2, base64Digit), digits(6, 3, base64Digit),
		digits(4, 0, hexDigit), digits(4, 1, hexDigit), byteList, hexDump,
	}
)

// decodings yields the text, and what it becomes under each stack of unescapings and, if asked, of base64, hex and
// lists of bytes.
func decodings(text string, withNumerals bool) iter.Seq[view] {
	return func(yield func(view) bool) {
		seen := map[string]bool{}
		layer := []view{{text: text}}
		for depth := 0; depth <= maxLayers && len(layer) > 0; depth++ {
			var next []view
			for _, v := range layer {
				if len(v.text) < shortest || seen[v.text] {
					continue
				}
				seen[v.text] = true
				if !yield(v) {
					return
				}
				for _, escaping := range escapings {
					if strings.Contains(v.text, escaping.lead) {
						next = append(next, v.decode(unescape(escaping.lead[0], escaping.read)))
					}
				}
				for i := 0; withNumerals && i < len(numerals); i++ {
					decoded := v.decode(numerals[i])
					decoded.amidNoise = true
					if !yield(decoded) {
						return
					}
					next = append(next, decoded.decode(legible))
				}
			}
			layer = next
		}
	}
}

func unescape(lead byte, read func(string) (string, int)) decoder {
	return func(text string, emit func(byte, int, int)) {
		for i := 0; i < len(text); {
			decoded, size := "", 0
			if text[i] == lead {
				decoded, size = read(text[i:])
			}
			if size == 0 {
				decoded, size = text[i:i+1], 1
			}
			for j := range len(decoded) {
				emit(decoded[j], i, i+size)
			}
			i += size
		}
	}
}

// readBackslash knows the escapes of Go and of JSON.
func readBackslash(text string) (string, int) {
	if len(text) >= 12 && text[1] == 'u' && text[6:8] == `\u` {
		high, _ := strconv.ParseUint(text[2:6], 16, 16)
		low, _ := strconv.ParseUint(text[8:12], 16, 16)
		if r := utf16.DecodeRune(rune(high), rune(low)); r != unicode.ReplacementChar {
			return string(r), 12
		}
	}
	r, multibyte, rest, err := strconv.UnquoteChar(text, '"')
	switch {
	case err == nil && multibyte:
		return string(r), len(text) - len(rest)
	case err == nil:
		return string([]byte{byte(r)}), len(text) - len(rest)
	case len(text) > 1 && !isAlphanumeric(text[1]):
		return text[1:2], 2
	}
	return "", 0
}

func readPercent(text string) (string, int) {
	if len(text) < 3 || hexDigit(text[1]) < 0 || hexDigit(text[2]) < 0 {
		return "", 0
	}
	return string([]byte{byte(hexDigit(text[1])<<4 | hexDigit(text[2]))}), 3
}

func readEntity(text string) (string, int) {
	size := strings.IndexByte(text[:min(len(text), len("&#x0010FFFF;"))], ';') + 1
	if decoded := html.UnescapeString(text[:size]); utf8.RuneCountInString(decoded) == 1 {
		return decoded, size
	}
	return "", 0
}

func hexDigit(c byte) int {
	switch lower := c | 0x20; {
	case isDigit(c):
		return int(c - '0')
	case lower >= 'a' && lower <= 'f':
		return int(lower-'a') + 10
	}
	return -1
}

// base64Digit takes the standard alphabet and that for URLs.
func base64Digit(c byte) int {
	switch {
	case isUpper(c):
		return int(c - 'A')
	case isLower(c):
		return int(c-'a') + 26
	case isDigit(c):
		return int(c-'0') + 52
	case c == '+' || c == '-':
		return 62
	case c == '/' || c == '_':
		return 63
	}
	return -1
}

// digits reads all digits but the first few as one number, whatever stands between them: line breaks, blanks or colons.
func digits(width, skipped int, valueOf func(byte) int) decoder {
	return func(text string, emit func(byte, int, int)) {
		pending, bits, from, skip := 0, 0, 0, skipped
		for i := range len(text) {
			value := valueOf(text[i])
			if value < 0 {
				continue
			}
			if skip > 0 {
				skip--
				continue
			}
			if bits == 0 {
				from = i
			}
			pending, bits = pending<<width&0xffff|value, bits+width
			if bits >= 8 {
				bits -= 8
				to := i + 1
				for to < min(len(text), i+3) && text[to] == '=' {
					to++
				}
				emit(byte(pending>>bits), from, to)
				from = i
			}
		}
	}
}

// byteList reads what %v and %#v make of a slice of bytes.
func byteList(text string, emit func(byte, int, int)) {
	for at := range runs(text, isAlphanumeric) {
		if word := text[at.from:at.to]; isDigit(word[0]) && len(word) <= len("0xff") {
			if value, err := strconv.ParseUint(word, 0, 8); err == nil {
				emit(byte(value), at.from, at.to)
			}
		}
	}
}

var dumpLine = regexp.MustCompile(`[0-9a-f]{8}[ +]+((?:[0-9a-f]{2}[ +]+){1,16})\|.{1,16}\|`)

// hexDump reads what hex.Dump and spew print. A line shows its bytes twice, so it goes whole.
func hexDump(text string, emit func(byte, int, int)) {
	if !strings.Contains(text, " |") && !strings.Contains(text, "+|") {
		return
	}
	for _, at := range dumpLine.FindAllStringSubmatchIndex(text, -1) {
		for pair := range strings.FieldsSeq(strings.ReplaceAll(text[at[2]:at[3]], "+", " ")) {
			emit(byte(hexDigit(pair[0])<<4|hexDigit(pair[1])), at[0], at[1])
		}
	}
}

// legible keeps the stretches that may be another encoding.
func legible(text string, emit func(byte, int, int)) {
	start := 0
	flush := func(end int) {
		if end-start < shortestLegible {
			return
		}
		for i := start; i < end; i++ {
			emit(text[i], i, i+1)
		}
		emit('\n', end-1, end)
	}
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			flush(i)
			start = i + size
		}
		i += size
	}
	flush(len(text))
}
