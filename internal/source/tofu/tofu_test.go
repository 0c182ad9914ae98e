package tofu

import (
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

func TestUnmarkedCopyOfASecretIsHidden(t *testing.T) {
	got, err := Read([]byte(`{"format_version": "1.2", "planned_values": {}, "resource_changes": [{"address": "a.b", "change": {
		"actions": ["create"], "after": {"input": "canary", "copy": "canary"}, "after_sensitive": {"input": true}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if want := (rules.Parameter{Name: "copy", Note: "changed (sensitive)"}); got[0].Parameters[0] != want {
		t.Errorf("got %+v, want %+v", got[0].Parameters[0], want)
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
