package flow

import (
	"slices"
	"strings"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/syntax"
)

// maxKeys bounds the hashes whose keys are kept.
const maxKeys = 32

func (a *analysis) hash(e *syntax.Hash) value {
	a.children(e)
	v := a.opaque(a.fresh(), Hash)
	keys := []string{}
	for _, entry := range e.Entries {
		key, ok := index.Literal(entry.Key)
		if !ok || len(keys) == maxKeys {
			return v
		}
		keys = append(keys, key)
	}
	v.alternatives[0].keys = keys
	return v
}

func (a *analysis) access(e *syntax.Access) value {
	x := a.eval(e.X)
	keys := a.evalAll(e.Keys)
	a.need(x, e.X, "[]")
	id := a.intern("[]", append(identities(keys), x.id)...)
	if syntax.IsType(e) {
		return a.opaque(id, Other|Array)
	}
	if name, ok := keys[0].only(); ok && len(keys) == 1 && isFacts(e.X) {
		return a.fact(e, name, id)
	}
	if path := pathInNode(e); path != "" {
		return a.maybeAbsent(e, path, id)
	}
	if missing := a.lacks(x, keys[0]); missing != never && len(keys) == 1 {
		v := value{id: id}
		origin := a.origin(MissingKey, e, "")
		if parameter := x.alternatives[0].parameter; parameter != nil {
			origin = parameter
		}
		a.merge(&v, missing, a.traced(Undef, origin))
		a.merge(&v, a.not(missing), a.opaque(id, Any))
		return v
	}
	return a.opaque(id, Any)
}

func isFacts(e syntax.Expr) bool { return strings.TrimPrefix(nameOf(e), "::") == "facts" }

// lacks returns the condition under which a hash that is written out does not have a key that is.
func (a *analysis) lacks(hash, key value) formula {
	return a.where(hash, func(h alternative) formula {
		if h.keys == nil {
			return never
		}
		return a.where(key, func(k alternative) formula {
			return known(k.constant && k.kinds == String && !slices.Contains(h.keys, k.text))
		})
	})
}

// fact returns the value id, which is the fact name or a part of it.
func (a *analysis) fact(e syntax.Expr, name string, id identity) value {
	a.readFact(Use{Node: e, Name: name})
	if inventory.IsLegacyFact(name) || inventory.IsCoreFact(name) {
		return a.opaque(id, Any)
	}
	return a.maybeAbsent(e, name, id)
}

// Extensions starts the Origin.Name of an extension of the certificate.
const Extensions = "trusted.extensions."

// pathInNode returns the dotted path of $trusted['extensions']['name'], or of a key below a core fact that Facter is not known to have.
func pathInNode(e *syntax.Access) string {
	inner, ok := e.X.(*syntax.Access)
	if !ok {
		return ""
	}
	first, _ := index.Literal(inner.Keys[0])
	switch second, isLiteral := index.Literal(e.Keys[0]); {
	case !isLiteral:
	case nameOf(inner.X) == "trusted" && first == "extensions":
		return Extensions + second
	case isFacts(inner.X) && inventory.IsCoreFact(first) && !inventory.IsModernFact(first+"."+second):
		return first + "." + second
	}
	return ""
}

// maybeAbsent returns the value id, which is undef on a node that lacks something.
func (a *analysis) maybeAbsent(e syntax.Expr, name string, id identity) value {
	key := a.intern("fact " + name)
	absence, ok := a.lookups[key]
	if !ok {
		absence = a.oneOf(a.traced(Undef, a.origin(Fact, e, name)), a.opaque(key, Any))
		a.lookups[key] = absence
	}
	v := value{id, absence.alternatives[:1:1]}
	a.merge(&v, absence.alternatives[1].when, a.opaque(id, Any))
	return v
}

// readFact reports a legacy fact. Any other may have been tested, so that it can then be read as a variable.
func (a *analysis) readFact(use Use) {
	use.Kind = LegacyFact
	if inventory.IsLegacyFact(use.Name) {
		a.report(use)
	} else {
		a.probed[use.Name] = true
	}
}
