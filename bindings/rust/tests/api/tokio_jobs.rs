//! Tokio inside a job: where its children run, when they end, and the cooperative budget.

use std::future::pending;
use std::net::Ipv4Addr;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use libtakeaway::util::{block_in_place, block_on};
use libtakeaway::{DedicatedExecutor, Error, ExecutorConfig, spawn, spawn_io};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::oneshot;
use tokio::task::{JoinSet, coop, spawn_blocking};

use crate::support::*;

fn create_executor() -> DedicatedExecutor {
    DedicatedExecutor::new("heavy", 1)
}

fn create_io_runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}

fn describe_thread() -> (String, i32) {
    (thread_name(), get_nice())
}

fn describe_expected_tokio_thread() -> (String, i32) {
    ("heavy-tokio".to_owned(), (get_nice() + 10).min(19))
}

/// Never waits, and yields only when the cooperative budget runs out.
async fn consume_budget_forever() {
    loop {
        coop::consume_budget().await;
    }
}

/// How many operations the caller's cooperative budget still allows, up to 1,000.
async fn measure_budget() -> usize {
    let mut operation_count = 0;
    while coop::has_budget_remaining() && operation_count < 1000 {
        coop::consume_budget().await;
        operation_count += 1;
    }
    operation_count
}

async fn describe_child_threads() -> Vec<(String, i32)> {
    let mut children = JoinSet::new();
    children.spawn(async { describe_thread() });
    children.spawn_blocking(describe_thread);
    children.spawn(async { tokio::spawn(async { describe_thread() }).await.unwrap() });
    let mut threads = children.join_all().await;
    threads.push(tokio::spawn(async { describe_thread() }).await.unwrap());
    threads.push(spawn_blocking(describe_thread).await.unwrap());
    threads
}

#[tokio::test]
async fn children_have_the_name_and_priority_of_the_executor() {
    let threads = create_executor().spawn(describe_child_threads()).await;
    assert_eq!(threads, Ok(vec![describe_expected_tokio_thread(); 5]));
}

#[test]
fn children_need_no_ambient_runtime() {
    let threads = create_executor().spawn(describe_child_threads()).wait();
    assert_eq!(threads, Ok(vec![describe_expected_tokio_thread(); 5]));
}

#[test]
fn the_runtime_follows_the_thread_count_and_nice_settings() {
    let executor = ExecutorConfig::new(3).with_nice(0).build().unwrap();
    let job = executor.spawn(async {
        let thread = spawn_blocking(describe_thread).await.unwrap();
        (Handle::current().metrics().num_workers(), thread)
    });
    let expected_thread = ("executor-tokio".to_owned(), get_nice());
    assert_eq!(job.wait(), Ok((3, expected_thread)));
}

#[test]
fn a_blocking_thread_started_from_outside_has_the_priority_of_the_executor() {
    let executor = create_executor();
    let handle = executor.spawn(async { Handle::current() }).wait().unwrap();
    let thread = block_on(handle.spawn_blocking(describe_thread)).unwrap();
    assert_eq!(thread, describe_expected_tokio_thread());
}

#[tokio::test]
async fn a_child_that_never_yields_does_not_stall_the_io_runtime() {
    let executor = create_executor();
    let (started_sender, started) = oneshot::channel();
    let (release, released) = mpsc::channel();
    let job = executor.spawn(async {
        let child = tokio::spawn(async move {
            started_sender.send(()).unwrap();
            released.recv().unwrap()
        });
        child.await.unwrap()
    });
    started.await.unwrap();
    tokio::time::sleep(Duration::from_millis(1)).await;
    release.send(7).unwrap();
    assert_eq!(job.await, Ok(7));
}

