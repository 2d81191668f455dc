package takeaway

// #include "bridge.h"
import "C"

import (
	"cmp"
	"context"
	"sync"
)

// idleWaiters holds the goroutines in WaitIdle. They wait on channels, because
// a wait inside the library would hold a thread. A queue has no library thread,
// so it becomes idle only inside a call that this package makes, and
// notifyWaiters follows each such call.
type idleWaiters struct {
	mu      sync.Mutex
	results map[chan error]struct{}
}

// WaitIdle waits until no task is queued or running, and returns the reason for
// any cancellation. Once the queue's closing has been reported, it returns
// [ErrClosed]. A task must not call it.
func (q *Queue[T]) WaitIdle(ctx context.Context) error {
	result := make(chan error, 1)
	// The wait itself does not hold the queue, which would keep Close from
	// dropping the tasks that it waits for.
	if err := q.life.use(func() error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		q.idle.mu.Lock()
		defer q.idle.mu.Unlock()
		q.idle.results[result] = struct{}{}
		err := q.pollIdle()
		if err != nil {
			delete(q.idle.results, result)
		}
		return err
	}); err != nil {
		return err
	}
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}
	q.idle.mu.Lock()
	defer q.idle.mu.Unlock()
	delete(q.idle.results, result)
	if len(result) > 0 {
		return <-result
	}
	return context.Cause(ctx)
}

// notifyWaiters follows each call of the library that may have released
// capacity and left the queue idle or closed. The caller holds q.life.
func (q *Queue[T]) notifyWaiters() {
	q.producers.admit()
	q.idle.mu.Lock()
	defer q.idle.mu.Unlock()
	if len(q.idle.results) > 0 {
		// This fails only inside Drop, and the call around that notifies again.
		_ = q.pollIdle()
	}
}

// pollIdle needs q.idle.mu and a waiter, since the library reports each
// cancellation once. Its error means that the caller may not wait.
func (q *Queue[T]) pollIdle() error {
	result := C.takeaway_go_poll_idle(q.c)
	switch err := takeError(result); {
	case result.status == C.TQ_TIMED_OUT:
	case result.status == C.TQ_INVALID:
		return err
	case q.active.Load() != nil: // the run has yet to report it too
		q.idle.completeAll(cmp.Or(q.cancellation.get(), err))
	default:
		q.idle.completeAll(cmp.Or(q.cancellation.take(), err))
	}
	return nil
}

// completeAll needs mu.
func (w *idleWaiters) completeAll(err error) {
	for result := range w.results {
		result <- err
	}
	clear(w.results)
}

// close follows the queue's destruction, which has dropped its tasks.
func (w *idleWaiters) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.completeAll(ErrCanceled)
}
