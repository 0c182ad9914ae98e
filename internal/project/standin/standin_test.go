package standin_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/standin"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
)

// describe returns a line for each stand-in: its name, system, role as a fact and as an extension, and classes.
func describe(t *testing.T, archive string, dataPaths ...string) (lines []string) {
	t.Helper()
	system, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		t.Fatal(err)
	}
	env := environment.New(files.NewTree(new(files.Store), system, files.Access{}), environment.Config{})
	source, err := standin.New([]standin.Revision{{Environment: env, DataPaths: dataPaths}}, func(node *inventory.Node) bool {
		return !strings.HasPrefix(node.Name, "ubuntu-only") || value.Display(node.Facts.Field("operatingsystem")) == "Ubuntu"
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range source.Names() {
		node, err := source.Load(t.Context(), name)
		if err != nil || !node.StandIn || !strings.HasPrefix(name, value.Display(node.Facts.Field("hostname"))) {
			t.Fatalf("%s is %+v, %v", name, node, err)
		}
		words := []string{name, value.Display(node.Facts.Field("os").(*value.Hash).Field("name"))}
		for _, fact := range []string{"role", "site"} {
			if v := node.Facts.Field(fact); v != nil {
				words = append(words, fact+"="+value.Display(v))
			}
		}
		if v := node.Extensions.Field("pp_role"); v != nil {
			words = append(words, "pp_role="+value.Display(v))
		}
		for _, class := range node.Classes {
			words = append(words, "+"+class.Name)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func TestFromNodeBlocks(t *testing.T) {
	got := describe(t, `
-- manifests/site.pp --
node 'Mail.example.com', lettuce {}
node /^db[12]\d\.example\.com$/ {}
node /^(eu-)?web\d+\.[a-z]+.example.com$/ {}
node /^cache/ {}
node /\.lab\.example\.com$/ {}
-- data/hosts/db25.yaml --
-- modules/epel/README --
`, "data/hosts/%{facts.networking.hostname}.yaml")
	want := []string{
		"a.lab.example.com RedHat", "cache.stand-in.test RedHat", "db25.example.com RedHat",
		"lettuce RedHat", "mail.example.com RedHat", "web1.a.example.com RedHat",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFromRolesAndData(t *testing.T) {
	got := describe(t, `
-- manifests/site.pp --
$role = $trusted['extensions']['pp_role']
include "role::${role}"
-- modules/role/manifests/db.pp --
-- data/nodes/web01.example.com.yaml --
-- data/roles/web.yaml --
-- data/sites/ams.yaml --
-- data/os/Rocky.yaml --
-- data/os/Debian.yaml --
-- data/common.yaml --
`, "data/nodes/%{trusted.certname}.yaml", "data/roles/%{::role}.yaml", "data/sites/%{facts.site}.yaml", "data/os/%{facts.os.name}.yaml", "data/common.yaml")
	want := []string{
		"debian.stand-in.test Debian site=ams pp_role=web",
		"debian13.stand-in.test Debian site=ams pp_role=web",
		"name-debian.stand-in.test Debian site=ams pp_role=web",
		"name-rocky.stand-in.test Rocky site=ams pp_role=web",
		"redhat.stand-in.test RedHat site=ams pp_role=web",
		"role-db.stand-in.test Debian site=ams pp_role=db +role::db",
		"role-web.stand-in.test Debian site=ams pp_role=web",
		"site-ams.stand-in.test Debian site=ams pp_role=web",
		"ubuntu.stand-in.test Ubuntu site=ams pp_role=web",
		"web01.example.com Debian site=ams pp_role=web",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSystemOnWhichNodesCompile(t *testing.T) {
	got := describe(t, "-- manifests/site.pp --\nnode 'ubuntu-only' {}\n")
	if diff := cmp.Diff([]string{"ubuntu-only Ubuntu"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestVariablesThatTheManifestDerives(t *testing.T) {
	got := describe(t, `
-- manifests/site.pp --
$host = $trusted['certname'].split('[.]')[0]
$site = $host.split('-')[0]
-- data/nodes/ams/ams-web.yaml --
-- data/ams/common.yaml --
`, "data/nodes/%{::site}/%{::host}.yaml", "data/%{::site}/common.yaml")
	want := []string{
		"ams-web.stand-in.test Debian", "debian.stand-in.test Debian", "debian13.stand-in.test Debian",
		"redhat.stand-in.test RedHat", "ubuntu.stand-in.test Ubuntu",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
