// Package puppettest is a PuppetDB and a Puppet Server on loopback for tests, which can fail as real ones do.
package puppettest

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Server answers from files:
//
//	ENTITY.json             the rows of one of PuppetDB's entities, whatever the query but for the certnames in it
//	query.json              the reply to any PQL
//	ENVIRONMENT/NODE.json   a catalog, or ENVIRONMENT/NODE.error the body of a 500
type Server struct {
	*httptest.Server
	files fs.FS

	mu       sync.Mutex
	fault    Fault
	requests []string
}

// Fault spoils the requests whose path ends in Suffix, the first Times of them or, for 0, all.
type Fault struct {
	// Kind is a status, "cut", "short" or "silent". A 503 has a Retry-After, and a short reply is well
	// formed but lacks its last row.
	Kind, Suffix string
	Times        int
}

// Start serves clients that have a certificate of the authority.
func Start(files fs.FS, authority *Authority) *Server {
	s := &Server{files: files}
	s.Server = httptest.NewUnstartedServer(s)
	s.TLS = &tls.Config{Certificates: []tls.Certificate{authority.pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	s.TLS.ClientCAs.AddCert(authority.pair.Leaf)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	return s
}

// Spoil replaces the fault.
func (s *Server) Spoil(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Requests returns each request so far, as its path, a space and its body.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) admit(path string, body []byte) (fault string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, path+" "+string(body))
	if !strings.HasSuffix(path, s.fault.Suffix) {
		return ""
	}
	fault = s.fault.Kind
	s.fault.Times--
	if s.fault.Times == 0 {
		s.fault = Fault{}
	}
	return fault
}

type request struct {
	Query                 jsontext.Value
	Limit, Offset         int
	Certname, Environment string
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fault := s.admit(r.URL.Path, body)
	var asked request
	if err := json.Unmarshal(body, &asked, json.MatchCaseInsensitiveNames(true)); err != nil {
		fault = "400"
	}
	if status, err := strconv.Atoi(fault); err == nil {
		w.Header().Set("Retry-After", "0")
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, "spoilt", status)
		return
	}
	var reply []byte
	if r.URL.Path == "/puppet/v4/catalog" {
		reply = s.catalog(w, asked)
	} else {
		reply = s.rows(w, strings.Replace(path.Base(r.URL.Path), "v4", "query", 1), asked, fault == "short")
	}
	switch fault {
	case "silent":
		<-r.Context().Done()
	case "cut":
		_, _ = w.Write(reply[:len(reply)/2])
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	default:
		_, _ = w.Write(reply) // the client reports a failure
	}
}

func (s *Server) catalog(w http.ResponseWriter, asked request) []byte {
	stem := path.Join(asked.Environment, asked.Certname)
	if compiled, err := fs.ReadFile(s.files, stem+".json"); err == nil {
		return fmt.Appendf(nil, `{"catalog": %s}`, compiled)
	}
	failure, err := fs.ReadFile(s.files, stem+".error")
	if err != nil {
		failure = []byte("(EnvironmentNotFound) Could not find a directory environment")
	}
	w.WriteHeader(http.StatusInternalServerError)
	return fmt.Appendf(nil, "Internal Server Error: org.jruby.exceptions.RuntimeError: %s", failure)
}

func (s *Server) rows(w http.ResponseWriter, entity string, asked request, short bool) []byte {
	rows := []jsontext.Value{}
	if data, err := fs.ReadFile(s.files, entity+".json"); err == nil && json.Unmarshal(data, &rows) != nil {
		panic(entity + ".json is not a list")
	}
	if entity == "inventory" || entity == "catalogs" {
		rows = slices.DeleteFunc(rows, func(row jsontext.Value) bool {
			var node struct{ Certname string }
			return json.Unmarshal(row, &node, json.MatchCaseInsensitiveNames(true)) != nil || !strings.Contains(string(asked.Query), strconv.Quote(node.Certname))
		})
	}
	w.Header().Set("X-Records", strconv.Itoa(len(rows)))
	if short {
		rows = rows[:len(rows)-1]
	}
	rows = rows[min(asked.Offset, len(rows)):]
	if asked.Limit > 0 {
		rows = rows[:min(asked.Limit, len(rows))]
	}
	reply, _ := json.Marshal(rows)
	return reply
}
