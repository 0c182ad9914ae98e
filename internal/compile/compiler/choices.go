package compiler

import (
	"fmt"
	"maps"

	"puppet-impact/internal/base/value"
)

// Choices are the ways that a probe took where an unknown decided, and the placeholders that it gave to unknowns
// in titles. Both are filed under origins, so they carry over to another revision.
type Choices struct {
	// decided holds the outcome of each test on an unknown, and the value of each unknown that a test has settled.
	decided      map[value.Digest]decision
	placeholders map[value.Digest]string
}

type decision struct {
	value    value.Value
	priority priority
}

// priority says how good the reason for a choice is.
type priority uint8

const (
	// noChoice is for a test that does not decide a branch, and so stays unknown.
	noChoice priority = iota
	runsMoreCode
	avoidsFailure
	reachesTarget
	alreadyFixed
)

// wish is the outcome that a probe would like a test to have.
type wish struct {
	outcome  bool
	priority priority
}

func (w wish) negated() wish { return wish{!w.outcome, w.priority} }

// fixed returns a copy in which no choice can be regretted. c may be nil.
func (c *Choices) fixed() Choices {
	fixed := Choices{decided: map[value.Digest]decision{}, placeholders: map[value.Digest]string{}}
	if c != nil {
		maps.Copy(fixed.placeholders, c.placeholders)
		for origin, d := range c.decided {
			fixed.decided[origin] = decision{d.value, alreadyFixed}
		}
	}
	return fixed
}

// chooser decides the tests of one probe, each always the same way.
//
// Say that the second line is the code to reach:
//
//	if $mode == 'a' { ... }
//	if $mode == 'b' { ... }
//
// The first test is made true, for no better reason than that more code then runs. That settles $mode as 'a', so
// the second is false. Its wish has the higher priority, so the chooser notes a regret: $mode should have been 'b'.
// The probe starts again with that fixed.
type chooser struct {
	made    Choices
	regrets map[value.Digest]decision
	forced  bool
}

func newChooser(fixed Choices) chooser {
	return chooser{made: Choices{maps.Clone(fixed.decided), maps.Clone(fixed.placeholders)}, regrets: map[value.Digest]decision{}}
}

// truthOf is the key of the decision whether an unknown counts as true.
func truthOf(unknown *value.Unknown) value.Digest { return value.DigestOf("is true", unknown) }

// decideTruth decides whether an unknown counts as true.
func (ch *chooser) decideTruth(unknown *value.Unknown, want wish) bool {
	ch.forced = true
	key := truthOf(unknown)
	earlier, isDecided := ch.made.decided[unknown.Origin]
	if !isDecided {
		earlier, isDecided = ch.made.decided[key]
	}
	if !isDecided {
		ch.made.decided[key] = decision{value.Bool(want.outcome), want.priority}
		return want.outcome
	}
	outcome := value.Truthy(earlier.value)
	if outcome != want.outcome {
		ch.regret(key, value.Bool(want.outcome), earlier, want)
	}
	return outcome
}

// decideEqual decides the test a == b, whose result is the unknown test. If one side is known and the test is
// made true, the other side has that value from then on.
func (ch *chooser) decideEqual(a, b value.Value, test *value.Unknown, want wish) bool {
	if b.Kind() == value.KindUnknown {
		a, b = b, a
	}
	subject, ok := a.(*value.Unknown)
	if !ok || value.HasUnknown(b) {
		return ch.decideTruth(test, want)
	}
	ch.forced = true
	if earlier, hasValue := ch.made.decided[subject.Origin]; hasValue {
		outcome := value.Equal(earlier.value, b)
		if want.outcome && !outcome {
			ch.regret(subject.Origin, b, earlier, want)
		} else if outcome && !want.outcome {
			ch.regret(truthOf(test), value.False, earlier, want)
		}
		return outcome
	}
	if truth, isDecided := ch.made.decided[truthOf(subject)]; isDecided && truth.value != value.Bool(value.Truthy(b)) {
		if want.outcome {
			ch.regret(subject.Origin, b, truth, want)
		}
		return false
	}
	outcome := ch.decideTruth(test, want)
	if outcome {
		ch.made.decided[subject.Origin] = decision{b, want.priority}
	}
	return outcome
}

// regret notes what should have been decided under a key, if the wish has a better reason than the earlier decision.
func (ch *chooser) regret(key value.Digest, better value.Value, earlier decision, want wish) {
	if want.priority > earlier.priority && want.priority > ch.regrets[key].priority {
		ch.regrets[key] = decision{better, want.priority}
	}
}

// placeholder returns a title with words in place of its unknown parts: "/srv/(unknown: $site)/a". Two titles get
// the same text exactly if their parts have the same origins.
func (ch *chooser) placeholder(title *value.Unknown) *value.String {
	var text value.Builder
	for _, part := range value.Interpolate(title).(*value.Unknown).Parts {
		hole, isHole := part.(*value.Unknown)
		if !isHole {
			text.Write(part)
			continue
		}
		if ch.made.placeholders[hole.Origin] == "" {
			ch.made.placeholders[hole.Origin] = ch.unusedPlaceholder(hole.Cause.What)
		}
		text.WriteText(ch.made.placeholders[hole.Origin])
	}
	return text.Value().(*value.String)
}

func (ch *chooser) unusedPlaceholder(what string) string {
	used := map[string]bool{}
	for _, words := range ch.made.placeholders {
		used[words] = true
	}
	words := "(unknown: " + what + ")"
	for n := 2; used[words]; n++ {
		words = fmt.Sprintf("(unknown %d: %s)", n, what)
	}
	return words
}
