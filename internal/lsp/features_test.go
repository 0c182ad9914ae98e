package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/protocol"
)

func TestDiagnosticsFollowUnsavedText(t *testing.T) {
	e := startEditor(t, newRepo(t))
	e.set(webFile, e.read(webFile))
	if got := e.marks(webFile); got != "" {
		t.Errorf("a sound file has:\n%s", got)
	}
	e.replace(webFile, "root => '/srv'", "rot => '/srv'")
	// The column counts é as one unit and the emoji as two.
	expectParts(t, e.marks(webFile), "14:33 ", "rot")
	e.set(webFile, "class profile::web {\n  $a = \n}\nclass x {\n  file { : }\n}\n")
	if got := e.marks(webFile); strings.Count(got, "syntax/manifest") != 2 {
		t.Errorf("want both syntax errors, got:\n%s", got)
	}
}

func TestAnEditChecksTheOtherOpenFiles(t *testing.T) {
	e := startEditor(t, newRepo(t))
	e.set("manifests/site.pp", e.read("manifests/site.pp"))
	e.replace(dbFile, "$size", "$length")
	e.marks("manifests/site.pp", "size")
}

func TestDeferredFindingsStayWhileOneTypes(t *testing.T) {
	e := startEditor(t, newRepo(t))
	e.set(commonFile, e.read(commonFile))
	e.marks(commonFile, "7:0 unused/key")
	e.set(commonFile, "---\n"+e.read(commonFile))
	expectParts(t, e.marks(commonFile), "8:0 unused/key")
}

func TestFilesThatAreNotInTheRepo(t *testing.T) {
	e := startEditor(t, newRepo(t))
	e.set("site/profile/manifests/new/part.pp", "class profile::new::part {\n  include profile::wep\n}\n")
	expectParts(t, e.marks("site/profile/manifests/new/part.pp"), "2:10 ", "profile::wep")
	e.set("../elsewhere.pp", "class {")
	expectParts(t, e.marks("../elsewhere.pp"), "syntax/manifest")
}

func TestQuickFix(t *testing.T) {
	e := startEditor(t, newRepo(t))
	original := e.read(webFile)
	e.replace(webFile, "root => '/srv'", "rot => '/srv'")
	at := e.at(webFile, "r‸ot =>").Position
	actions, err := e.CodeAction(e.ctx, &protocol.CodeActionParams{TextDocument: e.id(webFile), Range: protocol.Range{Start: at, End: at}})
	must(t, err)
	if len(actions) != 1 {
		t.Fatalf("got %d actions for:\n%s", len(actions), e.marks(webFile))
	}
	e.apply(actions[0].(*protocol.CodeAction).Edit)
	if e.read(webFile) != original {
		t.Errorf("the fix gives:\n%s", e.read(webFile))
	}
}

func TestFormatting(t *testing.T) {
	e := startEditor(t, newRepo(t))
	for before, want := range map[string]string{
		"class a{\nnotice( 'é😀' )\n}":      "class a {\n  notice('é😀')\n}\n",
		"class a{\r\nnotice( 1 )\r\n}\r\n": "class a {\r\n  notice(1)\r\n}\r\n",
		"class a{":                         "class a{",
	} {
		e.set(dbFile, before)
		edits, err := e.Formatting(e.ctx, &protocol.DocumentFormattingParams{TextDocument: e.id(dbFile)})
		must(t, err)
		if got := applied(before, edits); got != want {
			t.Errorf("%q becomes %q, want %q", before, got, want)
		}
	}
}

func (e *editor) definition(name, marked string) string {
	e.t.Helper()
	result, err := e.Definition(e.ctx, &protocol.DefinitionParams{TextDocumentPositionParams: e.at(name, marked)})
	must(e.t, err)
	locations, _ := result.(protocol.LocationSlice)
	return strings.Join(e.spell(locations), ", ")
}

