package main

import (
	"context"
	"fmt"
	"time"

	"libtakeaway.invalid/takeaway"
)

// treeWorker is one worker's share of tree, in which a task of depth d > 0
// pushes two of depth d - 1.
type treeWorker struct {
	tasks    int
	children []uint64
	_        [128]byte
}

func treeReply(start time.Time, workers []treeWorker) string {
	elapsed, tasks := time.Since(start), 0
	for i := range workers {
		tasks += workers[i].tasks
	}
	return fmt.Sprintf("ns=%d tasks=%d", elapsed.Nanoseconds(), tasks)
}

// expand runs tasks. Their children are valid until the next call.
func (t *treeWorker) expand(tasks []uint64) []uint64 {
	t.tasks += len(tasks)
	children := t.children[:0]
	for _, depth := range tasks {
		if depth > 0 {
			children = append(children, depth-1, depth-1)
		}
	}
	t.children = children
	return children
}

func treeOnQueue(r request, run func(*takeaway.Queue[uint64], []treeWorker) error) string {
	workers := make([]treeWorker, r.number("workers"))
	start := time.Now()
	queue, err := takeaway.New(takeaway.Config[uint64]{Workers: len(workers)})
	check(err)
	defer queue.Close()
	check(queue.TrySubmit(uint64(r.number("depth"))))
	check(run(queue, workers))
	return treeReply(start, workers)
}

func treeByTask(r request) string {
	return treeOnQueue(r, func(queue *takeaway.Queue[uint64], workers []treeWorker) error {
		return queue.Run(context.Background(), func(w *takeaway.Worker[uint64], depth uint64) error {
			workers[w.Index()].tasks++
			if depth > 0 {
				w.Push(depth-1, depth-1)
			}
			return nil
		})
	})
}

func treeBySpans(r request) string {
	return treeOnQueue(r, func(queue *takeaway.Queue[uint64], workers []treeWorker) error {
		return queue.RunSpans(context.Background(), func(w *takeaway.Worker[uint64], tasks []uint64) error {
			w.Push(workers[w.Index()].expand(tasks)...)
			return nil
		})
	})
}
