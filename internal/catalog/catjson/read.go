package catjson

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
)

// ErrMasked is the error for a catalog that Marshal wrote without its secrets, which could hide any change.
var ErrMasked = errors.New("its secrets are masked, so it cannot be compared; write it with --show-secrets")

// Unmarshal reads a catalog in JSON. name is for messages.
func Unmarshal(name string, data []byte) (*catalog.Catalog, error) {
	return unmarshal(name, string(data))
}

func unmarshal(name, text string) (*catalog.Catalog, error) {
	document, err := datafile.DecodeJSON(name, text, datafile.Options{MarkSecrets: true})
	if err != nil {
		return nil, err
	}
	return fromFile(name, document)
}

func fromFile(name string, document value.Value) (*catalog.Catalog, error) {
	c, err := FromData(document)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

// FromData reads a decoded catalog: Puppet's own, bare or in the envelope of a server's reply, or
// PuppetDB's. Decode it with MarkSecrets.
//
// Nothing tracked the secrets of such a catalog. So those that can be recognised, as Sensitive or by
// their names, are also masked wherever else their text occurs in it.
func FromData(document value.Value) (*catalog.Catalog, error) {
	top := envelope(envelope(document, "catalog"), "data")
	resources, ok := envelope(get(top, "resources"), "data").(*value.Array)
	if !ok {
		return nil, errors.New("not a catalog: it has no list of resources")
	}
	c := &catalog.Catalog{
		Node:        catalog.Word(get(top, "name")) + catalog.Word(get(top, "certname")),
		Environment: catalog.Word(get(top, "environment")),
		Classes:     words(get(top, "classes")),
		Tags:        tags(get(top, "tags")),
		Stored:      get(top, "certname") != nil,
	}
	var in reader
	for i, item := range resources.Items {
		r := in.resource(item)
		if r.Type == "" || get(item, "title") == nil {
			return nil, fmt.Errorf("not a catalog: resource %d has no type or no title", i+1)
		}
		c.Resources = append(c.Resources, r)
	}
	if in.masked {
		return nil, ErrMasked
	}
	if err := in.edges(c, catalog.Items(envelope(get(top, "edges"), "data"))); err != nil {
		return nil, err
	}
	Hide(c, c.Secrets())
	return c, nil
}

type reader struct {
	masked bool
	// kindless are the resources of a catalog that does not say which are defines.
	kindless map[*catalog.Resource]bool
}

func (in *reader) resource(data value.Value) *catalog.Resource {
	r := &catalog.Resource{
		Type:     names.Capitalize(catalog.Word(get(data, "type"))),
		Title:    catalog.Word(get(data, "title")),
		Tags:     tags(get(data, "tags")),
		Exported: get(data, "exported") == value.True,
	}
	if file := catalog.Word(get(data, "file")); file != "" {
		line, _ := get(data, "line").(value.Int)
		r.Pos = &catalog.Pos{File: file, Line: max(1, int(line)), Column: 1}
	}
	in.classify(r, catalog.Word(get(data, "kind")))
	parameters, ok := get(data, "parameters").(*value.Hash)
	if !ok {
		return r
	}
	sensitive := words(get(data, "sensitive_parameters"))
	r.Params = make([]catalog.Param, 0, parameters.Len())
	for _, entry := range parameters.Entries {
		name := catalog.Word(entry.Key)
		v := in.value(entry.Value)
		if slices.Contains(sensitive, name) {
			v = value.NewSensitive(v)
		}
		if v != value.Undef {
			r.Params = append(r.Params, catalog.Param{Name: name, Value: v, Pos: r.Pos})
		}
	}
	return r
}

func (in *reader) classify(r *catalog.Resource, kind string) {
	switch {
	case r.Type == "Class":
		r.Kind = catalog.Class
		_, r.Title, _ = catalog.SplitRef(r.Ref())
	case r.Type == "Node":
		r.Kind = catalog.Node
	case r.Type == "Stage":
		r.Kind = catalog.Stage
	case kind == "defined_type" || strings.Contains(r.Type, "::"):
		r.Kind = catalog.Defined
	case kind != "compilable_type":
		if in.kindless == nil {
			in.kindless = map[*catalog.Resource]bool{}
		}
		in.kindless[r] = true
	}
}

func (in *reader) value(data value.Value) value.Value {
	if isPlain(data) {
		return data
	}
	switch data := data.(type) {
	case *value.Array:
		return value.NewArray(mapped(data.Items, in.value)...)
	case *value.Hash:
		return in.hash(data)
	}
	return data
}

// isPlain reports whether data is flat and names no type, as most is. It then needs no copy.
func isPlain(data value.Value) bool {
	nests := func(v value.Value) bool { return v.Kind() == value.KindArray || v.Kind() == value.KindHash }
	switch data := data.(type) {
	case *value.Array:
		return !slices.ContainsFunc(data.Items, nests)
	case *value.Hash:
		return data.Field(typeKey) == nil && !slices.ContainsFunc(data.Entries, func(entry value.Entry) bool { return nests(entry.Value) })
	}
	return true
}

func (in *reader) hash(data *value.Hash) value.Value {
	inner := data.Field(valueKey)
	switch typeName := catalog.Word(data.Field(typeKey)); {
	case typeName == secretMark:
		in.masked = true
	case typeName == unknownMark:
		cause := &value.Cause{Source: value.Skipped, What: "a value", Why: "it was unknown when the catalog was written"}
		return value.NewUnknown(cause, unknownMark, inner)
	case typeName == "Sensitive" && inner != nil:
		return value.NewSensitive(in.value(inner))
	case typeName == "Deferred":
		arguments, _ := in.value(data.Field("arguments")).(*value.Array)
		return &value.Deferred{Name: catalog.Word(data.Field("name")), Arguments: arguments}
	case typeName != "" && typeName != "Hash":
		if strings.Contains(value.Display(data), secretMark) {
			in.masked = true
		}
		return opaque{data}
	}
	var hash value.HashBuilder
	if flat, ok := inner.(*value.Array); ok && data.Field(typeKey) != nil {
		for i := 0; i+1 < len(flat.Items); i += 2 {
			hash.Set(in.value(flat.Items[i]), in.value(flat.Items[i+1]))
		}
		return hash.Hash()
	}
	for _, entry := range data.Entries {
		hash.Set(entry.Key, in.value(entry.Value))
	}
	return hash.Hash()
}

// edges keeps containment. PuppetDB also lists the relationships, which the parameters hold anyway.
func (in *reader) edges(c *catalog.Catalog, edges []value.Value) error {
	byName := make(map[[2]string]*catalog.Resource, len(c.Resources))
	for _, r := range c.Resources {
		byName[[2]string{r.Type, r.Title}] = r
	}
	for i, edge := range edges {
		if relationship := get(edge, "relationship"); relationship != nil && catalog.Word(relationship) != "contains" {
			continue
		}
		source := byName[endOf(edge, "source")]
		target := byName[endOf(edge, "target")]
		if source == nil || target == nil {
			return fmt.Errorf("edge %d joins resources that the catalog does not hold", i+1)
		}
		c.Edges = append(c.Edges, catalog.Edge{Source: source, Target: target})
		if in.kindless[source] {
			source.Kind = catalog.Defined
		}
		// A class can be contained many times, even by itself, so only other resources get a parent.
		if target.Kind != catalog.Class && !isWithin(source, target) {
			target.Parent = source
		}
	}
	return nil
}

func isWithin(r, container *catalog.Resource) bool {
	for r != nil && r != container {
		r = r.Parent
	}
	return r != nil
}

func endOf(edge value.Value, end string) [2]string {
	ref := catalog.Word(get(edge, end))
	if ref == "" {
		typeName := get(edge, end+"_type")
		title := get(edge, end+"_title")
		if typeName == nil {
			typeName = get(get(edge, end), "type")
			title = get(get(edge, end), "title")
		}
		ref = catalog.Word(typeName) + "[" + catalog.Word(title) + "]"
	}
	typeName, title, _ := catalog.SplitRef(ref)
	return [2]string{typeName, title}
}

// Hide marks texts as secret wherever they occur in a catalog that was read, and is not yet shared.
func Hide(c *catalog.Catalog, secrets []string) {
	if len(secrets) == 0 {
		return
	}
	for _, r := range c.Resources {
		if r.Kind == catalog.Native || r.Kind == catalog.Defined {
			r.TitleSecrets = value.MarkOccurrences(r.TitleValue(), secrets).(*value.String).Secrets()
		}
		for i := range r.Params {
			r.Params[i].Value = value.MarkOccurrences(r.Params[i].Value, secrets)
		}
	}
}

func get(data value.Value, key string) value.Value {
	if hash, ok := data.(*value.Hash); ok {
		return hash.Field(key)
	}
	return nil
}

// envelope returns what data holds under a key, or else data itself.
func envelope(data value.Value, key string) value.Value {
	if inner := get(data, key); inner != nil {
		return inner
	}
	return data
}

func words(list value.Value) []string {
	array, ok := list.(*value.Array)
	if !ok {
		return nil
	}
	all := make([]string, 0, len(array.Items))
	for _, item := range array.Items {
		if word := catalog.Word(item); word != "" {
			all = append(all, word)
		}
	}
	return all
}

func tags(list value.Value) *catalog.Tags { return new(catalog.Tags).With(words(list)...) }
