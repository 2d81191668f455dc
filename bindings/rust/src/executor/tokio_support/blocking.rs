//! Blocking calls on an executor's threads, which Tokio regards as async contexts.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::task::coop;

use crate::executor::shared::Shared;

/// On an executor's thread, calls `body` outside the async context. Elsewhere it just calls it.
pub(crate) fn block_in_place<R>(body: impl FnOnce() -> R) -> R {
    if !Shared::with_current(|executor| executor.is_some()) || !can_poll_inline() {
        return body();
    }
    // Outside its own workers, Tokio's `block_in_place` lifts the cooperative budget for the rest
    // of the poll. `unconstrained` restores the budget when it returns.
    let call = pin!(coop::unconstrained(async {
        tokio::task::block_in_place(body)
    }));
    match call.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("the future has no await"),
    }
}

/// Whether a job could be polled inside [`block_in_place`]. It cannot if the caller drives a
/// current-thread runtime, which has no exit: `block_on` does not nest.
pub(crate) fn can_poll_inline() -> bool {
    Shared::with_current(|executor| executor.is_none())
        || !Handle::try_current()
            .is_ok_and(|handle| handle.runtime_flavor() == RuntimeFlavor::CurrentThread)
}
