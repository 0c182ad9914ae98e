package change

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// On the whole fleet, a change to at most one node in this many is still LIMITED.
const limitedShare = 50

// tally counts the nodes that a change, or one file of it, has an effect on.
type tally struct {
	failed, changed int
	// loaded says that some node read the file.
	loaded bool
	last   *outcome
}

// add counts a node once, if it is added several times in a row. One that breaks through no fault of
// this file counts as changed.
func (t *tally) add(node *outcome, atFault bool) {
	again := t.last == node
	t.last = node
	switch {
	case again:
	case node.failed() && atFault:
		t.failed++
	case node.failed() || node.changed() || node.repaired():
		t.changed++
	}
}

// judge turns evidence into levels.
type judge struct {
	total, uncertain int
	whole, standIn   bool
	nodes            []*outcome
	// inputs and deferred are needed only to judge edits.
	inputs *trace.Table
	// deferred reports whether agents call a function.
	deferred func(function string) bool
	byEdit   map[*edit]*tally
	all      tally
}

func newJudge(nodes []*outcome, whole bool) *judge {
	j := &judge{total: len(nodes), whole: whole, nodes: nodes, byEdit: map[*edit]*tally{}}
	for _, node := range nodes {
		j.all.add(node, true)
		j.standIn = j.standIn || node.StandIn
		if len(node.doubts) > 0 {
			j.uncertain++
		}
		// Where the fault lies in none of the changed files, any of them may have brought it out.
		holdsFault := func(t touch) bool { return t.edit.path == node.breakage.File }
		located := node.failed() && slices.ContainsFunc(node.touches, holdsFault)
		for _, t := range node.touches {
			for _, e := range []*edit{t.edit, t.edit.subject()} {
				if j.byEdit[e] == nil {
					j.byEdit[e] = new(tally)
				}
				j.byEdit[e].add(node, !located || holdsFault(t) || e != t.edit)
				j.byEdit[e].loaded = j.byEdit[e].loaded || t.loadsFile()
			}
		}
	}
	return j
}

// evidence returns the level that the catalogs call for, and words it.
func (j *judge) evidence(t tally) (rules.Level, string) {
	fleet := humanize.Count(j.total, "node")
	if j.standIn {
		fleet = humanize.Count(j.total, "stand-in node")
	}
	text := fmt.Sprintf("changes %d of %s", t.changed, fleet)
	switch whole := j.whole && !j.standIn; {
	case t.failed > 0:
		return rules.LevelDanger, fmt.Sprintf("breaks %d of %s", t.failed, fleet)
	case t.changed == 0 && j.uncertain > 0:
		return rules.LevelSafe, "changes nothing in what could be compiled"
	case t.changed == 0:
		return rules.LevelSafe, "changes none of the catalogs"
	case whole && t.changed*2 > j.total:
		return rules.LevelDanger, text + ", more than half of the fleet"
	case t.changed == 1, whole && t.changed*limitedShare <= j.total:
		return rules.LevelLimited, text
	}
	return rules.LevelWarning, text
}

// ruling is the level of one edit.
type ruling struct {
	level    rules.Level
	evidence string
	// hold says why the level stays above what the catalogs show, if it does.
	hold string
}

func (j *judge) rule(e *edit) ruling {
	t := *cmp.Or(j.byEdit[e], &tally{})
	level, text := j.evidence(t)
	switch {
	case level == rules.LevelSafe && e.class.Purpose == rules.Documentation:
		return ruling{}
	case level == rules.LevelSafe && !t.loaded && e.inert():
		return ruling{evidence: "only comments or layout differ"}
	}
	hold := j.hold(e)
	switch {
	case hold == "" || level >= e.class.Level:
		return ruling{level: level, evidence: text}
	case level == rules.LevelSafe:
		return ruling{e.class.Level, hold, hold}
	}
	return ruling{e.class.Level, text + ", but " + hold, hold}
}

// hold returns why evidence may not lower the level of an edit, or "".
func (j *judge) hold(e *edit) string {
	switch e.class.Purpose {
	case rules.HieraData, rules.HieraConfig:
	case rules.Puppetfile:
		if e.unsettled {
			return "not both versions of its modules are at hand"
		}
		if len(e.pinned) == 0 {
			return "what it changes is not a module's version"
		}
		for _, file := range e.pinned {
			if hold := j.hold(file); hold != "" && file.weighsOnPin() {
				return "it changes " + file.path + ", and " + hold
			}
		}
	case rules.Manifest, rules.Template, rules.ServedFile, rules.RubyFunction:
		if e.class.Purpose == rules.RubyFunction && j.deferred(functionName(e.path)) {
			return "agents run it, as a Deferred function"
		}
		if t := j.byEdit[e]; t == nil || !t.loaded {
			if hold := j.holdUnnoticed(e); hold != "" {
				return hold
			}
		}
	default:
		return "catalogs cannot show all its effects"
	}
	switch {
	case j.standIn:
		return "the nodes are stand-ins"
	case !j.whole:
		return "other nodes may exist (--whole-fleet says that none do)"
	case j.uncertain > 0:
		return j.uncertainty()
	}
	return ""
}

