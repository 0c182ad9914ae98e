package rules

import (
	"slices"
	"time"
)

// Schema is the version of the JSON form of a Report. Adding a field does not change it.
const Schema = 1

// Report is the result of any command that judges something. Its lists are sorted, and no text in it
// holds a secret. Text may come from the repo, so a writer escapes all of it.
type Report struct {
	Schema int `json:"schema"`
	// Impact is nil for lint, which compares nothing.
	*Impact
	Findings []Finding `json:"findings"`
	// Notes say, once each, what could not be checked or what else a reader should know.
	Notes []string `json:"notes"`

	// Gates are those that the user set and that the run did not pass, such as --fail-on. Each fails the run.
	Gates []Gate `json:"failed_gates,omitempty"`
	// SetupGaps name, in a few words each, what the set-up lacks for an exact answer: "facts", "3 modules".
	// `init` says how to supply them.
	SetupGaps []string `json:"setup_gaps,omitempty"`

	// Rules describes at least the rules that Findings name.
	Rules []Rule `json:"-"`
	// Source returns the text of a file that a location names, or "". It is there to convert
	// columns and is not masked, so none of it may be shown. It can be nil.
	Source func(file string) string `json:"-"`
}

// Impact is the comparison of two states of a fleet.
type Impact struct {
	Base Revision `json:"base"`
	Head Revision `json:"head"`
	// Level is the verdict: PathLevel, moved by the evidence.
	Level     Level `json:"level"`
	PathLevel Level `json:"path_level"`
	// Reasons explain the verdict, the weightiest first.
	Reasons []string `json:"reasons"`
	Files   []File   `json:"files"`
	Fleet   Fleet    `json:"fleet"`
	Nodes   Nodes    `json:"nodes"`
	Plan    Plan     `json:"plan"`
	Changes []Change `json:"changes"`
	// Unproven says which parts of the proof fail. The files that an entry names are not rated lower
	// than their paths, and a report with an entry must not read as a pass.
	Unproven []Unproven `json:"unproven"`
	// NoOp says that it is proven that no node's catalog changes, nor the order in which it is applied.
	NoOp bool `json:"no_op"`
	// Unexercised is the added or changed code and data that no real node ran or loaded.
	Unexercised []Lines `json:"unexercised"`
	// DataChanges, ModuleChanges and CodeChanges describe the edit itself, and need no compile.
	DataChanges   []DataChange   `json:"data_changes"`
	ModuleChanges []ModuleChange `json:"module_changes"`
	CodeChanges   []CodeChange   `json:"code_changes"`
	// ClassChanges are the classes that nodes and probes gain or lose.
	ClassChanges []ClassChange `json:"class_changes"`
	// OrderChanges are unrelated resources that agents apply in another order, because their manifest order
	// differs. The nodes do not count as changed.
	OrderChanges []OrderChange `json:"order_changes"`
	// Probes are the compiles that were set up to exercise the edit. They are not nodes.
	Probes []Probe `json:"probes"`
	// Hidden counts the changes that the settings call noise.
	Hidden int `json:"hidden"`
	// Doubts say why the uncertain nodes are so, the most costly first.
	Doubts []Doubt `json:"doubts"`
	// Canaries are few nodes that between them get every change and run every operating system that changes.
	Canaries []string `json:"canaries"`
	// Infrastructure is what an OpenTofu plan would do.
	Infrastructure []InfrastructureChange `json:"infrastructure,omitempty"`
}

// Revision names one side of a comparison.
type Revision struct {
	// Name is as the user would say it: a branch, "the working tree", a folder, a server.
	Name   string `json:"name"`
	Commit string `json:"commit,omitzero"`
	// Branch is the branch that an agent could be tried against, if there is one.
	Branch string `json:"branch,omitzero"`
}

// File is one changed file.
type File struct {
	// Path is where the file is at the head or, if it is deleted, where it was.
	Path string `json:"path"`
	// OldPath is set for a rename.
	OldPath string `json:"old_path"`
	// Status is "added", "modified", "deleted" or "renamed".
	Status    string `json:"status"`
	PathLevel Level  `json:"path_level"`
	Level     Level  `json:"level"`
	// Reason says what the file is, and so why it has its PathLevel.
	Reason string `json:"reason"`
	// Evidence says what was found out about the edit, and so why it has its Level.
	Evidence string `json:"evidence,omitzero"`
	// Line is the first changed line at the head, or 1.
	Line int `json:"line"`
	// EditedLines is the larger of the counts of added and of removed lines, or 0 if that is not known.
	EditedLines int `json:"edited_lines"`
	// Nodes are the changed and broken nodes that read the edit.
	Nodes []string `json:"nodes,omitempty"`
}

// Fleet says which nodes the evidence comes from.
type Fleet struct {
	// Source is where the facts came from.
	Source string `json:"source"`
	// Whole says that these are all the nodes there are.
	Whole bool `json:"whole"`
	// Taken is when a snapshot was made.
	Taken   time.Time `json:"taken,omitzero"`
	Members []Member  `json:"members"`
}

// Member is one node of the fleet.
type Member struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// StandIn marks a node that was made up for want of facts.
	StandIn bool `json:"stand_in,omitzero"`
	// Labels are what a map of the fleet can group by: "role", "os", "datacenter" and the like.
	Labels map[string]string `json:"labels,omitempty"`
	// Resources counts those of the old and the new catalog, where all catalogs are compared.
	Resources [2]int `json:"resources,omitzero"`
}

