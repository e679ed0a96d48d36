package trial

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/machinesim/machinesim/internal/property"
)

func TestTrial(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "trial")
}

var _ = It("finds and redacts a secret however a Secret that holds it is printed", func() {
	property.Check(GinkgoT(), func(t *rapid.T) {
		value := rapid.StringMatching(`[a-zA-Z0-9+/"<&%é]{12,40}`).Draw(t, "secret")
		around := rapid.StringMatching(`[a-z ]{0,7}`)
		data := []byte(around.Draw(t, "before") + value + around.Draw(t, "after"))
		whole := &corev1.Secret{Data: map[string][]byte{"key": data}}
		asJSON, _ := json.Marshal(whole)

		var known secrets
		known.add(value, &corev1.Secret{})
		for _, text := range []string{
			string(data), string(asJSON), whole.String(), base64.StdEncoding.EncodeToString(data),
			fmt.Sprintf("%q", data), fmt.Sprintf("%x", data), fmt.Sprintf("%v", whole.Data), fmt.Sprintf("%#v", whole.Data),
		} {
			if what, _ := known.find(text); what != "the key" {
				t.Fatalf("not found in %s", text)
			}
			if what, line := known.find(known.all.Remove(text)); what != "" {
				t.Fatalf("still there: %s", line)
			}
		}
	})
})
