package humanize

import (
	"strings"
	"testing"
)

func TestNodes(t *testing.T) {
	for _, c := range []struct {
		names string
		limit int
		want  string
	}{
		{"web01.ams web02.ams web03.ams web05.ams", 9, "web[01-03,05].ams"},
		{"web9 web10 web011 web", 9, "web, web[9-10,011]"},
		{"db1.dc1 db1.dc2 mail.dc1 mail.dc2", 9, "db1.dc1, db1.dc2, mail.dc1, mail.dc2"},
		{"a1 a2 b1 c1 c2", 2, "a[1-2], b1 and 2 more"},
		{"a1 a3 a5 a7", 2, "a[1,3] and 2 more"},
		{"", 2, ""},
	} {
		if got := Nodes(strings.Fields(c.names), c.limit); got != c.want {
			t.Errorf("Nodes(%s) = %q, want %q", c.names, got, c.want)
		}
	}
}

func TestClipPairKeepsTheDifferenceInSight(t *testing.T) {
	start := strings.Repeat("same ", 20)
	for _, c := range []struct{ a, b, wantA, wantB string }{
		{"short", "other", "short", "other"},
		{"1 " + start, "2 " + start, "1 same same same same...", "2 same same same same..."},
		{start + "port 80", start + "port 81", "... same port 80", "... same port 81"},
		{"", start, "", "same same same same s..."},
	} {
		if a, b := ClipPair(c.a, c.b, 24); a != c.wantA || b != c.wantB {
			t.Errorf("got %q and %q, want %q and %q", a, b, c.wantA, c.wantB)
		}
	}
}
