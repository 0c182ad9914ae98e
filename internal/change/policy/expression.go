package policy

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/puppet/inventory"
)

const (
	// maxExpressionSize is in characters.
	maxExpressionSize = 10_000
	// maxCost bounds one evaluation, in CEL's own units, which are about one for each operation.
	maxCost = 10_000_000
)

// The fields of a resource are declared one by one, so that a misspelt one fails before any node is compiled.
var (
	nodeEnv = sync.OnceValues(func() (*cel.Env, error) {
		dictionary := cel.MapType(cel.StringType, cel.DynType)
		return cel.NewEnv(
			ext.Strings(), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.ParserExpressionSizeLimit(maxExpressionSize),
			cel.Variable("name", cel.StringType), cel.Variable("classes", cel.ListType(cel.StringType)),
			cel.Variable("facts", dictionary), cel.Variable("trusted", dictionary),
		)
	})
	resourceEnv = sync.OnceValues(func() (*cel.Env, error) {
		env, err := nodeEnv()
		if err != nil {
			return nil, err
		}
		return env.Extend(
			cel.Variable("resource.type", cel.StringType), cel.Variable("resource.title", cel.StringType),
			cel.Variable("resource.content", cel.StringType), cel.Variable("resource.parameters", cel.MapType(cel.StringType, cel.DynType)),
		)
	})
)

// Condition is a CEL expression that gives a Boolean. It is safe for concurrent use.
type Condition struct{ program cel.Program }

// CompileWhere returns a condition over a node's name, facts, trusted and classes.
func CompileWhere(source string) (*Condition, error) { return compile(nodeEnv, source) }

func compile(environment func() (*cel.Env, error), source string) (*Condition, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("at character %d of the expression: %s", first.Location.Column()+1, first.Message)
	}
	if result := tree.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("the expression gives a %s, and must give true or false", result)
	}
	program, err := env.Program(tree, cel.EvalOptions(cel.OptOptimize), cel.CostLimit(maxCost))
	return &Condition{program}, err
}

// Subject is what a condition is about. Its values are converted as the expression asks for them.
type Subject struct {
	Node *inventory.Node
	// Classes returns the node's classes, in lower case, or why they are not known.
	Classes  func() ([]string, error)
	resource diff.Managed
}

// Holds evaluates the condition. An error says why that cannot be done.
func (c *Condition) Holds(s *Subject) (bool, error) {
	result, _, err := c.program.Eval(s)
	if err != nil {
		return false, err
	}
	truth, isBoolean := result.(types.Bool)
	if !isBoolean {
		return false, fmt.Errorf("the expression gives a %s, and must give true or false", result.Type().TypeName())
	}
	return bool(truth), nil
}

// Parent implements cel.Activation.
func (*Subject) Parent() cel.Activation { return nil }

// ResolveName implements cel.Activation.
func (s *Subject) ResolveName(name string) (any, bool) {
	switch name {
	case "name":
		return types.String(s.Node.Name), true
	case "facts":
		return toCEL(s.Node.Facts), true
	case "trusted":
		return toCEL(s.Node.Trusted()), true
	case "classes":
		classes, err := s.Classes()
		if err != nil {
			return types.WrapErr(err), true
		}
		return types.NewStringList(types.DefaultTypeAdapter, classes), true
	case "resource.type":
		return types.String(s.resource.Type), true
	case "resource.title":
		return types.String(s.resource.Title), true
	case "resource.parameters":
		return toCEL(parametersOf(s.resource.Resource)), true
	case "resource.content":
		// A file of which the content is not managed has nothing written to it.
		content, _ := s.resource.Content()
		if content == nil {
			content = value.Empty
		}
		return toCEL(content), true
	}
	return nil, false
}

func parametersOf(r *catalog.Resource) *value.Hash {
	entries := make([]value.Entry, len(r.Params))
	for i, param := range r.Params {
		entries[i] = value.Entry{Key: value.Str(param.Name), Value: param.Value}
	}
	return value.NewHash(entries...)
}

// errUnknown marks the errors that come from a value which only the server or the agent has.
var errUnknown = errors.New("is not known here")

// adapter lets CEL's lists and maps hold Puppet's values, and convert each when it is read.
type adapter struct{}

func (adapter) NativeToValue(native any) ref.Val {
	if v, isPuppets := native.(value.Value); isPuppets {
		return toCEL(v)
	}
	return types.DefaultTypeAdapter.NativeToValue(native)
}

// toCEL turns an unknown into an error. CEL's && and || pass over an error where the other side decides.
func toCEL(v value.Value) ref.Val {
	switch v := v.(type) {
	case *value.String:
		return types.String(v.Text)
	case value.Bool:
		return types.Bool(v)
	case value.Int:
		return types.Int(v)
	case value.Float:
		return types.Double(v)
	case *value.Sensitive:
		return toCEL(v.Value)
	case *value.Array:
		return types.NewDynamicList(adapter{}, v.Items)
	case *value.Hash:
		fields := make(map[string]any, v.Len())
		for _, entry := range v.Entries {
			fields[catalog.Word(entry.Key)] = entry.Value
		}
		return types.NewStringInterfaceMap(adapter{}, fields)
	case *value.Unknown:
		return types.WrapErr(fmt.Errorf("%s %w", v.Cause.What, errUnknown))
	case *value.Deferred:
		return types.WrapErr(fmt.Errorf("what the agent gets from %s() %w", v.Name, errUnknown))
	}
	if v == value.Undef {
		return types.NullValue
	}
	return types.String(strings.Clone(value.Display(v)))
}

// IsUnknown reports whether a condition failed for want of a value, rather than over a key that is not there.
func IsUnknown(err error) bool { return errors.Is(err, errUnknown) }
