package syntax

import "fmt"

// Kind classifies a token. Some characters have two kinds, chosen by what precedes them.
type Kind uint8

// The kinds of tokens.
const (
	TokenEOF   Kind = iota
	TokenError      // text that is no token; the decoded text is the message

	TokenName // a bare word that can name a class or a function
	TokenWord // any other bare word: it has a hyphen or a leading underscore
	TokenTypeName
	TokenVariable
	TokenNumber
	TokenBool
	TokenRegex
	TokenString
	TokenStringStart // the text before the first interpolation
	TokenStringMiddle
	TokenStringEnd
	TokenHeredoc // the opening tag, whose text is the syntax; the string's tokens follow
	TokenText
	TokenRenderStart
	TokenRenderEnd

	// Only Tokens yields these five. The parser never sees them.
	TokenSpace         // spaces and tabs
	TokenNewline       // "\n" or "\r\n"
	TokenComment       // from "#" to the end of the line, or from "/*" to "*/"
	TokenInterpolation // a whole double-quoted string that has expressions in it
	TokenHeredocText   // the text of the heredocs that the line above opens, with their end tags

	TokenPlan  // a keyword only in a plan
	TokenApply // a keyword only in a plan
	TokenAnd
	TokenAttr
	TokenCase
	TokenClass
	TokenDefault
	TokenDefine
	TokenElse
	TokenElsif
	TokenFunction
	TokenIf
	TokenIn
	TokenInherits
	TokenNode
	TokenOr
	TokenPrivate
	TokenType
	TokenUndef
	TokenUnless

	TokenParen
	TokenLineParen // first on its line, so it starts no call
	TokenParenEnd
	TokenBracket
	TokenSpacedBracket // after white space, so it starts no access
	TokenBracketEnd
	TokenBrace
	TokenSelectorBrace // after "?"
	TokenBraceEnd
	TokenComma
	TokenColon
	TokenSemicolon
	TokenDot
	TokenPipe
	TokenQuestion
	TokenAt
	TokenAtAt
	TokenAssign
	TokenPlusAssign
	TokenMinusAssign
	TokenArrow
	TokenPlusArrow
	TokenCollect
	TokenCollectEnd
	TokenExported
	TokenExportedEnd
	TokenNot
	TokenPlus
	TokenMinus
	TokenStar
	TokenSlash
	TokenPercent
	TokenShiftLeft
	TokenShiftRight
	TokenEqual
	TokenNotEqual
	TokenLess
	TokenLessEqual
	TokenGreater
	TokenGreaterEqual
	TokenMatch
	TokenNotMatch
	TokenBefore
	TokenNotify
	TokenRequire
	TokenSubscribe

	kindCount
)

// spelling is the fixed text of each keyword and punctuation mark.
var spelling = [kindCount]string{
	TokenPlan: "plan", TokenApply: "apply",
	TokenAnd: "and", TokenAttr: "attr", TokenCase: "case", TokenClass: "class", TokenDefault: "default", TokenDefine: "define",
	TokenElse: "else", TokenElsif: "elsif", TokenFunction: "function", TokenIf: "if", TokenIn: "in", TokenInherits: "inherits",
	TokenNode: "node", TokenOr: "or", TokenPrivate: "private", TokenType: "type", TokenUndef: "undef", TokenUnless: "unless",

	TokenParen: "(", TokenLineParen: "(", TokenParenEnd: ")", TokenBracket: "[", TokenSpacedBracket: "[", TokenBracketEnd: "]",
	TokenBrace: "{", TokenSelectorBrace: "{", TokenBraceEnd: "}", TokenComma: ",", TokenColon: ":", TokenSemicolon: ";", TokenDot: ".",
	TokenPipe: "|", TokenQuestion: "?", TokenAt: "@", TokenAtAt: "@@", TokenAssign: "=", TokenPlusAssign: "+=", TokenMinusAssign: "-=",
	TokenArrow: "=>", TokenPlusArrow: "+>", TokenCollect: "<|", TokenCollectEnd: "|>", TokenExported: "<<|", TokenExportedEnd: "|>>",
	TokenNot: "!", TokenPlus: "+", TokenMinus: "-", TokenStar: "*", TokenSlash: "/", TokenPercent: "%", TokenShiftLeft: "<<",
	TokenShiftRight: ">>", TokenEqual: "==", TokenNotEqual: "!=", TokenLess: "<", TokenLessEqual: "<=", TokenGreater: ">",
	TokenGreaterEqual: ">=", TokenMatch: "=~", TokenNotMatch: "!~", TokenBefore: "->", TokenNotify: "~>", TokenRequire: "<-",
	TokenSubscribe: "<~",
}

// keywords and marks list the kinds that can start with a given byte.
var keywords, marks = byFirstByte(TokenAnd, TokenUnless), byFirstByte(TokenParen, TokenSubscribe)

func byFirstByte(first, last Kind) (table [128][]Kind) {
	for k := first; k <= last; k++ {
		table[spelling[k][0]] = append(table[spelling[k][0]], k)
	}
	return table
}

// IsKeyword reports whether k is a reserved word other than true and false.
func (k Kind) IsKeyword() bool { return TokenPlan <= k && k <= TokenUnless }

// Nesting returns 1 for an opening bracket of any shape, -1 for a closing one, and otherwise 0.
func (k Kind) Nesting() int {
	switch k {
	case TokenBrace, TokenSelectorBrace, TokenParen, TokenLineParen, TokenBracket, TokenSpacedBracket:
		return 1
	case TokenBraceEnd, TokenParenEnd, TokenBracketEnd:
		return -1
	}
	return 0
}

// token is one lexeme. Its text is decoded: a variable has no "$", a string no quotes or escapes.
type token struct {
	Span
	kind Kind
	text string
}

// String describes the token for a message. It withholds whatever could be a secret value.
func (t *token) String() string {
	switch t.kind {
	case TokenEOF:
		return "the end of the file"
	case TokenName, TokenWord:
		return "a bare word"
	case TokenTypeName:
		return "a type name"
	case TokenVariable:
		return "$" + t.text
	case TokenNumber:
		return "a number"
	case TokenBool:
		return t.text
	case TokenRegex:
		return "a regular expression"
	case TokenString, TokenStringStart:
		return "a string"
	case TokenStringMiddle, TokenStringEnd:
		return "the end of the interpolation"
	case TokenHeredoc:
		return "a heredoc"
	case TokenText:
		return "template text"
	case TokenRenderStart:
		return "'<%='"
	case TokenRenderEnd:
		return "'%>'"
	}
	return fmt.Sprintf("'%s'", spelling[t.kind])
}
