package secret

import (
	"slices"
	"strings"
)

// setting tests whether the word from start to end is a secret's name that is given a value, and records the
// value. It returns the position up to which the text is dealt with. These are the forms:
//
//	password=x     password: x     "password" => "x"     $config['password'] = 'x'     define('PASSWORD', 'x')
//	password x     --password x    <password>x</password>     name="password" value="x"
func (s *scanner) setting(start, end int) int {
	name := s.text[start:end]
	if !IsName(name) || s.byteAt(start-1) == '/' && s.byteAt(end) != '=' {
		return end
	}
	afterName := skip(s.text, end, func(c byte) bool { return isQuote(c) || c == '\\' || c == ']' })
	operator := skip(s.text, afterName, isBlank)
	rest := s.text[operator:]
	switch {
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "=~"), strings.HasPrefix(rest, "::"):
		return end
	case s.byteAt(end) == '=' && s.byteAt(end+1) != '>':
		if s.allSettings || !isBlank(s.byteAt(end+1)) {
			return s.assigned(start, end, end+1)
		}
	case !s.allSettings:
	case strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, ":="):
		return s.assigned(start, end, operator+2)
	case strings.HasPrefix(rest, "="):
		return s.assigned(start, end, operator+1)
	case strings.HasPrefix(rest, ":") && (afterName > end || isBlank(s.byteAt(operator+1)) || s.startsLine(start)):
		return s.assigned(start, end, operator+1)
	case strings.HasPrefix(rest, ",") && afterName > end && s.byteAt(start-2) == '(':
		return s.quoted(skip(s.text, operator+1, isBlank), end)
	case strings.HasPrefix(rest, "value=") && afterName > end:
		return s.quoted(operator+len("value="), end)
	case s.byteAt(end) == '>' && (s.byteAt(start-1) == '<' || isQuote(s.byteAt(start-1))):
		return s.value(end+1, indexAny(s.text, end, "<"))
	case operator > end && afterName == end:
		return s.directive(start, end, operator)
	}
	return end
}

// assigned records the value that follows the operator of a setting.
func (s *scanner) assigned(nameStart, nameEnd, afterOperator int) int {
	start := skip(s.text, afterOperator, isBlank)
	isVariable := s.text[nameStart:nameEnd] == strings.ToUpper(s.text[nameStart:nameEnd]) && afterOperator == nameEnd+1 && s.byteAt(nameEnd) == '='
	switch first := s.byteAt(start); {
	case isVariable && start > afterOperator, first == '{' && !isLetter(s.byteAt(start+1)):
		return nameEnd
	case isQuote(first), first == '\\' && isQuote(s.byteAt(start+1)):
		return s.quoted(start, nameEnd)
	case first == '`', first == '$' && s.byteAt(nameStart-1) == '$', isExpression(s.text[start:s.lineEnd(start)]):
		return nameEnd
	case first == '[':
		return s.value(start+1, indexAny(s.text, start, "]"))
	case (first == '|' || first == '>') && strings.Trim(s.text[start:s.lineEnd(start)], "|>+- ") == "":
		return s.indentedBlock(nameStart)
	case s.startsLine(nameStart) && !isVariable:
		// In a configuration file the value is the rest of the line, blanks included.
		return s.value(start, s.lineEnd(start))
	case isPlaceholder(s.text[start:s.lineEnd(start)]):
		return nameEnd
	case s.startsLine(nameStart):
		return s.value(start, indexAny(s.text, start, " \t\r\n"))
	}
	return s.value(start, indexAny(s.text, start, " \t\r\n\"';&"))
}

// isExpression reports whether an unquoted value is code that fetches a secret, as in a script: read_token(path) or
// args.password. A password may hold a bracket or a dot too, so the code must start with a name of several words.
func isExpression(text string) bool {
	end := skip(text, 0, func(c byte) bool { return isLetter(c) || c == '_' || c == '.' })
	name := text[:end]
	if strings.HasPrefix(text[end:], "(") {
		return strings.ContainsAny(name, "_.") && strings.Contains(text, ")")
	}
	_, member, isMember := strings.Cut(name, ".")
	return isMember && IsName(member) && name == strings.ToLower(name) && (end == len(text) || text[end] == ',' || text[end] == ')')
}

