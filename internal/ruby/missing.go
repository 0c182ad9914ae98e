package ruby

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"
)

// This file tells a method that Ruby lacks, which is an error, from one that only this interpreter lacks.

// realNames lists what the core classes have in a Ruby that has loaded Puppet: one line for the methods of each class
// ("Name"), of its singleton ("Name."), and for its constants ("Name::"). Private methods start with a colon.
//
//go:embed names.txt
var realNames string

var realLines = sync.OnceValue(func() map[string]func() map[string]visibility {
	lines := map[string]func() map[string]visibility{}
	for line := range strings.Lines(realNames) {
		key, list, _ := strings.Cut(line, " ")
		lines[strings.TrimSpace(key)] = sync.OnceValue(func() map[string]visibility {
			names := map[string]visibility{}
			for name := range strings.FieldsSeq(list) {
				if bare, isPrivate := strings.CutPrefix(name, ":"); isPrivate {
					names[bare] = private
				} else {
					names[name] = public
				}
			}
			return names
		})
	}
	return lines
})

// realLine returns the names on one line of realNames, or nil if there is no such line.
func realLine(key string) map[string]visibility {
	if names := realLines()[key]; names != nil {
		return names()
	}
	return nil
}

// realMethod says whether real Ruby has a method that was not found on c: its visibility, or zero if it has none.
// The answer is not sure if some ancestor has no list of its methods.
func (vm *VM) realMethod(c *Class, name string) (v visibility, sure bool) {
	sure = true
	for k := range vm.ancestors(c) {
		if vm.ownMethod(k, name) != nil {
			return 0, sure // it was undefined
		}
		if k.owner != nil {
			continue
		}
		key := k.name
		if class, ok := k.attached.(*Class); ok {
			key = class.name + "."
		}
		switch line := realLine(key); {
		case k.lacks[name] != 0 || line[name] == public:
			return public, true
		case line[name] == private:
			return private, sure
		case line == nil && k.lacks == nil:
			sure = false
		}
	}
	return 0, sure
}

// publicMethods lists the methods of c's instances, in the order of their names, with those that only real Ruby has.
func (vm *VM) publicMethods(c *Class) Value {
	vm.MarkUncacheable()
	var names []string
	for k := range vm.ancestors(c) {
		names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(realLine(k.name))), maps.Keys(k.methods))
		if patch := vm.patches[k]; patch != nil {
			names = slices.AppendSeq(names, maps.Keys(patch.methods))
		}
	}
	vm.Spend(10 * len(names))
	slices.Sort(names)
	list := NewArray()
	for _, name := range slices.Compact(names) {
		if vm.visibilityOf(c, name) == public {
			list.Items = append(list.Items, Symbol(name))
		}
	}
	return list
}

// RespondsTo is Ruby's respond_to?. It is true for a method that only real Ruby has, and aborts where it cannot tell.
func (vm *VM) RespondsTo(v Value, name string) bool { return vm.respondsTo(v, name, false) }

func (vm *VM) respondsTo(v Value, name string, all bool) bool {
	mustKnow(v)
	if found := vm.visibilityOf(v.dispatchClass(), name); found != 0 {
		return all || found == public
	}
	m := vm.findMethod(v.dispatchClass(), "respond_to_missing?")
	return m != nil && Truthy(vm.invoke(m, v, []Value{Symbol(name), Bool(all)}, nil))
}

func (vm *VM) visibilityOf(c *Class, name string) visibility {
	if m := vm.findMethod(c, name); m != nil {
		return m.visibility
	}
	found, sure := vm.realMethod(c, name)
	if !sure {
		vm.unsupportedMethod(c, name)
	}
	return found
}

func (vm *VM) unsupportedMethod(c *Class, name string) {
	if class, ok := c.attached.(*Class); ok {
		vm.CannotRun("%s.%s is not supported", class.name, name)
	}
	for c.name == "" && c.super != nil {
		c = c.super
	}
	if vm.frame != nil && realLine("Kernel")[name] == private {
		c = KernelModule
	}
	vm.CannotRun("%s#%s is not supported", c.name, name)
}
