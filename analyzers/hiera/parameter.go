package hiera

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// parameterOf is the one of a class that a key sets.
type parameter struct {
	*syntax.Param
	class  *syntax.Class
	source *analyzers.Source
}

// ownerOf returns the class or define that a key is named for, or nil, and the rest of the key.
func ownerOf(repo *analyzers.Repo, key string) (*analyzers.Definition, string) {
	split := strings.LastIndex(key, "::")
	if split <= 0 || key[:split] != names.Canonical(key[:split]) {
		return nil, ""
	}
	return repo.ClassOrDefine(key[:split]), key[split+2:]
}

// parameterOf returns nil for a key that sets none.
func parameterOf(repo *analyzers.Repo, key string) *parameter {
	if d, name := ownerOf(repo, key); d != nil {
		if class, ok := d.Node.(*syntax.Class); ok && d.Param(name) != nil {
			return &parameter{d.Param(name), class, d.Source}
		}
	}
	return nil
}

func relatedParameter(repo *analyzers.Repo, p *parameter) []analysis.RelatedInformation {
	if !repo.Reports(p.source.Path) {
		return nil
	}
	return p.source.At(p.NameSpan).Related("the parameter")
}

// option is an entry of lookup_options.
type option struct {
	file *index.DataFile
	datafile.Pair
}

// optionsOf returns the entries of lookup_options, in any file, that name or match a key.
func optionsOf(repo *analyzers.Repo, key string) (list []option) {
	for _, e := range slices.Concat(repo.Holders(hierasim.OptionsKey), repo.ModuleKeys(moduleOf(key))[hierasim.OptionsKey]) {
		for _, pair := range e.Value.Pairs {
			if name := pair.Key.Text; name == key || strings.HasPrefix(name, "^") && matches(name, key) {
				list = append(list, option{e.File, pair})
			}
		}
	}
	return list
}

func matches(pattern, key string) bool {
	compiled, err := regex.Compile(pattern, 0)
	if err != nil {
		return false
	}
	ok, _ := compiled.Match(key) // a match that runs out of time is none
	return ok
}

func hasOption(repo *analyzers.Repo, key, name string) bool {
	return slices.ContainsFunc(optionsOf(repo, key), func(o option) bool { return o.Value.Field(name) != nil })
}

func isSensitive(repo *analyzers.Repo, key string) bool {
	return slices.ContainsFunc(optionsOf(repo, key), func(o option) bool {
		to := o.Value.Field("convert_to")
		return to != nil && strings.Contains(value.Display(to.Value), "Sensitive")
	})
}
