package outline

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/internal/catalog/diff"
	"puppet-impact/rules"
)

// Variant is the detail of a change on nodes that get the same values, apart from values of their own.
type Variant struct {
	rules.Variant
	// Slots explain the marks in the parameters, such as «1».
	Slots []Slot
}

// Slot is a place in a variant's text that each node fills with a value of its own.
type Slot struct {
	Mark string
	// Values have the most common first.
	Values []SlotValue
}

// SlotValue is what some nodes and probes have in a slot.
type SlotValue struct {
	Text          string
	Nodes, Probes []string
}

// With more slots than this, the variants are easier to read one by one.
const maxSlots = 5

// foldVariants makes one variant of those that are laid out alike and differ only inside some lines or values:
//
//	on web01:             on web02:                  on web01 and web02:
//	+listen 192.0.2.1     +listen 192.0.2.2     =>   +listen «1»
//	+backlog 512          +backlog 512               +backlog 512
//	                                                 «1» = 192.0.2.1 on web01, and 192.0.2.2 on web02
func foldVariants(variants []rules.Variant) (folded []Variant) {
	if len(variants) == 1 {
		return []Variant{{Variant: variants[0]}}
	}
	var groups [][]rules.Variant
	indexes := map[string]int{}
	for _, variant := range variants {
		layout := layoutOf(variant)
		if _, known := indexes[layout]; !known {
			indexes[layout] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[layout]] = append(groups[indexes[layout]], variant)
	}
	for _, group := range groups {
		if variant, ok := foldGroup(group); ok {
			folded = append(folded, variant)
			continue
		}
		for _, variant := range group {
			folded = append(folded, Variant{Variant: variant})
		}
	}
	slices.SortStableFunc(folded, func(a, b Variant) int { return cmp.Or(len(b.Nodes)-len(a.Nodes), len(b.Probes)-len(a.Probes)) })
	return folded
}

// layoutOf is equal for variants that have the same parameters, and edited lines that start alike.
func layoutOf(variant rules.Variant) string {
	parts := slices.Clone(variant.Ordering)
	for _, p := range variant.Parameters {
		parts = append(parts, p.Name, p.Note, strconv.FormatBool(p.Old == ""), strconv.FormatBool(p.New == ""))
		for line := range strings.Lines(p.Diff) {
			if isEdit(line) {
				parts = append(parts, line[:1]+keywordOf(line[1:]))
			}
		}
	}
	return strings.Join(parts, "\x00")
}

// keywordOf returns the word that starts a line, unless that looks like a value, as it does in a hosts file.
func keywordOf(line string) string {
	line = strings.TrimSpace(line)
	end := strings.IndexFunc(line, func(r rune) bool { return !isValueRune(r) })
	if end < 0 || strings.ContainsAny(line[:end], "0123456789.") {
		return ""
	}
	return line[:end]
}

func isEdit(line string) bool { return line[0] == '+' || line[0] == '-' }

// isValueRune accepts what a name, an address or a number is made of. A slot never splits a run of these.
func isValueRune(r rune) bool {
	return r > '~' || r == '.' || r == '-' || r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

// textsOf lists the texts of a variant in which nodes can differ: old and new values, and edited lines.
func textsOf(variant rules.Variant) (texts []string) {
	for _, p := range variant.Parameters {
		texts = append(texts, p.Old, p.New)
		for line := range strings.Lines(p.Diff) {
			if isEdit(line) {
				texts = append(texts, strings.TrimSuffix(line[1:], "\n"))
			}
		}
	}
	return texts
}

// withTexts is the reverse of textsOf: it returns the parameters with other texts in their places.
func withTexts(parameters []rules.Parameter, texts []string) []rules.Parameter {
	parameters = slices.Clone(parameters)
	for i := range parameters {
		p := &parameters[i]
		p.Old = texts[0]
		p.New = texts[1]
		texts = texts[2:]
		var hunks strings.Builder
		for line := range strings.Lines(p.Diff) {
			if isEdit(line) {
				line = line[:1] + texts[0] + "\n"
				texts = texts[1:]
			}
			hunks.WriteString(line)
		}
		p.Diff = hunks.String()
	}
	return parameters
}

// foldGroup folds variants of one layout, unless they are easier to read apart.
func foldGroup(group []rules.Variant) (Variant, bool) {
	if len(group) == 1 {
		return Variant{}, false
	}
	var texts [][]string
	for _, variant := range group {
		texts = append(texts, textsOf(variant))
	}
	shared := slices.Clone(texts[0])
	sharesText := false
	var slots [][]string
	for i, first := range texts[0] {
		column := make([]string, len(group))
		for j := range group {
			column[j] = texts[j][i]
		}
		if allEqual(column) {
			sharesText = sharesText || first != ""
			continue
		}
		shared[i] = ""
		for _, piece := range piecesOf(column) {
			if allEqual(piece) {
				sharesText = sharesText || piece[0] != ""
				shared[i] += piece[0]
				continue
			}
			slot := slices.IndexFunc(slots, func(other []string) bool { return slices.Equal(other, piece) })
			if slot < 0 {
				slot = len(slots)
				slots = append(slots, piece)
			}
			if len(slots) > maxSlots || !isWhole(piece) {
				return Variant{}, false
			}
			shared[i] += slotMark(slot)
		}
	}
	// Two short values read better side by side than as a mark and its explanation.
	isShort := len(shared) == 2
	if len(group) == 2 && len(slots) > 0 && (isShort || !sharesText) {
		return Variant{}, false
	}
	folded := Variant{Variant: rules.Variant{Ordering: group[0].Ordering, Parameters: withTexts(group[0].Parameters, shared)}}
	for _, variant := range group {
		folded.Nodes = append(folded.Nodes, variant.Nodes...)
		folded.Probes = append(folded.Probes, variant.Probes...)
		for i, p := range withTexts(variant.Parameters, shared) {
			folded.Parameters[i].Diff = diff.ShareContext(folded.Parameters[i].Diff, p.Diff)
		}
	}
	folded.Nodes = sortedSet(folded.Nodes)
	folded.Probes = sortedSet(folded.Probes)
	for i, column := range slots {
		folded.Slots = append(folded.Slots, Slot{slotMark(i), slotValues(group, column)})
	}
	return folded, true
}

func allEqual(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] })
}

