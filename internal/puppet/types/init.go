package types

import "puppet-impact/internal/base/value"

// initType is Init: whatever the constructor of target takes, given args after the first argument.
type initType struct {
	kind
	target value.Type // nil for any
	args   []value.Value
}

// Accepts does not check what the constructor makes against the target, which may hold this very type.
func (t *initType) Accepts(v value.Value) bool {
	c, ok := constructors[BaseName(Unalias(or(t.target, anyType)))]
	if !ok || value.HasUnknown(v) {
		return richDataType.Accepts(v)
	}
	_, err := c.call("new", append([]value.Value{v}, t.args...))
	if list, ok := v.(*value.Array); ok && err != nil && len(t.args) == 0 {
		_, err = c.call("new", list.Items)
	}
	return err == nil
}

// sources returns the types that the target can be made from.
func (t *initType) sources() value.Type {
	if t.target == nil {
		return richDataType
	}
	options := []value.Type{t.target}
	if c, ok := constructors[BaseName(Unalias(t.target))]; ok {
		for _, s := range c.signatures() {
			if counts := s.counts(); counts.holds(1 + len(t.args)) {
				options = append(options, s.Params[0].Type)
			}
		}
	}
	return newVariant(options...)
}

func (t *initType) construct(args []value.Value) (value.Value, error) {
	if t.target == nil || len(args) != 1 {
		return nil, errNoConstructor(t)
	}
	result, err := New(t.target, append(args[:1:1], t.args...))
	if list, ok := args[0].(*value.Array); ok && len(t.args) == 0 && !t.target.Accepts(list) {
		if spread, err := New(t.target, list.Items); err == nil {
			return spread, nil
		}
	}
	return result, err
}
