package takeaway

import "sync/atomic"

// lifetime destroys a C object once its owner and every call in progress have
// let go of it, so that Close may race with anything.
type lifetime struct {
	holders atomic.Int64
	destroy func() error
}

// begin makes the caller the only holder.
func (l *lifetime) begin(destroy func() error) {
	l.destroy = destroy
	l.holders.Store(1)
}

// hold reports false if the object is gone.
func (l *lifetime) hold() bool {
	for {
		holders := l.holders.Load()
		if holders == 0 {
			return false
		}
		if l.holders.CompareAndSwap(holders, holders+1) {
			return true
		}
	}
}

func (l *lifetime) release() error {
	if l.holders.Add(-1) > 0 {
		return nil
	}
	return l.destroy()
}

// use holds the object during call.
func (l *lifetime) use(call func() error) error {
	if !l.hold() {
		return ErrClosed
	}
	defer l.release()
	return call()
}
