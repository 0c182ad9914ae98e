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
	// sketching takes from each only what its variables may be. Without the conditions it finds too much,
	// but most bodies have nothing to find, and are then done.
	sketching depth = iota
	// following goes through each again, so that its conditions combine with those of the body.
	following
	// measuring is following for the sake of a sketch.
	measuring
)

// sketch is what each variable of a class may be, without the conditions.
type sketch map[string]sketched

type sketched struct {
	mayBeUnset bool
	origin     *Origin
	// constants are its traced values and its strings.
	constants []alternative
}

// sketchOf returns nil for a class that is too costly to follow again for each body that reads from it.
func (f *Follower) sketchOf(source *analyzers.Source, class *syntax.Class) sketch {
	return f.sketches.Get(trace.Untracked, class, func(*trace.Set) (result sketch) {
		f.attempt(nil, measuring, maxBorrowedSteps, func(a *analysis) {
			s := a.enter(source, class, true)
			a.budget = maxSteps
			result = a.draw(s)
		})
		return result
	})
}

func (a *analysis) draw(s *scope) sketch {
	result := sketch{}
	for name, v := range s.variables {
		result[name] = sketched{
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
	if !a.repo.IsClass(name) {
		return s
	}
	definition := a.repo.ClassOrDefine(name)
	class := definition.Node.(*syntax.Class)
	isOwn := a.repo.Reports(definition.Source.Path)
	if isOwn && a.depth != measuring {
		s.sketch = a.follower.sketchOf(definition.Source, class)
	}
	if isOwn && (a.depth == measuring || a.depth == following && s.sketch != nil) {
		return a.enter(definition.Source, class, true)
	}
	a.sketched = a.sketched || s.sketch != nil
	if s.sketch == nil {
		s.sketch = a.follower.namesOf(class)
	}
	s.open = false
	s.complete = true
	s.variables = map[string]*variable{}
	if class.Parent != "" {
		s.inherit(a.class(class.Parent))
	}
	return s
}

func (f *Follower) namesOf(class *syntax.Class) sketch {
	return f.names.Get(trace.Untracked, class, func(*trace.Set) sketch {
		names := sketch{}
		for _, name := range append(Assigns(class), "name", "title", "module_name") {
			names[name] = sketched{}
		}
		return names
	})
}

// own returns a variable of the scope itself, or nil.
func (a *analysis) own(s *scope, name string) *variable {
	drawn, ok := s.sketch[name]
	if s.variables[name] != nil || !ok {
		return s.variables[name]
	}
	v := &variable{set: always, origin: drawn.origin, value: sync.OnceValue(func() value {
		var options []value
		for _, alt := range drawn.constants {
			option := a.constant(alt.kinds, alt.text)
			if alt.origin != nil {
				option = a.traced(alt.kinds, alt.origin)
			}
			options = append(options, option)
		}
		return a.oneOf(append(options, a.opaque(a.fresh(), Any))...)
	})}
	if drawn.mayBeUnset {
		v.set = a.coin()
	}
	s.variables[name] = v
	return v
}

// dependsOnConditions reports whether a use could go away if more were known of the paths to it.
func dependsOnConditions(use Use) bool { return use.Origin != nil }
