package parser

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// What trees mean is tested against real Ruby in package ruby.

func TestDigest(t *testing.T) {
	const base = "def m(a)\n  [a, 'x'].join\nend\n"
	for source, same := range map[string]bool{
		"# note\ndef m a # why\n\n [ a,\n \"x\" ].join\nend": true,
		"\uFEFF" + strings.ReplaceAll(base, "\n", "\r\n"):    true,
		base + "# frozen_string_literal: true\n":             true,
		"# frozen_string_literal: true\n" + base:             false,
		"# -*- coding: binary -*-\n" + base:                  false,
		strings.Replace(base, "'x'", ":x", 1):                false,
		strings.Replace(base, ".join", "&.join", 1):          false,
	} {
		a, errA := Parse(base)
		b, errB := Parse(source)
		if errA != nil || errB != nil || (a.Digest() == b.Digest()) != same {
			t.Errorf("%q: want same digest: %t (%v, %v)", source, same, errA, errB)
		}
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]Error{
		"a\nif b\n":                        {3, 1, `unexpected end of file, expected "end"`, false},
		"x = 1 'secret'":                   {1, 7, "unexpected value, expected the end of the statement", false},
		"a\n  'b":                          {2, 3, "unterminated string or regexp", false},
		"def m(*,*)=[]":                    {1, 7, "only required names may follow one with *", false},
		"*a, *b = 1":                       {1, 1, "only required names may follow one with *", false},
		"case a\nin [*, b, *] then 1\nend": {2, 12, "a pattern that searches an array is not supported", true},
		strings.Repeat("[", 1e5):           {1, 500, "nesting this deep is not supported", true},
		strings.Repeat(`"#{`, 1e5):         {1, 1, "nesting this deep is not supported", true},
		"1" + strings.Repeat(".abs", 1e5):  {1, 8006, "nesting this deep is not supported", true},
	} {
		var got *Error
		if _, err := Parse(source); !errors.As(err, &got) || *got != want {
			t.Errorf("%.20q gave %#v, want %#v", source, err, want)
		}
	}
}

func TestTemplatePositions(t *testing.T) {
	file, err := ParseERB("é\"<%= @a %>\r\n<%# one\ntwo -%>\n  <%- if @b\n  @c end -%>\n<%% <%= \"#{@d}\" %>")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	Walk(file.Body, func(n *Node) bool {
		if n.Kind == IVar {
			got = append(got, fmt.Sprint(n.Text, " ", n.Line, ":", n.Column))
		}
		return true
	})
	if want := []string{"@a 1:8", "@b 4:10", "@c 5:3", "@d 6:12"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var syntax *Error
	if _, err := ParseERB("a\n\n<% foo(] %>\n"); !errors.As(err, &syntax) || syntax.Line != 3 {
		t.Errorf("got %v, want an error on line 3", err)
	}
}

func fuzz(f *testing.F, parse func(string) (*File, error), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		var syntax *Error
		if _, err := parse(source); err != nil && (!errors.As(err, &syntax) || syntax.Line < 1 || syntax.Line > 1+strings.Count(source, "\n")) {
			t.Errorf("the error has no place in the source: %#v", err)
		}
	})
}

func FuzzParse(f *testing.F) {
	fuzz(f, Parse,
		"def m(a, *b, c: 1, &d)\n  yield a ? %w[x y] : /z#{b}/i\nrescue E => e\n  retry\nend",
		"x, (y, *z) = <<~A, ?a, 0x1f, :\"s\\u{41}\"\n  #{1.5e3}\nA\n",
		"class A < B; class << self; alias a b; end; end\n=begin\n=end\ncase $1 when 1..2 then ->(x) { @a&.b[1] ||= {k:} } end")
}

func FuzzParseERB(f *testing.F) {
	fuzz(f, ParseERB, "a<%= @b -%>\r\n  <%- [1].each do |c| %><%% %%><%# d %><% end # e\n%>")
}
