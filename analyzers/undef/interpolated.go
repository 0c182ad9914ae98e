package undef

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/rules"
)

var interpolated = analyzers.New(analyzers.Doc{
	ID:       "undef/interpolated",
	Severity: rules.Warning,
	Summary:  "A value that can be undef is put into a string",
	Why: `Undef interpolates as nothing, without a warning, so a path loses a component or a setting loses its value.
Guard the use, give the value a default with pick(), or make the parameter required.`,
	Quiet: `A value that data or every caller supplies, unless a node is seen to go without. A fact, unless
a node is seen to lack it and it is a custom or a misspelt one. Without a hiera.yaml, a key that any YAML file sets. Where some data
cannot be read here, the finding is a note, and there is none for a secret. Messages. Text that reads as
an optional piece: joined to a word, alone on a line of a template, named like options, a prefix or a suffix, or
alone in quotes in a module with a metadata.json.`,
	Bad: `
class app (Optional[String] $instance = undef) {
  file { "/srv/${instance}/data": ensure => directory }
}`,
	Good: `
class app (Optional[String] $instance = undef) {
  if $instance {
    file { "/srv/${instance}/data": ensure => directory }
  }
}`,
}, func(pass *analyzers.Pass) {
	reported := map[analyzers.Range]bool{}
	for _, use := range flows.Of(pass).of(flow.Interpolated) {
		// A template that requires an Optional parameter has thought about its being undef.
		intended := use.Origin.Required && use.Origin.Owner == "" && !isHandedUndef(pass, use)
		// To a module for any site, an empty value in quotes is one more setting.
		intended = intended || isQuoted(use) && pass.IsPublished(use.At.File)
		if intended || reported[use.Origin.At()] || !leavesHole(use, inTemplate(pass, use)) {
			continue
		}
		reported[use.Origin.At()] = true
		how, related := source(use.Origin)
		reportUndef(pass, use, analyzers.Finding{
			Message: spelled(use) + " can be undef" + how + ", which leaves a hole in this text",
			Remedy:  "guard the use, or give the value a default", Related: related,
		})
	}
}, flows, supply, TopScope)

// pieceWords are the words of names whose values are optional pieces of a longer text.
var pieceWords = strings.Fields(`
	args arguments opts options option flags flag params parameters switches extra extras additional custom
	prefix suffix append prepend comment description env environment`)

// leavesHole reports whether the text around a value is wrong without it.
func leavesHole(use flow.Use, inTemplate bool) bool {
	name := bareName(use.Name)
	isFolder := strings.HasSuffix(use.Before, "/") && (strings.HasPrefix(use.After, "/") || strings.HasPrefix(use.After, "."))
	if !isFolder && slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return slices.Contains(pieceWords, word) }) {
		return false
	}
	before := use.Before
	after := use.After
	if inTemplate || strings.Contains(before, "\n") {
		before = before[strings.LastIndexByte(before, '\n')+1:]
		if after, _, _ = strings.Cut(after, "\n"); strings.TrimSpace(before+after) == "" || strings.HasPrefix(strings.TrimSpace(before), "#") {
			return false
		}
	}
	if before == "" && after == "" || before != "" && isJoined(before[len(before)-1]) || after != "" && isJoined(after[0]) {
		return false
	}
	// Code that assigns undef to a variable and then interpolates it mostly means an optional argument.
	isSetting := (inTemplate && after == "" || strings.HasPrefix(use.After, "\n")) && len(strings.Fields(before)) == 1 && !strings.Contains(before, "/")
	return use.Origin.Kind != flow.Assigned || isSetting || strings.ContainsAny(before[max(0, len(before)-1):], "/=:@.")
}

func isQuoted(use flow.Use) bool {
	return use.After != "" && strings.ContainsAny(use.After[:1], `"'`) && strings.HasSuffix(strings.ReplaceAll(use.Before, " ", ""), "="+use.After[:1])
}

func isJoined(c byte) bool {
	return c == flow.Adjacent[0] || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
