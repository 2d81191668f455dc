package takeaway

// #include "bridge.h"
import "C"

import (
	"context"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The library's limit on a batch, and so on a span.
const maxSpanBytes = 16 << 10

// A loop copies this many tasks faster than a call of memmove does.
const fewTasks = 4

// Worker takes tasks and pushes their children. One goroutine uses it at a
// time.
type Worker[T any] struct {
	// The fields down to mu pass between the owner and the stall timer without a
	// lock while a span runs. The owner resets them under mu.

	// span is the tasks in hand. Whoever advances claimed past one has it.
	span    []T
	claimed atomic.Int64
	// The first held tasks of outbox are children that the library has yet to
	// see. Storing published makes that many of them visible to the timer.
	outbox    []T
	held      int
	published atomic.Int64
	// direct makes Push empty the outbox at once. Push stores published and then
	// loads direct; the timer does the reverse, so one of them sends each child.
	direct atomic.Bool

	// mu guards the rest, and makes calls on c one at a time.
	mu      sync.Mutex
	c       *C.tq_worker_t // nil once closed
	sent    int            // how much of the outbox the library has
	taken   C.size_t
	scratch []byte
	stall   stallTimer

	queue *Queue[T]
	index int
	run   *run[T] // nil for a worker from NewWorker

	_ cacheLinePad
}

// NewWorker returns the worker with the given index, from 0 to one below
// [Queue.Workers], for a goroutine of the caller's. An index that is out of
// range or in use gives [ErrInvalid]. Call [Worker.Close] when done.
func (q *Queue[T]) NewWorker(index int) (*Worker[T], error) {
	if !q.life.hold() {
		return nil, ErrClosed
	}
	w, err := q.newWorker(index)
	if err != nil {
		q.life.release()
		return nil, err
	}
	q.producers.setServeError(nil)
	return w, nil
}

func (q *Queue[T]) newWorker(index int) (*Worker[T], error) {
	if err := checkRange("the worker index", index, q.Workers()-1); err != nil {
		return nil, err
	}
	var worker *C.tq_worker_t
	if err := takeError(C.takeaway_go_create_worker(q.c, C.uint32_t(index), &worker)); err != nil {
		return nil, err
	}
	longest := max(maxSpanBytes/max(q.codec.recordSize, sizeOf[T]()), 1)
	w := &Worker[T]{
		span:   make([]T, 0, longest),
		outbox: make([]T, 2*longest),
		c:      worker,
		queue:  q,
		index:  index,
	}
	w.direct.Store(true)
	return w, nil
}

// Index returns the worker's index, which suits state kept for each worker.
func (w *Worker[T]) Index() int { return w.index }

// Queue returns the worker's queue.
func (w *Worker[T]) Queue() *Queue[T] { return w.queue }

// Context returns a context that is done once the run is canceled or over, for
// tasks that block. For a worker from [Queue.NewWorker] it is never done.
func (w *Worker[T]) Context() context.Context {
	if w.run == nil {
		return context.Background()
	}
	return w.run.ctx
}

// Push queues tasks and never waits. A task that cannot be queued goes to Drop,
// and cancels the queue with the cause.
func (w *Worker[T]) Push(tasks ...T) {
	room := w.outbox[w.held:]
	if len(tasks) > len(room) {
		w.pushInParts(tasks)
		return
	}
	if len(tasks) > fewTasks {
		copy(room, tasks)
	} else {
		for i, task := range tasks {
			room[i] = task
		}
	}
	w.held += len(tasks)
	w.published.Store(int64(w.held))
	if w.direct.Load() {
		w.flush()
	}
}

func (w *Worker[T]) pushInParts(tasks []T) {
	defer func() { w.rejectTasks(tasks, ErrGoexit) }() // none is left after a return
	for len(tasks) > 0 {
		w.flush()
		part := tasks[:min(len(tasks), len(w.outbox))]
		tasks = tasks[len(part):]
		w.Push(part...)
	}
}

// Next says that the previous task is finished, and waits for another. It
// returns [ErrClosed] once the queue has closed. If ctx ends the wait, the
// worker is paused and no task is lost.
func (w *Worker[T]) Next(ctx context.Context) (task T, err error) {
	for err == nil {
		if w.run == nil {
			if claimed, ok := w.claim(); ok {
				return *claimed, nil
			}
		}
		err = w.awaitSpan(ctx)
	}
	return task, err
}

// Take is [Worker.Next] for a span of tasks, best first. The slice is valid
// until the next call on the worker other than Push. No other worker can reach
// its tasks, so they must not wait for one another.
func (w *Worker[T]) Take(ctx context.Context) (span []T, err error) {
	for len(span) == 0 && err == nil {
		if err = w.awaitSpan(ctx); err == nil {
			span = w.claimRest()
		}
	}
	return span, err
}

// Pause says that the previous task is finished, and leaves the worker's tasks
// to the others until it next asks for one. Inside a run it does nothing.
func (w *Worker[T]) Pause() {
	if w.run != nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.c == nil {
		return
	}
	defer w.queue.notifyWaiters()
	defer C.tq_worker_pause(w.c)
	w.endSpan()
}

// Close leaves the worker's tasks to the others and frees its index. Inside a
// run, or a second time, it does nothing.
func (w *Worker[T]) Close() (err error) {
	if w.run != nil || w.c == nil {
		return nil
	}
	defer func() {
		w.queue.notifyWaiters()
		err = w.queue.life.release()
	}()
	w.destroy()
	return nil
}

func (w *Worker[T]) destroy() {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer func() {
		C.tq_worker_destroy(w.c)
		w.c = nil
	}()
	w.endSpan()
}

// claim returns the span's next task, unless the queue has been canceled.
func (w *Worker[T]) claim() (task *T, ok bool) {
	if w.queue.cancellation.isSet() {
		return nil, false
	}
	if i := int(w.claimed.Add(1)) - 1; i < len(w.span) {
		return &w.span[i], true
	}
	return nil, false
}

func (w *Worker[T]) claimRest() []T {
	end := len(w.span)
	return w.span[min(int(w.claimed.Swap(int64(end))), end):end:end]
}

func (w *Worker[T]) awaitSpan(ctx context.Context) error {
	if w.run != nil {
		return invalid("inside a run a worker only pushes")
	}
	if w.c == nil {
		return ErrClosed
	}
	for ctx.Err() == nil {
		if status := w.takeSpan(); status != C.TQ_PENDING {
			return toError(status)
		}
		select {
		case <-w.queue.ports[w.index].wake:
		case <-ctx.Done():
		}
	}
	w.Pause()
	return context.Cause(ctx)
}

// takeSpan ends the span in hand and asks for another. After TQ_PENDING, the
// worker's port is woken when it should ask again.
func (w *Worker[T]) takeSpan() C.tq_status_t {
	w.mu.Lock()
	defer w.mu.Unlock()
	q := w.queue
	for {
		w.endSpan()
		room := w.span[:cap(w.span)]
		records := q.codec.recordsFor(room, &w.scratch)
		status := C.takeaway_go_take(w.c, unsafe.Pointer(&records[0]), C.size_t(len(room)), &w.taken)
		if status != C.TQ_OK {
			q.notifyWaiters()
			return status
		}
		w.span = room[:w.taken]
		q.codec.decode(unsafe.Pointer(&records[0]), w.span)
		if !q.cancellation.isSet() {
			break
		}
		// Holding tasks keeps the queue from going idle, so this cannot come after
		// the report that should end it.
		C.tq_queue_cancel(q.c, C.TQ_CANCELLED)
	}
	q.producers.admit()
	// A longer span means that the library has found the tasks to be quick.
	if len(w.span) > 1 {
		w.direct.Store(false)
		w.watchForStall()
	}
	return C.TQ_OK
}

// endSpan needs mu, and is for the owner only.
func (w *Worker[T]) endSpan() {
	defer func() {
		w.queue.codec.forget(w.span)
		w.span = w.span[:0]
		w.claimed.Store(0)
		w.direct.Store(true)
	}()
	defer w.emptyOutbox()
	w.returnUnclaimed()
}

func (w *Worker[T]) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.emptyOutbox()
}

