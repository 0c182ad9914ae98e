package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/change"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
)

const (
	// shownValues is how many different values a hover shows, and shownBytes how much of each.
	shownValues = 12
	shownBytes  = 400
	// reachPatience is how long a hover on a class waits for the fleet to be compiled.
	reachPatience = 2 * time.Second
)

// Hover shows the values of a key or a class parameter across the fleet, and the signature of anything else.
func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	st := stateOf(ctx)
	c, err := st.cursorAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	found := c.symbol()
	if found == nil || found.span.Start == found.span.End {
		return nil, nil
	}
	// A keystroke makes the answer useless.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(st.ctx, cancel)()

	var parts []string
	if parameter := c.parameter(found); parameter != nil {
		parts = append(parts, fenced("puppet", declaration(parameter.owner, parameter.owner.Param(parameter.name))))
	}
	switch {
	case found.key() != "" && !strings.Contains(found.key(), "*"):
		parts = append(parts, s.describeValues(ctx, st, found.key())...)
	case len(found.definitions) == 1 && syntax.SignatureOf(found.definitions[0].Node) != nil:
		parts = append(parts, fenced("puppet", signature(found.definitions[0])))
		if found.kind == index.Class {
			parts = append(parts, fenced("text", st.describeReach(ctx, found.name)))
		}
	}
	if len(parts) == 0 || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	contents := &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: strings.Join(parts, "\n\n")}
	return &protocol.Hover{Contents: contents, Range: new(c.textOf(c.file).rangeOf(found.span))}, nil
}

func (st *state) describeReach(ctx context.Context, class string) string {
	ctx, cancel := context.WithTimeout(ctx, reachPatience)
	defer cancel()
	found, err := st.fleet.reachOf(ctx, change.Includes(class))
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "the nodes that it reaches are still being counted"
	case err != nil:
		return "cannot tell which nodes it reaches: " + err.Error()
	}
	return found.details()
}

// describeValues looks a key up for each node, in the texts that are in the editor.
func (s *server) describeValues(ctx context.Context, st *state, key string) []string {
	nodes, err := st.fleet.nodes.wait(ctx)
	var v *view
	if err == nil {
		v, err = st.exact()
	}
	var answers *change.Answers
	if err == nil {
		answers, err = change.LookUp(ctx, v.side, nodes.Fleet, key, hierasim.Merge{}, s.workers())
	}
	if err != nil {
		return []string{fenced("text", "cannot look it up: "+err.Error())}
	}
	lines := valueLines(key, answers, nodes.Names())
	return []string{fmt.Sprintf("In Hiera, across %s:", nodes.count()), fenced("puppet", strings.Join(lines, "\n"))}
}

// valueLines gives each value below a comment with its file and its nodes, the most common first.
func valueLines(key string, answers *change.Answers, nodes []string) (lines []string) {
	comment := func(subject string, nodes []string) {
		lines = append(lines, "# "+humanize.LogLine(subject+": "+humanize.Nodes(nodes, namedNodes)))
	}
	isAnswered := map[string]bool{}
	slices.SortStableFunc(answers.Groups, func(a, b change.Answer) int { return len(b.Nodes) - len(a.Nodes) })
	for i, answer := range answers.Groups {
		if i < shownValues {
			comment(answer.Subject, answer.Nodes)
			lines = append(lines, humanize.Clip(value.Show(key, answer.Value), shownBytes))
		}
		for _, name := range answer.Nodes {
			isAnswered[name] = true
		}
	}
	if hidden := len(answers.Groups) - shownValues; hidden > 0 {
		lines = append(lines, fmt.Sprintf("# and %s; `%s lookup` lists all", humanize.Count(hidden, "more value"), programName))
	}
	for i, why := range slices.Sorted(maps.Keys(answers.Unsure)) {
		if i < shownValues {
			comment("uncertain, since "+humanize.Clip(why, shownBytes), answers.Unsure[why])
		}
		for _, name := range answers.Unsure[why] {
			isAnswered[name] = true
		}
	}
	if without := index.Filter(nodes, func(name string) bool { return !isAnswered[name] }); len(without) > 0 {
		comment("no value", without)
	}
	return lines
}

func signature(d *index.Definition) string {
	const shownParams = 30
	keyword := map[index.Kind]string{index.Class: "class", index.ResourceType: "define", index.Function: "function"}[d.Kind]
	if len(d.Params()) == 0 {
		return keyword + " " + d.Name
	}
	lines := []string{keyword + " " + d.Name + " ("}
	for _, param := range d.Params()[:min(len(d.Params()), shownParams)] {
		lines = append(lines, "  "+declaration(d, param)+",")
	}
	if hidden := len(d.Params()) - shownParams; hidden > 0 {
		lines = append(lines, "  # and "+humanize.Count(hidden, "more parameter"))
	}
	return strings.Join(append(lines, ")"), "\n")
}

// declaration returns a parameter as it is declared. Its default is shown as a value, which can be masked, and never
// as source text.
func declaration(d *index.Definition, param *syntax.Param) string {
	declared := "$" + param.Name
	if param.Type != nil {
		declared = strings.Join(strings.Fields(d.Source.Source(param.Type)), " ") + " " + declared
	}
	if _, isUndef := param.Default.(*syntax.Undef); isUndef {
		return declared + " = undef"
	}
	switch constant := analyzers.Constant(param.Default); {
	case constant != nil:
		return declared + " = " + humanize.Clip(value.Show(param.Name, constant), shownBytes)
	case param.Default != nil:
		return declared + " = …"
	}
	return declared
}

// fenced returns a Markdown code block that its content cannot close, so that nothing from the repo becomes a link or an image.
func fenced(language, content string) string {
	fence := "```"
	for strings.Contains(content, fence) {
		fence += "`"
	}
	return fence + language + "\n" + content + "\n" + fence
}
