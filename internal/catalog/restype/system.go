package restype

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// System is the sort of system that an agent runs on, as far as its checks depend on that.
type System uint8

// The systems.
const (
	AnySystem System = iota
	Linux
	OtherUnix
	Windows
)

// SystemOf returns the system of a catalog's node.
func SystemOf(c *catalog.Catalog) System {
	switch strings.ToLower(c.Kernel) {
	case "":
		return AnySystem
	case "linux":
		return Linux
	case "windows":
		return Windows
	}
	return OtherUnix
}

// IsSettled reports whether a resource is one that the agent gets as it stands here: not what is handed to a missing
// module, and with neither its title nor the names of its attributes unknown. Only such a resource can be judged.
func IsSettled(r *catalog.Resource) bool {
	return !r.Boundary && !r.UnknownTitle && r.Param("*") == nil
}

// takesAsAbsolute reports whether a path is absolute on the system. On Windows it needs a drive, or a server and a share.
func (s System) takesAsAbsolute(path string) bool {
	if s != Windows {
		return strings.HasPrefix(path, "/")
	}
	share, isShared := strings.CutPrefix(strings.ReplaceAll(path, `\`, "/"), "//")
	server, rest, _ := strings.Cut(share, "/")
	return hasDrive(path) || isShared && server != "" && rest != "" && rest[0] != '/'
}

// pathAttributes are those that, if they hold a path, must hold one of the agent's own system.
var pathAttributes = map[string][]string{
	"Exec":           {"creates", "cwd"},
	"File":           {"path", "source", "staging_location"},
	"Filebucket":     {"path"},
	"Mailalias":      {"file"},
	"Scheduled_task": {"command", "working_dir"},
}

// Validate returns why an agent on the system would refuse a resource that Type.Validate has passed, or nil.
func (s System) Validate(r *catalog.Resource) *Refusal {
	if s == AnySystem {
		return nil
	}
	if r.Type == "File" && r.Param("path") == nil {
		if refusal := s.validatePath("path", r.TitleValue()); refusal != nil {
			return refusal
		}
	}
	for _, attribute := range pathAttributes[r.Type] {
		for _, item := range catalog.Items(r.Get(attribute)) {
			if refusal := s.validatePath(attribute, item); refusal != nil {
				return refusal
			}
		}
	}
	if r.Type == "Exec" {
		return s.validateExec(r)
	}
	return s.validateFeatures(r)
}

// validatePath refuses a path that is absolute only on another system. It does not quote the value, which may be Sensitive.
func (s System) validatePath(attribute string, v value.Value) *Refusal {
	path, _ := catalog.Text(v)
	if !IsAbsolute(path) || s.takesAsAbsolute(path) {
		return nil
	}
	refusal := refuse(attribute, "%s has a Windows path, which is not absolute on this node's system", attribute)
	if s == Windows {
		refusal = refuse(attribute, "%s has a path without a drive, which is not absolute on Windows", attribute)
	}
	refusal.Remedy = "choose the path by $facts['kernel'], or keep the resource from such nodes"
	return refusal
}

func (s System) validateExec(r *catalog.Resource) *Refusal {
	if s == Windows && isSet(r, "user") && settled(r.Get("user")) && r.Get("user") != value.False {
		refusal := refuse("user", "it has a user, and Windows cannot run a command as another user")
		refusal.Remedy = "set user, or a default for it, only on other systems"
		return refusal
	}
	for attribute, name := range programsWithoutPath(r) {
		if refusal := s.validatePath(attribute, name); refusal != nil {
			return refusal
		}
	}
	return nil
}

// missingFeature is a value that the default providers of a system cannot reach.
type missingFeature struct {
	system                    System
	typeName, attribute, word string
}

var missingFeatures = []missingFeature{
	{Linux, "Service", "enable", "manual"},
	{Linux, "Service", "enable", "delayed"},
	{Linux, "User", "ensure", "role"},
	{Windows, "Package", "ensure", "latest"},
	{Windows, "Package", "ensure", "purged"},
	{Windows, "Service", "enable", "mask"},
}

func (s System) validateFeatures(r *catalog.Resource) *Refusal {
	i := slices.IndexFunc(missingFeatures, func(f missingFeature) bool {
		return f.system == s && f.typeName == r.Type && r.Text(f.attribute) == f.word
	})
	if i < 0 || r.Get("provider") != nil {
		return nil
	}
	missing := missingFeatures[i]
	refusal := refuse(missing.attribute, "%s is %s, which the default provider on this node's system does not support", missing.attribute, missing.word)
	refusal.Remedy = "choose the value by $facts['kernel'], or name a provider that supports it"
	return refusal
}
