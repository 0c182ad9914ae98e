package plugins

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
)

// rubyBlock is a Ruby block as a lambda.
type rubyBlock struct {
	session *Session
	proc    *ruby.Proc
}

func (s *Session) toBlock(proc *ruby.Proc) Block {
	if proc == nil {
		return nil
	}
	return &rubyBlock{session: s, proc: proc}
}

// Arity implements Block.
func (b *rubyBlock) Arity() (least, most int) { return arityOf(b.proc.Parameters()) }

// Call implements Block.
func (b *rubyBlock) Call(args ...value.Value) (value.Value, error) {
	s := b.session
	// The block is part of the run that it was written in, and shares its budget.
	defer s.leave(s.enter(s.scope))
	var yielded value.Value
	err := s.vm.Protect(func() {
		yielded = s.vm.ToValue(s.vm.Yield(b.proc, s.fromValues(args)...))
		s.writeBack()
	})
	result := s.conclude(yielded, err)
	if result.abort != nil {
		s.blockAbort = result.abort
		return nil, result.abort
	}
	return result.value, result.err
}

func arityOf(parameters []ruby.Parameter) (least, most int) {
	repeated := false
	for _, parameter := range parameters {
		switch parameter.Kind {
		case "req":
			least++
			most++
		case "opt":
			most++
		case "rest":
			repeated = true
		}
	}
	if repeated {
		return least, ruby.Variadic
	}
	return least, most
}

// toProc returns a lambda as a Ruby block.
func (s *Session) toProc(block Block) *ruby.Proc {
	if block == nil {
		return nil
	}
	least, most := block.Arity()
	parameters := make([]ruby.Parameter, max(least, most))
	for i := range parameters {
		parameters[i].Kind = "req"
		if i >= least {
			parameters[i].Kind = "opt"
		}
	}
	if most < 0 {
		parameters = append(parameters, ruby.Parameter{Kind: "rest"})
	}
	return ruby.NewProc(func(_ *ruby.VM, args []ruby.Value) ruby.Value {
		return s.result(block.Call(s.toValues(args)...))
	}).WithParameters(parameters)
}
