package undef

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/rules"
)

var templateVariable = analyzers.New(analyzers.Doc{
	ID:       "undef/template-variable",
	Severity: rules.Warning,
	Summary:  "A template reads a variable that is not set where it is rendered",
	Why: `In ERB a variable that is not set is nil, without any warning, so the file gets an empty value. An EPP template
sees only its parameters and the top scope, not the variables of the class that renders it.`,
	Quiet: `A variable that is set at any one of the calls. One that an ERB template tests before use, unless it looks like a
slip for a variable in scope. A template whose name is computed, and an EPP template without parameters whose arguments are.`,
	Bad: `
-- modules/app/manifests/init.pp --
class app (Integer $max_clients = 200) {
  file { '/etc/app.conf': content => template('app/app.conf.erb') }
}
-- modules/app/templates/app.conf.erb --
max = <%= @maxclients %>`,
	Good: `
-- modules/app/templates/app.conf.erb --
max = <%= @max_clients %>`,
}, func(pass *analyzers.Pass) {
	for _, use := range flows.Of(pass).of(flow.NoSigil) {
		// To leave out the @ is a habit from Puppet 3, and so one cause for a whole module.
		home := use.At.File
		if module, _ := pass.ModuleOf(home); module != nil {
			home = module.Path
		}
		pass.Report(analyzers.Finding{
			At: use.At, Key: use.Name, Group: home + " @",
			Message: use.Name + " has no @, so Ruby takes it for a method and the compile fails", Remedy: "write @" + use.Name,
		})
	}
	pass.AfterNodes(func() {
		visible := map[[2]string]bool{}
		for _, use := range flows.Of(pass).of(flow.Visible) {
			visible[[2]string{use.At.File, use.Name}] = true
		}
		for _, use := range flows.Of(pass).of(flow.Free, flow.NotInClass) {
			switch {
			case !inTemplate(pass, use) || visible[[2]string{use.At.File, use.Name}]:
			case use.ERB != nil:
				reportERB(pass, use, visible)
			case mayBeArgument(pass, use):
			case isUnknown(pass, use):
				visible[[2]string{use.At.File, use.Name}] = true
				pass.Report(unknown(pass, use, consequence(pass)))
			}
		}
	})
}, flows, TopScope)

// reportERB marks what it reports as visible, so that only the first read of a variable is.
func reportERB(pass *analyzers.Pass, use flow.Use, visible map[[2]string]bool) {
	isSlip := use.Near != "" && !visible[[2]string{use.At.File, use.Near}] && isSlipFor(use.Name, use.Near)
	inComment := strings.HasPrefix(strings.TrimSpace(use.Before), "#") && use.Near == ""
	if inComment || use.ERB.Tested && !isSlip && !use.Elsewhere || !isUnknown(pass, use) {
		return
	}
	visible[[2]string{use.At.File, use.Name}] = true
	finding := unknown(pass, use, "the template gets nil")
	if strings.HasPrefix(strings.TrimSpace(use.Before), "#") {
		finding.Severity = rules.Note // the hole is in a comment of the file
	}
	if call := use.Source.At(use.Node); call.File != use.At.File {
		finding.Related = call.Related("the template is rendered here")
	}
	pass.Report(finding)
}

// isSlipFor reports whether two names differ only as a slip of the hand makes them, such as enable_ssl and enabled_ssl.
func isSlipFor(name, meant string) bool {
	stems := func(name string) (words []string) {
		for word := range strings.SplitSeq(name, "_") {
			words = append(words, strings.TrimRight(word, "ds"))
		}
		return words
	}
	return letters(name) == letters(meant) || slices.Equal(stems(name), stems(meant))
}

// letters is equal for names that differ only in underscores, in the order of letters or in doubled ones.
func letters(name string) string {
	sorted := []byte(strings.ReplaceAll(bareName(name), "_", ""))
	slices.Sort(sorted)
	return string(slices.Compact(sorted))
}

// mayBeArgument reports whether a call may give a variable to an EPP template that declares no parameters.
func mayBeArgument(pass *analyzers.Pass, use flow.Use) bool {
	if use.Source.HasParams || strings.Contains(use.Name, "::") {
		return false
	}
	calls := flows.Of(pass).renderings[use.Source.Path]
	return len(calls) == 0 || slices.ContainsFunc(calls, func(call flow.Rendering) bool {
		return call.Open || analyzers.AttributeNamed(call.Arguments, use.Name) != nil
	})
}
