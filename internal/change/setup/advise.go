package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/change"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/layout"
	"puppet-impact/internal/source/fleet"
)

// Advice is what stands between a repo and an exact answer.
type Advice struct {
	// Tried counts the nodes that were compiled, and Working those of them that get a catalog applied.
	Tried, Working int
	// Origin says where the nodes are from.
	Origin string
	// Broad are the gaps that leave nodes uncertain for most changes, or keep every level from being lowered.
	// Narrow ones count only when a change reaches the unknown value. Each list has the most costly first.
	Broad, Narrow []Gap
	// Notes are further things about the set-up that are worth knowing.
	Notes []string
	// Flags are those of this run that no setting may replace, so that a check needs them too.
	Flags []string
}

// Gap is one thing that is missing, with the ways to supply it. At least one of Setting, Flag and Remedy is set.
type Gap struct {
	// Subjects name what is missing, and Why says what stands in the way. There may be no subjects.
	Subjects []string
	Why      string
	// Nodes are those of the tried nodes that lack it. There are none for a gap of the whole repo.
	Nodes   []string
	Setting value.Setting
	Flag    string
	// Remedy is in words, for what takes more than a line.
	Remedy string
}

// Advise compiles a sample of the nodes, and returns all that a check would be uncertain about.
func Advise(ctx context.Context, w *project.Workspace, workers build.Workers) (*Advice, error) {
	nodes, err := w.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	names := sampleOf(nodes.Names())
	found, err := change.Survey(ctx, w, nodes, names, workers)
	if err != nil {
		return nil, err
	}
	advice := &Advice{Tried: len(names), Working: len(names), Origin: nodes.Origin}
	_, advice.Flags = sortFlags(w)
	advice.Broad, err = repoGaps(ctx, w, nodes)
	if err != nil {
		return nil, err
	}
	folders := unmappedFolders(w)
	var broad, narrow []Gap
	for _, surveyed := range found {
		if surveyed.Broken {
			advice.Working -= len(surveyed.Nodes)
		}
		gap := gapOf(surveyed, w).within(folders)
		if surveyed.Broken && lacksData(found, surveyed.Nodes) {
			gap.Remedy = "the cause may be the absent data, so settle that first"
		}
		switch {
		case gap.Setting.Section == "stubs.keys" && isUnlisted(found, gap.Flag):
			// The list of keys settles most of these, and a stub for each would take many lines.
		case nodes.StandIn && (surveyed.Cause == nil || strings.HasPrefix(gap.Flag, "--facts ")):
			// What a stand-in lacks, or breaks on, is no problem of the repo. Real facts settle it.
		case surveyed.Broad || slices.ContainsFunc(broad, gap.joins):
			// The survey has the broad gaps first.
			broad = merge(broad, gap)
		default:
			narrow = merge(narrow, gap)
		}
	}
	advice.Broad = append(advice.Broad, byCost(broad)...)
	for _, folder := range folders {
		if !slices.ContainsFunc(slices.Concat(broad, narrow), func(gap Gap) bool { return gap.folder() == folder.folder() }) {
			advice.Broad = append(advice.Broad, folder)
		}
	}
	if advice.Working < advice.Tried && !nodes.StandIn && !lacksData(found, names) {
		advice.Broad = append(advice.Broad, hiddenData(w)...)
	}
	advice.Narrow = byCost(narrow)
	advice.Notes = slices.DeleteFunc(slices.Clone(w.Notes), func(note string) bool {
		// The guesses are among the gaps.
		return slices.ContainsFunc(w.Head.Layout.Guesses, func(guess layout.Guess) bool { return guess.String() == note })
	})
	if !nodes.StandIn {
		advice.Notes = append(advice.Notes, nodes.Notes...)
	}
	return advice, nil
}

// repoGaps returns the gaps that no compile is needed to see.
func repoGaps(ctx context.Context, w *project.Workspace, nodes *fleet.Fleet) (gaps []Gap, _ error) {
	if nodes.StandIn {
		gaps = append(gaps, Gap{
			Why:     "there are no facts, so changes are tried on probes and no level is lowered",
			Remedy:  "save `puppet facts show` from each node as CERTNAME.json in one folder",
			Setting: value.Setting{Key: "facts", Value: "DIR"}, Flag: "--facts DIR",
		})
	}
	for _, guess := range w.Head.Layout.Guesses {
		gaps = append(gaps, Gap{Why: "a guess: " + guess.What, Remedy: "check that against the server, and confirm or correct it", Setting: guess.Setting})
	}
	for _, layer := range siteLayers {
		if _, err := w.Head.Compiler.Data().Config(layer, ""); err != nil && nodes.StandIn {
			gaps = append(gaps, Gap{Why: err.Error(), Remedy: "fix the file"})
		}
	}
	if nodes.StandIn || w.Options().PuppetVersion.Major != 0 || w.Settings.PuppetVersion.Major != 0 {
		return gaps, nil
	}
	major, err := newestAgent(ctx, nodes)
	if major == 7 {
		gaps = append(gaps, Gap{
			Why: "the agents run Puppet 7, and the code is compiled as Puppet 8", Remedy: "state the version of the server",
			Setting: value.Setting{Key: "puppet_version", Value: "7"},
		})
	}
	return gaps, err
}

