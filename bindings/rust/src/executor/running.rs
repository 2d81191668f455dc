//! A future as the library runs it.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::task::{Context, Poll};

use super::outcome::{Header, Outcome, Receiver, end_job};
use super::shared::Shared;
use super::{Runtime, waker};
use crate::error::check;
use crate::{Error, Job, sys, unwind};

thread_local! {
    /// The job that this thread is polling, or null.
    static POLLED: Cell<*mut sys::tq_job_t> = const { Cell::new(ptr::null_mut()) };
}

/// Whether the job that calls this has been cancelled, or its executor shut down. A job stops by
/// itself at its next `await` that waits; a long computation can ask here. False outside a job.
pub fn cancel_requested() -> bool {
    let job = POLLED.get();
    // SAFETY: a job is alive while it is polled.
    !job.is_null() && unsafe { sys::tq_job_cancel_requested(job) != 0 }
}

/// A job's one allocation. The result replaces the future, and both variants start with the header.
#[repr(C)]
union Allocation<F: Future> {
    running: ManuallyDrop<Running<F>>,
    _outcome: ManuallyDrop<Outcome<F::Output>>,
}

#[repr(C)]
struct Running<F> {
    header: Header,
    /// Pinned here until `store_result` drops it.
    future: F,
}

#[inline]
pub(super) fn spawn_on<F>(executor: &Shared, priority: i64, future: F) -> Job<F::Output>
where
    F: Future<Output: Send + 'static> + Send + 'static,
{
    executor.runtime.adopt_io_runtime();
    let header = Header::new(free::<F>);
    let running = ManuallyDrop::new(Running { header, future });
    let header = Box::into_non_null(Box::new(Allocation { running })).cast::<Header>();
    let spec = sys::tq_job_spec_t {
        struct_size: size_of::<sys::tq_job_spec_t>(),
        run: Some(run::<F>),
        done: Some(done::<F>),
        user: header.as_ptr().cast(),
        completions: ptr::null_mut(),
        priority,
    };
    // SAFETY: the future and its output may go to any thread, for any time. The library writes
    // `raw_job` before the job can run, and calls `done` only for a job that it accepts.
    unsafe {
        let raw_job = header.as_ref().raw_job.get();
        let status = sys::tq_executor_spawn(executor.raw(), &spec, raw_job);
        if let Err(error) = check(status) {
            *raw_job = ptr::null_mut();
            store_result::<F>(header, Some(Err(error)));
            end_job(header);
        }
        Job::new(Receiver::new(header))
    }
}

unsafe extern "C" fn run<F: Future>(
    job: *mut sys::tq_job_t,
    user: *mut c_void,
) -> sys::tq_status_t {
    // SAFETY: the job is alive and never overlaps itself, its future never moves, and the handle
    // touches only the header.
    let poll_job = || unsafe {
        let future = Pin::new_unchecked(&mut (*user.cast::<Running<F>>()).future);
        let waker = waker::borrowed(job);
        let (result, status) = match unwind::catch(|| future.poll(&mut Context::from_waker(&waker)))
        {
            Ok(Poll::Pending) => return sys::TQ_PENDING,
            Ok(Poll::Ready(output)) => (Ok(output), sys::TQ_OK),
            Err(panic) => (Err(panic), sys::TQ_FAILED),
        };
        store_result::<F>(NonNull::new_unchecked(user.cast()), Some(result));
        status
    };
    let outer_job = POLLED.replace(job);
    let status = unwind::catch(|| Runtime::run_poll(poll_job));
    POLLED.set(outer_job);
    // SAFETY: this is the job, before its end.
    status.unwrap_or_else(|panic| unsafe {
        // Tokio refused to enter the runtime.
        store_result::<F>(NonNull::new_unchecked(user.cast()), Some(Err(panic)));
        sys::TQ_FAILED
    })
}

unsafe extern "C" fn done<F: Future>(_: sys::tq_status_t, user: *mut c_void) {
    // SAFETY: the job's last run is over, and this is called once.
    unsafe {
        let header = NonNull::new_unchecked(user.cast::<Header>());
        if !*header.as_ref().has_result.get() {
            Runtime::run_in_context(|| store_result::<F>(header, None));
        }
        // Ending may wake a waker or drop the output, and their panic has no receiver.
        _ = unwind::catch(|| end_job(header));
    }
}

/// Replaces the future with `result`, unless it has been replaced. If there is no `result`, a panic
/// of the future's destructor becomes it.
///
/// # Safety
///
/// Called by the job, before `end_job` and outside the future's `poll`.
#[inline]
unsafe fn store_result<F: Future>(
    header: NonNull<Header>,
    result: Option<Result<F::Output, Error>>,
) {
    // SAFETY: the flag and what follows the header are the job's.
    unsafe {
        if header.as_ref().has_result.get().replace(true) {
            return;
        }
        let future = &raw mut (*header.cast::<Running<F>>().as_ptr()).future;
        let drop_panic = unwind::catch(|| future.drop_in_place()).err();
        let result = result.or(drop_panic.map(Err));
        let slot = &raw mut (*header.cast::<Outcome<F::Output>>().as_ptr()).result;
        slot.write(result.map(|result| result.map_err(Box::new)));
    }
}

unsafe fn free<F: Future>(header: NonNull<Header>) {
    // SAFETY: both sides are finished with the box from `spawn_on`, which now holds an outcome.
    unsafe {
        let mut memory = Box::from_non_null(header.cast::<MaybeUninit<Allocation<F>>>());
        let outcome = memory.as_mut_ptr().cast::<Outcome<F::Output>>();
        outcome.drop_in_place();
    }
}
