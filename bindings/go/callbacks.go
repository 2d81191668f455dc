package takeaway

// #cgo pkg-config: takeaway
// #include "bridge.h"
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

// queueCallbacks is a Queue of any task type.
type queueCallbacks interface {
	// These two call the user's functions, so only a callbackRunner uses them.
	compareRecords(a, b unsafe.Pointer) int
	dropRecord(record unsafe.Pointer)

	Cancel(reason error)
	wake(worker int)
}

// jobCallbacks is a Job of any result type. No method panics.
type jobCallbacks interface {
	getState() *jobState
	run() C.tq_status_t
	finish()
}

//export takeawayStartRunner
func takeawayStartRunner(queue C.uintptr_t) C.uintptr_t {
	return C.uintptr_t(cgo.NewHandle(newCallbackRunner(cgo.Handle(queue).Value().(queueCallbacks))))
}

//export takeawayStopRunner
func takeawayStopRunner(runner C.uintptr_t) {
	cgo.Handle(runner).Value().(*callbackRunner).coroutine.stop()
	cgo.Handle(runner).Delete()
}

//export takeawayCompare
func takeawayCompare(runner C.uintptr_t, a, b unsafe.Pointer) C.int {
	difference := cgo.Handle(runner).Value().(*callbackRunner).compareRecords(a, b)
	// A plain conversion would lose the sign of a large difference.
	return C.int(min(max(difference, -1), 1))
}

//export takeawayDrop
func takeawayDrop(runner C.uintptr_t, record unsafe.Pointer) {
	cgo.Handle(runner).Value().(*callbackRunner).dropRecord(record)
}

//export takeawayWake
func takeawayWake(queue C.uintptr_t, worker C.uint32_t) {
	cgo.Handle(queue).Value().(queueCallbacks).wake(int(worker))
}

//export takeawayLockThread
func takeawayLockThread() {
	resetThreadLock()
}

//export takeawayStartThread
func takeawayStartThread(executor C.uintptr_t, index C.uint32_t) {
	cgo.Handle(executor).Value().(*Executor).startThread(int(index))
}

//export takeawayStopThread
func takeawayStopThread(executor C.uintptr_t, index C.uint32_t) {
	cgo.Handle(executor).Value().(*Executor).stopThread(int(index))
}

//export takeawayRunJob
func takeawayRunJob(job C.uintptr_t) C.tq_status_t {
	return cgo.Handle(job).Value().(jobCallbacks).run()
}

//export takeawayFinishJob
func takeawayFinishJob(job C.uintptr_t) {
	handle := cgo.Handle(job)
	finished := handle.Value().(jobCallbacks)
	handle.Delete()
	finished.finish()
}
