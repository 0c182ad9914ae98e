// The race detector has nothing to find here, and would double the long build of the browser driver.
//go:build !race

package report

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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
func drawn() chromedp.Action[chromedp.Void] { return chromedp.WaitReady(chromedp.CSS("body.ready")) }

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
	small := func() *rules.Report { return fleetWide(30, 10) }
	for _, c := range []struct {
		name   string
		report func() *rules.Report
		steps  func(*browser)
	}{
		{"from file to nodes", small, followAFile}, {"map", small, useTheMap}, {"search", small, search}, {"ticks", small, tick},
		{"theme", small, switchTheme}, {"large fleet", small, openALargeFleet}, {"markup", small, openMarkup}, {"lint", small, openLint},
		{"search for a node", review, searchForANode}, {"search for restarts and labels", review, searchForRestartsAndLabels},
		{"files that break or share", review, clickFiles}, {"filter narrows cards", review, narrowCards},
		{"tick under a filter", review, tickUnderAFilter}, {"stale ticks", review, expireTicks}, {"counts", review, compareCounts},
		{"probes and classes", probed, unfoldAClass}, {"scrolling", tallCards, keepOnesPlace}, {"narrow screen", review, fitANarrowScreen},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := &browser{t, tab}
			b.open(c.report())
			c.steps(b)
			b.expect("localStorage.clear()", "undefined")
		})
	}
}

// chromedp types the slash although the page cancels it.
const find = "/" + kb.Backspace

func followAFile(b *browser) {
	b.expect("all('.level, h1, .drawing .resource text')", "DANGER,breaks 1 node,A[a],B[b]")
	b.expect("all('.drawing .link.fault').length", "2")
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
	b.press(find + "8007")
	b.expect("all('h3')", "File[/etc/app/7.conf]")
	b.press(kb.Escape + find + "NODE00013 8.conf")
	b.expect("all('h3')", "File[/etc/app/8.conf]")
}

func tick(b *browser) {
	b.press("jjx")
	b.expect("all('#reviewed, .done h3')", "1/11 reviewed,File[/etc/app/0.conf]")
	b.do(chromedp.Reload(), drawn())
	b.click("#hide-reviewed")
	b.expect("[all('#reviewed'), all('.card').length]", "1/11 reviewed,10")
	b.open(fleetWide(40, 10))
	b.expect("all('#reviewed')", "0/11 reviewed")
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
		b.expect(`[all('.card').length, all('img, a').length, /[\u202e\x1b]/.test(all('header, .columns'))]`, "10,0,false")
	}
}

func openLint(b *browser) {
	b.open(&rules.Report{Findings: fleetWide(30, 0).Findings})
	b.expect("all('h1, aside, h3, .nodes')", "1 error,dependency cycle,1 node")
}

func searchForANode(b *browser) {
	b.press(find + "web06")
	b.expect("all('.name')", "content,«1»,peer6")
	b.expect("all('.slot-values code')", "192.0.2.6")
	b.press(kb.Escape + find + "mail01")
	b.expect("all('.subjects p, .empty')", " unchanged: mail01.example.com,There is no entry about this. Clear the filters")
	b.press("x")
	b.expect("all('.subjects p, .empty')", "Nothing matches. Clear the filters")
	b.press(kb.Escape + find + "192.0.2.5")
	b.expect("all('.slot-values > span')", "192.0.2.5 on web05.example.com")
}

func searchForRestartsAndLabels(b *browser) {
	b.press(find + "nginx")
	b.expect("all('.refreshes button, h3')", "↻ restarts Service[nginx] on 6 nodes")
	b.press(kb.Escape + find + "site:fra")
	b.expect("all('.card-head .nodes')", "3 of 6 nodes,3 of 6 nodes")
}

func clickFiles(b *browser) {
	b.click(`.file[value="db.yaml"]`)
	b.expect("all('h3')", "port expects an Integer")
	b.click(`.file[value="common.yaml"]`)
	b.expect("all('h3, .card .place')", "File[/etc/app.conf],common.yaml:4")
	b.expect("all('.refreshes code')", "Service[nginx]")
}

