package takeaway

// #include "bridge.h"
import "C"

import (
	"context"
	"unsafe"
)

// AnyWorker asks [Queue.NewEnqueuer] for no worker in particular.
const AnyWorker = -1

// Enqueuer is an outside producer's own lane into a queue, which it does not
// share with other producers. One goroutine uses it at a time. While one is
// open, a one-shot queue stays open.
type Enqueuer[T any] struct {
	c       *C.tq_enqueuer_t // nil once closed
	queue   *Queue[T]
	scratch []byte
}

// NewEnqueuer returns an enqueuer that prefers the given worker, or
// [AnyWorker]. Call [Enqueuer.Close] when done.
func (q *Queue[T]) NewEnqueuer(worker int) (*Enqueuer[T], error) {
	preferred := C.uint32_t(C.TQ_ANY_WORKER)
	if worker != AnyWorker {
		if err := checkRange("the worker index", worker, q.Workers()-1); err != nil {
			return nil, err
		}
		preferred = C.uint32_t(worker)
	}
	if !q.life.hold() {
		return nil, ErrClosed
	}
	var enqueuer *C.tq_enqueuer_t
	if err := toError(C.tq_enqueuer_create(q.c, preferred, &enqueuer)); err != nil {
		q.life.release()
		return nil, err
	}
	return &Enqueuer[T]{c: enqueuer, queue: q}, nil
}

// Push is [Queue.Submit] through the enqueuer's lane.
func (e *Enqueuer[T]) Push(ctx context.Context, tasks ...T) error {
	if e.c == nil {
		return ErrClosed
	}
	return e.queue.codec.send(tasks, &e.scratch, e.queue.outsideShard(), func(records []byte) error {
		return e.queue.producers.submit(ctx, len(tasks), func() error {
			return e.queue.toSubmitError(C.takeaway_go_enqueue(e.c, unsafe.Pointer(&records[0]), C.size_t(len(tasks))))
		})
	})
}

// Close ends the lane; its tasks stay queued. Later calls do nothing.
func (e *Enqueuer[T]) Close() error {
	if e.c == nil {
		return nil
	}
	C.tq_enqueuer_destroy(e.c)
	e.c = nil
	e.queue.notifyWaiters()
	return e.queue.life.release()
}
