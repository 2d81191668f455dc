package takeaway_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"libtakeaway.invalid/takeaway"
)

func TestEachTaskRunsOnce(t *testing.T) {
	atEachWorkerCount(t, func(t *testing.T, workers int) {
		q := newQueue(t, takeaway.Config[int]{Workers: workers}, 0)
		tree := make(taskCounts, 20000)
		requireNoError(t, q.Run(background, tree.visit))
		tree.expectEachOnce(t)

		tree = make(taskCounts, 20000)
		requireNoError(t, q.Submit(background, 0))
		requireNoError(t, q.RunSpans(background, func(w *takeaway.Worker[int], span []int) error {
			var children []int
			for _, task := range span {
				tree.mark(task)
				children = append(children, tree.children(task)...)
			}
			w.Push(children...)
			return nil
		}))
		tree.expectEachOnce(t)
	})
}

func TestRunRepeats(t *testing.T) {
	q := newQueue(t, takeaway.Config[int]{Workers: 4})
	requireNoError(t, q.Run(background, ignore))
	for range 1000 {
		tree := make(taskCounts, 7)
		requireNoError(t, q.Submit(background, 0))
		requireNoError(t, q.Run(background, tree.visit))
		tree.expectEachOnce(t)
	}
}

func TestAChildRunsWhileItsParentBlocks(t *testing.T) {
	for _, children := range []int{1, 10000} {
		var pending sync.WaitGroup
		pending.Add(children)
		requireNoError(t, newQueue(t, takeaway.Config[bool]{Workers: 2}, true).Run(background, func(w *takeaway.Worker[bool], parent bool) error {
			if parent {
				w.Push(make([]bool, children)...)
				pending.Wait()
			} else {
				pending.Done()
			}
			return nil
		}))
	}
}

// Quick tasks make spans long, so a parent's child and the parent's neighbours
// are both still in Go when it blocks.
func TestATaskThatBlocksAmongQuickOnesStrandsNothing(t *testing.T) {
	const seeds, child = 50000, -1
	for round := range 4 {
		var started atomic.Int32
		var others sync.WaitGroup
		others.Add(seeds + 1)
		q := newQueue(t, takeaway.Config[int]{Workers: 2}, makeRange(seeds)...)
		requireNoError(t, q.Run(background, func(w *takeaway.Worker[int], task int) error {
			if task == child || int(started.Add(1)) != seeds/2+round {
				others.Done()
				return nil
			}
			w.Push(child, child)
			others.Wait()
			others.Add(1)
			w.Push(child)
			others.Wait()
			return nil
		}))
		stats, err := q.Stats()
		requireNoError(t, err)
		expectEqual(t, "tasks run", stats.Run, seeds+3)
	}
}

// The parent is the first span of several tasks, which holds its children back.
// The library sizes spans by time and may find no task quick, as under the race
// detector, so the last span is the parent otherwise.
func TestAChildRunsWhileItsParentSpanSpins(t *testing.T) {
	const seedCount, child = 50000, -1
	var spinning, childRan atomic.Bool
	var runCount atomic.Int32
	q := newQueue(t, takeaway.Config[int]{Workers: 2}, makeRange(seedCount)...)
	requireNoError(t, q.RunSpans(background, func(w *takeaway.Worker[int], span []int) error {
		for _, task := range span {
			if task == child {
				childRan.Store(true)
			}
		}
		isLast := runCount.Add(int32(len(span))) == seedCount
		if (len(span) > 1 || isLast) && spinning.CompareAndSwap(false, true) {
			for w.Push(child); !childRan.Load(); {
			}
		}
		return nil
	}))
	expectEqual(t, "the child ran", childRan.Load(), true)
}

func TestTasksThatMeetAtABarrierGetAWorkerEach(t *testing.T) {
	const workers = 4
	q := newQueue(t, takeaway.Config[int]{Workers: workers})
	for range 200 {
		var barrier sync.WaitGroup
		barrier.Add(workers)
		requireNoError(t, q.Submit(background, makeRange(workers)...))
		requireNoError(t, q.RunSpans(background, func(*takeaway.Worker[int], []int) error {
			barrier.Done()
			barrier.Wait()
			return nil
		}))
	}
}

// runUntilStopped runs a job that never ends by itself, calls stop in one task,
// checks that no task is lost and that the queue still works, and returns the
// run's error.
func runUntilStopped(ctx context.Context, t *testing.T, workers int, stop func(*takeaway.Worker[int]) error) error {
	t.Helper()
	var accepted, ran, dropped atomic.Int64
	accepted.Store(1)
	q := newQueue(t, takeaway.Config[int]{Workers: workers, Drop: func(int) { dropped.Add(1) }}, 0)
	err := q.Run(ctx, func(w *takeaway.Worker[int], _ int) error {
		accepted.Add(2)
		if w.Push(0, 0); ran.Add(1) == 2000 {
			return stop(w)
		}
		return nil
	})
	expectEqual(t, "tasks run or dropped", ran.Load()+dropped.Load(), accepted.Load())

	tree := make(taskCounts, 100)
	requireNoError(t, q.Submit(background, 0))
	requireNoError(t, q.Run(background, tree.visit))
	tree.expectEachOnce(t)
	return err
}

