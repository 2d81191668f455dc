//! Where a pending worker leaves its waker.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::Waker;

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Wakeup(Mutex<State>);

#[derive(Default)]
enum State {
    #[default]
    Empty,
    Waiting(Waker),
    /// The library may wake a worker before its take has returned.
    Early,
}

// A waker is foreign code: none is cloned, woken or dropped under the lock.
impl Wakeup {
    pub(super) fn register(&self, waker: &Waker) {
        let waiting = State::Waiting(waker.clone());
        let previous = std::mem::replace(&mut *self.lock(), waiting);
        if let State::Early = previous {
            self.clear();
            waker.wake_by_ref();
        }
    }

    pub(super) fn wake(&self) {
        let mut state = self.lock();
        match std::mem::take(&mut *state) {
            State::Waiting(waker) => {
                drop(state);
                waker.wake();
            }
            State::Empty | State::Early => *state = State::Early,
        }
    }

    pub(super) fn clear(&self) {
        let previous = std::mem::take(&mut *self.lock());
        drop(previous);
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
