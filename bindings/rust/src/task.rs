//! What a queue needs to know about its tasks.

use std::marker::PhantomData;

use crate::TaskPriority;
use crate::priority::{Key, KeyType};

/// A unit of work. Any sized type will do: it may borrow, own memory or be empty.
///
/// A task is stored inline if it fits in 256 bytes with its priority and group, and is aligned to
/// 16 bytes at most. Any other is boxed.
///
/// ```
/// use std::cmp::Reverse;
///
/// struct Visit {
///     distance: u32,
///     node: u32,
/// }
///
/// impl libtakeaway::Task for Visit {
///     type Priority = Reverse<u32>;
///
///     fn priority(&self) -> Self::Priority {
///         Reverse(self.distance)
///     }
/// }
/// ```
pub trait Task {
    /// Selects the order: see [`TaskPriority`].
    type Priority: TaskPriority;

    /// Whether each span holds tasks of one [`group`](Self::group).
    const GROUPED: bool = false;

    /// The field that [`priority`](Self::priority) returns, from [`key_field!`](crate::key_field).
    /// Naming it spares the queue a copy of the key beside every task.
    const KEY_FIELD: Option<KeyField<Self>> = None;

    /// Read once, as the task enters the queue.
    fn priority(&self) -> Self::Priority;

    /// Read once, as the task enters the queue, if [`GROUPED`](Self::GROUPED) is set.
    fn group(&self) -> u32 {
        0
    }
}

impl Task for () {
    type Priority = ();

    fn priority(&self) {}
}

impl Task for ! {
    type Priority = Self;

    fn priority(&self) -> Self {
        *self
    }
}

/// Where a task of type `T` keeps its numeric key. Made by [`key_field!`](crate::key_field).
#[derive(Debug)]
pub struct KeyField<T: ?Sized> {
    pub(crate) offset: usize,
    pub(crate) key: KeyType,
    task: PhantomData<fn(&T)>,
}

impl<T> KeyField<T> {
    /// # Safety
    ///
    /// Every `T` holds a `K` at `offset`.
    #[doc(hidden)]
    pub const unsafe fn new<K: Key>(offset: usize, _field: fn(&T) -> K) -> Self {
        Self {
            offset,
            key: K::TYPE,
            task: PhantomData,
        }
    }
}

/// The value of [`Task::KEY_FIELD`] for a field of type `u32`, `u64`, `i32`, `i64`, `f32` or `f64`.
///
/// ```
/// use libtakeaway::{KeyField, Task, key_field};
///
/// struct Bid(u64);
///
/// impl Task for Bid {
///     type Priority = u64;
///     const KEY_FIELD: Option<KeyField<Self>> = key_field!(0);
///
///     fn priority(&self) -> u64 {
///         self.0
///     }
/// }
/// # libtakeaway::Config::default().build::<Bid>();
/// ```
///
/// The priority must be of the field's type, or its `Reverse`:
///
/// ```compile_fail,E0080
/// # use libtakeaway::{KeyField, Task, key_field};
/// # struct Bid(u32);
/// impl Task for Bid {
///     type Priority = u64;
///     const KEY_FIELD: Option<KeyField<Self>> = key_field!(0);
///
///     fn priority(&self) -> u64 {
///         self.0.into()
///     }
/// }
/// # libtakeaway::Config::default().build::<Bid>();
/// ```
#[macro_export]
macro_rules! key_field {
    ($field:tt) => {{
        let offset = ::core::mem::offset_of!(Self, $field);
        // Outside the unsafe block, so that a union's field does not compile.
        let read: fn(&Self) -> _ = |task| task.$field;
        // SAFETY: the offset and the type are those of one field.
        ::core::option::Option::Some(unsafe { $crate::KeyField::new(offset, read) })
    }};
}
