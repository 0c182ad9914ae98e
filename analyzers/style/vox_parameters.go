package style

import (
	"slices"
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

// eachParam makes a check of a function that returns the message for a parameter of a class or defined type, or "".
func eachParam(problem func(*syntax.Param) string) func(*pass) {
	return func(p *pass) {
		for _, d := range p.definitions {
			for _, param := range d.Params {
				if message := problem(param); message != "" {
					p.report(param.NameSpan, message)
				}
			}
		}
	}
}

// typeName returns "Optional" for Optional and for Optional[String], and "" for what is no type.
func typeName(e syntax.Expr) string {
	if access, ok := e.(*syntax.Access); ok {
		e = access.X
	}
	if name, ok := e.(*syntax.TypeName); ok {
		return name.Value
	}
	return ""
}

var lookupInParameter = &Check{
	Name: "lookup_in_parameter", Set: VoxPupuli,
	Summary: "A class parameter's default calls lookup",
	Why:     "Hiera already looks up each class parameter under its own name. A second key hides where the value comes from.",
	Bad:     "class app (Integer $port = lookup('port')) {}",
	Good:    "class app (Integer $port) {}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			for _, param := range d.Params {
				if call, ok := param.Default.(*syntax.Call); ok && d.class != nil && call.Name == "lookup" {
					p.report(call.NameSpan, "lookup used to set a parameter")
				}
			}
		}
	},
}

var optionalDefault = &Check{
	Name: "optional_default", Set: VoxPupuli,
	Summary: "An Optional parameter has a default other than undef",
	Why:     "Passing `undef` selects the default, so a manifest can never make the parameter undef.",
	Bad:     "class app (Optional[Integer] $port = 80) {}",
	Good:    "class app (Integer $port = 80) {}",
	run: eachParam(func(param *syntax.Param) string {
		// A variable or a call may well be undef.
		switch param.Default.(type) {
		case *syntax.String, *syntax.Interpolation, *syntax.Name, *syntax.Int, *syntax.Float, *syntax.Bool, *syntax.Array, *syntax.Hash:
			if typeName(param.Type) == "Optional" {
				return "Optional parameter defaults to something other than undef"
			}
		}
		return ""
	}),
}

var paramsEmptyString = &Check{
	Name: "params_empty_string_assignment", Set: VoxPupuli,
	Summary: "A String parameter defaults to the empty string",
	Why:     "The empty string counts as true. `undef` is the way to say that there is no value.",
	Bad:     "class app (String $proxy = '') {}",
	Good:    "class app (Optional[String[1]] $proxy = undef) {}",
	run: eachParam(func(param *syntax.Param) string {
		if text, ok := literalText(param.Default); ok && text == "" && param.Type != nil {
			return "parameter defaults to the empty string"
		}
		return ""
	}),
}

var paramsNotOptionalWithUndef = &Check{
	Name: "params_not_optional_with_undef", Set: VoxPupuli,
	Summary: "A parameter defaults to undef, which its type refuses",
	Why:     "Wrap the type in `Optional`, or remove the default to make the parameter required.",
	Bad:     "class app (String $proxy = undef) {}",
	Good:    "class app (Optional[String] $proxy = undef) {}",
	run: eachParam(func(param *syntax.Param) string {
		if is[*syntax.Undef](param.Default) && refusesUndef(param.Type) {
			return "parameter defaults to undef, but its type is not Optional"
		}
		return ""
	}),
}

// refusesUndef reports whether a type is sure to refuse undef. An alias from a module might take it.
func refusesUndef(e syntax.Expr) bool {
	name := typeName(e)
	if variant, ok := e.(*syntax.Access); ok && name == "Variant" {
		return !slices.ContainsFunc(variant.Keys, func(member syntax.Expr) bool { return !refusesUndef(member) })
	}
	return !slices.Contains([]string{"", "Optional", "Undef", "Any", "Data", "RichData"}, name) && !strings.Contains(name, "::")
}

var parameterTypes = &Check{
	Name: "parameter_types", Set: VoxPupuli,
	Summary: "A parameter has no type",
	Why:     "A type documents the parameter, and stops a wrong value where it comes in.",
	Bad:     "class app ($port) {}",
	Good:    "class app (Integer $port) {}",
	run: eachParam(func(param *syntax.Param) string {
		if param.Type == nil {
			return "missing datatype for parameter $" + param.Name
		}
		return ""
	}),
}

var parameterDocumentation = &Check{
	Name: "parameter_documentation", Set: VoxPupuli,
	Summary: "A parameter is not in the comment above its class or defined type",
	Why:     "Describe it with `@param name`, or in the older form `[*name*]`. Code marked `@api private` is exempt.",
	Bad:     "# Installs the application.\nclass app (Integer $port) {}",
	Good:    "# Installs the application.\n# @param port The port to listen on.\nclass app (Integer $port) {}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			var documented []string
			private := false
			for _, comment := range p.commentsAbove(d) {
				text := strings.TrimSpace(commentText(p.Source(comment)))
				private = private || strings.HasPrefix(text, "@api private")
				documented = append(documented, documentedName(text))
			}
			for _, param := range d.Params {
				if !private && !slices.Contains(documented, param.Name) {
					p.report(param.NameSpan, "missing documentation for "+d.kind()+" parameter "+d.name+"::"+param.Name)
				}
			}
		}
	},
}

// documentedName returns the parameter that a line of documentation introduces, or "". The forms are
// "@param name", "@param [Type] name", "[*name*]" and "$name::".
func documentedName(line string) string {
	rest, tagged := strings.CutPrefix(line, "@param ")
	if !tagged && !strings.HasPrefix(line, "[*") && !strings.HasPrefix(line, "$") {
		return ""
	}
	if rest = strings.TrimSpace(rest); tagged && strings.HasPrefix(rest, "[") {
		rest = afterBrackets(rest)
	}
	rest = strings.TrimLeft(rest, " [*$")
	return rest[:len(rest)-len(strings.TrimLeft(rest, nameCharacters))]
}

// afterBrackets returns what follows the bracket that closes the one with which text starts.
func afterBrackets(text string) string {
	depth := 0
	for i, c := range text {
		switch c {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth == 0 {
			return text[i+1:]
		}
	}
	return ""
}
