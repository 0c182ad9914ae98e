package report

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/secret"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

// pageEntry is one card of the page.
type pageEntry struct {
	// ID stays the same for as long as all that the card shows does, so that a tick outlives a new report.
	ID string `json:"id"`
	// Withheld says that the card hides part of what changes. Its ID cannot tell whether that part is still the
	// same, for a hash of a secret could be guessed. So its tick holds only for one copy of the page.
	Withheld bool   `json:"withheld,omitzero"`
	Section  string `json:"section"`
	// Kind is what the reader can filter by. It is also the badge and its colour, unless Badge and Tone are set.
	Kind  string   `json:"kind"`
	Badge string   `json:"badge,omitzero"`
	Tone  string   `json:"tone,omitzero"`
	Title string   `json:"title"`
	Who   setIndex `json:"who"`
	// Places are the edits behind the entry, the main one first.
	Places  []pagePlace `json:"places,omitempty"`
	Remarks []string    `json:"remarks,omitempty"`
	Remedy  string      `json:"remedy,omitzero"`
	// BothSides says that a parameter without an old or a new value is shown as not set on that side.
	BothSides bool          `json:"both_sides,omitzero"`
	Variants  []pageVariant `json:"variants,omitempty"`
	Finding   *pageFinding  `json:"finding,omitzero"`
	// Within holds the IDs of the gained or lost classes that the entry is folded under.
	Within []string `json:"within,omitempty"`
}

type pagePlace struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitzero"`
	EndLine int    `json:"end_line,omitzero"`
	Key     string `json:"key,omitzero"`
}

type pageVariant struct {
	Who        setIndex          `json:"who"`
	Parameters []rules.Parameter `json:"parameters"`
	Ordering   []string          `json:"ordering,omitempty"`
	Slots      []pageSlot        `json:"slots,omitempty"`
}

type pageSlot struct {
	Mark   string          `json:"mark"`
	Values []pageSlotValue `json:"values"`
}

type pageSlotValue struct {
	Text string   `json:"text"`
	Who  setIndex `json:"who"`
}

type pageFinding struct {
	Rule     string       `json:"rule"`
	Excerpt  string       `json:"excerpt,omitzero"`
	Flow     []rules.Step `json:"flow,omitempty"`
	Related  []rules.Step `json:"related,omitempty"`
	Ordering []rules.Link `json:"ordering,omitempty"`
}

// entryID digests what a card shows and on whom, but not its lines: a tick survives an edit above its cause.
func entryID(entry pageEntry, names []string, more ...string) string {
	return rules.Fingerprint(entry.Kind, slices.Concat([]string{entry.Title}, entry.Remarks, names, more)...)
}

func causePlace(cause *rules.Cause) []pagePlace {
	if cause == nil {
		return nil
	}
	return []pagePlace{{File: cause.File, Line: cause.Line, Key: cause.Key}}
}

func (d *pageData) addFindings(r *rules.Report) {
	named := map[string]bool{}
	for _, f := range first(d, rules.ErrorsFirst(r.Findings), d.limits.entries) {
		named[f.Rule] = true
		entry := pageEntry{
			Section: "Findings", Kind: string(f.Severity), Title: d.clip(f.Message), Who: d.set(f.Nodes, f.Probes), Remedy: d.clip(f.Remedy),
			Withheld: strings.Contains(f.Message+f.Excerpt, secret.Mask),
			Finding:  &pageFinding{Rule: f.Rule, Excerpt: f.Excerpt, Flow: first(d, f.Flow, d.limits.items), Related: first(d, f.Related, d.limits.items)},
		}
		// Nobody could follow a larger drawing.
		const mostLinks = 100
		if len(f.Ordering) <= mostLinks {
			entry.Finding.Ordering = f.Ordering
		}
		if f.File != "" {
			entry.Places = []pagePlace{{File: f.File, Line: f.Line}}
		}
		entry.ID = entryID(entry, slices.Concat(f.Nodes, f.Probes), f.Fingerprint, f.Excerpt)
		d.Entries = append(d.Entries, entry)
	}
	for _, rule := range r.Rules {
		if named[rule.ID] {
			d.Rules[rule.ID] = rule
		}
	}
}

