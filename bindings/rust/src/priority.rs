//! Priorities, and which of the library's three orders each one gets.

use std::cmp::Reverse;
use std::num::NonZero;
use std::time::{Duration, Instant};

use crate::sys;

/// A task's priority. The greatest runs first; [`Reverse`] makes it the least.
///
/// | type | order |
/// | --- | --- |
/// | `()` | None: newest first, or oldest with [`Config::with_fifo`](crate::Config::with_fifo) |
/// | integers up to 64 bits, their `NonZero` forms, `bool`, `f32`, `f64` | A numeric key. NaN runs last. |
/// | tuples, arrays, `&str`, `Duration`, `Instant`, 128-bit integers, your own | Compared with [`PartialOrd`] |
///
/// A numeric key is several times faster than comparing, and only it allows a
/// [cutoff](crate::Queue::set_cutoff). Your own type needs an empty `impl`:
///
/// ```
/// #[derive(Clone, Copy, PartialEq, PartialOrd)]
/// enum Urgency {
///     Background,
///     Interactive,
/// }
///
/// impl libtakeaway::TaskPriority for Urgency {}
/// ```
///
/// A comparison that is inconsistent or panics costs order, never a task. One that uses the queue
/// that it is ordering panics.
pub trait TaskPriority: Copy + PartialOrd + Send + Sync {
    #[doc(hidden)]
    const ORDER: Order = Order::Compared;

    #[doc(hidden)]
    const LOWEST_FIRST: bool = false;

    /// The numeric key's bits, in the low half if it has 32.
    #[doc(hidden)]
    fn key_bits(self) -> u64 {
        0
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Order {
    None,
    Key(KeyType),
    Compared,
}

#[derive(Clone, Copy, Debug)]
pub struct KeyType {
    /// One of `TQ_KEY_*`.
    pub(crate) code: u32,
    pub(crate) size: usize,
}

/// The six numbers that the library reads as they are: `u32`, `u64`, `i32`, `i64`, `f32`, `f64`.
pub trait Key {
    const TYPE: KeyType;
}

macro_rules! keys {
    ($($key:ty: $code:ident, $bits:ty;)*) => {$(
        impl Key for $key {
            const TYPE: KeyType = KeyType { code: sys::$code, size: size_of::<$key>() };
        }

        impl TaskPriority for $key {
            const ORDER: Order = Order::Key(Self::TYPE);

            #[inline]
            fn key_bits(self) -> u64 {
                <$bits>::from_ne_bytes(self.to_ne_bytes()).into()
            }
        }
    )*};
}

keys! {
    u32: TQ_KEY_U32, u32;
    u64: TQ_KEY_U64, u64;
    i32: TQ_KEY_I32, u32;
    i64: TQ_KEY_I64, u64;
    f32: TQ_KEY_F32, u32;
    f64: TQ_KEY_F64, u64;
}

macro_rules! converted_to_keys {
    ($($priority:ty),* => $key:ty, $convert:expr) => {$(
        impl TaskPriority for $priority {
            const ORDER: Order = <$key>::ORDER;

            #[inline]
            fn key_bits(self) -> u64 {
                ($convert(self) as $key).key_bits()
            }
        }
    )*};
}

converted_to_keys!(bool, u8, u16 => u32, u32::from);
converted_to_keys!(i8, i16 => i32, i32::from);
converted_to_keys!(usize => u64, usize::from);
converted_to_keys!(isize => i64, isize::from);
converted_to_keys!(NonZero<u8>, NonZero<u16>, NonZero<u32> => u32, NonZero::get);
converted_to_keys!(NonZero<i8>, NonZero<i16>, NonZero<i32> => i32, NonZero::get);
converted_to_keys!(NonZero<u64>, NonZero<usize> => u64, NonZero::get);
converted_to_keys!(NonZero<i64>, NonZero<isize> => i64, NonZero::get);

impl TaskPriority for () {
    const ORDER: Order = Order::None;
}

impl TaskPriority for ! {
    const ORDER: Order = Order::None;
}

impl<P: TaskPriority> TaskPriority for Reverse<P> {
    const ORDER: Order = P::ORDER;
    // A comparison is reversed by `Reverse` itself.
    const LOWEST_FIRST: bool = matches!(P::ORDER, Order::Key(_)) && !P::LOWEST_FIRST;

    #[inline]
    fn key_bits(self) -> u64 {
        self.0.key_bits()
    }
}

impl TaskPriority for u128 {}
impl TaskPriority for i128 {}
impl TaskPriority for &str {}
impl TaskPriority for Duration {}
impl TaskPriority for Instant {}
impl<P: TaskPriority, const N: usize> TaskPriority for [P; N] {}
impl<A: TaskPriority, B: TaskPriority> TaskPriority for (A, B) {}
impl<A: TaskPriority, B: TaskPriority, C: TaskPriority> TaskPriority for (A, B, C) {}
