//! Workers that the caller drives, on its own threads or in an async runtime.

use std::borrow::Borrow;
use std::ffi::c_void;
use std::fmt;
use std::future::poll_fn;
use std::ptr;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::task::{Poll, Waker};
use std::time::Duration;

use super::reentry;
use super::slot::{Block, Room, Slot};
use crate::error::{check, translate_failure};
use crate::{Enqueuer, Error, Queue, Span, Task, ffi, sys};

/// One of a queue's workers, driven by the caller.
///
/// ```
/// use libtakeaway::{Config, Worker, util::block_on};
///
/// let queue = Config::default().with_oneshot(true).build();
/// std::thread::scope(|scope| {
///     for id in 0..queue.config().num_workers().get() {
///         let queue = &queue;
///         scope.spawn(move || {
///             let mut worker = Worker::new(queue, id);
///             worker.enqueue_one(());
///             block_on(async { while let Some(()) = worker.next().await {} });
///         });
///     }
/// });
/// assert!(queue.has_shut_down());
/// ```
///
/// Asking for a task says that the previous ones are finished. Until then, or until the worker is
/// [paused](Self::pause) or dropped, the queue counts it as busy. A dropped worker's tasks go to
/// the others, and its id is free again. A forgotten worker leaks the queue.
///
/// `E` only tells a `Worker` from a [`SendWorker`].
pub struct Worker<'q, T: Task, E: Borrow<Enqueuer<T>> = Rc<Enqueuer<T>>> {
    raw: Handle,
    id: usize,
    queue: &'q Queue<T>,
    enqueuer: E,
    /// Where spans arrive, unless they can go straight to the caller's vector.
    blocks: Vec<Block>,
}

/// A [`Worker`] that can move between threads, as `tokio::spawn` demands, because it shares no
/// [`Enqueuer`]. From [`Queue::send_worker`].
pub type SendWorker<'q, T> = Worker<'q, T, Enqueuer<T>>;

struct Handle(*mut sys::tq_worker_t);

// SAFETY: a worker is tied to no thread. The enqueuer beside this decides whether it may move.
unsafe impl Send for Handle {}

impl<T: Task> Queue<T> {
    /// Creates the worker with this id. [`Error::Invalid`] if the id is out of range or taken, or
    /// the queue is driven by library threads.
    pub fn worker(&self, id: usize) -> Result<Worker<'_, T>, Error> {
        Worker::create(self, id)
    }

    /// As [`worker`](Self::worker), for one that can move between threads.
    pub fn send_worker(&self, id: usize) -> Result<SendWorker<'_, T>, Error> {
        Worker::create(self, id)
    }
}

impl<'q, T: Task> Worker<'q, T> {
    /// Creates the worker with this id.
    ///
    /// # Panics
    ///
    /// Where [`Queue::worker`] fails.
    #[track_caller]
    pub fn new(queue: &'q Queue<T>, id: usize) -> Self {
        match queue.worker(id) {
            Ok(worker) => worker,
            Err(error) => panic!("cannot create worker {id}: {error}"),
        }
    }

    /// Clone this to push while the worker is borrowed. A push wakes it.
    pub const fn enqueuer(&self) -> &Rc<Enqueuer<T>> {
        &self.enqueuer
    }
}

impl<'q, T: Task, E: Borrow<Enqueuer<T>>> Worker<'q, T, E> {
    /// The worker's index, from 0.
    pub const fn id(&self) -> usize {
        self.id
    }

