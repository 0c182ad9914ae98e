package change

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"puppet-impact/hierasim"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/change/edits"
	"puppet-impact/rules"
)

// unexercisedEdit is the part of an edit that did not run or was not loaded.
type unexercisedEdit struct {
	edit *edits.Edit
	// words are those of the code that did not run. There are none for a file that counts as a whole.
	words []edits.Word
}

// isCode reports whether an edit is to a file of which a node can load all and run only a part.
func isCode(e *edits.Edit) bool {
	return slices.Contains([]rules.Purpose{rules.Manifest, rules.Template, rules.RubyFunction}, e.Class.Purpose)
}

// needsExercise reports whether an edit adds something that a compile can load. Deleting what no node
// reaches needs no node to do anything.
func needsExercise(e *edits.Edit) bool {
	if e.Deleted() || !e.Matters() || e.Pin != nil && !e.WeighsOnPin() {
		return false
	}
	return isCode(e) || e.HoldsData() || e.Class.Purpose == rules.HieraConfig || e.Class.Purpose == rules.ServedFile
}

// findUnexercised returns what none of the nodes or probes exercised. Code counts as run if any compile so
// far has run it.
func (c *checker) findUnexercised(ctx context.Context, results []*nodeResult) (found []unexercisedEdit, _ error) {
	if !slices.ContainsFunc(c.edits.All, needsExercise) {
		return nil, nil
	}
	read := new(trace.Set)
	for _, n := range results {
		read.AddAll(n.latest().reads)
	}
	// readAs returns those of some kinds as which an edit's file was read.
	readAs := func(e *edits.Edit, kinds ...trace.Kind) []trace.Kind {
		return slices.DeleteFunc(kinds, func(kind trace.Kind) bool {
			id, known := c.inputs().Find(trace.Input{Kind: kind, Path: e.Path})
			return !known || !read.Has(id)
		})
	}
	for _, e := range c.edits.All {
		languages := readAs(e, trace.Manifest, trace.EPP, trace.ERB, trace.Ruby)
		switch {
		case !needsExercise(e):
		case isCode(e) && len(languages) > 0:
			// A template may be named anything, so only its readers tell that an edit of it is a comment.
			if !slices.ContainsFunc(languages, e.Differs) {
				continue
			}
			if words := c.wordsNotRun(e); len(words) > 0 {
				found = append(found, unexercisedEdit{e, words})
			}
		case len(readAs(e, trace.Bytes, trace.Document, trace.DataFile)) > 0:
		case isCode(e) && !e.Opaque():
			found = append(found, unexercisedEdit{e, e.NewWords()})
		default:
			found = append(found, unexercisedEdit{edit: e})
		}
	}
	return c.withoutIdleData(ctx, found, results)
}

// withoutIdleData drops the data files in the hierarchy of a node that looks nothing up. No trace has such a
// file, yet an edit of it is as harmless to that node as a key that nobody asks for.
func (c *checker) withoutIdleData(ctx context.Context, found []unexercisedEdit, results []*nodeResult) ([]unexercisedEdit, error) {
	for _, n := range results {
		if !slices.ContainsFunc(found, func(u unexercisedEdit) bool { return isSiteData(u.edit) }) {
			break
		}
		if n.probe != nil || n.latest().LooksUp || n.latest().problem != nil {
			continue
		}
		node, err := c.Fleet.Load(ctx, n.name)
		if err != nil {
			return nil, err
		}
		// A lookup that fails still tells the files that it tried, and the node itself makes none.
		tried, _, _ := c.head.Compiler.Explain(ctx, c.head.Node(node), "no_such_key", hierasim.Merge{})
		found = slices.DeleteFunc(found, func(u unexercisedEdit) bool {
			return tried != nil && slices.ContainsFunc(tried.Steps, func(step *hierasim.Step) bool { return step.Location == u.edit.Path })
		})
	}
	return found, nil
}

func (c *checker) wordsNotRun(e *edits.Edit) []edits.Word {
	// A file that does not parse breaks the nodes that load it, which is all that it can do.
	if !e.Parses() {
		return nil
	}
	ran := c.Workspace.Coverage.Ran(e.Path)
	return slices.DeleteFunc(slices.Clone(e.NewWords()), func(word edits.Word) bool { return ran(word.Offset) })
}

// lines returns the ranges that a report shows. Those in a pinned module are shown as its line of the Puppetfile.
func (u unexercisedEdit) lines() (ranges []rules.Lines) {
	if pin := u.edit.Pin; pin != nil {
		return []rules.Lines{{File: pin.Puppetfile.Path, Line: pin.Line, EndLine: pin.Line}}
	}
	add := func(first, last int) {
		// A closing brace or a blank line does not divide a range.
		const bridged = 2
		if n := len(ranges); n > 0 && first <= ranges[n-1].EndLine+1+bridged {
			ranges[n-1].EndLine = last
		} else {
			ranges = append(ranges, rules.Lines{File: u.edit.Path, Line: first, EndLine: last})
		}
	}
	for _, word := range u.words {
		add(word.Line, word.Line)
	}
	if len(u.words) == 0 && !u.edit.Opaque() {
		for _, h := range u.edit.Hunks() {
			add(h.Line, max(h.After.End-1, h.Line))
		}
	}
	if ranges == nil {
		add(1, 1)
	}
	return ranges
}

// unexercisedLines lists what the nodes left unexercised, and marks what the probes then ran.
func unexercisedLines(byNodes, byProbesToo []unexercisedEdit) (all []rules.Lines) {
	stillLeft := map[string][]rules.Lines{}
	for _, u := range byProbesToo {
		for _, lines := range u.lines() {
			stillLeft[lines.File] = append(stillLeft[lines.File], lines)
		}
	}
	for _, u := range byNodes {
		for _, lines := range u.lines() {
			lines.Probed = !slices.ContainsFunc(stillLeft[lines.File], func(left rules.Lines) bool {
				return left.Line <= lines.EndLine && lines.Line <= left.EndLine
			})
			all = append(all, lines)
		}
	}
	slices.SortFunc(all, func(a, b rules.Lines) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return slices.Compact(all)
}
