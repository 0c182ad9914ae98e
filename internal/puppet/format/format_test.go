package format_test

import (
	"errors"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/puppet/format"
	"puppet-impact/internal/puppet/syntax"
)

var update = flag.Bool("update", false, "write testdata/*.golden")

func read(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func mustFormat(t *testing.T, name, text string) string {
	t.Helper()
	formatted, err := format.Source(name, text)
	if err != nil {
		t.Fatalf("%v, for:\n%s", err, text)
	}
	return formatted
}

func TestLayout(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.pp")
	for _, name := range names {
		text := read(t, name)
		got := mustFormat(t, name, text)
		golden := strings.TrimSuffix(name, ".pp") + ".golden"
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(read(t, golden), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		toCRLF := strings.NewReplacer("\n", "\r\n").Replace
		if diff := cmp.Diff(toCRLF(got), mustFormat(t, name, toCRLF(text))); diff != "" {
			t.Errorf("%s with CRLF (-want +got):\n%s", name, diff)
		}
	}
}

func TestEmptyFiles(t *testing.T) {
	for text, want := range map[string]string{"": "", " \n\n": "", "\n # a": "# a\n"} {
		if got := mustFormat(t, "", text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestRefusesWhatPuppetRefuses(t *testing.T) {
	for _, text := range []string{"file { 'a'", "\ufeffinclude a\n", "class a ($name) {}"} {
		_, err := format.Source("a.pp", text)
		if _, ok := errors.AsType[*syntax.Error](err); !ok {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

// samples returns this package's manifests, the valid ones among the parser's cases, and those of the test estate.
func samples(tb testing.TB) []string {
	var texts []string
	for _, root := range []string{"testdata", "../../../testdata/estate"} {
		err := filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
			if filepath.Ext(name) == ".pp" {
				texts = append(texts, read(tb, name))
			}
			return err
		})
		if err != nil {
			tb.Fatal(err)
		}
	}
	for _, name := range []string{"manifests.cases", "plans.cases"} {
		visible := strings.NewReplacer("¶", "\n", "␍", "\r", "→", "\t", "␣", "\u00a0")
		for line := range strings.SplitSeq(read(tb, "../syntax/testdata/"+name), "\n") {
			texts = append(texts, visible.Replace(line))
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return digest(text) == nil })
}

// digest returns nil for a text that does not parse.
func digest(text string) []byte {
	file, errs := syntax.Recover("", text, syntax.DialectOf("", text))
	if len(errs) > 0 {
		return nil
	}
	sum := file.Digest()
	return sum[:]
}

// scramble replaces the white space between the tokens of each line with some of the fillers. It
// leaves alone the space that tells an array from an index, and the line on which a heredoc ends.
func scramble(text string, random *rand.Rand, fillers ...string) string {
	var out strings.Builder
	previous := syntax.TokenNewline
	for _, token := range syntax.Tokens(text, syntax.DialectOf("", text)) {
		piece := text[token.Start:token.End]
		filler := fillers[random.IntN(len(fillers))]
		switch {
		case token.Kind == syntax.TokenSpace:
			continue
		case token.Kind == syntax.TokenBracket, token.Kind == syntax.TokenHeredocText, previous == syntax.TokenHeredocText:
			filler = ""
		case token.Start > 0 && filler == "" && text[token.Start-1] <= ' ' && !isDelimiter(previous) && !isDelimiter(token.Kind):
			filler = " "
		case token.Kind == syntax.TokenSpacedBracket:
			filler += " "
		}
		out.WriteString(filler + piece)
		previous = token.Kind
	}
	return out.String()
}

func isDelimiter(k syntax.Kind) bool {
	return k == syntax.TokenComma || k == syntax.TokenNewline || k.Nesting() != 0 && k != syntax.TokenSpacedBracket
}

func TestLayoutWithinLinesDoesNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	tried := 0
	for _, text := range samples(t) {
		want := mustFormat(t, "", text)
		for range 3 {
			scrambled := scramble(text, random, "", "", " ", "   ", "\t")
			if !slices.Equal(digest(scrambled), digest(text)) {
				continue
			}
			tried++
			if diff := cmp.Diff(want, mustFormat(t, "", scrambled)); diff != "" {
				t.Fatalf("for:\n%s\n(-want +got):\n%s", scrambled, diff)
			}
		}
	}
	if tried < 1000 {
		t.Errorf("only %d scrambled texts kept their meaning", tried)
	}
}

// Wherever line breaks and comments are, the meaning and the comments are kept, and a second run changes nothing.
func TestAnyLineBreaks(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, text := range samples(t) {
		for range 6 {
			scrambled := scramble(text, random, " ", " ", " ", " ", " ", " ", "\n", "\n\n", " # a\n", " /* b */ ")
			if digest(scrambled) == nil {
				continue
			}
			once := mustFormat(t, "", scrambled)
			if diff := cmp.Diff(once, mustFormat(t, "", once)); diff != "" {
				t.Fatalf("for:\n%s\na second run changes (-first +second):\n%s", scrambled, diff)
			}
			if diff := cmp.Diff(comments(scrambled), comments(once)); diff != "" {
				t.Fatalf("for:\n%s\nthe comments differ:\n%s", scrambled, diff)
			}
		}
	}
}

func comments(text string) []string {
	var found []string
	for _, token := range syntax.Tokens(text, syntax.Manifest) {
		if token.Kind == syntax.TokenComment {
			found = append(found, strings.TrimSpace(text[token.Start:token.End]))
		}
	}
	return found
}

func BenchmarkSource(b *testing.B) {
	texts := samples(b)
	for b.Loop() {
		for _, text := range texts {
			_, _ = format.Source("", text)
		}
	}
}
