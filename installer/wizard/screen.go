package wizard

import (
	"context"
	"iter"
	"os"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"
)

// The smallest terminal that holds a question.
const minWidth, minHeight = 40, 14

// terminalFor draws screens where it can, and prints lines elsewhere.
func terminalFor(in, out *os.File) terminal {
	width, height, _ := term.GetSize(int(out.Fd())) // an unknown size is zero
	if os.Getenv("TERM") == "dumb" || width < minWidth || height < minHeight {
		return newPrompter(in, out).converse
	}
	return func(ctx context.Context, questions iter.Seq[*question]) error {
		next, stop := iter.Pull(questions)
		defer stop()
		// What fails before the first question does so with the terminal untouched.
		q, asking := next()
		if !asking {
			return nil
		}
		s := &screen{next: next, theme: newTheme(), width: width, height: height}
		s.show(q)
		return s.run(ctx, in, out)
	}
}

// screen hosts a huh field for each question in turn. One program serves them
// all, so nothing flickers and no key that is typed ahead is lost.
type screen struct {
	next          func() (*question, bool)
	theme         huh.Theme
	width, height int
	page
}

func (s *screen) run(ctx context.Context, in, out *os.File) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Naming the profile also saves asking tmux for it, in a subprocess.
	profile := colorprofile.ANSI
	if os.Getenv("NO_COLOR") != "" {
		profile = colorprofile.ASCII
	}
	_, err := tea.NewProgram(s,
		tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(120),
		tea.WithInput(keyboard{in, cancel}), tea.WithOutput(out), tea.WithColorProfile(profile),
	).Run()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// keyboard reports the end of input, after which Bubble Tea would wait for ever.
type keyboard struct {
	*os.File
	ended func()
}

func (k keyboard) Read(p []byte) (int, error) {
	n, err := k.File.Read(p)
	if err != nil {
		k.ended()
	}
	return n, err
}

// Name has the terminal polled with select. On macOS the default, kqueue, fails
// on /dev/tty, which is standard input under install.sh.
func (keyboard) Name() string { return "/dev/tty" }

// listArrived says that a harness has answered with its models.
type listArrived struct{}

func (s *screen) Init() tea.Cmd { return nil }

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if s.question == nil {
		return s, nil
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.width, s.height = max(msg.Width, minWidth), max(msg.Height, minHeight)
		s.layOut(s.selection())
	case listArrived:
		if s.search != nil && s.typed == "" {
			s.layOut(s.selection())
		} else if s.search != nil {
			s.layOut(nil)
		}
	case tea.PasteMsg:
		s.edit(msg)
	case tea.KeyPressMsg:
		return s, s.press(msg)
	}
	return s, nil
}

func (s *screen) press(key tea.KeyPressMsg) tea.Cmd {
	s.problem = ""
	switch key.String() {
	case "ctrl+c", "ctrl+d":
		s.question = nil
		return tea.Quit
	case "ctrl+z":
		return tea.Suspend
	case "esc", "shift+tab":
		s.back = true
		return s.advance()
	case "enter", "ctrl+j": // Enter arrives as ctrl+j if it was typed before the first screen
		if err := s.accept(s.selection()); err != nil {
			s.problem = err.Error()
			return nil
		}
		return s.advance()
	case "up", "down", "ctrl+p", "ctrl+n":
		if !s.scroll(key.String()) {
			s.field.Update(key)
		}
	default:
		if !s.scroll(key.String()) && !s.edit(key) {
			s.field.Update(key)
		}
	}
	return nil
}

func (s *screen) advance() tea.Cmd {
	q, asking := s.next()
	if !asking {
		s.question = nil
		return tea.Quit
	}
	s.show(q)
	if q.search == nil {
		return nil
	}
	var waits []tea.Cmd
	for _, l := range q.search.lists {
		waits = append(waits, func() tea.Msg {
			<-l.done
			return listArrived{}
		})
	}
	return tea.Batch(waits...)
}

func (s *screen) View() tea.View {
	view := tea.View{AltScreen: true}
	if s.question != nil {
		view.SetContent(s.draw())
	}
	return view
}
