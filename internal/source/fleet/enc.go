package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/inventory"
)

const encTimeout = time.Minute

// ENC returns a node classifier's YAML for a node, and a name for that text in messages.
type ENC func(ctx context.Context, node string) (answer []byte, label string, err error)

// CommandENC runs a command in dir with the certname as its last argument. As on a server, the command
// is split at spaces and no shell sees it.
func CommandENC(command, dir string) ENC { return ProgramENC(command, strings.Fields(command), dir) }

// ProgramENC is CommandENC for a command that has been split into words. Messages show command.
func ProgramENC(command string, words []string, dir string) ENC {
	return func(ctx context.Context, node string) ([]byte, string, error) {
		line := command + " " + node
		if len(words) == 0 || strings.HasPrefix(node, "-") {
			return nil, "", fmt.Errorf("%q is not a command followed by a certname; check --enc and the node's name", line)
		}
		ctx, cancel := context.WithTimeoutCause(ctx, encTimeout, fmt.Errorf("no answer in %s", encTimeout))
		defer cancel()
		run := exec.CommandContext(ctx, words[0], words[1:]...)
		run.Args = append(run.Args, node)
		run.Dir = dir
		run.WaitDelay = time.Second
		cancelWithChildren(run)
		answer, err := run.Output()
		if err == nil {
			return answer, "the output of `" + line + "`", nil
		}
		// What the command printed is left out, since it may hold a secret.
		failure := fmt.Errorf("the ENC failed (%w); run `%s` to see why", cmp.Or(context.Cause(ctx), err), line)
		if _, exited := errors.AsType[*exec.ExitError](err); exited && ctx.Err() == nil {
			// A status other than 0 is how an ENC says that it does not know a node.
			return nil, "", noNodeError{failure}
		}
		return nil, "", failure
	}
}

// FolderENC answers from CERTNAME.yaml at the top of a file system, or else from default.yaml.
func FolderENC(system fs.FS, label string) (ENC, error) {
	files, err := filesByNode(system, label)
	return func(_ context.Context, node string) ([]byte, string, error) {
		host, _, _ := strings.Cut(node, ".")
		if files[node] == "" && files[host] != "" {
			// To fall back on default.yaml would give the node the wrong classes.
			return nil, "", fmt.Errorf("%s is not named after the certname; rename it to %s.yaml", path.Join(label, files[host]), node)
		}
		file := cmp.Or(files[node], files["default"])
		if file == "" {
			return nil, "", noNodeError{fmt.Errorf("%s has no answer for %s; save the ENC's output as %[2]s.yaml there, or add a default.yaml", label, node)}
		}
		answer, err := fs.ReadFile(system, file)
		return answer, path.Join(label, file), err
	}, err
}

// AllowingNewNodes returns the ENC of the base of a change, which may add nodes. One that enc does not know
// gets no classes, as nothing is applied to it yet. If enc knows none of the nodes, it is taken to be
// failing, and its error stands.
func AllowingNewNodes(enc ENC, nodes []string) ENC {
	var once sync.Once
	var works bool
	return func(ctx context.Context, node string) ([]byte, string, error) {
		answer, label, err := enc(ctx, node)
		if !errors.Is(err, ErrNoNode) {
			return answer, label, err
		}
		once.Do(func() {
			works = slices.ContainsFunc(nodes, func(other string) bool {
				_, _, err := enc(ctx, other)
				return err == nil
			})
		})
		if !works {
			return nil, "", fmt.Errorf("at the base of the change, %w", err)
		}
		return []byte("{}"), "no answer", nil
	}
}

type classified struct {
	Source
	enc ENC
	// answers keeps each reply, so that a node is the same however often it is loaded.
	answers sync.Map
}

type answer struct {
	once  sync.Once
	data  []byte
	label string
	err   error
}

// Classified returns the nodes of source as an ENC classifies them. The ENC is asked once for each.
func Classified(source Source, enc ENC) Source { return &classified{Source: source, enc: enc} }

func (c *classified) ask(ctx context.Context, name string) *answer {
	kept, _ := c.answers.LoadOrStore(name, new(answer))
	a := kept.(*answer)
	a.once.Do(func() { a.data, a.label, a.err = c.enc(ctx, name) })
	return a
}

func (c *classified) Identity(ctx context.Context, name string) string {
	facts := c.Source.Identity(ctx, name)
	a := c.ask(ctx, name)
	if facts == "" || a.err != nil {
		return ""
	}
	return digest(append([]byte(facts), a.data...))
}

func (c *classified) Load(ctx context.Context, name string) (*inventory.Node, error) {
	plain, err := c.Source.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	a := c.ask(ctx, name)
	if a.err != nil {
		return nil, a.err
	}
	document, err := decode(a.label+" (YAML)", a.data)
	if err != nil {
		return nil, err
	}
	node := *plain
	node.Classification, err = parseClassification(document)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.label, err)
	}
	return &node, nil
}

func parseClassification(document value.Value) (inventory.Classification, error) {
	parameters := field(document, "parameters")
	result := inventory.Classification{Parameters: hash(parameters), Environment: text(field(document, "environment"))}
	switch {
	case hash(document) == nil:
		return result, errors.New("an ENC answers with a hash of classes, parameters and environment; for a node with none, write {}")
	case result.Parameters == nil && isSet(parameters):
		return result, errors.New("parameters must be a hash of variables")
	}
	var err error
	result.Classes, err = parseClasses(field(document, "classes"))
	return result, err
}

func parseClasses(listed value.Value) (classes []inventory.Class, err error) {
	malformed := errors.New("classes must be a list of names, or a hash from each name to its parameters")
	if byName := hash(listed); byName != nil {
		for _, entry := range byName.Entries {
			class := inventory.Class{Name: text(entry.Key)}
			if parameters := hash(entry.Value); parameters != nil && parameters.Len() > 0 {
				class.Parameters = parameters
			} else if parameters == nil && isSet(entry.Value) {
				return nil, malformed
			}
			classes = append(classes, class)
		}
	} else if isSet(listed) {
		for _, name := range value.Flatten(nil, listed) {
			classes = append(classes, inventory.Class{Name: text(name)})
		}
	}
	for _, class := range classes {
		if class.Name == "" {
			return nil, malformed
		}
	}
	return classes, nil
}

// isSet is false for what classifiers write in place of an empty hash.
func isSet(v value.Value) bool {
	return v != nil && value.Truthy(v) && !value.Eql(v, value.Empty) && !value.Eql(v, value.EmptyArray)
}
