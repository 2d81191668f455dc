//! Tracks which callbacks this thread is inside.
//!
//! Comparisons, wakers and destructors are safe code that can reach the queue that called them.
//! The library allows few calls from there, so each entry point asks here first.

use std::cell::Cell;
use std::ptr;

use super::shared::Shared;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Callback {
    /// May use the queue, but none of its workers.
    Drop,
    /// May use neither.
    CompareOrWake,
}

struct Frame {
    queue: *const Shared,
    callback: Callback,
    outer: *const Frame,
}

thread_local! {
    static INNERMOST: Cell<*const Frame> = const { Cell::new(ptr::null()) };
}

/// Runs the body of one of `queue`'s callbacks. Returns nothing if it panicked.
#[inline]
pub(super) fn enter<R>(queue: &Shared, callback: Callback, body: impl FnOnce() -> R) -> Option<R> {
    let frame = Frame {
        queue,
        callback,
        outer: INNERMOST.get(),
    };
    INNERMOST.set(&frame);
    let result = queue.catch(body);
    INNERMOST.set(frame.outer);
    result
}

/// The strictest of `queue`'s callbacks that this thread is inside.
#[inline]
pub(super) fn inside(queue: *const Shared) -> Option<Callback> {
    if INNERMOST.get().is_null() {
        return None;
    }
    search(queue)
}

#[cold]
fn search(queue: *const Shared) -> Option<Callback> {
    // SAFETY: `enter` unlinks each frame before it ends, and nothing unwinds past it.
    let follow = |frame: *const Frame| unsafe { frame.as_ref() };
    std::iter::successors(follow(INNERMOST.get()), |frame| follow(frame.outer))
        .filter(|frame| ptr::eq(frame.queue, queue))
        .map(|frame| frame.callback)
        .max()
}

#[cold]
#[track_caller]
pub(super) fn refuse() -> ! {
    panic!("a queue was re-entered from its own comparison, waker or task destructor");
}
