package hiera

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/hierasim"
	"puppet-impact/internal/datafile"
	"puppet-impact/internal/syntax"
	"puppet-impact/internal/types"
	"puppet-impact/internal/value"
	"puppet-impact/rules"
)

var yamlScalar = analyzers.New(analyzers.Doc{
	ID:       "hiera/yaml-scalar",
	Severity: rules.Warning,
	Summary:  "YAML reads an unquoted value as something else",
	Why: `Without quotes, yes, no, on and off are Booleans, 0640 is the octal number 416, 1.10 is 1.1, 22:22 is 80520,
80,443 is 80443, and ::1 is a Ruby symbol that no lookup can return. A date makes the whole file fail to load. Put the
value in quotes. That changes the catalog, so --fix leaves it to you.`,
	Quiet: "A value whose parameter or lookup asks for a Boolean or a number, and a yes or no that is not seen to end up as text.",
	Bad: `
-- modules/sshd/manifests/init.pp --
class sshd ($permit_root = 'yes') {}
-- data/common.yaml --
sshd::permit_root: no`,
	Good: `
-- data/common.yaml --
sshd::permit_root: 'no'`,
}, func(pass *analyzers.Pass) {
	c := shared.Of(pass)
	for _, e := range c.entries() {
		for _, finding := range c.misreadings(e) {
			pass.Report(finding)
		}
	}
	c.reportRefusedModes(pass)
}, shared)

// reportRefusedModes makes an error of an octal number that a node reads and has as the mode of a file.
func (c *corpus) reportRefusedModes(pass *analyzers.Pass) {
	type suspect struct {
		entry
		node *datafile.Node
	}
	suspects := map[value.Int][]suspect{}
	for _, e := range c.entries() {
		e.scalars(func(n *datafile.Node, name string) {
			if number, ok := n.Value.(value.Int); ok && trapOf(n) == octal && c.isUnmeant(e, n, name, octal) {
				suspects[number] = append(suspects[number], suspect{e, n})
			}
		})
	}
	if len(suspects) == 0 {
		return
	}
	pass.EachNode(func(node *analyzers.Node) {
		if node.Catalog == nil || node.StandIn {
			return
		}
		for _, file := range node.Graph().OfType("File") {
			mode, isNumber := file.Get("mode").(value.Int)
			for _, s := range suspects[mode] {
				if isNumber && c.didRead(node, s.input()) {
					finding := c.misreading(s.entry, s.node, octal)
					finding.Node, finding.Severity = node, rules.Error
					pass.Report(finding)
				}
			}
		}
	})
}

// trap is a way in which a plain scalar is not what it looks like.
type trap uint8

const (
	noTrap trap = iota
	date
	symbol
	booleanWord
	octal
	hexadecimal
	sexagesimal
	commas
	lostZero
)

func trapOf(n *datafile.Node) trap {
	if n.Style != datafile.Plain {
		return noTrap
	}
	digits := strings.TrimLeft(n.Text, "+-")
	switch v := n.Value.(type) {
	case *value.String:
		if datafile.IsDate(n.Text) {
			return date
		}
	case datafile.Symbol:
		if v != "undef" && v != "default" {
			return symbol
		}
	case value.Bool:
		if !strings.EqualFold(n.Text, "true") && !strings.EqualFold(n.Text, "false") {
			return booleanWord
		}
	case value.Int, value.Float:
		switch isInt := v.Kind() == value.KindInt; {
		case strings.Contains(digits, ":"):
			return sexagesimal
		case strings.Contains(digits, ","):
			return commas
		case strings.HasPrefix(digits, "0x"):
			return hexadecimal
		case isInt && len(digits) > 1 && digits[0] == '0' && digits[1] != 'b':
			return octal
		case !isInt && value.Display(v) != n.Text && !strings.ContainsAny(digits, "eE_nN"):
			return lostZero
		}
	}
	return noTrap
}

var readings = map[trap]string{
	date: "a date", symbol: "a Ruby symbol", booleanWord: "a Boolean", octal: "an octal number", hexadecimal: "a hexadecimal number",
	sexagesimal: "a number in base 60", commas: "one number", lostZero: "a number",
}

