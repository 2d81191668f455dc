//! What a running task is given.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use crate::{Enqueuer, Queue, Task, sys};

thread_local! {
    /// The worker that this thread executes tasks for: a library thread's own, or 0 during a run
    /// that this thread makes. Asking the library would cost a call for every task.
    pub(super) static WORKER_ID: Cell<u32> = const { Cell::new(0) };
}

/// The worker that is executing a task: see [`run`](crate::run). Its pushes behave as those of an
/// [`Enqueuer`].
#[derive(Debug)]
pub struct Context<T: Task> {
    id: u32,
    enqueuer: Enqueuer<T>,
    /// A second handle, since the owner's may move or be dropped while the task runs.
    queue: ManuallyDrop<Queue<T>>,
}

impl<T: Task> Context<T> {
    /// Pushes one task.
    #[inline]
    pub fn enqueue_one(&self, task: T) {
        self.enqueuer.add(task);
    }

    /// Pushes every task of an iterator.
    #[inline]
    pub fn enqueue(&self, tasks: impl IntoIterator<Item = T>) {
        self.enqueuer.extend(tasks);
    }

    /// Pushes every task of a vector, which keeps its capacity.
    #[inline]
    pub fn append(&self, tasks: &mut Vec<T>) {
        self.enqueuer.append(tasks);
    }

    /// The worker's index, from 0.
    #[inline]
    pub fn id(&self) -> usize {
        self.id as usize
    }

    /// The queue, for a cutoff, a cancellation or statistics.
    #[inline]
    pub fn queue(&self) -> &Queue<T> {
        &self.queue
    }

    /// # Safety
    ///
    /// The arguments are those of an execute callback of a queue of `T`, which the context does not
    /// outlive.
    #[inline]
    pub(super) unsafe fn new(worker: *mut sys::tq_worker_t, user: *mut c_void) -> Self {
        // SAFETY: `user` is the queue's state.
        unsafe {
            Self {
                id: WORKER_ID.get(),
                enqueuer: Enqueuer::new(worker, user.cast()),
                queue: ManuallyDrop::new(Queue::from_shared(NonNull::new_unchecked(user.cast()))),
            }
        }
    }
}
