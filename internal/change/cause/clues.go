// Package cause finds the edit that a change to a resource comes from.
package cause

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change/edits"
	"puppet-impact/rules"
)

// A trace says which edits reached a node, but not which of them changed which resource. So each edit
// is scored by how it fits the change, and the best is named as the cause.
const (
	scoreServed      = 12 // the file behind the resource's source
	scoreExactLine   = 8  // the very line that sets the parameter or declares the resource
	scoreParameter   = 8  // the key of a changed parameter of a class around the resource
	scoreLookedUp    = 4  // a key that a class around the resource looks up
	scoreWord        = 3  // for each of the first few words that the edit and the change share
	scoreSameFile    = 2  // elsewhere in a file that declares the resource or a container of it
	scoreClassKey    = 2  // some other key of a class around the resource
	scoreTemplate    = 2  // a template, when content changed
	scoreTitle       = 1  // the edited lines share a word with the resource's title
	scoreLoaded      = 1  // the node read the file, and did not only look for it
	maxWordsThatHelp = 3
)

// Clues are what is kept of a change, once its catalogs are dropped, to find its cause.
type Clues struct {
	// places are where the resource, its changed parameters and its containers are written.
	places []place
	served []string
	// keys are those of the changed class parameters, and classes the prefixes of all the others.
	keys, classes []string
	words, title  edits.Words
	hasDiff       bool
	// onlyNamed says that the change has no values: the resource is removed, or only changes its place.
	onlyNamed bool
}

type place struct {
	file string
	line int
	// atBase says which revision the line counts in.
	atBase bool
}

// side returns the lines of a hunk in the place's revision.
func (p place) side(h edits.Hunk) edits.LineRange {
	if p.atBase {
		return h.Before
	}
	return h.After
}

// InText returns the clues in a message, such as that of a failed compile.
func InText(message string) *Clues { return &Clues{words: edits.WordsOf(message)} }

// CluesOfMove returns the clues in a new order of two resources.
func CluesOfMove(move diff.Move) *Clues {
	c := &Clues{words: edits.WordsOf(move.Resource + " " + move.Other), onlyNamed: true}
	for _, pos := range move.Places {
		c.places = append(c.places, place{file: pos.File, line: pos.Line})
	}
	return c
}

// CluesOf returns the clues in a change.
func CluesOf(change *diff.Change) *Clues {
	c := &Clues{words: edits.Words{}, title: edits.WordsOf(cmp.Or(change.New, change.Old).Title)}
	c.onlyNamed = len(change.Attributes) == 0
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
		maps.Copy(c.words, edits.DifferingWords(attribute.Old+removed, attribute.New+added))
	}
	for _, link := range change.Links {
		note(link.Pos, link.Kind == diff.LostOrder || link.Kind == diff.LostRefresh)
		maps.Copy(c.words, edits.WordsOf(link.Edge))
	}
	for _, input := range change.Inputs {
		note(input.Pos, false)
		if typeName, title, _ := catalog.SplitRef(input.Resource); typeName == "Class" {
			c.keys = append(c.keys, strings.ToLower(title)+"::"+input.Name)
		}
	}
	if r := change.New; r != nil && r.Boundary && r.Kind == catalog.Class {
		for _, attribute := range change.Attributes {
			c.keys = append(c.keys, KeyOfParameter(r, attribute.Name))
		}
	}
	for r := cmp.Or(change.New, change.Old); r != nil; r = r.Parent {
		note(r.Pos, change.New == nil)
		if r.Kind == catalog.Class {
			c.classes = append(c.classes, strings.ToLower(r.Title)+"::")
		}
		if change.New == nil || change.Old == nil {
			maps.Copy(c.words, edits.WordsOf(r.Title))
		}
	}
	return c
}

// KeyOfParameter returns the Hiera key of a class's parameter. Some parameters of a missing class are named by theirs.
func KeyOfParameter(class *catalog.Resource, name string) string {
	if strings.Contains(name, "::") {
		return name
	}
	return strings.ToLower(class.Title) + "::" + name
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

// maxOtherCauses bounds the further causes of one change.
const maxOtherCauses = 8

// candidate is a read that may be the cause of a change.
type candidate struct {
	cause        rules.Cause
	score, reach int
	read         edits.AffectedRead
}

// rank returns the causes of a change, the best first. reach counts how many of the change's nodes have each
// read, out of so many nodes. After the best come the other files in which something points at the change.
func (c *Clues) rank(reach map[edits.AffectedRead]int, nodes int, looksUp LooksUp) []rules.Cause {
	var candidates []candidate
	for _, t := range slices.SortedFunc(maps.Keys(reach), edits.CompareReads) {
		score, line := c.fit(t, looksUp)
		cause := rules.Cause{Location: rules.Location{File: t.Edit.Path, Line: line, Column: 1}, Key: t.KeyName()}
		if pin := t.Edit.Pin; pin != nil {
			cause = rules.Cause{Location: rules.Location{File: pin.Puppetfile.Path, Line: pin.Line, Column: 1}}
		}
		candidates = append(candidates, candidate{cause, score, reach[t], t})
	}
	candidates = c.withoutBystanders(candidates, nodes)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(b.score-a.score, b.reach-a.reach) })
	// Words that the best cause accounts for point at no other, unless some nodes lack that cause.
	rest := *c
	if len(candidates) > 1 && candidates[0].reach == nodes && candidates[0].read.Key == nil {
		hunks := candidates[0].read.Edit.Hunks()
		rest.words = maps.Clone(c.words)
		maps.DeleteFunc(rest.words, func(word string, _ bool) bool {
			return slices.ContainsFunc(hunks, func(h edits.Hunk) bool { return h.Words[word] })
		})
	}
	var causes []rules.Cause
	for i, next := range candidates {
		fileNamed := slices.ContainsFunc(causes, func(named rules.Cause) bool { return named.File == next.cause.File })
		hasBestKey := next.cause.Key != "" && next.cause.Key == candidates[0].cause.Key
		if i == 0 || !fileNamed && len(causes) <= maxOtherCauses && (hasBestKey || rest.pointAt(next.read)) {
			causes = append(causes, next.cause)
		}
	}
	return causes
}

