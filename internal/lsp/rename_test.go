package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"go.lsp.dev/protocol"

	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
)

func (e *editor) rename(name, marked, newName string) error {
	e.t.Helper()
	edit, err := e.Rename(e.ctx, &protocol.RenameParams{TextDocumentPositionParams: e.at(name, marked), NewName: newName})
	if err == nil {
		e.apply(edit)
	}
	return err
}

// expectSameCatalogs compiles every node before and after the edits on disk.
func expectSameCatalogs(t *testing.T, dir string) {
	t.Helper()
	w, err := project.Compare(project.Options{Dir: dir, Getenv: func(string) string { return "" }}, project.Comparison{Base: "HEAD"})
	must(t, err)
	defer w.Close()
	report, err := change.Check(t.Context(), &change.Request{Workspace: w, EveryNode: true})
	must(t, err)
	if nodes := report.Nodes; len(nodes.Changed)+len(nodes.Failed)+len(nodes.AlreadyBroken) > 0 {
		t.Errorf("the rename changes nodes: %+v\n%+v\n%+v", nodes, report.Changes, report.Findings)
	}
}

func TestRenameParameter(t *testing.T) {
	const child = "site/profile/manifests/tls.pp"
	e := startEditor(t, newRepo(t,
		"data/nodes/web2.yaml", "\ufeffprofile::web::port: 8080\r\nprofile::web::port_range: 1\r\n",
		"site/profile/templates/web.conf.erb", "<%= @port %> <%= scope['profile::web::port'] %> <%= scope.call_function('template', ['profile/part.erb']) %>",
		"site/profile/templates/part.erb", "<%= @port if has_variable?('port') %>",
		child, "class profile::tls inherits profile::web {\n  notice($port, inline_template('port <%= @port %>'), $profile::tls::port)\n}\n",
	))
	must(t, e.rename(commonFile, "profile::web::po‸rt: 80", "listen"))
	expectParts(t, e.read(webFile), "@param listen The port", "Port $listen,", "${listen}", "|$port| { notice($port) }", "double($listen)")
	expectParts(t, e.read(commonFile), "  profile::web::listen:\n", "profile::web::listen: 80", `"port %{lookup('profile::web::listen')}"`)
	expectParts(t, e.read("data/nodes/web2.yaml"), "profile::web::listen: 8080\r\nprofile::web::port_range")
	expectParts(t, e.read(dbFile), "$profile::web::listen")
	expectParts(t, e.read(child), "notice($listen, inline_template('port <%= @listen %>'), $profile::tls::listen)")
	expectParts(t, e.read("site/profile/templates/web.conf.erb"), "@listen", "scope['profile::web::listen']")
	expectParts(t, e.read("site/profile/templates/part.erb"), "@listen if has_variable?('listen')")

	must(t, e.rename("manifests/site.pp", "si‸ze", "$length"))
	expectParts(t, e.read(dbFile), "Integer $length")
	must(t, e.rename(webFile, "ro‸ot =>", "home"))
	expectParts(t, e.read("site/profile/manifests/site.pp"), "String $home", "<| home ==", "file { $home:")
	expectSameCatalogs(t, e.dir)
}

func TestRenameClass(t *testing.T) {
	e := startEditor(t, newRepo(t))
	must(t, e.rename("manifests/site.pp", "profile::w‸eb", "profile::http::server"))
	if _, err := os.Stat(filepath.Join(e.dir, webFile)); err == nil {
		t.Error("the old file is still there")
	}
	expectParts(t, e.read("site/profile/manifests/http/server.pp"), "class profile::http::server (", "profile/web.conf.erb")
	expectParts(t, e.read(dbFile), "Class['Profile::Http::Server']", "$profile::http::server::port")
	expectParts(t, e.read(commonFile), "  profile::http::server::port:\n", "'profile::http::server::password':", "- profile::http::server\n")
	expectSameCatalogs(t, e.dir)
}

