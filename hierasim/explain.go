package hierasim

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
)

// Outcome is what came of trying one location.
type Outcome string

// The outcomes.
const (
	Found  Outcome = "found"
	NoKey  Outcome = "no such key"
	NoFile Outcome = "no such file"
	// Shadowed is a file that has the key, below the one that won.
	Shadowed Outcome = "shadowed"
	// NotHere is a source that the server may have, but that cannot be read here.
	NotHere Outcome = "cannot be read here"
	// Undecided is a path that depends on an unknown variable.
	Undecided Outcome = "depends on an unknown variable"
	Failed    Outcome = "failed"
)

// Explanation tells how a lookup came to its result. Its values carry their secret marks.
type Explanation struct {
	Key   string
	Merge Merge
	// MergeGiven says that the call named the merge, whatever lookup_options say.
	MergeGiven bool
	Steps      []*Step
	// Value is nil if the key was not found.
	Value value.Value

	// private says that data from outside the repo went into the value.
	private bool
}

// Guard marks all that is secret in the explanation's values, as value.Guard does. They are then only for showing.
func (e *Explanation) Guard() { e.guard(e.private) }

func (e *Explanation) guard(private bool) {
	guarded := func(v value.Value) value.Value {
		if v == nil {
			return nil
		}
		if private {
			v = value.GuardNumbers(v)
		}
		return value.Guard(e.Key, v)
	}
	e.Value = guarded(e.Value)
	for _, step := range e.Steps {
		step.Value = guarded(step.Value)
		for _, nested := range step.Nested {
			nested.guard(private)
		}
	}
}

// Step is one location that was tried.
type Step struct {
	Layer  Layer
	Config string
	Level  string
	// Location is the file, the URI or the function, and Template how the configuration spells it.
	Location, Template string
	Outcome            Outcome
	// Line is that of the key in the file, or 0.
	Line  int
	Value value.Value
	// Notes are what a backend function had to say.
	Notes []string
	// Nested are the lookups that the value interpolates.
	Nested []*Explanation
}

// Explain is Lookup with an account of it, which is there even if the lookup fails.
func (s *Session) Explain(scope Scope, key *Key, request Request) (*Explanation, error) {
	q := &query{Session: s, Request: request, scope: scope, key: key, explanation: &Explanation{Key: key.name}}
	answer, err := s.run(q)
	v := answer.Value
	if err == nil && v == nil {
		v = s.Required(key)
	}
	q.explanation.Value = v
	q.explanation.private = answer.Private
	if err == nil {
		q.addShadowed()
	} else {
		// The lookup did not get as far as learning whether the key is secret.
		q.explanation.hide()
	}
	return q.explanation, err
}

// addShadowed lists the files that hold the key but were not reached. It shows no value of theirs.
func (q *query) addShadowed() {
	tried := map[string]bool{}
	for _, step := range q.explanation.Steps {
		tried[step.Location] = true
	}
	for _, o := range []*owner{q.data.global, q.data.environment, q.key.root.module} {
		if o == nil || q.state(o).view == nil {
			continue
		}
		st := q.state(o)
		for _, levels := range [][]*filledLevel{st.view.levels, st.view.defaults} {
			for _, level := range levels {
				for i, src := range level.sources {
					if src.file != nil && src.file.entries[q.key.root] != nil && !tried[src.path] {
						q.begin(st, level, i).Outcome = Shadowed
					}
				}
			}
		}
	}
}

// The methods that record do nothing when no explanation is wanted.

func (q *query) begin(st *state, level *filledLevel, index int) *Step {
	if q.explanation == nil {
		return nil
	}
	src := level.sources[index]
	step := Step{Layer: st.layer.layer, Config: st.config.Path, Level: level.Name, Location: src.path, Template: level.originals[index], Outcome: NoKey}
	switch {
	case src.undecided != nil:
		step.Outcome = Undecided
	case src.state == missing:
		step.Outcome = NoFile
	case src.state == absent:
		step.Outcome = NotHere
	case src.path == "":
		step.Location = level.Function + "()"
	case src.file != nil && src.file.entries[q.key.root] != nil:
		step.Line = src.file.entries[q.key.root].Key.Line
	}
	return q.explanation.add(step)
}

func (e *Explanation) add(step Step) *Step {
	if e == nil {
		return nil
	}
	kept := step // so that only this branch moves it to the heap
	e.Steps = append(e.Steps, &kept)
	return &kept
}

func (s *Step) end(answer found, err error) {
	switch {
	case s == nil:
	case err != nil:
		s.Outcome = Failed
	case answer.value != nil && !answer.unsure:
		s.Outcome = Found
		s.Value = answer.value
	}
}

