package takeaway

// #include "bridge.h"
import "C"

import (
	"fmt"
	"os"
	"syscall"
)

// threadPrimer has an executor's thread, whose priority is already lowered,
// locked from its first instruction in Go (see thread_lock.go). The runtime could
// preempt it, and start a thread from it, before it reached LockOSThread.
//
// The runtime gives a new C thread the record of the one that ended last, with
// its lock count. So the thread writes a byte to clientFD, and waits for the
// reply before it enters Go. Meanwhile a goroutine runs a short-lived thread at
// the normal priority, which locks its record and ends. StartThread in bridge.c
// is the client.
type threadPrimer struct {
	clientFD int
	stopped  chan struct{}
}

func startThreadPrimer() (*threadPrimer, error) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("%w: cannot create a socket pair: %w", ErrSystem, err)
	}
	// A non-blocking file waits in the runtime's poller, and holds no thread. The
	// call fails only for a bad descriptor.
	_ = syscall.SetNonblock(fds[0], true)
	primer := &threadPrimer{clientFD: fds[1], stopped: make(chan struct{})}
	go primer.serve(os.NewFile(uintptr(fds[0]), "takeaway thread primer"))
	return primer, nil
}

func (p *threadPrimer) serve(socket *os.File) {
	defer close(p.stopped)
	defer socket.Close()
	message := make([]byte, 1)
	for {
		if _, err := socket.Read(message); err != nil {
			return
		}
		C.takeaway_go_prime_thread()
		if _, err := socket.Write(message); err != nil {
			return
		}
	}
}

// stop is for when no further thread can start.
func (p *threadPrimer) stop() {
	// Unlike close, this reaches the server while a forked child has a copy.
	_ = syscall.Shutdown(p.clientFD, syscall.SHUT_RDWR)
	<-p.stopped
	_ = syscall.Close(p.clientFD)
}
