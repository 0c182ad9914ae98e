package stdlib

import (
	"encoding/base64"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"puppet-impact/internal/datafile"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

const defaultYAMLWidth = 80

// yamlDumper chooses each scalar's style as Psych does. The library then lays the document out by the
// same rules as the C library under Psych.
type yamlDumper struct {
	*ruby.VM
	foldAbove int
	seen      map[ruby.Value]*yaml.Node
	anchors   int
}

func dumpYAML(c native.Call, document ruby.Value) ruby.Value {
	d := &yamlDumper{VM: c.VM, foldAbove: math.MaxInt, seen: map[ruby.Value]*yaml.Node{}}
	indent, width := 2, defaultYAMLWidth
	if c.Flag("indentation", false) {
		indent = c.AsInt(c.Option("indentation"))
	}
	if c.Flag("line_width", false) {
		if width = c.AsInt(c.Option("line_width")); width >= 0 {
			d.foldAbove = width
		}
	}
	if c.Flag("canonical", false) || c.Flag("header", false) || c.Flag("version", false) {
		c.CannotRun("this option of to_yaml is not supported")
	}
	text, err := yaml.Dump(d.node(document), yaml.WithIndent(indent), yaml.WithCompactSeqIndent(true),
		yaml.WithLineWidth(width), yaml.WithExplicitStart(true), yaml.WithQuotePreference(yaml.QuoteLegacy))
	if err != nil {
		c.CannotRun("it writes YAML that is not supported")
	}
	return ruby.NewString(string(text))
}

func (d *yamlDumper) node(v ruby.Value) *yaml.Node {
	d.Spend(10)
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch v := v.(type) {
	case ruby.NilType:
	case ruby.Bool, ruby.Int, *ruby.BigInt:
		node.Value = d.ToS(v).Text()
	case ruby.Float:
		node.Value = strings.NewReplacer("NaN", ".nan", "Infinity", ".inf").Replace(d.ToS(v).Text())
	case ruby.Symbol:
		node.Value = ":" + string(v)
	case *ruby.String:
		d.Spend(len(v.Text()) / 4)
		if node.Value = v.Text(); !utf8.ValidString(node.Value) || v.IsBinary() && utf8.RuneCountInString(node.Value) < len(node.Value) {
			node.Value, node.Tag, node.Style = base64.StdEncoding.EncodeToString([]byte(node.Value)), "!binary", yaml.LiteralStyle
		} else if node.Style = d.style(node.Value); node.Value == "<<" {
			node.Tag, node.Style = "!!str", yaml.TaggedStyle|yaml.SingleQuotedStyle
		}
	case *ruby.Array, *ruby.Hash:
		d.Nested(func() { node = d.collection(v) })
	default:
		d.CannotRun("writing a %s as YAML is not supported", ruby.ClassOf(v).Name())
	}
	return node
}

func (d *yamlDumper) collection(v ruby.Value) *yaml.Node {
	if first := d.seen[v]; first != nil {
		if first.Anchor == "" {
			d.anchors++
			first.Anchor = strconv.Itoa(d.anchors)
		}
		return &yaml.Node{Kind: yaml.AliasNode, Value: first.Anchor, Alias: &yaml.Node{Kind: yaml.ScalarNode}}
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	d.seen[v] = node
	if hash, ok := v.(*ruby.Hash); ok {
		node.Kind = yaml.MappingNode
		for key, item := range hash.All(d.VM) {
			node.Content = append(node.Content, d.node(key), d.node(item))
		}
		return node
	}
	for _, item := range d.AsArray(v).Items {
		node.Content = append(node.Content, d.node(item))
	}
	return node
}

var (
	oddStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\A[^\pL\pM\p{Nd}\p{Nl}\p{Pc}][^"]*\z`) })
	badOctal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\A0[0-7]*[89]`) })
)

func (d *yamlDumper) style(text string) yaml.Style {
	switch {
	case strings.Contains(strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\n"), "\n"):
		return yaml.LiteralStyle
	case text == "y" || text == "n":
		return yaml.DoubleQuotedStyle
	case utf8.RuneCountInString(text) > d.foldAbove:
		return yaml.FoldedStyle
	case oddStart().MatchString(text) || strings.HasSuffix(text, "\n\n"):
		return yaml.DoubleQuotedStyle
	case strings.HasSuffix(text, "\n") || !datafile.ReadsAsString(text) || badOctal().MatchString(text):
		return yaml.SingleQuotedStyle
	}
	return 0
}
