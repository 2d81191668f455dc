package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"libtakeaway.invalid/takeaway"
)

// health is a goroutine that sleeps 1 ms at a time while a pool runs jobs of 10
// to 100 ms.
type health struct {
	jobCount     int
	tickCount    int
	startedCount atomic.Int64
	finished     atomic.Bool
}

func newHealth(r request) *health {
	return &health{jobCount: r.number("count"), tickCount: r.number("ticks")}
}

func (h *health) runJob() {
	index := uint32(h.startedCount.Add(1) - 1)
	deadline := time.Now().Add(time.Duration(10+mix(1, index)%91) * time.Millisecond)
	for !h.finished.Load() && time.Now().Before(deadline) {
	}
}

// measureLateness follows the last spawn. The remaining jobs then end at once.
func (h *health) measureLateness() string {
	lateness := make([]time.Duration, h.tickCount)
	for i := range lateness {
		start := time.Now()
		time.Sleep(time.Millisecond)
		lateness[i] = time.Since(start) - time.Millisecond
	}
	busyThroughout := 0
	if started := int(h.startedCount.Load()); started > 0 && started < h.jobCount {
		busyThroughout = 1
	}
	h.finished.Store(true)
	slices.Sort(lateness)
	return fmt.Sprintf("p50_ns=%d p99_ns=%d busy_throughout=%d",
		lateness[len(lateness)/2], lateness[(len(lateness)-1)*99/100], busyThroughout)
}

func measureHealthOnExecutor(r request) string {
	h := newHealth(r)
	executor, err := takeaway.NewExecutor(takeaway.ExecutorConfig{Threads: r.number("workers")})
	check(err)
	defer executor.Close()
	for range h.jobCount {
		_, err := takeaway.Spawn(context.Background(), executor, func(context.Context) (struct{}, error) {
			h.runJob()
			return struct{}{}, nil
		})
		check(err)
	}
	return h.measureLateness()
}

func measureHealthOnGoroutines(r request) string {
	h := newHealth(r)
	var pool sync.WaitGroup
	defer pool.Wait()
	for range r.number("workers") {
		pool.Go(func() {
			for !h.finished.Load() && int(h.startedCount.Load()) < h.jobCount {
				h.runJob()
			}
		})
	}
	return h.measureLateness()
}
