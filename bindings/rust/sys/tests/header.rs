//! Checks the declarations against `takeaway.h`, by having the C compiler assert them.

use std::collections::BTreeSet;
use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use libtakeaway_sys::*;

const INCLUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../include");

/// What the compiler has against the source: nothing, if it compiles.
fn complaints(source: &str) -> String {
    let mut compiler = Command::new("cc")
        .args([
            "-fsyntax-only",
            "-xc",
            "-include",
            "takeaway.h",
            "-I",
            INCLUDE,
            "-",
        ])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("cannot run cc");
    let mut input = compiler.stdin.take().unwrap();
    input.write_all(source.as_bytes()).unwrap();
    drop(input);
    let output = compiler.wait_with_output().unwrap();
    assert_eq!(output.status.success(), output.stderr.is_empty());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn equal(expression: &str, value: impl std::fmt::Display) -> String {
    format!("_Static_assert({expression} == {value}ULL, \"{expression}\");\n")
}

fn size_of_field<S, F>(_: fn(&S) -> &F) -> usize {
    size_of::<F>()
}

macro_rules! layout {
    ($name:ident: $($field:ident),*) => {{
        let name = stringify!($name);
        let mut source = equal(&format!("sizeof({name})"), size_of::<$name>());
        source += &equal(&format!("_Alignof({name})"), align_of::<$name>());
        $(
            let field = stringify!($field);
            let size = size_of_field(|value: &$name| &value.$field);
            source += &equal(&format!("offsetof({name}, {field})"), offset_of!($name, $field));
            source += &equal(&format!("sizeof((({name}*)0)->{field})"), size);
        )*
        source
    }};
}

macro_rules! values {
    ($($name:ident),*) => { [$(equal(stringify!($name), $name)),*] };
}

#[test]
fn structs_have_the_layouts_of_the_header() {
    #[rustfmt::skip]
    let layouts = [
        layout!(tq_error_t: message),
        layout!(tq_config_t: struct_size, task_size, capacity, workers, batch_size, flags,
            key_type, key_offset, group_offset, compare, execute, execute_batch, drop, wake, user,
            name, stack_size, on_start, on_stop),
        layout!(tq_stats_t: struct_size, queued, run, dropped, refreshes, steals, rescues, sleeps,
            idle_ns, peeks),
        layout!(tq_executor_config_t: struct_size, capacity, threads, flags, nice, reserved, user,
            name, stack_size, on_start, on_stop, max_threads),
        layout!(tq_job_spec_t: struct_size, run, done, user, completions, priority),
        layout!(tq_executor_stats_t: struct_size, queued, running, parked, ended, failed,
            cancelled, queued_ns),
    ];
    assert_eq!(complaints(&layouts.concat()), "");
}

#[test]
fn constants_have_the_values_of_the_header() {
    #[rustfmt::skip]
    let values = values![
        TQ_VERSION_MAJOR, TQ_VERSION_MINOR, TQ_VERSION_PATCH, TQ_VERSION, TQ_MAX_TASK_SIZE,
        TQ_MAX_WORKERS, TQ_MAX_BATCH_SIZE, TQ_MAX_STRUCT_SIZE, TQ_MAX_STACK_SIZE,
        TQ_MAX_CALL_BYTES, TQ_MAX_TIMELINE_EVENTS, TQ_FOREVER, TQ_ANY_WORKER, TQ_ALL_WORKERS,
        TQ_OK, TQ_PENDING, TQ_CLOSED, TQ_FULL, TQ_TIMED_OUT, TQ_CANCELLED, TQ_FAILED, TQ_INVALID,
        TQ_NO_MEMORY, TQ_SYSTEM, TQ_KEY_NONE, TQ_KEY_U32, TQ_KEY_U64, TQ_KEY_I32, TQ_KEY_I64,
        TQ_KEY_F32, TQ_KEY_F64, TQ_ONESHOT, TQ_LOWEST_FIRST, TQ_FIFO, TQ_GROUPED, TQ_KEEP_SIGNALS,
        TQ_DRAIN, TQ_DISCARD, TQ_KEEP_NICE, TQ_MAX_THREADS
    ];
    assert_eq!(complaints(&values.concat()), "");
}

#[test]
fn a_wrong_layout_is_noticed() {
    let wrong = equal("sizeof(tq_config_t)", size_of::<tq_config_t>() + 8);
    assert!(complaints(&wrong).contains("sizeof(tq_config_t)"));
}

#[test]
fn every_function_of_the_header_is_declared() {
    fn functions(source: &str) -> BTreeSet<&str> {
        let words = source.split([' ', '*', '\n']);
        let called = words.filter_map(|word| Some(word.split_once('(')?.0));
        called.filter(|name| name.starts_with("tq_")).collect()
    }
    let header = std::fs::read_to_string(format!("{INCLUDE}/takeaway.h")).unwrap();
    assert!(functions(&header).contains("tq_queue_create"));
    assert_eq!(functions(include_str!("../src/lib.rs")), functions(&header));
}

#[test]
fn the_linked_library_has_this_major_version() {
    // SAFETY: it has no preconditions.
    assert_eq!(unsafe { tq_version() } >> 16, TQ_VERSION_MAJOR);
}
