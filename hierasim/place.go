package hierasim

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/names"
)

// Reach is whose data a location holds, from the narrowest to the widest.
type Reach uint8

// The reaches.
const (
	// OneNode is a location with the certname, the fqdn or the hostname in it.
	OneNode Reach = iota + 1
	// Group is one with other variables.
	Group
	// Everyone is one without variables, or with only the environment's name.
	Everyone
)

// Placement is the part that a file has in a hierarchy.
type Placement struct {
	Layer  Layer
	Config *Config
	Level  *Level
	// Location is the one of the level that can name the file.
	Location Template
	Reach    Reach
	// Rank orders the locations of one layer, from 0 for the highest priority.
	Rank int
	// Loose says that the location names the file only if a variable holds a slash.
	Loose bool
}

// Place returns the widest location of the global or the environment layer that can name a file,
// going by the configurations alone. The file need not exist.
func (d *Data) Place(name string) (Placement, bool) {
	return place(d.sitePatterns(), name)
}

func (d *Data) sitePatterns() []pattern {
	return slices.Concat(d.patterns(d.layerNamed(GlobalLayer, "")), d.patterns(d.layerNamed(EnvironmentLayer, "")))
}

// PlaceInModule is Place for the hierarchies of a module.
func (d *Data) PlaceInModule(module, name string) (Placement, bool) {
	return place(d.patterns(d.layerNamed(ModuleLayer, module)), name)
}

// Datadirs returns where the datadirs of a layer really are, each up to its first variable.
// module is for ModuleLayer.
func (d *Data) Datadirs(layer Layer, module string) (dirs []string) {
	for _, p := range d.patterns(d.layerNamed(layer, module)) {
		dirs = append(dirs, p.datadir)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Paths returns the locations of the global or the environment layer that are single files, with their
// variables not yet filled in.
func (d *Data) Paths(layer Layer) (paths []string) {
	l := d.layerNamed(layer, "")
	for _, p := range d.patterns(l) {
		base, datadir := d.datadirOf(trace.Untracked, l, p.Level)
		if p.Level.Locator == Paths {
			paths = append(paths, join(join(base, datadir.Text), p.Level.withExtension(p.Location.Text)))
		}
	}
	return paths
}

// InEnvironment fills in the variables of a text that stand for the environment's name.
func InEnvironment(text, name string) string {
	for token := range Tokens(text) {
		if name != "" && token.IsVariable() && namesEnvironment(token.Argument) {
			return text[:token.Start] + name + InEnvironment(text[token.End:], name)
		}
	}
	return text
}

// pattern is a location as globs: narrow takes no variable to hold a slash, and wide does.
type pattern struct {
	Placement
	datadir      string
	dir          string
	narrow, wide string
}

// glob returns the whole glob for narrow or wide.
func (p pattern) glob(rest string) string { return path.Join(widen(p.dir, false, ""), rest) }

// matches reports whether narrow or wide matches a file.
func (p pattern) matches(rest, name string) bool {
	relative, below := files.Below(name, p.dir)
	return below && doublestar.MatchUnvalidated(rest, relative)
}

// beats reports whether the pattern says more about a file than another placement that fits too: it is wider or,
// as common.yaml beside %{environment}.yaml, is as wide and names the file outright.
func (p pattern) beats(other Placement) bool {
	if p.Reach != other.Reach {
		return p.Reach > other.Reach
	}
	return len(variablesOf(p.Location.Text)) == 0 && len(variablesOf(other.Location.Text)) > 0
}

func place(patterns []pattern, name string) (best Placement, ok bool) {
	for _, isWide := range []bool{false, true} {
		for _, p := range patterns {
			glob := p.narrow
			if isWide {
				glob = p.wide
			}
			if p.beats(best) && p.matches(glob, name) {
				best = p.Placement
				best.Loose = isWide
			}
		}
		if best.Reach != 0 {
			return best, true
		}
	}
	return best, false
}

func (d *Data) patterns(l *layer) []pattern {
	return d.placements.Get(trace.Untracked, l, func(*trace.Set) (patterns []pattern) {
		if l.config == nil {
			return nil
		}
		for _, level := range slices.Concat(l.config.Levels, l.config.Defaults, l.config.Plans) {
			if level.Locator == URIs {
				continue
			}
			base, datadir := d.datadirOf(trace.Untracked, l, level)
			root := join(base, withHoles(InEnvironment(datadir.Text, d.layout.Environment)))
			realRoot, _ := d.resolveStatic(root+"/", false)
			for _, location := range level.Locations {
				isGlob := level.Locator == Globs
				dir, rest := d.resolveStatic(join(root, level.withExtension(withHoles(location.Text))), isGlob)
				p := pattern{
					Placement: Placement{l.layer, l.config, level, location, level.reach(location), len(patterns), false},
					datadir:   realRoot, dir: dir, narrow: widen(rest, isGlob, anyName), wide: widen(rest, isGlob, anyPath),
				}
				if p.Reach == Everyone {
					// A backend of the site's own may take a bare name for that of a file, or of a folder of files.
					if level.IsCustom() && path.Ext(rest) == "" {
						p.narrow += "{,.yaml,/**}"
					}
					// The name of an environment holds no slash.
					p.wide = p.narrow
				}
				patterns = append(patterns, p)
			}
		}
		return patterns
	})
}

// resolveStatic splits a path before the first segment that varies, and follows mounts and symlinks up to there.
func (d *Data) resolveStatic(name string, isGlob bool) (dir, rest string) {
	varying := hole
	if isGlob {
		varying += globSyntax
	}
	end := strings.IndexAny(name, varying)
	if end < 0 {
		end = len(name)
	}
	slash := strings.LastIndexByte(name[:end], '/')
	dir, _ = d.tree.Resolve(trace.Untracked, path.Clean(name[:slash+1])) // what is outside keeps its name
	return dir, name[slash+1:]
}

func withHoles(template string) string {
	var out strings.Builder
	at := 0
	for token := range Tokens(template) {
		out.WriteString(template[at:token.Start])
		at = token.End
		if token.Argument != "" {
			out.WriteString(hole)
		}
	}
	return out.String() + template[at:]
}

// variablesAt returns the variables that decide which files one of the level's locations names.
func (l *Level) variablesAt(location Template) []string {
	variables := append(variablesOf(location.Text), variablesOf(l.Datadir.Text)...)
	if l.Locator == MappedPaths {
		variables = append(variables, l.Mapped.Text)
	}
	return variables
}

func (l *Level) reach(location Template) Reach {
	names := append(variablesOf(location.Text), variablesOf(l.Datadir.Text)...)
	switch {
	case slices.ContainsFunc(names, namesNode):
		return OneNode
	case slices.ContainsFunc(names, func(name string) bool { return !namesEnvironment(name) }):
		return Group
	}
	return Everyone
}

// factName drops what may stand before the name of a fact or a variable of the top scope.
func factName(variable string) string {
	return strings.TrimPrefix(names.Relative(variable), "facts.")
}

func namesNode(variable string) bool {
	switch factName(variable) {
	case "trusted.certname", "trusted.hostname", "clientcert", "certname", "fqdn", "hostname", "networking.fqdn", "networking.hostname":
		return true
	}
	return false
}

func namesEnvironment(variable string) bool {
	name := names.Relative(variable)
	return name == "environment" || name == "server_facts.environment"
}
