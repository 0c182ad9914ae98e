package stdlib

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// Filer is the Data of a VM that may read files. A relative path is in the repo.
type Filer interface {
	// Files returns a nil tree when there is nothing to read.
	Files() (*files.Tree, *trace.Set)
}

func treeOf(c native.Call) (*files.Tree, *trace.Set) {
	filer, ok := c.Data.(Filer)
	if ok {
		if tree, reads := filer.Files(); tree != nil {
			return tree, reads
		}
	}
	c.CannotRun("it reads a file")
	return nil, nil
}

func defineFiles() *ruby.Class {
	errno := native.Module(ruby.ObjectClass, "Errno")
	for name := range strings.FieldsSeq("ENOENT EACCES EISDIR ENOTDIR EEXIST EINVAL EPERM ECONNREFUSED ECONNRESET EHOSTUNREACH ENETUNREACH ETIMEDOUT") {
		native.Class(errno, name, ruby.SystemCallError)
	}
	io := native.Class(ruby.ObjectClass, "IO", ruby.ObjectClass)
	file := native.Class(ruby.ObjectClass, "File", io)
	definePathMethods(file)
	defineReading(io, file)
	for _, class := range []*ruby.Class{file, native.Module(ruby.ObjectClass, "FileTest")} {
		defineTest(class, "exist? exists? readable?", func(bool) bool { return true })
		defineTest(class, "file?", func(isDir bool) bool { return !isDir })
		defineTest(class, "directory?", func(isDir bool) bool { return isDir })
	}
	native.Static(io, "write binwrite", 0, ruby.Variadic, func(c native.Call) ruby.Value { return c.Refuse("File.write", writing) })
	native.Static(io, "popen", 0, ruby.Variadic, func(c native.Call) ruby.Value { return c.Refuse("IO.popen", programs) })

	dir := native.Class(ruby.ObjectClass, "Dir", ruby.ObjectClass)
	defineTest(dir, "exist? exists?", func(isDir bool) bool { return isDir })
	native.Static(dir, "glob []", 1, 1, glob)
	native.Static(dir, "children", 1, 1, func(c native.Call) ruby.Value { return ruby.NewStrings(children(c)) })
	native.Static(dir, "entries", 1, 1, func(c native.Call) ruby.Value {
		return ruby.NewStrings(append([]string{".", ".."}, children(c)...))
	})
	return file
}

func defineTest(class *ruby.Class, names string, test func(isDir bool) bool) {
	native.Static(class, names, 1, 1, func(c native.Call) ruby.Value {
		tree, reads := treeOf(c)
		name := c.AsPath(c.Args[0])
		isDir, err := tree.Stat(reads, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c.OutsidePath("File."+strings.Fields(names)[0], name)
		}
		return ruby.Bool(err == nil && name != "" && test(isDir))
	})
}

func failReading(c native.Call, err error) ruby.Value {
	if errors.Is(err, fs.ErrNotExist) {
		raise(c.VM, "Errno::ENOENT", "No such file or directory @ rb_sysopen - %s", c.AsPath(c.Args[0]))
	}
	c.Args = []ruby.Value{ruby.NewString(c.AsPath(c.Args[0]))}
	if filtered, ok := errors.AsType[*files.FilteredError](err); ok {
		c.Args = append(c.Args, ruby.NewString(filtered.Identity))
		return c.Outside("File.read", "a file that is "+filtered.Error())
	}
	return c.OutsidePath("File.read", c.Text(0))
}

func read(c native.Call) ruby.Value {
	tree, reads := treeOf(c)
	blob, err := tree.Read(reads, trace.Bytes, c.AsPath(c.Args[0]))
	if err != nil {
		return failReading(c, err)
	}
	if _, partly := c.Arg(1).(ruby.Int); partly {
		c.CannotRun("reading part of a file is not supported")
	}
	return ruby.NewString(blob.Text)
}

// contents returns the rest of an open file or of anything else that can be read, and any other value as it is.
func contents(c native.Call, source ruby.Value) ruby.Value {
	if _, ok := source.(*ruby.Object); ok && c.RespondsTo(source, "read") {
		return c.Call(source, "read")
	}
	return source
}

