package takeaway

// #include "bridge.h"
import "C"

import (
	"context"
	"errors"
	"runtime/cgo"
	"sync"
	"sync/atomic"
)

// Job is a function running on an [Executor], and its result. Its methods are
// safe for concurrent use. It outlives its executor and needs no closing.
type Job[R any] struct {
	jobState
	body func(context.Context) (R, error)

	// Closing done publishes these.
	result R
	err    error
}

// jobState is the part of a Job that does not depend on its result type.
type jobState struct {
	executor  *Executor
	ctx       context.Context
	cancel    context.CancelCauseFunc
	spawnDone <-chan struct{} // of the context that Spawn got
	started   atomic.Bool
	done      chan struct{}
	awaited   *jobState // guarded by waitGraphMutex

	mu      sync.Mutex
	c       *C.tq_job_t // nil once the job has ended
	unwatch func() bool
}

// Spawn queues body on the executor and never waits. It returns [ErrFull] past
// the capacity and [ErrClosed] after a shutdown.
//
// The end of ctx cancels the job. The context that body gets is done once the
// job is canceled or has ended, so a child that should outlive its parent needs
// [context.WithoutCancel]. A panic fails that job alone, as a [*PanicError], and
// so does a Goexit, as [ErrGoexit].
//
// body is locked to its thread, so it may use an [iter.Pull] iterator only if it
// made that iterator itself. Inside a [testing/synctest] bubble, Spawn returns
// [ErrInvalid].
func Spawn[R any](ctx context.Context, e *Executor, body func(context.Context) (R, error)) (*Job[R], error) {
	return SpawnWithPriority(ctx, e, 0, body)
}

// SpawnWithPriority is [Spawn] with a priority other than 0. The greatest runs
// first, and the oldest among equals.
func SpawnWithPriority[R any](ctx context.Context, e *Executor, priority int64, body func(context.Context) (R, error)) (*Job[R], error) {
	if err := checkOutsideBubble("Spawn"); err != nil {
		return nil, err
	}
	j := &Job[R]{executor: e, body: body, spawnDone: ctx.Done(), done: make(chan struct{})}
	j.ctx, j.cancel = context.WithCancelCause(ctx)
	handle := cgo.NewHandle(j)
	j.mu.Lock() // finish must wait for the fields below
	defer j.mu.Unlock()
	err := e.life.use(func() error {
		var job *C.tq_job_t
		status := C.takeaway_go_spawn(e.c, C.uintptr_t(handle), C.int64_t(priority), &job)
		j.c = job
		return toError(status)
	})
	if err != nil {
		handle.Delete()
		j.cancel(err)
		return nil, err
	}
	j.unwatch = context.AfterFunc(j.ctx, j.cancelInLibrary)
	return j, nil
}

// Done returns a channel that is closed when the job has ended.
func (j *Job[R]) Done() <-chan struct{} { return j.done }

// Cancel ends a queued job with [ErrCanceled], ahead of other work. A running
// job sees its context end, and keeps the result that it returns.
func (j *Job[R]) Cancel() {
	j.cancel(ErrCanceled)
	j.cancelInLibrary()
}

func (j *Job[R]) cancelInLibrary() {
	j.mu.Lock()
	defer j.mu.Unlock()
	C.tq_job_cancel(j.c)
}

func (j *jobState) getState() *jobState { return j }

func (j *Job[R]) run() C.tq_status_t {
	// The library hears of the context's end only from another goroutine.
	if j.ctx.Err() != nil {
		return C.TQ_CANCELLED
	}
	j.started.Store(true)
	restorePreemption()
	j.callBody()
	switch {
	case j.err == nil:
		return C.TQ_OK
	case j.ctx.Err() != nil && errors.Is(j.err, j.ctx.Err()):
		return C.TQ_CANCELLED
	default:
		return C.TQ_FAILED
	}
}

func (j *Job[R]) callBody() {
	defer context.AfterFunc(j.executor.discarded, j.Cancel)()
	if err := callOnExecutorThread(func() { j.result, j.err = j.body(j.ctx) }); err != nil {
		j.err = err
	}
}

func (j *Job[R]) finish() {
	j.mu.Lock()
	j.unwatch()
	C.tq_job_release(j.c)
	j.c = nil
	j.mu.Unlock()

	j.cancel(ErrCanceled)
	if !j.started.Load() {
		j.err = context.Cause(j.ctx)
	}
	j.body = nil
	close(j.done)
}
