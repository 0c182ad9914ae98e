package outline

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"puppet-impact/rules"
)

func variantsWithDiffs(diffs ...string) (variants []rules.Variant) {
	for i, hunks := range diffs {
		variants = append(variants, rules.Variant{Nodes: []string{fmt.Sprint("n", i)}, Parameters: []rules.Parameter{{Name: "content", Diff: hunks}}})
	}
	return variants
}

func TestWhichVariantsFold(t *testing.T) {
	for _, c := range []struct {
		diffs []string
		want  []string
	}{
		{[]string{"+a 10.0.0.1;\n+b\n", "+a 10.0.0.21;\n+b\n"}, []string{"+a «1»;\n+b\n"}},
		{[]string{"+x h1\n+y h1\n", "+x h2\n+y h2\n", "+x h3\n+y h3\n"}, []string{"+x «1»\n+y «1»\n"}},
		{[]string{"+mode primary\n", "+mode replica\n"}, []string{"+mode «1»\n"}},
		{[]string{"+x ['a'], 'm', ['b']\n", "+x ['c'], 'm', ['d']\n"}, []string{"+x ['«1»'], 'm', ['«2»']\n"}},
		{[]string{"+x [a], [b]\n", "+x [c], [d], [e]\n"}, []string{"+x [a], [b]\n", "+x [c], [d], [e]\n"}},
		{[]string{"+primary\n", "+replica\n"}, []string{"+primary\n", "+replica\n"}},
		{[]string{"+a 1\n+b\n", "+a 2\n+b\n", "+a 3\n+b\n+c\n"}, []string{"+a «1»\n+b\n", "+a 3\n+b\n+c\n"}},
		{[]string{"+allow a\n+b\n", "+deny a\n+b\n"}, []string{"+allow a\n+b\n", "+deny a\n+b\n"}},
	} {
		var got []string
		for _, variant := range foldVariants(variantsWithDiffs(c.diffs...)) {
			got = append(got, variant.Parameters[0].Diff)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q fold to %q, want %q", c.diffs, got, c.want)
		}
	}
}

func TestFillingTheSlotsGivesEachNodeItsOwnLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"", "a", "ab", " ", "1", "1.2", ":", "é", "è", "="}
	for range 2000 {
		diffs := make([]string, 2+random.IntN(4))
		for i := range diffs {
			word := func() string { return words[random.IntN(len(words))] }
			diffs[i] = "-old\n+key " + word() + word() + word() + "\n+" + word() + "\n"
		}
		for _, variant := range foldVariants(variantsWithDiffs(diffs...)) {
			for _, node := range variant.Nodes {
				got := variant.Parameters[0].Diff
				for _, slot := range variant.Slots {
					own := slices.IndexFunc(slot.Values, func(value SlotValue) bool { return slices.Contains(value.Nodes, node) })
					got = strings.ReplaceAll(got, slot.Mark, slot.Values[own].Text)
				}
				if want := diffs[node[1]-'0']; got != want {
					t.Fatalf("of %q, %s gets %q", diffs, node, got)
				}
			}
		}
	}
}

func TestTitlesWithTheNodesOwnNameFold(t *testing.T) {
	r := new(rules.Impact)
	for _, name := range []string{"web01", "web02"} {
		nodes := []string{name + ".example.com"}
		r.Changes = append(r.Changes, rules.Change{Resource: "File[/etc/ssl/" + name + ".pem]", Nodes: nodes, Variants: []rules.Variant{{Nodes: nodes}}})
	}
	changes := NewPlan(r).Causes[0].Changes
	if len(changes) != 1 || changes[0].Resource != "File[/etc/ssl/«host».pem]" || len(changes[0].Nodes) != 2 || len(changes[0].Variants) != 1 {
		t.Errorf("got %+v", changes)
	}
	if len(r.Changes[0].Nodes) != 1 {
		t.Error("folding changed the report")
	}
}

func TestWhatAClassDestroysIsNotFolded(t *testing.T) {
	plan := NewPlan(&rules.Impact{
		ClassChanges: []rules.ClassChange{{Class: "a", Action: rules.Added}},
		Changes: []rules.Change{
			{Resource: "File[/a]", Action: rules.Added, Within: "a"}, {Resource: "User[b]", Action: rules.Added, Within: "a", Destroys: true},
		},
	})
	if len(plan.Classes[0].Changes) != 1 || len(plan.Destroyed()) != 1 {
		t.Errorf("got %+v", plan)
	}
}

func TestSlotsOfTheSameNodesAreExplainedTogether(t *testing.T) {
	change := rules.Change{Variants: variantsWithDiffs("-max 1\n+max 2\n", "-max 3\n+max 4\n")}
	slots := NewPlan(&rules.Impact{Changes: []rules.Change{change}}).Causes[0].Changes[0].Variants[0].Slots
	if got, want := fmt.Sprint(slots), "[{«1», «2» [{1, 2 [n0] []} {3, 4 [n1] []}]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
