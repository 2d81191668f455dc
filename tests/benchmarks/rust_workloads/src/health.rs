//! `health`: the same jobs and ticker as in workloads/health.h.

use crate::hold::mix;
use crate::protocol::{Reply, Request};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

const TICK_INTERVAL: Duration = Duration::from_millis(1);

/// The jobs of one run.
pub struct Load {
    job_count: u32,
    started_count: AtomicU32,
    /// Jobs that start after it is set end at once.
    is_stopped: AtomicBool,
}

impl Load {
    pub fn new(request: &Request) -> Arc<Self> {
        Arc::new(Self {
            job_count: request.number("count"),
            started_count: AtomicU32::new(0),
            is_stopped: AtomicBool::new(false),
        })
    }

    /// Each job spins for 10 to 100 ms, and never yields.
    pub fn create_jobs(self: Arc<Self>) -> impl Iterator<Item: Future<Output = ()> + Send> {
        (0..self.job_count).map(move |index| {
            let load = Arc::clone(&self);
            async move {
                load.started_count.fetch_add(1, Relaxed);
                let end = Instant::now() + Duration::from_millis((10 + mix(1, index) % 91).into());
                if !load.is_stopped.load(Relaxed) {
                    while Instant::now() < end {}
                }
            }
        })
    }

    /// Runs the ticker, and then stops the jobs. The thread sleeps, since Tokio's timer would round
    /// the lateness up to 1 ms. Each tick includes `yield_now`, and so any job that runs on the
    /// ticker's event loop.
    pub async fn measure_lateness(
        &self,
        request: &Request<'_>,
        yield_now: impl AsyncFn(),
    ) -> Reply {
        let mut lateness_ns = Vec::new();
        for _ in 0..request.number::<u32>("ticks") {
            let deadline = Instant::now() + TICK_INTERVAL;
            std::thread::sleep(TICK_INTERVAL);
            yield_now().await;
            lateness_ns.push(deadline.elapsed().as_nanos() as u64);
        }
        let was_busy = (1..self.job_count).contains(&self.started_count.load(Relaxed));
        self.is_stopped.store(true, Relaxed);
        lateness_ns.sort_unstable();
        vec![
            ("p99_ns", lateness_ns[(lateness_ns.len() - 1) * 99 / 100]),
            ("busy_throughout", was_busy.into()),
        ]
    }
}
