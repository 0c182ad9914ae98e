package syntax

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// maxHeredocs bounds how deeply heredocs of Puppet code may hold more of them.
const maxHeredocs = 8

// CheckHeredoc reports whether text is valid in the syntax that its heredoc names. Parse has
// checked heredocs without interpolation; the others can be checked only when evaluated.
// Puppet knows json, base64, pp and epp, also after a "+", and accepts any text for other names.
func CheckHeredoc(syntax, text string) error { return checkHeredoc(syntax, text, 1) }

func checkHeredoc(syntax, text string, heredocs int) error {
	if heredocs > maxHeredocs {
		return fmt.Errorf("heredocs of Puppet code are nested more than %d deep", maxHeredocs)
	}
	valid := true
	switch syntax = strings.ToLower(syntax[strings.LastIndex(syntax, "+")+1:]); syntax {
	case "json":
		document := jsontext.Value(lenientJSON().ReplaceAllStringFunc(text, strictJSON))
		valid = document.IsValid(jsontext.AllowDuplicateNames(true))
	case "base64":
		_, err := base64.StdEncoding.Strict().DecodeString(strings.Join(strings.Fields(text), ""))
		valid = err == nil
	case "pp":
		_, errs := parse("", text, Manifest, heredocs)
		valid = len(errs) == 0
	case "epp":
		_, errs := parse("", text, Template, heredocs)
		valid = len(errs) == 0
	}
	if !valid {
		return errors.New("the text of this heredoc is not valid " + syntax)
	}
	return nil
}

// lenientJSON matches the places where Ruby accepts more than JSON: escapes in strings, and comments.
var lenientJSON = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\\x00-\x1f]|\\[^u\x00-\x1f]|\\u[[:xdigit:]]{4})*"|//.*\n|(?s:/\*.*?\*/)`)
})

func strictJSON(match string) string {
	if match[0] == '"' {
		return `""`
	}
	return " "
}

// regexProblem names a problem of structure for which Ruby refuses a pattern, and so Puppet the whole
// file. It returns "" if it sees none; patterns that may hold comments are not judged.
func regexProblem(pattern string) string {
	if strings.Contains(pattern, "(?") && strings.Contains(pattern, "#") {
		return ""
	}
	groups := 0
	atStart := true
	for i := 0; i < len(pattern); i++ {
		c := pattern[i]
		switch {
		case c == '\\':
			i++
		case c == '[':
			length, problem := characterClass(pattern[i:])
			if problem != "" {
				return problem
			}
			i += length - 1
		case c == '(':
			groups++
			if strings.HasPrefix(pattern[i:], "(?") {
				i++
				c = '?'
			}
		case c == ')':
			groups--
			if groups < 0 {
				return "a ')' that closes no group"
			}
		case atStart && (c == '*' || c == '+' || c == '?'):
			return "a '" + string(c) + "' with nothing to repeat"
		}
		atStart = c == '(' || c == '|'
	}
	if groups > 0 {
		return "a '(' that is never closed"
	}
	return ""
}

// characterClass returns the length of the class, with any nested in it, that starts text.
func characterClass(text string) (length int, problem string) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			// No letter or digit of an escape such as \x7f starts a range.
			for i++; i+1 < len(text) && isWordByte(text[i+1]); i++ {
			}
		case c == '[':
			depth++
			rest := strings.TrimPrefix(strings.TrimPrefix(text[i+1:], "^"), "]")
			i = len(text) - len(rest) - 1
		case c == ']':
			depth--
			if depth == 0 {
				return i + 1, ""
			}
		case isWordByte(c) && i+2 < len(text) && text[i+1] == '-' && isWordByte(text[i+2]):
			if i += 2; text[i] < c {
				return 0, "a range that ends before it starts"
			}
		}
	}
	return 0, "a '[' that is never closed"
}
