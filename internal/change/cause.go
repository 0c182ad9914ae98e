package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/rules"
)

// A trace says which edits reached a node, but not which of them changed which resource. So each edit
// is scored by how it fits the change, and the best is named as the cause.
const (
	scoreServed      = 12 // the file behind the resource's source
	scoreExactLine   = 8  // the very line that sets the parameter or declares the resource
	scoreParameter   = 8  // the key of a changed parameter of a class around the resource
	scoreWord        = 3  // for each of the first few words that the edit and the change share
	scoreSameFile    = 2  // elsewhere in a file that declares the resource or a container of it
	scoreClassKey    = 2  // some other key of a class around the resource
	scoreTemplate    = 2  // a template, when content changed
	scoreTitle       = 1  // the edited lines share a word with the resource's title
	scoreLoaded      = 1  // the node read the file, and did not only look for it
	maxWordsThatHelp = 3
)

// clues are what is kept of a change, once its catalogs are dropped, to find its cause.
type clues struct {
	// places are where the resource, its changed parameters and its containers are written.
	places []place
	served []string
	// keys are those of the changed class parameters, and classes the prefixes of all the others.
	keys, classes []string
	words, title  wordSet
	hasDiff       bool
}

type place struct {
	file string
	line int
	// atBase says which revision the line counts in.
	atBase bool
}

// side returns the lines of a hunk in the place's revision.
func (p place) side(h hunk) lineRange {
	if p.atBase {
		return h.before
	}
	return h.after
}

func cluesOf(change *diff.Change) *clues {
	c := &clues{words: wordSet{}, title: wordsOf(cmp.Or(change.New, change.Old).Title)}
	note := func(pos *catalog.Pos, atBase bool) {
		if pos != nil {
			c.places = append(c.places, place{pos.File, pos.Line, atBase})
		}
	}
	for _, attribute := range change.Attributes {
		for _, pos := range attribute.Places {
			note(pos, false)
		}
		c.served = append(c.served, attribute.Served...)
		c.hasDiff = c.hasDiff || attribute.Diff != ""
		removed, added := sidesOf(attribute.Diff)
		maps.Copy(c.words, differingWords(attribute.Old+removed, attribute.New+added))
	}
	for _, link := range change.Links {
		note(link.Pos, link.Kind == diff.LostOrder || link.Kind == diff.LostRefresh)
		maps.Copy(c.words, wordsOf(link.Edge))
	}
	for _, input := range change.Inputs {
		note(input.Pos, false)
		if typeName, title, _ := catalog.SplitRef(input.Resource); typeName == "Class" {
			c.keys = append(c.keys, strings.ToLower(title)+"::"+input.Name)
		}
	}
	for r := cmp.Or(change.New, change.Old); r != nil; r = r.Parent {
		note(r.Pos, change.New == nil)
		if r.Kind == catalog.Class {
			c.classes = append(c.classes, strings.ToLower(r.Title)+"::")
		}
		if change.New == nil || change.Old == nil {
			maps.Copy(c.words, wordsOf(r.Title))
		}
	}
	return c
}

func sidesOf(unified string) (removed, added string) {
	var sides [2]strings.Builder
	for line := range strings.Lines(unified) {
		if side := strings.IndexByte("-+", line[0]); side >= 0 {
			sides[side].WriteString(line)
		}
	}
	return sides[0].String(), sides[1].String()
}

// best returns the touch that fits best. reach counts how many of the change's nodes each one reaches.
func (c *clues) best(reach map[touch]int) *rules.Cause {
	var best *rules.Cause
	var bestScore, bestReach int
	for _, t := range slices.SortedFunc(maps.Keys(reach), compareTouches) {
		score, line := c.fit(t)
		if best == nil || cmp.Or(score-bestScore, reach[t]-bestReach) > 0 {
			best = &rules.Cause{Location: rules.Location{File: t.edit.path, Line: line, Column: 1}, Key: t.keyName()}
			if pin := t.edit.pin; pin != nil {
				best = &rules.Cause{Location: rules.Location{File: pin.puppetfile.path, Line: pin.line, Column: 1}}
			}
			bestScore = score
			bestReach = reach[t]
		}
	}
	return best
}

// fit scores a touch, and returns the line of its file that fits best.
func (c *clues) fit(t touch) (score, line int) {
	if t.key != nil {
		return c.fitKey(t)
	}
	line = t.edit.firstLine()
	nearest := 0
	isCode := t.kind == trace.Manifest || t.kind == trace.Ruby
	for _, h := range t.edit.hunks() {
		if h.comment && isCode {
			continue
		}
		points := c.wordScore(h)
		distance, inFile := c.distance(t.edit.path, h)
		if inFile && distance == 0 {
			points += scoreExactLine
		} else if inFile {
			points += scoreSameFile
		}
		if points > score || points == score && distance < nearest {
			score = points
			line = h.line
			nearest = distance
		}
	}
	switch {
	case !t.loadsFile():
		return 0, line
	case slices.Contains(c.served, t.edit.path):
		score += scoreServed
	case c.hasDiff && (t.kind == trace.EPP || t.kind == trace.ERB):
		score += scoreTemplate
	}
	return score + scoreLoaded, line
}

func (c *clues) fitKey(t touch) (score, line int) {
	line = t.line()
	for _, h := range hunksAt(t.edit.hunks(), line) {
		score = max(score, c.wordScore(h))
	}
	switch {
	case slices.Contains(c.keys, t.key.Key):
		score += scoreParameter
	case slices.ContainsFunc(c.classes, func(prefix string) bool { return strings.HasPrefix(t.key.Key, prefix) }):
		score += scoreClassKey
	}
	return score + scoreLoaded, line
}

func (c *clues) wordScore(h hunk) int {
	return scoreWord*min(c.words.shared(h.words), maxWordsThatHelp) + scoreTitle*min(c.title.shared(h.mentions), 1)
}

// distance returns how far a hunk is from the nearest place in its file.
func (c *clues) distance(file string, h hunk) (nearest int, inFile bool) {
	for _, p := range c.places {
		if distance := p.side(h).distance(p.line); p.file == file && (!inFile || distance < nearest) {
			nearest = distance
			inFile = true
		}
	}
	return nearest, inFile
}
