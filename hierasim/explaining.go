package hierasim

// IsExplaining reports whether Explain would use its text. It is valid during a call of the function.
func (b *Backend) IsExplaining() bool { return b.query.explanation.current() != nil }
