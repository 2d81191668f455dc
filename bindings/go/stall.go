package takeaway

import "time"

// A span that is in hand at two checks this far apart has stalled. A quick one
// takes tens of microseconds.
const stallInterval = 500 * time.Microsecond

// stallTimer puts what a stalled worker holds in Go back within reach of the
// library, which rescues it from there. It runs only during spans of several
// tasks, so an idle queue wakes nobody. The worker's mu guards it.
type stallTimer struct {
	timer    *time.Timer
	armed    bool
	advanced bool // a span has begun since the last check
}

// watchForStall needs mu.
func (w *Worker[T]) watchForStall() {
	s := &w.stall
	s.advanced = true
	// A lone worker has nobody to leave tasks to, and would only reorder them.
	if s.armed || w.queue.Workers() == 1 {
		return
	}
	s.armed = true
	if s.timer == nil {
		s.timer = time.AfterFunc(stallInterval, w.checkForStall)
	} else {
		s.timer.Reset(stallInterval)
	}
}

func (w *Worker[T]) checkForStall() {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := &w.stall
	if w.direct.Load() { // nothing is held back, and the queue may be gone
		s.armed = false
		return
	}
	// Children go at every check, since sending them early does no harm.
	defer w.sendPublished()
	if s.advanced {
		s.advanced = false
		s.timer.Reset(stallInterval)
	} else {
		s.armed = false
		w.direct.Store(true)
		w.returnUnclaimed()
	}
}

// sendPublished needs mu.
func (w *Worker[T]) sendPublished() {
	children := w.outbox[w.sent:w.published.Load()]
	w.sent += len(children)
	w.send(children)
}
