package filesyntax

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

func checkXML(text string) *Problem {
	if strings.Contains(text, "\x00") {
		return nil // UTF-16
	}
	decoder := xml.NewDecoder(strings.NewReader(asVersion10(strings.TrimPrefix(text, byteOrderMark))))
	// Markup is ASCII in any encoding that is left, and Latin-1 takes every byte.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) {
		return charmap.ISO8859_1.NewDecoder().Reader(input), nil
	}
	var document xmlDocument
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			line, _ = decoder.InputPos()
			// A document type may define entities, which the decoder does not learn.
			return &Problem{Line: line, MayBeDialect: document.hasType && strings.Contains(lineAt(text, line), "&")}
		}
		if problem := document.take(token); problem != nil {
			problem.Line = line
			return problem
		}
	}
}

// asVersion10 relabels XML 1.1, which Jenkins writes and the decoder refuses.
func asVersion10(text string) string {
	declaration, rest, found := strings.Cut(text, "?>")
	if !found || !strings.HasPrefix(declaration, "<?xml") {
		return text
	}
	return strings.Replace(declaration, "1.1", "1.0", 1) + "?>" + rest
}

// xmlDocument makes the checks of a whole document, which the decoder leaves out.
type xmlDocument struct {
	tokens, depth, roots int
	hasType              bool
}

func (d *xmlDocument) take(token xml.Token) *Problem {
	d.tokens++
	switch token := token.(type) {
	case xml.Directive:
		d.hasType = true
	case xml.ProcInst:
		if token.Target == "xml" && d.tokens > 1 {
			return &Problem{Cause: "something comes before the <?xml declaration"}
		}
	case xml.CharData:
		if d.depth == 0 && len(bytes.TrimSpace(token)) > 0 {
			return &Problem{Cause: "there is text outside the root element"}
		}
	case xml.EndElement:
		d.depth--
	case xml.StartElement:
		return d.enter(token)
	}
	return nil
}

func (d *xmlDocument) enter(element xml.StartElement) *Problem {
	if d.depth == 0 {
		d.roots++
	}
	d.depth++
	if d.roots > 1 {
		// A file that another one includes may have several.
		return &Problem{Cause: "there is a second root element", MayBeDialect: true}
	}
	seen := map[xml.Name]bool{}
	for _, attribute := range element.Attr {
		if seen[attribute.Name] {
			return &Problem{Cause: "an element has one attribute twice"}
		}
		seen[attribute.Name] = true
	}
	return nil
}
