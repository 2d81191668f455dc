//! crossbeam-deque: LIFO deques for `tree`, the `Injector` for `inject`.

use crate::on_workers;
use bench_workloads::protocol::{Reply, Request, ns_since};
use crossbeam_deque::{Injector, Steal, Stealer, Worker};
use crossbeam_utils::Backoff;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

/// Steals into `own`, or returns false once no worker has a task. Only a worker
/// counted in `busy` holds tasks, so ending costs nothing per task.
#[cold]
fn refill(own: &Worker<u64>, stealers: &[Stealer<u64>], busy: &AtomicUsize) -> bool {
    let backoff = Backoff::new();
    busy.fetch_sub(1, SeqCst);
    while busy.load(SeqCst) != 0 {
        for stealer in stealers.iter().filter(|stealer| !stealer.is_empty()) {
            busy.fetch_add(1, SeqCst);
            if let Steal::Success(task) = stealer.steal() {
                own.push(task);
                return true;
            }
            busy.fetch_sub(1, SeqCst);
        }
        backoff.snooze();
    }
    false
}

pub fn tree(request: &Request) -> Reply {
    let start = Instant::now();
    let workers = request.number("workers");
    let deques: Vec<_> = (0..workers).map(|_| Worker::new_lifo()).collect();
    let stealers: Vec<_> = deques.iter().map(Worker::stealer).collect();
    let busy = AtomicUsize::new(workers);
    deques[0].push(request.number("depth"));
    let counts = on_workers(deques, |own| {
        let mut tasks = 0;
        loop {
            while let Some(depth) = own.pop() {
                tasks += 1;
                if depth > 0 {
                    own.push(depth - 1);
                    own.push(depth - 1);
                }
            }
            if !refill(&own, &stealers, &busy) {
                return tasks;
            }
        }
    });
    vec![("ns", ns_since(start)), ("tasks", counts.iter().sum())]
}

/// The consumer takes up to `batch` tasks at a time, and never sleeps.
pub fn inject(request: &Request) -> Reply {
    let count: u64 = request.number("count");
    let batch: usize = request.number("batch");
    let start = Instant::now();
    let injector = Injector::new();
    let consume = || {
        let own = Worker::new_fifo();
        let take = || match batch {
            1 => injector.steal().success(),
            _ => own.pop().or_else(|| {
                injector
                    .steal_batch_with_limit_and_pop(&own, batch)
                    .success()
            }),
        };
        let mut sum = 0;
        for _ in 0..count {
            let backoff = Backoff::new();
            sum += loop {
                match take() {
                    Some(task) => break task,
                    None => backoff.snooze(),
                }
            };
        }
        sum
    };
    let sum = std::thread::scope(|scope| {
        let consumer = scope.spawn(consume);
        (0..count).for_each(|task| injector.push(task));
        consumer.join().unwrap()
    });
    vec![("ns", ns_since(start)), ("sum", sum)]
}
