package change

import (
	"context"
	"strings"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/rules"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/inventory"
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

func labelsOf(node *inventory.Node) map[string]string {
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

// addLabels reads the nodes again, so that the facts that one run asks for are never cached.
func (c *checker) addLabels(ctx context.Context, members []rules.Member) error {
	if len(c.GroupBy) == 0 {
		return nil
	}
	return parallel.Each(ctx, c.Workers.Jobs, len(members), func(ctx context.Context, i int) error {
		node, err := c.Fleet.Load(ctx, members[i].Name)
		if err != nil {
			return err
		}
		members[i].Labels = labelsOf(node)
		for _, name := range c.GroupBy {
			if text := firstText(node, name); text != "" {
				members[i].Labels[name] = text
			}
		}
		return nil
	})
}

// firstText skips structured values, in which a secret could hide under any name.
func firstText(node *inventory.Node, names ...string) string {
	for _, name := range names {
		for _, hash := range []*value.Hash{node.Extensions, node.Parameters, node.Facts} {
			switch found := dig(hash, name).(type) {
			case nil, *value.Hash, *value.Array:
			default:
				if value.SecretName(name) {
					found = value.MarkSecret(found)
				}
				if text := value.Display(found); text != "" {
					return strings.Clone(text) // or it keeps all the text of the facts alive
				}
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
