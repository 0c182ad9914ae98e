package analyzers_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/all"
	"puppet-impact/analyzers/linttest"
	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/rules"
)

func lint(t *testing.T, repo linttest.Repo) *analyzers.Result {
	t.Helper()
	return observe(t, repo).Finish()
}

func observe(t *testing.T, repo linttest.Repo) *analyzers.Run {
	t.Helper()
	checks := slices.DeleteFunc(all.Checks(), func(c *analyzers.Check) bool { return c.Severity == rules.Note || c.Severity == rules.Off })
	return repo.Observe(t, environment.Config{}, checks...)
}

func ruleNames(findings []rules.Finding) (names []string) {
	for _, f := range findings {
		names = append(names, f.Rule)
	}
	return names
}

func TestIntroduced(t *testing.T) {
	const web, problem = "modules/app/manifests/web.pp", "  notice($typo)\n"
	base := linttest.Repo{web: "class app::web {\n" + problem + "}"}
	for name, c := range map[string]struct {
		head linttest.Repo
		want int
	}{
		"lines added above": {linttest.Repo{web: "\n\nclass app::web {\n  $a = 1\n" + problem + "}"}, 0},
		"class renamed":     {linttest.Repo{"modules/site/manifests/www.pp": "class site::www {\n" + problem + "}"}, 0},
		"variable renamed":  {linttest.Repo{web: "class app::web {\n  notice($tpyo)\n}"}, 0},
		"line edited":       {linttest.Repo{web: "class app::web {\n  warning('a', $typo)\n}"}, 0},
		"problem added":     {linttest.Repo{web: "class app::web {\n" + problem + "  notice($other)\n}"}, 1},
		"problem exchanged": {linttest.Repo{web: "class app::web {\n  file { $other: }\n}"}, 1},
		"problem copied": {linttest.Repo{
			web: "class app::web {\n" + problem + "}", "modules/app/manifests/db.pp": "class app::db {\n" + problem + "}",
		}, 1},
	} {
		if got := observe(t, c.head).FinishSince(observe(t, base)).Findings; len(got) != c.want {
			t.Errorf("%s introduces %v, want %d findings", name, ruleNames(got), c.want)
		}
	}
}

func TestFailureJoinsItsCause(t *testing.T) {
	findings := lint(t, linttest.Repo{
		"manifests/site.pp":             "include app",
		"modules/app/manifests/init.pp": "class app (String $user = undef) {}",
		"facts/a.json":                  "{}",
		"facts/b.json":                  "{}",
	}).Findings
	if len(findings) != 1 || findings[0].Rule != "undef/default-mismatch" || findings[0].Severity != rules.Error ||
		!slices.Equal(findings[0].Nodes, []string{"a", "b"}) {
		t.Errorf("got %+v, want one error for both nodes", findings)
	}
}

func TestFaultInThirdPartyCodeIsShownWhereItIsCaused(t *testing.T) {
	repo := linttest.Repo{
		"manifests/site.pp":             "\nclass { 'ntp': servers => [] }",
		"modules/ntp/manifests/init.pp": "class ntp ($servers) { if empty($servers) { fail('no servers') } notice($typo) }",
	}
	findings := repo.Lint(t, environment.Config{Installed: []string{"modules"}}, all.Checks()...).Findings
	if len(findings) != 1 || findings[0].File != "manifests/site.pp" || findings[0].Line != 2 {
		t.Errorf("got %+v, want one finding at the declaration", findings)
	}
}

