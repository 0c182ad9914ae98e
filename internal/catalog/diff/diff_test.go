package diff_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/catalog/fileserver"
	"puppet-impact/internal/testing/catalogtest"
)

var update = flag.Bool("update", false, "rewrite the wanted results in testdata")

// concatTypes declares just enough of the concat module.
var concatTypes = map[string]string{
	"concat_file":     "newparam(:path, namevar: true); %i[ensure order ensure_newline show_diff format].each { |name| newparam(name) }",
	"concat_fragment": "%i[name target content source order].each { |name| newparam(name) }",
}

// sides compiles a change. It is a main manifest, and further files after lines "@PATH". A line that
// starts with - is only before the change, and one that starts with + only after it.
func sides(tb testing.TB, change string) (before, after *diff.Side) {
	side := func(own, other string) *diff.Side {
		repo := map[string]string{catalogtest.Site: ""}
		name := catalogtest.Site
		for typeName, body := range concatTypes {
			repo["modules/concat/lib/puppet/type/"+typeName+".rb"] = fmt.Sprintf("Puppet::Type.newtype(:%s) do\n%s\nend", typeName, body)
		}
		for line := range strings.Lines(change) {
			if path, ok := strings.CutPrefix(line, "@"); ok {
				name = strings.TrimSpace(path)
			} else if !strings.HasPrefix(line, other) {
				repo[name] += strings.TrimPrefix(line, own)
			}
		}
		compiled := catalogtest.Compile(tb, repo)
		return &diff.Side{Catalog: compiled.Catalog, Types: compiled.Compiler.NativeType, Files: fileserver.New(compiled.Env)}
	}
	return side("-", "+"), side("+", "-")
}

func describe(result *diff.Result) string {
	var out strings.Builder
	line := func(indent string, words ...any) {
		fmt.Fprintln(&out, indent+strings.Join(strings.Fields(fmt.Sprintln(words...)), " "))
	}
	for _, change := range result.Changes {
		effect := string(change.Effect)
		if change.Purges {
			effect += " by a purge"
		}
		line("", change.Resource, change.Action+":", effect)
		for _, a := range change.Attributes {
			line("  ", a.Name, a.Path, a.Old, "=>", a.New, a.Withheld, strings.Join(a.Served, " "))
			for text := range strings.Lines(a.Diff) {
				out.WriteString("    " + text)
			}
		}
		for _, link := range change.Links {
			line("  ", link.Kind, link.Other, fmt.Sprintf("+%d", link.More), link.Edge)
		}
		for _, input := range change.Inputs {
			line("  ", "from", input.Resource, input.Name)
		}
	}
	if len(result.Restarts)+len(result.Fires)+result.Ignored > 0 {
		line("", "restarts", result.Restarts, "fires", result.Fires, "ignored", result.Ignored)
	}
	return out.String()
}

// Each file of an archive is a change, a line "=", and the wanted result.
func TestChanges(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar") // the pattern is well formed
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, file := range archive.Files {
			t.Run(file.Name, func(t *testing.T) {
				change, want, _ := strings.Cut(string(file.Data), "\n=\n")
				got := describe(new(diff.Differ).Compare(sides(t, change+"\n")))
				if strings.Contains(got, "canary") {
					t.Errorf("a secret shows:\n%s", got)
				}
				if *update {
					archive.Files[i].Data = []byte(strings.TrimSuffix(change, "\n") + "\n=\n" + got)
				} else if diff := cmp.Diff(want, got); diff != "" {
					t.Error(diff)
				}
			})
		}
		if *update {
			if err := os.WriteFile(name, txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestSameHunkHasSameKey(t *testing.T) {
	key := func(host, port string) diff.Key {
		return new(diff.Differ).Compare(sides(t, fmt.Sprintf(`-$port = 80
+$port = %s
file { '/a': content => "host %s\nport ${port}\n" }`, port, host))).Changes[0].Key
	}
	if key("web01", "81") != key(`web02\nmore`, "81") || key("web01", "81") == key("web01", "82") {
		t.Error("want keys to follow the changed lines alone")
	}
}

func TestIgnore(t *testing.T) {
	const change = `-$n = 1
+$n = 2
file { '/var/a/stamp': owner => $n, group => $n, tag => 'noisy' }
notify { 'n': message => $n }`
	const file, notify = "File[/var/a/stamp] modified: change\n", "Notify[n] modified: change\n  message 1 => 2\n"
	const one = "restarts [] fires [] ignored 1\n"
	for ignore, want := range map[diff.Ignore]string{
		{Type: "file"}:                    notify + one,
		{Title: "/var/*p"}:                notify + one,
		{Tag: "Noisy"}:                    notify + one,
		{Parameter: "owner"}:              file + "  group 1 => 2\n" + notify + one,
		{Type: "notify", Title: "/var/*"}: file + "  group 1 => 2\n  owner 1 => 2\n" + notify,
	} {
		if got := describe((&diff.Differ{Ignore: []diff.Ignore{ignore}}).Compare(sides(t, change))); got != want {
			t.Errorf("%+v gives\n%s", ignore, got)
		}
	}
}

func TestCatalogEqualsItsJSON(t *testing.T) {
	before, _ := sides(t, `notify { 'n': message => [Notify['m'], /a/, {1 => default}, Sensitive('x'), Deferred('f', [1])] }
		notify { 'm': message => Binary('YQ=='), before => Notify['n'] }`)
	read, err := catjson.Unmarshal("n.json", catjson.Append(nil, before.Catalog, true))
	if err != nil {
		t.Fatal(err)
	}
	if got := describe(new(diff.Differ).Compare(before, &diff.Side{Catalog: read})); got != "" {
		t.Error(got)
	}
}

func BenchmarkCompare(b *testing.B) {
	const apps = `
		define app {
		  package { $title: } -> file { ["/etc/${title}", "/etc/${title}/a.conf"]: mode => '0644' } ~> service { $title: }
		}
		class apps { Integer[1, %d].each |$i| { app { "app${i}": } } }
		class base { Integer[1, 50].each |$i| { package { "tool${i}": } } }
		include base, apps
`
	for _, size := range []int{420, 10_000} {
		for _, edit := range [][2]string{
			{"same", ""},
			{"content", "-file { '/a': content => \"a\\n\" }\n+file { '/a': content => \"b\\n\" }"},
			{"order", "-Class[base] -> Class[apps]"},
		} {
			before, after := sides(b, fmt.Sprintf(apps, (size-50)/5)+edit[1])
			b.Run(fmt.Sprint(edit[0], "/", size), func(b *testing.B) {
				var differ diff.Differ
				for b.Loop() {
					differ.Compare(&diff.Side{Catalog: before.Catalog}, &diff.Side{Catalog: after.Catalog})
				}
			})
		}
	}
}
