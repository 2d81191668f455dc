package takeaway

import (
	"iter"
	"runtime/debug"
)

// coroutine runs user code on the calling thread but on a goroutine of its own,
// so that runtime.Goexit ends that goroutine and never unwinds a frame of the
// library. The runtime requires one thread and one thread lock count at its
// creation and at every switch.
type coroutine struct {
	next func() (struct{}, bool)
	stop func()
}

// newCoroutine does not start body. Calling stop makes a suspended yield return
// false.
func newCoroutine(body iter.Seq[struct{}]) coroutine {
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		returned := false
		defer func() {
			if value := recover(); value != nil {
				panic(&PanicError{Value: value, Stack: debug.Stack()})
			}
			// iter.Pull repeats a Goexit in the caller of next, unless a panic
			// follows it. The caller can recover from that.
			if !returned {
				panic(ErrGoexit)
			}
		}()
		body(yield)
		returned = true
	})
	return coroutine{next, stop}
}

// resume runs the body until it yields or ends, and returns a *PanicError or
// ErrGoexit if it ended that way. After the end it does nothing.
func (c coroutine) resume() (err error) {
	defer func() { err, _ = recover().(error) }()
	c.next()
	return nil
}

// callIsolated returns the panic or the Goexit of callback as an error.
func callIsolated(callback func()) error {
	return newCoroutine(func(func(struct{}) bool) { callback() }).resume()
}