func TestExcerptsHideSecrets(t *testing.T) {
	for name, text := range map[string]string{
		"attribute.pp":  "user { 'a': password => 'hunter2' }",
		"parameter.pp":  "class a ($api_token = hunter2) {}",
		"sensitive.pp":  `$a = Sensitive("x${b}hunter2")`,
		"variable.pp":   "$a = 'hunter2'\n$b = Sensitive.new($a)",
		"lookup.pp":     "$a = lookup('db::password', String, 'first', 'hunter2')",
		"no_diff.pp":    "file { '/a': show_diff => false, content => @(E) }\nhunter2\nE\n",
		"broken.pp":     "user { 'a': password =>\n  'hunter2' 1 }",
		"address.pp":    "$a = 'https://deploy:hunter2@git.example.com/a.git'",
		"Puppetfile":    "mod 'a', git: 'https://hunter2hunter2hunter2@git.example.com/a.git'",
		"a.erb":         "password = hunter2<%= @a %>",
		"a.epp":         "bindpw hunter2 <%= $a %>",
		"a.yaml":        "a: &a hunter2\ntokens:\n- hunter2\nsecret: |\n  hunter2\n  x hunter2: y\nd: {pw: hunter2}\npass: *a",
		"a.json":        `{"token": "hunter2",` + "\n" + `"b": "a://b:hunter2@c"}`,
		"hiera.yaml":    "options:\n  token: hunter2",
		"a.tfstate":     `"a": "hunter2"`,
		"lib/secret.rb": "secret = 'hunter2'",
	} {
		repo, _ := linttest.Repo{name: text}.Open(t, environment.Config{})
		for line := 1; line <= strings.Count(text, "\n")+1; line++ {
			if excerpt := repo.Excerpt(name, line); strings.Contains(excerpt, "hunter2") {
				t.Errorf("%s shows %s", name, excerpt)
			}
		}
	}
	const plain = "file { '/a': owner => 'root' }"
	repo, _ := linttest.Repo{"a.pp": plain + "\r\n"}.Open(t, environment.Config{})
	if got := repo.Excerpt("a.pp", 1); got != plain {
		t.Errorf("got %q, want %q", got, plain)
	}
}

func TestNarrow(t *testing.T) {
	files := linttest.Repo{
		"modules/app/manifests/web.pp":    "class app::web { app::site { 'a': } notice(template('app/motd.erb')) }",
		"modules/app/manifests/site.pp":   "define app::site {}",
		"modules/app/manifests/reader.pp": "class app::reader { notice($app::web::port) }",
		"modules/app/manifests/db.pp":     "class app::db ($port = 1) {}",
		"modules/app/templates/motd.erb":  "",
		"data/common.yaml":                "app::web::port: 1",
		"data/nodes/a.yaml":               "a: 1",
	}
	for changed, want := range map[string]string{
		"modules/app/manifests/web.pp":   "reader.pp site.pp web.pp",
		"modules/app/templates/motd.erb": "web.pp motd.erb",
		"data/nodes/a.yaml":              "a.yaml",
	} {
		after := maps.Clone(files)
		after[changed] = strings.Replace(after[changed], "{ app::site { 'a': }", "{ $port = 1 app::site { 'b': }", 1) + "\n"
		if index.HasDataExtension(changed) {
			after[changed] += "app::db::port: 2"
		}
		base, _ := files.Open(t, environment.Config{})
		head, _ := after.Open(t, environment.Config{})
		analyzers.Narrow(base, head, []string{changed})
		var got []string
		for _, name := range head.Files("") {
			got = append(got, name[strings.LastIndex(name, "/")+1:])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("a change to %s affects %v, want %s", changed, got, want)
		}
	}
}

func TestOverlappingFixesWait(t *testing.T) {
	edit := func(from, to int, text string) rules.Edit {
		return rules.Edit{Location: rules.Location{File: "a", Line: 2, Column: from, EndLine: 2, EndColumn: to}, Text: text}
	}
	texts, applied := analyzers.Apply([]rules.Fix{
		{Edits: []rules.Edit{edit(3, 5, "X")}},
		{Edits: []rules.Edit{edit(1, 2, "Y"), edit(4, 6, "Y")}},
		{Edits: []rules.Edit{edit(5, 6, "Z")}},
		{Edits: []rules.Edit{edit(6, 99, "")}},
	}, func(string) string { return "é\r\nabcdef\r\n" })
	if want := "é\r\nabXZf\r\n"; texts["a"] != want || applied != 2 {
		t.Errorf("got %q after %d fixes, want %q after 2", texts["a"], applied, want)
	}
}

