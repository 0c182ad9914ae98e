package rules

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
)

// FailOn is what the user wants to fail a run, beside errors. The zero value is nothing.
type FailOn struct {
	// Level, if set, fails a verdict of that level or worse.
	Level *Level
	// Destroy fails a plan that deletes something, Uncertain an uncertain node, and Findings any warning.
	Destroy, Uncertain, Findings bool
}

// Set adds the conditions in a list such as "DANGER,destroy". With String and Type, it makes FailOn a flag.
func (f *FailOn) Set(list string) error {
	for word := range strings.SplitSeq(list, ",") {
		word = strings.TrimSpace(word)
		switch strings.ToLower(word) {
		case "":
		case "destroy":
			f.Destroy = true
		case "uncertain":
			f.Uncertain = true
		case "findings":
			f.Findings = true
		default:
			var level Level
			if level.UnmarshalText([]byte(word)) != nil {
				return fmt.Errorf("%q is not a level or a gate: use one of %s, destroy, uncertain or findings", word, strings.Join(levelNames, ", "))
			}
			if f.Level == nil || level < *f.Level {
				f.Level = &level
			}
		}
	}
	return nil
}

func (f *FailOn) String() string {
	var words []string
	if f.Level != nil {
		words = append(words, f.Level.String())
	}
	for word, set := range map[string]bool{"destroy": f.Destroy, "findings": f.Findings, "uncertain": f.Uncertain} {
		if set {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return strings.Join(words, ",")
}

// Type names the flag's value.
func (*FailOn) Type() string { return "list" }

// Failed returns the conditions that a report meets. One without an Impact can only meet Findings.
func (f *FailOn) Failed(r *Report) (gates []Gate) {
	add := func(name, why string) { gates = append(gates, Gate{Name: "--fail-on " + name, Why: why}) }
	if f.Findings {
		alarms := slices.DeleteFunc(slices.Clone(r.Findings), func(finding Finding) bool { return finding.Severity == Note })
		if len(alarms) > 0 {
			add("findings", "there "+humanize.Pick(len(alarms), "is 1 warning or error", fmt.Sprintf("are %d warnings or errors", len(alarms))))
		}
	}
	if r.Impact == nil {
		return gates
	}
	if f.Level != nil && r.Level >= *f.Level {
		add(f.Level.String(), "the verdict is "+r.Level.String())
	}
	if destroyed := r.destroyed(); f.Destroy && len(destroyed) > 0 {
		add("destroy", "it destroys "+humanize.List(destroyed, 3))
	}
	if why := r.uncertainty(); f.Uncertain && why != "" {
		add("uncertain", why)
	}
	return gates
}

// destroyed also names what only a probe loses, since a gate should stop what it has seen.
func (i *Impact) destroyed() (names []string) {
	for _, change := range i.Changes {
		if change.Destroys {
			names = append(names, change.Resource)
		}
	}
	for _, change := range i.Infrastructure {
		if change.Action == "destroy" || change.Action == "replace" {
			names = append(names, change.Address)
		}
	}
	return sortedSet(names)
}

// uncertainty says why the effect on some node is not known, or returns "". Without facts that is so for all.
func (i *Impact) uncertainty() string {
	if count := len(i.Nodes.Uncertain); count > 0 {
		return humanize.Count(count, "node") + humanize.Pick(count, " is", " are") + " uncertain"
	}
	if i.Nodes.Total == 0 && !i.NoOp {
		return "the change was not tried on any real node"
	}
	return ""
}

// ExpectNoOp returns the gate that a report fails unless it proves that no catalog changes, nor its order.
// name is how the user asked for that.
func ExpectNoOp(name string, r *Report) []Gate {
	if r.NoOp {
		return nil
	}
	why := "that no catalog changes is not proven"
	switch affected := len(r.Nodes.Changed) + len(r.Nodes.Failed) + len(r.Nodes.Repaired); {
	case affected > 0:
		why = "it changes " + humanize.Count(affected, "node")
	case len(r.OrderChanges) > 0:
		why = "it changes the order in which resources are applied"
	case len(r.Infrastructure) > 0:
		why = "the OpenTofu plan is not empty"
	case r.uncertainty() != "":
		why = r.uncertainty()
	case len(r.Unproven) > 0:
		why += ": " + r.Unproven[0].Why
	}
	return []Gate{{Name: name, Why: why}}
}
