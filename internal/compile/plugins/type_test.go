package plugins_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/plugins"
	"puppet-impact/internal/puppet/environment"
)

const widgetType = `
require 'puppet_x/m/common'
Puppet::Type.newtype(:widget) do
  extend PuppetX::M::Common
  ensurable
  def self.title_patterns = [[/\A(\w+)@(\w+)\z/, [[:name], [:host, ->(host) { host.downcase }]]]]
  newparam(:name)
  newparam(:host) { isnamevar }
  %i[colour size].each { |name| newproperty(name) }
  newparam(:force, boolean: true, parent: Puppet::Parameter::Boolean)
  newparam(:speed) do
    newvalues(:slow, /^\d+$/)
    aliasvalue :crawl, :slow
    defaultto :slow
  end
  newparam(:owner) { defaultto Facter.value(:id).split.map { |word| word }.first }
  newparam(:password) { validate { |text| raise ArgumentError, "#{text} is short" if text.size < 8 } }
  newparam(:checked) { validate { |text| raise 'absent' unless File.exist?(text) } }
  newparam(:mode, parent: Puppet::Type::File::Mode)
  newparam(:hour) { validate { |text| raise 'no hour' unless respond_to?(:names) } }
  newparam(:label) { munge { |text| text.strip } }
  validate { fail 'forced and slow' if force? && self[:speed] == :slow }
  autorequire(:file) { ["/etc/#{self[:host]}", self[:port] == 1 ? '/one' : nil] }
  autorequire(:user) { self[:owner] }
  autonotify(:service) { catalog.resources.select { |r| r.is_a?(Puppet::Type.type(:service)) && r[:name] == self[:name] } }
  def refresh; end
end`

const commonLibrary = `
module PuppetX
  module M
    module Common
      def self.extended(type) = type.newparam(:port) { munge { |port| Integer(port) } }
    end
  end
end`

func typeLoader() *plugins.Loader {
	return plugins.NewLoader(environmentOf(map[string]string{
		"modules/m/lib/puppet/type/widget.rb":          widgetType,
		"modules/m/lib/puppet_x/m/common.rb":           commonLibrary,
		"modules/m/lib/puppet/provider/widget/tool.rb": "",
		"modules/m/lib/puppet/type/nameless.rb":        "Puppet::Type.newtype(:nameless) { newparam(:a) }",
		"modules/m/lib/puppet/type/opaque.rb":          "Puppet::Type.newtype(:opaque) { newparam(:a); `ls`.split.each { |name| newparam(name) } }",
	}, files.Access{}), plugins.Options{})
}

// others is a catalog of the resources around the one under test.
type others []*catalog.Resource

func (others) Find(string, string) *catalog.Resource { return nil }

func (others) Lacks(string, string) bool { return true }

func (others) Digests() *restype.Digests { return new(restype.Digests) }

func (o others) OfType(name string) []*catalog.Resource {
	return slices.DeleteFunc(slices.Clone(o), func(r *catalog.Resource) bool { return r.Type != name })
}

func widget(namesAndValues ...string) *catalog.Resource {
	r := &catalog.Resource{Type: "Widget", Title: "a@B"}
	for pair := range slices.Chunk(namesAndValues, 2) {
		r.Params = append(r.Params, catalog.Param{Name: pair[0], Value: value.Str(pair[1])})
		if value.SecretName(pair[0]) {
			r.Params[len(r.Params)-1].Value = value.SecretStr(pair[1])
		}
	}
	return r
}

