package syntax

import (
	"bytes"
	"encoding/hex"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

var update = flag.Bool("update", false, "record the trees of testdata/*.cases from real Puppet")

// sample is one manifest or template.
type sample struct {
	name, text string
	dialect    Dialect
}

func (s sample) parse() (*File, error) {
	return strict(Recover(s.name, s.text, s.dialect))
}

// tree returns the sample's tree in the notation of testdata/trees.rb, or "refused".
func (s sample) tree() string {
	f, err := s.parse()
	if err != nil || f.StrictError() != nil {
		return "refused"
	}
	var b strings.Builder
	for _, param := range f.Params {
		writeTree(&b, param)
		b.WriteByte(' ')
	}
	writeTree(&b, f.Body)
	return b.String()
}

func writeTree(b *strings.Builder, n Node) {
	b.WriteString("(" + reflect.TypeOf(n).Elem().Name())
	text, flag := label(n)
	if f, ok := n.(*Float); ok {
		text = fmt.Sprintf("%016x", math.Float64bits(f.Value))
	}
	if flag {
		b.WriteByte('!')
	}
	if text != "" {
		b.WriteByte(' ')
	}
	for _, c := range []byte(text) {
		if c < '!' || c > '~' || strings.IndexByte("%()", c) >= 0 {
			fmt.Fprintf(b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	Children(n, func(child Node) {
		b.WriteByte(' ')
		writeTree(b, child)
	})
	if n, ok := n.(*If); ok && n.Else == nil {
		b.WriteString(" (Block)")
	}
	b.WriteByte(')')
}

var visibleBytes = strings.NewReplacer("¶", "\n", "␍", "\r", "→", "\t", "␣", "\u00a0", "‹BOM›", "\ufeff", "‹E9›", "\xe9")

// readCases reads a file that has one case a line, each followed by an indented line with Puppet's tree.
func readCases(tb testing.TB, path string) (samples []sample, recorded []string) {
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, "\r\n")
		if tree, ok := strings.CutPrefix(line, "\t"); ok {
			recorded = append(recorded, tree)
		} else {
			samples = append(samples, sample{line, visibleBytes.Replace(line), caseDialects[filepath.Base(path)]})
		}
	}
	return samples, recorded
}

var caseFiles = []string{"testdata/manifests.cases", "testdata/templates.cases", "testdata/plans.cases"}

var caseDialects = map[string]Dialect{"templates.cases": Template, "plans.cases": BoltPlan}

func TestRecordedCases(t *testing.T) {
	for _, path := range caseFiles {
		samples, recorded := readCases(t, path)
		compareTrees(t, samples, recorded, sample.tree)
	}
}

func compareTrees(t *testing.T, samples []sample, want []string, tree func(sample) string) {
	t.Helper()
	if len(samples) != len(want) {
		t.Fatalf("%d cases but %d trees", len(samples), len(want))
	}
	for i, s := range samples {
		if got := tree(s); got != want[i] {
			_, err := s.parse()
			t.Errorf("%s\n   got %.400s (%v)\nPuppet %.400s", s.name, got, err, want[i])
		}
	}
}

func referenceDir(tb testing.TB) string {
	dir := os.Getenv("PUPPET_REFERENCE")
	if dir == "" {
		tb.Skip("PUPPET_REFERENCE is not set")
	}
	return dir
}

func puppetTrees(t *testing.T, samples []sample) []string {
	type source struct {
		Template bool   `json:"template"`
		Plan     bool   `json:"plan"`
		Hex      string `json:"hex"`
	}
	var sources []source
	for _, s := range samples {
		sources = append(sources, source{s.dialect == Template, s.dialect == BoltPlan, hex.EncodeToString([]byte(s.text))})
	}
	input, err := json.Marshal(sources)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(filepath.Join(referenceDir(t), "bin", "ruby8"), "testdata/trees.rb")
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var trees []string
	if err := json.Unmarshal(output, &trees); err != nil {
		t.Fatal(err)
	}
	return trees
}

func TestRecordingsHold(t *testing.T) {
	for _, path := range caseFiles {
		samples, recorded := readCases(t, path)
		trees := puppetTrees(t, samples)
		var text strings.Builder
		for i, s := range samples {
			fmt.Fprintf(&text, "%s\n\t%s\n", s.name, trees[i])
		}
		if *update {
			if err := os.WriteFile(path, []byte(text.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if !reflect.DeepEqual(trees, recorded) {
			t.Errorf("%s is not what Puppet gives: run this test with -update", path)
		}
	}
}

// moduleSamples returns the distinct manifests and templates of the reference's modules.
func moduleSamples(tb testing.TB) []sample {
	var samples []sample
	seen := map[string]bool{}
	for _, dir := range []string{"modules8", "modules7"} {
		root := os.DirFS(filepath.Join(referenceDir(tb), dir))
		err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
			ext := filepath.Ext(path)
			if err != nil || !entry.Type().IsRegular() || ext != ".pp" && ext != ".epp" {
				return err
			}
			text, err := fs.ReadFile(root, path)
			if key := ext + string(text); !seen[key] {
				seen[key] = true
				samples = append(samples, sample{dir + "/" + path, string(text), DialectOf(path, string(text))})
			}
			return err
		})
		if err != nil {
			tb.Fatal(err)
		}
	}
	return samples
}

func TestModulesParseAsInPuppet(t *testing.T) {
	samples := moduleSamples(t)
	compareTrees(t, samples, puppetTrees(t, samples), sample.tree)
	t.Logf("compared %d distinct files", len(samples))
}

func BenchmarkParseModules(b *testing.B) {
	samples := moduleSamples(b)
	size := 0
	for _, s := range samples {
		size += len(s.text)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, s := range samples {
			_, _ = s.parse()
		}
	}
}