func TestRenameDefine(t *testing.T) {
	e := startEditor(t, newRepo(t))
	must(t, e.rename(webFile, "profile::si‸te", "profile::vhost"))
	expectParts(t, e.read("site/profile/manifests/vhost.pp"), "define profile::vhost (", "Profile::Vhost <|")
	expectParts(t, e.read(webFile), "profile::vhost {")
}

func TestRenameWithABackendFunction(t *testing.T) {
	const groups = "data/groups.yaml"
	e := startEditor(t, newRepo(t,
		"hiera.yaml", "version: 5\nhierarchy:\n  - {name: Groups, path: groups.yaml, lookup_key: 'profile::by_group'}\n",
		groups, "web:\n  profile::web::port: 1\n",
	))
	expectParts(t, fmt.Sprint(e.rename(webFile, "class profile::w‸eb", "profile::http")), groups+" has keys of profile::web for a backend function")
	must(t, e.rename(webFile, "Port $po‸rt", "listen"))
	expectParts(t, e.read(groups), "  profile::web::listen: 1")
	// No hierarchy names this file any more.
	e.awaitMessage(commonFile + ":4")
}

func TestRenameRefusesWhereAFunctionRendersTheTemplate(t *testing.T) {
	const unit = "site/profile/templates/units/db.service.erb"
	e := startEditor(t, newRepo(t,
		dbFile, "class profile::db ($size) { notice(unit_template('db')) }\n",
		unit, "<%= @size %>",
		"site/profile/lib/puppet/parser/functions/unit_template.rb", `Puppet::Parser::Functions.newfunction(:unit_template, type: :rvalue) do |args|
  function_template(["profile/units/#{args[0]}.service.erb"])
end`,
	))
	expectParts(t, fmt.Sprint(e.rename(dbFile, "$si‸ze", "length")), "would break "+unit)
}

func TestRenameWarnsOfComputedNames(t *testing.T) {
	e := startEditor(t, newRepo(t, dbFile, "class profile::db ($size) { include \"profile::${size}\"\n File <| tag == 'profile::web' |> }\n"))
	must(t, e.rename(webFile, "class profile::w‸eb", "profile::http"))
	e.awaitMessage(dbFile + ":1, " + dbFile + ":2")
}

func TestRenameRefusesWhatWouldBreak(t *testing.T) {
	const class = "class profile::w‸eb"
	const port = "Port $po‸rt"
	for _, c := range []struct{ at, newName, file, content, want string }{
		{class, "profile::db", "", "", "exists already"},
		{class, "Not a name", "", "", "not a name"},
		{class, "other::web", "", "", "no module other"},
		{class, "ntp::web", "", "", "no module ntp of its own"},
		{class, "profile::http", dbFile, `class profile::db { include "${module_name}::web" }`, "would break " + dbFile},
		{class, "profile::http", dbFile, "class profile::db { include profile::web", "does not parse"},
		{class, "profile::http", "data/nodes/db1.yaml", "profile::http::port: 1", "has the key profile::http::port"},
		{port, "password", "", "", "has a $password already"},
		{port, "require", "", "", "its own use"},
		{port, "", "", "", "not a name"},
		{port, "listen", dbFile, "class profile::db ($port) { notice(template('profile/web.conf.erb')) }", "would break " + dbFile},
		{"include n‸tp", "time", "", "", "not the repo's own"},
		{"profile::dou‸ble", "profile::twice", "", "", "only a class"},
	} {
		t.Run(c.want, func(t *testing.T) {
			e := startEditor(t, newRepo(t))
			if c.file != "" {
				e.set(c.file, c.content)
			}
			err := e.rename(webFile, c.at, c.newName)
			if err == nil {
				t.Fatalf("%s was renamed to %q", c.at, c.newName)
			}
			expectParts(t, err.Error(), c.want)
		})
	}
}
