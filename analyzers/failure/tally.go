package failure

import (
	"fmt"
	"slices"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/humanize"
)

// tally gathers the stand-in nodes that do not compile.
type tally struct {
	mu    sync.Mutex
	names []string
}

func (t *tally) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.names = append(t.names, name)
}

func (t *tally) note(pass *analyzers.Pass) {
	if len(t.names) > 0 {
		slices.Sort(t.names)
		pass.Note(fmt.Sprintf("%s did not compile, perhaps because they lack real facts, so their ordering was not checked: %s; `compile` shows why",
			humanize.Count(len(t.names), "stand-in node"), humanize.Nodes(t.names, 3)))
	}
}
