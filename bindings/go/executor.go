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

// ExecutorConfig describes an [Executor]. The zero value of each field is its
// default.
type ExecutorConfig struct {
	// Name makes the threads' names "NAME-INDEX", cut to fit 15 bytes. The
	// default is "executor".
	Name string
	// Threads is how many jobs run at once. The default is the CPUs that affinity
	// and the cgroup quota allow.
	Threads int
	// MaxThreads bounds Threads plus the spare threads, which replace those whose
	// jobs are in [Job.Wait]. It is Threads to 65,536, and by default Threads + 256.
	// At the bound a waiting job runs the awaited one itself, even past a deadline.
	MaxThreads int
	// Capacity bounds the jobs not yet started; past it [Spawn] gives [ErrFull],
	// except to the executor's own jobs. The default is no bound.
	Capacity int
	// Nice is added to the creator's nice value, up to 19. The default is 10.
	Nice int
	// KeepNice leaves the threads at the creator's nice value.
	KeepNice bool
	// KeepGOMAXPROCS leaves GOMAXPROCS unchanged. Other goroutines then wait for
	// a preemption whenever jobs occupy every processor.
	KeepGOMAXPROCS bool
	// OnStart and OnStop run on each thread, before its first job and after its
	// last. A spare thread, which replaces one whose job is in [Job.Wait], gets
	// that thread's index. [Executor.Close] returns a panic or a Goexit in either.
	OnStart, OnStop func(thread int)
}

// Executor runs heavy jobs on named threads of its own at a low OS priority, so
// that the rest of the program keeps answering. Its methods are safe for
// concurrent use. It lives until [Executor.Close].
//
// A running job occupies one of the Go runtime's processors, so the executor
// adds its thread count to GOMAXPROCS until its threads have ended.
type Executor struct {
	c       *C.tq_executor_t
	handle  cgo.Handle
	threads int
	life    lifetime
	closed  atomic.Bool
	// discarded is done once running jobs should stop.
	discarded context.Context
	discard   context.CancelFunc

	addedProcessors int
	primer          *threadPrimer

	created     atomic.Bool // publishes c and addedProcessors to the threads
	liveThreads atomic.Int32
	joinOnce    sync.Once
	joined      chan struct{} // closing it publishes joinError
	joinError   error

	onStart, onStop   func(thread int)
	hookError         firstError
	endedPlaceholders atomic.Uint64 // jobs that the statistics leave out
}

// NewExecutor starts an executor. A bad config gives [ErrInvalid] with the
// cause, and so does a call inside a [testing/synctest] bubble.
func NewExecutor(config ExecutorConfig) (*Executor, error) {
	if err := cmp.Or(
		checkRange("Threads", config.Threads, C.TQ_MAX_WORKERS),
		checkRange("MaxThreads", config.MaxThreads, C.TQ_MAX_THREADS),
		checkRange("Capacity", config.Capacity, math.MaxInt),
		checkRange("Nice", config.Nice, 19),
		checkOutsideBubble("NewExecutor"),
	); err != nil {
		return nil, err
	}
	e := &Executor{joined: make(chan struct{}), onStart: config.OnStart, onStop: config.OnStop}
	e.discarded, e.discard = context.WithCancel(context.Background())
	if err := e.createInLibrary(&config); err != nil {
		return nil, err
	}
	if !config.KeepGOMAXPROCS {
		e.addedProcessors = e.threads
	}
	addProcessors(e.addedProcessors)
	e.created.Store(true)
	return e, nil
}

