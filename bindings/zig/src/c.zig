//! takeaway.h in Zig. tests/layout.zig compares every declaration with the
//! header's, which spares each user the slow first run of the C translator.

pub const TQ_VERSION_MAJOR = 1;
pub const TQ_MAX_TASK_SIZE = 256;

pub const tq_status_t = i32;
pub const TQ_OK = 0;
pub const TQ_PENDING = 1;
pub const TQ_CLOSED = 2;
pub const TQ_FULL = 3;
pub const TQ_TIMED_OUT = 4;
pub const TQ_CANCELLED = 5;
pub const TQ_FAILED = 6;
pub const TQ_INVALID = 7;
pub const TQ_NO_MEMORY = 8;
pub const TQ_SYSTEM = 9;
pub const TQ_FOREVER = 0xFFFF_FFFF_FFFF_FFFF;

pub const TQ_KEY_U32 = 1;
pub const TQ_KEY_U64 = 2;
pub const TQ_KEY_I32 = 3;
pub const TQ_KEY_I64 = 4;
pub const TQ_KEY_F32 = 5;
pub const TQ_KEY_F64 = 6;

pub const TQ_ONESHOT = 1;
pub const TQ_LOWEST_FIRST = 2;
pub const TQ_FIFO = 4;
pub const TQ_GROUPED = 8;
pub const TQ_KEEP_SIGNALS = 16;
pub const TQ_KEEP_NICE = 32;

pub const TQ_DRAIN = 0;
pub const TQ_DISCARD = 1;
pub const TQ_ANY_WORKER = 0xFFFF_FFFF;
pub const TQ_ALL_WORKERS = 0xFFFF_FFFF;

pub const tq_queue_t = opaque {};
pub const tq_worker_t = opaque {};
pub const tq_enqueuer_t = opaque {};
pub const tq_executor_t = opaque {};
pub const tq_job_t = opaque {};
pub const tq_completions_t = opaque {};

pub const tq_error_t = extern struct {
    message: [256]u8 = @splat(0),
};

pub const tq_config_t = extern struct {
    struct_size: usize = @sizeOf(tq_config_t),
    task_size: usize = 0,
    capacity: usize = 0,
    workers: u32 = 0,
    batch_size: u32 = 0,
    flags: u32 = 0,
    key_type: u32 = 0,
    key_offset: u32 = 0,
    group_offset: u32 = 0,
    compare: ?*const fn (*const anyopaque, *const anyopaque, ?*anyopaque) callconv(.c) c_int = null,
    execute: ?*const fn (*tq_worker_t, *anyopaque, ?*anyopaque) callconv(.c) void = null,
    execute_batch: ?*const fn (*tq_worker_t, *anyopaque, usize, ?*anyopaque) callconv(.c) void = null,
    drop: ?*const fn (*anyopaque, ?*anyopaque) callconv(.c) void = null,
    wake: ?*const fn (u32, ?*anyopaque) callconv(.c) void = null,
    user: ?*anyopaque = null,
    name: ?[*:0]const u8 = null,
    stack_size: usize = 0,
    on_start: ?*const fn (u32, ?*anyopaque) callconv(.c) void = null,
    on_stop: ?*const fn (u32, ?*anyopaque) callconv(.c) void = null,
};

pub const tq_stats_t = extern struct {
    struct_size: usize = @sizeOf(tq_stats_t),
    /// Tasks waiting now.
    queued: u64 = 0,
    /// Tasks handed out.
    run: u64 = 0,
    dropped: u64 = 0,
    refreshes: u64 = 0,
    /// Offers taken from other workers.
    steals: u64 = 0,
    /// Reaches behind a busy worker.
    rescues: u64 = 0,
    sleeps: u64 = 0,
    /// Time spent asking for a task and finding none.
    idle_ns: u64 = 0,
    /// Looks at another worker's offer, taken or not.
    peeks: u64 = 0,
};

pub const tq_executor_config_t = extern struct {
    struct_size: usize = @sizeOf(tq_executor_config_t),
    capacity: usize = 0,
    threads: u32 = 0,
    flags: u32 = 0,
    nice: u32 = 0,
    reserved: u32 = 0,
    user: ?*anyopaque = null,
    name: ?[*:0]const u8 = null,
    stack_size: usize = 0,
    on_start: ?*const fn (u32, ?*anyopaque) callconv(.c) void = null,
    on_stop: ?*const fn (u32, ?*anyopaque) callconv(.c) void = null,
    max_threads: usize = 0,
};

pub const tq_job_spec_t = extern struct {
    struct_size: usize = @sizeOf(tq_job_spec_t),
    run: ?*const fn (*tq_job_t, ?*anyopaque) callconv(.c) tq_status_t = null,
    done: ?*const fn (tq_status_t, ?*anyopaque) callconv(.c) void = null,
    user: ?*anyopaque = null,
    completions: ?*tq_completions_t = null,
    priority: i64 = 0,
};

