package style

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/puppet/syntax"
)

func only(checks ...*Check) *Config {
	config := new(Config)
	for _, check := range all {
		config.Switch(check, slices.Contains(checks, check))
	}
	return config
}

func manifest(text string) File { return File{"/app/manifests/init.pp", text} }

func linesOf(problems []Problem, check *Check) []int {
	var lines []int
	for _, p := range problems {
		if p.Check == check && !p.Ignored {
			lines = append(lines, p.Line)
		}
	}
	return lines
}

func TestExamples(t *testing.T) {
	for _, check := range all {
		config := only(check)
		if len(linesOf(Lint(manifest(check.Bad), config), check)) == 0 {
			t.Errorf("%s: the bad example has no finding", check.Name)
		}
		if problems := Lint(manifest(check.Good), config); len(problems) > 0 {
			t.Errorf("%s: the good example has %s", check.Name, problems[0].Message)
		}
		if fixed, _ := Fix(manifest(check.Bad), config); fixed != check.Bad && fixed != check.Good {
			t.Errorf("%s: the fix gives %q, and not the good example", check.Name, fixed)
		}
	}
}

func TestFixes(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"a heredoc moves with its attribute",
			"file { '/a':\n  content => @(E), # text\n    a => b \n    | E\n  ensure => file\n}\n",
			"file { '/a':\n  ensure  => file,\n  content => @(E) # text\n    a => b \n    | E\n}\n"},
		{"a heredoc is not left behind",
			"file { '/a': content => @(E), ensure => file }\n\ta\nE\n", ""},
		{"one fix leads to another",
			"file { a:\n\tmode => 644, ensure => \"/b\",\n\towner => \"${::hostname}\" \n}\n",
			"file { 'a':\n  ensure => link,\n  target => '/b',\n  mode   => '0644',\n  owner  => $facts['networking']['hostname']\n}\n"},
		{"facts in strings",
			`$a = "$::fqdn[0] ${::mtu_eth0} ${facts['osfamily']} ${::os['name']} ${::environment} ${::network_zone}"`,
			`$a = "${facts['networking']['fqdn']}[0] ${facts['networking']['interfaces']['eth0']['mtu']} ${facts['os']['family']} ` +
				`${facts['os']['name']} ${::environment} ${::network_zone}"`},
		{"escapes keep their quotes", `$a = ["\r", "\u00e9", "\d"]`, `$a = ["\r", "\u00e9", '\d']`},
		{"a dotted node name", "node a.example.com {}", "node 'a.example.com' {}"},
		{"comments", "/*\n * a\n *\n * b\n */\n$c = /* d */ 1 // e's\n", "# a\n#\n# b\n$c = /* d */ 1 # e's\n"},
		{"an arrow on its own line", "A['b']\n  ->\nA['c'] ~> # d\nA['e']\n", "A['b']\n-> A['c'] # d\n~> A['e']\n"},
		{"an ignored problem", "$a = \"b\" # lint:ignore:double_quoted_strings\n", ""},
		{"a file that does not parse", "$a = \"b\"\nfile {", ""},
	} {
		if c.after == "" {
			c.after = c.before
		}
		for _, lineBreak := range []string{"\n", "\r\n"} {
			got, _ := Fix(manifest(strings.ReplaceAll(c.before, "\n", lineBreak)), new(Config))
			if diff := cmp.Diff(strings.ReplaceAll(c.after, "\n", lineBreak), got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", c.name, diff)
			}
		}
	}
}

func TestLayoutFixesKeepTheTree(t *testing.T) {
	config := only(arrowAlignment, arrowOnRightOperandLine, doubleQuotedStrings, hardTabs, spaceBeforeArrow, starComments,
		trailingWhitespace, unquotedNodeName, variablesNotEnclosed)
	for _, file := range archive(t, "testdata/cases.txtar").Files {
		fixed, _ := Fix(File{file.Name, string(file.Data)}, config)
		before, _ := syntax.Recover("", string(file.Data), syntax.Manifest)
		after, _ := syntax.Recover("", fixed, syntax.Manifest)
		if line, _, differ := syntax.FirstDifference(before, after); differ {
			t.Errorf("%s: the meaning changes at line %d", file.Name, line)
		}
	}
}

func TestControlComments(t *testing.T) {
	const bad = "$a = \"b\"\n"
	for text, want := range map[string][]int{
		"# lint:ignore:double_quoted_strings\n" + bad + "# lint:endignore:double_quoted_strings\n" + bad: {4},
		"# lint:ignore:double_quoted_strings\n" + bad:                                                    {2},
		"# lint:ignore:style/double_quoted_strings\n" + bad:                                              nil,
		"$a = \"b\" # lint:ignore:style\n" + bad:                                                         {2},
		"$a = [\"b\", '# lint:ignore:double_quoted_strings ']":                                           {1},
	} {
		if got := linesOf(Lint(manifest(text), new(Config)), doubleQuotedStrings); !slices.Equal(got, want) {
			t.Errorf("%q has findings on the lines %v, want %v", text, got, want)
		}
	}
}

func TestSavedFormsGiveTheSameFindings(t *testing.T) {
	describe := func(file File) (found []string) {
		for _, p := range Lint(file, comparedChecks()) {
			found = append(found, p.Check.Name+" "+p.Message)
		}
		return found
	}
	for _, file := range archive(t, "testdata/cases.txtar").Files {
		text := string(file.Data)
		for _, saved := range []string{strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSuffix(text, "\n")} {
			if diff := cmp.Diff(describe(File{file.Name, text}), describe(File{file.Name, saved})); diff != "" {
				t.Errorf("%s:\n%s", file.Name, diff)
			}
		}
	}
	problems := Lint(manifest("\ufeff# A.\nclass app {}\n"), new(Config))
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "byte order mark") {
		t.Errorf("a byte order mark gives %v", problems)
	}
}

// An editor asks about code that is half typed, so no damage may make a check or a fix panic.
func TestDamagedCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	config := only(all...)
	files := archive(t, "testdata/cases.txtar").Files
	for range 3000 {
		file := files[random.IntN(len(files))]
		lines := slices.Collect(strings.Lines(string(file.Data)))
		first := random.IntN(len(lines))
		text := strings.Join(lines[first:min(len(lines), first+8)], "")
		cut := random.IntN(len(text))
		text = text[:cut] + text[min(len(text), cut+random.IntN(1+random.IntN(40))):]
		_, problems := Fix(File{file.Name, text}, config)
		for _, p := range problems {
			if p.Start > p.End || p.End > len(text) {
				t.Fatalf("%q: %s has the span %v", text, p.Check.Name, p.Span)
			}
		}
	}
}

func BenchmarkLint(b *testing.B) {
	files := archive(b, "testdata/cases.txtar").Files
	for b.Loop() {
		for _, file := range files {
			Lint(File{file.Name, string(file.Data)}, new(Config))
		}
	}
}
