package standin

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"

	"github.com/go-json-experiment/json"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/environment"
)

// Systems returns those that the repo supports, the likeliest first: its own fact sets, those in the metadata
// of a module, which may be nil, and those that its data files are named after. A repo that tells of none gets
// the one that suits its package modules.
func (s *Site) Systems(module *environment.Module) []System {
	systems := slices.Concat(s.systemsInMetadata(module), s.systemsOfRepo())
	// A fact set of the repo is a better machine than one that is made up, so those come first.
	systems = slices.Concat(s.factSets(), systems)
	if len(systems) == 0 {
		return s.usualSystems()[:1]
	}
	return distinct(systems)
}

func distinct(systems []System) (kept []System) {
	for _, system := range systems {
		if !slices.ContainsFunc(kept, func(other System) bool { return other.Name == system.Name }) {
			kept = append(kept, system)
		}
	}
	return kept
}

// usualSystems returns the systems to fall back on, ordered by the modules for package managers that the repo has.
func (s *Site) usualSystems() []System {
	has := func(module string) bool {
		return s.env.Module(trace.Untracked, module) != nil || slices.Contains(s.env.Absent, module)
	}
	names := []string{"debian-12", "debian-13", "ubuntu-24.04", "redhat-9"}
	if !has("apt") && (has("yum") || has("epel")) {
		slices.Reverse(names)
	}
	systems := make([]System, len(names))
	for i, name := range names {
		systems[i], _ = SystemNamed(name)
	}
	return systems
}

// SystemNamed is the function of that name, but also knows the repo's own fact sets.
func (s *Site) SystemNamed(name string) (System, bool) {
	for _, folder := range factSetFolders {
		if system, found := FactSet(s.env, s.env.Path(path.Join(folder, name+".json"))); found {
			return system, true
		}
	}
	return SystemNamed(name)
}

// factSetFolders are where onceover and FacterDB keep facts.
var factSetFolders = []string{"spec/factsets", "spec/fixtures/facts", "spec/fixtures/facterdb_facts", "spec/facts"}

// maxFactSets bounds the fact sets that are read. A copy of FacterDB has hundreds.
const maxFactSets = 24

func (s *Site) readFactSets() (systems []System) {
	for _, folder := range factSetFolders {
		names, _ := s.env.Tree.Walk(trace.Untracked, s.env.Path(folder))
		for _, name := range names[:min(len(names), maxFactSets)] {
			if system, ok := FactSet(s.env, name); ok {
				systems = append(systems, system)
			}
		}
	}
	return systems
}

// FactSet reads a file of facts in the repo. It reports false for a file that holds none.
func FactSet(env *environment.Environment, name string) (System, bool) {
	blob, err := env.Tree.Read(trace.Untracked, trace.Bytes, name)
	if err != nil {
		return System{}, false
	}
	document, err := env.Server().Hiera(name).Of(blob)
	if err != nil {
		return System{}, false
	}
	// The output of `puppet facts` has the facts under "values", and FacterDB has them at the top.
	if wrapped := document.Field("values"); wrapped != nil {
		document = wrapped
	}
	facts, isHash := document.Value.(*value.Hash)
	system := System{Name: strings.TrimSuffix(path.Base(name), path.Ext(name)), Facts: facts}
	return system, isHash && system.Family() != ""
}

// systemsInMetadata returns the newest release of each system that a module supports, and then the older ones.
func (s *Site) systemsInMetadata(module *environment.Module) []System {
	if module == nil {
		return nil
	}
	blob, err := s.env.Tree.Read(trace.Untracked, trace.Bytes, module.File("metadata.json"))
	if err != nil {
		return nil
	}
	var metadata struct {
		Support []struct {
			Name     string   `json:"operatingsystem"`
			Releases []string `json:"operatingsystemrelease"`
		} `json:"operatingsystem_support"`
	}
	if json.Unmarshal([]byte(blob.Text), &metadata) != nil {
		return nil
	}
	var newest, older []System
	for _, supported := range metadata.Support {
		d := findDistribution(supported.Name)
		if d == nil {
			continue
		}
		if len(supported.Releases) == 0 {
			newest = append(newest, d.system(""))
		}
		for i, release := range slices.Backward(supported.Releases) {
			system := d.system(d.releaseInMetadata(release))
			if i == len(supported.Releases)-1 {
				newest = append(newest, system)
			} else {
				older = append(older, system)
			}
		}
	}
	return append(newest, older...)
}