func TestTypeSeesItsProvider(t *testing.T) {
	const gate = `Puppet::Type.newtype(:gate) do
		newparam(:name)
		newproperty(:peer) { munge { |peer| resource[:provider] == :plain ? peer : raise('only plain has peers') } }
		newproperty(:port) { munge { |port| Missing::Library.check(port) rescue raise('no such port') } }
		newproperty(:after) { munge { |name| resource[:require] = name } }
		newparam(:late)
		newparam(:quiet) { defaultto false }
		validate { raise 'a default of false is kept' unless self[:quiet].nil? }
		def initialize(*args)
			super
			raise 'too late' if self[:late] == 'yes'
		end
	end`
	const plain, other = "Puppet::Type.type(:gate).provide(:plain) { }", "Puppet::Type.type(:gate).provide(:other) { }"
	const confined = "Puppet::Type.type(:gate).provide(:other) { confine kernel: :linux }"
	for _, c := range []struct {
		providers, params []string
		refused           bool
	}{
		{[]string{plain}, []string{"peer", "a"}, false},
		{[]string{other}, []string{"peer", "a"}, true},
		{[]string{confined}, []string{"peer", "a"}, false},
		{[]string{plain, other}, []string{"peer", "a"}, false},
		{[]string{plain, other}, []string{"peer", "a", "provider", "plain"}, false},
		{[]string{plain, other}, []string{"peer", "a", "provider", "other"}, true},
		{[]string{plain}, []string{"port", "1", "after", "a", "late", "no"}, false},
		{[]string{plain}, []string{"late", "yes"}, true},
	} {
		repo := map[string]string{"modules/m/lib/puppet/type/gate.rb": gate}
		for i, provider := range c.providers {
			repo[fmt.Sprintf("modules/m/lib/puppet/provider/gate/p%d.rb", i)] = provider
		}
		loader := plugins.NewLoader(environmentOf(repo, files.Access{}), plugins.Options{})
		if refusal := loader.Type(trace.Untracked, "gate").Validate(widget(c.params...), others{}); (refusal != nil) != c.refused {
			t.Errorf("%q with %q: got %v", c.params, c.providers, refusal)
		}
	}
}

func TestLateReadsOfATypeAreTraced(t *testing.T) {
	env := environmentOf(map[string]string{
		"modules/m/lib/puppet/type/gate.rb": `Puppet::Type.newtype(:gate) do
			newparam(:name)
			newparam(:named) { validate { |_| require 'puppet_x/named'; raise 'no' } }
			newparam(:computed) { validate { |name| require "puppet_x/#{name}"; raise 'no' } }
		end`,
		"modules/m/lib/puppet_x/named.rb":    "",
		"modules/m/lib/puppet_x/computed.rb": "",
	}, files.Access{})
	var reads trace.Set
	gate := plugins.NewLoader(env, plugins.Options{}).Type(&reads, "gate")
	if !reads.Has(env.Tree.Inputs().ID(trace.Input{Kind: trace.Ruby, Path: "modules/m/lib/puppet_x/named.rb"})) {
		t.Error("a library that a block requires is not in the trace")
	}
	if gate.Validate(widget("named", "a"), others{}) == nil {
		t.Error("a block that reads only what is traced refuses nothing")
	}
	if refusal := gate.Validate(widget("computed", "computed"), others{}); refusal != nil {
		t.Errorf("a refusal rests on a file that is in no trace: %v", refusal)
	}
}

func TestTypeDeclarations(t *testing.T) {
	loader := typeLoader()
	got := loader.Type(trace.Untracked, "widget")
	want := strings.Fields("checked colour ensure force host hour label mode name owner password port provider size speed")
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(got.Attributes))); diff != "" || got.Open || !got.Refreshes {
		t.Errorf("open %t, refreshes %t, attributes: %s", got.Open, got.Refreshes, diff)
	}
	if key, _ := got.TitleKey("a@B"); key != restype.JoinKey("b", "a") {
		t.Errorf("key %q", key)
	}
	if _, matched := got.ParseTitle(value.Str("a")); matched {
		t.Error("a title without @ matches")
	}
	if _, matched := loader.Type(trace.Untracked, "nameless").ParseTitle(value.Str("a")); matched {
		t.Error("a title matches a type without a namevar")
	}
	if opaque := loader.Type(trace.Untracked, "opaque"); !opaque.Open || !opaque.Accepts("anything") {
		t.Errorf("a type that cannot be run is %+v", opaque)
	}
	if loader.Type(trace.Untracked, "absent") != nil {
		t.Error("found a type that has no file")
	}
}

