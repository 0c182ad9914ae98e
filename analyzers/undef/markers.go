package undef

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
)

// markers gives, for each name that the repo's code compares with 'undef', the manifests that do.
// A comparison in a template or by a qualified name, which may be about any manifest's variable, is "".
type markers map[string][]string

// has reports whether a value may be compared with 'undef'. home is the file of its variable, or "".
func (m markers) has(name, home string) bool {
	return slices.ContainsFunc(m[name], func(file string) bool { return home == "" || file == "" || file == home })
}

var markerTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(::)?(\w+)['"\])]*\s*(?:[!=]=\s*|\?\s*\{[^{}]*?|\{\s*)['"]undef['"](?:\s*=>|\s*:|\s*[){]|\s+(?:and|or|-?%>|\|\||&&))`)
})

func findMarkers(repo *analyzers.Repo) markers {
	found := markers{}
	for _, file := range repo.AllFiles() {
		switch folder := repo.ModuleFolder(file); {
		case folder == "templates":
			found.add(repo.Text(file), "")
		case folder == "manifests" || repo.IsMain(file):
			found.add(repo.Text(file), file)
		}
	}
	return found
}

func (m markers) add(text, file string) {
	const before, after = 300, 20
	for at := 0; ; at++ {
		found := strings.Index(text[at:], "undef")
		if found < 0 {
			return
		}
		if at += found; at == 0 || text[at-1] != '\'' && text[at-1] != '"' {
			continue
		}
		for _, match := range markerTest().FindAllStringSubmatch(text[max(0, at-before):min(len(text), at+after)], -1) {
			if name := match[2]; match[1] == "" {
				m[name] = append(m[name], file)
			} else {
				m[name] = append(m[name], "")
			}
		}
	}
}
