package installer

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// errHalfDone marks a failure that could not be rolled back. The site is then as after a kill.
var errHalfDone = errors.New("every file is whole, but only some are new; run osf again to finish")

// step is one atomic change to the disk. undo may be nil.
type step struct {
	do, undo func() error
	// writes is the file that the step prepares a new version of, if any.
	writes string
}

// stage is a run of steps. The steps of a parallel one do not depend on each other.
type stage struct {
	steps    []step
	parallel bool
}

// runSteps does all the steps, or undoes those it did.
func runSteps(stages []stage) error {
	var done []step
	for _, s := range stages {
		did, err := s.run()
		if done = append(done, did...); err == nil {
			continue
		}
		for _, st := range slices.Backward(done) {
			// Going on past a failure would take back the lock that accounts for what is left.
			if st.undo != nil && st.undo() != nil {
				return fmt.Errorf("%w; %w", err, errHalfDone)
			}
		}
		return fmt.Errorf("%w; nothing was changed", err)
	}
	return nil
}

// run gives each worker a stretch of neighbouring steps, which keeps workers out of each other's folders.
func (s stage) run() (done []step, err error) {
	workers := 1
	if s.parallel {
		workers = min(runtime.GOMAXPROCS(0), 8)
	}
	var (
		group  sync.WaitGroup
		mutex  sync.Mutex
		failed atomic.Bool
	)
	for stretch := range slices.Chunk(s.steps, len(s.steps)/workers+1) {
		group.Go(func() {
			var failure error
			n := 0
			for ; n < len(stretch) && !failed.Load(); n++ {
				if failure = stretch[n].do(); failure != nil {
					failed.Store(true)
					break
				}
			}
			mutex.Lock()
			defer mutex.Unlock()
			if done = append(done, stretch[:n]...); err == nil {
				err = failure
			}
		})
	}
	group.Wait()
	return done, err
}
