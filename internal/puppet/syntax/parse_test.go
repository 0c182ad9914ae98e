package syntax

import (
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse("a.pp", text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestMessages(t *testing.T) {
	for text, want := range map[string]string{
		"file { 'a':\n  b => 1\n  c => 2 }": "3:3: found a bare word, expected ',' or '}' after the attribute's value",
		"file { 'a' b => 1 }":               "1:12: found a bare word, expected ':' after the resource's title",
		"class a {\n":                       "2:1: found the end of the file, expected '}'",
		"class a ($b $c) {}":                "1:13: found $c, expected ',' or ')' in the list of parameters",
		"class a (String) {}":               "1:16: found ')', expected a parameter's $name",
		"class a ($b,,) {}":                 "1:13: found ',', expected a parameter's $name",
		"class 'a' {}":                      "1:7: found a string, expected a name without quotes",
		"node {}":                           "1:6: found '{', expected a node name",
		"type a = B":                        "1:6: found a bare word, expected a capitalised name for the type",
		"type A B":                          "1:8: found a type name, expected '='",
		"function a() >> b {}":              "1:17: found a bare word, expected a type",
		"$é = [1 2]":                        "1:2: found the character U+00E9 'é' outside a string",
		"$a = ['é' 2] ~":                    "1:12: found a number, expected ',' or ']'",
		"$a = @(\"E\")\n  ${b c}\n  | E\n":  "2:7: found a bare word, expected '}' to end the interpolation",
		"$a = 1\n$b = 'open\n":              "2:6: this string has no closing quote",
	} {
		if _, err := Parse("", text); err == nil || err.Error() != want {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestMessagesQuoteNoValue(t *testing.T) {
	for _, text := range []string{
		"f('a' 'hunter2')", "f('a' hunter2)", `f(1 "hunter2$a")`, "$a = 'hunter2", "$a = 0hunter2", "class 'hunter2' {}",
		"'hunter2' f()", `$a = "x$Hunter2"`, "node 'hunter2!' {}", "$a = @(E:json)\nhunter2\nE\n", "$a = /(hunter2/",
	} {
		if _, err := Parse("", text); err == nil || strings.Contains(err.Error(), "unter2") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestSpans(t *testing.T) {
	f := mustParse(t, "@file { $a: b => ($c + 1) * 2, d => @(\"E\") }\n    x ${e[0]}\n    | E\n")
	var got []string
	f.Inspect(func(n Node) bool {
		switch n.(type) {
		case *Resource, *Attribute, *Binary, *Access:
			got = append(got, f.Source(n))
		}
		return true
	})
	want := []string{`@file { $a: b => ($c + 1) * 2, d => @("E") }`, "b => ($c + 1) * 2", "($c + 1) * 2", "$c + 1", `d => @("E")`, "e[0]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFirstDifference(t *testing.T) {
	base := mustParse(t, "class a {\n  include b\n  $c = 'x'\n}\n")
	for text, want := range map[string]int{
		"# note\nclass a{include(b) $c=(\"x\")}":          0,
		"\nclass a {\n  include b\n  $c = 'y'\n}\n":       4,
		"class a {\n  include b\n  $c = 'x'\n\n  f()\n}":  5,
		"class a inherits z {\n  include b\n  $c = 'x' }": 1,
	} {
		changed := mustParse(t, text)
		_, line, differ := FirstDifference(base, changed)
		if line != want || differ != (want != 0) || differ == (base.Digest() == changed.Digest()) {
			t.Errorf("%q differs (%t) at line %d, want %d", text, differ, line, want)
		}
	}
}

func TestDigestsAreEqualOnlyForEqualTrees(t *testing.T) {
	trees := map[[32]byte]string{}
	samples, recorded := readCases(t, caseFiles[0])
	for i, s := range samples {
		if f, err := s.parse(); err == nil {
			if tree, seen := trees[f.Digest()]; seen && tree != recorded[i] {
				t.Errorf("%s has the digest of %s", s.name, tree)
			}
			trees[f.Digest()] = recorded[i]
		}
	}
}

func TestCheckLocation(t *testing.T) {
	for _, c := range []struct {
		path, text string
		valid      bool
	}{
		{"manifests/init.pp", "class m {} define m::a {}", true},
		{"manifests/a/b.pp", "class m::a::b { class c {} }", true},
		{"manifests/a.pp", "class m::ab {}", true},
		{"types/a.pp", "type Other = String", true},
		{"manifests/a.pp", "class m::b {}", false},
		{"manifests/a/init.pp", "class m::a {}", false},
		{"functions/f.pp", "function f() {}", false},
		{"manifests/init.pp", "class m {} include m", false},
		{"manifests/init.pp", "node a {}", false},
	} {
		if err := CheckLocation(mustParse(t, c.text), "m", c.path); (err == nil) != c.valid {
			t.Errorf("%q in %s gives %v", c.text, c.path, err)
		}
	}
}

func TestDepthIsBounded(t *testing.T) {
	for _, unit := range []string{"[", "(", "!", "@ ", "$b = ", "if ", "\"${", "f() || {", "1 + ", "A[b] -> ", "b.", "if $b {} else { ", "class a {", "{1 => ", "$b ? 1 => "} {
		_, err := Parse("", "$a = "+strings.Repeat(unit, 10*maxDepth)+"f()")
		if err == nil || !strings.Contains(err.Error(), tooDeep) {
			t.Errorf("repeating %q gives %v", unit, err)
		}
	}
	mustParse(t, "$a = "+strings.Repeat("[", maxDepth/2)+strings.Repeat("]", maxDepth/2))
}

func FuzzParse(f *testing.F) { fuzz(f, caseFiles[0], Manifest) }

func FuzzParseEPP(f *testing.F) { fuzz(f, caseFiles[1], Template) }

func fuzz(f *testing.F, seeds string, dialect Dialect) {
	samples, _ := readCases(f, seeds)
	for _, s := range samples {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkAnyText(t, text, dialect) })
}
