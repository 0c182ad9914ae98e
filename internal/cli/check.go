package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"puppet-impact/internal/change"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/tofu"
	"puppet-impact/rules"
)

// checkCmd is one run of the check command.
type checkCmd struct {
	*command
	comparison project.Comparison
	verdictFlags
	puppet    puppetFlags
	tofuPlan  string
	everyNode bool
	fetch     bool
	groupBy   []string
}

func (c *command) checkCommand() *cobra.Command {
	run := &checkCmd{command: c}
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Say which nodes a change will change, how, and whether any of it is wrong",
		Long: `Compares the working tree, the index or a commit with its merge base, as a pull request does. Compiles
the nodes that read something changed, and reports what their agents would do differently.

The verdict is SAFE, LIMITED, WARNING or DANGER. The exit status is 1 if the change breaks a node,
introduces an error or fails a gate that you set; the verdict alone fails nothing.`,
		Example: `  puppet-impact check --facts facts
  puppet-impact check --facts facts --staged
  puppet-impact check --facts facts --report html=report.html --report sarif=report.sarif
  puppet-impact check --facts facts --base production --head HEAD --whole-fleet --fail-on DANGER
  puppet-impact check --facts facts --base HEAD --base-puppet-version 7 --puppet-version 8`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return run.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	addComparisonFlags(flags, &run.comparison)
	run.addVerdictFlags(flags)
	flags.StringArrayVar(&run.groupBy, "group-by", nil, "let the map in the HTML report group nodes by `FACT` too, such as os.family")
	run.puppet.addFlags(flags)
	flags.Var(&run.comparison.BaseVersion, "base-puppet-version", "compile the base as Puppet or OpenVox `VERSION` does, to see what an upgrade changes")
	flags.StringArrayVar(&run.comparison.HeadFacts, "head-fact", nil, "set a fact at the head only, as `NAME=VALUE`, to see what it changes")
	flags.StringVar(&run.tofuPlan, "tofu-plan", "", "add the OpenTofu plan in `FILE`, from tofu show -json, to the report and the verdict")
	flags.BoolVar(&run.everyNode, "every-node", false, "compile every node at the head, also those that read nothing changed")
	flags.BoolVar(&run.fetch, "fetch", false, "first download the modules that the Puppetfile pins, as modules fetch does")
	c.addForgeFlag(flags)
	return cmd
}

// addVerdictFlags adds the flags that check and hook share.
func (r *checkCmd) addVerdictFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&r.options.WholeFleet, "whole-fleet", false, "the nodes are all that use the environment, so evidence may lower the level")
	r.addFlags(flags)
	r.addSelectionFlags(flags)
	r.addReportFlag(flags)
}

func (r *checkCmd) run(ctx context.Context) error {
	var downloaded fetched
	if r.fetch {
		var err error
		downloaded, err = r.download(ctx, r.comparison)
		if err != nil {
			return err
		}
	}
	// A plan is a change of its own, also on a commit that the target has already.
	r.comparison.WhatIf = r.tofuPlan != ""
	w, err := project.Compare(r.options, r.comparison)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := checkRuleNames(w); err != nil {
		return err
	}
	report, err := r.check(ctx, w)
	if err != nil {
		return err
	}
	report.Gates = append(report.Gates, downloaded.failedGates()...)
	return r.conclude(ctx, report)
}

func (r *checkCmd) check(ctx context.Context, w *project.Workspace) (_ *rules.Report, err error) {
	bar := r.newProgress()
	defer bar.clear()
	request := &change.Request{Workspace: w, EveryNode: r.everyNode, GroupBy: r.groupBy, Gates: r.gates, Selection: r.selection, Workers: r.workers(bar, "compiling")}
	request.OnBreak = r.tellBreaksEarly(bar)
	if !r.noCache {
		request.CacheDir = r.options.CacheDir
	}
	request.Infrastructure, err = r.readPlan()
	if err != nil {
		return nil, fmt.Errorf("--tofu-plan %s: %w", r.tofuPlan, err)
	}
	request.Ignore, err = r.noise.ignores()
	if err != nil {
		return nil, err
	}
	request.Puppet, err = r.puppetCheck(r.puppet, w)
	if err != nil {
		return nil, err
	} else if request.Puppet != nil {
		defer request.Puppet.Base.Close()
		defer request.Puppet.Head.Close()
	}
	return change.Check(ctx, request)
}

func (r *checkCmd) readPlan() ([]rules.InfrastructureChange, error) {
	if r.tofuPlan == "" {
		return nil, nil
	}
	data, err := os.ReadFile(r.local(r.tofuPlan))
	if err != nil {
		return nil, err
	}
	return tofu.Read(data)
}
