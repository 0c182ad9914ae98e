package puppetapi

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"puppet-impact/internal/testing/puppettest"
)

func TestServerCertificates(t *testing.T) {
	ca := must(puppettest.NewAuthority(t.TempDir(), "ca"))
	other := must(puppettest.NewAuthority(t.TempDir(), "other"))
	for name, c := range map[string]struct {
		signer       *puppettest.Authority
		commonName   string
		alternatives []string
		expired      bool
		trusted      bool
	}{
		"common name":                  {signer: ca, commonName: "LocalHost", trusted: true},
		"alternative name":             {signer: ca, commonName: "db", alternatives: []string{"localhost"}, trusted: true},
		"another common name":          {signer: ca, commonName: "db"},
		"alternative names come first": {signer: ca, commonName: "localhost", alternatives: []string{"db"}},
		"another CA":                   {signer: other, commonName: "localhost"},
		"expired":                      {signer: ca, commonName: "localhost", expired: true},
	} {
		t.Run(name, func(t *testing.T) {
			signer := must(tls.LoadX509KeyPair(c.signer.Cert, c.signer.Key))
			key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
			template := &x509.Certificate{Subject: pkix.Name{CommonName: c.commonName}, DNSNames: c.alternatives, NotAfter: time.Now().Add(time.Hour)}
			if c.expired {
				template.NotAfter = time.Now().Add(-time.Hour)
			}
			cert := must(x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey))
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "[]") }))
			server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: key}}}
			server.Config.ErrorLog = log.New(io.Discard, "", 0)
			server.StartTLS()
			defer server.Close()
			address := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
			_, err := must(New(testService, address, Options{Credentials: Credentials{CACert: ca.Cert}})).Post(t.Context(), "nodes", nil)
			if c.trusted && err != nil || !c.trusted && !isDistrusted(err) {
				t.Errorf("got %v", err)
			}
		})
	}
}
