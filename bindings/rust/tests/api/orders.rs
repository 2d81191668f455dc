//! Priorities, groups and spans.

use std::cmp::Reverse;
use std::fmt::Debug;
use std::num::NonZero;
use std::time::Duration;

use libtakeaway::{KeyField, Queue, Task, TaskPriority, Worker, key_field, run_spans};

use crate::support::*;

#[track_caller]
fn assert_ascending<P: TaskPriority + Debug>(ascending: [P; 4]) {
    let [a, b, c, d] = ascending;
    let greatest = order_of(config(1), [b, d, a, c].map(|priority| Item(priority, ())));
    assert_eq!(greatest, [d, c, b, a].map(|priority| Item(priority, ())));
    let least = order_of(
        config(1),
        [b, d, a, c].map(|priority| Item(Reverse(priority), ())),
    );
    assert_eq!(least, ascending.map(|priority| Item(Reverse(priority), ())));
}

#[test]
fn numbers_order_tasks_in_both_directions() {
    assert_ascending([0, 1, 200, u8::MAX]);
    assert_ascending([0, 1, 1 << 31, u32::MAX]);
    assert_ascending([0, 1 << 32, 1 << 63, u64::MAX]);
    assert_ascending([0, 1, 1 << 32, usize::MAX]);
    assert_ascending([i16::MIN, -1, 0, i16::MAX]);
    assert_ascending([i32::MIN, -1, 0, i32::MAX]);
    assert_ascending([i64::MIN, -1, 0, i64::MAX]);
    assert_ascending([f32::NEG_INFINITY, -0.5, 0.25, f32::MAX]);
    assert_ascending([f64::MIN, -0.5, 0.25, f64::INFINITY]);
    assert_ascending([1, 2, 1 << 31, u32::MAX].map(|n| NonZero::new(n).unwrap()));
    assert_ascending([i8::MIN, -1, 1, i8::MAX].map(|n| NonZero::new(n).unwrap()));
    assert_ascending([4, 3, 2, 1].map(Reverse::<u32>));
}

#[test]
fn nan_runs_last() {
    let order = order_of(
        config(1),
        [1.0, f64::NAN, -1.0].map(|key| Item(Reverse(key), ())),
    );
    assert!(order[2].0.0.is_nan());
}

#[test]
fn other_priorities_are_compared() {
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    struct Version(u8, u64);
    impl TaskPriority for Version {}

    assert_ascending([Version(0, 9), Version(1, 0), Version(1, 1), Version(2, 0)]);
    assert_ascending([
        (0, Reverse(2)),
        (0, Reverse(1)),
        (1, Reverse(9)),
        (2, Reverse(0)),
    ]);
    assert_ascending(["", "a", "ab", "b"]);
    assert_ascending([0, 1, 1 << 64, u128::MAX]);
    assert_ascending([0, 1, 2, 3].map(Duration::from_secs));
}

#[test]
fn without_priorities_the_newest_or_the_oldest_runs_first() {
    let tasks = [1, 2, 3].map(plain);
    assert_eq!(order_of(config(1), tasks), [3, 2, 1].map(plain));
    assert_eq!(order_of(config(1).with_fifo(true), tasks), tasks);
    assert_mentions(
        Queue::<Item<u32>>::try_new(config(1).with_fifo(true)),
        "FIFO",
    );
}

#[test]
fn a_key_field_orders_inline_and_boxed_tasks() {
    struct Keyed<const PADDING: usize> {
        _padding: [u64; PADDING],
        key: i32,
    }
    impl<const PADDING: usize> Task for Keyed<PADDING> {
        type Priority = Reverse<i32>;
        const KEY_FIELD: Option<KeyField<Self>> = key_field!(key);

        fn priority(&self) -> Self::Priority {
            Reverse(self.key)
        }
    }
    fn keys<const PADDING: usize>() -> Vec<i32> {
        let tasks = [5, -7, 0].map(|key| Keyed {
            _padding: [9; PADDING],
            key,
        });
        Vec::from_iter(order_of(config(1), tasks).iter().map(|task| task.key))
    }
    assert_eq!(keys::<1>(), [-7, 0, 5]);
    assert_eq!(keys::<100>(), [-7, 0, 5]);
}

#[test]
fn each_span_holds_one_group() {
    struct Pass(u32);
    impl Task for Pass {
        type Priority = u32;
        const GROUPED: bool = true;

        fn priority(&self) -> u32 {
            self.0
        }

        fn group(&self) -> u32 {
            self.0 % 8
        }
    }
    let (spans, tasks) = (Counter::default(), Counter::default());
    run_spans(config(2), (0..100_000).map(Pass), |_, span| {
        let group = span.iter().next().unwrap().group();
        spans.add();
        for task in span {
            assert_eq!(task.group(), group);
            tasks.add();
        }
    })
    .unwrap();
    assert_eq!(tasks.get(), 100_000);
    assert!(spans.get() < tasks.get());
}

#[test]
fn spans_arrive_best_first_and_within_the_maximum() {
    let queue = config(1).with_oneshot(true).build();
    let mut worker = Worker::new(&queue, 0);
    worker.append(&mut (0..10_000).map(|key| Item(Reverse(key), key)).collect());
    let mut tasks = Vec::new();
    while let count @ 1.. = worker.next_span_blocking(&mut tasks, 7) {
        assert!(count <= 7);
    }
    assert!(tasks.iter().map(|task| task.1).eq(0..10_000));
}
