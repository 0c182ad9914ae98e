// Package tofu reads what an OpenTofu or Terraform plan would do, with its sensitive values hidden.
package tofu

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	tfjson "github.com/hashicorp/terraform-json"

	"puppet-impact/internal/base/value"
	"puppet-impact/rules"
)

const howToMake = "make one with: tofu plan -out=plan && tofu show -json plan > plan.json"

// Read returns the changes in the output of "tofu show -json PLAN", sorted by address.
func Read(data []byte) ([]rules.InfrastructureChange, error) {
	plan, err := decode(data)
	if err != nil {
		return nil, err
	}
	secrets := secretsOf(plan)
	var changes []rules.InfrastructureChange
	for _, resource := range plan.ResourceChanges {
		action, level := classify(resource.Change.Actions)
		if action == "" {
			continue
		}
		change := rules.InfrastructureChange{Address: resource.Address, Action: action, Level: level}
		if resource.Change.After != nil {
			change.Parameters = compare(resource.Change, secrets)
		}
		changes = append(changes, change)
	}
	slices.SortStableFunc(changes, func(a, b rules.InfrastructureChange) int { return strings.Compare(a.Address, b.Address) })
	return changes, nil
}

// decode passes on no decoder's message, as one may quote a value.
func decode(data []byte) (*tfjson.Plan, error) {
	plan := new(tfjson.Plan)
	plan.UseJSONNumber(true)
	var status struct {
		Errored bool `json:"errored"`
	}
	incomplete := func(resource *tfjson.ResourceChange) bool { return resource == nil || resource.Change == nil }
	switch {
	case json.Unmarshal(data, &status) != nil || plan.UnmarshalJSON(data) != nil || slices.ContainsFunc(plan.ResourceChanges, incomplete):
		return nil, errors.New("it is not a plan in JSON; " + howToMake)
	case status.Errored:
		return nil, errors.New("planning failed, so the plan is incomplete; mend the error that tofu plan shows")
	case plan.PlannedValues == nil:
		return nil, errors.New("it holds a state, not a plan; " + howToMake)
	}
	return plan, nil
}

func classify(actions tfjson.Actions) (string, rules.Level) {
	switch {
	case actions.NoOp(), actions.Read():
		return "", rules.LevelSafe
	case actions.Delete():
		return "destroy", rules.LevelDanger
	case slices.Contains(actions, tfjson.ActionDelete):
		return "replace", rules.LevelDanger
	case slices.Contains(actions, tfjson.ActionCreate):
		return "create", rules.LevelWarning
	case actions.Forget():
		return "forget", rules.LevelWarning
	}
	return "update", rules.LevelWarning
}

// leaf is one scalar of a resource, as JSON.
type leaf struct {
	text   string
	secret bool
}

// flatten names each scalar by its path. marks mirrors v, with true for each sensitive part.
func flatten(leaves map[string]leaf, path string, v, marks any, secret bool) {
	secret = secret || marks == true
	switch v := v.(type) {
	case nil:
	case map[string]any:
		below, _ := marks.(map[string]any)
		for key, item := range v {
			_, isSwitch := item.(bool)
			flatten(leaves, strings.TrimPrefix(path+"."+key, "."), item, below[key], secret || !isSwitch && value.SecretName(key))
		}
	case []any:
		below, _ := marks.([]any)
		for i, item := range v {
			var mark any
			if i < len(below) {
				mark = below[i]
			}
			flatten(leaves, fmt.Sprintf("%s[%d]", path, i), item, mark, secret)
		}
	case string:
		leaves[path] = leaf{fmt.Sprintf("%q", v), secret}
	default:
		leaves[path] = leaf{fmt.Sprint(v), secret}
	}
}

func leavesOf(v, marks any) map[string]leaf {
	leaves := map[string]leaf{}
	flatten(leaves, "", v, marks, false)
	return leaves
}

// secretsOf returns the sensitive strings of a plan: a provider may copy one to an attribute that is not marked.
func secretsOf(plan *tfjson.Plan) map[string]bool {
	secrets := map[string]bool{}
	for _, resource := range plan.ResourceChanges {
		change := resource.Change
		for _, leaves := range []map[string]leaf{leavesOf(change.Before, change.BeforeSensitive), leavesOf(change.After, change.AfterSensitive)} {
			for _, leaf := range leaves {
				if leaf.secret && strings.HasPrefix(leaf.text, `"`) && leaf.text != `""` {
					secrets[leaf.text] = true
				}
			}
		}
	}
	return secrets
}

func compare(change *tfjson.Change, secrets map[string]bool) []rules.Parameter {
	before := leavesOf(change.Before, change.BeforeSensitive)
	after := leavesOf(change.After, change.AfterSensitive)
	differing := map[string]rules.Parameter{}
	unknown := leavesOf(change.AfterUnknown, nil)
	for path, flag := range unknown {
		if flag.text == "true" {
			differing[path] = rules.Parameter{Name: cmp.Or(path, "(all)"), Note: "known after apply"}
		}
	}
	for _, side := range []map[string]leaf{before, after} {
		for path := range side {
			switch old, now := before[path], after[path]; {
			case old.text == now.text || isBelow(path, unknown):
			case old.secret || now.secret || secrets[old.text] || secrets[now.text]:
				differing[path] = rules.Parameter{Name: path, Note: "changed (sensitive)"}
			default:
				differing[path] = rules.Parameter{Name: path, Old: old.text, New: now.text}
			}
		}
	}
	return slices.SortedFunc(maps.Values(differing), func(a, b rules.Parameter) int { return strings.Compare(a.Name, b.Name) })
}

// isBelow reports whether a path, or one above it, is flagged.
func isBelow(path string, flags map[string]leaf) bool {
	for ; path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
		if flags[path].text == "true" {
			return true
		}
	}
	return false
}
