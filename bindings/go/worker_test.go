package takeaway_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"libtakeaway.invalid/takeaway"
)

func newWorker(t *testing.T, q *takeaway.Queue[int], index int) *takeaway.Worker[int] {
	t.Helper()
	w, err := q.NewWorker(index)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, w.Close()) })
	return w
}

// work asks for tasks until the queue closes. Odd workers ask for spans.
func work(t *testing.T, w *takeaway.Worker[int], handle func(*takeaway.Worker[int], int) error) {
	for {
		span, err := make([]int, 1), error(nil)
		if w.Index()%2 == 0 {
			span[0], err = w.Next(background)
		} else {
			span, err = w.Take(background)
		}
		if err != nil {
			expectError(t, err, takeaway.ErrClosed)
			return
		}
		for _, task := range span {
			expectError(t, handle(w, task), nil)
		}
	}
}

func TestOwnGoroutinesRunEachTaskOnce(t *testing.T) {
	atEachWorkerCount(t, func(t *testing.T, workers int) {
		tree := make(taskCounts, 20000)
		q := newQueue(t, takeaway.Config[int]{Workers: workers, OneShot: true})
		var goroutines sync.WaitGroup
		for index := range workers {
			w := newWorker(t, q, index)
			if index == workers-1 {
				w.Push(0)
			}
			goroutines.Go(func() {
				work(t, w, tree.visit)
			})
		}
		goroutines.Wait()
		tree.expectEachOnce(t)
	})
}

func TestAWorkerThatStopsAskingStrandsNothing(t *testing.T) {
	for _, stop := range []func(*takeaway.Worker[int]){
		(*takeaway.Worker[int]).Pause,
		func(w *takeaway.Worker[int]) { requireNoError(t, w.Close()) },
		func(*takeaway.Worker[int]) {},
	} {
		const seeds = 20000
		seen := make(taskCounts, seeds+1)
		q := newQueue(t, takeaway.Config[int]{Workers: 2}, makeRange(seeds)...)
		w := newWorker(t, q, 0)
		for taken := range len(seen) {
			if taken == seeds/2 {
				w.Push(seeds)
				stop(w)
				w = newWorker(t, q, 1)
			}
			task, err := w.Next(background)
			requireNoError(t, err)
			seen.mark(task)
		}
		seen.expectEachOnce(t)
	}
}

func TestAContextEndsAWaitAndLosesNoTask(t *testing.T) {
	q := newQueue(t, takeaway.Config[int]{Workers: 1})
	w := newWorker(t, q, 0)
	ctx, cancel := context.WithTimeout(background, time.Millisecond)
	defer cancel()
	_, err := w.Next(ctx)
	expectError(t, err, context.DeadlineExceeded)

	requireNoError(t, q.Submit(background, 7))
	task, err := w.Next(background)
	requireNoError(t, err)
	expectEqual(t, "the task", task, 7)
}

func TestWaitIdleReportsACancellationOnce(t *testing.T) {
	dropped := make(taskCounts, 100)
	q := newQueue(t, takeaway.Config[int]{Workers: 1, OneShot: true, Drop: dropped.mark}, makeRange(100)...)
	q.Cancel(errTest)
	work(t, newWorker(t, q, 0), ignore)
	dropped.expectEachOnce(t)
	expectError(t, q.WaitIdle(background), errTest)
	expectError(t, q.WaitIdle(background), takeaway.ErrClosed)
}

func TestAWorkerIndexHasOneOwner(t *testing.T) {
	q := newQueue(t, takeaway.Config[int]{Workers: 2})
	w := newWorker(t, q, 1)
	_, err := q.NewWorker(1)
	expectInvalid(t, err, "index")
	expectInvalid(t, q.Run(background, ignore), "index")
	_, err = q.NewWorker(-1)
	expectInvalid(t, err, "index is -1")

	requireNoError(t, w.Close())
	_, err = w.Next(background)
	expectError(t, err, takeaway.ErrClosed)
	requireNoError(t, q.Run(background, ignore))
}

func TestAWorkerKeptFromARunDropsPushesAfterClose(t *testing.T) {
	dropped := make(taskCounts, 1)
	q := newQueue(t, takeaway.Config[int]{Workers: 1, Drop: dropped.mark}, 0)
	var kept *takeaway.Worker[int]
	requireNoError(t, q.Run(background, func(w *takeaway.Worker[int], _ int) error {
		kept = w
		return nil
	}))
	requireNoError(t, q.Close())
	kept.Push(0)
	dropped.expectEachOnce(t)
}

func TestAWorkerOutlivesItsClosedQueue(t *testing.T) {
	dropped := make(taskCounts, 2)
	q := newQueue(t, takeaway.Config[int]{Workers: 1, Drop: dropped.mark}, 0)
	w := newWorker(t, q, 0)
	requireNoError(t, q.Close())
	w.Push(1)
	work(t, w, ignore)
	requireNoError(t, w.Close())
	dropped.expectEachOnce(t)
}
