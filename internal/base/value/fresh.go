package value

// Fresh returns an equal value in which each array and hash is a new one. A value that is kept for many uses goes
// through it where Puppet would build it anew, since to_yaml writes an anchor for one object that occurs twice.
func Fresh(v Value) Value {
	switch v := v.(type) {
	case *Array:
		items := make([]Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = Fresh(item)
		}
		return NewArray(items...)
	case *Hash:
		entries := make([]Entry, len(v.Entries))
		for i, entry := range v.Entries {
			entries[i] = Entry{Key: entry.Key, Value: Fresh(entry.Value)}
		}
		return NewHash(entries...)
	}
	return v
}

// maxFreshSize bounds what FreshIfSmall copies, in bytes.
const maxFreshSize = 4 << 10

// FreshIfSmall is Fresh for a place that can run very often. It returns a large value, such as a table, as it is.
func FreshIfSmall(v Value) Value {
	if v == nil || v.Kind() != KindArray && v.Kind() != KindHash {
		return v
	}
	if size, _ := Measure(v); size > maxFreshSize {
		return v
	}
	return Fresh(v)
}
