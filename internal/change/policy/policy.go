// Package policy judges catalogs by a site's own rules, whose conditions are in CEL.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// Policy is one policy, ready to judge. It is safe for concurrent use.
type Policy struct {
	settings.Policy
	pattern diff.Pattern
	// nodes and require are nil where the policy has none.
	nodes, require *Condition
}

// Compile returns the policies that are on. An error names the policy and its place.
func Compile(chosen *settings.Settings) (policies []*Policy, _ error) {
	for _, written := range chosen.Policies {
		p := &Policy{Policy: written, pattern: diff.Pattern{Type: written.Type, Title: written.Title}}
		var err error
		if written.Nodes.Source != "" {
			p.nodes, err = compile(nodeEnv, written.Nodes.Source)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: policy %s: nodes: %w", p.File, written.Nodes.Line, p.Name, err)
			}
		}
		if written.Require.Source != "" {
			p.require, err = compile(resourceEnv, written.Require.Source)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: policy %s: require: %w", p.File, written.Require.Line, p.Name, err)
			}
		}
		if p.Severity != rules.Off {
			policies = append(policies, p)
		}
	}
	return policies, nil
}

// Rule describes the policy for reports.
func (p *Policy) Rule() rules.Rule {
	return rules.Rule{
		ID: p.RuleID(), Severity: p.Severity, Summary: cmp.Or(p.Message, "The policy "+p.Name+" is violated"),
		Help: fmt.Sprintf("This is a policy of the repo's own, in %s at line %d. No comment can silence it.", p.File, p.Line),
	}
}

// IsAbout reports whether the policy picks the resource with a reference.
func (p *Policy) IsAbout(reference string) bool {
	typeName, title, _ := catalog.SplitRef(reference)
	return p.pattern.MatchesName(typeName, title)
}

// Violation is one way in which a node fails a policy, or may.
type Violation struct {
	Policy *Policy
	// Resource is the masked reference, or the policy's pattern where there is no resource.
	Resource string
	// Problem is a clause that follows Resource, such as "is missing".
	Problem string
	// Undecided says that the policy could not be decided, and Missing that the resource must exist and does not.
	Undecided, Missing bool
	// Places are where the resource, and what declares it, is written, the nearest first. Served is the file
	// that its content comes from.
	Places []*catalog.Pos
	Served string

	// state stands for the resource of an undecided violation. Any change to it may turn it into a true one.
	state value.Digest
}

// Same reports whether a violation at the head is one that the base has too.
func (v Violation) Same(other Violation) bool {
	return v.Policy == other.Policy && v.Resource == other.Resource && v.Undecided == other.Undecided &&
		v.Problem == other.Problem && v.state == other.state
}

func (p *Policy) undecided(resource string, why error) Violation {
	return Violation{Policy: p, Resource: resource, Problem: "cannot be judged: " + why.Error(), Undecided: true}
}

func (p *Policy) spelled() string { return names.Capitalize(p.Type) + "[" + p.Title + "]" }

func subjectOf(b *build.Build) *Subject {
	return &Subject{Node: b.Node, Classes: func() ([]string, error) { return ClassesOf(b) }}
}

// ClassesOf returns the classes of a compile, for a Subject.
func ClassesOf(b *build.Build) (classes []string, _ error) {
	if b.Catalog == nil {
		return nil, fmt.Errorf("the list of classes %w, as the node does not compile", errUnknown)
	}
	for _, r := range b.Catalog.Resources {
		if r.Kind == catalog.Class {
			classes = append(classes, strings.ToLower(r.Title))
		}
	}
	return classes, nil
}

// picks reports whether the policy is for a node.
func (p *Policy) picks(subject *Subject) (bool, error) {
	if p.nodes == nil {
		return true, nil
	}
	return p.nodes.Holds(subject)
}

