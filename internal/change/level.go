package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// On the whole fleet, a change to at most one node in this many is still LIMITED.
const limitedShare = 50

// tally counts the nodes that a change, or one file of it, has an effect on.
type tally struct {
	failed, changed, reordered int
	// names are those of the failed and the changed nodes.
	names []string
	// loaded says that some node read the file, and can tell its versions apart.
	loaded bool
	// last is the node that was added last.
	last *nodeResult
}

// add counts a node once, if it is added several times in a row. One that breaks over another file counts
// as changed.
func (t *tally) add(n *nodeResult, breaksOverIt bool) {
	if t.last == n {
		return
	}
	t.last = n
	switch {
	case n.failed() && breaksOverIt:
		t.failed++
		t.names = append(t.names, n.name)
	case n.failed() || n.changed() || n.repaired():
		t.changed++
		t.names = append(t.names, n.name)
	case n.reordered():
		t.reordered++
	}
}

// judge turns what happens to the real nodes into levels.
type judge struct {
	total, uncertain int
	whole            bool
	all              tally
	byEdit           map[*edits.Edit]*tally
}

func newJudge(nodes []*nodeResult, uncertain uncertainNodes, whole bool) *judge {
	j := &judge{total: len(nodes), uncertain: len(uncertain), whole: whole, byEdit: map[*edits.Edit]*tally{}}
	for _, n := range nodes {
		j.all.add(n, true)
		// Where the problem lies in none of the changed files, any of them may have brought it out.
		holdsProblem := func(read edits.AffectedRead) bool { return read.Edit.Path == n.effect().breakage.File }
		located := n.failed() && slices.ContainsFunc(n.effect().affected, holdsProblem)
		for _, read := range n.effect().affected {
			for _, e := range []*edits.Edit{read.Edit, read.Edit.Subject()} {
				t := j.tallyOf(e)
				t.add(n, !located || holdsProblem(read) || e != read.Edit)
				t.loaded = t.loaded || read.LoadsFile()
			}
		}
	}
	return j
}

func (j *judge) tallyOf(e *edits.Edit) *tally {
	if j.byEdit[e] == nil {
		j.byEdit[e] = new(tally)
	}
	return j.byEdit[e]
}

// reason is a level with the words for it.
type reason struct {
	level rules.Level
	text  string
}

// evidence returns the level that the catalogs call for.
func (j *judge) evidence(t *tally) reason {
	fleet := humanize.Count(j.total, "node")
	changes := fmt.Sprintf("changes %d of %s", t.changed, fleet)
	switch {
	case j.total == 0:
		return reason{rules.LevelSafe, "was not tried on any real node"}
	case t.failed > 0:
		return reason{rules.LevelDanger, fmt.Sprintf("breaks %d of %s", t.failed, fleet)}
	case t.changed == 0 && t.reordered > 0:
		return reason{rules.LevelLimited, fmt.Sprintf("changes only the order of unrelated resources, on %d of %s", t.reordered, fleet)}
	case t.changed == 0 && j.uncertain > 0:
		return reason{rules.LevelSafe, fmt.Sprintf("may change %d of %s", j.uncertain, fleet)}
	case t.changed == 0:
		return reason{rules.LevelSafe, "changes none of the catalogs"}
	case j.whole && t.changed*2 > j.total:
		return reason{rules.LevelDanger, changes + ", more than half of the fleet"}
	case t.changed == 1, j.whole && t.changed*limitedShare <= j.total:
		return reason{rules.LevelLimited, changes}
	}
	return reason{rules.LevelWarning, changes}
}

// fileVerdict is the level of one edit.
type fileVerdict struct {
	reason
	unproven []rules.Unproven
	// kept says that the level stays above what the catalogs show, for want of a proof.
	kept bool
}

// verdictOn is the one place where a level can fall below that of its path.
func (j *judge) verdictOn(e *edits.Edit, p *proof) fileVerdict {
	t := j.tallyOf(e)
	shown := j.evidence(t)
	switch {
	case shown.level == rules.LevelSafe && e.Class.Purpose == rules.Documentation:
		return fileVerdict{}
	case shown.level == rules.LevelSafe && !t.loaded && e.Inert():
		return fileVerdict{reason: reason{rules.LevelSafe, "only comments or layout differ"}}
	}
	unproven := p.failures(e)
	switch {
	case len(unproven) == 0 && shown.level == rules.LevelSafe:
		return fileVerdict{reason: reason{rules.LevelSafe, "changes none of the catalogs"}}
	case len(unproven) == 0 || shown.level >= e.Class.Level && shown.level > rules.LevelSafe:
		return fileVerdict{reason: shown, unproven: unproven}
	case shown.level == rules.LevelSafe:
		return fileVerdict{reason{e.Class.Level, unproven[0].Why}, unproven, true}
	}
	return fileVerdict{reason{e.Class.Level, shown.text + ", but " + unproven[0].Why}, unproven, true}
}

// judgeEdits fills in the files, the levels, the reasons and what is unproven.
func (j *judge) judgeEdits(r *rules.Impact, p *proof) {
	own := slices.DeleteFunc(slices.Clone(p.edits.All), func(e *edits.Edit) bool { return e.Pin != nil })
	verdicts := make([]fileVerdict, len(own))
	for i, e := range own {
		verdicts[i] = j.verdictOn(e, p)
	}
	r.Files = j.files(own, verdicts)
	r.Unproven = gatherUnproven(own, verdicts)
	if len(own) == 0 && p.untraced {
		r.Unproven = p.general
	}
	r.NoOp = p.noOp()

	reasons := keptLevels(own, verdicts)
	shown := j.evidence(&j.all)
	if shown.level > rules.LevelSafe || slices.ContainsFunc(own, (*edits.Edit).Matters) || len(own) == 0 && p.compilesAll() {
		reasons = slices.Insert(reasons, 0, shown)
	}
	j.conclude(r, reasons)
}

