package rules

import "testing"

func TestClassify(t *testing.T) {
	inModule := func(name string) Place { return Place{Path: "site/m/" + name, Module: "m", InModule: name} }
	for _, c := range []struct {
		place   Place
		level   Level
		purpose Purpose
	}{
		{Place{Path: "README.md"}, LevelSafe, Documentation},
		{Place{Path: "docs/img/flow.png"}, LevelSafe, Documentation},
		{Place{Path: ".github/PULL_REQUEST_TEMPLATE.md"}, LevelSafe, Documentation},
		{Place{Path: "docs/build.sh"}, LevelWarning, Tooling},
		{Place{Path: "hosts.txt"}, LevelWarning, Unknown},
		{Place{Path: "elsewhere/m/files/README.md"}, LevelWarning, Unknown},
		{Place{Path: ".github/workflows/ci.yml"}, LevelWarning, Tooling},
		{Place{Path: "infra/main.tf"}, LevelWarning, Tooling},
		{Place{Path: "puppet/hiera.yaml"}, LevelDanger, Unknown},
		{Place{Path: "manifests/site.pp", Purpose: Manifest}, LevelDanger, Manifest},
		{Place{Path: "docs/a.yaml", Purpose: HieraData, Audience: OneNode}, LevelLimited, HieraData},
		{Place{Path: "d/role/a.yaml", Purpose: HieraData, Audience: Group}, LevelWarning, HieraData},
		{Place{Path: "d/common.yaml", Purpose: HieraData, Audience: EveryNode}, LevelDanger, HieraData},
		{Place{Path: "env/lib/puppet/functions/f.rb", InEnvironment: "lib/puppet/functions/f.rb"}, LevelWarning, RubyFunction},
		{Place{Path: "types/port.pp", InEnvironment: "types/port.pp"}, LevelWarning, Manifest},
		{inModule("README.md"), LevelSafe, Documentation},
		{inModule("files/README.md"), LevelWarning, ServedFile},
		{inModule("files/.gitkeep"), LevelWarning, ServedFile},
		{inModule("templates/LICENSE"), LevelWarning, Template},
		{inModule("hiera.yaml"), LevelWarning, HieraConfig},
		{inModule("types/port.pp"), LevelWarning, Manifest},
		{inModule("plans/deploy.pp"), LevelWarning, Task},
		{inModule("lib/puppet/functions/m/f.rb"), LevelWarning, RubyFunction},
		{inModule("lib/puppet/type/t.rb"), LevelWarning, Plugin},
		{inModule("facts.d/site.txt"), LevelWarning, Fact},
		{inModule("spec/a_spec.rb"), LevelWarning, Tooling},
	} {
		if got := Classify(c.place); got.Level != c.level || got.Purpose != c.purpose || got.Reason == "" {
			t.Errorf("%s: got %+v, want %s and purpose %d", c.place.Path, got, c.level, c.purpose)
		}
	}
}
