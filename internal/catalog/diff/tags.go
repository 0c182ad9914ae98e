package diff

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// explicitTag is a tag that code gives to a class or define, which passes it on to all that it holds.
// Agents select resources by tags, with --tags and skip_tags.
type explicitTag struct {
	name string
	// pos is where it is given, and can be nil.
	pos *catalog.Pos
	// isIn reports whether a set holds the tag.
	isIn func(*catalog.Tags) bool
}

func (c *comparison) findExplicitTags() {
	if !c.exact {
		return
	}
	seen := map[string]bool{}
	add := func(name string, pos *catalog.Pos) {
		if !seen[name] {
			seen[name] = true
			c.explicitTags = append(c.explicitTags, explicitTag{name, pos, catalog.Tagged(name)})
		}
	}
	for _, side := range []*Side{c.after, c.before} {
		for _, name := range side.Catalog.TagCalls {
			add(strings.ToLower(name), nil)
		}
		for _, r := range side.Catalog.Resources {
			if r.Kind == catalog.Native {
				continue
			}
			if param := r.Param("tag"); param != nil {
				for _, name := range tagList(r) {
					add(name, param.Pos)
				}
			}
		}
	}
}

// tagAttribute returns how the explicit tags that a resource inherits differ, or nil.
func (c *comparison) tagAttribute(old, current *catalog.Resource) *Attribute {
	if c.explicitTags == nil || c.tagMatcher.Alike(old.Tags, current.Tags) {
		return nil
	}
	var lost, gained []value.Value
	var places []*catalog.Pos
	for _, tag := range c.explicitTags {
		had := tag.isIn(old.Tags)
		if had == tag.isIn(current.Tags) {
			continue
		}
		if had {
			lost = append(lost, value.Str(tag.name))
		} else {
			gained = append(gained, value.Str(tag.name))
		}
		if tag.pos != nil {
			places = append(places, tag.pos)
		}
	}
	if lost == nil && gained == nil {
		return nil
	}
	return &Attribute{Name: "tag", Old: value.Inspect(value.NewArray(lost...)), New: value.Inspect(value.NewArray(gained...)), Places: places}
}

// tagList returns the tags in a resource's tag parameter as Puppet keeps them: in lower case, and in no order.
func tagList(r *catalog.Resource) (names []string) {
	for _, item := range catalog.Items(r.Get("tag")) {
		names = append(names, strings.ToLower(catalog.Word(item)))
	}
	return sortedSet(names)
}

func sameTagList(old, current *managed) bool {
	unknown := func(m *managed) bool { return m.Get("tag") != nil && value.HasUnknown(m.Get("tag")) }
	return !unknown(old) && !unknown(current) && slices.Equal(tagList(old.Resource), tagList(current.Resource))
}