func (d *pageData) addPlan(plan *outline.Plan) {
	var entries, folded []pageEntry
	foldedIndexes := map[string]int{}
	for _, class := range plan.Classes {
		entry := pageEntry{Section: "Changes", Kind: "class", Title: class.Title(), Who: d.set(class.Nodes, class.Probes)}
		if contents := class.Contents(maxNodeGroups); contents != "" {
			entry.Remarks = []string{contents}
		}
		if len(class.With) > 0 {
			entry.Remarks = append(entry.Remarks, "classes: "+humanize.List(class.With, d.limits.items))
		}
		var parts []pageEntry
		var partIDs []string
		for _, change := range first(d, class.Changes, d.limits.entries) {
			part := d.change(change)
			parts = append(parts, part)
			partIDs = append(partIDs, part.ID)
			entry.Withheld = entry.Withheld || part.Withheld
			if entry.Places == nil {
				entry.Places = causePlace(change.Cause)
			}
		}
		entry.ID = entryID(entry, slices.Concat(class.Nodes, class.Probes), partIDs...)
		entries = append(entries, entry)
		for _, part := range parts {
			if _, known := foldedIndexes[part.ID]; !known {
				foldedIndexes[part.ID] = len(folded)
				folded = append(folded, part)
			}
			shared := &folded[foldedIndexes[part.ID]]
			shared.Within = append(shared.Within, entry.ID)
		}
	}
	for _, cause := range destroyersFirst(plan.Causes, d.limits.entries) {
		for _, change := range destroyersFirst(cause.Changes, d.limits.entries) {
			if len(entries) == d.limits.entries {
				d.capped = true
				break
			}
			entries = append(entries, d.change(change))
		}
		for _, move := range first(d, cause.Moves, d.limits.items) {
			entry := pageEntry{Section: "Changes", Kind: "order", Title: move.Summary(), Who: d.set(move.Nodes, move.Probes), Places: causePlace(move.Cause)}
			entry.ID = entryID(entry, slices.Concat(move.Nodes, move.Probes))
			entries = append(entries, entry)
		}
	}
	d.Entries = slices.Concat(d.Entries, entries, first(d, folded, d.limits.entries))
}

func (d *pageData) change(change outline.Change) pageEntry {
	entry := pageEntry{
		Section: "Changes", Kind: strings.ToLower(outline.Verb(change.Change)), Title: d.clip(change.Resource),
		Who: d.set(change.Nodes, change.Probes), Places: causePlace(change.Cause), BothSides: change.Action == rules.Modified,
		Withheld: strings.Contains(change.Resource, secret.Mask),
	}
	for _, cause := range first(d, change.OtherCauses, d.limits.items) {
		entry.Places = append(entry.Places, causePlace(&cause)...)
	}
	if change.Purges {
		// The totals count a purge with what is destroyed, so a click on that total must find it.
		entry.Badge = entry.Kind
		entry.Kind = "destroy"
		entry.Remarks = append(entry.Remarks, outline.PurgeNote)
	}
	if note := change.ModuleNote(); note != "" {
		entry.Remarks = append(entry.Remarks, note)
	}
	var identity []string
	for _, variant := range change.Variants {
		identity = append(identity, fmt.Sprint(variant))
		entry.Withheld = entry.Withheld || slices.ContainsFunc(variant.Parameters, withholds) ||
			strings.Contains(identity[len(identity)-1], secret.Mask) && len(variant.Slots) > 0
	}
	for _, variant := range first(d, change.Variants, d.limits.items) {
		entry.Variants = append(entry.Variants, d.variant(variant))
	}
	entry.ID = entryID(entry, slices.Concat(change.Nodes, change.Probes), identity...)
	return entry
}

// withholds reports whether a parameter hides part of what changes. A secret among its lines of context does not change.
func withholds(p rules.Parameter) bool {
	for line := range strings.Lines(p.Diff) {
		if line[0] != ' ' && strings.Contains(line, secret.Mask) {
			return true
		}
	}
	return p.Note != "" || strings.Contains(p.Old, secret.Mask) || strings.Contains(p.New, secret.Mask)
}

func (d *pageData) variant(variant outline.Variant) pageVariant {
	shown := pageVariant{
		Who: d.set(variant.Nodes, variant.Probes), Parameters: d.parameters(variant.Parameters), Ordering: first(d, variant.Ordering, d.limits.items),
	}
	for _, slot := range variant.Slots {
		values := pageSlot{Mark: slot.Mark}
		for _, value := range first(d, slot.Values, d.limits.items) {
			values.Values = append(values.Values, pageSlotValue{d.clip(value.Text), d.set(value.Nodes, value.Probes)})
		}
		shown.Slots = append(shown.Slots, values)
	}
	return shown
}

