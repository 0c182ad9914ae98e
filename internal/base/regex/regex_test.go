package regex

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

type recording struct {
	Texts []string
	Cases []struct {
		Source, Escaped string
		Invalid         bool
		Matches         []string
	}
}

func recorded(t testing.TB) (r recording) {
	data, err := os.ReadFile("testdata/recorded.json")
	if err == nil {
		err = json.Unmarshal(data, &r, json.MatchCaseInsensitiveNames(true))
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// scan spells every match as testdata/record.rb does.
func scan(find func(string, int) ([]int, error), text string) string {
	var all []string
	for from := 0; from <= len(text); {
		found, err := find(text, from)
		if err != nil {
			return err.Error()
		}
		if found == nil {
			break
		}
		offsets := make([]string, len(found))
		for i, offset := range found {
			offsets[i] = strconv.Itoa(offset)
		}
		all = append(all, strings.Join(offsets, ","))
		from = found[1]
		if found[0] == found[1] {
			_, size := utf8.DecodeRuneInString(text[from:])
			from += max(size, 1)
		}
	}
	return strings.Join(all, " ")
}

func TestAgreesWithRuby(t *testing.T) {
	ruby := recorded(t)
	for _, c := range ruby.Cases {
		if got := Escape(c.Source); got != c.Escaped {
			t.Errorf("Escape(%q) = %q, Ruby gives %q", c.Source, got, c.Escaped)
		}
		r, err := Compile(c.Source, 0)
		if (err != nil) != c.Invalid {
			t.Errorf("/%s/: error %v, invalid in Ruby: %t", c.Source, err, c.Invalid)
		}
		if err != nil {
			continue
		}
		for i, want := range c.Matches {
			text := ruby.Texts[i]
			matched, _ := r.Match(text)
			if got, slow := scan(r.Find, text), scan(r.findBacktracking, text); got != want || slow != want || matched != (want != "") {
				t.Errorf("/%s/ on %q: found %q, by backtracking %q, matched %t; Ruby finds %q", c.Source, text, got, slow, matched, want)
				break
			}
		}
	}
}

func TestValidButUnsupported(t *testing.T) {
	for _, source := range []string{`(?~ab)`, `\X`, `(?<p>\((?:\g<p>)?\))`, `\p{Age=6.0}`} {
		r, err := Compile(source, 0)
		if err != nil {
			t.Fatalf("/%s/: %v", source, err)
		}
		if _, err := r.Match("a"); !errors.Is(err, ErrUnsupported) {
			t.Errorf("/%s/: got %v, want ErrUnsupported", source, err)
		}
	}
}

func TestRefusesDeepNesting(t *testing.T) {
	for _, source := range []string{strings.Repeat("(", 1e5), strings.Repeat("[", 1e4), "a" + strings.Repeat("{1}", 1e4)} {
		if _, err := Compile(source, 0); err == nil || !strings.Contains(err.Error(), "depth") {
			t.Errorf("%.10s...: got %v", source, err)
		}
	}
}

func FuzzEnginesAgree(f *testing.F) {
	for _, c := range recorded(f).Cases {
		f.Add(c.Source, "ab a\nb\n")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		r, err := Compile(source, 0)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		if got, slow := scan(r.Find, text), scan(r.findBacktracking, text); got != slow && slow != ErrTimeout.Error() {
			t.Errorf("/%s/ on %q: found %q, by backtracking %q", source, text, got, slow)
		}
	})
}