// gapOf takes the remedy from the cause's fields where it has any, and in words otherwise.
func gapOf(surveyed change.Gap, w *project.Workspace) Gap {
	gap := Gap{Subjects: []string{surveyed.What}, Why: surveyed.Why, Nodes: surveyed.Nodes}
	if cause := surveyed.Cause; cause != nil {
		gap.Setting = cause.Setting
		gap.Flag = cause.Flag
	}
	switch setting := gap.Setting; {
	case surveyed.Variable != "":
		gap.Remedy = "if nodes get it from an ENC or a fact, supply that; if none has it, say so"
		gap.Setting = value.Setting{Key: "unset_variables", Value: "[" + surveyed.Variable + "]"}
	case surveyed.MissingKey != "":
		gap.Remedy = "fix that, or supply the data that the server has, or give the key a value"
		gap.Setting = value.Setting{Section: "stubs.keys", Key: surveyed.MissingKey, Value: "VALUE"}
	case setting.Key == "absent_keys":
		gap.Remedy = "where the data is, run `puppet-impact keys -o absent-keys.yaml` with that flag; the list holds no values"
		gap.Setting = value.Setting{Key: "absent_keys_file", Value: "absent-keys.yaml"}
	case setting.Section == "stubs.functions" && gap.folder() != "" && !isServerState(gap.folder(), w):
		// A function that reads one file of the server may read the repo's in another call.
		gap.Setting = value.Setting{}
	case setting.Section == "stubs.functions" && readsRepo(setting.Key, w):
		// A stub would answer for the repo's own files too, and so hide every edit of them.
		gap.Setting = value.Setting{Section: "stubs", Key: "calls", Value: fmt.Sprintf("[{function: %s, arguments: [ARGUMENTS], returns: VALUE}]", setting.Key)}
	case setting.Section == "stubs.keys" && gap.Flag != "":
		// The keys of one absent source are one gap, which its flag settles. A key that decides what is
		// compiled keeps a line of its own, since it is worth a stub.
		if !surveyed.Broad {
			gap.Setting.Key = "KEY"
		}
	case setting.Key == "" && gap.Flag == "", gap.Flag == "--fetch":
		gap.Remedy = surveyed.Remedy
		gap.Flag = ""
	}
	return gap
}

// readsRepo reports whether a function may read files of the repo: it is a backend of the hierarchy, or is
// named as readers of files are.
func readsRepo(function string, w *project.Workspace) bool {
	for _, layer := range siteLayers {
		config, _ := w.Head.Compiler.Data().Config(layer, "") // a hierarchy that does not load has no backends
		if config != nil && slices.ContainsFunc(config.Levels, func(level *hierasim.Level) bool { return level.Function == function }) {
			return true
		}
	}
	words := strings.FieldsFunc(function, func(r rune) bool { return r == ':' || r == '_' })
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.HasPrefix(word, "load") || slices.Contains([]string{"file", "files", "template", "epp", "read", "glob", "dir"}, word)
	})
}

// joins reports whether two gaps are one to the user: the same line settles both, or they differ only in
// their subjects.
func (g Gap) joins(other Gap) bool {
	hasLine := g.Setting.Key != "" || g.Flag != ""
	return g.Setting == other.Setting && g.Flag == other.Flag && g.Remedy == other.Remedy && (hasLine || g.Why == other.Why)
}

// merge adds a gap to a list, or to the gap in it that it joins.
func merge(gaps []Gap, gap Gap) []Gap {
	i := slices.IndexFunc(gaps, gap.joins)
	if i < 0 {
		return append(gaps, gap)
	}
	for _, subject := range gap.Subjects {
		if !slices.Contains(gaps[i].Subjects, subject) {
			gaps[i].Subjects = append(gaps[i].Subjects, subject)
		}
	}
	gaps[i].Nodes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(gaps[i].Nodes, gap.Nodes))))
	return gaps
}

func byCost(gaps []Gap) []Gap {
	slices.SortStableFunc(gaps, func(a, b Gap) int { return len(b.Nodes) - len(a.Nodes) })
	return gaps
}

// String returns what is missing and why, in one sentence.
func (g Gap) String() string {
	text := g.Why
	if len(g.Subjects) > 0 {
		text = humanize.List(g.Subjects, 4) + ": " + text
	}
	if len(g.Nodes) > 0 {
		text = humanize.Count(len(g.Nodes), "node") + ": " + text
	}
	return text
}
