// Package expectorder finds the resources of a catalog that belong together, whether or not anything orders
// them: a package, its configuration, its service and its repository.
//
// A tie needs evidence, such as a path under the software's name. Without any there is none, since a
// wrong tie is a false alarm.
package expectorder

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/catalog/restype"
)

// Kind is the way in which two resources belong together.
type Kind uint8

// The kinds, each named for First and Then.
const (
	PackageConfig Kind = iota
	PackageService
	ConfigService
	// RepoPackage has as First the exec that reads the repository's index, if there is one.
	RepoPackage
)

// Tie says that First should be applied before Then.
type Tie struct {
	Kind        Kind
	First, Then graph.Vertex
	// Repo is the repository of a RepoPackage.
	Repo graph.Vertex
	// Named says that it is named for the package, or known for it.
	Named bool
}

// member is a package or a service.
type member struct {
	vertex         graph.Vertex
	name, software string
}

type finder struct {
	g                  *graph.Graph
	packages, services []member
	// The maps hold the same members by software, and by family.
	packagesOf, servicesOf map[string][]member
	packagesIn, servicesIn map[string][]member
	// units holds the file that defines a service, by the name of the unit.
	units map[string]*catalog.Resource
	// environments holds the name of the unit that starts with a file as its environment.
	environments map[string]string
	ties         []Tie
}

// Find returns the ties of a catalog, by kind and then in manifest order.
func Find(g *graph.Graph) []Tie {
	f := &finder{g: g, units: map[string]*catalog.Resource{}, environments: map[string]string{}}
	f.packages, f.packagesOf, f.packagesIn = f.members("Package", isInstalled)
	f.services, f.servicesOf, f.servicesIn = f.members("Service", isRunning)
	configs := f.configs()
	for _, config := range configs {
		f.tieToPackage(config)
		f.tieToService(config)
	}
	for _, service := range f.services {
		f.tieService(service)
	}
	f.tieRepos(configs)
	f.tieRefreshedIndexes()
	slices.SortStableFunc(f.ties, func(a, b Tie) int { return int(a.Kind) - int(b.Kind) })
	return f.ties
}

func (f *finder) members(typeName string, wanted func(*catalog.Resource) bool) (all []member, bySoftware, byFamily map[string][]member) {
	bySoftware = map[string][]member{}
	byFamily = map[string][]member{}
	for _, r := range f.g.OfType(typeName) {
		name := nameOf(r)
		if name == "" || !wanted(r) {
			continue
		}
		m := member{vertex: f.g.VertexOf(r), name: strings.TrimSuffix(name, ".service"), software: softwareOf(name)}
		all = append(all, m)
		bySoftware[m.software] = append(bySoftware[m.software], m)
		if family, part := familyOf(r); part == typeName {
			byFamily[family] = append(byFamily[family], m)
		}
	}
	return all, bySoftware, byFamily
}

// isInstalled leaves out the packages of programming languages, which bring no configuration or service.
func isInstalled(r *catalog.Resource) bool {
	ensure := r.Text("ensure")
	provider := r.Text("provider")
	return ensure != "absent" && ensure != "purged" && (ensure != "" || r.Get("ensure") == nil) &&
		!strings.Contains(provider, "gem") && !strings.HasPrefix(provider, "pip") && provider != "npm" && provider != "dnfmodule"
}

func isRunning(r *catalog.Resource) bool {
	ensure := catalog.Word(r.Get("ensure"))
	return ensure == "running" || ensure == "true" || r.Get("ensure") == nil && catalog.IsTrue(r.Get("enable"))
}

// classOf returns the class or node whose code led to a resource, through any defines.
func classOf(r *catalog.Resource) *catalog.Resource {
	r = r.Parent
	for r != nil && r.Kind == catalog.Defined {
		r = r.Parent
	}
	return r
}

// familyOf knows the convention of app::install, app::config and app::service. part is the type of
// resource that the class is for, or "".
func familyOf(r *catalog.Resource) (family, part string) {
	if r.Parent == nil || r.Parent.Kind != catalog.Class {
		return "", ""
	}
	title := r.Parent.Title
	family = title[:max(0, strings.LastIndex(title, "::"))]
	switch title[len(family):] {
	case "::Install", "::Package":
		return family, "Package"
	case "::Config":
		return family, "File"
	case "::Service":
		return family, "Service"
	}
	return "", ""
}

