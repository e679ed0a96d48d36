package redact_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"html"
	"maps"
	"math/rand"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/machinesim/machinesim/internal/property"
	"github.com/machinesim/machinesim/internal/redact"
)

func TestRedact(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "redact")
}

func printed(format string) func(string) string {
	return func(text string) string { return fmt.Sprintf(format, []byte(text)) }
}

func inBase64(encoding *base64.Encoding) func(string) string {
	return func(text string) string { return encoding.EncodeToString([]byte(text)) }
}

func inJSON(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func inXML(text string) string {
	var out bytes.Buffer
	_ = xml.EscapeText(&out, []byte(text))
	return out.String()
}

var escapings = map[string]func(string) string{
	"query": url.QueryEscape, "path": url.PathEscape, "Go": strconv.Quote, "Go in ASCII": strconv.QuoteToASCII,
	"JSON": inJSON, "HTML": html.EscapeString, "XML": inXML,
	"query in lower case": func(text string) string {
		return regexp.MustCompile(`%..`).ReplaceAllStringFunc(url.QueryEscape(text), strings.ToLower)
	},
	"JSON of PHP": func(text string) string { return strings.ReplaceAll(inJSON(text), "/", `\/`) },
	"JSON, all escaped": func(text string) (escaped string) {
		for _, unit := range utf16.Encode([]rune(text)) {
			escaped += fmt.Sprintf(`\u%04X`, unit)
		}
		return escaped
	},
}

var numerals = map[string]func(string) string{
	"base64": inBase64(base64.StdEncoding), "base64 for URLs": inBase64(base64.RawURLEncoding),
	"base64 in lines": func(text string) string {
		return regexp.MustCompile(`.{16}`).ReplaceAllString(inBase64(base64.StdEncoding)(text), "$0\n")
	},
	"hex": printed("%x"), "hex in pairs": printed("% X"), "bytes": printed("%v"), "bytes in Go": printed("%#v"),
	"dump": func(text string) string { return hex.Dump([]byte(text)) },
}

func drawFrom(t *rapid.T, label string, sets ...map[string]func(string) string) func(string) string {
	all := map[string]func(string) string{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all[rapid.SampledFrom(slices.Sorted(maps.Keys(all))).Draw(t, label)]
}

func knowing(key, value string) *redact.Secrets {
	var secrets redact.Secrets
	secrets.Add(key, value)
	return &secrets
}

func repeat(times int, holds func(*rapid.T)) {
	GinkgoHelper()
	checks := flag.Lookup("rapid.checks").Value
	if checks.String() == "100" {
		Expect(checks.Set(strconv.Itoa(times))).To(Succeed())
		DeferCleanup(checks.Set, "100")
	}
	property.Check(GinkgoT(), holds)
}

var _ = Describe("a known value", func() {
	It("goes in every stack of encodings, wherever it stands", func() {
		repeat(1000, func(t *rapid.T) {
			value := rapid.StringMatching(`[A-Z][ -~é😀\t]{0,30}[a-z][0-9][ -~]{0,5}[A-Z]{3}`).Draw(t, "value")
			stack := func(text string) string { return text }
			for range rapid.IntRange(0, 3).Draw(t, "layers") {
				inner, encode := stack, drawFrom(t, "encoding", escapings, numerals)
				lead := rapid.StringMatching(`[.:]{0,3}`).Draw(t, "lead")
				stack = func(text string) string { return encode(lead + inner(text) + ";") }
			}
			encoded := stack(value)
			left := knowing("password", value).RemoveKnown("before: " + encoded + " :after")
			// What the encodings make of no value at all may stay, and a few digits that the value shares with its neighbours.
			if rest := strings.ReplaceAll(left, redact.Mark, ""); len(rest) > len("before:  :after")+2*len(stack("")) || rest == left {
				t.Fatalf("%q became %q", encoded, left)
			}
			if !strings.HasPrefix(left, "before: ") || !strings.HasSuffix(left, " :after") {
				t.Fatalf("too much went: %q", left)
			}
		})
	})

	const pem = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nu3Zq8Lw/xT0pKd+7VbNm2RyHc4JfGs1E\n-----END PRIVATE KEY-----\n"
	DescribeTable("goes in its parts",
		func(value string, parts ...string) {
			for _, part := range parts {
				Expect(knowing("file", value).RemoveKnown("got " + part + " here")).To(Equal("got REDACTED here"))
			}
		},
		Entry("the lines of a script", "#!/bin/sh\njoin the cluster now\nexport A='open the door'\nrun --token abcdef.0123456789abcdef --v=2\n",
			"join the cluster now", "open the door", "abcdef.0123456789abcdef"),
		Entry("a service account", `{"type":"service_account","private_key_id":"0f1e2d3c4b5a","private_key":`+inJSON(pem)+`}`,
			"0f1e2d3c4b5a", "u3Zq8Lw/xT0pKd+7VbNm2RyHc4JfGs1E", strings.TrimSpace(pem)),
		Entry("a kubeconfig", "users:\n- name: admin\n  user:\n    token: open-the-door\n    client-key-data: "+inBase64(base64.StdEncoding)(pem),
			"open-the-door", "u3Zq8Lw/xT0pKd+7VbNm2RyHc4JfGs1E"),
		Entry("a registry's login", `{"auths":{"r.example":{"auth":"`+inBase64(base64.StdEncoding)("bob:sesame")+`"}}}`, "sesame"),
		Entry("a URL", "postgres://bob:se%40same@db/x", "se@same"),
		Entry("a key that was cut off", "u3Zq8Lw0xT0pKd17VbNm2RyHc4JfGs1E", "u3Zq8Lw0xT0pKd", "17VbNm2RyHc4JfGs1E"),
	)

	It("leaves no end of one that overlaps another", func() {
		secrets := knowing("a", "first-SHARED")
		secrets.Add("b", "SHARED-second")
		Expect(secrets.RemoveKnown("(first-SHARED-second)")).To(Equal("(REDACTED)"))
	})

	DescribeTable("leaves ordinary text alone",
		func(key, value, text string) { Expect(knowing(key, value).Remove(text)).To(Equal(text)) },
		EntryDescription("%s: %s"),
		Entry(nil, "region", "eu-west-1", "no capacity in eu-west-1a"),
		Entry(nil, "a", "europe-west1", "no capacity in europe-west1"),
		Entry(nil, "location", "germanywestcentral", "not in germanywestcentral"),
		Entry(nil, "insecure", "true", "cordoned is true"),
		Entry(nil, "usage-bootstrap-signing", "true", "cordoned is true"),
		Entry(nil, "port", "8443", "dial 10.0.0.1:8443"),
		Entry(nil, "domainName", "Default", "the Default class"),
		Entry(nil, "password", "chin", "a machine"),
		Entry(nil, "file", `{"type":"service_account","token_uri":"https://oauth2.googleapis.com/token"}`, `Post "https://oauth2.googleapis.com/token": EOF`),
	)

	It("is, of a bootstrap token, the secret and not the machine's name", func() {
		manifest, err := json.Marshal(map[string]any{"type": "bootstrap.kubernetes.io/token", "data": map[string][]byte{
			"description": []byte("A token for worker001"), "token-id": []byte("776f72"), "token-secret": []byte("0123456789abcdef"),
			"expiration": []byte("2030-01-02T03:04:05Z"),
		}})
		Expect(err).NotTo(HaveOccurred())
		var secrets redact.Secrets
		secrets.AddSecret(manifest)
		Expect(secrets.Remove("2030-01-02T03:04:05Z worker001 776f72.0123456789abcdef")).To(Equal("2030-01-02T03:04:05Z worker001 776f72.REDACTED"))
	})

	It("goes even if it is a common word, where its key says what it is", func() {
		Expect(knowing("password", "default").Remove("tried default")).To(Equal("tried REDACTED"))
	})

	It("goes from every field of a value, and from an error, which keeps its cause", func() {
		type inner struct {
			Texts  []string
			Labels map[string]string
		}
		value := struct{ Inner *inner }{&inner{[]string{"a sesame"}, map[string]string{"sesame": "sesame"}}}
		knowing("a", "sesame").RemoveFromFields(&value)
		Expect(value.Inner).To(Equal(&inner{[]string{"a REDACTED"}, map[string]string{"REDACTED": "REDACTED"}}))

		cause := errors.New("no sesame")
		Expect(knowing("a", "sesame").Error(cause)).To(And(MatchError("no REDACTED"), MatchError(cause)))
	})
})

var _ = Describe("an unknown value", func() {
	var none redact.Secrets

	It("goes whole behind any label, in any syntax and escaping", func() {
		labels := []string{"password", "OS_PASSWORD", "adminPassword", "db.passwd", "passphrase", "client_secret", "clientSecret", "secret"}
		syntaxes := []func(label, value string) string{
			func(l, v string) string { return fmt.Sprintf(`{"user":"bob",%q:%s}`, l, inJSON(v)) },
			func(l, v string) string { return fmt.Sprintf(`{%q: %s, "a": 1}`, l, inJSON(v)) },
			func(l, v string) string { return fmt.Sprintf(`{"name":%q,"value":%s}`, l, inJSON(v)) },
			func(l, v string) string { return fmt.Sprintf(`&Login{%s:%q}`, l, v) },
			func(l, v string) string { return fmt.Sprintf(`%s = %q`, l, v) },
			func(l, v string) string { return fmt.Sprintf(`%s: '%s'`, l, strings.ReplaceAll(v, "'", "''")) },
			func(l, v string) string { return fmt.Sprintf(`<a:%s type="text">%s</a:%[1]s>`, l, inXML(v)) },
			func(l, v string) string { return fmt.Sprintf(`<%s><![CDATA[%s]]></%[1]s>`, l, v) },
			func(l, v string) string { return fmt.Sprintf(`<Key>%s</Key><Value>%s</Value>`, l, inXML(v)) },
			func(l, v string) string { return fmt.Sprintf(`https://host/?%s=%s&user=bob`, l, url.QueryEscape(v)) },
			func(_, v string) string { return fmt.Sprintf(`https://%s@host/path`, url.UserPassword("bob", v)) },
			func(_, v string) string {
				return fmt.Sprintf(`https://bob:%s@host/path`, strings.ReplaceAll(v, " ", ""))
			},
			func(_, v string) string {
				return fmt.Sprintf(`https://bob:%s@host/path`, strings.ReplaceAll(v, "@", ""))
			},
			func(l, v string) string { return fmt.Sprintf(`login --%s %q --v=3`, l, v) },
			func(l, v string) string { return fmt.Sprintf(`login --%s %s --v=3`, l, v) },
			func(l, v string) string { return fmt.Sprintf(`login --%s=%s`, l, v) },
			func(l, v string) string { return fmt.Sprintf(`%s=%s`, l, v) },
			func(l, v string) string { return fmt.Sprintf(`X-%s: %s`, l, v) },
		}
		repeat(2000, func(t *rapid.T) {
			// Its letters are nowhere else in the text, so any that is left shows a leak.
			value := rapid.StringMatching(`[zZ]{3}([ !-/:-@\[-^{-~]{1,2}[zZ]{3}){0,3}`).Draw(t, "value")
			text := rapid.SampledFrom(syntaxes).Draw(t, "syntax")(rapid.SampledFrom(labels).Draw(t, "label"), value)
			text = "login failed: " + text + " was rejected: AuthFailure"
			for range rapid.IntRange(0, 2).Draw(t, "layers") {
				text = rapid.SampledFrom([]func(string) string{inJSON, strconv.Quote, html.EscapeString, url.PathEscape}).Draw(t, "escaping")(text)
			}
			if left := none.Remove(text); strings.ContainsAny(left, "zZ") || !strings.Contains(left, "login") {
				t.Fatalf("%s became %s", text, left)
			}
		})
	})

	DescribeTable("goes, and the wording stays",
		func(text, wanted string) {
			Expect(none.KeepPlain(text, nil)).To(Equal(wanted))
			Expect(none.KeepPlain(wanted, nil)).To(Equal(wanted))
		},
		EntryDescription("%[1]s"),
		Entry(nil, `auth {"password":"Summer24,Tr0ub4dor"} rejected`, `auth {"password":"REDACTED"} rejected`),
		Entry(nil, "AADSTS7000215: Invalid client secret provided: abC8Q~Tr0ub4dorX.yZ-1234567890abcdefghijk", "AADSTS7000215: Invalid client secret provided: REDACTED"),
		Entry(nil, "password: correct horse battery staple was rejected", "password: REDACTED was rejected"),
		Entry(nil, "password=my very long pass phrase", "password=REDACTED"),
		Entry(nil, "password=p@ss w0rd; the zone has no capacity", "password=REDACTED; the zone has no capacity"),
		Entry(nil, "password=a&b=c;d user=admin: AuthFailure", "password=REDACTED user=admin: AuthFailure"),
		Entry(nil, "Server=db;Pwd=se;same;Database=main", "Server=db;Pwd=REDACTED;Database=main"),
		Entry(nil, "the password is sesame; bad input near sesame", "the password is REDACTED; bad input near REDACTED"),
		Entry(nil, "with password 'open the door' failed", "with password 'REDACTED' failed"),
		Entry(nil, `["login", "--api-key", "open door"] failed`, `["login", "--api-key", "REDACTED"] failed`),
		Entry(nil, "curl -u admin:admin failed", "curl -u admin:REDACTED failed"),
		Entry(nil, "map[Authorization:[Bearer open] Cookie:[a=b; c=d]]", "map[Authorization:[Bearer REDACTED] Cookie:[REDACTED]]"),
		Entry(nil, "Data:map[password:[97 98 99]]", "Data:map[password:[REDACTED]]"),
		Entry(nil, "GET /blob?sig=ab%2Fcd&expires=2: 403", "GET /blob?sig=REDACTED&expires=2: 403"),
		Entry(nil, "key -----BEGIN RSA PRIVATE KEY----- abc def -----END RSA PRIVATE KEY----- is bad", "key REDACTED is bad"),
		Entry(nil, "tried Summer2024, P@ssw0rd! and hunter2.", "tried REDACTED, REDACTED and REDACTED."),
		Entry(nil, "mysql -pWinter2030 and SuperSecret123 failed", "mysql REDACTED and REDACTED failed"),
		Entry(nil, `api key "blue sky" or secret provided: blue.sky-river`, `api key "REDACTED" or secret provided: REDACTED`),
		Entry(nil, "got ya29.example-example and LTAI5tExampleExample", "got REDACTED and REDACTED"),
		Entry(nil, "joining with abcdef.0123456789abcdef failed", "joining with REDACTED failed"),
		Entry(nil, "POST https://hooks.example.com/services/T0AB1/B0CD2/x7Kq9ZpL2mVw failed", "POST https://hooks.example.com/services/REDACTED failed"),
	)

	DescribeTable("is not seen in wording",
		func(text string) { Expect(none.KeepPlain(text, nil)).To(Equal(text)) },
		EntryDescription("%s"),
		Entry(nil, `oauth2: cannot fetch token: Post "https://oauth2.googleapis.com/token": dial tcp 10.0.0.1:443: i/o timeout`),
		Entry(nil, `failed to get secret: secrets "cloudprovider" not found`),
		Entry(nil, `Secret "shoot--dev--a/cloud-credentials" is missing`),
		Entry(nil, "ExpiredToken: The security token included in the request is expired"),
		Entry(nil, "invalid password: must be at least 12 characters"),
		Entry(nil, "The password is incorrect for Standard_NC24ads_A100_v4 at 2030-01-02T03:04:05Z"),
		Entry(nil, "InvalidAMIID.NotFound: [ami-0abcdef1234567890] for shoot--dev--a-worker-z1-5d8f7c9b6d-x7k2p"),
		Entry(nil, "--client-secret is required"),
		Entry(nil, `A bootstrap token for machine "pool-a-6f84c-x7k2p" was made`),
	)

	It("goes without a label if it was drawn at random", func() {
		const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
		random := rand.New(rand.NewSource(1))
		for _, alphabet := range []string{
			digits, digits + "abcdef", lower, digits + lower, digits + upper, digits + lower + upper,
			digits + lower + upper + "+/", digits + lower + upper + "-_.~", digits + lower + upper + `!#$%&()*,:;<=>?@[]^{|}`,
		} {
			var missed []string
			for range 500 {
				value := make([]byte, 16+random.Intn(48))
				for i := range value {
					value[i] = alphabet[random.Intn(len(alphabet))]
				}
				if left := none.KeepPlain("got "+string(value)+" here", nil); showsPartOf(string(value), left) {
					missed = append(missed, left)
				}
			}
			Expect(len(missed)).To(BeNumerically("<=", 5), "%s: %q", alphabet, missed)
		}
	})
})

// showsPartOf says whether eight bytes in a row of a value are in a text, or all of a shorter one.
func showsPartOf(value, text string) bool {
	size := min(len(value), 8)
	for i := 0; i+size <= len(value); i++ {
		if strings.Contains(text, value[i:i+size]) {
			return true
		}
	}
	return false
}

var _ = DescribeTable("a command's arguments",
	func(given, wanted string, hidden ...string) {
		var secrets redact.Secrets
		Expect(strings.Join(secrets.AddArguments(strings.Split(given, "|")), "|")).To(Equal(wanted))
		for _, value := range hidden {
			Expect(secrets.RemoveKnown("got " + value)).To(Equal("got REDACTED"))
		}
	},
	func(given, _ string, _ ...string) string { return given },
	Entry(nil, "--v=3|-v|2|--timeout=1m30s|--format=json|--gates=A=true,B=false|--region|eu-west-1|--list=words.txt|--quiet|-logtostderr",
		"--v=3|-v|2|--timeout=1m30s|--format=json|--gates=A=true,B=false|--region|eu-west-1|--list=words.txt|--quiet|-logtostderr"),
	Entry(nil, "--vault-token=sesame|--x|open-the-door|--v=3", "--vault-token=REDACTED|--x|REDACTED|--v=3", "sesame", "open-the-door"),
	Entry(nil, "--password|default|--pin=1234|--token|-abc|--pw=x", "--password|REDACTED|--pin=REDACTED|--token|REDACTED|--pw=REDACTED", "1234"),
	Entry(nil, "-psesame|bare-word|c2VzYW1lMQ==", "-pREDACTED|REDACTED|REDACTED", "sesame", "bare-word", "sesame1"),
	Entry(nil, "VAULT=sesame|DEBUG=1|sh", "VAULT=REDACTED|DEBUG=1|sh", "sesame"),
	Entry(nil, "--proxy=https://bob:sesame@host", "--proxy=REDACTED", "sesame"),
	Entry(nil, "-c|exec prog --x 'sesame'", "-c|REDACTED", "sesame"),
)

// survives holds that no text breaks a reader, and that a value which is learned is not shown.
func survives(text, value string) bool {
	secrets := knowing("password", "Zq7"+value+"7qZ")
	secrets.Add("a", text)
	secrets.AddLabelled(text)
	secrets.AddSecret([]byte(text))
	secrets.AddArguments(strings.Split(text, "|"))
	secrets.KeepPlain(text, nil)
	return !strings.HasSuffix(secrets.KeepPlain(text+"Zq7"+value+"7qZ", nil), "7qZ")
}

var _ = It("reads any jumble of labels and punctuation", func() {
	pieces := append(strings.Split("password|token|secret|Authorization|Bearer|Cookie|key|value|-u|--|is|for|://|</|-----BEGIN A-----|%22|&#34;|b=c=d=|x7|é|\xff|\n", "|"),
		strings.Split(`    ""''\\<>[]{}==::@&,;|/.-_a1`, "")...)
	jumble := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20)
	repeat(3000, func(t *rapid.T) {
		if !survives(strings.Join(jumble.Draw(t, "text"), ""), strings.Join(jumble.Draw(t, "value"), "")) {
			t.Fatal("the value is shown")
		}
	})
	Expect(survives("b=c=d=e=f=g=h=j=k", "")).To(BeTrue())
})

func FuzzRedact(f *testing.F) {
	f.Add(`{"password":"a\"b"} <token>x</token> https://a:b@c --pw 'x`, "a: b\nc=%41&amp;\\u00e9")
	f.Fuzz(func(t *testing.T, text, value string) {
		if !survives(text, value) {
			t.Fatal("the value is shown")
		}
	})
}

func BenchmarkRemove(b *testing.B) {
	secrets := knowing("password", "u3Zq8Lw0xT0pKd17VbNm2RyHc4JfGs1E")
	log := strings.Repeat(`I0101 10:00:00.000001 1 machine.go:120] "Cannot create" err="code = [Internal] message = [quota \"CPUS\" exceeded]"`+"\n", 200)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		secrets.Remove(log)
	}
}
