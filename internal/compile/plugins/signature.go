package plugins

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/internal/ruby"
)

// signatures are the types of a function's dispatches, in their order.
type signatures struct {
	all []types.Signature
	// returns has nil for a dispatch without a return type.
	returns []value.Type
}

// resolver finds type aliases, of which local ones come first. Any other name is taken for a resource type.
func (s *Session) resolver(local map[string]*types.Alias) types.Resolver {
	return func(name string) (value.Type, error) {
		if alias := local[strings.ToLower(name)]; alias != nil {
			return alias, nil
		}
		if s.loader.Alias != nil {
			if t, err := s.loader.Alias(s.reads, name); t != nil || err != nil {
				return t, err
			}
		}
		if module, _, qualified := strings.Cut(strings.ToLower(name), "::"); qualified && s.loader.env.Lacks(s.reads, module) {
			return types.Any, nil
		}
		return types.NewResource(name, ""), nil
	}
}

func (s *Session) parseType(text string, resolve types.Resolver) value.Type {
	if text == "" {
		return nil
	}
	t, err := types.Parse(text, resolve)
	if err != nil {
		s.vm.Raise(ruby.ArgumentError, "the type %q is not valid: %v", text, err)
	}
	return t
}

func (s *Session) readSignatures(d *definition) (read signatures) {
	local := map[string]*types.Alias{}
	resolve := s.resolver(local)
	for _, assignment := range d.localTypes {
		name, _, _ := strings.Cut(assignment, "=")
		name = strings.TrimSpace(name)
		local[strings.ToLower(name)] = types.NewAlias(name)
	}
	for _, assignment := range d.localTypes {
		name, text, ok := strings.Cut(assignment, "=")
		if !ok || text == "" || local[strings.ToLower(strings.TrimSpace(name))].Define(s.parseType(text, resolve)) != nil {
			s.vm.Raise(ruby.ArgumentError, "the local type %q is not valid", assignment)
		}
	}
	for _, way := range d.dispatches {
		signature := types.Signature{Block: s.parseType(way.blockType, resolve)}
		for _, p := range way.parameters {
			signature.Params = append(signature.Params, types.Param{
				Name: p.name, Type: s.parseType(p.typeText+" ", resolve), Optional: p.optional, Repeated: p.repeated,
			})
		}
		read.all = append(read.all, signature)
		read.returns = append(read.returns, s.parseType(way.returnType, resolve))
	}
	return read
}

// choose returns the dispatch for a call. It aborts when the choice rests on an unknown argument.
func (s *Session) choose(d *definition, args []value.Value, block Block) int {
	var arity *types.Arity
	if block != nil {
		arity = new(types.Arity)
		arity.Min, arity.Max = block.Arity()
	}
	chosen, err := types.Dispatch(d.name, d.signatures.all, args, arity)
	if err != nil {
		s.refuse(err.Error())
	}
	if i := slices.IndexFunc(args, isWhollyUnknown); i >= 0 {
		later, err := types.Dispatch(d.name, d.signatures.all[chosen:][1:], args, arity)
		if d.dispatches[chosen].mismatch || err == nil && !d.dispatches[chosen+1+later].mismatch {
			s.vm.Resume(&ruby.Abort{Reason: "an argument is not known", Unknown: value.FirstUnknown(args[i])})
		}
	}
	if s.scope != nil && value.TaintOfAll(args)&value.HoldsUnknown != 0 {
		for _, assumption := range d.signatures.all[chosen].Assumptions(args) {
			s.scope.Assume(assumption)
		}
	}
	return chosen
}

func isWhollyUnknown(v value.Value) bool {
	unknown, ok := v.(*value.Unknown)
	return ok && unknown.Parts == nil
}

func (s *Session) checkReturn(d *definition, chosen int, result value.Value) {
	t := d.signatures.returns[chosen]
	if t == nil {
		return
	}
	switch answer := types.Check(t, result); {
	case answer == types.No:
		s.refuse(fmt.Sprintf("value returned from function '%s' has wrong type, %s", d.name, types.Mismatch(t, result)))
	case answer == types.Maybe && s.scope != nil:
		s.scope.Assume(types.Assumption(t, result))
	}
}

// refuse raises an error that is about the call rather than about a line of Ruby.
func (s *Session) refuse(message string) {
	s.raiseAs(ruby.ArgumentError, &Error{Message: message})
}
