//! Settings of the threads that the library starts.

use std::ffi::CString;
use std::fmt;
use std::sync::Arc;

use crate::{Error, ffi, sys};

/// How library threads are set up, for [`Config::with_threads`](crate::Config::with_threads) and
/// [`ExecutorConfig::with_threads`](crate::ExecutorConfig::with_threads).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threads {
    pub(crate) name: Option<String>,
    pub(crate) stack_size: usize,
    keep_signals: bool,
    pub(crate) on_start: Hook,
    pub(crate) on_stop: Hook,
}

impl Threads {
    /// The library's defaults.
    pub const fn new() -> Self {
        Self {
            name: None,
            stack_size: 0,
            keep_signals: false,
            on_start: Hook(None),
            on_stop: Hook(None),
        }
    }

    /// Names the threads `NAME-INDEX`, with the name cut to fit 15 bytes.
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets the stack size in bytes, which is rounded up to what the system needs.
    pub fn with_stack_size(mut self, bytes: usize) -> Self {
        self.stack_size = bytes;
        self
    }

    /// Keeps the creator's signal mask. By default asynchronous signals are blocked.
    pub fn with_signals_kept(mut self, keep: bool) -> Self {
        self.keep_signals = keep;
        self
    }

    /// Calls `hook` with its index on each thread, before its first task. A panic ends the hook
    /// alone. An executor's spare thread has the index of the thread that it replaces, so two
    /// threads can have the same index.
    pub fn on_start(mut self, hook: impl Fn(usize) + Send + Sync + 'static) -> Self {
        self.on_start = Hook(Some(Arc::new(hook)));
        self
    }

    /// As [`on_start`](Self::on_start), after the thread's last task.
    pub fn on_stop(mut self, hook: impl Fn(usize) + Send + Sync + 'static) -> Self {
        self.on_stop = Hook(Some(Arc::new(hook)));
        self
    }

    pub(crate) fn c_name(&self) -> Result<Option<CString>, Error> {
        let name = self.name.as_ref();
        name.map(|name| ffi::c_string("the thread name", name.as_bytes()))
            .transpose()
    }

    pub(crate) fn flags(&self) -> u32 {
        ffi::flag(self.keep_signals, sys::TQ_KEEP_SIGNALS)
    }
}

impl Default for Threads {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Clone)]
pub(crate) struct Hook(Option<Arc<dyn Fn(usize) + Send + Sync>>);

impl Hook {
    pub(crate) fn call(&self, index: u32) {
        if let Some(hook) = &self.0 {
            hook(index as usize);
        }
    }

    fn address(&self) -> Option<*const ()> {
        self.0.as_ref().map(|hook| Arc::as_ptr(hook).cast())
    }
}

impl PartialEq for Hook {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Hook {}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address().fmt(f)
    }
}
