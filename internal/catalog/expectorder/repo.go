package expectorder

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
)

// vendors maps a word in a repository's name or address to the packages that it is known for.
var vendors = map[string][]string{
	"elastic":    {"elasticsearch", "kibana", "logstash", "filebeat", "metricbeat"},
	"hashicorp":  {"consul", "nomad", "packer", "terraform", "vault"},
	"influxdata": {"influxdb", "telegraf"},
	"kubernetes": {"kubeadm", "kubectl", "kubelet"},
	"nodesource": {"nodejs"},
	"pgdg":       {"postgresql"},
}

// These come with the system, or are what it takes to add a repository.
var stockPackages = strings.Fields(`apt apt-transport-https bash ca-certificates curl debian dirmngr dnf git gnupg gnupg2 gpg htop jq less
	linux lsb-release main openssl perl python python3 rsync ruby software-properties-common sudo tar tmux tree ubuntu unzip
	vim wget yum yum-utils zip`)

func (f *finder) tieRepos(configs []config) {
	var candidates []member
	for _, m := range f.packages {
		last := m.name[strings.LastIndexByte(m.name, '-')+1:]
		addsRepo := last == "release" || last == "keyring" || last == "repo"
		if !addsRepo && !slices.Contains(stockPackages, m.name) && f.g.Resource(m.vertex).Get("source") == nil {
			candidates = append(candidates, m)
		}
	}
	for _, c := range configs {
		if dir := path.Dir(c.path); c.hasContent() && (dir == "/etc/apt/sources.list.d" || dir == "/etc/yum.repos.d") {
			f.tieRepo(c.Resource, strings.TrimSuffix(path.Base(c.path), path.Ext(c.path)), c.Text("content"), candidates)
		}
	}
	for _, r := range f.g.OfType("Exec") {
		if ppa, ok := strings.CutPrefix(r.Title, "add-apt-repository-"); ok {
			f.tieRepo(r, ppa, "", candidates)
		} else if _, arguments, ok := strings.Cut(cmp.Or(r.Text("command"), r.Title), "add-apt-repository "); ok {
			f.tieRepo(r, arguments, "", candidates)
		}
	}
	for _, r := range slices.Concat(f.g.OfType("Yumrepo"), f.g.OfType("Zypprepo")) {
		enabled := catalog.Word(r.Get("enabled"))
		if r.Text("ensure") != "absent" && enabled != "0" && enabled != "false" && enabled != "no" {
			f.tieRepo(r, r.Title, r.Text("baseurl"), candidates)
		}
	}
}

func (f *finder) tieRepo(repo *catalog.Resource, name, definition string, candidates []member) {
	words := wordsOf(name, definition)
	candidates = f.declaredWith(repo, candidates)
	v := f.g.VertexOf(repo)
	// A shared first word is weak evidence. Outside the repository's own class, it counts only if no ordering shows which
	// packages the repository is for.
	isForOthers := slices.ContainsFunc(candidates, func(m member) bool { return f.g.Precedes(v, m.vertex) })
	packages := slices.DeleteFunc(slices.Clone(candidates), func(m member) bool {
		first, _, _ := strings.Cut(m.name, "-")
		isNear := !isForOthers || f.g.Precedes(v, m.vertex) || classOf(f.g.Resource(m.vertex)) == classOf(repo)
		return !slices.Contains(words, m.software) && (!isNear || !slices.Contains(words, first))
	})
	if class := classOf(repo); len(packages) == 0 && !isStockRepo(name) && class != nil && class.Kind == catalog.Class && f.isOnlyRepo(class) {
		packages = ofOneVendor(slices.DeleteFunc(slices.Clone(candidates), func(m member) bool { return f.g.Resource(m.vertex).Parent != class }))
	}
	if len(packages) == 0 {
		return
	}
	// Where no update is ordered before a package, the first one to run decides whether the package is found.
	updates := f.updatesAfter(v)
	slices.SortFunc(updates, func(a, b graph.Vertex) int { return f.g.Turn(a) - f.g.Turn(b) })
	for _, m := range packages {
		first := v
		if len(updates) > 0 {
			first = updates[max(0, slices.IndexFunc(updates, func(update graph.Vertex) bool { return f.g.Precedes(update, m.vertex) }))]
		}
		f.ties = append(f.ties, Tie{Kind: RepoPackage, First: first, Then: m.vertex, Repo: v, Named: slices.Contains(wordsOf(name, ""), m.software)})
	}
}

// declaredWith narrows the candidates to those of the nearest define around a repository that declares any. Such a define
// adds the repository for its own packages, whichever others the name may bring to mind.
func (f *finder) declaredWith(repo *catalog.Resource, candidates []member) []member {
	for define := repo.Parent; define != nil && define.Kind == catalog.Defined; define = define.Parent {
		own := slices.DeleteFunc(slices.Clone(candidates), func(m member) bool { return f.g.Resource(m.vertex).Parent != define })
		if len(own) > 0 {
			return own
		}
	}
	return candidates
}

// ofOneVendor returns the packages if their names all start with one word, and otherwise none.
func ofOneVendor(packages []member) []member {
	for _, m := range packages {
		if first, _, _ := strings.Cut(packages[0].name, "-"); m.name != first && !strings.HasPrefix(m.name, first+"-") {
			return nil
		}
	}
	return packages
}

// isStockRepo knows the parts of a distribution, which are not added for any one package.
func isStockRepo(name string) bool {
	return slices.ContainsFunc([]string{"backports", "security", "updates"}, func(part string) bool { return strings.Contains(name, part) })
}

func (f *finder) isOnlyRepo(class *catalog.Resource) bool {
	count := 0
	for _, edge := range f.g.Out(f.g.VertexOf(class)) {
		switch f.g.Resource(edge.To).Type {
		case "Apt::Source", "Apt::Ppa", "Yumrepo", "Zypprepo":
			count++
		}
	}
	return count <= 1
}

// wordsOf returns the software that a repository's name and addresses mention.
func wordsOf(name, definition string) (words []string) {
	for field := range strings.FieldsSeq(definition) {
		if _, address, ok := strings.Cut(field, "://"); ok {
			name += " " + address
		}
	}
	for _, word := range strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return c < 'a' || c > 'z' }) {
		if len(word) > 3 && !strings.Contains(plainWords, " "+word+" ") {
			words = append(append(words, word, softwareOf(word)), vendors[word]...)
		}
	}
	return words
}

const plainWords = " base centos debian download epel example extras linux main mirror package packages redhat repo repos stable ubuntu updates "

// updatesAfter returns the execs that have apt read its index once a source has changed.
func (f *finder) updatesAfter(source graph.Vertex) (updates []graph.Vertex) {
	for _, r := range f.g.OfType("Exec") {
		command := r.Title + " " + r.Text("command")
		if v := f.g.VertexOf(r); strings.Contains(command, "apt") && strings.Contains(command, "update") && f.g.Precedes(source, v) {
			updates = append(updates, v)
		}
	}
	return updates
}
