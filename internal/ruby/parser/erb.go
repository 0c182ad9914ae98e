package parser

import "strings"

// Output is the variable in which a template collects its text. Templates can see it, and some use it.
const Output = "_erbout"

// ParseERB parses a template as Puppet does, with trim mode "-". Its error is an [*Error].
//
// The tree is that of the program which Ruby's ERB writes: it sets [Output] to an empty string, calls << on it
// for each piece of text and each <%= %>, and ends with its value. That program is followed down to its line
// breaks, because they show: `<% # note %>` hides the rest of its line.
func ParseERB(src string) (*File, error) { return ParseERBWithin(src, Output, nil) }

// ParseERBWithin is ParseERB with another name for [Output], for a template that can see the given local variables.
func ParseERBWithin(src, output string, variables []string) (*File, error) {
	t := &translator{src: src, output: output, where: newLocator(src)}
	file := &File{}
	if rest, ok := strings.CutPrefix(src, "<%#"); ok {
		line, _, _ := strings.Cut(rest, "\n")
		if comment, _, ok := strings.Cut(line, "%>"); ok {
			file.readMagicComment("#" + comment)
		}
	}
	t.statement(t.output + " = +''")
	for t.text() {
		t.tag()
	}
	t.statement(t.output)
	t.mark(len(src))
	return parse(file, t.out.String(), t.where, variables)
}

type translator struct {
	src     string
	output  string
	pos     int
	out     strings.Builder
	midLine bool
	where   *locator
}

// mark notes that what is written next comes from the given offset of the template.
func (t *translator) mark(original int) {
	t.where.shifts = append(t.where.shifts, shift{t.out.Len(), original})
}

func (t *translator) statement(code string) {
	if t.midLine {
		t.out.WriteString("; ")
	}
	t.mark(t.pos)
	t.out.WriteString(code)
	t.midLine = true
}

func (t *translator) newline() {
	t.out.WriteByte('\n')
	t.midLine = false
}

var textEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "#", `\#`, "\n", `\n`, "\r", `\r`)

func (t *translator) put(text string) {
	if text != "" {
		t.statement(t.output + `.<< "` + textEscaper.Replace(text) + `".freeze` + strings.Repeat("\n", strings.Count(text, "\n")))
	}
}

// text translates up to the next opening tag, and reports whether there is one.
func (t *translator) text() bool {
	var text strings.Builder
	for pos := t.pos; ; {
		before, after, found := strings.Cut(t.src[pos:], "<%")
		if strings.HasPrefix(after, "%") {
			text.WriteString(before + "<%")
			pos += len(before) + 3
			continue
		}
		next := pos + len(before)
		// <%- takes the blanks before it if they start a line, or follow the last tag directly.
		if trimmed := strings.TrimRight(before, " \t"); strings.HasPrefix(after, "-") && (trimmed == "" || strings.HasSuffix(trimmed, "\n")) {
			before = trimmed
		}
		text.WriteString(before)
		t.put(text.String())
		t.pos = next
		return found
	}
}

var codeCleaner = strings.NewReplacer("%%>", "%>", "\r\n", "\n")

func (t *translator) tag() {
	t.pos += 2
	var kind byte
	if t.pos < len(t.src) && strings.IndexByte("=#-", t.src[t.pos]) >= 0 {
		kind = t.src[t.pos]
		t.pos++
	}
	end := t.tagEnd()
	if end < 0 {
		t.put(strings.ReplaceAll(t.src[t.pos:], "%%>", "%>")) // ERB prints the inside of a tag that is never closed
		t.pos = len(t.src)
		return
	}
	inside, trim := strings.CutSuffix(t.src[t.pos:end], "-")
	switch kind {
	case '#':
	case '=':
		t.statement(t.output + ".<<((")
		t.where.copyCode(&t.out, inside, t.pos, codeCleaner)
		t.out.WriteString(").to_s)")
	default:
		code, broken := strings.CutSuffix(inside, "\n")
		if broken {
			code = strings.TrimSuffix(code, "\r")
		}
		t.statement("")
		t.where.copyCode(&t.out, code, t.pos, codeCleaner)
		if broken {
			t.newline()
		}
	}
	t.pos = end + 2
	for _, lineEnd := range []string{"\n", "\r\n"} {
		if trim && (t.pos == len(t.src) || strings.HasPrefix(t.src[t.pos:], lineEnd)) {
			t.pos = min(t.pos+len(lineEnd), len(t.src))
			t.newline()
			break
		}
	}
}

// tagEnd returns the offset of the %> that closes the tag, or -1.
func (t *translator) tagEnd() int {
	for pos := t.pos; ; pos += 2 {
		i := strings.Index(t.src[pos:], "%>")
		if i < 0 {
			return -1
		}
		if pos += i; i == 0 || t.src[pos-1] != '%' {
			return pos
		}
	}
}
