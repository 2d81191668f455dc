//! Runs, cutoffs, cancellation, statistics and the timeline.

use std::cmp::Reverse;
use std::sync::Arc;

use libtakeaway::{Error, run, run_spans, run_spans_with, run_with};

use crate::support::*;

#[test]
fn one_call_runs_every_descendant() {
    for workers in WORKER_COUNTS {
        let stats = run(config(workers), [plain(12)], |context, task| {
            assert!(context.id() < workers);
            children(task).for_each(|child| context.enqueue_one(child));
        });
        assert_eq!(stats.unwrap().run, 8191);
        let stats = run_spans(config(workers), [plain(12)], |context, span| {
            context.append(&mut span.flat_map(children).collect());
        });
        assert_eq!(stats.unwrap().run, 8191);
    }
}

#[test]
fn each_worker_has_its_own_state() {
    let init = |id| (id, 0);
    let by_task = run_with(
        config(8),
        [plain(12)],
        init,
        |context, (id, count), task| {
            assert_eq!(*id, context.id());
            *count += 1;
            context.enqueue(children(task));
        },
    );
    let by_spans = run_spans_with(config(8), [plain(12)], init, |context, (_, count), span| {
        *count += span.len();
        context.enqueue(span.flat_map(children));
    });
    for states in [by_task, by_spans] {
        let (ids, counts): (Vec<_>, Vec<_>) = states.unwrap().into_iter().unzip();
        assert_eq!(
            (ids, counts.iter().sum()),
            (Vec::from_iter(0..8), 8191usize)
        );
    }
    assert_mentions(
        run_with(config(usize::MAX), [()], init, |_, _, ()| {}),
        "workers",
    );
}

#[test]
fn workers_keep_their_ids_across_a_nested_run() {
    let met = std::sync::Barrier::new(3);
    let ids = run_with(
        config(3),
        [plain(true); 3],
        |_| Vec::new(),
        |context, ids, Item((), nests)| {
            ids.push(context.id());
            met.wait();
            if nests {
                run(config(1), [()], |inner, ()| assert_eq!(inner.id(), 0)).unwrap();
                context.enqueue_one(plain(false));
            }
        },
    );
    assert_eq!(ids.unwrap(), [[0, 0], [1, 1], [2, 2]]);
}

#[test]
fn one_call_takes_no_seeds_or_more_than_the_capacity() {
    for (seeds, oneshot) in [(0, false), (0, true), (3000, false), (3000, true)] {
        let stats = run(
            config(2).with_capacity(4).with_oneshot(oneshot),
            vec![(); seeds],
            |_, ()| {},
        );
        assert_eq!(stats.unwrap().run, seeds as u64);
    }
}

#[test]
fn a_queue_runs_again_with_another_closure() {
    let queue = config(2).build();
    for round in 0..100 {
        let seen = Log::default();
        queue.submit(plain(round)).unwrap();
        queue.run(|_, task| seen.push(task.1)).unwrap();
        assert_eq!(seen.take(), [round]);
    }
    queue.shutdown();
    assert_eq!(queue.run(|_, _| {}), Err(Error::Closed));
}

#[test]
fn a_closure_must_match_the_setting_for_spans() {
    let (single, spans) = (config(1).build(), config(1).with_spans(true).build());
    assert_mentions(single.run_spans(|_, _| {}), "with_spans(true)");
    assert_mentions(spans.run(|_, ()| {}), "with_spans(false)");
    assert_mentions(spans.start(|_, ()| {}), "with_spans(false)");
    single.submit(()).unwrap();
    spans.submit(()).unwrap();
    let ran = Counter::default();
    spans
        .run_spans(|_, span| span.for_each(|()| ran.add()))
        .unwrap();
    assert_eq!(ran.get(), 1);
}

#[test]
fn a_task_cannot_drive_or_wait_for_its_own_queue() {
    run(config(2), [()], |context, ()| {
        let queue = context.queue();
        assert_mentions(queue.run(|_, ()| {}), "running");
        assert_mentions(queue.start(|_, ()| {}), "running");
        assert_rejected_by_library(queue.wait_idle(FOREVER));
        assert_rejected_by_library(queue.join(FOREVER));
        assert!(queue.worker(1).is_err());
    })
    .unwrap();
}

#[test]
fn a_cutoff_drops_the_tasks_that_are_no_better() {
    let (owned, seen) = (Arc::new(()), Log::default());
    let tasks = (0..1000).map(|key| Item(Reverse(f64::from(key)), owned.clone()));
    let stats = run(config(1), tasks, |context, task| {
        context.queue().set_cutoff(Reverse(3.0)).unwrap();
        seen.push(task.0.0);
    });
    assert_eq!(seen.take(), [0.0, 1.0, 2.0]);
    assert_eq!(stats.unwrap().dropped, 997);
    assert_eq!(Arc::strong_count(&owned), 1);
}

#[test]
fn a_cutoff_needs_a_numeric_priority() {
    assert_rejected_by_library(config(1).build::<()>().set_cutoff(()));
    assert_rejected_by_library(config(1).build::<Item<&str>>().set_cutoff("a"));
}

#[test]
fn cancelling_ends_an_endless_run_and_keeps_the_queue() {
    let queue = config(2).build();
    for (reason, error) in [
        (Some(0), Error::CancelledWith(0)),
        (None, Error::Cancelled),
        (Some(u16::MAX), Error::CancelledWith(u16::MAX)),
    ] {
        queue.submit(plain(0)).unwrap();
        let result = queue.run(|context, Item((), step)| {
            context.enqueue_one(plain(step + 1));
            match (step, reason) {
                (1000, Some(reason)) => context.queue().cancel_with(reason),
                (1000, None) => context.queue().cancel(),
                _ => {}
            }
        });
        assert_eq!(result, Err(error));
    }
    queue.submit(plain(0)).unwrap();
    assert_eq!(queue.run(|_, _| {}), Ok(()));
}

#[test]
fn statistics_add_up_and_the_timeline_is_written() {
    let queue = config(2).build();
    queue.submit(plain(10)).unwrap();
    assert_eq!(queue.stats().queued, 1);
    let trace = trace_of(queue.timeline(), "queue.json", || {
        queue
            .run(|context, task| context.enqueue(children(task)))
            .unwrap();
    });
    assert!(trace.contains("batch"));
    let run = |id| queue.worker_stats(id).unwrap().run;
    assert_eq!((queue.stats().run, run(0) + run(1)), (2047, 2047));
    assert_rejected_by_library(queue.worker_stats(2));
    assert_rejected_by_library(queue.worker_stats(usize::MAX));
}
