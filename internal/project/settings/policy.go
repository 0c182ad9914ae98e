package settings

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

// Policy is a rule of the site's own, over catalogs or over changes. At least one of Exists, Require and
// Forbid is set.
type Policy struct {
	Name string
	// File and Line are where the policy is written.
	File string
	Line int
	// FromBase says that only the base of the change has the policy in this form, so File and Line are the base's.
	FromBase bool
	// Message may be "".
	Message string
	// Severity is rules.Error unless the policy gives another.
	Severity rules.Severity
	// Nodes picks the nodes. Without it the policy holds for all.
	Nodes Expression
	// Type and Title pick the resources. Type is as it is written, and matches in any case. In Title, *
	// stands for any text.
	Type, Title string
	// Exists, if not nil, says that each picked node has such a resource, or that none has.
	Exists *bool
	// Require must hold for each picked resource.
	Require Expression
	// Forbid lists what a change may not do to a picked resource.
	Forbid []Effect
}

// RuleID returns the rule under which violations are reported.
func (p Policy) RuleID() string { return "policy/" + p.Name }

// Expression is CEL that has not been compiled. Source is "" if there is none.
type Expression struct {
	Source string
	Line   int
}

// Effect is something that a change makes agents do to a resource.
type Effect string

// The effects that a policy can forbid.
const (
	Add      Effect = "add"
	Change   Effect = "change"
	Unmanage Effect = "unmanage"
	Destroy  Effect = "destroy"
	Restart  Effect = "restart"
	Run      Effect = "run"
)

func (r *reader) policies(n *datafile.Node) {
	for _, item := range itemsOf(n) {
		policy := r.policy(item)
		if slices.ContainsFunc(r.Policies, func(other Policy) bool { return other.Name == policy.Name }) {
			r.fail(item, "there are two policies called %s; rename one", policy.Name)
		}
		r.Policies = append(r.Policies, policy)
	}
}

func (r *reader) policy(n *datafile.Node) Policy {
	policy := Policy{File: r.File, Line: n.Line, Severity: rules.Error}
	if name := n.Field("name"); name != nil {
		r.subject = fmt.Sprintf("policy %s: ", name.Text)
		defer func() { r.subject = "" }()
	}
	r.fields(n, fields{
		"name":     func(n *datafile.Node) { policy.Name = r.policyName(n) },
		"message":  func(n *datafile.Node) { policy.Message = strings.TrimSpace(r.text(n)) },
		"severity": func(n *datafile.Node) { policy.Severity = r.severity(n) },
		"nodes":    func(n *datafile.Node) { policy.Nodes = r.expression(n) },
		"resource": func(n *datafile.Node) { policy.Type, policy.Title = r.resourcePattern(n) },
		"exists":   func(n *datafile.Node) { policy.Exists = r.boolean(n) },
		"require":  func(n *datafile.Node) { policy.Require = r.expression(n) },
		"forbid":   func(n *datafile.Node) { policy.Forbid = listOf(n, r.effect) },
	})
	// An unquoted `require: !resource.x` is a YAML tag with no value, which must not pass for no condition.
	for _, key := range []string{"nodes", "require"} {
		if written := n.Field(key); written != nil {
			r.expression(written)
		}
	}
	switch {
	case policy.Name == "":
		r.fail(n, "a policy needs a name, such as no-root-login")
	case policy.Type == "":
		r.fail(n, "give the resources that it is about, such as `resource: User[*]`")
	case policy.Exists == nil && policy.Require.Source == "" && len(policy.Forbid) == 0:
		r.fail(n, "it checks nothing; give exists, require or forbid")
	}
	return policy
}

func (r *reader) policyName(n *datafile.Node) string {
	name := r.text(n)
	if !consistsOf(name, "-_.") {
		r.fail(n, "a policy's name is made of letters, digits, hyphens, underscores and dots")
	}
	return name
}

// consistsOf reports whether text has only ASCII letters, digits and the given punctuation, and is not empty.
func consistsOf(text, punctuation string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	return text != "" && strings.Trim(strings.ToLower(text), alphanumeric+punctuation) == ""
}

func (r *reader) expression(n *datafile.Node) Expression {
	source := strings.TrimSpace(n.Text)
	if source == "" {
		r.fail(n, "expected a CEL expression here; put it in double quotes")
	}
	return Expression{Source: source, Line: n.Line}
}

// resourcePattern reads Type[glob]. A type alone stands for all its resources.
func (r *reader) resourcePattern(n *datafile.Node) (typeName, title string) {
	typeName, rest, hasTitle := strings.Cut(r.text(n), "[")
	title, closed := strings.CutSuffix(rest, "]")
	if !hasTitle {
		title = "*"
	}
	for _, quote := range []string{"'", `"`} {
		if len(title) > 1 && strings.HasPrefix(title, quote) && strings.HasSuffix(title, quote) {
			title = title[1 : len(title)-1]
		}
	}
	if hasTitle && !closed || title == "" || !consistsOf(typeName, "_:") {
		r.fail(n, "write the resources as a type and a title, such as 'File[/etc/ssh/*]'")
	}
	return strings.TrimPrefix(typeName, "::"), title
}

func (r *reader) effect(n *datafile.Node) Effect {
	known := []string{string(Add), string(Change), string(Unmanage), string(Destroy), string(Restart), string(Run)}
	if !slices.Contains(known, n.Text) {
		r.fail(n, "%s", unknownName("effect", n.Text, known, "forbid takes "+strings.Join(known, ", ")))
	}
	return Effect(n.Text)
}
