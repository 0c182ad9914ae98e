// Package realpuppet lets real Puppet stand in for this program's compiler.
package realpuppet

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/internal/base/parallel"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/inventory"
)

// Engine is Puppet with one revision of the code. It is safe for concurrent use.
type Engine interface {
	// Compile returns a Result with only Catalog or Err. An error means that Puppet gave no answer.
	Compile(ctx context.Context, node *inventory.Node) (*compiler.Result, error)
	// Collects reports whether it sees the resources that other nodes export.
	Collects() bool
	// String names it for people.
	String() string
	Close() error
}

// Beside has Puppet compile a node that the native compiler did too. Puppet tracks no secrets, so
// those that the native compile found are masked in its result.
func Beside(ctx context.Context, puppet Engine, node *inventory.Node, native ...*compiler.Result) (*compiler.Result, error) {
	result, err := puppet.Compile(ctx, node)
	if err != nil || result == nil {
		return nil, err
	}
	var secrets []string
	for _, known := range native {
		if known.Catalog != nil {
			secrets = append(secrets, known.Catalog.Secrets()...)
		}
	}
	if result.Err != nil {
		result.Err.Message = value.Display(value.MarkOccurrences(value.Str(result.Err.Message), secrets))
	} else {
		catjson.Hide(result.Catalog, secrets)
	}
	return result, nil
}

// Both is Beside for the two sides of a comparison at once.
func Both(ctx context.Context, old, current Engine, oldNode, node *inventory.Node, native ...*compiler.Result) (was, is *compiler.Result, _ error) {
	err := parallel.All(ctx, func(ctx context.Context) (err error) {
		was, err = Beside(ctx, old, oldNode, native...)
		return err
	}, func(ctx context.Context) (err error) {
		is, err = Beside(ctx, current, node, native...)
		return err
	})
	return was, is, err
}

// AgentFacts returns a node's facts with those that an agent adds, where they are absent.
func AgentFacts(node *inventory.Node, version value.Value) *value.Hash {
	return value.NewHash(
		value.Entry{Key: value.Str("clientcert"), Value: value.Str(node.Name)},
		value.Entry{Key: value.Str("clientversion"), Value: version},
		value.Entry{Key: value.Str("clientnoop"), Value: value.False},
	).Merge(node.Facts)
}

var (
	placePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(` ?\(file: ([^,()]+), line: (\d+)(?:, column: (\d+))?\)`)
	})
	quotedPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|"[^"]*"`) })
)

// Failure returns the Result for one of Puppet's messages. Paths become relative to the folder of the
// environment, and the node's name goes, so that one problem reads the same on all nodes.
func Failure(message, node, environment string) *compiler.Result {
	inEnvironment := regexp.MustCompile(`[^\s'"(]*/environments/` + regexp.QuoteMeta(environment) + `/`)
	message = inEnvironment.ReplaceAllString(strings.ReplaceAll(message, " on node "+node, ""), "")
	failure := &compiler.Error{Code: compiler.Evaluation}
	if all := placePattern().FindAllStringSubmatch(message, -1); all != nil {
		place := all[len(all)-1]
		line, _ := strconv.Atoi(place[2])
		column, _ := strconv.Atoi(place[3])
		failure.Pos = &catalog.Pos{File: place[1], Line: max(1, line), Column: max(1, column)}
		message = strings.Replace(message, place[0], "", 1)
	}
	failure.Message = maskQuoted(strings.TrimSpace(message))
	return &compiler.Result{Err: failure}
}

// maskQuoted hides the values that a message quotes after it has named a secret, as a type mismatch does.
func maskQuoted(message string) string {
	named := false
	return quotedPattern().ReplaceAllStringFunc(message, func(quoted string) string {
		if named {
			return value.Mask
		}
		named = slices.ContainsFunc(strings.Fields(strings.Trim(quoted, `'"`)), value.SecretName)
		return quoted
	})
}
