package catjson_test

import (
	"errors"
	"strings"
	"testing"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/testing/catalogtest"
)

// The wanted texts are Puppet 8's.
func TestRichData(t *testing.T) {
	for written, want := range map[string]string{
		`[/a\/b/, default, undef]`: `[{"__ptype":"Regexp","__pvalue":"a/b"},{"__ptype":"Default"},null]`,
		`[File[x], Class[a::b]]`:   `["File[x]","Class[A::B]"]`,
		`{1 => 2}`:                 `{"__ptype":"Hash","__pvalue":[1,2]}`,
		`{'__ptype' => 'x'}`:       `{"__ptype":"Hash","__pvalue":["__ptype","x"]}`,
		`{File[x] => 1}`:           `{"File[x]":1}`,
		`[1.0, 1e20]`:              `[1.0,1.0e+20]`,
		`Binary('YQ==')`:           `{"__ptype":"Binary","__pvalue":"YQ=="}`,
		`Deferred('f')`:            `{"__ptype":"Deferred","name":"f"}`,
		`Deferred('f', [File[x]])`: `{"__ptype":"Deferred","name":"f","arguments":[{"__ptype":"Pcore::ResourceType","type_name":"File","title":"x"}]}`,
		`[Sensitive(1)]`:           `[{"__ptype":"Sensitive","__pvalue":1}]`,
		`Sensitive([1])`:           `[1]},"sensitive_parameters":["message"]`,
	} {
		c := catalogtest.Graph(t, "notify { 'n': message => "+written+" }").Catalog
		data := catjson.Append(nil, c, true)
		if !strings.Contains(string(data), `"message":`+want) {
			t.Errorf("%s: want %s in\n%s", written, want, data)
		}
		back, err := catjson.Unmarshal("n.json", data)
		if err != nil {
			t.Fatal(err)
		}
		if again := catjson.Append(nil, back, true); string(again) != string(data) {
			t.Errorf("%s: read back as\n%s", written, again)
		}
	}
}

func TestSecretsAreMarksUnlessShown(t *testing.T) {
	c := catalogtest.Graph(t, `
		define wrapper($text) { file { $title: content => $text, show_diff => false } }
		wrapper { '/a': text => 'canary1' }
		$secret = Sensitive('canary2')
		file { '/b': content => "user=me pw=${secret.unwrap}", require => Notify[$secret.unwrap] }
		notify { $secret.unwrap: message => [$secret, { $secret.unwrap => 1 }] }
		user { 'u': password => 'canary3' }`).Catalog
	data := catjson.Append(nil, c, false)
	if text := string(data); strings.Contains(text, "canary") || !strings.Contains(text, "user=me pw=(sensitive)") {
		t.Errorf("want only the secrets masked:\n%s", text)
	}
	if _, err := catjson.Unmarshal("n.json", data); !errors.Is(err, catjson.ErrMasked) {
		t.Errorf("reading it back gives %v", err)
	}
}

const puppetDB = `{"certname": "n", "resources": {"data": [
	{"type": "Class", "title": "Main", "parameters": {"db_password": "canary-one"}},
	{"type": "Site", "title": "a"},
	{"type": "File", "title": "/a", "parameters": {"content": "pw=canary-one\n"}}]},
	"edges": {"data": [
	{"source_type": "Site", "source_title": "a", "target_type": "File", "target_title": "/a", "relationship": "contains"},
	{"source_type": "File", "source_title": "/a", "target_type": "Site", "target_title": "a", "relationship": "before"}]}}`

func TestReadFindsDefinesAndSecrets(t *testing.T) {
	c, err := catjson.Unmarshal("n.json", []byte(puppetDB))
	if err != nil {
		t.Fatal(err)
	}
	if c.Node != "n" || c.Resources[0].Title != "main" || c.Resources[1].Kind != catalog.Defined || len(c.Edges) != 1 {
		t.Errorf("read as\n%s", catjson.Append(nil, c, true))
	}
	if got := value.Display(c.Resources[2].Get("content")); got != "pw=(sensitive)\n" {
		t.Errorf("the content shows as %q", got)
	}
}

func TestReadRefusesOtherDocuments(t *testing.T) {
	for _, text := range []string{``, `[]`, `{}`, `{"resources": [{}]}`, `{"resources": [], "edges": [{"source": "A[b]"}]}`} {
		if _, err := catjson.Unmarshal("n.json", []byte(text)); err == nil || !strings.Contains(err.Error(), "n.json") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(puppetDB)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := catjson.Unmarshal("n.json", []byte(text)); err == nil {
			if _, err := catjson.Unmarshal("n.json", catjson.Append(nil, c, true)); err != nil && len(c.Edges) == 0 {
				t.Errorf("what was read cannot be read again: %v", err)
			}
		}
	})
}
