package change

import (
	"fmt"
	"slices"

	"puppet-impact/internal/puppet/datafile"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// skippedCode is code that did not run, and that can load or look up things which no trace has.
type skippedCode struct {
	Uncertainty
	// Bounded says that References are all that the code names. Otherwise it may do anything.
	Bounded    bool
	References []savedReference
}

// savedReference is an index.Reference without its place, which may be another at the next commit.
type savedReference struct {
	Kind   index.Kind
	Name   index.Name
	Use    index.Use
	ViaKey string
}

// skipReader reads the references in skipped code, once for each piece of it. It is safe for concurrent use.
type skipReader struct {
	index      *index.Index
	references trace.Memo[syntax.Node, []savedReference]
}

// read returns the open skips of a compile, one for each cause. r may be nil, and then none is bounded.
func (r *skipReader) read(skips []compiler.Skip) (found []skippedCode) {
	for _, skip := range skips {
		if skip.Closed {
			continue
		}
		cause := uncertaintyOf(skip.Cause)
		i := slices.IndexFunc(found, func(code skippedCode) bool { return code.Uncertainty == cause })
		if i < 0 {
			i = len(found)
			found = append(found, skippedCode{Uncertainty: cause, Bounded: true})
		}
		if r == nil || skip.Kind != compiler.SkippedCode || skip.File.Path == "" {
			found[i].Bounded = false
			continue
		}
		for _, code := range skip.Code {
			found[i].References = append(found[i].References, r.referencesIn(skip.File.Path, code)...)
		}
	}
	return found
}

func (r *skipReader) referencesIn(file string, code syntax.Node) []savedReference {
	return r.references.Get(trace.Untracked, code, func(*trace.Set) (saved []savedReference) {
		around := r.index.DefinitionAt(file, code.Range().Start)
		if around == nil {
			return []savedReference{{Kind: index.Class, Name: index.Name{"", ""}}}
		}
		for _, reference := range r.index.ReferencesIn(around, code) {
			saved = append(saved, savedReference{reference.Kind, reference.Name, reference.Use, reference.ViaKey})
		}
		return saved
	})
}

// reachesSkipped reports whether skipped code can read the change, on a node of which the change affects no
// code that ran. The skipped code then sees the same values, so only what it loads and looks up counts.
func (r *reach) reachesSkipped(n *nodeResult, code skippedCode) bool {
	if !code.Bounded || r.everything || slices.ContainsFunc(n.effect().affected, feedsCode) {
		return true
	}
	return slices.ContainsFunc(r.editsReadBy(code.References), func(e *edits.Edit) bool { return !isSiteData(e) || r.mayConsult(n, e) })
}

// editsReadBy returns the edits that some references can lead to, at either revision.
func (r *reach) editsReadBy(saved []savedReference) []*edits.Edit {
	key := fmt.Sprintf("%#v", saved)
	if found, known := r.readBy[key]; known {
		return found
	}
	references := make([]index.Reference, len(saved))
	for i, s := range saved {
		references[i] = index.Reference{Kind: s.Kind, Name: s.Name, Use: s.Use, ViaKey: s.ViaKey}
	}
	var found []*edits.Edit
	for _, ix := range r.indexes {
		closure := ix.Closure(references...)
		for _, e := range slices.Concat(r.code, r.data) {
			if len(closure.Missing) > 0 || mayRead(ix, closure, e) {
				found = append(found, e)
			}
		}
	}
	r.readBy[key] = found
	return found
}

func mayRead(ix *index.Index, closure *index.Closure, e *edits.Edit) bool {
	switch e.Class.Purpose {
	case rules.HieraData:
		// A file that does not load fails any lookup, and lookup_options can alter any.
		return e.Opaque() || e.Differs(trace.DataFile) || slices.ContainsFunc(e.Keys().Keys, func(key datafile.KeyChange) bool {
			return key.Key == "lookup_options" || closure.ReadsKey(key.Key)
		})
	case rules.Manifest, rules.Template, rules.ServedFile, rules.RubyFunction:
		return e.Opaque() || e.Versions().Unreadable || slices.ContainsFunc(definitionsIn(ix, e), closure.MayReach)
	}
	return true
}

func definitionsIn(ix *index.Index, e *edits.Edit) []*index.Definition {
	if ix.Blob(e.Path) == nil {
		return nil
	}
	return ix.Definitions(e.Path)
}
