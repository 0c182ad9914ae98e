package undef

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/base/value"
	"puppet-impact/rules"
)

// reportUnsupplied reports a finding that holds only if nothing gives a value to a parameter or to the key of a lookup.
// It keeps its severity only where all that could do so was read. It must be called after the nodes.
func reportUnsupplied(pass *analyzers.Pass, origin *flow.Origin, finding analyzers.Finding) {
	key := hieraKey(origin)
	// Whoever gives real nodes has set the run up as the server is.
	isSetUp := TopScope.Of(pass).nodes > 0
	switch {
	case key != "" && (pass.MayHaveUnseen(key) || !isSetUp && !showsAllData(pass, key)):
		if value.SecretName(key) {
			return
		}
		finding.Severity = rules.Note
		finding.Message += ", unless data that is not read here sets " + key
		noteUnreadData(pass)
	case !isSetUp && hasUnseenCallers(pass, origin):
		finding.Severity = rules.Note
		finding.Message += ", unless whatever declares " + origin.Owner + " gives it a value"
	}
	pass.Report(finding)
}

// showsAllData reports whether the repo by itself shows all the data that could set a key. Secrets are mostly kept
// outside the repo, and a hierarchy that is not the environment's own is a guess.
func showsAllData(pass *analyzers.Pass, key string) bool {
	return pass.HasOwnHierarchy() && !pass.MayHaveUnseen(key) && !value.SecretName(key)
}

// hasUnseenCallers reports whether an origin is a parameter of a site's class or define that no manifest declares. It is
// then dead, or gets its parameters from an ENC or from a hash in the data.
func hasUnseenCallers(pass *analyzers.Pass, origin *flow.Origin) bool {
	return origin.Kind == flow.Parameter && origin.Owner != "" && len(pass.MainManifests()) > 0 && supply.Of(pass).usageOf(origin.Owner) == nil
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
