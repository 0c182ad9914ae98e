package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"puppet-impact/internal/testing/puppettest"
	"puppet-impact/rules"
)

// serverCommands returns the commands for a script to have a PuppetDB and a Puppet Server on loopback:
//
//	serve DIR                    answer from DIR at $SERVER, and make that and ca.pem the user's defaults;
//	                             other.pem and other.key are from another CA
//	spoil KIND [SUFFIX [TIMES]]  fail as a puppettest.Fault says
//	requests                     print the requests so far
func serverCommands() map[string]func(*testscript.TestScript, bool, []string) {
	serverOf := func(ts *testscript.TestScript) **puppettest.Server { return ts.Value("server").(**puppettest.Server) }
	return map[string]func(*testscript.TestScript, bool, []string){
		"serve": func(ts *testscript.TestScript, _ bool, args []string) {
			ca, err := puppettest.NewAuthority(ts.Getenv("WORK"), "ca")
			ts.Check(err)
			_, err = puppettest.NewAuthority(ts.Getenv("WORK"), "other")
			ts.Check(err)
			server := puppettest.Start(os.DirFS(ts.MkAbs(args[0])), ca)
			ts.Defer(server.Close)
			*serverOf(ts) = server
			ts.Setenv("SERVER", server.Listener.Addr().String())
			ts.Check(configureTools(ts.Getenv("HOME"), server.URL, ca.Cert, ca.Cert, ca.Key))
		},
		"spoil": func(ts *testscript.TestScript, _ bool, args []string) {
			args = append(args, "", "")
			times, err := strconv.Atoi(cmp.Or(args[2], "0"))
			ts.Check(err)
			(*serverOf(ts)).Spoil(puppettest.Fault{Kind: args[0], Suffix: args[1], Times: times})
		},
		"requests": func(ts *testscript.TestScript, _ bool, _ []string) {
			fmt.Fprintln(ts.Stdout(), strings.Join((*serverOf(ts)).Requests(), "\n"))
		},
	}
}

// configureTools writes the file from which `puppet query` would take its server and credentials.
func configureTools(home, url, ca, cert, key string) error {
	dir := filepath.Join(home, ".puppetlabs", "client-tools")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	config := fmt.Appendf(nil, `{"puppetdb": {"server_urls": %q, "cacert": %q, "cert": %q, "key": %q}}`, url, ca, cert, key)
	return os.WriteFile(filepath.Join(dir, "puppetdb.conf"), config, 0o600)
}

// TestLiveFleet runs the scripts in testdata/live against real servers, which scripts/test-live starts.
func TestLiveFleet(t *testing.T) {
	if os.Getenv("LIVE_FLEET") == "" {
		t.Skip("scripts/test-live runs this")
	}
	project, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	params := scriptParams(t, "live")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := setup(env); err != nil {
			return err
		}
		for _, name := range []string{"LIVE_FLEET", "SERVERS", "PUPPET_REFERENCE", "PUPPETDB_URL", "PUPPET_SERVER_URL", "PUPPET_CA", "PUPPET_CERT", "PUPPET_KEY"} {
			env.Setenv(name, os.Getenv(name))
		}
		env.Setenv("PROJECT", project)
		env.Setenv("MODULES", filepath.Join(os.Getenv("PUPPET_REFERENCE"), "modules8"))
		return configureTools(env.Getenv("HOME"), os.Getenv("PUPPETDB_URL"), os.Getenv("PUPPET_CA"), os.Getenv("PUPPET_CERT"), os.Getenv("PUPPET_KEY"))
	}
	params.Cmds["same-nodes"] = expectSameNodes
	testscript.Run(t, params)
}

// expectSameNodes takes a folder of patches, each of which is a branch here, and flags that name fleets.
func expectSameNodes(ts *testscript.TestScript, _ bool, args []string) {
	patches, err := filepath.Glob(filepath.Join(args[0], "*.patch"))
	if len(patches) == 0 {
		ts.Fatalf("no patches in %s: %v", args[0], err)
	}
	output := filepath.Join(ts.Getenv("WORK"), "report.json")
	for _, patch := range patches {
		var first string
		for _, fleet := range args[1:] {
			ts.Check(os.RemoveAll(output))
			branch := strings.TrimSuffix(filepath.Base(patch), ".patch")
			exit := ts.Exec("puppet-impact", "check", "--base=main", "--head="+branch, fleet, "--whole-fleet", "--puppet-version="+ts.Getenv("SERVERS"),
				"--modulepath="+ts.Getenv("MODULES"), "--format=json", "--output="+output)
			var report rules.Report
			ts.Check(json.Unmarshal([]byte(ts.ReadFile(output)), &report))
			report.Nodes.Compiled = 0
			got := fmt.Sprintf("%v %s %+v", exit, report.Level, report.Nodes)
			if first = cmp.Or(first, got); got != first {
				ts.Fatalf("%s with %s:\n%s\nbut with %s:\n%s", branch, fleet, got, args[1], first)
			}
		}
	}
	ts.Logf("%d changes agree", len(patches))
}
