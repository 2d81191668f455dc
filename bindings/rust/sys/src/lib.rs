//! The C interface of libtakeaway, name for name. `takeaway.h` gives the
//! meanings and the rules; the `libtakeaway` crate wraps them safely.

#![no_std]
#![allow(non_camel_case_types)]

use core::ffi::{c_char, c_int, c_void};
use core::marker::{PhantomData, PhantomPinned};

pub const TQ_VERSION_MAJOR: u32 = 1;
pub const TQ_VERSION_MINOR: u32 = 0;
pub const TQ_VERSION_PATCH: u32 = 0;
pub const TQ_VERSION: u32 = TQ_VERSION_MAJOR << 16 | TQ_VERSION_MINOR << 8 | TQ_VERSION_PATCH;

pub const TQ_MAX_TASK_SIZE: usize = 256;
pub const TQ_MAX_WORKERS: usize = 4096;
pub const TQ_MAX_THREADS: usize = 65536;
pub const TQ_MAX_BATCH_SIZE: usize = 65536;
pub const TQ_MAX_STRUCT_SIZE: usize = 4096;
pub const TQ_MAX_STACK_SIZE: u64 = 1 << 36;
pub const TQ_MAX_CALL_BYTES: u64 = 1 << 36;
pub const TQ_MAX_TIMELINE_EVENTS: usize = 1 << 24;

pub const TQ_FOREVER: u64 = u64::MAX;
pub const TQ_ANY_WORKER: u32 = u32::MAX;
pub const TQ_ALL_WORKERS: u32 = u32::MAX;

pub type tq_status_t = i32;
pub const TQ_OK: tq_status_t = 0;
pub const TQ_PENDING: tq_status_t = 1;
pub const TQ_CLOSED: tq_status_t = 2;
pub const TQ_FULL: tq_status_t = 3;
pub const TQ_TIMED_OUT: tq_status_t = 4;
pub const TQ_CANCELLED: tq_status_t = 5;
pub const TQ_FAILED: tq_status_t = 6;
pub const TQ_INVALID: tq_status_t = 7;
pub const TQ_NO_MEMORY: tq_status_t = 8;
pub const TQ_SYSTEM: tq_status_t = 9;

pub const TQ_KEY_NONE: u32 = 0;
pub const TQ_KEY_U32: u32 = 1;
pub const TQ_KEY_U64: u32 = 2;
pub const TQ_KEY_I32: u32 = 3;
pub const TQ_KEY_I64: u32 = 4;
pub const TQ_KEY_F32: u32 = 5;
pub const TQ_KEY_F64: u32 = 6;

pub const TQ_ONESHOT: u32 = 1;
pub const TQ_LOWEST_FIRST: u32 = 2;
pub const TQ_FIFO: u32 = 4;
pub const TQ_GROUPED: u32 = 8;
pub const TQ_KEEP_SIGNALS: u32 = 16;

pub const TQ_DRAIN: u32 = 0;
pub const TQ_DISCARD: u32 = 1;

