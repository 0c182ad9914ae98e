package tofu

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/rules"
)

// plan.json was written by OpenTofu 1.11 for terraform_data resources.
func TestRead(t *testing.T) {
	data, err := os.ReadFile("testdata/plan.json")
	if err != nil {
		t.Fatal(err)
	}
	got, err := Read(data)
	if err != nil {
		t.Fatal(err)
	}
	const later, hidden = "known after apply", "changed (sensitive)"
	want := []rules.InfrastructureChange{
		{Address: "terraform_data.added", Action: "create", Level: rules.LevelWarning, Parameters: []rules.Parameter{
			{Name: "id", Note: later}, {Name: "input", New: `"web05"`}, {Name: "output", Note: later},
		}},
		{Address: "terraform_data.dropped", Action: "destroy", Level: rules.LevelDanger},
		{Address: "terraform_data.forgotten", Action: "forget", Level: rules.LevelWarning},
		{Address: "terraform_data.replaced", Action: "replace", Level: rules.LevelDanger, Parameters: []rules.Parameter{
			{Name: "id", Note: later}, {Name: "triggers_replace", Old: `"debian-11"`, New: `"debian-12"`},
		}},
		{Address: "terraform_data.resized", Action: "update", Level: rules.LevelWarning, Parameters: []rules.Parameter{
			{Name: "input.api_token", Note: hidden}, {Name: "input.login", Note: hidden},
			{Name: "input.size", Old: "2", New: "4"}, {Name: "output", Note: later},
		}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// planOf returns a plan with one resource, a.b, and any further keys.
func planOf(resource, more string) []byte {
	return []byte(`{"format_version": "1.2", "planned_values": {}, "resource_changes": [{"address": "a.b", ` + resource + `}]` + more + `}`)
}

func summary(t *testing.T, plan []byte) string {
	t.Helper()
	changes, err := Read(plan)
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, change := range changes {
		words = append(words, fmt.Sprint(change.Level), change.Action, change.Address)
		for _, p := range change.Parameters {
			words = append(words, fmt.Sprintf("%s=%s>%s%s", p.Name, p.Old, p.New, p.Note))
		}
	}
	return strings.Join(words, " ")
}

func TestActions(t *testing.T) {
	for resource, want := range map[string]string{
		`"change": {"actions": ["no-op"]}`:                            "",
		`"mode": "ephemeral", "change": {"actions": ["open"]}`:        "",
		`"mode": "data", "change": {"actions": ["read"]}`:             "",
		`"change": {"actions": ["no-op"], "importing": {"id": "1"}}`:  "LIMITED import a.b",
		`"change": {"actions": ["update"], "importing": {}}`:          "WARNING update a.b (import)=>an existing object is imported first",
		`"previous_address": "a.c", "change": {"actions": ["no-op"]}`: "LIMITED move a.b (address)=a.c>a.b",
		`"change": {"actions": ["forget", "create"]}`:                 "WARNING create a.b (old object)=>left behind, and no longer managed",
		`"change": {"actions": ["create", "delete"]}`:                 "DANGER replace a.b",
		`"change": {"actions": ["future"]}`:                           "WARNING update a.b",
	} {
		if got := summary(t, planOf(resource, "")); got != want {
			t.Errorf("%s gives %q, want %q", resource, got, want)
		}
	}
}

func TestOutputs(t *testing.T) {
	got := summary(t, planOf(`"change": {"actions": ["no-op"]}`, `, "output_changes": {
		"address": {"actions": ["update"], "before": "a", "after": "b"}, "gone": {"actions": ["delete"], "before": 1},
		"hidden": {"actions": ["create"], "after": {"key": 1}, "after_sensitive": true}, "same": {"actions": ["no-op"]}}`))
	want := `LIMITED update output.address value="a">"b" LIMITED forget output.gone LIMITED create output.hidden value=>changed (sensitive)`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestSecretsAreMasked(t *testing.T) {
	got := summary(t, planOf(`"change": {"actions": ["update"],
		"before": {"revealed": "CanaryOld", "steady": 7}, "before_sensitive": {"revealed": true, "steady": true},
		"after": {"input": "CanaryMarked", "copy": "CanaryMarked", "script": "echo CanaryMarked CanaryVariable > /etc/login", "revealed": "CanaryNew", "steady": 7,
			"map": {"CanaryKey": 1}, "url": "postgres://app:CanaryInAddress@db/shop",
			"env": [{"name": "DB_PASSWORD", "value": "CanaryInPair"}, {"name": "POOL", "value": "generous"}]},
		"after_sensitive": {"input": true, "map": true}}`,
		`, "variables": {"v": {"value": "CanaryVariable"}}, "configuration": {"root_module": {"variables": {"v": {"sensitive": true}}}}`))
	if strings.Contains(got, "Canary") || strings.Contains(got, "steady") {
		t.Errorf("too much shows in %s", got)
	}
	for _, want := range []string{"copy=>changed (sensitive)", "> /etc/login", "@db/shop", "generous", "DB_PASSWORD"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %s", want, got)
		}
	}
}

func TestPlanFromPowerShell(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, b := range planOf(`"change": {"actions": ["delete"]}`, "") {
		wide = append(wide, b, 0)
	}
	if got := summary(t, wide); got != "DANGER destroy a.b" {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsNoPlanIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"PK\x03\x04": "not a plan",
		`{}`:         "not a plan",
		`{"format_version": "1.2", "resource_changes": [null]}`:            "not a plan",
		`{"format_version": "1.0", "values": {}}`:                          "a state",
		`{"format_version": "1.2", "planned_values": {}, "errored": true}`: "planning failed",
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Read(%q) = %v, want %q", text, err, want)
		}
	}
}
