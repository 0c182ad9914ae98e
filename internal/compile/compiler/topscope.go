package compiler

import (
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/environment"
)

// What the server says of itself. The names are those reserved for examples, since no repo knows them.
var (
	serverName = value.Str("puppet.example.com")
	serverIP   = value.Str("192.0.2.1")
	mainName   = value.Str("main")
)

func entry(key string, v value.Value) value.Entry { return value.Entry{Key: value.Str(key), Value: v} }

// openTopScope adds what every catalog starts with, and the variables that Puppet sets.
func (c *compilation) openTopScope(main *definition) {
	c.facts = c.agentFacts()
	for _, name := range []string{"title", "name", "module_name"} {
		if c.facts.Field(name) != nil {
			c.refuse(nil, "a fact cannot be called %s, since Puppet sets that variable itself; rename the fact", name)
		}
	}
	version := value.Str(c.version)
	name := value.Str(c.env.Name)
	server := []value.Entry{
		entry("serverversion", version), entry("servername", serverName), entry("serverip", serverIP), entry("environment", name),
	}
	c.globals = map[string]value.Value{}
	for _, fact := range server {
		if key := fact.Key.(*value.String).Text; c.facts.Field(key) == nil {
			c.globals[key] = fact.Value
		}
	}
	if c.node.Parameters != nil {
		for _, parameter := range c.node.Parameters.Entries {
			c.globals[value.Display(parameter.Key)] = parameter.Value
		}
	}
	c.globals["environment"], c.globals["server_facts"] = name, value.NewHash(server...)
	c.globals["facts"], c.globals["trusted"] = c.facts, c.node.Trusted()
	c.globals["title"], c.globals["name"], c.globals["module_name"] = mainName, mainName, value.Empty

	for _, class := range c.node.Classes {
		c.recordClass(class.Name, nil)
	}
	c.recordClass("settings", nil)
	stage := c.addGiven(c.resourceTypes.of("stage").get(c).it, "main", "main", nil)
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
	if title == "main" {
		r.Params = []catalog.Param{{Name: "name", Value: mainName}}
	}
	c.insert(r, key)
	return r
}

func (c *compilation) agentFacts() *value.Hash {
	facts := c.node.Facts
	defaults := []value.Entry{
		entry("clientcert", value.Str(c.node.Name)), entry("clientversion", value.Str(c.version)), entry("clientnoop", value.False),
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
func (c *compilation) global(name string) value.Value {
	if v, ok := c.globals[name]; ok {
		return v
	}
	return c.facts.Field(name)
}

// packagedSettings are the settings that a server from Puppet's own packages has unless it is told otherwise.
var packagedSettings = map[string]string{
	"codedir":         environment.ServerCodeDir,
	"environmentpath": environment.ServerCodeDir + "/environments",
	"confdir":         environment.ServerConfDir,
	"config":          environment.ServerConfDir + "/puppet.conf",
	"hiera_config":    environment.ServerConfDir + "/hiera.yaml",
	"ssldir":          environment.ServerConfDir + "/ssl",
	"certdir":         environment.ServerConfDir + "/ssl/certs",
	"localcacert":     environment.ServerConfDir + "/ssl/certs/ca.pem",
	"privatekeydir":   environment.ServerConfDir + "/ssl/private_keys",
	"vardir":          "/opt/puppetlabs/server/data/puppetserver",
	"publickeydir":    environment.ServerConfDir + "/ssl/public_keys",
	"hostcrl":         environment.ServerConfDir + "/ssl/crl.pem",
	"libdir":          "/opt/puppetlabs/server/data/puppetserver/lib",
	"logdir":          "/var/log/puppetlabs/puppetserver",
	"rundir":          "/var/run/puppetlabs/puppetserver",
	"user":            "puppet",
	"group":           "puppet",
}

// setting returns $settings::name. What only the server's configuration can tell is unknown.
func (c *compilation) setting(name string) value.Value {
	if stub := c.options.Functions["settings::"+name]; stub != nil {
		return stub
	}
	switch name {
	case "environment":
		return value.Str(c.env.Name)
	case "storeconfigs":
		return value.Bool(c.exports != nil)
	case "strict_variables":
		return value.Bool(!c.lenient)
	case "strict":
		if c.lenient {
			return value.Str("warning")
		}
		return value.Str("error")
	case "noop", "tasks":
		return value.False
	case "certname":
		return serverName
	case "masterport", "serverport":
		return value.Int(8140)
	}
	if text, ok := packagedSettings[name]; ok {
		return value.Str(text)
	}
	return c.outside(&value.Cause{
		What: "$settings::" + name, Why: "it is a setting of the server", Remedy: stubRemedy("settings::" + name),
	})
}
