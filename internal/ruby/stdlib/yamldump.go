package stdlib

import (
	"math"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

const (
	defaultYAMLWidth = 80
	maxSimpleKey     = 128
)

// yamlDumper lays a document out to the byte as Psych does, which no Go library does for indented
// sequences, quoted lines or a lone scalar. It keeps secret spans and holes.
type yamlDumper struct {
	*ruby.VM
	step, width, foldAbove int

	out value.Builder
	// secret is set while a secret scalar is written.
	secret bool
	column int
	// spaced is whether the last character was blank, and fresh whether the line has only indentation and dashes.
	spaced, fresh bool
	// openEnded is whether the last block scalar kept its final empty lines, so that the document needs an end mark.
	openEnded bool
	// anchors numbers the collections that occur twice, and has 0 for the others.
	anchors map[ruby.Value]int
	written map[ruby.Value]bool
	// converted holds the first Ruby object for each Puppet collection, and digests the contents of those.
	converted map[value.Value]ruby.Value
	digests   map[value.Digest]bool
}

func dumpYAML(c native.Call, document ruby.Value) ruby.Value {
	d := &yamlDumper{
		VM: c.VM, step: 2, width: defaultYAMLWidth, foldAbove: math.MaxInt,
		anchors: map[ruby.Value]int{}, written: map[ruby.Value]bool{},
		converted: map[value.Value]ruby.Value{}, digests: map[value.Digest]bool{},
	}
	if c.Flag("canonical", false) || c.Flag("version", false) {
		c.CannotRun("this option of to_yaml is not supported")
	}
	if c.Flag("indentation", false) {
		if step := c.AsInt(c.Option("indentation")); step > 2 && step < 10 {
			d.step = step
		}
	}
	if c.Flag("line_width", false) {
		d.foldAbove = c.AsInt(c.Option("line_width"))
		if d.foldAbove < 0 {
			d.foldAbove = math.MaxInt
		}
		if d.foldAbove > 2*d.step {
			d.width = d.foldAbove
		}
	}
	d.findRepeats(document, new(int))
	if c.Flag("header", false) {
		d.write("%YAML 1.1\n")
	}
	d.write("---")
	d.node(document, -1, false)
	d.indent(0)
	if d.openEnded {
		d.write("...\n")
	}
	return c.ToS(c.FromValue(d.out.Value()))
}

// contents returns the items of an array, or the keys and values of a hash in turn.
func (d *yamlDumper) contents(v ruby.Value) (items []ruby.Value, isCollection bool) {
	switch v := v.(type) {
	case *ruby.Array:
		return v.Items, true
	case *ruby.Hash:
		for key, item := range v.All(d.VM) {
			items = append(items, key, item)
		}
		return items, true
	}
	return nil, false
}

// identity returns one Ruby object for all that were converted from the same Puppet array or hash.
func (d *yamlDumper) identity(v ruby.Value) ruby.Value {
	origin := d.Origin(v)
	if origin == nil {
		return v
	}
	if first := d.converted[origin]; first != nil {
		if first != v {
			d.NoteSeenTwice(origin)
			d.MarkUncacheable()
		}
		return first
	}
	d.converted[origin] = v
	// Equal collections may be one object on another node, which the key of a recording does not show.
	digest := value.DigestOf("", origin)
	if d.digests[digest] {
		d.MarkUncacheable()
	}
	d.digests[digest] = true
	return v
}

func (d *yamlDumper) findRepeats(v ruby.Value, count *int) {
	v = d.identity(v)
	items, isCollection := d.contents(v)
	if number, seen := d.anchors[v]; seen && number == 0 {
		*count++
		d.anchors[v] = *count
	} else if !seen && isCollection {
		d.anchors[v] = 0
		for _, item := range items {
			d.Nested(func() { d.findRepeats(item, count) })
		}
	}
}

func (d *yamlDumper) write(text string) {
	d.Spend(1 + len(text)/16)
	if d.secret {
		d.out.WriteString(value.SecretStr(text))
	} else {
		d.out.WriteText(text)
	}
	for _, r := range text {
		d.column++
		if r == '\n' {
			d.column = 0
		}
		d.spaced = r == '\n'
		d.fresh = r == '\n'
	}
}

// word writes text with a blank before it.
func (d *yamlDumper) word(text string) {
	if !d.spaced {
		d.write(" ")
		d.spaced = true
	}
	d.write(text)
}

// bullet writes the dash or the like after which a nested collection can start on the same line.
func (d *yamlDumper) bullet(text string, column int) {
	d.indent(column)
	d.write(text)
	d.fresh = true
}

func (d *yamlDumper) indent(column int) {
	if !d.fresh || d.column > column || d.column == column && !d.spaced {
		d.write("\n")
	}
	d.write(strings.Repeat(" ", column-d.column))
	d.spaced = true
	d.fresh = true
}

// node writes v inside a collection whose entries are at the column outer, which is -1 at the top.
func (d *yamlDumper) node(v ruby.Value, outer int, inMapping bool) {
	v = d.identity(v)
	items, isCollection := d.contents(v)
	if !isCollection {
		d.scalar(v, max(outer, 0)+d.step, false)
		return
	}
	number := d.anchors[v]
	if d.written[v] {
		d.word("*" + strconv.Itoa(number))
		return
	} else if number > 0 {
		d.written[v] = true
		d.word("&" + strconv.Itoa(number))
	}
	_, isArray := v.(*ruby.Array)
	column := outer + d.step
	if outer < 0 || isArray && inMapping && !d.fresh {
		column = max(outer, 0)
	}
	switch {
	case len(items) == 0 && isArray:
		d.word("[]")
	case len(items) == 0:
		d.word("{}")
	case isArray:
		for _, item := range items {
			d.bullet("-", column)
			d.Nested(func() { d.node(item, column, false) })
		}
	default:
		for i := 0; i < len(items); i += 2 {
			d.Nested(func() { d.entry(items[i], items[i+1], column) })
		}
	}
}

func (d *yamlDumper) entry(key, item ruby.Value, column int) {
	_, long := d.contents(key)
	if text, ok := key.(*ruby.String); ok {
		long = len(text.Text()) > maxSimpleKey || strings.ContainsAny(text.Text(), "\n\r\u0085\u2028\u2029")
	}
	if long {
		d.bullet("?", column)
		d.node(key, column, true)
		d.bullet(":", column)
	} else {
		d.indent(column)
		d.scalar(key, column+d.step, true)
		d.write(":")
	}
	d.node(item, column, true)
}
