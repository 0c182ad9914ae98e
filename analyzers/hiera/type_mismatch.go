package hiera

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/rules"
)

var typeMismatch = analyzers.New(analyzers.Doc{
	ID:       "hiera/type-mismatch",
	Severity: rules.Warning,
	Summary:  "A value in the data is not of its parameter's type",
	Why: `Every node that gets the value and has the class fails to compile. The finding is an error where a node is seen to
fail. Note that '8080' is a string, and so is "%{lookup('port')}": only alias() keeps a type.`,
	Quiet: "A value that convert_to or a merge may yet make right, unless a node is seen to fail on it.",
	Bad: `
-- modules/app/manifests/init.pp --
class app (Integer $port = 80) {}
-- data/common.yaml --
app::port: '8080'`,
	Good: `
-- data/common.yaml --
app::port: 8080`,
}, func(pass *analyzers.Pass) {
	k := usersOfKeys.Of(pass)
	byKey := map[string][]index.Entry{}
	for _, e := range inScope.Of(pass).entries {
		finding, ok := mismatch(pass.Repo, e)
		switch {
		case !ok:
			byKey[e.Name] = append(byKey[e.Name], e)
		case len(k.misreadings(e)) == 0:
			pass.Report(finding)
		}
	}
	reportAttributes(pass, compiler.TypeMismatch, "correct the value, or widen the type")
	pass.EachNode(func(node *analyzers.Node) {
		if node.Err != nil && node.Err.Code == compiler.TypeMismatch && !pass.MayGetOtherValue(node, node.Err.Name) {
			reportSeenMismatch(pass, node, byKey[node.Err.Name])
		}
	})
}, inScope, usersOfKeys)

func mismatches(e index.Entry) analyzers.Explanation {
	return analyzers.Explanation{Code: compiler.TypeMismatch, Name: e.Name}
}

// reportSeenMismatch blames the first of the entries that a failed node read, whether a class
// parameterOf or a call of lookup() refused it.
func reportSeenMismatch(pass *analyzers.Pass, node *analyzers.Node, entries []index.Entry) {
	read := slices.DeleteFunc(slices.Clone(entries), func(e index.Entry) bool { return !pass.DidRead(node, inputOf(e)) })
	if len(read) == 0 {
		return
	}
	e := slices.MinFunc(read, func(a, b index.Entry) int { return a.File.Rank - b.File.Rank })
	finding := analyzers.Finding{
		At: e.At(), Key: e.Name, Node: node, Explains: mismatches(e), HideValue: isSecretElsewhere(pass.Repo, e.Name),
		Message: node.Err.Message, Remedy: "correct the value, or widen the type",
	}
	if p := parameterOf(pass.Repo, e.Name); p != nil {
		if e.Value.Value == value.Undef && p.Default != nil {
			return
		}
		finding.Related = relatedParameter(pass.Repo, p)
	}
	pass.Report(finding)
}

var anything = value.NewUnknown(&value.Cause{What: "any value"}, "anything")

// rebuild returns the value of a node with its scalars replaced.
func rebuild(n *datafile.Node, scalar func(*datafile.Node) value.Value) value.Value {
	switch n.Style {
	case datafile.Sequence:
		items := make([]value.Value, len(n.Items))
		for i, item := range n.Items {
			items[i] = rebuild(item, scalar)
		}
		return value.NewArray(items...)
	case datafile.Mapping:
		entries := slices.Clone(n.Value.(*value.Hash).Entries)
		for i, pair := range n.Pairs {
			entries[i].Value = rebuild(pair.Value, scalar)
			if strings.Contains(pair.Key.Text, "%{") {
				entries[i].Key = value.Derive("key", anything, pair.Key.Value)
			}
		}
		return value.NewHash(entries...)
	}
	return scalar(n)
}

func isComputed(n *datafile.Node) bool {
	return strings.Contains(n.Text, "%{") || hierasim.IsEncrypted(n.Text)
}

func isAlias(n *datafile.Node) bool {
	for token := range hierasim.Tokens(n.Text) {
		return token.Function == "alias"
	}
	return false
}

// asWritten returns what is certain of a value. Its strings are marked, so that no message shows them.
func asWritten(e index.Entry) value.Value { return rebuild(e.Value, scalarAsWritten) }

func scalarAsWritten(n *datafile.Node) value.Value {
	if _, isSymbol := n.Value.(datafile.Symbol); isSymbol || isComputed(n) {
		return anything
	}
	return value.MarkSecret(n.Value)
}

// refusedPart returns the first scalar inside a value that a type refuses, or the entry if its shape is to blame.
func refusedPart(e index.Entry, t value.Type) analyzers.Range {
	var scalars []*datafile.Node
	keeping := func(count int) value.Value {
		scalars = nil
		return rebuild(e.Value, func(n *datafile.Node) value.Value {
			if scalars = append(scalars, n); len(scalars) > count {
				return anything
			}
			return scalarAsWritten(n)
		})
	}
	if !t.Accepts(keeping(0)) {
		return e.At()
	}
	i := sort.Search(len(scalars), func(i int) bool { return !t.Accepts(keeping(i + 1)) })
	if i == len(scalars) || scalars[i] == e.Value {
		return e.At()
	}
	return e.File.At(scalars[i])
}

func mismatch(repo *analyzers.Repo, e index.Entry) (finding analyzers.Finding, ok bool) {
	p := parameterOf(repo, e.Name)
	if p == nil || e.Value.Value == value.Undef && p.Default != nil || e.File.Level != nil && e.File.Level.IsCustom() {
		return finding, false
	}
	// A module's null that its other files override says that there is no default.
	if e.Value.Value == value.Undef && e.File.Module != "" && len(repo.Holders(e.Name)) > 1 {
		return finding, false
	}
	t := repo.TypeOf(p.Type)
	v := asWritten(e)
	finding = analyzers.Finding{At: e.At(), Key: e.Name, Explains: mismatches(e), Remedy: "correct the value, or widen the type"}
	switch {
	case t == nil:
		return finding, false
	case v == value.Value(anything) && isComputed(e.Value) && !isAlias(e.Value) && takesOnly(t, "Variant[Undef, Boolean, Numeric, Collection]"):
		v = value.SecretStr("text")
		finding.Remedy = "interpolation gives a string: use alias() for the whole value, or convert_to in lookup_options"
	case types.Tolerates(t, v):
		return finding, false
	case takesOnly(t, "Optional[Sensitive]"):
		finding.Remedy = "add convert_to: Sensitive for the key to lookup_options"
	}
	if hasOption(repo, e.Name, "convert_to") || hasOption(repo, e.Name, "merge") {
		return finding, false
	}
	finding.At = refusedPart(e, t)
	finding.HideValue = isSecretElsewhere(repo, e.Name)
	why := strings.ReplaceAll(types.Mismatch(t, v), "'"+value.Mask+"'", "another string")
	if e.Value.Secret {
		why = "expects " + t.String()
	}
	finding.Message = fmt.Sprintf("%s %s, so a node that gets this value fails to compile", e.Name, why)
	finding.Related = relatedParameter(repo, p)
	return finding, true
}

// takesOnly reports whether all that t accepts is of the built-in type with the given spelling.
func takesOnly(t value.Type, spelling string) bool {
	wide, err := types.Parse(spelling, nil)
	return err == nil && types.Assignable(wide, t)
}
