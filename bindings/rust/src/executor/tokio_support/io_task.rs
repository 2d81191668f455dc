//! Sends a future from the executor back to the I/O runtime.

use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::task::JoinHandle;

use super::runtime::find_io_runtime;
use crate::{Error, unwind};

/// Runs a future on the I/O runtime, where heavy work cannot delay its sockets and timers.
///
/// In a job, or in a Tokio task that a job started, that is the runtime in which the executor was
/// created; if there was none, it is the first runtime from which a job was spawned. Anywhere else
/// it is the current runtime.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), libtakeaway::Error> {
/// let executor = libtakeaway::DedicatedExecutor::new("query", 2);
/// let job = executor.spawn(async {
///     libtakeaway::spawn_io(async { std::thread::current().id() }).await
/// });
/// assert_eq!(job.await??, std::thread::current().id());
/// # Ok(())
/// # }
/// ```
pub fn spawn_io<F>(future: F) -> IoTask<F::Output>
where
    F: Future<Output: Send + 'static> + Send + 'static,
{
    IoTask(find_io_runtime().map(|runtime| runtime.spawn(future)))
}

/// The result of [`spawn_io`], itself a future. Dropping it aborts the task.
///
/// | result | when |
/// | --- | --- |
/// | [`Error::Panicked`] | the task panicked |
/// | [`Error::Closed`] | the I/O runtime shut down before the task finished |
/// | [`Error::Invalid`] | there is no I/O runtime |
#[derive(Debug)]
#[must_use = "dropping an I/O task aborts it: await it"]
pub struct IoTask<R>(Option<JoinHandle<R>>);

impl<R> Future for IoTask<R> {
    type Output = Result<R, Error>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Some(task) = &mut self.get_mut().0 else {
            let message = "spawn_io has no I/O runtime: \
                           create the executor, or spawn a job, inside a Tokio runtime";
            return Poll::Ready(Err(Error::Invalid(message.to_owned())));
        };
        Pin::new(task).poll(context).map_err(|error| {
            let payload = error.try_into_panic();
            payload.map_or(Error::Closed, unwind::describe_panic)
        })
    }
}

impl<R> Drop for IoTask<R> {
    fn drop(&mut self) {
        if let Some(task) = &self.0 {
            task.abort();
        }
    }
}
