package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"osf/harnesses"
	"osf/workflow/board"
)

const (
	// snapshotEvent opens every connection, so a client that was away needs nothing else to catch up.
	snapshotEvent board.EventType = "snapshot"
	// sendLimit is how long a client may take to accept one event.
	sendLimit = 30 * time.Second
)

// A snapshot is all that the events which follow it can change.
type snapshot struct {
	Project   string          `json:"project"`
	Harnesses []string        `json:"harnesses"`
	Tasks     []board.Task    `json:"tasks"`
	Options   board.Options   `json:"options"`
	Execution board.Execution `json:"execution"`
	Runs      []board.Run     `json:"runs"`
}

func (s *Server) snapshot() (snapshot, error) {
	tasks, tasksErr := s.Board.Tasks()
	options, optionsErr := s.Board.Options()
	execution, executionErr := s.Board.Execution()
	runs, runsErr := s.Board.Runs()
	return snapshot{filepath.Base(s.Workflows.Site.Root), harnesses.Names(), tasks, options, execution, runs},
		cmp.Or(tasksErr, optionsErr, executionErr, runsErr)
}

func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request) {
	s.sockets.Add(1)
	defer s.sockets.Done()
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"osf"}})
	if err != nil {
		return // Accept has answered.
	}
	defer func() { _ = conn.CloseNow() }()
	ctx, cancel := context.WithCancel(conn.CloseRead(r.Context()))
	defer cancel()
	token := offeredToken(r)
	send := func(event board.Event) error {
		if !s.Token.matches(token) {
			return errors.New("the token was renewed")
		}
		ctx, cancel := context.WithTimeout(ctx, sendLimit)
		defer cancel()
		return wsjson.Write(ctx, conn, event)
	}
	if err := s.stream(ctx, send); err != nil {
		_ = send(board.Event{Type: board.Error, Payload: board.Problem{Message: err.Error()}})
	}
}

func (s *Server) stream(ctx context.Context, send func(board.Event) error) error {
	// Subscribing first may repeat a change that the snapshot holds, but never loses one.
	events, err := s.Board.Subscribe(ctx)
	if err != nil {
		return err
	}
	now, err := s.snapshot()
	if err != nil {
		return err
	}
	if err := send(board.Event{Type: snapshotEvent, Payload: now}); err != nil {
		return err
	}
	for event := range events {
		if err := send(event); err != nil {
			return err
		}
	}
	return nil
}
