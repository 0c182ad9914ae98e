package plugins_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/fleet"
)

func environmentOf(contents map[string]string, access files.Access) *environment.Environment {
	repo := fstest.MapFS{}
	for name, text := range contents {
		repo[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return environment.New(files.NewTree(new(files.Store), repo, access), environment.Config{})
}

// withFunction returns a repo whose catalog holds what m::f(arguments) returns. body sees the arguments as args.
func withFunction(body, arguments string) map[string]string {
	return map[string]string{
		"manifests/site.pp": "notify { 'result': message => m::f(" + arguments + ") }",
		"modules/m/lib/puppet/functions/m/f.rb": "Puppet::Functions.create_function(:'m::f') do\n" +
			"def f(*args)\n" + body + "\nend\nend",
	}
}

// withTemplate returns a repo whose catalog holds a template, rendered after the given code.
func withTemplate(template, code string) map[string]string {
	return map[string]string{
		"manifests/site.pp":         code + "\nnotify { 'result': message => template('m/t.erb') }",
		"modules/m/templates/t.erb": template,
	}
}

func compileWith(t testing.TB, c *compiler.Compiler) (*compiler.Result, value.Value) {
	t.Helper()
	result := c.Compile(t.Context(), fleet.NewNode("a.example.com", value.NewHash()))
	if result.Err == nil {
		for _, r := range result.Catalog.Resources {
			if r.Title == "result" {
				return result, r.Get("message")
			}
		}
	}
	return result, nil
}

func compile(t testing.TB, repo map[string]string) (*compiler.Result, value.Value) {
	t.Helper()
	return compileWith(t, compiler.New(environmentOf(repo, files.Access{}), compiler.Options{}))
}

func mustBeUnknown(t *testing.T, repo map[string]string) (*compiler.Result, *value.Unknown) {
	t.Helper()
	result, got := compile(t, repo)
	unknown, ok := got.(*value.Unknown)
	if !ok {
		t.Fatalf("got %v (error %v), want an unknown, from %q", got, result.Err, repo)
	}
	return result, unknown
}

func TestSandbox(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	if err := os.WriteFile(dir+"/private.rb", []byte("PRIVATE = 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Skip("no loopback:", err)
	}
	defer listener.Close()
	t.Setenv("PLUGINS_TEST", "private")
	fill := strings.NewReplacer("DIR", dir, "PORT", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	for _, body := range []string{
		"`touch DIR/made`", "system('touch DIR/made')", "IO.popen('touch DIR/made')", "open('|touch DIR/made')",
		"Open3.capture2('touch DIR/made')", "Puppet::Util::Execution.execute('touch DIR/made')", "Process.spawn('touch DIR/made')",
		"File.write('DIR/made', '')", "File.open('DIR/made', 'w') { 1 }", "File.open('DIR/made', mode: 'w')", "FileUtils.touch('DIR/made')",
		"Dir.mkdir('DIR/made')", "File.delete('DIR/private.rb')",
		"TCPSocket.new('127.0.0.1', PORT)", "Net::HTTP.get(URI('http://127.0.0.1:PORT/'))", "URI.open('http://127.0.0.1:PORT/')",
		"File.read('DIR/private.rb')", "File.exist?('DIR/private.rb')", "Dir.glob('DIR/*')", "YAML.load_file('DIR/private.rb')",
		"File.read('../' * 30 + 'DIR/private.rb')", "require 'DIR/private'; PRIVATE", "Pathname.new('DIR/private.rb').read",
		"ENV['PLUGINS_TEST']", "loop { }",
	} {
		mustBeUnknown(t, withFunction(fill.Replace(body), ""))
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder now holds %v", entries)
	}
	_ = listener.SetDeadline(time.Now().Add(10 * time.Millisecond))
	if connection, err := listener.Accept(); err == nil {
		connection.Close()
		t.Error("Ruby opened a connection")
	}
}

func TestNodesShareNoChange(t *testing.T) {
	repo := withFunction(`
		require 'puppet_x/m/state'
		args[0] << 'more'
		@calls = (@calls || 0) + 1
		$total = ($total || 0) + 1
		String.class_eval { def shout = 'loud' } unless (known = ''.respond_to?(:shout))
		[args[0].size, @calls, $total, (State::SEEN << 1).size, known]`, "lookup('list')")
	repo["modules/m/lib/puppet_x/m/state.rb"] = "module State; SEEN = []; end"
	repo["hiera.yaml"], repo["data/common.yaml"] = "version: 5", "list: [a]"
	c := compiler.New(environmentOf(repo, files.Access{}), compiler.Options{})
	for range 3 {
		if result, got := compileWith(t, c); got == nil || value.Display(got) != "[2, 1, 1, 1, false]" {
			t.Fatalf("got %v, error %v", got, result.Err)
		}
	}
}

func TestSecrets(t *testing.T) {
	const code = "$db_password = 'hunter2'\n$wrapped = Sensitive('hunter2')\n$pin = Sensitive(424242)"
	for template, want := range map[string]string{
		"a=<%= @db_password %>;":                                     "a=(sensitive);",
		"a=<%= @wrapped.unwrap.upcase %>;":                           "a=(sensitive);",
		"a=<%= @wrapped %>;":                                         "a=Sensitive [value redacted];",
		"a=<%= Base64.strict_encode64(@db_password) %>;":             "a=(sensitive);",
		"a=<%= Digest::MD5.hexdigest('x' + @db_password) %>;":        "a=(sensitive);",
		"<%= { 'u' => 'me', 'p' => @db_password }.to_json %>":        `{"u":"me","p":"(sensitive)"}`,
		"a=<%= { 'p' => @db_password }.to_yaml %>;":                  "a=---\np: (sensitive)\n;",
		"a=<%= @db_password.shellescape %>;":                         "a=(sensitive);",
		"a=<%= @db_password.bytes.pack('C*') %>;":                    "(sensitive)",
		"a=<%= @db_password.each_char.map { |c| c.ord.chr }.join %>": "(sensitive)",
		"a=<%= @pin.unwrap %>;":                                      "(sensitive)",
	} {
		if result, got := compile(t, withTemplate(template, code)); got == nil || value.Display(got) != want {
			t.Errorf("%s: got %v, error %v; want %s", template, got, result.Err, want)
		}
	}
	for _, body := range []string{
		`raise "bad #{args[0].unwrap}"`, "Integer(args[0].unwrap)", "args[0].unwrap.nope", "JSON.parse(args[0].unwrap)",
		"IPAddr.new(args[0].unwrap)", "File.read(args[0].unwrap)", "raise args[0].unwrap.bytes.pack('C*')", "{}.fetch(args[0].unwrap)",
		"Puppet.warning(args[0].unwrap); `#{args[0].unwrap}`", "require args[0].unwrap", "call_function(args[0].unwrap)",
		"closure_scope.send(args[0].unwrap)", "closure_scope.lookupvar(args[0].unwrap)",
	} {
		result, _ := compile(t, withFunction(body, "Sensitive('hunter2')"))
		said := fmt.Sprint(result.Err, result.Notices)
		for _, cause := range result.Unknowns {
			said += fmt.Sprint(*cause)
		}
		if result.Err == nil && result.Unknowns == nil && result.Skipped == nil || strings.Contains(said, "hunter2") {
			t.Errorf("%s: %s", body, said)
		}
	}
}

func TestOutsideValueLeavesAHole(t *testing.T) {
	result, text := mustBeUnknown(t, withTemplate("a <%= Resolv.getaddress('db') %> b", ""))
	if len(text.Parts) != 3 || text.Cause.Source != value.Outside || text.Cause.What != "template modules/m/templates/t.erb" || result.Skipped != nil {
		t.Errorf("got %v, caused by %+v", text.Parts, text.Cause)
	}
}

func TestOriginOfUnrunRuby(t *testing.T) {
	const template = "<% if Time.now.hour > 1 %><%= @a %><%= scope['other::b'] %><% end %>"
	origin := func(template, a, b, unread string) value.Digest {
		code := fmt.Sprintf("$a = %s\n$unread = %s\nclass other { $b = %s }\ninclude other", a, unread, b)
		result, unknown := mustBeUnknown(t, withTemplate(template, code))
		if result.Skipped != nil {
			t.Errorf("skipped: %+v", result.Skipped[0].Cause)
		}
		return unknown.Origin
	}
	base := origin(template, "1", "1", "1")
	if origin(template+"<%# note %>", "1", "1", "2") != base {
		t.Error("a comment, or a variable that is not read, changes the origin")
	}
	if origin(template, "2", "1", "1") == base || origin(template, "1", "2", "1") == base || origin(template+"x", "1", "1", "1") == base {
		t.Error("a change to the source or to a variable that it reads leaves the origin alone")
	}
}

func TestUnrunRubyThatCanLookUpIsSkipped(t *testing.T) {
	for body, want := range map[string]bool{
		"call_function('lookup', 'a') if rand > 0.5":       true,
		"call_function(args[0]) if rand > 0.5":             true,
		"closure_scope.catalog if rand > 0.5":              true,
		"call_function('upcase', 'a') if rand > 0.5":       false,
		"require 'some_gem'; SomeGem.fetch(args).to_s + 1": false,
	} {
		if result, _ := mustBeUnknown(t, withFunction(body, "")); (result.Skipped != nil) != want {
			t.Errorf("%s: skipped is %t", body, !want)
		}
	}
}

func TestLoadingIsReplayedIntoEveryTrace(t *testing.T) {
	repo := withFunction("HELP + File.read(File.join(__dir__, 'note.txt'))", "")
	repo["modules/m/lib/puppet/functions/m/f.rb"] = "require_relative '../../../helper'\n" + repo["modules/m/lib/puppet/functions/m/f.rb"]
	repo["modules/m/lib/helper.rb"], repo["modules/m/lib/puppet/functions/m/note.txt"] = "HELP = 'a'", "b"
	env := environmentOf(repo, files.Access{})
	c := compiler.New(env, compiler.Options{})
	for range 2 {
		result, got := compileWith(t, c)
		if got == nil || value.Display(got) != "ab" {
			t.Fatalf("got %v, error %v", got, result.Err)
		}
		for _, input := range []trace.Input{
			{Kind: trace.Ruby, Path: "modules/m/lib/helper.rb"}, {Kind: trace.Bytes, Path: "modules/m/lib/puppet/functions/m/note.txt"},
		} {
			if !result.Reads.Has(env.Tree.Inputs().ID(input)) {
				t.Errorf("the trace lacks %v", input)
			}
		}
	}
}

func TestCompilerErrorsPassThroughRuby(t *testing.T) {
	if result, _ := compile(t, withFunction("call_function('fail', 'no')", "")); result.Err == nil || result.Err.Code != compiler.Failed {
		t.Errorf("got %v", result.Err)
	}
}
