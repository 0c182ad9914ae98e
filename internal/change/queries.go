package change

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog/diff"
)

// queryScope bounds the resources that a PuppetDB query can see. An empty field is no bound.
type queryScope struct {
	Type string
	// Class is set only for the type Class. Other titles can be made from secrets, and scopes are saved.
	Class string
}

// Queries are PQL, or its syntax tree as arrays. There is no parser for either here, so these patterns only
// find bounds that are certain, and any query that they do not understand sees everything.
var (
	catalogEntity = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:select_)?(?:resources?|catalogs?|catalog.inputs?|edges?|reports?|events?)\b`)
	})
	factEntity = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:inventory|nodes|facts|factsets|fact_contents|fact_paths|environments|packages)\b`)
	})
	widening = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:or|not)\b|!`) })
	equality = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(type|title)(?:\s*=|["'],)\s*\\?["']([\w:]+)\\?["']`)
	})
)

// scopesOf returns the bounds of those queries that catalogs can change the answer to. For example,
// `resources { type = "Class" and title = "Ntp" }` sees one class, and `inventory { ... }` sees nothing.
func scopesOf(queries []value.Value) (scopes []queryScope) {
	for _, query := range queries {
		text := value.Display(query)
		entities := len(catalogEntity().FindAllString(text, 2))
		if entities == 0 && factEntity().MatchString(text) && !value.HasUnknown(query) {
			continue
		}
		var scope queryScope
		if entities == 1 && !widening().MatchString(text) && !value.HasUnknown(query) {
			scope = boundsIn(text)
		}
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}

func boundsIn(conjunction string) queryScope {
	fields := map[string]string{}
	for _, match := range equality().FindAllStringSubmatchIndex(conjunction, -1) {
		// In `parameters.type = "x"` the field is not the resource's own.
		if match[0] == 0 || conjunction[match[0]-1] != '.' {
			fields[conjunction[match[2]:match[3]]] = conjunction[match[4]:match[5]]
		}
	}
	scope := queryScope{Type: fields["type"]}
	if scope.Type == "Class" {
		scope.Class = fields["title"]
	}
	return scope
}

func (s queryScope) sees(resource diff.Name) bool {
	return (s.Type == "" || strings.EqualFold(s.Type, resource.Type)) && (s.Class == "" || strings.EqualFold(s.Class, resource.Title))
}
