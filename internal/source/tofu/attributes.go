package tofu

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

// datum is any JSON value. Value is nil if the key is absent.
type datum struct{ value.Value }

// UnmarshalJSON implements json.Unmarshaler.
func (d *datum) UnmarshalJSON(text []byte) (err error) {
	d.Value, err = datafile.DecodeJSON("plan", string(text), datafile.Options{})
	return err
}

// sides returns a resource before and after the change, with its secrets marked. What either side calls
// sensitive is so on both, since a value that stops being sensitive has been a secret.
func (r resource) sides() (before, after value.Value) {
	marks := []value.Value{r.Change.BeforeSensitive.Value, r.Change.AfterSensitive.Value}
	before = value.Guard(r.output, markSensitive(r.Change.Before.Value, marks))
	after = value.Guard(r.output, markSensitive(r.Change.After.Value, marks))
	return before, after
}

// markSensitive wraps in Sensitive each part of v for which one of the marks has true.
func markSensitive(v value.Value, marks []value.Value) value.Value {
	if v == nil || v.Kind() == value.KindUndef {
		return value.Undef
	}
	if slices.ContainsFunc(marks, isTrue) {
		return &value.Sensitive{Value: value.MarkSecret(v)}
	}
	var below []value.Value
	switch v := v.(type) {
	case *value.Hash:
		entries := slices.Clone(v.Entries)
		for i, entry := range entries {
			below = below[:0]
			for _, mark := range marks {
				if hash, ok := mark.(*value.Hash); ok {
					below = append(below, hash.Field(value.Display(entry.Key)))
				}
			}
			entries[i].Value = markSensitive(entry.Value, below)
		}
		return value.NewHash(entries...)
	case *value.Array:
		items := slices.Clone(v.Items)
		for i, item := range items {
			below = below[:0]
			for _, mark := range marks {
				if array, ok := mark.(*value.Array); ok && i < len(array.Items) {
					below = append(below, array.Items[i])
				}
			}
			items[i] = markSensitive(item, below)
		}
		return value.NewArray(items...)
	}
	return v
}

func isTrue(v value.Value) bool { return v == value.Bool(true) }

// leavesOf names each scalar by its path, such as "disks[0].size". A Sensitive counts as one scalar, so that
// its keys stay hidden too.
func leavesOf(v value.Value) map[string]value.Value {
	leaves := map[string]value.Value{}
	var visit func(path string, v value.Value)
	visit = func(path string, v value.Value) {
		switch v := v.(type) {
		case *value.Hash:
			for _, entry := range v.Entries {
				visit(strings.TrimPrefix(path+"."+value.Display(entry.Key), "."), entry.Value)
			}
		case *value.Array:
			for i, item := range v.Items {
				visit(fmt.Sprintf("%s[%d]", path, i), item)
			}
		default:
			if v != nil && v.Kind() != value.KindUndef {
				leaves[path] = v
			}
		}
	}
	visit("", v)
	return leaves
}

// secretsOf returns the secret texts of a plan: a provider may copy one to an attribute that is not marked.
func secretsOf(p *plan) []string {
	secrets := map[string]bool{}
	var collect func(v value.Value)
	collect = func(v value.Value) {
		for _, leaf := range leavesOf(v) {
			switch leaf := leaf.(type) {
			case *value.Sensitive:
				collect(leaf.Value)
			case *value.String:
				for _, span := range leaf.Secrets() {
					secrets[leaf.Text[span.Start:span.End]] = true
				}
			}
		}
	}
	for _, r := range p.ResourceChanges {
		before, after := r.sides()
		collect(before)
		collect(after)
	}
	for name, variable := range p.Variables {
		sensitive := value.Bool(p.Configuration.RootModule.Variables[name].Sensitive)
		collect(value.Guard(name, markSensitive(variable.Value.Value, []value.Value{sensitive})))
	}
	return slices.Sorted(maps.Keys(secrets))
}

// compare returns the attributes that a change alters, sorted by name.
func compare(r resource, secrets []string) []rules.Parameter {
	was, is := r.sides()
	before := leavesOf(was)
	after := leavesOf(is)
	unknown := leavesOf(r.Change.AfterUnknown.Value)
	differing := map[string]rules.Parameter{}
	for path, flag := range unknown {
		if isTrue(flag) {
			differing[path] = rules.Parameter{Note: "known after apply"}
		}
	}
	for _, side := range []map[string]value.Value{before, after} {
		for path := range side {
			if _, done := differing[path]; !done && !isEqual(before[path], after[path]) && !isFlagged(path, unknown) {
				differing[path] = describe(before[path], after[path], secrets)
			}
		}
	}
	var parameters []rules.Parameter
	for _, path := range slices.Sorted(maps.Keys(differing)) {
		parameter := differing[path]
		parameter.Name = cmp.Or(path, "value")
		parameters = append(parameters, parameter)
	}
	return parameters
}

// isEqual takes nil for a side that lacks the attribute.
func isEqual(a, b value.Value) bool {
	first, isSensitive := a.(*value.Sensitive)
	if second, ok := b.(*value.Sensitive); ok && isSensitive {
		return value.Eql(first.Value, second.Value)
	}
	return a != nil && b != nil && value.Eql(a, b)
}

// describe takes nil for a side that lacks the attribute.
func describe(old, now value.Value, secrets []string) rules.Parameter {
	oldText, oldHidden := show(old, secrets)
	newText, newHidden := show(now, secrets)
	if oldHidden || newHidden || oldText == newText {
		return rules.Parameter{Note: "changed (sensitive)"}
	}
	return rules.Parameter{Old: oldText, New: newText}
}

// show returns a leaf with its secret spans masked, or says that all of it is hidden.
func show(leaf value.Value, secrets []string) (text string, hidden bool) {
	switch leaf := leaf.(type) {
	case nil:
		return "", false
	case *value.Sensitive:
		return "", true
	case *value.String:
		marked := value.MarkOccurrences(leaf, secrets).(*value.String)
		return strconv.Quote(marked.Masked()), marked.IsWhollySecret() || slices.Contains(secrets, leaf.Text)
	}
	return value.Inspect(leaf), false
}

// isFlagged reports whether a path, or one above it, has true among the flags.
func isFlagged(path string, flags map[string]value.Value) bool {
	for !isTrue(flags[path]) {
		if path == "" {
			return false
		}
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	return true
}
