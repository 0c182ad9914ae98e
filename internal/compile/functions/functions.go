// Package functions holds those of Puppet's built-in functions that need no scope, catalog or file.
//
// A function is an entry in a table: its signatures, its code, and what it does with unknowns and
// secrets. Call checks the arguments and applies those rules, so the code sees only what it asked for.
package functions

import (
	"errors"
	"maps"
	"slices"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

// Block is the lambda of a call.
type Block interface {
	// Arity returns how many arguments the block takes. max is negative if there is no limit.
	Arity() (min, max int)
	// Call runs the block, which must not keep args. If it calls break(), the error is ErrBreak.
	Call(args ...value.Value) (value.Value, error)
}

// Caller is the compile that calls a function.
type Caller interface {
	// ResolveType finds a name in a type that is given as a string.
	ResolveType(name string) (value.Type, error)
	// Assume records that an unknown was let through a check which may fail on the server.
	Assume(value.Assumption)
	// MayBeAtLeast reports whether the server can be that release or a later one.
	MayBeAtLeast(major, minor int) bool
}

// ErrBreak ends an iteration. A function that Puppet does not let a block break returns it unchanged.
var ErrBreak = errors.New("break() from context where this is illegal")

// Undecided is the error of a call whose block was not run to the end, because an unknown decides
// how often it runs. Result stands for the call's value.
type Undecided struct{ Result *value.Unknown }

func (e *Undecided) Error() string { return "an unknown value decides whether the block runs" }

// sight is how far a function looks into its arguments, and so which unknowns it can work around.
type sight uint8

const (
	// content needs everything to be known.
	content sight = iota
	// shape needs its arguments to be known, but not what they hold.
	shape
	// blind deals with unknowns itself.
	blind
)

// Function is a built-in function. It is safe for concurrent use.
type Function struct {
	name       string
	signatures types.Overloads
	run        func(call) (value.Value, error)
	sight      sight
	// tracks says that run keeps secrets marked. Otherwise all that is made from a secret is one.
	tracks bool
	// legacy functions use Puppet's older API, which passes undef as an empty string.
	legacy bool
	// returns holds the kinds that a result can have, or 0 for any. An unknown result keeps them.
	returns value.Kinds
	// partial says that some arguments which fit a signature still fail.
	partial bool
}

type call struct {
	name string
	// form is the index of the signature that the arguments fit.
	form  int
	args  []value.Value
	block Block
	// caller may be nil.
	caller Caller
}

var table = func() map[string]*Function {
	all := map[string]*Function{}
	for _, f := range slices.Concat(iterationFunctions, collectionFunctions, orderFunctions, textFunctions, patternFunctions, numberFunctions, valueFunctions) {
		all[f.name] = f
	}
	return all
}()

// Find returns the function of that name, or nil.
func Find(name string) *Function { return table[name] }

// Names returns the names of all the functions, sorted.
func Names() []string { return slices.Sorted(maps.Keys(table)) }

// Call is CallIn outside any compile: no type alias is defined, and no assumption is recorded.
func (f *Function) Call(args []value.Value, block Block) (value.Value, error) {
	return f.CallIn(nil, args, block)
}

// CallIn calls the function, which neither changes nor keeps args. block may be nil.
func (f *Function) CallIn(caller Caller, args []value.Value, block Block) (value.Value, error) {
	c := call{name: f.name, args: args, block: block, caller: caller}
	if f.legacy {
		c.args = legacyArguments(args)
	}
	var arity *types.Arity
	if block != nil {
		least, most := block.Arity()
		arity = &types.Arity{Min: least, Max: most}
	}
	var err error
	c.form, err = types.Dispatch(f.name, f.signatures(), c.args, arity)
	if err != nil {
		return nil, err
	}
	taint := value.TaintOfAll(args)
	var result value.Value
	if taint&value.HoldsUnknown != 0 {
		result, err = f.runOnUnknowns(c)
	} else {
		result, err = f.run(c)
	}
	if err == nil && len(args) > 0 {
		result = keepingBytes(f.name, args[0], result)
	}
	switch {
	case err != nil && block == nil && (errors.Is(err, regex.ErrUnsupported) || errors.Is(err, regex.ErrTimeout)):
		cause := &value.Cause{Source: value.UnrunRuby, What: "function " + f.name, Why: err.Error(), Remedy: "simplify the regular expression"}
		return value.NewUnknown(cause, f.name, args...), nil
	case err != nil:
		return nil, err
	case taint&value.HoldsSecret != 0 && !f.tracks:
		return value.MarkResult(result, args...), nil
	}
	return result, nil
}

// runOnUnknowns runs the function if it can work around the unknowns in its arguments.
func (f *Function) runOnUnknowns(c call) (result value.Value, err error) {
	for _, assumption := range f.signatures()[c.form].Assumptions(c.args) {
		c.assume(assumption)
	}
	if f.sight == content || f.sight == shape && slices.ContainsFunc(c.args, isUnknown) {
		result, err = c.unknown()
	} else {
		result, err = f.run(c)
	}
	unknown, isUnknown := result.(*value.Unknown)
	if !isUnknown {
		return result, err
	}
	if f.partial {
		c.assume(value.Assume("be an argument that "+f.name+"() takes", unknown))
	}
	returns := f.returns
	if returns == likeFirstArgument {
		returns = value.PossibleKinds(c.args[0])
		if returns != aString {
			return result, err
		}
	}
	return unknown.Within(returns), err
}

// Values of Function.returns.
const (
	aString   value.Kinds = 1 << value.KindString
	anInteger value.Kinds = 1 << value.KindInt
	aBoolean  value.Kinds = 1 << value.KindBool
	anArray   value.Kinds = 1 << value.KindArray
	// likeFirstArgument is for a function that makes text of text, and other things of other things.
	likeFirstArgument value.Kinds = 1 << value.KindUnknown
)

func (c call) assume(assumption value.Assumption) {
	if c.caller != nil {
		c.caller.Assume(assumption)
	}
}

func (c call) mayBeAtLeast(major, minor int) bool {
	return c.caller == nil || c.caller.MayBeAtLeast(major, minor)
}

func (c call) resolver() types.Resolver {
	if c.caller == nil {
		return nil
	}
	return c.caller.ResolveType
}

func legacyArguments(args []value.Value) []value.Value {
	out := make([]value.Value, len(args))
	for i, arg := range args {
		out[i] = types.Legacy(arg)
		if types.IsBound(out[i]) {
			out[i] = value.Interpolate(out[i])
		}
	}
	return out
}

// unknown ends a call that cannot be worked out, because of its arguments or of what its block returned.
func (c call) unknown(results ...value.Value) (value.Value, error) {
	result := value.Derive(c.name, slices.Concat(c.args, results)...)
	if c.block != nil {
		return nil, &Undecided{Result: result}
	}
	return result, nil
}

func (c call) text(i int) *value.String { return c.args[i].(*value.String) }

// optional returns the argument at index i, or fallback if the call has none there.
func (c call) optional(i int, fallback value.Value) value.Value {
	if i < len(c.args) {
		return c.args[i]
	}
	return fallback
}

// yield passes v through the block, if there is one.
func (c call) yield(v value.Value) (value.Value, error) {
	if c.block == nil {
		return v, nil
	}
	return c.block.Call(v)
}

func isUnknown(v value.Value) bool { return v.Kind() == value.KindUnknown }

// hasUnknownTruth reports whether v can be true or false, for all that is known of it.
func hasUnknownTruth(v value.Value) bool {
	_, known := value.Truth(v)
	return !known
}

// mayBe reports whether v is an unknown that can be of a kind.
func mayBe(kind value.Kind, v value.Value) bool {
	return isUnknown(v) && value.PossibleKinds(v).Has(kind)
}

func is[T value.Value](v value.Value) bool {
	_, ok := v.(T)
	return ok
}

// mapped returns an array of what change makes of each item.
func mapped(items []value.Value, change func(value.Value) (value.Value, error)) (value.Value, error) {
	out := make([]value.Value, len(items))
	for i, item := range items {
		var err error
		out[i], err = change(item)
		if err != nil {
			return nil, err
		}
	}
	return value.NewArray(out...), nil
}

// keepEncoding are the functions whose strings Ruby makes in the encoding of the first argument.
var keepEncoding = []string{"capitalize", "chomp", "chop", "downcase", "lstrip", "regsubst", "rstrip", "split", "strip", "upcase"}

// keepingBytes makes a result a string of bytes if it was cut from one. A catalog writes those as Binary.
func keepingBytes(function string, first, result value.Value) value.Value {
	if text, ok := result.(*value.String); ok && text.IsBytes() && function == "sprintf" {
		return value.StrWithSecrets(text.Text, text.Secrets()) // the format decides, and not what fills it
	}
	if text, ok := first.(*value.String); !ok || !text.IsBytes() || !slices.Contains(keepEncoding, function) {
		return result
	}
	return value.Replace(result, func(leaf value.Value) value.Value {
		if text, ok := leaf.(*value.String); ok {
			return text.AsBytes()
		}
		return nil
	})
}
