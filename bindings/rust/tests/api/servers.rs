//! Started queues, lanes and back-pressure.

use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::Duration;

use libtakeaway::{Error, Queue, Threads};

use crate::support::*;

#[test]
fn a_drain_runs_everything_from_lanes_and_submits() {
    let queue = config(2).with_capacity(64).with_spans(true).build();
    queue
        .start_spans(|context, span| context.enqueue(span.flat_map(children)))
        .unwrap();
    thread::scope(|scope| {
        let mut lane = queue.lane().unwrap();
        scope.spawn(move || (0..1000).for_each(|_| lane.push(plain(1)).unwrap()));
        (0..1000).for_each(|_| queue.submit(plain(1)).unwrap());
    });
    queue.drain();
    assert!(queue.has_shut_down());
    assert_eq!(queue.submit(plain(0)).unwrap_err().error, Error::Closed);
    queue.join(FOREVER).unwrap();
    assert_eq!(queue.stats().run, 6000);
}

#[test]
fn a_full_queue_hands_the_task_back() {
    let queue = config(1).with_capacity(4).build();
    assert_mentions(queue.submit_all(&mut vec![plain(0); 5]), "capacity");
    let submit = |number| queue.submit_timeout(plain(number), Duration::ZERO).err();
    let refused = (0..).find_map(submit).unwrap();
    assert_eq!((refused.task, refused.error), (plain(4), Error::Full));
    assert_rejected_by_library(queue.lane_to(1));
}

#[test]
fn a_server_outlives_a_panic() {
    let queue = config(2).build();
    queue
        .start(|_, Item((), fine): Item<(), bool>| {
            if !fine {
                fail("bad request")
            }
        })
        .unwrap();
    assert_mentions(queue.start(|_, _| {}), "started");
    queue.submit(plain(false)).unwrap();
    assert_eq!(queue.wait_idle(FOREVER), panicked("bad request"));
    queue.submit(plain(true)).unwrap();
    assert_eq!(queue.wait_idle(FOREVER), Ok(()));
    assert_eq!(queue.join(Duration::ZERO), Err(Error::TimedOut));
}

#[test]
fn threads_are_named_and_hooked() {
    let log = Arc::new(Log::default());
    let (starts, stops) = (log.clone(), log.clone());
    let threads = Threads::new()
        .with_name("parser")
        .with_stack_size(1 << 20)
        .on_start(move |index| starts.push(format!("start {index} on {}", thread_name())))
        .on_stop(move |index| stops.push(format!("stop {index}")));
    let queue = config(1).with_threads(threads).build();
    queue.start(|_, ()| {}).unwrap();
    drop(queue);
    assert_eq!(log.take(), ["start 0 on parser-0", "stop 0"]);
    assert_eq!(Arc::strong_count(&log), 1);

    let nul = config(1).with_threads(Threads::new().with_name("a\0b"));
    assert_mentions(Queue::<()>::try_new(nul), "NUL");
}

#[test]
fn a_task_may_drop_the_last_reference_to_its_queue() {
    struct Keeps(Arc<Queue<Item<(), Keeps>>>);
    let (alive, freed) = mpsc::channel();
    let released = Arc::new(Barrier::new(2));
    let queue = Arc::new(config(2).build::<Item<(), Keeps>>());
    let gate = released.clone();
    queue
        .start(move |context, Item((), Keeps(queue))| {
            gate.wait();
            drop(Arc::into_inner(queue).unwrap());
            alive
                .send(context.queue().config().num_workers().get())
                .unwrap();
        })
        .unwrap();
    queue.submit(plain(Keeps(queue.clone()))).unwrap();
    drop(queue);
    released.wait();
    // The channel closes when the teardown drops the closure.
    assert_eq!(Vec::from_iter(freed), [2]);
}
