// Package filesyntax tells the format of a file on a node, and checks a text against it.
//
// No Problem quotes the text, since any part of it may be a secret. That is why the messages of the parsers are dropped.
package filesyntax

import (
	"path"
	"slices"
	"strings"
)

// Format is a syntax that can be checked. Its value follows the word "valid" in a message.
type Format string

// The formats.
const (
	None        Format = ""
	JSON        Format = "JSON"
	YAML        Format = "YAML"
	TOML        Format = "TOML"
	XML         Format = "XML"
	Bash        Format = "shell code"
	Dash        Format = "POSIX shell code"
	Systemd     Format = "systemd syntax"
	Sudoers     Format = "sudoers syntax"
	Crontab     Format = "crontab syntax"
	UserCrontab Format = "syntax for a user's crontab"
)

// MaxSize is the length in bytes of the longest text that is checked.
const MaxSize = 1 << 20

// Problem is the first place where a text breaks its format.
type Problem struct {
	// Line counts from 1, and is 0 if the parser does not say.
	Line int
	// Cause may be empty.
	Cause string
	// MayBeDialect says that some programs would read the text all the same: JSON with comments, say, or a template
	// that another tool fills in. Only an earlier version that passed shows that the plain format is meant.
	MayBeDialect bool
}

// Check returns the first problem of a text, or nil. A text that is blank or longer than MaxSize has none.
func Check(format Format, text string) *Problem {
	if len(text) > MaxSize || strings.TrimSpace(text) == "" {
		return nil
	}
	var problem *Problem
	switch format {
	case JSON:
		problem = checkJSON(text)
	case YAML:
		problem = checkYAML(text)
	case TOML:
		problem = checkTOML(text)
	case XML:
		problem = checkXML(text)
	case Bash, Dash:
		problem = checkShell(text, format)
	case Systemd:
		problem = checkSystemd(text)
	case Sudoers:
		problem = checkSudoers(text)
	case Crontab, UserCrontab:
		problem = checkCrontab(text, format == Crontab)
	}
	if problem != nil && hasPlaceholder(lineAt(text, problem.Line), format) {
		problem.MayBeDialect = true
	}
	return problem
}

// hasPlaceholder reports whether a line has the marks of a template language, which a program on the node may fill in.
func hasPlaceholder(line string, format Format) bool {
	marks := []string{"{{", "{%", "<%"}
	if format == JSON || format == YAML || format == TOML {
		marks = append(marks, "${", "%{", "@@")
	}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(line, mark) })
}

// lineAt returns a line of a text, or all of the text for line 0.
func lineAt(text string, number int) string {
	for line := range strings.Lines(text) {
		number--
		if number == 0 {
			return line
		}
	}
	return text
}

func lineOf(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

// OfPath returns the format that a file must have where it lies, or None. The path is clean and has forward slashes.
func OfPath(name string) Format {
	dir, _ := path.Split(name)
	extension := path.Ext(name)
	switch {
	case strings.HasSuffix(name, "/etc/sudoers") || strings.HasSuffix(dir, "/etc/sudoers.d/"):
		return Sudoers
	case name == "/etc/crontab" || dir == "/etc/cron.d/":
		return Crontab
	case dir == "/var/spool/cron/crontabs/" || dir == "/var/spool/cron/" && extension == "":
		return UserCrontab
	case isSystemdFile(dir, extension):
		return Systemd
	}
	switch strings.ToLower(extension) {
	case ".json":
		return JSON
	case ".yaml", ".yml":
		return YAML
	case ".toml":
		return TOML
	case ".xml":
		return XML
	case ".sh", ".bash", ".bashrc", ".bash_profile":
		return Bash
	}
	return None
}

var unitExtensions = strings.Fields(".service .socket .timer .mount .automount .swap .target .path .slice .network .netdev .link")

func isSystemdFile(dir, extension string) bool {
	if !strings.Contains(dir, "/systemd/") {
		return false
	}
	return slices.Contains(unitExtensions, extension) || extension == ".conf" && (strings.HasSuffix(dir, ".d/") || dir == "/etc/systemd/")
}

// Of returns the format of a file, going by where it lies and by its first line. shIsDash says that the node's /bin/sh
// has none of the extensions of bash.
func Of(name, text string, shIsDash bool) Format {
	format := OfPath(name)
	program, _ := Interpreter(text)
	switch {
	case program == "" || format != None && format != Bash:
		return format
	case program == "dash" || program == "sh" && shIsDash:
		return Dash
	case program == "bash" || program == "sh":
		return Bash
	}
	return None
}

// Interpreter returns the name of the program that a script's #! line runs, be it through env, and whether the line
// passes it anything. The name is "" for a text without such a line.
func Interpreter(text string) (program string, hasArguments bool) {
	if !strings.HasPrefix(text, "#!") {
		return "", false
	}
	line, _, _ := strings.Cut(text[len("#!"):], "\n")
	words := strings.Fields(line)
	if len(words) == 0 || !strings.HasPrefix(words[0], "/") {
		return "", false
	}
	if path.Base(words[0]) == "env" {
		words = slices.DeleteFunc(words[1:], func(word string) bool { return word == "-S" || strings.Contains(word, "=") })
	}
	if len(words) == 0 {
		return "", false
	}
	return path.Base(words[0]), len(words) > 1
}
