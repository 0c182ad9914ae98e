package puppetapi

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/testing/puppettest"
)

var testService = Service{Name: "PuppetDB", Port: 8081, Forbidden: "ask for access"}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestFailuresAreRetriedOrExplained(t *testing.T) {
	for _, test := range []struct {
		fault    puppettest.Fault
		attempts int
		want     string
	}{
		{puppettest.Fault{Kind: "401"}, 1, "puppet access login"},
		{puppettest.Fault{Kind: "403"}, 1, "403 Forbidden; ask for access"},
		{puppettest.Fault{Kind: "307"}, 1, "307 Temporary Redirect"},
		{puppettest.Fault{Kind: "500"}, 2, "500 Internal Server Error"},
		{puppettest.Fault{Kind: "503"}, 2, "503 Service Unavailable"},
		{puppettest.Fault{Kind: "cut"}, 2, "cut short"},
		{puppettest.Fault{Kind: "500", Times: 1}, 2, ""},
		{puppettest.Fault{Kind: "503", Times: 1}, 2, ""},
		{puppettest.Fault{Kind: "cut", Times: 1}, 2, ""},
	} {
		t.Run(fmt.Sprint(test.fault), func(t *testing.T) {
			t.Parallel()
			ca := must(puppettest.NewAuthority(t.TempDir(), "ca"))
			server := puppettest.Start(fstest.MapFS{"nodes.json": {Data: []byte(`[1, 2]`)}}, ca)
			defer server.Close()
			server.Spoil(test.fault)
			client := must(New(testService, server.URL, Options{Credentials: Credentials{CACert: ca.Cert, Cert: ca.Cert, Key: ca.Key}, Retries: 1}))
			reply, err := client.Post(t.Context(), "nodes", []byte("{}"))
			if test.want == "" && (err != nil || string(reply.Body) != "[1,2]") || test.want != "" && !strings.Contains(fmt.Sprint(err), test.want) {
				t.Errorf("got %v, %v; want the error %q", reply, err, test.want)
			}
			if got := len(server.Requests()); got != test.attempts {
				t.Errorf("%d attempts, want %d", got, test.attempts)
			}
		})
	}
}

func TestCredentialsAreRefused(t *testing.T) {
	ca := must(puppettest.NewAuthority(t.TempDir(), "ca"))
	other := must(puppettest.NewAuthority(t.TempDir(), "other"))
	server := puppettest.Start(fstest.MapFS{}, ca)
	defer server.Close()
	for want, credentials := range map[string]Credentials{
		"client's certificate": {CACert: ca.Cert, Cert: other.Cert, Key: other.Key},
		"with --cacert":        {CACert: other.Cert, Cert: ca.Cert, Key: ca.Key},
		"both --cert and":      {CACert: ca.Cert, Cert: ca.Cert},
		"does not match":       {CACert: ca.Cert, Cert: ca.Cert, Key: other.Key},
		"no certificate":       {CACert: ca.Key},
	} {
		client, err := New(testService, server.URL, Options{Credentials: credentials})
		if err == nil {
			_, err = client.Post(t.Context(), "nodes", []byte("{}"))
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestWaitsAsToldButNotForLong(t *testing.T) {
	client := must(New(testService, "http://127.0.0.1:1", Options{Timeout: time.Second}))
	for header, want := range map[string]time.Duration{"7": 7 * time.Second, "1800": longestWait} {
		busy := &http.Response{StatusCode: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {header}}}
		if got := client.http.Backoff(time.Millisecond, time.Second, 0, busy); got != want {
			t.Errorf("Retry-After %s: waits %s, want %s", header, got, want)
		}
	}
}

func TestTokenGoesOnlyOverTLSAndWithoutACertificate(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "%q", r.Header.Get("X-Authentication")) })
	secure := httptest.NewTLSServer(echo)
	plain := httptest.NewServer(echo)
	defer secure.Close()
	defer plain.Close()
	dir := t.TempDir()
	own := must(puppettest.NewAuthority(dir, "client"))
	token := Credentials{
		CACert:    write(t, filepath.Join(dir, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))),
		TokenFile: write(t, filepath.Join(dir, "token"), "\ufeffabc\r\n"),
	}
	both := token
	both.Cert = own.Cert
	both.Key = own.Key
	for _, test := range []struct {
		url         string
		credentials Credentials
		want        string
	}{{secure.URL, token, `"abc"`}, {secure.URL, both, `""`}, {plain.URL, token, `""`}} {
		reply := must(must(New(testService, test.url, Options{Credentials: test.credentials})).Post(t.Context(), "", nil))
		if string(reply.Body) != test.want {
			t.Errorf("%s with %+v: sent %s, want %s", test.url, test.credentials, reply.Body, test.want)
		}
	}
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"db": "https://db:8081", "db:9": "https://db:9", "https://db": "https://db", "http://db:8080/x": "http://db:8080/x",
		"ftp://db": "<nil>", "https://me:pw@db": "<nil>", "": "<nil>",
	} {
		if got, _ := parseAddress(testService, address); fmt.Sprint(got) != want {
			t.Errorf("%q is %v, want %s", address, got, want)
		}
	}
}

func TestToolsAreFoundInOrder(t *testing.T) {
	home := t.TempDir()
	conf := t.TempDir()
	tools := Tools{Home: home, SystemDir: t.TempDir(), ConfDirs: []string{t.TempDir(), conf}}
	expect := func(url string, want Credentials) {
		t.Helper()
		if got := must(tools.PuppetDB()); got != url {
			t.Errorf("PuppetDB is %q, want %q", got, url)
		}
		if diff := cmp.Diff(want, must(tools.Complete(Credentials{}))); diff != "" {
			t.Error(diff)
		}
	}
	expect("", Credentials{})

	write(t, filepath.Join(conf, "puppet.conf"), "\ufeff[main]\r\n  ssldir = $confdir/tls\r\ncertname = a\r\n[agent]\r\ncertname = ci\r\n")
	write(t, filepath.Join(conf, "puppetdb.conf"), "[main]\nserver_urls = https://a:8081, https://b:8081\n")
	ca := write(t, filepath.Join(conf, "tls/certs/ca.pem"), "")
	key := write(t, filepath.Join(conf, "tls/private_keys/ci.pem"), "")
	expect("https://a:8081", Credentials{CACert: ca, Cert: filepath.Join(conf, "tls/certs/ci.pem"), Key: key})

	expect("https://a:8081", Credentials{CACert: ca, TokenFile: write(t, filepath.Join(home, ".puppetlabs/token"), "")})

	write(t, filepath.Join(tools.SystemDir, "puppetdb.conf"), `{"puppetdb": {"server_urls": "https://c", "cacert": "ca"}}`)
	write(t, filepath.Join(home, ".puppetlabs/client-tools/puppetdb.conf"), `{"puppetdb": {"server_urls": ["https://d"], "cert": "~/c", "key": "k"}}`)
	expect("https://d", Credentials{CACert: "ca", Cert: filepath.Join(home, "c"), Key: "k"})
}
