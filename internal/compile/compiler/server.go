package compiler

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/environment"
)

// server is what the code can learn of the server that compiles it. All of that is stated in the options, follows
// from them, or is unknown.
type server struct {
	// variables are the server's facts, which are variables of the top scope too.
	variables []value.Entry
	// facts is $server_facts.
	facts value.Value
	// optional holds the variables that this server may not set at all.
	optional map[string]*value.Unknown
}

func (r *revision) describeServer() server {
	s := server{optional: map[string]*value.Unknown{}}
	var present []value.Entry
	add := func(name string, fallback value.Value) {
		v, stated := r.options.ServerFacts[name]
		if !stated {
			v = fallback
		}
		if v == nil || isUndef(v) {
			return
		}
		s.variables = append(s.variables, entry(name, v))
		if unknown, ok := v.(*value.Unknown); ok && unknown.Kinds().Has(value.KindUndef) {
			s.optional[name] = unknown
		} else {
			present = append(present, entry(name, v))
		}
	}
	add("serverversion", r.unknownVersion())
	add("servername", unknownServerFact("servername", "NAME").OfKind(value.KindString))
	add("serverip", unknownServerFact("serverip", "ADDRESS").OfKind(value.KindString))
	add("serverip6", unknownServerFact("serverip6", "null").OfKind(value.KindString, value.KindUndef))
	var implementation value.Value
	if r.env.MayBeAtLeast(8, 19) {
		implementation = unknownServerFact("serverimplementation", "null").OfKind(value.KindString, value.KindUndef)
	}
	add("serverimplementation", implementation)
	for _, name := range slices.Sorted(maps.Keys(r.options.ServerFacts)) {
		if name != "environment" && !slices.ContainsFunc(s.variables, func(e value.Entry) bool { return value.Eql(e.Key, value.Str(name)) }) {
			add(name, nil)
		}
	}
	known := value.NewHash(append(present, entry("environment", value.Str(r.env.Name)))...)
	s.facts = known
	for _, name := range slices.Sorted(maps.Keys(s.optional)) {
		s.facts = value.NewPartialHash(s.optional[name].Cause, known)
	}
	return s
}

func unknownServerFact(name, example string) *value.Unknown {
	return value.NewUnknown(&value.Cause{
		What: "$" + name, Why: "it is a fact of the server",
		Remedy:  "give " + name + " under server_facts in .puppet-impact.yaml",
		Setting: value.Setting{Section: "server_facts", Key: name, Value: example},
	}, "$"+name)
}

// unknownVersion returns the server's version as far as it is known: "8." and then a hole, for example.
func (r *revision) unknownVersion() value.Value {
	var version value.Builder
	version.WriteText(strconv.Itoa(r.env.PuppetVersion) + ".")
	if r.env.PuppetMinor != nil {
		version.WriteText(strconv.Itoa(*r.env.PuppetMinor) + ".")
	}
	version.WriteUnknown(unknownServerFact("serverversion", "VERSION"))
	return version.Value()
}

const serverEnvironments = environment.ServerCodeDir + "/environments"

// packagedPaths are the settings that hold a path, as a server from Puppet's own packages has them. They are never
// given to the code. They only say which mapped folder a path that starts with such a setting leads to.
var packagedPaths = map[string]string{
	"codedir":         environment.ServerCodeDir,
	"environmentpath": serverEnvironments,
	"confdir":         environment.ServerConfDir,
	"config":          environment.ServerConfDir + "/puppet.conf",
	"hiera_config":    environment.ServerConfDir + "/hiera.yaml",
	"ssldir":          environment.ServerConfDir + "/ssl",
	"certdir":         environment.ServerConfDir + "/ssl/certs",
	"localcacert":     environment.ServerConfDir + "/ssl/certs/ca.pem",
	"privatekeydir":   environment.ServerConfDir + "/ssl/private_keys",
	"publickeydir":    environment.ServerConfDir + "/ssl/public_keys",
	"hostcrl":         environment.ServerConfDir + "/ssl/crl.pem",
	"vardir":          "/opt/puppetlabs/server/data/puppetserver",
	"libdir":          "/opt/puppetlabs/server/data/puppetserver/lib",
	"logdir":          "/var/log/puppetlabs/puppetserver",
	"rundir":          "/var/run/puppetlabs/puppetserver",
}

