package lsp

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"go.lsp.dev/protocol"
)

func framed(bodies ...string) (input string) {
	for _, body := range bodies {
		input += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return input
}

func TestBadMessagesAreSkipped(t *testing.T) {
	e := startEditor(t, newRepo(t))
	_, err := io.WriteString(e.in, framed(strings.Repeat(" ", MaxMessageSize+1), "{", `{"jsonrpc":"2.0","method":"textDocument/didOpen","params":7}`))
	must(t, err)
	e.awaitMessage("the limit is 16 MiB")
	e.awaitMessage("not JSON-RPC")
	if got := e.definition(webFile, "include n‸tp"); got != "init.pp:1 ntp" {
		t.Errorf("afterwards the definition is %q", got)
	}
}

func TestHowASessionEnds(t *testing.T) {
	serve := func(input string) (string, error) {
		var out strings.Builder
		err := Serve(t.Context(), Config{}, strings.NewReader(input), &out)
		return out.String(), err
	}
	if _, err := serve(framed(`{"jsonrpc":"2.0","method":"exit"}`)); !errors.Is(err, ErrNoShutdown) {
		t.Errorf("exit without shutdown: %v", err)
	}
	out, err := serve(framed(`{"jsonrpc":"2.0","id":1,"method":"shutdown"}`))
	must(t, err)
	expectParts(t, out, "not initialized")
	for input, want := range map[string]string{"hello\r\n\r\n": "no Content-Length", strings.Repeat("x", 1<<20): "limit of 64 KiB"} {
		_, err := serve(input)
		expectParts(t, fmt.Sprint(err), want)
	}
}

func TestBrokenSettingsAreReportedAndCanBeFixed(t *testing.T) {
	const settings = ".puppet-impact.yaml"
	e := startEditor(t, newRepo(t, settings, "fcats: facts\n"))
	e.set(webFile, e.read(webFile))
	e.awaitMessage("fcats")
	e.set(settings, "facts: facts\n")
	e.save(settings)
	e.marks(webFile)
}

func TestASlowFleetBlocksNoKeystroke(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	// This ENC never answers, so the session can end only if the work on the fleet is cancelled.
	enc := filepath.Join(t.TempDir(), "enc")
	must(t, os.WriteFile(enc, []byte("#!/bin/sh\ntouch \"$0.started\"\nexec sleep 600\n"), 0o700))
	e := startEditor(t, newRepo(t), func(config *Config) { config.Options.ENC = enc })
	e.replace(commonFile, "port: 80", "port: 81")
	e.save(commonFile)
	hovered := make(chan error)
	at := e.at(commonFile, "web::po‸rt: 81")
	go func() {
		_, err := e.Hover(e.ctx, &protocol.HoverParams{TextDocumentPositionParams: at})
		hovered <- err
	}()
	for _, err := os.Stat(enc + ".started"); err != nil; _, err = os.Stat(enc + ".started") {
		time.Sleep(10 * time.Millisecond)
	}
	// The hover may not have arrived yet, so the typing goes on until a keystroke has cancelled it.
	for {
		e.replace(webFile, "include ", "include  ")
		e.marks(webFile)
		select {
		case err := <-hovered:
			expectParts(t, fmt.Sprint(err), "content modified")
			return
		default:
		}
	}
}

func TestPositionsCountUTF16(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", "😀", "\n", "\r\n", "\t", "日本"}
	for range 200 {
		var content, line string
		var want protocol.Position
		cut := random.IntN(20)
		offset := 0
		for i := range 20 {
			if i == cut {
				offset = len(content)
				want = protocol.Position{Line: uint32(strings.Count(content, "\n")), Character: uint32(len(utf16.Encode([]rune(line))))}
			}
			content += pieces[random.IntN(len(pieces))]
			line = content[strings.LastIndexByte(content, '\n')+1:]
		}
		in := newText(content)
		if got := in.position(offset); got != want || in.offset(want) != offset {
			t.Fatalf("%q at %d: got %v and %d, want %v", content, offset, got, in.offset(want), want)
		}
	}
}

// TestHalfWrittenFiles cuts pieces out of files, and asks everything at the cut. No request may fail.
func TestHalfWrittenFiles(t *testing.T) {
	e := startEditor(t, newRepo(t))
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{webFile, "manifests/site.pp", commonFile, "site/profile/templates/web.conf.erb"} {
		original := e.read(name)
		whole := []rune(original)
		for range 40 {
			cut := random.IntN(len(whole))
			before := string(whole[:cut])
			e.set(name, before+string(whole[min(len(whole), cut+random.IntN(60)):]))
			at := e.at(name, before+"‸")
			_, definitionErr := e.Definition(e.ctx, &protocol.DefinitionParams{TextDocumentPositionParams: at})
			_, referencesErr := e.References(e.ctx, &protocol.ReferenceParams{TextDocumentPositionParams: at})
			_, completionErr := e.Completion(e.ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})
			_, hoverErr := e.Hover(e.ctx, &protocol.HoverParams{TextDocumentPositionParams: at})
			_, outlineErr := e.DocumentSymbol(e.ctx, &protocol.DocumentSymbolParams{TextDocument: e.id(name)})
			if err := errors.Join(definitionErr, referencesErr, completionErr, hoverErr, outlineErr); err != nil {
				t.Fatalf("at %v in:\n%s\n%v", at.Position, e.read(name), err)
			}
			e.marks(name)
		}
		e.set(name, original)
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func TestEditedTextsAreNotKept(t *testing.T) {
	e := startEditor(t, newRepo(t))
	const edits = 60
	padding := "# " + strings.Repeat("x", 100<<10) + "\n"
	original := e.read(webFile)
	var before float64
	for i := range edits {
		e.set(webFile, fmt.Sprintf("%s%s# %d\n", original, padding, i))
		e.marks(webFile)
		if i == 1 {
			before = liveHeap()
		}
	}
	if growth := liveHeap() - before; growth > float64(edits*len(padding)/3) {
		t.Errorf("%d edits of %d bytes left %.0f bytes", edits, len(padding), growth)
	}
}
