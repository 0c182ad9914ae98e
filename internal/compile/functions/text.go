package functions

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/printf"
	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

var (
	ofTexts       = types.Declare("Variant[String, Numeric] $arg", "Iterable[Variant[String, Numeric]] $arg")
	ofNestedTexts = types.Declare("Variant[String, Numeric, Array, Hash] $arg")
	ofText        = types.Declare("String $text")
)

var textFunctions = []*Function{
	rewriting("upcase", ofNestedTexts, whole(rubytext.Upcase)),
	rewriting("downcase", ofNestedTexts, whole(rubytext.Downcase)),
	rewriting("capitalize", ofTexts, whole(rubytext.Capitalize)),
	rewriting("camelcase", ofTexts, whole(camelcase)),
	rewriting("chomp", ofTexts, func(s *value.String) *value.String { return s.Slice(0, len(chomp(s.Text))) }),
	rewriting("chop", ofTexts, func(s *value.String) *value.String { return s.Slice(0, len(chop(s.Text))) }),
	rewriting("lstrip", ofTexts, lstrip),
	rewriting("rstrip", ofTexts, rstrip),
	rewriting("strip", ofTexts, func(s *value.String) *value.String { return lstrip(rstrip(s)) }),
	checksum("md5", md5.New),
	checksum("sha1", sha1.New),
	checksum("sha256", sha256.New),
	checksum("digest", sha256.New),
	{name: "shellquote", signatures: types.Declare("Any *$words"), run: shellquote, sight: blind, tracks: true, legacy: true},
	{name: "sprintf", signatures: types.Declare("String $format, Any *$args"), run: sprintf, returns: aString, sight: blind, tracks: true, legacy: true},
}

// rewriting returns a function that changes a string, or each one in a collection, and leaves numbers alone.
func rewriting(name string, signatures types.Overloads, change func(*value.String) *value.String) *Function {
	var rewrite func(value.Value) (value.Value, error)
	rewrite = func(v value.Value) (value.Value, error) {
		switch v := v.(type) {
		case *value.String:
			return change(v), nil
		case value.Int, value.Float:
			return v, nil
		case *value.Unknown:
			return value.Derive(name, v), nil
		case *value.Array:
			return mapped(v.Items, rewrite)
		case *value.Hash:
			pairs, _ := types.Items(v)
			changed, err := mapped(pairs, rewrite)
			if err != nil {
				return nil, err
			}
			hash, _ := types.Named("Hash")
			return types.New(hash, []value.Value{changed})
		}
		return nil, fmt.Errorf("'%s' expects only strings and numbers, got %s", name, types.Label(v))
	}
	return &Function{name: name, signatures: signatures, sight: shape, tracks: true, returns: likeFirstArgument, run: func(c call) (value.Value, error) {
		if c.form == 0 {
			return rewrite(c.args[0])
		}
		if is[value.Type](c.args[0]) {
			return nil, fmt.Errorf("'%s' cannot go through the values of a type", name)
		}
		items, err := types.Items(c.args[0])
		if err != nil {
			return nil, err
		}
		return mapped(items, func(item value.Value) (value.Value, error) {
			if item == value.Undef {
				return item, nil
			}
			return rewrite(item)
		})
	}}
}

func whole(change func(string) string) func(*value.String) *value.String {
	return func(s *value.String) *value.String { return s.Derive(change(s.Text)) }
}

func camelcase(text string) string {
	var out strings.Builder
	for word := range strings.SplitSeq(text, "_") {
		out.WriteString(rubytext.Capitalize(word))
	}
	return out.String()
}

