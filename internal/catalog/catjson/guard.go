package catjson

import (
	"slices"
	"strconv"

	"puppet-impact/internal/base/secret"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Guard marks the secrets in the parameters of one catalog, for a command that shows them all. To what a
// resource knows of itself it adds the secrets that other resources of the catalog reveal.
type Guard struct {
	// hidden holds the texts that a resource hides or wraps in Sensitive. The classes and defines that passed such
	// a text on hold it unmarked.
	hidden map[string]bool
	// numbers are the secret numbers, and unmarked those and the secrets in titles, which references and tags repeat.
	numbers, unmarked []string
}

// NewGuard returns the guard for a catalog.
func NewGuard(c *catalog.Catalog) *Guard {
	g := &Guard{hidden: map[string]bool{}, numbers: c.SecretNumbers()}
	g.unmarked = slices.Clone(g.numbers)
	for _, r := range c.Resources {
		hidesContent := r.HidesContent()
		for _, param := range r.Params {
			if param.Value.Kind() == value.KindSensitive || hidesContent && (param.Name == "content" || param.Name == "value") {
				g.hide(param.Value)
			}
		}
		for _, span := range r.GuardedTitle().Secrets() {
			g.unmarked = append(g.unmarked, r.Title[span.Start:span.End])
		}
	}
	for _, concat := range c.Concats() {
		if concat.Target.HidesContent() {
			for _, fragment := range concat.Fragments {
				g.hidden[fragment.Text("content")] = true
			}
		}
	}
	delete(g.hidden, "")
	return g
}

func (g *Guard) hide(v value.Value) {
	if text, isText := catalog.Text(v); isText && !secret.IsSwitch(text) {
		g.hidden[text] = true
	}
}

// Param returns the value of a parameter with its secrets marked. As with value.Guard, it is only for showing.
func (g *Guard) Param(r *catalog.Resource, param catalog.Param) value.Value {
	v := r.Guard(param.Name, param.Value)
	if text, _ := catalog.Text(v); g.hidden[text] && (r.Kind != catalog.Native || param.Name == "content") {
		return value.MarkSecret(v)
	}
	if len(g.unmarked) == 0 {
		return v
	}
	// A reference forgets which part of its title is secret, so it is searched as the string it becomes.
	if items := catalog.Items(v); len(items) > 0 && items[0].Kind() == value.KindType && !value.HasSecret(v) {
		v = Data(v)
	}
	return value.MarkOccurrences(value.Replace(v, g.secretNumber), g.unmarked)
}

// secretNumber returns a secret number as a marked string, and nil for any other value.
func (g *Guard) secretNumber(leaf value.Value) value.Value {
	if n, isNumber := leaf.(value.Int); isNumber {
		if digits := strconv.FormatInt(int64(n), 10); slices.Contains(g.numbers, digits) {
			return value.SecretStr(digits)
		}
	}
	return nil
}
