package types

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
)

// SemVer is a semantic version.
type SemVer struct {
	rich
	numbers           [3]int64
	prerelease, build string
}

var (
	// The prerelease of lowestVersion sorts before any that can be written.
	lowestVersion  = &SemVer{prerelease: "-1"}
	highestVersion = &SemVer{numbers: [3]int64{math.MaxInt64}}
)

const versionLabels = `(?:-([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*))?(?:\+([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*))?`

var (
	partialVersion = lazyPattern(`^([xX*]|0|[1-9]\d*)(?:\.([xX*]|0|[1-9]\d*)(?:\.([xX*]|0|[1-9]\d*)` + versionLabels + `)?)?$`)
	paddedLabel    = lazyPattern(`(^|\.)0\d+(\.|$)`)
)

// parsePartial reads a version whose last numbers may be missing or wild, and says how many are given.
func parsePartial(text string) (v *SemVer, given int) {
	parts := partialVersion().FindStringSubmatch(text)
	if parts == nil || paddedLabel().MatchString(parts[4]) {
		return nil, 0
	}
	v = &SemVer{prerelease: parts[4], build: parts[5]}
	for ; given < 3; given++ {
		n, err := strconv.ParseInt(parts[given+1], 10, 64)
		if err != nil {
			break
		}
		v.numbers[given] = n
	}
	return v, given
}

// asVersion returns nil unless v is a version or spells one.
func asVersion(v value.Value) *SemVer {
	if s, ok := v.(*value.String); ok {
		if version, given := parsePartial(strings.TrimSuffix(s.Text, "\n")); given == 3 {
			return version
		}
	}
	version, _ := v.(*SemVer)
	return version
}

func (v *SemVer) String() string {
	switch v {
	case lowestVersion:
		return "0.0.0-"
	case highestVersion:
		return "Infinity.0.0"
	}
	text := fmt.Sprintf("%d.%d.%d", v.numbers[0], v.numbers[1], v.numbers[2])
	if v.prerelease != "" {
		text += "-" + v.prerelease
	}
	if v.build != "" {
		text += "+" + v.build
	}
	return text
}

// Equal implements value.Rich. Unlike the order of versions, it counts the build.
func (v *SemVer) Equal(other value.Value) bool {
	o, ok := other.(*SemVer)
	return ok && *v == *o
}

// Data implements value.Rich.
func (v *SemVer) Data() value.Value { return tagged("SemVer", v) }

func (v *SemVer) compare(other *SemVer) int {
	if order := slices.Compare(v.numbers[:], other.numbers[:]); order != 0 {
		return order
	}
	if v.prerelease == "" || other.prerelease == "" {
		return cmp.Compare(other.prerelease, v.prerelease)
	}
	return slices.CompareFunc(strings.Split(v.prerelease, "."), strings.Split(other.prerelease, "."), func(a, b string) int {
		return cmp.Or(cmp.Compare(labelRank(a), labelRank(b)), cmp.Compare(a, b))
	})
}

// labelRank puts numbers in order, before all words.
func labelRank(label string) int64 {
	if n, err := strconv.ParseInt(label, 10, 64); err == nil {
		return n
	}
	return math.MaxInt64
}

// after returns the first version whose first count numbers differ from v's.
func (v *SemVer) after(count int) *SemVer {
	if count == 0 {
		return highestVersion
	}
	next := &SemVer{}
	copy(next.numbers[:], v.numbers[:count])
	next.numbers[count-1]++
	return next
}

func newSemVer(form int, args []value.Value) (value.Value, error) {
	if form == 0 {
		if version := asVersion(args[0]); version != nil {
			return version, nil
		}
		return nil, cannotConvert(args[0], "a SemVer")
	}
	args = named(args, "major", "minor", "patch", "prerelease", "build")
	v := &SemVer{}
	for i := range v.numbers {
		v.numbers[i] = int64(args[i].(value.Int))
	}
	if args[3] != nil {
		v.prerelease = plainText(args[3])
	}
	if args[4] != nil {
		v.build = plainText(args[4])
	}
	return v, nil
}

// edge is one end of an interval.
type edge struct {
	at   *SemVer
	open bool
}

type interval struct{ from, to edge }

var allVersions = interval{edge{at: lowestVersion}, edge{at: highestVersion}}

// admits reports whether other is no further out than e, which is a lower end if direction is 1.
func (e edge) admits(other edge, direction int) bool {
	order := other.at.compare(e.at) * direction
	return order > 0 || order == 0 && (!e.open || other.open)
}

func (i interval) covers(other interval) bool {
	return i.from.admits(other.from, 1) && i.to.admits(other.to, -1)
}

func (i interval) intersect(other interval) interval {
	if i.from.admits(other.from, 1) {
		i.from = other.from
	}
	if i.to.admits(other.to, -1) {
		i.to = other.to
	}
	return i
}

