package rules

import (
	"fmt"
	"slices"
	"strings"
)

// Level is how much care a change needs. Levels are ordered, so max gives the worse of two.
type Level uint8

// The levels, from harmless to worst.
const (
	LevelSafe Level = iota
	LevelLimited
	LevelWarning
	LevelDanger
)

var levelNames = []string{"SAFE", "LIMITED", "WARNING", "DANGER"}

// LevelNames returns the names of the levels, in order.
func LevelNames() []string { return slices.Clone(levelNames) }

func (l Level) String() string { return levelNames[l] }

// MarshalText implements encoding.TextMarshaler.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads the name of a level in any case.
func (l *Level) UnmarshalText(text []byte) error {
	i := slices.Index(levelNames, strings.ToUpper(string(text)))
	if i < 0 {
		return fmt.Errorf("%q is not a level: use one of %s", text, strings.Join(levelNames, ", "))
	}
	*l = Level(i)
	return nil
}
