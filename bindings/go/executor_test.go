package takeaway_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"libtakeaway.invalid/takeaway"
)

type job = takeaway.Job[int]

func newExecutor(t *testing.T, config takeaway.ExecutorConfig) *takeaway.Executor {
	t.Helper()
	e, err := takeaway.NewExecutor(config)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, e.Close()) })
	return e
}

func spawn(t *testing.T, e *takeaway.Executor, body func(context.Context) (int, error)) *job {
	t.Helper()
	j, err := takeaway.Spawn(background, e, body)
	requireNoError(t, err)
	return j
}

func returning(result int) func(context.Context) (int, error) {
	return func(context.Context) (int, error) { return result, nil }
}

func awaitResult(t *testing.T, j *job) int {
	t.Helper()
	result, err := j.Wait(background)
	requireNoError(t, err)
	return result
}

func awaitError(j *job) error {
	_, err := j.Wait(background)
	return err
}

// occupyExecutorThread returns a job that holds a thread until it is canceled.
func occupyExecutorThread(t *testing.T, e *takeaway.Executor) *job {
	started := make(chan struct{})
	j := spawn(t, e, func(ctx context.Context) (int, error) {
		close(started)
		<-ctx.Done()
		return 0, ctx.Err()
	})
	<-started
	return j
}

func TestJobsReturnTheirResults(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 4})
	expectEqual(t, "threads", e.Threads(), 4)
	var jobs []*job
	for n := range 2000 {
		jobs = append(jobs, spawn(t, e, returning(n)))
	}
	requireNoError(t, e.Shutdown(takeaway.Drain))
	requireNoError(t, e.Join(background))
	requireNoError(t, e.Close())
	for n, j := range jobs {
		<-j.Done()
		expectEqual(t, "the result", awaitResult(t, j), n)
	}
	_, err := takeaway.Spawn(background, e, returning(0))
	expectError(t, err, takeaway.ErrClosed)
}

func TestABadExecutorConfigNamesTheField(t *testing.T) {
	for cause, config := range map[string]takeaway.ExecutorConfig{
		"Threads is -1":       {Threads: -1},
		"Nice is 20":          {Nice: 20},
		"MaxThreads is 65537": {MaxThreads: 65537},
		"max_threads":         {Threads: 2, MaxThreads: 1},
		"NUL":                 {Name: "a\x00b"},
	} {
		_, err := takeaway.NewExecutor(config)
		expectInvalid(t, err, cause)
	}
}

func TestJobsRunByPriorityThenAge(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	blocker := occupyExecutorThread(t, e)
	var order []int
	for n, priority := range []int64{0, 5, -1, 5, 9} {
		_, err := takeaway.SpawnWithPriority(background, e, priority, func(context.Context) (int, error) {
			order = append(order, n)
			return 0, nil
		})
		requireNoError(t, err)
	}
	blocker.Cancel()
	requireNoError(t, e.Shutdown(takeaway.Drain))
	requireNoError(t, e.Join(background))
	expectSlice(t, order, []int{4, 1, 3, 0, 2})
}

func TestAFailingJobFailsAlone(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	for n := range 5 {
		expectPanic(t, awaitError(spawn(t, e, func(context.Context) (int, error) { panic(n) })), n)
	}
	expectError(t, awaitError(spawn(t, e, func(context.Context) (int, error) { return 0, errTest })), errTest)
	expectEqual(t, "the result", awaitResult(t, spawn(t, e, returning(6))), 6)
}

func TestCanceledJobsReportTheCauseAndAreCounted(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	running := occupyExecutorThread(t, e)
	queued := spawn(t, e, returning(1))
	ctx, cancel := context.WithCancelCause(background)
	withContext, err := takeaway.Spawn(ctx, e, returning(1))
	requireNoError(t, err)
	failing := spawn(t, e, func(context.Context) (int, error) { return 0, errTest })

	queued.Cancel()
	cancel(errTest)
	running.Cancel()
	expectError(t, awaitError(queued), takeaway.ErrCanceled)
	expectError(t, awaitError(withContext), errTest)
	expectError(t, awaitError(running), context.Canceled)
	expectError(t, awaitError(failing), errTest)

	requireNoError(t, e.Shutdown(takeaway.Drain))
	requireNoError(t, e.Join(background))
	stats, err := e.Stats()
	requireNoError(t, err)
	expectEqual(t, "statistics", stats, takeaway.ExecutorStats{Ended: 4, Failed: 1, Canceled: 3, TimeQueued: stats.TimeQueued})
}

