package undef

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
	"puppet-impact/rules"
)

// reportUnsetKey reports a finding that holds only if no data sets a key. It keeps its severity only where all the
// data that could do so was read. It must be called after the nodes.
func reportUnsetKey(pass *analyzers.Pass, key string, finding analyzers.Finding) {
	// Whoever gives real nodes has set the run up as the server is. Otherwise, secrets are mostly kept outside the
	// repo, and a hierarchy that is not the environment's own is a guess.
	isSetUp := TopScope.Of(pass).nodes > 0
	switch {
	case !pass.MayHaveUnseen(key) && (isSetUp || pass.HasOwnHierarchy() && !value.SecretName(key)):
		pass.Report(finding)
	case !value.SecretName(key):
		finding.Severity = rules.Note
		finding.Message += ", unless data that is not read here sets " + key
		pass.Report(finding)
		noteUnreadData(pass)
	}
}

// noteUnreadData names the folders with data that no hierarchy here reads, if there are any.
func noteUnreadData(pass *analyzers.Pass) {
	var folders []string
	for _, name := range pass.UnreadData() {
		folders = append(folders, path.Dir(name)+"/")
	}
	if len(folders) == 0 {
		return
	}
	// A folder sorts before those inside it, which it then stands for.
	slices.Sort(folders)
	outermost := []string{folders[0]}
	for _, folder := range folders[1:] {
		if !strings.HasPrefix(folder, outermost[len(outermost)-1]) {
			outermost = append(outermost, folder)
		}
	}
	pass.Note("no hierarchy here reads some data in " + strings.Join(outermost, ", ") +
		", so a key that seems unset is at most a note; name the server's hiera.yaml with --global-hiera")
}
