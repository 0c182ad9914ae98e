package hiera

import (
	"fmt"
	"strings"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var duplicateKey = analyzers.New(analyzers.Doc{
	ID:       "hiera/duplicate-key",
	Severity: rules.Warning,
	Summary:  "A hash in a data file has the same key twice",
	Why: `The last value replaces the earlier ones without a word; lists and hashes are not merged. In Ruby's YAML a merge
key (<<) also replaces the keys written above it, so put it first. Where a one-line key is repeated with the same value,
the
finding is only a note, and --fix removes the repeat.`,
	Bad: `
-- data/common.yaml --
app::admins: [ann, bob]
app::admins: [cy]`,
	Good: `
-- data/common.yaml --
app::admins: [ann, bob, cy]`,
}, func(pass *analyzers.Pass) {
	for _, f := range inScope.Of(pass).files {
		index.Mappings(f.Root(), func(n *datafile.Node) { reportDuplicates(pass, f, n) })
	}
}, inScope)

func reportDuplicates(pass *analyzers.Pass, f *index.DataFile, n *datafile.Node) {
	var places value.HashBuilder
	find := func(pair datafile.Pair) (earlier datafile.Pair, ok bool) {
		place, ok := places.Get(keyOf(pair)).(value.Int)
		return n.Written[place], ok
	}
	for i, pair := range n.Written {
		if !pair.IsMerge() {
			if earlier, ok := find(pair); ok {
				pass.Report(repeated(pass, f, n, earlier, pair))
			}
			places.Set(keyOf(pair), value.Int(i))
			continue
		}
		for _, from := range append([]*datafile.Node{pair.Value}, pair.Value.Items...) {
			for _, merged := range from.Pairs {
				if earlier, ok := find(merged); ok && !value.Identical(earlier.Value.Value, merged.Value.Value) {
					pass.Report(analyzers.Finding{
						At: f.At(pair.Key), Key: keyName(n, earlier), Remedy: "move the << above the keys that should win",
						Message: fmt.Sprintf("this << replaces %s of line %d, so the value there is lost", keyName(n, earlier), earlier.Key.Line),
					})
				}
			}
		}
	}
}

func keyOf(pair datafile.Pair) value.Value {
	if name, ok := pair.Name(); ok {
		return value.Str(name)
	}
	return pair.Key.Value
}

// keyName leaves out the keys of a secret hash, which may be tokens.
func keyName(mapping *datafile.Node, pair datafile.Pair) string {
	if mapping.Secret || pair.Key.Text == "" {
		return "a key"
	}
	return pair.Key.Text
}

func repeated(pass *analyzers.Pass, f *index.DataFile, mapping *datafile.Node, earlier, pair datafile.Pair) analyzers.Finding {
	name := keyName(mapping, pair)
	finding := analyzers.Finding{
		At: f.At(pair.Key), Key: name, Remedy: "join the two, or remove one",
		Message: fmt.Sprintf("%s is set again, so its value on line %d is lost", name, earlier.Key.Line),
		Related: f.At(earlier.Key).Related("set first here"),
	}
	if value.Identical(earlier.Value.Value, pair.Value.Value) {
		finding.Message = fmt.Sprintf("%s repeats line %d, so an edit there would be lost", name, earlier.Key.Line)
		finding.Remedy = "remove one"
		finding.Severity = rules.Note
		finding.SafeFix = true
		finding.Fixes = removeLine(pass, f, pair.Key.Line)
	}
	return finding
}

// Proving a fix parses the file again, which a huge file with many repeats cannot afford.
const maxFixedSize = 64 << 10

// removeLine offers to remove a line without a comment, if the file then reads the same.
func removeLine(pass *analyzers.Pass, f *index.DataFile, number int) []analysis.SuggestedFix {
	text := pass.Text(f.Path)
	if f.Err() != nil || len(text) > maxFixedSize {
		return nil
	}
	lines := strings.SplitAfter(text, "\n")
	if number >= len(lines) || strings.Contains(lines[number-1], "#") {
		return nil
	}
	shorter := strings.Join(lines[:number-1], "") + strings.Join(lines[number:], "")
	root, err := datafile.Parse(f.Path, shorter, pass.Env.Server().HieraOptions())
	if err != nil || !value.Identical(root.Value, f.Root().Value) {
		return nil
	}
	return pass.AtLine(f.Path, number, 1).Through(len(lines[number-1])).Replace("", "Remove the repeat")
}
