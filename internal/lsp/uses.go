package lsp

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// uses are the places that name something.
type uses struct {
	// places spell the name, and no more than it.
	places []place
	// fixed name it for certain, in a way that no edit of that place alone can follow: through a variable, or in a
	// template that other code renders too.
	fixed []place
	// possible may name it, by a name or a hash that is computed.
	possible []place
}

// usesOfVariable returns the uses of a parameter or a variable. For a parameter those include the attributes and
// the Hiera keys that set it.
func (v *view) usesOfVariable(s *symbol) *uses {
	found := new(uses)
	isMeant := func(in *index.Definition, lambdas []*syntax.Lambda, name string) bool {
		if _, last, _ := cutLastSegment(name); last != s.name {
			return false
		}
		other := v.variable(in, lambdas, name, syntax.Span{})
		return other != nil && other.declarations[0] == s.declarations[0]
	}
	for _, d := range v.codeThatSees(s.owner) {
		if d.Source == nil && d.Entry == nil {
			v.addRubyUses(found, d.File, func(name string) bool { return strings.Contains(name, "::") && isMeant(d, nil, name) })
		}
		walkCode(d, func(n syntax.Node, lambdas []*syntax.Lambda) {
			isMeantHere := func(name string) bool { return isMeant(d, lambdas, name) }
			switch n := n.(type) {
			case *syntax.Variable:
				if isMeantHere(n.Name) {
					found.places = append(found.places, place{d.File, v.lastSegment(d.File, n)})
				}
			case *syntax.Call:
				v.addIndirectUses(found, s, d, n, isMeantHere)
			}
			if s.kind == parameterKind {
				v.addArguments(found, s, d.File, n)
			}
		})
	}
	if key := s.key(); key != "" {
		v.addKeyUses(found, key, len(key)-len(s.name), len(key))
	}
	return found
}

// codeThatSees returns a definition, the classes that inherit it, and all code that names one of those.
func (v *view) codeThatSees(owner *index.Definition) []*index.Definition {
	list := []*index.Definition{owner}
	if owner.Kind != index.Class && owner.Kind != index.ResourceType {
		return list
	}
	for i := 0; i < len(list); i++ {
		if !slices.Contains(v.lineage(list[i]), owner) {
			continue
		}
		for _, r := range v.Users(owner.Kind, list[i].Name) {
			if !slices.Contains(list, r.In) {
				list = append(list, r.In)
			}
		}
	}
	return list
}

func (v *view) addRubyUses(found *uses, file string, isMeant func(name string) bool) {
	for _, use := range v.erbVariables(file) {
		if isMeant(use.name) {
			found.places = append(found.places, place{file, use.span})
		}
	}
}

