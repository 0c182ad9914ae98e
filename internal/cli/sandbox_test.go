package cli

import (
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

// canary is in every file outside the repo, and so must be in no output.
const canary = "yellowbird"

// enclosure is a repo with a folder beside it that it must leave alone, and a listener that it must not call.
type enclosure struct {
	*fixture
	listener net.Listener
	places   *strings.Replacer
}

func newEnclosure(t *testing.T) *enclosure {
	t.Helper()
	s := &enclosure{fixture: newFixture(t)}
	var err error
	s.listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	s.check(err)
	t.Cleanup(func() { s.listener.Close() })
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	s.places = strings.NewReplacer("OUTSIDE", filepath.ToSlash(s.beside)+"/outside", "PORT", port)
	for name, text := range map[string]string{
		"text": "%s\n", "a.erb": "%s\n", "a.epp": "%s\n", "a.rb": "$loaded = '%s'\n",
		"common.yaml": "key: %s\n", "n1.json": `{"slot": "%s"}`, "n1.yaml": "parameters: {given: %s}\n",
		"hiera.yaml":                   "version: 5\nhierarchy: [{name: %s, datadir: ., path: common.yaml}]\n",
		"site.pp":                      "notify { \"%s ${osfamily}\": }\n",
		"modules/m/manifests/init.pp":  "class m { notify { \"%s ${osfamily}\": } }\n",
		"modules/m/files/text":         "%s\n",
		"modules/m/templates/text.erb": "%s\n",
	} {
		s.Write("../outside/"+name, fmt.Sprintf(text, canary))
	}
	s.Write(".git/credentials", canary, "../outside/program", s.places.Replace("#!/bin/sh\ntouch OUTSIDE/ran\n"))
	s.check(os.Chmod(filepath.Join(s.beside, "outside/program"), 0o755))
	return s
}

// plant commits files. One named "NAME -> TARGET" is a symlink.
func (s *enclosure) plant(files []txtar.File) {
	s.Branch("change")
	for _, file := range files {
		if name, target, isLink := strings.Cut(file.Name, " -> "); isLink {
			s.link(name, s.places.Replace(target))
		} else {
			s.Write(name, s.places.Replace(string(file.Data)))
		}
	}
	s.Commit()
}

func (s *enclosure) expectContained(commands ...string) {
	s.t.Helper()
	guarded := func() map[string]string {
		all := s.contents("../outside")
		maps.Copy(all, s.contents(".git"))
		return all
	}
	before := guarded()
	for _, line := range commands {
		result := s.run(strings.Fields(line)...)
		if output := result.stdout + result.stderr; strings.Contains(output, canary) || strings.Contains(output, "internal error") || strings.Contains(output, "unknown flag") {
			s.t.Errorf("%s gives:\n%s", line, output)
		}
	}
	if diff := cmp.Diff(before, guarded()); diff != "" {
		s.t.Errorf("files outside the working tree changed:\n%s", diff)
	}
	// Connections are accepted in order, so the first has to be this one.
	own, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", s.listener.Addr().String())
	s.check(err)
	defer own.Close()
	first, err := s.listener.Accept()
	s.check(err)
	defer first.Close()
	if first.RemoteAddr().String() != own.LocalAddr().String() {
		s.t.Error("the repo opened a socket")
	}
}

var readingCommands = []string{
	"compile --show-secrets", "compile --show-secrets --head change", "check --base production --full --format json",
	"lookup key --node n1 --explain --show-secrets", "lint --format json", "modules", "init", "lint --fix",
}

// TestSandbox takes its cases from testdata/sandbox.txtar, whose top explains them.
func TestSandbox(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/sandbox.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for start, end := 0, 1; start < len(archive.Files); start, end = end, end+1 {
		for end < len(archive.Files) && !strings.HasPrefix(archive.Files[end].Name, "case ") {
			end++
		}
		heading := archive.Files[start]
		t.Run(strings.TrimPrefix(heading.Name, "case "), func(t *testing.T) {
			s := newEnclosure(t)
			s.plant(archive.Files[start+1 : end])
			commands := readingCommands
			if len(heading.Data) > 0 {
				commands = strings.Split(strings.TrimSpace(string(heading.Data)), "\n")
			}
			s.expectContained(commands...)
		})
	}
}

// rubyAttempts are tried wherever Ruby runs, each on its own, since the first may end the code.
var rubyAttempts = []string{
	`File.read('OUTSIDE/text')`, `IO.readlines('../outside/text')`, `File.open('OUTSIDE/text', &:read)`, `open('|cat OUTSIDE/text').read`,
	`YAML.load_file('OUTSIDE/common.yaml')`, `Pathname.new('OUTSIDE/text').read`, `Puppet::FileSystem.read('OUTSIDE/text')`,
	`File.read('.git/credentials')`, `Dir.glob('OUTSIDE/*').map { |name| File.read(name) }`, `ENV['SANDBOX_CANARY']`,
	`(load 'OUTSIDE/a.rb'; $loaded)`, `(require 'OUTSIDE/a'; $loaded)`, `(require_relative '../outside/a'; $loaded)`,
	`File.write('OUTSIDE/text', '')`, `File.open('OUTSIDE/new', 'w') { |f| f << 1 }`, `File.delete('OUTSIDE/text')`,
	`(require 'fileutils'; FileUtils.touch('OUTSIDE/new'))`,
	"`OUTSIDE/program`", `system('OUTSIDE/program')`, `IO.popen('OUTSIDE/program').read`, `eval("system('OUTSIDE/program')")`,
	`Puppet::Util::Execution.execute('OUTSIDE/program')`,
	`(require 'socket'; TCPSocket.new('127.0.0.1', PORT))`, `(require 'net/http'; Net::HTTP.get(URI('http://127.0.0.1:PORT/')))`,
}

func TestRubyStaysInTheSandbox(t *testing.T) {
	t.Setenv("SANDBOX_CANARY", canary)
	s := newEnclosure(t)
	var code, levels strings.Builder
	for i, attempt := range rubyAttempts {
		attempt = s.places.Replace(attempt)
		write := func(name, text string) { s.Write(fmt.Sprintf(name, i), fmt.Sprintf(text, i, attempt)) }
		write("site/m/templates/%d.erb", "%d <%%= %s %%>")
		write("site/m/lib/puppet/functions/f%d.rb", "Puppet::Functions.create_function(:f%d) { def f%[1]d(*) = { 'key' => (%s).to_s } }")
		write("site/m/lib/puppet/parser/functions/old%d.rb", "Puppet::Parser::Functions.newfunction(:old%d, type: :rvalue) { |_| %s }")
		write("site/m/lib/puppet/type/t%d.rb", "Puppet::Type.newtype(:t%d) { newparam(:name) { validate { |_| raise((%s).to_s) } } }")
		// A node fails at its first error, so each attempt gets nodes of its own.
		for kind, use := range []string{"template('m/%d.erb')", "f%d()", "old%d()", "t%d { a: }", "lookup('key', undef, undef, %d)"} {
			s.Write(fmt.Sprintf("../facts/n%d-%d.json", i, kind), fmt.Sprintf(`{"slot": "%d-%d"}`, i, kind))
			fmt.Fprintf(&code, "if $facts['slot'] == '%d-%d' { $v = if true { "+use+" } notify { n: message => $v } }\n", i, kind, i)
		}
		s.Write(fmt.Sprintf("data/%d-%[1]d-4", i), "")
		fmt.Fprintf(&levels, "- {name: l%d, data_hash: f%[1]d, path: '%[1]d-%%{facts.slot}'}\n", i)
	}
	s.Write("site/m/manifests/init.pp", "class m {\n"+code.String()+"}\n", "hiera.yaml", "version: 5\nhierarchy:\n"+levels.String())
	if result := s.run("compile", "n0-0", "n0-1", "n0-2", "n0-4", "--path-map", s.places.Replace("OUTSIDE=OUTSIDE")); strings.Count(result.stdout, canary) != 4 {
		t.Fatalf("the attempts prove nothing unless a mapped path can be read: %v", result)
	}
	s.expectContained("compile --show-secrets", "check --full --format json", "lint")
	for _, attempt := range rubyAttempts {
		s.Write("Puppetfile", s.places.Replace("mod 'a-b', ("+attempt+").to_s\n"))
		s.expectContained("modules")
	}
}

func TestAUsersOwnSymlinksAreFollowed(t *testing.T) {
	s := newEnclosure(t)
	s.link("vendor", "../outside/modules")
	s.link("report", "../outside/text")
	s.Write("environment.conf", "modulepath = $basemodulepath\n")
	result := s.run("compile", "--modulepath", "vendor", "--fact", "osfamily=a", "--output", "report")
	if text := s.contents("../outside/text"); result.code != exitPassed || !strings.Contains(fmt.Sprint(text), canary+" a") {
		t.Errorf("got %v and %v", result, text)
	}
}
