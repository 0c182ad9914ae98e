package change

import (
	"context"
	"slices"
	"strings"

	"puppet-impact/internal/change/build"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/change/probe"
	"puppet-impact/internal/project/standin"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/rules"
)

// Probes show what an edit does, and prove nothing. So these bounds cost no soundness, and keep a hook quick.
const (
	mostProbedEdits = 30
	mostProbes      = 160
	// mostSupported bounds the systems that a role is tried on because the repo supports them, and
	// mostSystems all that are tried in search of one on which an edit runs.
	mostSupported = 4
	mostSystems   = 8
)

// target is an edit that probes are to exercise.
type target struct {
	edit *edits.Edit
	plan probe.Plan
}

// prober runs the probes of one check.
type prober struct {
	*checker
	planner *probe.Planner
	// mockedBase and mockedHead are the revisions with onceover's mocked functions.
	mockedBase, mockedHead *build.Revision
	// tried holds the names of the probes so far, and results those that the change reaches.
	tried   map[string]bool
	results []*nodeResult
}

// runProbes compiles the nodes that the settings declare, and then probes for what is still unexercised.
//
// It works in rounds, each of which is only for the edits that are not answered yet: roles and whole nodes on the
// likeliest system; the nearest classes by themselves; both on further systems; the classes without
// their defaults, which reaches the code behind a parameter that nothing sets; the nearest class without its facts;
// and last a function or template by itself.
func (c *checker) runProbes(ctx context.Context, found *evidence) ([]*nodeResult, error) {
	wanted := c.editsToProbe(found)
	hasDeclared := len(c.Workspace.Settings.Nodes) > 0 || probe.HasOnceover(c.linter.head.Index)
	declares := hasDeclared && (c.untraced || slices.ContainsFunc(c.edits.All, (*edits.Edit).Readable))
	reachesStandIns := c.Fleet.StandIn && c.untraced
	if len(wanted) == 0 && !declares && !reachesStandIns {
		return nil, nil
	}
	var nodes fleet.Source
	if !c.Fleet.StandIn {
		nodes = c.Fleet.Source
	}
	site := standin.Read(c.Workspace.StandInRevisions())
	p := &prober{checker: c, planner: probe.NewPlanner(c.linter.base.Index, c.linter.head.Index, site, nodes), tried: map[string]bool{}}
	if declares {
		if err := p.runDeclared(ctx); err != nil {
			return nil, err
		}
	}

	var targets []target
	for _, u := range wanted {
		targets = append(targets, target{u.edit, p.planner.For(u.edit, u.words)})
	}
	if len(targets) == 0 && c.Fleet.StandIn {
		targets = []target{{plan: p.planner.ForAnything()}}
	}
	rounds := []func(context.Context, target) ([]probe.Probe, error){p.large, p.small, p.onOtherSystems, p.withoutDefaults, p.withoutFacts, p.byItself}
	for _, round := range rounds {
		var probes []probe.Probe
		for _, t := range targets {
			planned, err := round(ctx, t)
			if err != nil {
				return nil, err
			}
			probes = append(probes, planned...)
		}
		if err := p.run(ctx, probes); err != nil {
			return nil, err
		}
		targets = slices.DeleteFunc(targets, p.answered)
	}
	slices.SortFunc(p.results, func(a, b *nodeResult) int { return strings.Compare(a.name, b.name) })
	return p.results, nil
}

// runDeclared compiles the nodes of the settings and of onceover's file.
func (p *prober) runDeclared(ctx context.Context) error {
	declared, err := p.planner.Declared(ctx, p.Workspace.Settings)
	if err != nil {
		return err
	}
	onceover, err := p.planner.Onceover()
	if err != nil {
		return err
	}
	p.mockedBase = p.base.WithStubs(onceover.Functions)
	p.mockedHead = p.head.WithStubs(onceover.Functions)
	return p.run(ctx, append(declared, onceover.Probes...))
}

// editsToProbe returns what the nodes left unexercised. Without nodes that is also what only removes something.
func (c *checker) editsToProbe(found *evidence) []unexercisedEdit {
	wanted := slices.Clone(found.unexercised)
	if c.Fleet.StandIn {
		wanted = nil
		for _, e := range c.edits.All {
			if e.Readable() {
				wanted = append(wanted, unexercisedEdit{edit: e})
			}
		}
	}
	// A module's own tests exercise its code. What the repo makes of it shows in the probes of the Puppetfile.
	wanted = slices.DeleteFunc(wanted, func(u unexercisedEdit) bool { return u.edit.Pin != nil })
	return wanted[:min(len(wanted), mostProbedEdits)]
}

// answered reports whether a probe is broken or repaired by an edit, or all of the edit has run and shown an effect.
func (p *prober) answered(t target) bool {
	if t.edit == nil {
		return true
	}
	shown := false
	for _, n := range p.results {
		if slices.ContainsFunc(n.comparison.affected, func(read edits.AffectedRead) bool { return read.Edit.Subject() == t.edit }) {
			if n.failed() || n.repaired() {
				return true
			}
			shown = shown || n.changed() || n.reordered()
		}
	}
	return shown && (!isCode(t.edit) || t.edit.Deleted() || len(p.wordsNotRun(t.edit)) == 0)
}

