package types

import (
	"puppet-impact/internal/base/recent"
	"puppet-impact/internal/base/value"
)

// question is whether a type, which is a pointer, accepts a string.
type question[T comparable] struct {
	asked T
	text  string
}

// Every node of a fleet checks the same paths and host names against the same patterns.
var (
	patternVerdicts recent.Results[question[*patternType], Answer]
	aliasVerdicts   recent.Results[question[*Alias], Answer]
)

// checkCollection runs a type's check, unless the value is a large one that has passed it before.
func checkCollection(t value.Type, v value.Value, check func(value.Value) Answer) Answer {
	if value.IsNotedInstance(v, t) {
		return Yes
	}
	result := check(v)
	if result == Yes {
		value.NoteInstance(v, t)
	}
	return result
}
