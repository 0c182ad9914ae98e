package undef

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
)

// markers gives, for each name that the repo's code compares with 'undef', the manifests and templates that do.
// A comparison by a qualified name, which may be about any manifest's variable, is "".
type markers map[string][]string

// has reports whether a value may be compared with 'undef'. home is the file of its variable, or "".
func (m markers) has(repo *analyzers.Repo, name, home string) bool {
	return slices.ContainsFunc(m[name], func(file string) bool {
		return home == "" || file == "" || file == home || repo.IsTemplate(file) && mayRender(repo, home, file)
	})
}

// mayRender reports whether a template is named by a manifest, or by one of the classes below its own.
func mayRender(repo *analyzers.Repo, manifest, template string) bool {
	family := strings.TrimSuffix(strings.TrimSuffix(manifest, ".pp"), "/init")
	return slices.ContainsFunc(repo.AllManifests(), func(s *analyzers.Source) bool {
		return (s.Path == manifest || strings.HasPrefix(s.Path, family+"/")) && strings.Contains(repo.Text(s.Path), path.Base(template))
	})
}

var markerTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(::)?(\w+)['"\])]*\s*(?:[!=]=\s*|\?\s*\{[^{}]*?|\{\s*)['"]undef['"](?:\s*=>|\s*:|\s*[){]|\s+(?:and|or|-?%>|\|\||&&))`)
})

func findMarkers(repo *analyzers.Repo) markers {
	found := markers{}
	for _, file := range repo.AllFiles() {
		if folder := repo.ModuleFolder(file); folder == "templates" || folder == "manifests" || repo.IsMain(file) {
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
			name := match[2]
			if match[1] == "" {
				m[name] = append(m[name], file)
			} else {
				m[name] = append(m[name], "")
			}
		}
	}
}
