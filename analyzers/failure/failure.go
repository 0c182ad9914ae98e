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
	Why: `The server gives the node no catalog, so its agent keeps applying the last one it had. A fault inside a
third-party module is shown at the line of the repo that leads there. Where another rule names the cause, that finding
is an error and lists the nodes instead.`,
	Quiet: "A made-up node's failure may come from the facts that it lacks, so such nodes are only counted, unless the fault cannot depend on facts.",
	Bad: `
package { 'git': ensure => installed }
package { 'git': ensure => latest }`,
	Good: `package { 'git': ensure => latest }`,
}, func(pass *analyzers.Pass) {
	var standIns tally
	pass.EachNode(func(node *analyzers.Node) {
		switch fault := node.Err; {
		case fault == nil || fault.Code == compiler.Canceled:
		case fault.Code == compiler.Limit:
			pass.Note("not checked: " + node.Name + ": " + fault.Message)
		case node.StandIn && !holdsForAnyFacts(fault):
			standIns.add(node.Name)
		default:
			pass.Report(finding(pass, node))
		}
	})
	pass.AfterNodes(func() { standIns.note(pass) })
})

func holdsForAnyFacts(fault *compiler.Error) bool {
	return fault.Code == compiler.DuplicateDeclaration || fault.Code == compiler.UnknownParameter
}

func finding(pass *analyzers.Pass, node *analyzers.Node) analyzers.Finding {
	fault := node.Err
	f := analyzers.Finding{
		At: pass.At(fault.Pos), Key: string(fault.Code) + " " + fault.Name, Node: node, Failure: fault,
		Message: "the catalog does not compile: " + strings.TrimSuffix(fault.Message, "."),
	}
	if fault.Related != nil {
		f.Related = append(f.Related, pass.At(fault.Related).Related("the other place involved")...)
	}
	if fault.Pos != nil && !pass.Reports(f.At.File) {
		f.Related = append(f.Related, f.At.Related("where it shows")...)
	}
	for _, step := range fault.Chain {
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

// anchor returns the file for a fault that no line of the repo leads to, such as a class from an ENC.
func anchor(pass *analyzers.Pass) string {
	if mains := pass.MainManifests(); len(mains) > 0 && pass.Reports(mains[0].Path) {
		return mains[0].Path
	}
	return pass.Env.ConfPath()
}
