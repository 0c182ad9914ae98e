package compiler

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/names"
)

// This file has the calls that only the server can answer, and the stubs that answer for it.

// generate never runs the program. The program and its arguments may be files of the repo, which it then reads.
func generate(k call) value.Value {
	k.expect(1, -1)
	c := k.f.c
	args := c.withServerPaths(k.args)
	inputs := slices.Concat(k.args, c.filesNamedBy(args, "."))
	if program, ok := args[0].(*value.String); ok {
		if !strings.HasPrefix(program.Text, "/") {
			c.refuse(k.pos, "generate() needs the absolute path of a program")
		}
		if script, err := c.env.Tree.Read(c.reads, trace.Bytes, program.Text); err == nil {
			// A program runs in its own folder, and a script may name further files.
			inputs = append(inputs, c.filesNamedBy(append(slices.Clip(args[1:]), value.Str(script.Text)), path.Dir(script.Path))...)
		}
	}
	output := c.outside(stubbable("generate", "it runs a program"), inputs...)
	c.Assume(value.Assume("succeed", output))
	return output.OfKind(value.KindString)
}

func puppetdbQuery(k call) value.Value {
	k.expect(1, 1)
	c := k.f.c
	query := k.args[0]
	if !slices.ContainsFunc(c.queries, func(earlier value.Value) bool { return value.Identical(earlier, query) }) {
		c.queries = append(c.queries, query)
	}
	if c.options.Query != nil && !value.HasUnknown(query) {
		answer, err := c.options.Query(c.ctx, query)
		c.check(k.pos, err)
		if answer != nil {
			return answer
		}
	}
	// Puppet itself lacks the function, so a repo that is tested without PuppetDB may bring its own.
	if own := c.ruby.Function(c.reads, "puppetdb_query", ""); own != nil {
		return rubyFunction(own)(k)
	}
	cause := stubbable(k.name, "it asks PuppetDB")
	cause.Remedy = "pass --puppetdb, or " + cause.Remedy
	cause.Flag = "--puppetdb URL"
	cause.Setting.Value = "[]"
	return c.outside(cause, query).OfKind(value.KindArray)
}

// stubbable returns the cause of an unknown result that a stub can supply.
func stubbable(function, why string) *value.Cause {
	return &value.Cause{
		What: "function " + function, Why: why,
		Remedy:  "give " + function + " a value under stubs.functions in .puppet-impact.yaml",
		Setting: value.Setting{Section: "stubs.functions", Key: function, Value: "VALUE"},
	}
}

// withCallStubs returns a function that answers the calls which have a stub for their arguments, and hands the
// others to the real function.
func (r *revision) withCallStubs(key functionName, stubs []CallStub) function {
	unstubbed := newLazy(&r.serials, func(reads *trace.Set) found[function] { return r.findUnstubbed(reads, key) })
	return func(k call) value.Value {
		given := value.NewArray(k.args...)
		for _, stub := range stubs {
			if value.Eql(value.NewArray(stub.Arguments...), given) {
				if read := k.f.c.filesNamedBy(k.args, "."); read != nil {
					k.assumeStubIsRight("a file that it is given changes", read)
				}
				return k.answerWith(stub.Result)
			}
		}
		return k.invoke(unstubbed)
	}
}

// stubFunction returns a function that gives one result whatever its arguments.
func stubFunction(result value.Value) function {
	return func(k call) value.Value {
		k.assumeStubIsRight("its arguments change", k.f.c.filesNamedBy(k.args, "."))
		return k.answerWith(result)
	}
}

// answerWith records that a stub answered the call, and returns its result.
func (k call) answerWith(result value.Value) value.Value {
	c := k.f.c
	if c.stubbed == nil {
		c.stubbed = map[string]bool{}
	}
	c.stubbed[names.Relative(k.name)] = true
	return result
}

// assumeStubIsRight records that a stub stands for what the function would make of these arguments and files.
func (k call) assumeStubIsRight(why string, read []value.Value) {
	cause := &value.Cause{
		What: "function " + k.name, Why: why + ", and the settings answer for it with a stub",
		Remedy: "try the change without that stub, or let a Puppet Server compile",
	}
	k.f.c.Assume(value.Assumption{Cause: cause, Origin: value.DigestOf("stub "+k.name, slices.Concat(k.args, read)...)})
}

// filesNamedBy reads the files and folders of the repo that the words in some arguments name, and returns values
// that stand for their content. A relative name is tried in the environment and in dir.
//
// "--data=/etc/puppetlabs/code/environments/production/data/*.yaml" names the folder data.
func (c *compilation) filesNamedBy(args []value.Value, dir string) (contents []value.Value) {
	visit := func(leaf value.Value) {
		text, ok := leaf.(*value.String)
		if !ok || !strings.ContainsAny(text.Text, "/.") {
			return
		}
		for word := range strings.FieldsFuncSeq(text.Text, endsPath) {
			for _, name := range c.pathsFor(word, dir) {
				if _, err := c.env.Tree.Stat(c.reads, name); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, files.ErrOutside) {
					contents = append(contents, c.contentOf(c.reads, name))
				}
			}
		}
	}
	for _, arg := range c.withServerPaths(args) {
		value.Leaves(arg, visit)
	}
	return contents
}

func endsPath(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`"'=:;,<>|&()`+"`", c) }

// pathsFor returns the paths that a word may stand for.
func (c *compilation) pathsFor(word, dir string) []string {
	if pattern := strings.IndexAny(word, "*?[{$%"); pattern >= 0 {
		word = word[:strings.LastIndex(word[:pattern], "/")+1]
	}
	switch {
	case strings.Trim(word, "./") == "" || !strings.ContainsAny(word, "/."):
		return nil
	case path.Clean(word) == environment.ServerCodeDir, path.Clean(word) == serverEnvironments:
		return []string{c.env.Root}
	case path.IsAbs(word):
		return []string{word}
	}
	return slices.Compact([]string{c.env.Path(word), path.Join(dir, word)})
}

// contentOf returns a value that stands for the content of a file, or of all the files in a folder.
func (r *revision) contentOf(reads *trace.Set, path string) value.Value {
	if !caching.On() {
		return r.readContent(reads, path)
	}
	return r.contents.Get(reads, path, func(reads *trace.Set) value.Value { return r.readContent(reads, path) })
}

func (r *revision) readContent(reads *trace.Set, path string) value.Value {
	paths := []string{path}
	if r.env.Tree.IsDir(reads, path) {
		paths, _ = r.env.Tree.Walk(reads, path) // what cannot be listed is the same on both sides
	}
	digest := value.NewFingerprinter(value.Digest{})
	for _, name := range paths {
		digest.Text(strings.TrimPrefix(name, path))
		blob, err := r.env.Tree.Read(reads, trace.Bytes, name)
		if filtered, ok := errors.AsType[*files.FilteredError](err); ok {
			digest.Text(filtered.Identity)
		} else if err == nil {
			digest.Text(blob.Text)
		}
	}
	sum := digest.Sum()
	return value.NewArray(value.Int(sum.Hi), value.Int(sum.Lo))
}
