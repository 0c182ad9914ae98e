package change_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"

	"puppet-impact/impact"
	"puppet-impact/rules"
)

var hiddenMutations = flag.Int("mutations", 240, "how many mutations TestHiddenInputs tries")

// The fleet of testdata/hidden.txtar: each node's role and system. db1 is also the server.
var hiddenFleet = map[string][2]string{
	"web1": {"web", "Debian"}, "web2": {"web", "Debian"}, "web3": {"web", "RedHat"},
	"db1": {"db", "Debian"}, "db2": {"db", "RedHat"}, "edge1": {"edge", "Debian"}, "misc1": {"misc", "Debian"},
}

// hiding says which inputs the tool does not get. With privateKeys it gets the names of the private keys.
type hiding struct {
	privateData, privateKeys, extensions, enc, serverFacts bool
	node                                                   string
}

// hidings are the kinds of input that are left out, one at a time and all at once.
var hidings = map[string]func(*rand.Rand) hiding{
	"private data":              func(*rand.Rand) hiding { return hiding{privateData: true} },
	"private data, keys listed": func(*rand.Rand) hiding { return hiding{privateData: true, privateKeys: true} },
	"extensions":                func(*rand.Rand) hiding { return hiding{extensions: true} },
	"the ENC":                   func(*rand.Rand) hiding { return hiding{enc: true} },
	"server facts":              func(*rand.Rand) hiding { return hiding{serverFacts: true} },
	"a node":                    func(r *rand.Rand) hiding { return hiding{node: pick(r, slices.Sorted(maps.Keys(hiddenFleet))...)} },
	"all but a node": func(*rand.Rand) hiding {
		return hiding{privateData: true, extensions: true, enc: true, serverFacts: true}
	},
}

func profileFile(r *rand.Rand) string {
	return "site/profile/manifests/" + pick(r, "base", "web", "db", "edge", "backup", "audit") + ".pp"
}

func siteDataFile(r *rand.Rand) string {
	return "data/" + pick(r, "common", "os/RedHat", "os/Debian", "role/web", "role/db", "role/misc", "tier/gold", "tier/plain",
		"nodes/web2.example.com", "nodes/db1.example.com", "nodes/misc1.example.com") + ".yaml"
}

func (files tree) replace(name, old, current string) {
	if text, exists := files[name]; exists {
		files[name] = strings.Replace(text, old, current, 1)
	}
}

var siteMutations = map[string]func(*rand.Rand, tree){
	"delete a file": mutations["delete a file"], "delete a line": mutations["delete a line"],
	"swap lines": mutations["swap lines"], "comment": mutations["comment"],
	"change a number": func(r *rand.Rand, files tree) {
		name := files.any(r)
		if places := number.FindAllStringIndex(files[name], -1); len(places) > 0 {
			place := pick(r, places...)
			files[name] = files[name][:place[0]] + fmt.Sprint(1+r.IntN(20)) + files[name][place[1]:]
		}
	},
	"set a key": func(r *rand.Rand, files tree) {
		files.append(siteDataFile(r), pick(r, "profile::web::workers: 9\n", "profile::web::port: 81\n", "profile::web::port: high\n",
			"profile::base::monitored: true\n", "profile::base::monitored: false\n", "profile::base::token: second\n", "profile::backup::keep: 1\n",
			"classes: [profile::audit]\n", "classes: [profile::backup]\n", "classes: [profile::typo]\n", "heap: 4\n", "extra: 1\n", "unread: 2\n"))
	},
	"add a statement": func(r *rand.Rand, files tree) {
		condition := pick(r, "true", "false", "$trusted['extensions']['pp_role'] == 'db'", "getvar('tier') == 'gold'",
			"$servername == $trusted['certname']", "lookup('profile::base::token', undef, undef, false)", "defined(Class['profile::backup'])",
			"lookup('profile::backup::keep', undef, undef, 0) > 10")
		statement := pick(r, fmt.Sprintf("package { 'tool%d': }", r.IntN(3)), "include profile::audit", "include profile::backup", "fail('no')",
			"$unused = 1", "package { 'monitor': }", "notify { \"extra ${lookup('extra', undef, undef, 0)}\": }", "Package <| |> { provider => 'apt' }")
		files.addToClass(profileFile(r), "if "+condition+" { "+statement+" }")
	},
	"narrow a type": func(r *rand.Rand, files tree) {
		change := pick(r, [2]string{"Integer $", "Integer[0, 10] $"}, [2]string{"Optional[String]", "Optional[Integer]"},
			[2]string{"Optional[String]", "Optional[String[6]]"}, [2]string{"Integer $", "Numeric $"})
		files.replace(profileFile(r), change[0], change[1])
	},
	"rename a parameter": func(r *rand.Rand, files tree) {
		name := profileFile(r)
		word := pick(r, "token", "monitored")
		if text, exists := files[name]; exists {
			files[name] = strings.NewReplacer("$"+word, "$new_"+word, "${"+word, "${new_"+word).Replace(text)
		}
	},
}