// likeliest returns the probe for a candidate with the best facts that there are: a real node's, or the first system's.
func (p *prober) likeliest(ctx context.Context, t target, candidates []probe.Candidate) (probes []probe.Probe, _ error) {
	for _, candidate := range candidates {
		best, hasSibling, err := p.planner.LikeSibling(ctx, candidate)
		if err != nil {
			return nil, err
		}
		if !hasSibling {
			best = p.planner.On(candidate, t.plan.Systems[0])
		}
		probes = append(probes, best)
	}
	return probes, nil
}

func (p *prober) large(ctx context.Context, t target) ([]probe.Probe, error) {
	probes, err := p.likeliest(ctx, t, t.plan.Large)
	if len(t.plan.Large) > 0 && p.Fleet.StandIn && !t.plan.Large[0].IsOneMachine() {
		for _, system := range t.plan.Systems[:min(t.plan.Supported, mostSupported)] {
			probes = append(probes, p.planner.On(t.plan.Large[0], system))
		}
	}
	return probes, err
}

func (p *prober) small(ctx context.Context, t target) ([]probe.Probe, error) {
	return p.likeliest(ctx, t, t.plan.Small)
}

// onOtherSystems tries the nearest class, which is cheap, and the best role, which supplies what the class expects.
func (p *prober) onOtherSystems(_ context.Context, t target) (probes []probe.Probe, _ error) {
	for _, candidates := range [][]probe.Candidate{t.plan.Small, t.plan.Large} {
		if len(candidates) == 0 {
			continue
		}
		for i, system := range t.plan.Systems[:min(len(t.plan.Systems), mostSystems)] {
			next := p.planner.On(candidates[0], system)
			next.GuessedSystem = i >= t.plan.Supported
			probes = append(probes, next)
		}
	}
	return probes, nil
}

func (p *prober) withoutDefaults(ctx context.Context, t target) ([]probe.Probe, error) {
	if t.edit.HoldsData() {
		return nil, nil
	}
	probes, err := p.likeliest(ctx, t, t.plan.Small)
	for i := range probes {
		probes[i].WithoutDefaults = true
		probes[i].Name += ", with any parameters"
	}
	return probes, err
}

// withoutFacts reaches the code behind a fact that no stand-in has the right value of, as on a physical machine.
func (p *prober) withoutFacts(_ context.Context, t target) ([]probe.Probe, error) {
	if len(t.plan.Small) == 0 || t.edit.Class.Purpose != rules.Manifest || len(p.wordsNotRun(t.edit)) == 0 {
		return nil, nil
	}
	return []probe.Probe{p.planner.OnAnyFacts(t.plan.Small[0], t.plan.Systems[0])}, nil
}

// byItself runs a function or template that no probe has reached: nothing uses it yet, or its name is computed.
func (p *prober) byItself(ctx context.Context, t target) ([]probe.Probe, error) {
	if len(t.plan.Callable) == 0 || slices.ContainsFunc(p.results, func(n *nodeResult) bool { return n.loaded(t.edit) }) {
		return nil, nil
	}
	return p.likeliest(ctx, t, t.plan.Callable)
}

// run compiles those of some probes that are new, and keeps the results of those that the change reaches.
func (p *prober) run(ctx context.Context, probes []probe.Probe) error {
	var fresh []probe.Probe
	for _, next := range probes {
		if !p.tried[next.Name] && (next.Declared || len(p.tried) < mostProbes) {
			p.tried[next.Name] = true
			fresh = append(fresh, next)
		}
	}
	wanted := p.spansToReach()
	results := make([]*nodeResult, len(fresh))
	err := p.Workers.Each(ctx, len(fresh), func(ctx context.Context, i int) error {
		results[i] = p.compareProbe(ctx, fresh[i], wanted)
		return nil
	})
	p.results = append(p.results, slices.DeleteFunc(results, func(n *nodeResult) bool { return n == nil })...)
	return err
}

// spansToReach returns the edited code, toward which a probe steers at a branch on an unknown. Where some of a
// file's edit has not run yet, that part comes first. An edit that only removes code is where the code was.
func (p *prober) spansToReach() map[string][]coverage.Span {
	spans := map[string][]coverage.Span{}
	for _, e := range p.edits.All {
		if !isCode(e) || e.Deleted() || e.Pin != nil || e.Opaque() {
			continue
		}
		words := p.wordsNotRun(e)
		if len(words) == 0 {
			words = e.NewWords()
		}
		for _, word := range words {
			spans[e.Path] = append(spans[e.Path], coverage.Span{Start: word.Offset, End: word.Offset + 1})
		}
		if len(words) == 0 {
			for _, h := range e.Hunks() {
				spans[e.Path] = append(spans[e.Path], coverage.Span{Start: h.Offset, End: h.Offset + 1})
			}
		}
	}
	return spans
}

// leftByProbes returns what neither a node nor a probe exercised.
func (c *checker) leftByProbes(ctx context.Context, found *evidence) ([]unexercisedEdit, error) {
	if len(found.probes) == 0 {
		return found.unexercised, nil
	}
	return c.findUnexercised(ctx, slices.Concat(found.nodes, found.probes))
}

// separateProbes moves the names of probes out of the nodes that findings name.
func separateProbes(findings []rules.Finding, probes []*nodeResult) {
	isProbe := map[string]bool{}
	for _, n := range probes {
		isProbe[n.name] = true
	}
	for i := range findings {
		finding := &findings[i]
		var nodes []string
		for _, name := range finding.Nodes {
			if isProbe[name] {
				finding.Probes = append(finding.Probes, name)
			} else {
				nodes = append(nodes, name)
			}
		}
		finding.Nodes = nodes
	}
}
