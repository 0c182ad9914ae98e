package value

// Assumption is something that a compile took to go well and could not check: that an unknown value has
// the type that a parameter asks for, that a stub is right for these arguments, that the server can read
// the key that hiera.yaml names.
//
// What the base assumed too does not make a node uncertain, since the server compiles the base today.
// An assumption that only the head makes does.
type Assumption struct {
	Cause *Cause
	// Origin is equal for two assumptions that hold or fail together. It never depends on a position.
	Origin Digest
}

// Assume returns the assumption that an operation on an unknown succeeds. The outcome stands for the operation
// and its operands, and requirement completes the words "it must", as in "be an Integer".
func Assume(requirement string, outcome *Unknown) Assumption {
	cause := *outcome.Cause
	cause.Why += ", and it must " + requirement
	return Assumption{Cause: &cause, Origin: outcome.Origin}
}
