package plugins

import (
	"puppet-impact/internal/files"
	"puppet-impact/internal/trace"
	"puppet-impact/internal/value"
)

// Session runs Ruby for one compile, on one goroutine. Nothing that Ruby changes outlives it.
type Session struct {
	loader *Loader
	reads  *trace.Set
}

// NewSession returns a session that records what it reads in reads. It is cheap.
func (l *Loader) NewSession(reads *trace.Set) *Session { return &Session{loader: l, reads: reads} }

// Error is a failure of Ruby code, or a call that its signature refuses. It holds no secret.
type Error struct {
	Message string
	// File and Line are where in Ruby it was raised. File is "" when that is not known.
	File string
	Line int
}

func (e *Error) Error() string { return e.Message }

// Call calls a function. args may hold unknowns, block may be nil, and the result has its secrets marked.
// The error is an *Error, or one that scope or block returned.
func (s *Session) Call(scope Scope, function *Function, args []value.Value, block Block) (value.Value, error) {
	return value.NewUnknown(&value.Cause{Source: value.UnrunRuby, What: "function " + function.Name}, function.Name, args...), nil
}

// Render renders an ERB file, which the caller read as trace.ERB. The result is a String or an Unknown.
func (s *Session) Render(scope Scope, template *files.Blob) (value.Value, error) {
	return value.NewUnknown(&value.Cause{Source: value.UnrunRuby, What: "template " + template.Path}, template.Text), nil
}

// RenderInline renders the argument of inline_template.
func (s *Session) RenderInline(scope Scope, text *value.String) (value.Value, error) {
	return value.NewUnknown(&value.Cause{Source: value.UnrunRuby, What: "an inline template"}, text.Text), nil
}
