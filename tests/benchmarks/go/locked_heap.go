package main

import (
	"container/heap"
	"sync"
)

// taskHeap is a heap.Interface. Tasks go in through pushed and come out through
// tasks[0], which spares the allocation of boxing each in an interface.
type taskHeap struct {
	tasks  []holdTask
	pushed holdTask
}

func (h *taskHeap) Len() int           { return len(h.tasks) }
func (h *taskHeap) Less(i, j int) bool { return h.tasks[i].key < h.tasks[j].key }
func (h *taskHeap) Swap(i, j int)      { h.tasks[i], h.tasks[j] = h.tasks[j], h.tasks[i] }
func (h *taskHeap) Push(any)           { h.tasks = append(h.tasks, h.pushed) }

func (h *taskHeap) Pop() any {
	h.tasks = h.tasks[:len(h.tasks)-1]
	return nil
}

// holdByHeap is container/heap under a mutex, taken once for each task. A
// worker may leave on finding it empty, since a task has one child at most and
// the child's pusher stays to run it.
func holdByHeap(r request) string {
	workers := newHoldWorkers(r)
	queue := &taskHeap{tasks: make([]holdTask, 0, r.number("backlog"))}
	seedHold(r, func(seeds ...holdTask) error {
		queue.tasks = append(queue.tasks, seeds...)
		return nil
	})
	heap.Init(queue)
	var lock sync.Mutex
	inParallel(len(workers), func(worker int) {
		var child holdTask
		for pushes := false; ; {
			lock.Lock()
			if pushes {
				queue.pushed = child
				heap.Push(queue, nil)
			}
			if queue.Len() == 0 {
				lock.Unlock()
				return
			}
			task := queue.tasks[0]
			heap.Pop(queue)
			lock.Unlock()
			child, pushes = workers[worker].run(task)
		}
	})
	return holdReply(r, workers)
}
