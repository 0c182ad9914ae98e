package undef

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var unknownVariable = analyzers.New(analyzers.Doc{
	ID:       "undef/unknown-variable",
	Severity: rules.Warning,
	Summary:  "A variable is read that nothing sets",
	Why: `Puppet 8 fails the compile at a variable that is not set, and Puppet 7 goes on with undef. It is usually
misspelt, set further down, or set in a lambda or another class, whose variables are not in scope. The finding is an
error where a node is seen to fail, or where the class that a qualified name points to never sets it.`,
	Quiet: `A name counts as set if it is a core fact, a fact of a module, a fact or ENC parameter of any node, a variable
of the main manifests or of the hierarchy, or if defined() asks about it first. Without facts, $::name is taken for a fact,
and so is a name that other code reads as one or installs in a facts.d folder. Where the repo relies on facts or an ENC that it does not define, so is
any name that is no slip and that nothing in the module sets; one that the module sets elsewhere is then a note.
While modules of the Puppetfile are absent, a name that could be one of their facts is a note.
A metaparameter that every caller passes, and a default that data replaces.`,
	Bad: `
class app (String $log_dir = '/var/log/app') {
  file { $logdir: ensure => directory }
}`,
	Good: `
class app (String $log_dir = '/var/log/app') {
  file { $log_dir: ensure => directory }
}`,
}, func(pass *analyzers.Pass) {
	pass.AfterNodes(func() {
		for _, uses := range byVariable(flows.Of(pass).of(flow.Free, flow.NotInClass)) {
			if !inTemplate(pass, uses[0]) && isUnknown(pass, uses[0]) && !isSupplied(pass, uses) {
				finding := unknown(pass, uses[0], consequence(pass))
				if param := defaultedBy(pass, uses[0]); param != nil && len(uses) == 1 {
					finding.Message += " unless $" + param.Name + " is given a value"
					// Data that the repo does not show may always give one.
					key := uses[0].Owner + "::" + param.Name
					if len(pass.MainManifests()) > 0 && !showsAllData(pass, key) || pass.MayHaveUnseen(key) {
						finding.Severity = rules.Note
					}
				}
				for _, use := range uses[1:] {
					finding.Related = append(finding.Related, use.At.Related("it is also read here")...)
				}
				pass.Report(finding)
			}
		}
	})
	eachFailure(pass, compiler.UnknownVariable, func(node *analyzers.Node, failure *compiler.Error) {
		name := strings.TrimPrefix(failure.Name, "$")
		pass.Report(analyzers.Finding{
			At: pass.At(failure.Pos), Key: name, Node: node, Failure: failure,
			Message: "$" + name + " is not set, so " + consequence(pass), Remedy: "set it, or read it with getvar() if it may be missing",
		})
	})
}, flows, TopScope, supply)

// byVariable groups the uses of one name in one definition, which have one cause.
func byVariable(uses []flow.Use) map[[3]string][]flow.Use {
	groups := map[[3]string][]flow.Use{}
	for _, use := range uses {
		key := [3]string{use.At.File, use.Owner, use.Name}
		groups[key] = append(groups[key], use)
	}
	return groups
}

// isSupplied reports whether a variable is a metaparameter that every caller passes or may pass, or is only read by
// defaults that data replaces.
func isSupplied(pass *analyzers.Pass, uses []flow.Use) bool {
	s := supply.Of(pass)
	owner := uses[0].Owner
	if slices.Contains(restype.Metaparameters, uses[0].Name) {
		return s.alwaysPassed(owner, uses[0].Name) || len(pass.MainManifests()) > 0 && owner != "" && s.usageOf(owner) == nil
	}
	return !slices.ContainsFunc(uses, func(use flow.Use) bool {
		param := defaultedBy(pass, use)
		return param == nil || !s.maySet(owner+"::"+param.Name)
	})
}

// defaultedBy returns the parameter whose default holds a use, or nil.
func defaultedBy(pass *analyzers.Pass, use flow.Use) *syntax.Param {
	if d := pass.ClassOrDefine(use.Owner); d != nil && d.Source == use.Source {
		for _, param := range d.Params() {
			if at := use.Node.Range().Start; param.Start <= at && at < param.End {
				return param
			}
		}
	}
	return nil
}

func isUnknown(pass *analyzers.Pass, use flow.Use) bool {
	if use.Kind == flow.NotInClass {
		return true
	}
	t := TopScope.Of(pass)
	if t.MayHave(use.Name) || t.nodes == 0 && use.ERB != nil && slices.Contains(fromSites, use.Name) {
		return false
	}
	if strings.HasPrefix(use.Name, "::") {
		return t.nodes > 0 && !pass.SomeNodes || nearInTop(t, use) != ""
	}
	if isMisplacedOrMisspelt(use) {
		return true
	}
	// A name that other code of the module gives to a variable was likely copied from there. Any other may come from outside.
	return !t.mayBeUnseen(use.Name) && (t.nodes > 0 || isBoundInModule(pass, use) || !t.hasUnseenSource())
}