func (e *Explanation) current() *Step {
	if e == nil || len(e.Steps) == 0 {
		return nil
	}
	return e.Steps[len(e.Steps)-1]
}

func (e *Explanation) setOutcome(outcome Outcome) {
	if step := e.current(); step != nil {
		step.Outcome = outcome
	}
}

func (e *Explanation) setMerge(merge Merge, given bool) {
	if e != nil {
		e.Merge = merge
		e.MergeGiven = given
	}
}

func (e *Explanation) setResult(v value.Value) {
	if e != nil {
		e.Value = v
	}
}

func (e *Explanation) note(text func() string) {
	if step := e.current(); step != nil {
		step.Notes = append(step.Notes, text())
	}
}

func (e *Explanation) nest(key *Key) *Explanation {
	step := e.current()
	if step == nil {
		return nil
	}
	nested := &Explanation{Key: key.name}
	step.Nested = append(step.Nested, nested)
	return nested
}

// hide makes secret all the values that went into the result.
func (e *Explanation) hide() {
	if e == nil {
		return
	}
	wrap := func(v value.Value) value.Value {
		if v == nil || v.Kind() == value.KindSensitive {
			return v
		}
		return value.NewSensitive(v)
	}
	for _, step := range e.Steps {
		step.Value = wrap(step.Value)
		for _, nested := range step.Nested {
			nested.Value = wrap(nested.Value)
			nested.hide()
		}
	}
}

// Text renders the explanation, with values as spell writes them on one line.
func (e *Explanation) Text(spell func(value.Value) string) string {
	var out strings.Builder
	e.write(&out, "", spell)
	return out.String()
}

func (e *Explanation) write(out *strings.Builder, indent string, spell func(value.Value) string) {
	mergeSource := ""
	if !e.MergeGiven && e.Merge != (Merge{}) {
		mergeSource = ", from " + OptionsKey
	}
	fmt.Fprintf(out, "%sLooking up %s (merge: %s%s)\n", indent, e.Key, e.Merge, mergeSource)
	var previous Step
	for _, step := range e.Steps {
		if step.Config != previous.Config {
			fmt.Fprintf(out, "%s  %s layer (%s)\n", indent, step.Layer, step.Config)
		}
		if step.Config != previous.Config || step.Level != previous.Level {
			fmt.Fprintf(out, "%s    %s\n", indent, step.Level)
		}
		step.write(out, indent+"      ", spell)
		previous = *step
	}
	if e.Value == nil {
		fmt.Fprintf(out, "%sNot found\n", indent)
	} else {
		fmt.Fprintf(out, "%sResult: %s\n", indent, spell(e.Value))
	}
}

func (s *Step) write(out *strings.Builder, indent string, spell func(value.Value) string) {
	out.WriteString(indent + s.Location)
	if s.Line > 0 {
		fmt.Fprintf(out, ":%d", s.Line)
	}
	out.WriteString(": " + string(s.Outcome))
	if s.Value != nil {
		out.WriteString(" " + spell(s.Value))
	} else if s.Outcome != NoKey && s.Outcome != Shadowed && strings.Contains(s.Template, "%{") {
		out.WriteString(" (" + s.Template + ")")
	}
	out.WriteString("\n")
	for _, note := range s.Notes {
		out.WriteString(indent + "  " + note + "\n")
	}
	for _, nested := range s.Nested {
		nested.write(out, indent+"  ", spell)
	}
}

// Data returns the explanation as a hash, for JSON. It has no "value" where none was found.
func (e *Explanation) Data() value.Value {
	steps := make([]value.Value, len(e.Steps))
	for i, step := range e.Steps {
		nested := make([]value.Value, len(step.Nested))
		for j, inner := range step.Nested {
			nested[j] = inner.Data()
		}
		steps[i] = record(
			entryOf("layer", value.Str(string(step.Layer))), entryOf("level", value.Str(step.Level)),
			entryOf("location", value.Str(step.Location)), entryOf("line", value.Int(step.Line)),
			entryOf("outcome", value.Str(string(step.Outcome))), entryOf("value", step.Value),
			entryOf("notes", value.Strings(step.Notes)), entryOf("lookups", value.NewArray(nested...)),
		)
	}
	return record(
		entryOf("key", value.Str(e.Key)), entryOf("merge", value.Str(e.Merge.String())),
		entryOf("steps", value.NewArray(steps...)), entryOf("value", e.Value),
	)
}

func entryOf(key string, v value.Value) value.Entry {
	return value.Entry{Key: value.Str(key), Value: v}
}

func record(entries ...value.Entry) *value.Hash {
	return value.NewHash(slices.DeleteFunc(entries, func(entry value.Entry) bool { return entry.Value == nil })...)
}
