package takeaway

// #include "bridge.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"unsafe"
)

// The library's errors. Test for them with [errors.Is], since most arrive
// wrapped in a message that names the cause.
var (
	// ErrClosed: shut down, closed, or a one-shot queue has run dry.
	ErrClosed error = statusError(C.TQ_CLOSED)
	// ErrFull: the capacity is exhausted.
	ErrFull error = statusError(C.TQ_FULL)
	// ErrCanceled: the work was canceled or discarded. It also matches
	// [context.Canceled].
	ErrCanceled error = statusError(C.TQ_CANCELLED)
	// ErrInvalid: a bad argument, or a call that is not allowed here.
	ErrInvalid error = statusError(C.TQ_INVALID)
	// ErrNoMemory: the library could not allocate.
	ErrNoMemory error = statusError(C.TQ_NO_MEMORY)
	// ErrSystem: the OS refused a thread or a write.
	ErrSystem error = statusError(C.TQ_SYSTEM)
)

// ErrGoexit reports that a task, job or other callback called [runtime.Goexit],
// as [testing.T.Fatal] does.
var ErrGoexit = errors.New("takeaway: a callback called runtime.Goexit")

type statusError C.tq_status_t

func (s statusError) Error() string {
	return "takeaway: " + C.GoString(C.tq_status_string(C.tq_status_t(s)))
}

func (s statusError) Is(target error) bool {
	return s == C.TQ_CANCELLED && target == context.Canceled
}

func toError(status C.tq_status_t) error {
	if status == C.TQ_OK {
		return nil
	}
	return statusError(status)
}

// explain is toError with the library's account of the cause.
func explain(status C.tq_status_t, cause *C.tq_error_t) error {
	if status == C.TQ_OK {
		return nil
	}
	return fmt.Errorf("%w: %s", statusError(status), C.GoString(&cause.message[0]))
}

// takeError is toError with the library's message, which it frees.
func takeError(result C.takeaway_go_result_t) error {
	if result.message == nil {
		return toError(result.status)
	}
	defer C.free(unsafe.Pointer(result.message))
	return fmt.Errorf("%w: %s", statusError(result.status), C.GoString(result.message))
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// checkRange refuses a value before a conversion to C could change it.
func checkRange(name string, value, limit int) error {
	if value < 0 || value > limit {
		return invalid("%s is %d, but must be 0 to %d", name, value, limit)
	}
	return nil
}

// PanicError is a panic in a task, job or other callback.
type PanicError struct {
	Value any    // what was given to panic
	Stack []byte // the stack of the goroutine that panicked
}

func (p *PanicError) Error() string {
	return fmt.Sprintf("takeaway: panic: %v", p.Value)
}

// Unwrap returns the panic's value if that is an error.
func (p *PanicError) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// catchPanic must be deferred directly.
func catchPanic(report func(error)) {
	if value := recover(); value != nil {
		report(&PanicError{Value: value, Stack: debug.Stack()})
	}
}

// firstError keeps the first error that it is given. It takes no lock, so that
// any callback may use it.
type firstError struct {
	err atomic.Pointer[error]
}

// set reports whether err is the first.
func (f *firstError) set(err error) bool { return f.err.CompareAndSwap(nil, &err) }

func (f *firstError) isSet() bool { return f.err.Load() != nil }
func (f *firstError) get() error  { return errorAt(f.err.Load()) }
func (f *firstError) take() error { return errorAt(f.err.Swap(nil)) }

func errorAt(err *error) error {
	if err == nil {
		return nil
	}
	return *err
}
