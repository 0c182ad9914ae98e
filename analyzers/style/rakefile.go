package style

import (
	"slices"
	"strings"

	"puppet-impact/internal/ruby/parser"
)

// presets are the libraries that define a lint task with settings of their own.
var presets = []string{"puppetlabs_spec_helper/rake_tasks", "voxpupuli/test/rake"}

// rakefile reads puppet-lint's settings from the tree of a Rakefile, and runs none of it. It follows
// literals, variables and constants that hold them, and loops over them:
//
//	off = %w[80chars documentation]
//	off.each { |check| PuppetLint.configuration.send("disable_#{check}") }
//	PuppetLint::RakeTask.new(:lint) { |config| config.fail_on_warnings = true }
//
// Any other setting gets a note, as does one that depends on a condition.
type rakefile struct {
	config *Config
	// values holds the variables and constants whose values are known. A scalar is a list of one.
	values map[string][]string
	// aliases are the variables that stand for puppet-lint's configuration.
	aliases []string
	found   bool
	// steps counts the nodes visited, since loops within loops multiply.
	steps int
}

// maxValues bounds the length of a list and of a string, and maxSteps the work on one Rakefile.
const (
	maxValues = 10_000
	maxSteps  = 1_000_000
)

// readRakefile reports whether the Rakefile sets up puppet-lint.
func (c *Config) readRakefile(text string) bool {
	if !strings.Contains(text, "PuppetLint") && !strings.Contains(text, "require") {
		return false
	}
	file, err := parser.Parse(text)
	if err != nil {
		mentioned := strings.Contains(text, "PuppetLint")
		if mentioned {
			c.note("Rakefile: its settings for puppet-lint could not be read: %v", err)
		}
		return mentioned
	}
	r := &rakefile{config: c, values: map[string][]string{}}
	r.visit(file.Body, true)
	if r.steps > maxSteps {
		c.note("Rakefile: its loops are too long, so not all of its settings for puppet-lint were read")
	}
	return r.found
}

// visit reads the settings in n. With certain, n runs whenever the Rakefile is loaded.
func (r *rakefile) visit(n *parser.Node, certain bool) {
	r.steps++
	if n == nil || r.steps > maxSteps {
		return
	}
	switch n.Kind {
	case parser.Seq:
		r.visitAll(n.Kids, certain)
	case parser.Begin:
		// The usual "begin; require ...; rescue LoadError; end" is taken to succeed.
		r.visitAll(n.Kids[:3], certain)
		r.visitAll(n.Kids[3:], false)
	case parser.Assign, parser.OpAssign:
		r.assignment(n, certain)
	case parser.Call:
		r.call(n, certain)
	default:
		r.visitAll(n.Kids, false)
	}
}

func (r *rakefile) visitAll(nodes []*parser.Node, certain bool) {
	for _, n := range nodes {
		r.visit(n, certain)
	}
}

func (r *rakefile) assignment(n *parser.Node, certain bool) {
	target := n.Kids[0]
	values, known := r.evaluate(n.Kids[1])
	known = known && certain && (n.Kind == parser.Assign || n.Text == "+")
	isVariable := target.Kind == parser.Local || target.Kind == parser.Const
	switch {
	case target.Kind == parser.Call && r.isConfiguration(target.Receiver()):
		r.found = true
		if !known || !r.set(strings.TrimSuffix(target.Text, "="), values, n.Kind == parser.OpAssign) {
			r.unread(n, strings.TrimSuffix(target.Text, "="))
		}
	case isVariable && r.isConfiguration(n.Kids[1]):
		r.aliases = append(r.aliases, target.Text)
	case isVariable && known && n.Kind == parser.Assign:
		r.values[target.Text] = values
	case isVariable:
		delete(r.values, target.Text)
	}
}

func (r *rakefile) call(n *parser.Node, certain bool) {
	receiver := n.Receiver()
	switch {
	case r.isConfiguration(receiver):
		r.found = true
		r.switchCheck(n, certain)
	case n.Text == "new" && constantName(receiver) == "PuppetLint::RakeTask":
		r.found = true
		r.task(n, certain)
	case n.Text == "require" && receiver == nil && len(n.Args()) == 1:
		library := n.Args()[0].Text
		r.found = r.found || strings.HasPrefix(library, "puppet-lint") || slices.Contains(presets, library)
		if slices.Contains(presets, library) && !slices.Contains(r.config.Presets, library) {
			r.config.Presets = append(r.config.Presets, library)
		}
	case n.Text == "each" && blockParameter(n) != "":
		r.loop(n, certain)
	case receiver != nil && receiver.Kind == parser.Call && r.isConfiguration(receiver.Receiver()):
		// A list is changed in place, as in config.ignore_paths << 'pkg/**/*.pp'.
		values, known := r.evaluateAll(n.Args())
		adds := slices.Contains([]string{"<<", "push", "concat"}, n.Text)
		if !certain || !known || !adds || !r.set(receiver.Text, values, true) {
			r.unread(n, receiver.Text)
		}
	default:
		if receiver != nil && receiver.Kind == parser.Local {
			delete(r.values, receiver.Text) // the call may change it
		}
		r.visitAll(n.Kids, false)
	}
}

// task reads the block of PuppetLint::RakeTask.new, unless it defines a task other than lint.
func (r *rakefile) task(n *parser.Node, certain bool) {
	if len(n.Args()) > 0 && n.Args()[0].Text != "lint" || blockParameter(n) == "" {
		return
	}
	outer := r.aliases
	r.aliases = append(slices.Clip(outer), blockParameter(n))
	r.visit(n.Block().Kids[1], certain)
	r.aliases = outer
}

