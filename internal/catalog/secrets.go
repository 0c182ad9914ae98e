package catalog

import (
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
)

// HidesContent reports whether the resource asks that what it writes is kept out of diffs.
func (r *Resource) HidesContent() bool {
	showDiff := Word(r.Get("show_diff"))
	return showDiff == "false" || showDiff == "no" || r.Get("secret") == value.True
}

// Guard returns the value of one of the resource's parameters with the secrets marked that only the
// resource reveals: by the parameter's name, by the name of the setting that it manages, or by show_diff.
func (r *Resource) Guard(name string, v value.Value) value.Value {
	switch name {
	case "content", "value", "changes":
		if r.HidesContent() {
			return conceal(v)
		}
		if name == "value" && value.SecretName(r.settingName()) {
			return value.MarkNamed(v)
		}
	}
	if value.SecretName(name) {
		return value.MarkNamed(v)
	}
	if text, _ := Text(v); strings.Contains(text, "PRIVATE KEY-----") {
		return conceal(v)
	}
	return v
}

func conceal(v value.Value) value.Value { return value.NewSensitive(Unwrap(v)) }

// settingName is the key that an ini_setting or one of its relatives manages.
func (r *Resource) settingName() string {
	for _, attribute := range []string{"setting", "key", "variable"} {
		if name := r.Text(attribute); name != "" {
			return name
		}
	}
	return r.Title
}

// A shorter secret turns up in other text by chance, and masking it there would give it away.
const shortestSought = 6

// Secrets returns, sorted, the secret texts of the catalog that are long enough to look for in other text.
func (c *Catalog) Secrets() []string {
	found := map[string]bool{}
	for _, r := range c.Resources {
		for _, param := range r.Params {
			if !value.HasSecret(param.Value) {
				continue
			}
			value.Leaves(param.Value, func(leaf value.Value) {
				if s, ok := leaf.(*value.String); ok {
					for _, span := range s.Secrets() {
						if text := strings.TrimSpace(s.Text[span.Start:span.End]); len(text) >= shortestSought {
							found[text] = true
						}
					}
				}
			})
		}
	}
	return slices.Sorted(maps.Keys(found))
}
