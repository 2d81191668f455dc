//! The `takeaway` crate, at the batch size in the request.

use crate::on_workers;
use bench_workloads::hold;
use bench_workloads::protocol::{Reply, Request, ns_since};
use std::num::NonZeroU32;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Instant;
use takeaway::{Config, Queue, Task, Worker};

struct Depth(u64);

impl Task for Depth {
    type Priority = ();
    fn priority(&self) {}
}

struct LowestFirst(hold::Task);

impl Task for LowestFirst {
    type Priority = NonZeroU32;
    fn priority(&self) -> NonZeroU32 {
        // Keys are below 2^31, so the top bit of the complement is set already.
        NonZeroU32::new(1 << 31).unwrap() | !self.0.key
    }
}

/// A worker's wake-up, and the count of workers that are running or woken.
struct Alarm {
    rung: AtomicBool,
    awake: Arc<AtomicUsize>,
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        // Counted first, since the worker may run and uncount itself at once.
        self.awake.fetch_add(1, SeqCst);
        if self.rung.swap(true, SeqCst) {
            self.awake.fetch_sub(1, SeqCst);
        }
    }
}

/// Polls without ever sleeping, and calls `finish` once no worker is awake. In
/// the crate's own one-shot mode, a few runs in a hundred never end.
fn spin_on<F: Future>(future: F, awake: Arc<AtomicUsize>, finish: impl Fn()) -> F::Output {
    let mut future = pin!(future);
    let rung = AtomicBool::new(false);
    let alarm = Arc::new(Alarm { rung, awake });
    let waker = Waker::from(alarm.clone());
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        if alarm.awake.fetch_sub(1, SeqCst) == 1 {
            finish();
        }
        while !alarm.rung.swap(false, SeqCst) {
            std::hint::spin_loop();
        }
    }
}

/// Runs a queue until it is dry. `work` gets each worker, the first one seeded.
fn run<T: Task, R: Send>(
    request: &Request,
    seed: impl Fn(&Worker<T>) + Sync,
    work: impl AsyncFn(Worker<T>) -> R + Sync,
) -> Vec<R>
where
    Queue<T>: Sync,
{
    let queue = Config::new(request.number("workers"))
        .with_batch_size(request.number("batch"))
        .build();
    let awake = Arc::new(AtomicUsize::new(request.number("workers")));
    on_workers(0..request.number("workers"), |index| {
        let worker = Worker::new(&queue, index);
        if index == 0 {
            seed(&worker);
        }
        spin_on(work(worker), awake.clone(), || queue.shutdown())
    })
}

pub fn tree(request: &Request) -> Reply {
    let start = Instant::now();
    let counts = run(
        request,
        |worker| worker.enqueue_one(Depth(request.number("depth"))),
        async |mut worker| {
            let mut tasks = 0;
            while let Some(Depth(depth)) = worker.next().await {
                tasks += 1;
                if depth > 0 {
                    worker.enqueue([Depth(depth - 1), Depth(depth - 1)]);
                }
            }
            tasks
        },
    );
    vec![("ns", ns_since(start)), ("tasks", counts.iter().sum())]
}

pub fn hold<const LOGGED: bool>(request: &Request) -> Reply {
    let start = Instant::now();
    let bodies = run(
        request,
        |worker| worker.enqueue(hold::seeds(request).map(LowestFirst)),
        async |mut worker| {
            let mut body = hold::Body::<LOGGED>::new(request, start);
            while let Some(LowestFirst(task)) = worker.next().await {
                if let Some(child) = body.run(task) {
                    worker.enqueue_one(LowestFirst(child));
                }
            }
            body
        },
    );
    hold::reply(request, &bodies)
}
