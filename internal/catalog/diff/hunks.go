package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// lines is a text to be compared by what it really holds, and shown without its secrets.
type lines struct {
	// texts end in their newlines. An unknown is spelled as a token made from its origin.
	texts []string
	// secret holds the lines that have secrets, without their newlines.
	secret map[int]*value.String
	// holes alternates tokens with their names.
	holes []string
}

func splitLines(v value.Value) *lines {
	l := &lines{secret: map[int]*value.String{}}
	whole := l.fillHoles(v)
	l.texts = slices.AppendSeq(make([]string, 0, strings.Count(whole.Text, "\n")+1), strings.Lines(whole.Text))
	spans := whole.Secrets()
	start := 0
	for i, text := range l.texts {
		for len(spans) > 0 && spans[0].End <= start {
			spans = spans[1:]
		}
		end := start + len(strings.TrimSuffix(text, "\n"))
		within := 0
		for within < len(spans) && spans[within].Start < end {
			within++
		}
		if within > 0 && start < end {
			l.secret[i] = value.StrWithSecrets(whole.Text, spans[:within]).Slice(start, end)
		}
		start += len(text)
	}
	return l
}

func (l *lines) fillHoles(v value.Value) *value.String {
	if s, ok := v.(*value.String); ok {
		return s
	}
	var whole value.Builder
	if v != nil {
		value.Leaves(v, func(leaf value.Value) {
			if hole, ok := leaf.(*value.Unknown); ok {
				leaf = value.Str(fmt.Sprintf("\x00%x%x\x00", hole.Origin.Hi, hole.Origin.Lo))
				l.holes = append(l.holes, leaf.(*value.String).Text, value.Display(hole))
			}
			whole.Write(leaf)
		})
	}
	return whole.Value().(*value.String)
}

// bare returns a line without its newline.
func (l *lines) bare(i int) *value.String {
	if line := l.secret[i]; line != nil {
		return line
	}
	return value.Str(strings.TrimSuffix(l.texts[i], "\n"))
}

// mirror masks in one line what another keeps secret.
func (l *lines) mirror(i int, other *value.String) {
	if other == nil {
		return
	}
	if line := mirrorText(l.bare(i), other); line.IsSecret() {
		l.secret[i] = line
	}
}

// shown returns the lines from start to end for people.
func (l *lines) shown(start, end int) (text string, withheld Withheld) {
	var out strings.Builder
	for i := start; i < end; i++ {
		if line := l.secret[i]; line != nil {
			out.WriteString(line.Masked() + l.texts[i][len(line.Text):])
			withheld = Secret
		} else {
			out.WriteString(l.texts[i])
		}
	}
	if text = out.String(); strings.Contains(text, "\x00") {
		text = strings.NewReplacer(l.holes...).Replace(text)
		withheld = Unknown
	}
	return strings.ToValidUTF8(text, "\uFFFD"), withheld
}

// context is shown for a run of unchanged lines. A diff has only those at its ends, so the others are left empty.
func (l *lines) context(start, end int) string {
	firstUnseen := min(start+udiff.DefaultContextLines, end)
	afterUnseen := max(end-udiff.DefaultContextLines, firstUnseen)
	first, _ := l.shown(start, firstUnseen)
	last, _ := l.shown(afterUnseen, end)
	return first + strings.Repeat("\n", afterUnseen-firstUnseen) + last
}

// hunks returns the unified diff of two texts, of which one may be nil.
func (d *Differ) hunks(oldText, newText value.Value) (diff string, withheld Withheld) {
	old := splitLines(oldText)
	current := splitLines(newText)
	changes := d.changedLines(old.texts, current.texts)
	shareSecrets(old, current, changes)
	var (
		shownOld strings.Builder
		edits    []udiff.Edit
		at       int
	)
	for _, change := range changes {
		context := old.context(at, change.Start)
		removed, whyRemoved := old.shown(change.Start, change.End)
		added, whyAdded := current.shown(change.ReplStart, change.ReplEnd)
		shownOld.WriteString(context + removed)
		edits = append(edits, udiff.Edit{Start: shownOld.Len() - len(removed), End: shownOld.Len(), New: added})
		at = change.End
		withheld = max(withheld, whyRemoved, whyAdded)
	}
	context := old.context(at, len(old.texts))
	// The error is for edits that overlap or lie out of bounds, which these cannot.
	diff, _ = udiff.ToUnified("", "", shownOld.String()+context, edits, udiff.DefaultContextLines)
	return diff[max(0, strings.Index(diff, "@@")):], withheld
}

// changedLines returns the ranges of lines that differ. It first trims the lines that the texts share at both
// ends: what is left is usually the same on all nodes, so its diff is computed once for the fleet.
func (d *Differ) changedLines(old, current []string) []lcs.Diff {
	head := 0
	for head < min(len(old), len(current)) && old[head] == current[head] {
		head++
	}
	old = old[head:]
	current = current[head:]
	for len(old) > 0 && len(current) > 0 && old[len(old)-1] == current[len(current)-1] {
		old = old[:len(old)-1]
		current = current[:len(current)-1]
	}
	key := value.DigestOf(strings.Join(old, ""), value.Str(strings.Join(current, "")))
	changes := slices.Clone(d.edits.Get(trace.Untracked, key, func(*trace.Set) []lcs.Diff { return lcs.DiffLines(old, current) }))
	for i, change := range changes {
		changes[i] = lcs.Diff{Start: head + change.Start, End: head + change.End, ReplStart: head + change.ReplStart, ReplEnd: head + change.ReplEnd}
	}
	return changes
}

// shareSecrets masks on each side what the other keeps secret: in a line that both have, and in the
// lines that replace a secret one.
func shareSecrets(old, current *lines, changes []lcs.Diff) {
	if len(old.secret)+len(current.secret) == 0 {
		return
	}
	i := 0
	j := 0
	for _, change := range append(changes, lcs.Diff{Start: len(old.texts)}) {
		for ; i < change.Start; i, j = i+1, j+1 {
			old.mirror(i, current.secret[j])
		}
		removed := old.secretsAmong(change.Start, change.End)
		added := current.secretsAmong(change.ReplStart, change.ReplEnd)
		old.mirrorAll(change.Start, change.End, added, removed)
		current.mirrorAll(change.ReplStart, change.ReplEnd, removed, added)
		i = change.End
		j = change.ReplEnd
	}
}

// secretsAmong returns the secret lines in a range, one for each text that leads up to a secret.
func (l *lines) secretsAmong(start, end int) map[string]*value.String {
	found := map[string]*value.String{}
	for i := start; i < end; i++ {
		if line := l.secret[i]; line != nil {
			found[line.Text[:line.Secrets()[0].Start]] = line
		}
	}
	return found
}

// mirrorAll mirrors the other side's secret lines onto a range of lines. It skips a secret whose leading text
// also leads up to a secret on this side, because that secret is its counterpart and is marked already.
func (l *lines) mirrorAll(start, end int, theirs, own map[string]*value.String) {
	for _, lead := range slices.Sorted(maps.Keys(theirs)) {
		for i := start; i < end && own[lead] == nil; i++ {
			l.mirror(i, theirs[lead])
		}
	}
}