func TestDefinition(t *testing.T) {
	e := startEditor(t, newRepo(t))
	for _, c := range []struct{ file, at, want string }{
		{"manifests/site.pp", "profile::w‸eb", "web.pp:2 profile::web"},
		{"manifests/site.pp", "si‸ze", "db.pp:1 $size"},
		{webFile, "include n‸tp", "init.pp:1 ntp"},
		{webFile, "Profile::P‸ort", "port.pp:1 Profile::Port"},
		{webFile, "web.conf.e‸rb", "web.conf.erb:1"},
		{webFile, "profile/mo‸td", "motd:1"},
		{webFile, "profile::si‸te", "site.pp:1 profile::site"},
		{webFile, "ro‸ot =>", "site.pp:1 $root"},
		{webFile, "${po‸rt}", "web.pp:3 $port"},
		{webFile, "notice($po‸rt)", "web.pp:15 $port"},
		{webFile, "profile::dou‸ble", "double.pp:1 profile::double"},
		{webFile, "'ban‸ner'", "common.yaml:6 banner"},
		{webFile, "Port $po‸rt", "common.yaml:4 profile::web::port, web2.yaml:1 profile::web::port"},
		{webFile, "fi‸le {", ""},
		{dbFile, "$profile::web::po‸rt", "web.pp:3 $port"},
		{dbFile, "$profile::w‸eb::port", "web.pp:2 profile::web"},
		{commonFile, "web::pass‸word", "web.pp:4 $password"},
		{commonFile, "ban‸ner", "web.pp:16 'banner'"},
		{commonFile, "- profile::w‸eb", "web.pp:2 profile::web"},
		{"site/profile/templates/web.conf.erb", "@po‸rt", "web.pp:3 $port"},
	} {
		if got := e.definition(c.file, c.at); got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.at, c.file, got, c.want)
		}
	}
	e.replace(webFile, "  include ntp\n", "  include ntp\n  $broken = = 1\n")
	if got := e.definition(webFile, "profile::dou‸ble"); got != "double.pp:1 profile::double" {
		t.Errorf("in a file with a syntax error: got %q", got)
	}
}

func TestReferences(t *testing.T) {
	e := startEditor(t, newRepo(t))
	for _, c := range []struct {
		file, at string
		want     []string
	}{
		{webFile, "class profile::w‸eb", []string{
			"common.yaml:8 profile::web", "site.pp:2 profile::web", "db.pp:2 'Profile::Web'", "db.pp:3 $profile::web::port", "web.conf.erb:2 'profile::web::port'",
		}},
		{webFile, "Port $po‸rt", []string{
			"common.yaml:2 port", "common.yaml:4 port", "common.yaml:6 port", "web2.yaml:1 port", "db.pp:3 port",
			"web.pp:14 port", "web.pp:16 port", "web.conf.erb:1 port", "web.conf.erb:2 port",
		}},
		{"site/profile/files/motd", "Wel‸come", []string{"web.pp:12 'puppet:///modules/profile/motd'"}},
		{"site/profile/templates/web.conf.erb", "lis‸ten", []string{"web.pp:9 'profile/web.conf.erb'"}},
		{"site/profile/functions/double.pp", "dou‸ble", []string{"web.pp:16 profile::double"}},
		{"site/profile/types/port.pp", "Po‸rt", []string{"web.pp:3 Profile::Port"}},
		{commonFile, "ban‸ner", []string{"web.pp:16 'banner'"}},
	} {
		locations, err := e.References(e.ctx, &protocol.ReferenceParams{TextDocumentPositionParams: e.at(c.file, c.at)})
		must(t, err)
		if diff := cmp.Diff(c.want, e.spell(locations)); diff != "" {
			t.Errorf("%s in %s:\n%s", c.at, c.file, diff)
		}
	}
}

