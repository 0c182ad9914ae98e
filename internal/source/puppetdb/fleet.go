package puppetdb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/source/snapshot"
)

// nodesPerRequest keeps a reply with facts to some megabytes.
const nodesPerRequest = 200

// Narrowing picks some of an environment's nodes: those that meet all of it.
type Narrowing struct {
	// Facts hold NAME=VALUE, where NAME can be a dotted path. A bare word is a class.
	Facts []string
	// Classes must be in the node's stored catalog.
	Classes []string
	// PQL is a query whose rows have a certname.
	PQL string
	// Nodes are certnames, which may also be of another environment.
	Nodes []string
}

// Any reports whether nodes can be left out.
func (n Narrowing) Any() bool { return len(n.Facts)+len(n.Classes)+len(n.PQL)+len(n.Nodes) > 0 }

type nodeRow struct {
	Certname           string `json:"certname"`
	CatalogEnvironment string `json:"catalog_environment"`
	FactsEnvironment   string `json:"facts_environment"`
}

// Take reads the active nodes of an environment, or of any if that is "". It finds at least one.
// The notes say which nodes it had to leave out.
func (c *Client) Take(ctx context.Context, environment string, narrowing Narrowing) (_ *snapshot.Snapshot, notes []string, err error) {
	s := &snapshot.Snapshot{Manifest: snapshot.Manifest{
		Taken: time.Now().UTC().Truncate(time.Second), Source: c.String(), Environment: environment,
	}}
	names, err := c.choose(ctx, environment, narrowing)
	if err != nil {
		return nil, nil, err
	}
	facts, err := c.facts(ctx, names.withFacts)
	if err != nil {
		return nil, nil, err
	}
	s.Exports, err = c.exports(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.Nodes = names.withFacts
	s.OtherEnvironments = &names.otherEnvironments
	s.Whole = !narrowing.Any() && len(names.factless) == 0
	s.Facts = func(node string) ([]byte, error) { return facts[node], nil }
	if len(names.factless) > 0 {
		notes = append(notes, fmt.Sprintf("%s has no facts of %s, so the other nodes are not the whole fleet", c, humanize.Nodes(names.factless, 3)))
	}
	return s, notes, nil
}

// choice is the nodes that a search finds.
type choice struct {
	withFacts, factless []string
	// otherEnvironments says that some active node is not in the environment that was asked for.
	otherEnvironments bool
}

func (c *Client) choose(ctx context.Context, environment string, narrowing Narrowing) (chosen choice, _ error) {
	nodes, err := c.nodes(ctx, "nodes", extract(active, "certname", "catalog_environment", "facts_environment"))
	if err != nil {
		return chosen, err
	}
	environments := map[string]bool{}
	for _, node := range nodes {
		environments[cmp.Or(node.CatalogEnvironment, node.FactsEnvironment)] = true
		if environment != "" && cmp.Or(node.CatalogEnvironment, node.FactsEnvironment, environment) != environment {
			chosen.otherEnvironments = true
		}
	}
	if len(narrowing.Nodes) > 0 {
		if nodes, err = c.named(nodes, narrowing.Nodes); err != nil {
			return chosen, err
		}
	} else if environment != "" {
		maps.DeleteFunc(nodes, func(_ string, node nodeRow) bool {
			return node.CatalogEnvironment != environment && node.FactsEnvironment != environment
		})
	}
	if len(nodes) == 0 {
		return chosen, fmt.Errorf("%s has no active node in the environment %s; name one that it has: %s",
			c, environment, cmp.Or(humanize.List(slices.Sorted(maps.Keys(environments)), 10), "none"))
	}
	if err := c.narrow(ctx, nodes, narrowing); err != nil {
		return chosen, err
	}
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		if nodes[name].FactsEnvironment == "" {
			chosen.factless = append(chosen.factless, name)
		} else {
			chosen.withFacts = append(chosen.withFacts, name)
		}
	}
	if len(chosen.withFacts) == 0 {
		return chosen, fmt.Errorf("%s has no active node with facts that fits the search; widen it", c)
	}
	return chosen, nil
}

