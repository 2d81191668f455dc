//! Pushing tasks on a worker.

use std::cell::Cell;
use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;

use super::reentry;
use super::shared::Shared;
use super::slot::{Room, Slot};
use super::span::Span;
use crate::{Task, sys};

/// How many bytes of an iterator's tasks cross to the library in one call. A frame under a page
/// needs no stack probe.
const STAGE_BYTES: usize = 3840;

/// Up to this many tasks are pushed faster one by one.
const FEW: usize = 2;

/// Pushes tasks on a [`Worker`](crate::Worker) while that is borrowed or waiting. From
/// [`Worker::enqueuer`](crate::Worker::enqueuer).
///
/// A push never waits. Its task is dropped if the queue has closed or the worker is gone. A push
/// panics if memory has run out.
pub struct Enqueuer<T: Task> {
    /// Null once the worker is gone. Until then the queue is alive too.
    pub(super) worker: Cell<*mut sys::tq_worker_t>,
    queue: *const Shared,
    tasks: PhantomData<*mut T>,
}

// SAFETY: a worker is tied to no thread, and `Cell` keeps it to one at a time.
unsafe impl<T: Task + Send> Send for Enqueuer<T> {}

impl<T: Task> Enqueuer<T> {
    /// Pushes one task.
    #[inline]
    pub fn add(&self, task: T) {
        let mut room: Room = Room::new();
        // SAFETY: the room outlives the span.
        let mut span = unsafe { Span::new(room.start(), 0) };
        // SAFETY: the room fits any slot.
        unsafe { span.push(task) };
        self.add_span(span);
    }

    /// Pushes every task of an iterator, many in each call to the library.
    #[inline]
    pub fn extend(&self, tasks: impl IntoIterator<Item = T>) {
        let tasks = tasks.into_iter();
        if tasks.size_hint().1.is_some_and(|most| most <= FEW) {
            return tasks.for_each(|task| self.add(task));
        }
        let mut room = Room::<STAGE_BYTES>::new();
        let start = room.start();
        // SAFETY: the room outlives each span, and holds one at a time.
        let empty = || unsafe { Span::new(start, 0) };
        let rest = tasks.fold(empty(), |mut span, task| {
            if span.len() == STAGE_BYTES / Slot::<T>::SIZE {
                self.add_stage(span);
                span = empty();
            }
            // SAFETY: a full span was replaced above.
            unsafe { span.push(task) };
            span
        });
        self.add_span(rest);
    }

    /// Pushes every task of a vector, which keeps its capacity.
    #[inline]
    pub fn append(&self, tasks: &mut Vec<T>) {
        if Slot::<T>::PLAIN {
            self.add_span(Span::drain(tasks));
        } else {
            self.extend(tasks.drain(..));
        }
    }

    /// # Safety
    ///
    /// `worker` belongs to `queue`, a queue of `T`, and both live until `worker` is set to null.
    #[inline]
    pub(super) unsafe fn new(worker: *mut sys::tq_worker_t, queue: *const Shared) -> Self {
        Self {
            worker: Cell::new(worker),
            queue,
            tasks: PhantomData,
        }
    }

    /// Out of line, so that the loop which fills the stage keeps its registers.
    #[cold]
    #[inline(never)]
    fn add_stage(&self, span: Span<'_, T>) {
        self.add_span(span);
    }

    #[inline]
    fn add_span(&self, mut span: Span<'_, T>) {
        let (worker, tasks, count) = (self.worker.get(), span.slot(0), span.len());
        // SAFETY: the slots hold tasks of this queue, and the library refuses a null worker.
        let status = unsafe {
            match count {
                0 => return,
                _ if reentry::inside(self.queue).is_some() => {
                    divert(worker, self.queue, tasks, count)
                }
                1 => sys::tq_worker_push(worker, tasks),
                _ => sys::tq_worker_push_many(worker, tasks, count),
            }
        };
        if status == sys::TQ_OK {
            span.release();
        } else {
            refused(status);
        }
    }
}

/// Inside a callback the worker may be in the middle of a call, so the tasks are submitted instead.
///
/// # Safety
///
/// `tasks` are `count` slots for `queue`, which is alive unless `worker` is null.
#[cold]
unsafe fn divert(
    worker: *mut sys::tq_worker_t,
    queue: *const Shared,
    tasks: *const c_void,
    count: usize,
) -> sys::tq_status_t {
    if worker.is_null() {
        return sys::TQ_CLOSED;
    }
    // SAFETY: promised by the caller.
    unsafe { sys::tq_queue_submit((*queue).raw(), tasks, count, 0) }
}

#[cold]
fn refused(status: sys::tq_status_t) {
    assert!(
        status != sys::TQ_NO_MEMORY,
        "cannot push a task: out of memory"
    );
}

impl<T: Task> Extend<T> for &Enqueuer<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, tasks: I) {
        Enqueuer::extend(self, tasks);
    }
}

impl<T: Task> fmt::Debug for Enqueuer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Enqueuer").finish_non_exhaustive()
    }
}
