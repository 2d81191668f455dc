package takeaway

// #include "bridge.h"
import "C"

import (
	"cmp"
	"context"
	"math"
	"runtime/cgo"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Config describes a [Queue]. The zero value of each field is its default.
type Config[T any] struct {
	// Workers is how many tasks run at once, up to 4,096. The default is the
	// CPUs that affinity and the cgroup quota allow.
	Workers int
	// Order says which task runs first.
	Order Order[T]
	// Group, if set, makes every span hold tasks of one group. Tasks regroup
	// only within a batch, so no group starves.
	Group func(T) uint32
	// Drop, if set, gets each accepted task that will never run, perhaps on
	// several goroutines at once. It must not wait for the queue, and must
	// match each [runtime.LockOSThread] with an unlock.
	Drop func(T)
	// Capacity makes submits wait while about this many tasks are queued.
	// Pushes count but never wait. The default is no bound.
	Capacity int
	// BatchSize is the most tasks in a batch, and so in a span. The default
	// adapts to how long tasks take.
	BatchSize int
	// OneShot closes the queue once every worker has been created and has
	// nothing to do, and no [Enqueuer] is open.
	OneShot bool
}

// ShutdownMode says what becomes of the work that is left at a shutdown.
type ShutdownMode uint32

const (
	// Drain refuses new work from outside, and runs the rest with its
	// descendants.
	Drain ShutdownMode = C.TQ_DRAIN
	// Discard refuses all new work and drops the rest. It overrides Drain.
	Discard ShutdownMode = C.TQ_DISCARD
)

// Queue is a work-stealing queue of tasks. Drive it with [Queue.Run] and its
// relatives, or with workers from [Queue.NewWorker], but not with both.
// Its methods are safe for concurrent use. It lives until [Queue.Close].
type Queue[T any] struct {
	c       *C.tq_queue_t
	codec   codec[T]
	compare func(a, b T) int
	drop    func(T)
	ports   []port
	// cancellation is why tasks are being dropped, until that is reported.
	cancellation firstError

	_ cacheLinePad // workers read the fields above for each task

	life      lifetime
	closed    atomic.Bool
	active    atomic.Pointer[run[T]]
	producers blockedProducers
	idle      idleWaiters
	// Only the active run, and then the destruction, use these two.
	pool   []*Worker[T]
	ranDry bool
}

// port is what outlives the worker of one index.
type port struct {
	wake chan struct{}
	// returned counts tasks that the library handed out but that never started.
	returned atomic.Uint64
}

// New creates a queue. A bad Config gives [ErrInvalid] with the cause.
func New[T any](config Config[T]) (*Queue[T], error) {
	if err := cmp.Or(
		checkRange("Workers", config.Workers, C.TQ_MAX_WORKERS),
		checkRange("Capacity", config.Capacity, math.MaxInt),
		checkRange("BatchSize", config.BatchSize, C.TQ_MAX_BATCH_SIZE),
	); err != nil {
		return nil, err
	}
	q := &Queue[T]{
		codec:   newCodec(config.Order.key, config.Group),
		compare: config.Order.compare,
		drop:    config.Drop,
	}
	q.producers.capacity, q.producers.cancellation = config.Capacity, &q.cancellation
	q.idle.results = make(map[chan error]struct{})
	handle := cgo.NewHandle(q)
	var cause C.tq_error_t
	var queue *C.tq_queue_t
	status := C.takeaway_go_create_queue(config.toC(&q.codec), C.uintptr_t(handle),
		C.bool(q.compare != nil), C.bool(q.drop != nil || q.codec.slots != nil), &queue, &cause)
	if status != C.TQ_OK {
		handle.Delete()
		return nil, explain(status, &cause)
	}
	q.c = queue
	q.ports = make([]port, C.tq_queue_workers(queue))
	for i := range q.ports {
		q.ports[i].wake = make(chan struct{}, 1)
	}
	if q.codec.slots != nil {
		q.codec.slots.shards = make([]slotShard[T], q.outsideShard()+1)
	}
	q.life.begin(func() error {
		defer handle.Delete()
		defer q.idle.close()
		q.cancellation.take()
		q.emptyPool()
		return cmp.Or(toError(C.takeaway_go_destroy_queue(queue)), q.cancellation.take())
	})
	return q, nil
}

func (config *Config[T]) toC(codec *codec[T]) C.tq_config_t {
	flags := config.Order.flags
	if config.Group != nil {
		flags |= C.TQ_GROUPED
	}
	if config.OneShot {
		flags |= C.TQ_ONESHOT
	}
	return C.tq_config_t{
		task_size:    C.size_t(codec.recordSize),
		capacity:     C.size_t(config.Capacity),
		workers:      C.uint32_t(config.Workers),
		batch_size:   C.uint32_t(config.BatchSize),
		flags:        flags,
		key_type:     config.Order.keyType,
		key_offset:   C.uint32_t(codec.keyOffset),
		group_offset: C.uint32_t(codec.groupOffset),
	}
}

// Workers returns the number of workers.
func (q *Queue[T]) Workers() int { return len(q.ports) }

// Submit queues all of tasks or, on an error, none. It waits for capacity until
// ctx is done, first come first served. A task that waited for capacity could
// wait for itself, so tasks use [Worker.Push] or [Queue.TrySubmit].
//
// The wait ends with an error that matches both [ErrCanceled] and the cause
// when the queue is canceled, as it is by a failing task. After a failed
// [Queue.Serve], a Submit that would have to wait gets that error too, until the
// next run or [Queue.NewWorker].
//
// The key and group functions run on the caller's goroutine. If one calls
// [runtime.Goexit], that goroutine ends with none of tasks queued.
func (q *Queue[T]) Submit(ctx context.Context, tasks ...T) error {
	return q.sendFromOutside(tasks, func(records []byte) error {
		return q.producers.submit(ctx, len(tasks), func() error { return q.submitRecords(records, len(tasks)) })
	})
}

// TrySubmit is [Queue.Submit], but returns [ErrFull] instead of waiting.
func (q *Queue[T]) TrySubmit(tasks ...T) error {
	return q.sendFromOutside(tasks, func(records []byte) error {
		return q.producers.trySubmit(len(tasks), func() error { return q.submitRecords(records, len(tasks)) })
	})
}

func (q *Queue[T]) submitRecords(records []byte, count int) error {
	return q.toSubmitError(C.takeaway_go_submit(q.c, unsafe.Pointer(&records[0]), C.size_t(count)))
}

func (q *Queue[T]) toSubmitError(result C.takeaway_go_result_t) error {
	switch {
	case result.status != C.TQ_CANCELLED:
		return takeError(result)
	case q.producers.shutDown.Load(): // a discard cancels before it shuts down
		return ErrClosed
	default:
		return wrapCancellation(cmp.Or(q.cancellation.get(), ErrCanceled))
	}
}

var scratchPool = sync.Pool{New: func() any { return new([]byte) }}

func (q *Queue[T]) sendFromOutside(tasks []T, accept func(records []byte) error) error {
	return q.life.use(func() error {
		scratch := scratchPool.Get().(*[]byte)
		defer scratchPool.Put(scratch)
		return q.codec.send(tasks, scratch, q.outsideShard(), accept)
	})
}

func (q *Queue[T]) outsideShard() int { return q.Workers() }

// Cancel sends every task, queued or pushed later, to Drop, until a run or
// [Queue.WaitIdle] has returned reason. The first reason wins, and nil means
// [ErrCanceled]. The queue stays open.
func (q *Queue[T]) Cancel(reason error) {
	// The next worker to get a task tells the library, which the comparator and
	// so this method may not call.
	if reason == nil {
		reason = ErrCanceled
	}
	if q.cancellation.set(reason) && q.producers.hasWaiters() {
		// On another goroutine, since a comparator may hold a lock of the library.
		go q.life.use(func() error {
			q.producers.admit()
			return nil
		})
	}
	if run := q.active.Load(); run != nil {
		run.cancel(q.cancellation.get())
	}
}

// SetCutoff sends every task that is no better than bound to Drop, until a run
// or [Queue.WaitIdle] returns: the bound of A* or of branch and bound. Only
// bound's key matters, and the cutoff only ever tightens. Without a numeric key
// it returns [ErrInvalid].
func (q *Queue[T]) SetCutoff(bound T) error {
	if q.codec.key == nil {
		return invalid("a cutoff needs an order with a key, such as LowestFirst")
	}
	var key uint64
	q.codec.key.write([]T{bound}, unsafe.Pointer(&key), 0)
	return q.life.use(func() error {
		return toError(C.tq_queue_set_cutoff(q.c, unsafe.Pointer(&key)))
	})
}

// Shutdown refuses further submits, and makes workers stop once no task is
// left. It does not wait, so a task may call it.
func (q *Queue[T]) Shutdown(mode ShutdownMode) error {
	if mode != Drain && mode != Discard {
		return invalid("mode is %d, but must be Drain or Discard", mode)
	}
	return q.life.use(func() error {
		defer q.notifyWaiters()
		q.producers.shutdown()
		if mode == Discard {
			q.Cancel(ErrCanceled) // first, so that no run can end without it
		}
		return toError(C.tq_queue_shutdown(q.c, C.uint32_t(mode)))
	})
}

// Close discards the queued tasks and frees the queue. It does not wait, so a
// task may call it: a run in progress, or the last open [Worker] or [Enqueuer],
// finishes the job. Its error is a panic or a Goexit in Drop. Later calls do
// nothing.
func (q *Queue[T]) Close() error {
	if q.closed.Swap(true) {
		return nil
	}
	return cmp.Or(q.Shutdown(Discard), q.life.release())
}

func (q *Queue[T]) compareRecords(a, b unsafe.Pointer) int {
	return q.compare(q.codec.peek(a), q.codec.peek(b))
}

func (q *Queue[T]) dropRecord(record unsafe.Pointer) {
	var task [1]T
	q.codec.decode(record, task[:])
	if q.drop != nil {
		q.drop(task[0])
	}
}

// dropTask is for a task that the library does not hold.
func (q *Queue[T]) dropTask(task T) {
	if q.drop == nil {
		return
	}
	if err := callIsolated(func() { q.drop(task) }); err != nil {
		q.Cancel(err)
	}
}

func (q *Queue[T]) wake(worker int) {
	select {
	case q.ports[worker].wake <- struct{}{}:
	default:
	}
}
