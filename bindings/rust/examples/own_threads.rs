//! Counts the ways to place ten queens, with an async worker on each of the program's own threads.
//! Apart from its imports, this is also a program for the `takeaway` crate.

use std::num::NonZeroU32;

use libtakeaway::{Config, Queue, Task, Worker, util::block_on};

const ALL_COLUMNS: u32 = (1 << 10) - 1;

/// The squares of the next row that the queens so far attack.
#[derive(Default)]
struct Board {
    columns: u32,
    left: u32,
    right: u32,
}

impl Board {
    fn successors(&self) -> impl Iterator<Item = Self> {
        let free = ALL_COLUMNS & !(self.columns | self.left | self.right);
        let queens = (0..ALL_COLUMNS.count_ones()).map(|column| 1 << column);
        queens
            .filter(move |queen| free & queen != 0)
            .map(|queen| Self {
                columns: self.columns | queen,
                left: (self.left | queen) << 1,
                right: (self.right | queen) >> 1,
            })
    }
}

impl Task for Board {
    type Priority = NonZeroU32;

    /// The fullest board first, which keeps the backlog small.
    fn priority(&self) -> NonZeroU32 {
        NonZeroU32::MIN.saturating_add(self.columns.count_ones())
    }
}

async fn work(queue: &Queue<Board>, id: usize) -> u32 {
    let mut worker = Worker::new(queue, id);
    if id == 0 {
        worker.enqueue_one(Board::default());
    }
    let mut solutions = 0;
    while let Some(board) = worker.next().await {
        solutions += u32::from(board.columns == ALL_COLUMNS);
        worker.enqueue(board.successors());
    }
    solutions
}

fn count_solutions() -> u32 {
    let queue = &Config::default().with_oneshot(true).build();
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..queue.config().num_workers().get())
            .map(|id| scope.spawn(move || block_on(work(queue, id))))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .sum()
    })
}

fn main() {
    println!("{} solutions", count_solutions());
}

#[test]
fn ten_queens_have_724_solutions() {
    assert_eq!(count_solutions(), 724);
}
