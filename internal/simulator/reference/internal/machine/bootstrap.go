package machine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"net/url"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/provider"
)

// The placeholders in userData, which may also be URL-escaped.
const (
	tokenPlaceholder = "<<BOOTSTRAP_TOKEN>>" //nolint:gosec // It stands for a token.
	namePlaceholder  = "<<MACHINE_NAME>>"
	userDataKey      = "userData"
)

func wantsToken(account provider.Account) bool {
	userData := string(account.Secret.Data[userDataKey])
	return strings.Contains(userData, tokenPlaceholder) || strings.Contains(userData, url.QueryEscape(tokenPlaceholder))
}

// bootstrap fills in the placeholders. It makes a token only if userData asks for one.
func (c *Controller) bootstrap(ctx context.Context, account provider.Account, m *Machine) (provider.Account, error) {
	var token string
	if wantsToken(account) {
		secret, err := c.token(ctx, m)
		if err != nil {
			return account, err
		}
		token = tokenID(m) + "." + string(secret.Data["token-secret"])
	}
	account.Secret = account.Secret.DeepCopy()
	account.Secret.Data[userDataKey] = []byte(strings.NewReplacer(
		tokenPlaceholder, token, url.QueryEscape(tokenPlaceholder), token,
		namePlaceholder, m.Name, url.QueryEscape(namePlaceholder), m.Name,
	).Replace(string(account.Secret.Data[userDataKey])))
	return account, nil
}

// token returns the machine's token, which it makes unless an earlier attempt has.
func (c *Controller) token(ctx context.Context, m *Machine) (*corev1.Secret, error) {
	if c.memory(m).askedForVM {
		if secret, err := c.objects.Tokens.Read(ctx, tokenName(m)); err != nil || secret != nil {
			return secret, err
		}
	}
	secret, err := c.objects.Tokens.Create(ctx, newToken(m, c.loop.Now().Add(c.creationTimeout(m))))
	if apierrors.IsAlreadyExists(err) {
		if existing, _ := c.objects.Tokens.Read(ctx, tokenName(m)); existing != nil {
			return existing, nil
		}
	}
	return secret, err
}

// tokenID has only six characters. In hexadecimal, two of a few thousand machines would often share one.
func tokenID(m *Machine) string {
	sum := sha256.Sum256([]byte(m.Name))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:6])
}

func tokenName(m *Machine) string { return "bootstrap-token-" + tokenID(m) }

func newToken(m *Machine, expires time.Time) *corev1.Secret {
	const secretLength = 16
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: tokenName(m)},
		Type:       corev1.SecretTypeBootstrapToken,
		StringData: map[string]string{
			"description":                    "A bootstrap token for machine " + m.Name,
			"token-id":                       tokenID(m),
			"token-secret":                   strings.ToLower(rand.Text()[:secretLength]),
			"expiration":                     expires.UTC().Format(time.RFC3339),
			"usage-bootstrap-authentication": "true",
			"usage-bootstrap-signing":        "true",
		},
	}
}

// revokeToken does its best: a token that stays expires anyway.
func (c *Controller) revokeToken(ctx context.Context, m *Machine) {
	if account, err := c.Account(m.Spec.Class.Name); err == nil && wantsToken(account) {
		_ = c.objects.Tokens.DeleteNamed(ctx, tokenName(m))
	}
}
