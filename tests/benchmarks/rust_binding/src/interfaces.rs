//! Runs one task body through the interface that a request names.

use bench_workloads::protocol::Request;
use libtakeaway::util::block_on;
use libtakeaway::{Config, Queue, Task, Worker, run_spans_with, run_with};

/// `body` returns a task's children. The result is each worker's state.
pub fn run<T: Task + Send, S: Send, const CHILDREN: usize>(
    request: &Request,
    seeds: impl IntoIterator<Item = T>,
    init: impl Fn() -> S + Sync,
    body: impl Fn(&mut S, T) -> Option<[T; CHILDREN]> + Sync,
) -> Option<Vec<S>> {
    let config = Config::new(request.number("workers"));
    let states = match request.variant {
        "task" => run_with(
            config,
            seeds,
            |_| init(),
            |context, state, task| {
                if let Some(children) = body(state, task) {
                    context.enqueue(children);
                }
            },
        ),
        "spans" => run_spans_with(
            config,
            seeds,
            |_| init(),
            |context, state, span| {
                context.enqueue(span.filter_map(|task| body(state, task)).flatten());
            },
        ),
        "async" => Ok(on_own_threads(config, seeds, async |mut worker| {
            let mut state = init();
            while let Some(task) = worker.next().await {
                if let Some(children) = body(&mut state, task) {
                    worker.enqueue(children);
                }
            }
            state
        })),
        _ => return None,
    };
    Some(states.expect("the run failed"))
}

/// The way of the `takeaway` crate: a one-shot queue, and an async worker on each thread.
fn on_own_threads<T: Task + Send, S: Send>(
    config: Config,
    seeds: impl IntoIterator<Item = T>,
    work: impl AsyncFn(Worker<'_, T>) -> S + Sync,
) -> Vec<S> {
    let queue: Queue<T> = config.with_oneshot(true).build();
    let (queue, work) = (&queue, &work);
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..queue.config().num_workers().get())
            .map(|id| scope.spawn(move || block_on(work(Worker::new(queue, id)))))
            .collect();
        let first = Worker::new(queue, 0);
        first.enqueue(seeds);
        let first = block_on(work(first));
        let others = others.into_iter().map(|other| other.join().unwrap());
        std::iter::once(first).chain(others).collect()
    })
}
