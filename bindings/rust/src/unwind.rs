//! Keeps panics from unwinding into the library.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Error;

/// Runs `body`, and turns its panic into [`Error::Panicked`].
#[inline]
pub(crate) fn catch<R>(body: impl FnOnce() -> R) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(body)).map_err(describe_panic)
}

#[cold]
pub(crate) fn describe_panic(payload: Box<dyn Any + Send>) -> Error {
    let literal = payload.downcast_ref::<&str>().copied();
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let message = literal
        .or(formatted)
        .unwrap_or("a payload that is not text");
    let error = Error::Panicked(message.to_owned());
    // A payload's destructor may panic as well, with another such payload.
    if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(second);
    }
    error
}
