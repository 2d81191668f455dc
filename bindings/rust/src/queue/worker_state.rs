//! One-call runs in which each worker has mutable state of its own.

use std::cell::UnsafeCell;

use crate::{Config, Context, Error, Span, Task, run, run_spans};

/// As [`run`], with a state for each worker: a tally or a scratch buffer that needs no lock. `init`
/// makes one from the worker's id, and the run returns them in that order.
///
/// ```
/// let sums = libtakeaway::run_with(Default::default(), [(); 100], |_| 0, |_, sum, ()| *sum += 1)?;
/// assert_eq!(sums.iter().sum::<u32>(), 100);
/// # Ok::<(), libtakeaway::Error>(())
/// ```
pub fn run_with<T: Task + Send, S: Send>(
    config: Config,
    seeds: impl IntoIterator<Item = T>,
    init: impl FnMut(usize) -> S,
    execute: impl Fn(&Context<T>, &mut S, T) + Sync,
) -> Result<Vec<S>, Error> {
    let states = states(&config, init);
    let lent = &states[..];
    run(config, seeds, move |context, task| {
        // SAFETY: this is the run's only use of the states.
        execute(context, unsafe { &mut *lent[context.id()].0.get() }, task);
    })?;
    Ok(states.into_iter().map(State::into_inner).collect())
}

/// As [`run_spans`], with a state for each worker: see [`run_with`].
pub fn run_spans_with<T: Task + Send, S: Send>(
    config: Config,
    seeds: impl IntoIterator<Item = T>,
    init: impl FnMut(usize) -> S,
    execute: impl Fn(&Context<T>, &mut S, Span<'_, T>) + Sync,
) -> Result<Vec<S>, Error> {
    let states = states(&config, init);
    let lent = &states[..];
    run_spans(config, seeds, move |context, span| {
        // SAFETY: this is the run's only use of the states.
        execute(context, unsafe { &mut *lent[context.id()].0.get() }, span);
    })?;
    Ok(states.into_iter().map(State::into_inner).collect())
}

/// On cache lines of its own.
#[repr(align(128))]
struct State<S>(UnsafeCell<S>);

// SAFETY: only its worker reaches a state, and a worker's calls to execute never overlap or nest.
unsafe impl<S: Send> Sync for State<S> {}

impl<S> State<S> {
    fn into_inner(self) -> S {
        self.0.into_inner()
    }
}

fn states<S>(config: &Config, init: impl FnMut(usize) -> S) -> Vec<State<S>> {
    // A count past the limit is refused by the run, and gets no memory first.
    let workers = config.num_workers().get().min(crate::sys::TQ_MAX_WORKERS);
    (0..workers)
        .map(init)
        .map(UnsafeCell::new)
        .map(State)
        .collect()
}
