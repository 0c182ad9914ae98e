package analyzers

import (
	"slices"
	"strings"

	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/rules"
)

// Explanation says which faults of a compile a finding accounts for.
type Explanation struct {
	// Code is that of the faults, unless AnyCode is set.
	Code    compiler.Code
	AnyCode bool
	// Name is their compiler.Error.Name, wherever they are. If it is "", they are on the finding's line.
	Name string
	// Module, if set, stands for all faults about something that the module would have.
	Module string
}

// absorb folds each finding that only passes on a compile's fault into one that names its cause,
// so that the cause is reported once, as an error, with the nodes that it breaks.
func absorb(all []*gathered) []*gathered {
	// Those of a rule for one sort of fault can in turn absorb the general ones.
	for _, general := range []bool{false, true} {
		isPassedOn := func(g *gathered) bool { return g.Fault != nil && (rules.Family(g.rule) == "compile") == general }
		causes := slices.DeleteFunc(slices.Clone(all), func(g *gathered) bool { return isPassedOn(g) || g.Fault != nil && !general })
		all = slices.DeleteFunc(all, func(fault *gathered) bool {
			if !isPassedOn(fault) {
				return false
			}
			i := slices.IndexFunc(causes, func(g *gathered) bool { return g.explains(fault) })
			if i >= 0 {
				causes[i].take(fault)
			}
			return i >= 0
		})
	}
	return all
}

func (g *gathered) take(fault *gathered) {
	g.nodes = append(g.nodes, fault.nodes...)
	if fault.severity == rules.Error && !g.chosen {
		g.severity = rules.Error
	}
}

func (g *gathered) explains(f *gathered) bool {
	fault := f.Fault
	e := g.Explains
	here := g.file == f.file && g.line == f.line
	if fault.Pos != nil {
		isAtFault := func(at rules.Location) bool { return at.File == fault.Pos.File && at.Line == fault.Pos.Line }
		here = here || isAtFault(g.At) || e.Code == fault.Code && slices.ContainsFunc(g.Related, func(s rules.Step) bool { return isAtFault(s.Location) })
	}
	switch family := rules.Family(g.rule); {
	case (e.AnyCode || e.Code == fault.Code) && (e.Name == "" && here || e.Name != "" && e.Name == fault.Name):
		return true
	case e.Module != "":
		return strings.HasPrefix(names.Canonical(fault.Name)+"::", e.Module+"::") || strings.HasPrefix(fault.Name, e.Module+"/")
	case g.severity == rules.Note:
		return false
	case here:
		return g.severity == rules.Error || g.Fault != nil || g.sharesNode(f)
	case family == "syntax" || family == "hiera":
		namesFile := fault.Pos != nil && fault.Pos.File == g.file || strings.Contains(fault.Message, g.file)
		namesKey := fault.Code == compiler.TypeMismatch && strings.Contains(g.Message, fault.Name)
		return g.severity == rules.Error && (namesFile || namesKey)
	}
	return false
}

func (g *gathered) sharesNode(f *gathered) bool {
	return len(f.nodes) > 0 && slices.Contains(g.nodes, f.nodes[0])
}
