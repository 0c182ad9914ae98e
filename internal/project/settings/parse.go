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

// Error is a problem in the settings file.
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
		return nil, fmt.Errorf("%w; fix the YAML", err)
	}
	r := reader{Settings: &Settings{File: file}}
	// A newer format is told apart first, since its keys may be unknown here.
	if version := document.Field("version"); version != nil && version.Text != strconv.Itoa(Version) {
		r.fail(version, "this program reads version %d of the settings; write that, or upgrade puppet-impact", Version)
	}
	r.fields(document, fields{
		"version":              func(*datafile.Node) {},
		"puppet_version":       r.puppetVersion,
		"environment":          func(n *datafile.Node) { r.Environment = r.text(n) },
		"environment_dir":      func(n *datafile.Node) { r.EnvironmentDir = r.path(n) },
		"global_hiera":         func(n *datafile.Node) { r.GlobalHiera = r.path(n) },
		"basemodulepath":       func(n *datafile.Node) { r.BaseModulePath = append([]string{}, listOf(n, r.path)...) },
		"facts":                func(n *datafile.Node) { r.Facts = r.path(n) },
		"enc_answers":          func(n *datafile.Node) { r.ENCAnswers = r.path(n) },
		"path_map":             r.pathMap,
		"file_mounts":          func(n *datafile.Node) { r.FileMounts = mapOf(&r, n, r.path) },
		"stubs":                r.stubs,
		"strict":               r.strict,
		"strict_variables":     func(n *datafile.Node) { r.StrictVariables = r.boolean(n) },
		"include_legacy_facts": func(n *datafile.Node) { r.IncludeLegacyFacts = r.boolean(n) },
		"server_facts":         func(n *datafile.Node) { r.ServerFacts = mapOf(&r, n, valueOf) },
		"server_settings":      func(n *datafile.Node) { r.ServerSettings = mapOf(&r, n, valueOf) },
		"trusted":              r.trusted,
		"unset_variables":      func(n *datafile.Node) { r.UnsetVariables = listOf(n, r.variable) },
		"absent_keys":          func(n *datafile.Node) { r.AbsentKeys = r.keyList(n) },
		"absent_keys_file":     func(n *datafile.Node) { r.AbsentKeysFile = r.path(n) },
		"nodes":                func(n *datafile.Node) { r.Nodes = listOf(n, r.declaredNode) },
		"policies":             r.policies,
		"rules":                r.severities,
		"ignore_paths":         func(n *datafile.Node) { r.IgnorePaths = listOf(n, r.pattern) },
		"ignore_changes":       func(n *datafile.Node) { r.IgnoreChanges = listOf(n, r.ignoredChange) },
	})
	if r.err != nil {
		return nil, r.err
	}
	return r.Settings, nil
}

// reader keeps the first problem, so that its methods can be chained.
type reader struct {
	*Settings
	err error
	// subject starts each message about the entry that is being read, such as a policy.
	subject string
}

type fields map[string]func(*datafile.Node)

func (r *reader) fail(at *datafile.Node, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{r.File, max(at.Line, 1), r.subject + fmt.Sprintf(format, args...)}
	}
}

