package probe

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/standin"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// An edit of a base profile reaches every role. A few show what it does, and all would take as long as a fleet.
const (
	mostLarge = 6
	mostSmall = 4
	mostKeys  = 8
)

// For returns the plan for an edit. words are the parts of it to exercise, or none for all.
func (p *Planner) For(e *edits.Edit, words []edits.Word) Plan {
	var plan Plan
	changed := ChangedDefinitions(p.base, p.head, e, words)
	switch {
	case e.HoldsData():
		p.addForData(&plan, e)
	case len(changed) > 0:
		for _, d := range changed {
			p.addForDefinition(&plan, d)
		}
	case e.Class.Purpose == rules.HieraConfig, e.Class.Purpose == rules.EnvironmentConf, e.Class.Purpose == rules.Puppetfile:
		p.addSample(&plan)
	}
	module, _ := p.head.Env.ModuleOf(trace.Untracked, e.Path)
	plan.Systems = p.site.Systems(module)
	plan.Supported = len(plan.Systems)
	others := standin.OtherSystems()
	if e.Class.Purpose == rules.Manifest || e.Class.Purpose == rules.Template {
		others = append(standin.SystemsIn(p.head.Text(e.Path)), others...)
	}
	for _, system := range others {
		if !slices.ContainsFunc(plan.Systems, func(listed standin.System) bool { return listed.Name == system.Name }) {
			plan.Systems = append(plan.Systems, system)
		}
	}
	return plan
}

// ForAnything returns the plan for a change that is in no file, such as another version of Puppet.
func (p *Planner) ForAnything() Plan {
	plan := Plan{Systems: p.site.Systems(nil)}
	plan.Supported = len(plan.Systems)
	p.addSample(&plan)
	return plan
}

// ChangedDefinitions returns the definitions that some words of an edit lie in. With no words it returns all
// that the edit adds to, or takes from.
func ChangedDefinitions(base, head *index.Index, e *edits.Edit, words []edits.Word) (changed []*index.Definition) {
	type identity struct {
		kind index.Kind
		name string
	}
	listed := map[identity]bool{}
	add := func(d *index.Definition) {
		if d != nil && !listed[identity{d.Kind, d.Name}] {
			listed[identity{d.Kind, d.Name}] = true
			changed = append(changed, d)
		}
	}
	switch {
	case e.HoldsData() || e.Opaque():
		return nil
	case e.Deleted():
		return base.Definitions(e.Path)
	case e.Class.Purpose != rules.Manifest || !e.Parses():
		return head.Definitions(e.Path)
	}
	whole := words == nil
	if whole {
		words = e.NewWords()
	}
	for _, word := range words {
		add(head.DefinitionAt(e.Path, word.Offset))
	}
	if whole {
		for _, word := range e.OldWords() {
			if old := base.DefinitionAt(e.Path, word.Offset); old != nil {
				add(cmp.Or(counterpart(head, old), old))
			}
		}
	}
	// An edit of only commas and brackets has no words, and yet can repair a manifest or change a value.
	if whole && changed == nil {
		for _, h := range e.Hunks() {
			if !h.Comment {
				add(head.DefinitionAt(e.Path, h.Offset))
			}
		}
	}
	return changed
}

// counterpart returns the definition of the same name in the same file of another revision, or nil.
func counterpart(ix *index.Index, d *index.Definition) *index.Definition {
	if d.Kind == index.Class || d.Kind == index.ResourceType {
		return ix.ClassOrDefine(d.Name)
	}
	if ix.Blob(d.File) == nil {
		return nil
	}
	return ix.DefinitionIn(d.File, d.Kind, d.Name)
}

func (p *Planner) addForDefinition(plan *Plan, d *index.Definition) {
	switch d.Kind {
	case index.NodeBlock:
		p.addReassigned(plan, d)
		p.addNodeBlock(plan, d)
		return
	case index.TopLevel:
		p.addSample(plan)
		return
	}
	// What used a definition that is gone, or has lost its user, only the base can tell.
	reachers := p.head.Reachers(d.Kind, d.Name)
	if counterpart(p.head, d) == nil {
		reachers = append(reachers, p.base.Reachers(d.Kind, d.Name)...)
	}
	if d.Kind == index.File || d.Kind == index.Template {
		reachers = append(p.namersOf(d.File), reachers...)
	}
	p.addReachers(plan, slices.Concat([]*index.Definition{d}, reachers), nil)
	if d.Kind == index.Function || d.Kind == index.Template {
		addUpTo(&plan.Callable, mostSmall, p.byItself(d, p.site.Plain(), ""))
	}
}

