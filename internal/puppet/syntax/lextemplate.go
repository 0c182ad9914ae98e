package syntax

import (
	"bytes"
	"strings"
)

// tagKind is the kind of template tag that the scanner is in.
type tagKind uint8

const (
	noTag     tagKind = iota
	codeTag           // <% ... %>
	renderTag         // <%= ... %>
)

func (s *scanner) scanTemplate() {
	s.templateText(false)
	s.scanManifest()
	if s.tag != noTag {
		s.fail(s.tagStart, "this tag has no closing '%%>'")
	}
}

func (s *scanner) closeTag() {
	start := s.at
	trim := s.src[s.at] == '-'
	s.at += strings.IndexByte(s.src[start:], '>') + 1
	if s.tag == renderTag {
		s.emit(TokenRenderEnd, start, "")
	}
	s.templateText(trim)
}

// templateText scans literal text, with the comment tags in it, up to the next code.
// If that text ends the file with a comment or with "<%%", Puppet drops all of it, and so do we.
func (s *scanner) templateText(trim bool) {
	start := s.at
	s.tag = noTag
	s.lineStarted = true
	var text []byte
	for s.more() {
		part, _, opened := strings.Cut(s.src[s.at:], "<%")
		s.at += len(part)
		if trim {
			part = strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(part, " \t"), "\r"), "\n")
		}
		text = append(text, strings.ReplaceAll(part, "%%>", "%>")...)
		trim = false
		switch {
		case !opened:
			s.emit(TokenText, start, string(text))
		case s.looksAt("<%%"):
			text = append(text, "<%"...)
			s.at += len("<%%")
		case s.looksAt("<%#"):
			if s.looksAt("<%#-") {
				text = bytes.TrimRight(text, " \t")
			}
			trim = s.templateComment()
		default:
			s.openTag(start, text)
			return
		}
	}
}

// templateComment skips <%# ... %> and reports whether it trims what follows.
func (s *scanner) templateComment() bool {
	for i := s.at + len("<%#"); i+1 < len(s.src); i++ {
		if s.src[i] == '%' && s.src[i+1] == '>' && s.src[i-1] != '%' {
			s.comment(i + len("%>"))
			return s.src[i-1] == '-'
		}
	}
	s.failUnclosed(s.at, "this comment has no closing '%>'")
	return false
}

func (s *scanner) openTag(textStart int, text []byte) {
	modifier := s.byteAt(s.at + len("<%"))
	if modifier == '-' {
		text = bytes.TrimRight(text, " \t")
	}
	if len(text) > 0 {
		s.emit(TokenText, textStart, string(text))
	}
	s.tag = codeTag
	s.tagStart = s.at
	s.at += len("<%")
	switch modifier {
	case '-':
		s.at++
	case '=':
		s.at++
		s.tag = renderTag
		s.emit(TokenRenderStart, s.tagStart, "")
	}
}