pub const tq_executor_stats_t = extern struct {
    struct_size: usize = @sizeOf(tq_executor_stats_t),
    /// Jobs waiting now, woken ones included.
    queued: u64 = 0,
    running: u64 = 0,
    parked: u64 = 0,
    /// Jobs that have ended, with any result.
    ended: u64 = 0,
    failed: u64 = 0,
    cancelled: u64 = 0,
    /// The sum of waits from a spawn or wake to its run.
    queued_ns: u64 = 0,
};

pub extern fn tq_get_last_error() [*:0]const u8;

pub extern fn tq_queue_create(*const tq_config_t, **tq_queue_t, ?*tq_error_t) tq_status_t;
pub extern fn tq_queue_destroy(*tq_queue_t) tq_status_t;
pub extern fn tq_queue_workers(*const tq_queue_t) u32;
pub extern fn tq_queue_submit(*tq_queue_t, *const anyopaque, usize, u64) tq_status_t;
pub extern fn tq_queue_run(*tq_queue_t) tq_status_t;
pub extern fn tq_queue_start(*tq_queue_t) tq_status_t;
pub extern fn tq_queue_wait_idle(*tq_queue_t, u64) tq_status_t;
pub extern fn tq_queue_cancel(*tq_queue_t, tq_status_t) tq_status_t;
pub extern fn tq_queue_set_cutoff(*tq_queue_t, *const anyopaque) tq_status_t;
pub extern fn tq_queue_shutdown(*tq_queue_t, u32) tq_status_t;
pub extern fn tq_queue_join(*tq_queue_t, u64) tq_status_t;
pub extern fn tq_queue_stats(*const tq_queue_t, u32, *tq_stats_t) tq_status_t;
pub extern fn tq_queue_timeline_start(*tq_queue_t, usize) tq_status_t;
pub extern fn tq_queue_timeline_stop(*tq_queue_t) tq_status_t;
pub extern fn tq_queue_timeline_write(*tq_queue_t, [*:0]const u8, ?*tq_error_t) tq_status_t;

pub extern fn tq_worker_create(*tq_queue_t, u32, **tq_worker_t) tq_status_t;
pub extern fn tq_worker_destroy(*tq_worker_t) void;
pub extern fn tq_worker_index(*const tq_worker_t) u32;
pub extern fn tq_worker_queue(*const tq_worker_t) *tq_queue_t;
pub extern fn tq_worker_push(*tq_worker_t, *const anyopaque) tq_status_t;
pub extern fn tq_worker_push_many(*tq_worker_t, *const anyopaque, usize) tq_status_t;
pub extern fn tq_worker_next(*tq_worker_t, *anyopaque) tq_status_t;
pub extern fn tq_worker_take(*tq_worker_t, *anyopaque, usize, *usize, u64) tq_status_t;
pub extern fn tq_worker_pause(*tq_worker_t) void;
pub extern fn tq_worker_run(*tq_worker_t) tq_status_t;

pub extern fn tq_enqueuer_create(*tq_queue_t, u32, **tq_enqueuer_t) tq_status_t;
pub extern fn tq_enqueuer_push(*tq_enqueuer_t, *const anyopaque, usize, u64) tq_status_t;
pub extern fn tq_enqueuer_destroy(*tq_enqueuer_t) void;

pub extern fn tq_executor_create(*const tq_executor_config_t, **tq_executor_t, ?*tq_error_t) tq_status_t;
pub extern fn tq_executor_threads(*const tq_executor_t) u32;
pub extern fn tq_executor_spawn(*tq_executor_t, *const tq_job_spec_t, **tq_job_t) tq_status_t;
pub extern fn tq_executor_shutdown(*tq_executor_t, u32) tq_status_t;
pub extern fn tq_executor_join(*tq_executor_t, u64) tq_status_t;
pub extern fn tq_executor_destroy(*tq_executor_t) tq_status_t;
pub extern fn tq_executor_stats(*const tq_executor_t, *tq_executor_stats_t) tq_status_t;
pub extern fn tq_executor_timeline_start(*tq_executor_t, usize) tq_status_t;
pub extern fn tq_executor_timeline_stop(*tq_executor_t) tq_status_t;
pub extern fn tq_executor_timeline_write(*tq_executor_t, [*:0]const u8, ?*tq_error_t) tq_status_t;

pub extern fn tq_job_wait(*tq_job_t, u64) tq_status_t;
pub extern fn tq_job_cancel(*tq_job_t) void;
pub extern fn tq_job_cancel_requested(*const tq_job_t) c_int;
pub extern fn tq_job_wake(*tq_job_t) void;
pub extern fn tq_job_retain(*tq_job_t) void;
pub extern fn tq_job_release(*tq_job_t) void;
pub extern fn tq_job_executor(*const tq_job_t) *tq_executor_t;

pub extern fn tq_completions_create(**tq_completions_t, ?*tq_error_t) tq_status_t;
pub extern fn tq_completions_fd(*const tq_completions_t) c_int;
pub extern fn tq_completions_dispatch(*tq_completions_t, usize) usize;
pub extern fn tq_completions_destroy(*tq_completions_t) tq_status_t;
