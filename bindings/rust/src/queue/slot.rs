//! A task as the library holds it: the task or its box, then its key, then its group.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::priority::Order;
use crate::{Task, TaskPriority, sys};

/// Memory for slots, as aligned as the library's own.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Block([u8; 16]);

/// Stack space for `BYTES` bytes of slots.
#[repr(C, align(16))]
pub(super) struct Room<const BYTES: usize = { sys::TQ_MAX_TASK_SIZE }>(MaybeUninit<[u8; BYTES]>);

impl<const BYTES: usize> Room<BYTES> {
    #[inline]
    pub(super) const fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    #[inline]
    pub(super) fn start(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }
}

/// The layout of `T`'s slots.
pub(super) struct Slot<T>(PhantomData<T>);

impl<T: Task> Slot<T> {
    pub(super) const ORDER: Order = T::Priority::ORDER;

    const KEY_SIZE: usize = match Self::ORDER {
        Order::None => 0,
        Order::Key(key) => key.size,
        Order::Compared => size_of::<T::Priority>(),
    };
    const GROUP_SIZE: usize = if T::GROUPED { size_of::<u32>() } else { 0 };

    const INLINE: bool = align_of::<T>() <= align_of::<Block>()
        && size_of::<T>() + Self::KEY_SIZE + Self::GROUP_SIZE <= sys::TQ_MAX_TASK_SIZE;
    const BODY: std::alloc::Layout = if Self::INLINE {
        std::alloc::Layout::new::<T>()
    } else {
        std::alloc::Layout::new::<Box<T>>()
    };

    /// The key's offset, if it is read from the task itself.
    const KEY_IN_TASK: Option<usize> = match T::KEY_FIELD {
        Some(field) => {
            assert!(
                matches!(Self::ORDER, Order::Key(key) if key.code == field.key.code),
                "KEY_FIELD must have the type of the priority"
            );
            if Self::INLINE {
                Some(field.offset)
            } else {
                None
            }
        }
        None => None,
    };
    pub(super) const KEY_OFFSET: usize = match Self::KEY_IN_TASK {
        Some(offset) => offset,
        None => Self::BODY.size(),
    };
    pub(super) const GROUP_OFFSET: usize = match Self::KEY_IN_TASK {
        Some(_) => Self::BODY.size(),
        None => Self::BODY.size() + Self::KEY_SIZE,
    };

    /// A multiple of the body's alignment, so that the library aligns each slot for it.
    pub(super) const SIZE: usize = {
        let used = Self::GROUP_OFFSET + Self::GROUP_SIZE;
        assert!(
            used <= sys::TQ_MAX_TASK_SIZE,
            "a priority must fit in 256 bytes with a pointer and the group"
        );
        // The library has copy loops for these sizes.
        let size = match used {
            0..=8 => 8,
            9..=16 => 16,
            17..=32 => 32,
            _ => used,
        };
        size.next_multiple_of(Self::BODY.align())
    };

    /// Whether an array of tasks is an array of slots as it stands.
    pub(super) const PLAIN: bool = Self::INLINE
        && Self::SIZE == size_of::<T>()
        && Self::GROUP_OFFSET + Self::GROUP_SIZE == size_of::<T>();

    pub(super) const NEEDS_DROP: bool = !Self::INLINE || std::mem::needs_drop::<T>();

    /// Makes room for `count` slots in the spare capacity of `blocks`.
    pub(super) fn reserve(blocks: &mut Vec<Block>, count: usize) -> *mut c_void {
        let bytes = count.saturating_mul(Self::SIZE);
        blocks.reserve(bytes.div_ceil(size_of::<Block>()));
        blocks.as_mut_ptr().cast()
    }

    /// Moves a task into a slot.
    ///
    /// # Safety
    ///
    /// `slot` has room for `SIZE` bytes, and is aligned for the body.
    #[inline]
    pub(super) unsafe fn write(slot: *mut c_void, task: T) {
        // SAFETY: every part lies within `SIZE`.
        unsafe {
            if Self::KEY_SIZE != 0 && Self::KEY_IN_TASK.is_none() {
                Self::write_key(slot.byte_add(Self::KEY_OFFSET), task.priority());
            }
            if T::GROUPED {
                let group = slot.byte_add(Self::GROUP_OFFSET).cast::<u32>();
                group.write_unaligned(task.group());
            }
            if Self::INLINE {
                slot.cast::<T>().write(task);
            } else {
                slot.cast::<Box<T>>().write(Box::new(task));
            }
        }
    }

    /// # Safety
    ///
    /// `key` has room for `KEY_SIZE` bytes.
    #[inline]
    pub(super) unsafe fn write_key(key: *mut c_void, priority: T::Priority) {
        // SAFETY: each arm writes `KEY_SIZE` bytes.
        unsafe {
            match (Self::ORDER, Self::KEY_SIZE) {
                (Order::None, _) => {}
                (Order::Key(_), 4) => key
                    .cast::<u32>()
                    .write_unaligned(priority.key_bits() as u32),
                (Order::Key(_), _) => key.cast::<u64>().write_unaligned(priority.key_bits()),
                (Order::Compared, _) => key.cast::<T::Priority>().write_unaligned(priority),
            }
        }
    }

    /// Moves the task out of a slot.
    ///
    /// # Safety
    ///
    /// `slot` is aligned for the body and holds a task, which nothing reads again.
    #[inline]
    pub(super) unsafe fn read(slot: *const c_void) -> T {
        // SAFETY: the reverse of `write`.
        unsafe {
            if Self::INLINE {
                slot.cast::<T>().read()
            } else {
                *slot.cast::<Box<T>>().read()
            }
        }
    }

    /// # Safety
    ///
    /// `slot` is aligned for the body, and holds its task for `'a`.
    #[inline]
    pub(super) unsafe fn peek<'a>(slot: *const c_void) -> &'a T {
        // SAFETY: the body is where `write` put it.
        unsafe {
            if Self::INLINE {
                &*slot.cast::<T>()
            } else {
                &*slot.cast::<Box<T>>()
            }
        }
    }

    /// The copy of a compared priority. Comparisons never see the task, so it need not be `Sync`.
    ///
    /// # Safety
    ///
    /// `slot` holds a task, and the order is `Compared`.
    #[inline]
    pub(super) unsafe fn priority(slot: *const c_void) -> T::Priority {
        // SAFETY: the priority is where `write_key` put it.
        unsafe {
            let priority = slot.byte_add(Self::KEY_OFFSET).cast::<T::Priority>();
            priority.read_unaligned()
        }
    }
}