// addIndirectUses adds the uses of a variable in the templates that a call renders, and in a string that names it.
func (v *view) addIndirectUses(found *uses, s *symbol, in *index.Definition, call *syntax.Call, isMeant func(name string) bool) {
	switch call.Name {
	case "template":
		for _, r := range v.ReferencesIn(in, call) {
			if r.Kind == index.Template && isMeant(s.name) {
				v.addTemplateUses(found, s, r, nil)
			}
		}
	case "inline_template", "inline_epp", "getvar", "defined":
		// These strings are code whose positions no parser gives, so they are searched as text.
		for _, arg := range call.Args {
			if heredoc, ok := arg.(*syntax.Heredoc); ok {
				arg = heredoc.Text
			}
			if _, isVariable := arg.(*syntax.Variable); isVariable && call.Name != "defined" && isMeant(s.name) {
				found.possible = append(found.possible, place{in.File, arg.Range()})
				continue
			}
			content := v.Text(in.File)
			for _, span := range occurrences(content, arg.Range(), s.name, isWordByte) {
				before := strings.TrimRight(content[:span.Start], nameBytes)
				isVariable := call.Name == "getvar" || strings.HasSuffix(before, "$") || strings.HasSuffix(before, "@") ||
					strings.HasSuffix(strings.TrimRight(before, `'"\`), "scope[") || strings.HasSuffix(strings.TrimRight(before, `'"\`), "lookupvar(")
				if isVariable && isMeant(content[len(before):span.End]) {
					found.places = append(found.places, place{in.File, span})
				}
			}
		}
	default:
		if isMeant(s.name) && v.rendersTemplates(call.Name, in, nil) {
			v.addRenderedByFunction(found, s, place{in.File, call.NameSpan}, call)
		}
	}
}

// rendersTemplates reports whether a function is written in Ruby and renders a template, itself or through another.
// Such a template sees the variables of the function's caller. seen are the functions that led here.
func (v *view) rendersTemplates(function string, caller *index.Definition, seen []*index.Definition) bool {
	for _, d := range v.Resolve(index.Reference{Kind: index.Function, Name: index.Name{function}, In: caller}) {
		renders := func(r index.Reference) bool {
			isCall := r.Kind == index.Function && !r.Name.IsDynamic()
			return r.Kind == index.Template || isCall && v.rendersTemplates(r.Name.Prefix(), d, append(slices.Clip(seen), d))
		}
		if d.Source == nil && !slices.Contains(seen, d) && slices.ContainsFunc(v.References(d), renders) {
			return true
		}
	}
	return false
}

// addRenderedByFunction notes a call such as unit_template('web'), whose template only a compile can name. One that reads
// the variable and has an argument in its file's name is too likely to be it for a rename to go ahead.
func (v *view) addRenderedByFunction(found *uses, s *symbol, at place, call *syntax.Call) {
	found.possible = append(found.possible, at)
	for _, arg := range call.Args {
		word, _ := index.Literal(arg)
		for _, file := range v.OwnCode() {
			if word == "" || path.Ext(file) != ".erb" || !strings.HasPrefix(path.Base(file), word+".") {
				continue
			}
			for _, use := range v.erbVariables(file) {
				if use.name == s.name {
					found.fixed = append(found.fixed, place{file, use.span})
				}
			}
		}
	}
}

// addTemplateUses adds the unqualified uses of a variable in the ERB templates that a reference can name, and in the
// templates that those render. outer are the templates through which the reference was reached.
func (v *view) addTemplateUses(found *uses, s *symbol, r index.Reference, outer []*index.Definition) {
	if r.IsOpen() {
		found.possible = append(found.possible, v.placeOfReference(r))
	}
	for _, template := range v.Resolve(r) {
		if path.Ext(template.File) == ".epp" || slices.Contains(outer, template) {
			continue
		}
		before := len(found.places)
		v.addRubyUses(found, template.File, func(name string) bool { return name == s.name })
		for _, inner := range v.References(template) {
			if inner.Kind == index.Template {
				v.addTemplateUses(found, s, inner, append(slices.Clip(outer), template))
			}
		}
		if len(found.places) == before {
			continue
		}
		for _, user := range v.Users(index.Template, template.Name) {
			if user.Use == index.Evaluates && !slices.Contains(outer, user.In) && !slices.Contains(v.lineage(user.In), s.owner) {
				found.fixed = append(found.fixed, v.placeOfReference(user))
			}
		}
	}
}

// addArguments adds the attributes in one node that set a parameter.
func (v *view) addArguments(found *uses, s *symbol, file string, n syntax.Node) {
	for _, given := range argumentsOf(n) {
		if given.to != s.owner.Name {
			continue
		}
		if _, isWrittenOut := given.Value.(*syntax.Hash); given.Name == "*" && !isWrittenOut {
			found.possible = append(found.possible, place{file, given.Span})
		} else if given.Name == s.name {
			found.places = append(found.places, place{file, v.spanOfAttribute(file, given.Attribute)})
		}
	}
	if call, ok := n.(*syntax.Call); ok && analyzers.Created(call) != nil {
		if name, _ := index.Literal(analyzers.Created(call)); names.Canonical(name) == s.owner.Name {
			found.possible = append(found.possible, place{file, call.NameSpan})
		}
	}
}

// addKeyUses adds each place that spells the key of a class parameter: in the data, in lookup_options, in a lookup,
// and as a variable in a %{}. Of each it takes the bytes from start to end.
func (v *view) addKeyUses(found *uses, key string, start, end int) {
	add := func(file string, within syntax.Span) bool {
		spans := occurrences(v.Text(file), within, key, isNameByte)
		for _, span := range spans {
			found.places = append(found.places, place{file, syntax.Span{Start: span.Start + start, End: span.Start + end}})
		}
		return len(spans) > 0
	}
	require := func(at place) {
		if !add(at.file, at.span) {
			found.fixed = append(found.fixed, at)
		}
	}
	for _, entry := range v.Holders(key) {
		require(v.placeOfScalar(entry.File.Path, entry.Key))
	}
	for _, r := range v.Users(index.Key, key) {
		isParameter := slices.ContainsFunc(r.In.Params(), func(p *syntax.Param) bool { return p.NameSpan == r.Span })
		switch {
		case isParameter || r.In.Entry != nil && !r.Name.IsDynamic():
		case r.Name.IsDynamic():
			found.possible = append(found.possible, v.placeOfReference(r))
		default:
			require(v.placeOfReference(r))
		}
	}
	for _, file := range v.hieraFilesWith(key) {
		for token := range hierasim.Tokens(v.Text(file)) {
			add(file, syntax.Span{Start: token.Start, End: token.End})
		}
		// A backend function may find its keys at any depth.
		if v.isReadByFunction(file) {
			add(file, syntax.Span{End: len(v.Text(file))})
		}
		if data := v.DataFile(file); data != nil && data.Root() != nil && data.Root().Field(hierasim.OptionsKey) != nil {
			for _, pair := range data.Root().Field(hierasim.OptionsKey).Written {
				add(file, v.placeOfScalar(file, pair.Key).span)
			}
		}
	}
}

// isReadByFunction reports whether a file is data for a backend of the site's own, rather than for one of Puppet's.
func (v *view) isReadByFunction(file string) bool {
	data := v.DataFile(file)
	return data != nil && data.Level != nil && data.Level.IsCustom()
}

// hieraFilesWith returns the repo's data files and hiera.yaml files that have a text.
func (v *view) hieraFilesWith(word string) []string {
	var all []string
	for _, data := range v.AllData() {
		all = append(all, data.Path)
	}
	all = append(all, index.Filter(v.AllFiles(), func(name string) bool { return path.Base(name) == hierasim.ConfigName })...)
	return index.Filter(all, func(name string) bool { return strings.Contains(v.Text(name), word) })
}

// nameBytes are those of a qualified name.
const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"

func isNameByte(b byte) bool { return strings.IndexByte(nameBytes, b) >= 0 }

func isWordByte(b byte) bool { return b != ':' && isNameByte(b) }

// occurrences returns where a name is written in a part of a text, and is not just a part of a longer one: the
// bytes beside it must not be ones that continue a name. A leading "::" and a single ":" after it continue none.
func occurrences(content string, within syntax.Span, name string, continues func(byte) bool) (spans []syntax.Span) {
	end := min(within.End, len(content))
	for at := within.Start; at < end; {
		i := strings.Index(content[at:end], name)
		if i < 0 {
			break
		}
		span := syntax.Span{Start: at + i, End: at + i + len(name)}
		before := content[:span.Start]
		after := content[span.End:]
		if continues(':') {
			before = strings.TrimSuffix(before, "::")
		}
		startsName := before == "" || !continues(before[len(before)-1])
		endsName := after == "" || !continues(after[0]) || after[0] == ':' && !strings.HasPrefix(after, "::")
		if startsName && endsName {
			spans = append(spans, span)
		}
		at = span.End
	}
	return spans
}
