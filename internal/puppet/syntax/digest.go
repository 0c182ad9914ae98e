package syntax

import (
	"crypto/sha256"
	"reflect"
	"sort"
	"strconv"
)

// Digest identifies what a file means to Puppet. Positions, comments, layout, quoting,
// redundant parentheses and the style of calls do not count.
func (f *File) Digest() [sha256.Size]byte { return sha256.Sum256(encodeFile(f).text) }

// Digest identifies what a node means to Puppet, as File.Digest does for a file.
func Digest(n Node) [sha256.Size]byte {
	var e encoding
	e.add(n)
	return sha256.Sum256(e.text)
}

// FirstDifference returns the line in each file at which their meanings first differ.
// It reports no difference exactly when their digests are equal.
func FirstDifference(a, b *File) (lineA, lineB int, differ bool) {
	x := encodeFile(a)
	y := encodeFile(b)
	common := 0
	for common < len(x.text) && common < len(y.text) && x.text[common] == y.text[common] {
		common++
	}
	if common == len(x.text) && common == len(y.text) {
		return 0, 0, false
	}
	return a.Line(x.sourceOffset(common)), b.Line(y.sourceOffset(common)), true
}

// encoding is a tree as unambiguous text, with the source offset that each stretch came from.
type encoding struct {
	text            []byte
	starts, offsets []int
}

func encodeFile(f *File) *encoding {
	e := new(encoding)
	e.mark(0)
	e.text = strconv.AppendBool(e.text, f.HasParams)
	each(f.Params, e.add)
	e.add(f.Body)
	return e
}

func (e *encoding) mark(offset int) {
	e.starts = append(e.starts, len(e.text))
	e.offsets = append(e.offsets, offset)
}

func (e *encoding) sourceOffset(at int) int { return e.offsets[sort.SearchInts(e.starts, at+1)-1] }

func (e *encoding) add(n Node) {
	e.mark(n.Range().Start)
	e.text = append(appendLabel(e.text, n), '(')
	Children(n, e.add)
	e.mark(max(n.Range().Start, n.Range().End-1))
	e.text = append(e.text, ')')
}

// appendLabel appends a node's type and every field that is neither a position nor a child.
func appendLabel(b []byte, n Node) []byte {
	b = append(b, reflect.TypeOf(n).Elem().Name()...)
	b = append(b, ' ')
	text, flag := label(n)
	b = append(strconv.AppendInt(b, int64(len(text)), 10), ':')
	return strconv.AppendBool(append(b, text...), flag)
}

func label(n Node) (text string, flag bool) {
	switch n := n.(type) {
	case *Bool:
		return "", n.Value
	case *Int:
		return strconv.FormatInt(n.Value, 10), false
	case *Float:
		return strconv.FormatFloat(n.Value, 'g', -1, 64), false
	case *String:
		return n.Value, false
	case *Text:
		return n.Value, false
	case *Name:
		return n.Value, false
	case *TypeName:
		return n.Value, false
	case *Variable:
		return n.Name, false
	case *Regex:
		return n.Pattern, false
	case *Heredoc:
		return n.Syntax, false
	case *Unary:
		return n.Op.String(), false
	case *Binary:
		return n.Op.String(), false
	case *Relationship:
		return n.Op.String(), false
	case *Call:
		return n.Name, false
	case *Param:
		if n.Rest {
			return "*" + n.Name, n.Default != nil
		}
		return n.Name, n.Default != nil
	case *If:
		return "", n.Unless
	case *Resource:
		return strconv.Itoa(int(n.Form)), false
	case *Attribute:
		return n.Name, n.Append
	case *Collector:
		return "", n.Exported
	case *Class:
		return n.Name + " " + n.Parent, false
	case *Define:
		return n.Name, false
	case *Plan:
		return n.Name, false
	case *Function:
		return n.Name, false
	case *TypeAlias:
		return n.Name, false
	}
	return "", false
}
