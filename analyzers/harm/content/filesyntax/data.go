package filesyntax

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"
)

const byteOrderMark = "\uFEFF"

func checkJSON(text string) *Problem {
	text = strings.TrimPrefix(text, byteOrderMark)
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for count := 0; ; count++ {
		_, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) && count > 1 {
			return &Problem{Cause: "there is more than one value", MayBeDialect: true}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return jsonProblem(text, err)
		}
	}
}

func jsonProblem(text string, err error) *Problem {
	// Programs that take comments take trailing commas too, so a comment anywhere marks the dialect.
	problem := &Problem{MayBeDialect: hasJSONComment(text)}
	syntactic, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return problem
	}
	offset := min(int(syntactic.ByteOffset), len(text))
	problem.Line = lineOf(text, offset)
	rest := strings.TrimLeft(text[offset:], ", \t\r\n")
	isAtComma := strings.HasPrefix(text[offset:], ",") || strings.HasSuffix(strings.TrimSpace(text[:offset]), ",")
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		problem.Cause = "a bracket or a quote is left open"
	case isAtComma && strings.IndexAny(rest, "]}") == 0:
		problem.Cause = "a comma follows the last item"
	case strings.IndexAny(rest, "#/") == 0:
		problem.Cause = "JSON has no comments"
	}
	return problem
}

// hasJSONComment reports whether a text has // or /* outside its strings.
func hasJSONComment(text string) bool {
	inString := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '"':
			inString = !inString
		case text[i] == '\n':
			inString = false
		case !inString && (strings.HasPrefix(text[i:], "//") || strings.HasPrefix(text[i:], "/*")):
			// The slashes of an address that lacks its quotes are no comment.
			if i == 0 || text[i-1] != ':' {
				return true
			}
		}
	}
	return false
}

// checkYAML reads each document as a tree, so that tags of any program and repeated keys pass, and no alias is expanded.
func checkYAML(text string) *Problem {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if failure, ok := errors.AsType[*yaml.LoadError](err); ok {
			return &Problem{Line: failure.Mark.Line, MayBeDialect: strings.Contains(text, "{{") || strings.Contains(text, "{%")}
		}
		if err != nil {
			return &Problem{}
		}
	}
}

func checkTOML(text string) *Problem {
	var document map[string]any
	err := toml.Unmarshal([]byte(strings.TrimPrefix(text, byteOrderMark)), &document)
	if err == nil {
		return nil
	}
	problem := &Problem{}
	if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
		problem.Line, _ = failure.Position()
	}
	return problem
}