// directive records a value that only blanks separate from its name. Sentences and PAM's lines look much the
// same, so the value must be quoted, or follow an option, or be all that is left of the line.
func (s *scanner) directive(nameStart, nameEnd, start int) int {
	end := indexAny(s.text, start, " \t\r\n")
	line := strings.TrimSpace(s.text[s.lineStart(nameStart):s.lineEnd(start)])
	rest := strings.Trim(s.text[end:s.lineEnd(start)], " \t;")
	isLast := rest == "" || rest[0] == '#' || isPlaceholder(rest)
	switch {
	case isQuote(s.byteAt(start)):
		return s.quoted(start, nameEnd)
	case strings.ContainsRune("-{#<>|&", rune(s.byteAt(start))), strings.HasPrefix(line, "#"):
		return nameEnd
	case s.byteAt(nameStart) == '-':
		return s.value(start, min(end, indexAny(s.text, start, `"'`)))
	case strings.HasPrefix(line, "machine "), s.startsLine(nameStart) && isLast:
		return s.value(start, end)
	}
	return nameEnd
}

// quoted records the string that opens at start, and otherwise returns fallback. In a command within a
// command, the quotes are themselves escaped.
func (s *scanner) quoted(start, fallback int) int {
	if s.byteAt(start) == '\\' && isQuote(s.byteAt(start+1)) {
		return s.value(start+2, indexAny(s.text, start+2, "\\\n"))
	}
	quote := s.byteAt(start)
	if !isQuote(quote) {
		return fallback
	}
	end := start + 1
	for end < len(s.text) && s.text[end] != quote && s.text[end] != '\n' {
		if s.text[end] == '\\' {
			end++
		}
		end++
	}
	return s.value(start+1, min(end, len(s.text)))
}

// indentedBlock records the lines of a YAML block, which are those indented further than its key.
func (s *scanner) indentedBlock(key int) int {
	depth := key - s.lineStart(key)
	end := indexAny(s.text, key, "\n")
	for end < len(s.text) {
		start := skip(s.text, end+1, isBlank)
		if start-(end+1) <= depth && start < s.lineEnd(start) {
			break
		}
		s.add(start, s.lineEnd(start))
		end = indexAny(s.text, start, "\n")
	}
	return end
}

// value records the text from start to end, unless it is plainly no secret. It returns the position of the
// last byte that is dealt with.
func (s *scanner) value(start, end int) int {
	text := strings.TrimRight(s.text[start:end], " \t;,]")
	if IsSwitch(text) || isPlaceholder(text) || isOrdinary(text) {
		return start - 1
	}
	s.add(start, start+len(text))
	return end
}

// placeholders start what stands for a value: our own masks, and references in templates and scripts.
var placeholders = []string{Mask, "(unknown", "Sensitive [value redacted]", "Deferred(", "${", "$(", "%{", "{{", "<%", "#{"}

func isPlaceholder(text string) bool {
	if variable, ok := strings.CutPrefix(text, "$"); ok {
		end := skip(variable, 0, func(c byte) bool { return isUpper(c) || c == '_' })
		if end > 1 && (end == len(variable) || isBlank(variable[end])) {
			return true
		}
	}
	return slices.ContainsFunc(placeholders, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// nameServices follow "passwd:" in nsswitch.conf.
var nameServices = []string{"files", "compat", "sss", "ldap", "nis", "db", "winbind", "systemd"}

// isOrdinary goes by the first word, so that it also accepts a program with its arguments.
func isOrdinary(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	return slices.Contains(nameServices, first) || isSystemPath(first)
}

// byteAt returns 0 outside the text.
func (s *scanner) byteAt(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

func (s *scanner) lineStart(at int) int { return strings.LastIndexByte(s.text[:at], '\n') + 1 }
func (s *scanner) lineEnd(at int) int   { return indexAny(s.text, at, "\r\n") }

// startsLine reports whether only indentation, or the dash of a YAML list, stands before a position.
func (s *scanner) startsLine(at int) bool {
	for isBlank(s.byteAt(at-1)) || s.byteAt(at-1) == '-' {
		at--
	}
	return at == 0 || s.text[at-1] == '\n'
}
