// Package setup leads a repo from a first run to an exact answer. It proposes a settings file, and lists
// what a check would still be uncertain about, each with the setting or the flag that settles it.
package setup

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"puppet-impact/analyzers/style"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/layout"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
)

// A sample of this many nodes shows what a fleet lacks.
const sampleSize = 100

// sampleOf returns names from all over a sorted list, since neighbours tend to have the same role.
func sampleOf(names []string) (sample []string) {
	for group := range slices.Chunk(names, max(1, (len(names)+sampleSize-1)/sampleSize)) {
		sample = append(sample, group[0])
	}
	return sample
}

// Propose returns the local path and the text of a first settings file. It states what the flags and the
// facts say. A guess is only a comment, since a setting would confirm it.
func Propose(ctx context.Context, w *project.Workspace) (local, text string, err error) {
	stated, _ := sortFlags(w)
	found := w.Head.Layout
	options := w.Options()
	isRootGuessed := slices.ContainsFunc(found.Guesses, func(g layout.Guess) bool { return g.Setting.Key == "environment_dir" })
	if root := found.Config.Root; root != w.SettingsDir() && found.HasEnvironment() && !isRootGuessed {
		stated = append(stated, value.Setting{Key: "environment_dir", Value: settings.SpellPath(w.SettingsDir(), root)})
	}
	var nodes fleet.Source
	if options.Facts == "" && options.PuppetDB == nil {
		var dir string
		if dir, nodes = factsFolder(ctx, w); nodes != nil {
			stated = append(stated, value.Setting{Key: "facts", Value: settings.SpellPath(w.SettingsDir(), dir)})
		}
	} else if nodes, err = w.Fleet(ctx); err != nil {
		return "", "", err
	}
	version, err := versionLines(ctx, options.PuppetVersion, nodes)
	if err != nil {
		return "", "", err
	}
	lines := []string{"# Settings of puppet-impact. Paths are relative to this file.", fmt.Sprintf("version: %d", settings.Version)}
	lines = slices.Concat(lines, version, settings.Lines(stated...))
	if usesPuppetLint(w) {
		lines = append(lines, "", "# The checks of puppet-lint, as this repo configures them.", "rules:", "  style/*: warning")
	}
	for _, guess := range found.Guesses {
		lines = append(lines, "", "# A guess: "+strings.Join(strings.Fields(guess.What), " ")+".", "# If the server has it so, uncomment this. Until then no level is lowered.")
		for _, line := range settings.Lines(guess.Setting) {
			lines = append(lines, "# "+line)
		}
	}
	if nodes == nil {
		lines = append(lines, "", "# A folder with a CERTNAME.json for each node, as `puppet facts show` writes it.", "# facts: facts")
	}
	return filepath.Join(w.Dir, w.SettingsDir(), settings.FileName), strings.Join(lines, "\n") + "\n", nil
}

// versionLines state the version of the flag, or else that of the newest agent, which no server is older than.
// nodes is nil if there are no facts.
func versionLines(ctx context.Context, ofFlag settings.PuppetVersion, nodes fleet.Source) ([]string, error) {
	if ofFlag.Major != 0 {
		return []string{"puppet_version: " + ofFlag.String()}, nil
	}
	unknown := []string{"# puppet_version: 8"}
	if nodes == nil {
		return unknown, nil
	}
	major, err := newestAgent(ctx, nodes)
	if major == 0 || err != nil {
		return unknown, err
	}
	return []string{fmt.Sprintf("puppet_version: %d # as on the newest agent; correct it if the server is newer", major)}, nil
}

// newestAgent returns 7 or 8, or 0 if the facts do not say.
func newestAgent(ctx context.Context, nodes fleet.Source) (major int, _ error) {
	for _, name := range sampleOf(nodes.Names()) {
		node, err := nodes.Load(ctx, name)
		if err != nil {
			return 0, err
		}
		if agent := fleet.AgentVersion(node); agent > 0 {
			major = min(max(major, agent, 7), 8)
		}
	}
	return major, nil
}

