//! Tasks that come from outside the workers.

use std::ffi::c_void;
use std::ptr;
use std::time::Duration;

use super::reentry;
use super::slot::{Room, Slot};
use crate::error::check;
use crate::{Error, Queue, Refused, Span, Task, ffi, sys};

impl<T: Task> Queue<T> {
    /// Adds a task, from any thread. Waits while the queue is at capacity, except inside one of its
    /// own tasks, where that is [`Error::Full`].
    #[inline]
    pub fn submit(&self, task: T) -> Result<(), Refused<T>> {
        self.submit_timeout(task, Duration::MAX)
    }

    /// As [`submit`](Self::submit), but [`Error::Full`] after `timeout`, which may be zero.
    #[inline]
    pub fn submit_timeout(&self, task: T, timeout: Duration) -> Result<(), Refused<T>> {
        let (raw, timeout) = (self.raw(), ffi::nanoseconds(timeout));
        // SAFETY: the queue is alive, and the slot holds a task.
        offer_one(task, |task| unsafe {
            sys::tq_queue_submit(raw, task, 1, timeout)
        })
    }

    /// As [`submit`](Self::submit), for all the tasks or none. On an error they stay in the vector.
    pub fn submit_all(&self, tasks: &mut Vec<T>) -> Result<(), Error> {
        let raw = self.raw();
        // SAFETY: the queue is alive, and the slots hold tasks.
        offer_all(tasks, |tasks, count| unsafe {
            sys::tq_queue_submit(raw, tasks, count, sys::TQ_FOREVER)
        })
    }

    /// Opens a lane for one producer.
    pub fn lane(&self) -> Result<Lane<'_, T>, Error> {
        Lane::open(self, sys::TQ_ANY_WORKER)
    }

    /// Opens a lane whose tasks go to one worker, unless others have nothing to do.
    pub fn lane_to(&self, worker: usize) -> Result<Lane<'_, T>, Error> {
        Lane::open(self, ffi::narrow(worker))
    }
}

/// One outside producer's own way into a queue, faster than [`Queue::submit`]. While a lane lives,
/// a one-shot queue stays open.
#[derive(Debug)]
pub struct Lane<'q, T: Task> {
    raw: *mut sys::tq_enqueuer_t,
    queue: &'q Queue<T>,
}

// SAFETY: a lane is tied to no thread, and every push borrows it mutably.
unsafe impl<T: Task + Send> Send for Lane<'_, T> {}

impl<'q, T: Task> Lane<'q, T> {
    /// As [`Queue::submit`].
    #[inline]
    pub fn push(&mut self, task: T) -> Result<(), Refused<T>> {
        self.push_timeout(task, Duration::MAX)
    }

    /// As [`Queue::submit_timeout`].
    #[inline]
    pub fn push_timeout(&mut self, task: T, timeout: Duration) -> Result<(), Refused<T>> {
        let (raw, timeout) = (self.raw(), ffi::nanoseconds(timeout));
        // SAFETY: the lane is alive, and the slot holds a task.
        offer_one(task, |task| unsafe {
            sys::tq_enqueuer_push(raw, task, 1, timeout)
        })
    }

    /// As [`Queue::submit_all`].
    pub fn push_all(&mut self, tasks: &mut Vec<T>) -> Result<(), Error> {
        let raw = self.raw();
        // SAFETY: the lane is alive, and the slots hold tasks.
        offer_all(tasks, |tasks, count| unsafe {
            sys::tq_enqueuer_push(raw, tasks, count, sys::TQ_FOREVER)
        })
    }

    fn open(queue: &'q Queue<T>, worker: u32) -> Result<Self, Error> {
        let mut raw = ptr::null_mut();
        // SAFETY: the queue is alive.
        let status = unsafe { sys::tq_enqueuer_create(queue.raw(), worker, &mut raw) };
        check(status)?;
        Ok(Self { raw, queue })
    }

    /// Panics inside a callback that must not use the queue.
    #[inline]
    fn raw(&self) -> *mut sys::tq_enqueuer_t {
        self.queue.raw();
        self.raw
    }
}

impl<T: Task> Drop for Lane<'_, T> {
    fn drop(&mut self) {
        // Where the library cannot be called, the queue's teardown frees the lane.
        if reentry::inside(self.queue.shared()) != Some(reentry::Callback::CompareOrWake) {
            // SAFETY: the lane is alive, and not used again.
            unsafe { sys::tq_enqueuer_destroy(self.raw) };
        }
    }
}

#[inline]
fn offer_one<T: Task>(
    task: T,
    submit: impl FnOnce(*const c_void) -> sys::tq_status_t,
) -> Result<(), Refused<T>> {
    let mut room: Room = Room::new();
    let slot = room.start();
    // SAFETY: the room fits any slot.
    unsafe { Slot::write(slot, task) };
    check(submit(slot)).map_err(|error| Refused {
        // SAFETY: the library took nothing.
        task: unsafe { Slot::read(slot) },
        error,
    })
}

fn offer_all<T: Task>(
    tasks: &mut Vec<T>,
    submit: impl FnOnce(*const c_void, usize) -> sys::tq_status_t,
) -> Result<(), Error> {
    if Slot::<T>::PLAIN {
        check(submit(tasks.as_ptr().cast(), tasks.len()))?;
        Span::drain(tasks).release();
        return Ok(());
    }
    let mut blocks = Vec::new();
    // SAFETY: the blocks outlive the span.
    let mut span = unsafe { Span::new(Slot::<T>::reserve(&mut blocks, tasks.len()), 0) };
    // SAFETY: there is room for every task.
    tasks.drain(..).for_each(|task| unsafe { span.push(task) });
    let result = check(submit(span.slot(0), span.len()));
    match result {
        Ok(()) => span.release(),
        Err(_) => tasks.extend(span),
    }
    result
}
