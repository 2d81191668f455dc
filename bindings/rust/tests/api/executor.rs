//! Jobs on a dedicated executor.

use std::collections::BTreeSet;
use std::future::pending;
use std::pin::{Pin, pin};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll};
use std::thread;
use std::time::Duration;

use libtakeaway::util::{block_on, yield_now};
use libtakeaway::{
    DedicatedExecutor, Error, ExecutorConfig, Job, Threads, Worker, cancel_requested, spawn,
};
use tokio::sync::oneshot;

use crate::support::*;

fn executor(threads: usize) -> DedicatedExecutor {
    DedicatedExecutor::new("test", threads)
}

#[test]
fn every_job_brings_its_result() {
    for threads in WORKER_COUNTS {
        let executor = executor(threads);
        assert_eq!(executor.num_threads(), threads);
        let jobs = Vec::from_iter((0..2000).map(|n| executor.spawn(async move { n.to_string() })));
        for (number, job) in jobs.into_iter().enumerate() {
            let result = if number % 2 == 0 {
                block_on(job)
            } else {
                job.wait()
            };
            assert_eq!(result, Ok(number.to_string()));
        }
    }
}

#[test]
fn jobs_run_on_named_threads_at_a_lower_priority() {
    let describe_thread = || async { (thread_name(), get_nice()) };
    let lowered = (get_nice() + 10).min(19);
    assert_eq!(
        executor(1).spawn(describe_thread()).wait(),
        Ok(("test-0".to_owned(), lowered))
    );
    let level = ExecutorConfig::new(1).with_nice(0).build().unwrap();
    assert_eq!(
        level.spawn(describe_thread()).wait(),
        Ok(("executor-0".to_owned(), get_nice()))
    );
    assert_mentions(ExecutorConfig::new(1).with_nice(20).build(), "nice");
    assert_mentions(ExecutorConfig::new(usize::MAX).build(), "threads");
}

#[test]
fn a_panicking_job_fails_alone() {
    let executor = executor(1);
    for number in 0..5 {
        let job = executor.spawn(async move { fail(format!("job {number}")) });
        assert_eq!(block_on(job), panicked::<()>(&format!("job {number}")));
    }
    assert_eq!(executor.spawn(async { 6 }).wait(), Ok(6));
    executor.drain();
    executor.join(FOREVER).unwrap();
    assert_eq!((executor.stats().ended, executor.stats().panicked), (6, 5));
}

#[test]
fn panicking_destructors_and_hooks_leave_the_thread_alive() {
    let threads = Threads::new()
        .on_start(|_| fail("hook"))
        .on_stop(|_| fail("hook"));
    let executor = ExecutorConfig::new(1)
        .with_threads(threads)
        .build()
        .unwrap();
    let busy = occupy(&executor);
    executor.spawn(async { OnDrop(|| fail("output")) }).detach();
    let held = OnDrop(|| fail("future"));
    let mut job = executor.spawn(async move { drop(held) });
    job.cancel();
    drop(busy);
    assert_eq!(job.wait(), panicked("future"));
    assert_eq!(executor.spawn(async { 1 }).wait(), Ok(1));
}

#[test]
fn dropping_a_job_cancels_it_whether_queued_parked_or_running() {
    let executor = executor(1);
    let (events, received) = mpsc::channel();

    let busy = occupy(&executor);
    let queued = events.clone();
    drop(executor.spawn(async move { queued.send("queued") }));
    drop(busy);

    let parked = events.clone();
    let job = executor.spawn(async move {
        parked.send("parked").unwrap();
        pending::<()>().await;
    });
    assert_eq!(received.recv(), Ok("parked"));
    drop(job);

    let job = executor.spawn(async move {
        events.send("running").unwrap();
        while !cancel_requested() {
            thread::yield_now();
        }
    });
    assert_eq!(received.recv(), Ok("running"));
    drop(job);
    // The channel closes once all three futures have been dropped.
    assert_eq!(received.recv(), Err(mpsc::RecvError));
    assert!(!cancel_requested());
}

#[test]
fn a_detached_job_runs_on_and_its_output_is_dropped() {
    let executor = executor(1);
    let (resume, resumed) = oneshot::channel();
    let (events, received) = mpsc::channel();
    let job = executor.spawn(async move {
        events.send(resumed.await.unwrap()).unwrap();
        events
    });
    job.detach();
    resume.send(7).unwrap();
    assert_eq!(Vec::from_iter(received), [7]);
}

