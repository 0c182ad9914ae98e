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
