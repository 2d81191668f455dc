package main

import (
	"sync"
	"sync/atomic"
	"time"
)

// treeByChannel is a pool of goroutines on one buffered channel. With a batch
// above 1 each message holds up to that many tasks. The buffer fits the widest
// level of the tree, since a pool whose workers all wait to send is deadlocked.
func treeByChannel(r request) string {
	workers := make([]treeWorker, r.number("workers"))
	start := time.Now()
	if r["batch"] != "" && r.number("batch") > 1 {
		sendBatches(workers, r.number("depth"), r.number("batch"))
	} else {
		sendSingly(workers, r.number("depth"))
	}
	return treeReply(start, workers)
}

func sendSingly(workers []treeWorker, root int) {
	tasks := make(chan uint64, 1<<root)
	tasks <- uint64(root)
	var unfinished atomic.Int64
	unfinished.Store(1)
	inParallel(len(workers), func(worker int) {
		for depth := range tasks {
			workers[worker].tasks++
			if depth > 0 {
				unfinished.Add(1)
				tasks <- depth - 1
				tasks <- depth - 1
			} else if unfinished.Add(-1) == 0 {
				close(tasks)
			}
		}
	})
}

func sendBatches(workers []treeWorker, root, size int) {
	batches := make(chan []uint64, 2<<root/size+1)
	batches <- []uint64{uint64(root)}
	var unfinished atomic.Int64
	unfinished.Store(1)
	inParallel(len(workers), func(worker int) {
		for batch := range batches {
			children := workers[worker].expand(batch)
			if unfinished.Add(int64((len(children)+size-1)/size-1)) == 0 {
				close(batches)
			}
			for len(children) > 0 {
				part := min(len(children), size)
				batches <- append(batch[:0], children[:part]...)
				batch, children = nil, children[part:]
			}
		}
	})
}

func inParallel(workers int, work func(worker int)) {
	var goroutines sync.WaitGroup
	goroutines.Add(workers)
	for worker := range workers {
		go func() {
			defer goroutines.Done()
			work(worker)
		}()
	}
	goroutines.Wait()
}
