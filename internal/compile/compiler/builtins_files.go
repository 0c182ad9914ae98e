package compiler

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/compile/plugins"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/types"
)

type finder func(reads *trace.Set, reference string) (string, error)

// locate returns the path of the first of the references that exists. When it cannot tell, the path is
// "" and the call's result is the unknown. With neither, no file exists.
func (k call) locate(find finder, references []value.Value) (path string, unknown value.Value) {
	for _, reference := range k.f.c.withServerPaths(references) {
		if outside := k.outsideFile(reference); outside != nil {
			return "", outside
		}
		if skipped := k.undecidedBy(reference); skipped != nil {
			return "", skipped
		}
		if k.name == "file" {
			reference = types.Legacy(reference)
		}
		name := k.text(reference)
		path, err := find(k.f.c.reads, name.Text)
		if !errors.Is(err, fs.ErrNotExist) {
			return path, k.unreadable(name, err)
		}
	}
	return "", nil
}

// outsideFile returns the result for an unknown path that is certain to lie outside the repo, such as
// "/etc/ssl/${servername}.pem". It returns nil for any other reference.
func (k call) outsideFile(reference value.Value) value.Value {
	unknown, ok := reference.(*value.Unknown)
	if !ok || !strings.HasPrefix(unknown.Prefix().Text, "/") {
		return nil
	}
	c := k.f.c
	folder, _ := path.Split(unknown.Prefix().Text)
	environments := serverEnvironments + "/"
	mayBeInRepo := strings.HasPrefix(environments, folder)
	if _, err := c.env.Tree.Stat(c.reads, folder); !errors.Is(err, files.ErrOutside) || mayBeInRepo {
		return nil
	}
	return k.unreadable(value.Str(value.Display(unknown)), files.ErrOutside)
}

// unreadable returns the unknown for a file that only the server has, and fails on any other error.
func (k call) unreadable(name *value.String, err error) value.Value {
	if err == nil {
		return nil
	}
	c := k.f.c
	if errors.Is(err, environment.ErrLacking) {
		return c.recordMissingModule(k.pos, "file", name.Masked(), append([]value.Value{value.Str(k.name)}, k.args...)...)
	}
	cause := &value.Cause{What: "file " + name.Masked()}
	inputs := append([]value.Value{value.Str(k.name)}, k.args...)
	filtered, isFiltered := errors.AsType[*files.FilteredError](err)
	switch {
	case isFiltered:
		cause.Why = "it is " + filtered.Error()
		cause.Remedy = filtered.Remedy()
		inputs = append(inputs, value.Str(filtered.Identity))
	case errors.Is(err, files.ErrOutside):
		cause.Why = "it is a file on the server"
		cause.Remedy = "map its folder to a local one, with --path-map or under path_map in .puppet-impact.yaml"
		if path.IsAbs(name.Text) {
			cause.Flag = "--path-map " + path.Dir(name.Masked()) + "=DIR"
		}
	default:
		c.check(k.pos, err)
		return nil
	}
	isTemplate := builtin.TraitsOf(k.name).Has(builtin.Renders)
	if isTemplate {
		cause.Source = value.Skipped
	}
	content := c.outside(cause, inputs...)
	if isTemplate {
		// A template that is not available can do anything.
		c.skipAnything(k.pos, "a template", content)
	} else if !isFiltered && !strings.HasPrefix(k.name, "find_") {
		c.Assume(value.Assume("exist there", content))
	}
	return content
}

func (k call) missingFile(references []value.Value) {
	sort := "file"
	if k.name == "template" || k.name == "epp" {
		sort = "template"
	}
	name := value.Display(references[0])
	k.f.c.failf(k.pos, UnknownFile, name, "there is no %s %s", sort, name)
}

// read returns the first of the references that exists, or else the unknown that stands for its text.
func (k call) read(find finder, kind trace.Kind, references ...value.Value) (*files.Blob, value.Value) {
	path, unknown := k.locate(find, references)
	if unknown != nil {
		return nil, unknown
	}
	if path == "" {
		k.missingFile(references)
	}
	c := k.f.c
	blob, err := c.env.Tree.Read(c.reads, kind, path)
	if err != nil {
		return nil, k.unreadable(value.Str(path), err)
	}
	return blob, nil
}

// readFile is file() and binary_file().
func readFile(k call) value.Value {
	k.expect(1, -1)
	if k.name == "binary_file" {
		k.expect(1, 1)
	}
	blob, unknown := k.read(k.f.c.env.FindFile, trace.Bytes, k.args...)
	switch {
	case k.name == "binary_file" && unknown != nil:
		return unknown
	case k.name == "binary_file":
		return types.NewBinary(value.Str(blob.Text))
	case unknown != nil:
		return asText(unknown)
	}
	return value.Str(parsecache.AsRead(blob.Text))
}

// findFile is find_file() and find_template().
func findFile(k call) value.Value {
	env := k.f.c.env
	find := env.FindFile
	if k.name == "find_template" {
		find = env.FindTemplate
	}
	k.expect(1, -1)
	if len(k.args) > 1 && slices.ContainsFunc(k.args, arrayType.Accepts) && slices.ContainsFunc(k.args, stringType.Accepts) && !slices.ContainsFunc(k.args, value.HasUnknown) {
		k.f.c.refuse(k.pos, "%s() takes either strings or arrays of them", k.name)
	}
	path, unknown := k.locate(find, flatten(k.args))
	switch {
	case unknown != nil:
		return unknown
	case path == "":
		return value.Undef
	}
	return k.f.c.pathOnServer(path)
}

func moduleDirectory(k call) value.Value {
	c := k.f.c
	for _, arg := range flatten(k.args) {
		if skipped := k.undecidedBy(arg); skipped != nil {
			return skipped
		}
		name := k.text(arg)
		if module := c.env.Module(c.reads, name.Text); module != nil {
			return c.pathOnServer(module.Path)
		}
		if c.env.Lacks(c.reads, name.Text) {
			return c.recordMissingModule(k.pos, "folder", name.Masked()+"/")
		}
	}
	return value.Undef
}

// renderERB is template() and inline_template(), which join the output of all their arguments.
func renderERB(k call) value.Value {
	k.expect(1, -1)
	if len(k.args) == 1 {
		return k.renderOneERB(k.args[0])
	}
	var out value.Builder
	for _, arg := range k.args {
		out.Write(k.renderOneERB(arg))
	}
	return out.Value()
}

func (k call) renderOneERB(arg value.Value) value.Value {
	if k.name == "inline_template" {
		if skipped := k.undecidedBy(arg); skipped != nil {
			return asText(skipped)
		} else if isUndef(arg) {
			return value.Empty
		}
		return k.inRuby(func(session *plugins.Session, at plugins.Scope) (value.Value, error) {
			return session.RenderInline(k.f.forTemplate(at), k.text(types.Legacy(arg)))
		})
	}
	blob, unknown := k.read(k.f.c.env.FindTemplate, trace.ERB, arg)
	if unknown != nil {
		return asText(unknown)
	}
	return k.f.c.textOrPassOver(blob, func() value.Value {
		return k.inRuby(func(session *plugins.Session, at plugins.Scope) (value.Value, error) {
			return session.Render(k.f.forTemplate(at), blob)
		})
	})
}
