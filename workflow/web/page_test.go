//go:build harness

package web

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/gofrs/flock"

	"osf/workflow/board"
	"osf/workflow/store"
)

func TestRealPage(t *testing.T) {
	browser := startChromium(t)
	for _, c := range []struct {
		name string
		use  func(*served, tab)
	}{
		{"signing in", signingIn},
		{"forms", fillingInForms},
		{"moving cards", movingCards},
		{"a long column", scrollingFar},
		{"a task from start to merge", followingATask},
		{"a plan, a review and a repair", deciding},
		{"candidates", comparingCandidates},
		{"graphs", drawingGraphs},
		{"a card with only a name", namingOnly},
		{"a killed workflow", noticingADeath},
		{"a lost connection", catchingUp},
		{"a dark phone", usingAPhone},
	} {
		t.Run(c.name, func(t *testing.T) { c.use(serve(t), openTab(browser, t)) })
	}
}

func signingIn(s *served, p tab) {
	p.do(chromedp.Navigate(s.url))
	p.enter("input[type=password]", s.token)
	p.press(kb.Enter)
	p.see("h2", "Turn a plan into cards")

	var err error
	s.token, err = s.Token.Renew()
	check(s.t, err)
	s.add(`"name":"Secret"`)
	p.see(".problem", "was renewed")

	p.signIn(s)
	p.seeCards("backlog", "Secret")
	p.await(`!location.href.includes("osf1_") && !document.cookie`)
}

func fillingInForms(s *served, p tab) {
	first := s.add(`"name":"First"`)
	s.add(`"name":"Bug fix","status":"template","prompt":"Reproduce it."`)
	p.signIn(s)

	p.call(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "n", Text: "n"})
	p.enter("[name=name]", "Contest")
	p.enter("[name=prompt]", "Compete.")
	p.click("label", "Best of N")
	p.click("button", "Add worker")
	p.click("label", "First")
	p.enter("[name=minSuccessfulWorkers]", "0")
	p.click("button", "Add task")
	p.see(".problem", "minSuccessfulWorkers")
	p.press(kb.Escape)
	p.see("h2", "Discard your changes?")
	p.click("dialog.small button", "Cancel")
	p.click("[name=minSuccessfulWorkers]", "")
	p.press(kb.Backspace)
	p.press(kb.Enter, kb.ModifierCtrl)
	p.seeNo("dialog")
	p.see(".chip", "After First")
	s.want(200, "GET", "/api/tasks", "").is("2.prompt", "Compete.", "2.requirements.0", first, "2.bestOfNConfig.workers.#.count", "[3,1]")

	p.click("button", "Actions for Bug fix")
	p.click("[role=menuitem]", "New task from this")
	p.click("button", "Add task")
	p.seeCards("backlog", "First,Contest,Bug fix")

	// An edit sends only what it changed, so it does not undo another's.
	p.click("button", "Actions for First")
	p.click("[role=menuitem]", "Edit")
	s.want(200, "PATCH", "/api/tasks/"+first, `{"prompt":"From elsewhere."}`)
	p.enter("[name=name]", " again")
	p.click("button", "Save")
	s.until("/api/tasks/"+first, "name", "First again").is("prompt", "From elsewhere.")

	p.click("button", "Options")
	p.enter("[name=command]", "make")
	p.click("button", "Save")
	s.until("/api/options", "command", "make")

	p.enter("[type=search]", "reproduce")
	p.seeCards("backlog", "Bug fix")
}

func movingCards(s *served, p tab) {
	for _, name := range []string{"Ant", "Bee", "Cat"} {
		s.add(`"prompt":"wait:","name":"` + name + `"`)
	}
	p.signIn(s)
	p.drag(p.locate(".title", "Cat"), p.locate(".title", "Ant"))
	p.seeCards("backlog", "Cat,Ant,Bee")
	p.seeNo("dialog")
	p.drag(p.locate(".title", "Bee"), p.locate("[data-column=executing]", ""))
	p.seeCards("executing", "Bee")
	p.drag(p.locate(".title", "Bee"), p.locate("[data-column=backlog]", ""))
	p.seeCards("backlog", "Cat,Ant,Bee")

	p.await("!document.activeElement.blur()")
	p.press(kb.ArrowDown)
	p.see(":focus", "Cat")
	p.press(kb.ArrowDown, kb.ModifierShift)
	p.seeCards("backlog", "Ant,Cat,Bee")
	p.press(kb.ArrowRight, kb.ModifierShift)
	p.seeCards("executing", "Cat")
	p.press(kb.Enter)
	p.see("dialog h2", "Cat")
	p.press(kb.Escape)
	p.see(".title:focus", "Cat")
}

