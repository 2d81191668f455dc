//! Arguments in the forms that the library takes.

use std::ffi::CString;
use std::time::Duration;

use crate::{Error, sys};

/// A timeout. One too long to count has no limit.
pub(crate) fn nanoseconds(timeout: Duration) -> u64 {
    timeout.as_nanos().try_into().unwrap_or(sys::TQ_FOREVER)
}

/// A count or index. One too large stays too large, and never becomes `TQ_ANY_WORKER` or
/// `TQ_ALL_WORKERS`, so the library refuses it.
pub(crate) fn narrow(value: usize) -> u32 {
    value.min(i32::MAX as usize) as u32
}

pub(crate) fn flag(enabled: bool, bit: u32) -> u32 {
    if enabled { bit } else { 0 }
}

pub(crate) fn c_string(what: &str, bytes: &[u8]) -> Result<CString, Error> {
    CString::new(bytes).map_err(|_| Error::Invalid(format!("{what} contains a NUL byte")))
}
