package syntax

// Op is a unary, binary or relationship operator.
type Op uint8

// The operators. OpSubtract is binary; OpNegate is unary.
const (
	OpNot Op = iota + 1
	OpNegate
	OpSplat

	OpAdd
	OpSubtract
	OpMultiply
	OpDivide
	OpModulo
	OpShiftLeft
	OpShiftRight
	OpEqual
	OpNotEqual
	OpLess
	OpLessEqual
	OpGreater
	OpGreaterEqual
	OpMatch
	OpNotMatch
	OpIn
	OpAnd
	OpOr

	OpBefore    // ->
	OpNotify    // ~>
	OpRequire   // <-
	OpSubscribe // <~
)

var opText = [...]string{
	OpNot: "!", OpNegate: "-", OpSplat: "*",
	OpAdd: "+", OpSubtract: "-", OpMultiply: "*", OpDivide: "/", OpModulo: "%",
	OpShiftLeft: "<<", OpShiftRight: ">>", OpEqual: "==", OpNotEqual: "!=",
	OpLess: "<", OpLessEqual: "<=", OpGreater: ">", OpGreaterEqual: ">=",
	OpMatch: "=~", OpNotMatch: "!~", OpIn: "in", OpAnd: "and", OpOr: "or",
	OpBefore: "->", OpNotify: "~>", OpRequire: "<-", OpSubscribe: "<~",
}

// String returns the operator as it is written.
func (op Op) String() string { return opText[op] }