// emptyOutbox needs mu, and is for the owner only.
func (w *Worker[T]) emptyOutbox() {
	defer func() {
		w.queue.codec.forget(w.outbox[:w.held])
		w.held, w.sent = 0, 0
		w.published.Store(0)
	}()
	w.send(w.outbox[w.sent:w.held])
}

// returnUnclaimed needs mu.
func (w *Worker[T]) returnUnclaimed() {
	if tasks := w.claimRest(); len(tasks) > 0 {
		w.queue.ports[w.index].returned.Add(uint64(len(tasks)))
		w.send(tasks)
	}
}

// send needs mu. It queues tasks or drops them, also if the user's key or group
// function calls Goexit. Its callers therefore defer whatever must follow it.
func (w *Worker[T]) send(tasks []T) {
	if len(tasks) == 0 {
		return
	}
	err := ErrGoexit
	defer func() {
		if err != nil {
			w.rejectTasks(tasks, err)
		}
	}()
	err = w.queue.codec.send(tasks, &w.scratch, w.index, func(records []byte) error {
		return toError(C.takeaway_go_push(w.c, unsafe.Pointer(&records[0]), C.size_t(len(tasks))))
	})
	w.queue.producers.admit()
}

// rejectTasks drops tasks that could not be queued, and cancels the queue.
func (w *Worker[T]) rejectTasks(tasks []T, reason error) {
	if len(tasks) > 0 && reason != ErrClosed { // a discard has its own reason
		w.queue.Cancel(reason)
	}
	for _, task := range tasks {
		w.queue.dropTask(task)
	}
}
