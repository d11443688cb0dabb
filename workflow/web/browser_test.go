//go:build harness

package web

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	_ "osf/harnesses/harnesstest" // It leaves this process no network but loopback.
)

// startChromium returns the context of a new browser. Only for root does chromedp turn its sandbox off.
func startChromium(t testing.TB) context.Context {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v: run .ci/setup", err)
	}
	home := t.TempDir()
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.Env("HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home), chromedp.StartTimeout(patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("force-prefers-reduced-motion", true))...)
	t.Cleanup(stop)
	// Its errors are about events that are newer than it is.
	ctx, _ = chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {}))
	check(t, chromedp.Do(ctx))
	t.Cleanup(func() { check(t, chromedp.Cancel(ctx)) })
	return ctx
}

// A tab is used with a real mouse and keyboard. Its test fails if the page throws or breaks its policy.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func openTab(browser context.Context, t testing.TB) tab {
	t.Helper()
	var faults sync.Map
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		if e, ok := event.(*runtime.EventExceptionThrown); ok {
			faults.Store((&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error(), true)
		} else if e, ok := event.(*log.EventEntryAdded); ok && e.Entry.Source == log.EntrySourceSecurity {
			faults.Store(e.Entry.Text, true)
		}
	}))
	t.Cleanup(func() {
		closeTab()
		for fault := range faults.Range {
			t.Errorf("the page: %s", fault)
		}
	})
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1400, 900))
	return p
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	check(p.t, chromedp.Do(p.ctx, actions...))
}

// call sends a protocol command for which chromedp has no action.
func (p tab) call[P, R any](command cdp.Command[P, R], params P) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, command, params)
	check(p.t, err)
}

// signIn opens a server's link, and waits for the board.
func (p tab) signIn(s *served) {
	p.t.Helper()
	p.do(chromedp.Navigate(SignInLink(s.url+"/", s.token)))
	p.see("nav", "Run order")
}

// await evaluates JavaScript until it gives something truthy, which it returns as JSON.
func (p tab) await(script string) (value string) {
	p.t.Helper()
	var err error
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(15 * time.Millisecond) {
		// Evaluating fails while the page loads again.
		if value, err = chromedp.Run(p.ctx, chromedp.Evaluate[string]("JSON.stringify(("+script+") || undefined) ?? ''")); err == nil && value != "" {
			return value
		}
	}
	text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	p.t.Fatalf("gave up waiting for %s (%v); the page says:\n%s", script, err, text)
	return ""
}

// find is JavaScript for the last visible element that a selector matches and that holds a text.
// The last is in the topmost dialog.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].findLast((e) => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
}

func (p tab) see(selector, text string) {
	p.t.Helper()
	p.await(find(selector, text))
}

func (p tab) seeNo(selector string) {
	p.t.Helper()
	p.await("!" + find(selector, ""))
}

// seeCards requires the names of the cards in a column, joined by commas.
func (p tab) seeCards(column, names string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`[...document.querySelectorAll("[data-column=%s] .title")].map((e) => e.textContent).join() === %q`, column, names))
}

type point struct{ X, Y float64 }

// locate scrolls to an element, and returns its middle once nothing covers that.
func (p tab) locate(selector, text string) (at point) {
	p.t.Helper()
	check(p.t, json.Unmarshal([]byte(p.await(`((e) => {
		e?.scrollIntoView({ block: "nearest", inline: "nearest" });
		const box = e?.getBoundingClientRect();
		const at = box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
		return at && e.contains(document.elementFromPoint(at.x, at.y)) && at;
	})(`+find(selector, text)+`)`)), &at))
	return at
}

func (p tab) click(selector, text string) {
	p.t.Helper()
	at := p.locate(selector, text)
	p.do(chromedp.MouseClickXY(at.X, at.Y))
}

func (p tab) enter(selector, text string) {
	p.t.Helper()
	p.click(selector, "")
	p.call(input.InsertText, input.InsertTextParams{Text: text})
}

func (p tab) press(key string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(key, chromedp.KeyModifiers(modifiers...)))
}

func (p tab) drag(from, to point) {
	p.t.Helper()
	p.do(chromedp.MouseEvent(chromedp.MousePressed, from.X, from.Y, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseMoved, (from.X+to.X)/2, (from.Y+to.Y)/2, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseMoved, to.X, to.Y, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, to.X, to.Y, chromedp.ButtonLeft))
}

func (p tab) swipe(from, to point) {
	p.t.Helper()
	touch := func(kind input.DispatchTouchEventType, x, y float64) {
		p.call(input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: []*input.TouchPoint{{X: x, Y: y}}})
	}
	touch(input.DispatchTouchEventTypeTouchStart, from.X, from.Y)
	touch(input.DispatchTouchEventTypeTouchMove, (from.X+to.X)/2, (from.Y+to.Y)/2)
	touch(input.DispatchTouchEventTypeTouchMove, to.X, to.Y)
	touch(input.DispatchTouchEventTypeTouchEnd, to.X, to.Y)
}
