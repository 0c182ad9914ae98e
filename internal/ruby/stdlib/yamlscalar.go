package stdlib

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/ruby"
)

// scalarStyle is the character that opens a scalar.
type scalarStyle byte

const (
	plain        scalarStyle = 0
	singleQuoted scalarStyle = '\''
	doubleQuoted scalarStyle = '"'
	literal      scalarStyle = '|'
	folded       scalarStyle = '>'
)

// scalar writes v, whose further lines start at column. A key stays on one line.
func (d *yamlDumper) scalar(v ruby.Value, column int, isKey bool) {
	if d.TaintOf(v)&value.HoldsUnknown != 0 {
		d.word("")
		d.out.WriteUnknown(value.Derive("to_yaml", d.ToValue(v)))
		d.spaced = false
		d.fresh = false
		return
	}
	text := ""
	style := plain
	switch v := v.(type) {
	case ruby.NilType:
		if isKey {
			d.word("! ''")
		}
		return
	case ruby.Bool, ruby.Int, *ruby.BigInt, ruby.Float:
		text = strings.NewReplacer("NaN", ".nan", "Infinity", ".inf").Replace(d.ToS(v).Text())
	case ruby.Symbol:
		text = ":" + string(v)
	case *ruby.String:
		text, style = d.tagString(v)
	default:
		d.CannotRun("writing a %s as YAML is not supported", ruby.ClassOf(v).Name())
	}
	if strings.ContainsAny(text, "\u0085\u2028\u2029") {
		d.CannotRun("writing Unicode line breaks as YAML is not supported")
	}
	d.word("")
	d.secret = d.TaintOf(v) != 0
	if style = possibleStyle(text, style, isKey); style == literal || style == folded {
		d.block(text, style, column)
	} else {
		d.flow(text, style, column, !isKey)
	}
	d.secret = false
}

// tagString writes the tag that a string needs, if any, and returns its text and the style that Psych asks for.
func (d *yamlDumper) tagString(s *ruby.String) (string, scalarStyle) {
	text := s.Text()
	first, _ := utf8.DecodeRuneInString(text)
	switch rest := strings.TrimLeft(text, "01234567"); {
	case !utf8.ValidString(text) || s.IsBinary() && utf8.RuneCountInString(text) < len(text):
		d.word("!binary")
		return base64.StdEncoding.EncodeToString([]byte(text)), literal
	case strings.Contains(strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\n"), "\n"):
		return text, literal
	case text == "<<":
		d.word("!!str")
		return text, singleQuoted
	case text == "y" || text == "n":
		return text, doubleQuoted
	case utf8.RuneCountInString(text) > d.foldAbove:
		return text, folded
	case strings.HasSuffix(text, "\n\n"),
		text != "" && !unicode.In(first, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc) && !strings.Contains(text[1:], `"`):
		return text, doubleQuoted
	case !datafile.ReadsAsString(text), first == '0' && (strings.HasPrefix(rest, "8") || strings.HasPrefix(rest, "9")):
		return text, singleQuoted
	}
	return text, plain
}

func needsEscape(r rune) bool {
	return r != '\n' && unicode.IsControl(r) || r == '\ufeff' || r > utf8.RuneError
}

// possibleStyle falls back to a style in which text reads back the same.
func possibleStyle(text string, style scalarStyle, isKey bool) scalarStyle {
	if style == plain {
		padded := text + " "
		if strings.Trim(text, " ") != text || strings.Contains(text, "\n") || strings.Contains(padded, ": ") || strings.Contains(text, " #") ||
			strings.ContainsAny(padded[:1], " #,[]{}&*!|>'\"%@`") || strings.HasPrefix(padded, "- ") || strings.HasPrefix(padded, "? ") ||
			strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...") {
			style = singleQuoted
		}
	}
	if strings.ContainsFunc(text, needsEscape) || strings.Contains(text, " \n") ||
		style == singleQuoted && strings.Contains(text, "\n ") ||
		(style == literal || style == folded) && (isKey || strings.HasSuffix(text, " ")) {
		return doubleQuoted
	}
	return style
}

// flow writes a plain or quoted scalar. Past the width, a lone blank becomes a line break.
func (d *yamlDumper) flow(text string, style scalarStyle, column int, wraps bool) {
	quote := strings.Trim(string(rune(style)), "\x00")
	d.write(quote)
	for i, r := range text {
		after := text[i+utf8.RuneLen(r):]
		doubled := strings.HasPrefix(after, " ")
		switch {
		case r == ' ' && wraps && d.column > d.width && i > 0 && text[i-1] != ' ' && after != "" && (!doubled || style == doubleQuoted):
			d.indent(column)
			if doubled {
				d.write(`\`)
			}
		case style == doubleQuoted:
			d.write(escapeYAML(r))
		case r == '\n':
			d.write("\n\n") // only a final line break is written in this style
			d.indent(column)
		case r == '\'' && style == singleQuoted:
			d.write("''")
		default:
			d.write(string(r))
		}
	}
	d.write(quote)
}

func escapeYAML(r rune) string {
	switch at := strings.IndexRune("\x00\a\b\t\n\v\f\r\x1b\"\\", r); {
	case at >= 0:
		return `\` + `0abtnvfre"\`[at:at+1]
	case !needsEscape(r):
		return string(r)
	case r <= 0xff:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}

// block writes a literal scalar, or a folded one, which has one line of text.
func (d *yamlDumper) block(text string, style scalarStyle, column int) {
	header := string(rune(style))
	if text[0] == ' ' || text[0] == '\n' {
		header += strconv.Itoa(d.step)
	}
	d.openEnded = text == "\n" || strings.HasSuffix(text, "\n\n")
	if d.openEnded {
		header += "+"
	} else if !strings.HasSuffix(text, "\n") {
		header += "-"
	}
	d.write(header + "\n")
	for line := range strings.Lines(text) {
		content := strings.TrimSuffix(line, "\n")
		if content != "" {
			d.indent(column)
			d.flow(content, plain, column, style == folded)
		}
		d.write(line[len(content):])
	}
}
