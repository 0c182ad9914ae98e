package plugins

import (
	"cmp"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// A Hiera backend keeps values in its context, and nearly every one does. Each use of that cache is a call in the
// backend's recording. So that another node can replay a store, the recording holds a snapshot of the value. So
// that a read can be part of a key, it answers with the snapshot's digest. The node makes a Ruby object from the
// snapshot only if some Ruby that really runs reads the entry.
//
// For example, the first node parses common.yaml for its first key, and records:
//
//	get(key "a") ─ none ─► get(file "common.yaml") ─ none ─► put(file "common.yaml", snapshot) ─► ... ─► result
//
// Later nodes replay that, and have the file's data for their other keys without parsing or converting it.

// cache holds entries in the order in which their keys were first used.
type cache struct {
	entries map[cacheKey]*cacheEntry
	slots   []slot
}

// cacheKey is equal for keys that are equal in a Ruby hash.
type cacheKey struct {
	// inspected says that text is what inspect gives for a key that is no string.
	inspected bool
	text      string
}

// cacheEntry is a value in a cache of one session. Keys that were given the same object share one.
type cacheEntry struct {
	// object is nil until Ruby needs it.
	object ruby.Value
	// snapshot is nil if it was not taken, or if no Puppet value can stand for the object.
	snapshot value.Value
	digest   value.Digest
}

// slot is a place for an entry: in the cache of a context, or in that of the files.
type slot struct {
	isFile bool
	key    cacheKey
	// original is the key itself, unless that is a string.
	original value.Value
}

// heldSlot is a slot of some context, and the entry that was put there.
type heldSlot struct {
	slot
	context *lookupContext
	entry   *cacheEntry
}

func (s slot) cacheOf(to callee) *cache {
	if s.isFile {
		return &to.session.fileData
	}
	return &to.context.cache
}

func (s slot) get(to callee) answer { return answer{entry: s.cacheOf(to).entries[s.key]} }

// put is the call that stores an entry.
func (s slot) put(to callee, entry *cacheEntry) answer {
	c := s.cacheOf(to)
	if c.entries[s.key] == nil {
		c.slots = append(c.slots, s)
	}
	remember(&c.entries, s.key, entry)
	return answer{entry: entry}
}

func slotOf(c native.Call, key ruby.Value) slot {
	if text, ok := key.(*ruby.String); ok {
		return slot{key: cacheKey{text: text.Text()}}
	}
	return slot{key: cacheKey{inspected: true, text: c.Inspect(key).Text()}, original: c.ToValue(key)}
}

// fetch returns the object in a slot of the receiver, or nil.
func fetch(c native.Call, from slot) ruby.Value {
	entry := askContext(c, from.get).entry
	if entry == nil {
		return nil
	}
	if entry.object == nil {
		sessionOf(c.VM).bind(heldSlot{from, contextOf(c), entry}, c.FromValue(entry.snapshot))
	}
	c.Keep(entry.object, ruby.KeptInCache)
	return entry.object
}

// bind gives an entry its Ruby object.
func (s *Session) bind(held heldSlot, object ruby.Value) {
	held.entry.object = object
	switch object.(type) {
	case *ruby.String, *ruby.Array, *ruby.Hash:
		remember(&s.slots, object, held)
	}
}

// store puts an object in a slot of the receiver.
func store(c native.Call, into slot, object ruby.Value) {
	s := sessionOf(c.VM)
	if held, ok := s.slots[object]; ok {
		storeAgain(c, into, held)
		return
	}
	var blank cacheEntry
	if s.recorder != nil {
		blank = s.loader.entryFor(c.Snapshot(object))
	}
	stored := askContext(c, func(to callee) answer { return into.put(to, new(blank)) }).entry
	s.bind(heldSlot{into, contextOf(c), stored}, object)
	c.Keep(object, ruby.KeptInCache)
}

// storeAgain puts the value of an entry in a second slot. A replay finds that entry by its first slot.
func storeAgain(c native.Call, into slot, held heldSlot) {
	if held.isFile || held.context == contextOf(c) {
		from := held.slot
		if askContext(c, from.get).entry == held.entry {
			askContext(c, func(to callee) answer { return into.put(to, from.get(to).entry) })
			return
		}
	}
	c.MarkUncacheable()
	askContext(c, func(to callee) answer { return into.put(to, held.entry) })
}

// entryFor returns an entry with a snapshot, which may be nil. Recordings that store equal values share one snapshot.
func (l *Loader) entryFor(snapshot value.Value) cacheEntry {
	if snapshot == nil || !isShareable(snapshot) {
		return cacheEntry{}
	}
	digest := value.Fingerprint(value.Digest{}, snapshot)
	if l.recordedBytes.Load() <= maxRecordedBytes {
		snapshot = l.snapshots.Get(trace.Untracked, digest, func(*trace.Set) value.Value {
			l.recordedBytes.Add(int64(stepBytes + sizeOf(snapshot)))
			return snapshot
		})
	}
	return cacheEntry{snapshot: snapshot, digest: digest}
}

func defineCacheMethods(define func(names string, arguments int, body native.Func)) {
	define("cache", 2, func(c native.Call) ruby.Value {
		store(c, slotOf(c, c.Args[0]), c.Args[1])
		return c.Args[1]
	})
	define("cache_all", 1, func(c native.Call) ruby.Value {
		for key, object := range c.AsHash(c.Args[0]).All(c.VM) {
			store(c, slotOf(c, key), object)
		}
		return ruby.Nil
	})
	native.Method(contextClass, "cache_has_key", 1, 1, cacheHasKey).Transparent().TakesLazy()
	define("cached_value", 1, func(c native.Call) ruby.Value {
		return cmp.Or(fetch(c, slotOf(c, c.Args[0])), ruby.Value(ruby.Nil))
	})
	define("cached_entries", 0, cachedEntries)
	define("cached_file_data", 1, cachedFileData)
}

func cachedEntries(c native.Call) ruby.Value {
	c.MarkUncacheable()
	all := ruby.NewHash()
	for _, from := range contextOf(c).cache.slots {
		var key ruby.Value = ruby.NewString(from.key.text)
		if from.original != nil {
			key = c.FromValue(from.original)
		}
		all.Set(c.VM, key, fetch(c, from))
	}
	return c.CallWithBlock(all, "each_pair", nil, c.Block)
}

func cachedFileData(c native.Call) ruby.Value {
	file := slot{isFile: true, key: cacheKey{text: c.Text(0)}}
	if data := fetch(c, file); data != nil {
		return data
	}
	data := c.Call(c.Const("File"), "read", c.Args[0])
	if c.Block != nil {
		data = c.Yield(c.Block, data)
	}
	store(c, file, data)
	return data
}
