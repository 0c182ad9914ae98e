package probe

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/standin"
	"puppet-impact/internal/puppet/datafile"
)

const (
	onceoverFile        = "spec/onceover.yaml"
	preconditionsFolder = "spec/pre_conditions"
)

// Onceover is what a repo's spec/onceover.yaml declares.
type Onceover struct {
	// Probes has one for each class and fact set that the test matrix pairs.
	Probes []Probe
	// Functions gives what each mocked function returns.
	Functions map[string]value.Value
}

// Onceover reads the file at the head. The result is empty if there is none.
func (p *Planner) Onceover() (Onceover, error) {
	name := p.head.Env.Path(onceoverFile)
	blob, err := p.head.Env.Tree.Read(trace.Untracked, trace.Bytes, name)
	if errors.Is(err, fs.ErrNotExist) {
		return Onceover{}, nil
	}
	if err != nil {
		return Onceover{}, err
	}
	document, err := datafile.ParseYAML(name, blob.Text, datafile.Options{MarkSecrets: true})
	if err != nil {
		return Onceover{}, fmt.Errorf("%w; fix the YAML", err)
	}
	found := Onceover{Functions: map[string]value.Value{}}
	for _, mock := range pairsOf(document.Field("functions")) {
		found.Functions[mock.Key.Text] = value.Undef
		if returns := mock.Value.Field("returns"); returns != nil {
			found.Functions[mock.Key.Text] = returns.Value
		}
	}

	classes := groups{all: "all_classes", defined: document.Field("class_groups"), expand: p.onceoverClasses}
	classes.members = classes.resolve(document.Field("classes"), 0)
	nodes := groups{all: "all_nodes", defined: document.Field("node_groups"), expand: func(name string) []string { return []string{name} }}
	nodes.members = nodes.resolve(document.Field("nodes"), 0)
	preconditions := slices.DeleteFunc(p.head.FilesBelow(p.head.Env.Path(preconditionsFolder)), func(file string) bool { return path.Ext(file) != ".pp" })
	for _, row := range itemsOf(document.Field("test_matrix")) {
		for _, test := range pairsOf(row) {
			if kind := test.Value.Field("tests"); kind != nil && kind.Text == "acceptance" {
				continue
			}
			for _, factSet := range nodes.resolve(test.Key, 0) {
				found.Probes = append(found.Probes, p.onceoverProbes(factSet, classes.resolve(test.Value.Field("classes"), 0), preconditions)...)
			}
		}
	}
	return found, nil
}

// onceoverProbes returns none for a fact set that is neither in the repo nor named after a known system.
func (p *Planner) onceoverProbes(factSet string, classes, preconditions []string) (probes []Probe) {
	system, known := p.site.SystemNamed(factSet)
	if !known || system.Name != factSet {
		system, known = bundledFactSet(factSet)
	}
	if !known {
		return nil
	}
	for _, name := range classes {
		class := p.head.ClassOrDefine(name)
		if class == nil {
			class = &index.Definition{Kind: index.Class, Name: name}
		}
		probe := p.On(p.byItself(class, p.site.ForRole(name), ""), system)
		probe.Node.StandIn = false
		probe.Node.Parameters = value.NewHash(
			value.Entry{Key: value.Str("onceover_class"), Value: value.Str(name)},
			value.Entry{Key: value.Str("onceover_node"), Value: value.Str(factSet)},
		)
		probe.Declared = true
		probe.Mocked = true
		probe.Preconditions = preconditions
		probes = append(probes, probe)
	}
	return probes
}

// bundledFactSet stands in for those that come with onceover, such as CentOS-7.0-64 and Windows_Server-2022-64.
func bundledFactSet(name string) (standin.System, bool) {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' })
	release := slices.IndexFunc(words, func(word string) bool { return '0' <= word[0] && word[0] <= '9' })
	if release < 1 {
		return standin.System{}, false
	}
	system, known := standin.SystemNamed(words[0] + "-" + words[release])
	system.Name = name
	return system, known
}

// onceoverClasses returns the classes that a name or a /pattern/ stands for.
func (p *Planner) onceoverClasses(name string) (classes []string) {
	source, isPattern := strings.CutPrefix(name, "/")
	if !isPattern {
		return []string{strings.ToLower(name)}
	}
	pattern, err := regexp.Compile(strings.TrimSuffix(source, "/"))
	if err != nil {
		return nil
	}
	for _, d := range p.classesMatching([]string{"*"}) {
		if pattern.MatchString(d.Name) {
			classes = append(classes, d.Name)
		}
	}
	return classes
}

// groups resolves onceover's names for sets of classes or of nodes.
type groups struct {
	// all is the name of the group that holds the members.
	all     string
	members []string
	defined *datafile.Node
	// expand returns the members that a name which is no group stands for.
	expand func(name string) []string
}

// maxGroupDepth ends a group that holds itself.
const maxGroupDepth = 8

// resolve returns the members of a name, of a list, or of a mapping with include and exclude.
func (g *groups) resolve(n *datafile.Node, depth int) (members []string) {
	switch {
	case n == nil || depth > maxGroupDepth || n.Value == value.Undef:
		return nil
	case len(n.Items) > 0:
		for _, item := range n.Items {
			members = append(members, g.resolve(item, depth+1)...)
		}
		return slices.Compact(slices.Sorted(slices.Values(members)))
	case n.Field("include") != nil:
		excluded := g.resolve(n.Field("exclude"), depth+1)
		return slices.DeleteFunc(g.resolve(n.Field("include"), depth+1), func(name string) bool { return slices.Contains(excluded, name) })
	case n.Text == g.all:
		return slices.Clone(g.members)
	case g.defined != nil && g.defined.Field(n.Text) != nil:
		return g.resolve(g.defined.Field(n.Text), depth+1)
	case n.Text == "":
		return nil
	}
	return g.expand(n.Text)
}

func pairsOf(n *datafile.Node) []datafile.Pair {
	if n == nil {
		return nil
	}
	return n.Pairs
}

func itemsOf(n *datafile.Node) []*datafile.Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// HasOnceover reports whether a revision declares probes in onceover's file.
func HasOnceover(ix *index.Index) bool {
	return ix.Env.Tree.IsFile(trace.Untracked, ix.Env.Path(onceoverFile))
}
