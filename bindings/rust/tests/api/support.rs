//! Tasks and helpers that several tests share.

use std::assert_matches;
use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Wake, Waker};
use std::time::Duration;

use libtakeaway::{Config, DedicatedExecutor, Error, Task, TaskPriority, Worker};

pub const FOREVER: Duration = Duration::MAX;
pub const WORKER_COUNTS: [usize; 5] = [1, 2, 4, 8, 64];

pub fn config(workers: usize) -> Config {
    Config::new(workers.try_into().unwrap())
}

/// Any value as a task, with any priority.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item<P, V = ()>(pub P, pub V);

impl<P: TaskPriority, V> Task for Item<P, V> {
    type Priority = P;

    fn priority(&self) -> P {
        self.0
    }
}

pub fn plain<V>(value: V) -> Item<(), V> {
    Item((), value)
}

/// The two children of a task in a binary tree, or none.
pub fn children(Item((), depth): Item<(), u32>) -> impl Iterator<Item = Item<(), u32>> {
    depth
        .checked_sub(1)
        .into_iter()
        .flat_map(|depth| [plain(depth); 2])
}

/// The order in which a lone worker hands out these tasks.
pub fn order_of<T: Task>(config: Config, tasks: impl IntoIterator<Item = T>) -> Vec<T> {
    let queue = config.with_oneshot(true).build();
    let mut worker = Worker::new(&queue, 0);
    worker.enqueue(tasks);
    std::iter::from_fn(|| worker.next_blocking()).collect()
}

#[derive(Debug, Default)]
pub struct Counter(AtomicUsize);

impl Counter {
    pub const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    pub fn add(&self) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }

    pub fn get(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}

impl Wake for Counter {
    fn wake(self: Arc<Self>) {
        self.add();
    }
}

pub fn counting_waker() -> (Arc<Counter>, Waker) {
    let wakes = Arc::<Counter>::default();
    (wakes.clone(), wakes.into())
}

#[derive(Debug, Default)]
pub struct Log<V>(Mutex<Vec<V>>);

impl<V> Log<V> {
    pub fn push(&self, value: V) {
        self.0.lock().unwrap().push(value);
    }

    pub fn take(&self) -> Vec<V> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// Keeps one thread busy until the result is dropped.
pub fn occupy(executor: &DedicatedExecutor) -> mpsc::SyncSender<()> {
    let (release, gate) = mpsc::sync_channel(0);
    executor.spawn(async move { gate.iter().count() }).detach();
    release.send(()).unwrap();
    release
}

pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// Panics without printing, which the test harness cannot hide on the library's threads.
pub fn fail(payload: impl std::any::Any + Send) {
    std::panic::resume_unwind(Box::new(payload));
}

pub fn panicked<R>(message: &str) -> Result<R, Error> {
    Err(Error::Panicked(message.to_owned()))
}

#[track_caller]
pub fn assert_mentions<R: std::fmt::Debug>(result: Result<R, Error>, text: &str) {
    let message = result.unwrap_err().to_string();
    assert!(
        message.contains(text),
        "{message:?} does not mention {text:?}"
    );
}

/// Checks for `Error::Invalid` with the library's explanation of this thread's last failed call.
#[track_caller]
pub fn assert_rejected_by_library<R: std::fmt::Debug>(result: Result<R, Error>) {
    // SAFETY: the message is never null, and is valid until this thread's next call.
    let message = unsafe { CStr::from_ptr(libtakeaway_sys::tq_get_last_error()) };
    let message = message.to_str().unwrap().to_owned();
    assert_ne!(message, "");
    assert_eq!(result.unwrap_err(), Error::Invalid(message));
}

/// The name that the kernel has for this thread.
pub fn thread_name() -> String {
    let name = std::fs::read_to_string("/proc/thread-self/comm").unwrap();
    name.trim_end().to_owned()
}

/// The nice value of this thread.
pub fn get_nice() -> i32 {
    let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
    let mut fields = stat.rsplit_once(") ").unwrap().1.split(' ');
    fields.nth(16).unwrap().parse().unwrap()
}

/// Records `work`, and returns the trace.
pub fn trace_of(timeline: libtakeaway::Timeline<'_>, file: &str, work: impl FnOnce()) -> String {
    let path = format!(
        "{}/{}-{file}",
        env!("CARGO_TARGET_TMPDIR"),
        std::process::id()
    );
    assert_rejected_by_library(timeline.write(&path));
    assert_mentions(timeline.start(usize::MAX), "events");
    timeline.start(0).unwrap();
    work();
    timeline.stop();
    assert_matches!(
        timeline.write(format!("{path}/no/directory")),
        Err(Error::System(message)) if message.contains("directory")
    );
    assert_mentions(timeline.write("a\0b"), "NUL");
    timeline.write(&path).unwrap();
    let trace = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    trace
}
