package takeaway_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"libtakeaway.invalid/takeaway"
)

func TestOneJobOfWaitCycleGetsErrInvalid(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 2})
	var jobs [2]*job
	started, release := make(chan struct{}), make(chan struct{})
	for index := range jobs {
		jobs[index] = spawn(t, e, func(ctx context.Context) (int, error) {
			started <- struct{}{}
			<-release
			if _, err := jobs[1-index].Wait(ctx); errors.Is(err, takeaway.ErrInvalid) {
				return 1, nil
			}
			return 0, nil
		})
		<-started
	}
	close(release)
	expectEqual(t, "waits that got ErrInvalid", awaitResult(t, jobs[0])+awaitResult(t, jobs[1]), 1)
}

func TestContextEndsWaitForRunningJob(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 2})
	for _, waiterExecutor := range []*takeaway.Executor{e, newExecutor(t, takeaway.ExecutorConfig{Threads: 1})} {
		running := occupyExecutorThread(t, e)
		waiter := spawn(t, waiterExecutor, func(ctx context.Context) (int, error) {
			ctx, cancel := context.WithTimeout(ctx, 5*time.Millisecond)
			defer cancel()
			return running.Wait(ctx)
		})
		expectError(t, awaitError(waiter), context.DeadlineExceeded)
		running.Cancel()
	}

	requireNoError(t, e.Shutdown(takeaway.Drain))
	requireNoError(t, e.Join(background))
	stats, err := e.Stats()
	requireNoError(t, err)
	expectEqual(t, "ended, canceled and failed jobs", [3]uint64{stats.Ended, stats.Canceled, stats.Failed}, [3]uint64{3, 2, 1})
}

func TestHookCannotWaitForJob(t *testing.T) {
	jobs, result := make(chan *job, 1), make(chan error, 1)
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1, OnStart: func(int) { result <- awaitError(<-jobs) }})
	j := spawn(t, e, returning(0))
	jobs <- j
	expectInvalid(t, <-result, "OnStart")
	awaitResult(t, j)
}

// waitForChild uses a deadline that never passes, so that the wait needs a spare
// thread.
func waitForChild(ctx context.Context, e *takeaway.Executor, body func(context.Context) (int, error)) (int, error) {
	child, err := takeaway.Spawn(ctx, e, body)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	return child.Wait(ctx)
}

func TestContextEndsWaitForChildOnOneThread(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	runUntilCanceled := func(ctx context.Context) (int, error) {
		<-ctx.Done()
		return 0, ctx.Err()
	}
	parent := spawn(t, e, func(ctx context.Context) (int, error) {
		child, err := takeaway.Spawn(ctx, e, runUntilCanceled)
		if err != nil {
			return 0, err
		}
		ctx, cancel := context.WithTimeout(ctx, 5*time.Millisecond)
		defer cancel()
		return child.Wait(ctx)
	})
	expectError(t, awaitError(parent), context.DeadlineExceeded)
}

func TestQueuedJobRunsWhileAnotherWaits(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 2})
	running := occupyExecutorThread(t, e)
	started := make(chan struct{})
	waiter := spawn(t, e, func(ctx context.Context) (int, error) {
		close(started)
		return running.Wait(ctx)
	})
	<-started
	expectEqual(t, "the result", awaitResult(t, spawn(t, e, returning(1))), 1)
	running.Cancel()
	expectError(t, awaitError(waiter), context.Canceled)
}

func TestTimedWaitsUnderLockFinishOnOneThread(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	var lock sync.Mutex
	var parents []*job
	for n := range 100 {
		parents = append(parents, spawn(t, e, func(ctx context.Context) (int, error) {
			lock.Lock()
			defer lock.Unlock()
			return waitForChild(ctx, e, returning(n))
		}))
	}
	for n, parent := range parents {
		expectEqual(t, "the result", awaitResult(t, parent), n)
	}
}

func TestNestedTimedWaitsFinishWithinMaxThreads(t *testing.T) {
	const depth = 20
	own, err := getNice()
	requireNoError(t, err)
	for _, maxThreads := range []int{1, 4, 2 * depth} {
		var liveCount atomic.Int32
		e := newExecutor(t, takeaway.ExecutorConfig{
			Threads: 1, MaxThreads: maxThreads, Nice: 3,
			OnStart: func(index int) {
				expectEqual(t, "the thread index", index, 0)
				if count := int(liveCount.Add(1)); count > maxThreads {
					t.Errorf("%d threads are live, but MaxThreads is %d", count, maxThreads)
				}
			},
			OnStop: func(int) { liveCount.Add(-1) },
		})
		var recurse func(ctx context.Context, level int) (int, error)
		recurse = func(ctx context.Context, level int) (int, error) {
			nice, err := getNice()
			expectEqual(t, "a job's nice value", nice, min(own+3, 19))
			if level == depth || err != nil {
				return level, err
			}
			return waitForChild(ctx, e, func(ctx context.Context) (int, error) { return recurse(ctx, level+1) })
		}
		root := spawn(t, e, func(ctx context.Context) (int, error) { return recurse(ctx, 0) })
		expectEqual(t, "the deepest level", awaitResult(t, root), depth)
		requireNoError(t, e.Close())
		expectEqual(t, "threads without OnStop", liveCount.Load(), 0)
	}
}

func TestCapacityNeverRejectsChildJob(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1, Capacity: 1})
	awaitResult(t, spawn(t, e, func(ctx context.Context) (int, error) {
		for range 10 {
			if _, err := takeaway.Spawn(ctx, e, returning(0)); err != nil {
				return 0, err
			}
		}
		return 0, nil
	}))
}

func TestCanceledJobEndsWhileEveryThreadIsBusy(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	occupyExecutorThread(t, e)
	queued := spawn(t, e, returning(1))
	queued.Cancel()
	expectError(t, awaitError(queued), takeaway.ErrCanceled)
}
