package flow

import (
	"slices"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// depth is how closely an analysis looks at the other classes whose variables it reads.
type depth uint8

const (
	// useSummaries takes from each class only what its variables may be. Without the conditions it finds too much,
	// but most bodies have nothing to find, and are then done.
	useSummaries depth = iota
	// followClasses goes through each class again, so that its conditions combine with those of the body.
	followClasses
	// makeSummary follows the classes too, in order to summarise one.
	makeSummary
)

// summary is what each variable of a class may be, without the conditions.
type summary map[string]variableSummary

type variableSummary struct {
	mayBeUnset bool
	origin     *Origin
	// constants are its traced values and its strings.
	constants []alternative
}

// summaryOf returns nil for a class that is too costly to follow again for each body that reads from it.
func (f *Follower) summaryOf(source *analyzers.Source, class *syntax.Class) summary {
	return f.summaries.Get(trace.Untracked, class, func(*trace.Set) (result summary) {
		f.attempt(nil, makeSummary, maxBorrowedSteps, func(a *analysis) {
			s := a.enter(source, class, true)
			a.budget = maxSteps
			result = a.summarise(s)
		})
		return result
	})
}

func (a *analysis) summarise(s *scope) summary {
	result := summary{}
	for name, v := range s.variables {
		result[name] = variableSummary{
			mayBeUnset: a.without(a.alive, v.set) != never, origin: v.origin,
			constants: slices.DeleteFunc(slices.Clone(v.value().alternatives), func(alt alternative) bool {
				return alt.origin == nil && (!alt.constant || alt.kinds != String)
			}),
		}
	}
	return result
}

// class returns the scope of a class. Of other people's classes, and of costly ones, only the names count.
func (a *analysis) class(name string) *scope {
	name = names.Canonical(name)
	if s, ok := a.classes[name]; ok {
		return s
	}
	s := &scope{open: true}
	a.classes[name] = s
	if !a.repo.IsClass(name) || a.repo.ClassOrDefine(name).HasRival {
		return s
	}
	definition := a.repo.ClassOrDefine(name)
	class := definition.Node.(*syntax.Class)
	isOwn := a.repo.IsOwn(definition.Source.Path)
	if isOwn && a.depth != makeSummary {
		s.summary = a.follower.summaryOf(definition.Source, class)
	}
	if isOwn && (a.depth == makeSummary || a.depth == followClasses && s.summary != nil) {
		return a.enter(definition.Source, class, true)
	}
	a.usedSummary = a.usedSummary || s.summary != nil
	if s.summary == nil {
		s.summary = a.follower.namesOf(class)
	}
	s.open = false
	s.complete = true
	s.variables = map[string]*variable{}
	if class.Parent != "" {
		s.inherit(a.class(class.Parent))
	}
	return s
}

func (f *Follower) namesOf(class *syntax.Class) summary {
	return f.names.Get(trace.Untracked, class, func(*trace.Set) summary {
		names := summary{}
		for _, name := range append(Assigns(class), "name", "title", "module_name") {
			names[name] = variableSummary{}
		}
		return names
	})
}

// own returns a variable of the scope itself, or nil.
func (a *analysis) own(s *scope, name string) *variable {
	summarised, ok := s.summary[name]
	if s.variables[name] != nil || !ok {
		return s.variables[name]
	}
	v := &variable{set: always, origin: summarised.origin, value: sync.OnceValue(func() value {
		var options []value
		for _, alt := range summarised.constants {
			option := a.constant(alt.kinds, alt.text)
			if alt.origin != nil {
				option = a.traced(alt.kinds, alt.origin)
			}
			options = append(options, option)
		}
		return a.oneOf(append(options, a.opaque(a.fresh(), Any))...)
	})}
	if summarised.mayBeUnset {
		v.set = a.freshCondition()
	}
	s.variables[name] = v
	return v
}

// dependsOnConditions reports whether a use could go away if more were known of the paths to it.
func dependsOnConditions(use Use) bool { return use.Origin != nil }
