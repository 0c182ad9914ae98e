package change

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/change/policy"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/all"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/output/mask"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/rules"
)

// LintRequest is one revision to lint.
type LintRequest struct {
	Workspace *project.Workspace
	Fleet     *fleet.Fleet
	// Targets are the files and folders to report on, as the user gave them. With none it is the whole repo.
	Targets []string
	// Fix asks for LintResult.Fixed.
	Fix     bool
	Workers build.Workers
}

// LintResult is what Lint found.
type LintResult struct {
	Report *rules.Report
	// Fixed holds the new text of each file that the safe fixes edit, and Fixes counts those fixes. The
	// texts are not masked, and no file is written.
	Fixed map[string]string
	Fixes int
}

// Lint runs the rules over a revision's source, and over the catalogs of its nodes.
func Lint(ctx context.Context, request *LintRequest) (*LintResult, error) {
	w := request.Workspace
	policies, err := policy.Compile(w.Settings)
	if err != nil {
		return nil, err
	}
	repo := request.repo()
	options := analyzers.OptionsOf(w.Settings)
	options.Ignored = func(name string) bool { return !repo.InScope(name) || w.Settings.Ignores(name) }
	run, err := analyzers.StartContext(ctx, repo, all.Checks(), options)
	if err != nil {
		return nil, err
	}
	if len(repo.AllManifests()) == 0 && !slices.ContainsFunc(repo.AllFiles(), isPuppetInput) {
		return nil, fmt.Errorf("found no Puppet code in %s; name a control repo, a module or a manifest", request.where())
	}

	nodes, err := w.NodesFor(ctx, request.Fleet, mainClasses(repo))
	if err != nil {
		return nil, err
	}
	var secrets mask.Secrets
	judged := fleetViolations{policies: policies}
	err = build.At(w.Head).Deployed(ctx, nodes, request.Workers, func(b *build.Build) {
		secrets.Collect(b.Catalog)
		run.Observe(b.Node, b.Result, b.Graph)
		judged.observe(b)
	})
	if err != nil {
		return nil, err
	}
	found := run.Finish()
	found.Findings = append(found.Findings, judged.findings(repo)...)
	sortFindings(found.Findings)
	if err := w.Err(); err != nil {
		return nil, err
	}

	result := &LintResult{Report: &rules.Report{
		Schema: rules.Schema, Findings: found.Findings, Rules: rulesWith(policies), Source: repo.Text,
		Notes: slices.Concat(w.Notes, nodes.Notes, uncheckedTargets(w, repo), judged.notes(request.Fleet), found.Notes),
	}}
	// Masking drops the fixes that quote a secret, so the files are fixed first.
	if request.Fix {
		result.Fixed, result.Fixes = analyzers.Apply(analyzers.SafeFixes(found.Findings), repo.Text)
	}
	secrets.Apply(result.Report)
	return result, nil
}

func (r *LintRequest) where() string {
	if len(r.Targets) == 0 {
		return "."
	}
	return strings.Join(r.Targets, ", ")
}

func (r *LintRequest) repo() *analyzers.Repo {
	w := r.Workspace
	repo := analyzers.NewRepo(w.Head.Environment, w.Head.Compiler)
	repo.Top = w.Top
	repo.Committed = w.Committed
	repo.WholeFleet = r.Fleet.Whole
	if len(r.Targets) == 0 {
		return repo
	}
	repo.Targets = map[string]bool{}
	for _, given := range r.Targets {
		repo.Targets[w.Path(given)] = true
	}
	repo.Scope = func(name string) bool {
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			if repo.Targets[name[:end]] {
				return true
			}
		}
		return repo.Targets["."] && !path.IsAbs(name)
	}
	return repo
}

func isPuppetInput(name string) bool {
	return slices.Contains([]string{"Puppetfile", "hiera.yaml", "metadata.json", "environment.conf"}, path.Base(name)) ||
		slices.Contains([]string{".pp", ".epp", ".erb"}, path.Ext(name))
}

func uncheckedTargets(w *project.Workspace, repo *analyzers.Repo) (notes []string) {
	for _, target := range slices.Sorted(maps.Keys(repo.Targets)) {
		if w.Head.Environment.ThirdParty(target) {
			notes = append(notes, target+" is not the repo's own code, so it was not checked")
		}
	}
	return notes
}

// mainClasses returns the modules in scope whose main class can be included as it is.
func mainClasses(repo *analyzers.Repo) (names []string) {
	for _, source := range repo.Manifests() {
		if source.InModule == "manifests/init.pp" && repo.IsClass(source.Module.Name) {
			names = append(names, source.Module.Name)
		}
	}
	return names
}
