package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"puppet-impact/internal/change"
	"puppet-impact/internal/output/catalogdiff"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/puppetapi"
	"puppet-impact/rules"
)

// diffCmd is one run of the diff command.
type diffCmd struct {
	*command
	verdictFlags
	old, current           endpoint
	anyEnvironment         bool
	outputReport, renderAs string
	depth                  int
}

// endpoint holds the flags for one side's servers.
type endpoint struct {
	puppetDB         string
	fromPuppetDB     bool
	forDB, forServer puppetapi.Credentials
}

func (c *command) diffCommand() *cobra.Command {
	run := &diffCmd{command: c}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare catalogs: two files, two folders, or two environments on Puppet Servers",
		Long: `Compares two catalog files (.json, .pson, .yaml), two folders of them, or what two HOST[:PORT]/ENVIRONMENT
compile for the nodes in PuppetDB. Nothing is stored on a server.

It takes the flags of ` + "`puppet catalog diff`" + `, with _ or - in their names. The exit status is 1 if a node
has no working catalog on the new side, or --fail-on is reached; differences alone fail nothing.`,
		Example: `  puppet-impact diff old/ new/ --ignore 'File[/etc/motd]'
  puppet-impact diff puppet.example.com/production puppet.example.com/new_ntp --output_report report.json`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return run.run(cmd.Context(), args[0], args[1]) },
	}
	run.addFlags(cmd.Flags())
	c.addReportFlag(cmd.Flags())
	run.addCatalogDiffFlags(cmd.Flags())
	cmd.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	return cmd
}

// addCatalogDiffFlags adds those of `puppet catalog diff` that no other command has.
func (r *diffCmd) addCatalogDiffFlags(flags *pflag.FlagSet) {
	flags.StringVar(&r.outputReport, "output-report", "", "also write the JSON for puppet-catalog-diff-viewer to `FILE`")
	flags.StringVar(&r.renderAs, "render-as", "console", "with `json` or yaml, print that JSON instead of the report")
	flags.IntVar(&r.depth, "changed-depth", 10, "list `N` nodes in most_changed of that JSON")
	flags.IntVar(&r.jobs, "threads", 0, "the same as --jobs `N`")
	flags.BoolVar(&r.anyEnvironment, "no-filter-old-env", false, "take the nodes of all environments, not only of the old one")
	for name, side := range map[string]*endpoint{"old": &r.old, "new": &r.current} {
		flags.StringVar(&side.puppetDB, name+"-puppetdb", "", "the PuppetDB of the "+name+" side is at `URL` (default: --puppetdb)")
		flags.BoolVar(&side.fromPuppetDB, name+"-catalog-from-puppetdb", false, "take the "+name+" catalogs from PuppetDB instead of compiling them")
	}
	for name, own := range map[string]*puppetapi.Credentials{"puppetdb": &r.old.forDB, "puppetserver": &r.old.forServer} {
		flags.StringVar(&own.Cert, "old-"+name+"-tls-cert", "", "use `FILE` as --cert for the old "+name)
		flags.StringVar(&own.Key, "old-"+name+"-tls-key", "", "use `FILE` as --key for the old "+name)
		flags.StringVar(&own.CACert, "old-"+name+"-tls-ca", "", "use `FILE` as --cacert for the old "+name)
	}
	flags.StringVar(&r.servers.confDir, "confdir", "", "Puppet's configuration is in `DIR`")
	flags.StringVar(&r.servers.sslDir, "ssldir", "", "Puppet's certificates are in `DIR`")
	flags.StringVar(&r.servers.certname, "certname", "", "use the certificate of `NAME` there")
	// These ask for what is always so, or for Puppet's own logging.
	for _, name := range []string{
		"certless", "content-diff", "show-resource-diff", "exclude-classes", "exclude-defined-resources", "filter-old-env",
		"derive-trusted-facts", "use-puppetdb", "debug", "verbose", "trace",
	} {
		flags.Bool(name, false, "")
		flags.Lookup(name).Hidden = true
	}
	flags.String("color", "", "")
	flags.Lookup("color").Hidden = true
}

func (r *diffCmd) run(ctx context.Context, old, current string) error {
	if !slices.Contains([]string{"console", "s", "json", "yaml"}, r.renderAs) {
		return fmt.Errorf("--render-as %s: write console, json or yaml, or choose a --format", r.renderAs)
	}
	settings, err := project.ReadSettings(r.options)
	if err != nil {
		return err
	}
	pairing, notes, err := r.pairing(ctx, old, current)
	if err != nil {
		return err
	}
	pairing.Old.Name = cmp.Or(pairing.Old.Name, old)
	pairing.New.Name = cmp.Or(pairing.New.Name, current)
	report, err := r.compare(ctx, &r.verdictFlags, settings, pairing)
	if err != nil {
		return err
	}
	report.Notes = slices.Concat(notes, report.Notes)
	if err := r.writeForViewer(ctx, report); err != nil {
		return err
	}
	if !r.printsForViewer() {
		return r.concludeCatalogs(ctx, report)
	}
	r.tellGates(report)
	if report.Fails() {
		return errFailed
	}
	return r.failIfNotCompared(report)
}

func (r *diffCmd) pairing(ctx context.Context, old, current string) (_ *change.CatalogComparison, notes []string, _ error) {
	was, noOld := os.Stat(r.local(old))
	is, noNew := os.Stat(r.local(current))
	switch {
	case noOld != nil && noNew != nil && r.namesServer(old) && r.namesServer(current):
		return r.serverPairing(ctx, old, current)
	case noOld != nil || noNew != nil:
		return nil, nil, fmt.Errorf("%w; name two catalog files, two folders, or two HOST/ENVIRONMENT", cmp.Or(noOld, noNew))
	case was.IsDir() != is.IsDir():
		return nil, nil, errors.New("a file cannot be compared with a folder; name two of either")
	}
	pairing, err := r.filePairing(old, current, was.IsDir())
	return pairing, nil, err
}

// namesServer keeps a mistyped path from being looked up as a host.
func (r *diffCmd) namesServer(target string) bool {
	host, rest, slashed := strings.Cut(target, "/")
	_, absent := os.Stat(r.local(host))
	return strings.HasPrefix(rest, "/") && strings.HasSuffix(host, ":") || slashed && absent != nil && !strings.ContainsAny(rest, "./")
}

func (r *diffCmd) printsForViewer() bool { return r.renderAs == "json" || r.renderAs == "yaml" }

func (r *diffCmd) writeForViewer(ctx context.Context, report *rules.Report) error {
	if r.outputReport == "" && !r.printsForViewer() {
		return nil
	}
	data, err := catalogdiff.Marshal(report, catalogdiff.Options{Date: time.Now(), Depth: r.depth})
	if err == nil && r.outputReport != "" {
		err = writeFile(r.local(r.outputReport), data, publicFile)
	}
	if err != nil || !r.printsForViewer() {
		return err
	}
	return r.write(ctx, publicFile, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
}
