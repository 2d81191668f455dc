//! Blocking waits inside jobs, and the spare threads that replace the blocked ones.

use std::future::pending;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use libtakeaway::{
    DedicatedExecutor, Error, ExecutorConfig, Job, Threads, cancel_requested, spawn,
};
use tokio::sync::oneshot;

use crate::support::*;

fn create_executor(thread_count: usize) -> DedicatedExecutor {
    DedicatedExecutor::new("waits", thread_count)
}

/// Spawns a chain of `depth` jobs, each of which waits for the next, and returns their count.
fn count_nested_jobs(depth: usize) -> usize {
    match depth {
        0 => 0,
        _ => {
            let child = spawn(async move { count_nested_jobs(depth - 1) });
            child.wait().unwrap() + 1
        }
    }
}

/// Its stack frames are several times the size of one thread's stack.
#[test]
fn a_deep_chain_of_waits_does_not_overflow_the_stack() {
    let threads = Threads::new().with_stack_size(2 << 20);
    let config = ExecutorConfig::new(1).with_threads(threads);
    let executor = config.build().unwrap();
    let job = executor.spawn(async { count_nested_jobs(20_000) });
    assert_eq!(job.wait(), Ok(20_000));
}

#[test]
fn a_timed_wait_returns_while_the_child_runs_until_cancelled() {
    let executor = create_executor(1);
    let parent = executor.spawn(async {
        let (started_sender, started) = mpsc::channel();
        let mut child = spawn(async move {
            started_sender.send(()).unwrap();
            while !cancel_requested() {
                thread::yield_now();
            }
            7
        });
        while started.try_recv().is_err() {
            let result = child.wait_timeout(Duration::from_millis(1));
            assert_eq!(result, Err(Error::TimedOut));
        }
        child.cancel();
        child.wait()
    });
    assert_eq!(parent.wait(), Ok(Ok(7)));
}

#[test]
fn a_timed_wait_returns_the_result_of_a_child_on_one_thread() {
    let executor = create_executor(1);
    let timeout = Duration::from_hours(1);
    let parent = executor.spawn(async move { spawn(async { 7 }).wait_timeout(timeout) });
    assert_eq!(parent.wait(), Ok(Ok(7)));
}

#[test]
fn parents_that_hold_a_lock_finish_on_one_thread_when_their_children_park() {
    let executor = create_executor(1);
    let total = Arc::new(Mutex::new(0));
    let parents = Vec::from_iter((1..=100).map(|value| {
        let total = total.clone();
        executor.spawn(async move {
            let mut total = total.lock().unwrap();
            let child = spawn(async move { spawn(async move { value }).await });
            *total += child.wait().unwrap().unwrap();
        })
    }));
    for parent in parents {
        parent.wait().unwrap();
    }
    assert_eq!(*total.lock().unwrap(), 5050);
}

#[test]
fn a_spare_thread_runs_queued_jobs_with_the_priority_and_hooks_of_the_executor() {
    let (start_sender, start_indexes) = mpsc::channel();
    let (stop_sender, stop_indexes) = mpsc::channel();
    let threads = Threads::new()
        .on_start(move |index| start_sender.send(index).unwrap())
        .on_stop(move |index| stop_sender.send(index).unwrap());
    let config = ExecutorConfig::new(1).with_threads(threads);
    let executor = config.build().unwrap();

    let (nice_sender, nice_receiver) = oneshot::channel();
    let waiter = executor.spawn(async { (thread::current().id(), spawn(nice_receiver).wait()) });
    let unrelated = executor.spawn(async {
        let nice = get_nice();
        spawn(async move { nice_sender.send(nice).unwrap() }).detach();
        thread::current().id()
    });
    let (waiter_thread_id, nice) = waiter.wait().unwrap();
    assert_eq!(nice, Ok(Ok((get_nice() + 10).min(19))));
    assert_ne!(unrelated.wait().unwrap(), waiter_thread_id);

    drop(executor);
    let start_indexes = Vec::from_iter(start_indexes);
    assert_eq!(start_indexes, vec![0; start_indexes.len().max(2)]);
    assert_eq!(Vec::from_iter(stop_indexes), start_indexes);
}

#[test]
fn one_of_two_jobs_that_wait_for_each_other_gets_an_error() {
    let executor = create_executor(2);
    let (result_sender, results) = mpsc::channel();
    let (started_sender, started) = mpsc::channel();
    let [(first, first_sender), (second, second_sender)] = [(); 2].map(|()| {
        let (result_sender, started_sender) = (result_sender.clone(), started_sender.clone());
        let (job_sender, job_receiver) = mpsc::channel::<Job<()>>();
        let job = executor.spawn(async move {
            started_sender.send(()).unwrap();
            let result = job_receiver.recv().unwrap().wait();
            result_sender.send(result).unwrap();
        });
        (job, job_sender)
    });
    assert_eq!([started.recv(), started.recv()], [Ok(()); 2]);
    first_sender.send(second).unwrap();
    second_sender.send(first).unwrap();
    std::assert_matches!(results.recv(), Ok(Err(Error::Invalid(message))) if !message.is_empty());
    assert_eq!(results.recv(), Ok(Ok(())));
}

#[test]
fn a_cancelled_job_is_dropped_on_the_executor_while_every_thread_is_busy() {
    let executor = create_executor(1);
    let _busy = occupy(&executor);
    let (drop_sender, dropped) = mpsc::channel();
    let guard = OnDrop(move || _ = drop_sender.send((get_nice(), spawn(async {}))));
    let mut job = executor.spawn(async move { (pending::<()>().await, guard) });
    job.cancel();
    assert_eq!(job.wait().err(), Some(Error::Cancelled));
    assert_eq!(dropped.recv().unwrap().0, (get_nice() + 10).min(19));
}

#[test]
fn the_capacity_does_not_refuse_the_children_of_a_job() {
    let executor = ExecutorConfig::new(1).with_capacity(1).build().unwrap();
    let parent = executor.spawn(async {
        let children = Vec::from_iter((1..=100).map(|value| spawn(async move { value })));
        children.into_iter().map(Job::wait).sum::<Result<u32, _>>()
    });
    assert_eq!(parent.wait(), Ok(Ok(5050)));
}

#[test]
fn waits_finish_when_max_threads_allows_no_spare_thread() {
    let config = ExecutorConfig::new(1).with_max_threads(1);
    let executor = config.build().unwrap();
    let parent = executor.spawn(async {
        let mut child = spawn(async { (thread::current().id(), count_nested_jobs(10)) });
        let expected = Ok((thread::current().id(), 10));
        assert_eq!(child.wait_timeout(Duration::from_hours(1)), expected);
    });
    assert_eq!(parent.wait(), Ok(()));
}

#[test]
fn max_threads_is_between_the_thread_count_and_65536() {
    let build_executor = |max_threads| ExecutorConfig::new(2).with_max_threads(max_threads).build();
    for max_threads in [1, 65_537, usize::MAX] {
        assert_mentions(build_executor(max_threads), "max_threads");
    }
    for max_threads in [0, 2, 65_536] {
        assert_eq!(build_executor(max_threads).unwrap().num_threads(), 2);
    }
}
