package syntax

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// outline names the definitions, parameters, resource titles, attributes and calls of a tree.
func outline(f *File) string {
	var names []string
	f.Inspect(func(n Node) bool {
		switch n := n.(type) {
		case *Param:
			names = append(names, "$"+n.Name)
		case *ResourceBody:
			names = append(names, f.Source(n.Title))
		case *Attribute:
			names = append(names, n.Name)
		case *Call:
			names = append(names, n.Name+"()")
		}
		if s := SignatureOf(n); s != nil {
			names = append(names, s.Name)
		}
		return true
	})
	return strings.Join(names, " ")
}

// Each line that must have an error is marked "#!", and no other may have one.
func TestRecovery(t *testing.T) {
	for _, c := range []struct{ name, text, outline string }{
		{"three missing commas", `
class a {
  file { 'x':
    b => 1
    c => 2, #!
  }
  $d = [1 2] #!
  $e = {
    1 => f()
    2 => g(), #!
  }
}`, "a 'x' b c f() g()"},
		{"attributes and statements", `
file { '/a':
  mode  => => '1', #!
  owner => root,
  group => [adm,
} #!
$b = = 2 #!
include c`, "'/a' owner group include()"},
		{"parameters", `
class a (
  String $b = f()
  $c, #!
  Integer, #!
  $d = 1,
) inherits z {
  notify { 'e' f => 1 } #!
  g()
}
define h () { i() }`, "a $b f() $c $d g() h i()"},
		{"conditions", `
if $a == == 1 { #!
  b(,) #!
} else {
  c()
}`, "b() c()"},
		{"a resource that is not closed", `
class a {
  file { 'b':
    c => 1,

  include d #!
  e()
}`, "a 'b' c include() e()"},
		{"blocks that are not closed", "class a {\n  if $b {\n    c() #!", "a c()"},
		{"a surplus brace", "class a {\n  b()\n}\n} #!\nc()\n", "a b() c()"},
		{"characters that are no token", "a(1 ^ 2) #!\nb()\n$c = A::b #!\nd()\n$e = 'f #!\ng()", "a() b() d() g()"},
		{"a missing quote is one error", "a('b)\nc('d') #!\ne('f')\ng('h')\n", "a()"},
		{"static checks", "class a ($name) { #!\n  $b::c = 1 #!\n  'd' #!\n  e()\n}", "a $name e()"},
		{"static checks beside a syntax error", "$a::b = 1 #!\nif $c {\n  $d = = 1 #!\n}\ne()", "e()"},
		{"heredocs", "$a = f(@(\"E\"), ,) #!\n${b}\nE\nc(1 2) #!\n", "f() c()"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var want, got []int
			for i, line := range strings.Split(c.text, "\n") {
				if strings.HasSuffix(line, "#!") {
					want = append(want, i+1)
				}
			}
			f, errs := Recover("", c.text, Manifest)
			for _, err := range errs {
				got = append(got, err.Line)
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("want errors on the lines %v, got %v", want, errs)
			}
			if outline(f) != c.outline {
				t.Errorf("the tree has %s, want %s", outline(f), c.outline)
			}
			if _, err := Parse("", c.text); len(Errors(err)) != len(errs) || err.Error() != errs[0].Error() {
				t.Errorf("Parse gives %v", Errors(err))
			}
		})
	}
}

func TestRecoveryInATemplate(t *testing.T) {
	f, errs := Recover("", "<%= 1 + %>\n<%= a() %>\n<% $b = = 1 %>\n<%= c() %>", Template)
	if len(errs) != 2 || errs[0].Line != 1 || errs[1].Line != 3 || outline(f) != "a() c()" {
		t.Errorf("got %v and %s", errs, outline(f))
	}
}

func TestErrorKinds(t *testing.T) {
	for text, want := range map[string]ErrorKind{
		"f(":                              Malformed,
		"$a::b = 1":                       Invalid,
		"\ufeff$a = 1":                    BadEncoding,
		strings.Repeat("[", 3*maxDepth):   PastLimit,
		strings.Repeat(`"${`, 2*maxDepth): PastLimit,
	} {
		if _, errs := Recover("", text, Manifest); len(errs) != 1 || errs[0].Kind != want {
			t.Errorf("%.20q gives %v, want one error of the kind %d", text, errs, want)
		}
	}
}

func TestTokens(t *testing.T) {
	text := "$a = f(@(E), \"${b}\") # c\r\n  d\r\n  | E\r\n/* e */"
	want := []Kind{
		TokenVariable, TokenSpace, TokenAssign, TokenSpace, TokenName, TokenParen, TokenHeredoc, TokenComma, TokenSpace,
		TokenInterpolation, TokenParenEnd, TokenSpace, TokenComment, TokenNewline, TokenHeredocText, TokenNewline, TokenComment,
	}
	var got []Kind
	for _, token := range Tokens(text, Manifest) {
		got = append(got, token.Kind)
		if piece := text[token.Start:token.End]; token.Kind == TokenNewline && piece != "\r\n" {
			t.Errorf("a line break is %q", piece)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Whatever the text, the parser ends with a tree whose spans are in the text, and the tokens cover it.
func TestDamagedSources(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range caseFiles {
		samples, _ := readCases(t, path)
		for range 4000 {
			var text strings.Builder
			for range 1 + random.IntN(4) {
				whole := samples[random.IntN(len(samples))].text
				cut := random.IntN(len(whole) + 1)
				text.WriteString(whole[:cut] + whole[min(len(whole), cut+random.IntN(4)):] + "\n")
			}
			checkAnyText(t, text.String(), samples[0].dialect)
		}
	}
}

func checkAnyText(t *testing.T, text string, dialect Dialect) {
	f, errs := Recover("", text, dialect)
	for _, err := range errs {
		if err.Offset > err.End || err.End > len(text) {
			t.Fatalf("%q: bad error %#v", text, err)
		}
	}
	f.Inspect(func(n Node) bool {
		if span := n.Range(); span.Start < 0 || span.Start > span.End || span.End > len(text) {
			t.Fatalf("%q: %T has the span %v", text, n, span)
		}
		return true
	})
	if _, _, differ := FirstDifference(f, f); differ {
		t.Fatalf("%q differs from itself", text)
	}
	end := 0
	for _, token := range Tokens(text, dialect) {
		if token.Start != end || token.End <= end {
			t.Fatalf("%q: the token after offset %d is %v", text, end, token)
		}
		end = token.End
	}
	if end != len(text) {
		t.Fatalf("%q: the tokens end at %d", text, end)
	}
}
