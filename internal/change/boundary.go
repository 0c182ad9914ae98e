package change

import (
	"cmp"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change/cause"
)

// This file takes out of a comparison what only a module that is not installed could confirm.

// withoutOwnKeys drops from the parameters of missing classes those that are Hiera keys of the repo's own. A profile
// may keep kafka::clusters for itself, and nothing says that the class kafka has such a parameter.
func withoutOwnKeys(changes []diff.Change, isOwn func(key string) bool) (kept []diff.Change) {
	for _, change := range changes {
		if r := change.New; r != nil && r.Boundary && r.Kind == catalog.Class {
			change.Attributes = slices.DeleteFunc(change.Attributes, func(a diff.Attribute) bool {
				isFromHiera := len(a.Places) == 0
				return isFromHiera && isOwn(cause.KeyOfParameter(r, a.Name))
			})
		}
		if change.Action != diff.Modified || len(change.Attributes) > 0 {
			kept = append(kept, change)
		}
	}
	return kept
}

// withoutHandedOver drops the resources that move into or out of a call of a missing function. Where
// package { 'git': } becomes ensure_packages('git'), the call is the change, and the package is not gone.
func withoutHandedOver(changes []diff.Change) []diff.Change {
	namedBefore := map[string]bool{}
	namedAfter := map[string]bool{}
	for _, change := range changes {
		addArguments(namedBefore, change.Old)
		addArguments(namedAfter, change.New)
	}
	return slices.DeleteFunc(changes, func(change diff.Change) bool {
		title := cmp.Or(change.New, change.Old).Title
		switch change.Action {
		case diff.Removed:
			return namedAfter[title] && !namedBefore[title]
		case diff.Added:
			return namedBefore[title] && !namedAfter[title] && change.Effect != diff.Destroy
		}
		return false
	})
}

// addArguments adds the strings that a missing function is called with, if r stands for such calls.
func addArguments(texts map[string]bool, r *catalog.Resource) {
	if r == nil || !r.IsFunctionCalls() || r.Get("calls") == nil {
		return
	}
	value.Leaves(r.Get("calls"), func(leaf value.Value) {
		if text, isText := leaf.(*value.String); isText {
			texts[text.Text] = true
		}
	})
}

// gainsMissingCode reports whether the head has a class or define of a missing module that the base lacks, or calls
// a missing function anew with an unknown. That code may declare any resource that the repo's own no longer does.
func gainsMissingCode(changes []diff.Change) bool {
	return slices.ContainsFunc(changes, func(change diff.Change) bool {
		r := change.New
		if r == nil || !r.Boundary {
			return false
		}
		if calls := r.Get("calls"); r.IsFunctionCalls() && calls != nil {
			return value.HasUnknown(calls)
		}
		return change.Action == diff.Added && (r.Kind == catalog.Class || strings.Contains(r.Type, "::"))
	})
}
