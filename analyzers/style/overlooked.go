package style

import (
	"slices"
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

// This file has the two kinds of code that puppet-lint overlooks in all of its checks. We overlook
// them too, or a repo that passes there would fail here.

// hidesKeys reports whether puppet-lint takes the keys of an access for a part of the variable's name, as in $a["b"].
func (s *source) hidesKeys(n *syntax.Access) bool {
	variable := accessedVariable(n)
	return variable != nil && s.Text[variable.Start] == '$' && !strings.Contains(s.Source(n), "\n")
}

// overlooksBody reports whether puppet-lint fails to take a resource's body for one. That happens where
// a reference or a type alias is nearer above its colon than any bare word is:
//
//	file {
//	  'a': require => Package['b'];
//	  'c': mode => 644;               "Package" is nearer than "require"
//	}
func (s *source) overlooksBody(body *syntax.ResourceBody) bool {
	for i := s.tokenAt(body.Title.Range().End - 1); i >= 0; i-- {
		switch token := s.tokens[i]; token.Kind {
		case syntax.TokenName, syntax.TokenWord:
			if isCall := s.kindAt(i+1) == syntax.TokenParen; !isCall {
				return false
			}
		case syntax.TokenTypeName:
			if !slices.Contains(commonDataTypes, s.Source(token)) {
				return true
			}
		}
	}
	return false
}

// commonDataTypes are the capitalised words that puppet-lint does not take for references.
var commonDataTypes = []string{
	"Any", "Array", "Boolean", "Callable", "Catalogentry", "Class", "Collection", "Data", "Default", "Enum", "Float", "Hash",
	"Integer", "NotUndef", "Numeric", "Optional", "Pattern", "Regexp", "Resource", "Runtime", "Scalar", "Sensitive", "String",
	"Struct", "Tuple", "Type", "Undef", "Variant",
}
