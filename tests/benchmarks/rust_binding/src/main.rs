//! The contestant for the Rust binding, through its safe interface.

mod interfaces;

use std::cmp::Reverse;
use std::time::Instant;

use bench_workloads::protocol::{Reply, Request, ns_since, serve};
use bench_workloads::{health::Load, hold, jobs};
use libtakeaway::util::block_on;
use libtakeaway::{DedicatedExecutor, KeyField, Task, key_field};
use tokio::runtime::Builder;
use tokio::task::{JoinSet, yield_now};

#[derive(Clone, Copy)]
struct Depth(u64);

impl Task for Depth {
    type Priority = ();
    fn priority(&self) {}
}

struct Held {
    key: u32,
    id: u32,
}

impl Task for Held {
    type Priority = Reverse<u32>;
    const KEY_FIELD: Option<KeyField<Self>> = key_field!(key);

    fn priority(&self) -> Self::Priority {
        Reverse(self.key)
    }
}

fn tree(request: &Request) -> Option<Reply> {
    let start = Instant::now();
    let seeds = [Depth(request.number("depth"))];
    let counts = interfaces::run(
        request,
        seeds,
        || 0,
        |tasks, Depth(depth)| {
            *tasks += 1;
            (depth > 0).then(|| [Depth(depth - 1); 2])
        },
    )?;
    Some(vec![
        ("ns", ns_since(start)),
        ("tasks", counts.iter().sum()),
    ])
}

fn hold<const LOGGED: bool>(request: &Request) -> Option<Reply> {
    let start = Instant::now();
    let held = |hold::Task { key, id }| Held { key, id };
    let body = || hold::Body::<LOGGED>::new(request, start);
    let seeds = hold::seeds(request).map(held);
    let bodies = interfaces::run(request, seeds, body, |body, Held { key, id }| {
        body.run(hold::Task { key, id }).map(|child| [held(child)])
    })?;
    Some(hold::reply(request, &bodies))
}

fn jobs(request: &Request) -> Option<Reply> {
    let executor = DedicatedExecutor::new("bench", request.number("workers"));
    let count = request.number("count");
    let spawn = |index| {
        let job = executor.spawn(async move { index });
        async { job.await.unwrap() }
    };
    match request.variant {
        "throughput" => Some(block_on(jobs::throughput(count, spawn))),
        "round_trip" => Some(block_on(jobs::round_trip(count, spawn))),
        _ => None,
    }
}

/// The ticker is on an I/O runtime, and the load is the Tokio children of one job.
fn measure_health_with_children(request: &Request) -> Reply {
    let io_runtime = Builder::new_current_thread().build();
    io_runtime.expect("cannot start Tokio").block_on(async {
        let executor = DedicatedExecutor::new("bench", request.number("workers"));
        let load = Load::new(request);
        let children = load.clone().create_jobs();
        let _parent = executor.spawn(async { JoinSet::from_iter(children).join_all().await });
        load.measure_lateness(request, yield_now).await
    })
}

fn main() {
    serve(|request| match request.workload {
        "tree" => tree(request),
        "hold" if request.text("log").is_some() => hold::<true>(request),
        "hold" => hold::<false>(request),
        "jobs" => jobs(request),
        "health" if request.variant == "children" => Some(measure_health_with_children(request)),
        _ => None,
    });
}
