package change

import (
	"slices"

	"puppet-impact/rules"

	"github.com/bits-and-blooms/bitset"
)

// mostCanaries bounds the nodes to try first. Where each node has a change of its own, no few would cover them.
const mostCanaries = 10

// canaries returns nodes that between them get every change and run every operating system that
// changes. The smallest such set is hard to find, so this takes the node that adds most each time.
func canaries(changes []rules.Change, members []rules.Member) (chosen []string) {
	covers := map[string]*bitset.BitSet{}
	for i, change := range changes {
		for _, node := range change.Nodes {
			if covers[node] == nil {
				covers[node] = new(bitset.BitSet)
			}
			covers[node].Set(uint(i))
		}
	}
	type candidate struct {
		name   string
		covers *bitset.BitSet
		// gain is what it added when last asked. That only shrinks, so most need not be asked again.
		gain uint
	}
	var candidates []candidate
	systems := map[string]int{}
	for _, member := range members {
		if set := covers[member.Name]; set != nil {
			system := member.Labels[osLabel]
			if _, seen := systems[system]; !seen {
				systems[system] = len(changes) + len(systems)
			}
			set.Set(uint(systems[system]))
			candidates = append(candidates, candidate{member.Name, set, set.Count()})
		}
	}
	var covered bitset.BitSet
	for {
		best := &candidate{}
		for i := range candidates {
			if c := &candidates[i]; c.gain > best.gain {
				c.gain = c.covers.DifferenceCardinality(&covered)
				if c.gain > best.gain {
					best = c
				}
			}
		}
		if best.gain == 0 || len(chosen) == mostCanaries {
			slices.Sort(chosen)
			return chosen
		}
		chosen = append(chosen, best.name)
		covered.InPlaceUnion(best.covers)
	}
}