func scrollingFar(s *served, p tab) {
	for i := range 100 {
		s.add(fmt.Sprintf(`"name":"Card %d"`, i+1))
	}
	p.signIn(s)
	p.enter("[type=search]", "card 100")
	p.seeCards("backlog", "Card 100")
	p.press(kb.Escape)
	p.await(`(document.querySelector("[data-column=backlog] .cards").scrollTop = 1e6) && document.querySelectorAll(".card").length === 100`)
}

func followingATask(s *served, p tab) {
	const markup = `<img src=x onerror=alert(1)><b>bold</b>`
	s.add(fmt.Sprintf(`"name":%q,"prompt":%q,"executionModel":"a/<b>"`, markup, "write:hello ask:deploy ask:publish\nsay:"+markup))
	p.signIn(s)
	p.click("button", "Start")
	p.see("dialog .row", markup)
	p.click("dialog button", "Start")

	p.see(".card pre", "deploy")
	p.await(`document.title.startsWith("(1)")`)
	p.click(".card button", "Allow")
	p.see(".card pre", "publish")
	p.click(".title", "")
	p.see(".transcript", "write hello")
	p.click("dialog button", "Allow")
	p.see(".transcript [data-kind=message]", markup)
	p.seeCards("done", markup)
	p.click(".tabs a", "Changes")
	p.see(".file .added", "+by a/<b>")
	p.click(".tabs a", "Graph")
	p.see(".node[data-tone=good]", "merge")
	p.seeNo("b, main img, dialog img")

	p.press(kb.Escape)
	s.add(`"name":"Risky","prompt":"ask:erase"`)
	p.click("button", "Actions for Risky")
	p.click("[role=menuitem]", "Start")
	p.click(".card button", "Deny")
	p.see(".card[data-tone=bad]", "not allowed")
}

func deciding(s *served, p tab) {
	s.add(`"name":"Careful","prompt":"write:flawed","planmode":true,"review":true,"maxReviewRunsOverride":1`)
	s.want(200, "POST", "/api/start", "")
	p.signIn(s)
	p.click(".card[data-tone=ask] .title", "Careful")
	p.see(".callout", "A long plan.")
	p.click("button", "Ask for a revision")
	p.see(".toast", "feedback is blank")
	p.enter("textarea", "Shorter.")
	p.click("button", "Ask for a revision")
	p.see(".callout", "A short plan.")
	p.click("button", "Approve")
	p.see(".callout", "Stuck")
	p.click(".tabs a", "Reviews")
	p.see(".gaps", "There is no test.")
	p.click(".callout button", "More")
	p.click("[role=menuitem]", "Merge anyway")
	p.click("dialog.small button", "Merge anyway")
	p.seeCards("done", "Careful")
}

func comparingCandidates(s *served, p tab) {
	id := s.add(`"name":"Contest",` + bestOfTwo)
	s.want(200, "POST", "/api/start", "")
	p.signIn(s)
	p.click(".card[data-tone=ask] .title", "Contest")
	p.see(".callout", "Too close to call.")
	if one, two := p.locate(".candidate .path", "one.txt"), p.locate(".candidate .path", "two.txt"); one.Y != two.Y || one.X >= two.X {
		s.t.Errorf("the candidates are at %v and %v, not side by side", one, two)
	}
	p.click(".candidate:last-child button", "Use this one")
	p.click("dialog.small button", "Use it")
	p.see(".candidate[data-status=selected]", "two.txt")
	s.settled(id).is("status", "done")
	s.file("two.txt")
}

