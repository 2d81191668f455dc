package takeaway

import "syscall"

var processID = syscall.Getpid()

// restorePreemption is for the start of a job. The runtime preempts a thread
// with SIGURG, and sends no second one until it has handled the first. It
// ignores one that lands while a C thread is between calls into Go, after which
// a job in a tight loop there would stall every collection. One that the thread
// sends itself from Go is handled, and ends that state.
func restorePreemption() {
	// A thread can always signal itself.
	_ = syscall.Tgkill(processID, syscall.Gettid(), syscall.SIGURG)
}
