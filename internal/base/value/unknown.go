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

// Cause tells people why something is unknown. It holds no secret.
type Cause struct {
	Source Source
	// What names the thing, such as "function dns_a" or "key vault::db_password".
	What string
	// Why says what stood in the way, such as "it needs the network".
	Why string
	// Remedy says what would settle it, such as the stub to add to the settings.
	Remedy string
}

// Unknown is a value that cannot be worked out. It passes every type check.
type Unknown struct {
	// Origin is equal for two unknowns that must be the same value. It never depends on a position.
	Origin Digest
	// Cause is the first unknown that this one derives from.
	Cause *Cause
	// Parts is set when this is text with holes: it holds *String and *Unknown in order.
	Parts []Value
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
