package takeaway

import "unsafe"

// callbackRunner makes the comparisons and drops of one call into the library.
// They share a coroutine, because starting one costs several times as much as
// resuming it.
type callbackRunner struct {
	queue     queueCallbacks
	coroutine coroutine
	// The request: a comparison of two records, or if second is nil, a drop.
	first, second unsafe.Pointer
	difference    int
	compareFailed bool
}

func newCallbackRunner(queue queueCallbacks) *callbackRunner {
	r := &callbackRunner{queue: queue}
	r.coroutine = newCoroutine(r.serveRequests)
	return r
}

func (r *callbackRunner) serveRequests(yield func(struct{}) bool) {
	for requested := true; requested; requested = yield(struct{}{}) {
		if r.second != nil {
			r.difference = r.queue.compareRecords(r.first, r.second)
		} else {
			r.queue.dropRecord(r.first)
		}
	}
}

// runRequest cancels the queue and reports false if the user's function panics
// or calls Goexit.
func (r *callbackRunner) runRequest(first, second unsafe.Pointer) bool {
	r.first, r.second = first, second
	err := r.coroutine.resume()
	if err != nil {
		r.queue.Cancel(err)
		r.coroutine = newCoroutine(r.serveRequests)
	}
	return err == nil
}

// compareRecords reports all records as equal after the first failure.
func (r *callbackRunner) compareRecords(a, b unsafe.Pointer) int {
	r.difference = 0
	r.compareFailed = r.compareFailed || !r.runRequest(a, b)
	return r.difference
}

func (r *callbackRunner) dropRecord(record unsafe.Pointer) { r.runRequest(record, nil) }
