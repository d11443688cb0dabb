// Package web serves the board's HTTP API, its events and its page. Handlers only map HTTP onto
// the operations of packages board and workflow.
package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"osf/workflow"
	"osf/workflow/board"
)

const (
	// readLimit is how long a client may take to send a request.
	readLimit = 30 * time.Second
	// shutdownLimit is how long requests under way may go on once the server is told to end.
	shutdownLimit = 10 * time.Second
)

// A Server serves one project.
type Server struct {
	Board     *board.Board
	Workflows workflow.Service
	Token     TokenFile

	// sockets counts the WebSockets, which [http.Server.Shutdown] does not wait for.
	sockets sync.WaitGroup
}

// Serve answers requests at an address until ctx ends.
func (s *Server) Serve(ctx context.Context, address *Address) error {
	server := &http.Server{
		Handler:     guard(address, s.routes()),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: readLimit, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(address.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	defer s.sockets.Wait()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownLimit)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
