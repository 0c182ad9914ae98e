package plugins

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// resourceClass has declared resources, whose Data is a *Resource, and references, whose Data is a boxed.
var resourceClass = ruby.NewClass("Puppet::Resource", ruby.ObjectClass)

func newResource(r *Resource) ruby.Value {
	if r == nil {
		return ruby.Nil
	}
	return ruby.NewObject(resourceClass, r)
}

func resourceOf(vm *ruby.VM, v ruby.Value) *Resource {
	if object, ok := v.(*ruby.Object); ok {
		if box, ok := object.Data.(boxed); ok {
			if reference, ok := box.Value.(catalog.Reference); ok {
				r := &Resource{Params: value.NewHash()}
				r.Type, r.Title, ok = reference.Referent()
				if !ok {
					r.Type = strings.TrimSuffix(reference.String(), "[]")
				}
				return r
			}
		}
	}
	return native.Data[*Resource](vm, v)
}

func (r *Resource) ref() string { return r.Type + "[" + r.Title + "]" }

func defineResource(puppet, evaluator *ruby.Class) {
	puppet.Nest(resourceClass)
	defineProbes(resourceClass)
	define := func(names string, arguments int, body func(native.Call, *Resource) ruby.Value) {
		native.Method(resourceClass, names, arguments, arguments, func(c native.Call) ruby.Value { return body(c, resourceOf(c.VM, c.Self)) })
	}
	defineOnContent := func(names string, arguments int, body func(native.Call, *Resource) ruby.Value) {
		define(names, arguments, func(c native.Call, r *Resource) ruby.Value { return body(c, sessionOf(c.VM).contentOf(r)) })
	}
	define("type", 0, func(_ native.Call, r *Resource) ruby.Value { return ruby.NewString(r.Type) })
	define("title", 0, func(_ native.Call, r *Resource) ruby.Value { return ruby.NewString(r.Title) })
	defineOnContent("name", 0, func(c native.Call, r *Resource) ruby.Value {
		if name := r.Params.Field("name"); name != nil && name != value.Undef {
			return parameterValue(c.VM, name)
		}
		return ruby.NewString(r.Title)
	})
	define("ref to_s", 0, func(_ native.Call, r *Resource) ruby.Value { return ruby.NewString(r.ref()) })
	define("inspect", 0, func(c native.Call, r *Resource) ruby.Value {
		text := ruby.NewString(r.ref())
		c.Append(text, c.Inspect(c.Call(c.Self, "to_hash")))
		return text
	})
	define("tags", 0, func(c native.Call, r *Resource) ruby.Value { return ruby.NewStrings(sessionOf(c.VM).tagsOf(r)) })
	defineOnContent("virtual? virtual", 0, func(_ native.Call, r *Resource) ruby.Value { return ruby.Bool(r.Virtual) })
	defineOnContent("exported? exported", 0, func(_ native.Call, r *Resource) ruby.Value { return ruby.Bool(r.Exported) })
	define("tagged?", 1, func(c native.Call, r *Resource) ruby.Value {
		return ruby.Bool(slices.Contains(sessionOf(c.VM).tagsOf(r), strings.ToLower(c.AsName(c.Args[0]))))
	})
	define("== eql?", 1, func(c native.Call, r *Resource) ruby.Value {
		return ruby.Bool(c.IsA(c.Args[0], resourceClass) && resourceOf(c.VM, c.Args[0]).ref() == r.ref())
	})
	define("hash", 0, func(c native.Call, r *Resource) ruby.Value { return c.Call(ruby.NewString(r.ref()), "hash") })
	defineOnContent("[]", 1, func(c native.Call, r *Resource) ruby.Value {
		name := c.AsName(c.Args[0])
		if name == "title" {
			return ruby.NewString(r.Title)
		}
		return parameterValue(c.VM, r.Params.Field(name))
	})
	defineOnContent("to_hash", 0, func(c native.Call, r *Resource) ruby.Value {
		all := ruby.NewHash()
		namevar := "name"
		if core := restype.Core(strings.ToLower(r.Type)); core != nil && len(core.Namevars) == 1 {
			namevar = core.Namevars[0]
		}
		all.Set(c.VM, ruby.Symbol(namevar), ruby.NewString(r.Title))
		for _, entry := range r.Params.Entries {
			if entry.Value != value.Undef {
				all.Set(c.VM, ruby.Symbol(catalog.Word(entry.Key)), parameterValue(c.VM, entry.Value))
			}
		}
		return all
	})
	native.Static(resourceClass, "type_and_title", 2, 2, func(c native.Call) ruby.Value {
		typeName, title := typeAndTitle(c)
		return ruby.NewStrings([]string{typeName, title})
	})
	support := native.Module(evaluator, "Runtime3ResourceSupport")
	for _, name := range []string{"find_resource_type", "find_resource_type_or_class"} {
		native.Static(support, name, 2, 2, func(c native.Call) ruby.Value {
			if c.Text(1) != "class" && !native.Data[scopeData](c.VM, c.Args[0]).HasResourceType(c.Text(1), name != "find_resource_type") {
				return ruby.Nil
			}
			return ruby.Symbol(c.Text(1))
		})
	}
}

func parameterValue(vm *ruby.VM, v value.Value) ruby.Value {
	if v == nil {
		return ruby.Nil
	}
	converted := types.Bind(v)
	return vm.FromValue(converted)
}

// typeAndTitle reads arguments that are either a reference, or a type and a title.
func typeAndTitle(c native.Call) (typeName, title string) {
	ref := c.ToS(c.Args[0]).Text()
	if c.Arg(1) != ruby.Nil {
		ref += "[" + c.ToS(c.Args[1]).Text() + "]"
	}
	typeName, title, ok := catalog.SplitRef(names.Relative(ref))
	if !ok {
		c.Raise(ruby.ArgumentError, "No title provided and %q is not a valid resource reference", ref)
	}
	return typeName, title
}

func findResource(c native.Call) ruby.Value {
	if c.Args[0] == ruby.Nil {
		return ruby.Nil
	}
	found := scopeOf(c).Resource(typeAndTitle(c))
	if found != nil && found.Unsure != nil {
		return c.FromValue(found.Unsure)
	}
	return newResource(found)
}
