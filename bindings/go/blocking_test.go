package takeaway_test

import (
	"context"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"libtakeaway.invalid/takeaway"
)

func countThreads(t *testing.T) int {
	t.Helper()
	threads, err := os.ReadDir("/proc/self/task")
	requireNoError(t, err)
	return len(threads)
}

// countParkedGoroutines counts the goroutines that are blocked in a select
// statement under function. The runtime gives those no thread and no CPU time.
func countParkedGoroutines(function string) (count int) {
	dump := make([]byte, 4<<20)
	for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
		header, frames, _ := strings.Cut(stack, "\n")
		if strings.Contains(header, "[select") && strings.Contains(frames, function) {
			count++
		}
	}
	return count
}

func TestBlockedGoroutinesHoldNoThread(t *testing.T) {
	const goroutineCount = 200
	q := newQueue(t, takeaway.Config[int]{Workers: 1, Capacity: 1}, 0)
	emptyQueue := newQueue(t, takeaway.Config[int]{Workers: goroutineCount})
	e := newExecutor(t, takeaway.ExecutorConfig{Threads: 1})
	running := occupyExecutorThread(t, e)
	for function, wait := range map[string]func(ctx context.Context, index int) error{
		").Submit(":   func(ctx context.Context, index int) error { return q.Submit(ctx, index) },
		").WaitIdle(": func(ctx context.Context, _ int) error { return q.WaitIdle(ctx) },
		").Join(":     func(ctx context.Context, _ int) error { return e.Join(ctx) },
		").Wait(": func(ctx context.Context, _ int) error {
			_, err := running.Wait(ctx)
			return err
		},
		").Push(": func(ctx context.Context, index int) error {
			enqueuer, err := q.NewEnqueuer(takeaway.AnyWorker)
			if err != nil {
				return err
			}
			defer enqueuer.Close()
			return enqueuer.Push(ctx, index)
		},
		").Next(": func(ctx context.Context, index int) error {
			w, err := emptyQueue.NewWorker(index)
			if err == nil {
				defer w.Close()
				_, err = w.Next(ctx)
			}
			return err
		},
	} {
		threadCount := countThreads(t)
		ctx, cancel := context.WithCancelCause(background)
		var goroutines sync.WaitGroup
		for index := range goroutineCount {
			goroutines.Go(func() { expectError(t, wait(ctx, index), errTest) })
		}
		waitUntil(func() bool { return countParkedGoroutines(function) >= goroutineCount })
		// The runtime may replace a thread that the kernel preempts in a call to C.
		if added := countThreads(t) - threadCount; added > goroutineCount/2 {
			t.Errorf("%d goroutines in %s) added %d threads", goroutineCount, function, added)
		}
		cancel(errTest)
		goroutines.Wait()
	}
}

// startBlockedProducer is for a bubble and a queue without capacity for tasks.
// synctest.Wait returns only if the producer is parked, with no call to C.
func startBlockedProducer(ctx context.Context, t *testing.T, q *takeaway.Queue[int], tasks ...int) <-chan error {
	t.Helper()
	result := make(chan error, 1)
	go func() { result <- q.Submit(ctx, tasks...) }()
	synctest.Wait()
	expectEqual(t, "results of a producer that should block", len(result), 0)
	return result
}

func TestBlockedProducersAreAdmittedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := takeaway.Config[int]{Workers: 1, Capacity: 2, BatchSize: 1, Order: takeaway.OldestFirst[int]()}
		q := newQueue(t, config, 0)
		large := startBlockedProducer(background, t, q, 1, 2)
		small := startBlockedProducer(background, t, q, 3)
		expectError(t, q.TrySubmit(4), takeaway.ErrFull)
		expectError(t, q.Submit(background, 4, 5, 6), takeaway.ErrInvalid)

		expectSlice(t, runInOrder(t, q), makeRange(4))
		requireNoError(t, <-large)
		requireNoError(t, <-small)
	})
}

func TestCanceledProducerUnblocksTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(t, takeaway.Config[int]{Workers: 1, Capacity: 2, Order: takeaway.LowestFirst(identity[int])}, 0)
		ctx, cancel := context.WithCancel(background)
		large := startBlockedProducer(ctx, t, q, 1, 2)
		small := startBlockedProducer(background, t, q, 3)
		cancel()
		expectError(t, <-large, context.Canceled)
		requireNoError(t, <-small)
		expectSlice(t, runInOrder(t, q), []int{0, 3})
	})
}

func TestBlockedProducersGetTheErrorOfServe(t *testing.T) {
	for name, c := range map[string]struct {
		fail     func(cancel context.CancelCauseFunc, w *takeaway.Worker[int]) error
		expected error
	}{
		"error": {func(context.CancelCauseFunc, *takeaway.Worker[int]) error { return errTest }, errTest},
		"panic": {func(context.CancelCauseFunc, *takeaway.Worker[int]) error { panic(errTest) }, errTest},
		"Goexit": {func(context.CancelCauseFunc, *takeaway.Worker[int]) error {
			runtime.Goexit()
			return nil
		}, takeaway.ErrGoexit},
		"context": {func(cancel context.CancelCauseFunc, _ *takeaway.Worker[int]) error {
			cancel(errTest)
			return nil
		}, errTest},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				q := newQueue(t, takeaway.Config[int]{Workers: 1, Capacity: 1}, 0)
				ctx, cancel := context.WithCancelCause(background)
				defer cancel(nil)
				release := make(chan struct{})
				getResult := serve(ctx, q, func(w *takeaway.Worker[int], _ int) error {
					<-release
					return c.fail(cancel, w)
				})
				synctest.Wait()
				for q.TrySubmit(0) == nil {
				}
				var producers []<-chan error
				for task := range 20 {
					producers = append(producers, startBlockedProducer(background, t, q, task))
				}
				close(release)
				expectError(t, getResult(), c.expected)
				for _, producer := range producers {
					err := <-producer
					expectError(t, err, c.expected)
					expectError(t, err, takeaway.ErrCanceled)
				}

				// A later producer does not block either, until the queue has run again.
				requireNoError(t, q.Submit(background, 0))
				expectError(t, q.Submit(background, 1), c.expected)
				requireNoError(t, q.Run(background, ignore))
				requireNoError(t, q.Submit(background, 0))
				producer := startBlockedProducer(background, t, q, 1)
				requireNoError(t, q.Run(background, ignore))
				requireNoError(t, <-producer)
			})
		})
	}
}

func TestCancelAndCloseEndWaitsOnQueueWithoutWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(t, takeaway.Config[int]{Workers: 1, Capacity: 1}, 0)
		producer := startBlockedProducer(background, t, q, 1)
		q.Cancel(errTest)
		expectError(t, <-producer, errTest)

		q = newQueue(t, takeaway.Config[int]{Workers: 1, Capacity: 1}, 0)
		producer = startBlockedProducer(background, t, q, 1)
		idle := make(chan error)
		go func() { idle <- q.WaitIdle(background) }()
		synctest.Wait()
		requireNoError(t, q.Close())
		expectError(t, <-producer, takeaway.ErrClosed)
		expectError(t, <-idle, takeaway.ErrCanceled)
	})
}

func TestConcurrentProducersLoseNoWakeUp(t *testing.T) {
	const producerCount = 16
	seen := make(taskCounts, 4000)
	q := newQueue(t, takeaway.Config[int]{Workers: 3, Capacity: 2})
	getResult := serve(background, q, func(_ *takeaway.Worker[int], task int) error {
		seen.mark(task)
		return nil
	})
	var producers sync.WaitGroup
	for first := range producerCount {
		producers.Go(func() {
			for task := first; task < len(seen); task += producerCount {
				expectError(t, q.Submit(background, task), nil)
			}
			expectError(t, q.WaitIdle(background), nil)
		})
	}
	producers.Wait()
	seen.expectEachOnce(t)
	requireNoError(t, q.Shutdown(takeaway.Drain))
	requireNoError(t, getResult())
}
