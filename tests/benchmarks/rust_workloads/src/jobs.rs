//! `jobs`: job i returns i. `spawn(i)` starts it and gives a future of its result.

use crate::protocol::{Reply, ns_since};
use std::time::Instant;

/// Spawns every job, then awaits them in order.
pub async fn throughput<F: Future<Output = u64>>(count: u64, spawn: impl Fn(u64) -> F) -> Reply {
    let start = Instant::now();
    let jobs: Vec<_> = (0..count).map(spawn).collect();
    let mut sum = 0;
    for job in jobs {
        sum += job.await;
    }
    vec![("ns", ns_since(start)), ("sum", sum)]
}

/// Awaits each job before spawning the next.
pub async fn round_trip<F: Future<Output = u64>>(count: u64, spawn: impl Fn(u64) -> F) -> Reply {
    let start = Instant::now();
    let mut sum = 0;
    for index in 0..count {
        sum += spawn(index).await;
    }
    vec![("ns", ns_since(start)), ("sum", sum)]
}
