package format

import (
	"slices"

	"puppet-impact/internal/puppet/syntax"
)

// arrange settles the line breaks and the trailing commas, and finds the arrows to align.
func (d *document) arrange() {
	for _, openers := range d.branches {
		d.arrangeBranches(openers)
	}
	for i := range d.tokens {
		d.arrangeToken(i)
	}
	for i := range d.tokens {
		if d.tokens[i].opens {
			d.arrangeBrackets(i)
			d.trimEmptyLines(i)
		}
	}
}

// arrangeBranches puts the branches of an if all on one line, or else each on lines of its own.
func (d *document) arrangeBranches(openers []int) {
	if d.breaksWithin(openers[0], d.tokens[openers[len(openers)-1]].partner) {
		for _, opener := range openers {
			d.startLine(d.tokens[opener].partner)
		}
	}
}

// arrangeToken moves the tokens that belong at the end, or at the start, of a line.
func (d *document) arrangeToken(i int) {
	t := &d.tokens[i]
	switch t.Kind {
	case syntax.TokenElse, syntax.TokenElsif, syntax.TokenInherits, syntax.TokenColon, syntax.TokenArrow, syntax.TokenPlusArrow,
		syntax.TokenSelectorBrace:
		d.join(i)
	case syntax.TokenBefore, syntax.TokenNotify:
		if operand := &d.tokens[i+1]; operand.breaks > 0 && !operand.isComment() {
			t.breaks = max(t.breaks, operand.breaks)
			operand.breaks = 0
		}
	}
	if t.opens && slices.Contains([]bracket{parameters, bodies, options, block, lambdaBlock}, t.bracket) {
		d.join(i)
	}
}

// join puts the token i on the line of the one before it, unless that is a comment.
func (d *document) join(i int) {
	if !d.tokens[i-1].isComment() {
		d.tokens[i].breaks = 0
	}
}

// startLine puts the token i at the start of a line.
func (d *document) startLine(i int) {
	if t := &d.tokens[i]; !t.pinned {
		t.breaks = max(t.breaks, 1)
	}
}

func (d *document) startsLine(i int) bool { return d.tokens[i].breaks > 0 }

// breaksWithin reports whether any token after first, up to and with last, starts a line.
func (d *document) breaksWithin(first, last int) bool {
	return slices.ContainsFunc(d.tokens[first+1:last+1], func(t token) bool { return t.breaks > 0 })
}

// filter returns the indexes whose tokens are wanted.
func (d *document) filter(indexes []int, wanted func(*token) bool) []int {
	var kept []int
	for _, i := range indexes {
		if wanted(&d.tokens[i]) {
			kept = append(kept, i)
		}
	}
	return kept
}

func startsItem(t *token) bool { return t.startsItem }
func isArrow(t *token) bool    { return t.Kind == syntax.TokenArrow || t.Kind == syntax.TokenPlusArrow }

func (d *document) arrangeBrackets(opener int) {
	closer := d.tokens[opener].partner
	children := d.children(opener)
	items := d.filter(children, startsItem)
	// spread says that the author began to give the items lines of their own.
	spread := d.startsLine(closer) || slices.ContainsFunc(items, d.startsLine)

	switch d.tokens[opener].bracket {
	case bodies:
		d.arrangeResource(opener, children)
	case block, lambdaBlock:
		if d.breaksWithin(opener, closer) {
			d.oneOnEachLine(items, closer)
		}
	case options:
		if d.breaksWithin(opener, closer) {
			d.oneOnEachLine(slices.DeleteFunc(items, func(i int) bool { return d.tokens[d.previous(i)].comma }), closer)
		}
	case pairs:
		arrows := d.filter(children, isArrow)
		if spread || d.onSeveralLines(arrows) {
			d.oneOnEachLine(items, closer)
			d.columns = append(d.columns, arrows)
		}
		d.setTrailingComma(opener)
	case parameters:
		if spread {
			d.oneOnEachLine(items, closer)
		}
		d.setTrailingComma(opener)
	case array:
		// Elements may share a line, as the words of a command do.
		if spread {
			d.oneOnEachLine(items[:min(1, len(items))], closer)
		}
		d.setTrailingComma(opener)
		d.alignBarePairs(children)
	default:
		d.arrangeArguments(opener, children)
	}
}

func (d *document) onSeveralLines(indexes []int) bool {
	return len(indexes) > 1 && d.file.Line(d.tokens[indexes[0]].Start) != d.file.Line(d.tokens[indexes[len(indexes)-1]].Start)
}

