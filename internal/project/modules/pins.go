package modules

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/rules"
)

const fetchRemedy = "run `puppet-impact modules fetch`"

// installPins chooses the copy of each pinned module that each side compiles with.
func (in *installer) installPins() {
	names := map[string]bool{}
	for _, d := range in.drafts {
		for name := range d.pins {
			names[name] = true
		}
		if variables := d.Puppetfile.Variables; variables != nil {
			in.note("the Puppetfile reads environment variables, which are taken to be unset: %s", humanize.List(variables, 8))
		}
		if d.PuppetfileErr != nil {
			in.note("%v; the modules from there on are unknown", d.PuppetfileErr)
		}
	}
	head := in.drafts[0]
	base := in.drafts[len(in.drafts)-1]
	for _, name := range slices.Sorted(maps.Keys(names)) {
		now := head.pins[name]
		before := base.pins[name]
		if now != nil && before != nil && now.Pin == before.Pin && head.pathOf(now) == base.pathOf(before) {
			in.installUnchanged(name)
			continue
		}
		in.installChanged(name, head, base)
		// A Puppetfile that was not read to its end may yet declare the module.
		if (now != nil || head.PuppetfileErr == nil) && (before != nil || base.PuppetfileErr == nil) {
			in.Pins = append(in.Pins, describeChange(head.env.PuppetfilePath(), before, now))
		}
	}
	if head.puppetfileText != base.puppetfileText {
		in.reportUnread(head, base)
	}
	in.noteModules(head.Modules)
}

// reportUnread records an edit of the Puppetfile that may lie in a part which was not run.
func (in *installer) reportUnread(head, base *draft) {
	unresolved := Unresolved{File: head.env.PuppetfilePath(), Line: 1}
	variables := slices.Concat(head.Puppetfile.Variables, base.Puppetfile.Variables)
	switch problem := cmp.Or(head.PuppetfileErr, base.PuppetfileErr); {
	case problem != nil:
		unresolved.Why = "the Puppetfile cannot be read to its end, so any module may differ"
		unresolved.Remedy = "fix " + problem.Error()
	case len(variables) > 0 && len(in.Pins) == 0 && withoutComments(head.puppetfileText) != withoutComments(base.puppetfileText):
		unresolved.Why = fmt.Sprintf("the edit of the Puppetfile may take effect where %s is set, so any module may differ", variables[0])
		unresolved.Remedy = "pin the modules without environment variables"
	default:
		return
	}
	in.Unresolved = append(in.Unresolved, unresolved)
}

// withoutComments drops empty lines and lines that are only a comment.
func withoutComments(text string) string {
	var code []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			code = append(code, line)
		}
	}
	return strings.Join(code, "\n")
}

// describeChange takes nil for a side that lacks the module.
func describeChange(file string, before, now *puppetfile.Module) rules.ModuleChange {
	change := rules.ModuleChange{Module: cmp.Or(now, before).Name, File: file, Line: 1}
	if before != nil {
		change.Old = before.String()
	}
	if now != nil {
		change.New = now.String()
		change.Line = now.Line
	}
	if before == nil || now == nil {
		return change
	}
	if !before.SameOrigin(now.Pin) {
		change.Old += " from " + puppetfile.Redact(before.Origin)
		change.New += " from " + puppetfile.Redact(now.Origin)
	}
	if before.Dir != now.Dir {
		change.Old += " in " + before.Dir
		change.New += " in " + now.Dir
	}
	if change.Old == change.New && before.DefaultBranch != now.DefaultBranch {
		change.Old += ", else " + cmp.Or(before.DefaultBranch, "none")
		change.New += ", else " + cmp.Or(now.DefaultBranch, "none")
	}
	return change
}

// installUnchanged gives the sides one copy, so that they do not differ by what happens to be available.
// Only a pin that follows the control repo's branch can mean two things.
func (in *installer) installUnchanged(name string) {
	copies := make([]Copy, len(in.drafts))
	for i, d := range in.drafts {
		if i == 0 || d.pins[name].ControlBranch || copies[0].inPlace || copies[0].Place == Nowhere {
			copies[i] = in.choose(d, d.pins[name], false)
		}
	}
	for i, d := range in.drafts {
		chosen := copies[i]
		other := copies[len(copies)-1-i]
		if chosen.Place == Nowhere && other.inPlace && other.local != "" {
			continue // the module path no longer, or not yet, leads to where the module is
		}
		if other.Place == Fetched && chosen.Place != Fetched || chosen.Place == Nowhere && other.local != "" {
			chosen = other
			chosen.inPlace = false
		}
		d.use(d.pins[name], chosen)
	}
}

