package plugins_test

import (
	"strings"
	"testing"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/plugins"
)

func TestProviders(t *testing.T) {
	const dir = "modules/m/lib/puppet/provider/"
	loader := plugins.NewLoader(environmentOf(map[string]string{
		dir + "package/snap.rb":               "Puppet::Type.type(:package).provide :snap, parent: :apt do\nend # .provide(:gems)",
		dir + "package/misnamed.rb":           "Puppet::Type.type(:package).provide(\n  'brew',\n) do\nend",
		dir + "package/indirect.rb":           "Helper.declare_provider(__FILE__)",
		dir + "service/many.rb":               `%w[a b].each { |name| Puppet::Type.type(:service).provide("init_#{name}") {} }`,
		dir + "widget/tool.rb":                "Puppet::Type.type(:widget).provide(:tool) do\nend",
		dir + "gadget/tool.rb":                "Puppet::Type.type(:gadget).provide(:tool) do\nend",
		"modules/m/lib/puppet/type/widget.rb": "Puppet::Type.newtype(:widget) { newparam(:name) }",
		"modules/m/lib/puppet/type/gadget.rb": "Puppet::Type.newtype(:gadget) { newparam(:name); newparam(:provider) }",
	}, files.Access{}), plugins.Options{})
	for _, c := range []struct {
		native     *restype.Type
		has, lacks string
	}{
		{loader.WithProviders(restype.Core("package")), "apt snap brew indirect", "misnamed gems tool"},
		{loader.WithProviders(restype.Core("service")), "systemd init_a", ""},
		{loader.Type(trace.Untracked, "widget"), "tool", "apt"},
	} {
		for want, names := range map[bool]string{true: c.has, false: c.lacks} {
			for name := range strings.FieldsSeq(names) {
				if c.native.HasProvider(nil, name) != want {
					t.Errorf("%s has the provider %s: want %t", c.native.Name, name, want)
				}
			}
		}
	}
	if loader.Type(trace.Untracked, "gadget").HasProvider != nil {
		t.Error("a provider parameter that a type declares itself is checked")
	}
}
