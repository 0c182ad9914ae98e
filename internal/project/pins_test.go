package project_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/modcache"
	"puppet-impact/internal/testing/gittest"
)

// release returns the files of a version of a module, as names and contents.
func release(dir, version string) []string {
	return []string{dir + "/metadata.json", fmt.Sprintf(`{"version": %q}`, version), dir + "/manifests/init.pp", version, dir + "/README", "same"}
}

// fetch fetches from a Forge that has every version of every module.
func fetch(t *testing.T, w *project.Workspace) {
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		slug := path.Base(request.URL.Path)
		files := release(slug, slug[strings.LastIndex(slug, "-")+1:])
		system := fstest.MapFS{}
		for i := 0; i < len(files); i += 2 {
			system[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
		}
		var out bytes.Buffer
		compressed := gzip.NewWriter(&out)
		archive := tar.NewWriter(compressed)
		if err := errors.Join(archive.AddFS(system), archive.Close(), compressed.Close()); err != nil {
			t.Error(err)
		}
		if strings.HasPrefix(request.URL.Path, "/v3/files/") {
			fmt.Fprint(reply, &out)
		} else {
			fmt.Fprintf(reply, `{"file_uri": "/v3/files/%s", "file_sha256": "%x"}`, slug, sha256.Sum256(out.Bytes()))
		}
	}))
	defer server.Close()
	forge, err := modcache.NewForge(server.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, download := range w.FetchModules(t.Context(), forge) {
		if download.Err != nil {
			t.Fatal(download.Err)
		}
	}
}

// editing returns a repo whose Puppetfile has been edited.
func editing(t *testing.T, before, after string) (*gittest.Repo, project.Options) {
	r := newRepo(t, "manifests/site.pp", "", ".gitignore", "/modules", "Puppetfile", before)
	r.Commit()
	options := in(r.Write("Puppetfile", after).Dir)
	options.CacheDir = t.TempDir()
	return r, options
}

func wantUnresolved(t *testing.T, w *project.Workspace, want string) {
	t.Helper()
	var got []string
	for _, u := range w.Unresolved {
		got = append(got, u.Why)
	}
	if strings.Join(got, "\n") != want {
		t.Errorf("unresolved are %q, want %q", got, want)
	}
}

func TestBump(t *testing.T) {
	for place, missing := range map[string]string{"": "2.0.0 and 1.0.0 are", "modules": "2.0.0 is", "outside": "2.0.0 is"} {
		t.Run("installed in "+place, func(t *testing.T) {
			r, options := editing(t, "mod 'acme-m', '1.0.0'", "mod 'acme-m', '2.0.0'")
			switch place {
			case "modules":
				r.Write(release("modules/m", "1.0.0")...)
			case "outside":
				options.ModulePath = filepath.Join(newRepo(t, release("base/m", "1.0.0")...).Dir, "base")
			}
			w := compare(t, options, project.Comparison{})
			wantUnresolved(t, w, "m goes from 1.0.0 to 2.0.0, and "+missing+" not available")
			wantChanges(t, w.ModuleChanges)

			fetch(t, w)
			w = compare(t, options, project.Comparison{})
			wantUnresolved(t, w, "")
			wantChanges(t, w.Changes, "modified Puppetfile")
			wantChanges(t, w.ModuleChanges, "modified modules/m/manifests/init.pp", "modified modules/m/metadata.json")
			if got := text(w.Base, "modules/m/manifests/init.pp") + " " + text(w.Head, "modules/m/manifests/init.pp"); got != "1.0.0 2.0.0" {
				t.Errorf("the sides have %s", got)
			}
		})
	}
}

func TestAddedAndRemovedModules(t *testing.T) {
	r, options := editing(t, "mod 'acme-old', '1.0.0'", "mod 'acme-new', '2.0.0'\nmod 'acme-absent', '1.0.0'")
	r.Write(release("modules/old", "1.0.0")...).Write(release("modules/new", "2.0.0")...)
	w := compare(t, options, project.Comparison{})
	base := w.Base.Environment
	head := w.Head.Environment
	if base.Module(trace.Untracked, "old") == nil || base.Module(trace.Untracked, "new") != nil || head.Module(trace.Untracked, "old") != nil || head.Module(trace.Untracked, "new") == nil {
		t.Error("each side must have the modules of its own Puppetfile, whatever is installed")
	}
	if !head.Lacks(trace.Untracked, "absent") || head.Lacks(trace.Untracked, "old") || base.Lacks(trace.Untracked, "absent") {
		t.Error("only a module that a side pins can be lacking there")
	}
	wantUnresolved(t, w, "absent is added at 1.0.0, and 1.0.0 is not available")
	wantChanges(t, w.Changes, "modified Puppetfile")
}

func TestUnchangedPins(t *testing.T) {
	const pins = "mod 'acme-stale', '2.0.0'\nmod 'acme-floating'\nmod 'data', git: 'r', tag: 'v1', install_path: '.'\n"
	r, options := editing(t, pins, pins+"# a comment\n")
	// These are not even ignored, and still no part of the change.
	r.Write(".gitignore", "").Write(release("modules/stale", "1.0.0")...).Write(release("modules/floating", "1.0.0")...)
	w := compare(t, options, project.Comparison{})
	wantUnresolved(t, w, "")
	wantChanges(t, append(w.Changes, w.ModuleChanges...), "modified .gitignore", "modified Puppetfile")
	wantNote(t, w, "stale (1.0.0, pinned to 2.0.0)")
	wantNote(t, w, "float, so the server may have others: floating")
	if got := text(w.Head, "data/common.yaml"); !strings.Contains(got, "not available") {
		t.Errorf("data that r10k would bring must be unknown, and not absent: %s", got)
	}
}

func TestUnreadablePuppetfile(t *testing.T) {
	_, options := editing(t, "", "mod 'acme-m', `cat version`")
	w := compare(t, options, project.Comparison{})
	wantUnresolved(t, w, "the Puppetfile cannot be read to its end, so any module may differ")
	if !w.Head.Environment.Lacks(trace.Untracked, "m") {
		t.Error("any module may be lacking")
	}
}