// isMisplacedOrMisspelt reports whether the scope itself shows which variable a use means.
func isMisplacedOrMisspelt(use flow.Use) bool {
	return use.Elsewhere || use.Near != "" && (isSlipFor(use.Name, use.Near) || levenshtein.ComputeDistance(use.Name, use.Near) == 1)
}

// mayComeFromOutside reports whether only facts or an ENC, which the run lacks, could show that a variable is not set.
func mayComeFromOutside(pass *analyzers.Pass, use flow.Use) bool {
	t := TopScope.Of(pass)
	if t.nodes > 0 || strings.Contains(use.Name, "::") {
		return false
	}
	if isMisplacedOrMisspelt(use) {
		return givesOuterDefault(use)
	}
	// A module that is not here may define any fact, though hardly one that has the name of the site's own variable.
	return t.hasUnseenSource() || len(pass.Env.Absent) > 0 && !isBoundInModule(pass, use)
}

// givesOuterDefault tells "if !$port { $port = 80 }", whose author expects something outside to set the variable at times.
func givesOuterDefault(use flow.Use) (found bool) {
	use.Source.Inspect(func(n syntax.Node) bool {
		if branch, ok := n.(*syntax.If); ok && slices.ContainsFunc(flow.VariablesIn(branch.Condition), func(v *syntax.Variable) bool { return v == use.Node }) {
			found = slices.Contains(flow.Assigns(branch), use.Name)
		}
		return !found
	})
	return found
}

// isBoundInModule reports whether some manifest of the module that a use is in has a variable or a parameter of its name.
func isBoundInModule(pass *analyzers.Pass, use flow.Use) (found bool) {
	if use.Source.Module == nil {
		return false
	}
	manifests := index.Filter(pass.FilesBelow(use.Source.Module.File("manifests")), pass.IsManifest)
	for _, source := range index.Parsed(pass.Sources(pass.FilesWith(manifests, "$"+strings.ToLower(use.Name)))) {
		source.Inspect(func(n syntax.Node) bool {
			switch n.(type) {
			case *syntax.Param, *syntax.Assignment:
				name, _ := analyzers.Named(n)
				found = found || name == use.Name
			}
			return !found
		})
	}
	return found
}

func nearInTop(t *Top, use flow.Use) string {
	name := names.Relative(use.Name)
	near := humanize.Closest(name, slices.Values(t.assigned))
	// Two letters apart is as often another word, such as excludes and includes.
	if levenshtein.ComputeDistance(name, near) > 1 && !isSlipFor(name, near) {
		return ""
	}
	return near
}

// unknown words the finding for a variable that nothing sets.
func unknown(pass *analyzers.Pass, use flow.Use, consequence string) analyzers.Finding {
	name := spelled(use)
	near := use.Near
	finding := analyzers.Finding{
		At: use.At, Key: use.Name, Explains: analyzers.Explanation{Code: compiler.UnknownVariable},
		Message: name + " is not set in this scope, so " + consequence,
		Remedy:  "set it or pass it in; if it is a fact, read it from $facts",
	}
	if mayComeFromOutside(pass, use) {
		finding.Severity = rules.Note
		finding.Message = name + " is not set in this scope; if no fact or ENC sets it, " + consequence
	}
	prefix := name[:1]
	if split := strings.LastIndex(use.Name, "::"); split >= 0 {
		prefix += use.Name[:split+2]
	}
	switch {
	case use.Kind == flow.NotInClass:
		finding.Message = name + " is never set by that class, so " + consequence
		finding.Remedy = "set it there, or read it from the class that does"
		if use.ERB == nil && pass.Env.PuppetVersion != 7 && defaultedBy(pass, use) == nil {
			finding.Severity = rules.Error
		}
	case use.Elsewhere:
		finding.Remedy = "it is set only further down or inside a lambda: set it before this line, in this scope"
		near = ""
	case near == "":
		near = nearInTop(TopScope.Of(pass), use)
	}
	if near != "" {
		finding.Remedy = "did you mean " + prefix + near + "?"
		finding.Fixes = rename(use, prefix+near)
	}
	return finding
}

// rename offers another name for a variable of Puppet code, with or without its "$".
func rename(use flow.Use, name string) []analysis.SuggestedFix {
	if use.ERB != nil {
		return nil
	}
	text := name
	if !strings.HasPrefix(use.Source.Source(use.Node), "$") {
		text = name[1:]
	}
	return use.Source.At(use.Node).Replace(text, "Use "+name)
}
