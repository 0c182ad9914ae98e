// Package tofu reads what an OpenTofu or Terraform plan would do, with its secrets masked.
package tofu

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

const howToMake = "make one with: tofu plan -out=plan && tofu show -json plan > plan.json"

// plan is the part of the output of "tofu show -json" that is read.
type plan struct {
	FormatVersion   string            `json:"format_version"`
	Errored         bool              `json:"errored"`
	PlannedValues   *struct{}         `json:"planned_values"`
	ResourceChanges []resource        `json:"resource_changes"`
	OutputChanges   map[string]change `json:"output_changes"`
	Variables       map[string]struct {
		Value datum `json:"value"`
	} `json:"variables"`
	Configuration struct {
		RootModule struct {
			Variables map[string]struct {
				Sensitive bool `json:"sensitive"`
			} `json:"variables"`
		} `json:"root_module"`
	} `json:"configuration"`
}

type resource struct {
	Address         string `json:"address"`
	PreviousAddress string `json:"previous_address"`
	// Mode is "managed", "data" or "ephemeral".
	Mode   string `json:"mode"`
	Change change `json:"change"`

	// output is the name of the output that this stands for, or "".
	output string
}

type change struct {
	Actions   []string  `json:"actions"`
	Importing *struct{} `json:"importing"`
	Before    datum     `json:"before"`
	After     datum     `json:"after"`
	// These have the shape of Before or After, with true in place of each part that they apply to.
	AfterUnknown    datum `json:"after_unknown"`
	BeforeSensitive datum `json:"before_sensitive"`
	AfterSensitive  datum `json:"after_sensitive"`
}

// Read returns the changes in the output of "tofu show -json PLAN", sorted by address.
func Read(data []byte) ([]rules.InfrastructureChange, error) {
	p, err := decode(data)
	if err != nil {
		return nil, err
	}
	for name, output := range p.OutputChanges {
		p.ResourceChanges = append(p.ResourceChanges, resource{Address: "output." + name, Change: output, output: name})
	}
	secrets := secretsOf(p)
	var changes []rules.InfrastructureChange
	for _, r := range p.ResourceChanges {
		action, level := classify(r)
		if action == "" {
			continue
		}
		found := rules.InfrastructureChange{Address: r.Address, Action: action, Level: level}
		if r.PreviousAddress != "" {
			found.Parameters = append(found.Parameters, rules.Parameter{Name: "(address)", Old: r.PreviousAddress, New: r.Address})
		}
		if r.Change.Importing != nil && action != "import" {
			found.Parameters = append(found.Parameters, rules.Parameter{Name: "(import)", Note: "an existing object is imported first"})
		}
		if action == "create" && len(r.Change.Actions) > 1 {
			found.Parameters = append(found.Parameters, rules.Parameter{Name: "(old object)", Note: "left behind, and no longer managed"})
		}
		if action != "destroy" && action != "forget" {
			found.Parameters = append(found.Parameters, compare(r, secrets)...)
		}
		changes = append(changes, found)
	}
	slices.SortStableFunc(changes, func(a, b rules.InfrastructureChange) int { return strings.Compare(a.Address, b.Address) })
	return changes, nil
}

// decode passes on no decoder's message, as one may quote a value.
func decode(data []byte) (*plan, error) {
	p := new(plan)
	text, err := datafile.Text(data)
	if err == nil {
		err = json.Unmarshal([]byte(text), p, jsontext.AllowInvalidUTF8(true))
	}
	isIncomplete := func(r resource) bool { return r.Address == "" || len(r.Change.Actions) == 0 }
	switch {
	case err != nil || p.FormatVersion == "" || slices.ContainsFunc(p.ResourceChanges, isIncomplete):
		return nil, errors.New("it is not a plan in JSON; " + howToMake)
	case !strings.HasPrefix(p.FormatVersion, "0.") && !strings.HasPrefix(p.FormatVersion, "1."):
		return nil, errors.New("its format is newer than version 1; upgrade puppet-impact")
	case p.Errored:
		return nil, errors.New("planning failed, so the plan is incomplete; fix the error that tofu plan shows")
	case p.PlannedValues == nil:
		return nil, errors.New("it holds a state, not a plan; " + howToMake)
	}
	return p, nil
}

// classify returns "" for what changes nothing. An import, a move and an output change only the state. An
// action that is not known here counts as an update.
func classify(r resource) (action string, level rules.Level) {
	does := func(action string) bool { return slices.Contains(r.Change.Actions, action) }
	only := func(action string) bool { return does(action) && len(r.Change.Actions) == 1 }
	switch {
	case r.Mode == "ephemeral", r.Mode == "data", only("read"), only("open"):
		return "", rules.LevelSafe
	case only("no-op") && r.Change.Importing != nil:
		return "import", rules.LevelLimited
	case only("no-op") && r.PreviousAddress != "":
		return "move", rules.LevelLimited
	case only("no-op"):
		return "", rules.LevelSafe
	case r.output != "" && only("delete"):
		return "forget", rules.LevelLimited
	case r.output != "" && only("create"):
		return "create", rules.LevelLimited
	case r.output != "":
		return "update", rules.LevelLimited
	case only("delete"):
		return "destroy", rules.LevelDanger
	case does("delete"):
		return "replace", rules.LevelDanger
	case does("create"):
		return "create", rules.LevelWarning
	case only("forget"):
		return "forget", rules.LevelWarning
	}
	return "update", rules.LevelWarning
}
