// Package puppetserver compiles catalogs on a Puppet Server.
//
// It uses only /puppet/v4/catalog, and asks that nothing be kept. Version 3 of that API would replace
// the node's facts, catalog and exported resources in PuppetDB.
package puppetserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/source/puppetapi"
	"puppet-impact/internal/source/realpuppet"
)

var service = puppetapi.Service{
	Name: "Puppet Server", Port: 8140,
	Forbidden: "let the client's certname POST to /puppet/v4/catalog, in the server's auth.conf",
	Final:     func(_ int, body string) bool { class, _ := rubyError(body); return class != "" },
}

// Server is one environment of a server. It implements realpuppet.Engine.
type Server struct {
	api *puppetapi.Client
	// Environment is the one that is compiled.
	Environment string
}

// Split takes [https://]HOST[:PORT][/ENVIRONMENT] apart.
func Split(target string) (address, environment string) {
	rest := target
	if _, after, hasScheme := strings.Cut(target, "://"); hasScheme {
		rest = after
	}
	_, environment, _ = strings.Cut(rest, "/")
	return strings.TrimSuffix(strings.TrimSuffix(target, environment), "/"), strings.TrimSuffix(environment, "/")
}

// New returns the server that a target names, with the given environment if the target has none.
func New(target, environment string, options puppetapi.Options) (*Server, error) {
	address, named := Split(target)
	environment = cmp.Or(named, environment)
	if environment == "" {
		return nil, errors.New("no branch holds this revision, so its environment is not known; commit and deploy it, or write HOST/ENVIRONMENT")
	}
	if environment != names.Environment(environment) {
		return nil, fmt.Errorf("%q is not the name of an environment; write HOST/ENVIRONMENT, with only letters, digits and _ in the name", environment)
	}
	api, err := puppetapi.New(service, address, options)
	if err != nil {
		return nil, err
	}
	return &Server{api, environment}, nil
}

func (s *Server) String() string { return s.Environment + " on " + s.api.String() }

// Collects is true: the server has PuppetDB's.
func (*Server) Collects() bool { return true }

// Close does nothing.
func (*Server) Close() error { return nil }

type request struct {
	Certname    string `json:"certname"`
	Environment string `json:"environment"`
	Persistence struct {
		Facts   bool `json:"facts"`
		Catalog bool `json:"catalog"`
	} `json:"persistence"`
	Facts   *values `json:"facts,omitzero"`
	Trusted *values `json:"trusted_facts,omitzero"`
	Options struct {
		// Without it, a classifier's environment would be compiled for both sides.
		PreferRequestedEnvironment bool `json:"prefer_requested_environment"`
	} `json:"options"`
}

type values struct {
	Values jsontext.Value `json:"values"`
}

func valuesOf(hash *value.Hash) *values {
	return &values{datafile.JSONWriter{ShowSecrets: true}.Append(nil, hash)}
}

// Compile implements realpuppet.Engine. For a node without Facts the server looks them up itself.
func (s *Server) Compile(ctx context.Context, node *inventory.Node) (*compiler.Result, error) {
	r := request{Certname: node.Name, Environment: s.Environment}
	r.Options.PreferRequestedEnvironment = true
	if node.Facts != nil {
		version := cmp.Or(catalog.Word(node.Facts.Field("puppetversion")), "8.0.0")
		r.Facts = valuesOf(realpuppet.AgentFacts(node, value.Str(version)))
		r.Trusted = valuesOf(realpuppet.AgentTrusted(node))
	}
	body, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	reply, err := s.api.Post(ctx, "puppet/v4/catalog", body)
	if refused, ok := errors.AsType[*puppetapi.StatusError](err); ok && refused.Status == http.StatusInternalServerError {
		switch class, message := rubyError(refused.Body); {
		case class == "EnvironmentNotFound":
			return nil, fmt.Errorf("%s has no environment %s; deploy it, or name another as HOST/ENVIRONMENT", s.api, s.Environment)
		case class != "":
			return realpuppet.Failure(message, node.Name, s.Environment), nil
		}
	}
	if err != nil {
		return nil, err
	}
	compiled, err := catjson.Unmarshal(fmt.Sprintf("%s, catalog of %s", s.api, node.Name), reply.Body)
	if err == nil && compiled.Environment != s.Environment {
		return nil, fmt.Errorf("%s compiled %s in the environment %q instead of %s; see its classifier", s.api, node.Name, compiled.Environment, s.Environment)
	}
	return &compiler.Result{Catalog: compiled}, err
}

// rubyError returns what Puppet raised, if a reply of 500 is about the code and not about the server.
func rubyError(body string) (class, message string) {
	_, rest, fromRuby := strings.Cut(body, "org.jruby.exceptions.")
	_, rest, _ = strings.Cut(rest, ": (")
	class, message, complete := strings.Cut(rest, ") ")
	// The server's own trouble in reaching PuppetDB is raised in the same way.
	if !fromRuby || !complete || strings.Contains(message, "Failed to execute '/pdb/") {
		return "", ""
	}
	return class, message
}
