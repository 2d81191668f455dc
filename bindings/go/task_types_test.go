package takeaway_test

import (
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"

	"libtakeaway.invalid/takeaway"
)

// expectIntact runs a tree of tasks of one type, with and without a key and a
// group beside each in its record.
func expectIntact[T any](t *testing.T, wrap func(int) T, unwrap func(T) int) {
	t.Helper()
	for _, config := range []takeaway.Config[T]{
		{},
		{Order: takeaway.LowestFirst(func(task T) float32 { return float32(unwrap(task)) })},
		{Order: takeaway.GreatestFirst(unwrap), Group: func(task T) uint32 { return uint32(unwrap(task) % 3) }},
		{Order: takeaway.SortedBy(func(a, b T) int { return unwrap(a) - unwrap(b) })},
	} {
		config.Workers = 4
		tree := make(taskCounts, 255)
		requireNoError(t, newQueue(t, config, wrap(0)).Run(background, func(w *takeaway.Worker[T], task T) error {
			tree.mark(unwrap(task))
			for _, child := range tree.children(unwrap(task)) {
				w.Push(wrap(child))
			}
			return nil
		}))
		tree.expectEachOnce(t)
	}
}

func TestTasksOfAnyTypeArriveIntact(t *testing.T) {
	expectIntact(t, func(n int) byte { return byte(n) }, func(b byte) int { return int(b) })
	expectIntact(t, func(n int) [3]byte { return [3]byte{2: byte(n)} }, func(b [3]byte) int { return int(b[2]) })
	expectIntact(t, func(n int) [240]byte { return [240]byte{239: byte(n)} }, func(b [240]byte) int { return int(b[239]) })
	expectIntact(t, func(n int) [256]byte { return [256]byte{255: byte(n)} }, func(b [256]byte) int { return int(b[255]) })
	expectIntact(t, func(n int) [3000]int { return [3000]int{2999: n} }, func(b [3000]int) int { return b[2999] })
	expectIntact(t, func(n int) *int { return &n }, func(p *int) int { return *p })
	expectIntact(t, func(n int) any { return n }, func(v any) int { return v.(int) })
	expectIntact(t, func(n int) func() int { return func() int { return n } }, func(f func() int) int { return f() })
}

func TestZeroSizedTasksAreCounted(t *testing.T) {
	q := newQueue(t, takeaway.Config[struct{}]{Workers: 1}, make([]struct{}, 1000)...)
	expectEqual(t, "tasks", len(runInOrder(t, q)), 1000)
}

func TestTasksMayComeFromMemoryThatHoldsPointers(t *testing.T) {
	holder := &struct {
		pointer *int
		tasks   [2]int
	}{new(int), [2]int{7, 7}}
	q := newQueue(t, takeaway.Config[int]{Workers: 1}, holder.tasks[:]...)
	expectSlice(t, runInOrder(t, q), []int{7, 7})
}

func TestQueuedPointersSurviveCollections(t *testing.T) {
	type task struct {
		number int
		nested [1]struct{ text string }
	}
	newTask := func(n int) (made task) {
		made.number, made.nested[0].text = n, "task "+strconv.Itoa(n)
		return made
	}
	tree := make(taskCounts, 50000)
	q := newQueue(t, takeaway.Config[task]{Workers: 4, Order: takeaway.OldestFirst[task]()}, newTask(0))
	requireNoError(t, q.Run(background, func(w *takeaway.Worker[task], got task) error {
		if tree.mark(got.number); got.number%5000 == 0 {
			runtime.GC()
		}
		if got != newTask(got.number) {
			return errTest
		}
		for _, child := range tree.children(got.number) {
			w.Push(newTask(child))
		}
		return nil
	}))
	tree.expectEachOnce(t)
}

// Ends only if the queue, while still open, lets go of every task.
func TestTasksThatRanOrWereDroppedOrRefusedAreCollected(t *testing.T) {
	type task = *[4]int
	var alive atomic.Int32
	newTask := func() task {
		made := new([4]int)
		alive.Add(1)
		runtime.AddCleanup(made, func(delta int32) { alive.Add(delta) }, -1)
		return made
	}
	q := newQueue(t, takeaway.Config[task]{Workers: 2}, newTask())
	var ran atomic.Int32
	expectError(t, q.Run(background, func(w *takeaway.Worker[task], _ task) error {
		if w.Push(newTask(), newTask()); ran.Add(1) >= 5000 {
			return errTest
		}
		return nil
	}), errTest)
	requireNoError(t, q.Shutdown(takeaway.Drain))
	expectError(t, q.TrySubmit(newTask()), takeaway.ErrClosed)
	for alive.Load() > 0 {
		runtime.GC()
	}
}