// statedSetting returns the value that the options give one of the server's settings, or nil.
func (r *revision) statedSetting(name string) value.Value {
	if stated := r.options.ServerSettings[name]; stated != nil {
		return stated
	}
	return r.options.Functions["settings::"+name]
}

// setting returns $settings::name. What only the server's configuration can tell is unknown.
func (c *compilation) setting(name string) value.Value {
	if stated := c.statedSetting(name); stated != nil {
		return stated
	}
	switch {
	case name == "environment":
		return value.Str(c.env.Name)
	case name == "strict":
		return value.Str(c.env.Strict)
	case name == "strict_variables":
		return value.Bool(*c.env.StrictVariables)
	case name == "tasks":
		// With it, Puppet compiles no catalogs.
		return value.False
	case name == "storeconfigs" && c.exports != nil:
		return value.True
	}
	cause := &value.Cause{
		What: "$settings::" + name, Why: "it is a setting of the server",
		Remedy:  "give " + name + " under server_settings in .puppet-impact.yaml",
		Setting: value.Setting{Section: "server_settings", Key: name, Value: "VALUE"},
	}
	unknown := c.outside(cause)
	if path, isPath := packagedPaths[name]; isPath {
		cause.Setting.Value = path
		if c.settingPaths == nil {
			c.settingPaths = map[value.Digest]string{}
		}
		c.settingPaths[unknown.Origin] = path
		return unknown.OfKind(value.KindString)
	}
	switch name {
	case "storeconfigs", "noop":
		cause.Setting.Value = "BOOLEAN"
		return unknown.OfKind(value.KindBool)
	case "certname", "server", "ca_server", "user", "group":
		return unknown.OfKind(value.KindString)
	}
	return unknown
}

// withServerPaths applies serverPath to arguments. It returns args itself if that changes none.
func (c *compilation) withServerPaths(args []value.Value) []value.Value {
	if c.settingPaths == nil && c.statedEnvironments == "" {
		return args
	}
	return value.Replace(value.NewArray(args...), func(leaf value.Value) value.Value {
		if path := c.serverPath(leaf); path != leaf {
			return path
		}
		return nil
	}).(*value.Array).Items
}

// serverPath respells a path that is made from the server's settings as the mounts of the tree spell it. Wherever
// the server keeps its environments, "${settings::environmentpath}/production/a" is the file a of the repo.
func (c *compilation) serverPath(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.String:
		if rest, ok := strings.CutPrefix(v.Text, c.statedEnvironments+"/"); ok && c.statedEnvironments != "" {
			return v.Derive(serverEnvironments + "/" + rest)
		}
	case *value.Unknown:
		var path value.Builder
		for _, part := range v.Parts {
			if hole, ok := part.(*value.Unknown); ok && c.settingPaths[hole.Origin] != "" {
				path.WriteText(c.settingPaths[hole.Origin])
			} else {
				path.Write(part)
			}
		}
		if v.Parts != nil && c.settingPaths != nil {
			return path.Value()
		}
	}
	return v
}

// pathOnServer returns the absolute path that code sees for a file. serverPath leads back from there.
func (r *revision) pathOnServer(name string) *value.String {
	path := r.env.ServerPath(name)
	if rest, ok := strings.CutPrefix(path, serverEnvironments); ok && r.statedEnvironments != "" {
		path = r.statedEnvironments + rest
	}
	return value.Str(path)
}

// withRepoPaths is withServerPaths for the arguments of a Ruby function, which may well return them. Only a path
// into the environment is respelled, so that the function can read the file.
func (c *compilation) withRepoPaths(args []value.Value) []value.Value {
	if c.settingPaths == nil && c.statedEnvironments == "" {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if path, ok := c.serverPath(arg).(*value.String); ok && strings.HasPrefix(path.Text, serverEnvironments+"/"+c.env.Name+"/") {
			args[i] = path
		}
	}
	return args
}

// environmentsAsStated returns the folder of the server's environments if the options name another than the usual one.
func (r *revision) environmentsAsStated() string {
	folder := serverEnvironments
	if codedir, ok := r.statedSetting("codedir").(*value.String); ok {
		folder = codedir.Text + "/environments"
	}
	if stated, ok := r.statedSetting("environmentpath").(*value.String); ok {
		folder = stated.Text
	}
	if folder == serverEnvironments {
		return ""
	}
	return folder
}
