package plugins

import (
	"cmp"
	"fmt"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// unfinished describes Ruby whose result is not known.
type unfinished struct {
	what, remedy string
	setting      value.Setting
	reach        *reach
	args         []value.Value
	// hasBlock is whether it was given a lambda, which may do anything.
	hasBlock bool
}

// unknownFor returns what stands for the result of Ruby that could not be run to its end.
func unknownFor(scope Scope, abort *ruby.Abort, code unfinished) *value.Unknown {
	cause := &value.Cause{Source: value.UnrunRuby, What: code.what, Why: abort.Reason, Remedy: code.remedy, Setting: code.setting}
	if abort.File != "" && !ruby.IsEmbedded(abort.File) && !abort.Exhausted {
		cause.Why = fmt.Sprintf("%s (%s:%d)", abort.Reason, abort.File, abort.Line)
	}
	if abort.Unknown != nil {
		cause = attribute(abort.Unknown.Cause, code)
	}
	inputs := append(code.reach.variablesIn(scope), code.args...)
	// Code that uses up its steps may never end on the server, so nothing after it is certain.
	if code.hasBlock || code.reach.open || abort.Exhausted {
		skipped := *cause
		skipped.Source = value.Skipped
		cause = &skipped
		scope.Skip(cause)
	} else if inherited := value.Derive("", inputs...).Cause; inherited != nil && inherited.Source == value.Skipped {
		cause = inherited
	}
	return value.NewUnknown(cause, code.reach.identity, inputs...)
}

// attribute renames a cause that is one of Ruby's own calls, such as a DNS lookup, for the code that made it.
func attribute(cause *value.Cause, code unfinished) *value.Cause {
	call, ok := native.CallOf(cause)
	if !ok {
		return cause
	}
	renamed := *cause
	renamed.What = code.what
	renamed.Why += " (" + call + ")"
	// A stub of loadyaml, say, would also hide the files of the repo, so the call's own remedy comes first.
	renamed.Remedy = cmp.Or(cause.Remedy, code.remedy)
	renamed.Setting = code.setting
	return &renamed
}

// attributed is attribute for the unknown, if any, that a finished call returned.
func attributed(result value.Value, code unfinished) value.Value {
	unknown, ok := result.(*value.Unknown)
	if !ok {
		return result
	}
	renamed := *unknown
	renamed.Cause = attribute(unknown.Cause, code)
	renamed.Parts = nil
	for _, part := range unknown.Parts {
		renamed.Parts = append(renamed.Parts, attributed(part, code))
	}
	return &renamed
}
