package compiler

import (
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/puppet/names"
)

var mainName = value.Str("main")

func entry(key string, v value.Value) value.Entry { return value.Entry{Key: value.Str(key), Value: v} }

// openTopScope adds what every catalog starts with, and the variables that Puppet sets.
func (c *compilation) openTopScope(main *definition) {
	c.facts = c.agentFacts()
	trusted := c.node.Trusted()
	if c.doubts(DoubtFacts) {
		c.facts = withoutFacts(c.facts)
		trusted = withoutFacts(trusted)
	}
	for _, name := range []string{"title", "name", "module_name"} {
		if c.facts.Field(name) != nil {
			c.refuse(nil, "a fact cannot be called %s, since Puppet sets that variable itself; rename the fact", name)
		}
	}
	c.globals = map[string]value.Value{}
	for _, fact := range c.server.variables {
		if key := fact.Key.(*value.String).Text; c.facts.Field(key) == nil {
			c.globals[key] = fact.Value
		}
	}
	if c.node.Parameters != nil {
		for _, parameter := range c.node.Parameters.Entries {
			c.globals[value.Display(parameter.Key)] = parameter.Value
		}
	}
	c.globals["environment"] = value.Str(c.env.Name)
	c.globals["server_facts"] = c.server.facts
	c.globals["facts"] = c.facts
	c.globals["trusted"] = trusted
	c.globals["title"] = mainName
	c.globals["name"] = mainName
	c.globals["module_name"] = value.Empty

	for _, class := range c.node.Classes {
		c.recordClass(class.Name, nil)
	}
	c.recordClass("settings", nil)
	stage := c.addGiven(c.resourceTypes.of("stage").get(c).value, "main", "main", nil)
	settings := c.addGiven(classType, "settings", "Settings", classType.tags.With("settings"))
	settings.definition = settingsClass
	c.link(stage, settings)
	// No reference reaches the main class, not even Class[main].
	root := c.addGiven(classType, "", "main", main.tags)
	c.link(stage, root)
	root.definition = main
	c.top = c.newScope(root, nil)
}

// settingsClass is in every catalog, so including it does nothing.
var settingsClass = &definition{kind: catalog.Class, name: "settings", title: "Settings", moduleName: value.Empty}

// addGiven adds one of the resources that no code declares.
func (c *compilation) addGiven(t *resourceType, key, title string, tags *catalog.Tags) *resource {
	r := &resource{typ: t, evaluated: true, given: true}
	r.Type = t.name
	r.Title = title
	r.Kind = t.kind
	r.Tags = t.tags.Union(tags)
	c.insert(r, key)
	return r
}

var (
	unknownAgentVersion = unknownAgentFact("clientversion").OfKind(value.KindString)
	unknownAgentNoop    = unknownAgentFact("clientnoop").OfKind(value.KindBool)
)

func unknownAgentFact(name string) *value.Unknown {
	return value.NewUnknown(&value.Cause{
		What: "$" + name, Why: "the agent adds it to its facts, and the node's facts lack it",
		Remedy: "take the facts from PuppetDB or `puppet facts`, or add " + name + " to them",
	}, "$"+name)
}

// oldestAgent is older than any agent that a server of version 7 or 8 is expected to serve.
const oldestAgent = "6.0.0"

// compareAgentVersion is versioncmp() for an agent's version that is unknown and one that is long past, as many
// modules test. It assumes that the agent is newer. For any other arguments it returns nil.
func (c *compilation) compareAgentVersion(agent, other value.Value) value.Value {
	old, isText := other.(*value.String)
	if !isText || !value.Identical(agent, unknownAgentVersion) || functions.Versioncmp(old.Text, oldestAgent) > 0 {
		return nil
	}
	c.Assume(value.Assume("be later than "+oldestAgent, unknownAgentVersion))
	return value.Int(1)
}

// agentFacts returns the node's facts with those that the agent adds to Facter's.
func (c *compilation) agentFacts() *value.Hash {
	facts := c.node.Facts
	version := facts.Field("puppetversion")
	if version == nil {
		version = unknownAgentVersion
	}
	defaults := []value.Entry{
		entry("clientcert", value.Str(c.node.Name)), entry("clientversion", version), entry("clientnoop", unknownAgentNoop),
	}
	if !slices.ContainsFunc(defaults, func(fact value.Entry) bool { return facts.Get(fact.Key) == nil }) {
		return facts
	}
	entries := append(make([]value.Entry, 0, len(defaults)+facts.Len()), defaults...)
	for _, fact := range facts.Entries {
		if i := slices.IndexFunc(defaults, func(other value.Entry) bool { return value.Eql(other.Key, fact.Key) }); i >= 0 {
			entries[i].Value = fact.Value
		} else {
			entries = append(entries, fact)
		}
	}
	return value.NewHash(entries...)
}

// global returns a variable of the top scope, or nil.
func (s *scopes) global(name string) value.Value {
	if v, ok := s.globals[name]; ok {
		return v
	}
	return s.facts.Field(name)
}

// mayBeUnset reports whether v, the value of a variable, is a fact that the server may not have.
func (c *compilation) mayBeUnset(name string, v value.Value) bool {
	unknown, ok := v.(*value.Unknown)
	return ok && c.server.optional[names.Relative(name)] == unknown
}
