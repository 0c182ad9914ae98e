package types

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// callableType is Callable. Each field is nil if it was left out.
type callableType struct {
	kind
	params         *tupleType
	block, returns value.Type
}

// Accepts is false for every known value, as a manifest cannot hold a function.
func (t *callableType) Accepts(v value.Value) bool { return mayBeInstance(t, v) }

func callableOf(args []value.Value) (_ value.Type, err error) {
	t := &callableType{}
	if params, ok := args[0].(*value.Array); ok {
		t.returns, err = one[value.Type](args[1:], "type")
		if err != nil {
			return nil, err
		}
		args = params.Items
		if t.returns == anyType {
			t.returns = nil
		}
	}
	if last := len(args) - 1; last >= 0 {
		if block, ok := args[last].(value.Type); ok && reaches(block, is[*callableType]) {
			t.block = block
			args = args[:last]
		}
	}
	t.params, err = tupleOf(args)
	if err == nil && len(t.params.elements) == 0 {
		t.params = &tupleType{elements: []value.Type{unitType}, size: new(t.params.size.or(bounds{}))}
	}
	return t, err
}

// Param is a parameter of a function.
type Param struct {
	Name string
	Type value.Type
	// Optional parameters come after the required ones.
	Optional bool
	// Repeated takes all remaining arguments: at least one, unless it is Optional too.
	Repeated bool
}

// Signature is one way to call a function.
type Signature struct {
	Params []Param
	// Block is a Callable, or an Optional one. It is nil if no block is allowed.
	Block value.Type
}

// Arity is how many arguments a block takes. Max is negative if there is no limit.
type Arity struct{ Min, Max int }

// Dispatch returns the index of the first signature that fits a call of the named function.
// block is nil if the call has none.
func Dispatch(name string, signatures []Signature, args []value.Value, block *Arity) (int, error) {
	for i := range signatures {
		if s := &signatures[i]; s.fits(args) && s.takes(block) {
			return i, nil
		}
	}
	var reasons, lines []string
	for _, s := range signatures {
		reason := s.rejection(args, block)
		reasons = append(reasons, reason)
		lines = append(lines, fmt.Sprintf("\n  (%s)\n    rejected: %s", s, reason))
	}
	if reasons = slices.Compact(reasons); len(reasons) == 1 {
		return 0, fmt.Errorf("'%s' %s", name, reasons[0])
	}
	return 0, fmt.Errorf("'%s' expects one of:%s", name, strings.Join(lines, ""))
}

func (s *Signature) counts() (counts bounds) {
	for _, param := range s.Params {
		if !param.Optional {
			counts.min++
		}
		counts.max++
		if param.Repeated {
			return bounds{counts.min, anySize.max}
		}
	}
	return counts
}

func (s *Signature) at(i int) *Param { return &s.Params[min(i, len(s.Params)-1)] }

func (s *Signature) fits(args []value.Value) bool {
	if counts := s.counts(); !counts.holds(len(args)) {
		return false
	}
	for i, arg := range args {
		if !s.at(i).Type.Accepts(arg) {
			return false
		}
	}
	return true
}

// Assumptions returns what is taken for granted of the unknowns in arguments that fit the signature.
func (s Signature) Assumptions(args []value.Value) (assumed []value.Assumption) {
	for i, arg := range args {
		if t := s.at(i).Type; value.HasUnknown(arg) && Check(t, arg) == Maybe {
			assumed = append(assumed, Assumption(t, arg))
		}
	}
	return assumed
}

func (s *Signature) takes(block *Arity) bool {
	if block == nil {
		return s.Block == nil || s.Block.Accepts(value.Undef)
	}
	return block.serves(s.Block)
}

// serves reports whether the block can be called in every way that t asks for.
func (a *Arity) serves(t value.Type) bool {
	switch t := Unalias(t).(type) {
	case *wrapper:
		return a.serves(t.inner)
	case *variantType:
		return slices.ContainsFunc(t.options, func(option value.Type) bool { return a.serves(option) })
	case *callableType:
		return t.params == nil || a.counts().covers(t.params.lengths())
	}
	return false
}

func (a *Arity) counts() bounds {
	if a.Max < 0 {
		return bounds{int64(a.Min), anySize.max}
	}
	return bounds{int64(a.Min), int64(a.Max)}
}

func (s *Signature) rejection(args []value.Value, block *Arity) string {
	if counts := s.counts(); !counts.holds(len(args)) {
		return fmt.Sprintf("expects %s, got %d", counts.arguments(), len(args))
	}
	for i, arg := range args {
		if param := s.at(i); !param.Type.Accepts(arg) {
			return fmt.Sprintf("parameter '%s' %s", param.Name, Mismatch(param.Type, arg))
		}
	}
	switch {
	case block == nil:
		return "expects a block"
	case s.Block == nil:
		return "does not expect a block"
	}
	return fmt.Sprintf("expects a block of type %s, got one that takes %s", s.Block, block.counts().arguments())
}

func (b bounds) arguments() string {
	if words := b.inWords(); words != "1" && !strings.HasSuffix(words, " 1") {
		return words + " arguments"
	}
	return b.inWords() + " argument"
}

// String spells the parameters as Puppet's messages do.
func (s Signature) String() string {
	parts := make([]string, len(s.Params))
	for i, param := range s.Params {
		parts[i] = spell(param.Type, brief) + " " + param.Name
		switch {
		case param.Repeated && param.Optional:
			parts[i] += "*"
		case param.Repeated:
			parts[i] += "+"
		case param.Optional:
			parts[i] += "?"
		}
	}
	return strings.Join(parts, ", ")
}

// Overloads is a set of signatures that is part of this program. It is parsed on first use.
type Overloads func() []Signature

// Declare returns the signatures that Puppet parameter lists spell, such as
// "Array $items, String $separator = undef". A default only marks a parameter as optional, and a
// parameter named $block is the block.
func Declare(lists ...string) Overloads {
	return sync.OnceValue(func() []Signature {
		signatures := make([]Signature, len(lists))
		for i, list := range lists {
			var err error
			signatures[i], err = parseSignature(list)
			if err != nil {
				panic(fmt.Sprintf("built-in signature (%s): %v", list, err))
			}
		}
		return signatures
	})
}

func parseSignature(list string) (s Signature, err error) {
	expr, err := syntax.ParseExpr("f() |" + list + "| { 0 }")
	call, ok := expr.(*syntax.Call)
	if !ok {
		return s, errors.Join(err, ErrNotConstant)
	}
	for _, param := range call.Lambda.Params {
		t, err := Eval(param.Type, nil)
		if err != nil {
			return s, err
		}
		if param.Name != "block" {
			s.Params = append(s.Params, Param{param.Name, t, param.Rest || param.Default != nil, param.Rest})
		} else {
			s.Block = t
			if param.Default != nil {
				s.Block = newWrapper(optional, t)
			}
		}
	}
	return s, nil
}
