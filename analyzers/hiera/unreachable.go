package hiera

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/rules"
)

var unreachable = analyzers.New(analyzers.Doc{
	ID:       "hiera/unreachable-file",
	Severity: rules.Warning,
	Summary:  "No level of the hierarchy can name a file in the datadir",
	Why: `Whatever the facts are, Hiera never opens the file, so its keys do nothing. The usual causes are .yml for .yaml,
a misspelt folder, and a level that was removed.`,
	Quiet: "A file that a symlink, the code or another hiera.yaml names, a file with no keys, and layers with a backend function that may read it.",
	Bad: `
-- data/os/Debian.yml --
ntp::servers: [ntp.example.com]`,
	Good: `
-- data/os/Debian.yml --
# Moved to Debian.yaml.
-- data/os/Debian.yaml --
ntp::servers: [ntp.example.com]`,
}, func(pass *analyzers.Pass) {
	c := shared.Of(pass)
	findings := map[trace.Input][]analyzers.Finding{}
	for _, l := range c.layers {
		if l.config == nil || slices.ContainsFunc(l.config.Levels, mayReadAnyFile) {
			continue
		}
		dirs := slices.DeleteFunc(c.data.Datadirs(l.name, l.module), func(dir string) bool {
			_, holdsConfig := files.Below(l.config.Path, dir)
			return holdsConfig
		})
		if strays := c.strays(dirs); len(strays) > 0 {
			used := c.otherwiseUsed(dirs, strays)
			for _, name := range slices.DeleteFunc(strays, func(name string) bool { return used[name] }) {
				findings[trace.Input{Kind: trace.Bytes, Path: name}] = []analyzers.Finding{{
					At: pass.AtLine(name, 1, 1), Key: path.Base(name), Remedy: c.renameAdvice(name),
					Message: "no level of " + l.config.Path + " can name this file, so its keys do nothing",
				}}
			}
		}
	}
	reportUnless(pass, findings)
}, shared)

func mayReadAnyFile(level *hierasim.Level) bool {
	return level.Parser() == nil && level.Locator != hierasim.URIs && level.Function != "hocon_data"
}

func (c *corpus) strays(dirs []string) (names []string) {
	for _, name := range c.Files("") {
		inDatadir := func(dir string) bool { _, ok := files.Below(name, dir); return ok }
		if !index.HasDataExtension(name) || !slices.ContainsFunc(dirs, inDatadir) || path.Base(name)[0] == '.' || path.Base(name) == hierasim.ConfigName || c.file(name) != nil {
			continue
		}
		if root := c.load(&dataFile{path: name}).root; root == nil || len(root.Pairs) > 0 {
			names = append(names, name)
		}
	}
	return names
}

// otherwiseUsed finds the strays that a symlink in the datadirs leads to, that the code names, or that
// another hiera.yaml does, such as one for tests.
func (c *corpus) otherwiseUsed(dirs, strays []string) map[string]bool {
	targets := c.linkTargets(dirs)
	code := c.pathsInCode()
	configs := c.otherConfigs()
	used := map[string]bool{}
	for _, name := range strays {
		folder := path.Base(path.Dir(name))
		used[name] = strings.Contains(code, folder+"/"+path.Base(name)) || strings.Contains(code, path.Base(path.Dir(path.Dir(name)))+"/"+folder+"/") ||
			slices.ContainsFunc(targets, func(target string) bool { _, ok := files.Below(name, target); return ok }) ||
			slices.ContainsFunc(dirs, func(dir string) bool {
				rest, ok := files.Below(name, dir)
				first, _, _ := strings.Cut(rest, "/")
				return ok && strings.Contains(configs, first)
			})
	}
	return used
}

func (c *corpus) linkTargets(dirs []string) (targets []string) {
	for _, dir := range dirs {
		entries, _ := c.Env.Tree.List(trace.Untracked, dir) // a datadir need not exist
		for _, e := range entries {
			name := path.Join(dir, e.Name)
			if e.IsLink {
				target, _ := c.Env.Tree.Resolve(trace.Untracked, name) // a link out of the repo leads to no stray
				targets = append(targets, target)
			} else if e.IsDir {
				targets = append(targets, c.linkTargets([]string{name})...)
			}
		}
	}
	return targets
}

// pathsInCode returns the lines of code that have a slash.
func (c *corpus) pathsInCode() string {
	var text strings.Builder
	for _, name := range c.AllFiles() {
		if !isCode(name) {
			continue
		}
		for line := range strings.Lines(c.Text(name)) {
			if strings.Contains(line, "/") && !strings.HasPrefix(strings.TrimSpace(line), "#") {
				text.WriteString(line)
			}
		}
	}
	return text.String()
}

// otherConfigs returns the text of the files that look like a hiera.yaml but belong to no layer.
func (c *corpus) otherConfigs() string {
	text := c.Text(c.Env.Path("spec/fixtures/" + hierasim.ConfigName))
	for _, name := range c.AllFiles() {
		isLayer := func(l *layer) bool { return l.config != nil && l.config.Path == name }
		if index.HasDataExtension(name) && strings.HasPrefix(path.Base(name), "hiera") && !slices.ContainsFunc(c.layers, isLayer) {
			text += c.Text(name)
		}
	}
	return text
}

func (c *corpus) renameAdvice(name string) string {
	for _, extension := range []string{".yaml", ".eyaml", ".json", ".yml"} {
		if other := strings.TrimSuffix(name, path.Ext(name)) + extension; c.file(other) != nil {
			return "rename it to " + path.Base(other)
		}
	}
	return "move it to where a level looks, add a level for it, or delete it"
}
