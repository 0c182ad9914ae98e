package hierasim

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
)

// Variable is a variable in the locations of a hierarchy, such as "role" or "facts.os.family".
//
// Puppet fills in nothing for a variable that is not set, so the level finds no file. That is right for one node.
// But if no node of a fleet has the variable, the server probably sets it in a way that is not seen here.
type Variable struct {
	// Name has no leading "::".
	Name string
	// Set says that the variable had a value, known or not, in some lookup.
	Set bool
}

// Variables lists, by name, the variables of the site's hierarchies that the lookups so far have filled in.
// Those of modules outside the repo are left out.
func (s *Session) Variables() []Variable {
	variables := slices.Clone(s.variables)
	slices.SortFunc(variables, func(a, b Variable) int { return strings.Compare(a.Name, b.Name) })
	return variables
}

func withVariable(variables []Variable, v Variable) []Variable {
	i := slices.IndexFunc(variables, func(other Variable) bool { return other.Name == v.Name })
	if i < 0 {
		return append(variables, v)
	}
	variables[i].Set = variables[i].Set || v.Set
	return variables
}

// isSites reports whether the layer is the site's own, and not that of a module from elsewhere.
func (l *layer) isSites() bool { return l.layer != ModuleLayer || files.InRepo(l.root) }

// locationVariable notes a variable of a location, and returns the value to fill in for it.
func (f *filler) locationVariable(e *expression, v value.Value) value.Value {
	if !f.layer.isSites() {
		return v
	}
	isSet := v != nil && v != value.Undef
	// That skipped code may have set a variable shows neither that some node has it, nor that this one lacks it.
	if unknown, ok := v.(*value.Unknown); !ok || unknown.Cause.Source != value.Skipped {
		f.variables = withVariable(f.variables, Variable{Name: e.name, Set: isSet})
	}
	if isSet || !slices.Contains(f.data.options.UnknownVariables, e.name) {
		return v
	}
	cause := &value.Cause{
		Source:  value.Outside,
		What:    "the hierarchy's variable " + e.name,
		Why:     "no node has it, and the server may set it",
		Remedy:  "put it in the nodes' facts, give the ENC with --enc, or list it under unset_variables in the settings",
		Setting: value.Setting{Key: "unset_variables", Value: "[" + e.name + "]"},
	}
	return value.NewUnknown(cause, "hierarchy variable", value.Str(e.name))
}

// FilesOfVariable returns, sorted, the existing files that the locations with a variable could name, in the global
// and the environment layer and in those of the given modules. It leaves out a file that a location without
// the variable fits better, such as common.yaml beside %{role}.yaml.
func (d *Data) FilesOfVariable(name string, modules ...string) []string {
	found := d.filesOfVariable(name, d.sitePatterns())
	for _, module := range modules {
		found = append(found, d.filesOfVariable(name, d.patterns(d.layerNamed(ModuleLayer, module)))...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (d *Data) filesOfVariable(name string, patterns []pattern) (found []string) {
	isName := func(variable string) bool { return names.Relative(variable) == name }
	for _, p := range patterns {
		if !slices.ContainsFunc(p.Level.variablesAt(p.Location), isName) {
			continue
		}
		for _, file := range d.glob(trace.Untracked, p.glob(p.wide)).paths {
			best, _ := place(patterns, file)
			if best.Reach != Everyone && (best.Loose || p.matches(p.narrow, file)) {
				found = append(found, file)
			}
		}
	}
	return found
}
