package standin

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"puppet-impact/hierasim"

	"puppet-impact/internal/base/trace"
)

// data is what the names of Hiera's files say about the nodes that read them.
type data struct {
	manifests *manifests
	// byPath holds all the files that variables select.
	byPath   map[string]dataFile
	ofNodes  []dataFile
	ofGroups []variables
	// roles are the values that roleVariables take.
	roles, roleVariables []string
}

// dataFile is what the name of one file says. That of one node has a certname or else a hostname.
type dataFile struct {
	certname, hostname string
	variables          variables
}

// nameOfNode stands for a variable in which the main manifests keep the certname or the hostname.
const nameOfNode = "name of the node"

var (
	// What a fact or a certificate extension can supply.
	settable   = regexp.MustCompile(`^(trusted\.extensions\.\w+|[a-z_]\w*(\.\w+)*)$`)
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
			// Data that is not available suggests no nodes.
			below[dir], _ = tree.Walk(trace.Untracked, dir)
		}
		pattern, names := patternOf(template)
		if last := len(names) - 1; last >= 0 && d.manifests.assigned[names[last]] && nodeFolder.MatchString(template) {
			names[last] = nameOfNode
		}
		for _, file := range below[dir] {
			_, placed := d.byPath[file]
			if match := pattern.FindStringSubmatch(file); match != nil && !placed && !slices.Contains(revision.DataPaths, file) {
				d.add(file, names, match[1:])
			}
		}
	}
}

// patternOf returns a pattern for the files that a path can name, and the variable of each group in it.
func patternOf(template string) (*regexp.Regexp, []string) {
	template = strings.ToValidUTF8(template, "?")
	var names []string
	var pattern strings.Builder
	end := 0
	for token := range hierasim.Tokens(template) {
		name := strings.TrimPrefix(strings.TrimPrefix(token.Argument, "::"), "facts.")
		names = append(names, name)
		pattern.WriteString(regexp.QuoteMeta(template[end:token.Start]))
		// The name of a role may have folders in it.
		if isRoleVariable(name) {
			pattern.WriteString("(.+)")
		} else {
			pattern.WriteString("([^/]+)")
		}
		end = token.End
	}
	return regexp.MustCompile("^" + pattern.String() + regexp.QuoteMeta(template[end:]) + "$"), names
}

func (d *data) add(path string, names, values []string) {
	file := dataFile{variables: variables{}}
	for i, name := range names {
		switch {
		case slices.Contains(certnames, name), name == nameOfNode && strings.Contains(values[i], "."):
			file.certname = values[i]
		case slices.Contains(hostnames, name), name == nameOfNode:
			file.hostname = values[i]
		case name == "trusted.domain":
			file.variables["networking.domain"] = values[i]
		case name == "environment" || d.manifests.derives(name) || !settable.MatchString(name):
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
		d.byPath[path] = file
	case name == "" && len(file.variables) > 0:
		d.ofGroups = append(d.ofGroups, file.variables)
		d.byPath[path] = file
	}
}

func addNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// usualValues returns, for each variable, the value that most of the files for groups of nodes have.
func (d *data) usualValues() variables {
	counts := map[[2]string]int{}
	usual := variables{}
	for _, group := range d.ofGroups {
		for name, text := range group {
			counts[[2]string{name, text}]++
			if counts[[2]string{name, text}] > counts[[2]string{name, usual[name]}] {
				usual[name] = text
			}
		}
	}
	return usual
}
