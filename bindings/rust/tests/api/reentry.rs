//! Safe code that the library calls cannot corrupt it by calling back.

use std::cmp::Ordering;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::task::{Poll, Wake, Waker};

use libtakeaway::{Enqueuer, Queue, Task, TaskPriority, Worker, run};

use crate::support::*;

/// Compares by calling its function.
#[derive(Clone, Copy, Debug)]
struct Calls(fn() -> Option<Ordering>);

impl PartialEq for Calls {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl PartialOrd for Calls {
    fn partial_cmp(&self, _: &Self) -> Option<Ordering> {
        self.0()
    }
}

impl TaskPriority for Calls {}

#[test]
fn a_panicking_comparison_loses_no_task() {
    let ran = Counter::default();
    let tasks = [Item(
        Calls(|| std::panic::resume_unwind(Box::new("comparison"))),
        (),
    ); 20];
    assert_eq!(
        run(config(2), tasks, |_, _| ran.add()),
        panicked("comparison")
    );
    assert_eq!(ran.get(), 20);
}

#[test]
fn a_comparison_cannot_use_its_queue() {
    static QUEUE: LazyLock<Queue<Item<Calls>>> = LazyLock::new(|| config(1).build());
    let submits = Calls(|| QUEUE.submit(Item(Calls(|| None), ())).ok().and(None));
    QUEUE.submit_all(&mut vec![Item(submits, ()); 3]).unwrap();
    assert_mentions(QUEUE.run(|_, _| {}), "re-entered");
    assert_eq!(QUEUE.stats().run, 3);
}

#[test]
fn a_waker_cannot_use_its_queue() {
    struct Submits(Arc<Queue<()>>);
    impl Wake for Submits {
        fn wake(self: Arc<Self>) {
            self.0.submit(()).unwrap();
        }
    }
    let queue = Arc::new(config(1).with_oneshot(true).build());
    let mut worker = Worker::new(&queue, 0);
    let mut lane = queue.lane().unwrap();
    let waker = Waker::from(Arc::new(Submits(queue.clone())));
    assert_eq!(worker.poll(&waker), Poll::Pending);
    lane.push(()).unwrap();
    drop(lane);
    assert_eq!(
        (worker.next_blocking(), worker.next_blocking()),
        (Some(()), None)
    );
    assert_mentions(queue.join(FOREVER), "re-entered");
}

#[test]
fn a_destructor_may_push_on_the_worker_that_is_dropping_it() {
    struct Retry(u32, Option<Rc<Enqueuer<Retry>>>);
    impl Task for Retry {
        type Priority = u32;

        fn priority(&self) -> u32 {
            self.0
        }
    }
    impl Drop for Retry {
        fn drop(&mut self) {
            if let Some(enqueuer) = &self.1 {
                enqueuer.add(Retry(self.0 + 1000, None));
            }
        }
    }
    let queue = config(1).with_oneshot(true).build();
    let mut worker = Worker::new(&queue, 0);
    worker.enqueue((0..500).map(|key| Retry(key, Some(worker.enqueuer().clone()))));
    queue.set_cutoff(999).unwrap();
    let mut keys = Vec::from_iter(std::iter::from_fn(|| worker.next_blocking()).map(|task| task.0));
    keys.sort();
    assert!(keys.into_iter().eq(1000..1500));
}
