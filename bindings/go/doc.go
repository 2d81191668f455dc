// Package takeaway binds libtakeaway: a batched work-stealing [Queue] with
// priorities, and a dedicated [Executor] for heavy jobs.
//
// It needs cgo, and finds the library through pkg-config.
//
// # Tasks
//
// A task is a value of any type. Small ones without pointers are copied into
// the library. Others stay in Go memory, and the library holds only their key
// and a slot number. Every accepted task is either handed to a worker or given
// to [Config.Drop], once.
//
// # Spans
//
// A call into C costs more than a quick task, so a worker takes a span of
// tasks in one call and hands over their children in another. Spans hold one
// task until tasks prove quick. If a worker stalls in a longer span, a timer
// returns its children and the tasks that it has not started to the library, so
// a task may push a child and then block until that child has run.
//
// Tasks in a span are past the reach of priorities and of the cutoff. Set
// [Config.BatchSize] to 1 for exact order on one worker.
package takeaway