func (c *corpus) misreadings(e entry) (findings []analyzers.Finding) {
	e.scalars(func(n *datafile.Node, name string) {
		if t := trapOf(n); t == date || t == symbol || t != noTrap && c.isUnmeant(e, n, name, t) {
			findings = append(findings, c.misreading(e, n, t))
		}
	})
	mappings(e.Value, func(n *datafile.Node) {
		for _, pair := range n.Written {
			if _, isName := pair.Name(); pair.Key.Style == datafile.Plain && (trapOf(pair.Key) == date || !isName && !hierasim.IsValidKey(pair.Key.Value)) {
				finding := c.misreading(e, pair.Key, trapOf(pair.Key))
				if trapOf(pair.Key) != date {
					finding.Message = "YAML reads a key in " + e.key + " as a Boolean or as null, so its lookup fails"
					finding.Explains = failsLookup(e)
				}
				findings = append(findings, finding)
			}
		}
	})
	return findings
}

func (c *corpus) misreading(e entry, n *datafile.Node, t trap) analyzers.Finding {
	finding := analyzers.Finding{At: e.file.at(n), Key: e.key, Remedy: "put it in quotes", Explains: mismatches(e)}
	subject, result := "this value in "+e.key, readings[t]
	if c.mayShow(e, n) {
		subject = n.Text + " in " + e.key
		if t > symbol {
			result += ", " + value.Display(n.Value)
		}
		end := finding.At
		end.EndLine, end.EndColumn = n.Line, n.Column+len(n.Text)
		if !n.Anchored && !strings.ContainsAny(n.Text, "' ") {
			finding.Fixes = []rules.Fix{{Title: "Put it in quotes", Edits: []rules.Edit{{Location: end, Text: "'" + n.Text + "'"}}}}
		}
	}
	finding.Message = "YAML reads " + subject + " as " + result
	switch t {
	case date:
		finding.Message, finding.Severity = finding.Message+", which Puppet refuses, "+failsNodes, e.file.severity()
	case symbol:
		finding.Message, finding.Explains = finding.Message+", so its lookup fails", failsLookup(e)
	default:
		finding.Message += ", not as that text"
	}
	return finding
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	modeName     = lazyPattern(`(?i)(mode|mask|perms?|permissions?)$`)
	versionName  = lazyPattern(`(?i)version|release|(ensure|tag|ref|revision|branch|_ver)$`)
	packagesName = lazyPattern(`(?i)(versions|packages|pkgs|gems|plugins)$`)
	keyIDName    = lazyPattern(`(?i)(key|key_?id|fingerprint)$`)
	nameEnd      = lazyPattern(`[a-z/-]$`)
	switchName   = lazyPattern(`(^|[_:])(manage|enabled?|disabled?|use|is|has|purge|force|recurse|managehome|system|hasstatus|hasrestart|refreshonly)(_|$)`)
)

// isUnmeant weighs the evidence on whether the author wanted the text.
func (c *corpus) isUnmeant(e entry, n *datafile.Node, name string, t trap) bool {
	receivers := c.receivers(e.key)
	for _, r := range receivers {
		if unmeant, decided := c.judgeByType(e, n, r); decided {
			return unmeant
		}
	}
	isText := n == e.Value && slices.ContainsFunc(receivers, c.isText)
	hasTextDefault := n == e.Value && slices.ContainsFunc(receivers, func(r receiver) bool { return isString(r.fallback) })
	switch t {
	case octal:
		small, _ := n.Value.(value.Int)
		return small > 7 || modeName().MatchString(name) || hasTextDefault
	case hexadecimal:
		return hasTextDefault || keyIDName().MatchString(name)
	case lostZero:
		return hasTextDefault || versionName().MatchString(name) || packagesName().MatchString(e.key) || isText && isJoinedToName(receivers)
	case booleanWord:
		if n == e.Value {
			return isText
		}
		return c.isNestedText(e, n, name, receivers)
	}
	return true
}

// judgeByType decides where the receiver's type takes only one of the value and its text.
func (c *corpus) judgeByType(e entry, n *datafile.Node, r receiver) (unmeant, decided bool) {
	t := c.TypeOf(r.valueType)
	if t == nil {
		_, isBool := r.fallback.(*syntax.Bool)
		return false, n == e.Value && isBool
	}
	asRead, asText := t.Accepts(only(e.Value, n, n.Value)), t.Accepts(only(e.Value, n, value.Str(n.Text)))
	if asRead != asText {
		return asText, true
	}
	// A type that names Boolean beside the words, as many of the Forge's do, converts it.
	return false, n.Value.Kind() == value.KindBool && strings.Contains(types.Unalias(t).String(), "Boolean") || !asRead && n == e.Value
}

// only returns the value of root with target as v, and every other scalar unknown, so that any type takes those.
func only(root, target *datafile.Node, v value.Value) value.Value {
	return rebuild(root, func(n *datafile.Node) value.Value {
		if n == target {
			return v
		}
		return anything
	})
}

