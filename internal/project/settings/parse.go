package settings

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

// Error is a fault in the settings file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Parse reads the settings file that lies at a path of the repo.
func Parse(file, text string) (*Settings, error) {
	document, err := datafile.ParseYAML(file, text, datafile.Options{MarkSecrets: true})
	if err != nil {
		return nil, fmt.Errorf("%w; mend the YAML", err)
	}
	r := settingsReader{Settings: &Settings{File: file}}
	// A newer format is told apart first, since its keys may be unknown here.
	if version := document.Field("version"); version != nil && version.Text != strconv.Itoa(Version) {
		r.fail(version, "this program reads version %d of the settings; write that, or upgrade puppet-impact", Version)
	}
	r.fields(document, fields{
		"version":         func(*datafile.Node) {},
		"puppet_version":  r.puppetVersion,
		"environment":     func(n *datafile.Node) { r.Environment = r.text(n) },
		"environment_dir": func(n *datafile.Node) { r.EnvironmentDir = r.path(n) },
		"global_hiera":    func(n *datafile.Node) { r.GlobalHiera = r.path(n) },
		"basemodulepath":  func(n *datafile.Node) { r.BaseModulePath = listOf(n, r.path) },
		"facts":           func(n *datafile.Node) { r.Facts = r.path(n) },
		"enc_answers":     func(n *datafile.Node) { r.ENCAnswers = r.path(n) },
		"path_map":        r.pathMap,
		"file_mounts":     func(n *datafile.Node) { r.FileMounts = mapOf(&r, n, r.path) },
		"stubs":           r.stubs,
		"rules":           r.severities,
		"ignore_paths":    func(n *datafile.Node) { r.IgnorePaths = listOf(n, r.pattern) },
		"ignore_changes":  func(n *datafile.Node) { r.IgnoreChanges = listOf(n, r.ignoredChange) },
	})
	if r.err != nil {
		return nil, r.err
	}
	return r.Settings, nil
}

// settingsReader keeps the first fault, so that its methods can be chained.
type settingsReader struct {
	*Settings
	err error
}

type fields map[string]func(*datafile.Node)

func (r *settingsReader) fail(at *datafile.Node, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{r.File, max(at.Line, 1), fmt.Sprintf(format, args...)}
	}
}

// pairs returns those of a mapping. A key with nothing after it counts as an empty mapping.
func (r *settingsReader) pairs(n *datafile.Node) []datafile.Pair {
	if _, isHash := n.Value.(*value.Hash); !isHash && n.Value != value.Undef {
		r.fail(n, "expected lines of the form `name: value` here, with a space after the colon")
	}
	seen := map[string]bool{}
	for _, pair := range n.Written {
		if seen[pair.Key.Text] && !pair.IsMerge() {
			r.fail(pair.Key, "%q is set twice; keep one", pair.Key.Text)
		}
		seen[pair.Key.Text] = true
	}
	return n.Pairs
}

func (r *settingsReader) fields(n *datafile.Node, known fields) {
	for _, pair := range r.pairs(n) {
		switch read := known[pair.Key.Text]; {
		case read == nil:
			names := slices.Sorted(maps.Keys(known))
			r.fail(pair.Key, "%s", unknownName("setting", pair.Key.Text, names, "here there are "+strings.Join(names, ", ")))
		case pair.Value.Value != value.Undef:
			read(pair.Value)
		}
	}
}

func unknownName(kind, name string, known []string, otherwise string) string {
	if guess := humanize.Closest(name, slices.Values(known)); guess != "" {
		otherwise = fmt.Sprintf("did you mean %q?", guess)
	}
	return fmt.Sprintf("unknown %s %q; %s", kind, name, otherwise)
}

// listOf takes a single item for a list of one.
func listOf[T any](n *datafile.Node, read func(*datafile.Node) T) (list []T) {
	if _, isList := n.Value.(*value.Array); !isList {
		return []T{read(n)}
	}
	for _, item := range n.Items {
		list = append(list, read(item))
	}
	return list
}

func mapOf[T any](r *settingsReader, n *datafile.Node, read func(*datafile.Node) T) map[string]T {
	result := map[string]T{}
	for _, pair := range r.pairs(n) {
		result[r.text(pair.Key)] = read(pair.Value)
	}
	return result
}

// text returns a scalar as it is written, so that off and 010 stay what they seem.
func (r *settingsReader) text(n *datafile.Node) string {
	if n.Text == "" || n.Value == value.Undef {
		r.fail(n, "expected a word or a path here")
	}
	return n.Text
}

func (r *settingsReader) path(n *datafile.Node) string {
	given := r.text(n)
	name := path.Join(path.Dir(r.File), given)
	if !files.InRepo(given) || !fs.ValidPath(name) || strings.Contains(given, `\`) {
		r.fail(n, "%q is not a path within the repo; write one relative to this file with forward slashes, or name it by a flag", given)
	}
	return name
}

func (r *settingsReader) pattern(n *datafile.Node) string {
	if !doublestar.ValidatePattern(n.Text) {
		r.fail(n, "%q is not a valid pattern; close its brackets", n.Text)
	}
	return r.path(n)
}

func (r *settingsReader) puppetVersion(n *datafile.Node) {
	switch major, _, _ := strings.Cut(n.Text, "."); major {
	case "7":
		r.PuppetVersion = 7
	case "8":
		r.PuppetVersion = 8
	default:
		r.fail(n, "puppet_version must be 7 or 8")
	}
}

func (r *settingsReader) pathMap(n *datafile.Node) {
	for _, pair := range r.pairs(n) {
		from := r.text(pair.Key)
		if files.InRepo(from) {
			r.fail(pair.Key, "%q must be an absolute path on the server", from)
		}
		r.PathMap = append(r.PathMap, files.Mount{From: path.Clean(from), To: r.path(pair.Value)})
	}
}

func (r *settingsReader) stubs(n *datafile.Node) {
	valueOf := func(n *datafile.Node) value.Value { return n.Value }
	r.fields(n, fields{
		"functions": func(n *datafile.Node) { r.FunctionStubs = mapOf(r, n, valueOf) },
		"keys":      func(n *datafile.Node) { r.KeyStubs = mapOf(r, n, valueOf) },
	})
}

func (r *settingsReader) severities(n *datafile.Node) {
	for _, pair := range r.pairs(n) {
		severity := rules.Severity(pair.Value.Text)
		if !slices.Contains([]rules.Severity{rules.Error, rules.Warning, rules.Note, rules.Off}, severity) {
			r.fail(pair.Value, "a severity is error, warning, note or off")
		}
		r.Severities = append(r.Severities, SeverityOverride{r.text(pair.Key), severity, pair.Key.Line})
	}
}

func (r *settingsReader) ignoredChange(n *datafile.Node) (ignored IgnoredChange) {
	r.fields(n, fields{
		"type":      func(n *datafile.Node) { ignored.Type = r.text(n) },
		"title":     func(n *datafile.Node) { ignored.Title = r.text(n) },
		"tag":       func(n *datafile.Node) { ignored.Tag = r.text(n) },
		"parameter": func(n *datafile.Node) { ignored.Parameter = r.text(n) },
	})
	if ignored == (IgnoredChange{}) {
		r.fail(n, "this would hide every change; give a type, title, tag or parameter")
	}
	return ignored
}
