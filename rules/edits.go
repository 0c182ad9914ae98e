package rules

// DataChange is one top-level Hiera key that a change adds, edits or removes.
type DataChange struct {
	Key  string `json:"key"`
	File string `json:"file"`
	// Line is where the key is at the head, or where it would be.
	Line int `json:"line"`
	// Old and New are written as in a manifest. One is "" where that side lacks the key.
	Old string `json:"old"`
	New string `json:"new"`
	// Diff shows how a long value differs, as unified hunks. It is "" for a short one.
	Diff string `json:"diff,omitzero"`
	// Sets names the class parameter that the key sets, such as "$servers of class ntp", or is "".
	Sets string `json:"sets,omitzero"`
	// Nodes are the real nodes that read this value, on either side.
	Nodes []string `json:"nodes"`
}

// ModuleChange is a module that the Puppetfile gains, loses or pins to another version.
type ModuleChange struct {
	Module string `json:"module"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	// Old and New are the versions or refs. One is "" where that side lacks the module.
	Old string `json:"old"`
	New string `json:"new"`
}

// CodeChange says what reaches a changed manifest, template or served file, going by the source alone.
type CodeChange struct {
	File string `json:"file"`
	// Defines are the changed classes, defines, functions and node blocks in the file.
	Defines []string `json:"defines,omitempty"`
	// Classes use the file or what it defines directly. Roles and NodeBlocks reach it by any path.
	Classes    []string `json:"classes,omitempty"`
	Roles      []string `json:"roles,omitempty"`
	NodeBlocks []string `json:"node_blocks,omitempty"`
}

// ClassChange is a class that some nodes or probes gain or lose, with the classes that only it includes.
type ClassChange struct {
	Class string `json:"class"`
	// Action is Added or Removed.
	Action Action `json:"action"`
	// By is the class or node block that includes it, such as "role::web", or "" for the ENC or the main manifest.
	By string `json:"by,omitzero"`
	// With are the further classes that come or go with it.
	With   []string `json:"with,omitempty"`
	Nodes  []string `json:"nodes"`
	Probes []string `json:"probes,omitempty"`
}

// OrderChange says that Resource is now applied after Other, and was before it, although nothing relates the two.
type OrderChange struct {
	Resource string `json:"resource"`
	Other    string `json:"other"`
	// More counts the further resources that move with it.
	More   int      `json:"more,omitzero"`
	Nodes  []string `json:"nodes"`
	Probes []string `json:"probes,omitempty"`
	Cause  *Cause   `json:"cause,omitzero"`
}
