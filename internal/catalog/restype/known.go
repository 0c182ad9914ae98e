package restype

import (
	"sync"

	"puppet-impact/internal/puppet/names"
)

// Core returns one of Puppet's own types, which no module can replace, or nil. The name may be in
// lower case or capitalised.
func Core(name string) *Type { return coreTypes()[name] }

// Bundled returns a type of the modules that Puppet's packages install, or nil. It serves when the
// module is not on the module path.
func Bundled(name string) *Type { return bundledTypes()[name] }

// Known is the Lookup for catalogs whose modules are not available.
func Known(name string) *Type {
	if t := Core(name); t != nil {
		return t
	}
	return Bundled(name)
}

var (
	coreTypes = sync.OnceValue(func() map[string]*Type {
		return byName(fileType(), execType(), packageType(), serviceType(), userType(), groupType(), notifyType(),
			stageType(), scheduleType(), filebucketType(), tidyType(), Resources(anything))
	})
	bundledTypes = sync.OnceValue(func() map[string]*Type {
		return byName(cronType(), mountType(), hostType(), authorizedKeyType(), sshkeyType(), augeasType(), yumrepoType(),
			selbooleanType(), selmoduleType(), mailaliasType(), zfsType(), zpoolType(), zoneType(), scheduledTaskType())
	})
)

func byName(types ...*Type) map[string]*Type {
	table := map[string]*Type{}
	for _, t := range types {
		table[t.Name], table[names.Capitalize(t.Name)] = t, t
	}
	return table
}
