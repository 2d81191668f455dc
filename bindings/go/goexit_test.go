package takeaway_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"libtakeaway.invalid/takeaway"
)

func TestGoexitFailsOnlyItsJob(t *testing.T) {
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	var deferredCount atomic.Int32
	exit := func(context.Context) (int, error) {
		defer deferredCount.Add(1)
		runtime.Goexit()
		return 0, nil
	}
	expectError(t, awaitError(spawn(t, e, exit)), takeaway.ErrGoexit)
	parent := spawn(t, e, func(context.Context) (int, error) {
		expectError(t, awaitError(spawn(t, e, exit)), takeaway.ErrGoexit)
		return 7, nil
	})
	expectEqual(t, "the parent's result", awaitResult(t, parent), 7)
	expectEqual(t, "deferred calls", deferredCount.Load(), 2)
}

func TestGoexitInHookIsReturnedByClose(t *testing.T) {
	exit := func(int) { runtime.Goexit() }
	for _, config := range []takeaway.ExecutorConfig{{Threads: 2, OnStart: exit}, {Threads: 2, OnStop: exit}} {
		e := newExecutor(t, config)
		expectEqual(t, "the result", awaitResult(t, spawn(t, e, returning(1))), 1)
		expectError(t, e.Close(), takeaway.ErrGoexit)
	}
}

func TestGoexitInDropLosesNoTask(t *testing.T) {
	dropped := make(taskCounts, 100)
	config := takeaway.Config[int]{Workers: 2, Order: takeaway.LowestFirst(identity[int]), Drop: func(task int) {
		dropped.mark(task)
		runtime.Goexit()
	}}
	q := newQueue(t, config, makeRange(len(dropped))...)
	requireNoError(t, q.SetCutoff(0))
	expectError(t, q.Run(background, ignore), takeaway.ErrGoexit)
	dropped.expectEachOnce(t)

	dropped = make(taskCounts, 100)
	requireNoError(t, q.Submit(background, makeRange(len(dropped))...))
	expectError(t, q.Close(), takeaway.ErrGoexit)
	dropped.expectEachOnce(t)
}

func TestGoexitInComparatorLosesNoTask(t *testing.T) {
	for _, exitAt := range []int32{1, 500} {
		seen := make(taskCounts, 1000)
		var callCount atomic.Int32
		q := newQueue(t, takeaway.Config[int]{Workers: 2, Drop: seen.mark, Order: takeaway.SortedBy(func(a, b int) int {
			if callCount.Add(1) == exitAt {
				runtime.Goexit()
			}
			return a - b
		})}, shuffled(makeRange(len(seen)))...)
		expectError(t, q.Run(background, func(_ *takeaway.Worker[int], task int) error {
			seen.mark(task)
			return nil
		}), takeaway.ErrGoexit)
		seen.expectEachOnce(t)
	}
}

// The larger count makes Push send its tasks in several parts.
func TestGoexitInKeyOrGroupFunctionLosesNoTask(t *testing.T) {
	exitForTask5 := func(task int) uint32 {
		if task == 5 {
			runtime.Goexit()
		}
		return 0
	}
	for _, config := range []takeaway.Config[int]{{Order: takeaway.LowestFirst(exitForTask5)}, {Group: exitForTask5}} {
		for _, taskCount := range []int{10, 10000} {
			seen := make(taskCounts, taskCount)
			config.Workers, config.Drop = 2, seen.mark
			q := newQueue(t, config, 0)
			var producer sync.WaitGroup
			producer.Go(func() { t.Errorf("Submit returned %v after Goexit", q.Submit(background, 4, 5)) })
			producer.Wait()

			expectError(t, q.Run(background, func(w *takeaway.Worker[int], task int) error {
				if seen.mark(task); task == 0 {
					w.Push(makeRange(taskCount)[1:]...)
				}
				return nil
			}), takeaway.ErrGoexit)
			seen.expectEachOnce(t)
		}
	}
}
