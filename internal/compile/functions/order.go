package functions

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

var ofCandidates = types.Declare("Array $values, Callable[2, 2] $block = undef", "Any *$values", "Callable[2, 2] $block, Any *$values")

var orderFunctions = []*Function{
	{name: "sort", signatures: types.Declare("Variant[String, Array] $values, Callable[2, 2] $block = undef"), run: sortItems, tracks: true},
	{name: "max", signatures: ofCandidates, run: func(c call) (value.Value, error) { return extreme(c, 1) }, tracks: true},
	{name: "min", signatures: ofCandidates, run: func(c call) (value.Value, error) { return extreme(c, -1) }, tracks: true},
	{name: "compare", signatures: types.Declare("String $a, String $b, Boolean $ignore_case = true", "Any $a, Any $b"), run: compare, returns: anInteger, partial: true},
	{name: "versioncmp", signatures: types.Declare("String $a, String $b, Boolean $ignore_trailing_zeroes = false"), run: versioncmp, returns: anInteger, sight: blind},
}

// rubyOrder is Ruby's <=>, under which case counts and arrays have an order.
func rubyOrder(a, b value.Value) (order int, err error) {
	switch a := a.(type) {
	case *value.String:
		if b, ok := b.(*value.String); ok {
			return strings.Compare(a.Text, b.Text), nil
		}
	case *value.Array:
		if b, ok := b.(*value.Array); ok {
			return slices.CompareFunc(a.Items, b.Items, func(x, y value.Value) int {
				if order, err = rubyOrder(x, y); err != nil {
					return 1
				}
				return order
			}), err
		}
	}
	if value.Eql(a, b) {
		return 0, nil
	}
	return types.Compare(a, b)
}

// blockOrder asks the block which of a and b comes first.
func (c call) blockOrder(a, b value.Value) (int, error) {
	result, err := c.block.Call(a, b)
	if err != nil {
		return 0, err
	}
	if isUnknown(result) {
		_, err := c.unknown(result)
		return 0, err
	}
	return types.Compare(result, value.Int(0))
}

func sortItems(c call) (value.Value, error) {
	items, err := types.Items(c.args[0])
	order := rubyOrder
	if c.block != nil {
		order = c.blockOrder
	}
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(later, earlier value.Value) (result int) {
		if err == nil {
			result, err = order(earlier, later)
		}
		return -result
	})
	return c.like(items), err
}

func extreme(c call, direction int) (value.Value, error) {
	items := c.args
	order := looseOrder
	if c.form == 0 {
		items = c.args[0].(*value.Array).Items
	}
	switch {
	case len(items) == 0 && c.block != nil:
		return value.Undef, nil
	case len(items) == 0:
		return nil, fmt.Errorf("%s(): Wrong number of arguments need at least one", c.name)
	case c.block != nil:
		order = c.blockOrder
	case !slices.ContainsFunc(items, func(v value.Value) bool {
		_, err := types.Compare(items[0], v)
		// Puppet 7.23 compares versions as text.
		return err != nil || is[*value.String](v) || is[*types.SemVer](v) && !c.mayBeAtLeast(7, 24)
	}):
		order = types.Compare
	}
	best := items[0]
	for _, item := range items[1:] {
		result, err := order(item, best)
		if err != nil {
			return nil, err
		}
		if result*direction > 0 {
			best = item
		}
	}
	return best, nil
}

var looseNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?\d+([._eE]\d+)?$`) })

// looseOrder compares values as text, or as numbers if both look like one.
func looseOrder(a, b value.Value) (int, error) {
	x := types.RubyText(a)
	y := types.RubyText(b)
	if !looseNumber().MatchString(x) || !looseNumber().MatchString(y) {
		return strings.Compare(x, y), nil
	}
	f, _ := strconv.ParseFloat(strings.ReplaceAll(x, "_", ""), 64)
	g, _ := strconv.ParseFloat(strings.ReplaceAll(y, "_", ""), 64)
	return cmp.Compare(f, g), nil
}

func compare(c call) (value.Value, error) {
	order := types.Compare
	if c.optional(2, value.True) == value.False {
		order = rubyOrder
	}
	result, err := order(c.args[0], c.args[1])
	return value.Int(result), err
}

// compareByPrefix orders two versions by the segments that both are known to start with: "8.${minor}" comes after
// "7.34.0" whatever the minor version. It returns 0 if those segments do not decide.
func compareByPrefix(a, b value.Value) int {
	x := knownSegments(a)
	y := knownSegments(b)
	common := min(len(x), len(y))
	return Versioncmp(strings.Join(x[:common], "."), strings.Join(y[:common], "."))
}

func knownSegments(version value.Value) []string {
	unknown, ok := version.(*value.Unknown)
	if !ok {
		return strings.Split(version.(*value.String).Text, ".")
	}
	segments := strings.Split(unknown.Prefix().Text, ".")
	return segments[:len(segments)-1]
}

func versioncmp(c call) (value.Value, error) {
	if slices.ContainsFunc(c.args, isUnknown) {
		// Ignoring trailing zeroes can change a known segment too, as it turns 10.0 into 1.
		if order := compareByPrefix(c.args[0], c.args[1]); order != 0 && c.optional(2, value.False) == value.False {
			return value.Int(order), nil
		}
		return c.unknown()
	}
	a := c.text(0).Text
	b := c.text(1).Text
	if c.optional(2, value.False) == value.True {
		if strings.Trim(a, "-") == "" || strings.Trim(b, "-") == "" {
			return nil, errors.New("versioncmp(): cannot ignore the trailing zeroes of an empty version")
		}
		a = withoutZeroes(a)
		b = withoutZeroes(b)
	}
	return value.Int(Versioncmp(a, b)), nil
}

// withoutZeroes trims as Puppet does, which makes 1.10 into 1.1.
func withoutZeroes(version string) string {
	version = strings.TrimRight(version, "-")
	release, _, _ := strings.Cut(version, "-")
	return strings.TrimRight(release, ".0") + version[len(release):]
}

// Versioncmp returns -1, 0 or 1, as Puppet's function of that name does.
func Versioncmp(a, b string) int {
	for restA, restB := a, b; restA != "" && restB != ""; {
		x := versionToken(restA)
		y := versionToken(restB)
		restA = restA[len(x):]
		restB = restB[len(y):]
		if x == y {
			continue
		}
		switch classX, classY := versionClass(x[0]), versionClass(y[0]); {
		case classX < digitClass || classY < digitClass:
			return cmp.Compare(classX, classY)
		case classX == digitClass && classY == digitClass && x[0] != '0' && y[0] != '0':
			return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		}
		return strings.Compare(rubytext.Upcase(x), rubytext.Upcase(y))
	}
	return strings.Compare(a, b)
}

// The sorts of character in a version. A dash sorts before a dot, and that before the rest.
const (
	dashClass = iota
	dotClass
	digitClass
	wordClass
)

func versionClass(c byte) int {
	switch {
	case c == '-':
		return dashClass
	case c == '.':
		return dotClass
	case '0' <= c && c <= '9':
		return digitClass
	}
	return wordClass
}

func versionToken(text string) string {
	class := versionClass(text[0])
	end := 1
	for class >= digitClass && end < len(text) && versionClass(text[end]) == class {
		end++
	}
	return text[:end]
}