// Outcome is what a change means for one node. A node has the first of these that applies.
type Outcome string

// The outcomes.
const (
	Failed        Outcome = "failed"
	AlreadyBroken Outcome = "already_broken"
	Repaired      Outcome = "repaired"
	Changed       Outcome = "changed"
	Uncertain     Outcome = "uncertain"
	Unchanged     Outcome = "unchanged"
)

// Nodes lists the nodes by what happens to them. A node can be both changed and uncertain.
type Nodes struct {
	Total int `json:"total"`
	// Compiled counts the nodes that were compiled at the head.
	Compiled int      `json:"compiled"`
	Changed  []string `json:"changed"`
	// Failed are the nodes that this change breaks.
	Failed        []string `json:"failed"`
	Uncertain     []string `json:"uncertain"`
	AlreadyBroken []string `json:"already_broken"`
	Repaired      []string `json:"repaired"`
}

// Plan sums up what the agents would do. A resource counts once on each node.
type Plan struct {
	Add      int `json:"add"`
	Change   int `json:"change"`
	Unmanage int `json:"unmanage"`
	Destroy  int `json:"destroy"`
	Reorder  int `json:"reorder"`
	// Restarts are the services that will be refreshed, and Execs the commands that will fire.
	Restarts []Reach `json:"restarts"`
	Execs    []Reach `json:"execs"`
}

// Reach is a resource and the nodes on which something happens to it.
type Reach struct {
	Resource string   `json:"resource"`
	Nodes    []string `json:"nodes"`
}

// Action is what happens to a resource in the catalog.
type Action string

// The actions.
const (
	Added     Action = "added"
	Removed   Action = "removed"
	Modified  Action = "modified"
	Reordered Action = "reordered"
)

// Change is what one cause does to one resource, on however many nodes.
type Change struct {
	Resource string `json:"resource"`
	Action   Action `json:"action"`
	// Destroys says that the agent will delete something, where Removed alone leaves it unmanaged.
	Destroys bool `json:"destroys,omitzero"`
	// Purges goes with Destroys where the resource itself stays, and has the agent delete what Puppet does not manage.
	Purges bool `json:"purges,omitzero"`
	// Retitled says that the resource is added or removed only in name: the other side manages the same
	// thing under another title.
	Retitled bool     `json:"retitled,omitzero"`
	Nodes    []string `json:"nodes"`
	// Probes name the probes that get the change. Nodes is empty for a change that only probes get.
	Probes []string `json:"probes"`
	// Within is the gained or lost class that brings or takes an added or removed resource, or "". It is the
	// Class of one of the report's ClassChanges, under which a report can fold the change.
	Within string `json:"within,omitzero"`
	// Boundary says that the resource stands for what is passed to a module that is not installed.
	Boundary bool `json:"boundary,omitzero"`
	// MayStay says that a module which is not installed may now declare the removed resource.
	MayStay bool `json:"may_stay,omitzero"`
	// Variants divide Nodes and Probes by the values that they get, the largest first. There is at least one.
	Variants []Variant `json:"variants"`
	// Cause is nil where there are no sources, as between two catalog files.
	Cause *Cause `json:"cause,omitzero"`
	// OtherCauses are further edits that may have a part in the change.
	OtherCauses []Cause `json:"other_causes,omitempty"`
}

// Variant is the detail of a change on nodes that get the same values.
type Variant struct {
	Nodes      []string    `json:"nodes"`
	Probes     []string    `json:"probes,omitempty"`
	Parameters []Parameter `json:"parameters"`
	// Ordering holds phrases such as "no longer refreshes Service[app]".
	Ordering []string `json:"ordering,omitempty"`
}

// Parameter is one changed parameter. It has a Diff, or else values written as in a manifest, of which
// one is empty if the parameter is not set on that side.
type Parameter struct {
	Name string `json:"name"`
	Old  string `json:"old,omitzero"`
	New  string `json:"new,omitzero"`
	// Diff is a unified diff without file headers. Its context is what all the nodes share.
	Diff string `json:"diff,omitzero"`
	// Note stands in for what cannot be shown, such as "changed (sensitive)".
	Note string `json:"note,omitzero"`
}

// Cause is the edit that a change comes from. Its line is at the head, and is 1 in a deleted file.
type Cause struct {
	Location
	// Key is the Hiera key, if the file holds data.
	Key string `json:"key,omitzero"`
}

// Doubt is one thing that could not be worked out, with the nodes that it leaves uncertain.
type Doubt struct {
	What string `json:"what"`
	Why  string `json:"why"`
	// Remedy says what would settle it, such as the stub to add to the settings.
	Remedy string   `json:"remedy"`
	Nodes  []string `json:"nodes"`
	// Probes are those that it keeps from running all of their code.
	Probes []string `json:"probes,omitempty"`
}

// InfrastructureChange is one resource in an OpenTofu plan.
type InfrastructureChange struct {
	Address string `json:"address"`
	// Action is "create", "update", "replace", "destroy", "forget", "import" or "move".
	Action     string      `json:"action"`
	Level      Level       `json:"level"`
	Parameters []Parameter `json:"parameters"`
}

// Fails reports whether the report holds an error, which makes the command exit with 1.
func (r *Report) Fails() bool {
	return len(r.Gates) > 0 || r.Impact != nil && len(r.Nodes.Failed) > 0 ||
		slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == Error })
}
