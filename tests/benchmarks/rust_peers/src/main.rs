//! The contestant for the peers written in Rust.

mod crossbeam;
mod takeaway_crate;
mod tokio_runtime;

use bench_workloads::protocol::serve;

/// Runs `work` on a thread for each state, the caller taking the first.
fn on_workers<S: Send, R: Send>(
    states: impl IntoIterator<Item = S>,
    work: impl Fn(S) -> R + Sync,
) -> Vec<R> {
    let mut states = states.into_iter();
    let first = states.next().expect("there is at least one worker");
    std::thread::scope(|scope| {
        let others: Vec<_> = states.map(|state| scope.spawn(|| work(state))).collect();
        let mut results = vec![work(first)];
        results.extend(others.into_iter().map(|other| other.join().unwrap()));
        results
    })
}

fn main() {
    serve(|request| {
        Some(match (request.workload, request.variant) {
            ("tree", "crossbeam") => crossbeam::tree(request),
            ("inject", "crossbeam") => crossbeam::inject(request),
            ("tree", "crate") => takeaway_crate::tree(request),
            ("hold", "crate") if request.text("log").is_some() => {
                takeaway_crate::hold::<true>(request)
            }
            ("hold", "crate") => takeaway_crate::hold::<false>(request),
            ("jobs", "throughput" | "round_trip") => tokio_runtime::jobs(request),
            ("health", "tokio") => tokio_runtime::health(request),
            ("health", "children") => tokio_runtime::measure_health_with_children(request),
            _ => return None,
        })
    });
}
