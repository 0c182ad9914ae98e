package catalogdiff

import (
	"fmt"
	"strings"

	"puppet-impact/rules"
)

type node struct {
	OldEnvironment string `json:"old_environment"`
	NewEnvironment string `json:"new_environment"`
	TotalInOld     int    `json:"total_resources_in_old"`
	TotalInNew     int    `json:"total_resources_in_new"`

	OnlyInOld          []string                     `json:"only_in_old"`
	OnlyInNew          []string                     `json:"only_in_new"`
	AsDiff             map[string][]string          `json:"differences_as_diff"`
	ParamsInOld        map[string]map[string]string `json:"params_in_old"`
	ParamsInNew        map[string]map[string]string `json:"params_in_new"`
	ContentDifferences map[string]string            `json:"content_differences"`

	Added           string  `json:"catalag_percentage_added"` // as the viewer spells it
	Removed         string  `json:"catalog_percentage_removed"`
	Changed         string  `json:"catalog_percentage_changed"`
	AddedAndRemoved string  `json:"added_and_removed_resources"`
	Percentage      float64 `json:"node_percentage"`
	Differences     int     `json:"node_differences"`
}

func newNode(r *rules.Impact, member rules.Member) *node {
	n := &node{
		OldEnvironment: markup(r.Base.Name), NewEnvironment: markup(r.Head.Name), TotalInOld: member.Resources[0], TotalInNew: member.Resources[1],
		AsDiff: map[string][]string{}, ContentDifferences: map[string]string{},
		ParamsInOld: map[string]map[string]string{}, ParamsInNew: map[string]map[string]string{},
	}
	if member.Outcome == rules.Repaired {
		n.AsDiff["catalog"] = []string{"- fails", "+ works"}
	}
	return n
}

func (n *node) add(change rules.Change, variant rules.Variant) {
	typeName, title, _ := strings.Cut(change.Resource, "[")
	id := markup(strings.ToLower(typeName) + "[" + title)
	switch change.Action {
	case rules.Added:
		n.OnlyInNew = append(n.OnlyInNew, id)
	case rules.Removed:
		n.OnlyInOld = append(n.OnlyInOld, id)
	default:
		for _, phrase := range variant.Ordering {
			n.AsDiff[id] = append(n.AsDiff[id], "+ # "+phrase)
		}
		for _, parameter := range variant.Parameters {
			n.addParameter(id, parameter)
		}
	}
}

func (n *node) addParameter(id string, p rules.Parameter) {
	if p.Diff != "" {
		n.ContentDifferences[id] += fmt.Sprintf("--- old %s\n+++ new %[1]s\n%s", p.Name, p.Diff)
		n.AsDiff[id] = append(n.AsDiff[id], "  "+p.Name+": see its diff")
	}
	side := func(sign, text string, params map[string]map[string]string) {
		if text == "" {
			return
		}
		if params[id] == nil {
			params[id] = map[string]string{}
		}
		params[id][p.Name] = text
		n.AsDiff[id] = append(n.AsDiff[id], sign+" "+p.Name+" => "+text)
	}
	side("-", p.Old, n.ParamsInOld)
	side("+", p.New, n.ParamsInNew)
	if p.Note != "" {
		n.AsDiff[id] = append(n.AsDiff[id], "  "+p.Name+": "+p.Note)
	}
}

// count fills in the figures. A node's percentage is the mean of those of the three that are not zero.
func (n *node) count() {
	added := len(n.OnlyInNew)
	removed := len(n.OnlyInOld)
	changed := len(n.AsDiff)
	n.Differences = added + removed + changed
	n.AddedAndRemoved = signed("+", added) + " / " + signed("-", removed)
	sum := 0.0
	parts := 0
	for _, part := range []struct {
		text  *string
		share float64
	}{{&n.Added, percent(added, n.TotalInNew)}, {&n.Removed, percent(removed, n.TotalInOld)}, {&n.Changed, percent(changed, n.TotalInOld)}} {
		*part.text = fmt.Sprintf("%.2f", part.share)
		if part.share > 0 {
			sum += part.share
			parts++
		}
	}
	n.Percentage = sum / float64(max(parts, 1))
}

func signed(sign string, n int) string {
	if n == 0 {
		return "0"
	}
	return fmt.Sprint(sign, n)
}
