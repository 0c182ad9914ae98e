package unused

import (
	"path"
	"slices"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/rules"
)

var dataFile = analyzers.New(analyzers.Doc{
	ID:       "unused/data-file",
	Severity: rules.Note,
	Summary:  "No node loads a data file",
	Why: "A Hiera level could name the file, but no node's variables do. It is the file of a retired node or role, or its name " +
		"is misspelt. " + needsWholeFleet,
	Quiet: `A Hiera level with a variable that no node has or whose value is unknown, and one that a backend function reads.
The data of a module with a metadata.json.`,
	Bad: `
notice(lookup('port'))
-- data/common.yaml --
port: 80
-- data/nodes/retired.example.com.yaml --
port: 81`,
	Good: `
-- facts/retired.example.com.json --
{"os": {"family": "Debian"}}`,
}, func(pass *analyzers.Pass) {
	if !pass.WholeFleet {
		return
	}
	fleet := reachOfFleet.Of(pass)
	levels := &levelUse{triedBy: map[location]int{}, set: map[string]bool{}}
	pass.EachNode(func(node *analyzers.Node) { levels.observe(pass.Repo, node) })
	pass.AfterNodes(func() {
		for _, f := range pass.DataFilesAmong(pass.Files("")) {
			isCandidate := fleet.allCompiled && f.IsCertain() && f.Reach != hierasim.Everyone && !pass.IsPublished(f.Path)
			if isCandidate && !fleet.files[f.Path] && levels.isDecided(f) {
				pass.Report(analyzers.Finding{
					At: pass.AtLine(f.Path, 1, 1), Key: path.Base(f.Path),
					Message: "no node loads this file, as none has the variables for it in " + f.Location.Text,
					Remedy:  "remove it, or correct its name",
				})
			}
		}
	})
}, reachOfFleet)

// location is one path or glob of a Hiera level.
type location struct {
	level *hierasim.Level
	text  string
}

// levelUse is how far the nodes filled in the locations of the hierarchy.
type levelUse struct {
	mu sync.Mutex
	// nodes counts those that looked anything up, and triedBy those of them that tried a file of each location.
	nodes   int
	triedBy map[location]int
	// set holds the hierarchy's variables that some node has.
	set map[string]bool
	// isPartial says that some node passed over data that is not available, or whose path is unknown.
	isPartial bool
}

func (u *levelUse) observe(repo *analyzers.Repo, node *analyzers.Node) {
	tried := map[location]bool{}
	inputs := repo.Env.Tree.Inputs().Inputs()
	for _, id := range node.Reads.IDs() {
		if input := inputs[id]; input.Kind == trace.DataFile {
			if f := repo.DataFile(input.Path); f != nil {
				tried[location{f.Level, f.Location.Text}] = true
			}
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	for each := range tried {
		u.triedBy[each]++
	}
	if len(tried) > 0 {
		u.nodes++
	}
	for _, variable := range node.HierarchyVariables {
		u.set[variable.Name] = u.set[variable.Name] || variable.Set
	}
	u.isPartial = u.isPartial || len(node.AbsentData) > 0
}

// isDecided reports whether it is known for every node which files of a file's location it loads.
func (u *levelUse) isDecided(f *index.DataFile) bool {
	tokens := slices.Concat(slices.Collect(hierasim.Tokens(f.Location.Text)), slices.Collect(hierasim.Tokens(f.Level.Datadir.Text)))
	for _, token := range tokens {
		if name := names.Relative(token.Argument); token.IsVariable() && name != f.Level.Item && !u.set[name] {
			return false
		}
	}
	if f.Level.Locator == hierasim.Paths && f.Module == "" {
		return u.nodes > 0 && u.triedBy[location{f.Level, f.Location.Text}] == u.nodes
	}
	return u.nodes > 0 && !u.isPartial
}
