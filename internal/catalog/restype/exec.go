package restype

import (
	"iter"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

func execType() *Type {
	all := attributes{
		"command":     parameter(textOrList()),
		"creates":     property(absolutePath()),
		"cwd":         parameter(absolutePath()),
		"environment": property(text("have the form NAME=value", matches(`\w+=`))),
		"logoutput":   parameter(oneOf("true false on_failure")),
		"path":        property(textOrList()),
		"refreshonly": trueOrFalse(),
		"timeout":     parameter(holds("be a number of seconds", func(v value.Value) bool { _, ok := number(first(v)); return ok })),
		"tries":       parameter(holds("be a whole number from 1", isCount)),
		"try_sleep":   parameter(holds("be a number of seconds from 0", func(v value.Value) bool { n, ok := number(v); return ok && n >= 0 })),
		"umask":       parameter(text("be a quoted octal number, such as '022'", matches(`^0?[0-7]{1,4}$`))),
	}.and("onlyif refresh unless", property(textOrList())).free("group provider returns user")
	return describe(Type{
		Name:        "exec",
		Namevars:    []string{"command"},
		SharesNames: true,
		Refreshes:   true,
		Automatic:   execRelations,
	}, all, validateCommands)
}

func number(v value.Value) (float64, bool) {
	if f, ok := v.(value.Float); ok {
		return float64(f), true
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(catalog.Word(v)), 64)
	return n, err == nil
}

func isCount(v value.Value) bool {
	n, ok := number(v)
	return ok && n >= 1 && (v.Kind() != value.KindString || isDigits(catalog.Word(v)))
}

// commands returns the command lines of one attribute. An array among them is a program with its arguments.
func commands(r *catalog.Resource, attribute string) []value.Value {
	v := catalog.Unwrap(r.Get(attribute))
	array, isArray := v.(*value.Array)
	switch {
	case v == nil && attribute == "command":
		return []value.Value{r.TitleValue()}
	case v == nil:
		return nil
	case isArray && (attribute == "onlyif" || attribute == "unless"):
		return array.Items
	}
	return []value.Value{v}
}

func validateCommands(r *catalog.Resource) *Refusal {
	for attribute, name := range programsWithoutPath(r) {
		if !IsAbsolute(name.Text) {
			refusal := refuse(attribute, "%s runs %s, which is not an absolute path, and the exec has no path", attribute, brief(name))
			refusal.Remedy = "give the program's full path, or set path"
			return refusal
		}
	}
	return nil
}

// programsWithoutPath yields, each with its attribute, the programs that an exec must name by an absolute path.
func programsWithoutPath(r *catalog.Resource) iter.Seq2[string, *value.String] {
	return func(yield func(string, *value.String) bool) {
		provider := r.Text("provider")
		if r.Get("path") != nil || r.Get("provider") != nil && provider != "posix" && provider != "windows" {
			return
		}
		for _, attribute := range []string{"command", "refresh", "unless", "onlyif"} {
			for _, command := range commands(r, attribute) {
				if line, ok := first(command).(*value.String); ok && !yield(attribute, program(line)) {
					return
				}
			}
		}
	}
}

// program returns the first word of a command line, which may be quoted.
func program(line *value.String) *value.String {
	for _, quote := range []string{`"`, `'`} {
		if rest, ok := strings.CutPrefix(line.Text, quote); ok {
			if end := strings.Index(rest, quote); end > 0 {
				return line.Slice(1, 1+end)
			}
		}
	}
	word, _, _ := strings.Cut(line.Text, " ")
	return line.Slice(0, len(word))
}

// execRelations requires the program that starts each line. Only in the command may it be in double quotes.
func execRelations(found []Relation, r *catalog.Resource, _ Catalog) []Relation {
	found = requiring(found, "File", r.Get("cwd"))
	for _, attribute := range []string{"command", "onlyif", "unless"} {
		for _, command := range commands(r, attribute) {
			script, _ := catalog.Text(first(command))
			for line := range strings.Lines(script) {
				if strings.HasPrefix(line, "/") || hasDrive(line) {
					end := strings.IndexAny(line+" ", whitespace)
					found = append(found, Relation{Require, "File", line[:end]})
				} else if attribute == "command" && strings.HasPrefix(line, `"`) {
					found = requiring(found, "File", program(value.Str(line)))
				}
			}
		}
	}
	return requiringName(found, "User", r.Get("user"))
}
