package analyzers

import (
	"slices"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/secret"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
)

// dataScalar is a key or a value as it is written in a data file.
type dataScalar struct {
	*datafile.Node
	// name is what the value stands under. isKey is set instead for a key.
	name  string
	isKey bool
}

// dataSecrets returns the sorted spans of a YAML or JSON file that are secret, judged within the file.
func (p *page) dataSecrets() []syntax.Span {
	text := p.repo.Text(p.path)
	lineStarts := []int{0}
	for _, line := range p.lines {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line)+1)
	}
	root, err := datafile.ParseYAML(p.path, text, datafile.Options{MarkSecrets: true, RubyObjects: true})
	if err != nil {
		return p.suspectLines(lineStarts)
	}
	offsetOf := func(s dataScalar) int {
		return min(lineStarts[min(max(s.Line, 1), len(p.lines))-1]+max(s.Column, 1)-1, len(text))
	}
	scalars := appendScalars(nil, root, "")
	var spans []syntax.Span
	for i, scalar := range scalars {
		start := offsetOf(scalar)
		end := len(text)
		if i+1 < len(scalars) {
			end = max(offsetOf(scalars[i+1]), start)
		}
		for _, span := range locate(secretPieces(scalar), text[start:end]) {
			spans = append(spans, syntax.Span{Start: start + span.Start, End: start + span.End})
		}
	}
	return spans
}

// appendScalars lists the scalars below a node in the order of the file. An alias is judged at its anchor.
func appendScalars(list []dataScalar, n *datafile.Node, name string) []dataScalar {
	switch {
	case n == nil || n.Alias != nil:
	case n.Style == datafile.Sequence:
		for _, item := range n.Items {
			list = appendScalars(list, item, name)
		}
	case n.Style == datafile.Mapping:
		for _, pair := range n.Written {
			list = append(list, dataScalar{Node: pair.Key, isKey: true})
			name := pair.Key.Text
			if label := n.Field("name"); name == "value" && label != nil {
				name = label.Text
			}
			list = appendScalars(list, pair.Value, name)
		}
	default:
		list = append(list, dataScalar{Node: n, name: name})
	}
	return list
}

// secretPieces returns the secret texts of a scalar, one for each line. The interpolations in a secret are left
// out, since an error about one cannot be fixed without its name.
func secretPieces(s dataScalar) (pieces []string) {
	if s.isKey || s.Value == value.Undef {
		return nil
	}
	spans := secret.Find(s.Text)
	if (s.Secret || secret.IsName(s.name)) && !secret.IsHarmless(s.Text) {
		spans = nil
		done := 0
		for token := range hierasim.Tokens(s.Text) {
			spans = append(spans, secret.Span{Start: done, End: token.Start})
			done = token.End
		}
		spans = append(spans, secret.Span{Start: done, End: len(s.Text)})
	}
	for _, span := range spans {
		pieces = append(pieces, strings.Split(s.Text[span.Start:span.End], "\n")...)
	}
	return slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" })
}

// locate finds the pieces of a scalar, in order, in its source. If escapes or folded lines hide one, all the
// source from there on is taken for it.
func locate(pieces []string, source string) (spans []syntax.Span) {
	done := 0
	for _, piece := range pieces {
		i := strings.Index(source[done:], piece)
		if i < 0 {
			return append(spans, syntax.Span{Start: done, End: len(strings.TrimRight(source, " \t\r\n"))})
		}
		spans = append(spans, syntax.Span{Start: done + i, End: done + i + len(piece)})
		done += i + len(piece)
	}
	return spans
}

// suspectLines replaces dataSecrets for a file that does not parse. From a line with a secret word on, it takes
// every value for secret, up to the next line that starts a top-level key.
func (p *page) suspectLines(lineStarts []int) (spans []syntax.Span) {
	suspect := false
	for i, line := range p.lines {
		startsKey := line != "" && !strings.ContainsAny(line[:1], " \t-#\r") && keyLength(line) > 0
		suspect = suspect && !startsKey || hasSecretWord(line) || strings.Contains(line, "PRIVATE KEY")
		if suspect {
			spans = append(spans, syntax.Span{Start: lineStarts[i] + keyLength(line), End: lineStarts[i] + len(line)})
		}
	}
	return spans
}

// keyLength returns the length of the key that starts a line of data, with its colon and blank, or 0.
func keyLength(line string) int {
	key, _, found := strings.Cut(strings.TrimSuffix(line, "\r")+" ", ": ")
	if !found || strings.Contains(strings.TrimLeft(key, " \t-"), " ") {
		return 0
	}
	return min(len(key)+len(": "), len(line))
}
