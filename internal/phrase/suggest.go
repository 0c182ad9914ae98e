package phrase

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate that name is most likely a slip for, or "" if none is near enough.
func Closest(name string, candidates iter.Seq[string]) string {
	best, bestDistance := "", min(3, 1+len(name)/4)+1
	for candidate := range candidates {
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) > bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}
