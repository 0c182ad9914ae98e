package value

// Source is the sort of thing that an unknown value comes from.
type Source uint8

const (
	// Outside is a value from outside the repo: DNS, the clock, ciphertext without its key.
	// The same origin means the same value.
	Outside Source = iota
	// UnrunRuby is the result of a template or function that the interpreter could not finish.
	// The same origin means the same value.
	UnrunRuby
	// Skipped is whatever code that was not evaluated would have set. Its origin proves nothing.
	Skipped
)

// Cause tells people why something is unknown. It holds no secret, and can be compared with ==.
type Cause struct {
	Source Source
	// What names the thing, such as "function dns_a" or "key vault::db_password".
	What string
	// Why says what stood in the way, such as "it needs the network".
	Why string
	// Remedy says in words what would make the value known, such as the stub to add to the settings.
	Remedy string
	// Setting and Flag are the remedy in a form that can be pasted. Either or both may be empty.
	Setting Setting
	// Flag is a flag with a placeholder for its argument, such as "--eyaml-key FILE".
	Flag string
}

// Setting is an entry in the settings file. {"stubs.functions", "dns_a", "VALUE"} stands for:
//
//	stubs:
//	  functions:
//	    dns_a: VALUE
type Setting struct {
	// Section is the keys that lead to the entry, joined by dots. It is "" for the top level.
	Section string
	// Key is the entry's own key, which may hold any character.
	Key string
	// Value is YAML on one line. A word in capitals stands for what the user must fill in.
	Value string
}

// Unknown is a value that cannot be worked out. It keeps what is known of it.
type Unknown struct {
	// Origin is equal for two unknowns that must be the same value. It never depends on a position.
	Origin Digest
	// Cause is the first unknown that this one derives from.
	Cause *Cause
	// Parts is set when this is text with holes: it holds *String and *Unknown in order. Every unknown that
	// is certain to be a String has this form.
	Parts []Value
	// kinds are those that the value can have, or 0 for any.
	kinds Kinds
	// fields are the known entries of a hash that may have more.
	fields *Hash
}

// Kind implements Value.
func (*Unknown) Kind() Kind { return KindUnknown }

// NewUnknown returns the unknown result of the named call on inputs, which are all that it can depend on.
func NewUnknown(cause *Cause, call string, inputs ...Value) *Unknown {
	return &Unknown{Origin: DigestOf(call, inputs...), Cause: cause}
}

// Derive returns the result of an operation on operands, at least one of which holds an unknown.
func Derive(operation string, operands ...Value) *Unknown {
	var cause *Cause
	for _, operand := range operands {
		if unknown := FirstUnknown(operand); unknown != nil && (cause == nil || unknown.Cause.Source > cause.Source) {
			cause = unknown.Cause
		}
	}
	return NewUnknown(cause, operation, operands...)
}

// FirstUnknown returns the first unknown in v at any depth, or nil.
func FirstUnknown(v Value) *Unknown {
	if !HasUnknown(v) {
		return nil
	}
	if unknown, ok := v.(*Unknown); ok {
		return unknown
	}
	for child := range children(v) {
		if unknown := FirstUnknown(child); unknown != nil {
			return unknown
		}
	}
	return nil
}

// Kinds is a set of kinds.
type Kinds uint16

// AnyKind holds every kind that a known value can have.
const AnyKind Kinds = 1<<KindUnknown - 1

// KindsOf returns the set of the given kinds.
func KindsOf(kinds ...Kind) (set Kinds) {
	for _, kind := range kinds {
		set |= 1 << kind
	}
	return set
}

// Has reports whether a kind is in the set.
func (s Kinds) Has(kind Kind) bool { return s&(1<<kind) != 0 }

// Kinds returns the kinds that the value can have on the server.
func (u *Unknown) Kinds() Kinds {
	switch {
	case u.Parts != nil:
		return KindsOf(KindString)
	case u.kinds == 0:
		return AnyKind
	}
	return u.kinds
}

// OfKind returns the same value, with the knowledge that it has one of the given kinds.
func (u *Unknown) OfKind(kinds ...Kind) *Unknown { return u.Within(KindsOf(kinds...)) }

// Within is OfKind for a set of kinds.
func (u *Unknown) Within(kinds Kinds) *Unknown {
	narrowed := *u
	narrowed.kinds = u.Kinds() & kinds
	switch narrowed.kinds {
	case u.Kinds(), 0:
		return u
	case KindsOf(KindString):
		return Interpolate(&narrowed).(*Unknown)
	}
	return &narrowed
}

// PossibleKinds returns the kind of a known value, or the kinds that an unknown one can have.
func PossibleKinds(v Value) Kinds {
	if unknown, ok := v.(*Unknown); ok {
		return unknown.Kinds()
	}
	return KindsOf(v.Kind())
}

// Truth is Truthy for a value that may be unknown. Only undef and false are false, so the kinds may decide it.
func Truth(v Value) (isTrue, known bool) {
	if unknown, ok := v.(*Unknown); ok {
		return true, unknown.Kinds()&KindsOf(KindUndef, KindBool) == 0
	}
	return Truthy(v), true
}

// NewPartialHash returns a hash of which only some entries are known, such as a certificate's extensions.
func NewPartialHash(cause *Cause, known *Hash) *Unknown {
	hash := NewUnknown(cause, cause.What, known).OfKind(KindHash)
	hash.fields = known
	return hash
}

// KnownEntry returns the value under a key if the unknown is a hash that is known to have it, and otherwise nil.
func (u *Unknown) KnownEntry(key Value) Value {
	if u.fields == nil {
		return nil
	}
	return u.fields.Get(key)
}

// Index returns u[key]: the known entry, or else an unknown.
func (u *Unknown) Index(key Value) Value {
	if known := u.KnownEntry(key); known != nil {
		return known
	}
	return Derive("[]", u, key)
}

// Prefix returns the text that the value is known to start with.
func (u *Unknown) Prefix() *String { return u.textAt(0) }

// Suffix returns the text that the value is known to end with.
func (u *Unknown) Suffix() *String { return u.textAt(len(u.Parts) - 1) }

func (u *Unknown) textAt(part int) *String {
	if u.Parts != nil {
		if text, ok := u.Parts[part].(*String); ok {
			return text
		}
	}
	return Empty
}

// MayEqual reports whether the value can be a given text, if ASCII case is ignored. "a-${x}.conf" can be
// "A-1.conf", and cannot be "b.conf".
func (u *Unknown) MayEqual(text string) bool {
	prefix := u.Prefix().Text
	suffix := u.Suffix().Text
	return u.Kinds().Has(KindString) && len(text) >= len(prefix)+len(suffix) &&
		EqualFold(text[:len(prefix)], prefix) && EqualFold(text[len(text)-len(suffix):], suffix)
}
