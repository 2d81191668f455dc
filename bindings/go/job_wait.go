package takeaway

// #include "bridge.h"
import "C"

import (
	"context"
	"runtime/cgo"
	"sync"
	"time"
)

// How long a wait inside a job gives a spare thread to start the awaited job,
// before it checks its context.
const jobStartTimeout = time.Millisecond

// Wait returns the job's result. A job that was canceled before it started
// gives the cause. If ctx ends first, Wait returns its cause and the job goes
// on.
//
// Inside another job of the same executor, Wait has this one started at once,
// so nested waits finish even on one thread. It runs this job itself if ctx is
// never done, or is the context that [Spawn] got and has no deadline; then it
// returns only when the job has. Otherwise a spare thread runs jobs during the
// wait, within [ExecutorConfig.MaxThreads]. A job gets [ErrInvalid] if it waits
// for itself, or closes a cycle of waits that have no deadline.
func (j *Job[R]) Wait(ctx context.Context) (result R, err error) {
	if !j.hasEnded() {
		if handle := C.takeaway_go_get_current_job(); handle != 0 {
			err = j.waitInJob(ctx, cgo.Handle(handle).Value().(jobCallbacks).getState())
		} else if j.executor.ownsThread() {
			err = invalid("OnStart and OnStop cannot wait for a job of their executor")
		}
		if err != nil {
			return result, err
		}
		j.waitOnChannel(ctx)
	}
	// When ctx has ended too, the result wins.
	if j.hasEnded() {
		return j.result, j.err
	}
	return result, context.Cause(ctx)
}

func (j *jobState) hasEnded() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (j *jobState) waitOnChannel(ctx context.Context) {
	select {
	case <-j.done:
	case <-ctx.Done():
	}
}

// waitInJob waits inside the library, which keeps the waiter's executor busy
// meanwhile. It may return before j or ctx has ended.
func (j *jobState) waitInJob(ctx context.Context, waiter *jobState) error {
	_, hasDeadline := ctx.Deadline()
	if j == waiter {
		return invalid("a job cannot wait for itself")
	}
	if !hasDeadline {
		if !waiter.addWaitEdge(j) {
			return invalid("the awaited job is waiting for the calling job, so neither could end")
		}
		defer waiter.removeWaitEdge()
	}
	// Only a wait without a timeout runs j on this thread, where nothing but j's
	// own cancellation can end it early.
	timeout := C.uint64_t(jobStartTimeout)
	if ctx.Done() == nil || (ctx.Done() == j.spawnDone && !hasDeadline) {
		timeout = C.TQ_FOREVER
	}
	for j.executor == waiter.executor && !j.started.Load() && !j.hasEnded() && ctx.Err() == nil {
		if err := j.waitInLibrary(timeout); err != nil {
			return err
		}
	}
	if !j.hasEnded() && ctx.Err() == nil {
		waiter.executor.lendWorkerDuring(func() { j.waitOnChannel(ctx) })
	}
	return nil
}

func (j *jobState) waitInLibrary(timeout C.uint64_t) error {
	j.mu.Lock()
	job := j.c
	C.tq_job_retain(job)
	j.mu.Unlock()
	if job == nil { // finish is about to close done
		<-j.done
		return nil
	}
	defer C.tq_job_release(job)
	if result := C.takeaway_go_wait_for_job(job, timeout); result.status == C.TQ_INVALID {
		return takeError(result)
	}
	return nil
}

// lendWorkerDuring is for a job of e. A context cannot interrupt tq_job_wait, so
// the job waits for a placeholder job, which stays parked until wait has
// returned on another goroutine. It returns early if e refuses or discards the
// placeholder.
func (e *Executor) lendWorkerDuring(wait func()) {
	var placeholder *C.tq_job_t
	if C.takeaway_go_spawn_placeholder(e.c, &placeholder) != C.TQ_OK {
		return
	}
	defer C.tq_job_release(placeholder)
	C.tq_job_retain(placeholder)
	go func() {
		wait()
		C.tq_job_cancel(placeholder)
		C.tq_job_release(placeholder)
	}()
	C.tq_job_wait(placeholder, C.TQ_FOREVER)
	e.endedPlaceholders.Add(1)
}

// waitGraphMutex guards each job's awaited field. The placeholders hide these
// edges from the library's own cycle detection.
var waitGraphMutex sync.Mutex

// addWaitEdge reports false if the edge would close a cycle.
func (j *jobState) addWaitEdge(awaited *jobState) bool {
	waitGraphMutex.Lock()
	defer waitGraphMutex.Unlock()
	for other := awaited; other != nil; other = other.awaited {
		if other == j {
			return false
		}
	}
	j.awaited = awaited
	return true
}

func (j *jobState) removeWaitEdge() {
	waitGraphMutex.Lock()
	defer waitGraphMutex.Unlock()
	j.awaited = nil
}
