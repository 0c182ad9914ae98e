// Package humanize words counts and lists of nodes for people.
package humanize

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Count returns "1 node" or "2 nodes" for a noun with a regular plural.
func Count(n int, noun string) string { return fmt.Sprintf("%d %s", n, Pick(n, noun, noun+"s")) }

// Pick returns the form of a word that agrees with n.
func Pick(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List joins at most limit items, and counts the rest.
func List(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// And joins items as a sentence does: "a, b and c".
func And(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Nodes lists nodes in at most limit groups such as web[01-12].ams, and counts the nodes left out.
func Nodes(names []string, limit int) string {
	var shown []string
	left := len(names)
	for _, group := range fold(names) {
		if len(shown) == limit {
			break
		}
		text, count := group.spell(limit)
		shown = append(shown, text)
		left -= count
	}
	if left > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), left)
	}
	return strings.Join(shown, ", ")
}

// group is the names that differ only in the last number of their host part.
type group struct {
	prefix, suffix string
	numbers        []string
}

func fold(names []string) []group {
	var groups []group
	numbers := map[[2]string][]string{}
	for _, name := range names {
		prefix, number, suffix := splitNumber(name)
		key := [2]string{prefix, suffix}
		if number != "" {
			numbers[key] = append(numbers[key], number)
		} else {
			groups = append(groups, group{prefix: name, numbers: []string{""}})
		}
	}
	for key, found := range numbers {
		slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		groups = append(groups, group{key[0], key[1], found})
	}
	slices.SortFunc(groups, func(a, b group) int {
		return cmp.Or(strings.Compare(a.prefix, b.prefix), strings.Compare(a.suffix, b.suffix), strings.Compare(a.numbers[0], b.numbers[0]))
	})
	return groups
}

func splitNumber(name string) (prefix, number, suffix string) {
	const digits = "0123456789"
	host, _, _ := strings.Cut(name, ".")
	end := strings.LastIndexAny(host, digits) + 1
	start := len(strings.TrimRight(host[:end], digits))
	return name[:start], name[start:end], name[end:]
}

// spell writes at most limit ranges, and returns how many names they cover.
func (g group) spell(limit int) (text string, count int) {
	if len(g.numbers) == 1 {
		return g.prefix + g.numbers[0] + g.suffix, 1
	}
	var ranges []string
	for count < len(g.numbers) && len(ranges) < limit {
		first := g.numbers[count]
		for count++; count < len(g.numbers) && follows(g.numbers[count-1], g.numbers[count]); {
			count++
		}
		if last := g.numbers[count-1]; last != first {
			first += "-" + last
		}
		ranges = append(ranges, first)
	}
	return g.prefix + "[" + strings.Join(ranges, ",") + "]" + g.suffix, count
}

func follows(number, next string) bool {
	n, err := strconv.Atoi(number)
	return err == nil && fmt.Sprintf("%0*d", len(number), n+1) == next
}