#[test]
fn cancellation_shutdown_and_refusal_are_told_apart() {
    let executor = ExecutorConfig::new(1).with_capacity(2).build().unwrap();
    let busy = occupy(&executor);
    let [mut cancelled, mut discarded, refused] = [(); 3].map(|()| executor.spawn(pending::<()>()));
    assert!(refused.is_finished());
    assert_eq!(block_on(refused), Err(Error::Full));
    assert_eq!(
        discarded.wait_timeout(Duration::from_micros(1)),
        Err(Error::TimedOut)
    );
    cancelled.cancel();
    drop(busy);
    assert_eq!(block_on(&mut cancelled), Err(Error::Cancelled));
    assert_mentions(cancelled.wait(), "taken");
    executor.shutdown();
    assert_eq!(executor.spawn(async {}).wait(), Err(Error::Closed));
    drop(executor);
    assert_eq!(block_on(discarded), Err(Error::Closed));
}

#[test]
fn the_greatest_priority_runs_first_and_then_the_oldest() {
    let executor = executor(1);
    let busy = occupy(&executor);
    let (events, received) = mpsc::channel();
    for (priority, name) in [(0, "c"), (-5, "e"), (9, "a"), (0, "d"), (9, "b")] {
        let events = events.clone();
        executor
            .spawn_with_priority(priority, async move { events.send(name) })
            .detach();
    }
    drop((busy, events));
    assert_eq!(String::from_iter(received), "abcde");
}

#[test]
fn nested_jobs_stay_on_their_executor_and_finish_on_one_thread() {
    let executor = executor(1);
    let names = executor.spawn(async {
        let awaited = spawn(async { thread_name() }).await;
        [
            awaited,
            spawn(async { spawn(async { thread_name() }).wait() })
                .wait()
                .unwrap(),
        ]
    });
    assert_eq!(
        names.wait().unwrap(),
        ["test-0"; 2].map(|name| Ok(name.to_owned()))
    );
}

#[test]
#[should_panic = "outside a job"]
fn a_nested_spawn_needs_a_job() {
    spawn(async {}).detach();
}

#[test]
fn a_job_that_keeps_yielding_starves_no_other() {
    let executor = executor(1);
    let endless = executor.spawn(async {
        loop {
            yield_now().await;
        }
    });
    assert_eq!(executor.spawn(async { 1 }).wait(), Ok(1));
    drop(executor);
    assert_eq!(endless.wait(), Err::<(), _>(Error::Closed));
}

#[test]
fn a_drain_finishes_parked_jobs_and_their_children() {
    let executor = executor(2);
    let (resume, resumed) = oneshot::channel();
    let job = executor.spawn(async { spawn(std::future::ready(resumed.await)).await });
    executor.drain();
    assert_eq!(executor.join(Duration::ZERO), Err(Error::TimedOut));
    resume.send(3).unwrap();
    executor.join(FOREVER).unwrap();
    assert_eq!(job.wait(), Ok(Ok(Ok(3))));
}

#[test]
fn a_job_may_drop_the_last_reference_to_its_executor() {
    let (stops, stopped) = mpsc::channel();
    let threads = Threads::new().on_stop(move |index| stops.send(index).unwrap());
    let executor = ExecutorConfig::new(2)
        .with_threads(threads)
        .build()
        .unwrap();
    let parked = executor.spawn(pending::<()>());
    let (give, given) = oneshot::channel::<DedicatedExecutor>();
    let job = executor.spawn(async {
        let executor = given.await.unwrap();
        assert_mentions(executor.join(FOREVER), "own job");
        assert_mentions(executor.join_async().await, "own job");
        drop(executor);
        "finished"
    });
    give.send(executor).unwrap();
    assert_eq!(
        (job.wait(), parked.wait()),
        (Ok("finished"), Err(Error::Closed))
    );
    // The channel closes when the teardown drops the hook.
    assert_eq!(BTreeSet::from_iter(stopped), [0, 1].into());
}

#[test]
fn wakers_racing_the_teardown_and_outliving_it_are_harmless() {
    for _ in 0..200 {
        let executor = executor(1);
        let (wakers, received) = mpsc::channel();
        let job = executor.spawn(std::future::poll_fn(move |context| {
            _ = wakers.send(context.waker().clone());
            Poll::<()>::Pending
        }));
        let waker = received.recv().unwrap();
        thread::scope(|scope| {
            scope.spawn(|| received.into_iter().for_each(std::task::Waker::wake));
            waker.wake_by_ref();
            drop(executor);
        });
        assert_eq!(job.wait(), Err(Error::Closed));
        waker.wake();
    }
}