func (r *rakefile) loop(n *parser.Node, certain bool) {
	name := blockParameter(n)
	body := n.Block().Kids[1]
	items, known := r.evaluate(n.Receiver())
	delete(r.values, name)
	if !known {
		r.visit(body, false)
	}
	for _, item := range items {
		r.values[name] = []string{item}
		r.visit(body, certain)
	}
	delete(r.values, name)
}

// switchCheck reads config.disable_NAME, config.enable_NAME, and either as the argument of send.
func (r *rakefile) switchCheck(n *parser.Node, certain bool) {
	method := n.Text
	if method == "send" || method == "public_send" {
		args, known := r.evaluateAll(n.Args())
		if !known || len(args) == 0 {
			r.unread(n, method)
			return
		}
		method = args[0]
		if setting, assigns := strings.CutSuffix(method, "="); assigns && certain && r.set(setting, args[1:], false) {
			return
		}
	}
	verb, name, _ := strings.Cut(method, "_")
	switch {
	case !certain || verb != "enable" && verb != "disable":
		r.unread(n, method)
	case checkNamed(name) != nil:
		r.config.Switch(checkNamed(name), verb == "enable")
	case verb == "enable":
		r.config.noteIfUnknown(name)
	}
}

// set applies one setting, and reports whether it is one that we follow.
func (r *rakefile) set(setting string, values []string, add bool) bool {
	c := r.config
	lists := map[string]*[]string{"ignore_paths": &c.IgnorePaths, "pattern": &c.Patterns, "top_scope_variables": &c.TopScopeVariables}
	switches := map[string]*bool{
		"fail_on_warnings": &c.FailOnWarnings, "relative": &c.Relative, "show_ignored": &c.ShowIgnored,
		"with_context": &c.WithContext, "with_filename": &c.WithFilename,
	}
	switch {
	case lists[setting] != nil && add:
		*lists[setting] = slices.Concat(*lists[setting], values)
	case lists[setting] != nil:
		*lists[setting] = values
	case setting == "disable_checks":
		for _, name := range values {
			if check := checkNamed(name); check != nil {
				c.Switch(check, false)
			}
		}
	case setting == "only_checks":
		c.onlyChecks(values)
	case len(values) != 1:
		return false
	case switches[setting] != nil:
		*switches[setting] = values[0] != "false"
	case setting == "log_format":
		c.LogFormat = values[0]
	case setting == "error_level":
		return c.setErrorLevel(values[0]) == nil
	default:
		// That leaves "fix": only the user's own --fix may edit files.
		return setting == "fix" && values[0] == "false"
	}
	return true
}

func (r *rakefile) unread(n *parser.Node, setting string) {
	r.config.note("Rakefile:%d: the setting %s for puppet-lint was not read: it is computed, conditional or unknown", n.Line, setting)
}

// evaluate returns the value of an expression as a flat list of texts, if it is known without running anything.
func (r *rakefile) evaluate(n *parser.Node) (values []string, known bool) {
	switch n.Kind {
	case parser.Str, parser.Sym:
		return []string{n.Text}, true
	case parser.True:
		return []string{"true"}, true
	case parser.False:
		return []string{"false"}, true
	case parser.Local, parser.Const:
		values, known = r.values[n.Text]
		return values, known
	case parser.Array, parser.Splat:
		return r.evaluateAll(n.Kids)
	case parser.Seq, parser.Interp, parser.DynSym:
		parts, known := r.evaluateAll(n.Kids)
		if n.Kind == parser.Seq {
			return parts, known && len(n.Kids) == 1
		}
		text := strings.Join(parts, "")
		return []string{text}, known && len(parts) == len(n.Kids) && len(text) <= maxValues
	case parser.Call:
		if n.Receiver() != nil && slices.Contains([]string{"freeze", "to_s", "to_sym"}, n.Text) {
			return r.evaluate(n.Receiver())
		}
	}
	return nil, false
}

func (r *rakefile) evaluateAll(nodes []*parser.Node) ([]string, bool) {
	var all []string
	for _, n := range nodes {
		if n == nil {
			return nil, false
		}
		values, known := r.evaluate(n)
		if !known || len(all)+len(values) > maxValues {
			return nil, false
		}
		all = append(all, values...)
	}
	return all, true
}

func (r *rakefile) isConfiguration(n *parser.Node) bool {
	switch {
	case n == nil:
		return false
	case n.Kind == parser.Call:
		return n.Text == "configuration" && constantName(n.Receiver()) == "PuppetLint"
	}
	return n.Kind == parser.Local && slices.Contains(r.aliases, n.Text)
}

// constantName returns a name such as "PuppetLint::RakeTask", or "" for what is no constant.
func constantName(n *parser.Node) string {
	if n == nil || n.Kind != parser.Const {
		return ""
	}
	if len(n.Kids) > 0 && constantName(n.Kids[0]) != "" {
		return constantName(n.Kids[0]) + "::" + n.Text
	}
	return n.Text
}

// blockParameter returns the name of the first parameter of a call's block, or "".
func blockParameter(call *parser.Node) string {
	block := call.Block()
	if block == nil || block.Kind != parser.Block || block.Kids[0] == nil || len(block.Kids[0].Kids) == 0 {
		return ""
	}
	return block.Kids[0].Kids[0].Text
}
