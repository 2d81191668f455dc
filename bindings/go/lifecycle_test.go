package takeaway_test

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"time"

	"libtakeaway.invalid/takeaway"
)

// serve returns a function that waits for Serve's result.
func serve(ctx context.Context, q *takeaway.Queue[int], handle func(*takeaway.Worker[int], int) error) func() error {
	result := make(chan error, 1)
	go func() { result <- q.Serve(ctx, handle) }()
	return func() error { return <-result }
}

func TestABadConfigNamesTheField(t *testing.T) {
	for cause, config := range map[string]takeaway.Config[int]{
		"Workers is -1":         {Workers: -1},
		"Workers is 4294967297": {Workers: 1<<32 + 1},
		"Capacity is -1":        {Capacity: -1},
		"BatchSize is 65537":    {BatchSize: 65537},
	} {
		_, err := takeaway.New(config)
		expectInvalid(t, err, cause)
	}
}

func TestAServerOutlivesIdlenessAndDrains(t *testing.T) {
	atEachWorkerCount(t, func(t *testing.T, workers int) {
		tree := make(taskCounts, 20000)
		q := newQueue(t, takeaway.Config[int]{Workers: workers})
		result := serve(background, q, tree.visit)
		tree.mark(0)
		requireNoError(t, q.Submit(background, 1))
		requireNoError(t, q.WaitIdle(background))
		expectEqual(t, "runs of the first task", tree[1].Load(), 1)

		requireNoError(t, q.Submit(background, 2))
		requireNoError(t, q.Shutdown(takeaway.Drain))
		expectError(t, q.Submit(background, 0), takeaway.ErrClosed)
		requireNoError(t, result())
		tree.expectEachOnce(t)
		expectError(t, q.Run(background, ignore), takeaway.ErrClosed)
	})
}

func TestADiscardDropsEveryTaskBeforeTheRunReturns(t *testing.T) {
	atEachWorkerCount(t, func(t *testing.T, workers int) {
		seen := make(taskCounts, 20000)
		q := newQueue(t, takeaway.Config[int]{Workers: workers, Drop: seen.mark}, makeRange(len(seen))...)
		expectError(t, q.Serve(background, func(_ *takeaway.Worker[int], task int) error {
			if seen.mark(task); task == len(seen)/2 {
				return q.Shutdown(takeaway.Discard)
			}
			return nil
		}), takeaway.ErrCanceled)
		seen.expectEachOnce(t)
	})
}

func TestAContextStopsAnIdleServer(t *testing.T) {
	q := newQueue(t, takeaway.Config[int]{Workers: 4}, 0)
	ctx, cancel := context.WithCancel(background)
	result := serve(ctx, q, ignore)
	requireNoError(t, q.WaitIdle(background))
	cancel()
	expectError(t, result(), context.Canceled)
}

func TestAFullQueueRefusesOrWaits(t *testing.T) {
	seen := make(taskCounts, 5000)
	q := newQueue(t, takeaway.Config[int]{Workers: 2, Capacity: 4}, makeRange(4)...)
	expectError(t, q.TrySubmit(4), takeaway.ErrFull)
	ctx, cancel := context.WithTimeout(background, time.Millisecond)
	defer cancel()
	expectError(t, q.Submit(ctx, 4), context.DeadlineExceeded)
	expectError(t, q.WaitIdle(ctx), context.DeadlineExceeded)

	go func() {
		for task := 4; task < len(seen); task++ {
			expectError(t, q.Submit(background, task), nil)
		}
		expectError(t, q.Shutdown(takeaway.Drain), nil)
	}()
	requireNoError(t, q.ServeSpans(background, func(_ *takeaway.Worker[int], span []int) error {
		for _, task := range span {
			seen.mark(task)
		}
		return nil
	}))
	seen.expectEachOnce(t)
}