func TestSymbols(t *testing.T) {
	e := startEditor(t, newRepo(t))
	outline, err := e.DocumentSymbol(e.ctx, &protocol.DocumentSymbolParams{TextDocument: e.id(webFile)})
	must(t, err)
	class := outline.(protocol.DocumentSymbolSlice)[0]
	got := []string{class.Name}
	for _, member := range class.Children {
		got = append(got, member.Name)
	}
	want := []string{"profile::web", "$port", "$password", "file '/etc/web.conf'", "file '/etc/motd'", `profile::site "é😀 ${port}"`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	found, err := e.Symbols(e.ctx, &protocol.WorkspaceSymbolParams{Query: "PORT prof"})
	must(t, err)
	encoded, err := protocol.Marshal(found)
	must(t, err)
	expectParts(t, string(encoded), "types/port.pp", `"profile::web::port"`, "nodes/web2.yaml")
	if strings.Contains(string(encoded), "db.pp") {
		t.Errorf("too much matches: %s", encoded)
	}
}

func TestCompletion(t *testing.T) {
	e := startEditor(t, newRepo(t))
	const head = "class profile::db (Integer $size) {\n  "
	for _, c := range []struct{ file, typed, want string }{
		{dbFile, head + "include profile::‸\n}", "profile::db profile::web"},
		{dbFile, head + "include ntp, profile::w‸", "profile::web"},
		{dbFile, head + "class { 'nt‸", "ntp"},
		{dbFile, head + "class { 'profile::web':\n port => 1, p‸", "password => "},
		{dbFile, head + "profile::site { 'a': o‸ }\n}", "owner => "},
		{dbFile, head + "file { 'a': ensure => { 1 => 2 }, mo‸", "mode => "},
		{dbFile, head + "File { requ‸", "require => "},
		{dbFile, head + "profile::s‸", "profile::site"},
		{dbFile, head + "$x = Profile::P‸", "Profile::Port"},
		{dbFile, head + "$sign = 1\n notice($si‸)\n}", "size sign"},
		{dbFile, head + "[1].each |$item| { notice(\"${it‸", "item"},
		{dbFile, head + "notice($ntp::‸", "ntp::servers"},
		{dbFile, head + "lookup('ba‸')\n}", "banner"},
		{dbFile, head + "template('profile/w‸", "profile/web.conf.erb"},
		{dbFile, head + "# include pro‸", ""},
		{dbFile, head + "notice('a word pro‸", ""},
		{commonFile, "a: 1\nntp::‸\n", "ntp::servers: "},
		{commonFile, "a: 1\nprofile::web::p‸\n", "profile::web::port:  profile::web::password: "},
		{commonFile, "a: \"%{lookup('ban‸", "banner"},
		{commonFile, "a: ban‸", ""},
	} {
		e.set(c.file, strings.Replace(c.typed, "‸", "", 1))
		result, err := e.Completion(e.ctx, &protocol.CompletionParams{TextDocumentPositionParams: e.at(c.file, c.typed)})
		must(t, err)
		var got []string
		for _, item := range result.(*protocol.CompletionList).Items {
			got = append(got, item.TextEdit.(*protocol.TextEdit).NewText)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.typed, got, c.want)
		}
	}
}

func (e *editor) hover(name, marked string) string {
	e.t.Helper()
	hover, err := e.Hover(e.ctx, &protocol.HoverParams{TextDocumentPositionParams: e.at(name, marked)})
	must(e.t, err)
	return hover.Contents.(*protocol.MarkupContent).Value
}

func TestHoverShowsValuesAcrossTheFleet(t *testing.T) {
	e := startEditor(t, newRepo(t))
	got := e.hover(webFile, "Port $po‸rt")
	expectParts(t, got, "Profile::Port $port", "across 3 nodes", "# data/common.yaml: ", "db1", "\n80\n", "# data/nodes/web2.yaml: ", "\n8080\n")
	e.replace(commonFile, "port: 80", "port: 81")
	expectParts(t, e.hover(commonFile, "profile::web::po‸rt: 81"), "\n81\n")
	expectParts(t, e.hover(dbFile, "$si‸ze"), "# no value: ")
	expectParts(t, e.hover(webFile, "profile::si‸te"), "define profile::site (", "String $owner = 'www',")
}

