package syntax

import (
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/limit"
)

// ErrorKind says at which stage a file was refused.
type ErrorKind uint8

// The kinds of errors.
const (
	// Malformed is text that the grammar does not allow.
	Malformed ErrorKind = iota
	// Invalid is code that parses and fails one of Puppet's static checks. Its tree is whole.
	Invalid
	// BadEncoding is a byte order mark, or text that is not UTF-8.
	BadEncoding
	// PastLimit is code that is too long or too deep for this parser, though Puppet may take it.
	PastLimit
)

// Error is one problem in a file. Its message never quotes a string literal, which may be secret.
type Error struct {
	Kind ErrorKind
	Path string
	// Offset and End enclose the offending text. They are equal where only its start is known.
	Offset, End int
	// Line and Column are those of Offset, from 1. The column counts bytes.
	Line, Column int
	Message      string

	// others holds the rest of the file's errors, in the one that Parse returns.
	others []*Error
}

func (e *Error) Error() string {
	if e.Path == "" {
		return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message)
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.Path, e.Line, e.Column, e.Message)
}

// Is lets limit.Passed recognise an error of the kind PastLimit.
func (e *Error) Is(target error) bool { return target == limit.ErrPassed && e.Kind == PastLimit }

// Errors returns all errors of the file for which Parse returned err, that one first.
// It returns nil if err is not from this package.
func Errors(err error) []*Error {
	first, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	return append([]*Error{first}, first.others...)
}

func (f *File) errorAt(kind ErrorKind, span Span, format string, args ...any) *Error {
	line, column := f.Position(span.Start)
	return &Error{Kind: kind, Path: f.Path, Offset: span.Start, End: span.End, Line: line, Column: column, Message: fmt.Sprintf(format, args...)}
}

// inOrder keeps the first error first, sorts the others by position, and keeps one for each line.
func inOrder(errs []*Error) []*Error {
	if len(errs) < 2 {
		return errs
	}
	first := errs[0]
	others := slices.DeleteFunc(errs[1:], func(e *Error) bool { return e.Line == first.Line })
	slices.SortStableFunc(others, func(a, b *Error) int { return a.Line - b.Line })
	others = slices.CompactFunc(others, func(a, b *Error) bool { return a.Line == b.Line })
	return errs[:1+len(others)]
}
