package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"time"

	"libtakeaway.invalid/takeaway"
)

// holdTask runs lowest key first. One below the horizon pushes a later one.
type holdTask struct{ key, id uint32 }

// mix returns twenty well-mixed bits.
func mix(key, id uint32) uint32 {
	x := (uint64(id)<<32 | uint64(key)) * 0x9E3779B97F4A7C15
	return uint32((x ^ x>>32) * 0xD6E8FEB86659FD93 >> 44)
}

// seedHold gives the first tasks to submit, many at a time.
func seedHold(r request, submit func(...holdTask) error) {
	backlog := r.number("backlog")
	buffer := make([]holdTask, 1024)
	for first := 0; first < backlog; first += len(buffer) {
		seeds := buffer[:min(len(buffer), backlog-first)]
		for i := range seeds {
			id := uint32(first + i)
			seeds[i] = holdTask{mix(0, id), id}
		}
		check(submit(seeds...))
	}
}

// holdWorker is one worker's task body and tallies.
type holdWorker struct {
	horizon    uint32
	tasks, sum uint64
	children   []holdTask
	start      time.Time
	log        []byte // nil unless the request asks for one
	_          [128]byte
}

// newHoldWorkers also starts the clock.
func newHoldWorkers(r request) []holdWorker {
	workers := make([]holdWorker, r.number("workers"))
	start := time.Now()
	for i := range workers {
		workers[i].horizon, workers[i].start = uint32(r.number("horizon")), start
		if r["log"] != "" {
			workers[i].log = make([]byte, 0, 1<<27)
		}
	}
	return workers
}

func (h *holdWorker) run(task holdTask) (child holdTask, pushes bool) {
	h.tasks++
	h.sum += uint64(task.key)
	child = holdTask{math.MaxUint32, task.id}
	if pushes = task.key < h.horizon; pushes {
		child.key = task.key + 1 + mix(task.key, task.id)
	}
	if h.log != nil {
		h.record(task.key, child.key)
	}
	return child, pushes
}

func (h *holdWorker) record(key, childKey uint32) {
	h.log = binary.NativeEndian.AppendUint64(h.log, uint64(time.Since(h.start)))
	h.log = binary.NativeEndian.AppendUint32(h.log, key)
	h.log = binary.NativeEndian.AppendUint32(h.log, childKey)
}

func holdReply(r request, workers []holdWorker) string {
	elapsed := time.Since(workers[0].start)
	var tasks, sum uint64
	var logs []byte
	for i := range workers {
		tasks, sum, logs = tasks+workers[i].tasks, sum+workers[i].sum, append(logs, workers[i].log...)
	}
	if r["log"] != "" {
		check(os.WriteFile(r["log"], logs, 0o644))
	}
	return fmt.Sprintf("ns=%d tasks=%d sum=%d", elapsed.Nanoseconds(), tasks, sum)
}

func holdOnQueue(r request, run func(*takeaway.Queue[holdTask], []holdWorker) error) string {
	workers := newHoldWorkers(r)
	queue, err := takeaway.New(takeaway.Config[holdTask]{
		Workers: len(workers),
		Order:   takeaway.LowestFieldFirst(func(task *holdTask) *uint32 { return &task.key }),
	})
	check(err)
	defer queue.Close()
	seedHold(r, queue.TrySubmit)
	check(run(queue, workers))
	return holdReply(r, workers)
}

func holdByTask(r request) string {
	return holdOnQueue(r, func(queue *takeaway.Queue[holdTask], workers []holdWorker) error {
		return queue.Run(context.Background(), func(w *takeaway.Worker[holdTask], task holdTask) error {
			if child, pushes := workers[w.Index()].run(task); pushes {
				w.Push(child)
			}
			return nil
		})
	})
}

func holdBySpans(r request) string {
	return holdOnQueue(r, func(queue *takeaway.Queue[holdTask], workers []holdWorker) error {
		return queue.RunSpans(context.Background(), func(w *takeaway.Worker[holdTask], tasks []holdTask) error {
			h := &workers[w.Index()]
			children := h.children[:0]
			for _, task := range tasks {
				if child, pushes := h.run(task); pushes {
					children = append(children, child)
				}
			}
			w.Push(children...)
			h.children = children
			return nil
		})
	})
}
