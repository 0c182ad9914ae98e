package diff

import (
	"slices"
	"strings"

	"puppet-impact/internal/catalog/restype"
)

// steeringAttributes are those whose absence does not leave the machine alone: the agent then uses a default, and so may
// manage another thing, or manage it further than before.
var steeringAttributes = strings.Fields(`ignore links name noop path provider recurselimit replace source_permissions
	sourceselect`)

// steeringByType adds to steeringAttributes for one type.
var steeringByType = map[string][]string{
	"Cron": {"target", "user"}, "Host": {"target"}, "Mailalias": {"target"}, "Mount": {"dump", "options", "pass", "target"},
	"Ssh_authorized_key": {"options", "target", "user"}, "Sshkey": {"target", "type"}, "Package": {"command"},
}

// typesWithState are those whose attributes describe a thing on the machine. The attributes of an exec or of augeas
// describe an action, and a module's type may give any attribute a default.
var typesWithState = strings.Fields(`Cron File Group Host Mailalias Mount Package Selboolean Service Ssh_authorized_key Sshkey User
	Yumrepo Zfs`)

// markUnmanaged marks the properties that a change drops from a resource that stays. current may be nil.
func markUnmanaged(change *Change, current *managed) {
	if change.Action != Modified || current.Boundary || isAbsent(current.Resource) || !slices.Contains(typesWithState, current.Type) {
		return
	}
	for i, attribute := range change.Attributes {
		change.Attributes[i].Unmanaged = staysAsItIs(current, attribute)
	}
}

func staysAsItIs(current *managed, attribute Attribute) bool {
	name := attribute.Name
	switch {
	case attribute.Dropped:
		return !purges(current.Resource)
	case current.Get(name) != nil || restype.IsMetaparameter(name) || slices.Contains(howAttributes, name):
		return false
	case name == "content" || name == "source" && current.Type == "File":
		return current.Get("content") == nil && current.Get("source") == nil && restype.LinkTarget(current.Resource) == nil
	case name == "ensure":
		// For all but a service, any other property implies that the thing exists.
		return current.Type == "Service" || attribute.Old != "'absent'" && attribute.Old != "'purged'"
	case name == "purge" || name == "recurse":
		return false
	}
	return !slices.Contains(steeringAttributes, name) && !slices.Contains(steeringByType[current.Type], name)
}

// causesSync reports whether a difference in an attribute can make the agent change the resource, and so send an event.
func causesSync(attribute Attribute) bool {
	stopsPurging := (attribute.Name == "purge" || attribute.Name == "recurse") && (attribute.New == "" || attribute.New == "false")
	return !attribute.Unmanaged && !stopsPurging && !slices.Contains(howAttributes, attribute.Name)
}
