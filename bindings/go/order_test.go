package takeaway_test

import (
	"cmp"
	"math"
	"math/rand"
	"slices"
	"testing"
	"time"

	"libtakeaway.invalid/takeaway"
)

func shuffled[T any](sorted []T) []T {
	tasks := slices.Clone(sorted)
	rand.New(rand.NewSource(1)).Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
	return tasks
}

func expectOrder[T comparable](t *testing.T, order takeaway.Order[T], sorted ...T) {
	t.Helper()
	q := newQueue(t, takeaway.Config[T]{Workers: 1, Order: order}, shuffled(sorted)...)
	expectSlice(t, runInOrder(t, q), sorted)
}

func expectBothDirections[K takeaway.Key](t *testing.T, ascending ...K) {
	t.Helper()
	expectOrder(t, takeaway.LowestFirst(identity[K]), ascending...)
	slices.Reverse(ascending)
	expectOrder(t, takeaway.GreatestFirst(identity[K]), ascending...)
}

func TestEveryKeyTypeSortsInBothDirections(t *testing.T) {
	expectBothDirections[int32](t, math.MinInt32, -1, 0, 1, math.MaxInt32)
	expectBothDirections[uint32](t, 0, 1, 1<<31, math.MaxUint32)
	expectBothDirections[int64](t, math.MinInt64, -1, 0, 1<<32, math.MaxInt64)
	expectBothDirections[uint64](t, 0, 1, 1<<32, 1<<63, math.MaxUint64)
	expectBothDirections[float32](t, -math.MaxFloat32, -2, -0.5, 0.25, 3)
	expectBothDirections(t, math.Inf(-1), -2, -0.5, 1e-300, math.Inf(1))
	expectBothDirections(t, -time.Hour, time.Second, time.Hour)
	expectBothDirections(t, makeRange(5000)...)
}

func TestAKeyFieldSortsWhereverItLies(t *testing.T) {
	type small struct {
		id  byte
		key int64
	}
	type large struct {
		padding [300]byte
		key     float32
	}
	expectOrder(t, takeaway.LowestFieldFirst(func(s *small) *int64 { return &s.key }), small{3, -1}, small{2, 0}, small{1, 1 << 40})
	expectOrder(t, takeaway.GreatestFieldFirst(func(s *small) *int64 { return &s.key }), small{1, 9}, small{2, 0}, small{3, -1})
	expectOrder(t, takeaway.LowestFieldFirst(func(l *large) *float32 { return &l.key }), large{key: -1}, large{key: 2}, large{key: 3})
	expectOrder(t, takeaway.LowestFieldFirst(func(s **small) *int64 { return &(*s).key }), &small{3, -1}, &small{2, 0}, &small{1, 7})
	table := []int{30, 20, 10}
	expectOrder(t, takeaway.LowestFieldFirst(func(i *int) *int { return &table[*i] }), 2, 1, 0)
}

func TestComparatorSortsAsSortFuncDoes(t *testing.T) {
	expectOrder(t, takeaway.SortedBy(cmp.Compare[string]), "", "a", "ab", "b", "c")
	expectOrder(t, takeaway.SortedBy(cmp.Compare[int]), makeRange(2000)...)
}

func TestComparatorMayReturnAnyInt(t *testing.T) {
	expectOrder(t, takeaway.SortedBy(func(a, b int) int { return (a - b) << 32 }), makeRange(100)...)
}

func TestWithoutPrioritiesChildrenRunNewestOrOldestFirst(t *testing.T) {
	for _, c := range []struct {
		order    takeaway.Order[int]
		expected []int
	}{
		{takeaway.Order[int]{}, []int{0, 2, 6, 5, 1, 4, 3}},
		{takeaway.OldestFirst[int](), makeRange(7)},
	} {
		tree := make(taskCounts, 7)
		var got []int
		q := newQueue(t, takeaway.Config[int]{Workers: 1, BatchSize: 1, Order: c.order}, 0)
		requireNoError(t, q.Run(background, func(w *takeaway.Worker[int], task int) error {
			got = append(got, task)
			return tree.visit(w, task)
		}))
		expectSlice(t, got, c.expected)
	}
}

func TestBatchSizeOneRunsABetterChildNext(t *testing.T) {
	var evens []int
	for _, n := range makeRange(5000) {
		evens = append(evens, 2*n)
	}
	q := newQueue(t, takeaway.Config[int]{Workers: 1, BatchSize: 1, Order: takeaway.LowestFirst(identity[int])}, evens...)
	var got []int
	requireNoError(t, q.Run(background, func(w *takeaway.Worker[int], task int) error {
		if got = append(got, task); task%2 == 0 {
			w.Push(task + 1)
		}
		return nil
	}))
	expectSlice(t, got, makeRange(10000))
}

func TestCutoffDropsTasksNoBetterThanTheBound(t *testing.T) {
	seen := make(taskCounts, 1000)
	q := newQueue(t, takeaway.Config[int]{Workers: 1, Order: takeaway.LowestFieldFirst(identity[*int]), Drop: seen.mark}, makeRange(1000)...)
	requireNoError(t, q.SetCutoff(100))
	requireNoError(t, q.SetCutoff(500))
	ran := runInOrder(t, q)
	expectSlice(t, ran, makeRange(100))
	for _, task := range ran {
		seen.mark(task)
	}
	seen.expectEachOnce(t)

	requireNoError(t, q.Submit(background, 700))
	expectSlice(t, runInOrder(t, q), []int{700})
}

func TestCutoffNeedsAKey(t *testing.T) {
	q := newQueue(t, takeaway.Config[int]{Order: takeaway.SortedBy(cmp.Compare[int])})
	expectInvalid(t, q.SetCutoff(1), "LowestFirst")
}

func TestEachSpanHoldsOneGroup(t *testing.T) {
	group := func(task int) uint32 { return uint32(task % 8) }
	seen := make(taskCounts, 50000)
	q := newQueue(t, takeaway.Config[int]{Workers: 2, Group: group, Order: takeaway.LowestFieldFirst(identity[*int])}, makeRange(len(seen))...)
	requireNoError(t, q.RunSpans(background, func(_ *takeaway.Worker[int], span []int) error {
		for _, task := range span {
			if seen.mark(task); group(task) != group(span[0]) {
				return errTest
			}
		}
		return nil
	}))
	seen.expectEachOnce(t)
}
