package syntax

import "fmt"

// kind classifies a token. Some characters have two kinds, chosen by what precedes them.
type kind uint8

const (
	tEOF   kind = iota
	tError      // the lexer gave up here; the text is its message

	tName // a bare word that can name a class or a function
	tWord // any other bare word: it has a hyphen or a leading underscore
	tTypeName
	tVariable
	tNumber
	tBool
	tRegex
	tString
	tStringStart // the text before the first interpolation
	tStringMiddle
	tStringEnd
	tHeredoc // the opening tag, whose text is the syntax; the string's tokens follow
	tText
	tRenderStart
	tRenderEnd

	tAnd
	tAttr
	tCase
	tClass
	tDefault
	tDefine
	tElse
	tElsif
	tFunction
	tIf
	tIn
	tInherits
	tNode
	tOr
	tPrivate
	tType
	tUndef
	tUnless

	tParen
	tLineParen // first on its line, so it starts no call
	tParenEnd
	tBracket
	tSpacedBracket // after white space, so it starts no access
	tBracketEnd
	tBrace
	tSelectorBrace // after "?"
	tBraceEnd
	tComma
	tColon
	tSemicolon
	tDot
	tPipe
	tQuestion
	tAt
	tAtAt
	tAssign
	tPlusAssign
	tMinusAssign
	tArrow
	tPlusArrow
	tCollect
	tCollectEnd
	tExported
	tExportedEnd
	tNot
	tPlus
	tMinus
	tStar
	tSlash
	tPercent
	tShiftLeft
	tShiftRight
	tEqual
	tNotEqual
	tLess
	tLessEqual
	tGreater
	tGreaterEqual
	tMatch
	tNotMatch
	tBefore
	tNotify
	tRequire
	tSubscribe

	kindCount
)

// spelling is the fixed text of each keyword and punctuation mark.
var spelling = [kindCount]string{
	tAnd: "and", tAttr: "attr", tCase: "case", tClass: "class", tDefault: "default", tDefine: "define",
	tElse: "else", tElsif: "elsif", tFunction: "function", tIf: "if", tIn: "in", tInherits: "inherits",
	tNode: "node", tOr: "or", tPrivate: "private", tType: "type", tUndef: "undef", tUnless: "unless",

	tParen: "(", tLineParen: "(", tParenEnd: ")", tBracket: "[", tSpacedBracket: "[", tBracketEnd: "]",
	tBrace: "{", tSelectorBrace: "{", tBraceEnd: "}", tComma: ",", tColon: ":", tSemicolon: ";", tDot: ".",
	tPipe: "|", tQuestion: "?", tAt: "@", tAtAt: "@@", tAssign: "=", tPlusAssign: "+=", tMinusAssign: "-=",
	tArrow: "=>", tPlusArrow: "+>", tCollect: "<|", tCollectEnd: "|>", tExported: "<<|", tExportedEnd: "|>>",
	tNot: "!", tPlus: "+", tMinus: "-", tStar: "*", tSlash: "/", tPercent: "%", tShiftLeft: "<<",
	tShiftRight: ">>", tEqual: "==", tNotEqual: "!=", tLess: "<", tLessEqual: "<=", tGreater: ">",
	tGreaterEqual: ">=", tMatch: "=~", tNotMatch: "!~", tBefore: "->", tNotify: "~>", tRequire: "<-",
	tSubscribe: "<~",
}

// keywords and marks list the kinds that can start with a given byte.
var keywords, marks = byFirstByte(tAnd, tUnless), byFirstByte(tParen, tSubscribe)

func byFirstByte(first, last kind) (table [128][]kind) {
	for k := first; k <= last; k++ {
		table[spelling[k][0]] = append(table[spelling[k][0]], k)
	}
	return table
}

func (k kind) isKeyword() bool { return tAnd <= k && k <= tUnless }

// nesting returns 1 for an opening bracket of any shape, -1 for a closing one, and otherwise 0.
func (k kind) nesting() int {
	switch k {
	case tBrace, tSelectorBrace, tParen, tLineParen, tBracket, tSpacedBracket:
		return 1
	case tBraceEnd, tParenEnd, tBracketEnd:
		return -1
	}
	return 0
}

// token is one lexeme. Its text is decoded: a variable has no "$", a string no quotes or escapes.
type token struct {
	Span
	kind kind
	text string
}

// String describes the token for a message. It withholds whatever could be a secret value.
func (t *token) String() string {
	switch t.kind {
	case tEOF:
		return "the end of the file"
	case tName, tWord:
		return "a bare word"
	case tTypeName:
		return "a type name"
	case tVariable:
		return "$" + t.text
	case tNumber:
		return "a number"
	case tBool:
		return t.text
	case tRegex:
		return "a regular expression"
	case tString, tStringStart:
		return "a string"
	case tStringMiddle, tStringEnd:
		return "the end of the interpolation"
	case tHeredoc:
		return "a heredoc"
	case tText:
		return "template text"
	case tRenderStart:
		return "'<%='"
	case tRenderEnd:
		return "'%>'"
	}
	return fmt.Sprintf("'%s'", spelling[t.kind])
}
