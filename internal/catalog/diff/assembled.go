package diff

import (
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Assemble returns the text that the agent joins for a concat target: a String, or an unknown.
func (s *Side) Assemble(concat catalog.Concat) value.Value { return assemble(s, concat).Get("content") }
