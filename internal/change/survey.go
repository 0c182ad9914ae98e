package change

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"puppet-impact/hierasim"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
)

// Gap is something that a compile here lacks, with the nodes that lack it.
type Gap struct {
	Uncertainty
	// Cause is nil unless the gap comes from an unknown value, skipped code or absent data.
	Cause *value.Cause
	// Variable is set for a variable of the hierarchy that no node has.
	Variable string
	// Broad says that the nodes are uncertain for any change that can reach them. Otherwise they are so only
	// when a change alters what an unknown value is made from, or what it decides.
	Broad bool
	// Broken says that the nodes get nothing applied here.
	Broken bool
	// MissingKey is set if they get nothing for want of a value that Hiera could supply under this key.
	MissingKey string
	Nodes      []string
}

// GapsOf returns the gaps of one compile that are about its inputs, without their nodes.
func GapsOf(b *build.Build) (gaps []Gap) {
	add := func(cause *value.Cause, broad bool) {
		u := uncertaintyOf(cause)
		if i := slices.IndexFunc(gaps, func(gap Gap) bool { return gap.Uncertainty == u }); i >= 0 {
			gaps[i].Broad = gaps[i].Broad || broad
		} else {
			gaps = append(gaps, Gap{Uncertainty: u, Cause: cause, Broad: broad})
		}
	}
	for _, skip := range b.Skipped {
		add(skip.Cause, !skip.Closed)
	}
	for _, cause := range b.AbsentData {
		add(cause, true)
	}
	for _, cause := range b.Unknowns {
		add(cause, false)
	}
	return gaps
}

// Survey compiles the named nodes, and returns all that Check would find uncertain about them: first the broad
// gaps, and then by how many nodes each costs.
func Survey(ctx context.Context, w *project.Workspace, nodes *fleet.Fleet, names []string, workers build.Workers) ([]Gap, error) {
	revision := build.At(w.Head)
	// As in a check, collectors are at work even without PuppetDB.
	exports := build.ExportsByType(build.ExportsByNode(nodes.Exports))
	var mu sync.Mutex
	found := map[Uncertainty]*Gap{}
	variables := variableUse{set: map[string]bool{}, lacking: map[string][]string{}}
	err := workers.Each(ctx, len(names), func(ctx context.Context, i int) error {
		node, err := nodes.Load(ctx, names[i])
		if err != nil {
			return err
		}
		b := revision.Compile(ctx, node, exports)
		gaps := append(GapsOf(b), catalogGaps(b)...)
		mu.Lock()
		defer mu.Unlock()
		variables.note(names[i], b.HierarchyVariables)
		for _, gap := range gaps {
			if found[gap.Uncertainty] == nil {
				found[gap.Uncertainty] = &gap
			}
			known := found[gap.Uncertainty]
			known.Broad = known.Broad || gap.Broad
			known.Nodes = append(known.Nodes, names[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	gaps := variables.gaps(w)
	for gap := range maps.Values(found) {
		slices.Sort(gap.Nodes)
		gaps = append(gaps, *gap)
	}
	slices.SortFunc(gaps, compareGaps)
	return gaps, nil
}

// variableUse gathers which nodes have the variables of the hierarchy.
type variableUse struct {
	set map[string]bool
	// lacking lists, for each variable, the nodes without it.
	lacking map[string][]string
}

func (u variableUse) note(node string, variables []hierasim.Variable) {
	for _, variable := range variables {
		if variable.Set {
			u.set[variable.Name] = true
		} else {
			u.lacking[variable.Name] = append(u.lacking[variable.Name], node)
		}
	}
}

// gaps returns one for each variable that no node has, and that would select some file.
func (u variableUse) gaps(w *project.Workspace) (gaps []Gap) {
	for name, nodes := range u.lacking {
		if u.set[name] || slices.Contains(w.Settings.UnsetVariables, name) || len(w.Head.Compiler.Data().FilesOfVariable(name)) == 0 {
			continue
		}
		gaps = append(gaps, Gap{Uncertainty: unsetVariable(name), Variable: name, Broad: true, Nodes: sortedSet(nodes)})
	}
	return gaps
}

// catalogGaps returns the gap of a node that has no working catalog, or no classes in it.
func catalogGaps(b *build.Build) []Gap {
	switch problem := b.Problem(); {
	case passedLimit(b):
		return []Gap{{Uncertainty: pastLimit(problem), Broad: true, Broken: true}}
	case problem != nil:
		broken := brokenBefore(problem)
		broken.What = "no working catalog"
		return []Gap{{Uncertainty: broken, Broad: true, Broken: true, MissingKey: missingKey(b.Err)}}
	case !hasClasses(b.Catalog) && len(b.Skipped) == 0:
		return []Gap{{Uncertainty: noClasses, Broad: true}}
	}
	return nil
}

// missingKey returns the Hiera key for want of which a compile failed, or "". err may be nil.
func missingKey(err *compiler.Error) string {
	switch {
	case err == nil:
	case err.Code == compiler.Lookup && err.Cause == nil:
		return err.Name
	case err.Code == compiler.MissingParameter && strings.Contains(err.Name, "::"):
		return err.Name
	}
	return ""
}

func compareGaps(a, b Gap) int {
	switch {
	case a.Broad && !b.Broad:
		return -1
	case b.Broad && !a.Broad:
		return 1
	}
	return cmp.Or(len(b.Nodes)-len(a.Nodes), strings.Compare(a.What, b.What), strings.Compare(a.Why, b.Why), strings.Compare(a.Remedy, b.Remedy))
}