// run lints a repo without nodes, with the default options.
func run(t *testing.T, repo *analyzers.Repo, checks ...*analyzers.Check) *analyzers.Run {
	t.Helper()
	started, err := analyzers.StartContext(t.Context(), repo, checks, analyzers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return started
}

func TestOneCauseIsOneFinding(t *testing.T) {
	repo, _ := linttest.Repo{
		"manifests/site.pp": "notice(1)", "data/nodes/a.yaml": "slot: 1", "data/nodes/b.yaml": "slot: 2\nrack: 1", "data/nodes/c.yaml": "slot: 3",
	}.Open(t, environment.Config{})
	findings := run(t, repo, all.Checks()...).Finish().Findings
	if len(findings) != 2 || len(findings[0].Related) != 2 || !strings.HasSuffix(findings[0].Message, "(and in 2 more places)") {
		t.Errorf("got %+v, want one finding for each key", findings)
	}
}

func TestOneHabitIsOneFinding(t *testing.T) {
	profiles := linttest.Repo{"manifests/site.pp": "include profile", "modules/profile/manifests/init.pp": "class profile {}"}
	for _, name := range strings.Fields("a b c d e f") {
		profiles["modules/profile/manifests/"+name+".pp"] = "class profile::" + name + " {}"
	}
	for rule, files := range map[string]linttest.Repo{
		"unused/class":    profiles,
		"syntax/manifest": {"modules/app/manifests/old/a.pp": "class app::a {}", "modules/app/manifests/old/b.pp": "class app::b {}"},
		"hiera/unknown-parameter": {
			"modules/app/manifests/init.pp": "class app {}", "modules/app/hiera.yaml": "version: 5", "modules/app/data/common.yaml": "port: 1\nhost: a",
		},
		"hiera/failing-lookup": {"data/common.yaml": "lookup_options: {a: {knockout_prefix: x}, b: {knockout_prefix: x}}"},
	} {
		repo, _ := files.Open(t, environment.Config{})
		findings := run(t, repo, all.Checks()...).Finish().Findings
		if len(findings) != 1 || findings[0].Rule != rule || !strings.Contains(findings[0].Message, "(and in ") {
			t.Errorf("got %+v, want one finding of %s for all places", findings, rule)
		}
	}
}

func TestSeverities(t *testing.T) {
	const unknown = "class ntp::%s { include ntp::absent }"
	for name, c := range map[string]struct {
		repo linttest.Repo
		want rules.Severity
	}{
		"right by position":      {linttest.Repo{"manifests/site.pp": "package { 'memcached': } service { 'memcached': ensure => running }"}, rules.Note},
		"wrong now":              {linttest.Repo{"manifests/site.pp": "service { 'memcached': ensure => running } package { 'memcached': }"}, rules.Warning},
		"other system":           {linttest.Repo{"manifests/site.pp": "if $facts['os']['family'] == 'Debian' { $a = 1 } notice($a)"}, rules.Note},
		"other parameter":        {linttest.Repo{"manifests/site.pp": "class a (Boolean $b) { if $b { $a = 1 } notice($a) }"}, rules.Warning},
		"other value":            {linttest.Repo{"manifests/site.pp": "class a ($b) { case $b { 'x': { $a = 1 } 'y': { $a = 2 } } notice($a) }"}, rules.Note},
		"other value by elsif":   {linttest.Repo{"manifests/site.pp": "class a ($b) { if $b == 'x' { $a = 1 } elsif $b == 'y' { $a = 2 } notice($a) }"}, rules.Note},
		"forgotten in an option": {linttest.Repo{"manifests/site.pp": "class a ($b) { case $b { 'x': { $a = 1 } 'y': { $c = 2 } } notice($a) }"}, rules.Warning},
		"copied and doubtful":    {vendored("if false { include ntp::part }", "class ntp::part ($b = true) { if $b { $a = 1 } notice($a) }"), rules.Note},
		"downloaded": {linttest.Repo{
			"modules/ntp/manifests/init.pp": "class ntp ($b = true) { if $b { $a = 1 } notice($a) }", "modules/ntp/checksums.json": "{}", "modules/ntp/metadata.json": "{}",
		}, rules.Note},
		"required by default": {linttest.Repo{"modules/ntp/manifests/init.pp": "class ntp (String $key = undef) {}"}, rules.Note},
		"other class":         {linttest.Repo{"manifests/site.pp": "class a (Boolean $b) { if $b { $c = 1 } } class d { include a notice($a::c) }"}, rules.Note},
		"named branch":        {linttest.Repo{"Puppetfile": "mod 'a', git: 'https://example.com/a.git', branch: 'main'"}, rules.Note},
		"copied and unused":   {vendored("notice(1)", fmt.Sprintf(unknown, "part")), rules.Note},
		"copied and used":     {vendored("if false { include ntp::part }", fmt.Sprintf(unknown, "part")), rules.Error},
	} {
		checks := slices.DeleteFunc(all.Checks(), func(c *analyzers.Check) bool { return c.Severity == rules.Off })
		findings := c.repo.Lint(t, environment.Config{}, checks...).Findings
		if len(findings) != 1 || findings[0].Severity != c.want {
			t.Errorf("%s: got %+v, want one %s", name, findings, c.want)
		}
	}
}

func vendored(site, part string) linttest.Repo {
	return linttest.Repo{
		"manifests/site.pp": site, "modules/ntp/manifests/part.pp": part, "modules/ntp/LICENSE": "",
		"modules/ntp/metadata.json": `{"name": "a-ntp", "version": "1.0.0", "author": "a", "license": "MIT", "source": "", "dependencies": []}`,
	}
}

func TestPlainAnalyzer(t *testing.T) {
	repo, _ := linttest.Repo{"manifests/site.pp": "notice(1)\nnotice(2)\n"}.Open(t, environment.Config{})
	at := repo.AtOffsets("manifests/site.pp", 17, 18)
	check := &analyzers.Check{Doc: analyzers.Doc{ID: "local/two", Severity: rules.Warning}, Analyzer: &analysis.Analyzer{
		Name: "two", Doc: "finds a two", Run: func(pass *analysis.Pass) (any, error) {
			pass.Report(analysis.Diagnostic{Pos: at.Pos(), End: at.End(), Message: "a two", SuggestedFixes: at.Replace("3", "Use three")})
			return nil, nil
		},
	}}
	findings := run(t, repo, check).Finish().Findings
	want := rules.Location{File: "manifests/site.pp", Line: 2, Column: 8, EndLine: 2, EndColumn: 9}
	if len(findings) != 1 || findings[0].Location != want || findings[0].Fixes[0].Edits[0] != (rules.Edit{Location: want, Text: "3"}) {
		t.Errorf("got %+v", findings)
	}
}

func TestPanicAndCancellationAreErrors(t *testing.T) {
	repo, _ := linttest.Repo{}.Open(t, environment.Config{})
	checks := []*analyzers.Check{analyzers.New(analyzers.Doc{ID: "policy/1 odd.name", Severity: rules.Error}, func(*analyzers.Pass) { panic("bug") })}
	_, err := analyzers.StartContext(t.Context(), repo, checks, analyzers.Options{})
	if _, ok := errors.AsType[*parallel.InternalError](err); !ok {
		t.Errorf("a panic gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := analyzers.StartContext(ctx, repo, checks, analyzers.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a canceled run gives %v", err)
	}
}

func TestNamedFileThatNoRuleReads(t *testing.T) {
	repo, _ := linttest.Repo{"modules/app/examples/init.pp": "include app", "modules/app/manifests/init.pp": "class app {}"}.Open(t, environment.Config{})
	repo.Targets = map[string]bool{"modules/app/examples/init.pp": true, "modules/app/manifests/init.pp": true}
	if notes := run(t, repo, all.Checks()...).Finish().Notes; len(notes) != 1 || !strings.Contains(notes[0], "examples/init.pp") {
		t.Errorf("got the notes %q", notes)
	}
}

func TestUpgradeIntroducesEachUseThatIsReached(t *testing.T) {
	repo := linttest.Repo{
		"manifests/site.pp":               "notice($::osfamily)\ninclude app",
		"modules/app/manifests/init.pp":   "class app { notice($facts['fqdn'], template('app/a.erb')) }",
		"modules/app/templates/a.erb":     "<%= @ipaddress %>",
		"modules/app/manifests/unused.pp": "class app::unused { notice($::domain) }",
	}
	before := maps.Clone(repo)
	before["facts/node.example.com.json"] = `{"osfamily": "Debian", "fqdn": "a", "ipaddress": "10.0.0.1", "domain": "b"}`
	checks := slices.DeleteFunc(all.Checks(), func(c *analyzers.Check) bool { return c.ID != "undef/legacy-fact" })
	base := before.Observe(t, environment.Config{PuppetVersion: 7}, checks...)
	var files []string
	for _, f := range repo.Observe(t, environment.Config{}, checks...).FinishSince(base).Findings {
		files = append(files, f.File)
	}
	if want := []string{"manifests/site.pp", "modules/app/manifests/init.pp", "modules/app/templates/a.erb"}; !slices.Equal(files, want) {
		t.Errorf("got findings in %v, want %v", files, want)
	}
}

func TestVariablesFromOutsideNeedNodes(t *testing.T) {
	repo, _ := linttest.Repo{
		"manifests/site.pp":               "class config { $root = 1 } notice($::datacenter)",
		"manifests/other_site.pp":         "class config {}",
		"modules/app/manifests/init.pp":   "class app ($log_dir) { notice($app_flavour, $datacenter, $config::root, $config::other, $logdir, $port) }",
		"modules/app/manifests/server.pp": "class app::server ($port) {}",
	}.Open(t, environment.Config{})
	var found []string
	for _, f := range run(t, repo, all.Checks()...).Finish().Findings {
		found = append(found, strings.Fields(f.Message)[0])
	}
	if want := []string{"$logdir", "$port"}; !slices.Equal(found, want) {
		t.Errorf("found %v, want %v", found, want)
	}
}
