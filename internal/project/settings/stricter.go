package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"puppet-impact/rules"
)

// Stricter returns the settings by which a change is judged, so that it cannot loosen them. They are the
// head's, but a rule has the higher of its two severities, only what both sides ignore is ignored, and the
// policies of both sides hold.
func Stricter(head, base *Settings) *Settings {
	both := *head
	both.base = base
	both.IgnoreChanges = ignoredByBoth(head.IgnoreChanges, base.IgnoreChanges)
	both.Policies = slices.Clone(head.Policies)
	for _, policy := range base.Policies {
		if i := slices.IndexFunc(head.Policies, policy.checksTheSame); i >= 0 {
			both.Policies[i].Severity = higher(both.Policies[i].Severity, policy.Severity)
			continue
		}
		policy.FromBase = true
		both.Policies = append(both.Policies, policy)
	}
	return &both
}

// higher returns the more serious severity. The empty one stands for a rule's own, which may be any, so
// only an error is above it.
func higher(a, b rules.Severity) rules.Severity {
	ascending := []rules.Severity{rules.Off, rules.Note, rules.Warning, "", rules.Error}
	if slices.Index(ascending, a) < slices.Index(ascending, b) {
		return b
	}
	return a
}

func (p Policy) checksTheSame(other Policy) bool {
	sameExists := p.Exists == other.Exists || p.Exists != nil && other.Exists != nil && *p.Exists == *other.Exists
	return p.Name == other.Name && p.Nodes.Source == other.Nodes.Source && p.Type == other.Type && p.Title == other.Title &&
		sameExists && p.Require.Source == other.Require.Source && slices.Equal(p.Forbid, other.Forbid)
}

// ignoredByBoth returns entries that match only what both lists match. From {type: File} and
// {title: /etc/motd} it makes {type: File, title: /etc/motd}. Where one entry cannot express what two have
// in common, as with two tags, nothing is ignored.
func ignoredByBoth(head, base []IgnoredChange) (both []IgnoredChange) {
	agree := func(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
	for _, h := range head {
		for _, b := range base {
			if !agree(h.Type, b.Type) || !agree(h.Tag, b.Tag) || h.Parameter != "" && b.Parameter != "" && h.Parameter != b.Parameter {
				continue
			}
			common := IgnoredChange{Type: cmp.Or(h.Type, b.Type), Tag: cmp.Or(h.Tag, b.Tag), Parameter: cmp.Or(h.Parameter, b.Parameter)}
			switch {
			case covers(h.Title, b.Title):
				common.Title = b.Title
			case covers(b.Title, h.Title):
				common.Title = h.Title
			default:
				continue
			}
			if !slices.Contains(both, common) {
				both = append(both, common)
			}
		}
	}
	return both
}

// covers reports whether a pattern of titles matches all that another one does. "" matches every title.
func covers(wide, narrow string) bool {
	if wide == "" || wide == narrow {
		return true
	}
	pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(wide), `\*`, ".*") + "$"
	matched, _ := regexp.MatchString(pattern, cmp.Or(narrow, "*")) // what does not compile covers nothing
	return matched
}
