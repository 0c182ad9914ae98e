package stdlib

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

func defineYAML() {
	psych := native.Module(ruby.ObjectClass, "Psych")
	ruby.ObjectClass.SetConst("YAML", psych)
	psych.LazyConst("VERSION", func(vm *ruby.VM) ruby.Value {
		if vm.HasPsych3() {
			return ruby.NewFrozenString("3.3.4")
		}
		return ruby.NewFrozenString("4.0.3")
	})
	failure := native.Class(psych, "Exception", ruby.RuntimeError)
	for _, name := range []string{"SyntaxError", "BadAlias", "DisallowedClass"} {
		native.Class(psych, name, failure)
	}
	native.Static(psych, "load", 1, 2, loadYAML)
	native.Static(psych, "safe_load", 1, 5, safeLoadYAML)
	native.Static(psych, "unsafe_load", 1, 2, unsafeLoader.load)
	for _, name := range []string{"load", "safe_load", "unsafe_load"} {
		native.Static(psych, name+"_file", 1, 2, func(c native.Call) ruby.Value {
			text := c.Call(c.Const("File"), "read", c.Args[0])
			return c.Call(psych, name, slices.Concat([]ruby.Value{text}, c.Args[1:])...)
		})
	}
	native.Static(psych, "dump", 1, 2, func(c native.Call) ruby.Value {
		document := c.Args[0]
		c.Args = c.Args[1:]
		return dumpYAML(c, document)
	}).Transparent()
	native.Static(psych, "to_json", 1, 1, func(c native.Call) ruby.Value {
		c.CannotRun("YAML.to_json is not supported")
		return nil
	})
	native.Static(psych, "dump_stream", 0, ruby.Variadic, func(c native.Call) ruby.Value {
		stream := ruby.NewString("")
		for _, document := range c.Args {
			c.Append(stream, c.ToS(c.Call(psych, "dump", document)))
		}
		return stream
	}).Transparent()
	native.Method(ruby.ObjectClass, "to_yaml", 0, 1, func(c native.Call) ruby.Value { return dumpYAML(c, c.Self) }).Transparent()
}

// yamlLoader says what a document may hold.
type yamlLoader struct {
	*ruby.VM
	symbols, regexps, dates, aliases bool
	// ofNothing is the result for text without a document.
	ofNothing ruby.Value
}

var unsafeLoader = yamlLoader{symbols: true, regexps: true, dates: true, aliases: true, ofNothing: ruby.False}

// loadYAML is YAML.load, which accepts any document before Psych 4.
func loadYAML(c native.Call) ruby.Value {
	if c.HasPsych3() {
		return unsafeLoader.load(c)
	}
	return yamlLoader{symbols: true, ofNothing: ruby.Nil}.load(c)
}

// safeLoadYAML is YAML.safe_load, which also takes its options by position before Psych 4.
func safeLoadYAML(c native.Call) ruby.Value {
	if _, hasKeywords := c.Arg(1).(*ruby.Hash); len(c.Args) > 1 && !hasKeywords {
		if !c.HasPsych3() {
			c.Raise(ruby.ArgumentError, "wrong number of arguments (given %d, expected 1)", len(c.Args))
		}
		options := ruby.NewHash()
		names := []ruby.Symbol{"permitted_classes", "permitted_symbols", "aliases", "filename"}
		for i, argument := range c.Args[1:] {
			if _, isHash := argument.(*ruby.Hash); isHash {
				c.CannotRun("it gives YAML.safe_load options both by position and by name")
			}
			options.Set(c.VM, names[i], argument)
		}
		c.Args = []ruby.Value{c.Args[0], options}
	}
	return yamlLoader{ofNothing: ruby.Nil}.load(c)
}

// documents spares each node the parsing of the files that a Hiera backend or loadyaml() reads for all of them.
var documents, _ = lru.New[document, *datafile.Node](64)

type document struct {
	text   string
	server datafile.Server
}

