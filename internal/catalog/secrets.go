package catalog

import (
	"maps"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
)

// HidesContent reports whether the resource asks that what it writes is kept out of diffs.
func (r *Resource) HidesContent() bool {
	showDiff := Word(r.Get("show_diff"))
	return showDiff == "false" || showDiff == "no" || r.Get("secret") == value.True
}

// Guard is value.Guard for one of the resource's parameters. It also applies what only the resource reveals:
// show_diff, the name of the setting that it manages, and which parameters are paths and user names.
func (r *Resource) Guard(name string, v value.Value) value.Value {
	switch name {
	case "content", "value", "changes":
		if r.HidesContent() {
			return value.NewSensitive(Unwrap(v))
		}
		if name == "value" {
			return value.Guard(r.settingName(), v)
		}
	}
	if text, ok := v.(*value.String); ok && text.IsSecretByName() && isPathOrUser(r.Type, name, text.Text) {
		return value.Str(text.Text)
	}
	return value.Guard(name, v)
}

// GuardedTitle returns the title with its secrets marked, credentials inside it included.
func (r *Resource) GuardedTitle() *value.String {
	return value.Guard("", r.TitleValue()).(*value.String)
}

// TitleSecrets returns the spans to mask in the title of a resource of a type.
func TitleSecrets(typeName string, title *value.String) []value.Span {
	if title.IsSecretByName() && isPathOrUser(typeName, "title", title.Text) {
		return nil
	}
	return title.Secrets()
}

// isPathOrUser reports whether a resource uses a text as the path of a file or as the name of a user or group.
// A plan for File[(sensitive)] could not be reviewed.
func isPathOrUser(typeName, parameter, text string) bool {
	switch parameter {
	case "title", "name":
		return typeName == "User" || typeName == "Group" || (typeName == "File" || typeName == "Concat" || typeName == ConcatFile) && isAbsolute(text)
	case "path", "target", "creates", "cwd", "home":
		return isAbsolute(text)
	}
	return parameter == "owner" || parameter == "user" || parameter == "group"
}

func isAbsolute(text string) bool {
	return path.IsAbs(text) || len(text) > 2 && text[1] == ':' && (text[2] == '\\' || text[2] == '/')
}

// settingName is the key that an ini_setting or one of its relatives manages. Types such as nova_config have
// it in the title, after the section.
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
	found := c.SecretTexts()
	maps.DeleteFunc(found, func(text string, _ bool) bool { return len(text) < shortestSought })
	return slices.Sorted(maps.Keys(found))
}

// SecretTexts returns the set of the marked secrets in the catalog, without those that it shows as a path or
// as a user's name.
func (c *Catalog) SecretTexts() map[string]bool {
	found := map[string]bool{}
	note := func(leaf value.Value) {
		if s, ok := leaf.(*value.String); ok {
			for _, span := range s.Secrets() {
				found[strings.TrimSpace(s.Text[span.Start:span.End])] = true
			}
		}
	}
	for _, r := range c.Resources {
		for _, param := range r.Params {
			if value.HasSecret(param.Value) {
				value.Leaves(param.Value, note)
			}
		}
	}
	delete(found, "")
	if len(found) == 0 {
		return found
	}
	for _, r := range c.Resources {
		if r.TitleSecrets == nil && isPathOrUser(r.Type, "title", r.Title) {
			delete(found, r.Title)
		}
		for _, param := range r.Params {
			if text, ok := param.Value.(*value.String); ok && text.IsSecretByName() && isPathOrUser(r.Type, param.Name, text.Text) {
				delete(found, text.Text)
			}
		}
	}
	return found
}

// SecretNumbers returns, sorted and as text, the numbers that are Sensitive or stand under a secret's name, in
// the catalog or in what its code looked up.
func (c *Catalog) SecretNumbers() []string {
	var found []string
	for _, r := range c.Resources {
		for _, param := range r.Params {
			found = append(found, value.SecretNumbers(param.Name, param.Value)...)
		}
	}
	for _, named := range c.NamedValues {
		found = append(found, value.SecretNumbers(named.Name, named.Value)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}