// holdUnnoticed is hold for an edit that no node can tell, though some may load the file: only its mode
// differs, or a comment in a template of which the name does not tell the language.
func (j *judge) holdUnnoticed(e *edit) string {
	hold := "no node loaded it"
	for _, kind := range []trace.Kind{trace.Bytes, trace.Manifest, trace.EPP, trace.Ruby, trace.ERB} {
		id, ok := j.inputs.Find(trace.Input{Kind: kind, Path: e.path})
		if !ok {
			continue
		}
		for _, node := range j.nodes {
			if node.reads.Has(id) {
				hold = ""
				if kind == trace.Bytes && node.CopiesModes {
					return "agents may copy its mode, which catalogs do not show"
				}
			}
		}
	}
	return hold
}

func (j *judge) uncertainty() string {
	return humanize.Count(j.uncertain, "node") + humanize.Pick(j.uncertain, " is", " are") + " uncertain"
}

func functionName(file string) string {
	if _, below, ok := strings.Cut(file, "lib/puppet/functions/"); ok {
		return strings.ReplaceAll(strings.TrimSuffix(below, ".rb"), "/", "::")
	}
	return strings.TrimSuffix(path.Base(file), ".rb")
}

// verdict fills in the files, the levels and the reasons.
func (j *judge) verdict(r *rules.Impact, edits []*edit) {
	var reasons []reason
	edits = slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool { return e.pin != nil })
	r.Files, reasons = j.files(edits)
	level, text := j.evidence(j.all)
	if level > rules.LevelSafe || len(reasons) > 0 || slices.ContainsFunc(edits, (*edit).matters) || len(edits) == 0 && r.Nodes.Compiled > 0 {
		reasons = slices.Insert(reasons, 0, reason{level, text})
	}
	reasons = append(reasons, infrastructureReasons(r.Infrastructure)...)
	if j.uncertain > 0 {
		// With no file to keep its level, as between two versions of Puppet, doubt must still not read as SAFE.
		floor := rules.LevelSafe
		if len(edits) == 0 {
			floor = rules.LevelWarning
		}
		reasons = append(reasons, reason{floor, j.uncertainty()})
	}
	if len(reasons) == 0 {
		reasons = []reason{{text: "only documentation, comments or layout differ"}}
		if len(edits) == 0 {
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

type reason struct {
	level rules.Level
	text  string
}

// files returns the changed files, and a reason for each way in which some keep their path level.
func (j *judge) files(edits []*edit) (files []rules.File, reasons []reason) {
	type heldAt struct {
		level rules.Level
		hold  string
	}
	var holds []heldAt
	held := map[heldAt][]string{}
	index := map[*gitfs.Change]int{}
	for _, e := range edits {
		i, renamed := index[e.change]
		if !renamed {
			i = len(files)
			index[e.change] = len(files)
			files = append(files, rules.File{Path: e.change.Path, OldPath: e.change.OldPath, Status: string(e.change.Action), Line: 1})
		}
		file := &files[i]
		ruling := j.rule(e)
		if !renamed || e.class.Level > file.PathLevel {
			file.PathLevel = e.class.Level
			file.Reason = e.class.Reason
		}
		if !renamed || ruling.level > file.Level {
			file.Level = ruling.level
			file.Evidence = ruling.evidence
		}
		if e.path == file.Path && ruling.level > rules.LevelSafe && !e.opaque() {
			file.Line = e.firstLine()
		}
		key := (heldAt{ruling.level, ruling.hold})
		if ruling.hold != "" {
			if held[key] == nil {
				holds = append(holds, key)
			}
			held[key] = append(held[key], e.path)
		}
	}
	for _, key := range holds {
		verb := humanize.Pick(len(held[key]), "stays", "stay")
		reasons = append(reasons, reason{key.level, fmt.Sprintf("%s %s %s: %s", humanize.List(held[key], 2), verb, key.level, key.hold)})
	}
	slices.SortStableFunc(files, func(a, b rules.File) int { return strings.Compare(a.Path, b.Path) })
	return files, reasons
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
	return reasons
}