func (c *Client) named(nodes map[string]nodeRow, names []string) (map[string]nodeRow, error) {
	found := make(map[string]nodeRow, len(names))
	for _, name := range names {
		node, ok := nodes[strings.TrimSpace(name)]
		if !ok {
			return nil, fmt.Errorf("%s has no active node %q; correct the list of nodes", c, name)
		}
		found[node.Certname] = node
	}
	return found, nil
}

func (c *Client) narrow(ctx context.Context, nodes map[string]nodeRow, narrowing Narrowing) error {
	keep := func(found map[string]nodeRow, err error) error {
		maps.DeleteFunc(nodes, func(name string, _ nodeRow) bool { return found[name].Certname == "" })
		return err
	}
	for _, term := range slices.Concat(narrowing.Facts, narrowing.Classes) {
		entity, filter := search(strings.TrimSpace(term))
		if err := keep(c.nodes(ctx, entity, extract(filter, "certname"))); err != nil {
			return err
		}
	}
	if narrowing.PQL == "" {
		return nil
	}
	rows, _, err := c.post(ctx, "", request{Query: encode(value.Str(narrowing.PQL))})
	if err != nil {
		return err
	}
	found, ok := byCertname(rows)
	if !ok {
		return fmt.Errorf("the rows of --pql have no certname; write a query such as %s", `inventory[certname] { facts.os.family = "Debian" }`)
	}
	return keep(found, nil)
}

// search matches a fact's value as text and, since a command line has no types, as what it spells.
func search(term string) (entity string, filter value.Value) {
	name, wanted, isFact := strings.Cut(term, "=")
	if !isFact {
		title := names.Capitalize(names.Relative(term))
		return "resources", form("and", is("type", value.Str("Class")), is("title", value.Str(title)))
	}
	values := []value.Value{is("value", value.Str(wanted))}
	if number, err := strconv.ParseInt(wanted, 10, 64); err == nil {
		values = append(values, is("value", value.Int(number)))
	} else if wanted == "true" || wanted == "false" {
		values = append(values, is("value", value.Bool(wanted == "true")))
	}
	return "fact-contents", form("and", is("path", value.Strings(strings.Split(name, "."))), form("or", values...))
}

func (c *Client) nodes(ctx context.Context, entity string, query value.Value) (map[string]nodeRow, error) {
	rows, err := c.list(ctx, entity, query, "certname")
	if err != nil {
		return nil, err
	}
	nodes, ok := byCertname(rows)
	if !ok {
		return nil, c.malformed(entity)
	}
	return nodes, nil
}

func byCertname(rows []jsontext.Value) (map[string]nodeRow, bool) {
	nodes := make(map[string]nodeRow, len(rows))
	for _, row := range rows {
		var node nodeRow
		if json.Unmarshal(row, &node) != nil || node.Certname == "" {
			return nil, false
		}
		nodes[node.Certname] = node
	}
	return nodes, true
}

// facts keeps each node's row as text, which is a fraction of the size of its values.
func (c *Client) facts(ctx context.Context, names []string) (map[string][]byte, error) {
	facts := make(map[string][]byte, len(names))
	for batch := range slices.Chunk(names, nodesPerRequest) {
		rows, _, err := c.post(ctx, "inventory", request{Query: encode(extract(among(batch), "certname", "facts"))})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			var node nodeRow
			if json.Unmarshal(row, &node) != nil {
				return nil, c.malformed("facts")
			}
			facts[node.Certname] = row
		}
		if i := slices.IndexFunc(batch, func(name string) bool { return facts[name] == nil }); i >= 0 {
			return nil, fmt.Errorf("%s: it lists the node %s, but did not return its facts; try again", c, batch[i])
		}
	}
	return facts, nil
}

// exports are those of all environments, as a collector finds them.
func (c *Client) exports(ctx context.Context) ([]byte, error) {
	query := extract(is("exported", value.True), "certname", "type", "title", "tags", "parameters")
	rows, err := c.list(ctx, "resources", query, "certname", "type", "title")
	if err != nil {
		return nil, err
	}
	return json.Marshal(rows)
}