// factsFolder returns a usual folder of the repo that holds the facts of agents, and its nodes, or nil.
func factsFolder(ctx context.Context, w *project.Workspace) (string, fleet.Source) {
	for _, name := range []string{"facts", "spec/facts", "spec/fixtures/facts"} {
		dir := w.Head.Environment.Path(name)
		folder, err := fs.Sub(gitfs.Folder(w.Dir), dir)
		if err != nil {
			continue
		}
		source, err := fleet.FromFolder(folder, dir)
		if err != nil {
			continue
		}
		// A folder of that name may hold external facts, or samples of systems, and no nodes.
		if node, err := source.Load(ctx, source.Names()[0]); err == nil && (node.Facts.Field("os") != nil || node.Facts.Field("kernel") != nil) {
			return dir, source
		}
	}
	return "", nil
}

func usesPuppetLint(w *project.Workspace) bool {
	return slices.ContainsFunc([]string{w.Head.Layout.Config.Root, "."}, func(dir string) bool {
		return style.Configured(func(name string) (string, error) {
			blob, err := w.Head.Environment.Tree.Read(trace.Untracked, trace.Bytes, path.Join(dir, name))
			if err != nil {
				return "", err
			}
			return blob.Text, nil
		})
	})
}

// flagSorter divides the flags of a run into those that a setting can state, and the rest.
type flagSorter struct {
	w      *project.Workspace
	stated []value.Setting
	rest   []string
}

// sortFlags returns the settings that say what the flags do, and the flags that no setting may replace
// because they lead out of the repo, run a program or name a key.
func sortFlags(w *project.Workspace) (stated []value.Setting, rest []string) {
	s := flagSorter{w: w}
	o := w.Options()
	if o.Environment != "" {
		s.stated = append(s.stated, value.Setting{Key: "environment", Value: settings.Scalar(o.Environment)})
	}
	s.path("--global-hiera", "", o.GlobalHiera, value.Setting{Key: "global_hiera"})
	s.path("--facts", "", o.Facts, value.Setting{Key: "facts"})
	if info, err := os.Stat(w.Local(o.ENC)); err == nil && info.IsDir() {
		s.path("--enc", "", o.ENC, value.Setting{Key: "enc_answers"})
	} else {
		s.keep("--enc", o.ENC)
	}
	s.modulePath(o.ModulePath)
	for _, pair := range o.PathMap {
		from, to, _ := strings.Cut(pair, "=")
		s.path("--path-map", from+"=", to, value.Setting{Section: "path_map", Key: from})
	}
	for _, pair := range o.FileMounts {
		name, dir, _ := strings.Cut(pair, "=")
		s.path("--file-mount", name+"=", dir, value.Setting{Section: "file_mounts", Key: name})
	}
	s.keep("--eyaml-key", o.EyamlKey)
	for _, override := range o.FactOverrides {
		// The value may be a secret.
		name, _, _ := strings.Cut(override, "=")
		s.keep("--fact", name+"=VALUE")
	}
	if o.PuppetDB != nil {
		s.keep("--puppetdb", "URL")
	}
	return s.stated, s.rest
}

func (s *flagSorter) keep(flag, argument string) {
	if argument == "" {
		return
	}
	if strings.ContainsAny(argument, " \t'\"$&|;<>()*?`") {
		argument = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
	}
	s.rest = append(s.rest, flag+" "+argument)
}

// spell returns a path as a setting has it, or "" if a setting would not lead to the same files.
func (s *flagSorter) spell(given string, mayBeUntracked bool) string {
	name := s.w.Path(given)
	info, err := os.Lstat(s.w.Local(given))
	if err != nil || info.Mode()&fs.ModeSymlink != 0 || !files.InRepo(name) || !mayBeUntracked && !s.w.Committed(name) {
		return ""
	}
	return settings.SpellPath(s.w.SettingsDir(), name)
}

// path sorts a flag whose argument is prefix and then a path.
func (s *flagSorter) path(flag, prefix, given string, setting value.Setting) {
	if given == "" {
		return
	}
	setting.Value = s.spell(given, flag == "--facts" || flag == "--enc")
	if setting.Value == "" {
		s.keep(flag, prefix+given)
		return
	}
	s.stated = append(s.stated, setting)
}

func (s *flagSorter) modulePath(given string) {
	var inside, outside []string
	for _, dir := range filepath.SplitList(given) {
		if spelled := s.spell(dir, true); spelled != "" {
			inside = append(inside, spelled)
		} else {
			outside = append(outside, dir)
		}
	}
	if len(inside) > 0 {
		s.stated = append(s.stated, value.Setting{Key: "basemodulepath", Value: "[" + strings.Join(inside, ", ") + "]"})
	}
	s.keep("--modulepath", strings.Join(outside, string(filepath.ListSeparator)))
}
