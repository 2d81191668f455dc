//! Waking, and the cancel safety of `next`.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use libtakeaway::Worker;
use tokio::task::{JoinSet, yield_now};

use crate::support::*;

#[test]
fn a_push_through_its_enqueuer_wakes_a_pending_worker() {
    let queue = config(1).build();
    let mut worker = Worker::new(&queue, 0);
    let enqueuer = worker.enqueuer().clone();
    let (wakes, waker) = counting_waker();
    let mut context = Context::from_waker(&waker);
    let mut next = pin!(worker.next());
    assert_eq!(next.as_mut().poll(&mut context), Poll::Pending);
    let before = wakes.get();
    enqueuer.add(plain(7));
    assert!(wakes.get() > before);
    assert_eq!(next.poll(&mut context), Poll::Ready(Some(plain(7))));
}

#[test]
fn the_latest_waker_is_woken_and_none_is_kept() {
    let queue = config(1).build();
    let mut worker = Worker::new(&queue, 0);
    let ((old, old_waker), (new, new_waker)) = (counting_waker(), counting_waker());
    assert_eq!(worker.poll(&old_waker), Poll::Pending);
    assert_eq!(worker.poll(&new_waker), Poll::Pending);
    queue.submit(()).unwrap();
    assert_eq!((old.get(), new.get()), (0, 1));
    assert_eq!(worker.poll(&old_waker), Poll::Ready(Some(())));
    assert_eq!(worker.poll(&old_waker), Poll::Pending);
    drop((worker, old_waker));
    assert_eq!(Arc::strong_count(&old), 1);
}

#[test]
fn a_future_dropped_as_it_is_woken_leaves_the_task_to_another_worker() {
    let queue = config(2).build();
    let (mut first, mut second) = (Worker::new(&queue, 0), Worker::new(&queue, 1));
    let (wakes, waker) = counting_waker();
    {
        let mut context = Context::from_waker(std::task::Waker::noop());
        let mut next = pin!(first.next());
        assert_eq!(next.as_mut().poll(&mut context), Poll::Pending);
        assert_eq!(second.poll(&waker), Poll::Pending);
        queue.lane_to(0).unwrap().push(()).unwrap();
    }
    assert!(wakes.get() > 0);
    assert_eq!(second.poll(&waker), Poll::Ready(Some(())));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn select_loses_no_task() {
    const TASKS: u64 = 20_000;
    let queue = Arc::new(config(4).build::<Item<u64>>());
    let mut workers = JoinSet::new();
    for id in 0..4 {
        let queue = queue.clone();
        workers.spawn(async move {
            let mut worker = queue.send_worker(id).unwrap();
            let (mut sum, mut interrupted) = (0, 0);
            loop {
                tokio::select! {
                    task = worker.next() => match task {
                        Some(task) => sum += task.0,
                        None => return (sum, interrupted),
                    },
                    () = yield_now() => interrupted += 1,
                }
            }
        });
    }
    for key in 1..=TASKS {
        queue.submit(Item(key, ())).unwrap();
        if key % 1000 == 0 {
            while queue.stats().run < key {
                yield_now().await;
            }
        }
    }
    queue.drain();
    let (sums, interruptions): (Vec<u64>, Vec<u64>) = workers.join_all().await.into_iter().unzip();
    assert_eq!(sums.iter().sum::<u64>(), TASKS * (TASKS + 1) / 2);
    assert!(interruptions.iter().sum::<u64>() > 0);
}

#[tokio::test]
async fn one_thread_drives_several_workers() {
    let queue = config(2).with_oneshot(true).build();
    let (mut first, mut second) = (Worker::new(&queue, 0), Worker::new(&queue, 1));
    first.enqueue_one(plain(8));
    async fn work(worker: &mut Worker<'_, Item<(), u32>>) -> u32 {
        let mut count = 0;
        while let Some(task) = worker.next().await {
            worker.enqueue(children(task));
            count += 1;
            yield_now().await;
        }
        count
    }
    let (first, second) = tokio::join!(work(&mut first), work(&mut second));
    assert_eq!(first + second, 511);
    assert!(first > 0 && second > 0);
}
