package diff

import (
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
)

// Ignore hides known noise. All the fields that are set must match.
type Ignore struct {
	// Type and Tag match in any case.
	Type, Tag string
	// Title is a pattern in which * stands for any text.
	Title string
	// Parameter hides only that parameter of the resources that match.
	Parameter string
}

func (i Ignore) matches(r *catalog.Resource) bool {
	return (i.Type == "" || strings.EqualFold(i.Type, r.Type)) &&
		(i.Title == "" || fits(i.Title, r.Title)) &&
		(i.Tag == "" || r.Tags.Has(strings.ToLower(i.Tag)))
}

// fits differs from a glob in that * crosses slashes and brackets are plain, as titles need.
func fits(pattern, text string) bool {
	pieces := strings.Split(pattern, "*")
	if len(pieces) == 1 {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if ok {
			_, text, ok = strings.Cut(text, piece)
		}
	}
	return ok && strings.HasSuffix(text, pieces[len(pieces)-1])
}

func (d *Differ) hides(r *catalog.Resource, parameter string) bool {
	return slices.ContainsFunc(d.Ignore, func(i Ignore) bool { return i.Parameter == parameter && i.matches(r) })
}

// keep takes the ignored parameters out of a change, and reports whether anything is left to report.
func (c *comparison) keep(change *Change, r *catalog.Resource) bool {
	if c.hides(r, "") {
		c.result.Ignored++
		return false
	}
	all := len(change.Attributes)
	change.Attributes = slices.DeleteFunc(change.Attributes, func(a Attribute) bool { return c.hides(r, a.Name) })
	if change.Action != Modified {
		return true
	}
	c.result.Ignored += all - len(change.Attributes)
	return len(change.Attributes) > 0
}
