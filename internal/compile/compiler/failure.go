package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/compile/plugins"
	"puppet-impact/internal/puppet/syntax"
)

// diagnostics is what one compile needs to say where it is and what went wrong.
type diagnostics struct {
	// trail is the way to the code that is running, outermost first.
	trail   []step
	notices []*Error
	// questions may turn out to have been premature.
	questions []question
	// secretNames are the secrets that have served as names.
	secretNames []string
}

// step is a class, define or call that is being evaluated.
type step struct {
	container *resource
	function  string
	// args are set for a call of Ruby.
	args []value.Value
	pos  *catalog.Pos
}

// jump is a call of return, next or break on its way out.
type jump struct {
	function string
	value    value.Value
	pos      *catalog.Pos
}

func (j *jump) Error() string { return j.function + "() is not allowed here" }

// Of a runaway recursion, this much of the chain is enough.
const maxChain = 40

func (d *diagnostics) errorf(pos *catalog.Pos, code Code, name, format string, args ...any) *Error {
	return &Error{Code: code, Name: name, Message: fmt.Sprintf(format, args...), Pos: pos, Chain: d.chain()}
}

func (d *diagnostics) failf(pos *catalog.Pos, code Code, name, format string, args ...any) {
	panic(d.errorf(pos, code, name, format, args...))
}

// refuse is failf for the errors that have no code of their own.
func (d *diagnostics) refuse(pos *catalog.Pos, format string, args ...any) {
	d.failf(pos, Evaluation, "", format, args...)
}

// strictly fails if the server's setting strict is "error", and otherwise leaves a notice.
func (c *compilation) strictly(err *Error) {
	if c.isStrict() {
		panic(err)
	}
	c.notice(err)
}

func (d *diagnostics) notice(err *Error) {
	const maxNotices = 200
	same := func(other *Error) bool { return other.Pos == err.Pos && other.Message == err.Message }
	if len(d.notices) < maxNotices && !slices.ContainsFunc(d.notices, same) {
		d.notices = append(d.notices, err)
	}
}

// check goes on unwinding with an error that another package returned.
func (c *compilation) check(pos *catalog.Pos, err error) {
	if err != nil {
		panic(c.adopt(pos, err))
	}
}

func (c *compilation) adopt(pos *catalog.Pos, err error) error {
	if own, ok := errors.AsType[*Error](err); ok {
		if own.Chain == nil {
			// Errors in loading are shared by all nodes, and each has its own way there.
			copied := *own
			copied.Chain = c.chain()
			copied.Related = cmp.Or(own.Related, pos)
			return &copied
		}
		return own
	}
	if j, ok := errors.AsType[*jump](err); ok {
		return j
	}
	if errors.Is(err, functions.ErrBreak) {
		return &jump{function: "break", pos: pos}
	}
	adopted := c.errorf(pos, Evaluation, "", "%s", err)
	adopted.Cause = err
	if parse, ok := errors.AsType[*syntax.Error](err); ok && parse.Path != "" {
		adopted.Code = Syntax
		adopted.Message = parse.Message
		adopted.Related = pos
		adopted.Pos = &catalog.Pos{File: parse.Path, Line: parse.Line, Column: parse.Column}
	}
	if inRuby, ok := errors.AsType[*plugins.Error](err); ok && inRuby.File != "" {
		adopted.Related = &catalog.Pos{File: inRuby.File, Line: max(inRuby.Line, 1), Column: 1}
		adopted.Message += fmt.Sprintf(" (%s:%d)", inRuby.File, inRuby.Line)
	}
	// The server has the real content of a filtered file, and may well compile it.
	if _, isFiltered := errors.AsType[*files.FilteredError](err); isFiltered || limit.Passed(err) {
		adopted.Code = Limit
	}
	return adopted
}

// guard runs code that may unwind, and returns the *Error or *jump with which it did.
func (c *compilation) guard(run func()) (err error) {
	depth := len(c.trail)
	loops := len(c.loops)
	inCondition := c.inCondition
	defer func() {
		switch thrown := recover().(type) {
		case nil:
			return
		case *Error:
			err = thrown
		case *jump:
			err = thrown
		default:
			panic(thrown)
		}
		c.trail = c.trail[:depth]
		c.loops = c.loops[:loops]
		c.inCondition = inCondition
	}()
	run()
	return nil
}

// attempt is the outermost guard, where no jump has anywhere left to go.
func (c *compilation) attempt(run func()) *Error {
	err := c.guard(run)
	if j, ok := errors.AsType[*jump](err); ok {
		return c.errorf(j.pos, Evaluation, "", "%s", j)
	}
	failure, _ := errors.AsType[*Error](err)
	return c.masked(failure)
}

// noteNamed keeps a value that may hold a secret number, so that the number can be found in what is shown.
func (c *compilation) noteNamed(name string, v value.Value) {
	if value.MayHoldNumber(v) {
		c.namedValues = append(c.namedValues, catalog.Param{Name: name, Value: v})
	}
}

// asName returns a string as the name of an attribute or a function. Names carry no marks, so a secret
// in one is noted for masked.
func (d *diagnostics) asName(name *value.String) string {
	for _, span := range name.Secrets() {
		d.secretNames = append(d.secretNames, name.Text[span.Start:span.End])
	}
	return name.Text
}

func (c *compilation) masked(failure *Error) *Error {
	if failure == nil || c.secretNames == nil {
		return failure
	}
	mask := func(text string) string { return value.Display(value.MarkOccurrences(value.Str(text), c.secretNames)) }
	copied := *failure
	copied.Name = mask(failure.Name)
	copied.Message = mask(failure.Message)
	copied.Chain = slices.Clone(failure.Chain)
	for i, step := range copied.Chain {
		copied.Chain[i].What = mask(step.What)
	}
	return &copied
}

// chain describes the way to the code that is running, innermost first.
func (d *diagnostics) chain() []Step {
	chain := []Step{}
	var outermost *resource
	for _, s := range slices.Backward(d.trail) {
		if s.container == nil {
			chain = append(chain, Step{What: s.function + "()", Pos: s.pos})
		} else if outermost = s.container; outermost.parent != nil {
			chain = append(chain, Step{What: outermost.ShownRef(), Pos: s.pos})
		}
	}
	// A define is evaluated long after the code that declared it.
	if outermost != nil {
		chain = append(chain, lineage(outermost.parent)...)
	}
	return chain[:min(len(chain), maxChain)]
}

// lineage lists a container and those that declared it, short of the main class.
func lineage(r *resource) []Step {
	chain := []Step{}
	for ; r != nil && r.parent != nil && len(chain) < maxChain; r = r.parent {
		chain = append(chain, Step{What: r.ShownRef(), Pos: r.at})
	}
	return chain
}

// errorOf returns an error of a resource that is found when the code that declared it has long run.
func errorOf(r *resource, pos *catalog.Pos, code Code, name, format string, args ...any) *Error {
	if pos == nil {
		pos = r.at
	}
	return &Error{
		Code: code, Name: name, Message: fmt.Sprintf(format, args...), Pos: pos, Chain: lineage(r.parent),
		ResourceType: r.Type, ResourceTitle: r.TitleValue().Masked(),
	}
}
