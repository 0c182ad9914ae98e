package drawing_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/output/drawing"
	"puppet-impact/internal/testing/catalogtest"
)

const manifest = `
class inner { file { ['/etc/a', '/etc/a/b']: } }
class outer { contain inner }
include outer
package { 'a': } -> Class['outer'] ~> service { 'a': } -> notify { 'far': }
notify { 'apart': }`

func TestAroundSkipsContainersThatOrderNothing(t *testing.T) {
	g := catalogtest.Graph(t, manifest)
	want := `flowchart LR
  v3(["start of Class[Outer]"])
  v5["File[/etc/a]"]
  v6["File[/etc/a/b]"]
  style v6 stroke-width:3px
  v7["Package[a]"]
  v8["Service[a]"]
  v14(["end of Class[Outer]"])
  v3 -.-> v5
  v3 -.-> v6
  v5 -->|automatic| v6
  v5 -.-> v14
  v6 -.-> v14
  v7 --> v3
  v14 -->|refresh| v8
`
	if diff := cmp.Diff(want, drawing.Around(g, g.Lookup("File", "/etc/a/b"), 1).Mermaid()); diff != "" {
		t.Error(diff)
	}
	if whole := drawing.Whole(g).DOT(); !strings.Contains(whole, "Notify[apart]") || strings.Contains(whole, "Inner") {
		t.Errorf("want every resource and no idle class:\n%s", whole)
	}
}

func TestTitlesStayText(t *testing.T) {
	whole := drawing.Whole(catalogtest.Graph(t, `$password = 'canary' notify { "a\"]\n<b> \\ ${Sensitive($password).unwrap}": }`))
	for got, want := range map[string]string{
		whole.DOT():     `label="Notify[a\"] <b> \\ (sensitive)]"`,
		whole.Mermaid(): `["Notify[a#34;] #60;b#62; #92; (sensitive)]"]`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %s in\n%s", want, got)
		}
	}
}
