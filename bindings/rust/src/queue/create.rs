//! Describes a task type and a `Config` to the library.

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering;

use super::context::WORKER_ID;
use super::execute::Execute;
use super::reentry::{self, Callback};
use super::shared::Shared;
use super::slot::Slot;
use crate::error::check;
use crate::ffi::{flag, narrow};
use crate::priority::Order;
use crate::{Config, Error, Task, TaskPriority, sys};

/// Creates the library's queue. The result came from `Box::into_non_null`.
pub(super) fn create<T: Task>(config: Config, execute: Execute) -> Result<NonNull<Shared>, Error> {
    let name = config.threads.c_name()?;
    let mut raw_config = sys::tq_config_t {
        struct_size: size_of::<sys::tq_config_t>(),
        task_size: Slot::<T>::SIZE,
        capacity: config.capacity,
        workers: narrow(config.num_workers().get()),
        batch_size: config.batch_size.map_or(0, |size| narrow(size.get())),
        flags: flag(config.oneshot(), sys::TQ_ONESHOT)
            | flag(config.fifo, sys::TQ_FIFO)
            | flag(T::Priority::LOWEST_FIRST, sys::TQ_LOWEST_FIRST)
            | flag(T::GROUPED, sys::TQ_GROUPED)
            | config.threads.flags(),
        drop: Slot::<T>::NEEDS_DROP.then_some(drop_task::<T>),
        wake: Some(wake),
        name: name.as_deref().map_or(ptr::null(), |name| name.as_ptr()),
        stack_size: config.threads.stack_size,
        on_start: Some(on_start),
        on_stop: Some(on_stop),
        ..Default::default()
    };
    match Slot::<T>::ORDER {
        Order::None => {}
        Order::Key(key) => {
            raw_config.key_type = key.code;
            raw_config.key_offset = narrow(Slot::<T>::KEY_OFFSET);
        }
        Order::Compared => raw_config.compare = Some(compare::<T>),
    }
    if T::GROUPED {
        raw_config.group_offset = narrow(Slot::<T>::GROUP_OFFSET);
    }
    match execute {
        Execute::Tasks(execute) => raw_config.execute = Some(execute),
        Execute::Spans(execute) => raw_config.execute_batch = Some(execute),
    }

    let shared = Box::into_non_null(Box::new(Shared::new(config)));
    raw_config.user = shared.as_ptr().cast();
    let mut raw = ptr::null_mut();
    // SAFETY: the callbacks fit `T`'s slots, and `shared` outlives the queue, if there is one.
    unsafe {
        check(sys::tq_queue_create(&raw_config, &mut raw, ptr::null_mut()))
            .inspect_err(|_| drop(Box::from_non_null(shared)))?;
        shared.as_ref().raw.store(raw, Ordering::Relaxed);
    }
    Ok(shared)
}

unsafe extern "C" fn compare<T: Task>(
    a: *const c_void,
    b: *const c_void,
    user: *mut c_void,
) -> c_int {
    // SAFETY: the library passes two queued tasks, and `user` from `create`.
    let (a, b, shared) = unsafe {
        (
            Slot::<T>::priority(a),
            Slot::<T>::priority(b),
            &*user.cast(),
        )
    };
    let order = reentry::enter(shared, Callback::CompareOrWake, || a.partial_cmp(&b));
    order.flatten().map_or(0, |order| order as c_int)
}

unsafe extern "C" fn drop_task<T: Task>(task: *mut c_void, user: *mut c_void) {
    // SAFETY: the library gives up the task, and passes `user` from `create`.
    let (task, shared) = unsafe { (Slot::<T>::read(task), &*user.cast()) };
    reentry::enter(shared, Callback::Drop, || drop(task));
}

unsafe extern "C" fn wake(worker: u32, user: *mut c_void) {
    // SAFETY: `user` is from `create`.
    let shared: &Shared = unsafe { &*user.cast() };
    reentry::enter(shared, Callback::CompareOrWake, || {
        shared.wakeup(worker as usize).wake()
    });
}

unsafe extern "C" fn on_start(index: u32, user: *mut c_void) {
    // SAFETY: `user` is from `create`.
    let shared: &Shared = unsafe { &*user.cast() };
    WORKER_ID.set(index);
    shared.catch(|| shared.config.threads.on_start.call(index));
}

unsafe extern "C" fn on_stop(index: u32, user: *mut c_void) {
    // SAFETY: `user` is from `create`.
    let shared: &Shared = unsafe { &*user.cast() };
    shared.catch(|| shared.config.threads.on_stop.call(index));
}
