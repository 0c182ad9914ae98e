package environment

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
)

// ConfError is an error in environment.conf, for which a server refuses the whole environment.
type ConfError struct {
	Path    string
	Line    int
	Message string
}

func (e *ConfError) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message) }

// layout is what environment.conf decides. After an error it holds the defaults.
type layout struct {
	modulePath    []string
	manifest      string
	configVersion string
	err           error
}

type setting struct {
	text string
	line int
}

var (
	sectionLine  = regexp.MustCompile(`^\[(\w+)\]$`)
	settingLine  = regexp.MustCompile(`^(\w+)\s*=\s*["']?(.*?)["']?$`)
	confVariable = regexp.MustCompile(`\$(\w+)|\$\{(\w+)\}`)
)

func (e *Environment) layoutOf(reads *trace.Set) *layout {
	return e.layout.Get(reads, struct{}{}, func(reads *trace.Set) *layout {
		conf, err := e.readConf(reads)
		result, invalid := e.newLayout(reads, conf)
		if invalid != nil {
			result, _ = e.newLayout(reads, nil)
		}
		result.err = errors.Join(err, invalid)
		return result
	})
}

func (e *Environment) readConf(reads *trace.Set) (map[string]setting, error) {
	blob, err := e.Tree.Read(reads, trace.Document, e.ConfPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseConf(e.ConfPath(), blob.Text)
}

// parseConf returns the settings of the main section. Of two with one name, the first counts.
func parseConf(name, text string) (map[string]setting, error) {
	if strings.HasPrefix(text, "\ufeff") {
		return nil, &ConfError{name, 1, "Puppet cannot read a byte order mark here; save the file as UTF-8 without one"}
	}
	conf := map[string]setting{}
	section := "main"
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if header := sectionLine.FindStringSubmatch(line); header != nil {
			section = header[1]
			continue
		}
		pair := settingLine.FindStringSubmatch(line)
		if pair == nil {
			return nil, &ConfError{name, i + 1, "Puppet cannot read this line; write it as name = value, or start it with #"}
		}
		if _, repeated := conf[pair[1]]; section == "main" && !repeated {
			conf[pair[1]] = setting{strings.TrimSpace(pair[2]), i + 1}
		}
	}
	return conf, nil
}

func (e *Environment) newLayout(reads *trace.Set, conf map[string]setting) (*layout, error) {
	get := func(name, fallback string) setting {
		if given, ok := conf[name]; ok {
			return given
		}
		return setting{text: fallback}
	}
	manifest, err := e.interpolate(get("manifest", "manifests"))
	if err != nil {
		return nil, err
	}
	result := &layout{manifest: e.Path(manifest), configVersion: conf["config_version"].text}
	modulePath := get("modulepath", "modules:$basemodulepath")
	for entry := range strings.SplitSeq(modulePath.text, ":") {
		switch entry {
		case "":
		case "$basemodulepath", "${basemodulepath}":
			result.modulePath = append(result.modulePath, e.BaseModulePath...)
		default:
			dir, err := e.interpolate(setting{entry, modulePath.line})
			if err != nil {
				return nil, err
			}
			result.modulePath = append(result.modulePath, e.glob(reads, e.Path(dir))...)
		}
	}
	return result, nil
}

func (e *Environment) interpolate(s setting) (text string, err error) {
	known := map[string]string{
		"environment":     e.Name,
		"codedir":         ServerCodeDir,
		"confdir":         ServerConfDir,
		"environmentpath": ServerCodeDir + "/environments",
		"vardir":          "/opt/puppetlabs/server/data/puppetserver",
		"vendormoduledir": "/opt/puppetlabs/puppet/vendor_modules",
	}
	text = confVariable.ReplaceAllStringFunc(s.text, func(variable string) string {
		replacement, ok := known[strings.Trim(variable, "${}")]
		if !ok {
			err = &ConfError{e.ConfPath(), s.line, variable + " is not a setting that can be used here; write the path out"}
		}
		return replacement
	})
	return text, err
}

// glob expands the wildcards in a folder of the module path.
func (e *Environment) glob(reads *trace.Set, pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	base, rest := doublestar.SplitPattern(pattern)
	var found []string
	for _, dir := range e.dirsBelow(reads, base, rest) {
		if below, _ := files.Below(dir, base); doublestar.MatchUnvalidated(rest, below) {
			found = append(found, dir)
		}
	}
	return found
}

// dirsBelow returns the visible folders that lie deep enough below dir for pattern to match them.
func (e *Environment) dirsBelow(reads *trace.Set, dir, pattern string) []string {
	first, rest, deeper := strings.Cut(pattern, "/")
	entries, _ := e.Tree.List(reads, dir)
	var found []string
	for _, entry := range entries {
		if !entry.IsDir || entry.Name[0] == '.' {
			continue
		}
		name := path.Join(dir, entry.Name)
		found = append(found, name)
		switch {
		case first == "**" && deeper && !entry.IsLink:
			found = append(found, e.dirsBelow(reads, name, pattern)...)
		case deeper && doublestar.MatchUnvalidated(first, entry.Name):
			found = append(found, e.dirsBelow(reads, name, rest)...)
		}
	}
	return found
}