// judgeCatalogs is judgeEdits for two sets of catalogs, which come without edits.
func (j *judge) judgeCatalogs(r *rules.Impact) {
	r.NoOp = j.all.failed+j.all.changed+j.all.reordered+j.uncertain == 0
	j.conclude(r, []reason{j.evidence(&j.all)})
}

func (j *judge) conclude(r *rules.Impact, reasons []reason) {
	reasons = append(reasons, infrastructureReasons(r.Infrastructure)...)
	// With no file to keep its level, as between two versions of Puppet, a failed proof must still not read as SAFE.
	floor := rules.LevelSafe
	if len(r.Files) == 0 {
		floor = rules.LevelWarning
	}
	if j.uncertain > 0 {
		reasons = append(reasons, reason{floor, uncertainText(j.uncertain)})
	} else if j.total == 0 && len(r.Files) == 0 && len(r.Unproven) > 0 {
		reasons = append(reasons, reason{floor, r.Unproven[0].Why})
	}
	if len(reasons) == 0 {
		reasons = []reason{{text: "only documentation, comments or layout differ"}}
		if len(r.Files) == 0 {
			reasons[0].text = "no file differs"
		}
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(b.level, a.level) })
	for _, reason := range reasons {
		r.Level = max(r.Level, reason.level)
		r.Reasons = append(r.Reasons, reason.text)
	}
	for _, file := range r.Files {
		r.Level = max(r.Level, file.Level)
		r.PathLevel = max(r.PathLevel, file.PathLevel)
	}
}

// files returns the changed files. The two edits of a rename are one file, with the worse of their levels.
func (j *judge) files(own []*edits.Edit, verdicts []fileVerdict) (files []rules.File) {
	index := map[*gitfs.Change]int{}
	for i, e := range own {
		_, renamed := index[e.Change]
		if !renamed {
			index[e.Change] = len(files)
			files = append(files, rules.File{Path: e.Change.Path, OldPath: e.Change.OldPath, Status: string(e.Change.Action), Line: 1})
		}
		file := &files[index[e.Change]]
		if !renamed || e.Class.Level > file.PathLevel {
			file.PathLevel = e.Class.Level
			file.Reason = e.Class.Reason
		}
		if !renamed || verdicts[i].level > file.Level {
			file.Level = verdicts[i].level
			file.Evidence = verdicts[i].text
		}
		if e.Path == file.Path && verdicts[i].level > rules.LevelSafe && !e.Opaque() {
			file.Line = e.FirstLine()
			file.EditedLines = e.EditedLines()
		}
		file.Nodes = sortedSet(append(file.Nodes, j.tallyOf(e).names...))
	}
	slices.SortStableFunc(files, func(a, b rules.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// gatherUnproven lists each failure of the proof once, with its files.
func gatherUnproven(own []*edits.Edit, verdicts []fileVerdict) (all []rules.Unproven) {
	index := map[string]int{}
	for i, e := range own {
		for _, failure := range verdicts[i].unproven {
			if _, listed := index[failure.Why]; !listed {
				index[failure.Why] = len(all)
				all = append(all, rules.Unproven{Part: failure.Part, Why: failure.Why, Remedy: failure.Remedy})
			}
			entry := &all[index[failure.Why]]
			entry.Files = append(entry.Files, e.Path)
		}
	}
	return all
}

// keptLevels returns a reason for each way in which some files keep the level of their path.
func keptLevels(own []*edits.Edit, verdicts []fileVerdict) (reasons []reason) {
	var order []reason
	paths := map[reason][]string{}
	for i, e := range own {
		if !verdicts[i].kept {
			continue
		}
		key := reason{verdicts[i].level, verdicts[i].unproven[0].Why}
		if paths[key] == nil {
			order = append(order, key)
		}
		paths[key] = append(paths[key], e.Path)
	}
	for _, key := range order {
		verb := humanize.Pick(len(paths[key]), "stays", "stay")
		reasons = append(reasons, reason{key.level, fmt.Sprintf("%s %s %s: %s", humanize.List(paths[key], 2), verb, key.level, key.text)})
	}
	return reasons
}

func infrastructureReasons(changes []rules.InfrastructureChange) (reasons []reason) {
	counts := map[rules.Level]int{}
	for _, change := range changes {
		counts[change.Level]++
	}
	if n := counts[rules.LevelDanger]; n > 0 {
		reasons = append(reasons, reason{rules.LevelDanger, "OpenTofu destroys or replaces " + humanize.Count(n, "resource")})
	}
	if n := counts[rules.LevelWarning]; n > 0 {
		reasons = append(reasons, reason{rules.LevelWarning, "OpenTofu creates, updates or forgets " + humanize.Count(n, "resource")})
	}
	if n := counts[rules.LevelLimited]; n > 0 {
		reasons = append(reasons, reason{rules.LevelLimited, "OpenTofu makes " + humanize.Count(n, "change") + " to its state alone"})
	}
	return reasons
}