// namersOf returns the definitions in a file's module that spell its name. Where the path is computed, as by a
// define that serves "plugins/${title}", only they lead to this very file.
func (p *Planner) namersOf(file string) (namers []*index.Definition) {
	module, _ := p.head.Env.ModuleOf(trace.Untracked, file)
	if module == nil {
		return nil
	}
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(file)), ".")
	for _, manifest := range p.head.FilesBelow(module.File("manifests")) {
		text := p.head.LowerText(manifest)
		if strings.Contains(text, "'"+stem+"'") || strings.Contains(text, strings.ToLower(path.Base(file))) {
			namers = append(namers, p.head.Definitions(manifest)...)
		}
	}
	return namers
}

// addReachers adds the roles among some definitions, then the node blocks if there is room, and the first
// few classes and defines. If within is set, all of them get its variables.
func (p *Planner) addReachers(plan *Plan, nearestFirst []*index.Definition, within *Candidate) {
	for _, d := range nearestFirst {
		if d.Kind == index.Class && standin.IsRole(d.Name) && within == nil {
			addUpTo(&plan.Large, mostLarge, p.byItself(d, p.site.ForRole(d.Name), ""))
		}
	}
	for _, d := range nearestFirst {
		switch {
		case d.Kind == index.Class && within != nil, d.Kind == index.ResourceType && d.Node != nil && within != nil:
			addUpTo(&plan.Small, mostSmall, p.byItself(d, within.sketch, " for "+within.label))
		case within != nil:
		case d.Kind == index.NodeBlock:
			p.addNodeBlock(plan, d)
		case d.Kind == index.Key:
			// The key lists the class, as for hiera_include.
			if node, ok := p.readerOf(d.File); ok {
				addUpTo(&plan.Large, mostLarge, node)
			}
		case d.Kind == index.Class && !standin.IsRole(d.Name), d.Kind == index.ResourceType && d.Node != nil:
			addUpTo(&plan.Small, mostSmall, p.byItself(d, p.site.Plain(), ""))
		}
	}
}

func addUpTo(list *[]Candidate, most int, c Candidate) {
	if len(*list) < most && !slices.ContainsFunc(*list, func(other Candidate) bool { return other.label == c.label }) {
		*list = append(*list, c)
	}
}

func (p *Planner) byItself(d *index.Definition, sketch standin.Sketch, suffix string) Candidate {
	return Candidate{
		label: d.Name + suffix, sketch: sketch, subject: d,
		new: counterpart(p.base, d) == nil && counterpart(p.head, d) != nil, gone: counterpart(p.head, d) == nil && counterpart(p.base, d) != nil,
	}
}

func (p *Planner) addNodeBlock(plan *Plan, d *index.Definition) {
	block, parsed := d.Node.(*syntax.NodeDefinition)
	if !parsed {
		return
	}
	if sketches := p.site.ForNodeBlock(block); len(sketches) > 0 {
		addUpTo(&plan.Large, mostLarge, p.wholeNode(sketches[0]))
	}
}

// addReassigned adds the nodes that a block has in only one revision, such as web03 where the edit adds it to a list of names.
func (p *Planner) addReassigned(plan *Plan, d *index.Definition) {
	block, parsed := d.Node.(*syntax.NodeDefinition)
	if !parsed || counterpart(p.base, d) != nil && counterpart(p.head, d) != nil {
		return
	}
	var moved []Candidate
	for _, sketch := range p.site.ForNodeBlock(block) {
		if c := p.wholeNode(sketch); c.new || c.gone {
			addUpTo(&plan.Large, mostLarge, c)
		} else if p.baseBlocks().Differs(sketch.Certname, p.headBlocks()) {
			moved = append(moved, c)
		}
	}
	for _, c := range moved {
		addUpTo(&plan.Large, mostLarge, c)
	}
}

// wholeNode returns the candidate for a node. It is new or gone if only one revision has a node block for it.
func (p *Planner) wholeNode(sketch standin.Sketch) Candidate {
	c := Candidate{label: "the default node", sketch: sketch}
	if sketch.Named {
		c.label = "node " + sketch.Certname
	}
	c.new = p.baseBlocks().Lacks(sketch.Certname, p.headBlocks())
	c.gone = p.headBlocks().Lacks(sketch.Certname, p.baseBlocks())
	return c
}