func TestAWaitMayEndBeforeItsJob(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1, Capacity: 1})
	blocker := occupyExecutorThread(t, e)
	queued := spawn(t, e, returning(1))
	_, err := takeaway.Spawn(background, e, returning(2))
	expectError(t, err, takeaway.ErrFull)

	ctx, cancel := context.WithTimeout(background, time.Millisecond)
	defer cancel()
	_, err = queued.Wait(ctx)
	expectError(t, err, context.DeadlineExceeded)
	expectError(t, e.Join(ctx), context.DeadlineExceeded)
	blocker.Cancel()
	expectEqual(t, "the result", awaitResult(t, queued), 1)
}

func TestCloseCancelsRunningAndQueuedJobs(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	running, queued := occupyExecutorThread(t, e), spawn(t, e, returning(1))
	requireNoError(t, e.Close())
	expectError(t, awaitError(running), context.Canceled)
	expectError(t, awaitError(queued), takeaway.ErrCanceled)
}

func TestNestedWaitsFinishOnOneThread(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	var lock sync.Mutex
	var parents []*job
	for range 100 {
		parents = append(parents, spawn(t, e, func(ctx context.Context) (sum int, err error) {
			lock.Lock()
			defer lock.Unlock()
			for n := range 10 {
				child, err := takeaway.Spawn(ctx, e, returning(n))
				if err != nil {
					return 0, err
				}
				if n, err = child.Wait(ctx); err != nil {
					return 0, err
				}
				sum += n
			}
			return sum, nil
		}))
	}
	for _, parent := range parents {
		expectEqual(t, "the sum", awaitResult(t, parent), 45)
	}
}

func TestAJobCannotWaitForItself(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	self := make(chan *job, 1)
	j := spawn(t, e, func(ctx context.Context) (int, error) {
		expectError(t, e.Join(ctx), takeaway.ErrInvalid)
		return (<-self).Wait(ctx)
	})
	self <- j
	expectInvalid(t, awaitError(j), "itself")
}

func TestAJobMayCloseItsExecutor(t *testing.T) {
	for range 50 {
		var threads sync.WaitGroup
		threads.Add(2)
		e := newExecutor(t, takeaway.ExecutorConfig{Threads: 2, OnStop: func(int) { threads.Done() }})
		expectEqual(t, "the result", awaitResult(t, spawn(t, e, func(context.Context) (int, error) { return 1, e.Close() })), 1)
		threads.Wait()
		for _, err := e.Stats(); err == nil; _, err = e.Stats() {
			runtime.Gosched() // until the executor has been freed
		}
	}
}

func TestHooksRunOnEachThreadAndTheirPanicIsReturned(t *testing.T) {
	started := make(taskCounts, 3)
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 3, OnStart: started.mark, OnStop: func(int) { panic("stop") }})
	expectPanic(t, e.Close(), "stop")
	started.expectEachOnce(t)
}

// Collections during the earlier jobs make preemption signals land between them.
func TestTheCollectorCanPreemptASpinningJob(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1, KeepNice: true})
	for range 20 {
		for range 500 {
			spawn(t, e, returning(0))
		}
		runtime.GC()
	}
	var started, collected atomic.Bool
	j := spawn(t, e, func(context.Context) (int, error) {
		for started.Store(true); !collected.Load(); {
		}
		return 1, nil
	})
	for !started.Load() {
		runtime.Gosched()
	}
	runtime.GC()
	collected.Store(true)
	expectEqual(t, "the result", awaitResult(t, j), 1)
}

func TestAnExecutorHasATimeline(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	expectTimeline(t, e.Timeline(), func() { awaitResult(t, spawn(t, e, returning(0))) })
}