func (e *Executor) createInLibrary(config *ExecutorConfig) (err error) {
	if e.primer, err = startThreadPrimer(); err != nil {
		return err
	}
	e.handle = cgo.NewHandle(e)
	hookContext := (*C.takeaway_go_hook_context_t)(C.malloc(C.sizeof_takeaway_go_hook_context_t))
	hookContext.handle, hookContext.primer_fd = C.uintptr_t(e.handle), C.int(e.primer.clientFD)
	releaseResources := func() {
		C.free(unsafe.Pointer(hookContext))
		e.handle.Delete()
		e.primer.stop()
	}
	var executor *C.tq_executor_t
	if err := withCString("Name", cmp.Or(config.Name, "executor"), func(name *C.char) error {
		var cause C.tq_error_t
		return explain(C.takeaway_go_create_executor(config.toC(name), hookContext, &executor, &cause), &cause)
	}); err != nil {
		releaseResources()
		return err
	}
	e.c, e.threads = executor, int(C.tq_executor_threads(executor))
	e.life.begin(func() error {
		defer releaseResources()
		return toError(C.tq_executor_destroy(executor))
	})
	return nil
}

func (config *ExecutorConfig) toC(name *C.char) C.tq_executor_config_t {
	result := C.tq_executor_config_t{
		capacity:    C.size_t(config.Capacity),
		threads:     C.uint32_t(config.Threads),
		max_threads: C.size_t(config.MaxThreads),
		nice:        C.uint32_t(config.Nice),
		name:        name,
	}
	if config.KeepNice {
		result.flags, result.nice = C.TQ_KEEP_NICE, 0
	}
	return result
}

// Threads returns the number of threads.
func (e *Executor) Threads() int { return e.threads }

// Shutdown refuses further spawns, except for jobs' children during [Drain].
// [Discard] cancels every job. It does not wait, so a job may call it.
func (e *Executor) Shutdown(mode ShutdownMode) error {
	return e.life.use(func() error {
		err := takeError(C.takeaway_go_shut_down_executor(e.c, C.uint32_t(mode)))
		if mode == Discard {
			e.discard()
		}
		return err
	})
}

// Join waits until the executor has been shut down and its last job and hook
// have ended. From one of its own jobs it returns [ErrInvalid].
func (e *Executor) Join(ctx context.Context) error {
	return e.life.use(func() error {
		if e.ownsThread() {
			return invalid("a job or hook cannot join its own executor")
		}
		select {
		case <-e.joined:
			return e.joinError
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
}

// Close cancels every job, waits for the running ones and frees the executor.
// From one of the executor's own jobs it does not wait, and the threads end
// after that job. Later calls do nothing.
func (e *Executor) Close() error {
	if e.closed.Swap(true) {
		return nil
	}
	err := e.Shutdown(Discard)
	if e.ownsThread() {
		go e.joinAndRelease()
		return err
	}
	return cmp.Or(err, e.joinAndRelease())
}

// Joining first keeps the last release, which destroys, out of any job.
func (e *Executor) joinAndRelease() error {
	return cmp.Or(e.Join(context.Background()), e.life.release(), e.hookError.get())
}

// ownsThread reports whether the caller is one of the executor's jobs or hooks.
// Those stay on the library's thread, and no other goroutine runs there.
func (e *Executor) ownsThread() bool {
	return C.takeaway_go_get_thread_owner() == C.uintptr_t(e.handle)
}

func (e *Executor) startThread(index int) {
	e.liveThreads.Add(1)
	e.callHook(e.onStart, index)
}

func (e *Executor) stopThread(index int) {
	e.callHook(e.onStop, index)
	if e.liveThreads.Add(-1) == 0 && e.created.Load() {
		e.joinOnce.Do(func() { go e.joinInLibrary() })
	}
}

// joinInLibrary holds a thread, so it starts only when the executor's threads
// are ending. Close keeps e.c alive until joined is closed.
func (e *Executor) joinInLibrary() {
	e.joinError = toError(C.tq_executor_join(e.c, C.TQ_FOREVER))
	addProcessors(-e.addedProcessors)
	close(e.joined)
}

func (e *Executor) callHook(hook func(thread int), index int) {
	if hook == nil {
		return
	}
	if err := callOnExecutorThread(func() { hook(index) }); err != nil {
		e.hookError.set(err)
	}
}
