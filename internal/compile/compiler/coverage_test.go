package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/compile/compiler"
)

// In the source, each word "ran" must have run and each word "idle" must not.
func TestCoverage(t *testing.T) {
	const source = `$top = ran
class unused { notice(idle) }
node 'other' { notice(idle) }
node default { include m notice(ran) }
-- modules/m/manifests/init.pp --
class m (M::Used $p = ran) {
  if $p == 'x' { notice(idle) } elsif $p =~ String { notice(ran) } else { notice(idle) }
  unless true { notice(idle) }
  case 1 { 0, idle: { notice(idle) } 1: { notice(ran) } default: { notice(idle) } }
  $a = 1 ? { 1 => ran, default => idle }
  [].each |$x = idle| { notice(idle) }
  [1].each |$x = ran| { notice(ran) next() notice(idle) }
  if generate('/bin/ran') == 'y' { notice(idle) } else { notice(idle) }
  if false { $b = @(END) }
    idle
    END
  $c = [m::f(), epp('m/t'), @(END)]
    ran
    END
  m::d { x: }
  @m::virtual { x: }
  class nested { notice(idle) }
}
-- modules/m/manifests/d.pp --
define m::d ($p = ran) { notice(ran) }
-- modules/m/manifests/virtual.pp --
define m::virtual ($p = idle) { notice(idle) }
-- modules/m/functions/f.pp --
function m::f($p = ran) { return(ran) idle }
-- modules/m/types/used.pp --
type M::Used = Variant[Enum[ran], M::Part]
-- modules/m/types/part.pp --
type M::Part = Enum[ran]
-- modules/m/types/unused.pp --
type M::Unused = Enum[idle]
-- modules/m/templates/t.epp --
<% |$p = ran| %> ran <% if false { %> idle <%= idle %><% } else { %> ran <% } %> ran
`
	archive := txtar.Parse([]byte(source))
	all := append(slices.Clone(archive.Files), txtar.File{Name: "manifests/site.pp", Data: archive.Comment})
	recorder := new(coverage.Recorder)
	for _, file := range all {
		recorder.Watch(file.Name)
	}
	if err := open(t, source, compiler.Options{Coverage: recorder}).Compile(t.Context(), node("n1")).Err; err != nil {
		t.Fatal(err)
	}
	for _, file := range all {
		ran := recorder.Ran(file.Name)
		text := string(file.Data)
		for offset := range text {
			want := strings.HasPrefix(text[offset:], "ran")
			if (want || strings.HasPrefix(text[offset:], "idle")) && ran(offset) != want {
				t.Errorf("%s: ran is %v after %q", file.Name, !want, text[max(0, offset-40):offset])
			}
		}
	}
}
