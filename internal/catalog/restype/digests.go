package restype

import (
	"strconv"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Digests identifies the resources of one catalog as they are written, each only once. The zero value is ready to use.
type Digests struct {
	resources map[*catalog.Resource]value.Digest
	types     map[string]value.Digest
}

// Of returns the digest of a resource.
func (d *Digests) Of(r *catalog.Resource) value.Digest {
	digest, ok := d.resources[r]
	if ok {
		return digest
	}
	parts := value.NewFingerprinter(digest).Text(r.Type).Text(r.Title).Text(strconv.Itoa(len(r.TitleSecrets)))
	for _, param := range r.Params {
		parts.Text(param.Name).Value(param.Value)
	}
	if d.resources == nil {
		d.resources = make(map[*catalog.Resource]value.Digest, 100)
	}
	digest = parts.Sum()
	d.resources[r] = digest
	return digest
}

// OfType returns the digest of all the resources of a type.
func (d *Digests) OfType(c Catalog, typeName string) value.Digest {
	digest, ok := d.types[typeName]
	if ok {
		return digest
	}
	for _, r := range c.OfType(typeName) {
		digest = digest.Then(d.Of(r))
	}
	if d.types == nil {
		d.types = map[string]value.Digest{}
	}
	d.types[typeName] = digest
	return digest
}
