package catjson

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/datafile"
)

// Extensions are those of the files that ReadFile takes.
var Extensions = []string{".json", ".pson", ".yaml", ".yml"}

// ReadFile reads a catalog that a user saved, in the format that its name suggests. The log lines that
// `puppet catalog compile` prints ahead of it are skipped.
func ReadFile(name string, data []byte) (*catalog.Catalog, error) {
	extension := strings.ToLower(path.Ext(name))
	if !slices.Contains(Extensions, extension) {
		return nil, fmt.Errorf("%s: a catalog's name ends in one of %s; save it with --render-as json", name, strings.Join(Extensions, ", "))
	}
	text, err := datafile.Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text = withoutLog(text)
	if extension == ".json" || extension == ".pson" {
		return unmarshal(name, withLatin1(text))
	}
	document, err := datafile.ParseYAML(name, text, datafile.Options{MarkSecrets: true, RubyObjects: true})
	if err != nil {
		return nil, err
	}
	return fromFile(name, document.Value)
}

// withLatin1 keeps apart the raw bytes that PSON can hold, all of which a JSON decoder would replace alike.
func withLatin1(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			r = rune(text[i])
		}
		out.WriteRune(r)
	}
	return out.String()
}

func withoutLog(text string) string {
	for {
		line, rest, _ := strings.Cut(text, "\n")
		level, _, _ := strings.Cut(line, ": ")
		if !strings.HasPrefix(line, "\x1b[") && !slices.Contains([]string{"Debug", "Info", "Notice", "Warning"}, level) {
			return text
		}
		text = rest
	}
}
