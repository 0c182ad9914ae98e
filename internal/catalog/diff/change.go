// Package diff compares two catalogs of one node by what the agent would do with them.
//
// Whatever differs is a change, unless it is one of these equivalences, each of which has a test:
//
//   - the name, the parameters and the automatic tags of a class or define
//   - an edge that other edges imply
//   - another order of a concat fragment that sorts the same
//   - another name for a served file with the same content
//   - another spelling of a list of tags
//
// All strings in a Result are fit to show: secrets are masked, and unknowns are named.
package diff

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Action is what happened to a resource in the catalog.
type Action string

// The actions. A resource whose parameters and ordering both differ has a change for each.
const (
	Added     Action = "added"
	Removed   Action = "removed"
	Modified  Action = "modified"
	Reordered Action = "reordered"
)

// Effect is what a change does to the machine.
type Effect string

// The effects. NoEffect is for a new order, and for a resource that only gets another title.
const (
	NoEffect     Effect = ""
	Add          Effect = "add"
	Alter        Effect = "change"
	StopManaging Effect = "stop managing"
	Destroy      Effect = "destroy"
)

// Result is the difference between two catalogs.
type Result struct {
	// Changes are sorted by resource, then by action.
	Changes []Change
	// Restarts are the services, and Fires the execs, that the changes refresh. Both are sorted references.
	Restarts, Fires []string
	// Moves are the unrelated resources that the agent applies in another order. They are not Changes.
	Moves []Move
	// Stored names all the resources that differ as PuppetDB holds them, classes and defines too. These
	// names can hold secrets.
	Stored []Name
	// Ignored counts the resources and the single parameters whose differences the options hid.
	Ignored int
}

// Name identifies a resource.
type Name struct{ Type, Title string }

// Move says that Resource is now applied after Other and was before it, though nothing relates the two.
type Move struct {
	Resource, Other string
	// More counts the further resources that move with one of the two.
	More int
	// Places are where the two and their containers are declared.
	Places []*catalog.Pos
}

// Key is equal for the same change on two nodes, also when the lines around a hunk differ. It is
// made from what is shown, so it reveals no secret.
type Key value.Digest

// Change is the difference in one managed resource.
type Change struct {
	Key Key
	// Resource is the reference. A concat target is the File that it builds.
	Resource string
	Action   Action
	Effect   Effect
	// Purges says that the Effect is Destroy although the resource stays: it has the agent delete other things.
	Purges bool
	// Attributes are those that differ, sorted by name: all of them when Added, and none when Removed.
	Attributes []Attribute
	// Links say how a Reordered resource now stands to others.
	Links []Link
	// Refreshes are the references of all that this change refreshes and that acts on it, sorted.
	Refreshes []string
	// Inputs are the changed parameters of the classes and defines around the resource, innermost first.
	Inputs []Input
	// Old and New are for finding causes, and hold secrets. One is nil when Added or Removed.
	Old, New *catalog.Resource
}

// Attribute is a difference in one parameter, or in content.
type Attribute struct {
	// Name is "content" for what a source serves and for a concat target.
	Name string
	// Path is the file below a recursive source that this is about.
	Path string
	// Dropped says that the source no longer has that file.
	Dropped bool
	// Unmanaged says that the catalog no longer states a property, which therefore stays as it is on the machine.
	Unmanaged bool
	// Undeclared says that a relationship gains a resource that the catalog lacks, as one with skipped code can.
	Undeclared bool
	// Old and New are literals as in a manifest, or "" on a side without the parameter. Both are ""
	// when there is a Diff.
	Old, New string
	// Diff holds unified hunks, without a file header.
	Diff string
	// Withheld says why the difference is not, or not wholly, shown.
	Withheld Withheld
	// Places are where the parameter, or the concat fragments that differ, are set: in the new
	// revision if it has them.
	Places []*catalog.Pos
	// Served are the files behind puppet:/// sources that differ, as package files spells them.
	Served []string
}

// Withheld is a reason not to show a difference.
type Withheld string

// The reasons.
const (
	Secret  Withheld = "sensitive"
	Unknown Withheld = "unknown"
	Binary  Withheld = "binary"
	// TooLong is content beyond what anyone would read as a diff.
	TooLong Withheld = "too long"
)

// Input is a changed parameter of a class or define. It explains a change, and is none itself.
type Input struct {
	// Resource is a reference, such as Class[Ntp].
	Resource, Name string
	Pos            *catalog.Pos
}

// LinkKind is a way in which two resources can come to stand differently.
type LinkKind string

// The kinds, worded to follow the name of the changed resource and precede the other's.
const (
	LostRefresh   LinkKind = "no longer refreshes"
	GainedRefresh LinkKind = "now refreshes"
	LostOrder     LinkKind = "is no longer ordered before"
	GainedOrder   LinkKind = "is now ordered before"
	// Swapped is for related resources with no edge between them on either side.
	Swapped LinkKind = "is now applied after"
)

// Link is a difference in how a resource stands to another.
type Link struct {
	Kind  LinkKind
	Other string
	// More counts the further pairs of resources that differ alike, through the same edge.
	More int
	// Edge names the relationship that came or went, such as "Class[A] notifies Class[B]". It is "" when Swapped.
	Edge string
	// Pos is where that is written: in the old revision for a loss. It can be nil.
	Pos *catalog.Pos
}
