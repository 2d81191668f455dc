//! A job's handle as a `Waker`.

use std::mem::ManuallyDrop;
use std::task::{RawWaker, RawWakerVTable, Waker};

use crate::sys;

static VTABLE: RawWakerVTable = RawWakerVTable::new(retain, wake_and_release, wake, release);

/// A waker that holds no reference of its own. Its clones do.
///
/// # Safety
///
/// `job` outlives the result.
#[inline]
pub(super) unsafe fn borrowed(job: *mut sys::tq_job_t) -> ManuallyDrop<Waker> {
    // SAFETY: the handle is thread-safe, and outlives its executor until its last release.
    ManuallyDrop::new(unsafe { Waker::new(job.cast(), &VTABLE) })
}

unsafe fn retain(job: *const ()) -> RawWaker {
    // SAFETY: the waker being cloned keeps the job alive.
    unsafe { sys::tq_job_retain(job.cast_mut().cast()) };
    RawWaker::new(job, &VTABLE)
}

unsafe fn wake(job: *const ()) {
    // SAFETY: the waker keeps the job alive.
    unsafe { sys::tq_job_wake(job.cast_mut().cast()) };
}

unsafe fn release(job: *const ()) {
    // SAFETY: the waker gives up its reference.
    unsafe { sys::tq_job_release(job.cast_mut().cast()) };
}

unsafe fn wake_and_release(job: *const ()) {
    // SAFETY: as for each of the two.
    unsafe {
        wake(job);
        release(job);
    }
}
