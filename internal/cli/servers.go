package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"puppet-impact/internal/project"
	"puppet-impact/internal/source/puppetapi"
	"puppet-impact/internal/source/puppetdb"
	"puppet-impact/internal/source/puppetserver"
	"puppet-impact/internal/source/realpuppet"
)

// configured stands for the PuppetDB that this machine's Puppet tools use.
const configured = "auto"

// servers holds the flags that say how to reach Puppet's services.
type servers struct {
	puppetDB    string
	credentials puppetapi.Credentials
	timeout     time.Duration
	retries     int
	// The three settings of Puppet that say where its certificate is.
	confDir, sslDir, certname string
}

func (c *command) addServerFlags(flags *pflag.FlagSet) {
	s := &c.servers
	narrowing := &c.options.Narrowing
	flags.StringVar(&s.puppetDB, "puppetdb", "", "take the fleet from the PuppetDB at `URL`, or with auto from the one that Puppet's tools use")
	flags.StringVar(&s.credentials.CACert, "cacert", "", "trust the servers that the CA in `FILE` signed (default: as Puppet's tools)")
	flags.StringVar(&s.credentials.Cert, "cert", "", "show servers the certificate in `FILE` (default: as Puppet's tools)")
	flags.StringVar(&s.credentials.Key, "key", "", "the private key of --cert is in `FILE`")
	flags.StringVar(&s.credentials.TokenFile, "token-file", "", "show servers the Puppet Enterprise token in `FILE` instead")
	flags.DurationVar(&s.timeout, "timeout", puppetapi.DefaultTimeout, "wait `DURATION` for one answer from a server or from Puppet")
	flags.IntVar(&s.retries, "retries", puppetapi.DefaultRetries, "repeat a failed request to a server `N` times")
	flags.StringSliceVar(&narrowing.Facts, "fact-search", nil, "take from PuppetDB only the nodes with these facts, as `NAME=VALUE,...`")
	flags.StringSliceVar(&narrowing.Classes, "with-class", nil, "take from PuppetDB only the nodes with `CLASS`")
	flags.StringVar(&narrowing.PQL, "pql", "", "take from PuppetDB only the nodes that `QUERY` returns")
	flags.StringSliceVar(&narrowing.Nodes, "node-list", nil, "take from PuppetDB only the nodes `NAME,...`")
}

// checkServerFlags makes the client for --puppetdb, which does not connect yet.
func (c *command) checkServerFlags() (err error) {
	o := &c.options
	switch {
	case c.servers.timeout <= 0 || c.servers.retries < 0:
		return errors.New("--timeout must be above 0, and --retries not below")
	case o.Narrowing.Any() && o.WholeFleet:
		return errors.New("a search finds only some of the nodes, so leave out --whole-fleet")
	case c.servers.puppetDB == "":
		return nil
	case o.Facts != "":
		return errors.New("--facts and --puppetdb both supply the nodes, so leave one out")
	}
	o.PuppetDB, err = c.puppetDB(c.servers.puppetDB, puppetapi.Credentials{})
	return err
}

// needPuppetDB is for a command that cannot do without one.
func (c *command) needPuppetDB() (err error) {
	if c.options.Facts != "" {
		return errors.New("this command takes the nodes from PuppetDB, so leave out --facts")
	}
	if c.options.PuppetDB == nil {
		c.options.PuppetDB, err = c.puppetDB(configured, puppetapi.Credentials{})
	}
	return err
}

var errNoPuppetDB = errors.New("no PuppetDB is configured on this machine; name it with --puppetdb URL, or in PUPPETDB_URL")

func (c *command) puppetDB(address string, own puppetapi.Credentials) (_ *puppetdb.Client, err error) {
	if address == configured {
		if address = c.getenv("PUPPETDB_URL"); address == "" {
			address, err = c.tools().PuppetDB()
		}
		if address == "" {
			return nil, cmp.Or(err, errNoPuppetDB)
		}
	}
	options, err := c.connection(address, own)
	if err != nil {
		return nil, err
	}
	return puppetdb.New(address, options)
}

func (c *command) puppetServer(target, environment string, own puppetapi.Credentials) (*puppetserver.Server, error) {
	options, err := c.connection(target, own)
	if err != nil {
		return nil, err
	}
	return puppetserver.New(target, environment, options)
}

// connection prefers a server's own credentials, then those of the shared flags, then the machine's.
func (c *command) connection(address string, own puppetapi.Credentials) (options puppetapi.Options, err error) {
	options = puppetapi.Options{Credentials: own.Or(c.servers.credentials), Timeout: c.servers.timeout, Retries: c.servers.retries}
	for _, file := range []*string{&options.CACert, &options.Cert, &options.Key, &options.TokenFile} {
		if *file != "" {
			*file = c.local(*file)
		}
	}
	if !strings.HasPrefix(address, "http://") {
		options.Credentials, err = c.tools().Complete(options.Credentials)
	}
	return options, err
}

func (c *command) tools() puppetapi.Tools {
	home, _ := os.UserHomeDir() // without one, only the system's files count
	tools := puppetapi.UsualTools(home, c.getenv)
	tools.Certname = c.servers.certname
	if c.servers.sslDir != "" {
		tools.SSLDir = c.local(c.servers.sslDir)
	}
	if c.servers.confDir != "" {
		tools.ConfDirs = []string{c.local(c.servers.confDir)}
	}
	return tools
}

// realPuppet holds the flags that choose Puppet as an engine.
type realPuppet struct{ server, ruby string }

func (p *realPuppet) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&p.server, "puppet-server", "", "compile on the Puppet Server at `HOST[:PORT][/ENVIRONMENT]`, which has the code deployed")
	flags.StringVar(&p.ruby, "puppet-ruby", "", "compile with the Puppet that `RUBY` can load; this runs the repo's Ruby on this machine")
}

// engineFor returns nil if the flags choose none. environment is the server's, unless the flag names one.
func (c *command) engineFor(p realPuppet, side *project.Side, environment string) (realpuppet.Engine, error) {
	switch {
	case p.server != "" && p.ruby != "":
		return nil, errors.New("--puppet-server and --puppet-ruby both choose a Puppet, so leave one out")
	case p.server != "":
		server, err := c.puppetServer(p.server, environment, puppetapi.Credentials{})
		if err != nil {
			return nil, fmt.Errorf("--puppet-server: %w", err)
		}
		return server, nil
	case p.ruby == "":
		return nil, nil
	case filepath.Base(p.ruby) != p.ruby:
		p.ruby = c.local(p.ruby)
	}
	return &realpuppet.Local{Ruby: p.ruby, Environment: side.Environment, Timeout: c.servers.timeout}, nil
}
