// Package pins holds the rule that compares the Puppetfile's pins with what the modules require.
package pins

import (
	"fmt"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/rules"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{unmetRequirement}

var unmetRequirement = analyzers.New(analyzers.Doc{
	ID:       "puppetfile/unmet-requirement",
	Severity: rules.Warning,
	Summary:  "A pin does not meet what another module requires",
	Why: `r10k installs what the Puppetfile pins and resolves nothing. A module that gets too old or too new a dependency fails only on the
nodes that reach the missing function or type. The rule reads the metadata.json of each module in the Puppetfile.

Sites often live with a dependency that they do not need, or with an old bound on Puppet itself, so those two are notes.`,
	Quiet: `Modules that are not available, or whose copy here is not the pinned version. The modules that Puppet's packages bundle.
A Puppetfile with a Puppetfile.lock, whose dependencies librarian-puppet resolves.`,
	Bad: `
-- Puppetfile --
mod 'example-common', '8.6.0'
mod 'example-web', '2.0.0'
-- modules/web/metadata.json --
{"name": "example-web", "version": "2.0.0", "author": "example", "license": "MIT", "source": "",
 "dependencies": [{"name": "example/common", "version_requirement": ">= 9.0.0 < 10.0.0"}]}`,
	Good: `
-- Puppetfile --
mod 'example-common', '9.1.0'
mod 'example-web', '2.0.0'`,
}, func(pass *analyzers.Pass) {
	name := pass.Env.PuppetfilePath()
	if !pass.InScope(name) || pass.Env.Tree.IsFile(trace.Untracked, name+".lock") {
		return
	}
	file, err := puppetfile.Parser.Load(pass.Env.Tree, trace.Untracked, name)
	if err != nil {
		return // another rule says why
	}
	for _, pinned := range file.Modules {
		module, metadata := installed(pass, pinned)
		if metadata == nil {
			continue
		}
		for _, dependency := range metadata.Dependencies {
			checkDependency(pass, file, pinned, dependency)
		}
		checkPuppet(pass, pinned, module)
	}
})

// installed returns the copy of a pinned module. Both results are nil if that is missing, or is of another version.
func installed(pass *analyzers.Pass, pinned *puppetfile.Module) (*environment.Module, *environment.Metadata) {
	module := pass.Env.Module(trace.Untracked, pinned.Name)
	if module == nil {
		return nil, nil
	}
	metadata, err := pass.Env.Metadata(trace.Untracked, module)
	if err != nil || metadata == nil || pinned.Source == puppetfile.Forge && pinned.Version != "" && pinned.Version != metadata.Version {
		return nil, nil
	}
	return module, metadata
}

// versionOf returns the version that a pin installs, or "" if that is not known.
func versionOf(pass *analyzers.Pass, pinned *puppetfile.Module) string {
	if pinned.Source == puppetfile.Forge {
		return pinned.Version
	}
	if _, metadata := installed(pass, pinned); metadata != nil {
		return metadata.Version
	}
	return ""
}

func lineOf(pass *analyzers.Pass, pinned *puppetfile.Module) analyzers.Range {
	return pass.AtLine(pass.Env.PuppetfilePath(), max(pinned.Line, 1), 1)
}

func checkDependency(pass *analyzers.Pass, file *puppetfile.File, dependent *puppetfile.Module, dependency environment.Dependency) {
	name := dependency.Module()
	pinned := file.Module(name)
	if pinned == nil {
		isBundled := strings.HasSuffix(name, "_core") || name == "scheduled_task"
		if !isBundled && pass.Env.Module(trace.Untracked, name) == nil {
			pass.Report(analyzers.Finding{
				At: lineOf(pass, dependent), Key: dependent.Name + " " + name, Group: "missing " + name, Severity: rules.Note,
				Message: dependent.Name + " requires the module " + name + ", which is not in the Puppetfile",
				Remedy:  "add it, unless the site uses no part of " + dependent.Name + " that needs it",
			})
		}
		return
	}
	// A prerelease is taken for the release that it leads to, which is how a module's main branch is numbered.
	version, _, _ := strings.Cut(versionOf(pass, pinned), "-")
	if meets, ok := types.MeetsRequirement(version, dependency.Range); ok && !meets {
		pass.Report(analyzers.Finding{
			At: lineOf(pass, dependent), Key: dependent.Name + " " + name, Group: name,
			Message: fmt.Sprintf("%s requires %s %s, but the Puppetfile installs %s", dependent.Name, name, dependency.Range, version),
			Remedy:  "pin versions of the two that go together",
			Related: lineOf(pass, pinned).Related(name + " is pinned here"),
		})
	}
}

func checkPuppet(pass *analyzers.Pass, pinned *puppetfile.Module, module *environment.Module) {
	metadata, err := datafile.JSON.Load(pass.Env.Tree, trace.Untracked, module.File("metadata.json"))
	if err != nil || metadata.Field("requirements") == nil {
		return
	}
	unmet := ""
	for _, requirement := range metadata.Field("requirements").Items {
		name := requirement.Field("name")
		wanted := requirement.Field("version_requirement")
		if name == nil || wanted == nil || name.Text != "puppet" && name.Text != "openvox" {
			continue
		}
		if mayMeet(pass.Env, wanted.Text) {
			return
		}
		unmet = name.Text + " " + wanted.Text
	}
	if unmet != "" {
		pass.Report(analyzers.Finding{
			At: lineOf(pass, pinned), Key: pinned.Name + " puppet", Group: "puppet", Severity: rules.Note,
			Message: fmt.Sprintf("%s requires %s, and the server has version %d", pinned.Name, unmet, pass.Env.PuppetVersion),
			Remedy:  "pin a release of the module that supports that version",
		})
	}
}

// mayMeet reports whether some release that the server can have lies in a range, or the range cannot be read.
func mayMeet(env *environment.Environment, requirement string) bool {
	const highestNumber = 99
	for minor := range highestNumber {
		if env.PuppetMinor != nil && *env.PuppetMinor != minor {
			continue
		}
		for _, patch := range []int{0, highestNumber} {
			if meets, ok := types.MeetsRequirement(fmt.Sprintf("%d.%d.%d", env.PuppetVersion, minor, patch), requirement); meets || !ok {
				return true
			}
		}
	}
	return false
}
