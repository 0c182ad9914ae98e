package types

import (
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

// SetMember returns the name as written and the definition of a type in TypeSet[{types => {...}}], or nil.
// name is in any case. A definition that is a bare hash is that of an Object.
func SetMember(set syntax.Expr, name string) (string, syntax.Expr) {
	access, ok := set.(*syntax.Access)
	if !ok || len(access.Keys) != 1 || !isSet(access) {
		return "", nil
	}
	_, members := entryOf(access.Keys[0], "types")
	name, definition := entryOf(members, name)
	if hash, ok := definition.(*syntax.Hash); ok {
		return name, &syntax.Access{X: &syntax.TypeName{Value: "Object"}, Keys: []syntax.Expr{hash}}
	}
	return name, definition
}

func isSet(access *syntax.Access) bool {
	name, ok := access.X.(*syntax.TypeName)
	return ok && name.Value == "TypeSet"
}

func entryOf(expr syntax.Expr, key string) (string, syntax.Expr) {
	hash, ok := expr.(*syntax.Hash)
	if !ok {
		return "", nil
	}
	for _, entry := range hash.Entries {
		var written string
		if name, ok := entry.Key.(*syntax.TypeName); ok {
			written = name.Value
		} else if v, err := literal(entry.Key); err == nil {
			written = plainText(v)
		}
		if strings.EqualFold(written, key) {
			return written, entry.Value
		}
	}
	return "", nil
}
