package probe

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/project/standin"
)

// Declared returns the probes that the settings ask for.
func (p *Planner) Declared(ctx context.Context, chosen *settings.Settings) (probes []Probe, _ error) {
	for _, declared := range chosen.Nodes {
		var found []Probe
		var err error
		if declared.Like != "" {
			found, err = p.likeAnother(ctx, declared)
		} else {
			found, err = p.classesBySystems(declared)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", chosen.File, declared.Line, err)
		}
		probes = append(probes, found...)
	}
	for i := range probes {
		probes[i].Declared = true
		// The user vouches for the facts, so one that is missing is missing, as on a real node.
		probes[i].Node.StandIn = false
	}
	return probes, nil
}

// likeAnother returns nothing where the other node has no facts here, as in a hook without them, or the
// declared node has become a real one.
func (p *Planner) likeAnother(ctx context.Context, declared settings.DeclaredNode) ([]Probe, error) {
	if p.nodes == nil || slices.Contains(p.nodes.Names(), declared.Name) || !slices.Contains(p.nodes.Names(), declared.Like) {
		return nil, nil
	}
	other, err := p.nodes.Load(ctx, declared.Like)
	if err != nil {
		return nil, err
	}
	node := p.site.Like(p.site.Named(declared.Name), other)
	if declared.Parameters != nil {
		node.Parameters = declared.Parameters
		if other.Parameters != nil {
			node.Parameters = other.Parameters.Merge(declared.Parameters)
		}
	}
	return []Probe{{Name: declared.Name, Node: node}}, nil
}

func (p *Planner) classesBySystems(declared settings.DeclaredNode) (probes []Probe, _ error) {
	systems := p.site.Systems(nil)[:1]
	if len(declared.OS) > 0 {
		systems = nil
	}
	for _, name := range declared.OS {
		system, known := p.site.SystemNamed(name)
		if !known {
			return nil, fmt.Errorf("there are no facts for the system %q; name a fact set in spec/factsets, or a system such as %s",
				name, strings.Join(standin.SystemNames(), ", "))
		}
		systems = append(systems, system)
	}
	for _, class := range p.classesMatching(declared.Classes) {
		for _, system := range systems {
			probe := p.On(p.byItself(class, p.site.ForRole(class.Name), ""), system)
			probe.Node.Parameters = declared.Parameters
			probes = append(probes, probe)
		}
	}
	return probes, nil
}

// classesMatching returns the classes of the head that have one of some names, in which * stands for any text.
func (p *Planner) classesMatching(patterns []string) (classes []*index.Definition) {
	add := func(name string) {
		if d := p.head.ClassOrDefine(name); d != nil && d.Kind == index.Class && !slices.Contains(classes, d) {
			classes = append(classes, d)
		}
	}
	for _, pattern := range patterns {
		if !strings.ContainsAny(pattern, "*?[") {
			add(pattern)
			continue
		}
		for _, file := range p.head.OwnCode() {
			kind, name := p.head.NameByPath(file)
			if matches, _ := path.Match(pattern, name); matches && kind == index.Class {
				add(name)
			}
		}
	}
	return classes
}
