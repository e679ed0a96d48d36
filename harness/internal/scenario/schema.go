package scenario

import (
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/machinesim/machinesim/simulator/fault"
)

//go:generate go test . -ginkgo.focus "schema.json is current" -update

// Schema is the JSON Schema of a scenario file, for editors. It knows shapes and fixed words; only Parse
// knows names, CEL, sums and contradictions.
func Schema() ([]byte, error) {
	builder := schemaBuilder{definitions: map[string]*jsonschema.Schema{}}
	root := builder.object(fieldsOf(reflect.ValueOf(document{})))
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "machinesim scenario"
	root.Definitions = builder.definitions
	root.Properties["version"].Const = new(any(Version))
	root.Properties["name"].Pattern = namePattern
	root.Properties["steps"].MinItems = new(1)
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

type schemaBuilder struct{ definitions map[string]*jsonschema.Schema }

func (b schemaBuilder) of(model reflect.Type, f field) *jsonschema.Schema {
	switch reflect.Zero(model).Interface().(type) {
	case time.Duration:
		return &jsonschema.Schema{Types: []string{"string", "integer"}, Maximum: new(0.0), Pattern: `^(0|([0-9]*\.?[0-9]+(ns|us|µs|ms|s|m|h))+)$`}
	case intstr.IntOrString:
		return &jsonschema.Schema{Types: []string{"integer", "string"}, Minimum: new(0.0), Pattern: `^[0-9]+%?$`}
	case Texts:
		return anyOf(textSchema(f), &jsonschema.Schema{Type: "array", Items: textSchema(f), MinItems: new(1)})
	case Fields:
		return &jsonschema.Schema{Type: "object"}
	case Manifest:
		return &jsonschema.Schema{Type: "object", Required: []string{"apiVersion", "kind", "metadata"}}
	}
	switch model.Kind() {
	case reflect.Pointer:
		return b.of(model.Elem(), f)
	case reflect.Struct:
		return b.reference(model)
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: b.of(model.Elem(), f)}
	case reflect.Map:
		schema := &jsonschema.Schema{Type: "object", AdditionalProperties: b.of(model.Elem(), field{})}
		if f.words != "" {
			schema.PropertyNames = textSchema(f)
		}
		return schema
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int:
		return numberSchema(f)
	}
	return textSchema(f)
}

func numberSchema(f field) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "integer", Minimum: new(0.0)}
	if f.positive {
		schema.Minimum = new(1.0)
	}
	if f.limit != "" {
		schema.Maximum = new(float64(f.limit.most()))
	}
	return schema
}

// textSchema takes an unquoted True or number too, as the parser does.
func textSchema(f field) *jsonschema.Schema {
	if f.words == "" {
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
	}
	schema := &jsonschema.Schema{}
	for _, word := range wordsOf(f.words) {
		if schema.Enum = append(schema.Enum, word); word == "True" || word == "False" {
			schema.Enum = append(schema.Enum, word == "True")
		}
	}
	return schema
}

func (b schemaBuilder) reference(model reflect.Type) *jsonschema.Schema {
	if _, begun := b.definitions[model.Name()]; !begun {
		b.definitions[model.Name()] = nil // A trigger holds steps.
		b.definitions[model.Name()] = b.define(reflect.New(model))
	}
	return &jsonschema.Schema{Ref: "#/definitions/" + model.Name()}
}

func (b schemaBuilder) define(pointer reflect.Value) *jsonschema.Schema {
	schema := b.object(fieldsOf(pointer.Elem()))
	switch value := pointer.Interface().(type) {
	case *Count:
		schema.MinProperties = new(1)
		return anyOf(b.of(reflect.TypeFor[int](), field{}), schema)
	case *Rotate:
		return anyOf(&jsonschema.Schema{Enum: []any{rotateDefault}}, schema)
	case *Create:
		schema = anyOf()
		for _, kind := range value.kinds() {
			choice := b.object(fieldsToCreate(kind.key, reflect.Zero(kind.value.Type().Elem())))
			if kind.key == "budget" {
				choice.OneOf = eachRequired("minAvailable", "maxUnavailable")
			}
			schema.AnyOf = append(schema.AnyOf, choice)
		}
	case *Step:
		schema.MinProperties, schema.MaxProperties = new(1), new(1)
	case *Delete, *Edit, *Patch:
		schema.OneOf = eachRequired(targetKeys()...)
	case *When:
		schema.OneOf = eachRequired("call", "write")
	case *Budget:
		schema.OneOf = eachRequired("minAvailable", "maxUnavailable")
	case *Inject:
		schema.AllOf = faultSchemas()
	case *Expect:
		schema.Not = &jsonschema.Schema{Required: []string{"within", "throughout"}}
		for _, rule := range subjectRules() {
			subject := onlyKeys(rule.keys())
			subject.Required, subject.AnyOf = []string{string(rule.subject)}, eachRequired(rule.facts...)
			schema.AnyOf = append(schema.AnyOf, subject)
		}
	}
	return schema
}

func (b schemaBuilder) object(fields []field) *jsonschema.Schema {
	schema := &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{}, PropertyOrder: keysOf(fields),
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, field := range fields {
		property := b.of(field.value.Type(), field)
		property.Description, schema.Properties[field.key] = field.doc, property
		if field.required {
			schema.Required = append(schema.Required, field.key)
		}
	}
	return schema
}

func faultSchemas() []*jsonschema.Schema {
	return mapped(fault.Catalog(), func(kind fault.Description) *jsonschema.Schema {
		fields := onlyKeys(slices.Concat([]string{"fault"}, keysOfFault(kind)))
		fields.Required, fields.Description = kind.Required, kind.Effect
		isKind := map[string]*jsonschema.Schema{"fault": {Const: new(any(string(kind.Kind)))}}
		return &jsonschema.Schema{If: &jsonschema.Schema{Properties: isKind, Required: []string{"fault"}}, Then: fields}
	})
}

func onlyKeys(keys []string) *jsonschema.Schema {
	return &jsonschema.Schema{PropertyNames: &jsonschema.Schema{Enum: mapped(keys, func(key string) any { return key })}}
}

func eachRequired(keys ...string) []*jsonschema.Schema {
	return mapped(keys, func(key string) *jsonschema.Schema { return &jsonschema.Schema{Required: []string{key}} })
}

func anyOf(choices ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: choices}
}
