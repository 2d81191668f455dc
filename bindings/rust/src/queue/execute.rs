//! Executing tasks with a closure, on the library's threads.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::context::WORKER_ID;
use super::create::create;
use super::slot::Slot;
use crate::error::check;
use crate::util::block_in_place;
use crate::{Config, Context, Error, Queue, Span, Stats, Task, sys};

/// Enough to hide the call, and few enough to stay in the cache.
const SEEDS_PER_CALL: usize = 1024;

/// Runs `seeds` and all their descendants through `execute`, on this thread and the library's.
///
/// The threads end before this returns, so tasks and the closure may both borrow. The capacity in
/// `config` does not apply. See [`Queue::run`] for the errors.
pub fn run<T, F>(
    config: Config,
    seeds: impl IntoIterator<Item = T>,
    execute: F,
) -> Result<Stats, Error>
where
    T: Task + Send,
    F: Fn(&Context<T>, T) + Sync,
{
    let callback = Execute::Tasks(execute_task::<T, F>);
    // SAFETY: the callback is for `F`.
    unsafe { run_once(config.with_spans(false), seeds, callback, &execute) }
}

/// As [`run`], with many tasks in each call once they prove quick.
pub fn run_spans<T, F>(
    config: Config,
    seeds: impl IntoIterator<Item = T>,
    execute: F,
) -> Result<Stats, Error>
where
    T: Task + Send,
    F: Fn(&Context<T>, Span<'_, T>) + Sync,
{
    let callback = Execute::Spans(execute_span::<T, F>);
    // SAFETY: the callback is for `F`.
    unsafe { run_once(config.with_spans(true), seeds, callback, &execute) }
}

/// # Safety
///
/// `callback` was instantiated for `T` and `F`.
unsafe fn run_once<T: Task + Send, F: Sync>(
    config: Config,
    seeds: impl IntoIterator<Item = T>,
    callback: Execute,
    execute: &F,
) -> Result<Stats, Error> {
    let queue = Queue::from_shared(create::<T>(config.with_capacity(0), callback)?);
    let (mut seeds, mut chunk) = (seeds.into_iter().fuse(), Vec::new());
    loop {
        chunk.extend(seeds.by_ref().take(SEEDS_PER_CALL));
        if chunk.is_empty() {
            break;
        }
        queue.submit_all(&mut chunk)?;
    }
    // The handler is never cleared, so a task cannot install one of another type.
    queue.install(execute)?;
    // SAFETY: the handler outlives the queue, which is dropped here whatever happens.
    unsafe { queue.run_installed() }?;
    Ok(queue.stats())
}

/// The closures of a queue that outlives them.
type TaskHandler<'a, T> = Box<dyn Fn(&Context<T>, T) + Send + Sync + 'a>;
type SpanHandler<'a, T> = Box<dyn Fn(&Context<T>, Span<'_, T>) + Send + Sync + 'a>;

/// Tasks must borrow nothing here, since the threads outlive the call and a queue can be forgotten:
///
/// ```compile_fail,E0597
/// struct Word<'a>(&'a str);
/// # impl libtakeaway::Task for Word<'_> { type Priority = (); fn priority(&self) {} }
/// let text = String::from("borrowed");
/// let queue = libtakeaway::Config::default().build();
/// queue.submit(Word(&text)).unwrap();
/// queue.run(|_, _| {}).unwrap();
/// ```
impl<T: Task + Send + 'static> Queue<T> {
    /// Runs the submitted tasks and their descendants through `execute`, with this thread as worker
    /// 0. Unless the queue is one-shot, submit more and run again: the threads are kept.
    ///
    /// # Errors
    ///
    /// - [`Error::Panicked`] if a task panicked. The other tasks still ran.
    /// - [`Error::Cancelled`] or [`Error::CancelledWith`] after a cancellation or a shutdown.
    /// - [`Error::Closed`] if the queue had closed before.
    /// - [`Error::Invalid`] if it is being driven already, or was configured with spans.
    pub fn run(&self, execute: impl Fn(&Context<T>, T) + Sync) -> Result<(), Error> {
        self.expect_spans(false)?;
        // SAFETY: this is the handler of a queue without spans.
        unsafe { self.run_with::<TaskHandler<T>>(&(Box::new(&execute) as _)) }
    }

    /// As [`run`](Self::run), for a queue configured [with spans](Config::with_spans).
    pub fn run_spans(
        &self,
        execute: impl Fn(&Context<T>, Span<'_, T>) + Sync,
    ) -> Result<(), Error> {
        self.expect_spans(true)?;
        // SAFETY: this is the handler of a queue with spans.
        unsafe { self.run_with::<SpanHandler<T>>(&(Box::new(&execute) as _)) }
    }

    /// Starts every worker on a library thread and returns. They run tasks through `execute` until
    /// the queue closes. A task that panics is reported by [`wait_idle`](Self::wait_idle) or
    /// [`join`](Self::join).
    pub fn start(
        &self,
        execute: impl Fn(&Context<T>, T) + Send + Sync + 'static,
    ) -> Result<(), Error> {
        self.expect_spans(false)?;
        // SAFETY: this is the handler of a queue without spans.
        unsafe { self.start_with::<TaskHandler<T>>(Box::new(execute)) }
    }

    /// As [`start`](Self::start), for a queue configured [with spans](Config::with_spans).
    pub fn start_spans(
        &self,
        execute: impl Fn(&Context<T>, Span<'_, T>) + Send + Sync + 'static,
    ) -> Result<(), Error> {
        self.expect_spans(true)?;
        // SAFETY: this is the handler of a queue with spans.
        unsafe { self.start_with::<SpanHandler<T>>(Box::new(execute)) }
    }

    fn expect_spans(&self, spans: bool) -> Result<(), Error> {
        if self.config().spans == spans {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "this call needs Config::with_spans({spans})"
        )))
    }

    /// # Safety
    ///
    /// `F` is the handler type that [`Execute::of_any_closure`] chose.
    unsafe fn run_with<F: Sync>(&self, handler: &F) -> Result<(), Error> {
        self.install(handler)?;
        // SAFETY: the handler outlives the run, and the tasks borrow nothing.
        let result = unsafe { self.run_installed() };
        self.uninstall();
        result
    }

    /// # Safety
    ///
    /// As for `run_with`.
    unsafe fn start_with<F: Send + Sync + 'static>(&self, handler: F) -> Result<(), Error> {
        let handler = Arc::new(handler);
        self.install(&*handler)?;
        // SAFETY: the queue keeps the handler until its threads have ended.
        let result = check(unsafe { sys::tq_queue_start(self.raw()) });
        match result {
            Ok(()) => _ = self.shared().server.set(handler),
            Err(_) => self.uninstall(),
        }
        result
    }
}

