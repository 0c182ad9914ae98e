package rules

// ProofPart is one of the conditions under which evidence may lower a level.
type ProofPart string

// The parts of the proof. docs/levels.md explains each.
const (
	// WholeFleet is that the nodes are all that use the environment.
	WholeFleet ProofPart = "fleet"
	// RightRevisions is that the head is what the target will hold after the merge.
	RightRevisions ProofPart = "revisions"
	// KnownInputs is that no unknown input can reach the edit.
	KnownInputs ProofPart = "inputs"
	// Exercised is that some node ran or loaded all that the edit adds or changes.
	Exercised ProofPart = "exercise"
	// FullyCompared is that catalogs show all that the edit does to an agent.
	FullyCompared ProofPart = "comparison"
)

// Unproven is one way in which a part of the proof fails.
type Unproven struct {
	Part ProofPart `json:"part"`
	// Why is a clause in lower case, such as "2 nodes are uncertain".
	Why    string `json:"why"`
	Remedy string `json:"remedy,omitzero"`
	// Files are the changed files that it keeps from being proven.
	Files []string `json:"files,omitempty"`
}

// Lines is a range of whole lines in a file at the head.
type Lines struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	// Probed says that a probe ran these lines.
	Probed bool `json:"probed,omitzero"`
}

// Probe is a compile that was set up to exercise an edit.
type Probe struct {
	// Name says what was compiled, such as "profile::base on Debian 12".
	Name string `json:"name"`
	// Outcome is Failed if the change breaks the probe for certain, Uncertain if it stops compiling for a
	// reason that may be the probe's own, and otherwise Changed, Repaired or Unchanged.
	Outcome Outcome `json:"outcome"`
	// Declared says that the settings ask for the probe, and vouch for its facts.
	Declared bool `json:"declared,omitzero"`
	// Problem says why the probe does not compile at the head, or is "".
	Problem string `json:"problem,omitzero"`
}

// Gate is a condition that the user set for a run, and that the run did not meet.
type Gate struct {
	// Name is as the user wrote it, such as "--fail-on destroy" or "Impact: no-op".
	Name string `json:"name"`
	Why  string `json:"why"`
}
