//! Destroys a queue or executor, even from one of its own threads.

use std::thread;

/// State that the library's callbacks point to.
pub(crate) trait Teardown: Send + 'static {
    /// Discards what is left, joins the threads and destroys the handle. Returns false, and leaves
    /// the handle alive, if that would have to wait for the calling thread.
    ///
    /// # Safety
    ///
    /// Only callbacks still use the handle, and no earlier call returned true.
    unsafe fn destroy(&self) -> bool;
}

/// Destroys the handle and then frees its state. A thread cannot join itself, so there a new
/// thread does both. If none can be had, or in a forked child, both are leaked.
///
/// # Safety
///
/// `state` came from `Box::into_raw`, and only callbacks still use it.
pub(crate) unsafe fn tear_down<S: Teardown>(state: *mut S) {
    let mut remains = Remains(state);
    if !remains.free() {
        let reaper = thread::Builder::new().name("takeaway-reaper".to_owned());
        drop(reaper.spawn(move || remains.free()));
    }
}

struct Remains<S>(*mut S);

// SAFETY: it owns the state, which is `Send`.
unsafe impl<S: Send> Send for Remains<S> {}

impl<S: Teardown> Remains<S> {
    fn free(&mut self) -> bool {
        // SAFETY: promised to `tear_down`, which calls this again only after false.
        let destroyed = unsafe { (*self.0).destroy() };
        if destroyed {
            // SAFETY: no callback is left to read it.
            drop(unsafe { Box::from_raw(self.0) });
        }
        destroyed
    }
}