// Judge returns how a catalog fails the policies. A node without a catalog has another problem, and gives none.
func Judge(policies []*Policy, b *build.Build) (found []Violation) {
	if b.Catalog == nil {
		return nil
	}
	subject := subjectOf(b)
	for _, p := range policies {
		if p.Exists == nil && p.require == nil {
			continue
		}
		picked, err := p.picks(subject)
		if !picked && err == nil {
			continue
		}
		violations := p.judgeCatalog(b, subject)
		// Whether the policy is for the node matters only if the node would fail it.
		if err != nil && len(violations) > 0 {
			violations = []Violation{p.undecided(p.spelled(), err)}
		}
		found = append(found, violations...)
	}
	return found
}

func (p *Policy) judgeCatalog(b *build.Build, subject *Subject) (found []Violation) {
	resources := b.Agent.Managed(p.pattern)
	for _, m := range resources {
		if p.Exists != nil && !*p.Exists {
			found = append(found, p.about(m, "is declared"))
		}
		if p.require == nil {
			continue
		}
		subject.resource = m
		switch holds, err := p.require.Holds(subject); {
		case err != nil:
			v := p.about(m, p.undecided("", err).Problem)
			v.Undecided = true
			v.state = value.DigestOf("resource", parametersOf(m.Resource))
			found = append(found, v)
		case !holds:
			found = append(found, p.about(m, "does not meet the requirement"))
		}
	}
	missing := p.Exists != nil && *p.Exists && len(resources) == 0
	forbidsSome := p.require != nil || p.Exists != nil && !*p.Exists
	// Puppet allows one resource of a title, so skipped code cannot add a second.
	complete := len(resources) > 0 && !strings.Contains(p.Title, "*")
	switch skip := p.skipThatMayDeclare(b.Skipped); {
	case skip != nil && (missing || forbidsSome && !complete):
		v := p.undecided(p.spelled(), fmt.Errorf("code that may declare it did not run, because of %s", skip.Cause.What))
		v.Places = []*catalog.Pos{skip.Pos}
		if skip.Closed {
			v.state = skip.Origin
		}
		found = append(found, v)
	case missing:
		found = append(found, Violation{Policy: p, Resource: p.spelled(), Problem: "is missing", Missing: true})
	}
	return found
}

func (p *Policy) about(m diff.Managed, problem string) Violation {
	v := Violation{Policy: p, Resource: m.ShownRef(), Problem: problem}
	_, v.Served = m.Content()
	// The parameter that the expression names is the likeliest to be wrong.
	for _, param := range m.Declared.Params {
		if strings.Contains(p.Require.Source, param.Name) {
			v.Places = append(v.Places, param.Pos)
		}
	}
	for r := m.Declared; r != nil; r = r.Parent {
		v.Places = append(v.Places, r.Pos)
	}
	return v
}

func (p *Policy) skipThatMayDeclare(skips []compiler.Skip) *compiler.Skip {
	i := slices.IndexFunc(skips, func(skip compiler.Skip) bool {
		if !skip.Closed {
			return true
		}
		return skip.Declares && (skip.Kind != compiler.SkippedCode || slices.ContainsFunc(skip.Code, p.mayDeclare))
	})
	if i < 0 {
		return nil
	}
	return &skips[i]
}

// mayDeclare is for closed code, which declares only core types, and those by name.
func (p *Policy) mayDeclare(code syntax.Node) (may bool) {
	syntax.Inspect(code, func(n syntax.Node) bool {
		resource, isResource := n.(*syntax.Resource)
		if !isResource {
			return true
		}
		typeName, _ := index.Literal(resource.Type)
		for _, body := range resource.Bodies {
			for _, title := range index.Elements(body.Title) {
				text, known := index.Literal(title)
				may = may || strings.EqualFold(typeName, p.Type) && (!known || strings.EqualFold(p.Type, "file") && !strings.HasPrefix(text, "/") ||
					p.pattern.MatchesName(typeName, text))
			}
		}
		return true
	})
	return may
}
