// The race detector has nothing to find here, and would double the long build of the browser driver.
//go:build !race

package report

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"puppet-impact/rules"
)

// browser is a tab of headless Chromium.
type browser struct {
	testing.TB
	ctx context.Context
}

func newBrowser(t testing.TB) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WindowSize(1400, 1000),
		chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopWaiting := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &browser{t, ctx}
	b.do()
	// An exception and a breach of the page's policy both end up on the console.
	messages := chromedp.Console(ctx)
	complaints := make(chan []string)
	go func() {
		var texts []string
		for message, err := range messages {
			if err != nil {
				break
			}
			texts = append(texts, message.Text)
		}
		complaints <- texts
	}()
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopWaiting()
		for _, text := range <-complaints {
			t.Errorf("on the console: %s", text)
		}
	})
	return b
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

func (b *browser) open(r *rules.Report) {
	b.Helper()
	name := filepath.Join(b.TempDir(), "report.html")
	if err := os.WriteFile(name, []byte(render(b, "html", r, Options{})), 0o600); err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(name)}).String()), drawn())
}

// drawn waits for the page's script, which goes on after the load event.
func drawn() chromedp.Action[chromedp.Void] { return chromedp.WaitReady(chromedp.CSS("#kind option")) }

func (b *browser) click(selector string) { b.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }
func (b *browser) press(keys string)     { b.Helper(); b.do(chromedp.KeyEvent(keys)) }

// expect compares the value of an expression, in which all(selector) gives the texts of elements.
func (b *browser) expect(expression, want string) {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](
		"{ const all = (s) => [...document.querySelectorAll(s)].map((e) => e.textContent); String("+expression+") }"))
	if err != nil || got != want {
		b.Errorf("%s is %q, want %q (%v)", expression, got, want, err)
	}
}

func TestPageInABrowser(t *testing.T) {
	tab := newBrowser(t).ctx
	for name, steps := range map[string]func(*browser){
		"from file to nodes": followAFile, "map": useTheMap, "search": search, "review": review, "theme": switchTheme,
		"large fleet": openALargeFleet, "markup": openMarkup, "lint": openLint,
	} {
		t.Run(name, func(t *testing.T) {
			b := &browser{t, tab}
			b.open(fleetWide(30, 10))
			steps(b)
		})
	}
}

func followAFile(b *browser) {
	b.expect("all('.level, h1, .drawing .resource text')", "DANGER,breaks 1 node,A[a],B[b]")
	b.click(".file:nth-child(2)")
	b.expect("all('.cause, h3')", "data/role1.yaml:2,File[/etc/app/1.conf],data/role1.yaml:7,File[/etc/app/6.conf]")
	b.expect("all('.card mark')", "80,8001,80,8006")
	b.expect("all('#map .changed:not(.dim)').length", "1")
	b.click(".nodes")
	b.expect("all('.card .node-list button')", "node00001.example.com,node00011.example.com,node00021.example.com")
	b.click(".card .node-list button")
	b.expect("all('#filters button')", "data/role1.yaml ✕,node00001.example.com ✕")
	b.press(kb.Escape)
	b.expect("all('.card').length", "11")
}

func useTheMap(b *browser) {
	b.expect("all('.tile-name').slice(0, 2)", "role91/3,role03/3")
	b.press("m" + kb.Enter)
	b.expect("all('#filters button, h3')", "node00029.example.com ✕,dependency cycle")
	b.press(kb.ArrowRight + kb.Enter)
	b.expect("all('#tip b, .empty button').join()", "Clear the filters,node00009.example.com")
	b.click(".tile:nth-child(2) path.changed")
	b.expect("all('#filters button')", "node00010.example.com ✕")
	b.do(chromedp.Focus(chromedp.CSS("#grouping")))
	b.press("o")
	b.expect("all('.tile-name')", "os26/10,os05/10,os15/10")
}

func search(b *browser) {
	// chromedp types the slash although the page cancels it.
	const find = "/" + kb.Backspace
	b.press(find + "8007")
	b.expect("all('h3')", "File[/etc/app/7.conf]")
	b.press(kb.Escape + find + "NODE00013 8.conf")
	b.expect("all('h3')", "File[/etc/app/8.conf]")
}

func review(b *browser) {
	b.press("jjx")
	b.expect("all('#reviewed, .done h3')", "1/11,File[/etc/app/0.conf]")
	b.do(chromedp.Reload(), drawn())
	b.click("#hide-reviewed")
	b.expect("[all('#reviewed'), all('.card').length]", "1/11,10")
	b.open(fleetWide(40, 10))
	b.expect("all('#reviewed')", "0/11")
	b.expect("localStorage.clear()", "undefined")
}

func switchTheme(b *browser) {
	b.expect("getComputedStyle(document.body).backgroundColor", "rgb(244, 245, 248)")
	b.press("t")
	b.expect("getComputedStyle(document.body).backgroundColor", "rgb(14, 17, 23)")
	b.press("t")
}

func openALargeFleet(b *browser) {
	b.open(fleetWide(10_000, 100))
	b.expect("all('#legend button')", "1 broken,5,000 changed,4,999 unchanged")
	b.expect("all('*').length < 2000", "true")
	b.click("#entries .more")
	b.expect("all('.card').length", "91")
}

func openMarkup(b *browser) {
	for seed := range uint64(5) {
		b.open(quoting(markupFrom(seed)))
		b.expect(`[all('.card').length, all('img, a').length, /[\u202e\x1b]/.test(all('header, .columns'))]`, "4,0,false")
	}
}

func openLint(b *browser) {
	b.open(&rules.Report{Findings: fleetWide(30, 0).Findings})
	b.expect("all('h1, aside, h3, .nodes')", "1 error,dependency cycle,1 node")
}

// BenchmarkPage is the time from asking for the page until it is drawn.
func BenchmarkPage(b *testing.B) {
	tab := newBrowser(b)
	tab.open(fleetWide(10_000, 500))
	for b.Loop() {
		tab.do(chromedp.Reload(), drawn(), chromedp.Evaluate[chromedp.Void](
			"new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))", chromedp.EvalAwaitPromise))
	}
}