// includes admits a prerelease only if an end of the interval is a prerelease of the same version.
func (i interval) includes(v *SemVer) bool {
	opts := func(e edge) bool { return e.at.prerelease != "" && e.at.numbers == v.numbers }
	return i.covers(interval{edge{at: v}, edge{at: v}}) && (v.prerelease == "" || i == allVersions || opts(i.from) || opts(i.to))
}

// SemVerRange is a set of versions.
type SemVerRange struct {
	rich
	text      string
	intervals []interval
}

// rangeBetween spells the range as Puppet does, which is backwards.
func rangeBetween(from, to *SemVer, open bool) *SemVerRange {
	text := fmt.Sprintf("%s - %s", to, from)
	if open {
		text = fmt.Sprintf(">=%s <%s", to, from)
	}
	return &SemVerRange{text: text, intervals: []interval{{edge{at: from}, edge{to, open}}}}
}

func (r *SemVerRange) String() string { return r.text }

// Equal implements value.Rich.
func (r *SemVerRange) Equal(other value.Value) bool {
	o, ok := other.(*SemVerRange)
	return ok && slices.EqualFunc(r.intervals, o.intervals, func(a, b interval) bool { return a.covers(b) && b.covers(a) })
}

// Data implements value.Rich.
func (r *SemVerRange) Data() value.Value { return tagged("SemVerRange", r) }

func (r *SemVerRange) includes(v *SemVer) bool {
	return v != nil && slices.ContainsFunc(r.intervals, func(i interval) bool { return i.includes(v) })
}

var operatorGap = lazyPattern(`([><=~^])(?:\s*v|\s+)`)

func parseRange(text *value.String) (*SemVerRange, error) {
	r := &SemVerRange{text: text.Text}
	for choice := range strings.SplitSeq(operatorGap().ReplaceAllString(text.Text, "$1"), "||") {
		terms := strings.Fields(choice)
		all := allVersions
		if len(terms) == 3 && terms[1] == "-" {
			to, _ := parsePartial(terms[2])
			terms = []string{">=" + terms[0], "<=" + fmt.Sprint(to)}
		}
		for _, term := range terms {
			one, ok := parseComparator(term)
			if !ok {
				return nil, fmt.Errorf("Unparsable version range: %s", value.Inspect(text))
			}
			all = all.intersect(one)
		}
		r.intervals = append(r.intervals, all)
	}
	return r, nil
}

func parseComparator(term string) (interval, bool) {
	operand := strings.TrimLeft(term, "<>=~^")
	v, given := parsePartial(operand)
	if v == nil {
		return allVersions, false
	}
	// whole is all that the operand stands for: 1.2 is any 1.2.x.
	whole := interval{edge{at: v}, edge{at: v}}
	if given == 0 {
		whole = allVersions
	} else if given < 3 {
		whole.to = edge{v.after(given), true}
	}
	switch operator := term[:len(term)-len(operand)]; operator {
	case "", "=":
		return whole, true
	case ">=":
		return interval{edge{at: v}, allVersions.to}, true
	case ">":
		return interval{edge{whole.to.at, !whole.to.open}, allVersions.to}, true
	case "<":
		return interval{allVersions.from, edge{v, true}}, true
	case "<=":
		return interval{allVersions.from, whole.to}, true
	case "~", "~>", "~=", "^":
		if operator == "^" && v.numbers[0] > 0 {
			given = 1
		}
		return interval{whole.from, edge{v.after(min(given, 2)), true}}, true
	}
	return allVersions, false
}

func newSemVerRange(form int, args []value.Value) (value.Value, error) {
	if form == 0 {
		return parseRange(args[0].(*value.String))
	}
	args = named(args, "min", "max", "exclude_max")
	return rangeBetween(cmp.Or(asVersion(args[0]), lowestVersion), cmp.Or(asVersion(args[1]), highestVersion), args[2] == value.True), nil
}

type semVerType struct {
	kind
	ranges []*SemVerRange
}

func semVerTypeOf(args []value.Value) (value.Type, error) {
	t := &semVerType{}
	for i := range args {
		r, err := New(semVerRangeType, args[i:i+1])
		if err != nil {
			return nil, err
		}
		t.ranges = append(t.ranges, r.(*SemVerRange))
	}
	return t, nil
}

func (t *semVerType) Accepts(v value.Value) bool {
	if version, ok := v.(*SemVer); ok {
		return len(t.ranges) == 0 || slices.ContainsFunc(t.ranges, func(r *SemVerRange) bool { return r.includes(version) })
	}
	return mayBeInstance(t, v)
}

func (t *semVerType) intervals() (all []interval) {
	for _, r := range t.ranges {
		all = append(all, r.intervals...)
	}
	return all
}

func (t *semVerType) covers(other *semVerType) bool {
	return len(t.ranges) == 0 || len(other.ranges) > 0 && every(other.intervals(), func(inner interval) bool {
		return slices.ContainsFunc(t.intervals(), func(outer interval) bool { return outer.covers(inner) })
	})
}
