package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/inventory"
)

// Override sets one fact.
type Override struct {
	keys  []string
	text  string
	typed value.Value
}

// ParseOverride reads NAME=VALUE. NAME is a fact, a dotted path into one, or trusted.extensions.NAME.
// VALUE is a string where it replaces a string, and otherwise YAML.
func ParseOverride(assignment string) (Override, error) {
	name, given, ok := strings.Cut(assignment, "=")
	o := Override{keys: strings.Split(name, "."), text: given, typed: value.Str(given)}
	switch {
	case !ok || slices.Contains(o.keys, ""):
		return o, errors.New("write NAME=VALUE, such as os.release.major=12")
	case o.keys[0] == "trusted" && (len(o.keys) != 3 || o.keys[1] != "extensions"):
		return o, errors.New("of the trusted facts, only trusted.extensions.NAME can be set")
	}
	if document, err := datafile.ParseYAML(name, given, factOptions); err == nil && document.Value != value.Undef {
		o.typed = document.Value
	}
	return o, nil
}

// AsText returns the override with a value that is a string, whatever it looks like.
func (o Override) AsText() Override {
	o.typed = value.Str(o.text)
	return o
}

// ApplyOverrides returns the node with facts overridden.
func ApplyOverrides(n *inventory.Node, overrides []Override) *inventory.Node {
	changed := *n
	for _, o := range overrides {
		if o.keys[0] == "trusted" {
			changed.Extensions = changed.Extensions.Merge(single(o.keys[2], value.Str(o.text)))
		} else {
			changed.Facts = hash(o.put(changed.Facts, o.keys))
		}
	}
	return &changed
}

func (o Override) put(old value.Value, keys []string) value.Value {
	if len(keys) > 0 {
		return cmp.Or(hash(old), value.EmptyHash).Merge(single(keys[0], o.put(field(old, keys[0]), keys[1:])))
	}
	if _, wasString := old.(*value.String); wasString {
		return value.Str(o.text)
	}
	return o.typed
}

func single(key string, v value.Value) *value.Hash {
	if value.SecretName(key) {
		v = value.MarkNamed(v)
	}
	return value.NewHash(value.Entry{Key: value.Str(key), Value: v})
}

// Overridden returns the nodes of source with facts overridden.
func Overridden(source Source, overrides []Override) Source {
	key := ""
	for _, o := range overrides {
		key += fmt.Sprintf("%q%q", o.keys, o.text)
	}
	return Adjusted(source, key, func(node *inventory.Node) *inventory.Node { return ApplyOverrides(node, overrides) })
}

type adjusted struct {
	Source
	key    string
	adjust func(*inventory.Node) *inventory.Node
}

// Adjusted returns the nodes of source as a function changes them. key stands for all that the function
// depends on, and becomes part of each identity.
func Adjusted(source Source, key string, adjust func(*inventory.Node) *inventory.Node) Source {
	return adjusted{source, key, adjust}
}

func (s adjusted) Load(ctx context.Context, name string) (*inventory.Node, error) {
	node, err := s.Source.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.adjust(node), nil
}

func (s adjusted) Identity(ctx context.Context, name string) string {
	identity := s.Source.Identity(ctx, name)
	if identity == "" {
		return ""
	}
	return digest([]byte(identity + s.key))
}
