package change

import (
	"maps"
	"slices"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

func absentDataOf(result *compiler.Result) (sources []doubt) {
	for _, cause := range result.AbsentData {
		sources = append(sources, doubt{
			cause.What, cause.Why + "; it may hold values under which this change does more",
			"map a private folder with --path-map, limit a backend with confine_to_keys, or let a Puppet Server compile",
		})
	}
	return sources
}

// doubtAbsentData keeps the guess that absent data overrides nothing from giving an all-clear. To doubt
// every node that makes the guess would blind whole fleets, so this covers the edits for which it decides
// the verdict: those that show no effect, and those of the hierarchy, which can move the source itself.
func (c *checker) doubtAbsentData(nodes []*outcome) {
	if !slices.ContainsFunc(nodes, func(o *outcome) bool { return len(o.AbsentData)+len(o.headAbsentData) > 0 }) {
		return
	}
	shown := map[*edit]bool{}
	for _, o := range nodes {
		for _, t := range o.touches {
			if o.changed() || o.failed() || o.repaired() {
				shown[t.edit.subject()] = true
			}
		}
	}
	var dataFiles []trace.ID
	for _, e := range c.changes.edits {
		if id, consulted := c.inputs().Find(trace.Input{Kind: trace.DataFile, Path: e.path}); consulted && !shown[e.subject()] && e.matters() {
			dataFiles = append(dataFiles, id)
		}
	}
	unproven := func(t touch) bool {
		return t.loadsFile() && (!shown[t.edit.subject()] || t.edit.class.Purpose == rules.HieraConfig)
	}
	for _, o := range nodes {
		if !o.failed() && (slices.ContainsFunc(o.touches, unproven) || slices.ContainsFunc(dataFiles, o.reads.Has)) {
			o.doubts = slices.Concat(o.doubts, o.AbsentData, o.headAbsentData)
		}
	}
}

func stubDoubt(what, why string) doubt {
	return doubt{what, why + ", and the settings answer for it with a stub", "try the change without that stub, or let a Puppet Server compile"}
}

// stubCallDoubts covers the functions whose stubs give one answer to different questions.
func stubCallDoubts(before, after *compiler.Result) (doubts []doubt) {
	for _, name := range slices.Sorted(maps.Keys(after.StubCalls)) {
		if old, called := before.StubCalls[name]; called && old != after.StubCalls[name] && before.Err == nil && after.Err == nil {
			doubts = append(doubts, stubDoubt("function "+name, "its arguments change"))
		}
	}
	return doubts
}

// doubtStubbedKeys covers the edits of keys that no node reads here, because a stub wins over all data.
func (c *checker) doubtStubbedKeys(nodes []*outcome) {
	if len(c.Settings.KeyStubs) == 0 {
		return
	}
	readers := c.dataReaders(nodes)
	for _, e := range c.changes.edits {
		if readers[e.path] == nil {
			continue
		}
		for _, key := range e.keys().Keys {
			if c.Settings.KeyStubs[key.Key] == nil {
				continue
			}
			for _, o := range readers[e.path] {
				o.doubts = append(slices.Clip(o.doubts), stubDoubt("key "+key.Key, "it is edited"))
			}
		}
	}
}

// doubtUnknownSources covers the nodes that may fetch an edited file under a name that is not known.
func (c *checker) doubtUnknownSources(nodes []*outcome) {
	if slices.ContainsFunc(c.changes.edits, func(e *edit) bool { return e.class.Purpose == rules.ServedFile }) {
		for _, o := range nodes {
			o.doubts = slices.Concat(o.doubts, o.UnknownSources)
		}
	}
}