func (d *pageData) parameters(parameters []rules.Parameter) (shown []rules.Parameter) {
	for _, p := range first(d, parameters, d.limits.items) {
		if p.Diff == "" && showsOnlyNote(p) {
			shown = append(shown, rules.Parameter{Name: p.Name, Note: p.Note})
		} else {
			shown = append(shown, rules.Parameter{Name: p.Name, Note: p.Note, Old: d.clip(p.Old), New: d.clip(p.New), Diff: d.clip(p.Diff)})
		}
	}
	return shown
}

func (d *pageData) addInfrastructure(changes []rules.InfrastructureChange) {
	for _, change := range first(d, changes, d.limits.entries) {
		entry := pageEntry{
			Section: "OpenTofu", Kind: "infrastructure", Badge: change.Action, Tone: change.Level.String(), Title: change.Address,
			BothSides: change.Action != "create", Variants: []pageVariant{{Parameters: d.parameters(change.Parameters)}},
			Withheld: slices.ContainsFunc(change.Parameters, withholds),
		}
		entry.ID = entryID(entry, nil, fmt.Sprint(change))
		d.Entries = append(d.Entries, entry)
	}
}

// addEdits adds what the edits say by themselves, and the lines that no node exercises.
func (d *pageData) addEdits(r *rules.Impact, files []outline.File) {
	const section = "The edit"
	add := func(entry pageEntry, nodes []string, identity ...string) {
		entry.Who = d.set(nodes, nil)
		entry.ID = entryID(entry, nodes, append(identity, entry.Places[0].File)...)
		d.Entries = append(d.Entries, entry)
	}
	for _, change := range first(d, r.DataChanges, d.limits.entries) {
		p := rules.Parameter{Name: "value", Old: change.Old, New: change.New}
		if change.Diff != "" {
			p = rules.Parameter{Name: "value", Diff: change.Diff}
		} else if change.Old == change.New {
			p.Note = "changed " + secret.Mask
		}
		entry := pageEntry{
			Section: section, Kind: "data", Title: change.Key, Places: []pagePlace{{File: change.File, Line: change.Line}}, BothSides: true,
			Variants: []pageVariant{{Who: d.set(change.Nodes, nil), Parameters: d.parameters([]rules.Parameter{p})}}, Withheld: withholds(p),
		}
		if change.Sets != "" {
			entry.Remarks = []string{"sets " + change.Sets}
		}
		add(entry, change.Nodes, fmt.Sprint(p))
	}
	for _, change := range first(d, r.ModuleChanges, d.limits.entries) {
		add(pageEntry{Section: section, Kind: "module", Title: change.Summary(), Places: []pagePlace{{File: change.File, Line: change.Line}}}, nil)
	}
	for _, file := range files {
		if reach := file.Reach(usualLimits.items); reach != "" {
			// The card does not show the code, so it cannot tell whether that is the same in a later report.
			add(pageEntry{Section: section, Kind: "code", Title: reach, Places: []pagePlace{{File: file.Path, Line: file.Line}}, Withheld: true}, nil)
		}
	}
	for _, lines := range first(d, r.Unexercised, d.limits.entries) {
		title := "No node runs these lines, and no probe does"
		if lines.Probed {
			title = "No node runs these lines; only a probe does"
		}
		place := pagePlace{File: lines.File, Line: lines.Line, EndLine: lines.EndLine}
		add(pageEntry{Section: "Not exercised", Kind: "unexercised", Title: title, Places: []pagePlace{place}, Withheld: true}, nil, fmt.Sprint(place))
	}
}

func (d *pageData) addDoubts(doubts []rules.Doubt) {
	for _, doubt := range first(d, outline.Doubts(doubts, usualLimits.items), d.limits.entries) {
		entry := pageEntry{
			Section: "Uncertain", Kind: "uncertain", Title: d.clip(doubt.What), Remarks: []string{doubt.Why}, Remedy: doubt.Remedy, Who: d.set(doubt.Nodes, nil),
		}
		entry.ID = entryID(entry, doubt.Nodes)
		d.Entries = append(d.Entries, entry)
	}
	if subjects := outline.ProbeLimits(doubts); subjects != nil {
		entry := pageEntry{Section: "Uncertain", Kind: "uncertain", Title: "Probes skip what depends on " + humanize.List(subjects, usualLimits.items)}
		entry.ID = entryID(entry, nil)
		d.Entries = append(d.Entries, entry)
	}
}