func chomp(text string) string { return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r") }

func chop(text string) string {
	if shorter, ok := strings.CutSuffix(text, "\r\n"); ok {
		return shorter
	}
	_, size := utf8.DecodeLastRuneInString(text)
	return text[:len(text)-size]
}

func lstrip(s *value.String) *value.String {
	return s.Slice(len(s.Text)-len(strings.TrimLeft(s.Text, rubytext.Blanks)), len(s.Text))
}

func rstrip(s *value.String) *value.String {
	return s.Slice(0, len(strings.TrimRight(s.Text, rubytext.Blanks)))
}

func checksum(name string, start func() hash.Hash) *Function {
	return &Function{name: name, signatures: ofText, legacy: true, returns: aString, run: func(c call) (value.Value, error) {
		sum := start()
		sum.Write([]byte(c.text(0).Text))
		return c.text(0).Derive(hex.EncodeToString(sum.Sum(nil))), nil
	}}
}

func shellquote(c call) (value.Value, error) {
	var b value.Builder
	for i, word := range flattened(c.args) {
		if i > 0 {
			b.WriteText(" ")
		}
		switch word := word.(type) {
		case *value.String:
			b.WriteString(word.Derive(quoteWord(word.Text)))
		case *value.Unknown:
			b.WriteUnknown(value.Derive(c.name, word))
		default:
			return nil, fmt.Errorf("'shellquote' expects only strings, got %s", types.Label(word))
		}
	}
	return b.Value(), nil
}

func quoteWord(word string) string {
	const (
		safe    = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%_+=:,./-"
		special = "!\"`$\\"
	)
	switch {
	case word != "" && strings.Trim(word, safe) == "":
		return word
	case strings.ContainsAny(word, special) && !strings.Contains(word, "'"):
		return "'" + word + "'"
	}
	quoted := []byte{'"'}
	for _, c := range []byte(word) {
		if strings.IndexByte(special, c) >= 0 {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, c)
	}
	return string(quoted) + `"`
}

// hole stands in for an argument of sprintf that holds an unknown.
type hole struct{ types.FormatArg }

func (hole) Integer() (*big.Int, error) { return new(big.Int), nil }
func (hole) Float() (float64, error)    { return 0, nil }

func formatArg(v value.Value) printf.Arg {
	if value.HasUnknown(v) {
		return hole{types.FormatArg{Value: value.Undef}}
	}
	return types.FormatArg{Value: v}
}

func holdsReference(v value.Value) (holds bool) {
	if types.HoldsType(v) {
		value.Leaves(v, func(leaf value.Value) { holds = holds || is[value.Titled](leaf) })
	}
	return holds
}

func sprintf(c call) (value.Value, error) {
	unknown := value.TaintOfAll(c.args)&value.HoldsUnknown != 0
	if isUnknown(c.args[0]) || unknown && strings.ContainsAny(c.text(0).Text, "*<{") {
		return c.unknown()
	}
	if slices.ContainsFunc(c.args, holdsReference) {
		// Puppet turns each into an object of its own, and prints that.
		return types.NotImitated("sprintf() of references in a collection", c.args...), nil
	}
	args := make([]printf.Arg, len(c.args)-1)
	for i, arg := range c.args[1:] {
		args[i] = formatArg(arg)
	}
	var named printf.Named
	if hash, ok := c.optional(1, nil).(*value.Hash); ok && len(args) == 1 {
		named = func(name string) (printf.Arg, error) {
			if v := hash.Field(name); v != nil {
				return formatArg(v), nil
			}
			return nil, fmt.Errorf("key<%s> not found", c.text(0).Derive(name).Masked())
		}
	}
	var b value.Builder
	err := printf.Pieces(c.text(0).Text, args, named, func(text string, from printf.Arg) {
		arg, known := from.(types.FormatArg)
		switch s, isText := arg.Value.(*value.String); {
		case from != nil && !known:
			b.WriteUnknown(value.Derive(c.name, c.args...))
		case isText:
			b.WriteString(s.Derive(text))
		case c.text(0).IsSecret() || known && !is[*value.Sensitive](arg.Value) && value.HasSecret(arg.Value):
			b.WriteString(value.SecretStr(text))
		default:
			b.WriteText(text)
		}
	})
	return b.Value(), err
}