#[test]
fn file_and_blocking_calls_add_no_thread_to_the_io_runtime() {
    let start_count = Arc::new(Counter::new());
    let counter = start_count.clone();
    let io_runtime = Builder::new_current_thread()
        .on_thread_start(move || counter.add())
        .build()
        .unwrap();
    io_runtime.block_on(async {
        let executor = create_executor();
        let job = executor.spawn(async {
            spawn_blocking(|| ()).await.unwrap();
            tokio::fs::read_to_string("/proc/thread-self/comm").await
        });
        assert_eq!(job.await.unwrap().unwrap(), "heavy-tokio\n");
        assert_eq!(start_count.get(), 0);
        assert_eq!(spawn_blocking(get_nice).await.unwrap(), get_nice());
        assert_eq!(start_count.get(), 1);
    });
}

#[test]
fn timers_and_sockets_work_after_the_spawning_runtime_has_ended() {
    let executor = create_io_runtime().block_on(async { create_executor() });
    let job = executor.spawn(async {
        tokio::time::sleep(Duration::from_millis(1)).await;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let address = listener.local_addr().unwrap();
        let client = spawn(async move { TcpStream::connect(address).await?.write_u8(42).await });
        let byte = listener.accept().await.unwrap().0.read_u8().await.unwrap();
        client.await.unwrap().unwrap();
        byte
    });
    assert_eq!(job.wait(), Ok(42));
}

/// Leaves a parked and a busy Tokio task on the executor, each with a clone of `token`.
async fn detach_children(executor: &DedicatedExecutor, token: &Arc<()>) {
    let tokens = [token.clone(), token.clone()];
    let job = executor.spawn(async {
        let [parked_token, busy_token] = tokens;
        tokio::spawn(async move { (pending::<()>().await, parked_token) });
        tokio::spawn(async move { (consume_budget_forever().await, busy_token) });
    });
    job.await.unwrap();
    assert_eq!(Arc::strong_count(token), 3);
}