func drawingGraphs(s *served, p tab) {
	base := s.add(`"name":"Base"`)
	left, right := s.add(`"name":"Left","requirements":["`+base+`"]`), s.add(`"name":"Right","requirements":["`+base+`"]`)
	s.add(fmt.Sprintf(`"name":"Join","requirements":[%q,%q]`, left, right))
	p.signIn(s)
	p.click("a", "Run order")
	top, l, r, bottom := p.locate(".node", "Base"), p.locate(".node", "Left"), p.locate(".node", "Right"), p.locate(".node", "Join")
	if top.Y >= l.Y || l.Y != r.Y || r.Y >= bottom.Y || l.X >= top.X || top.X >= r.X {
		s.t.Errorf("a diamond is drawn as %v, %v, %v, %v", top, l, r, bottom)
	}

	p.click("a", "Workflows")
	p.see("h2", "No workflow has run yet")
	s.parkedWorkflow()
	p.click(".row", "Version 2")
	p.see(".callout", "Ship it?")
	p.see(".node[data-tone=ask]", "confirm")
	p.await(`document.querySelectorAll(".edge[data-back]").length === 1`)
	p.click(".node", "build")
	p.see(".step pre", "built")
	p.click("main button", "Stop")
	p.click("dialog button", "Stop")
	p.see(".chip", "Cancelled")
}

func namingOnly(s *served, p tab) {
	p.signIn(s)
	p.see("h2", "Turn a plan into cards")
	p.call(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "n", Text: "n"})
	p.enter("[name=name]", "Tidy up")
	p.click("button", "Add task")
	p.seeCards("backlog", "Tidy up")
	s.want(200, "GET", "/api/tasks", "").is("0.prompt", "Tidy up")
	p.seeNo(".card .excerpt")
}

func noticingADeath(s *served, p tab) {
	id, runs := s.parkedWorkflow(), s.Workflows.Engine.Store
	_, err := runs.MoveRun(id, store.Outcome{Status: store.Running}, store.Waiting)
	check(s.t, err)
	// A killed owner lets go of this lock, and writes nothing.
	owner := flock.New(filepath.Join(runs.Dir(), "runs", id+".lock"))
	p.signIn(s)
	for _, view := range []string{"#/workflows", "#/workflows/" + id} {
		check(s.t, owner.Lock())
		p.await(fmt.Sprintf("location.hash = %q", view))
		p.see("main .chip", "Waiting")
		check(s.t, owner.Unlock())
		p.see("main .chip", "Failed")
	}
	p.await(`![...document.querySelectorAll(".top button")].some((e) => e.textContent.includes("Start") && e.checkVisibility())`)
}

func catchingUp(s *served, p tab) {
	gone := s.add(`"name":"Old"`)
	p.signIn(s)
	p.seeCards("backlog", "Old")
	s.hangUp()
	p.see(".offline", "lost")
	_, err := s.Board.Delete(s.t.Context(), gone)
	check(s.t, err)
	_, err = s.Board.Create(board.Patch([]byte(`{"name":"New","prompt":"Do it."}`)))
	check(s.t, err)
	s.listen()
	p.seeCards("backlog", "New")
	p.seeNo(".offline .icon")
}

func usingAPhone(s *served, p tab) {
	long := strings.Repeat("Long", 40)
	s.add(`"name":"` + long + `"`)
	s.add(`"name":"Short"`)
	p.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	p.call(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	p.signIn(s)
	p.await(`getComputedStyle(document.documentElement).backgroundColor.match(/\d+/g).every((part) => part < 40)`)
	p.swipe(p.locate("li:last-child .grip", ""), p.locate("li:first-child .grip", ""))
	p.seeCards("backlog", "Short,"+long)
	p.click(".title", long)
	p.see("dialog", "Prompt")
	p.await(`innerWidth === 360 && [...document.querySelectorAll(".top, .toolbar, dialog, .content")].every((e) => e.scrollWidth <= 360)`)
}

// BenchmarkPage loads the page of a board with 1,000 cards, until it has drawn them.
func BenchmarkPage(b *testing.B) {
	s, p := serve(b), openTab(startChromium(b), b)
	s.fill()
	p.signIn(s)
	for b.Loop() {
		p.do(chromedp.Reload())
		p.see("[data-column=backlog] > header", "1000")
		p.await(`requestAnimationFrame(() => setTimeout(() => (window.drawn = true))) && window.drawn`)
	}
}
