package hiera

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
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
	k := usersOfKeys.Of(pass)
	for _, e := range inScope.Of(pass).entries {
		for _, finding := range k.misreadings(e) {
			pass.Report(finding)
		}
	}
	k.reportRefusedModes(pass)
}, inScope, usersOfKeys)

// reportRefusedModes makes an error of an octal number that a node reads and has as the mode of a file.
func (k *keyUsers) reportRefusedModes(pass *analyzers.Pass) {
	type suspect struct {
		index.Entry
		node *datafile.Node
	}
	suspects := map[value.Int][]suspect{}
	for _, e := range inScope.Of(pass).entries {
		e.Scalars(func(n *datafile.Node, name string) {
			if number, ok := n.Value.(value.Int); ok && trapOf(n) == octal && k.isUnmeant(e, n, name, octal) {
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
				if isNumber && k.DidRead(node, inputOf(s.Entry)) {
					finding := misreading(k.Repo, s.Entry, s.node, octal)
					finding.Node = node
					finding.Severity = rules.Error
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

func (k *keyUsers) misreadings(e index.Entry) (findings []analyzers.Finding) {
	e.Scalars(func(n *datafile.Node, name string) {
		if t := trapOf(n); t == date || t == symbol || t != noTrap && k.isUnmeant(e, n, name, t) {
			findings = append(findings, misreading(k.Repo, e, n, t))
		}
	})
	index.Mappings(e.Value, func(n *datafile.Node) {
		for _, pair := range n.Written {
			if _, isName := pair.Name(); pair.Key.Style == datafile.Plain && (trapOf(pair.Key) == date || !isName && !hierasim.IsValidKey(pair.Key.Value)) {
				finding := misreading(k.Repo, e, pair.Key, trapOf(pair.Key))
				if trapOf(pair.Key) != date {
					finding.Message = "YAML reads a key in " + e.Name + " as a Boolean or as null, so its lookup fails"
					finding.Explains = failsLookup(e)
				}
				findings = append(findings, finding)
			}
		}
	})
	return findings
}

func misreading(repo *analyzers.Repo, e index.Entry, n *datafile.Node, t trap) analyzers.Finding {
	finding := analyzers.Finding{At: e.File.At(n), Key: e.Name, Remedy: "put it in quotes", Explains: mismatches(e)}
	subject := "this value in " + e.Name
	result := readings[t]
	if mayShow(repo, e, n) {
		subject = n.Text + " in " + e.Name
		if t > symbol {
			result += ", " + value.Display(n.Value)
		}
		if !n.Anchored && !strings.ContainsAny(n.Text, "' ") {
			finding.Fixes = finding.At.Through(len(n.Text)).Replace("'"+n.Text+"'", "Put it in quotes")
		}
		finding.Group = e.Name + " " + readings[t]
	} else {
		finding.HideValue = true
	}
	finding.Message = "YAML reads " + subject + " as " + result
	switch t {
	case date:
		finding.Message = finding.Message + ", which Puppet refuses, " + failsNodes
		finding.Severity = failureSeverity(e.File)
	case symbol:
		finding.Message += ", so its lookup fails"
		finding.Explains = failsLookup(e)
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
	timeName     = lazyPattern(`(?i)(hour|minute|day|month)s?$`)
	keyIDName    = lazyPattern(`(?i)(key|key_?id|fingerprint)$`)
	nameEnd      = lazyPattern(`[a-z/-]$`)
	switchName   = lazyPattern(`(^|[_:])(manage|enabled?|disabled?|use|is|has|purge|force|recurse|managehome|system|hasstatus|hasrestart|refreshonly)(_|$)`)
)

// isUnmeant weighs the evidence on whether the author wanted the text.
func (k *keyUsers) isUnmeant(e index.Entry, n *datafile.Node, name string, t trap) bool {
	receivers := k.receivers(e.Name)
	for _, r := range receivers {
		if unmeant, decided := judgeByType(k.Repo, e, n, r); decided {
			return unmeant
		}
	}
	isText := n == e.Value && slices.ContainsFunc(receivers, func(r receiver) bool { return takesText(k.Repo, r) })
	hasTextDefault := n == e.Value && slices.ContainsFunc(receivers, func(r receiver) bool { return isString(r.fallback) })
	switch t {
	case octal:
		small, _ := n.Value.(value.Int)
		return small > 7 || modeName().MatchString(name) || hasTextDefault && !timeName().MatchString(name)
	case hexadecimal:
		return hasTextDefault || keyIDName().MatchString(name)
	case lostZero:
		return hasTextDefault || versionName().MatchString(name) || packagesName().MatchString(e.Name) || isText && isJoinedToName(receivers)
	case booleanWord:
		if n == e.Value {
			return isText
		}
		return k.isNestedText(e, n, name, receivers)
	}
	return true
}

// judgeByType decides where the receiver's type takes only one of the value and its text.
func judgeByType(repo *analyzers.Repo, e index.Entry, n *datafile.Node, r receiver) (unmeant, decided bool) {
	t := repo.TypeOf(r.valueType)
	if t == nil {
		_, isBool := r.fallback.(*syntax.Bool)
		return false, n == e.Value && isBool
	}
	asRead := t.Accepts(only(e.Value, n, n.Value))
	asText := t.Accepts(only(e.Value, n, value.Str(n.Text)))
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
