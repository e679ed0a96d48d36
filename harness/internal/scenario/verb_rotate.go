package scenario

import (
	"cmp"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

// Rotate renews the credentials in a Secret. In a file, the zero value is the word "credentials".
type Rotate struct {
	Secret string `key:"secret,required" doc:"The Secret's name."`
}

const rotateDefault = "credentials"

// SecretName is the Secret, with its default.
func (r Rotate) SecretName() string { return cmp.Or(r.Secret, DefaultSecret) }

func (*Rotate) decode(d *decoder, at place, node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		d.among(at.line, "thing to rotate", node.Value, []string{rotateDefault})
		return
	}
	d.structure(at, node, fieldsOf(at.value))
}

func (r *Rotate) encode() *yaml.Node {
	if r.Secret == "" {
		return plain(rotateDefault)
	}
	return nil
}

func (*Rotate) refine(_ schemaBuilder, schema *jsonschema.Schema) *jsonschema.Schema {
	return anyOf(&jsonschema.Schema{Enum: []any{rotateDefault}}, schema)
}

func (r *Rotate) check(c *checker) { c.refer(&r.Secret, secretName) }

func (r *Rotate) words() string { return rotateDefault + details(r) }

func (r *Rotate) take(o Operator) error { return o.Rotate(r.SecretName()) }
