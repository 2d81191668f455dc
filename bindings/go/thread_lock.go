package takeaway

// The runtime may start a thread from any unlocked one that is in Go, and the new
// one keeps the nice value that it inherits. So an executor's thread is never in
// Go without runtime.LockOSThread. primer.go covers its first entry.

import "runtime"

// The runtime does not reveal a thread's lock count, so it cannot be saved and
// restored. It is reset to baseThreadLockCount instead, which leaves a job or a
// hook a margin for unmatched calls in both directions.
const (
	baseThreadLockCount = 16
	maxThreadLockCount  = 64
)

// resetThreadLock has no preemption point, being nosplit, so the scheduler never
// sees the count at 0.
//
//go:nosplit
func resetThreadLock() {
	for range maxThreadLockCount {
		runtime.UnlockOSThread()
	}
	for range baseThreadLockCount {
		runtime.LockOSThread()
	}
}

// callOnExecutorThread is callIsolated for a job or a hook, which may leave the
// thread's lock count changed.
func callOnExecutorThread(callback func()) error {
	resetThreadLock()
	return callIsolated(func() {
		defer resetThreadLock()
		callback()
	})
}
