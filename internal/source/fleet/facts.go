package fleet

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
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
		return nil, fmt.Errorf("%w; fix the file, or %s", err, factsRemedy)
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
		if what := otherDocument(nodes[i].Facts); what != "" {
			return nil, fmt.Errorf("%s holds %s, not facts; %s", file, what, factsRemedy)
		}
	}
	return nodes, nil
}

// otherDocuments are what gets saved in place of facts by mistake, each with keys that give it away.
var otherDocuments = []struct{ what, keys string }{
	{"an error reply", "error errors error_message message msg detail issue_kind status_code statusCode"},
	{"a catalog or a report", "resources edges catalog_uuid resource_statuses"},
	{"an ENC's answer", "classes parameters"},
	{"PuppetDB's record of a node", "deactivated facts_timestamp catalog_timestamp"},
	{"a wrapper of an unknown form", "facts values results items result data"},
}

// otherDocument says what a document is if it is plainly not facts, or returns "".
func otherDocument(facts *value.Hash) string {
	if hasFactsOfFacter(facts) {
		return ""
	}
	for _, other := range otherDocuments {
		if slices.ContainsFunc(strings.Fields(other.keys), func(key string) bool { return facts.Field(key) != nil }) {
			return other.what
		}
	}
	return ""
}

// hasFactsOfFacter reports whether there is a fact that Facter itself reports. The names that an error
// reply may have too do not count.
func hasFactsOfFacter(facts *value.Hash) bool {
	return slices.ContainsFunc(facts.Entries, func(entry value.Entry) bool {
		name := text(entry.Key)
		return (inventory.IsCoreFact(name) || inventory.IsLegacyFact(name)) && !slices.Contains([]string{"path", "id", "uuid"}, name)
	})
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

// parseNode returns nil for a record without facts. The node's Name is the certname that the record states.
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
	if facts == nil || facts.Len() == 0 {
		return nil
	}
	// The inventory keeps trusted beside the facts, and so does onceover.
	trusted := cmp.Or(hash(facts.Field("trusted")), hash(field(record, "trusted")), value.EmptyHash)
	if name == "localhost" {
		// Saved fact sets often have this in place of a certname.
		name = ""
	}
	node := NewNode(cmp.Or(text(trusted.Field("certname")), text(field(record, "certname")), text(facts.Field("clientcert")), name), facts)
	extensions := hash(trusted.Field("extensions"))
	isOnceover := trusted == hash(field(record, "trusted")) && field(record, "values") != nil && trusted.Field("certname") == nil
	if extensions == nil && isOnceover {
		// onceover lists the extensions themselves under trusted.
		extensions = trusted
	}
	node.Extensions = cmp.Or(extensions, value.EmptyHash)
	node.ExtensionsUnknown = extensions == nil
	node.External = cmp.Or(hash(trusted.Field("external")), hash(field(record, "trusted_external")))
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
