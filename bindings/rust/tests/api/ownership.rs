//! Every kind of task arrives intact, and is handed out or dropped once.

use std::assert_matches;
use std::fmt::Debug;
use std::mem::forget;
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
use std::rc::Rc;
use std::sync::Arc;

use libtakeaway::{Error, Task, Worker, run, run_spans};

use crate::support::*;

/// Sends copies of a task through every way in and every way out.
fn assert_travels<T: Task + Clone + PartialEq + Debug + Send + Sync>(task: T) {
    const COUNT: usize = 300;
    let copies = || vec![task.clone(); COUNT];

    let queue = config(1).with_oneshot(true).build();
    let mut worker = Worker::new(&queue, 0);
    worker.enqueue_one(task.clone());
    worker.enqueue(copies());
    worker.append(&mut copies());
    queue.submit(task.clone()).unwrap();
    queue.submit_all(&mut copies()).unwrap();
    queue.lane().unwrap().push_all(&mut copies()).unwrap();
    let mut taken = vec![worker.next_blocking().unwrap()];
    while worker.next_span_blocking(&mut taken, usize::MAX) != 0 {}
    assert_eq!(taken, vec![task.clone(); 4 * COUNT + 2]);

    assert_eq!(queue.submit(task.clone()).unwrap_err().task, task);
    let mut refused = copies();
    assert_eq!(queue.submit_all(&mut refused), Err(Error::Closed));
    assert_eq!(refused, copies());

    let stats = run(config(2), copies(), |_, taken| assert_eq!(taken, task));
    assert_eq!(stats.unwrap().run, COUNT as u64);
    let stats = run_spans(config(2), copies(), |_, span| {
        assert!(
            span.iter()
                .all(|seen| *seen == task && std::ptr::from_ref(seen).is_aligned())
        );
    });
    assert_eq!(stats.unwrap().run, COUNT as u64);
}

#[test]
fn tasks_of_any_size_and_alignment_arrive_intact() {
    #[derive(Clone, Debug, PartialEq)]
    #[repr(align(4096))]
    struct Page<V>(V);

    assert_travels(());
    assert_travels(Item(1.5, ()));
    assert_travels(plain(7u8));
    assert_travels(plain(u64::MAX));
    assert_travels(Item(3u8, [1u8; 37]));
    assert_travels(Item((1, 2), u128::MAX));
    assert_travels(plain([1u8; 256]));
    assert_travels(Item(1u32, [2u8; 252]));
    assert_travels(Item(1u64, [3u8; 5000]));
    assert_travels(Item(1u32, Page(9)));
    assert_travels(plain(Page(())));
}

#[test]
fn owning_tasks_are_neither_leaked_nor_dropped_twice() {
    let owned = Arc::new(5);
    assert_travels(plain(owned.clone()));
    assert_travels(Item(1u32, owned.clone()));
    assert_travels(Item("compared", (owned.clone(), [0u64; 100])));
    assert_eq!(Arc::strong_count(&owned), 1);
}

#[test]
fn tasks_may_borrow_mutably() {
    let mut numbers = vec![0; 10_000];
    run(
        config(4),
        [plain(&mut numbers[..])],
        |context, Item((), part)| match part {
            [number] => *number += 1,
            _ => {
                let (left, right) = part.split_at_mut(part.len() / 2);
                context.enqueue([plain(left), plain(right)]);
            }
        },
    )
    .unwrap();
    assert_eq!(numbers, vec![1; 10_000]);
}

#[test]
fn a_dropped_queue_drops_what_is_left() {
    let owned = Rc::new(());
    let queue = config(2).build();
    queue.submit(Item(0u32, owned.clone())).unwrap();
    Worker::new(&queue, 0).enqueue((1..1000).map(|key| Item(key, owned.clone())));
    assert_eq!(Rc::strong_count(&owned), 1001);
    drop(queue);
    assert_eq!(Rc::strong_count(&owned), 1);
}

#[test]
fn empty_tasks_are_dropped_too() {
    static DROPS: Counter = Counter::new();
    let queue = config(1).build();
    Worker::new(&queue, 0).enqueue((0..100).map(|_| plain(OnDrop(|| DROPS.add()))));
    assert_eq!(DROPS.get(), 0);
    drop(queue);
    assert_eq!(DROPS.get(), 100);
}

#[test]
fn a_panicking_task_is_reported_and_the_others_run() {
    let ran = Counter::default();
    let result = run(config(4), (0..1000).map(plain), |_, Item((), number)| {
        if number == 500 {
            fail(format!("task {number}"));
        }
        ran.add();
    });
    assert_eq!(result, panicked("task 500"));
    assert_eq!(ran.get(), 999);
}

#[test]
fn a_panic_payload_may_panic_when_dropped() {
    let result = run(config(1), [()], |_, ()| {
        panic_any(OnDrop(|| panic!("again")))
    });
    assert_matches!(result, Err(Error::Panicked(_)));
}

#[test]
fn a_panicking_destructor_costs_no_other_task() {
    let drops = Counter::default();
    let task = |number| {
        let drops = &drops;
        plain(OnDrop(move || {
            drops.add();
            assert!(number != 5000, "destructor");
        }))
    };
    let in_a_span = run_spans(config(1), (0..10_000).map(task), |_, span| drop(span));
    assert_eq!((in_a_span, drops.get()), (panicked("destructor"), 10_000));
    let cancelled = run(config(1), (0..10_000).map(task), |context, _| {
        context.queue().cancel()
    });
    assert_eq!((cancelled, drops.get()), (panicked("destructor"), 20_000));
}

#[test]
fn a_panicking_iterator_leaks_no_task() {
    let owned = Rc::new(());
    let queue = config(1).build();
    let tasks = (0..1000).map(|number| {
        assert!(number != 700);
        plain(owned.clone())
    });
    assert!(catch_unwind(AssertUnwindSafe(|| Worker::new(&queue, 0).enqueue(tasks))).is_err());
    drop(queue);
    assert_eq!(Rc::strong_count(&owned), 1);
}

#[test]
fn an_enqueuer_may_outlive_its_worker_and_queue() {
    for forgotten in [false, true] {
        let owned = Rc::new(());
        let queue = config(1).build();
        let worker = Worker::new(&queue, 0);
        let enqueuer = worker.enqueuer().clone();
        if forgotten {
            forget(worker)
        } else {
            drop(worker)
        }
        drop(queue);
        enqueuer.add(plain(owned.clone()));
        enqueuer.extend([plain(owned.clone())]);
        assert_eq!(Rc::strong_count(&owned), 1);
    }
}

#[test]
fn a_forgotten_lane_or_future_leaks_no_task() {
    let owned = Rc::new(());
    let queue = config(1).build();
    let mut worker = Worker::new(&queue, 0);
    let mut lane = queue.lane().unwrap();
    lane.push(plain(owned.clone())).unwrap();
    forget(lane);
    forget(worker.next());
    drop(worker);
    drop(queue);
    assert_eq!(Rc::strong_count(&owned), 1);
}
