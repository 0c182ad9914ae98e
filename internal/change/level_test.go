package change

import (
	"slices"
	"testing"

	"puppet-impact/rules"
)

func TestEvidenceThresholds(t *testing.T) {
	for _, c := range []struct {
		judge judge
		tally tally
		want  rules.Level
	}{
		{judge{total: 100, whole: true}, tally{}, rules.LevelSafe},
		{judge{total: 100, whole: true}, tally{changed: 2}, rules.LevelLimited},
		{judge{total: 99, whole: true}, tally{changed: 2}, rules.LevelWarning},
		{judge{total: 100, whole: true}, tally{changed: 50}, rules.LevelWarning},
		{judge{total: 100, whole: true}, tally{changed: 51}, rules.LevelDanger},
		{judge{total: 100}, tally{changed: 1}, rules.LevelLimited},
		{judge{total: 100}, tally{changed: 2}, rules.LevelWarning},
		{judge{total: 100}, tally{changed: 100}, rules.LevelWarning},
		{judge{total: 100, whole: true}, tally{reordered: 100}, rules.LevelLimited},
		{judge{total: 100}, tally{failed: 1}, rules.LevelDanger},
	} {
		if got := c.judge.evidence(&c.tally); got.level != c.want {
			t.Errorf("%s (whole: %v) is %s, want %s", got.text, c.judge.whole, got.level, c.want)
		}
	}
}

func TestCanariesCoverEveryChangeAndSystem(t *testing.T) {
	member := func(name, system string) rules.Member {
		return rules.Member{Name: name, Labels: map[string]string{osLabel: system}}
	}
	got := canaries(
		[]rules.Change{{Nodes: []string{"a", "b", "c", "d"}}, {Nodes: []string{"b", "d"}}},
		[]rules.Member{member("a", "Debian"), member("b", "Debian"), member("c", "Rocky"), member("d", "Debian"), member("e", "SLES")},
	)
	if want := []string{"b", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
