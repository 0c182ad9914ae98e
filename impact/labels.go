package impact

import (
	"strings"

	"puppet-impact/internal/fleet"
	"puppet-impact/internal/value"
)

const osLabel = "os"

// labelSources gives the names under which sites keep each label, as a certificate extension, an
// ENC's parameter or a fact.
var labelSources = map[string][]string{
	"role":       {"pp_role", "role"},
	"datacenter": {"pp_datacenter", "datacenter", "dc", "site", "location", "pp_region", "region"},
	"tier":       {"pp_apptier", "pp_environment", "tier", "stage"},
	"domain":     {"networking.domain", "domain"},
}

func labelsOf(node *fleet.Node) map[string]string {
	labels := map[string]string{}
	for label, names := range labelSources {
		if text := firstText(node, names...); text != "" {
			labels[label] = text
		}
	}
	if system := firstText(node, "os.name", "operatingsystem"); system != "" {
		labels[osLabel] = strings.TrimSpace(system + " " + firstText(node, "os.release.major", "operatingsystemmajrelease"))
	}
	return labels
}

func firstText(node *fleet.Node, names ...string) string {
	for _, name := range names {
		for _, hash := range []*value.Hash{node.Extensions, node.Parameters, node.Facts} {
			if text, ok := dig(hash, name).(*value.String); ok && text.Text != "" {
				return text.Masked()
			}
		}
	}
	return ""
}

func dig(hash *value.Hash, dotted string) (found value.Value) {
	for key := range strings.SplitSeq(dotted, ".") {
		if hash == nil {
			return nil
		}
		found = hash.Field(key)
		hash, _ = found.(*value.Hash)
	}
	return found
}
