// Package failure reports the nodes that do not compile, where no other rule names the cause.
package failure

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{failed}

var failed = analyzers.New(analyzers.Doc{
	ID:       "compile/failed",
	Severity: rules.Error,
	Summary:  "A node does not compile",
	Why: `The server gives the node no catalog, so its agent keeps applying the last one it had. A problem inside a
third-party module is shown at the line of the repo that leads there. Where another rule names the cause, that finding
is an error and lists the nodes instead.`,
	Quiet: "The failure of a stand-in node may come from what it makes up, so such nodes are only counted, unless a duplicate " +
		"declaration or an unknown parameter breaks them whatever their facts are.",
	Bad: `
package { 'git': ensure => installed }
package { 'git': ensure => latest }`,
	Good: `package { 'git': ensure => latest }`,
}, func(pass *analyzers.Pass) {
	var standIns tally
	pass.EachNode(func(node *analyzers.Node) {
		switch failure := node.Err; {
		case failure == nil || failure.Code == compiler.Canceled:
		case failure.Code == compiler.Limit:
			pass.Note("not checked: " + node.Name + ": " + failure.Message)
		case node.StandIn && (!isStructural(failure) || !node.FailsForCertain()):
			standIns.add(node.Name)
		default:
			pass.Report(finding(pass, node))
		}
	})
	pass.AfterNodes(func() { standIns.note(pass) })
})

// isStructural tells the errors that lie in how the code fits together. Others, such as a call of fail() or a missing
// parameter, may only say that no real node is classified as the stand-in is.
func isStructural(failure *compiler.Error) bool {
	return failure.Code == compiler.DuplicateDeclaration || failure.Code == compiler.UnknownParameter
}

func finding(pass *analyzers.Pass, node *analyzers.Node) analyzers.Finding {
	failure := node.Err
	f := analyzers.Finding{
		At: pass.At(failure.Pos), Key: string(failure.Code) + " " + failure.Name, Node: node, Failure: failure,
		Message: "the catalog does not compile: " + strings.TrimSuffix(failure.Message, "."),
	}
	if failure.Related != nil {
		f.Related = append(f.Related, pass.At(failure.Related).Related("the other place involved")...)
	}
	if failure.Pos != nil && !pass.Reports(f.At.File) {
		f.Related = append(f.Related, f.At.Related("where it shows")...)
	}
	for _, step := range failure.Chain {
		at := pass.At(step.Pos)
		f.Flow = append(f.Flow, at.Related("in "+step.What)...)
		if !pass.Reports(f.At.File) && pass.Reports(at.File) {
			f.At = at
		}
	}
	if !pass.Reports(f.At.File) {
		f.At = pass.AtLine(anchor(pass), 1, 1)
	}
	return f
}

// anchor returns the file for a problem that no line of the repo leads to, such as a class from an ENC.
func anchor(pass *analyzers.Pass) string {
	if mains := pass.MainManifests(); len(mains) > 0 && pass.Reports(mains[0].Path) {
		return mains[0].Path
	}
	return pass.Env.ConfPath()
}
