package datafile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
)

// How Psych types scalars and applies merge keys is tested against Puppet in testdata/differential.

func compact(v value.Value) string { return string(JSONWriter{}.Append(nil, v)) }

func TestReading(t *testing.T) {
	for _, test := range []struct {
		name, text string
		options    Options
		want       string
	}{
		{"f.yaml", "\uFEFF---\r\na: 1\r\nb: 2", Options{}, `{"a":1,"b":2}`},
		{"f.yaml", "%YAML 1.2\n---\n:a: :b", Options{}, `{"a":"b"}`},
		{"f.yaml", "a: [\n\t1\n]", Options{}, `{"a":[1]}`},
		{"f.yaml", "--- !ruby/object:Puppet::Node::Facts\ntimestamp: 2030-01-15 10:00:00 Z", Options{RubyObjects: true}, `{"timestamp":"2030-01-15 10:00:00 Z"}`},
		{"f.yaml", "a: &p hunter2\ndb: {password: *p, user: u}\nsecrets: [{x: y2}]\nuse_token: 'no'", Options{MarkSecrets: true},
			`{"a":"(sensitive)","db":{"password":"(sensitive)","user":"u"},"secrets":[{"x":"(sensitive)"}],"use_token":"no"}`},
		{"f.json", "\uFEFF" + `{"b": 1, "a": [1e2, -0.5, null, "\u00e9\n"], "b": 2}`, Options{}, `{"b":2,"a":[100.0,-0.5,null,"é\n"]}`},
		{"f.json", `{"db": {"password": ["x"], "port": 1e20}}`, Options{MarkSecrets: true}, `{"db":{"password":["(sensitive)"],"port":1.0e+20}}`},
	} {
		root, err := Parse(test.name, test.text, test.options)
		if err != nil || compact(root.Value) != test.want {
			t.Errorf("%q: got %v, %v; want %s", test.text, root, err, test.want)
		}
		if !IsJSON(test.name) {
			continue
		}
		if v, err := DecodeJSON(test.name, test.text, test.options); err != nil || compact(v) != test.want {
			t.Errorf("DecodeJSON(%q): got %v, %v", test.text, v, err)
		}
	}
}

func TestFieldOfALargeMapping(t *testing.T) {
	root, err := ParseYAML("f.yaml", "a: &a "+facts()+"\nb: *a", Options{})
	if err != nil {
		t.Fatal(err)
	}
	if root.Field("b").Field("/dev/disk44").Line != 45 || root.Field("a").Field("/dev/disk45") != nil {
		t.Error("the index must find exactly the keys that are there")
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return text
}

func TestErrorsNameThePlaceAndNoValue(t *testing.T) {
	for _, test := range []struct {
		name, text, want string
		limit            bool
	}{
		{"f.yaml", "a: 1\né: *canary", "f.yaml:2:5: not valid YAML: an alias without an anchor", false},
		{"f.yaml", "a: 1\nb: canary: c", "f.yaml:2:10: not valid YAML: mapping values", false},
		{"f.yaml", "a: canary\n\tb: 1", "f.yaml:2:1: not valid YAML: a tab in the indentation", false},
		{"f.yaml", "a: 1\nb: canary\xff", "f.yaml:2:10: not valid YAML: a byte that is not UTF-8", false},
		{"f.yaml", "a: !ruby/object:canary {}", "f.yaml:1:4: a tag that asks for a Ruby object", false},
		{"f.yaml", "a: &canary [*canary]", "f.yaml:1:13: an alias inside its own anchor", false},
		{"f.yaml", "\xff\xfea\x00", "f.yaml:1:1: UTF-16", false},
		{"f.yaml", aliasBomb(), "aliases expand to more than", true},
		{"f.yaml", strings.Repeat("[", 600) + strings.Repeat("]", 600), "nested deeper", true},
		{"f.yaml", strings.Repeat("[", 100_000), "nested deeper", true},
		{"f.json", "{\n\"a\": canary}", "f.json:2:6: not valid JSON: an unexpected character", false},
		{"f.json", `{"a": "canary"`, "the text ends too early", false},
		{"f.json", `{} "canary"`, "text after the end", false},
		{"f.json", strings.Repeat("[", 600), "nested deeper", true},
	} {
		_, err := Parse(test.name, test.text, Options{})
		refusal, ok := errors.AsType[*Error](err)
		if !ok || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "canary") || refusal.Limit != test.limit {
			t.Errorf("%.40q: got %v; want %s", test.text, err, test.want)
		}
	}
}

