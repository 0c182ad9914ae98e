package change

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"puppet-impact/internal/change/edits"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var shadowedRule = rules.Rule{
	ID: "hiera/shadowed-edit", Severity: rules.Warning,
	Summary: "An edit to a data file does not reach nodes that read the file",
	Help: "A file higher in the hierarchy has the same key, and without a merge only its value counts. Edit that file " +
		"too, or merge the key through lookup_options. Only `check` reports this. It is a note where other nodes do get " +
		"the edit, and a key that is new is reported only if no node gets it.",
}

// shadowing is who gets one edited key, going by the traces at the base.
type shadowing struct {
	reached bool
	// hidden lists the nodes that do not, under the file that wins for them.
	hidden map[string][]string
}

func (c *checker) shadowedEdits(nodes []*nodeResult) (findings []rules.Finding) {
	if c.rules.SeverityOf(shadowedRule.ID, shadowedRule.Severity) == rules.Off {
		return nil
	}
	holders := sync.OnceValue(func() map[string][]trace.ID { return keyHolders(c.inputs()) })
	readersOf := c.dataReaders(nodes)
	for _, e := range c.edits.All {
		readers := readersOf[e.Path]
		if readers == nil || !c.linter.head.Reports(e.Path) || c.rules.Ignores(e.Path) {
			continue
		}
		suppressions := sync.OnceValue(func() rules.Suppressions { return rules.ParseSuppressions(c.linter.head.Text(e.Path)) })
		for _, key := range e.Keys().Keys {
			s := c.shadowingOf(e, key, readers, holders()[key.Key])
			if len(s.hidden) > 0 && (key.Action == datafile.Modified || key.Action == datafile.Added && !s.reached) &&
				!suppressions().Covers(shadowedRule.ID, key.NewLine) {
				findings = append(findings, c.shadowed(e, key, s))
			}
		}
	}
	return findings
}

// dataReaders returns the real nodes that consult each edited data file.
func (c *checker) dataReaders(nodes []*nodeResult) map[string][]*nodeResult {
	var ids []trace.ID
	for _, e := range c.edits.All {
		if id, consulted := c.inputs().Find(trace.Input{Kind: trace.DataFile, Path: e.Path}); consulted {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	readers := map[string][]*nodeResult{}
	inputs := c.inputs().Inputs()
	for _, n := range nodes {
		for _, i := range n.base.reads.Among(ids) {
			name := inputs[ids[i]].Path
			readers[name] = append(readers[name], n)
		}
	}
	return readers
}

func keyHolders(table *trace.Table) map[string][]trace.ID {
	holders := map[string][]trace.ID{}
	for id, input := range table.Inputs() {
		if input.Kind == trace.DataKey {
			holders[input.Name] = append(holders[input.Name], trace.ID(id))
		}
	}
	return holders
}

func (c *checker) shadowingOf(e *edits.Edit, key datafile.KeyChange, readers []*nodeResult, holders []trace.ID) shadowing {
	s := shadowing{hidden: map[string][]string{}}
	inputs := c.inputs().Inputs()
	for _, n := range readers {
		var read []string
		for _, i := range n.base.reads.Among(holders) {
			read = append(read, inputs[holders[i]].Path)
		}
		switch {
		case slices.Contains(read, e.Path), key.Action == datafile.Added && (n.changed() || len(read) == 1 && !c.ranksAbove(read[0], e.Path)):
			s.reached = true
		case len(read) == 1 && !c.editsKey(read[0], key.Key):
			s.hidden[read[0]] = append(s.hidden[read[0]], n.name)
		}
	}
	return s
}

func (c *checker) ranksAbove(a, b string) bool {
	data := c.head.Compiler.Data()
	first, ok := data.Place(a)
	second, both := data.Place(b)
	return ok && (!both || first.Rank < second.Rank && first.Layer == second.Layer)
}

func (c *checker) editsKey(name, key string) bool {
	e := c.edits.At(name)
	return e != nil && e.KeyChange(key) != nil
}

func (c *checker) shadowed(e *edits.Edit, key datafile.KeyChange, s shadowing) rules.Finding {
	winners := slices.Sorted(maps.Keys(s.hidden))
	severity := shadowedRule.Severity
	if s.reached {
		severity = rules.Note
	}
	nodes := slices.Concat(slices.Collect(maps.Values(s.hidden))...)
	slices.Sort(nodes)
	others := ""
	if len(winners) > 1 {
		others = " and " + humanize.Count(len(winners)-1, "other file")
	}
	return rules.Finding{
		Rule: shadowedRule.ID, Severity: c.rules.SeverityOf(shadowedRule.ID, severity),
		Location: rules.Location{File: e.Path, Line: key.NewLine, Column: 1}, Excerpt: c.linter.head.Excerpt(e.Path, key.NewLine),
		Message: fmt.Sprintf("this edit of %s does not reach %s, for which the key is set in %s%s", key.Key, humanize.Count(len(nodes), "node"), winners[0], others),
		Remedy:  "if it should, edit it there too, or merge the key through lookup_options",
		Nodes:   nodes, Fingerprint: rules.Fingerprint(shadowedRule.ID, e.Path, key.Key),
	}
}
