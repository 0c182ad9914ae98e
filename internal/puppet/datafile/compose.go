package datafile

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The library follows the YAML standard more closely than Psych does. This file closes the gaps that
// files written by hand fall into. Each case costs another parse, so their number is bounded.
const maxReparses = 50

func load(text string) (*yaml.Node, error) {
	var document yaml.Node
	loader, err := yaml.NewLoader(strings.NewReader(text))
	if err == nil {
		err = loader.Load(&document)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return &document, err
}

// compose returns the first document and, where dropsRest lets it end early, the first line that is ignored.
func compose(name, text string, dropsRest bool) (document *yaml.Node, ignored int, err error) {
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		text = "%YAML 1.1" + rest
	}
	for attempt := 0; ; attempt++ {
		if document, err = load(text); err == nil {
			return document, cmp.Or(ignored, secondDocument(text, document)), nil
		}
		failure, offset := syntaxError(name, text, err)
		switch {
		case attempt == maxReparses || offset == 0 || offset >= len(text):
			return nil, 0, failure
		case text[offset] == '#' && text[offset-1] != ' ':
			// Psych takes 'text'#note for a value and a comment.
			text = text[:offset] + " " + text[offset:]
		case dropsRest && strings.HasSuffix(failure.Cause, "<document start>"):
			// A line that is indented less than the first ends the document, and Psych reads no further.
			text = text[:offset]
			ignored = failure.Line
		default:
			return nil, 0, failure
		}
	}
}

// secondDocument returns the line of a --- that has more data after it, or 0.
func secondDocument(text string, first *yaml.Node) int {
	if len(first.Content) == 0 || !strings.Contains(text, "\n---") {
		return 0
	}
	number := 0
	marker := 0
	for line := range strings.Lines(text) {
		number++
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0][0] == '#' || number <= first.Content[0].Line:
		case words[0] == "---" && line[0] == '-':
			marker = cmp.Or(marker, number)
		case marker > 0 && words[0] != "...":
			return marker
		}
	}
	return 0
}

// refuseTabs finds a tab at the start of a blank line or a comment. Psych takes one only inside
// quotes or brackets, which is where the text before it does not parse.
func refuseTabs(name, text string) error {
	offset := 0
	number := 1
	attempts := 0
	for line := range strings.Lines(text) {
		if line[0] == '\t' && attempts < maxReparses {
			attempts++
			if _, err := load(text[:offset]); err == nil {
				return &Error{File: name, Line: number, Column: 1, Cause: "not valid YAML: a line starts with a tab; use spaces", Syntax: true}
			}
		}
		offset = offset + len(line)
		number = number + 1
	}
	return nil
}

func syntaxError(name, text string, err error) (failure *Error, offset int) {
	failure = &Error{File: name, Line: 1, Column: 1, Cause: "not valid YAML", Syntax: true}
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return failure, 0
	}
	at := cursor{text: text}
	if fault.Mark.Line > 0 {
		at.seek(fault.Mark.Line, fault.Mark.Column)
	}
	failure.Line, failure.Column = at.advance(max(at.offset, readerOffset(fault)))
	switch message := fault.Message; {
	case strings.HasPrefix(message, "unknown anchor"):
		failure.Cause += ": an alias without an anchor; a value that starts with * needs quotes"
	case strings.Contains(message, "YAML tag"), strings.Contains(message, "`"):
		failure.Cause += ": a malformed tag; a value that starts with ! needs quotes"
	case strings.Contains(message, "exceeded max depth"):
		failure.Cause = tooDeep
		failure.Limit = true
	case strings.Contains(text, ":\u00a0"):
		failure.Cause += ": " + message + "; look for a no-break space after a colon, which the file has"
	case strings.HasPrefix(text[at.offset:], "```"):
		failure.Cause += ": a Markdown fence; remove the line"
	case strings.HasPrefix(text[at.offset:], "\t"):
		failure.Cause += ": a tab in the indentation; use spaces"
	case strings.HasPrefix(text[at.offset:], "%{"):
		failure.Cause += ": a value that starts with % needs quotes"
	default:
		failure.Cause += ": " + strings.TrimSpace(fault.ContextMsg+" "+message)
	}
	return failure, at.offset
}

// readerOffset is where a bad byte lies. Such errors carry no line.
func readerOffset(fault *yaml.LoadError) int {
	if fault.Stage == yaml.ReaderStage {
		return fault.Mark.Index
	}
	return 0
}
