package compiler

import (
	"context"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// Subject is what a probe compiles.
type Subject uint8

// All subjects but WholeNode are compiled alone: after the variables, resource defaults and stages of the main
// manifests, and without a node block or the ENC's classes. Whatever else they refer to may be declared elsewhere.
const (
	// WholeNode is the node as it is classified.
	WholeNode Subject = iota
	// Class includes a class.
	Class
	// Define declares one resource of a defined type, with an unknown title.
	Define
	// Function calls a function that is written in Puppet, and Template renders an EPP or ERB template.
	// The catalog has the value as the parameter "result" of a Boundary resource.
	Function
	Template
)

// Probe is a compile that is set up to exercise some code, and that makes up what it lacks. It differs from
// Compile in these ways:
//
//   - A fact, a variable from elsewhere or a required Hiera key that is missing is unknown, as on a stand-in node.
//   - A branch on an unknown is taken, and a loop over one runs once.
//   - A resource whose title is unknown is declared, with a placeholder in its title.
//
// To compare two revisions, probe one with Reach, and the other with the Choices of that result.
type Probe struct {
	Subject Subject
	// Name is the class, define or function, or the template as epp() or template() is given it.
	Name string
	// Preconditions are manifests that set the scene, as those of onceover do. They count as further main manifests,
	// and all their code runs before the subject.
	Preconditions []string
	// Reach holds, by file, the code that branches on unknowns are to lead to.
	Reach map[string][]coverage.Span
	// Choices, if set, are those of another probe, which this one then makes too.
	Choices *Choices
	// UnknownParameters makes all the subject's parameters unknown, and not only those without a value. That
	// reaches the branches which its defaults and its data turn off.
	UnknownParameters bool
	// SkipBranches skips branches and loops on unknowns as Compile does, so that the catalog rests on no choice.
	SkipBranches bool
	// KeepGoing passes over each statement that fails, and makes what it assigns unknown. For a subject that is
	// compiled alone, it also does without main manifests that do not load.
	KeepGoing bool
	// Doubt says what the probe takes as unknown although it has a value for it.
	Doubt Doubt
	// GuessedSystem says that nothing in the repo suggests a node of this system, so no error may rest on its facts.
	GuessedSystem bool
	// InUnreadData, if set, reports whether a key is in a data file that no known hierarchy names.
	InUnreadData func(key string) bool
}

// Doubt is how much of what a probe makes up it takes as unknown. Each includes the one before.
type Doubt uint8

const (
	// DoubtNothing uses all made-up values.
	DoubtNothing Doubt = iota
	// DoubtData takes a key that is not found to be unknown, where the server may have data that is not read here.
	DoubtData
	// DoubtFacts also makes unknown every fact, the node's name and every default of the subject.
	DoubtFacts
)

// ProbeResult is the outcome of a probe.
type ProbeResult struct {
	*Result
	Choices *Choices
	// Forced says that some branch or loop on an unknown was taken.
	Forced bool
	// Certain says that Err rests on no unknown, choice or made-up fact: the server refuses this code too.
	Certain bool
	// PassedOver are the errors that KeepGoing passed over.
	PassedOver []*Error
}

// probing is the state of a compile that is a probe.
type probing struct {
	Probe
	chooser
	passedOver []*Error
	// subject is the resource of the class or define that is compiled alone.
	subject *resource
	// inPrelude is set while the main manifests run for a subject that is compiled alone.
	inPrelude bool
}

// A probe starts again when a later branch shows that an earlier choice was a bad one. Few need more than one more try.
const maxProbeTries = 4

// Probe compiles a probe on a node's facts.
func (c *Compiler) Probe(ctx context.Context, node *inventory.Node, probe Probe) *ProbeResult {
	c = c.withMainManifestsOf(probe)
	standIn := *node
	standIn.StandIn = true
	if probe.Subject != WholeNode {
		standIn.Classes = nil
	}
	fixed := probe.Choices.fixed()
	for try := 1; ; try++ {
		p := &probing{Probe: probe, chooser: newChooser(fixed)}
		result := c.runProbe(ctx, &standIn, p)
		if len(p.regrets) > 0 && try < maxProbeTries {
			for origin, better := range p.regrets {
				fixed.decided[origin] = decision{better.value, alreadyFixed}
			}
			continue
		}
		return &ProbeResult{
			Result: result, Choices: &p.made, Forced: p.forced, PassedOver: p.passedOver,
			Certain: result.Err != nil && c.isCertain(ctx, &standIn, probe, result.Err),
		}
	}
}

// mainManifests says how a probe's main manifests differ from the environment's.
type mainManifests struct {
	// ignored leaves out the environment's own.
	ignored bool
	// preconditions are the paths of further ones, a line each.
	preconditions string
}

// withMainManifestsOf returns the compiler for a probe. One with other main manifests shares no definitions with c,
// since those manifests may define any name anew.
func (c *Compiler) withMainManifestsOf(probe Probe) *Compiler {
	wanted := mainManifests{
		ignored:       probe.KeepGoing && probe.Subject != WholeNode && c.site.load(trace.Untracked).err != nil,
		preconditions: strings.Join(probe.Preconditions, "\n"),
	}
	if wanted == c.mainManifests {
		return c
	}
	variant := c.variants.Get(trace.Untracked, wanted, func(*trace.Set) *revision {
		r := New(c.env, c.options).revision
		r.mainManifests = wanted
		return r
	})
	return &Compiler{revision: variant, exports: c.exports}
}

func (c *Compiler) runProbe(ctx context.Context, node *inventory.Node, p *probing) *Result {
	run := c.newCompilation(ctx, node)
	run.probe = p
	run.keepsGoing = p.KeepGoing
	if p.Subject == WholeNode {
		return run.compile(run.evaluateNode)
	}
	return run.compile(run.evaluateAlone)
}

// isAlone reports whether the compile is a probe of less than a whole node.
func (c *compilation) isAlone() bool { return c.probe != nil && c.probe.Subject != WholeNode }

// forcesBranches reports whether branches and loops on unknowns are taken rather than skipped.
func (c *compilation) forcesBranches() bool { return c.probe != nil && !c.probe.SkipBranches }

var compiledAlone = &value.Cause{
	Source: value.Skipped, What: "the rest of the catalog", Why: "the code is compiled by itself",
	Remedy: "give the facts of a node that has this code with --facts", Flag: "--facts DIR",
}

// evaluateAlone evaluates the probe's subject.
func (c *compilation) evaluateAlone() {
	c.evaluatePrelude()
	c.partial = compiledAlone
	name := names.Canonical(c.probe.Name)
	c.enter(nil).container = c.top.resource
	switch c.probe.Subject {
	case Class:
		c.probe.subject = c.ensureClass(c.top, c.class(nil, c.classes.of(name), name), nil, "include")
		c.evaluate(c.probe.subject)
	case Define:
		alone := declaration{f: &c.top.frame, typ: c.resourceType(nil, c.resourceTypes.of(name), name)}
		var pos *catalog.Pos
		if alone.typ.definition != nil {
			pos = alone.typ.definition.pos
		}
		c.probe.subject = alone.declareAll(pos, c.unknownParameter(name, "title").OfKind(value.KindString), nil, nil)[0]
	case Function:
		c.addResult(name, c.callAlone(name))
	default:
		c.addResult(c.probe.Name, c.renderAlone(c.probe.Name))
	}
	c.leave()
	c.evaluateToFixpoint()
	if c.forcesBranches() {
		// Code elsewhere may realize any virtual resource.
		for _, r := range c.resources {
			r.virtual = r.virtual && r.Exported
		}
		c.evaluateToFixpoint()
	}
}

// evaluatePrelude runs those statements of the main manifests that set something up for the classes, and passes
// over any that fail. They include no class. The preconditions then run in full.
func (c *compilation) evaluatePrelude() {
	loaded := c.site.get(c)
	c.check(nil, loaded.err)
	c.openTopScope(loaded.value.main)
	c.keepsGoing = true
	f := &c.top.frame
	c.enter(nil).container = c.top.resource
	for _, code := range loaded.value.code {
		f.block = code.layout
		f.vars = make([]value.Value, code.size)
		c.probe.inPrelude = !code.isPrecondition
		if code.isPrecondition {
			c.tolerate(func() { code.run(f) })
		} else {
			f.runEach(code.prelude)
		}
	}
	c.leave()
	c.probe.inPrelude = false
	c.probe.passedOver = nil
	c.keepsGoing = c.probe.KeepGoing
}

// setsUp reports whether a statement of a main manifest sets a variable or a default, or declares a stage.
func setsUp(statement syntax.Expr) (found bool) {
	syntax.Inspect(statement, func(n syntax.Node) bool {
		switch n := n.(type) {
		case syntax.Definition, *syntax.Lambda:
			return false
		case *syntax.Assignment, *syntax.ResourceDefaults:
			found = true
		case *syntax.Resource:
			name, ok := n.Type.(*syntax.Name)
			found = found || ok && name.Value == "stage"
		}
		return !found
	})
	return found
}

// inPrelude reports whether the compile is in evaluatePrelude.
func (c *compilation) inPrelude() bool { return c.probe != nil && c.probe.inPrelude }

// unknownParameter returns the value of a parameter that nothing gives one.
func (c *compilation) unknownParameter(owner, name string) *value.Unknown {
	cause := &value.Cause{
		What: "$" + name, Why: "nothing here gives " + owner + " a value for it",
		Remedy: "give the facts of a node that has this code with --facts", Flag: "--facts DIR",
	}
	return c.outside(cause, value.Str(owner))
}

// makeUpParameters gives unknown values to the parameters of a class or define that a stand-in has no value for.
func (c *compilation) makeUpParameters(r *resource, f *frame, code *body) {
	isSubject := c.probe != nil && c.probe.subject == r
	if !isSubject && r.Kind != catalog.Class {
		return
	}
	if isSubject {
		// A private class accepts only its own module as the caller.
		f.vars[callerSlot] = r.definition.moduleName
	}
	for i := range code.parameters {
		p := &code.parameters[i]
		lacksValue := f.vars[p.slot] == nil && (p.initial == nil || isSubject && c.doubts(DoubtFacts))
		if lacksValue || isSubject && c.probe.UnknownParameters {
			p.bindUnknown(f, c.unknownParameter(r.definition.name, p.name))
		}
	}
}

// unknownArguments returns an unknown of its type for each parameter of a function or template that needs a value.
func (c *compilation) unknownArguments(owner string, code *body) (arguments []value.Entry) {
	f := c.newFrame(c.top, code)
	for i := range code.parameters {
		p := &code.parameters[i]
		if !p.rest && (p.initial == nil || c.probe.UnknownParameters || c.doubts(DoubtFacts)) {
			p.bindUnknown(f, c.unknownParameter(owner, p.name))
			arguments = append(arguments, entry(p.name, f.vars[p.slot]))
		}
	}
	return arguments
}

func (c *compilation) callAlone(name string) value.Value {
	t, loaded := c.findSingle(c.reads, "functions", name)
	c.check(nil, loaded.err)
	definition, ok := loaded.value.(*syntax.Function)
	if !ok {
		c.failf(nil, UnknownFunction, name, "there is no function %s that is written in Puppet", name)
	}
	code := c.translator(t.file, t.module).functionBody(definition)
	var args []value.Value
	for _, argument := range c.unknownArguments(name, code) {
		args = append(args, argument.Value)
	}
	return puppetFunction(definition.Name, code)(call{f: &c.top.frame, name: name, args: args})
}

func (c *compilation) renderAlone(reference string) value.Value {
	k := call{f: &c.top.frame, name: "template", args: []value.Value{value.Str(reference)}}
	if !strings.HasSuffix(reference, ".epp") {
		return renderERB(k)
	}
	k.name = "epp"
	if file := c.templates.of(reference).get(c); file.value != nil {
		k.args = append(k.args, value.NewHash(c.unknownArguments(reference, file.value.body)...))
	}
	return renderEPP(k)
}

func (c *compilation) addResult(title string, result value.Value) {
	c.set(c.callsResource(c.top, value.Str(title), nil), catalog.Param{Name: "result", Value: result})
}

// textOrPassOver renders a template. If that fails on a probe that keeps going, only the text is unknown, so that
// the resource which it is for is still declared.
func (c *compilation) textOrPassOver(template *files.Blob, render func() value.Value) (text value.Value) {
	if c.tolerate(func() { text = render() }) {
		return text
	}
	cause := *passedOver
	cause.What = "template " + path.Base(template.Path)
	return value.NewUnknown(&cause, "template", value.Str(template.Text)).OfKind(value.KindString)
}

// recursesOnUnknown reports whether a function that is already running is called with an unknown. A probe does not
// follow that call: each level would choose anew to go deeper, and none would end.
func (c *compilation) recursesOnUnknown(function string, args []value.Value) bool {
	return value.TaintOfAll(args)&value.HoldsUnknown != 0 &&
		slices.ContainsFunc(c.trail, func(s step) bool { return s.function == function })
}

// isWithinOwnType is recursesOnUnknown for a define that declares itself.
func (r *resource) isWithinOwnType() bool {
	for outer := r.parent; outer != nil; outer = outer.parent {
		if outer.typ == r.typ {
			return true
		}
	}
	return false
}

// withoutFacts returns a hash of facts with every value unknown. An unknown key stands for any further facts.
func withoutFacts(facts *value.Hash) *value.Hash {
	entries := slices.Clone(facts.Entries)
	for i, fact := range entries {
		entries[i].Value = value.NewUnknown(madeUpFact(value.Display(fact.Key)), "fact", fact.Key)
	}
	further := value.NewUnknown(madeUpFact("facts"), "further facts")
	return value.NewHash(append(entries, value.Entry{Key: further, Value: further})...)
}

func madeUpFact(name string) *value.Cause {
	return &value.Cause{
		What: "$" + name, Why: "it may be a fact, and the node is a stand-in", Remedy: "give the real facts with --facts", Flag: "--facts DIR",
	}
}

// missingKey returns what a required lookup that finds nothing gives on a stand-in, whose Hiera levels are made up
// too. declared is the type that the lookup asks for, and may be nil.
func (c *compilation) missingKey(key *value.String, declared value.Value) value.Value {
	unknown := c.outside(&value.Cause{
		What: "key " + key.Masked(), Why: "the data of a stand-in node lacks it", Remedy: "give the real facts with --facts", Flag: "--facts DIR",
	}, key)
	if t, ok := declared.(value.Type); ok {
		return types.UnknownInstance(t, unknown)
	}
	return unknown
}