func TestAStoppedRunReportsTheCauseAndDropsTheRest(t *testing.T) {
	type worker = *takeaway.Worker[int]
	atEachWorkerCount(t, func(t *testing.T, workers int) {
		expectError(t, runUntilStopped(background, t, workers, func(worker) error { return errTest }), errTest)
		expectPanic(t, runUntilStopped(background, t, workers, func(worker) error { panic("boom") }), "boom")
		expectError(t, runUntilStopped(background, t, workers, func(w worker) error {
			w.Queue().Cancel(nil)
			return errTest
		}), context.Canceled)

		ctx, cancel := context.WithCancelCause(background)
		expectError(t, runUntilStopped(ctx, t, workers, func(w worker) error {
			cancel(errTest)
			<-w.Context().Done()
			return nil
		}), errTest)

		err := runUntilStopped(background, t, workers, func(worker) error {
			runtime.Goexit()
			return nil
		})
		expectError(t, err, takeaway.ErrGoexit)
	})
}

func TestAnEndedContextRunsNoTask(t *testing.T) {
	dropped := make(taskCounts, 100)
	q := newQueue(t, takeaway.Config[int]{Drop: dropped.mark}, makeRange(100)...)
	ctx, cancel := context.WithCancel(background)
	cancel()
	expectError(t, q.Run(ctx, ignore), context.Canceled)
	dropped.expectEachOnce(t)
}

func TestAFailureEndsTheContextOfABlockedTask(t *testing.T) {
	q := newQueue(t, takeaway.Config[bool]{Workers: 2}, true)
	expectError(t, q.Run(background, func(w *takeaway.Worker[bool], parent bool) error {
		if !parent {
			return errTest
		}
		w.Push(false)
		<-w.Context().Done()
		return nil
	}), errTest)
}

func TestAPanicInAnyCallbackIsReturned(t *testing.T) {
	q := newQueue(t, takeaway.Config[int]{Workers: 2, Order: takeaway.SortedBy(func(_, _ int) int { panic("compare") })}, makeRange(1000)...)
	expectPanic(t, q.Run(background, ignore), "compare")

	q = newQueue(t, takeaway.Config[int]{Order: takeaway.LowestFirst(func(task int) int {
		if task > 0 {
			panic("key")
		}
		return 0
	})}, 0)
	expectPanic(t, q.Submit(background, 0, 1), "key")
	expectPanic(t, q.Run(background, make(taskCounts, 3).visit), "key")

	q = newQueue(t, takeaway.Config[int]{Order: takeaway.LowestFirst(identity[int]), Drop: func(int) { panic("drop") }}, 1)
	requireNoError(t, q.SetCutoff(0))
	expectPanic(t, q.Run(background, ignore), "drop")
	requireNoError(t, q.Submit(background, 1))
	expectPanic(t, q.Close(), "drop")
}

func TestInsideARunAWorkerOnlyPushes(t *testing.T) {
	tree := make(taskCounts, 1000)
	q := newQueue(t, takeaway.Config[int]{Workers: 2}, 0)
	requireNoError(t, q.Run(background, func(w *takeaway.Worker[int], task int) error {
		_, err := w.Next(background)
		expectInvalid(t, err, "only pushes")
		expectInvalid(t, q.Run(background, ignore), "already running")
		w.Pause()
		expectError(t, w.Close(), nil)
		return tree.visit(w, task)
	}))
	tree.expectEachOnce(t)
}

func TestStatisticsAddUp(t *testing.T) {
	q := newQueue(t, takeaway.Config[int]{Workers: 3, Order: takeaway.LowestFirst(identity[int])}, makeRange(1000)...)
	before, err := q.Stats()
	requireNoError(t, err)
	expectEqual(t, "queued", before.Queued, 1000)

	requireNoError(t, q.SetCutoff(900))
	requireNoError(t, q.Run(background, ignore))
	after, err := q.Stats()
	requireNoError(t, err)
	expectEqual(t, "queued, run and dropped", [3]uint64{after.Queued, after.Run, after.Dropped}, [3]uint64{0, 900, 100})

	var run uint64
	for worker := range q.Workers() {
		stats, err := q.WorkerStats(worker)
		requireNoError(t, err)
		run += stats.Run
	}
	expectEqual(t, "run by each worker", run, 900)
	_, err = q.WorkerStats(3)
	expectInvalid(t, err, "index is 3")
}

func expectTimeline(t *testing.T, timeline takeaway.Timeline, work func()) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trace.json")
	requireNoError(t, timeline.Start(0))
	work()
	requireNoError(t, timeline.Stop())
	requireNoError(t, timeline.WriteFile(path))
	text, err := os.ReadFile(path)
	requireNoError(t, err)
	var trace struct{ TraceEvents []any }
	requireNoError(t, json.Unmarshal(text, &trace))
	expectEqual(t, "there are events", len(trace.TraceEvents) > 0, true)

	expectError(t, timeline.WriteFile(filepath.Join(path, "not a directory")), takeaway.ErrSystem)
	expectInvalid(t, timeline.WriteFile(path+"\x00"), "NUL")
	expectInvalid(t, timeline.Start(-1), "events is -1")
}

func TestTheTimelineIsChromeTraceJSON(t *testing.T) {
	q := newQueue(t, takeaway.Config[int]{Workers: 2}, 0)
	expectTimeline(t, q.Timeline(), func() { requireNoError(t, q.Run(background, make(taskCounts, 1000).visit)) })
}
