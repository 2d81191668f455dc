//! Tokio's multi-threaded runtime, with neither its I/O nor its timer driver.

use bench_workloads::protocol::{Reply, Request};
use bench_workloads::{health::Load, jobs};
use tokio::runtime::{Builder, Runtime};
use tokio::task::{JoinSet, yield_now};

fn runtime(request: &Request) -> Runtime {
    Builder::new_multi_thread()
        .worker_threads(request.number("workers"))
        .build()
        .expect("cannot start Tokio")
}

/// With `inside=1` the spawner is itself a task of the runtime.
pub fn jobs(request: &Request) -> Reply {
    let runtime = runtime(request);
    let count = request.number("count");
    let one_by_one = request.variant == "round_trip";
    let spawn = |index| {
        let job = tokio::spawn(async move { index });
        async { job.await.unwrap() }
    };
    let spawner = async move {
        if one_by_one {
            jobs::round_trip(count, spawn).await
        } else {
            jobs::throughput(count, spawn).await
        }
    };
    match request.text("inside") {
        Some("1") => runtime.block_on(runtime.spawn(spawner)).unwrap(),
        _ => runtime.block_on(spawner),
    }
}

/// The jobs are spawned from outside, on a runtime at the ticker's priority.
pub fn health(request: &Request) -> Reply {
    let (runtime, load) = (runtime(request), Load::new(request));
    for job in load.clone().create_jobs() {
        runtime.spawn(job);
    }
    runtime.block_on(load.measure_lateness(request, async || ()))
}

/// The ticker is on an I/O runtime. The jobs are a task's children, on a second runtime at nice +10.
pub fn measure_health_with_children(request: &Request) -> Reply {
    let io_runtime = Builder::new_current_thread().build();
    let io_runtime = io_runtime.expect("cannot start Tokio");
    let low_priority_runtime = Builder::new_multi_thread()
        .worker_threads(request.number("workers"))
        // SAFETY: `nice` has no preconditions. On Linux it changes only the calling thread.
        .on_thread_start(|| _ = unsafe { libc::nice(10) })
        .build()
        .expect("cannot start Tokio");
    let load = Load::new(request);
    let children = load.clone().create_jobs();
    low_priority_runtime.spawn(async {
        // `join_all` would panic when the runtime's shutdown cancels a child.
        let mut children = JoinSet::from_iter(children);
        while children.join_next().await.is_some() {}
    });
    io_runtime.block_on(load.measure_lateness(request, yield_now))
}