func defineReading(io, file *ruby.Class) {
	lines := func(c native.Call, text ruby.Value) ruby.Value {
		options := ruby.NewHash()
		options.Set(c.VM, ruby.Symbol("chomp"), ruby.Bool(c.Flag("chomp", false)))
		return c.Call(text, "lines", options.AsKeywords())
	}
	each := func(c native.Call, text ruby.Value) ruby.Value {
		return c.CallWithBlock(lines(c, text), "each", nil, c.Block)
	}
	native.Static(io, "read", 1, 2, read)
	native.Static(io, "binread", 1, 1, func(c native.Call) ruby.Value { return c.Call(read(c), "b") })
	native.Static(io, "readlines", 1, 2, func(c native.Call) ruby.Value { return lines(c, read(c)) })
	native.Static(io, "foreach", 1, 2, func(c native.Call) ruby.Value { return each(c, read(c)) })
	native.Static(file, "open new", 1, 3, func(c native.Call) ruby.Value {
		if mode, ok := c.Arg(1).(*ruby.String); len(c.Args) > 1 && (!ok || !strings.HasPrefix(mode.Text(), "r") || strings.Contains(mode.Text(), "+")) {
			c.Refuse("File.open", writing)
		}
		opened := ruby.NewObject(file, read(c))
		if c.Block != nil {
			return c.Yield(c.Block, opened)
		}
		return opened
	})
	// rest takes all that is left of an open file.
	rest := func(c native.Call) ruby.Value {
		text := native.Data[ruby.Value](c.VM, c.Self)
		c.Self.(*ruby.Object).Data = ruby.NewString("")
		return text
	}
	native.Method(file, "read", 0, 0, rest)
	native.Method(file, "readlines", 0, 1, func(c native.Call) ruby.Value { return lines(c, rest(c)) })
	native.Method(file, "each each_line", 0, 1, func(c native.Call) ruby.Value { return each(c, rest(c)) })
	native.Method(file, "close", 0, 0, native.Returns(ruby.Nil))
}

func children(c native.Call) (names []string) {
	tree, reads := treeOf(c)
	entries, err := tree.List(reads, c.AsPath(c.Args[0]))
	if err != nil {
		failReading(c, err)
		unknown := c.OutsidePath("Dir.entries", c.AsPath(c.Args[0])).Unknown
		c.Resume(&ruby.Abort{Reason: unknown.Cause.Why, Unknown: unknown})
	}
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

func glob(c native.Call) ruby.Value {
	patterns := []ruby.Value{c.Args[0]}
	if several, ok := c.Args[0].(*ruby.Array); ok {
		patterns = several.Items
	}
	var found []string
	for _, item := range patterns {
		dir, pattern := doublestar.SplitPattern(c.AsPath(item))
		matches, err := globUnder(c, dir, "", pattern)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c.OutsidePath("Dir.glob", c.AsPath(item))
		}
		found = append(found, matches...)
	}
	if c.Block != nil {
		c.CallWithBlock(ruby.NewStrings(found), "each", nil, c.Block)
		return ruby.Nil
	}
	return ruby.NewStrings(found)
}

// globUnder matches what is in root/below, going no deeper than the pattern can.
func globUnder(c native.Call, root, below, pattern string) (found []string, err error) {
	tree, reads := treeOf(c)
	entries, err := tree.List(reads, path.Join(root, below))
	c.Spend(10 * len(entries))
	for _, entry := range entries {
		name := path.Join(below, entry.Name)
		if strings.HasPrefix(entry.Name, ".") && !strings.Contains("/"+pattern, "/.") {
			continue
		}
		if doublestar.MatchUnvalidated(pattern, name) {
			found = append(found, path.Join(root, name))
		}
		if entry.IsDir && (strings.Contains(pattern, "**/") && !entry.IsLink || strings.Count(name, "/") < strings.Count(pattern, "/")) {
			deeper, failure := globUnder(c, root, name, pattern)
			found = slices.Concat(found, deeper)
			err = errors.Join(err, failure)
		}
	}
	return found, err
}
