package compiler

import (
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// uncertainty gathers all that one compile could not work out.
type uncertainty struct {
	unknowns []*value.Cause
	skipped  []Skip
	assumed  []value.Assumption
	queries  []value.Value
	// stubbed holds the functions for which a stub answered.
	stubbed map[string]bool
	// recorded holds the skips and assumptions so far, so that a loop adds each only once.
	recorded map[recordKey]bool
	// partial is the cause of the first skipped code that may have declared or set anything.
	partial *value.Cause
	// undecided is the cause of the first such code that an unknown decided, rather than a missing module.
	undecided *value.Cause
	// unsureAnswers counts the times that defined() said no to a resource which that code may have declared.
	unsureAnswers int
	// inCondition says that the condition of an if is being evaluated. Elsewhere such an answer is unknown.
	inCondition   bool
	unknownTitles []unknownTitle
	// hasUnknownTags says that some resource has a tag which is unknown.
	hasUnknownTags bool
}

type recordKey struct {
	origin value.Digest
	pos    *catalog.Pos
	isSkip bool
}

func (u *uncertainty) report(result *Result) {
	result.Unknowns = u.unknowns
	result.Skipped = u.skipped
	result.Assumed = u.assumed
	result.Queries = u.queries
	result.Stubbed = slices.Sorted(maps.Keys(u.stubbed))
}

func (u *uncertainty) isNew(key recordKey) bool {
	if u.recorded[key] {
		return false
	}
	if u.recorded == nil {
		u.recorded = map[recordKey]bool{}
	}
	u.recorded[key] = true
	return true
}

// skip records code that was not evaluated.
func (u *uncertainty) skip(s Skip) {
	if s.Declares && u.partial == nil {
		u.partial = s.Cause
	}
	if s.Declares && s.Kind != MissingModule && u.undecided == nil {
		u.undecided = s.Cause
	}
	// Closed code that declares is recorded each time, since it does not do the same twice as once.
	if s.Closed && s.Declares || u.isNew(recordKey{origin: s.Origin, pos: s.Pos, isSkip: true}) {
		u.skipped = append(u.skipped, s)
	}
}

// skipAnything records that an unknown decides what, and that nothing is known of what follows from that.
func (u *uncertainty) skipAnything(pos *catalog.Pos, what string, decider *value.Unknown) {
	u.skip(Skip{Cause: undecided(what, decider.Cause), Pos: pos, Origin: value.DigestOf(what, decider), Declares: true})
}

// skipAttribute records that an unknown among values decides how resources are tagged or ordered.
func (u *uncertainty) skipAttribute(pos *catalog.Pos, what string, values ...value.Value) {
	all := value.Derive(what, values...)
	u.skip(Skip{Cause: undecided(what, all.Cause), Pos: pos, Kind: UnknownAttribute, Origin: all.Origin, Closed: true})
}

// undecided is the cause of skipping something because of an unknown.
func undecided(what string, because *value.Cause) *value.Cause {
	if because.Source == value.Skipped {
		return because
	}
	cause := *because
	cause.Source = value.Skipped
	cause.Why += ", and it decides " + what
	return &cause
}

// Assume records something that was taken to go well.
func (u *uncertainty) Assume(assumption value.Assumption) {
	if u.isNew(recordKey{origin: assumption.Origin}) {
		u.assumed = append(u.assumed, assumption)
	}
}

// assumeKind records, unless that is certain, that v is taken to have one of the kinds which an operation needs.
func (u *uncertainty) assumeKind(v value.Value, requirement string, kinds ...value.Kind) {
	if unknown, ok := v.(*value.Unknown); ok && unknown.Kinds()&^value.KindsOf(kinds...) != 0 {
		u.Assume(value.Assume(requirement, value.Derive(requirement, unknown)))
	}
}

// recordMissingModule records that something is in a module that is not installed, and returns its value. sort is a word such
// as "class" or "file", and inputs are what it is given.
func (c *compilation) recordMissingModule(pos *catalog.Pos, sort, name string, inputs ...value.Value) *value.Unknown {
	cause := &value.Cause{
		Source: value.Skipped, What: sort + " " + name, Why: "it may be in a module that is not installed here",
		Remedy: "run `puppet-impact modules fetch`, or name the installed modules with --modulepath", Flag: "--fetch",
	}
	module := ""
	if i := strings.IndexAny(name, ":/"); i > 0 {
		module = strings.ToLower(name[:i])
	} else if sort == "class" {
		module = name
	}
	if module != "" {
		// One cause for each module keeps the report short.
		cause.What = "module " + module
		cause.Why = "it is not installed here"
	}
	if dir := c.serverFolderOf(module); dir != "" {
		cause.Remedy = "map " + dir + " to a local folder, with --path-map"
		cause.Flag = "--path-map " + dir + "=DIR"
	}
	missing := value.NewUnknown(cause, sort+" "+name, inputs...)
	runsNoCode := sort == "type" || sort == "key" || sort == "folder"
	c.skip(Skip{Cause: cause, Pos: pos, Kind: MissingModule, Origin: missing.Origin, Declares: !runsNoCode, Name: sort + " " + name, Module: module})
	return missing
}

// serverFolderOf returns the folder of the module path, outside the repo, in which the server must have a missing
// module. It returns "" if the Puppetfile may supply it. module is "" if it can be any.
func (c *compilation) serverFolderOf(module string) string {
	if c.env.Incomplete || slices.Contains(c.env.Absent, module) || module == "" && len(c.env.Absent) > 0 {
		return ""
	}
	for _, dir := range c.env.Unreachable(c.reads) {
		if !files.InRepo(dir) {
			return dir
		}
	}
	return ""
}

// outside returns a value from outside the repo, which depends on nothing here but inputs.
func (u *uncertainty) outside(cause *value.Cause, inputs ...value.Value) *value.Unknown {
	unknown := value.NewUnknown(cause, cause.What, inputs...)
	u.noted(unknown)
	return unknown
}

// noted records the causes of the unknowns in a result, and returns it.
func (u *uncertainty) noted(v value.Value) value.Value {
	if !value.HasUnknown(v) {
		return v
	}
	value.Leaves(v, func(leaf value.Value) {
		unknown, ok := leaf.(*value.Unknown)
		if ok && !slices.ContainsFunc(u.unknowns, func(cause *value.Cause) bool { return *cause == *unknown.Cause }) {
			u.unknowns = append(u.unknowns, unknown.Cause)
		}
	})
	return v
}

// notedIfUnknown is noted for a part that was picked out of a value. Unknowns that are still inside it do not count.
func (u *uncertainty) notedIfUnknown(v value.Value) value.Value {
	if v.Kind() == value.KindUnknown {
		return u.noted(v)
	}
	return v
}

// sealClosedSkips extends the origin of skipped declarations by the values that defaults and collectors
// would give them, since those can come from data.
func (c *compilation) sealClosedSkips() {
	for i := range c.skipped {
		skip := &c.skipped[i]
		if skip.scope == nil {
			continue
		}
		digest := value.NewFingerprinter(skip.Origin)
		add := func(t *resourceType, settings []setting) {
			for _, s := range settings {
				digest.Text(t.name).Text(s.Name).Value(s.Value)
			}
		}
		for s := skip.scope; s != nil; s = s.parent {
			for _, table := range s.defaults {
				add(table.typ, table.settings)
			}
		}
		for _, k := range c.collectors {
			if k.override != nil {
				add(k.typ, k.override.settings)
			}
		}
		skip.Origin = digest.Sum()
		skip.scope = nil
	}
}

// unknownTitle is the title of a resource that was skipped.
type unknownTitle struct {
	typ   *resourceType
	title *value.Unknown
}

// assumeDistinctTitles records that no unknown title is that of another resource. There is one assumption for
// each title that it could be, so that a new resource of that type brings a new one.
func (c *compilation) assumeDistinctTitles() {
	for _, skipped := range c.unknownTitles {
		for _, r := range c.allOf(skipped.typ) {
			if skipped.title.MayEqual(r.Title) {
				outcome := value.Derive("differs from", skipped.title, r.reference())
				c.Assume(value.Assume("differ from the title of every other "+skipped.typ.name, outcome))
			}
		}
	}
}
