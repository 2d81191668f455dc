//! Carries a job's result from the executor to its handle.
//!
//! The job and the handle share one allocation, and `Header::state` says which owns each part:
//!
//! - `result` is the job's until `ENDED`, and then the handle's.
//! - `waker` is the handle's while `WAKER_SET` is clear, and the job's while it is set together with
//!   `ENDED`. The handle changes that flag only before `ENDED`, and the job only clears it after.
//! - The reference to `raw_job` is the job's, unless the handle sets `RAW_JOB_CLAIMED` before
//!   `ENDED`. So the library's job is normally released while it is in the executor thread's cache,
//!   and its memory does not wait for the handle.
//! - The job is finished with the allocation at `ENDED` without `WAKER_SET`, and the handle at
//!   `ABANDONED`. The side that finishes second frees it.
//!
//! Every write of `state` releases its side's earlier writes, and every read acquires the other's.
//! A job whose handle finds it ended costs one read-modify-write.

use std::cell::UnsafeCell;
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::task::Waker;

use crate::{Error, sys};

const ENDED: u32 = 1;
const ABANDONED: u32 = 2;
const WAKER_SET: u32 = 4;
const RAW_JOB_CLAIMED: u32 = 8;

/// The start of a job's allocation.
pub(super) struct Header {
    state: AtomicU32,
    /// The job's: whether `Outcome::result` has replaced the future.
    pub(super) has_result: UnsafeCell<bool>,
    /// The handle's: whether it has cancelled the job.
    is_cancelled: UnsafeCell<bool>,
    /// The handle's: whether it owns the reference to `raw_job`.
    owns_raw_job: UnsafeCell<bool>,
    /// Written by the spawn, before the job can run. Null if the spawn was refused.
    pub(super) raw_job: UnsafeCell<*mut sys::tq_job_t>,
    waker: UnsafeCell<Option<Waker>>,
    free: unsafe fn(NonNull<Self>),
}

impl Header {
    /// `free` drops the allocation as an `Outcome`, and frees it.
    #[inline]
    pub(super) fn new(free: unsafe fn(NonNull<Self>)) -> Self {
        Self {
            state: AtomicU32::new(0),
            has_result: UnsafeCell::new(false),
            is_cancelled: UnsafeCell::new(false),
            owns_raw_job: UnsafeCell::new(false),
            raw_job: UnsafeCell::new(ptr::null_mut()),
            waker: UnsafeCell::new(None),
            free,
        }
    }
}

/// A job's allocation once its future has been dropped.
#[repr(C)]
pub(super) struct Outcome<R> {
    header: Header,
    /// `None` if the job was cancelled. An error is boxed to keep every job small.
    pub(super) result: Option<Result<R, Box<Error>>>,
}

/// Publishes the result, and wakes the handle. It takes a pointer, since the handle may free the
/// allocation during the call.
///
/// # Safety
///
/// Called once, by the job, after it has written the result.
#[inline]
pub(super) unsafe fn end_job(header: NonNull<Header>) {
    let fields = header.as_ptr();
    // SAFETY: each access follows the ownership rules of this module.
    unsafe {
        let raw_job = *(*fields).raw_job.get();
        let mut state = (*fields).state.fetch_or(ENDED, AcqRel);
        if state & RAW_JOB_CLAIMED == 0 {
            sys::tq_job_release(raw_job);
        }
        let mut waker = None;
        if state & WAKER_SET != 0 {
            waker = (*(*fields).waker.get()).take();
            state = (*fields).state.fetch_and(!WAKER_SET, AcqRel);
        }
        if state & ABANDONED != 0 {
            ((*fields).free)(header);
        } else if let Some(waker) = waker {
            waker.wake();
        }
    }
}

/// The handle's side of a job's allocation. Dropping it does not cancel the job.
pub(super) struct Receiver<R>(NonNull<Outcome<R>>);

