package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/compiler"
)

// A recorded error is Puppet's message, and then its place. The first line of site.pp, which is where most cases
// fail, is left out.
const (
	usualPlace = "manifests/site.pp:1"
	placeMark  = " @ "
	noPlace    = "no line"
)

var (
	noise         = regexp.MustCompile(`(?s)Evaluation Error: |Error while evaluating an? [\w '=,]+?, | \((?:file|line): [^)]*\)| on node .*|\n.*`)
	recordedPlace = regexp.MustCompile(placeMark + `(` + noPlace + `|\S+:\d+)$`)
	puppetsPlace  = regexp.MustCompile(`\(file: ([^,)]+\.e?pp), line: (\d+)`)
)

// puppetsError spells an error of Puppet's, shortened to what helps a reader of the recording.
func puppetsError(message string) []string {
	const longest = 140
	text := []rune(noise.ReplaceAllString(message, ""))
	line := failure + strings.TrimSpace(string(text[:min(len(text), longest)]))
	place := noPlace
	if places := puppetsPlace.FindAllStringSubmatch(message, -1); places != nil {
		last := places[len(places)-1]
		place = last[1] + ":" + last[2]
	}
	if place != usualPlace {
		line += placeMark + place
	}
	return []string{line}
}

// splitError takes a recorded error apart.
func splitError(line string) (message, place string) {
	message = strings.TrimPrefix(line, failure)
	if at := recordedPlace.FindStringSubmatchIndex(message); at != nil {
		return message[:at[0]], message[at[2]:]
	}
	return message, usualPlace
}

// kinds tells the kind of an error from Puppet's words. The first match wins, and any other error is one of evaluation.
var kinds = []struct {
	words *regexp.Regexp
	code  compiler.Code
}{
	{regexp.MustCompile(`Could not parse for environment|Invalid EPP|^Syntax error at|Unacceptable location|is already defined|unacceptable as a top level|Byte Order mark|is a metaparameter|Attempt to redefine entity|The code loaded from .*\.pp`), compiler.Syntax},
	{regexp.MustCompile(`Unknown variable|Undefined variable|No value for required variable`), compiler.UnknownVariable},
	{regexp.MustCompile(`Could not find (declared )?class|Could not find parent resource type`), compiler.UnknownClass},
	{regexp.MustCompile(`evaluating a Type-Name|Resource type not found|Unknown resource type|Invalid resource type|Resource type \S+ doesn't exist`), compiler.UnknownType},
	{regexp.MustCompile(`Unknown function`), compiler.UnknownFunction},
	{regexp.MustCompile(`Could not find (template|any files from|file)|binary_file\(\): The given file`), compiler.UnknownFile},
	{regexp.MustCompile(`no parameter named|does not have a parameter called`), compiler.UnknownParameter},
	{regexp.MustCompile(`expects a value for parameter`), compiler.MissingParameter},
	{regexp.MustCompile(`^(\S+\[.*\]|lambda|\S+\.epp): parameter '|value returned from \S+ has wrong type|^block parameter|Found value has wrong type|^\S+\[.*\]:$`), compiler.TypeMismatch},
	{regexp.MustCompile(`Duplicate declaration|Cannot alias|has already been used in this resource expression`), compiler.DuplicateDeclaration},
	{regexp.MustCompile(`Could not find resource '|" is not a valid resource reference`), compiler.MissingTarget},
	{regexp.MustCompile(`Operator '\[\]' is not applicable to an Undef`), compiler.IndexedUndef},
	{regexp.MustCompile(`did not find a value for`), compiler.Lookup},
}

func kindOf(message string) compiler.Code {
	for _, kind := range kinds {
		if kind.words.MatchString(message) {
			return kind.code
		}
	}
	return compiler.Evaluation
}

// sameError reports whether our error is the recorded one: of the same kind, and at the same line.
func sameError(ours *compiler.Error, recorded []string) bool {
	if len(recorded) != 1 || !strings.HasPrefix(recorded[0], failure) {
		return false
	}
	message, place := splitError(recorded[0])
	return sameKind(ours, message) && (place == noPlace || slices.Contains(placesOf(ours), place))
}

// callsOwnCode matches Puppet's words for a call that fits no signature. They are the same for a function in any
// language, while only for code that is written in Puppet do we say which parameter is wrong.
var callsOwnCode = regexp.MustCompile(`^('[\w:]+'|block) (parameter|expects)`)

func sameKind(ours *compiler.Error, message string) bool {
	kind := kindOf(message)
	switch {
	case ours.Code == compiler.Failed:
		// Puppet does not tell fail() from the errors of other functions.
		return kind == compiler.Evaluation
	case ours.Code == compiler.Lookup && ours.Cause != nil:
		// Nor does it say of every error in Hiera's data or settings that it is Hiera's.
		return kind == compiler.Evaluation || kind == compiler.UnknownVariable || kind == compiler.Lookup
	case ours.Code == compiler.Limit:
		return strings.HasPrefix(message, "stack level too deep")
	case ours.Code == compiler.TypeMismatch && callsOwnCode.MatchString(message):
		return true
	}
	return ours.Code == kind
}

// placesOf returns the line of an error. Where that is in a data file, a template or a parameter list, Puppet names
// the line that led there, so that is returned too.
func placesOf(err *compiler.Error) (places []string) {
	add := func(pos *catalog.Pos) {
		if pos != nil && (pos == err.Pos || err.Pos == nil || pos.File != err.Pos.File) {
			places = append(places, fmt.Sprintf("%s:%d", pos.File, pos.Line))
		}
	}
	add(err.Pos)
	add(err.Related)
	for _, step := range err.Chain {
		add(step.Pos)
	}
	if len(err.Chain) > 0 && err.Chain[0].Pos != nil {
		places = append(places, fmt.Sprintf("%s:%d", err.Chain[0].Pos.File, err.Chain[0].Pos.Line))
	}
	return places
}