// site is a folder with the two revisions of a mutation, and all the inputs.
type site struct {
	t       *testing.T
	dir     string
	written map[string]string
}

// put makes a folder hold just these files, and writes only those that differ from the last time.
func (s *site) put(folder string, files tree) {
	for name := range s.written {
		if below, inside := strings.CutPrefix(name, folder+"/"); inside {
			if _, kept := files[below]; !kept {
				s.check(os.Remove(filepath.Join(s.dir, name)))
				delete(s.written, name)
			}
		}
	}
	for name, text := range files {
		name = folder + "/" + name
		if old, exists := s.written[name]; !exists || old != text {
			s.check(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o700))
			s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
			s.written[name] = text
		}
	}
}

func (s *site) check(err error) {
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) run(base, head tree, h hiding) *rules.Report {
	settings := "version: 1\n"
	options := impact.Options{Facts: "../facts", WholeFleet: h.node == "", EnvironmentDir: ".", Jobs: 1}
	if !h.serverFacts {
		settings += "server_facts: {servername: db1.example.com}\n"
	}
	if h.privateKeys {
		settings += "absent_keys: [classes, profile::backup::keep, profile::base::token, profile::web::workers]\n"
	}
	if !h.privateData {
		options.PathMap = map[string]string{"/srv/private": "../private"}
	}
	if !h.enc {
		options.ENC = "../enc"
	}
	facts := tree{}
	for host, about := range hiddenFleet {
		trusted := fmt.Sprintf(`, "trusted": {"extensions": {"pp_role": %q}}`, about[0])
		if h.extensions {
			trusted = ""
		}
		if host != h.node {
			facts[host+".example.com.json"] = fmt.Sprintf(`{"os": {"family": %q}%s}`, about[1], trusted)
		}
	}
	s.put("facts", facts)
	for folder, files := range map[string]tree{"base": base, "head": head} {
		files = maps.Clone(files)
		files[".puppet-impact.yaml"] = settings
		s.put(folder, files)
	}
	repo, err := impact.Open(filepath.Join(s.dir, "head"), options)
	s.check(err)
	report, err := repo.Check(s.t.Context(), impact.Change{BaseDir: "../base"})
	s.check(err)
	return report
}

// cost counts, for one kind of hiding, the nodes that do not change and how many of those are called uncertain.
type cost struct{ mutations, affected, unchanged, uncertain int }