// releaseInMetadata returns a release as Facter has it. Metadata has "Server 2022" for Windows, and for Darwin either
// the kernel's version or that of macOS, which is lower than that of any kernel in use.
func (d *distribution) releaseInMetadata(release string) string {
	major, _, _ := strings.Cut(release, ".")
	if number, err := strconv.Atoi(major); err == nil && d.name == "Darwin" && number <= lastNumberedMacOS {
		return darwinRelease(major)
	}
	return strings.TrimPrefix(release, "Server ")
}

// readSystemsOfRepo returns those in the metadata of the environment and of the profile module, and those that
// data files are named after, such as os/Ubuntu/22.04.yaml.
func (s *Site) readSystemsOfRepo() []System {
	systems := s.systemsInMetadata(&environment.Module{Path: s.env.Path(".")})
	for _, name := range []string{"profile", "profiles"} {
		systems = append(systems, s.systemsInMetadata(s.env.Module(trace.Untracked, name))...)
	}
	var named []System
	for _, group := range s.data.ofGroups {
		if system, ok := systemNamedBy(group); ok {
			named = append(named, system)
		}
	}
	// Data files outlive their systems, so the current releases come first.
	slices.SortStableFunc(named, func(a, b System) int { return obsolescence(a) - obsolescence(b) })
	return append(systems, named...)
}

func obsolescence(s System) int {
	d := findDistribution(s.fact("os.name"))
	switch {
	case !slices.Contains(d.releases, s.fact("os.release.major")):
		return 2
	case d.kernel != "linux":
		return 1
	}
	return 0
}

// systemNamedBy returns the system that some variables of the hierarchy describe.
func systemNamedBy(given variables) (System, bool) {
	codename := cmp.Or(given["os.distro.codename"], given["lsbdistcodename"])
	for name, known := range codenames {
		if codename == known {
			return SystemNamed(strings.Replace(name, " ", "-", 1))
		}
	}
	d := findDistribution(cmp.Or(given["os.name"], given["operatingsystem"], given["os.family"], given["osfamily"], given["kernel"]))
	if d == nil {
		return System{}, false
	}
	return d.system(cmp.Or(given["os.release.major"], given["operatingsystemmajrelease"], given["os.release.full"], given["operatingsystemrelease"])), true
}

var wordInCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z]+`) })

// SystemsIn returns the systems that a piece of code names, as in `case $facts['os']['family'] { 'RedHat': ... }`.
// The usual release of each comes first, and then its other releases.
func SystemsIn(code string) []System {
	var usual, others []System
	seen := map[string]bool{}
	for _, word := range wordInCode().FindAllString(code, -1) {
		word = strings.ToLower(word)
		if seen[word] || word == "arch" || word == "el" {
			continue
		}
		seen[word] = true
		if system, ok := systemNamedBy(variables{"lsbdistcodename": word}); ok {
			usual = append(usual, system)
		} else if d := findDistribution(word); d != nil {
			usual = append(usual, d.system(""))
			for _, release := range d.releases[1:] {
				others = append(others, d.system(release))
			}
		}
	}
	return distinct(append(usual, others...))
}

// OtherSystems returns one system of each family that Puppet commonly runs on.
func OtherSystems() (systems []System) {
	for _, name := range []string{"debian", "redhat", "ubuntu", "windows", "sles", "darwin"} {
		system, _ := SystemNamed(name)
		systems = append(systems, system)
	}
	return systems
}