// withoutBystanders drops the reads without which some nodes get the same change, if an edit that all of them read
// lies in a file that declares the resource or a container of it. One key in several files counts as one read.
func (c *Clues) withoutBystanders(candidates []candidate, nodes int) []candidate {
	declares := func(k candidate) bool {
		return slices.ContainsFunc(c.places, func(p place) bool { return p.file == k.read.Edit.Path })
	}
	if !slices.ContainsFunc(candidates, func(k candidate) bool { return k.reach == nodes && declares(k) }) {
		return candidates
	}
	reachOfKey := map[string]int{}
	for _, k := range candidates {
		if k.read.Key != nil {
			reachOfKey[k.read.Key.Key] += k.reach
		}
	}
	return slices.DeleteFunc(candidates, func(k candidate) bool {
		isSpecific := declares(k) || slices.Contains(c.keys, k.read.KeyName()) || slices.Contains(c.served, k.read.Edit.Path)
		return !isSpecific && max(k.reach, reachOfKey[k.read.KeyName()]) < nodes
	})
}

// pointAt reports whether the clues tie a read to the change, by more than lying in the same file or class.
func (c *Clues) pointAt(t edits.AffectedRead) bool {
	switch {
	case t.Key != nil:
		return slices.Contains(c.keys, t.Key.Key) || c.words.Shared(t.Edit.KeyWords(t.Key.Key).Differing) > 0
	case slices.Contains(c.served, t.Edit.Path):
		return true
	case !t.LoadsFile() || isContent(t) && !c.hasDiff:
		return false
	}
	return slices.ContainsFunc(t.Edit.Hunks(), func(h edits.Hunk) bool {
		distance, inFile := c.distance(t.Edit.Path, h)
		return inFile && distance == 0 || c.words.Shared(h.Words) > 0
	})
}

// isContent reports whether a file was read as text for a resource, which declares nothing.
func isContent(t edits.AffectedRead) bool {
	return t.Kind == trace.EPP || t.Kind == trace.ERB || t.Kind == trace.Bytes
}

// fit scores a read, and returns the line of its file that fits best.
func (c *Clues) fit(t edits.AffectedRead, looksUp LooksUp) (score, line int) {
	if t.Key != nil {
		return c.fitKey(t, looksUp)
	}
	line = t.Edit.FirstLine()
	nearest := 0
	isCode := t.Kind == trace.Manifest || t.Kind == trace.Ruby
	for _, h := range t.Edit.Hunks() {
		if h.Comment && isCode {
			continue
		}
		points := c.wordScore(h.Words, h.Mentions)
		distance, inFile := c.distance(t.Edit.Path, h)
		if inFile && distance == 0 {
			points += scoreExactLine
		} else if inFile {
			points += scoreSameFile
		}
		if points > score || points == score && distance < nearest {
			score = points
			line = h.Line
			nearest = distance
		}
	}
	switch {
	case !t.LoadsFile() || c.onlyNamed && isContent(t):
		return 0, line
	case slices.Contains(c.served, t.Edit.Path):
		score += scoreServed
	case c.hasDiff && (t.Kind == trace.EPP || t.Kind == trace.ERB):
		score += scoreTemplate
	}
	return score + scoreLoaded, line
}

func (c *Clues) fitKey(t edits.AffectedRead, looksUp LooksUp) (score, line int) {
	line = t.Line()
	words := t.Edit.KeyWords(t.Key.Key)
	score = c.wordScore(words.Differing, words.Mentions)
	asksForKey := func(prefix string) bool { return looksUp(strings.TrimSuffix(prefix, "::"), t.Key.Key) }
	switch {
	case slices.Contains(c.keys, t.Key.Key):
		score += scoreParameter
	case looksUp != nil && slices.ContainsFunc(c.classes, asksForKey):
		score += scoreLookedUp
	case slices.ContainsFunc(c.classes, func(prefix string) bool { return strings.HasPrefix(t.Key.Key, prefix) }):
		score += scoreClassKey
	}
	return score + scoreLoaded, line
}

func (c *Clues) wordScore(differing, mentions edits.Words) int {
	return scoreWord*min(c.words.Shared(differing), maxWordsThatHelp) + scoreTitle*min(c.title.Shared(mentions), 1)
}

// distance returns how far a hunk is from the nearest place in its file.
func (c *Clues) distance(file string, h edits.Hunk) (nearest int, inFile bool) {
	for _, p := range c.places {
		if distance := p.side(h).Distance(p.line); p.file == file && (!inFile || distance < nearest) {
			nearest = distance
			inFile = true
		}
	}
	return nearest, inFile
}