func isString(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.String, *syntax.Name, *syntax.Interpolation:
		return true
	}
	return false
}

// isText reports whether the receiver treats its value as text, and never as a condition.
func (c *corpus) isText(r receiver) bool {
	if r.inText || isString(r.fallback) {
		return true
	}
	interpolated, tested := false, false
	r.uses(func(parent syntax.Node) {
		switch parent.(type) {
		case *syntax.Interpolation:
			interpolated = true
		case *syntax.If, *syntax.Selector, *syntax.Unary, *syntax.Binary, *syntax.Case:
			tested = true
		}
	})
	printed, otherwise := c.usesInTemplates(r)
	return (interpolated || printed) && !tested && !otherwise
}

// usesInTemplates reports whether the ERB templates that a receiver renders print its variable, and whether they do anything else with it.
func (c *corpus) usesInTemplates(r receiver) (printed, otherwise bool) {
	if r.variable == "" {
		return false, false
	}
	syntax.Inspect(r.scope, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		if !ok || call.Name != "template" || len(call.Args) == 0 {
			return true
		}
		name, _ := analyzers.Literal(call.Args[0])
		if file, err := c.Env.FindTemplate(nil, name); err == nil && c.RubySource(file).File != nil {
			for _, read := range flow.Reads(c.RubySource(file).File) {
				if read.Name == r.variable {
					printed, otherwise = printed || read.Printed, otherwise || !read.Printed
				}
			}
		}
		return true
	})
	return printed, otherwise
}

// isJoinedToName reports whether a number is put right after a word or a dash, as a version is in python3.10.
func isJoinedToName(receivers []receiver) (found bool) {
	for _, r := range receivers {
		r.uses(func(parent syntax.Node) {
			text, ok := parent.(*syntax.Interpolation)
			for i := 1; ok && i < len(text.Parts); i++ {
				before, _ := analyzers.Literal(text.Parts[i-1])
				v, isVariable := text.Parts[i].(*syntax.Variable)
				found = found || isVariable && v.Name == r.variable && nameEnd().MatchString(before)
			}
		})
	}
	return found
}

// uses visits the parent of each use of the receiver's variable.
func (r receiver) uses(visit func(parent syntax.Node)) {
	if r.variable == "" {
		return
	}
	syntax.Inspect(r.scope, func(parent syntax.Node) bool {
		syntax.Children(parent, func(child syntax.Node) {
			if v, ok := child.(*syntax.Variable); ok && v.Name == r.variable {
				visit(parent)
			}
		})
		return true
	})
}

// isNestedText reports whether a yes or no inside a collection is a setting that is written out, not a switch for Puppet.
func (c *corpus) isNestedText(e entry, n *datafile.Node, name string, receivers []receiver) bool {
	// Many third-party modules write a Boolean out as yes or no.
	if usages := c.usages(e.key); c.Env.Lacks(nil, moduleOf(e.key)) || len(usages) > 1 && usages[1].spellsBooleans {
		return false
	}
	if amongStrings(e.Value, n) || name != e.key && name != strings.ToLower(name) {
		return true
	}
	if switchName().MatchString(name) || slices.ContainsFunc(c.usages(e.key), func(u *usage) bool { return u.switches[name] || u.indexes[name] }) {
		return false
	}
	return slices.ContainsFunc(receivers, func(r receiver) bool { return r.scope != nil && rendersOnly(r.scope) })
}

func amongStrings(root, target *datafile.Node) bool {
	if slices.Contains(root.Items, target) {
		return slices.ContainsFunc(root.Items, func(n *datafile.Node) bool { return n.Value.Kind() == value.KindString })
	}
	return root.Alias == nil && (slices.ContainsFunc(root.Items, func(n *datafile.Node) bool { return amongStrings(n, target) }) ||
		slices.ContainsFunc(root.Written, func(p datafile.Pair) bool { return amongStrings(p.Value, target) }))
}

// rendersOnly reports whether code makes text, and neither passes a hash on as attributes nor serialises one.
func rendersOnly(scope syntax.Node) bool {
	renders, passesOn := false, false
	syntax.Inspect(scope, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Attribute:
			passesOn = passesOn || n.Name == "*"
		case *syntax.Interpolation:
			renders = true
		case *syntax.Call:
			renders = renders || strings.HasSuffix(n.Name, "template") || strings.HasSuffix(n.Name, "epp") || n.Name == "join_keys_to_values"
			passesOn = passesOn || analyzers.Created(n) != nil || strings.Contains(n.Name, "to_yaml") || strings.Contains(n.Name, "to_json")
		}
		return true
	})
	return renders && !passesOn
}
