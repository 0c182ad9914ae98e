package change_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/testing/gittest"
	"puppet-impact/rules"
)

var seeds = flag.Int("seeds", 6, "how many histories the property test tries")

const (
	demo          = "../../testdata/demo"
	stepsPerSeed  = 20
	linkToPrefix  = "-> "
	templateFile  = "site/profile/templates/chrony.conf.erb"
	servedFile    = "site/profile/files/issue.net"
	baseClassFile = "site/profile/manifests/base.pp"
)

// tree holds the text of each file. One that starts with linkToPrefix is a symlink.
type tree map[string]string

func readDemo(t *testing.T) tree {
	files := tree{}
	system := os.DirFS(demo + "/before")
	err := fs.WalkDir(system, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(system, name)
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func (files tree) write(t *testing.T, repo *gittest.Repo, previous tree) {
	for name, text := range previous {
		if now, ok := files[name]; !ok || now != text {
			repo.Remove(name)
		}
	}
	for name, text := range files {
		target, isLink := strings.CutPrefix(text, linkToPrefix)
		if old, ok := previous[name]; ok && old == text {
			continue
		}
		repo.Write(name, text)
		if isLink {
			repo.Remove(name)
			if err := os.Symlink(target, filepath.Join(repo.Dir, name)); err != nil {
				t.Skipf("no symlinks here: %v", err)
			}
		}
	}
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func (files tree) any(r *rand.Rand) string { return pick(r, slices.Sorted(maps.Keys(files))...) }

func (files tree) editLines(r *rand.Rand, edit func(lines []string, i int) []string) {
	name := files.any(r)
	if lines := slices.Collect(strings.Lines(files[name])); len(lines) > 0 && !strings.HasPrefix(files[name], linkToPrefix) {
		files[name] = strings.Join(edit(lines, r.IntN(len(lines))), "")
	}
}

func dataFile(r *rand.Rand) string {
	return "data/" + pick(r, "common", "os/Debian", "os/RedHat", "role/web", "role/db", "role/lb", "nodes/web01.example.com",
		"nodes/web04.example.com", "nodes/db02.example.com", "nodes/nobody", "extra/a", "extra/b") + ".yaml"
}

func (files tree) append(name, text string) {
	if !strings.HasPrefix(files[name], linkToPrefix) {
		files[name] += text
	}
}

func (files tree) addToClass(name, statement string) {
	if end := strings.LastIndex(files[name], "}"); end >= 0 {
		files[name] = files[name][:end] + "  " + statement + "\n}\n"
	}
}

var number = regexp.MustCompile(`\d+`)

var mutations = map[string]func(*rand.Rand, tree){
	"delete a file": func(r *rand.Rand, files tree) { delete(files, files.any(r)) },
	"delete a line": func(r *rand.Rand, files tree) {
		files.editLines(r, func(lines []string, i int) []string { return slices.Delete(lines, i, i+1) })
	},
	"swap lines": func(r *rand.Rand, files tree) {
		files.editLines(r, func(lines []string, i int) []string {
			lines[i], lines[max(i-1, 0)] = lines[max(i-1, 0)], lines[i]
			return lines
		})
	},
	"comment": func(r *rand.Rand, files tree) {
		files.editLines(r, func(lines []string, i int) []string { return slices.Insert(lines, i, "# remark\n") })
	},
	"change numbers": func(r *rand.Rand, files tree) {
		files.editLines(r, func(lines []string, i int) []string {
			return append(lines[:i], number.ReplaceAllString(strings.Join(lines[i:], ""), fmt.Sprint(1+r.IntN(7))))
		})
	},
	"CRLF": func(r *rand.Rand, files tree) {
		name := files.any(r)
		files[name] = strings.ReplaceAll(files[name], "\n", "\r\n")
	},
	"set a key": func(r *rand.Rand, files tree) {
		files.append(dataFile(r), pick(r, "profile::web::port: 81\n", "profile::base::packages: [vim]\n", "extra: one\n", "extra: two\n",
			"profile::base::time_servers: [\"%{lookup('extra')}\"]\n", "profile::db::backup_password: other-placeholder\n",
			"lookup_options: {profile::base::time_servers: {merge: unique}}\n", "unread: 1\n", "born: 2030-01-15\n"))
	},
	"move data": func(r *rand.Rand, files tree) {
		if from, to := dataFile(r), dataFile(r); files[from] != "" && from != to {
			files[to] = files[from]
			delete(files, from)
		}
	},
	"link data": func(r *rand.Rand, files tree) {
		name := dataFile(r)
		files[name] = linkToPrefix + strings.Repeat("../", strings.Count(name, "/")) + dataFile(r)
	},
	"glob level": func(_ *rand.Rand, files tree) {
		files["hiera.yaml"] = strings.Replace(files["hiera.yaml"], "  - name: Common", "  - name: Extra\n    glob: extra/*.yaml\n  - name: Common", 1)
	},
	"module data": func(r *rand.Rand, files tree) {
		files[pick(r, "site/profile/hiera.yaml", "site/role/hiera.yaml")] = "version: 5\n"
		files["site/profile/data/common.yaml"] = fmt.Sprintf("profile::base::packages: [tool%d]\n", r.IntN(3))
	},
	"shadow a module": func(r *rand.Rand, files tree) {
		files["environment.conf"] = pick(r, "modulepath = first:site\n", "modulepath = site:first\n", files["environment.conf"])
		for _, role := range []string{"web", "db", "lb"}[r.IntN(2):] {
			files["first/role/manifests/"+role+".pp"] = "class role::" + role + " { include profile::base }\n"
		}
	},
	"main manifest": func(r *rand.Rand, files tree) {
		files[path.Join("manifests", pick(r, "a.pp", "z/z.pp"))] = pick(r, "Package { provider => 'apt' }\n", "node 'db01.example.com' { include role::lb }\n")
	},
	"served file": func(r *rand.Rand, files tree) {
		files.append(pick(r, servedFile, templateFile, "site/profile/files/dir/a", "site/profile/files/dir/b/c", "site/profile/files/RedHat"), "more\n")
	},
	"use something": func(r *rand.Rand, files tree) {
		title := fmt.Sprintf("'/tmp/%d'", r.Int())
		files.addToClass(pick(r, baseClassFile, "site/profile/manifests/db.pp", "site/profile/manifests/backend.pp"), pick(r,
			"file { "+title+": content => lookup('extra', undef, undef, 'none') }",
			"file { "+title+": source => 'puppet:///modules/profile/dir', recurse => true }",
			"file { "+title+": source => [\"puppet:///modules/profile/${facts['os']['family']}\", 'puppet:///modules/profile/issue.net'] }",
			"file { "+title+": content => file('profile/RedHat', 'profile/issue.net') }",
			"if defined('profile::optional') { include profile::optional }",
		))
	},
	"optional class": func(r *rand.Rand, files tree) {
		files["site/profile/manifests/optional.pp"] = fmt.Sprintf("class profile::optional { notify { '%d': } }\n", r.IntN(3))
	},
}

func check(t *testing.T, dir string, request change.Request, wrappers ...func(fleet.Source) fleet.Source) *rules.Report {
	t.Helper()
	facts, err := filepath.Abs(demo + "/facts")
	if err != nil {
		t.Fatal(err)
	}
	options := project.Options{Dir: dir, Facts: facts, WholeFleet: true, EnvironmentDir: ".", Getenv: gitfs.NoEnv}
	request.Workspace, err = project.Compare(options, project.Comparison{Base: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	defer request.Workspace.Close()
	request.Fleet, err = request.Workspace.Fleet(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, wrap := range wrappers {
		request.Fleet.Source = wrap(request.Fleet.Source)
	}
	report, err := change.Check(t.Context(), &request)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// Each seed is a history of random changes, most of which are committed, so that the cache is carried
// from one base to the next.
func TestTracesAndTheCacheLoseNothing(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(seed, 1))
			repo := gittest.At(t, t.TempDir())
			cache := t.TempDir()
			base := readDemo(t)
			written := base
			base.write(t, repo, nil)
			repo.Commit()
			for step := range stepsPerSeed {
				head := maps.Clone(base)
				story := []string{fmt.Sprint("step ", step)}
				for range 1 + r.IntN(2) {
					story = append(story, pick(r, slices.Sorted(maps.Keys(mutations))...))
					mutations[story[len(story)-1]](r, head)
				}
				head.write(t, repo, written)
				written = head
				traced := compareWays(t, repo.Dir, cache, strings.Join(story, ", "))
				if len(traced.Files) > 0 && len(traced.Nodes.Failed)+len(traced.Nodes.AlreadyBroken) < 3 {
					repo.Commit()
					base = head
				}
			}
		})
	}
}

func compareWays(t *testing.T, dir, cache, story string) *rules.Report {
	t.Helper()
	traced := check(t, dir, change.Request{})
	cached := check(t, dir, change.Request{CacheDir: cache})
	if diff := cmp.Diff(traced, cached, cmpopts.IgnoreFields(rules.Report{}, "Source"), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s: the cache changes the report:\n%s", story, diff)
	}
	evidence := func(r *rules.Report) []any {
		return []any{r.Nodes.Changed, r.Nodes.Failed, r.Nodes.Repaired, r.Changes, r.Plan}
	}
	if diff := cmp.Diff(evidence(check(t, dir, change.Request{EveryNode: true})), evidence(traced)); diff != "" {
		t.Fatalf("%s: the traces miss something:\n%s", story, diff)
	}
	return traced
}