func TestIndentedJSON(t *testing.T) {
	v := value.NewHash(
		value.Entry{Key: value.Int(1), Value: value.NewArray(value.NewSensitive(value.Str("s")), value.EmptyHash)},
		value.Entry{Key: value.Str("e"), Value: value.EmptyArray},
	)
	want := "{\n  \"1\": [\n    \"s\",\n    {}\n  ],\n  \"e\": []\n}"
	if got := string(JSONWriter{Indent: "  ", ShowSecrets: true}.Append(nil, v)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestDiff(t *testing.T) {
	modified := func(key string, oldLine, newLine int) Changes {
		return Changes{Keys: []KeyChange{{key, Modified, oldLine, newLine}}}
	}
	for _, test := range []struct {
		before, after string
		want          Changes
	}{
		{"a: [x]\nb: yes", "# note\nb: true\na:\n  - 'x'\n", Changes{}},
		{"", "---\n", Changes{}},
		{"a: 1", "\na: '1'", modified("a", 1, 2)},
		{"a: {x: 1, y: 2}", "a:\n  y: 2\n  x: 1", modified("a", 1, 2)},
		{"a:\n- x\n- y", "a:\n- x\n- y\n- z", modified("a", 3, 4)},
		{"a: |\n  x\n  y\n", "a: |\n  x\n  z\n", modified("a", 3, 3)},
		{"a: &a\n  x: 1\nb:\n  <<: *a", "a: &a\n  x: 2\nb:\n  <<: *a", Changes{Keys: []KeyChange{{"a", Modified, 2, 2}, {"b", Modified, 2, 2}}}},
		{"a: 1", "b: 1", Changes{Keys: []KeyChange{{"a", Removed, 1, 0}, {"b", Added, 0, 1}}}},
		{"", "a:1", Changes{Loadability: true}},
		{"a: 1", "a: 1\nb: 2030-01-15", Changes{Keys: []KeyChange{{"a", Removed, 1, 0}}, Loadability: true}},
	} {
		got := Server8.Diff(&files.Blob{Path: "f.yaml", Text: test.before}, &files.Blob{Path: "f.yaml", Text: test.after})
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%q to %q:\n%s", test.before, test.after, diff)
		}
	}
}

// FuzzParse also checks that what is read can be written, and that the two JSON readers agree.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &x {b: 0640}\nc: {<<: *x}", `{"a": [1.5, "\u00e9", {"a": null}]}`, "\uFEFF- !!float 1\n- 'x'#c", "? [a]\n: |\n  é"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if root, err := ParseYAML("f", text, Server8.HieraOptions()); err == nil && root.Size < 10_000 {
			if _, err := DecodeJSON("f", compact(root.Value), Options{}); err != nil && root.depth < MaxDepth {
				t.Errorf("what was written does not load: %v", err)
			}
		}
		root, err := ParseJSON("f", text, Server8.HieraOptions())
		v, fastErr := DecodeJSON("f", text, Server8.HieraOptions())
		if (err == nil) != (fastErr == nil) || err == nil && !value.Identical(root.Value, v) {
			t.Errorf("the readers differ: %v, %v", err, fastErr)
		}
	})
}

// facts returns about 10 kB, shaped like a node's facts.
func facts() string {
	var parts []string
	for i := range 45 {
		parts = append(parts, fmt.Sprintf(`"/dev/disk%d": {"available": "12.34 GiB", "available_bytes": 13250000000, "capacity": "41.20%%", `+
			`"device": "/dev/mapper/vg-root", "filesystem": "ext4", "options": ["rw", "relatime"], "size": "20.99 GiB", "used": true}`, i))
	}
	return "{" + strings.Join(parts, ",\n") + "}"
}

func BenchmarkDecodeJSON(b *testing.B) {
	text := facts()
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := DecodeJSON("f", text, Options{MarkSecrets: true}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkParseYAML(b *testing.B) {
	text := strings.ReplaceAll(facts(), "\n", " ")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := ParseYAML("f", text, Server8.HieraOptions()); err != nil {
			b.Fatal(err)
		}
	}
}