func TestTypeValidation(t *testing.T) {
	widgets := typeLoader().Type(trace.Untracked, "widget")
	for want, r := range map[string]*catalog.Resource{
		"": widget("speed", "10", "force", "yes", "checked", "/only/the/node/knows"),
		`speed: Invalid value "fast". Valid values are slow, crawl, /^\d+$/`: widget("speed", "fast"),
		"hour: no hour": widget("hour", "noon"),
		"mode: mode is '0999', but it must be up to four octal digits or a symbolic mode, such as '0644' or 'u=rw,go=r'": widget("mode", "0999"),
		"label: undefined method `strip' for 5:Integer":                                                                  {Type: "Widget", Title: "a@B", Params: []catalog.Param{{Name: "label", Value: value.Int(5)}}},
		"forced and slow":                 widget("force", "true", "speed", "crawl"),
		"force: expected a boolean value": widget("force", "maybe"),
		"password: (sensitive) is short":  widget("password", "hunter2"),
	} {
		got := ""
		if refusal := widgets.Validate(r, others{}); refusal != nil {
			got = refusal.Message
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTypeRelations(t *testing.T) {
	widgets := typeLoader().Type(trace.Untracked, "widget")
	want := []restype.Relation{{Type: "File", Title: "/etc/b"}, {Type: "File", Title: "/one"}}
	if diff := cmp.Diff(want, widgets.Automatic(nil, widget("port", "1"), others{})); diff != "" {
		t.Error(diff)
	}
	want = append(want, restype.Relation{How: restype.Notify, Type: "Service", Title: "a"})
	services := others{{Type: "Service", Title: "a"}, {Type: "Service", Title: "z"}}
	if diff := cmp.Diff(want, widgets.Automatic(nil, widget("port", "1"), services)); diff != "" {
		t.Error(diff)
	}
}

func TestRevisionsShareOnlyTheVerdictsOfTheSameCode(t *testing.T) {
	const gadget = `require 'puppet_x/early'
Puppet::Type.newtype(:gadget) do
  newparam(:name)
  newparam(:early) { validate { |_| raise EARLY } }
  newparam(:late) { validate { |_| require 'puppet_x/late'; raise LATE } }
end`
	store := new(files.Store)
	for _, revision := range []map[string]string{{"early": "a", "late": "b"}, {"early": "a", "late": "c"}, {"early": "d", "late": "c"}} {
		repo := fstest.MapFS{"modules/m/lib/puppet/type/gadget.rb": {Data: []byte(gadget)}}
		for name, message := range revision {
			repo["modules/m/lib/puppet_x/"+name+".rb"] = &fstest.MapFile{Data: []byte(strings.ToUpper(name) + " = '" + message + "'")}
		}
		env := environment.New(files.NewTree(store, repo, files.Access{}), environment.Config{})
		gadgets := plugins.NewLoader(env, plugins.Options{}).Type(trace.Untracked, "gadget")
		for name, message := range revision {
			if got := gadgets.Validate(widget(name, "x"), others{}); got == nil || got.Message != name+": "+message {
				t.Errorf("%s in %v: got %v", name, revision, got)
			}
		}
	}
}

func TestTypesOfRealModules(t *testing.T) {
	reference := os.Getenv("PUPPET_REFERENCE")
	if reference == "" || testing.Short() {
		t.Skip("needs $PUPPET_REFERENCE")
	}
	type described struct {
		Name                   string
		Attributes, Namevars   []string
		SharesNames, Refreshes bool
	}
	modules := filepath.Join(reference, "modules8")
	output, err := exec.CommandContext(t.Context(), filepath.Join(reference, "bin/ruby8"), "testdata/types.rb", modules).Output()
	var real []described
	if err != nil || json.Unmarshal(output, &real, json.MatchCaseInsensitiveNames(true)) != nil || len(real) == 0 {
		t.Fatalf("%v: %.300s", err, output)
	}
	tree := files.NewTree(new(files.Store), fstest.MapFS{}, files.Access{Folders: []string{reference}})
	loader := plugins.NewLoader(environment.New(tree, environment.Config{BaseModulePath: []string{modules}}), plugins.Options{})
	for _, want := range real {
		got := loader.Type(trace.Untracked, want.Name)
		if got.Open {
			t.Errorf("%s is uncertain", want.Name)
		} else if diff := cmp.Diff(want, described{got.Name, slices.Sorted(slices.Values(got.Attributes)), got.Namevars, got.SharesNames, got.Refreshes}); diff != "" {
			t.Errorf("%s: %s", want.Name, diff)
		}
	}
	t.Logf("compared %d types", len(real))
}
