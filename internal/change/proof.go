package change

import (
	"path"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/project/modules"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/change/edits"
	"puppet-impact/rules"
)

// proof decides whether the catalogs show the whole effect of an edit. Only then may they lower its level.
type proof struct {
	*checker
	*evidence
	reach *reach
	// general are the failures that hold for every edit.
	general     []rules.Unproven
	unexercised map[*edits.Edit]bool
	// exportedElsewhere holds the edits that change an export which another environment may collect.
	exportedElsewhere map[*edits.Edit]bool
	// agentsCall reports whether agents call a function, and agentsGet whether they get a file through a link.
	agentsCall func(function string) bool
	agentsGet  func(file string) bool
}

func (c *checker) newProof(found *evidence) *proof {
	p := &proof{
		checker: c, evidence: found, reach: c.newReach(), general: slices.Clone(c.Workspace.Unproven),
		unexercised: map[*edits.Edit]bool{}, exportedElsewhere: map[*edits.Edit]bool{},
		agentsCall: c.calledOnAgents(found.nodes), agentsGet: c.linkedForAgents(),
	}
	switch {
	case c.Fleet.StandIn:
		p.general = []rules.Unproven{{Part: rules.WholeFleet, Why: "there are no facts of real nodes", Remedy: "name them with --facts or --puppetdb"}}
	case !c.Fleet.Whole:
		p.general = append(p.general, rules.Unproven{Part: rules.WholeFleet, Why: "other nodes may exist", Remedy: "--whole-fleet says that none do"})
	}
	p.general = append(p.general, c.otherVersions(found.nodes)...)
	for _, u := range found.unexercised {
		p.unexercised[u.edit] = true
	}
	for _, n := range found.nodes {
		if c.Fleet.OtherEnvironments && n.exports.changed() {
			for _, read := range n.effect().affected {
				p.exportedElsewhere[read.Edit] = true
			}
		}
	}
	return p
}

// otherVersions covers the modules that some node loaded, and of which the copy here is not the pinned version.
func (c *checker) otherVersions(nodes []*nodeResult) []rules.Unproven {
	var names []string
	for _, module := range c.head.Modules {
		uses := func(n *nodeResult) bool { return n.latest().reads != nil && c.usesModule(n.latest(), module.Name) }
		if module.Copy.Fit == modules.Misfits && slices.ContainsFunc(nodes, uses) {
			names = append(names, module.Name)
		}
	}
	if names == nil {
		return nil
	}
	return []rules.Unproven{{
		Part: rules.KnownInputs, Why: "the Puppetfile pins another version of " + humanize.List(names, 3) + " than is installed here",
		Remedy: "run `puppet-impact modules fetch`",
	}}
}

// failures returns the parts of the proof that fail for an edit. With none, the catalogs decide its level.
func (p *proof) failures(e *edits.Edit) []rules.Unproven {
	if why := p.outsideCatalogs(e); why != "" {
		return []rules.Unproven{{Part: rules.FullyCompared, Why: why}}
	}
	failed := slices.Clone(p.general)
	if p.Fleet.StandIn {
		return failed
	}
	uncertain := 0
	for n := range p.uncertain {
		if p.reach.concerns(n, e) {
			uncertain++
		}
	}
	if uncertain > 0 {
		failed = append(failed, rules.Unproven{Part: rules.KnownInputs, Why: uncertainText(uncertain)})
	}
	if p.unexercised[e] {
		why := "no node loaded it"
		if isCode(e) {
			why = "no node ran all of the edit"
		}
		failed = append(failed, rules.Unproven{Part: rules.Exercised, Why: why})
	}
	if i := slices.IndexFunc(e.Pinned, func(file *edits.Edit) bool { return p.unexercised[file] }); i >= 0 {
		failed = append(failed, rules.Unproven{Part: rules.Exercised, Why: "it changes " + e.Pinned[i].Path + ", and no node ran or loaded all of that"})
	}
	return failed
}

func uncertainText(nodes int) string {
	return humanize.Count(nodes, "node") + humanize.Pick(nodes, " is", " are") + " uncertain"
}

