package takeaway_test

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"libtakeaway.invalid/takeaway"
)

// The runtime cannot preempt a nosplit function.
//
//go:nosplit
//go:noinline
func spinUntilSet(spinnerCount, flag *int32) {
	atomic.AddInt32(spinnerCount, 1)
	for atomic.LoadInt32(flag) == 0 {
	}
}

// The jobs end only if this goroutine gets a processor without preempting one.
func TestGoroutineRunsWhileEveryExecutorThreadIsBusy(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{})
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would wait for the jobs
	var spinnerCount, flag int32
	defer atomic.StoreInt32(&flag, 1)
	for range e.Threads() {
		spawn(t, e, func(context.Context) (int, error) {
			spinUntilSet(&spinnerCount, &flag)
			return 0, nil
		})
	}
	waitUntil(func() bool { return int(atomic.LoadInt32(&spinnerCount)) == e.Threads() })
}

func TestExecutorsAddTheirThreadsToGOMAXPROCS(t *testing.T) {
	base := runtime.GOMAXPROCS(0)
	defer runtime.GOMAXPROCS(base)
	first := newExecutor(t, takeaway.ExecutorConfig{Threads: 2})
	second := newExecutor(t, takeaway.ExecutorConfig{Threads: 3})
	newExecutor(t, takeaway.ExecutorConfig{Threads: 4, KeepGOMAXPROCS: true})
	expectEqual(t, "GOMAXPROCS with both executors", runtime.GOMAXPROCS(0), base+5)
	requireNoError(t, first.Close())
	expectEqual(t, "GOMAXPROCS with the second", runtime.GOMAXPROCS(0), base+3)
	requireNoError(t, second.Close())
	expectEqual(t, "GOMAXPROCS with neither", runtime.GOMAXPROCS(0), base)

	third := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	runtime.GOMAXPROCS(base + 7)
	requireNoError(t, third.Close())
	expectEqual(t, "GOMAXPROCS that the program set", runtime.GOMAXPROCS(0), base+7)
}

func sumPulled(next func() (int, bool)) (sum int) {
	for value, ok := next(); ok; value, ok = next() {
		sum += value
	}
	return sum
}

func TestTaskUsesPullIteratorMadeOutside(t *testing.T) {
	next, stop := iter.Pull(slices.Values(makeRange(10)))
	defer stop()
	sum := 0
	requireNoError(t, newQueue(t, takeaway.Config[int]{}, 0).Run(background, func(*takeaway.Worker[int], int) error {
		sum = sumPulled(next)
		return nil
	}))
	expectEqual(t, "the sum", sum, 45)
}

func TestJobUsesItsOwnPullIteratorAcrossWaits(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	parent := spawn(t, e, func(context.Context) (int, error) {
		next, stop := iter.Pull(func(yield func(int) bool) {
			for n := 0; n < 10 && yield(awaitResult(t, spawn(t, e, returning(n)))); n++ {
			}
		})
		defer stop()
		return sumPulled(next), nil
	})
	expectEqual(t, "the sum", awaitResult(t, parent), 45)
}

func TestJobUsesOutsidePullIteratorThroughGoroutine(t *testing.T) {
	next, stop := iter.Pull(slices.Values(makeRange(10)))
	defer stop()
	j := spawn(t, newExecutor(t, takeaway.ExecutorConfig{Threads: 1}), func(context.Context) (sum int, _ error) {
		var goroutine sync.WaitGroup
		goroutine.Go(func() { sum = sumPulled(next) })
		goroutine.Wait()
		return sum, nil
	})
	expectEqual(t, "the sum", awaitResult(t, j), 45)
}

func TestJobMayLeaveThreadLockUnmatched(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	for _, call := range []func(){runtime.LockOSThread, runtime.UnlockOSThread} {
		for n := range 100 {
			j := spawn(t, e, func(context.Context) (int, error) {
				call()
				return n, nil
			})
			expectEqual(t, "the result", awaitResult(t, j), n)
		}
	}
}

func TestQueueUsesTheClockOfSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seen := make(taskCounts, 100)
		config := takeaway.Config[int]{Workers: 4, BatchSize: 1, Order: takeaway.SortedBy(cmp.Compare[int]), Drop: seen.mark}
		q := newQueue(t, config, makeRange(len(seen))...)
		ctx, cancel := context.WithTimeout(background, 150*time.Minute)
		defer cancel()
		start := time.Now()
		expectError(t, q.Run(ctx, func(_ *takeaway.Worker[int], task int) error {
			seen.mark(task)
			time.Sleep(time.Hour)
			return nil
		}), context.DeadlineExceeded)
		expectEqual(t, "the fake duration", time.Since(start), 3*time.Hour)
		seen.expectEachOnce(t)
	})
}

func TestExecutorRefusesSynctestBubble(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	synctest.Test(t, func(t *testing.T) {
		_, err := takeaway.NewExecutor(takeaway.ExecutorConfig{})
		expectInvalid(t, err, "NewExecutor was called inside a testing/synctest bubble")
		_, err = takeaway.Spawn(t.Context(), e, returning(0))
		expectInvalid(t, err, "Spawn was called inside a testing/synctest bubble")
	})
}

// Each of these calls into the library has callbacks and a coroutine of its own.
func TestDropMayUseAnotherQueue(t *testing.T) {
	dropped := make(taskCounts, 30)
	q := newQueue(t, takeaway.Config[int]{Drop: func(task int) {
		config := takeaway.Config[int]{Workers: 1, Order: takeaway.SortedBy(cmp.Compare[int]), Drop: dropped.mark}
		inner := newQueue(t, config, 3*task, 3*task+1, 3*task+2)
		w := newWorker(t, inner, 0)
		first, err := w.Next(background)
		expectError(t, err, nil)
		dropped.mark(first)
		expectError(t, cmp.Or(w.Close(), inner.Close()), nil)
	}}, makeRange(10)...)
	requireNoError(t, q.Close())
	dropped.expectEachOnce(t)
}
