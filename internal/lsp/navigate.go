package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"puppet-impact/internal/project/index"
)

// Definition goes to where a name is defined. From a class parameter it goes on to the keys that set it, and from a
// key in the data to the code that takes it.
func (s *server) Definition(ctx context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	c, err := stateOf(ctx).cursorAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	found := c.symbol()
	if found == nil {
		return protocol.LocationSlice{}, nil
	}
	targets := c.declarationsOf(found)
	isHere := func(p place) bool { return p.file == c.file && holds(p.span, c.offset) }
	switch {
	case found.key() == "" || len(targets) > 0 && !slices.ContainsFunc(targets, isHere):
	case found.kind == parameterKind:
		if keys := c.declarationsOf(c.keySymbol(found.key(), found.span)); len(keys) > 0 {
			targets = keys
		}
	case c.parameter(found) != nil:
		targets = c.parameter(found).declarations
	case len(targets) > 0:
		targets = c.takersOf(found.name)
	}
	return protocol.LocationSlice(c.locationsOf(targets)), nil
}

// References lists the places in the repo's own code and data that use a name.
func (s *server) References(ctx context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	c, err := stateOf(ctx).cursorAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	found := c.symbol()
	if found == nil {
		return []protocol.Location{}, nil
	}
	var places []place
	switch found = cmp.Or(c.parameter(found), found); found.kind {
	case parameterKind, variableKind:
		places = c.usesOfVariable(found).places
	default:
		places = c.placesOf(c.Users(found.kind, found.name))
	}
	declarations := c.declarationsOf(found)
	places = slices.DeleteFunc(places, func(p place) bool {
		return slices.ContainsFunc(declarations, func(d place) bool { return d.file == p.file && d.span.End > 0 && holds(d.span, p.span.Start) })
	})
	if params.Context.IncludeDeclaration {
		places = append(places, declarations...)
	}
	return c.locationsOf(sortedPlaces(places)), nil
}

func (v *view) declarationsOf(s *symbol) []place {
	places := slices.Clone(s.declarations)
	for _, d := range s.definitions {
		places = append(places, v.placeOf(d))
	}
	return places
}

// takersOf returns the lookups of a key in the class that it is named for or, if that has none, in the whole repo.
func (v *view) takersOf(key string) []place {
	name, _, _ := cutLastSegment(key)
	if class := v.ClassOrDefine(name); class != nil {
		if near := v.UsersAmong([]string{class.File}, index.Key, key); len(near) > 0 {
			return v.placesOf(near)
		}
	}
	return v.placesOf(v.Users(index.Key, key))
}

func (v *view) placesOf(references []index.Reference) (places []place) {
	for _, r := range index.Filter(references, v.IsMeant) {
		at := v.placeOfReference(r)
		// defined(Class['ntp']) is two references, one inside the other.
		if last := len(places) - 1; last >= 0 && places[last].file == at.file && at.span.End <= places[last].span.End {
			places = places[:last]
		}
		places = append(places, at)
	}
	return places
}

func (v *view) locationsOf(places []place) []protocol.Location {
	locations := make([]protocol.Location, len(places))
	for i, p := range places {
		locations[i] = v.locationOf(p)
	}
	return locations
}

// sortedPlaces sorts a list in place, and drops the repeats.
func sortedPlaces(places []place) []place {
	slices.SortFunc(places, func(a, b place) int {
		return cmp.Or(strings.Compare(a.file, b.file), a.span.Start-b.span.Start, a.span.End-b.span.End)
	})
	return slices.Compact(places)
}