impl<T: Task> Queue<T> {
    /// Claims the right to drive the queue. Once this succeeds `raw` cannot panic on this thread.
    fn install<F>(&self, handler: &F) -> Result<(), Error> {
        self.raw();
        let handler = ptr::from_ref(handler).cast_mut().cast();
        // The acquire pairs with the release in `uninstall`.
        let installed = &self.shared().handler;
        installed
            .compare_exchange(
                ptr::null_mut(),
                handler,
                Ordering::Acquire,
                Ordering::Relaxed,
            )
            .map(drop)
            .map_err(|_| {
                Error::Invalid("the queue is already running, or has been started".to_owned())
            })
    }

    fn uninstall(&self) {
        self.shared()
            .handler
            .store(ptr::null_mut(), Ordering::Release);
    }

    /// # Safety
    ///
    /// The installed handler fits the queue's callback, and the tasks may go to other threads.
    unsafe fn run_installed(&self) -> Result<(), Error> {
        let (raw, outer) = (self.raw(), WORKER_ID.replace(0));
        // Inside a job, worker 0 leaves Tokio's async context, which the other workers are not in.
        // SAFETY: promised by the caller.
        let status = block_in_place(|| unsafe { sys::tq_queue_run(raw) });
        WORKER_ID.set(outer);
        self.shared().report(check(status))
    }
}

/// A queue's execute callback.
pub(super) enum Execute {
    Tasks(unsafe extern "C" fn(*mut sys::tq_worker_t, *mut c_void, *mut c_void)),
    Spans(unsafe extern "C" fn(*mut sys::tq_worker_t, *mut c_void, usize, *mut c_void)),
}

impl Execute {
    /// For a queue whose closure is not known yet.
    pub(super) fn of_any_closure<T: Task>(spans: bool) -> Self {
        if spans {
            Self::Spans(execute_span::<T, SpanHandler<T>>)
        } else {
            Self::Tasks(execute_task::<T, TaskHandler<T>>)
        }
    }
}

unsafe extern "C" fn execute_task<T: Task, F: Fn(&Context<T>, T)>(
    worker: *mut sys::tq_worker_t,
    task: *mut c_void,
    user: *mut c_void,
) {
    // SAFETY: the library hands the task over, and executes only while an `F` is installed.
    unsafe { call::<T, F, _>(&Context::new(worker, user), Slot::read(task)) };
}

unsafe extern "C" fn execute_span<T: Task, F: Fn(&Context<T>, Span<'_, T>)>(
    worker: *mut sys::tq_worker_t,
    tasks: *mut c_void,
    count: usize,
    user: *mut c_void,
) {
    // SAFETY: as in `execute_task`.
    unsafe { call::<T, F, _>(&Context::new(worker, user), Span::new(tasks, count)) };
}

/// # Safety
///
/// The installed handler is an `F`.
#[inline]
unsafe fn call<T: Task, F: Fn(&Context<T>, A), A>(context: &Context<T>, work: A) {
    let shared = context.queue().shared();
    // SAFETY: promised by the caller.
    let handler = unsafe { &*shared.handler.load(Ordering::Relaxed).cast::<F>() };
    shared.catch(|| handler(context, work));
}
