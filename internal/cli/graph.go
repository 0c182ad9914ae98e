package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/output/drawing"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
)

// graphCmd is one run of the graph command.
type graphCmd struct {
	*command
	revision project.Revision
	// language is "" unless --format is given, since the default depends on the question.
	language string
	depth    int
}

func (c *command) graphCommand() *cobra.Command {
	run := &graphCmd{command: c}
	cmd := &cobra.Command{
		Use:   "graph NODE [RESOURCE [RESOURCE]]",
		Short: "Draw the order in which the agent applies a node's resources, or explain it",
		Long: `Draws the agent's graph of a node, automatic relationships included.

With one resource it draws the part around that. With two it says which is applied first and why, and
whether one refreshes the other.`,
		Example: `  puppet-impact graph --facts facts web01.example.com | dot -Tsvg > web01.svg
  puppet-impact graph --facts facts web01.example.com 'Service[nginx]' --format mermaid
  puppet-impact graph --facts facts web01.example.com 'Package[nginx]' 'Service[nginx]'`,
		Args: cobra.RangeArgs(1, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case !slices.Contains([]string{"", "dot", "mermaid", "text"}, run.language):
				return fmt.Errorf("graph has no format %q; use dot, mermaid or text", run.language)
			case run.language == "text" && len(args) < 3:
				return errors.New("--format text explains the order of two resources, so name both")
			case run.depth < 1:
				return errors.New("--depth must be at least 1")
			}
			return c.inWorkspace(run.revision, func(w *project.Workspace) error { return run.run(cmd.Context(), w, args[0], args[1:]) })
		},
	}
	addRevisionFlags(cmd.Flags(), &run.revision)
	cmd.Flags().StringVar(&run.language, "format", "", "write `FORMAT`: dot, mermaid or text (default dot, and text for two resources)")
	cmd.Flags().IntVar(&run.depth, "depth", 1, "around a resource, go `N` resources each way")
	return cmd
}

func (r *graphCmd) run(ctx context.Context, w *project.Workspace, node string, refs []string) error {
	g, err := r.build(ctx, w, node)
	if err != nil {
		return err
	}
	vertices := make([]graph.Vertex, len(refs))
	for i, ref := range refs {
		vertices[i], err = findResource(g, ref)
		if err != nil {
			return err
		}
	}
	for _, cycle := range g.Cycles() {
		r.tell("the agent applies nothing, because of a cycle: %s", g.Spell(cycle))
	}
	text, err := r.answer(g, vertices)
	if err != nil {
		return err
	}
	return r.write(ctx, publicFile, func(out io.Writer) error {
		_, err := io.WriteString(out, printable(text))
		return err
	})
}

// selectOne returns the fleet and the full name of one of its nodes.
func selectOne(ctx context.Context, w *project.Workspace, name string) (*fleet.Fleet, string, error) {
	nodes, err := w.Fleet(ctx)
	if err != nil {
		return nil, "", err
	}
	names, err := nodes.Select([]string{name})
	if err != nil {
		return nil, "", err
	}
	if len(names) != 1 {
		return nil, "", fmt.Errorf("%s stands for %s; name one", name, humanize.Count(len(names), "node"))
	}
	return nodes, names[0], nil
}

func (r *graphCmd) build(ctx context.Context, w *project.Workspace, name string) (*graph.Graph, error) {
	nodes, name, err := selectOne(ctx, w, name)
	if err != nil {
		return nil, err
	}
	b, err := build.At(w.Head).Named(ctx, nodes, name)
	if err != nil {
		return nil, err
	}
	if b.Err != nil {
		r.tell("%s: %v", name, b.Err)
		return nil, errFailed
	}
	for _, note := range slices.Concat(w.Notes, nodes.Notes, describeGaps(b)) {
		r.tell("%s", note)
	}
	return b.Graph(), nil
}

func (r *graphCmd) answer(g *graph.Graph, vertices []graph.Vertex) (string, error) {
	var picture *drawing.Drawing
	switch len(vertices) {
	case 0:
		picture = drawing.Whole(g)
	case 1:
		picture = drawing.Around(g, vertices[0], r.depth)
	default:
		if vertices[0] == vertices[1] {
			return "", errors.New("both references name the same resource")
		}
		order := g.OrderOf(vertices[0], vertices[1])
		if r.language == "" || r.language == "text" {
			return g.ExplainOrder(order), nil
		}
		if order.Chain == nil {
			return "", errors.New("there is nothing to draw: " + strings.TrimSpace(g.ExplainOrder(order)))
		}
		picture = drawing.Along(g, order.Chain)
	}
	if r.language == "mermaid" {
		return picture.Mermaid(), nil
	}
	return picture.DOT(), nil
}

// findResource takes a reference as a catalog or as a manifest spells it, and a concat target as its File.
func findResource(g *graph.Graph, ref string) (graph.Vertex, error) {
	unquoted := strings.NewReplacer(`['`, "[", `']`, "]", `["`, "[", `"]`, "]").Replace(ref)
	for _, spelling := range []string{ref, unquoted} {
		typeName, title, ok := catalog.SplitRef(spelling)
		if !ok {
			return graph.None, fmt.Errorf("%s is not a reference; write one such as 'File[/etc/motd]'", ref)
		}
		v := g.Lookup(typeName, title)
		if v == graph.None && typeName == "File" {
			v = g.Lookup(catalog.ConcatFile, title)
		}
		if v != graph.None {
			return v, nil
		}
	}
	var refs []string
	for _, resource := range g.Catalog.Resources {
		refs = append(refs, resource.ShownRef())
	}
	if likely := humanize.Closest(unquoted, slices.Values(refs)); likely != "" {
		return graph.None, fmt.Errorf("%s has no %s; did you mean %s?", g.Catalog.Node, ref, likely)
	}
	return graph.None, fmt.Errorf("%s has no %s", g.Catalog.Node, ref)
}
