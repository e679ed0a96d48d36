package wireserver_test

import (
	"context"
	"encoding/base64"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/simulator/wireserver"
)

var _ = It("logs neither an encoded key, nor a credential that is not the simulator's", func(ctx context.Context) {
	w := newWorld(wireserver.Options{})
	key := w.Keys()[0].Key
	w.send(ctx, "/list?access_token=sesame&state="+base64.RawURLEncoding.EncodeToString([]byte(key)))
	w.send(ctx, "/keys/"+key)
	log := w.Exchanges()
	Expect(log[0].String()).To(ContainSubstring("/list?access_token=REDACTED&state=REDACTED"))
	Expect(log[1].String()).To(And(ContainSubstring("/keys/REDACTED"), Not(ContainSubstring(key))))
})

var _ = It("cuts a long body short without showing half of a key", func(ctx context.Context) {
	w := newWorld(wireserver.Options{})
	w.send(ctx, "/list", strings.Repeat(w.Keys()[0].Key+";", 10_000))
	Expect(w.Exchanges()[0].RequestBody).To(MatchRegexp(`^(REDACTED;)+[A-Z]*\.\.\.$`))
})
