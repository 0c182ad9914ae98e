package value

import "slices"

// Replace returns v with its leaves, in arrays and among the values of hashes, replaced by what with
// gives for them. with returns nil to keep a leaf. What does not change is shared, and so is v itself.
func Replace(v Value, with func(leaf Value) Value) Value {
	if replaced := replace(v, with); replaced != nil {
		return replaced
	}
	return v
}

// replace returns nil when nothing changes.
func replace(v Value, with func(Value) Value) Value {
	switch v := v.(type) {
	case *Array:
		if items := replaceItems(v.Items, with); items != nil {
			return NewArray(items...)
		}
	case *Hash:
		var entries []Entry
		for i, entry := range v.Entries {
			if replaced := replace(entry.Value, with); replaced != nil {
				if entries == nil {
					entries = slices.Clone(v.Entries)
				}
				entries[i].Value = replaced
			}
		}
		if entries != nil {
			return NewHash(entries...)
		}
	default:
		return with(v)
	}
	return nil
}

func replaceItems(items []Value, with func(Value) Value) (out []Value) {
	for i, item := range items {
		if replaced := replace(item, with); replaced != nil {
			if out == nil {
				out = slices.Clone(items)
			}
			out[i] = replaced
		}
	}
	return out
}
