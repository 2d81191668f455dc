package takeaway_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"libtakeaway.invalid/takeaway"
)

var (
	background = context.Background()
	errTest    = errors.New("made to fail")
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, got, expected error) {
	t.Helper()
	if !errors.Is(got, expected) {
		t.Errorf("got error %v, expected %v", got, expected)
	}
}

func expectInvalid(t *testing.T, got error, cause string) {
	t.Helper()
	if !errors.Is(got, takeaway.ErrInvalid) || !strings.Contains(got.Error(), cause) {
		t.Errorf("got error %v, expected ErrInvalid naming %q", got, cause)
	}
}

func expectPanic(t *testing.T, got error, value any) {
	t.Helper()
	panicked, ok := errors.AsType[*takeaway.PanicError](got)
	if !ok || panicked.Value != value || !strings.Contains(string(panicked.Stack), "_test.go") {
		t.Errorf("got error %v, expected a panic of %v with its stack", got, value)
	}
}

func expectEqual[V comparable](t *testing.T, what string, got, expected V) {
	t.Helper()
	if got != expected {
		t.Errorf("%s: got %v, expected %v", what, got, expected)
	}
}

func expectSlice[V comparable](t *testing.T, got, expected []V) {
	t.Helper()
	if !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

// newQueue returns a queue that holds seeds and closes with the test.
func newQueue[T any](t *testing.T, config takeaway.Config[T], seeds ...T) *takeaway.Queue[T] {
	t.Helper()
	q, err := takeaway.New(config)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, q.Close()) })
	requireNoError(t, q.Submit(background, seeds...))
	return q
}

func atEachWorkerCount(t *testing.T, test func(t *testing.T, workers int)) {
	for _, workers := range []int{1, 2, 4, 8, 64} {
		t.Run(fmt.Sprint(workers), func(t *testing.T) { test(t, workers) })
	}
}

func makeRange(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func identity[T any](value T) T { return value }

func ignore[T any](*takeaway.Worker[T], T) error { return nil }

// runInOrder returns the tasks of a one-worker queue as they ran.
func runInOrder[T any](t *testing.T, q *takeaway.Queue[T]) (order []T) {
	t.Helper()
	requireNoError(t, q.Run(background, func(_ *takeaway.Worker[T], task T) error {
		order = append(order, task)
		return nil
	}))
	return order
}

// taskCounts counts what became of tasks that are numbered from 0.
type taskCounts []atomic.Int32

func (l taskCounts) mark(task int) { l[task].Add(1) }

// children treats the taskCounts as a binary tree with its root at 0.
func (l taskCounts) children(task int) (children []int) {
	for child := 2*task + 1; child <= 2*task+2 && child < len(l); child++ {
		children = append(children, child)
	}
	return children
}

func (l taskCounts) visit(w *takeaway.Worker[int], task int) error {
	l.mark(task)
	w.Push(l.children(task)...)
	return nil
}

func (l taskCounts) expectEachOnce(t *testing.T) {
	t.Helper()
	for task := range l {
		if count := l[task].Load(); count != 1 {
			t.Fatalf("task %d was seen %d times", task, count)
		}
	}
}

// waitUntil returns once condition holds. The test's timeout bounds it.
func waitUntil(condition func() bool) {
	for !condition() {
		time.Sleep(100 * time.Microsecond)
	}
}
