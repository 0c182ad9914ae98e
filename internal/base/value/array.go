package value

import "slices"

// Array is an array. Items must not be changed, nor appended to, once the array is built.
type Array struct {
	Items   []Value
	summary summaryCache
}

// EmptyArray is the array without items.
var EmptyArray = NewArray()

// NewArray returns an array that takes over items.
func NewArray(items ...Value) *Array { return &Array{Items: items} }

// Strings returns an array of plain strings.
func Strings(texts []string) *Array {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = Str(text)
	}
	return NewArray(items...)
}

// Kind implements Value.
func (*Array) Kind() Kind { return KindArray }

// Flatten appends v to out or, if it is an array, its items at every depth.
func Flatten(out []Value, v Value) []Value {
	array, ok := v.(*Array)
	if !ok {
		return append(out, v)
	}
	out = slices.Grow(out, len(array.Items))
	for _, item := range array.Items {
		out = Flatten(out, item)
	}
	return out
}
