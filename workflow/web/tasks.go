package web

import (
	"encoding/json"
	"net/http"

	"osf/workflow/board"
)

// An outcome says that a command was carried out, and what it has changed.
type outcome struct {
	OK   bool        `json:"ok"`
	Task *board.Task `json:"task,omitempty"`
	Run  *board.Run  `json:"run,omitempty"`
}

func done(err error) (any, error)                     { return outcome{OK: true}, err }
func changed(task board.Task, err error) (any, error) { return outcome{OK: true, Task: &task}, err }
func started(run board.Run, err error) (any, error)   { return outcome{OK: true, Run: &run}, err }

func (s *Server) createTask(c call) (any, error) {
	task, err := s.Board.Create(board.Patch(c.body))
	return response{http.StatusCreated, task}, err
}

func (s *Server) updateTask(c call) (any, error) {
	return s.Board.Update(c.ctx, c.id, board.Patch(c.body))
}

func (s *Server) deleteTask(c call) (any, error) {
	archived, err := s.Board.Delete(c.ctx, c.id)
	if !archived {
		return response{status: http.StatusNoContent}, err
	}
	return struct {
		ID       string `json:"id"`
		Archived bool   `json:"archived"`
	}{c.id, true}, err
}

type move struct {
	ID     string `json:"id"`
	NewIdx *int   `json:"newIdx"`
}

func (s *Server) reorder(_ call, m move) (any, error) {
	if m.ID == "" || m.NewIdx == nil {
		return nil, invalidf("give the task's id and its newIdx")
	}
	return done(s.Board.Reorder(m.ID, *m.NewIdx))
}

func (s *Server) setOptions(c call) (any, error) {
	return s.Board.SetOptions(board.PatchOptions(c.body))
}

func (s *Server) start(c call) (any, error)     { return started(s.Board.Start(c.ctx)) }
func (s *Server) startTask(c call) (any, error) { return started(s.Board.StartTasks(c.ctx, c.id)) }
func (s *Server) stop(c call) (any, error)      { return done(s.Board.Stop(c.ctx)) }
func (s *Server) stopTask(c call) (any, error)  { return done(s.Board.StopTask(c.ctx, c.id)) }

func (s *Server) deleteRun(c call) (any, error) {
	return response{status: http.StatusNoContent}, s.Board.DeleteRun(c.id)
}

type approval struct {
	Message string `json:"message"`
}

func (s *Server) approvePlan(c call, a approval) (any, error) {
	return changed(s.Board.ApprovePlan(c.ctx, c.id, a.Message))
}

type revision struct {
	Feedback string `json:"feedback"`
}

func (s *Server) revisePlan(c call, r revision) (any, error) {
	return changed(s.Board.RevisePlan(c.ctx, c.id, r.Feedback))
}

type permission struct {
	Allow *bool `json:"allow"`
}

func (s *Server) permit(c call, p permission) (any, error) {
	question, err := c.number("question")
	if err != nil {
		return nil, err
	}
	if p.Allow == nil {
		return nil, invalidf("allow must be true or false")
	}
	return done(s.Board.Permit(c.id, question, *p.Allow))
}

func (s *Server) repair(c call, r board.RepairRequest) (any, error) {
	return changed(s.Board.Repair(c.ctx, c.id, r))
}

// reviewLimits keeps every other field out of a patch.
type reviewLimits struct {
	Override json.RawMessage `json:"maxReviewRunsOverride"`
}

func (s *Server) limitReviews(c call, _ reviewLimits) (any, error) {
	return changed(s.Board.Update(c.ctx, c.id, board.Patch(c.body)))
}

func (s *Server) candidateDiff(c call) (any, error) {
	return s.Board.CandidateDiff(c.ctx, c.id, c.PathValue("candidate"))
}

func (s *Server) selectCandidate(c call) (any, error) {
	return changed(s.Board.SelectCandidate(c.ctx, c.id, c.PathValue("candidate")))
}
