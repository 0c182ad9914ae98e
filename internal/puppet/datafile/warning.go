package datafile

// Warning is YAML that Puppet Server reads, but that C Ruby refuses or reads differently. C Ruby runs puppet apply,
// puppet lookup, Bolt and rspec-puppet.
type Warning struct {
	Kind         WarningKind
	Line, Column int
	// Problem quotes nothing from the file.
	Problem
}

// WarningKind is the construct that a Warning is about.
type WarningKind uint8

// The kinds of warning.
const (
	// ByteOrderMark is one before --- or a key. C Ruby fails, or loses all keys but the first.
	ByteOrderMark WarningKind = iota + 1
	// NotUTF8 is the first byte that is not UTF-8. The server reads each as U+FFFD.
	NotUTF8
	// AnchorName is an anchor or an alias with more than letters, digits, - and _ in its name.
	AnchorName
	// BareColon is the colon in {a:}.
	BareColon
	// QuestionMark is the start of the value in [?a], which C Ruby takes for a key.
	QuestionMark
	// TabInBlock is a tab at the start of the text after | or >.
	TabInBlock
	// Surrogate is an escape such as \ud83d, half of a character as JSON spells it.
	Surrogate
)

var warningCauses = [...]Problem{
	ByteOrderMark: {"a byte order mark", "save the file as UTF-8 without one"},
	NotUTF8:       {"a byte that is not UTF-8, which the server reads as a replacement character", "save the file as UTF-8"},
	AnchorName:    {"an anchor's name with other characters than letters, digits, - and _", "rename it"},
	BareColon:     {"a colon without a space after it, inside [] or {}", "add a space, or put the value in quotes"},
	QuestionMark:  {"a value that starts with ?, inside [] or {}", "put it in quotes"},
	TabInBlock:    {"a tab at the start of a block's text", "state the indentation, as in |2"},
	Surrogate:     {"an escape for half of a character", `write the character itself, or as \U and eight digits`},
}

func newWarning(kind WarningKind, line, column int) Warning {
	return Warning{Kind: kind, Line: line, Column: column, Problem: warningCauses[kind]}
}