func parseDocument(vm *ruby.VM, text string) (*datafile.Node, error) {
	key := document{text: text}
	if vm.HasPsych3() {
		key.server = datafile.Server7
	}
	if node, ok := documents.Get(key); ok && caching.On() {
		return node, nil
	}
	options := key.server.HieraOptions()
	options.Regexps = true
	node, err := datafile.ParseYAML("YAML", text, options)
	if err == nil && len(text) <= 1<<20 {
		documents.Add(key, node)
	}
	return node, err
}

func (l yamlLoader) load(c native.Call) ruby.Value {
	c.OnlyOptions(1, "aliases permitted_classes permitted_symbols symbolize_names filename fallback")
	l.VM = c.VM
	l.aliases = c.Flag("aliases", l.aliases)
	if classes := c.Option("permitted_classes"); classes != nil {
		l.symbols = slices.Contains(c.AsArray(classes).Items, ruby.Value(ruby.SymbolClass))
		l.regexps = slices.Contains(c.AsArray(classes).Items, ruby.Value(ruby.RegexpClass))
		l.dates = slices.ContainsFunc(c.AsArray(classes).Items, func(class ruby.Value) bool {
			return class == c.Const("Date") || class == c.Const("Time")
		})
	}
	c.Args[0] = contents(c, c.Args[0])
	c.Spend(len(c.Text(0)))
	node, err := parseDocument(c.VM, c.Text(0))
	if problem, ok := errors.AsType[*datafile.Error](err); ok && problem.Syntax {
		raise(c.VM, "Psych::SyntaxError", "%v", err)
	} else if errors.Is(err, datafile.ErrDate) && !l.dates {
		raise(c.VM, "Psych::DisallowedClass", "Tried to load unspecified class: Date")
	} else if err != nil {
		c.CannotRun("it loads YAML that holds a date or a Ruby object, or is too large")
	}
	if isBlank(c.Text(0)) {
		return cmp.Or(c.Option("fallback"), l.ofNothing)
	}
	if c.Flag("symbolize_names", false) {
		return withSymbolKeys(c.VM, l.convert(node))
	}
	return l.convert(node)
}

// isBlank reports whether text holds no document at all, as opposed to an empty one.
func isBlank(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

func (l yamlLoader) convert(node *datafile.Node) ruby.Value {
	l.Spend(1)
	if !l.aliases && (node.Alias != nil || slices.ContainsFunc(node.Written, func(p datafile.Pair) bool { return p.Value.Alias != nil })) {
		raise(l.VM, "Psych::BadAlias", "aliases are not enabled")
	}
	switch node.Style {
	case datafile.Sequence:
		items := make([]ruby.Value, len(node.Items))
		for i, item := range node.Items {
			items[i] = l.convert(item)
		}
		return ruby.NewArray(items...)
	case datafile.Mapping:
		hash := ruby.NewHash()
		for _, pair := range node.Pairs {
			if name, _ := pair.Name(); pair.Key.Style == datafile.Plain && strings.HasPrefix(pair.Key.Text, ":") && name != pair.Key.Text {
				hash.Set(l.VM, l.symbol(name), l.convert(pair.Value))
			} else {
				hash.Set(l.VM, l.convert(pair.Key), l.convert(pair.Value))
			}
		}
		return hash
	}
	if symbol, ok := node.Value.(datafile.Symbol); ok {
		return l.symbol(string(symbol))
	}
	scalar := l.FromValue(node.Value)
	if _, ok := scalar.(*ruby.Regexp); ok && !l.regexps {
		raise(l.VM, "Psych::DisallowedClass", "Tried to load unspecified class: Regexp")
	}
	return scalar
}

func (l yamlLoader) symbol(name string) ruby.Value {
	if !l.symbols {
		raise(l.VM, "Psych::DisallowedClass", "Tried to load unspecified class: Symbol")
	}
	return ruby.Symbol(name)
}
