package change

import (
	"slices"
	"testing"

	"puppet-impact/internal/base/value"
)

func TestWhatAQueryCanSee(t *testing.T) {
	everything := []queryScope{{}}
	for query, want := range map[string][]queryScope{
		`inventory[certname] { facts.kernel = "Linux" }`:                        nil,
		`resources { type = "Class" and title = "Role::Web" }`:                  {{Type: "Class", Class: "Role::Web"}},
		`resources { type = "User" and title = "ops" }`:                         {{Type: "User"}},
		`nodes { resources { type = "Host" } }`:                                 {{Type: "Host"}},
		`resources { type = "Class" or type = "User" }`:                         everything,
		`resources { !type = "Class" }`:                                         everything,
		`resources { parameters.type = "primary" }`:                             everything,
		`nodes { resources { type = "Host" } and resources { tag = "front" } }`: everything,
		`something new`: everything,
	} {
		if got := scopesOf([]value.Value{value.Str(query)}); !slices.Equal(got, want) {
			t.Errorf("%s sees %v, want %v", query, got, want)
		}
	}
}

func TestTheTrailerIsInEveryLastParagraph(t *testing.T) {
	for _, c := range []struct {
		messages []string
		want     bool
	}{
		{[]string{"Tidy\n\nImpact: no-op\n"}, true},
		{[]string{"Tidy\r\n\r\nWhy.\r\n\r\nimpact: no-op\r\nSigned-off-by: A <a@example.com>\r\n"}, true},
		{[]string{"Tidy\n\nImpact: no-op", "Move the port"}, false},
		{[]string{"Impact: no-op"}, false},
		{[]string{"Tidy\n\nImpact: no-op\n\nOr so I thought."}, false},
		{nil, false},
	} {
		if got := claimNoOp(c.messages); got != c.want {
			t.Errorf("%q: got %v, want %v", c.messages, got, c.want)
		}
	}
}
