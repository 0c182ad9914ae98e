package datafile

import (
	"encoding/base64"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"puppet-impact/internal/base/value"
)

var (
	record = flag.Bool("record", false, "record the results in testdata/jruby*.txt again, from JRuby")
	seed   = flag.Uint64("seed", 1, "the seed of the generated YAML files")
	count  = flag.Int("files", 2000, "how many YAML files to generate")
)

// forEachServer runs a test with each server, and the name of its JRuby in the reference.
func forEachServer(t *testing.T, test func(t *testing.T, server Server, jruby string)) {
	t.Helper()
	for jruby, server := range map[string]Server{"jruby7": Server7, "jruby8": Server8} {
		t.Run(jruby, func(t *testing.T) { test(t, server, jruby) })
	}
}

func recordingOf(jruby string) string { return "testdata/" + jruby + ".txt" }

// describe writes a value so that equal text means the same type and the same bytes.
func describe(v value.Value) string {
	var parts []string
	switch v := v.(type) {
	case *value.String:
		var out strings.Builder
		for _, c := range []byte(v.Text) {
			if c < ' ' || c > '~' || c == '"' || c == '\\' {
				fmt.Fprintf(&out, `\x%02x`, c)
			} else {
				out.WriteByte(c)
			}
		}
		return `"` + out.String() + `"`
	case Symbol:
		return ":" + describe(value.Str(string(v)))
	case value.Float:
		if math.IsNaN(float64(v)) {
			return "nan"
		}
		return fmt.Sprintf("float(%016x)", math.Float64bits(float64(v)))
	case *value.Unknown:
		return "huge"
	case *value.Array:
		for _, item := range v.Items {
			parts = append(parts, describe(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *value.Hash:
		for _, entry := range v.Entries {
			parts = append(parts, describe(entry.Key)+": "+describe(entry.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	if v == value.Undef {
		return "null"
	}
	return value.Display(v)
}

func loadHere(server Server, text string) string {
	root, err := ParseYAML("f.yaml", text, server.HieraOptions())
	if err != nil {
		return "error"
	}
	return describe(root.Value)
}

// loadWith loads all texts in one run of a Ruby of the reference, and skips the test if that is not installed.
func loadWith(t *testing.T, ruby string, texts []string) []string {
	t.Helper()
	program := filepath.Join(os.Getenv("PUPPET_REFERENCE"), "bin", ruby)
	if _, err := os.Stat(program); err != nil || os.Getenv("PUPPET_REFERENCE") == "" {
		t.Skipf("needs %s: set PUPPET_REFERENCE to what scripts/install-reference installed", ruby)
	}
	var input strings.Builder
	for _, text := range texts {
		input.WriteString(base64.StdEncoding.EncodeToString([]byte(text)) + "\n")
	}
	command := exec.CommandContext(t.Context(), program, "testdata/load.rb")
	command.Stdin = strings.NewReader(input.String())
	command.Stderr = os.Stderr
	output, err := command.Output()
	results := strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	if err != nil || len(results) != len(texts) {
		t.Fatalf("%s gave %d results for %d texts: %v", ruby, len(results), len(texts), err)
	}
	return results
}

// recordedCase is a line of the recording: a text as a Go string, " => ", and its result.
type recordedCase struct {
	line         int
	text, result string
}

func readRecording(t *testing.T, recording string) (lines []string, cases []recordedCase) {
	t.Helper()
	content, err := os.ReadFile(recording)
	if err != nil {
		t.Fatal(err)
	}
	lines = strings.Split(string(content), "\n")
	for i, line := range lines {
		if line == "" || line[0] == '#' {
			continue
		}
		quoted, err := strconv.QuotedPrefix(line)
		if err != nil {
			t.Fatalf("%s:%d: %v", recording, i+1, err)
		}
		text, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		cases = append(cases, recordedCase{i, text, strings.TrimPrefix(line[len(quoted):], " => ")})
	}
	return lines, cases
}

func TestRecordingIsWhatJRubyGives(t *testing.T) {
	forEachServer(t, func(t *testing.T, _ Server, jruby string) {
		recording := recordingOf(jruby)
		lines, cases := readRecording(t, recording)
		var texts []string
		for _, c := range cases {
			texts = append(texts, c.text)
		}
		for i, result := range loadWith(t, jruby, texts) {
			c := cases[i]
			lines[c.line] = strconv.QuoteToASCII(c.text) + " => " + result
			if result != c.result && !*record {
				t.Errorf("%s:%d: JRuby gives %s; run with -record", recording, c.line+1, result)
			}
		}
		if *record {
			if err := os.WriteFile(recording, []byte(strings.Join(lines, "\n")), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestRecordedCases(t *testing.T) {
	forEachServer(t, func(t *testing.T, server Server, jruby string) {
		recording := recordingOf(jruby)
		_, cases := readRecording(t, recording)
		for _, c := range cases {
			if got := loadHere(server, c.text); got != c.result {
				t.Errorf("%s:%d: %q: got %s, want %s", recording, c.line+1, c.text, got, c.result)
			}
		}
	})
}

func generatedFiles() []string {
	g := generator{rand.New(rand.NewPCG(*seed, 0))}
	texts := make([]string, *count)
	for i := range texts {
		texts[i] = g.file()
	}
	return texts
}

func TestGeneratedFilesLoadAsInJRuby(t *testing.T) {
	forEachServer(t, func(t *testing.T, server Server, jruby string) {
		texts := generatedFiles()
		agreed := 0
		refused := 0
		for i, want := range loadWith(t, jruby, texts) {
			if want == "error" {
				refused++
			}
			// Puppet Server 7 takes U+0085 for a line end everywhere, which is a known difference.
			isKnown := server == Server7 && strings.Contains(texts[i], nextLine)
			switch got := loadHere(server, texts[i]); {
			case got == want:
				agreed++
			case !isKnown:
				t.Errorf("%q\n got %s\nwant %s", texts[i], got, want)
			}
		}
		t.Logf("%d of %d files agree; JRuby refuses %d", agreed, len(texts), refused)
	})
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF---\na: 1":      fmt.Sprint(ByteOrderMark, " 1:1"),
		"\uFEFF# note\na: 1":   "",
		"a: 1\n# caf\xe9":      fmt.Sprint(NotUTF8, " 2:6"),
		"a: &b::c 1":           fmt.Sprint(AnchorName, " 1:4"),
		"a: {b:}":              fmt.Sprint(BareColon, " 1:6"),
		"a: {b: , 'c':}":       "",
		`a: "\ud83d\ude00"`:    fmt.Sprint(Surrogate, " 1:5"),
		"a: [?b]":              fmt.Sprint(QuestionMark, " 1:5"),
		"a: |\n  \tb\n":        fmt.Sprint(TabInBlock, " 2:3"),
		"a: |\n  b\n  \tc\t\n": "",
	} {
		root, err := ParseYAML("f.yaml", text, Server8.HieraOptions())
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, w := range root.Warnings {
			got += fmt.Sprintf("%d %d:%d", w.Kind, w.Line, w.Column)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// The server stops at a length in characters, not in bytes. Other files, such as catalogs, may be longer.
func TestServersLimitOnLength(t *testing.T) {
	file := func(characters int) string {
		return strings.Repeat("- "+strings.Repeat("é", 1021)+"\n", characters/1024)
	}
	texts := []string{file(maxServerLength), file(maxServerLength + 1024)}
	if loadHere(Server8, texts[0]) == "error" || loadHere(Server8, texts[1]) != "error" {
		t.Error("only the longer file must fail")
	}
	if _, err := ParseYAML("f.yaml", texts[1], Options{}); err != nil {
		t.Error(err)
	}
}
