package content

import (
	"path"
	"strconv"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/content/filesyntax"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/rules"
)

var crlfScript = analyzers.New(analyzers.Doc{
	ID:       "content/crlf-script",
	Severity: rules.Warning,
	Summary:  "A script has Windows line endings, so it cannot start",
	Why: `The carriage return at the end of the #! line becomes part of the interpreter's name, and the script fails with
"bad interpreter" or "No such file or directory". Save the file with LF endings. A line such as "*.sh text eol=lf" in
.gitattributes keeps it so.`,
	Quiet: `Windows nodes. A script in another language than the shell's, if it is not executable or if an option follows the
interpreter, as in "#!/usr/bin/perl -w".`,
	Bad:  `file { '/usr/local/bin/greet': content => "#!/bin/sh\r\necho hello\r\n", mode => '0755' }`,
	Good: `file { '/usr/local/bin/greet': content => "#!/bin/sh\necho hello\n", mode => '0755' }`,
}, func(pass *analyzers.Pass) {
	eachUpdate(pass, func(node *analyzers.Node, u update) {
		isForWindows := restype.SystemOf(node.Catalog) == restype.Windows || !strings.HasPrefix(u.path, "/")
		if isForWindows || !startsWithCRLF(u.content) || startsWithCRLF(u.earlier) {
			return
		}
		// A shell trips over the carriage returns however it is started.
		program, hasArguments := filesyntax.Interpreter(u.content)
		if !strings.HasSuffix(program, "sh") && (hasArguments || !isExecutable(u.written)) {
			return
		}
		finding := u.finding(pass, node)
		finding.Message = "the script " + u.shown() + " has CRLF line endings, so it cannot run"
		finding.Remedy = "save it with LF line endings"
		if u.served != "" {
			finding.Remedy = "save " + u.served + " with LF line endings"
		}
		pass.Report(finding)
	})
}, updates)

func startsWithCRLF(text string) bool {
	if program, _ := filesyntax.Interpreter(text); program == "" {
		return false
	}
	line, _, _ := strings.Cut(text, "\n")
	return strings.HasSuffix(line, "\r")
}

// isExecutable goes by the folder where the mode is not managed.
func isExecutable(file written) bool {
	mode := file.resource.Text("mode")
	if bits, err := strconv.ParseUint(mode, 8, 32); err == nil {
		return bits&0o111 != 0
	}
	return strings.Contains(mode, "x") || mode == "" && strings.HasSuffix(path.Dir(file.path), "bin")
}
