package index

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/ruby/parser"
)

// DefinesFact reports whether some module, the repo's own or not, defines a fact or has a fact file that is named for it.
func (ix *Index) DefinesFact(name string) bool { return ix.facts()[strings.ToLower(name)] }

func (ix *Index) findFacts() map[string]bool {
	defined := map[string]bool{}
	for _, folder := range []string{"lib/facter", "facts.d"} {
		for _, module := range ix.Env.Homes(trace.Untracked, folder) {
			for _, file := range ix.FilesBelow(module.File(folder)) {
				// The file's own name is the best guess at a fact whose name is computed, or printed by a program.
				defined[strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))] = true
				for _, name := range FactsIn(ix.Blob(file)) {
					defined[name] = true
				}
			}
		}
	}
	return defined
}

// FactsIn returns, in lower case, the facts that a file in lib/facter or facts.d defines by name. blob may be nil.
func FactsIn(blob *files.Blob) (names []string) {
	switch {
	case blob == nil:
	case !strings.Contains("/"+blob.Path, "/facts.d/"):
		names = rubyFacts(blob)
	case HasDataExtension(blob.Path):
		for _, change := range datafile.Server8.Diff(nil, blob).Keys {
			names = append(names, change.Key)
		}
	default:
		for _, match := range externalFact().FindAllStringSubmatch(strings.TrimPrefix(blob.Text, "\ufeff"), -1) {
			names = append(names, match[1])
		}
	}
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	return names
}

// externalFact matches a "name=value" line of a text file, and the line of a script that prints one.
// The scripts are in any language, so no parser can serve.
var externalFact = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(?:(?:echo|printf|puts|print|Write-Output|Write-Host)[ (]+f?["']?)?([A-Za-z]\w*)=`)
})

// rubyFacts finds Facter.add(:name), also in a loop over a list of names that is written out.
func rubyFacts(blob *files.Blob) (names []string) {
	file, err := parsecache.Ruby.Of(blob)
	if err != nil {
		return nil
	}
	loopValues := map[string][]*parser.Node{}
	parser.Walk(file.Body, func(n *parser.Node) bool {
		if n.Kind != parser.Call || n.Receiver() == nil {
			return true
		}
		if block := n.Block(); n.Text == "each" && n.Receiver().Kind == parser.Array && block != nil && block.Kind == parser.Block {
			if params := block.Kids[0]; params != nil && len(params.Kids) > 0 {
				loopValues[params.Kids[0].Text] = n.Receiver().Kids
			}
		}
		if n.Receiver().Text != "Facter" || !slices.Contains([]string{"add", "define_fact"}, n.Text) || len(n.Args()) == 0 {
			return true
		}
		given := n.Args()[:1]
		if given[0].Kind == parser.Local {
			given = loopValues[given[0].Text]
		}
		for _, name := range given {
			if name.Kind == parser.Str || name.Kind == parser.Sym {
				names = append(names, name.Text)
			}
		}
		return true
	})
	return names
}
