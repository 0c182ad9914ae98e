package mask

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"puppet-impact/internal/base/secret"
	"puppet-impact/internal/base/value"
	"puppet-impact/rules"
)

// identifiers are the fields of the model, by name, that identify something and hold no value. They are always
// shown: a private value may well equal the name of a node. Every other text is masked, so a new field is safe.
var identifiers = []string{
	"Nodes", "Canaries", "Members", "Base", "Head", "Rules",
	"File", "Path", "OldPath", "Key", "Rule", "Fingerprint", "Module", "Sets",
	"Class", "By", "With", "Within", "Defines", "Classes", "Roles", "NodeBlocks",
}

// contentFields hold titles and values, in which settings count in all their forms.
var contentFields = []string{"Resource", "Other", "From", "To", "Old", "New"}

// Apply masks the secrets in every text of a report. It drops the fixes that would quote one.
func (s *Secrets) Apply(r *rules.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := newMasker(s.texts)
	m.walk(reflect.ValueOf(r).Elem(), "")
	if r.Impact != nil {
		for _, member := range r.Fleet.Members {
			for name, label := range member.Labels {
				member.Labels[name] = secret.Masked(label)
			}
		}
	}
}

// walk masks the texts in a part of a report, which is or lies in the named field.
func (m *masker) walk(part reflect.Value, field string) {
	switch part.Kind() {
	case reflect.String:
		// A string type of its own, such as rules.Action, is an enumeration.
		if part.Type() == reflect.TypeFor[string]() && part.Len() > 0 {
			part.SetString(m.field(field, part.String()))
		}
	case reflect.Pointer:
		if !part.IsNil() {
			m.walk(part.Elem(), field)
		}
	case reflect.Slice:
		for i := range part.Len() {
			m.walk(part.Index(i), field)
		}
	case reflect.Struct:
		switch part := part.Addr().Interface().(type) {
		case *rules.Finding:
			m.finding(part)
		case *rules.Parameter:
			m.parameter(part)
		case *rules.DataChange:
			m.dataChange(part)
		default:
			m.fields(reflect.ValueOf(part).Elem())
		}
	}
}

func (m *masker) fields(record reflect.Value) {
	for field, part := range record.Fields() {
		if field.IsExported() && !isIdentifier(field) {
			m.walk(part, field.Name)
		}
	}
}

func isIdentifier(field reflect.StructField) bool {
	// Files is a list of paths in some places, and in others a list of records that hold messages.
	return slices.Contains(identifiers, field.Name) || field.Name == "Files" && field.Type == reflect.TypeFor[[]string]()
}

func (m *masker) field(name, text string) string {
	switch {
	case name == "Diff":
		return m.diff(text)
	case slices.Contains(contentFields, name):
		return m.content(text)
	}
	return m.prose(text)
}

func (m *masker) finding(f *rules.Finding) {
	f.Fixes = slices.DeleteFunc(slices.Clone(f.Fixes), func(fix rules.Fix) bool {
		return slices.ContainsFunc(fix.Edits, func(edit rules.Edit) bool { return m.prose(edit.Text) != edit.Text })
	})
	f.Excerpt = m.dataLine(f.Excerpt)
	message := f.Message
	m.fields(reflect.ValueOf(f).Elem())
	if f.Message != message {
		// The fingerprint may be a hash of the same secret, which could be guessed from it.
		f.Fingerprint = rules.Fingerprint(f.Rule, f.File, f.Message)
	}
}

// parameter keeps an edit visible as a change when both of its sides are masked alike.
func (m *masker) parameter(p *rules.Parameter) {
	differed := p.Old != p.New
	m.fields(reflect.ValueOf(p).Elem())
	if differed && p.Old == p.New {
		p.Note = cmp.Or(p.Note, "changed "+secret.Mask)
	}
}

// dataChange also masks what only a compile shows to be secret: a plain value that the code wraps in Sensitive.
func (m *masker) dataChange(c *rules.DataChange) {
	for _, side := range []*string{&c.Old, &c.New} {
		masked := m.literals.Replace(*side)
		isPlainText := strings.HasPrefix(masked, "'") && !secret.IsHarmless(strings.Trim(masked, "'"))
		if m.known[masked] || isPlainText && secret.IsName(c.Key) {
			masked = value.Quote(secret.Mask)
		}
		if masked != *side {
			c.Diff = ""
		}
		*side = masked
	}
	m.fields(reflect.ValueOf(c).Elem())
}
