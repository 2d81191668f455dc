//! Consecutive slots, and the ownership of the tasks in them.

use std::ffi::c_void;
use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;

use super::slot::Slot;
use crate::Task;

/// The tasks handed out in one call, best first. Those that are not taken from it are dropped.
pub struct Span<'a, T: Task> {
    first: *mut c_void,
    len: usize,
    slots: PhantomData<&'a mut T>,
}

impl<'a, T: Task> Span<'a, T> {
    /// Looks at the tasks that are left, to prefetch for them or read their group.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        // SAFETY: the span owns these slots, and is borrowed.
        (0..self.len).map(|index| unsafe { Slot::<T>::peek(self.slot(index)) })
    }

    /// # Safety
    ///
    /// `first` is aligned for a slot's body, and starts `len` tasks that nothing else
    /// owns. The memory lasts as long as the span.
    #[inline]
    pub(super) unsafe fn new(first: *mut c_void, len: usize) -> Self {
        Self {
            first,
            len,
            slots: PhantomData,
        }
    }

    /// Takes over the tasks of a vector, where they lie. Only for plain slots.
    #[inline]
    pub(super) fn drain(tasks: &'a mut Vec<T>) -> Self {
        assert!(Slot::<T>::PLAIN);
        let len = tasks.len();
        // SAFETY: the vector gives up its tasks, and stays borrowed.
        unsafe {
            tasks.set_len(0);
            Self::new(tasks.as_mut_ptr().cast(), len)
        }
    }

    /// # Safety
    ///
    /// The memory has room for one more slot.
    #[inline]
    pub(super) unsafe fn push(&mut self, task: T) {
        // SAFETY: promised by the caller.
        unsafe { Slot::write(self.slot(self.len), task) };
        self.len += 1;
    }

    #[inline]
    pub(super) fn slot(&self, index: usize) -> *mut c_void {
        self.first.wrapping_byte_add(index * Slot::<T>::SIZE)
    }

    /// Gives up the tasks, once the library has accepted them.
    #[inline]
    pub(super) fn release(&mut self) {
        self.len = 0;
    }
}

impl<T: Task> Iterator for Span<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        let slot = self.first;
        self.first = self.slot(1);
        // SAFETY: the span owned this slot, and has moved past it.
        Some(unsafe { Slot::read(slot) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl<T: Task> ExactSizeIterator for Span<'_, T> {}

impl<T: Task> FusedIterator for Span<'_, T> {}

impl<T: Task> Drop for Span<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if Slot::<T>::NEEDS_DROP {
            while let Some(task) = self.next() {
                // If the task's destructor panics, this drops the rest.
                let mut rest = Self { ..*self };
                drop(task);
                rest.release();
            }
        }
    }
}

impl<T: Task + fmt::Debug> fmt::Debug for Span<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
