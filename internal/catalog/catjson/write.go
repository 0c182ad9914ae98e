package catjson

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/datafile"
)

// Append appends a catalog in Puppet's JSON, on one line. Unknown values, and secrets
// unless they are shown, become marks that Puppet refuses to load. The same catalog gives the same bytes.
func Append(out []byte, c *catalog.Catalog, showSecrets bool) []byte {
	w := writer{out: slices.Grow(out, 640*len(c.Resources)), converter: converter{showSecrets: showSecrets}}
	w.tagWriter = newTagWriter()
	defer tagWriters.Put(w.tagWriter)
	if !showSecrets {
		w.guard = *NewGuard(c)
	}
	w.raw(`{"tags":`).tags(c.Tags)
	w.raw(`,"name":`).text(c.Node)
	w.raw(`,"version":0,"code_id":null,"catalog_format":2,"environment":`).text(c.Environment)
	w.raw(`,"resources":[`)
	for i, r := range c.Resources {
		w.separate(i).resource(r)
	}
	w.raw(`],"edges":[`)
	for i, edge := range c.Edges {
		w.separate(i).raw(`{"source":`).ref(edge.Source).raw(`,"target":`).ref(edge.Target).raw("}")
	}
	w.raw(`],"classes":`).texts(c.Classes).raw("}")
	return w.out
}

type writer struct {
	out []byte
	converter
	// guard is empty if secrets are shown.
	guard Guard

	tagWriter *tagWriter
	joined    []byte
}

func (w *writer) resource(r *catalog.Resource) {
	title := w.title(r)
	w.raw(`{"type":`).text(r.Type).raw(`,"title":`).text(title).raw(`,"tags":`).tags(r.Tags)
	if r.Pos != nil {
		w.raw(`,"file":`).text(r.Pos.File).raw(`,"line":`)
		w.out = strconv.AppendInt(w.out, int64(r.Pos.Line), 10)
	}
	w.raw(`,"exported":`).raw(strconv.FormatBool(r.Exported)).raw(`,"kind":"`).raw(kindOf(r)).raw(`"`)
	params := r.Params
	if title != r.Title {
		// A masked title alone would be applied as it stands.
		params = append(slices.Clip(params), catalog.Param{Name: "title", Value: r.GuardedTitle()})
	}
	if len(params) > 0 {
		w.parameters(r, params)
	}
	w.raw("}")
}

func (w *writer) parameters(r *catalog.Resource, params []catalog.Param) {
	var sensitive []string
	w.raw(`,"parameters":{`)
	for i, param := range params {
		if param.Value.Kind() == value.KindSensitive {
			sensitive = append(sensitive, param.Name)
		}
		v := catalog.Unwrap(param.Value)
		if !w.showSecrets {
			v = w.guard.Param(r, param)
		}
		w.separate(i).text(param.Name).raw(":")
		w.value(v)
	}
	w.raw("}")
	if sensitive != nil {
		w.raw(`,"sensitive_parameters":`).texts(sensitive)
	}
}

// value converts an array item by item, which spares making another.
func (w *writer) value(v value.Value) {
	if array, ok := v.(*value.Array); ok {
		w.raw("[")
		for i, item := range array.Items {
			w.separate(i).value(item)
		}
		w.raw("]")
		return
	}
	data := w.data(v)
	if text, ok := data.(*value.String); ok {
		w.text(text.Text)
	} else {
		w.out = datafile.JSONWriter{ShowSecrets: true}.Append(w.out, data)
	}
}

func (w *writer) ref(r *catalog.Resource) *writer {
	w.joined = append(append(append(append(w.joined[:0], r.Type...), '['), w.title(r)...), ']')
	w.out = appendQuoted(w.out, w.joined)
	return w
}

func (w *writer) title(r *catalog.Resource) string {
	if len(w.guard.unmarked) == 0 {
		return r.Title
	}
	return r.GuardedTitle().Masked()
}

func kindOf(r *catalog.Resource) string {
	switch {
	case r.Kind == catalog.Native || r.Kind == catalog.Stage:
		return "compilable_type"
	case r.Kind == catalog.Defined:
		return "defined_type"
	case r.Kind == catalog.Class && r.Pos != nil:
		return "class"
	}
	return "unknown"
}

func (w *writer) raw(json string) *writer {
	w.out = append(w.out, json...)
	return w
}

func (w *writer) separate(index int) *writer {
	if index > 0 {
		w.raw(",")
	}
	return w
}

func (w *writer) text(text string) *writer {
	w.out = appendQuoted(w.out, text)
	return w
}

func appendQuoted[Text []byte | string](out []byte, text Text) []byte {
	out, _ = jsontext.AppendQuote(out, text) // an error is invalid UTF-8, which is replaced
	return out
}

func (w *writer) texts(texts []string) *writer {
	w.raw("[")
	for i, text := range texts {
		w.separate(i).text(text)
	}
	return w.raw("]")
}