#[tokio::test]
async fn children_have_ended_when_the_executor_has() {
    let token = Arc::new(());
    for end_executor in [DedicatedExecutor::shutdown, DedicatedExecutor::drain] {
        for is_async in [false, true] {
            let executor = create_executor();
            detach_children(&executor, &token).await;
            end_executor(&executor);
            match is_async {
                true => executor.join_async().await.unwrap(),
                false => executor.join(FOREVER).unwrap(),
            }
            assert_eq!(Arc::strong_count(&token), 1);
        }
    }
    detach_children(&create_executor(), &token).await;
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_shutdown_ends_children_without_a_join() {
    let executor = create_executor();
    let job = executor.spawn(async { [tokio::spawn(pending::<()>())] });
    let [child] = job.wait().unwrap();
    executor.shutdown();
    assert!(block_on(child).unwrap_err().is_cancelled());
}

#[tokio::test]
async fn a_join_waits_for_a_blocking_child() {
    let executor = create_executor();
    let (release, released) = mpsc::sync_channel(0);
    let job = executor.spawn(async { drop(spawn_blocking(move || released.iter().count())) });
    job.await.unwrap();
    release.send(()).unwrap();
    executor.shutdown();
    let timeout = Duration::from_millis(5);
    assert_eq!(executor.join(timeout), Err(Error::TimedOut));
    // The release happens only if the pending join leaves this thread free.
    let (result, ()) = tokio::join!(biased; executor.join_async(), async { drop(release) });
    assert_eq!(result, Ok(()));
    assert_eq!(executor.join(Duration::ZERO), Ok(()));
}

#[test]
fn a_child_may_drop_the_last_reference_to_its_executor() {
    let executor = create_executor();
    let (executor_sender, executor_receiver) = oneshot::channel::<DedicatedExecutor>();
    let job = executor.spawn(async {
        let owner = tokio::spawn(async {
            let executor = executor_receiver.await.unwrap();
            assert_mentions(executor.join(FOREVER), "Tokio task");
            assert_mentions(executor.join_async().await, "Tokio task");
        });
        [owner, tokio::spawn(pending())]
    });
    let [owner, parked] = job.wait().unwrap();
    executor_sender.send(executor).unwrap();
    block_on(owner).unwrap();
    assert!(block_on(parked).unwrap_err().is_cancelled());
}

#[test]
fn the_destructor_of_a_cancelled_job_can_spawn_a_child() {
    let executor = create_executor();
    let (child_sender, child) = mpsc::channel();
    let spawn_child = move || _ = child_sender.send(tokio::spawn(async { describe_thread() }));
    let guard = OnDrop(spawn_child);
    drop(executor.spawn(async move { (pending::<()>().await, guard) }));
    let thread = block_on(child.recv().unwrap()).unwrap();
    assert_eq!(thread, describe_expected_tokio_thread());
}

#[test]
fn a_child_can_spawn_and_wait_for_jobs() {
    let executor = create_executor();
    let job = executor.spawn(async {
        // The inner task needs the only Tokio worker, on which the wait began.
        let spawn_job = || spawn(async { (thread_name(), tokio::spawn(async { 7 }).await.ok()) });
        tokio::spawn(async move { spawn_job().wait() }).await
    });
    let expected = ("heavy-0".to_owned(), Some(7));
    assert_eq!(job.wait().unwrap().unwrap(), Ok(expected));
}

#[tokio::test]
async fn a_job_has_the_budget_of_a_tokio_task() {
    let task_budget = tokio::spawn(measure_budget()).await.unwrap();
    assert!(task_budget < 1000);
    let executor = create_executor();
    assert_eq!(executor.spawn(measure_budget()).await, Ok(task_budget));
    let parent = executor.spawn(async {
        let child_budget = spawn(measure_budget()).wait().unwrap();
        block_in_place(|| ());
        [child_budget, measure_budget().await]
    });
    assert_eq!(parent.await, Ok([task_budget; 2]));
}

#[tokio::test]
async fn a_cancelled_job_stops_within_one_budget() {
    let task_budget = tokio::spawn(measure_budget()).await.unwrap();
    for drops_executor in [false, true] {
        let executor = create_executor();
        let late_count = Arc::new(Counter::new());
        let counter = late_count.clone();
        let (started_sender, started) = oneshot::channel();
        let (alive_sender, alive) = oneshot::channel::<()>();
        let job = executor.spawn(async move {
            let _alive_sender = alive_sender;
            started_sender.send(()).unwrap();
            loop {
                coop::consume_budget().await;
                if libtakeaway::cancel_requested() {
                    counter.add();
                }
            }
        });
        started.await.unwrap();
        match drops_executor {
            true => drop(executor),
            false => drop(job),
        }
        alive.await.unwrap_err();
        assert!(late_count.get() <= task_budget, "{late_count:?}");
    }
}

#[tokio::test]
async fn timeouts_stop_a_job_that_yields_only_through_its_budget() {
    let executor = create_executor();
    let timeout = Duration::from_millis(1);
    let job = executor.spawn(consume_budget_forever());
    tokio::time::timeout(timeout, job).await.unwrap_err();
    let job = executor
        .spawn(async move { tokio::time::timeout(timeout, consume_budget_forever()).await });
    job.await.unwrap().unwrap_err();
    // A drain ends only if the first job has stopped.
    executor.drain();
    executor.join_async().await.unwrap();
    assert_eq!(executor.stats().cancelled, 1);
}

#[test]
fn blocking_calls_work_inside_block_in_place() {
    let executor = create_executor();
    let job = executor.spawn(async {
        let (sender, receiver) = oneshot::channel();
        tokio::spawn(async { sender.send(1) });
        let received = block_in_place(|| receiver.blocking_recv()).unwrap();
        let computed = block_in_place(|| create_io_runtime().block_on(async { 2 }));
        let nested = tokio::task::block_in_place(|| spawn(async { 3 }).wait()).unwrap();
        [received, computed, nested]
    });
    assert_eq!(job.wait(), Ok([1, 2, 3]));
}

#[test]
fn block_on_inside_a_job_is_not_limited_by_the_budget() {
    let executor = create_executor();
    let job = executor.spawn(async { block_on(measure_budget()) });
    assert_eq!(job.wait(), Ok(1000));
}

#[test]
fn a_queue_run_inside_a_job_allows_blocking_calls_on_worker_0() {
    let executor = create_executor();
    let (sender, mut receiver) = tokio::sync::mpsc::channel(1);
    let job = executor.spawn(async move {
        libtakeaway::run(config(1), [plain(7)], |_, Item((), value)| {
            sender.blocking_send(value).unwrap();
        })
    });
    job.wait().unwrap().unwrap();
    assert_eq!(receiver.try_recv(), Ok(7));
}

#[tokio::test]
async fn a_wait_on_a_current_thread_io_runtime_just_blocks() {
    let executor = create_executor();
    let mut job = executor.spawn(pending::<()>());
    let result = job.wait_timeout(Duration::from_micros(1));
    assert_eq!(result, Err(Error::TimedOut));
}

async fn get_io_thread_id() -> Result<thread::ThreadId, Error> {
    spawn_io(async { thread::current().id() }).await
}

#[tokio::test]
async fn spawn_io_reaches_the_io_runtime_from_every_descendant() {
    let executor = create_executor();
    let job = executor.spawn(async {
        let from_blocking_child = spawn_blocking(|| block_on(get_io_thread_id()));
        [
            get_io_thread_id().await,
            spawn(get_io_thread_id()).await.unwrap(),
            tokio::spawn(get_io_thread_id()).await.unwrap(),
            from_blocking_child.await.unwrap(),
            create_executor().spawn(get_io_thread_id()).await.unwrap(),
        ]
    });
    let expected = Ok(thread::current().id());
    assert_eq!(job.await.unwrap().to_vec(), vec![expected.clone(); 5]);
    assert_eq!(get_io_thread_id().await, expected);
}

#[test]
fn an_executor_created_outside_a_runtime_adopts_the_first_that_spawns() {
    let executor = create_executor();
    let spawn_job = || executor.spawn(get_io_thread_id());
    assert_mentions(spawn_job().wait().unwrap(), "no I/O runtime");
    let io_runtime = create_io_runtime();
    let thread_id = io_runtime.block_on(async { spawn_job().await.unwrap() });
    assert_eq!(thread_id, Ok(thread::current().id()));
    drop(io_runtime);
    assert_eq!(spawn_job().wait(), Ok(Err(Error::Closed)));
}

#[tokio::test]
async fn an_io_task_reports_its_panic() {
    let executor = create_executor();
    let job = executor.spawn(async { spawn_io(async { fail("read") }).await });
    assert_eq!(job.await, Ok(panicked("read")));
}

#[tokio::test]
async fn dropping_a_job_aborts_its_children_and_its_io_task() {
    let executor = create_executor();
    let (event_sender, mut events) = tokio::sync::mpsc::unbounded_channel();
    let report_and_park = move || {
        let event_sender = event_sender.clone();
        async move {
            event_sender.send(()).unwrap();
            pending::<()>().await;
        }
    };
    let job = executor.spawn(async move {
        let _children = JoinSet::from_iter([report_and_park()]);
        spawn_io(report_and_park()).await
    });
    assert_eq!([events.recv().await, events.recv().await], [Some(()); 2]);
    drop(job);
    // The channel closes once all three futures have been dropped.
    assert_eq!(events.recv().await, None);
}

#[test]
fn a_job_on_a_spare_thread_has_the_runtime_and_a_budget() {
    let executor = create_executor();
    let parent = executor.spawn(async {
        let mut child = spawn(async {
            let has_budget = measure_budget().await < 1000;
            (has_budget, describe_child_threads().await)
        });
        child.wait_timeout(Duration::from_hours(1))
    });
    let expected = (true, vec![describe_expected_tokio_thread(); 5]);
    assert_eq!(parent.wait(), Ok(Ok(expected)));
}

#[test]
fn a_job_can_wait_inside_a_current_thread_runtime() {
    let executor = create_executor();
    let parent = executor.spawn(async {
        let wait_for_child = async { spawn(describe_child_threads()).wait() };
        block_in_place(|| create_io_runtime().block_on(wait_for_child))
    });
    let expected = vec![describe_expected_tokio_thread(); 5];
    assert_eq!(parent.wait(), Ok(Ok(expected)));
}
