package gitfs

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	format "github.com/go-git/go-git/v5/plumbing/format/config"
)

// config is the part of git's configuration that decides how files are read.
type config struct {
	autoCRLF       bool
	ignoreModes    bool
	ignoreCase     bool
	partial        bool
	excludesFile   string
	attributesFile string
	// cleanFilters names the filters for which the user has configured a program.
	cleanFilters []string
}

// setting is one entry of git's configuration. Its key is spelled as `git config --list` does.
type setting struct{ key, value string }

// Extensions that leave refs and objects where go-git finds them.
var harmlessExtensions = []string{"noop", "noop-v1", "partialclone", "preciousobjects", "worktreeconfig", "relativeworktrees"}

// readConfig decodes the files with go-git, which starts no process. It asks git where go-git cannot read
// one, or where settings come from elsewhere, since go-git follows no includes.
func readConfig(gitDir, commonDir string, getenv Getenv) (config, error) {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	userDir := filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	own := filepath.Join(commonDir, "config")
	var settings []setting
	var ownErr error
	needsGit := getenv("GIT_CONFIG_COUNT") != "" || getenv("GIT_CONFIG_PARAMETERS") != ""
	for _, name := range append(outerConfigs(home, userDir, getenv), own, filepath.Join(gitDir, "config.worktree")) {
		found, err := decodeConfigFile(name)
		settings = append(settings, found...)
		needsGit = needsGit || err != nil || slices.ContainsFunc(found, isInclude)
		if name == own {
			ownErr = err
		}
	}
	if needsGit {
		listed, err := listConfig(gitDir, getenv)
		switch {
		case err == nil:
			settings = listed
		// The other files hold only preferences, while the repo's own says whether it can be read at all.
		case ownErr != nil:
			return config{}, fmt.Errorf("%s cannot be read: %w; install git, or fix the file with `git config --edit`", own, ownErr)
		}
	}
	result := config{excludesFile: filepath.Join(userDir, "ignore"), attributesFile: filepath.Join(userDir, "attributes")}
	for _, s := range settings {
		if err := checkExtension(s); err != nil {
			return config{}, err
		}
		result.apply(s, home)
	}
	return result, nil
}

func isInclude(s setting) bool {
	return s.key == "include.path" || strings.HasPrefix(s.key, "includeif.")
}

func outerConfigs(home, userDir string, getenv Getenv) (names []string) {
	if getenv("GIT_CONFIG_NOSYSTEM") == "" {
		system := "/etc/gitconfig"
		if programs := getenv("ProgramFiles"); programs != "" {
			system = filepath.Join(programs, "Git", "etc", "gitconfig")
		}
		names = append(names, cmp.Or(getenv("GIT_CONFIG_SYSTEM"), system))
	}
	if global := getenv("GIT_CONFIG_GLOBAL"); global != "" || home == "" {
		return append(names, global)
	}
	return append(names, filepath.Join(userDir, "config"), filepath.Join(home, ".gitconfig"))
}

func decodeConfigFile(name string) ([]setting, error) {
	text, err := readOptional(name)
	if err != nil {
		return nil, err
	}
	return decodeConfig(text)
}

// decodeConfig returns the settings before the error, if there is one.
func decodeConfig(text string) (settings []setting, err error) {
	decoded := format.New()
	err = format.NewDecoder(strings.NewReader(text)).Decode(decoded)
	add := func(prefix string, options format.Options) {
		for _, option := range options {
			settings = append(settings, setting{prefix + "." + strings.ToLower(option.Key), option.Value})
		}
	}
	for _, section := range decoded.Sections {
		name := strings.ToLower(section.Name)
		add(name, section.Options)
		for _, subsection := range section.Subsections {
			add(name+"."+subsection.Name, subsection.Options)
		}
	}
	return settings, err
}

func listConfig(gitDir string, getenv Getenv) (settings []setting, err error) {
	output, err := Command(context.Background(), gitDir, getenv, "--git-dir", gitDir, "config", "--list", "--null").Output()
	for entry := range strings.SplitSeq(string(output), "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		settings = append(settings, setting{key, value})
	}
	return settings, err
}

// subsection returns NAME if the key is SECTION.NAME.OPTION.
func (s setting) subsection(section, option string) (string, bool) {
	rest, inSection := strings.CutPrefix(s.key, section+".")
	name, isOption := strings.CutSuffix(rest, "."+option)
	return name, inSection && isOption
}

func (c *config) apply(s setting, home string) {
	isOff := slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(s.value))
	file := s.value
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		file = filepath.Join(home, rest)
	}
	switch s.key {
	case "core.autocrlf":
		c.autoCRLF = !isOff
	case "core.filemode":
		c.ignoreModes = isOff
	case "core.ignorecase":
		c.ignoreCase = !isOff
	case "core.excludesfile":
		c.excludesFile = file
	case "core.attributesfile":
		c.attributesFile = file
	}
	if _, ok := s.subsection("remote", "promisor"); ok {
		c.partial = true
	}
	for _, option := range []string{"clean", "process"} {
		if name, ok := s.subsection("filter", option); ok {
			c.cleanFilters = append(c.cleanFilters, name)
		}
	}
}

func checkExtension(s setting) error {
	name, isExtension := strings.CutPrefix(s.key, "extensions.")
	switch {
	case !isExtension, slices.Contains(harmlessExtensions, name), name == "objectformat" && s.value == "sha1", name == "refstorage" && s.value == "files":
		return nil
	case name == "objectformat":
		return fmt.Errorf("this repository names its objects by %s, and only SHA-1 can be read; make a copy with "+
			"`git init --object-format=sha1 COPY && git fast-export --all | git -C COPY fast-import`", s.value)
	case name == "refstorage":
		return fmt.Errorf("this repository keeps its refs as %s, which cannot be read; run `git refs migrate --ref-format=files`", s.value)
	}
	return fmt.Errorf("this repository needs the git extension %s, which cannot be read; work in a fresh `git clone` of it", name)
}
