package types

import (
	"slices"
	"testing"

	"puppet-impact/internal/base/value"
)

func TestALargeValueThatPassedOneTypeStillFailsAnother(t *testing.T) {
	words := value.Strings(slices.Repeat([]string{"word"}, 100))
	answers := map[value.Type]Answer{}
	for text, want := range map[string]Answer{"Array[String]": Yes, "Array[String[5]]": No, "Array[Pattern[/^w/]]": Yes, "Array[String, 101]": No} {
		parsed, err := Parse(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		answers[parsed] = want
	}
	for range 2 {
		for asked, want := range answers {
			if got := Check(asked, words); got != want {
				t.Errorf("%s answers %d, want %d", asked, got, want)
			}
		}
	}
}
