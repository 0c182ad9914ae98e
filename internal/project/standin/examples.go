package standin

import (
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strings"
)

// maxSpellings bounds the texts that are made from one pattern, since its alternatives multiply.
const maxSpellings = 64

// examplesOf returns host names that a pattern matches, one for each combination of its alternatives. There may be none.
func examplesOf(pattern *regexp.Regexp) (examples []string) {
	tree, err := resyntax.Parse(pattern.String(), resyntax.Perl)
	if err != nil {
		return nil
	}
	for _, text := range spellings(tree) {
		stem := strings.TrimSuffix(strings.ToLower(text), ".")
		candidates := []string{stem + "." + Domain, stem, "a" + stem, "a" + stem + "." + Domain}
		if strings.Contains(stem, ".") {
			// The pattern has a domain of its own.
			candidates = slices.Insert(candidates, 0, stem, "a"+stem)
		}
		fits := func(name string) bool { return nodeName.MatchString(name) && pattern.MatchString(name) }
		if i := slices.IndexFunc(candidates, fits); i >= 0 {
			examples = addNew(examples, candidates[i])
		}
	}
	return examples
}

// spellings returns at least one text for a pattern.
func spellings(re *resyntax.Regexp) (texts []string) {
	switch re.Op {
	case resyntax.OpLiteral:
		return []string{string(re.Rune)}
	case resyntax.OpAnyChar, resyntax.OpAnyCharNotNL:
		// A lone dot is nearly always one that its author did not escape.
		return []string{"."}
	case resyntax.OpCharClass:
		return charactersOf(re.Rune)
	case resyntax.OpCapture, resyntax.OpAlternate:
		for _, alternative := range re.Sub {
			texts = append(texts, spellings(alternative)...)
		}
		return texts[:min(len(texts), maxSpellings)]
	case resyntax.OpPlus, resyntax.OpStar:
		if op := re.Sub[0].Op; op == resyntax.OpAnyChar || op == resyntax.OpAnyCharNotNL {
			return []string{"a"}
		}
		return spellings(re.Sub[0])[:1]
	case resyntax.OpRepeat:
		return []string{strings.Repeat(spellings(re.Sub[0])[0], re.Min)}
	case resyntax.OpConcat:
		texts = []string{""}
		for _, part := range re.Sub {
			texts = product(texts, spellings(part))
		}
		return texts
	}
	return []string{""}
}

func product(starts, ends []string) (texts []string) {
	for _, end := range ends {
		for _, start := range starts {
			texts = append(texts, start+end)
		}
	}
	return texts[:min(len(texts), maxSpellings)]
}

// charactersOf returns the characters of a host name that lie in some ranges. A class as wide as \d gives only its first.
func charactersOf(ranges []rune) (found []string) {
	for _, r := range "abcdefghijklmnopqrstuvwxyz1234567890-._" {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= r && r <= pair[1] {
				found = append(found, string(r))
			}
		}
	}
	const digits = 10
	switch {
	case found == nil:
		return []string{""}
	case len(found) >= digits:
		return found[:1]
	}
	return found
}
