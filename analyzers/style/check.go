// Package style has the checks of puppet-lint and of Vox Pupuli's plugins for it, under their own names.
//
// The checks look at one file at a time and need no repo. Lint and Fix serve the style command and
// editors, and Checks wraps the same checks as the style/ family of rules.
//
// Findings follow those of puppet-lint 4.3, also where it overlooks something, so that a repo which
// passes there passes here. They part from it where it reports correct code, and where its fix breaks code.
package style

import (
	"slices"

	"puppet-impact/rules"
)

// Set says where a check comes from, and so whether it is on by default.
type Set uint8

// The sets of checks.
const (
	Default   Set = iota // puppet-lint's, and on
	Optional             // puppet-lint's, and off
	VoxPupuli            // a plugin's, and off
)

// Check is one style check.
type Check struct {
	// Name is the one that flags and control comments use, such as "arrow_alignment".
	Name string
	Set  Set
	// IsError tells an error from a warning.
	IsError bool
	// Summary names the problem in one line, and Why gives the reason and the remedy.
	Summary, Why string
	// Bad is a manifest with the problem, and Good the same without it.
	Bad, Good string

	run func(*pass)
}

// Severity returns IsError as a rule's severity.
func (c *Check) Severity() rules.Severity {
	if c.IsError {
		return rules.Error
	}
	return rules.Warning
}

// syntaxCheck stands for the parser, whose errors cannot be turned off.
var syntaxCheck = &Check{Name: "syntax", IsError: true, Summary: "The file does not parse"}

// all lists the checks in the order in which puppet-lint reports them.
var all = []*Check{
	arrowOnRightOperandLine, autoloaderLayout, classInheritsFromParamsClass, codeOnTopScope, inheritsAcrossNamespaces,
	namesContainingDash, namesContainingUppercase, nestedClassesOrDefines, parameterOrder, rightToLeftRelationship,
	variableScope, slashComments, starComments, caseWithoutDefault, selectorInsideResource, documentation,
	unquotedNodeName, duplicateParams, ensureFirstParam, ensureNotSymlinkTarget, fileMode, unquotedFileMode,
	unquotedResourceTitle, doubleQuotedStrings, onlyVariableString, puppetURLWithoutModules, quotedBooleans,
	singleQuoteStringWithVariables, variablesNotEnclosed, variableContainsDash, variableIsLowercase, chars140,
	softTabs, chars80, arrowAlignment, hardTabs, spaceBeforeArrow, trailingWhitespace, legacyFacts, topScopeFacts,

	anchorResource, execIdempotency, fileEnsure, packageEnsure, leadingZero, versionComparison,
	lookupInParameter, optionalDefault, paramsEmptyString, paramsNotOptionalWithUndef, parameterDocumentation, parameterTypes,
	relativeClassnameInclusion, relativeClassnameReference, referenceWithUnquotedTitle, referenceWithoutTitleCapital,
	referenceWithoutWhitespace, topscopeVariable, unquotedStringInCase, unquotedStringInSelector, variableContainsUpcase,
}

// All returns every check.
func All() []*Check { return slices.Clone(all) }
