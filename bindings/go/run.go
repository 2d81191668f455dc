package takeaway

// #include "bridge.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"sync"
)

// Run calls handle for each task, on one goroutine for each worker, until no
// task is queued or running. Submit more and run again as often as you like.
//
// The first error from handle, a panic (as a [*PanicError]), a Goexit (as
// [ErrGoexit]), [Queue.Cancel] or the end of ctx cancels the run: the remaining
// tasks go to Drop, and Run returns that cause once the running ones have
// finished. Run returns [ErrClosed] if the queue had closed, and [ErrInvalid]
// during another run.
func (q *Queue[T]) Run(ctx context.Context, handle func(w *Worker[T], task T) error) error {
	return q.drive(ctx, untilIdle, taskByTask[T](handle))
}

// RunSpans is [Queue.Run] with a span of tasks at a time, best first. The slice
// is valid until handle returns. No other worker can reach its tasks, so they
// must not wait for one another, and they never go to Drop.
func (q *Queue[T]) RunSpans(ctx context.Context, handle func(w *Worker[T], tasks []T) error) error {
	return q.drive(ctx, untilIdle, spanBySpan[T](handle))
}

// Serve is [Queue.Run] for a server: it waits for more tasks when there is
// none, and returns after [Queue.Shutdown] or a cancellation.
func (q *Queue[T]) Serve(ctx context.Context, handle func(w *Worker[T], task T) error) error {
	return q.drive(ctx, untilClosed, taskByTask[T](handle))
}

// ServeSpans is to [Queue.Serve] as [Queue.RunSpans] is to [Queue.Run].
func (q *Queue[T]) ServeSpans(ctx context.Context, handle func(w *Worker[T], tasks []T) error) error {
	return q.drive(ctx, untilClosed, spanBySpan[T](handle))
}

// spanRunner runs the span that a worker has in hand.
type spanRunner[T any] interface {
	runSpan(w *Worker[T]) error
}

type taskByTask[T any] func(*Worker[T], T) error

func (handle taskByTask[T]) runSpan(w *Worker[T]) error {
	for {
		task, ok := w.claim()
		if !ok {
			return nil
		}
		if err := handle(w, *task); err != nil {
			return err
		}
	}
}

type spanBySpan[T any] func(*Worker[T], []T) error

func (handle spanBySpan[T]) runSpan(w *Worker[T]) error {
	if tasks := w.claimRest(); len(tasks) > 0 {
		return handle(w, tasks)
	}
	return nil
}

type runLength int

const (
	untilIdle runLength = iota
	untilClosed
)

// run is one call of Run or a relative. Its goroutines wait on channels and
// never inside the library, where each would keep a processor from the others.
type run[T any] struct {
	queue  *Queue[T]
	length runLength
	runner spanRunner[T]
	ctx    context.Context
	cancel context.CancelCauseFunc
	// over is closed under mu while no worker is awake, and none wakes after it.
	over chan struct{}

	mu     sync.Mutex
	awake  int
	closed bool // the library has said so to a worker
	ended  bool
	result error
}

func (q *Queue[T]) drive(ctx context.Context, length runLength, runner spanRunner[T]) error {
	r := &run[T]{queue: q, length: length, runner: runner, awake: q.Workers(), over: make(chan struct{})}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	defer r.cancel(nil)
	return q.life.use(func() error {
		if !q.active.CompareAndSwap(nil, r) {
			return invalid("the queue is already running")
		}
		defer q.active.Store(nil)
		if q.ranDry {
			return ErrClosed
		}
		q.producers.setServeError(nil)
		if err := q.fillPool(); err != nil {
			if !errors.Is(err, ErrInvalid) { // else the program has workers of its own
				r.failProducers(err)
			}
			return err
		}
		return r.supervise()
	})
}

// fillPool creates the workers that all runs share.
func (q *Queue[T]) fillPool() error {
	for len(q.pool) < q.Workers() {
		w, err := q.newWorker(len(q.pool))
		if err != nil {
			q.emptyPool()
			return err
		}
		q.pool = append(q.pool, w)
	}
	return nil
}

func (q *Queue[T]) emptyPool() {
	for _, w := range q.pool {
		w.destroy()
	}
	q.pool = nil
}

func (r *run[T]) supervise() error {
	q := r.queue
	var goroutines sync.WaitGroup
	goroutines.Add(len(q.pool))
	for _, w := range q.pool {
		w.run = r
		go r.work(w, &goroutines)
	}
	select {
	case <-r.over:
	case <-r.ctx.Done():
		r.heedContext()
		q.wake(0) // in case every worker of a server is asleep
	}
	goroutines.Wait()
	if q.ranDry = r.closed; r.closed {
		// After a discard, this drops what no worker held.
		r.result = toError(C.takeaway_go_join_queue(q.c))
		q.notifyWaiters()
	}
	// Before the cancellation ends, so that no producer starts to wait in between.
	r.failProducers(cmp.Or(q.cancellation.get(), r.result))
	return cmp.Or(q.cancellation.take(), r.result)
}

// failProducers keeps producers from waiting for a server that has returned err.
func (r *run[T]) failProducers(err error) {
	if r.length == untilClosed {
		r.queue.producers.setServeError(err)
	}
}

func (r *run[T]) work(w *Worker[T], goroutines *sync.WaitGroup) {
	returned := false
	defer func() {
		if returned {
			goroutines.Done()
			return
		}
		// After a panic this is a second reason, and loses.
		r.queue.Cancel(ErrGoexit)
		go r.work(w, goroutines)
	}()
	defer catchPanic(r.queue.Cancel)
	for !returned {
		r.heedContext() // the supervisor may have to wait for a processor
		if status := w.takeSpan(); status != C.TQ_OK {
			returned = !r.sleep(w, status == C.TQ_PENDING)
		} else if err := r.runner.runSpan(w); err != nil {
			r.queue.Cancel(err)
		}
	}
}

func (r *run[T]) heedContext() {
	select {
	case <-r.ctx.Done():
		if !r.queue.cancellation.isSet() {
			r.queue.Cancel(context.Cause(r.ctx))
		}
	default:
	}
}

// sleep reports whether the worker should ask for tasks again.
func (r *run[T]) sleep(w *Worker[T], open bool) bool {
	r.mu.Lock()
	r.awake--
	r.closed = r.closed || !open
	if r.awake == 0 {
		r.endIfDone()
	}
	r.mu.Unlock()

	select {
	case <-r.queue.ports[w.index].wake:
	case <-r.over:
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.awake++
	return !r.ended
}

// endIfDone needs mu, with no worker awake. If the queue is not idle, a task
// has arrived from outside and the library is waking a worker for it.
func (r *run[T]) endIfDone() {
	if !r.closed {
		if r.length == untilClosed && !r.queue.cancellation.isSet() {
			return
		}
		status := C.tq_queue_wait_idle(r.queue.c, 0)
		if status == C.TQ_TIMED_OUT {
			return
		}
		r.closed, r.result = status == C.TQ_CLOSED, toError(status)
	}
	r.ended = true
	close(r.over)
}
