// Package meaning holds the rules about values that are not what their author meant.
package meaning

import "puppet-impact/analyzers"

// Checks are the rules of this package.
var Checks = []*analyzers.Check{
	cronEveryMinute, damagedCiphertext, falseString, redacted, releaseAsText, singleQuotedVariable, undecryptedCiphertext,
}
