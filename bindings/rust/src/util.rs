//! Enough of an async runtime to drive a [`Worker`](crate::Worker) or await a [`Job`](crate::Job).

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// A short job ends sooner than a thread falls asleep and wakes again.
const SPIN: Duration = Duration::from_micros(10);

/// Runs a future to its end on this thread, which sleeps while the future is pending.
pub fn block_on<F: Future>(future: F) -> F::Output {
    let sleeper = Arc::new(Sleeper {
        thread: thread::current(),
        woken: AtomicBool::new(false),
    });
    let waker = Waker::from(Arc::clone(&sleeper));
    let mut future = pin!(future);
    // Inside a job, Tokio's budget would run out and never be refilled.
    block_in_place(|| {
        loop {
            if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return output;
            }
            sleeper.wait();
        }
    })
}

/// Calls `body`, which may use Tokio's `blocking_*` calls and `block_on`, inside a job or a Tokio
/// task that a job started. Anywhere else, or without the `tokio` feature, it just calls `body`.
///
/// `tokio::task::block_in_place` works too, but leaves a job without a cooperative budget until the
/// job next yields.
pub fn block_in_place<R>(body: impl FnOnce() -> R) -> R {
    crate::executor::block_in_place(body)
}

struct Sleeper {
    thread: Thread,
    /// The future may itself park the thread and use up the token, so this holds the wake-up. The
    /// release in `wake_by_ref` pairs with the acquire in `wait`.
    woken: AtomicBool,
}

impl Sleeper {
    fn wait(&self) {
        let start = Instant::now();
        while !self.woken.load(Ordering::Relaxed) && start.elapsed() < SPIN {
            std::hint::spin_loop();
        }
        while !self.woken.swap(false, Ordering::Acquire) {
            thread::park();
        }
    }
}

impl Wake for Sleeper {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.woken.store(true, Ordering::Release);
        self.thread.unpark();
    }
}

/// Lets other jobs run. A job that has been cancelled ends here.
pub async fn yield_now() {
    let mut yielded = false;
    poll_fn(|context| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
