package hiera

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var unreachable = analyzers.New(analyzers.Doc{
	ID:       "hiera/unreachable-file",
	Severity: rules.Warning,
	Summary:  "No level of the hierarchy can name a file in the datadir",
	Why: `Whatever the facts are, Hiera never opens the file, so its keys do nothing. The usual causes are .yml for .yaml,
a misspelt folder, and a level that was removed.`,
	Quiet: "A file that a symlink, the code or another hiera.yaml names, a file with no keys, an example, and layers with a backend function that may read it.",
	Bad: `
-- data/os/Debian.yml --
ntp::servers: [ntp.example.com]`,
	Good: `
-- data/os/Debian.yml --
# Moved to Debian.yaml.
-- data/os/Debian.yaml --
ntp::servers: [ntp.example.com]`,
}, func(pass *analyzers.Pass) {
	findings := map[trace.Input][]analyzers.Finding{}
	for _, l := range inScope.Of(pass).layers {
		if l.Config == nil || slices.ContainsFunc(l.Config.Levels, mayReadAnyFile) {
			continue
		}
		dirs := slices.DeleteFunc(pass.Hiera().Datadirs(l.Name, l.Module), func(dir string) bool {
			_, holdsConfig := files.Below(l.Config.Path, dir)
			return holdsConfig
		})
		if strays := straysIn(pass.Repo, dirs); len(strays) > 0 {
			used := otherwiseUsed(pass.Repo, dirs, strays)
			for _, name := range slices.DeleteFunc(strays, func(name string) bool { return used[name] }) {
				findings[trace.Input{Kind: trace.Bytes, Path: name}] = []analyzers.Finding{{
					At: pass.AtLine(name, 1, 1), Key: path.Base(name), Group: path.Dir(name) + path.Ext(name),
					Remedy:  renameAdvice(pass.Repo, name),
					Message: "no level of " + l.Config.Path + " can name this file, so its keys do nothing",
				}}
			}
		}
	}
	analyzers.UnlessRead(pass, findings, pass.Report)
}, inScope)

func mayReadAnyFile(level *hierasim.Level) bool {
	return level.IsCustom() && level.Locator != hierasim.URIs && level.Function != "hocon_data"
}

func straysIn(repo *analyzers.Repo, dirs []string) (names []string) {
	for _, name := range repo.Files("") {
		inDatadir := func(dir string) bool { _, ok := files.Below(name, dir); return ok }
		if !index.HasDataExtension(name) || !slices.ContainsFunc(dirs, inDatadir) || path.Base(name)[0] == '.' || path.Base(name) == hierasim.ConfigName || repo.DataFile(name) != nil || index.IsSample(name) {
			continue
		}
		if root := loadStray(repo, name); root == nil || len(root.Pairs) > 0 {
			names = append(names, name)
		}
	}
	return names
}

// loadStray returns nil for a file that does not load.
func loadStray(repo *analyzers.Repo, name string) *datafile.Node {
	root, _ := repo.Env.Server().Hiera(name).Load(repo.Env.Tree, trace.Untracked, name)
	return root
}

// otherwiseUsed finds the strays that a symlink in the datadirs leads to, that the code names, or that
// another hiera.yaml does, such as one for tests.
func otherwiseUsed(repo *analyzers.Repo, dirs, strays []string) map[string]bool {
	targets := linkTargets(repo, dirs)
	code := pathsInCode(repo)
	configs := otherConfigs(repo)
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

func linkTargets(repo *analyzers.Repo, dirs []string) (targets []string) {
	for _, dir := range dirs {
		entries, _ := repo.Env.Tree.List(trace.Untracked, dir) // a datadir need not exist
		for _, e := range entries {
			name := path.Join(dir, e.Name)
			if e.IsLink {
				target, _ := repo.Env.Tree.Resolve(trace.Untracked, name) // a link out of the repo leads to no stray
				targets = append(targets, target)
			} else if e.IsDir {
				targets = append(targets, linkTargets(repo, []string{name})...)
			}
		}
	}
	return targets
}

// pathsInCode returns the lines of code that have a slash.
func pathsInCode(repo *analyzers.Repo) string {
	var text strings.Builder
	for _, name := range repo.AllFiles() {
		if !isCode(name) {
			continue
		}
		for line := range strings.Lines(repo.Text(name)) {
			if strings.Contains(line, "/") && !strings.HasPrefix(strings.TrimSpace(line), "#") {
				text.WriteString(line)
			}
		}
	}
	return text.String()
}

// otherConfigs returns the text of the files that look like a hiera.yaml but belong to no layer.
func otherConfigs(repo *analyzers.Repo) string {
	text := repo.Text(repo.Env.Path("spec/fixtures/" + hierasim.ConfigName))
	for _, name := range repo.AllFiles() {
		_, inModule := repo.ModuleOf(name)
		isLayer := func(l *index.Layer) bool { return l.Config != nil && l.Config.Path == name }
		if index.HasDataExtension(name) && strings.HasPrefix(path.Base(name), "hiera") && inModule != hierasim.ConfigName && !slices.ContainsFunc(repo.SiteLayers(), isLayer) {
			text += repo.Text(name)
		}
	}
	return text
}

func renameAdvice(repo *analyzers.Repo, name string) string {
	for _, extension := range []string{".yaml", ".eyaml", ".json", ".yml"} {
		if other := strings.TrimSuffix(name, path.Ext(name)) + extension; repo.DataFile(other) != nil {
			return "rename it to " + path.Base(other)
		}
	}
	return "move it to where a level looks, add a level for it, or delete it"
}
