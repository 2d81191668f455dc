package takeaway

// #include "bridge.h"
import "C"

import "time"

// Stats counts from a queue's creation. A busy worker's figures lag by one
// batch at most, and are exact once it is idle.
type Stats struct {
	Queued    uint64        // tasks waiting now
	Run       uint64        // tasks handed out
	Dropped   uint64        // queued tasks that never ran
	Refreshes uint64        // batches drawn
	Steals    uint64        // offers taken from other workers
	Rescues   uint64        // reaches behind a busy worker
	Sleeps    uint64        // waits for a task
	Peeks     uint64        // looks at another worker's offer
	Idle      time.Duration // spent asking for a task and finding none
}

// Stats returns the totals over all workers.
func (q *Queue[T]) Stats() (Stats, error) {
	return q.stats(C.TQ_ALL_WORKERS, q.ports)
}

// WorkerStats returns one worker's figures.
func (q *Queue[T]) WorkerStats(index int) (Stats, error) {
	if err := checkRange("the worker index", index, q.Workers()-1); err != nil {
		return Stats{}, err
	}
	return q.stats(C.uint32_t(index), q.ports[index:index+1])
}

func (q *Queue[T]) stats(worker C.uint32_t, ports []port) (Stats, error) {
	c := C.tq_stats_t{struct_size: C.sizeof_tq_stats_t}
	err := q.life.use(func() error { return toError(C.tq_queue_stats(q.c, worker, &c)) })
	run := uint64(c.run)
	for i := range ports {
		run -= min(ports[i].returned.Load(), run)
	}
	return Stats{
		Queued:    uint64(c.queued),
		Run:       run,
		Dropped:   uint64(c.dropped),
		Refreshes: uint64(c.refreshes),
		Steals:    uint64(c.steals),
		Rescues:   uint64(c.rescues),
		Sleeps:    uint64(c.sleeps),
		Peeks:     uint64(c.peeks),
		Idle:      time.Duration(c.idle_ns),
	}, err
}

// ExecutorStats is exact while no job is changing state.
type ExecutorStats struct {
	Queued     uint64        // jobs waiting now
	Running    uint64        // jobs running now
	Ended      uint64        // jobs that have ended, with any result
	Failed     uint64        // those of the ended that panicked or returned an error
	Canceled   uint64        // those of the ended that were canceled
	TimeQueued time.Duration // the sum of the jobs' waits for a thread
}

// Stats returns the executor's figures.
func (e *Executor) Stats() (ExecutorStats, error) {
	placeholders := e.endedPlaceholders.Load()
	c := C.tq_executor_stats_t{struct_size: C.sizeof_tq_executor_stats_t}
	err := e.life.use(func() error { return toError(C.tq_executor_stats(e.c, &c)) })
	return ExecutorStats{
		Queued:     uint64(c.queued),
		Running:    uint64(c.running),
		Ended:      uint64(c.ended) - min(placeholders, uint64(c.ended)),
		Failed:     uint64(c.failed),
		Canceled:   uint64(c.cancelled) - min(placeholders, uint64(c.cancelled)),
		TimeQueued: time.Duration(c.queued_ns),
	}, err
}
