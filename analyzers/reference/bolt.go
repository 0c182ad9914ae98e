package reference

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
)

var (
	// boltModules are those that Bolt has built in.
	boltModules = strings.Fields("boltlib ctrl dir file log out prompt system")
	// boltFunctions are those of boltlib that have no module in their names.
	boltFunctions = strings.Fields(`add_facts add_to_group apply_prep background catch_errors download_file facts fail_plan get_resources
		get_target get_targets parallelize puppetdb_command puppetdb_fact remove_from_group resolve_references resource run_command
		run_container run_plan run_script run_task run_task_with set_config set_feature set_resources set_var upload_file vars wait
		without_default_logging write_file`)
)

func comesWithBolt(m mention) bool {
	if m.sort != function && m.sort != dataType {
		return false
	}
	return slices.Contains(boltModules, m.module) || m.module == "" && slices.Contains(boltFunctions, m.name)
}

// onlyPlansUse reports whether a manifest holds only functions and types that no compile of a catalog reaches.
func onlyPlansUse(repo *analyzers.Repo, source *analyzers.Source) bool {
	isForCatalogs := func(d *analyzers.Definition) bool {
		return d.Kind != index.Function && d.Kind != index.DataType && d.Kind != index.Template
	}
	for _, d := range repo.Definitions(source.Path) {
		if isForCatalogs(d) || slices.ContainsFunc(repo.Reachers(d.Kind, d.Name), isForCatalogs) {
			return false
		}
	}
	return repo.Env.Tree.IsFile(trace.Untracked, repo.Env.Path("bolt-project.yaml")) ||
		slices.ContainsFunc(repo.AllFiles(), func(name string) bool { return repo.ModuleFolder(name) == "plans" || repo.IsPlan(name) })
}
