package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	"github.com/google/cel-go/parser"

	"github.com/machinesim/machinesim/harness/internal/state"
)

// valuesShown are the last of those that one part of an expression had, since the last item decides `all` and `exists`.
const valuesShown = 5

// Reads evaluates the expression, and lists each variable, field and size that it read, with the values:
// `m.spec.class.name = "small" (worker-1)`. It has no cost limit, so it is for variables with which Eval has succeeded.
func (e *Expression) Reads(v Variables) []string {
	seen := &readings{values: map[int64][]string{}}
	program, err := e.env.Program(e.checked, cel.CustomDecorator(seen.watch))
	if err != nil {
		return nil
	}
	_, _, _ = program.Eval(v.byName())

	tree, parts := e.checked.NativeRep(), map[int64]ast.Expr{}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(part ast.Expr) { parts[part.ID()] = part }))
	var reads []string
	for _, id := range seen.order {
		text, err := cel.ExprToString(parts[id], tree.SourceInfo())
		// The accumulator of a macro is nothing that the author wrote.
		if err != nil || strings.Contains(text, parser.HiddenAccumulatorName) {
			continue
		}
		values := seen.values[id]
		if len(values) > valuesShown {
			values[0] = "..."
		}
		if read := text + " = " + strings.Join(values, ", "); !slices.Contains(reads, read) {
			reads = append(reads, read)
		}
	}
	return reads
}

// readings holds the values of an expression's parts, by their ids.
type readings struct {
	order  []int64
	values map[int64][]string
}

func (r *readings) watch(part interpreter.Interpretable) (interpreter.Interpretable, error) {
	switch part := part.(type) {
	case watchedField:
	case interpreter.InterpretableAttribute:
		return watchedField{part, r}, nil
	case interpreter.InterpretableCall:
		if part.Function() != overloads.Size {
			break
		}
		if _, shown := part.Args()[0].(watchedField); !shown {
			return watchedSize{part, r}, nil
		}
	}
	return part, nil
}

func (r *readings) note(id int64, value string) {
	if r.values[id] == nil {
		r.order = append(r.order, id)
	}
	values := append(slices.DeleteFunc(r.values[id], func(other string) bool { return other == value }), value)
	r.values[id] = values[max(0, len(values)-valuesShown-1):]
}

// watchedField is a variable with its fields and indexes. CEL evaluates those as one.
type watchedField struct {
	interpreter.InterpretableAttribute
	seen *readings
}

func (w watchedField) Eval(variables interpreter.Activation) ref.Val {
	value := w.InterpretableAttribute.Eval(variables)
	text := inBrief(value)
	if rooted, ok := w.Attr().(interpreter.NamespacedAttribute); ok {
		item, _ := variables.ResolveName(rooted.CandidateVariableNames()[0])
		if name := nameOfItem(item); name != "" && text != strconv.Quote(name) {
			text += " (" + name + ")"
		}
	}
	w.seen.note(w.ID(), text)
	return value
}

type watchedSize struct {
	interpreter.Interpretable
	seen *readings
}

func (w watchedSize) Eval(variables interpreter.Activation) ref.Val {
	value := w.Interpretable.Eval(variables)
	w.seen.note(w.ID(), inBrief(value))
	return value
}

// nameOfItem is empty for what is no item of a variable's list.
func nameOfItem(item any) string {
	if value, ok := item.(ref.Val); ok {
		item = value.Value()
	}
	switch item := item.(type) {
	case map[string]any:
		return textAt(item, "metadata", "name")
	case VMValue:
		return cmp.Or(item.ID, item.Machine)
	case state.Call:
		return strings.TrimSpace(item.Op + " " + item.Machine)
	}
	return ""
}

// inBrief never cuts text short, which would leave a part of a secret that redaction could not recognize.
func inBrief(value ref.Val) string {
	switch value := value.(type) {
	case types.String:
		return strconv.Quote(string(value))
	case types.Timestamp:
		return value.UTC().Format(time.RFC3339Nano)
	case types.Null:
		return "null"
	case *types.Optional:
		if !value.HasValue() {
			return "none"
		}
		return inBrief(value.GetValue())
	case traits.Sizer:
		if value.Size() == types.IntOne {
			return "1 item"
		}
		return fmt.Sprint(value.Size(), " items")
	}
	return fmt.Sprint(value.Value())
}
