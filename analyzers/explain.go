package analyzers

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/hierasim"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/compile/plugins"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// Explanation says which errors of a compile a finding accounts for.
type Explanation struct {
	// Code is that of the errors, unless AnyCode is set.
	Code    compiler.Code
	AnyCode bool
	// Name is their compiler.Error.Name, wherever they are. If it is "", they are on the finding's line.
	Name string
	// Module, if set, stands for all errors about something that the module would have.
	Module string
}

// absorb folds each finding that only passes on a compile's error into one that names its cause,
// so that the cause is reported once, as an error, with the nodes that it breaks.
//
// For example, a node fails on $logdir. compile/failed passes that error on, so does undef/unknown-variable, and the
// second rule has also found the misspelt name in the source. The first round folds the error that the undef rule passed
// on into its finding in the source. The second folds that of compile/failed into any finding that is left.
func (r *Run) absorb(all []*gathered) []*gathered {
	passesOn := func(g *gathered) bool { return g.details.Failure != nil }
	isGeneral := func(g *gathered) bool { return passesOn(g) && rules.Family(g.rule) == "compile" }
	all = r.absorbInto(all, func(g *gathered) bool { return passesOn(g) && !isGeneral(g) }, passesOn)
	return r.absorbInto(all, isGeneral, isGeneral)
}

func (r *Run) absorbInto(all []*gathered, isAbsorbed, isNoCause func(*gathered) bool) []*gathered {
	causes := slices.DeleteFunc(slices.Clone(all), isNoCause)
	return slices.DeleteFunc(all, func(failure *gathered) bool {
		if !isAbsorbed(failure) {
			return false
		}
		i := slices.IndexFunc(causes, func(g *gathered) bool { return r.explains(g, failure) })
		if i >= 0 {
			causes[i].take(failure)
		}
		return i >= 0
	})
}

func (g *gathered) take(failure *gathered) {
	g.nodes = append(g.nodes, failure.nodes...)
	g.onRealNode = g.onRealNode || failure.onRealNode
	if g.chosen {
		return
	}
	if failure.severity == rules.Error || g.severity == rules.Note {
		g.severity = failure.severity
	}
}

// explains reports whether the finding g is the cause of the compile's error that another passes on.
func (r *Run) explains(g, passedOn *gathered) bool {
	failure := passedOn.details.Failure
	e := g.details.Explains
	here := g.file == passedOn.file && g.line == passedOn.line || r.isAtFailure(g, failure)
	switch family := rules.Family(g.rule); {
	case (e.AnyCode || e.Code == failure.Code) && (e.Name == "" && here || e.Name != "" && e.Name == failure.Name):
		return true
	case e.Module != "":
		return names.Module(names.Canonical(failure.Name)) == e.Module || strings.HasPrefix(failure.Name, e.Module+"/")
	case g.severity == rules.Note:
		return false
	case here:
		return g.severity == rules.Error || g.details.Failure != nil || g.sharesNode(passedOn)
	case family == "syntax" || family == "hiera":
		return g.severity == rules.Error && slices.Contains(filesOf(failure), g.file)
	}
	return false
}

// isAtFailure reports whether a compile's error is on the line of a finding or, if the finding explains such errors, on
// that of a related place.
func (r *Run) isAtFailure(g *gathered, failure *compiler.Error) bool {
	if failure.Pos == nil {
		return false
	}
	if g.file == failure.Pos.File && g.line == failure.Pos.Line {
		return true
	}
	return g.details.Explains.Code == failure.Code && slices.ContainsFunc(g.diagnostic.Related, func(related analysis.RelatedInformation) bool {
		at := r.repo.Fset.Position(related.Pos)
		return at.Filename == failure.Pos.File && at.Line == failure.Pos.Line
	})
}

// filesOf returns the files that a compile's error may lie in.
func filesOf(failure *compiler.Error) (files []string) {
	if failure.Pos != nil {
		files = append(files, failure.Pos.File)
	}
	if _, ok := errors.AsType[*plugins.Error](failure); ok && failure.Related != nil {
		files = append(files, failure.Related.File)
	}
	if err, ok := errors.AsType[*hierasim.Error](failure); ok {
		files = append(files, err.File)
	}
	if err, ok := errors.AsType[*datafile.Error](failure); ok {
		files = append(files, err.File)
	}
	if err, ok := errors.AsType[*syntax.Error](failure); ok {
		files = append(files, err.Path)
	}
	return files
}

func (g *gathered) sharesNode(other *gathered) bool {
	return len(other.nodes) > 0 && slices.Contains(g.nodes, other.nodes[0])
}