// pairs returns those of a mapping. A key with nothing after it counts as an empty mapping.
func (r *reader) pairs(n *datafile.Node) []datafile.Pair {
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

func (r *reader) fields(n *datafile.Node, known fields) {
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

// itemsOf takes a single item for a list of one.
func itemsOf(n *datafile.Node) []*datafile.Node {
	if _, isList := n.Value.(*value.Array); !isList {
		return []*datafile.Node{n}
	}
	return n.Items
}

func listOf[T any](n *datafile.Node, read func(*datafile.Node) T) (list []T) {
	for _, item := range itemsOf(n) {
		list = append(list, read(item))
	}
	return list
}

func valueOf(n *datafile.Node) value.Value { return n.Value }

func mapOf[T any](r *reader, n *datafile.Node, read func(*datafile.Node) T) map[string]T {
	result := map[string]T{}
	for _, pair := range r.pairs(n) {
		result[r.text(pair.Key)] = read(pair.Value)
	}
	return result
}

// text returns a scalar as it is written, so that off and 010 stay what they seem.
func (r *reader) text(n *datafile.Node) string {
	if n.Text == "" || n.Value == value.Undef {
		r.fail(n, "expected a word or a path here")
	}
	return n.Text
}

func (r *reader) path(n *datafile.Node) string {
	given := r.text(n)
	name := path.Join(path.Dir(r.File), given)
	if !files.InRepo(given) || !fs.ValidPath(name) || strings.Contains(given, `\`) {
		r.fail(n, "%q is not a path within the repo; write one relative to this file with forward slashes, or name it by a flag", given)
	}
	return name
}

func (r *reader) pattern(n *datafile.Node) string {
	if !doublestar.ValidatePattern(n.Text) {
		r.fail(n, "%q is not a valid pattern; close its brackets", n.Text)
	}
	return r.path(n)
}

func (r *reader) boolean(n *datafile.Node) *bool {
	if n.Value != value.True && n.Value != value.False {
		r.fail(n, "expected true or false here")
	}
	return new(n.Value == value.True)
}

func (r *reader) hash(n *datafile.Node) *value.Hash {
	r.pairs(n)
	hash, _ := n.Value.(*value.Hash)
	return hash
}

func (r *reader) puppetVersion(n *datafile.Node) {
	// The text is read, since YAML takes 8.10 for the number 8.1.
	if err := r.PuppetVersion.Set(n.Text); err != nil {
		r.fail(n, "%v", err)
	}
}

func (r *reader) strict(n *datafile.Node) {
	r.Strict = n.Text
	if !slices.Contains([]string{"off", "warning", "error"}, r.Strict) {
		r.fail(n, "strict is off, warning or error, as in puppet.conf")
	}
}

func (r *reader) trusted(n *datafile.Node) {
	r.fields(n, fields{
		"extensions": func(n *datafile.Node) { r.Extensions = r.hash(n) },
		"external":   func(n *datafile.Node) { r.External = r.hash(n) },
	})
}

// variable reads the name of a variable, also as hiera.yaml writes it: "%{::site}" is site.
func (r *reader) variable(n *datafile.Node) string {
	name := strings.TrimSuffix(strings.TrimPrefix(r.text(n), "%{"), "}")
	return strings.TrimPrefix(strings.TrimPrefix(name, "$"), "::")
}

// keyList never returns nil. It takes no single item for a list, since that may be meant as a file's name.
func (r *reader) keyList(n *datafile.Node) []string {
	if _, isList := n.Value.(*value.Array); !isList {
		r.fail(n, "expected a list of Hiera keys here, or [] for none")
	}
	return append([]string{}, listOf(n, r.text)...)
}

func (r *reader) declaredNode(n *datafile.Node) DeclaredNode {
	node := DeclaredNode{Line: n.Line}
	lowerCase := func(n *datafile.Node) string { return strings.ToLower(r.text(n)) }
	r.fields(n, fields{
		"name":       func(n *datafile.Node) { node.Name = r.text(n) },
		"like":       func(n *datafile.Node) { node.Like = r.text(n) },
		"classes":    func(n *datafile.Node) { node.Classes = listOf(n, r.classPattern) },
		"os":         func(n *datafile.Node) { node.OS = listOf(n, lowerCase) },
		"parameters": func(n *datafile.Node) { node.Parameters = r.hash(n) },
	})
	isLikeAnother := node.Name != "" && node.Like != "" && node.Classes == nil && node.OS == nil
	isMatrix := node.Name == "" && node.Like == "" && node.Classes != nil
	if !isLikeAnother && !isMatrix {
		r.fail(n, "a declared node has either name and like, or classes and os; both kinds may have parameters")
	}
	return node
}

func (r *reader) classPattern(n *datafile.Node) string {
	pattern := strings.TrimPrefix(strings.ToLower(r.text(n)), "::")
	if !consistsOf(pattern, "_:*") {
		r.fail(n, "%q is neither a class nor a pattern such as role::*", n.Text)
	}
	return pattern
}

func (r *reader) pathMap(n *datafile.Node) {
	for _, pair := range r.pairs(n) {
		from := r.text(pair.Key)
		if files.InRepo(from) {
			r.fail(pair.Key, "%q must be an absolute path on the server", from)
		}
		r.PathMap = append(r.PathMap, files.Mount{From: path.Clean(from), To: r.path(pair.Value)})
	}
}

func (r *reader) stubs(n *datafile.Node) {
	r.fields(n, fields{
		"functions":   func(n *datafile.Node) { r.FunctionStubs = mapOf(r, n, valueOf) },
		"calls":       func(n *datafile.Node) { r.CallStubs = listOf(n, r.callStub) },
		"keys":        func(n *datafile.Node) { r.KeyStubs = mapOf(r, n, valueOf) },
		"merged_keys": func(n *datafile.Node) { r.MergedKeyStubs = mapOf(r, n, valueOf) },
	})
	for _, key := range slices.Sorted(maps.Keys(r.MergedKeyStubs)) {
		if r.KeyStubs[key] != nil {
			r.fail(n, "%s is under both keys and merged_keys; keep one", key)
		}
	}
}

func (r *reader) callStub(n *datafile.Node) CallStub {
	stub := CallStub{Result: value.Undef}
	r.fields(n, fields{
		"function":  func(n *datafile.Node) { stub.Function = strings.TrimPrefix(r.text(n), "::") },
		"arguments": func(n *datafile.Node) { stub.Arguments = listOf(n, valueOf) },
		"returns":   func(n *datafile.Node) { stub.Result = n.Value },
	})
	if stub.Function == "" || n.Field("arguments") == nil || n.Field("returns") == nil {
		r.fail(n, "write the stub of a call as {function: dns_a, arguments: [db.example.com], returns: [192.0.2.1]}")
	}
	return stub
}

func (r *reader) severity(n *datafile.Node) rules.Severity {
	severity := rules.Severity(n.Text)
	if !slices.Contains([]rules.Severity{rules.Error, rules.Warning, rules.Note, rules.Off}, severity) {
		r.fail(n, "a severity is error, warning, note or off")
	}
	return severity
}

func (r *reader) severities(n *datafile.Node) {
	for _, pair := range r.pairs(n) {
		r.Severities = append(r.Severities, SeverityOverride{r.text(pair.Key), r.severity(pair.Value), pair.Key.Line})
	}
}

func (r *reader) ignoredChange(n *datafile.Node) (ignored IgnoredChange) {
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
