package standin

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
)

// data is what the names of Hiera's files say about the nodes that read them.
type data struct {
	site     *site
	ofNodes  []nodeFile
	ofGroups []variables
	// roles are the values that roleVariables take.
	roles, roleVariables []string
}

// nodeFile has a certname or else a hostname.
type nodeFile struct {
	certname, hostname string
	variables          variables
}

// nameOfNode stands for a variable in which the main manifests keep the certname or the hostname.
const nameOfNode = "name of the node"

var (
	interpolation = regexp.MustCompile(`%\{\s*(?:::)?(?:facts\.)?([^}]*?)\s*\}`)
	// What a fact or a certificate extension can supply.
	settable   = regexp.MustCompile(`^(trusted\.extensions\.\w+|[a-z]\w*(\.\w+)*)$`)
	nodeFolder = regexp.MustCompile(`/(nodes?|hosts?)/`)
	nodeName   = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)
	certnames  = []string{"trusted.certname", "clientcert", "networking.fqdn", "fqdn", "certname"}
	hostnames  = []string{"trusted.hostname", "networking.hostname", "hostname"}
)

func (d *data) read(revision Revision) {
	tree := revision.Environment.Tree
	below := map[string][]string{}
	for _, template := range revision.DataPaths {
		fixed, _, varies := strings.Cut(template, "%{")
		if !varies {
			continue
		}
		dir := path.Dir(fixed + "x")
		if _, walked := below[dir]; !walked {
			// Data that is not at hand suggests no nodes.
			below[dir], _ = tree.Walk(trace.Untracked, dir)
		}
		pattern, names := patternOf(template)
		if last := len(names) - 1; last >= 0 && d.site.assigned[names[last]] && nodeFolder.MatchString(template) {
			names[last] = nameOfNode
		}
		for _, file := range below[dir] {
			if match := pattern.FindStringSubmatch(file); match != nil && !slices.Contains(revision.DataPaths, file) {
				d.add(names, match[1:])
			}
		}
	}
}

// patternOf returns a pattern for the files that a path can name, and the variable of each group in it.
func patternOf(template string) (*regexp.Regexp, []string) {
	var names []string
	for _, match := range interpolation.FindAllStringSubmatch(template, -1) {
		names = append(names, match[1])
	}
	literals := interpolation.Split(strings.ToValidUTF8(template, "?"), -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	return regexp.MustCompile("^" + strings.Join(literals, "([^/]+)") + "$"), names
}

func (d *data) add(names, values []string) {
	file := nodeFile{variables: variables{}}
	for i, name := range names {
		switch {
		case slices.Contains(certnames, name), name == nameOfNode && strings.Contains(values[i], "."):
			file.certname = values[i]
		case slices.Contains(hostnames, name), name == nameOfNode:
			file.hostname = values[i]
		case name == "trusted.domain":
			file.variables["networking.domain"] = values[i]
		case name == "environment" || d.site.derives(name) || !settable.MatchString(name):
		case strings.HasPrefix(name, "trusted") && !strings.HasPrefix(name, "trusted.extensions.") || strings.HasPrefix(name, "server_facts"):
		default:
			file.variables[name] = values[i]
			if isRoleVariable(name) {
				d.roles = addNew(d.roles, values[i])
				d.roleVariables = addNew(d.roleVariables, name)
			}
		}
	}
	switch name := file.certname + file.hostname; {
	case nodeName.MatchString(name):
		d.ofNodes = append(d.ofNodes, file)
	case name == "" && len(file.variables) > 0:
		d.ofGroups = append(d.ofGroups, file.variables)
	}
}

func addNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