    /// The worker's queue.
    pub const fn queue(&self) -> &'q Queue<T> {
        self.queue
    }

    /// As [`Enqueuer::add`].
    #[inline]
    pub fn enqueue_one(&self, task: T) {
        self.enqueuer.borrow().add(task);
    }

    /// As [`Enqueuer::extend`].
    #[inline]
    pub fn enqueue(&self, tasks: impl IntoIterator<Item = T>) {
        self.enqueuer.borrow().extend(tasks);
    }

    /// As [`Enqueuer::append`].
    #[inline]
    pub fn append(&self, tasks: &mut Vec<T>) {
        self.enqueuer.borrow().append(tasks);
    }

    /// Waits for a task, or `None` once the queue has closed.
    ///
    /// Cancel-safe: a dropped future has taken nothing, and passes its wake-up to another worker.
    /// It does not yield to the runtime while tasks are ready.
    #[inline]
    #[expect(clippy::should_implement_trait, reason = "it is asynchronous")]
    pub fn next(&mut self) -> impl Future<Output = Option<T>> {
        self.wait(Self::poll)
    }

    /// Waits for 1 to `max` tasks and appends them to `tasks`, best first. Returns how many, or 0
    /// once the queue has closed. It never waits to fill, and is cancel-safe as
    /// [`next`](Self::next) is. Spans start at one task, and grow while tasks prove quick.
    ///
    /// # Panics
    ///
    /// If `max` is 0.
    #[inline]
    pub fn next_span(&mut self, tasks: &mut Vec<T>, max: usize) -> impl Future<Output = usize> {
        self.wait(move |worker, waker| {
            let taken = worker.take_span(tasks, max, 0);
            worker.ready(taken, waker).map(Option::unwrap_or_default)
        })
    }

    /// One attempt at [`next`](Self::next). After `Pending`, poll again when woken, or
    /// [`pause`](Self::pause).
    #[inline]
    pub fn poll(&mut self, waker: &Waker) -> Poll<Option<T>> {
        let taken = self.take_one(0);
        self.ready(taken, waker)
    }

    /// As [`next`](Self::next), but blocks the thread. This is the fastest way to take one task.
    #[inline]
    pub fn next_blocking(&mut self) -> Option<T> {
        let raw = self.raw();
        // SAFETY: the worker is alive, and writes one task.
        unsafe { receive(|slot| sys::tq_worker_next(raw, slot)) }.ok()
    }

    /// As [`next_span`](Self::next_span), but blocks the thread.
    #[inline]
    pub fn next_span_blocking(&mut self, tasks: &mut Vec<T>, max: usize) -> usize {
        self.take_span(tasks, max, sys::TQ_FOREVER).unwrap_or(0)
    }

    /// Blocks for a task, until [`Error::TimedOut`] or [`Error::Closed`].
    pub fn next_timeout(&mut self, timeout: Duration) -> Result<T, Error> {
        // The library takes 0 to mean that a waker will ask again.
        self.take_one(ffi::nanoseconds(timeout).max(1))
            .map_err(translate_failure)
    }

    /// Finishes the previous tasks and leaves the queued ones to the other workers, until this one
    /// next asks.
    pub fn pause(&mut self) {
        // SAFETY: the worker is alive.
        unsafe { sys::tq_worker_pause(self.raw()) };
    }

    fn create(queue: &'q Queue<T>, id: usize) -> Result<Self, Error>
    where
        E: From<Enqueuer<T>>,
    {
        let mut raw = ptr::null_mut();
        // SAFETY: the queue is alive.
        let status = unsafe { sys::tq_worker_create(queue.raw(), ffi::narrow(id), &mut raw) };
        check(status)?;
        queue.shared().workers.fetch_add(1, Ordering::Relaxed);
        Ok(Self {
            raw: Handle(raw),
            id,
            queue,
            // SAFETY: the count above keeps the queue alive until `drop` has set this to null.
            enqueuer: unsafe { Enqueuer::new(raw, queue.shared()) }.into(),
            blocks: Vec::new(),
        })
    }

    /// Panics inside a callback, where the worker may be in the middle of a push.
    #[inline]
    fn raw(&self) -> *mut sys::tq_worker_t {
        if self.in_callback() {
            reentry::refuse();
        }
        self.raw.0
    }

    #[inline]
    fn in_callback(&self) -> bool {
        reentry::inside(self.queue.shared()).is_some()
    }

    #[inline]
    fn take_one(&mut self, timeout: u64) -> Result<T, sys::tq_status_t> {
        let raw = self.raw();
        // SAFETY: the worker is alive, and writes one task.
        unsafe { receive(|slot| sys::tq_worker_take(raw, slot, 1, &mut 0, timeout)) }
    }

    #[inline]
    fn take_span(
        &mut self,
        tasks: &mut Vec<T>,
        max: usize,
        timeout: u64,
    ) -> Result<usize, sys::tq_status_t> {
        assert!(max != 0, "a span holds at least one task");
        let max = max.min(self.queue.config().batch_size().get());
        let slots = if Slot::<T>::PLAIN {
            tasks.reserve(max);
            tasks.spare_capacity_mut().as_mut_ptr().cast()
        } else {
            Slot::<T>::reserve(&mut self.blocks, max)
        };
        let mut count = 0;
        // SAFETY: there is room for `max` slots, and the library fills `count` of them.
        unsafe {
            match sys::tq_worker_take(self.raw(), slots, max, &mut count, timeout) {
                sys::TQ_OK if Slot::<T>::PLAIN => tasks.set_len(tasks.len() + count),
                sys::TQ_OK => tasks.extend(Span::new(slots, count)),
                status => return Err(status),
            }
        }
        Ok(count)
    }

    #[inline]
    fn ready<R>(&self, taken: Result<R, sys::tq_status_t>, waker: &Waker) -> Poll<Option<R>> {
        if let Err(sys::TQ_PENDING) = taken {
            self.queue.shared().wakeup(self.id).register(waker);
            return Poll::Pending;
        }
        Poll::Ready(taken.ok())
    }

    #[inline]
    fn wait<R>(
        &mut self,
        mut attempt: impl FnMut(&mut Self, &Waker) -> Poll<R>,
    ) -> impl Future<Output = R> {
        let mut asking = Asking {
            worker: self,
            pending: false,
        };
        poll_fn(move |context| {
            let asking = &mut asking;
            let poll = attempt(asking.worker, context.waker());
            asking.pending = poll.is_pending();
            poll
        })
    }
}