// addSample adds a few unlike nodes, for an edit that any node reads.
func (p *Planner) addSample(plan *Plan) {
	blocks := slices.DeleteFunc(slices.Clone(p.head.Entrypoints()), func(d *index.Definition) bool { return d.Kind != index.NodeBlock })
	if len(blocks) == 0 {
		addUpTo(&plan.Large, mostLarge, Candidate{label: "the default node", sketch: p.site.Plain()})
	}
	for _, d := range spread(blocks, mostLarge/2) {
		p.addNodeBlock(plan, d)
	}
	for _, role := range spread(p.site.Roles(), mostLarge) {
		if d := p.head.ClassOrDefine(role); d != nil {
			addUpTo(&plan.Large, mostLarge, p.byItself(d, p.site.ForRole(role), ""))
		}
	}
}

// spread returns at most so many items, from all over a list.
func spread[T any](items []T, count int) (chosen []T) {
	for group := range slices.Chunk(items, len(items)/count+1) {
		chosen = append(chosen, group[0])
	}
	return chosen
}

// readerOf returns a whole node whose hierarchy has a data file.
func (p *Planner) readerOf(file string) (Candidate, bool) {
	sketch, selected := p.site.ForDataFile(file)
	switch {
	case !selected:
		return Candidate{label: "the default node", sketch: p.site.Plain()}, p.head.DataFile(file) != nil
	case sketch.Named:
		return Candidate{label: "node " + sketch.Certname, sketch: sketch}, true
	case sketch.Class != "" && p.head.IsClass(sketch.Class):
		return p.byItself(p.head.ClassOrDefine(sketch.Class), sketch, ""), true
	}
	return Candidate{label: "a node of " + path.Join(path.Base(path.Dir(file)), path.Base(file)), sketch: sketch}, true
}

// addForData adds a node that reads the file, and the classes that look the edited keys up.
func (p *Planner) addForData(plan *Plan, e *edits.Edit) {
	reader, placed := p.readerOf(e.Path)
	if !placed && p.base.DataFile(e.Path) == nil {
		// Code can load such a file by its name, as with loadyaml().
		p.addReachers(plan, p.namersOf(e.Path), nil)
		return
	}
	addUpTo(&plan.Large, mostLarge, reader)
	var within *Candidate
	if _, selected := p.site.ForDataFile(e.Path); selected {
		within = &reader
	}
	keys := e.Keys().Keys
	for _, key := range keys[:min(len(keys), mostKeys)] {
		if within == nil {
			p.addReachers(plan, p.head.Reachers(index.Key, key.Key), nil)
		} else if user := p.firstUser(key.Key); user != nil {
			p.addReachers(plan, []*index.Definition{user}, within)
		}
		p.addMissingClass(plan, key.Key, reader)
	}
}

// firstUser returns a definition that looks a key up, or nil. The class that the key is named after nearly always
// does, and asking it first spares a search of all the code.
func (p *Planner) firstUser(key string) *index.Definition {
	if cut := strings.LastIndex(key, "::"); cut > 0 {
		class := p.head.ClassOrDefine(key[:cut])
		if class != nil && slices.ContainsFunc(p.head.References(class), func(r index.Reference) bool { return r.Names(index.Key, key) }) {
			return class
		}
	}
	if users := p.head.Users(index.Key, key); len(users) > 0 {
		return users[0].In
	}
	return nil
}

// addMissingClass adds the class that a key is a parameter of, where its module is not installed. The probe
// then shows what is passed to the module.
func (p *Planner) addMissingClass(plan *Plan, key string, reader Candidate) {
	cut := strings.LastIndex(key, "::")
	if cut <= 0 {
		return
	}
	class := key[:cut]
	module, _, _ := strings.Cut(class, "::")
	if slices.Contains(p.head.Env.Absent, module) && !LooksUp(p.head, key) {
		subject := &index.Definition{Kind: index.Class, Name: class}
		addUpTo(&plan.Small, mostSmall, Candidate{label: class + " for " + reader.label, sketch: reader.sketch, subject: subject})
	}
}

// LooksUp reports whether the repo's own code looks a key up by its name. Such a key is taken to be the repo's, even in
// the namespace of a module that is not installed.
func LooksUp(ix *index.Index, key string) bool {
	return slices.ContainsFunc(ix.Users(index.Key, key), func(r index.Reference) bool { return r.In.Kind != index.Key && !r.Name.IsDynamic() })
}