func TestSubmitsThatRaceCloseAreRefusedRunOrDropped(t *testing.T) {
	const producers, each = 4, 200
	for range 100 {
		seen := make(taskCounts, producers*each)
		var unsettled sync.WaitGroup
		unsettled.Add(len(seen))
		settle := func(task int) {
			seen.mark(task)
			unsettled.Done()
		}
		q := newQueue(t, takeaway.Config[int]{Workers: 2, Drop: settle})
		result := serve(background, q, func(_ *takeaway.Worker[int], task int) error {
			settle(task)
			return nil
		})
		for producer := range producers {
			go func() {
				for task := producer * each; task < (producer+1)*each; task++ {
					if task == each/2 {
						expectError(t, q.Close(), nil)
					}
					if err := q.Submit(background, task); err != nil {
						expectError(t, err, takeaway.ErrClosed)
						settle(task)
					}
				}
			}()
		}
		if err := result(); !errors.Is(err, takeaway.ErrClosed) {
			expectError(t, err, takeaway.ErrCanceled)
		}
		unsettled.Wait()
		seen.expectEachOnce(t)
	}
}

func TestATaskMayCloseItsQueue(t *testing.T) {
	seen := make(taskCounts, 3)
	q := newQueue(t, takeaway.Config[int]{Workers: 1, Drop: seen.mark}, 0)
	expectError(t, q.Run(background, func(w *takeaway.Worker[int], task int) error {
		w.Push(1)
		expectError(t, q.Close(), nil)
		w.Push(2)
		seen.mark(task)
		return nil
	}), takeaway.ErrCanceled)
	seen.expectEachOnce(t)
}

func TestAClosedQueueHasDroppedItsTasksAndRefusesEverything(t *testing.T) {
	dropped := make(taskCounts, 100)
	q := newQueue(t, takeaway.Config[int]{Order: takeaway.LowestFirst(identity[int]), Drop: dropped.mark}, makeRange(100)...)
	requireNoError(t, q.Close())
	dropped.expectEachOnce(t)

	q.Cancel(errTest)
	_, statsErr := q.Stats()
	_, workerErr := q.NewWorker(0)
	_, enqueuerErr := q.NewEnqueuer(0)
	for _, err := range []error{
		statsErr, workerErr, enqueuerErr, q.TrySubmit(0), q.Run(background, ignore), q.SetCutoff(0),
		q.WaitIdle(background), q.Shutdown(takeaway.Drain), q.Timeline().Start(0),
	} {
		expectError(t, err, takeaway.ErrClosed)
	}
}

func TestAnEnqueuerHoldsAOneShotQueueOpen(t *testing.T) {
	seen := make(taskCounts, 100)
	q := newQueue(t, takeaway.Config[int]{Workers: 2, OneShot: true})
	_, err := q.NewEnqueuer(2)
	expectInvalid(t, err, "index is 2")
	enqueuer, err := q.NewEnqueuer(takeaway.AnyWorker)
	requireNoError(t, err)
	result := serve(background, q, func(_ *takeaway.Worker[int], task int) error {
		seen.mark(task)
		return nil
	})
	for task := range seen {
		requireNoError(t, enqueuer.Push(background, task))
		requireNoError(t, q.WaitIdle(background))
	}
	requireNoError(t, enqueuer.Close())
	requireNoError(t, result())
	seen.expectEachOnce(t)
	expectError(t, enqueuer.Push(background, 0), takeaway.ErrClosed)
}

// The goroutines share threads, so each must get the message of its own call.
func TestErrInvalidCarriesTheLibrarysMessage(t *testing.T) {
	q := newQueue(t, takeaway.Config[int]{Capacity: 4})
	var producers sync.WaitGroup
	for taskCount := 100; taskCount < 108; taskCount++ {
		enqueuer, err := q.NewEnqueuer(takeaway.AnyWorker)
		requireNoError(t, err)
		producers.Go(func() {
			defer enqueuer.Close()
			tasks := makeRange(taskCount)
			for range 200 {
				expectInvalid(t, q.TrySubmit(tasks...), strconv.Itoa(taskCount))
				expectInvalid(t, enqueuer.Push(background, tasks...), strconv.Itoa(taskCount))
			}
		})
	}
	producers.Wait()
	expectInvalid(t, newExecutor(t, takeaway.ExecutorConfig{Threads: 1}).Shutdown(7), "mode")
}
