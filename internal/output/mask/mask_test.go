package mask

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/rules"
)

func secretsOf(params ...catalog.Param) *Secrets {
	secrets := new(Secrets)
	secrets.Collect(&catalog.Catalog{Resources: []*catalog.Resource{{Type: "Class", Kind: catalog.Class, Params: params}}})
	return secrets
}

// eachText calls visit on every string in a value, with its path. It gives each empty list, map and pointer one
// element, so that it reaches every field of the model.
func eachText(t *testing.T, part reflect.Value, path string, visit func(path string, text reflect.Value)) {
	switch part.Kind() {
	case reflect.String:
		if part.Type() == reflect.TypeFor[string]() {
			visit(path, part)
		}
	case reflect.Pointer:
		if part.IsNil() {
			part.Set(reflect.New(part.Type().Elem()))
		}
		eachText(t, part.Elem(), path, visit)
	case reflect.Slice:
		if part.Len() == 0 {
			part.Set(reflect.MakeSlice(part.Type(), 1, 1))
		}
		eachText(t, part.Index(0), path, visit)
	case reflect.Struct:
		for field, inner := range part.Fields() {
			if field.IsExported() {
				eachText(t, inner, path+"."+field.Name, visit)
			}
		}
	case reflect.Map, reflect.Interface:
		if !strings.HasSuffix(path, ".Members.Labels") {
			t.Errorf("Apply does not look into %s, a %s", path, part.Kind())
		}
	}
}

// A field that is added to the model fails this test if Apply cannot reach it, or takes it for an identifier
// because of its name. In the second case, either rename the field or list it here.
func TestEveryTextIsMaskedOrAnIdentifier(t *testing.T) {
	const canary = "Canary-4711"
	var report rules.Report
	root := reflect.ValueOf(&report).Elem()
	eachText(t, root, "", func(_ string, text reflect.Value) { text.SetString(" " + canary + " a://me:Unlisted@host\n") })
	secretsOf(catalog.Param{Name: "a", Value: value.SecretStr(canary)}).Apply(&report)

	wholeRecords := []string{".Impact.Base.", ".Impact.Head.", ".Impact.Nodes.", ".Impact.Fleet.Members.", ".Rules."}
	names := strings.Fields(`Nodes Canaries File Files Path OldPath Key Rule Module Sets
		Class By With Within Defines Classes Roles NodeBlocks`)
	masked := 0
	eachText(t, root, "", func(path string, text reflect.Value) {
		isIdentifier := slices.Contains(names, path[strings.LastIndex(path, ".")+1:]) ||
			slices.ContainsFunc(wholeRecords, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
		switch {
		case !strings.Contains(text.String(), canary) && !strings.Contains(text.String(), "Unlisted"):
			masked++
		case !isIdentifier:
			t.Errorf("%s is %q", path, text)
		}
	})
	if masked < 40 {
		t.Errorf("only %d fields were masked", masked)
	}
}

func TestAMaskedEditIsStillAChange(t *testing.T) {
	report := &rules.Report{Impact: &rules.Impact{Infrastructure: []rules.InfrastructureChange{{Parameters: []rules.Parameter{
		{Name: "url", Old: `"db://app:old@host"`, New: `"db://app:new@host"`},
		{Name: "user_data", Diff: "@@ -1,2 +1,2 @@\n user = app\n-password = old one\n+password = new one\n"},
	}}}}}
	new(Secrets).Apply(report)
	want := []rules.Parameter{
		{Name: "url", Old: `"db://app:(sensitive)@host"`, New: `"db://app:(sensitive)@host"`, Note: "changed (sensitive)"},
		{Name: "user_data", Diff: "@@ -1,2 +1,2 @@\n user = app\n-password = (sensitive)\n+password = (sensitive)\n"},
	}
	if got := report.Infrastructure[0].Parameters; !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestDataThatTheCodeMakesSensitive(t *testing.T) {
	report := &rules.Report{
		Impact:   &rules.Impact{DataChanges: []rules.DataChange{{Key: "app::login", Old: "['root', 'tiger']", New: "4711"}}},
		Findings: []rules.Finding{{Message: "a tiger", Excerpt: "app::login: tiger"}},
	}
	secretsOf(
		catalog.Param{Name: "login", Value: value.NewSensitive(value.Str("tiger"))},
		catalog.Param{Name: "pin", Value: value.NewSensitive(value.Int(4711))},
	).Apply(report)
	change := report.DataChanges[0]
	finding := report.Findings[0]
	got := []string{change.Old, change.New, finding.Excerpt, finding.Message}
	if want := []string{"['root', '(sensitive)']", "'(sensitive)'", "app::login: (sensitive)", "a tiger"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
