package takeaway

// #include "bridge.h"
import "C"

import (
	"reflect"
	"unsafe"
)

// Order says which task runs first. The zero Order runs each worker's newest
// task first, so that a recursive job needs memory for its depth only.
//
// The functions in an Order run on several goroutines at once, and their
// results must not change while a task is queued.
type Order[T any] struct {
	flags   C.uint32_t
	keyType C.uint32_t
	key     *field[T]
	compare func(a, b T) int
}

// Key is a numeric priority. NaN runs last, and ties run in any order.
type Key interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 | ~float32 | ~float64
}

// OldestFirst runs tasks in about the order of their arrival.
func OldestFirst[T any]() Order[T] {
	return Order[T]{flags: C.TQ_FIFO}
}

// GreatestFirst runs the task with the greatest key first.
func GreatestFirst[T any, K Key](key func(T) K) Order[T] {
	return Order[T]{keyType: keyTypeOf[K](), key: newField(byPointer(key))}
}

// LowestFirst runs the task with the lowest key first.
func LowestFirst[T any, K Key](key func(T) K) Order[T] {
	return GreatestFirst(key).reversed()
}

// GreatestFieldFirst is [GreatestFirst] for a key that is a field of the task.
// key returns the address of that same field for every task. The library reads
// it in place, which saves time and memory.
func GreatestFieldFirst[T any, K Key](key func(*T) *K) Order[T] {
	field := newField(func(task *T) K { return *key(task) })
	field.offset, field.inTask = offsetInTask(key)
	return Order[T]{keyType: keyTypeOf[K](), key: field}
}

// LowestFieldFirst is to [LowestFirst] as [GreatestFieldFirst] is to
// [GreatestFirst].
func LowestFieldFirst[T any, K Key](key func(*T) *K) Order[T] {
	return GreatestFieldFirst(key).reversed()
}

func (o Order[T]) reversed() Order[T] {
	o.flags ^= C.TQ_LOWEST_FIRST
	return o
}

// offsetInTask reports false if the key lies elsewhere, as it does when the
// task only points to it.
func offsetInTask[T any, K Key](key func(*T) *K) (offset int, inTask bool) {
	if hasPointers(reflect.TypeFor[T]()) {
		return 0, false
	}
	task := new(T)
	offset = int(uintptr(unsafe.Pointer(key(task))) - uintptr(unsafe.Pointer(task)))
	return offset, offset >= 0 && offset <= sizeOf[T]()-sizeOf[K]()
}

// SortedBy runs tasks in the order that [slices.SortFunc] would give them.
// compare must not use the queue. Each comparison is a call from C into Go, so
// a key is many times faster.
func SortedBy[T any](compare func(a, b T) int) Order[T] {
	return Order[T]{flags: C.TQ_LOWEST_FIRST, compare: compare}
}

func keyTypeOf[K Key]() C.uint32_t {
	var key K
	var narrow, wide C.uint32_t
	switch value := reflect.ValueOf(key); {
	case value.CanInt():
		narrow, wide = C.TQ_KEY_I32, C.TQ_KEY_I64
	case value.CanUint():
		narrow, wide = C.TQ_KEY_U32, C.TQ_KEY_U64
	default:
		narrow, wide = C.TQ_KEY_F32, C.TQ_KEY_F64
	}
	if unsafe.Sizeof(key) == 4 {
		return narrow
	}
	return wide
}
