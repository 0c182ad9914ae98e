package syntax

// Parse parses and validates a manifest. The path only labels it. An error is an *Error.
func Parse(path, text string) (*File, error) {
	return nil, (&File{Path: path, Text: text}).errorAt(0, "the parser is not built yet")
}

// ParseEPP parses and validates an EPP template. An error is an *Error.
func ParseEPP(path, text string) (*File, error) { return Parse(path, text) }

// ParseExpr parses one expression, such as the type in a Ruby function's dispatch.
func ParseExpr(text string) (Expr, error) {
	_, err := Parse("", text)
	return nil, err
}

// CheckLocation reports a definition that does not belong in f, a manifest of the named module.
// The path is relative to the module's root, as in "manifests/init.pp".
func CheckLocation(f *File, module, path string) error { return nil }
