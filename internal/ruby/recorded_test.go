package ruby

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"puppet-impact/internal/ruby/parser"
)

var record = flag.Bool("record", false, "rewrite testdata with what real Ruby gives (needs PUPPET_REFERENCE)")

// A file in testdata/cases is a run of sources, each followed by a line with this mark and real Ruby's result.
// In erb.txt a source is a template, quoted as in Go.
const resultMark = "#=> "

type recordedCase struct {
	kind, written, source, want string
}

func readCases(t testing.TB, path string) []recordedCase {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []recordedCase
	c := recordedCase{}
	for line := range strings.Lines(string(data)) {
		want, done := strings.CutPrefix(line, resultMark)
		if !done {
			c.written += line
			continue
		}
		c.kind = strings.TrimSuffix(filepath.Base(path), ".txt")
		c.source = c.written
		c.want = strings.TrimSpace(want)
		if c.kind == "erb" {
			c.source, err = strconv.Unquote(strings.TrimSpace(c.written))
			if err != nil {
				t.Fatalf("%s: %v", c.written, err)
			}
		}
		cases = append(cases, c)
		c = recordedCase{}
	}
	return cases
}

func caseFiles(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/cases/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return paths
}

// outcome spells what a source does as the recordings do.
func outcome(kind, source string) string {
	parse := parser.Parse
	if kind == "erb" {
		parse = parser.ParseERB
	}
	file, err := parse(source)
	if syntax := (*parser.Error)(nil); errors.As(err, &syntax) && !syntax.Unsupported {
		return "raises SyntaxError"
	}
	var result string
	vm := New(nil)
	if err == nil {
		err = vm.Protect(func() { result = vm.Inspect(vm.Run(Compile("case.rb", file))).Text() })
	}
	if raised := (*Error)(nil); errors.As(err, &raised) {
		return "raises " + ClassOf(raised.Exception).Name()
	} else if err != nil {
		return "cannot run: " + err.Error()
	}
	return result
}

func realRuby(t *testing.T, input []byte, args ...string) []byte {
	cmd := exec.Command(filepath.Join(os.Getenv("PUPPET_REFERENCE"), "bin", "ruby8"), args...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = os.Stderr
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func recordCases(t *testing.T, path string) {
	cases := readCases(t, path)
	var sources [][2]string
	for _, c := range cases {
		sources = append(sources, [2]string{c.kind, c.source})
	}
	input, _ := json.Marshal(sources)
	var results []string
	if err := json.Unmarshal(realRuby(t, input, "testdata/record.rb"), &results); err != nil {
		t.Fatal(err)
	}
	var out []byte
	for i, c := range cases {
		out = append(out, c.written+resultMark+results[i]+"\n"...)
	}
	if err := os.WriteFile(path, out, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestRecorded(t *testing.T) {
	if *record {
		args := []string{"testdata/names.rb"}
		for _, c := range allCoreClasses() {
			args = append(args, c.name)
		}
		if err := os.WriteFile("names.txt", realRuby(t, nil, args...), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range caseFiles(t) {
		if *record {
			recordCases(t, path)
		}
		for _, c := range readCases(t, path) {
			if got := outcome(c.kind, c.source); got != c.want {
				t.Errorf("%s\n got %s\nwant %s", strings.TrimSpace(c.written), got, c.want)
			}
		}
	}
}
