package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"puppet-impact/internal/catalog/diff"
)

// noise holds the flags that hide differences.
type noise struct{ patterns, types, parameters, tags []string }

func (n *noise) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&n.patterns, "ignore", nil, "hide the changes to `TYPE[TITLE]`, or to TYPE[TITLE]::parameters::NAME; * stands for any type or any text")
	flags.StringSliceVar(&n.types, "exclude-resource-types", nil, "hide the changes to resources of `TYPE,...`")
	flags.StringSliceVar(&n.parameters, "ignore-parameters", nil, "hide the changes to the parameters `NAME,...`")
	flags.StringSliceVar(&n.tags, "ignore-tags", nil, "hide the changes to resources with `TAG,...`")
}

func (n *noise) ignores() (all []diff.Ignore, _ error) {
	add := func(words []string, ignore func(word string) diff.Ignore) {
		for _, word := range words {
			// An Ignore with nothing set would hide everything.
			if word = strings.TrimSpace(word); word != "" {
				all = append(all, ignore(word))
			}
		}
	}
	add(n.types, func(word string) diff.Ignore { return diff.Ignore{Type: word} })
	add(n.parameters, func(word string) diff.Ignore { return diff.Ignore{Parameter: word} })
	add(n.tags, func(word string) diff.Ignore { return diff.Ignore{Tag: word} })
	for _, pattern := range n.patterns {
		ignore, ok := parseIgnore(pattern)
		if !ok {
			return nil, fmt.Errorf("--ignore %s: write TYPE[TITLE] or TYPE[TITLE]::parameters::NAME, such as 'File[/etc/motd.d/*]'", pattern)
		}
		all = append(all, ignore)
	}
	return all, nil
}

func parseIgnore(pattern string) (ignore diff.Ignore, ok bool) {
	start := strings.Index(pattern, "[")
	end := strings.LastIndex(pattern, "]")
	if start < 1 || end < start+2 {
		return ignore, false
	}
	ignore.Type = pattern[:start]
	ignore.Title = pattern[start+1 : end]
	if ignore.Type == "*" {
		ignore.Type = ""
	}
	ignore.Parameter, ok = strings.CutPrefix(pattern[end+1:], "::parameters::")
	isName := ok && ignore.Parameter != "" && !strings.ContainsAny(ignore.Parameter, "=:*")
	return ignore, !strings.Contains(ignore.Type, "*") && (isName || end == len(pattern)-1)
}
