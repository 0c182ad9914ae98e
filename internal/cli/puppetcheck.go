package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/pflag"

	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/source/puppetserver"
)

// puppetFlags holds the flags that have check consult real Puppet.
type puppetFlags struct {
	head          realPuppet
	baseServer    string
	onlyUncertain bool
}

func (o *puppetFlags) addFlags(flags *pflag.FlagSet) {
	o.head.addFlags(flags)
	flags.StringVar(&o.baseServer, "base-puppet-server", "", "compile the base at `HOST[:PORT][/ENVIRONMENT]` (default: --environment on the same server)")
	flags.BoolVar(&o.onlyUncertain, "only-uncertain", false, "ask Puppet about the uncertain nodes, not all the affected ones")
}

// puppetCheck returns nil unless the flags name a Puppet.
func (c *command) puppetCheck(o puppetFlags, w *project.Workspace) (_ *change.PuppetCheck, err error) {
	if o.baseServer != "" && o.head.server == "" {
		return nil, errors.New("--base-puppet-server needs --puppet-server, for the head")
	}
	if o.head == (realPuppet{}) {
		if o.onlyUncertain {
			err = errors.New("--only-uncertain needs a Puppet to ask; add --puppet-server or --puppet-ruby")
		}
		return nil, err
	}
	puppet := &change.PuppetCheck{OnlyUncertain: o.onlyUncertain}
	base := o.head
	address, _ := puppetserver.Split(o.head.server)
	base.server = cmp.Or(o.baseServer, address)
	puppet.Base, err = c.engineFor(base, w.Base, w.Base.Environment.Name)
	if err != nil {
		return nil, err
	}
	puppet.Head, err = c.engineFor(o.head, w.Head, names.Environment(w.Head.Branch))
	if err != nil {
		return nil, err
	}
	if base.server != "" && puppet.Base.String() == puppet.Head.String() && (!w.WhatIf() || len(w.Changes) > 0) {
		return nil, errors.New("both revisions would be " + puppet.Head.String() + "; deploy the head, and name its environment as --puppet-server HOST/ENVIRONMENT")
	}
	return puppet, nil
}
