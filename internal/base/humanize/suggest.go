package humanize

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate that name is most likely a slip for, or "" if none is near enough.
func Closest(name string, candidates iter.Seq[string]) string {
	best := ""
	bestDistance := min(3, 1+len(name)/4) + 1
	for candidate := range candidates {
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) > bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance == 2 && swapped(name, candidate) {
			distance = 1
		}
		if distance < bestDistance || distance == bestDistance && best != "" && candidate < best {
			best = candidate
			bestDistance = distance
		}
	}
	return best
}

// swapped reports whether two names differ only in the order of two neighbouring bytes.
func swapped(a, b string) bool {
	i := 0
	for i < min(len(a), len(b)) && a[i] == b[i] {
		i++
	}
	return len(a) == len(b) && i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
}