// installChanged gives each side its own version if both are available. Otherwise they share one, and the
// module is unresolved.
func (in *installer) installChanged(name string, head, base *draft) {
	sides := []*draft{head, base}
	copies := make([]Copy, 2)
	var missing []string
	for i, d := range sides {
		if module := d.pins[name]; module != nil {
			copies[i] = in.choose(d, module, true)
			// Where the sides' copies lie at one path, their files can be compared.
			copies[i].inPlace = copies[i].inPlace && (copies[i].local == "" || !fs.ValidPath(d.pathOf(module)))
			if copies[i].Fit != Fits {
				missing = append(missing, module.String())
			}
		}
	}
	// One folder cannot be two versions, though its metadata may suit both pins.
	if copies[0].local != "" && copies[0].local == copies[1].local && len(missing) == 0 && copies[0].Place == Installed {
		missing = []string{"one of them"}
	}
	for i, d := range sides {
		other := copies[1-i]
		switch module := d.pins[name]; {
		case module == nil: // r10k purges it
		case copies[i].Place == Nowhere && other.local != "":
			d.use(module, Copy{Place: other.Place, Version: other.Version, Fit: Misfits, local: other.local})
		default:
			d.use(module, copies[i])
		}
	}
	in.reportUnresolved(name, head, base, missing)
}

// reportUnresolved records a changed module if versions of it are missing, or if it cannot be taken away.
func (in *installer) reportUnresolved(name string, head, base *draft, missing []string) {
	now := head.pins[name]
	before := base.pins[name]
	unresolved := Unresolved{Module: name, File: head.env.PuppetfilePath(), Line: 1, Remedy: fetchRemedy + " with the same --base and --head"}
	if now != nil {
		unresolved.Line = now.Line
	}
	switch {
	case now == nil:
		unresolved.Why = name + " leaves the Puppetfile"
	case before == nil:
		unresolved.Why = fmt.Sprintf("%s is added at %s", name, now.Pin)
	case !now.SameOrigin(before.Pin):
		unresolved.Why = fmt.Sprintf("%s now comes from %s", name, puppetfile.Redact(now.Origin))
	default:
		unresolved.Why = fmt.Sprintf("%s goes from %s to %s", name, before.Pin, now.Pin)
	}
	switch left := head.env.Module(trace.Untracked, name); {
	case len(missing) > 0:
		missing = slices.Compact(missing)
		unresolved.Why += fmt.Sprintf(", and %s %s not available", strings.Join(missing, " and "), humanize.Pick(len(missing), "is", "are"))
	case now == nil && left != nil && !fs.ValidPath(left.Path):
		unresolved.Why += ", but is still on --modulepath here"
		unresolved.Remedy = "remove it from --modulepath, unless the server has it there too"
	default:
		return
	}
	in.Unresolved = append(in.Unresolved, unresolved)
}

func (in *installer) noteModules(modules []Status) {
	var absent, misfits, floating []string
	for _, m := range modules {
		switch {
		case m.Copy.Place == Nowhere && !isBundled(m.Module):
			absent = append(absent, m.Name)
		case m.Copy.Fit == Misfits:
			misfits = append(misfits, fmt.Sprintf("%s (%s, pinned to %s)", m.Name, cmp.Or(m.Copy.Version, "another commit"), m.Pin))
		}
		if m.Floats() {
			floating = append(floating, m.Name)
		}
	}
	if len(absent) > 0 {
		in.MissingNote = fmt.Sprintf("not installed, so what needs them is uncertain: %s; %s, or name their folder with --modulepath", humanize.List(absent, 8), fetchRemedy)
	}
	if len(misfits) > 0 {
		in.note("compiled with a version other than the pinned one: %s; %s", humanize.List(misfits, 8), fetchRemedy)
	}
	if len(floating) > 0 {
		in.note("the Puppetfile lets versions float, so the server may have others: %s; pin a release, a tag or a commit", humanize.List(floating, 8))
	}
}