func TestHoverMasksSecretsAndKeepsTextAsText(t *testing.T) {
	e := startEditor(t, newRepo(t))
	e.replace(webFile, "$password,", "$password = 'default-is-secret',")
	e.replace(commonFile, "banner: ", "copy: \"x %{lookup('profile::web::password')}\"\nurl: postgres://app:url-is-secret@db/app\nfence: \"```\\n![a](b)\"\nbanner: ")
	for _, got := range []string{e.hover(webFile, "$pass‸word"), e.hover(commonFile, "co‸py"), e.hover(commonFile, "u‸rl:"), e.hover(webFile, "class profile::w‸eb")} {
		if strings.Contains(got, "is-secret") {
			t.Errorf("a secret shows in:\n%s", got)
		}
	}
	expectParts(t, e.hover(commonFile, "fen‸ce"), "````puppet\n")
}

func (e *editor) lenses(name string) (titles string) {
	e.t.Helper()
	lenses, err := e.CodeLens(e.ctx, &protocol.CodeLensParams{TextDocument: e.id(name)})
	must(e.t, err)
	for _, lens := range lenses {
		titles += fmt.Sprintf("%d: %s", lens.Range.Start.Line+1, lens.Command.Title)
		_, err := e.ExecuteCommand(e.ctx, &protocol.ExecuteCommandParams{Command: lens.Command.Command, Arguments: lens.Command.Arguments})
		must(e.t, err)
	}
	return titles
}

func TestLensCountsNodes(t *testing.T) {
	e := startEditor(t, newRepo(t))
	expectParts(t, e.lenses(webFile), "2: reaches 2 of 3 nodes")
	e.awaitMessage("web1, web2")
	expectParts(t, e.lenses("data/nodes/web2.yaml"), "1: reaches 1 of 3 nodes")
	e.replace("manifests/site.pp", "/^web/", "'web1'")
	e.save("manifests/site.pp")
	expectParts(t, e.lenses(webFile), "2: reaches 1 of 3 nodes")

	e = startEditor(t, newRepo(t, ".puppet-impact.yaml", ""))
	expectParts(t, e.lenses(dbFile), "stand-in node")
}

func TestSavingMarksWhatEachLineDoes(t *testing.T) {
	e := startEditor(t, newRepo(t))
	original := e.read(commonFile)
	e.replace(commonFile, "port: 80", "port: 81")
	e.save(commonFile)
	// web2 has a value of its own.
	expectParts(t, e.marks(commonFile, "4:0 impact/change"), "changes File[/etc/web.conf] (web1)\n")

	e.set(commonFile, "---\n"+e.read(commonFile))
	expectParts(t, e.marks(commonFile), "5:0 impact/change")
	e.replace(commonFile, "port: 81", "port: 82")
	if got := e.marks(commonFile); strings.Contains(got, "impact/") {
		t.Errorf("the mark outlives its line:\n%s", got)
	}

	e.set(commonFile, strings.Replace(original, "port: 80", "port: 0", 1))
	e.save(commonFile)
	e.await("error that names web1", func() bool {
		return slices.ContainsFunc(e.diagnostics[e.uri(commonFile)].Diagnostics, func(d protocol.Diagnostic) bool {
			return d.Severity == protocol.DiagnosticSeverityError && strings.Contains(fmt.Sprint(d.Message), "web1")
		})
	})
}

func TestChangesByOtherPrograms(t *testing.T) {
	e := startEditor(t, newRepo(t))
	e.set(dbFile, "class profile::db (Integer $size) { include profile::extra }\n")
	e.marks(dbFile, "profile::extra")
	const extra = "site/profile/manifests/extra.pp"
	must(t, os.WriteFile(filepath.Join(e.dir, extra), []byte("class profile::extra {}\n"), 0o600))
	event := protocol.FileEvent{URI: e.uri(extra), Type: protocol.FileChangeTypeCreated}
	must(t, e.DidChangeWatchedFiles(e.ctx, &protocol.DidChangeWatchedFilesParams{Changes: []protocol.FileEvent{event}}))
	e.await("clean list", func() bool {
		return !slices.ContainsFunc(e.diagnostics[e.uri(dbFile)].Diagnostics, func(d protocol.Diagnostic) bool {
			return strings.Contains(fmt.Sprint(d.Message), "profile::extra")
		})
	})
}