// piecesOf cuts the texts that the nodes have at one place into pieces, each with one text for each node. That is
// what they start with, the rest and what they end with, unless the rest would cut across brackets. Then
// each value in it is a piece, if all nodes have the same signs between theirs.
func piecesOf(texts []string) [][]string {
	prefix, suffix := trimShared(texts)
	middle := [][]string{texts}
	if !isWhole(texts) {
		middle = byValue(texts)
	}
	return slices.Concat([][]string{slices.Repeat([]string{prefix}, len(texts))}, middle, [][]string{slices.Repeat([]string{suffix}, len(texts))})
}

// byValue cuts texts into values and the signs between them. It leaves them whole if they differ in the number of those.
func byValue(texts []string) (pieces [][]string) {
	for i, text := range texts {
		runs := valueOrSigns().FindAllString(text, -1)
		if i == 0 {
			pieces = make([][]string, len(runs))
		}
		if len(runs) != len(pieces) {
			return [][]string{texts}
		}
		for j, run := range runs {
			pieces[j] = append(pieces[j], run)
		}
	}
	return pieces
}

var valueOrSigns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^'"()\[\]{}]+|['"()\[\]{}]+`) })

// isWhole reports whether each text closes the brackets that it opens, and no others, and so can be read by itself.
func isWhole(texts []string) bool {
	for _, text := range texts {
		depth := 0
		for _, r := range text {
			if strings.ContainsRune("([{", r) {
				depth++
			} else if strings.ContainsRune(")]}", r) {
				depth--
			}
			if depth < 0 {
				return false
			}
		}
		if depth > 0 {
			return false
		}
	}
	return true
}

// joinSlots makes one slot of those that divide the nodes alike, as an old and a new value often do, so that
// each group of nodes is named once: "«1», «2» = 1920mb, 2304mb on cache01".
func joinSlots(slots []Slot) (joined []Slot) {
	sameMembers := func(a, b SlotValue) bool { return slices.Equal(a.Nodes, b.Nodes) && slices.Equal(a.Probes, b.Probes) }
	for _, slot := range slots {
		i := slices.IndexFunc(joined, func(other Slot) bool { return slices.EqualFunc(other.Values, slot.Values, sameMembers) })
		if i < 0 {
			joined = append(joined, slot)
			continue
		}
		joined[i].Mark += ", " + slot.Mark
		for j, value := range slot.Values {
			joined[i].Values[j].Text += ", " + value.Text
		}
	}
	return joined
}

func slotMark(index int) string { return "«" + strconv.Itoa(index+1) + "»" }

// trimShared cuts from each text the whole words that all of them start and end with, and returns those.
func trimShared(texts []string) (prefix, suffix string) {
	prefix = texts[0]
	for _, text := range texts {
		length := 0
		for length < min(len(prefix), len(text)) && prefix[length] == text[length] {
			length++
		}
		prefix = prefix[:length]
	}
	prefix = strings.TrimRightFunc(prefix, isValueRune)
	suffix = texts[0][len(prefix):]
	for _, text := range texts {
		length := 0
		for length < min(len(suffix), len(text)-len(prefix)) && suffix[len(suffix)-1-length] == text[len(text)-1-length] {
			length++
		}
		suffix = suffix[len(suffix)-length:]
	}
	suffix = strings.TrimLeftFunc(suffix, isValueRune)
	for i, text := range texts {
		texts[i] = text[len(prefix) : len(text)-len(suffix)]
	}
	return prefix, suffix
}

// slotValues gathers the nodes by the text that they have in a slot. texts has one entry for each variant.
func slotValues(group []rules.Variant, texts []string) (values []SlotValue) {
	indexes := map[string]int{}
	for i, text := range texts {
		if _, known := indexes[text]; !known {
			indexes[text] = len(values)
			values = append(values, SlotValue{Text: text})
		}
		value := &values[indexes[text]]
		value.Nodes = append(value.Nodes, group[i].Nodes...)
		value.Probes = append(value.Probes, group[i].Probes...)
	}
	for i := range values {
		slices.Sort(values[i].Nodes)
	}
	slices.SortStableFunc(values, func(a, b SlotValue) int { return len(b.Nodes) - len(a.Nodes) })
	return values
}
