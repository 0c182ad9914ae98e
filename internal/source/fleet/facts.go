package fleet

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"path"
	"strings"

	"github.com/zeebo/xxh3"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/inventory"
)

const factsRemedy = "save the output of `puppet facts show` on the node"

var factOptions = datafile.Options{MarkSecrets: true, RubyObjects: true}

// decode reads YAML or JSON, also in the UTF-16 that PowerShell's > writes.
func decode(file string, data []byte) (value.Value, error) {
	content, err := datafile.Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	extension := strings.ToLower(path.Ext(file))
	start := strings.TrimSpace(content)
	looksLikeJSON := strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")
	if extension == ".json" || !isFactsFile(file) && looksLikeJSON {
		return datafile.DecodeJSON(file, content, factOptions)
	}
	document, err := datafile.ParseYAML(file, content, factOptions)
	if err != nil {
		return nil, err
	}
	return document.Value, nil
}

func decodeFacts(file string, data []byte) (value.Value, error) {
	document, err := decode(file, data)
	if err != nil {
		return nil, fmt.Errorf("%w; mend the file, or %s", err, factsRemedy)
	}
	return document, nil
}

// parseNodes returns the nodes in a document of any of the forms in which Puppet's tools write facts.
// A node that the document does not name has no Name.
func parseNodes(file string, document value.Value) ([]*inventory.Node, error) {
	records := []value.Value{document}
	if list, ok := document.(*value.Array); ok {
		records = groupRows(list.Items)
	}
	nodes := make([]*inventory.Node, len(records))
	for i, record := range records {
		nodes[i] = parseNode(record)
		if nodes[i] == nil {
			return nil, fmt.Errorf("%s holds no facts; %s", file, factsRemedy)
		}
	}
	return nodes, nil
}

// groupRows turns the rows of PuppetDB's facts endpoint, each one fact, into a record for each node.
func groupRows(rows []value.Value) []value.Value {
	var names []string
	facts := map[string][]value.Value{}
	for _, row := range rows {
		name := text(field(row, "certname"))
		if name == "" || field(row, "value") == nil {
			return rows
		}
		if facts[name] == nil {
			names = append(names, name)
		}
		facts[name] = append(facts[name], row)
	}
	records := make([]value.Value, len(names))
	for i, name := range names {
		records[i] = value.NewHash(value.Entry{Key: value.Str("certname"), Value: value.Str(name)},
			value.Entry{Key: value.Str("values"), Value: fromRows(facts[name])})
	}
	return records
}

func fromRows(rows []value.Value) *value.Hash {
	facts := value.NewHashBuilder(len(rows))
	for _, row := range rows {
		name := text(field(row, "name"))
		fact := cmp.Or[value.Value](field(row, "value"), value.Undef)
		if value.SecretName(name) {
			fact = value.MarkNamed(fact)
		}
		facts.Set(value.Str(name), fact)
	}
	return facts.Hash()
}

// parseNode returns nil for a record without facts.
func parseNode(record value.Value) *inventory.Node {
	name := cmp.Or(text(field(record, "certname")), text(field(record, "name")))
	facts := hash(record)
	rows, isFactset := field(record, "facts", "data").(*value.Array)
	switch {
	case hash(field(record, "values")) != nil: // puppet facts find, the fact cache, puppet db export, onceover
		facts = hash(field(record, "values"))
	case name != "" && isFactset: // PuppetDB's factsets
		facts = fromRows(rows.Items)
	case name != "" && hash(field(record, "facts", "values")) != nil: // the server's node cache
		facts = hash(field(record, "facts", "values"))
	case name != "" && hash(field(record, "facts")) != nil: // PuppetDB's inventory
		facts = hash(field(record, "facts"))
	default: // puppet facts show, facter
		name = ""
	}
	if facts == nil || facts.Len() == 0 && name == "" {
		return nil
	}
	node := NewNode(name, facts)
	// The inventory keeps trusted beside the facts, and so does onceover, with only the extensions in it.
	if outer := hash(field(record, "trusted")); outer != nil && facts.Field("trusted") == nil {
		node.Extensions = cmp.Or(hash(outer.Field("extensions")), outer)
	}
	return node
}

// NewNode returns a node from facts as PuppetDB holds them, where "trusted" has the certificate's extensions.
func NewNode(name string, facts *value.Hash) *inventory.Node {
	return &inventory.Node{
		Name:       name,
		Facts:      hash(sanitize(facts.WithoutFields(func(key string) bool { return key == "trusted" }))),
		Extensions: cmp.Or(hash(field(facts, "trusted", "extensions")), value.EmptyHash),
	}
}

// sanitize turns null into the empty string at any depth, as the server does with facts.
func sanitize(v value.Value) value.Value {
	hasNull := false
	value.Leaves(v, func(leaf value.Value) { hasNull = hasNull || leaf == value.Undef })
	if !hasNull {
		return v
	}
	switch v := v.(type) {
	case *value.Hash:
		clean := value.NewHashBuilder(v.Len())
		for _, entry := range v.Entries {
			clean.Set(sanitize(entry.Key), sanitize(entry.Value))
		}
		return clean.Hash()
	case *value.Array:
		clean := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			clean[i] = sanitize(item)
		}
		return value.NewArray(clean...)
	}
	return value.Empty
}

// field returns the value at a path of keys, or nil.
func field(v value.Value, keys ...string) value.Value {
	for _, key := range keys {
		h := hash(v)
		if h == nil {
			return nil
		}
		v = h.Field(key)
	}
	return v
}

func hash(v value.Value) *value.Hash {
	h, _ := v.(*value.Hash)
	return h
}

func text(v value.Value) string {
	if s, ok := v.(*value.String); ok {
		return s.Text
	}
	return ""
}

func digest(data []byte) string {
	sum := xxh3.Hash128(data).Bytes()
	return hex.EncodeToString(sum[:])
}
