package functions

import (
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

// passing returns a function that hands values on without looking inside them.
func passing(name string, run func(call) (value.Value, error), signatures ...string) *Function {
	return &Function{name: name, signatures: types.Declare(signatures...), run: run, sight: blind, tracks: true}
}

var valueFunctions = []*Function{
	passing("with", func(c call) (value.Value, error) { return c.block.Call(c.args...) }, "Callable $block, Any *$args"),
	passing("then", then, "Any $arg, Callable[1, 1] $block"),
	passing("lest", lest, "Any $arg, Callable[0, 0] $block"),
	passing("unwrap", unwrap, "Any $arg, Callable $block = undef"),
	passing("assert_type", assertType, "Variant[Type, String] $type, Any $value, Callable[2, 2] $block = undef"),
	passing("new", func(c call) (value.Value, error) { return c.construct(c.args[0], c.args[1:]) },
		"Type $type, Callable $block = undef, Any *$args"),
	passing("convert_to", func(c call) (value.Value, error) {
		return c.construct(c.args[1], slices.Concat(c.args[:1], c.args[2:]))
	},
		"Any $value, Type $type, Callable[1, 1] $block = undef, Any *$args"),
	passing("import", func(call) (value.Value, error) {
		return nil, errors.New("Use of 'import' has been discontinued in favor of a manifest directory")
	}, "Any *$args"),
	{name: "type", signatures: types.Declare("Any $value, Enum[detailed, reduced, generalized] $inference_method = detailed"), run: typeOf},
	{name: "strftime", run: strftime, signatures: types.Declare(
		"Timespan $time_object, String $format", "Timestamp $time_object, String $format, String $timezone = ''", "String $format, String $timezone = ''")},
}

func then(c call) (value.Value, error) {
	switch {
	case mayBe(value.KindUndef, c.args[0]):
		return c.unknown()
	case c.args[0] == value.Undef:
		return value.Undef, nil
	}
	return c.block.Call(c.args[0])
}

func lest(c call) (value.Value, error) {
	switch {
	case mayBe(value.KindUndef, c.args[0]):
		return c.unknown()
	case c.args[0] == value.Undef:
		return c.block.Call()
	}
	return c.args[0], nil
}

func unwrap(c call) (value.Value, error) {
	v := c.args[0]
	if secret, ok := v.(*value.Sensitive); ok {
		v = secret.Value
	} else if mayBe(value.KindSensitive, v) {
		v = value.Derive(c.name, v)
	}
	return c.yield(v)
}

func assertType(c call) (_ value.Value, err error) {
	v := c.args[1]
	t, _ := c.args[0].(value.Type)
	if text, ok := c.args[0].(*value.String); ok {
		t, err = types.Parse(text.Text, c.resolver())
	}
	if err != nil {
		return nil, err
	}
	if t == nil {
		c.assume(value.Assume("be a type that the value has", value.Derive(c.name, c.args...)))
		return v, nil
	}
	switch answer := types.Check(t, v); {
	case answer == types.Maybe:
		c.assume(types.Assumption(t, v))
		return v, nil
	case answer != types.No:
		return v, nil
	case c.block != nil:
		return c.block.Call(t, types.Of(v, types.Detailed))
	}
	return nil, fmt.Errorf("assert_type(): %s", types.Mismatch(t, v))
}

func (c call) construct(target value.Value, args []value.Value) (value.Value, error) {
	t, ok := target.(value.Type)
	if !ok {
		return c.unknown()
	}
	// Puppet skips the block for a value that needs no conversion, unless convert_to is the caller.
	if c.block != nil && c.name == "new" && len(args) == 1 && !isUnknown(args[0]) && t.Accepts(args[0]) {
		return args[0], nil
	}
	result, err := types.New(t, args)
	if err != nil {
		return nil, err
	}
	if unknown, ok := result.(*value.Unknown); ok && value.TaintOfAll(args)&value.HoldsUnknown != 0 && !convertsAnything(t, args) {
		c.assume(value.Assume("convert to "+types.BaseName(t), unknown))
	}
	return c.yield(result)
}

// convertsAnything reports whether a conversion is String(x), which cannot fail.
func convertsAnything(t value.Type, args []value.Value) bool {
	return len(args) == 1 && t.String() == "String"
}

func typeOf(c call) (value.Value, error) {
	level := slices.Index([]string{"reduced", "generalized"}, types.RubyText(c.optional(1, value.Undef))) + 1
	return types.Of(c.args[0], []types.Inference{types.Detailed, types.Reduced, types.Generalized}[level]), nil
}

func strftime(c call) (_ value.Value, err error) {
	var text string
	switch t := c.args[0].(type) {
	case *types.Timespan:
		text, err = t.Format(c.text(1).Text)
	case *types.Timestamp:
		zone := c.optional(2, value.Empty)
		if types.IsServerZone(zone) {
			return types.Clock(c.name, c.args...), nil
		}
		text, err = t.Format(c.text(1).Text, types.RubyText(zone))
	default:
		return types.Clock(c.name, c.args...), nil
	}
	return value.Str(text), err
}
