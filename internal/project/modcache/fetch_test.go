package modcache_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"puppet-impact/internal/project/modcache"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/testing/gittest"
)

// tarball returns a release in which each file holds its own name.
func tarball(t *testing.T, headers ...tar.Header) []byte {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	var err error
	for _, header := range headers {
		if header.Linkname == "" {
			header.Size = int64(len(header.Name))
		}
		err = errors.Join(err, archive.WriteHeader(&header))
		_, unwritten := archive.Write([]byte(header.Name)[:header.Size])
		err = errors.Join(err, unwritten)
	}
	if err := errors.Join(err, archive.Close(), compressed.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// forge serves releases of acme-m, and answers its first request with a 503.
func forge(t *testing.T, releases map[string][]byte) (*modcache.Fetcher, *atomic.Int32) {
	describe := func(version string) string {
		return fmt.Sprintf(`{"version": %q, "file_uri": "/v3/files/acme-m-%[1]s.tar.gz", "file_sha256": "%x"}`, version, sha256.Sum256(releases[version]))
	}
	routes := http.NewServeMux()
	requests := new(atomic.Int32)
	routes.HandleFunc("/api/v3/modules/acme-m", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"current_release": %s}`, describe("2.0.0"))
	})
	for version, data := range releases {
		routes.HandleFunc("/api/v3/releases/acme-m-"+version, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, describe(version)) })
		routes.HandleFunc("/api/v3/files/acme-m-"+version+".tar.gz", func(w http.ResponseWriter, _ *http.Request) {
			if strings.HasSuffix(version, "-altered") {
				fmt.Fprint(w, "x")
			}
			fmt.Fprintf(w, "%s", data)
		})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 || r.Header.Get("Authorization") != "Bearer token" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	client, err := modcache.NewForge(server.URL+"/api", "token")
	if err != nil {
		t.Fatal(err)
	}
	return &modcache.Fetcher{Cache: modcache.Cache(t.TempDir()), Forge: client}, requests
}

func release(version string) modcache.Want {
	return modcache.Want{Pin: puppetfile.Pin{Source: puppetfile.Forge, Origin: "acme-m", Version: version}}
}

// fetched returns the content of a file in a module, or the error from fetching it.
func fetched(t *testing.T, f *modcache.Fetcher, want modcache.Want, name string) string {
	if err := f.Fetch(t.Context(), []modcache.Want{want})[0].Err; err != nil {
		if f.Cache.Find(want) != "" {
			t.Errorf("a failed fetch of %v left a module behind", want)
		}
		return err.Error()
	}
	data, err := os.ReadFile(filepath.Join(f.Cache.Find(want), name))
	if err != nil {
		return "absent"
	}
	return string(data)
}

func TestForge(t *testing.T) {
	fetcher, requests := forge(t, map[string][]byte{
		"1.0.0":         tarball(t, tar.Header{Name: "m-1/manifests/init.pp"}, tar.Header{Name: "m-1/link", Linkname: "manifests/init.pp", Typeflag: tar.TypeSymlink}),
		"2.0.0":         tarball(t, tar.Header{Name: "./m-2/manifests/init.pp"}),
		"3.0.0-altered": tarball(t, tar.Header{Name: "m/manifests/init.pp"}),
		"4.0.0":         tarball(t, tar.Header{Name: "m/../../beside"}),
		"5.0.0":         []byte("not an archive"),
	})
	for version, want := range map[string]string{
		"1.0.0": "m-1/manifests", "": "m-2/manifests", "3.0.0-altered": "checksum", "4.0.0": "leads out", "5.0.0": "cannot be unpacked", "9.0.0": "has no acme-m-9.0.0",
	} {
		if got := fetched(t, fetcher, release(version), "manifests/init.pp"); !strings.Contains(got, want) {
			t.Errorf("version %q gives %q, want %q", version, got, want)
		}
	}
	before := requests.Load()
	if got := fetched(t, fetcher, release("1.0.0"), "link"); got != "absent" || requests.Load() != before {
		t.Errorf("a link is %q, and a cached release took %d requests", got, requests.Load()-before)
	}
}

func TestPrivateForge(t *testing.T) {
	archive := tarball(t, tar.Header{Name: "m/f"})
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token went to another host")
		}
		fmt.Fprintf(w, "%s", archive)
	}))
	defer storage.Close()
	for _, fileURI := range []string{"/archives/m.tar.gz", "archives/m.tar.gz?sig=1", "/api/archives/m.tar.gz", storage.URL + "/m.tar.gz"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Authorization") != "Bearer token":
				w.WriteHeader(http.StatusUnauthorized)
			case r.URL.Path == "/api/v3/releases/Acme-m-1.0.0":
				fmt.Fprintf(w, `{"version": "1.0.0", "file_uri": %q, "file_sha256": "%x"}`, fileURI, sha256.Sum256(archive))
			case r.URL.Path == "/api/archives/m.tar.gz":
				fmt.Fprintf(w, "%s", archive)
			default:
				w.WriteHeader(http.StatusNotFound)
			}
		}))
		defer server.Close()
		for token, want := range map[string]string{"token": "m/f", "Bearer token\n": "m/f", "Bearer wrong": "refuses access"} {
			client, err := modcache.NewForge(server.URL+"/api", token)
			if err != nil {
				t.Fatal(err)
			}
			pin := puppetfile.Pin{Source: puppetfile.Forge, Origin: "Acme-m", Version: "1.0.0"}
			if got := fetched(t, &modcache.Fetcher{Cache: modcache.Cache(t.TempDir()), Forge: client}, modcache.Want{Pin: pin}, "f"); !strings.Contains(got, want) {
				t.Errorf("%s with %q gives %q, want %q", fileURI, token, got, want)
			}
		}
	}
}

func TestGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	remote := gittest.At(t, t.TempDir())
	first := remote.Write("f", "first").Commit()
	remote.SetRef("refs/tags/v1", first)
	remote.SetRef("refs/heads/feature", remote.Write("f", "feature").Commit())
	remote.Write("f", "newest").Commit()
	hooked := filepath.Join(t.TempDir(), "objects")
	t.Setenv("GIT_OBJECT_DIRECTORY", hooked)

	fetcher := &modcache.Fetcher{Cache: modcache.Cache(t.TempDir())}
	check := func(pin puppetfile.Pin, controlRef, want string) {
		t.Helper()
		pin.Source = puppetfile.Git
		if pin.Origin == "" {
			pin.Origin = remote.Dir
		}
		if got := fetched(t, fetcher, modcache.Want{Pin: pin, ControlRef: controlRef}, "f"); !strings.Contains(got, want) {
			t.Errorf("%+v gives %q, want %q", pin, got, want)
		}
	}
	check(puppetfile.Pin{Version: "v1"}, "", "first")
	check(puppetfile.Pin{Version: first.String()[:8]}, "", "first")
	check(puppetfile.Pin{ControlBranch: true, DefaultBranch: "production"}, "feature", "feature")
	check(puppetfile.Pin{ControlBranch: true, DefaultBranch: "production"}, "other", "newest")
	check(puppetfile.Pin{ControlBranch: true, DefaultBranch: "gone|feature|production"}, "other", "feature")
	check(puppetfile.Pin{Version: "v9"}, "", "no branch, tag or commit v9")
	check(puppetfile.Pin{Origin: filepath.Join(remote.Dir, "nothing")}, "", "git ls-remote")
	check(puppetfile.Pin{}, "", "newest")
	remote.Write("f", "moved on").Commit()
	check(puppetfile.Pin{}, "", "moved on")
	if _, err := os.Stat(hooked); err == nil {
		t.Error("git wrote where a hook's variable points")
	}
}
