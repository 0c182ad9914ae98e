package change_test

import (
	"fmt"
	"strings"
	"testing"

	"puppet-impact/internal/change"
)

func TestCausesAreFoundAmongManyEdits(t *testing.T) {
	const count = 40
	side := func(word string) tree {
		var site, data strings.Builder
		files := tree{}
		for i := range count {
			fmt.Fprintf(&site, "include many::c%d file { '/key/%[1]d': content => lookup('key%[1]d') }\n", i)
			fmt.Fprintf(&data, "key%d: %sdata%[1]d\n\n", i, word)
			files[fmt.Sprintf("site/many/manifests/c%d.pp", i)] = fmt.Sprintf("class many::c%d { file { '/file/%[1]d': mode => '%d' } }\n", i, 600+len(word))
		}
		files["manifests/many.pp"], files["data/nodes/web01.example.com.yaml"] = "if $trusted['hostname'] == 'web01' { "+site.String()+"}\n", data.String()
		return files
	}
	repo := demoRepo(t, side("old"))
	side("fresh").write(t, repo, nil)
	causes := map[string]string{}
	for _, change := range check(t, repo.Dir, change.Request{}).Changes {
		causes[change.Resource] = fmt.Sprintf("%s:%d", change.Cause.File, change.Cause.Line)
	}
	for i := range count {
		for kind, want := range map[string]string{
			"key":  fmt.Sprintf("data/nodes/web01.example.com.yaml:%d", 2*i+1),
			"file": fmt.Sprintf("site/many/manifests/c%d.pp:1", i),
		} {
			if got := causes[fmt.Sprintf("File[/%s/%d]", kind, i)]; got != want {
				t.Fatalf("the cause of /%s/%d is %q, want %s", kind, i, got, want)
			}
		}
	}
}
