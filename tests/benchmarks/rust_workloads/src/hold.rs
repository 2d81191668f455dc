//! `hold`: each task below the horizon pushes one with a later key.

use crate::protocol::{Reply, Request, ns_since};
use std::time::Instant;

const NO_CHILD: u32 = u32::MAX;

/// The lowest key runs first.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Task {
    pub key: u32,
    pub id: u32,
}

/// Twenty well-mixed bits.
#[inline]
pub fn mix(key: u32, id: u32) -> u32 {
    let x = (u64::from(id) << 32 | u64::from(key)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((x ^ x >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 44) as u32
}

pub fn seeds(request: &Request) -> impl Iterator<Item = Task> + use<> {
    (0..request.number("backlog")).map(|id| Task {
        key: mix(0, id),
        id,
    })
}

/// One worker's task body and tallies. `LOGGED` also records each task.
#[derive(Clone)]
#[repr(align(128))]
pub struct Body<const LOGGED: bool> {
    start: Instant,
    horizon: u32,
    tasks: u64,
    sum: u64,
    log: Vec<u8>,
}

impl<const LOGGED: bool> Body<LOGGED> {
    /// All workers share one `start`.
    pub fn new(request: &Request, start: Instant) -> Self {
        // Untouched pages cost nothing, and growing would stall the worker.
        let log_bytes = if LOGGED { 1 << 27 } else { 0 };
        Self {
            start,
            horizon: request.number("horizon"),
            tasks: 0,
            sum: 0,
            log: Vec::with_capacity(log_bytes),
        }
    }

    /// Runs a task and returns the child to push.
    #[inline]
    pub fn run(&mut self, task: Task) -> Option<Task> {
        self.tasks += 1;
        self.sum += u64::from(task.key);
        let child = (task.key < self.horizon).then(|| Task {
            key: task.key + 1 + mix(task.key, task.id),
            id: task.id,
        });
        if LOGGED {
            let pushed = child.map_or(NO_CHILD, |child| child.key);
            self.log.extend(ns_since(self.start).to_ne_bytes());
            self.log.extend(task.key.to_ne_bytes());
            self.log.extend(pushed.to_ne_bytes());
        }
        child
    }
}

/// Stops the clock, adds up the workers' tallies and saves their logs.
pub fn reply<const LOGGED: bool>(request: &Request, bodies: &[Body<LOGGED>]) -> Reply {
    let ns = ns_since(bodies[0].start);
    if let Some(path) = request.text("log") {
        let logs: Vec<_> = bodies.iter().map(|body| body.log.as_slice()).collect();
        std::fs::write(path, logs.concat()).expect("cannot write the log");
    }
    vec![
        ("ns", ns),
        ("tasks", bodies.iter().map(|body| body.tasks).sum()),
        ("sum", bodies.iter().map(|body| body.sum).sum()),
    ]
}
