package expectorder

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
)

// config is a resource that puts something at a path.
type config struct {
	*catalog.Resource
	vertex graph.Vertex
	path   string
	owner
}

func (f *finder) configs() []config {
	all := make([]config, 0, len(f.g.Catalog.Resources)/2)
	for i, r := range f.g.Catalog.Resources {
		name := Path(r)
		if name == "" || r.Text("ensure") == "absent" {
			continue
		}
		c := config{Resource: r, vertex: graph.Vertex(i), path: name, owner: f.narrowed(name, ownerOf(name))}
		all = append(all, c)
		if c.isUnit && r.Get("content") != nil {
			f.addUnit(c)
		}
	}
	return all
}

func (f *finder) addUnit(c config) {
	f.units[c.name] = c.Resource
	for line := range strings.Lines(c.Text("content")) {
		if file, ok := strings.CutPrefix(strings.TrimSpace(line), "EnvironmentFile="); ok {
			f.environments[strings.TrimPrefix(file, "-")] = c.name
		}
	}
}

// narrowed gives /etc/prometheus/alertmanager.yml to prometheus-alertmanager, and /etc/zabbix/zabbix_agent2.conf
// to zabbix-agent2, if the catalog has a package or a service of that name.
func (f *finder) narrowed(name string, o owner) owner {
	dir, rest, ok := below(name, []string{"/etc/"})
	if !ok || o.isSettings || strings.Contains(rest, "/") || !IsConfigName(rest) {
		return o
	}
	part := strings.TrimPrefix(strings.ReplaceAll(strings.TrimSuffix(rest, path.Ext(rest)), "_", "-"), dir+"-")
	whole := dir + "-" + part
	software := softwareOf(whole)
	if slices.ContainsFunc(slices.Concat(f.packagesOf[software], f.servicesOf[software]), func(m member) bool { return m.name == whole }) {
		return owner{software: software, name: whole}
	}
	return o
}

// hasContent reports whether the resource decides what a file holds, rather than only who owns it.
func (c config) hasContent() bool {
	return c.Type != "File" || c.Get("content") != nil || c.Get("source") != nil
}

// isOwn reports whether the file could be the configuration of whatever is declared beside it.
func (c config) isOwn() bool {
	_, _, isForeign := below(c.path, foreignDirectories)
	return !isForeign && !c.isUnit && c.hasContent() && IsConfigName(c.path) && path.Ext(c.path) != "" && strings.Count(c.path, "/") > 2
}

func (f *finder) tieToPackage(c config) {
	// Neither a unit nor a directory directly below /etc needs the package to be there.
	// No package brings the settings of one instance.
	if c.isUnit || strings.Contains(c.name, "@") || !c.hasContent() && strings.Count(c.path, "/") <= 2 {
		return
	}
	packages := f.packagesOf[c.software]
	if family, part := familyOf(c.Resource); packages == nil && part == "File" && c.isOwn() {
		packages = only(f.packagesIn[family])
	}
	if first, rest, ok := below(c.path, stateDirectories); ok && rest != "" && f.packagesOf[softwareOf(first)] != nil {
		// The packages of one project share these directories.
		packages = slices.Concat(f.packagesOf[softwareOf(first)], slices.DeleteFunc(slices.Clone(f.packages), func(m member) bool { return !resemble(m.name, first) }))
	}
	if packages == nil && c.software != "" && c.isOwn() && f.g.Find("File", path.Dir(c.path)) == nil {
		packages = slices.DeleteFunc(only(f.siblings(c.Resource)), func(m member) bool { return !f.refreshesServiceOf(c, m) })
	}
	// Other packages bring this directory along, so only a class that sees to logrotate itself can be to blame.
	if strings.HasPrefix(c.path, "/etc/logrotate.d/") {
		if slices.ContainsFunc(f.packagesOf[softwareOf(path.Base(c.path))], func(m member) bool { return f.g.Precedes(m.vertex, c.vertex) }) {
			return
		}
		packages = slices.DeleteFunc(slices.Clone(packages), func(m member) bool { return classOf(f.g.Resource(m.vertex)) != classOf(c.Resource) })
	}
	f.tieAfter(PackageConfig, packages, c.vertex)
}

func (f *finder) refreshesServiceOf(c config, pkg member) bool {
	return slices.ContainsFunc(f.servicesOf[pkg.software], func(service member) bool {
		return slices.ContainsFunc(f.g.Out(c.vertex), func(e graph.Edge) bool { return e.To == service.vertex && e.Refresh })
	})
}

func (f *finder) tieToService(c config) {
	replace := catalog.Word(c.Get("replace"))
	if !c.hasContent() || isComment(c.Text("content")) || isForClients(c.path) || replace == "false" || replace == "no" || slices.Contains(rereadFiles, path.Base(path.Dir(c.path))) {
		return
	}
	if services := f.readersOf(c); len(services) > 0 {
		f.ties = append(f.ties, Tie{Kind: ConfigService, First: c.vertex, Then: services[0].vertex})
	}
}

// isForClients knows the settings of a client that lie beside those of its server.
func isForClients(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	return path.Ext(name) == ".cnf" && (strings.Contains(stem, "client") || stem == "mysqldump")
}

// isComment knows the one-line note that stands in for a file whose settings are made elsewhere.
func isComment(content string) bool {
	return strings.HasPrefix(content, "# ") && !strings.Contains(strings.TrimSpace(content), "\n")
}

// Daemons watch the directories of these names, or read them anew for each use.
var rereadFiles = []string{"certs.d", "dashboards", "file_sd", "file_sd_config.d", "targets", "targets.d", "services", "zones"}

func (f *finder) readersOf(c config) []member {
	if c.isUnit && path.Ext(c.name) == ".timer" {
		return nil
	}
	if c.isUnit {
		return f.servicesNamed(c.name)
	}
	if unit := f.environments[c.path]; unit != "" {
		return f.servicesNamed(unit)
	}
	isTree := c.Get("source") != nil && c.Get("recurse") != nil && strings.Contains(path.Base(c.path), "conf")
	if !c.isSettings && !isTree && !IsConfigName(c.path) {
		return nil
	}
	if services := closest(f.servicesOf[c.software], c.name); services != nil {
		return services
	}
	if !c.isOwn() {
		return nil
	}
	if family, part := familyOf(c.Resource); part == "File" && len(f.servicesIn[family]) == 1 {
		return f.servicesIn[family]
	}
	return only(slices.DeleteFunc(slices.Clone(f.services), func(m member) bool { return !f.isFor(c, m) }))
}

func (f *finder) servicesNamed(name string) []member {
	return slices.DeleteFunc(slices.Clone(f.servicesOf[softwareOf(name)]), func(m member) bool { return m.name != name })
}

// isFor reports whether a service's unit names a file, or whether the class that declares both orders them.
func (f *finder) isFor(c config, service member) bool {
	if unit := f.units[service.name]; unit != nil && strings.Contains(unit.Text("content"), c.path) {
		return true
	}
	return classOf(c.Resource) == classOf(f.g.Resource(service.vertex)) &&
		slices.ContainsFunc(f.g.Out(c.vertex), func(e graph.Edge) bool { return e.To == service.vertex && e.Why == graph.Written })
}
