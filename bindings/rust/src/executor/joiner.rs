//! A thread that waits for the executor's end, so that async code does not have to block.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::mem::{self, DropGuard};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::shared::Shared;
use crate::{Error, sys, unwind};

#[derive(Default)]
pub(super) struct Joiner {
    state: Mutex<State>,
    ended_condition: Condvar,
    next_waiter_id: AtomicU64,
}

#[derive(Default)]
struct State {
    thread: Option<JoinHandle<()>>,
    has_ended: bool,
    /// By waiter ID. A waker runs foreign code, so none is cloned, woken or dropped under the lock.
    wakers: BTreeMap<u64, Waker>,
}

impl Joiner {
    /// Starts the thread, unless it has been started. It calls `create_resource`, joins the
    /// executor, drops the resource, and then reports the end.
    pub(super) fn start<R>(
        &self,
        executor: &Shared,
        create_resource: impl FnOnce(&'static Shared) -> R + Send + 'static,
    ) -> Result<(), Error> {
        let mut state = self.lock_state();
        if state.thread.is_some() {
            return Ok(());
        }
        // SAFETY: the teardown calls `join_thread` before it frees the executor.
        let executor: &'static Shared = unsafe { &*std::ptr::from_ref(executor) };
        let builder = thread::Builder::new().name(executor.format_thread_name("join"));
        let thread = builder.spawn(move || {
            executor.set_current();
            let resource = create_resource(executor);
            // SAFETY: the executor outlives this thread.
            unsafe { sys::tq_executor_join(executor.raw(), sys::TQ_FOREVER) };
            _ = unwind::catch(|| drop(resource));
            executor.joiner.report_end();
        });
        state.thread = Some(thread.map_err(|error| {
            Error::System(format!("cannot start the executor's join thread: {error}"))
        })?);
        Ok(())
    }

    /// Blocks until the thread, if it has been started, reports the end.
    pub(super) fn wait_for_end(&self, timeout: Duration) -> Result<(), Error> {
        let is_running = |state: &mut State| state.thread.is_some() && !state.has_ended;
        let (_state, result) = self
            .ended_condition
            .wait_timeout_while(self.lock_state(), timeout, is_running)
            .unwrap_or_else(PoisonError::into_inner);
        (!result.timed_out()).ok_or(Error::TimedOut)
    }

    /// Completes when the thread, which must have been started, reports the end.
    pub(super) async fn await_end(&self) {
        let waiter_id = self.next_waiter_id.fetch_add(1, Ordering::Relaxed);
        let _registration = DropGuard::new((), |()| {
            let _waker = self.lock_state().wakers.remove(&waiter_id);
        });
        poll_fn(|context| {
            let waker = context.waker().clone();
            let mut state = self.lock_state();
            if state.has_ended {
                return Poll::Ready(());
            }
            let _previous_waker = state.wakers.insert(waiter_id, waker);
            drop(state);
            Poll::Pending
        })
        .await;
    }

    /// Called by the teardown, once the executor has shut down.
    pub(super) fn join_thread(&self) {
        let thread = self.lock_state().thread.take();
        drop(thread.map(JoinHandle::join));
    }

    fn report_end(&self) {
        let mut state = self.lock_state();
        state.has_ended = true;
        let wakers = mem::take(&mut state.wakers);
        drop(state);
        self.ended_condition.notify_all();
        for waker in wakers.into_values() {
            _ = unwind::catch(|| waker.wake());
        }
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