// closest narrows the members of one software to those that have the very name, if any has.
func closest(members []member, name string) []member {
	for _, m := range members {
		if m.name == name {
			return []member{m}
		}
	}
	return members
}

// only returns a list of one as it is, since of several nobody can tell which is meant.
func only(members []member) []member {
	if len(members) != 1 {
		return nil
	}
	return members
}

// tieAfter ties a resource to the first of the packages, or to one that it follows already: any of a
// software's packages may well pull in the others.
func (f *finder) tieAfter(kind Kind, packages []member, then graph.Vertex) {
	if len(packages) == 0 {
		return
	}
	chosen := 0
	if len(packages) > 1 {
		chosen = max(0, slices.IndexFunc(packages, func(m member) bool { return f.g.Precedes(m.vertex, then) }))
	}
	f.ties = append(f.ties, Tie{Kind: kind, First: packages[chosen].vertex, Then: then})
}

func (f *finder) tieService(service member) {
	r := f.g.Resource(service.vertex)
	packages := f.packagesOf[service.software]
	// Of snmp and snmpd, the first is only the client.
	if exact := closest(packages, service.name); len(exact) == 1 && strings.HasSuffix(exact[0].name, "d") {
		packages = exact
	}
	if family, part := familyOf(r); packages == nil && part == "Service" {
		packages = only(f.packagesIn[family])
	}
	if packages == nil {
		packages = only(slices.DeleteFunc(f.siblings(r), func(m member) bool { return !resemble(m.software, service.software) }))
	}
	if siblings := only(f.siblings(r)); packages == nil && siblings != nil && f.units[service.name] == nil && f.isLoneServer(siblings[0]) {
		packages = siblings
	}
	f.tieAfter(PackageService, packages, service.vertex)
}

// isLoneServer reports whether a package is named like a daemon's, and no service is named like it.
func (f *finder) isLoneServer(pkg member) bool {
	return (strings.HasSuffix(pkg.name, "-server") || strings.HasSuffix(pkg.name, "-daemon")) && f.servicesOf[pkg.software] == nil
}

// siblings returns the packages that the same class or define declares.
func (f *finder) siblings(r *catalog.Resource) (found []member) {
	if r.Parent == nil {
		return nil
	}
	for _, edge := range f.g.Out(f.g.VertexOf(r.Parent)) {
		if i, ok := slices.BinarySearchFunc(f.packages, edge.To, func(m member, v graph.Vertex) int { return int(m.vertex - v) }); ok {
			found = append(found, f.packages[i])
		}
	}
	return found
}

// resemble holds for "gitlab" and "gitlab-runner", but not for "git" and "gitlab".
func resemble(a, b string) bool { return strings.HasPrefix(a, b+"-") || strings.HasPrefix(b, a+"-") }

// Akin reports whether two services are of the same software, such as nova-api and nova-compute.
func Akin(a, b *catalog.Resource) bool {
	first := func(r *catalog.Resource) string {
		word, _, _ := strings.Cut(softwareOf(nameOf(r)), "-")
		return softwareOf(word)
	}
	return first(a) == first(b)
}

func nameOf(r *catalog.Resource) string {
	if r.Get("name") != nil {
		return r.Text("name")
	}
	return r.Title
}

// Path returns the file that a resource writes or edits, or "".
func Path(r *catalog.Resource) string {
	switch r.Type {
	case "File":
		if name, ok := restype.FilePath(r); ok {
			return name
		}
	case catalog.ConcatFile:
		return catalog.ConcatPath(r).Text
	case "File_line", "Ini_setting", "Ini_subsetting":
		return r.Text("path")
	case "Augeas":
		if file, ok := strings.CutPrefix(r.Text("context"), "/files/"); ok && r.Get("incl") == nil {
			return path.Clean("/" + file)
		}
		return r.Text("incl")
	}
	return ""
}
