package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/testing/catalogtest"
)

func TestCycleIsExplainedAlikeInAnyOrder(t *testing.T) {
	want := []string{
		"Class[Run] -> Class[Cfg] -> User[svc] -> File[/srv/app] -> Class[Run]",
		"Class[Run] comes before Class[Cfg] (line 4)",
		"Class[Cfg] contains User[svc] (line 1)",
		"File[/srv/app] automatically requires User[svc] (line 2)",
		"Class[Run] contains File[/srv/app] (line 2)",
	}
	for _, classes := range []string{"cfg, run", "run, cfg"} {
		g := catalogtest.Graph(t, `class cfg { user { 'svc': } }
			class run { file { '/srv/app': owner => 'svc' } }
			include `+classes+`
			Class['run'] -> Class['cfg']`)
		var got []string
		for _, chain := range g.Cycles() {
			got = append(got, g.Spell(chain))
			for _, edge := range chain {
				got = append(got, fmt.Sprintf("%s (line %d)", g.Explain(edge), g.Pos(edge).Line))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("include %s: %s", classes, diff)
		}
	}
}

func TestSeparateKnotsAreSeparateCycles(t *testing.T) {
	g := catalogtest.Graph(t, `notify { ['a', 'b', 'c', 'd', 'e']: }
		Notify[a] -> Notify[b] -> Notify[a] -> Notify[c] -> Notify[d] -> Notify[e] -> Notify[c]
		Notify[e] -> Notify[d]`)
	var got []string
	for _, chain := range g.Cycles() {
		got = append(got, g.Spell(chain))
	}
	if diff := cmp.Diff([]string{"Notify[a] -> Notify[b] -> Notify[a]", "Notify[d] -> Notify[e] -> Notify[d]"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCycleCrossesAClassInOneStep(t *testing.T) {
	g := catalogtest.Graph(t, `define d { notify { $title: } } class a { d { 'x': } } class b {}
		include a, b
		Class[a] -> Class[b] -> Class[a]`)
	if got, want := g.Spell(g.Cycles()[0]), "Class[A] -> Class[B] -> Class[A]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusalMessages(t *testing.T) {
	for manifest, want := range map[string]string{
		`file { '/a': mode => 0644 }`:                        "mode is the integer 420, but it must be a quoted string, such as '0644'",
		`file { '/a': ensure => 'fiel', content => '' }`:     "ensure is 'fiel', which makes it a link to that path, and a link cannot have content",
		`file { '/a': content => Sensitive(1234) }`:          "content is (sensitive), but it must be a string",
		`exec { 'x': command => Sensitive('canary --run') }`: "command runs '(sensitive)', which is not an absolute path, and the exec has no path",
		`user { 'u': password => 'can:ary' }`:                "password is (sensitive), but it must hold no colon",
		`file { '/a': mode => Deferred('f') }`:               "",
		`file { '/a': mode => generate('/bin/mode') }`:       "",
	} {
		var got []string
		for _, refusal := range catalogtest.Graph(t, manifest).Refusals() {
			got = append(got, refusal.Message)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s\n got %q\nwant %q", manifest, got, want)
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, size := range []int{420, 10_000} {
		c := catalogtest.Graph(b, fmt.Sprintf(`
			define app {
			  package { $title: } -> file { ["/etc/${title}", "/etc/${title}/a.conf"]: mode => '0644' } ~> service { $title: }
			}
			Integer[1, %d].each |$i| { app { "app${i}": } }`, size/5)).Catalog
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				g := graph.Build(c, nil)
				g.Cycles()
				g.Refusals()
			}
		})
	}
}
