//! Shortest paths on a generated road grid, in parallel, checked against Dijkstra's algorithm.
//!
//! `cargo run --release --example shortest_paths -- [SIDE]`

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use libtakeaway::{Config, Error, Task};

/// Distances on a larger grid might not fit in 32 bits.
const MAX_SIDE: u32 = 10_000;

#[derive(Clone, Copy)]
struct Visit {
    distance: u32,
    node: u32,
}

impl Task for Visit {
    type Priority = Reverse<u32>;

    fn priority(&self) -> Self::Priority {
        Reverse(self.distance)
    }
}

fn parallel(roads: &Roads, config: Config) -> Result<Vec<u32>, Error> {
    let best: Vec<_> = roads.unreached().map(AtomicU32::new).collect();
    libtakeaway::run(config, [SOURCE], |context, visit| {
        if visit.distance > best[visit.node as usize].load(Relaxed) {
            return;
        }
        for next in roads.onward(visit) {
            let known = &best[next.node as usize];
            // Most roads improve nothing, and a load costs far less than a write.
            if next.distance < known.load(Relaxed)
                && next.distance < known.fetch_min(next.distance, Relaxed)
            {
                context.enqueue_one(next);
            }
        }
    })?;
    Ok(best.into_iter().map(AtomicU32::into_inner).collect())
}

fn dijkstra(roads: &Roads) -> Vec<u32> {
    let mut best: Vec<_> = roads.unreached().collect();
    let mut heap = BinaryHeap::from([Reverse((SOURCE.distance, SOURCE.node))]);
    while let Some(Reverse((distance, node))) = heap.pop() {
        if distance > best[node as usize] {
            continue;
        }
        for next in roads.onward(Visit { distance, node }) {
            if next.distance < best[next.node as usize] {
                best[next.node as usize] = next.distance;
                heap.push(Reverse((next.distance, next.node)));
            }
        }
    }
    best
}

const SOURCE: Visit = Visit {
    distance: 0,
    node: 0,
};

/// A square of crossings, each joined to its neighbours by roads of length 1 to 1,024.
struct Roads {
    side: u32,
}

impl Roads {
    /// The distances before the search.
    fn unreached(&self) -> impl Iterator<Item = u32> {
        (0..self.side * self.side).map(|node| if node == SOURCE.node { 0 } else { u32::MAX })
    }

    fn onward(&self, from: Visit) -> impl Iterator<Item = Visit> {
        let (side, x, y) = (self.side, from.node % self.side, from.node / self.side);
        [
            (x + 1, y),
            (x.wrapping_sub(1), y),
            (x, y + 1),
            (x, y.wrapping_sub(1)),
        ]
        .into_iter()
        .filter(move |&(x, y)| x < side && y < side)
        .map(move |(x, y)| {
            let node = y * side + x;
            let hash = (node + from.node).wrapping_mul(0x9E37_79B9);
            let length = 1 + ((hash ^ hash >> 15).wrapping_mul(0x85EB_CA6B) >> 22);
            Visit {
                distance: from.distance + length,
                node,
            }
        })
    }
}

fn main() -> Result<ExitCode, Error> {
    let side = std::env::args().nth(1).unwrap_or("1000".to_owned());
    let Ok(side @ 1..=MAX_SIDE) = side.parse() else {
        eprintln!("the side must be a number from 1 to {MAX_SIDE}, not {side:?}");
        return Ok(ExitCode::FAILURE);
    };
    let roads = Roads { side };

    let start = Instant::now();
    let distances = parallel(&roads, Config::default())?;
    println!("libtakeaway: {:.1?}", start.elapsed());
    let start = Instant::now();
    let expected = dijkstra(&roads);
    println!("Dijkstra:    {:.1?}", start.elapsed());

    if distances != expected {
        eprintln!("the distances differ");
        return Ok(ExitCode::FAILURE);
    }
    let corner = distances[distances.len() - 1];
    println!(
        "all {} distances agree; the far corner is at {corner}",
        distances.len()
    );
    Ok(ExitCode::SUCCESS)
}

#[test]
fn distances_match_dijkstra_at_any_worker_count() {
    let roads = Roads { side: 100 };
    let expected = dijkstra(&roads);
    for workers in [1, 2, 8, 64] {
        let config = Config::new(workers.try_into().unwrap());
        assert_eq!(parallel(&roads, config).as_ref(), Ok(&expected));
    }
}
