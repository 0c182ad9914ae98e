//go:build unix

package lsp

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.lsp.dev/protocol"
)

var benchRepo = flag.String("repo", "", "the `folder` of a control repo for BenchmarkSession; it is not written to")

// timings are the wall time and the CPU time of the whole process for each time that something was done.
type timings struct{ wall, cpu []time.Duration }

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (t *timings) measure(work func()) {
	started := time.Now()
	used := cpuTime()
	work()
	t.wall = append(t.wall, time.Since(started))
	t.cpu = append(t.cpu, cpuTime()-used)
}

func (t *timings) report(b *testing.B, name string, percentile int) {
	for clock, list := range map[string][]time.Duration{"wall": t.wall, "cpu": t.cpu} {
		slices.Sort(list)
		b.ReportMetric(list[(len(list)-1)*percentile/100].Seconds()*1000, fmt.Sprintf("%s-%s-ms", name, clock))
	}
}

// BenchmarkSession opens 20 manifests that include a class, picked with a fixed seed, and types 50 keystrokes in each.
// Half of those leave a syntax error. After each it waits for the diagnostics, and asks for a definition and a completion.
// It then types 20 new keys in each of 10 data files, with the same requests. Last it types 1,000 more in a manifest,
// and compares the live heap before and after.
//
//	go test ./internal/lsp -run - -bench Session -benchtime 1x -repo FOLDER
func BenchmarkSession(b *testing.B) {
	if *benchRepo == "" {
		b.Skip("name a control repo with -repo")
	}
	manifests := sample(b, "{modules,site,site-modules}/*/manifests/**/*.pp", 20, func(content string) bool {
		before, _, found := strings.Cut(content, " include ")
		return found && strings.HasSuffix(strings.TrimRight(before, " "), "\n")
	})
	for b.Loop() {
		var first, opening, keystroke, definition, completion timings
		var e *editor
		first.measure(func() {
			e = startEditor(b, *benchRepo)
			e.set(manifests[0], e.read(manifests[0]))
			e.marks(manifests[0])
		})
		typeIn := func(name string, keystrokes int) {
			original := e.read(name)
			for i := range keystrokes {
				typed := fmt.Sprintf(" $typed_%d = %s\n include ", i, []string{"1", "= 1"}[i%2])
				keystroke.measure(func() {
					e.set(name, strings.Replace(original, " include ", typed, 1))
					e.marks(name)
				})
				// The cursor is three letters into the name of the class.
				at := e.at(name, typed+"‸")
				at.Position.Character += 3
				definition.measure(func() {
					_, err := e.Definition(e.ctx, &protocol.DefinitionParams{TextDocumentPositionParams: at})
					must(b, err)
				})
				completion.measure(func() {
					_, err := e.Completion(e.ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})
					must(b, err)
				})
			}
			e.set(name, original)
			e.marks(name)
		}
		for _, name := range manifests {
			opening.measure(func() {
				e.set(name, e.read(name))
				e.marks(name)
			})
			typeIn(name, 50)
		}
		var data, keyDefinition, keyCompletion timings
		for _, name := range sample(b, "{data,hieradata}/**/*.yaml", 10, func(content string) bool { return strings.Contains(content, "::") }) {
			original := e.read(name)
			for i := range 20 {
				data.measure(func() {
					e.set(name, fmt.Sprintf("%s\ntyped_%d: 1\n", original, i))
					e.marks(name)
				})
				at := e.at(name, original+"\nty‸ped")
				keyCompletion.measure(func() {
					_, err := e.Completion(e.ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})
					must(b, err)
				})
				at = e.at(name, "::‸")
				keyDefinition.measure(func() {
					_, err := e.Definition(e.ctx, &protocol.DefinitionParams{TextDocumentPositionParams: at})
					must(b, err)
				})
			}
		}
		keyDefinition.report(b, "key-definition-p95", 95)
		keyCompletion.report(b, "key-completion-p95", 95)
		data.report(b, "data-keystroke-p95", 95)
		first.report(b, "first", 100)
		opening.report(b, "open-p95", 95)
		keystroke.report(b, "keystroke-p95", 95)
		definition.report(b, "definition-p95", 95)
		completion.report(b, "completion-p95", 95)
		before := settledHeap()
		typeIn(manifests[len(manifests)-1], 1000)
		b.ReportMetric(before/(1<<20), "heap-before-MiB")
		b.ReportMetric(settledHeap()/(1<<20), "heap-after-MiB")
	}
}

// settledHeap lets the checks that follow a pause in typing end first.
func settledHeap() float64 {
	time.Sleep(5 * time.Second)
	return liveHeap()
}

// sample picks some of the files that match a pattern and are wanted, the same ones each time.
func sample(b *testing.B, pattern string, count int, isWanted func(content string) bool) (names []string) {
	all, err := doublestar.Glob(os.DirFS(*benchRepo), pattern, doublestar.WithNoFollow())
	must(b, err)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	for _, name := range all {
		data, err := os.ReadFile(filepath.Join(*benchRepo, name))
		must(b, err)
		if isWanted(string(data)) {
			names = append(names, name)
		}
		if len(names) == count {
			break
		}
	}
	if len(names) == 0 {
		b.Fatalf("no file that suits matches %s", pattern)
	}
	return names
}
