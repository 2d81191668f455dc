//! Copies an executor thread's attributes to Tokio's threads, so the library alone chooses them.

use std::{mem, ptr};

pub(super) struct ThreadAttributes {
    policy: libc::c_int,
    parameters: libc::sched_param,
    /// On Linux the nice value belongs to the thread.
    nice: libc::c_int,
    signal_mask: libc::sigset_t,
}

impl ThreadAttributes {
    /// Reads those of the calling thread.
    pub(super) fn capture() -> Self {
        // SAFETY: zero is valid for every field, and each call writes only its output parameter.
        unsafe {
            let mut attributes: Self = mem::zeroed();
            attributes.policy = libc::sched_getscheduler(0);
            libc::sched_getparam(0, &mut attributes.parameters);
            attributes.nice = libc::getpriority(libc::PRIO_PROCESS, 0);
            libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), &mut attributes.signal_mask);
            attributes
        }
    }

    /// Sets those of the calling thread. The kernel may refuse to raise a priority, and the thread
    /// then keeps its lower one.
    pub(super) fn apply(&self) {
        // SAFETY: each call only reads its parameters.
        unsafe {
            libc::sched_setscheduler(0, self.policy, &self.parameters);
            libc::setpriority(libc::PRIO_PROCESS, 0, self.nice);
            libc::pthread_sigmask(libc::SIG_SETMASK, &self.signal_mask, ptr::null_mut());
        }
    }
}
