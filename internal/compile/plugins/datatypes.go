package plugins

import (
	"cmp"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// boxed is the Data of an object that stands for a Puppet value. That of a Sensitive is its Ruby content instead.
type boxed struct{ value.Value }

// opaque is a Ruby object that passes through Puppet's dispatch as an argument, such as a scope.
type opaque struct{ object *ruby.Object }

func (*opaque) IsHandle()                      {}
func (*opaque) Kind() value.Kind               { return value.KindRich }
func (o *opaque) String() string               { return ruby.ClassOf(o.object).Name() }
func (o *opaque) Data() value.Value            { return value.Str(o.String()) }
func (o *opaque) Equal(other value.Value) bool { return other == o }

var (
	boxClass       = ruby.NewClass("Puppet::Pops::Types::PuppetObject", ruby.ObjectClass)
	typeClass      = ruby.NewClass("Puppet::Pops::Types::PAnyType", boxClass)
	resourceType   = ruby.NewClass("Puppet::Pops::Types::PResourceType", typeClass)
	classType      = ruby.NewClass("Puppet::Pops::Types::PClassType", typeClass)
	deferredClass  = ruby.NewClass("Puppet::Pops::Types::Deferred", boxClass)
	sensitiveClass = ruby.NewClass("Puppet::Pops::Types::PSensitiveType::Sensitive", ruby.ObjectClass)
	typeClasses    = map[string]*ruby.Class{}
	richClasses    = map[string]*ruby.Class{
		"Binary":      ruby.NewClass("Puppet::Pops::Types::PBinaryType::Binary", boxClass),
		"Timestamp":   ruby.NewClass("Puppet::Pops::Time::Timestamp", boxClass),
		"Timespan":    ruby.NewClass("Puppet::Pops::Time::Timespan", boxClass),
		"URI":         ruby.NewClass("URI::Generic", boxClass),
		"SemVer":      ruby.NewClass("SemanticPuppet::Version", boxClass),
		"SemVerRange": ruby.NewClass("SemanticPuppet::VersionRange", boxClass),
	}
)

func richName(v value.Rich) string {
	if data, ok := v.Data().(*value.Hash); ok {
		return catalog.Word(data.Field("__ptype"))
	}
	return ""
}

func wrap(vm *ruby.VM, v value.Value) ruby.Value {
	if types.IsBound(v) {
		return ruby.NewObject(resourceClass, boxed{v})
	}
	class := boxClass
	switch v := v.(type) {
	case *value.Sensitive:
		return vm.MarkSecret(ruby.NewObject(sensitiveClass, vm.FromValue(v.Value)))
	case datafile.Symbol:
		return ruby.Symbol(v)
	case *opaque:
		return v.object
	case *value.Deferred:
		class = deferredClass
	case *types.Resource:
		class = resourceType
	case *types.Class:
		class = classType
	case value.Type:
		class = cmp.Or(typeClasses[types.BaseName(v)], typeClass)
	case value.Rich:
		if known := richClasses[richName(v)]; known != nil {
			class = known
		}
	}
	if value.HasSecret(v) {
		return vm.MarkSecret(ruby.NewObject(class, boxed{v}))
	}
	return ruby.NewObject(class, boxed{v})
}

func unwrap(vm *ruby.VM, v ruby.Value) value.Value {
	switch v := v.(type) {
	case ruby.Symbol:
		if vm.TaintOf(v) != 0 {
			return value.SecretStr(string(v))
		}
		if v != "undef" && v != "default" {
			return datafile.Symbol(v)
		}
	case *ruby.Class:
		return value.Str(v.Name()) // as a catalog would hold it
	case *ruby.Object:
		switch data := v.Data.(type) {
		case boxed:
			return data.Value
		case *lookupContext, scopeData:
			return &opaque{v}
		case *Resource:
			if data.Type == "Class" {
				return types.NewClass(data.Title)
			}
			return types.NewResource(data.Type, data.Title)
		case ruby.Value:
			if ruby.ClassOf(v) == sensitiveClass {
				return value.NewSensitive(vm.ToValue(data))
			}
		}
	}
	return nil
}

// probes are the methods that code asks any value about, and that Puppet's own values lack unless they are defined here.
var probes = strings.Fields("unwrap each each_pair map keys has_key? key? empty? length size to_str to_ary to_a to_sym match join split")

func defineProbes(class *ruby.Class) {
	native.Method(class, "respond_to?", 1, 2, func(c native.Call) ruby.Value {
		name := c.AsName(c.Args[0])
		return ruby.Bool(!slices.Contains(probes, name) && c.RespondsTo(c.Self, name))
	}).Transparent()
}

func defineDataTypes(pops *ruby.Class) {
	namespace := native.Module(pops, "Types")
	for _, class := range []*ruby.Class{typeClass, resourceType, classType} {
		namespace.Nest(class)
	}
	for name := range strings.FieldsSeq(`Array Binary Boolean Enum Float Hash Integer Optional Pattern Regexp Sensitive String
		Struct Tuple Undef Variant`) {
		typeClasses[name] = native.Class(namespace, "P"+name+"Type", typeClass)
		typeClasses[name].LazyConst("DEFAULT", func(vm *ruby.VM) ruby.Value {
			plain, _ := types.Named(name)
			return vm.FromValue(plain)
		})
	}
	typeClasses["Sensitive"].Nest(sensitiveClass)
	typeClasses["Binary"].Nest(richClasses["Binary"])
	time := native.Module(pops, "Time")
	time.Nest(richClasses["Timestamp"])
	time.Nest(richClasses["Timespan"])
	defineSensitive()
	defineBoxes()
	defineRichValues()
	defineTypeTools(namespace)
	native.Static(native.Module(native.Module(pops, "Serialization"), "ToDataConverter"), "convert", 1, 2, func(c native.Call) ruby.Value {
		if !c.Flag("rich_data", true) {
			c.CannotRun("ToDataConverter without rich data is not supported")
		}
		return c.FromValue(toData(c.VM, c.ToValue(c.Args[0])))
	}).Transparent()
}

func defineSensitive() {
	sensitiveClass.Lacks("")
	content := func(c native.Call, v ruby.Value) ruby.Value { return native.Data[ruby.Value](c.VM, v) }
	native.Static(sensitiveClass, "new", 1, 1, func(c native.Call) ruby.Value {
		return c.FromValue(value.NewSensitive(c.ToValue(c.Args[0])))
	}).Transparent()
	native.Method(sensitiveClass, "unwrap", 0, 0, func(c native.Call) ruby.Value {
		switch content(c, c.Self).(type) {
		case ruby.Int, ruby.Float:
			c.SecretsLost = true
		}
		return content(c, c.Self)
	}).Transparent()
	for name, text := range map[string]string{"to_s": "Sensitive [value redacted]", "inspect": "#<Sensitive [value redacted]>"} {
		native.Method(sensitiveClass, name, 0, 0, func(native.Call) ruby.Value { return ruby.NewString(text) }).Transparent()
	}
	native.Method(sensitiveClass, "hash", 0, 0, func(c native.Call) ruby.Value { return c.Call(content(c, c.Self), "hash") }).Transparent()
	native.Method(sensitiveClass, "== eql?", 1, 1, func(c native.Call) ruby.Value {
		if !c.IsA(c.Args[0], sensitiveClass) {
			return ruby.False
		}
		return c.Call(content(c, c.Self), "eql?", content(c, c.Args[0]))
	}).Transparent()
}

func unbox[T value.Value](c native.Call, v ruby.Value) T {
	content, ok := native.Data[boxed](c.VM, v).Value.(T)
	if !ok {
		c.CannotRun("using a %s in this way is not supported", ruby.ClassOf(v).Name())
	}
	return content
}

func defineBoxes() {
	defineProbes(boxClass)
	self := func(c native.Call) value.Value { return unbox[value.Value](c, c.Self) }
	text := func(c native.Call) ruby.Value { return ruby.NewString(types.RubyText(self(c))) }
	native.Method(boxClass, "to_s", 0, 0, text)
	native.Method(boxClass, "inspect", 0, 0, func(c native.Call) ruby.Value {
		cause := native.NewCause("inspect", "it shows an address in the server's memory")
		return c.FromValue(value.NewUnknown(cause, "ruby inspect", self(c)))
	}).Transparent()
	native.Method(boxClass, "method_missing", 1, ruby.Variadic, func(c native.Call) ruby.Value {
		name := plainName(c.VM, c.Args[0])
		if object, ok := self(c).(*types.Object); ok && len(c.Args) == 1 {
			if member, ok := types.Member(object, name); ok {
				return c.FromValue(member)
			}
		}
		c.CannotRun("%s#%s is not supported", ruby.ClassOf(c.Self).Name(), name)
		return nil
	})
	native.Method(boxClass, "hash", 0, 0, func(c native.Call) ruby.Value { return c.Call(text(c), "hash") })
	native.Method(boxClass, "== eql?", 1, 1, func(c native.Call) ruby.Value {
		return ruby.Bool(c.IsA(c.Args[0], boxClass) && value.Eql(self(c), unbox[value.Value](c, c.Args[0])))
	})
	native.Method(deferredClass, "name", 0, 0, func(c native.Call) ruby.Value {
		return ruby.NewString(unbox[*value.Deferred](c, c.Self).Name)
	}).Transparent()
	native.Method(deferredClass, "arguments", 0, 0, func(c native.Call) ruby.Value {
		if arguments := unbox[*value.Deferred](c, c.Self).Arguments; arguments != nil {
			return c.FromValue(arguments)
		}
		return ruby.NewArray()
	}).Transparent()
	binary := richClasses["Binary"]
	native.Method(binary, "binary_buffer", 0, 0, func(c native.Call) ruby.Value { return ruby.NewBinary(unbox[*types.Binary](c, c.Self).Bytes) })
	native.Static(binary, "from_binary_string from_string", 1, 1, func(c native.Call) ruby.Value {
		return c.FromValue(types.NewBinary(value.Str(c.Text(0))))
	})
	native.Method(resourceType, "type_name", 0, 0, func(c native.Call) ruby.Value { return textOrNil(unbox[*types.Resource](c, c.Self).TypeName) })
	native.Method(resourceType, "title", 0, 0, func(c native.Call) ruby.Value { return textOrNil(unbox[*types.Resource](c, c.Self).Title) })
	native.Method(classType, "class_name", 0, 0, func(c native.Call) ruby.Value { return textOrNil(unbox[*types.Class](c, c.Self).Name) })
}

func defineTypeTools(namespace *ruby.Class) {
	tool := func(name string) *ruby.Class {
		module := native.Module(namespace, name)
		native.Static(module, "new singleton", 0, 0, native.Itself)
		return module
	}
	typeOf := unbox[value.Type]
	calculator := tool("TypeCalculator")
	native.Method(typeClass, "instance?", 1, 1, func(c native.Call) ruby.Value { return ruby.Bool(typeOf(c, c.Self).Accepts(c.ToValue(c.Args[0]))) })
	native.Method(typeClass, "name", 0, 0, func(c native.Call) ruby.Value {
		if alias, ok := typeOf(c, c.Self).(*types.Alias); ok {
			return ruby.NewString(alias.Name())
		}
		return ruby.NewString(types.BaseName(typeOf(c, c.Self)))
	})
	native.Method(typeClass, "assignable?", 1, 1, func(c native.Call) ruby.Value {
		return ruby.Bool(types.Assignable(typeOf(c, c.Self), typeOf(c, c.Args[0])))
	})
	native.Method(typeClass, "each", 0, 0, func(c native.Call) ruby.Value {
		items, err := types.Items(typeOf(c, c.Self))
		if err != nil {
			c.NoMethod(c.Self, "each")
		}
		return c.CallWithBlock(c.FromValue(value.NewArray(items...)), "each", nil, c.Block)
	})
	for _, name := range []string{"instance?", "assignable?"} {
		native.Static(calculator, name, 2, 2, func(c native.Call) ruby.Value { return c.Call(c.Args[0], name, c.Args[1]) })
	}
	for name, level := range map[string]types.Inference{"infer_set": types.Detailed, "infer": types.Reduced} {
		native.Static(calculator, name, 1, 1, func(c native.Call) ruby.Value {
			v := c.ToValue(c.Args[0])
			inferred := c.FromValue(types.Of(v, level))
			c.SetIVar(inferred, "@inferred_from", c.Args[0])
			return inferred
		})
	}
	native.Static(tool("TypeMismatchDescriber"), "describe_mismatch", 3, 3, func(c native.Call) ruby.Value {
		actual := c.IVar(c.Args[2], "@inferred_from")
		if actual == nil {
			c.CannotRun("describing a mismatch of two types is not supported")
		}
		return ruby.NewString(c.Text(0) + " " + types.Mismatch(typeOf(c, c.Args[1]), c.ToValue(actual)))
	})
	native.Static(tool("TypeAsserter"), "assert_instance_of", 3, 3, func(c native.Call) ruby.Value {
		if t, v := typeOf(c, c.Args[1]), c.ToValue(c.Args[2]); !t.Accepts(v) {
			c.Raise(puppetError, "%s has wrong type, %s", c.ToS(c.Args[0]).Text(), types.Mismatch(t, v))
		}
		return c.Args[2]
	})
	native.Static(tool("StringConverter"), "convert", 1, 2, func(c native.Call) ruby.Value {
		s := sessionOf(c.VM)
		text, _ := types.Named("String")
		return s.result(types.New(text, s.toValues(c.Args)))
	})
	native.Static(tool("TypeParser"), "parse", 1, 2, func(c native.Call) ruby.Value {
		s := sessionOf(c.VM)
		return c.FromValue(s.parseType(c.Text(0)+" ", s.resolver(nil)))
	})
	native.Embed(namespace, "Iterator", iteratorSource)
	native.Static(native.Module(namespace, "Iterable"), "asserted_iterable", 2, 3, func(c native.Call) ruby.Value {
		items, err := types.Items(c.ToValue(c.Args[1]))
		if err != nil {
			c.Raise(ruby.ArgumentError, "%v", err)
		}
		return c.Call(c.Const("Puppet::Pops::Types::Iterator"), "new", c.FromValue(value.NewArray(items...)), ruby.Bool(c.IsA(c.Args[1], ruby.HashClass)))
	})
}

// toData spells a value with nothing but what JSON has, as Puppet's rich data format does.
func toData(vm *ruby.VM, v value.Value) value.Value {
	tagged := func(typeName string, content value.Value) value.Value {
		return value.NewHash(value.Entry{Key: value.Str("__ptype"), Value: value.Str(typeName)}, value.Entry{Key: value.Str("__pvalue"), Value: content})
	}
	switch v := v.(type) {
	case *value.Array:
		items := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = toData(vm, item)
		}
		return value.NewArray(items...)
	case *value.Hash:
		entries := slices.Clone(v.Entries)
		flat := []value.Value(nil)
		for i, entry := range entries {
			entries[i].Value = toData(vm, entry.Value)
			flat = append(flat, toData(vm, entry.Key), entries[i].Value)
		}
		if slices.ContainsFunc(entries, func(entry value.Entry) bool { return entry.Key.Kind() != value.KindString }) {
			return tagged("Hash", value.NewArray(flat...))
		}
		return value.NewHash(entries...)
	case *value.Sensitive:
		return tagged("Sensitive", toData(vm, v.Value))
	case *value.Regexp:
		return tagged("Regexp", value.Str(v.Source))
	case value.Rich:
		return v.Data()
	}
	if kind := v.Kind(); kind == value.KindDefault || kind == value.KindType || kind == value.KindDeferred {
		vm.CannotRun("ToDataConverter on %s is not supported", types.Label(v))
	}
	return v
}