impl<R> Receiver<R> {
    /// # Safety
    ///
    /// `header` starts the allocation of a job whose output is `R`, and has no other receiver.
    #[inline]
    pub(super) unsafe fn new(header: NonNull<Header>) -> Self {
        Self(header.cast())
    }

    #[inline]
    pub(super) fn has_ended(&self) -> bool {
        self.get_header().state.load(Acquire) & ENDED != 0
    }

    /// Makes `waker` the one to wake at the end. False if the job has ended.
    #[inline]
    pub(super) fn register_waker(&mut self, waker: &Waker) -> bool {
        if !self.reclaim_waker() {
            return false;
        }
        // SAFETY: `WAKER_SET` is clear.
        match unsafe { &mut *self.get_header().waker.get() } {
            Some(registered) => registered.clone_from(waker),
            slot => *slot = Some(waker.clone()),
        }
        self.update_unless_ended(|state| state | WAKER_SET)
    }

    /// The library's job, which stays valid until this is dropped. `None` if the job has ended.
    pub(super) fn claim_raw_job(&mut self) -> Option<*mut sys::tq_job_t> {
        let header = self.get_header();
        self.update_unless_ended(|state| state | RAW_JOB_CLAIMED)
            // SAFETY: the flag is the handle's, and nothing writes `raw_job` after the spawn.
            .then(|| unsafe {
                *header.owns_raw_job.get() = true;
                *header.raw_job.get()
            })
    }

    pub(super) fn cancel_job(&mut self) {
        if let Some(raw_job) = self.claim_raw_job() {
            // SAFETY: the flag is the handle's, and so is a reference to the job.
            unsafe {
                *self.get_header().is_cancelled.get() = true;
                sys::tq_job_cancel(raw_job);
            }
        }
    }

    /// Panics unless the job has ended.
    #[inline]
    pub(super) fn take_result(self) -> Result<R, Error> {
        assert!(self.has_ended(), "the job has no result before its end");
        // SAFETY: the result is the handle's after `ENDED`, and the flag always is.
        unsafe {
            match (*self.0.as_ptr()).result.take() {
                Some(result) => result.map_err(|error| *error),
                None if *self.get_header().is_cancelled.get() => Err(Error::Cancelled),
                None => Err(Error::Closed),
            }
        }
    }

    #[inline]
    fn get_header(&self) -> &Header {
        // SAFETY: the allocation lives until this is dropped.
        unsafe { self.0.cast().as_ref() }
    }

    /// Clears `WAKER_SET`. False if the job has ended.
    #[inline]
    fn reclaim_waker(&mut self) -> bool {
        match self.get_header().state.load(Acquire) & (ENDED | WAKER_SET) {
            0 => true,
            WAKER_SET => self.update_unless_ended(|state| state & !WAKER_SET),
            _ => false,
        }
    }

    #[inline]
    fn update_unless_ended(&self, update: impl Fn(u32) -> u32) -> bool {
        let update = |state| (state & ENDED == 0).then(|| update(state));
        let state = &self.get_header().state;
        state.try_update(AcqRel, Acquire, update).is_ok()
    }
}

impl<R> Drop for Receiver<R> {
    #[inline]
    fn drop(&mut self) {
        let header = self.0.cast::<Header>();
        let fields = header.as_ptr();
        let is_job_finished = |state| state & (ENDED | WAKER_SET) == ENDED;
        // SAFETY: each access follows the ownership rules of this module.
        unsafe {
            if *(*fields).owns_raw_job.get() {
                sys::tq_job_release(*(*fields).raw_job.get());
            }
            // A detached job must not keep the task that once awaited it.
            let _waker = match self.reclaim_waker() {
                true => (*(*fields).waker.get()).take(),
                false => None,
            };
            if is_job_finished((*fields).state.load(Acquire))
                || is_job_finished((*fields).state.fetch_or(ABANDONED, AcqRel))
            {
                ((*fields).free)(header);
            }
        }
    }
}
