package filesyntax

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func checkShell(text string, format Format) *Problem {
	if problem := parseShell(text, syntax.LangBash); problem != nil || format == Bash {
		return problem
	}
	problem := parseShell(text, syntax.LangPOSIX)
	if problem != nil {
		// Dash notices some of these only on the branch that has them, and a file that bash sources may have any first line.
		problem.MayBeDialect = true
		problem.Cause = "only bash has this syntax, and the first line asks for dash"
	}
	return problem
}

func parseShell(text string, variant syntax.LangVariant) *Problem {
	for statement, err := range syntax.NewParser(syntax.Variant(variant)).StmtsSeq(strings.NewReader(text)) {
		if failure, ok := errors.AsType[syntax.ParseError](err); ok {
			line := int(failure.Pos.Line())
			return &Problem{Line: line, MayBeDialect: isParsedLate(lineAt(text, line))}
		}
		if failure, ok := errors.AsType[syntax.LangError](err); ok {
			return &Problem{Line: int(failure.Pos.Line()), MayBeDialect: true}
		}
		if err != nil || endsScript(statement) {
			break
		}
	}
	return nil
}

// isParsedLate reports whether a line has something that a shell parses only when it expands it, or can read in two ways.
// The parser is stricter about those than a shell is.
func isParsedLate(line string) bool {
	return strings.Contains(line, "((") || strings.Contains(line, "`") || strings.Contains(line, "${") && strings.Contains(line, "[")
}

// endsScript reports whether the shell reads no further than a statement. What follows may be an archive or another language.
func endsScript(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	command := call.Args[0].Lit()
	return command == "exit" || command == "exec" && len(call.Args) > 1
}
