package setup

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
)

var siteLayers = []hierasim.Layer{hierasim.GlobalLayer, hierasim.EnvironmentLayer}

// unmappedFolders returns a gap for each folder of the module path or the hierarchy that is not here.
func unmappedFolders(w *project.Workspace) (gaps []Gap) {
	env := w.Head.Environment
	add := func(kind, dir string) {
		if !slices.ContainsFunc(gaps, func(gap Gap) bool { return gap.folder() == dir }) {
			gaps = append(gaps, Gap{Why: fmt.Sprintf("the %s in %s is not here", kind, dir), Flag: "--path-map " + dir + "=DIR"})
		}
	}
	for _, dir := range env.Unreachable(trace.Untracked) {
		add("code", dir)
	}
	for _, layer := range siteLayers {
		for _, dir := range w.Head.Compiler.Data().Datadirs(layer, "") {
			if _, err := env.Tree.Stat(trace.Untracked, dir); !files.InRepo(dir) && err != nil && w.Settings.AbsentKeys == nil {
				add("data", dir)
			}
		}
	}
	return gaps
}

// folder returns the folder of the server that the gap's flag maps, or "".
func (g Gap) folder() string {
	pair, isMap := strings.CutPrefix(g.Flag, "--path-map ")
	if !isMap {
		return ""
	}
	return pair[:strings.LastIndex(pair, "=")]
}

// within gives a gap the reason and the flag of the unmapped folder that holds what it lacks, so that one flag settles all in there.
func (g Gap) within(folders []Gap) Gap {
	for _, outer := range folders {
		if _, below := files.Below(g.folder(), outer.folder()); below && g.Setting.Key == "" {
			g.Why = outer.Why
			g.Flag = outer.Flag
		}
	}
	return g
}

// isServerState reports whether a folder is one in which the server's functions keep what they made up, such as
// passwords. Few can copy it, and no repo holds it.
func isServerState(folder string, w *project.Workspace) bool {
	vardir, isStated := w.Settings.ServerSettings["vardir"].(*value.String)
	if !isStated {
		return false
	}
	_, below := files.Below(folder, vardir.Text)
	return below
}

// isUnlistedData reports whether a gap is absent data of which the keys are not known.
func isUnlistedData(gap change.Gap) bool {
	return gap.Cause != nil && gap.Cause.Setting.Key == "absent_keys"
}

// isUnlisted reports whether a flag is the one that supplies such data.
func isUnlisted(found []change.Gap, flag string) bool {
	return flag != "" && slices.ContainsFunc(found, func(gap change.Gap) bool { return isUnlistedData(gap) && gap.Cause.Flag == flag })
}

// lacksData reports whether one of the nodes consults such data.
func lacksData(found []change.Gap, nodes []string) bool {
	return slices.ContainsFunc(found, func(gap change.Gap) bool {
		return isUnlistedData(gap) && slices.ContainsFunc(gap.Nodes, func(node string) bool { return slices.Contains(nodes, node) })
	})
}

// hiddenData returns the places in which the server may have data of which a compile shows no sign. They are
// worth naming only when some node does not compile.
func hiddenData(w *project.Workspace) (gaps []Gap) {
	tree := w.Head.Environment.Tree
	for _, layer := range siteLayers {
		for _, location := range w.Head.Compiler.Data().Paths(layer) {
			// A fixed location without an extension is a folder, from which a backend works out its files.
			if strings.Contains(location, "%{") || path.Ext(location) != "" {
				continue
			}
			local, _ := tree.Resolve(trace.Untracked, location)
			if _, err := tree.Stat(trace.Untracked, local); err != nil && files.InRepo(local) {
				gaps = append(gaps, Gap{
					Why:    "there is no " + local + ", so Hiera skips the level that names it",
					Remedy: "if the server has that folder, make it here, with a file in it that git tracks or ignores",
				})
			}
		}
	}
	if w.Head.Environment.GlobalHiera == "" {
		gaps = append(gaps, Gap{
			Why:     "the server's global Hiera layer is not known, and it may hold what the nodes without a catalog lack",
			Remedy:  "if it holds data, copy its hiera.yaml into the repo, with each datadir as an absolute path",
			Setting: value.Setting{Key: "global_hiera", Value: "FILE"},
		})
	}
	return gaps
}
