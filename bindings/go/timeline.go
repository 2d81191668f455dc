package takeaway

// #include "bridge.h"
import "C"

// Timeline records each worker's batches, steals, rescues and sleeps, for
// viewing in Perfetto. It is safe for concurrent use.
type Timeline struct {
	life  *lifetime
	start func(events C.size_t) C.tq_status_t
	stop  func() C.tq_status_t
	write func(path *C.char, cause *C.tq_error_t) C.tq_status_t
}

// Timeline returns the queue's timeline.
func (q *Queue[T]) Timeline() Timeline {
	return Timeline{
		life:  &q.life,
		start: func(events C.size_t) C.tq_status_t { return C.tq_queue_timeline_start(q.c, events) },
		stop:  func() C.tq_status_t { return C.tq_queue_timeline_stop(q.c) },
		write: func(path *C.char, cause *C.tq_error_t) C.tq_status_t {
			return C.tq_queue_timeline_write(q.c, path, cause)
		},
	}
}

// Timeline returns the executor's timeline.
func (e *Executor) Timeline() Timeline {
	return Timeline{
		life:  &e.life,
		start: func(events C.size_t) C.tq_status_t { return C.tq_executor_timeline_start(e.c, events) },
		stop:  func() C.tq_status_t { return C.tq_executor_timeline_stop(e.c) },
		write: func(path *C.char, cause *C.tq_error_t) C.tq_status_t {
			return C.tq_executor_timeline_write(e.c, path, cause)
		},
	}
}

// Start forgets any earlier recording, and keeps each worker's latest events.
// 0 means 65,536 of them.
func (t Timeline) Start(events int) error {
	if err := checkRange("events", events, C.TQ_MAX_TIMELINE_EVENTS); err != nil {
		return err
	}
	return t.life.use(func() error { return toError(t.start(C.size_t(events))) })
}

// Stop ends the recording and keeps it.
func (t Timeline) Stop() error {
	return t.life.use(func() error { return toError(t.stop()) })
}

// WriteFile saves the recording as Chrome trace JSON, before or after Stop.
func (t Timeline) WriteFile(path string) error {
	return withCString("the path", path, func(cPath *C.char) error {
		var cause C.tq_error_t
		return t.life.use(func() error { return explain(t.write(cPath, &cause), &cause) })
	})
}