/// Pauses a worker whose future is dropped while it waits.
struct Asking<'w, 'q, T: Task, E: Borrow<Enqueuer<T>>> {
    worker: &'w mut Worker<'q, T, E>,
    pending: bool,
}

impl<T: Task, E: Borrow<Enqueuer<T>>> Drop for Asking<'_, '_, T, E> {
    #[inline]
    fn drop(&mut self) {
        if self.pending && !self.worker.in_callback() {
            self.worker.pause();
        }
    }
}

/// # Safety
///
/// If `take` returns `TQ_OK`, it has moved a `T` into the slot.
#[inline]
unsafe fn receive<T: Task>(
    take: impl FnOnce(*mut c_void) -> sys::tq_status_t,
) -> Result<T, sys::tq_status_t> {
    let mut room: Room = Room::new();
    match take(room.start()) {
        // SAFETY: promised by the caller.
        sys::TQ_OK => Ok(unsafe { Slot::read(room.start()) }),
        status => Err(status),
    }
}

impl<T: Task, E: Borrow<Enqueuer<T>>> Drop for Worker<'_, T, E> {
    fn drop(&mut self) {
        // It may be in the middle of a push, and then has to be forgotten.
        if self.in_callback() {
            return;
        }
        let shared = self.queue.shared();
        self.enqueuer.borrow().worker.set(ptr::null_mut());
        // Before the id is free, so that the next worker with this id keeps its waker.
        shared.catch(|| shared.wakeup(self.id).clear());
        // SAFETY: the worker is alive, and nothing can reach it any more.
        unsafe { sys::tq_worker_destroy(self.raw.0) };
        shared.workers.fetch_sub(1, Ordering::Relaxed);
    }
}

impl<T: Task, E: Borrow<Enqueuer<T>>> fmt::Debug for Worker<'_, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worker")
            .field("id", &self.id)
            .finish_non_exhaustive()
    }
}
