package takeaway

// #include "bridge.h"
import "C"

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

// blockedProducers holds the goroutines that wait for capacity, oldest first.
// They wait on channels, because a wait inside the library would hold a thread.
//
// A queue has no library thread, so capacity is released only inside a call
// that this package makes, and admit follows each such call. A producer
// increments count before it tries to submit, and admit reads count with a
// read-modify-write after the release, so one of them sees the other.
type blockedProducers struct {
	capacity     int         // 0: unbounded
	cancellation *firstError // the queue's
	count        atomic.Int32
	shutDown     atomic.Bool

	mu         sync.Mutex
	waiters    list.List // of *blockedProducer
	serveError error     // of the last Serve, until the queue has workers again
}

// submitFunc offers one producer's tasks to the library, with a timeout of 0.
type submitFunc func() error

type blockedProducer struct {
	submit submitFunc
	result chan error
}

// trySubmit returns ErrFull rather than overtake a blocked producer.
func (p *blockedProducers) trySubmit(taskCount int, submit submitFunc) error {
	// The library rejects a taskCount above the capacity, which must not wait.
	if p.count.Load() > 0 && taskCount <= p.capacity {
		return ErrFull
	}
	err := submit()
	if errors.Is(err, ErrNoMemory) {
		p.admit() // the failed call had reserved capacity
	}
	return err
}

// submit waits for capacity until ctx is done or no worker will release any.
func (p *blockedProducers) submit(ctx context.Context, taskCount int, submit submitFunc) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := p.trySubmit(taskCount, submit); err != ErrFull {
		return err
	}
	producer := &blockedProducer{submit, make(chan error, 1)}
	var element *list.Element
	p.update(func() {
		p.count.Add(1)
		element = p.waiters.PushBack(producer)
	})
	select {
	case err := <-producer.result:
		return err
	case <-ctx.Done():
	}
	p.update(func() {
		if len(producer.result) == 0 {
			p.complete(element, context.Cause(ctx))
		}
	})
	return <-producer.result
}

func (p *blockedProducers) hasWaiters() bool { return p.capacity > 0 && p.count.Add(0) > 0 }

// admit follows each call of the library that may have released capacity, and
// each cancellation.
func (p *blockedProducers) admit() {
	if p.hasWaiters() {
		p.update(func() {})
	}
}

func (p *blockedProducers) shutdown() {
	p.update(func() { p.shutDown.Store(true) })
}

func (p *blockedProducers) setServeError(err error) {
	p.update(func() { p.serveError = err })
}

// update applies change under mu, and then completes producers in order until
// one has to keep waiting.
func (p *blockedProducers) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	for p.waiters.Len() > 0 {
		oldest := p.waiters.Front()
		var err error
		if p.shutDown.Load() {
			err = ErrClosed
		} else if reason := cmp.Or(p.cancellation.get(), p.serveError); reason != nil {
			err = wrapCancellation(reason)
		} else if err = oldest.Value.(*blockedProducer).submit(); err == ErrFull {
			return
		}
		p.complete(oldest, err)
	}
}

// complete needs mu.
func (p *blockedProducers) complete(element *list.Element, err error) {
	p.count.Add(-1)
	p.waiters.Remove(element).(*blockedProducer).result <- err
}

// wrapCancellation returns an error that matches ErrCanceled and reason.
func wrapCancellation(reason error) error {
	if errors.Is(reason, ErrCanceled) {
		return reason
	}
	return fmt.Errorf("%w: %w", ErrCanceled, reason)
}