// TestHiddenInputs holds the answer without some input against the answer with everything. Each seed is a history:
// a mutation that leaves all nodes compiling is now and then kept, and is the base of the next.
func TestHiddenInputs(t *testing.T) {
	const steps = 40
	archive, err := txtar.ParseFile("testdata/hidden.txtar")
	if err != nil {
		t.Fatal(err)
	}
	folders := map[string]tree{"repo": {}, "private": {}, "enc": {}}
	for _, file := range archive.Files {
		folder, name, _ := strings.Cut(file.Name, "/")
		folders[folder][name] = string(file.Data)
	}
	var mu sync.Mutex
	costs := map[string]cost{}
	t.Cleanup(func() {
		for _, kind := range slices.Sorted(maps.Keys(costs)) {
			c := costs[kind]
			t.Logf("without %s: %d mutations, %d nodes change or break; of %d that do not, %d are uncertain", kind, c.mutations, c.affected, c.unchanged, c.uncertain)
		}
	})
	for seed := range uint64(*hiddenMutations / steps) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(seed, 2))
			s := &site{t: t, dir: t.TempDir(), written: map[string]string{}}
			s.put("private", folders["private"])
			s.put("enc", folders["enc"])
			base := folders["repo"]
			for range steps {
				head, story := mutate(r, base)
				kind := pick(r, slices.Sorted(maps.Keys(hidings))...)
				h := hidings[kind](r)
				truth := s.run(base, head, hiding{})
				problem, counted := judge(truth, s.run(base, head, h), h)
				if problem != "" {
					t.Fatalf("%s, without %s: %s\n%s", story, kind, problem, differences(base, head))
				}
				mu.Lock()
				sum := costs[kind]
				costs[kind] = cost{sum.mutations + 1, sum.affected + counted.affected, sum.unchanged + counted.unchanged, sum.uncertain + counted.uncertain}
				mu.Unlock()
				if keeps(truth, head) && r.IntN(4) == 0 {
					base = head
				}
			}
		})
	}
}

// keeps reports whether a head can be the next base. Without the Hiera level for the tier, nothing in the
// repo would show that there is an ENC at all, and no tool can doubt an input of which there is no sign.
func keeps(truth *rules.Report, head tree) bool {
	return len(truth.Nodes.Failed)+len(truth.Nodes.Uncertain) == 0 && strings.Contains(head["hiera.yaml"], "%{::tier}") && head["data/tier/gold.yaml"] != ""
}

func mutate(r *rand.Rand, base tree) (head tree, story string) {
	head = maps.Clone(base)
	for maps.Equal(head, base) {
		story = pick(r, slices.Sorted(maps.Keys(siteMutations))...)
		siteMutations[story](r, head)
	}
	return head, story
}

// judge returns what is wrong with an answer, or "". Uncertainty does not raise a level, so the least that an
// answer may give is the lower of the true level and that of the paths.
func judge(truth, answer *rules.Report, h hiding) (problem string, counted cost) {
	if least := min(truth.Level, truth.PathLevel); answer.Level < least {
		problem = fmt.Sprintf("the level is %s, below %s", answer.Level, least)
	}
	if answer.NoOp && !truth.NoOp {
		problem = "it is called a no-op"
	}
	affected := slices.Concat(truth.Nodes.Changed, truth.Nodes.Failed)
	flagged := slices.Concat(answer.Nodes.Changed, answer.Nodes.Failed, answer.Nodes.Repaired, answer.Nodes.Uncertain)
	for host := range hiddenFleet {
		switch name := host + ".example.com"; {
		case host == h.node:
		case slices.Contains(affected, name):
			counted.affected++
			if !slices.Contains(flagged, name) {
				problem = name + " changes or breaks, and is called unchanged"
			}
		default:
			counted.unchanged++
			if slices.Contains(answer.Nodes.Uncertain, name) {
				counted.uncertain++
			}
		}
	}
	return problem, counted
}

func differences(base, head tree) (text string) {
	for name := range maps.Keys(base) {
		if base[name] != head[name] {
			text += udiff.Unified(name, name, base[name], head[name])
		}
	}
	for name, added := range head {
		if _, existed := base[name]; !existed {
			text += udiff.Unified(name, name, "", added)
		}
	}
	return text
}