func (d *document) oneOnEachLine(items []int, closer int) {
	for _, i := range items {
		d.startLine(i)
	}
	d.startLine(closer)
}

// setTrailingComma gives the last item a comma exactly if the closer starts a line.
func (d *document) setTrailingComma(opener int) {
	closer := d.tokens[opener].partner
	last := d.previous(closer)
	d.tokens[last].comma = last != opener && d.startsLine(closer)
}

// arrangeArguments lets arguments hang below the first. Puppet refuses a trailing comma in some such lists, so none is added.
func (d *document) arrangeArguments(opener int, children []int) {
	closer := d.tokens[opener].partner
	switch {
	case d.breaksWithin(opener, d.next(opener)):
		d.startLine(closer)
	case !slices.ContainsFunc(children, func(i int) bool { return d.startsLine(i) && !d.tokens[i].closes() }):
		d.join(closer)
	}
	if !d.startsLine(closer) {
		d.tokens[d.previous(closer)].comma = false
	}
	d.alignBarePairs(children)
}

// alignBarePairs aligns pairs without braces, as in f(a => 1), where each starts a line.
func (d *document) alignBarePairs(children []int) {
	var arrows []int
	ownLine := false
	for _, i := range children {
		if d.tokens[i].startsItem {
			ownLine = d.startsLine(i)
		} else if ownLine && isArrow(&d.tokens[i]) {
			arrows = append(arrows, i)
		}
	}
	d.columns = append(d.columns, arrows)
}

// resourceBody holds the indexes of the tokens that shape one title with its attributes.
type resourceBody struct {
	title, colon       int
	attributes, arrows []int
	// end is the semicolon after the body, or else the resource's closer.
	end int
}

func (d *document) resourceBodies(children []int, closer int) []resourceBody {
	var list []resourceBody
	for _, i := range children {
		if len(list) == 0 || list[len(list)-1].end != closer {
			list = append(list, resourceBody{title: i, end: closer})
			continue
		}
		switch body, t := &list[len(list)-1], &d.tokens[i]; {
		case t.Kind == syntax.TokenColon:
			body.colon = i
		case t.Kind == syntax.TokenSemicolon:
			body.end = i
		case t.startsItem:
			body.attributes = append(body.attributes, i)
		case isArrow(t):
			body.arrows = append(body.arrows, i)
		}
	}
	return list
}

// arrangeResource gives a resource one of three shapes:
//
//	file { 'a': mode => '0644' }      file { 'a':            file {
//	                                    mode => '0644',        'a':
//	                                  }                          mode => '0644';
//	                                                           'b': mode => '0600';
//	                                                         }
func (d *document) arrangeResource(opener int, children []int) {
	closer := d.tokens[opener].partner
	list := d.resourceBodies(children, closer)
	first := list[0]
	if len(list) == 1 && !d.breaksWithin(first.title, first.colon) {
		d.join(first.title)
	}
	titlesOnOwnLines := d.startsLine(first.title) || len(list) > 1 && d.breaksWithin(opener, closer)
	if len(list) == 1 && first.end != closer {
		d.tokens[first.end].omitted = true
		if d.startsLine(first.end) {
			d.startLine(first.end + 1)
		}
	}

	for _, body := range list {
		d.tokens[body.colon].comma = false
		end := body.end
		if d.tokens[end].omitted {
			end = closer
		}
		last := d.previous(body.end)
		// Only one of several bodies may keep its attributes beside its title.
		spread := d.breaksWithin(body.colon, last) || d.onSeveralLines(body.arrows) || len(list) == 1 && d.breaksWithin(opener, closer)
		if titlesOnOwnLines {
			d.oneOnEachLine([]int{body.title}, closer)
		}
		if len(body.attributes) == 0 && !titlesOnOwnLines {
			d.join(closer)
		} else if spread {
			d.oneOnEachLine(body.attributes, closer)
			d.columns = append(d.columns, body.arrows)
		}
		for _, i := range body.attributes {
			d.tokens[i].belowTitle = titlesOnOwnLines
		}
		d.tokens[last].comma = len(body.attributes) > 0 && d.startsLine(end)
		if end != closer {
			d.tokens[end].startsItem = true
		}
	}
}

// trimEmptyLines removes the empty lines after an opener and before its closer.
func (d *document) trimEmptyLines(opener int) {
	after := opener + 1
	for d.tokens[after].isComment() && !d.startsLine(after) {
		after++
	}
	for _, i := range []int{after, d.tokens[opener].partner} {
		d.tokens[i].breaks = min(d.tokens[i].breaks, 1)
	}
}