pub const TQ_KEEP_NICE: u32 = 32;

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[repr(C)]
        pub struct $name([u8; 0], PhantomData<(*mut u8, PhantomPinned)>);
    )*};
}
handles!(tq_queue_t, tq_worker_t, tq_enqueuer_t);
handles!(tq_executor_t, tq_job_t, tq_completions_t);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct tq_error_t {
    pub message: [c_char; 256],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct tq_config_t {
    pub struct_size: usize,
    pub task_size: usize,
    pub capacity: usize,
    pub workers: u32,
    pub batch_size: u32,
    pub flags: u32,
    pub key_type: u32,
    pub key_offset: u32,
    pub group_offset: u32,
    pub compare: Option<
        unsafe extern "C" fn(a: *const c_void, b: *const c_void, user: *mut c_void) -> c_int,
    >,
    pub execute: Option<
        unsafe extern "C" fn(worker: *mut tq_worker_t, task: *mut c_void, user: *mut c_void),
    >,
    pub execute_batch: Option<
        unsafe extern "C" fn(
            worker: *mut tq_worker_t,
            tasks: *mut c_void,
            count: usize,
            user: *mut c_void,
        ),
    >,
    pub drop: Option<unsafe extern "C" fn(task: *mut c_void, user: *mut c_void)>,
    pub wake: Option<unsafe extern "C" fn(worker: u32, user: *mut c_void)>,
    pub user: *mut c_void,
    pub name: *const c_char,
    pub stack_size: usize,
    pub on_start: Option<unsafe extern "C" fn(index: u32, user: *mut c_void)>,
    pub on_stop: Option<unsafe extern "C" fn(index: u32, user: *mut c_void)>,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct tq_stats_t {
    pub struct_size: usize,
    pub queued: u64,
    pub run: u64,
    pub dropped: u64,
    pub refreshes: u64,
    pub steals: u64,
    pub rescues: u64,
    pub sleeps: u64,
    pub idle_ns: u64,
    pub peeks: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct tq_executor_config_t {
    pub struct_size: usize,
    pub capacity: usize,
    pub threads: u32,
    pub flags: u32,
    pub nice: u32,
    pub reserved: u32,
    pub user: *mut c_void,
    pub name: *const c_char,
    pub stack_size: usize,
    pub on_start: Option<unsafe extern "C" fn(index: u32, user: *mut c_void)>,
    pub on_stop: Option<unsafe extern "C" fn(index: u32, user: *mut c_void)>,
    pub max_threads: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct tq_job_spec_t {
    pub struct_size: usize,
    pub run: Option<unsafe extern "C" fn(job: *mut tq_job_t, user: *mut c_void) -> tq_status_t>,
    pub done: Option<unsafe extern "C" fn(result: tq_status_t, user: *mut c_void)>,
    pub user: *mut c_void,
    pub completions: *mut tq_completions_t,
    pub priority: i64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct tq_executor_stats_t {
    pub struct_size: usize,
    pub queued: u64,
    pub running: u64,
    pub parked: u64,
    pub ended: u64,
    pub failed: u64,
    pub cancelled: u64,
    pub queued_ns: u64,
}

unsafe extern "C" {
    pub fn tq_status_string(status: tq_status_t) -> *const c_char;
    pub fn tq_get_last_error() -> *const c_char;
    pub fn tq_version() -> u32;

    pub fn tq_queue_create(
        config: *const tq_config_t,
        queue: *mut *mut tq_queue_t,
        error: *mut tq_error_t,
    ) -> tq_status_t;
    pub fn tq_queue_destroy(queue: *mut tq_queue_t) -> tq_status_t;
    pub fn tq_queue_workers(queue: *const tq_queue_t) -> u32;
    pub fn tq_queue_submit(
        queue: *mut tq_queue_t,
        tasks: *const c_void,
        count: usize,
        timeout: u64,
    ) -> tq_status_t;
    pub fn tq_queue_run(queue: *mut tq_queue_t) -> tq_status_t;
    pub fn tq_queue_start(queue: *mut tq_queue_t) -> tq_status_t;
    pub fn tq_queue_wait_idle(queue: *mut tq_queue_t, timeout: u64) -> tq_status_t;
    pub fn tq_queue_cancel(queue: *mut tq_queue_t, reason: tq_status_t) -> tq_status_t;
    pub fn tq_queue_set_cutoff(queue: *mut tq_queue_t, key: *const c_void) -> tq_status_t;
    pub fn tq_queue_shutdown(queue: *mut tq_queue_t, mode: u32) -> tq_status_t;
    pub fn tq_queue_join(queue: *mut tq_queue_t, timeout: u64) -> tq_status_t;

    pub fn tq_worker_create(
        queue: *mut tq_queue_t,
        index: u32,
        worker: *mut *mut tq_worker_t,
    ) -> tq_status_t;
    pub fn tq_worker_destroy(worker: *mut tq_worker_t);
    pub fn tq_worker_index(worker: *const tq_worker_t) -> u32;
    pub fn tq_worker_queue(worker: *const tq_worker_t) -> *mut tq_queue_t;
    pub fn tq_worker_push(worker: *mut tq_worker_t, task: *const c_void) -> tq_status_t;
    pub fn tq_worker_push_many(
        worker: *mut tq_worker_t,
        tasks: *const c_void,
        count: usize,
    ) -> tq_status_t;
    pub fn tq_worker_next(worker: *mut tq_worker_t, task: *mut c_void) -> tq_status_t;
    pub fn tq_worker_take(
        worker: *mut tq_worker_t,
        tasks: *mut c_void,
        max: usize,
        count: *mut usize,
        timeout: u64,
    ) -> tq_status_t;
    pub fn tq_worker_pause(worker: *mut tq_worker_t);
    pub fn tq_worker_run(worker: *mut tq_worker_t) -> tq_status_t;

    pub fn tq_enqueuer_create(
        queue: *mut tq_queue_t,
        worker: u32,
        enqueuer: *mut *mut tq_enqueuer_t,
    ) -> tq_status_t;
    pub fn tq_enqueuer_push(
        enqueuer: *mut tq_enqueuer_t,
        tasks: *const c_void,
        count: usize,
        timeout: u64,
    ) -> tq_status_t;
    pub fn tq_enqueuer_destroy(enqueuer: *mut tq_enqueuer_t);

    pub fn tq_queue_stats(
        queue: *const tq_queue_t,
        worker: u32,
        stats: *mut tq_stats_t,
    ) -> tq_status_t;
    pub fn tq_queue_timeline_start(queue: *mut tq_queue_t, events: usize) -> tq_status_t;
    pub fn tq_queue_timeline_stop(queue: *mut tq_queue_t) -> tq_status_t;
    pub fn tq_queue_timeline_write(
        queue: *mut tq_queue_t,
        path: *const c_char,
        error: *mut tq_error_t,
    ) -> tq_status_t;

    pub fn tq_executor_create(
        config: *const tq_executor_config_t,
        executor: *mut *mut tq_executor_t,
        error: *mut tq_error_t,
    ) -> tq_status_t;
    pub fn tq_executor_threads(executor: *const tq_executor_t) -> u32;
    pub fn tq_executor_spawn(
        executor: *mut tq_executor_t,
        spec: *const tq_job_spec_t,
        job: *mut *mut tq_job_t,
    ) -> tq_status_t;
    pub fn tq_executor_shutdown(executor: *mut tq_executor_t, mode: u32) -> tq_status_t;
    pub fn tq_executor_join(executor: *mut tq_executor_t, timeout: u64) -> tq_status_t;
    pub fn tq_executor_destroy(executor: *mut tq_executor_t) -> tq_status_t;
    pub fn tq_executor_stats(
        executor: *const tq_executor_t,
        stats: *mut tq_executor_stats_t,
    ) -> tq_status_t;
    pub fn tq_executor_timeline_start(executor: *mut tq_executor_t, events: usize) -> tq_status_t;
    pub fn tq_executor_timeline_stop(executor: *mut tq_executor_t) -> tq_status_t;
    pub fn tq_executor_timeline_write(
        executor: *mut tq_executor_t,
        path: *const c_char,
        error: *mut tq_error_t,
    ) -> tq_status_t;

    pub fn tq_job_wait(job: *mut tq_job_t, timeout: u64) -> tq_status_t;
    pub fn tq_job_cancel(job: *mut tq_job_t);
    pub fn tq_job_cancel_requested(job: *const tq_job_t) -> c_int;
    pub fn tq_job_wake(job: *mut tq_job_t);
    pub fn tq_job_retain(job: *mut tq_job_t);
    pub fn tq_job_release(job: *mut tq_job_t);
    pub fn tq_job_executor(job: *const tq_job_t) -> *mut tq_executor_t;
    pub fn tq_job_fail(job: *mut tq_job_t, message: *const c_char) -> tq_status_t;
    pub fn tq_job_message(job: *const tq_job_t) -> *const c_char;

    pub fn tq_completions_create(
        completions: *mut *mut tq_completions_t,
        error: *mut tq_error_t,
    ) -> tq_status_t;
    pub fn tq_completions_fd(completions: *const tq_completions_t) -> c_int;
    pub fn tq_completions_dispatch(completions: *mut tq_completions_t, max: usize) -> usize;
    pub fn tq_completions_destroy(completions: *mut tq_completions_t) -> tq_status_t;
}