func narrowCards(b *browser) {
	b.click("#legend button:nth-child(3)")
	b.expect("all('.refreshes .muted, .card-head .nodes')", " on 2 of 6 nodes,2 of 6 nodes,2 of 6 nodes")
	b.expect("all('.name')", "content,«1»,peer1,peer2")
}

func tickUnderAFilter(b *browser) {
	b.press(find + "site:fra" + kb.Enter + "x")
	b.expect("all('.done h3, #reviewed')", "0/3 reviewed,File[/etc/app.conf]")
	b.press(kb.Escape)
	b.expect("[all('.done').length, all('.tick:indeterminate').length]", "0,1")
	b.press(find + "site:ams" + kb.Enter + "x" + kb.Escape)
	b.expect("all('.done h3, #reviewed')", "1/3 reviewed,File[/etc/app.conf]")
}

func expireTicks(b *browser) {
	withSecret := func() *rules.Report {
		r := review()
		r.Changes[1].Variants = []rules.Variant{{Nodes: r.Changes[1].Nodes, Parameters: []rules.Parameter{{Name: "password", Note: "changed (sensitive)"}}}}
		return r
	}
	b.open(withSecret())
	b.press("jxjxjx")
	b.do(chromedp.Reload(), drawn())
	b.expect("all('#reviewed')", "3/3 reviewed")
	// The secret may be another now, and the error has spread.
	later := withSecret()
	later.Findings[0].Nodes = append(later.Findings[0].Nodes, "mail01.example.com")
	b.open(later)
	b.expect("all('.done h3')", "File[/etc/app.conf]")
}

func compareCounts(b *browser) {
	b.expect("all('#legend button')", "1 broken,6 changed,2 uncertain,1 unchanged")
	b.expect("all('#totals > *')", "12resources to change,summed over the nodes")
}

func unfoldAClass(b *browser) {
	b.expect("[document.querySelector('#fleet').hidden, all('#probes .legend button, .card-head .nodes')]", "true,1 changed probe,1 probe")
	b.expect("all('h3')", "role::web gains profile::tls,edits role::web; reached from node /^web/,No node runs these lines; only a probe does")
	b.click(".unfold")
	b.expect("all('#entries h2')", "Changes 41")
	b.press(kb.Escape + find + "tls/39")
	b.expect("all('h3')", "File[/etc/tls/39]")
}

// tallCards returns a report whose changes are each taller than the window.
func tallCards() *rules.Report {
	r := fleetWide(30, 10)
	for i := range r.Changes {
		long := rules.Parameter{Name: "content", Diff: "@@ -0,0 +1,40 @@\n" + strings.Repeat("+line\n", 40)}
		r.Changes[i].Variants[0].Parameters = []rules.Parameter{long, long}
	}
	return r
}

func keepOnesPlace(b *browser) {
	const current = "document.activeElement.querySelector('h3')"
	const headIsInView = current + ".getBoundingClientRect().top > document.querySelector('.toolbar').offsetHeight"
	b.press("jjjjk")
	b.expect("["+current+".textContent, "+headIsInView+"]", "File[/etc/app/5.conf],true")
	b.expect("(window.before = scrollY) > 1000", "true")
	for _, query := range []string{"", "conf"} {
		b.press(find + query)
		if query != "" {
			b.expect("document.querySelector('.card').getBoundingClientRect().top > 0", "true")
		}
		b.press(kb.Escape)
		b.expect("["+current+".textContent, scrollY === window.before]", "File[/etc/app/5.conf],true")
	}
}

func fitANarrowScreen(b *browser) {
	b.do(chromedp.EmulateViewport(390, 800))
	defer b.do(chromedp.EmulateViewport(1400, 1000))
	b.do(chromedp.Focus(chromedp.CSS(".tile:nth-child(2) svg")))
	b.press(strings.Repeat(kb.ArrowRight, 5))
	b.expect("all('#tip b')", "web06.example.com")
	b.expect(`[...document.querySelectorAll('#tip, header *, .tile-name *, .chip, .file *, .card-head *')]
		.filter((e) => e.getBoundingClientRect().right > 390 || e.clientWidth && e.scrollWidth > e.clientWidth + 1).map((e) => e.textContent)`, "")
	b.expect("[document.querySelector('#tip').hidden, document.documentElement.scrollWidth <= 390]", "false,true")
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
