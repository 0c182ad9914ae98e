package plugins_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/fleet"
)

// Whatever a real function makes of these arguments, it must not meet Ruby that the interpreter lacks.
func TestFunctionsOfRealModulesRun(t *testing.T) {
	reference := os.Getenv("PUPPET_REFERENCE")
	if reference == "" || testing.Short() {
		t.Skip("needs $PUPPET_REFERENCE")
	}
	arguments := []string{
		"", "'a'", "1", "['a', 'b']", "{'a' => {'b' => 1}}", "'10.0.0.1'", "'a', 'b'", "1, 'a'", "['a'], 'a'", "['a'], ['b']",
		"{'a' => 1}, {'b' => 2}", "{'a' => 1}, 'a'", "'a', 'b', 'c'", "'String', 'validate_string', 'a'", "'Integer', 'validate_string', 'a'",
	}
	for _, version := range []int{7, 8} {
		modules := filepath.Join(reference, fmt.Sprint("modules", version))
		names := functionNames(t, modules)
		// The node's name picks the call, so that one compiler serves them all.
		var calls []string
		var site strings.Builder
		for _, name := range names {
			for _, args := range arguments {
				calls = append(calls, name+"("+args+")")
				fmt.Fprintf(&site, "node 'n%d' { $result = %s }\n", len(calls)-1, calls[len(calls)-1])
			}
		}
		tree := files.NewTree(new(files.Store), fstest.MapFS{"manifests/site.pp": {Data: []byte(site.String())}}, files.Access{Folders: []string{reference}})
		c := compiler.New(environment.New(tree, environment.Config{BaseModulePath: []string{modules}, PuppetVersion: version}), compiler.Options{})
		// These need what is not modelled: certificates, a program, and the resource defaults of a scope.
		reported := map[string]bool{"function validate_x509_rsa_key_pair": true, "function cert_date_valid": true, "function scope_defaults": true}
		for i, call := range calls {
			result := c.Compile(t.Context(), fleet.NewNode(fmt.Sprint("n", i), value.NewHash()))
			for _, cause := range result.Unknowns {
				if (!strings.HasPrefix(cause.Why, "it needs") && cause.Setting.Section != "server_settings" || strings.Contains(cause.Why, "library puppet")) && !reported[cause.What] {
					reported[cause.What] = true
					t.Errorf("Puppet %d: %s: %s", version, call, cause.Why)
				}
			}
			if result.Err != nil && result.Err.Code == compiler.Syntax {
				t.Fatal(result.Err)
			}
		}
		t.Logf("Puppet %d: called %d functions", version, len(names))
	}
}

func functionNames(t *testing.T, modules string) (names []string) {
	t.Helper()
	for _, pattern := range []string{"functions/*.rb", "functions/*/*.rb", "functions/*/*/*.rb", "parser/functions/*.rb"} {
		found, _ := filepath.Glob(filepath.Join(modules, "*/lib/puppet", pattern))
		for _, file := range found {
			_, name, _ := strings.Cut(strings.TrimSuffix(filepath.ToSlash(file), ".rb"), "/functions/")
			if name != "type" && name != "private" { // keywords
				names = append(names, strings.ReplaceAll(name, "/", "::"))
			}
		}
	}
	if names == nil {
		t.Fatalf("no functions in %s", modules)
	}
	return names
}
