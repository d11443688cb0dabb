package board

import "context"

// Runs returns the recent starts, newest first.
func (b *Board) Runs() ([]Run, error) {
	s, err := b.read()
	if err != nil {
		return nil, err
	}
	runs := []Run{}
	for _, run := range s.newestRuns() {
		runs = append(runs, *run)
	}
	return runs, nil
}

// PauseRun lets a run's active tasks finish, and starts no more of them until ResumeRun.
func (b *Board) PauseRun(id string) (Run, error) {
	return b.steer(id, func(run *Run) { run.Status = RunPaused })
}

// ResumeRun undoes PauseRun.
func (b *Board) ResumeRun(ctx context.Context, id string) (Run, error) {
	options, err := b.Options()
	if err == nil {
		_, err = b.preflight(ctx, options)
	}
	if err != nil {
		return Run{}, err
	}
	return b.steer(id, func(run *Run) { run.Status = RunRunning })
}

// StopRun lets a run's active tasks finish, and takes the others out of the queue.
func (b *Board) StopRun(id string) (Run, error) {
	return b.steer(id, func(run *Run) { run.Status, run.Queue = RunStopping, []string{} })
}

func (b *Board) steer(id string, fn func(*Run)) (Run, error) {
	s, err := b.change(func(s *state) error {
		switch run := s.runs[id]; {
		case run == nil:
			return noRun(id)
		case run.finished():
			return conflict("run %s has ended", id)
		}
		fn(s.editRun(id))
		return nil
	})
	if err != nil {
		return Run{}, err
	}
	return *s.runs[id], nil
}

// DeleteRun takes a finished run off the list.
func (b *Board) DeleteRun(id string) error {
	_, err := b.change(func(s *state) error {
		switch run := s.runs[id]; {
		case run == nil:
			return noRun(id)
		case !run.finished():
			return conflict("run %s has not ended; stop it first", id)
		}
		delete(s.runs, id)
		return nil
	})
	return err
}

func noRun(id string) error { return notFound("there is no run %.40q", id) }
