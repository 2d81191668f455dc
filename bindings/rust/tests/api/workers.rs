//! Workers on the caller's threads.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use libtakeaway::util::block_on;
use libtakeaway::{Config, Error, Queue, Worker};

use crate::support::*;

type Tree = Item<(), u32>;

/// Runs a tree of depth 12 with `work` on each worker's thread, and checks the count.
fn assert_runs_tree(work: fn(&mut Worker<'_, Tree>) -> usize) {
    for workers in WORKER_COUNTS {
        let queue = config(workers).with_oneshot(true).build();
        queue.submit(plain(12)).unwrap();
        let queue = &queue;
        let total: usize = thread::scope(|scope| {
            let spawn = |id| scope.spawn(move || work(&mut Worker::new(queue, id)));
            let threads = Vec::from_iter((0..workers).map(spawn));
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap())
                .sum()
        });
        assert_eq!(total, (1 << 13) - 1);
        assert!(queue.has_shut_down());
    }
}

#[test]
fn async_workers_run_each_task_once() {
    assert_runs_tree(|worker| {
        block_on(async {
            let mut count = 0;
            while let Some(task) = worker.next().await {
                count += 1;
                worker.enqueue(children(task));
            }
            count
        })
    });
}

#[test]
fn blocking_workers_run_each_task_once() {
    assert_runs_tree(|worker| {
        let enqueuer = worker.enqueuer().clone();
        let tasks = std::iter::from_fn(|| worker.next_blocking());
        tasks.map(|task| enqueuer.extend(children(task))).count()
    });
}

#[test]
fn span_workers_run_each_task_once() {
    assert_runs_tree(|worker| {
        let (mut count, mut span) = (0, Vec::new());
        while block_on(worker.next_span(&mut span, 64)) != 0 {
            count += span.len();
            worker.enqueue(span.drain(..).flat_map(children));
        }
        count
    });
}

#[test]
fn a_child_runs_while_its_parent_blocks() {
    let queue = config(2).with_oneshot(true).build();
    let met = Barrier::new(2);
    let work = |id| {
        let mut worker = Worker::new(&queue, id);
        while let Some(Item((), parent)) = block_on(worker.next()) {
            if parent {
                worker.enqueue_one(plain(false));
            }
            met.wait();
        }
    };
    queue.submit(plain(true)).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| work(1));
        work(0);
    });
    assert_eq!(queue.stats().run, 2);
}

#[test]
fn shutdown_ends_a_waiting_worker() {
    let queue = config(1).build::<()>();
    let mut worker = Worker::new(&queue, 0);
    assert_eq!(worker.next_timeout(Duration::ZERO), Err(Error::TimedOut));
    assert!(!queue.has_shut_down());
    thread::scope(|scope| {
        scope.spawn(|| queue.shutdown());
        assert_eq!(block_on(worker.next()), None);
    });
    assert!(queue.has_shut_down());
    assert_eq!(worker.next_timeout(FOREVER), Err(Error::Closed));
}

#[test]
fn an_id_belongs_to_one_worker_at_a_time() {
    let queue = config(2).build::<()>();
    let worker = Worker::new(&queue, 1);
    assert_eq!((worker.id(), worker.queue().config()), (1, &config(2)));
    for id in [1, 2, 1 << 32, usize::MAX] {
        assert_rejected_by_library(queue.worker(id));
    }
    assert_rejected_by_library(queue.run(|_, ()| {}));
    worker.enqueue_one(());
    drop(worker);
    assert_eq!(Worker::new(&queue, 1).next_blocking(), Some(()));
}

#[test]
fn a_setting_out_of_range_is_named() {
    assert_mentions(Queue::<()>::try_new(config(5000)), "workers");
    assert_mentions(Queue::<()>::try_new(config(1 << 32)), "workers");
    let huge = config(1).with_batch_size(100_000.try_into().unwrap());
    assert_mentions(Queue::<()>::try_new(huge), "batch_size");
}

#[test]
fn a_config_can_be_a_constant() {
    use std::num::NonZeroUsize;
    const ONE: NonZeroUsize = NonZeroUsize::MIN;
    const CONFIG: Config = Config::new(ONE).with_batch_size(ONE).with_oneshot(true);
    let queue = CONFIG.build::<std::convert::Infallible>();
    assert!(queue.config().oneshot());
    assert_eq!(queue.config().batch_size(), ONE);
    assert_eq!(Worker::new(&queue, 0).next_blocking(), None);
}