#[test]
fn handles_dropped_as_their_jobs_end_leak_nothing() {
    let (executor, owned) = (executor(2), Arc::new(()));
    for round in 0..20_000 {
        let output = owned.clone();
        let job = executor.spawn(async move { output });
        if round % 2 == 0 {
            job.detach()
        } else {
            drop(job)
        }
    }
    drop(executor);
    assert_eq!(Arc::strong_count(&owned), 1);
}

#[test]
fn handles_polled_and_dropped_as_their_jobs_end_leak_no_waker_or_output() {
    let (executor, token) = (executor(2), Arc::new(()));
    let (wake_counter, waker) = counting_waker();
    for round in 0..20_000 {
        let output = token.clone();
        let mut job = executor.spawn(async move { output });
        for _ in 0..round % 64 {
            if let Poll::Ready(result) = Pin::new(&mut job).poll(&mut Context::from_waker(&waker)) {
                assert!(Arc::ptr_eq(&result.unwrap(), &token));
                break;
            }
        }
        if round % 3 == 0 {
            job.detach();
        }
    }
    drop((executor, waker));
    assert_eq!(Arc::strong_count(&token), 1);
    assert_eq!(Arc::strong_count(&wake_counter), 1);
}

#[test]
fn only_the_latest_waker_of_an_attached_handle_is_woken() {
    let executor = executor(1);
    let busy = occupy(&executor);
    let [mut awaited, mut detached] = [(); 2].map(|()| executor.spawn(async {}));
    let poll_job = |job: &mut Job<()>| {
        let (wake_counter, waker) = counting_waker();
        let poll = Pin::new(job).poll(&mut Context::from_waker(&waker));
        assert_eq!(poll, Poll::Pending);
        wake_counter
    };
    let wake_counters = [
        poll_job(&mut awaited),
        poll_job(&mut awaited),
        poll_job(&mut detached),
    ];
    detached.detach();
    assert_eq!(wake_counters.each_ref().map(Arc::strong_count), [1, 2, 1]);
    drop(busy);
    executor.drain();
    executor.join(FOREVER).unwrap();
    assert_eq!(wake_counters.map(|counter| counter.get()), [0, 1, 0]);
}

#[test]
fn futures_and_outputs_may_differ_in_size_and_alignment() {
    #[derive(Debug, PartialEq)]
    #[repr(align(256))]
    struct Aligned(u8);

    let executor = executor(1);
    assert_eq!(executor.spawn(async { Aligned(1) }).wait(), Ok(Aligned(1)));
    assert_eq!(executor.spawn(async { [2; 999] }).wait(), Ok([2; 999]));
    let job = executor.spawn(async {
        let value = Aligned(3);
        let reference = &value;
        yield_now().await;
        (reference.0, std::ptr::from_ref(reference).addr() % 256)
    });
    assert_eq!(job.wait(), Ok((3, 0)));
}

#[test]
fn an_async_join_is_pending_until_the_end_and_wakes_every_waiter() {
    let executor = executor(1);
    let busy = occupy(&executor);
    let (wake_counter, waker) = counting_waker();
    let mut context = Context::from_waker(&waker);
    assert!(pin!(executor.join_async()).poll(&mut context).is_pending());
    // The dropped future has released its clone of the waker.
    assert_eq!(Arc::strong_count(&wake_counter), 2);

    executor.shutdown();
    let mut joins = [(); 2].map(|()| Box::pin(executor.join_async()));
    for join in &mut joins {
        assert!(join.as_mut().poll(&mut context).is_pending());
    }
    drop(busy);
    while wake_counter.get() < 2 {
        thread::yield_now();
    }
    for join in &mut joins {
        assert_eq!(join.as_mut().poll(&mut context), Poll::Ready(Ok(())));
    }
    assert_eq!(block_on(executor.join_async()), Ok(()));
}

#[test]
fn a_job_can_be_a_queues_worker() {
    let (queue, executor) = (Arc::new(config(2).with_oneshot(true).build()), executor(1));
    let mut worker = Worker::new(&queue, 0);
    let shared = queue.clone();
    let job = executor.spawn(async move { shared.send_worker(1).unwrap().next().await });
    while executor.stats().parked == 0 {
        thread::yield_now();
    }
    worker.enqueue_one(plain(5));
    assert_eq!(job.wait(), Ok(Some(plain(5))));
    assert_eq!(worker.next_blocking(), None);
}

#[test]
fn the_timeline_covers_jobs() {
    let executor = executor(1);
    let trace = trace_of(executor.timeline(), "executor.json", || {
        executor.spawn(async {}).detach();
        executor.drain();
        executor.join(FOREVER).unwrap();
    });
    assert!(trace.contains("batch"));
}