// outsideCatalogs says how an edit can have an effect that the catalogs do not show, or returns "".
func (p *proof) outsideCatalogs(e *edits.Edit) string {
	switch e.Class.Purpose {
	case rules.Puppetfile:
		return p.bumpOutsideCatalogs(e)
	case rules.HieraData, rules.HieraConfig, rules.Manifest, rules.Template, rules.ServedFile, rules.RubyFunction:
	case rules.UnplacedData:
		return "no hierarchy here names it"
	default:
		return "catalogs cannot show all its effects"
	}
	switch {
	case p.exportedElsewhere[e]:
		return "it changes exported resources, which nodes of other environments may collect"
	case e.Class.Purpose == rules.RubyFunction && p.agentsCall(functionName(e.Path)):
		return "agents run it, as a Deferred function"
	case e.OnlyModeDiffers() && p.modeIsCopied(e):
		return "agents may copy its mode, which catalogs do not show"
	case len(p.general) == 0 && p.agentsGet(e.Path):
		return "agents get it as a fact or plugin, through a symlink"
	}
	return ""
}

func (p *proof) bumpOutsideCatalogs(puppetfile *edits.Edit) string {
	if puppetfile.ModuleMissing {
		return "not both versions of its modules are available"
	}
	if len(puppetfile.Pinned) == 0 {
		return "what it changes is not a module's version"
	}
	for _, file := range puppetfile.Pinned {
		if !file.WeighsOnPin() {
			continue
		}
		if why := p.outsideCatalogs(file); why != "" {
			return "it changes " + file.Path + ", and " + why
		}
	}
	return ""
}

func (p *proof) modeIsCopied(e *edits.Edit) bool {
	id, known := p.inputs().Find(trace.Input{Kind: trace.Bytes, Path: e.Path})
	return known && slices.ContainsFunc(p.nodes, func(n *nodeResult) bool { return n.latest().CopiesModes && n.latest().reads.Has(id) })
}

func functionName(file string) string {
	if _, below, ok := strings.Cut(file, "lib/puppet/functions/"); ok {
		return strings.ReplaceAll(strings.TrimSuffix(below, ".rb"), "/", "::")
	}
	return strings.TrimSuffix(path.Base(file), ".rb")
}

// linkedForAgents returns a test for whether a symlink in a module's facts.d or lib leads to a file. Agents
// download those folders, so such a file does more than any catalog shows.
func (c *checker) linkedForAgents() func(file string) bool {
	targets := sync.OnceValue(func() (targets []string) {
		env := c.head.Environment
		var visit func(dir string)
		visit = func(dir string) {
			entries, _ := env.Tree.List(trace.Untracked, dir)
			for _, entry := range entries {
				name := path.Join(dir, entry.Name)
				if entry.IsLink {
					target, _ := env.Tree.Resolve(trace.Untracked, name)
					targets = append(targets, target)
				} else if entry.IsDir {
					visit(name)
				}
			}
		}
		for _, module := range env.Modules(trace.Untracked) {
			if env.ThirdParty(module.Path) {
				continue
			}
			for _, folder := range []string{module.File("facts.d"), module.File("lib")} {
				if _, link := env.Tree.Link(trace.Untracked, folder); link != "" {
					target, _ := env.Tree.Resolve(trace.Untracked, folder)
					targets = append(targets, target)
				}
				visit(folder)
			}
		}
		return targets
	})
	return func(file string) bool {
		return slices.ContainsFunc(targets(), func(target string) bool { return file == target || strings.HasPrefix(file, target+"/") })
	}
}

// noOp reports whether it is proven that no catalog changes, nor its order. Code that no node runs changes
// no catalog, and neither does a CI definition, so this asks less of an edit than lowering its level does.
func (p *proof) noOp() bool {
	if len(p.Infrastructure) > 0 {
		return false
	}
	mattersToNodes := func(e *edits.Edit) bool { return e.Readable() || e.Class.Purpose == rules.ToolSettings && e.Matters() }
	inert := !p.untraced && !slices.ContainsFunc(p.edits.All, mattersToNodes)
	if !inert && (len(p.general) > 0 || len(p.exportedElsewhere) > 0) || len(p.uncertain) > 0 {
		return false
	}
	// Facts are an input of every catalog, and nothing here says what an edited one will report.
	altersFacts := func(e *edits.Edit) bool {
		return e.Matters() && (e.Class.Purpose == rules.Fact || e.ModuleMissing || p.agentsGet(e.Path))
	}
	hasEffect := func(n *nodeResult) bool { return n.changed() || n.failed() || n.repaired() || n.reordered() }
	return !slices.ContainsFunc(p.nodes, hasEffect) && !slices.ContainsFunc(p.edits.All, altersFacts)
}
