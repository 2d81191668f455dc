package takeaway

// #include "bridge.h"
import "C"

import (
	"reflect"
	"slices"
	"unsafe"
)

// codec translates between tasks and records, the bytes that the library
// holds. A record is the task or its slot, then the key, then the group.
type codec[T any] struct {
	recordSize  int
	key, group  *field[T] // nil if absent
	keyOffset   int
	groupOffset int
	copiesKey   bool          // the key follows the task instead of lying inside it
	slots       *slotTable[T] // nil if records hold the tasks themselves
	verbatim    bool          // a record is a task and nothing else
}

// field is a number that the library reads from each record.
type field[T any] struct {
	size int
	// inTask says that the task holds the number itself, at offset.
	inTask bool
	offset int
	// write fills one number for each task, stride bytes apart.
	write func(tasks []T, first unsafe.Pointer, stride int)
}

func newField[T any, N Key](read func(*T) N) *field[T] {
	return &field[T]{
		size: sizeOf[N](),
		write: func(tasks []T, first unsafe.Pointer, stride int) {
			for i := range tasks {
				*(*N)(unsafe.Add(first, i*stride)) = read(&tasks[i])
			}
		},
	}
}

func byPointer[T any, N Key](read func(T) N) func(*T) N {
	return func(task *T) N { return read(*task) }
}

// The room that the key, the group and their padding can need.
const maxFieldBytes = 16

func newCodec[T any](key *field[T], group func(T) uint32) codec[T] {
	c := codec[T]{key: key, recordSize: sizeOf[T]()}
	taskType := reflect.TypeFor[T]()
	alignment := taskType.Align()
	if hasPointers(taskType) || c.recordSize > C.TQ_MAX_TASK_SIZE-maxFieldBytes {
		c.slots = new(slotTable[T])
		c.recordSize, alignment = sizeOf[slot](), int(unsafe.Alignof(slot{}))
	}
	place := func(size int) (offset int) {
		offset = roundUp(c.recordSize, size)
		c.recordSize, alignment = offset+size, max(alignment, size)
		return offset
	}
	if key != nil && key.inTask && c.slots == nil {
		c.keyOffset = key.offset
	} else if key != nil {
		c.keyOffset, c.copiesKey = place(key.size), true
	}
	if group != nil {
		c.group = newField(byPointer(group))
		c.groupOffset = place(c.group.size)
	}
	c.recordSize = roundUp(max(c.recordSize, 1), alignment)
	c.verbatim = c.slots == nil && c.recordSize == sizeOf[T]()
	return c
}

// encode returns the records of tasks, of which there is at least one. They
// live in tasks or in scratch. Follow it with the library or with decode, which
// frees their slots.
func (c *codec[T]) encode(tasks []T, scratch *[]byte, shard int) (records []byte, err error) {
	records = c.recordsFor(tasks, scratch)
	if c.verbatim {
		return records, nil
	}
	// The user's functions come first, so that a panic leaks no slot.
	defer catchPanic(func(panicked error) { err = panicked })
	first, stride := unsafe.Pointer(&records[0]), c.recordSize
	if c.copiesKey {
		c.key.write(tasks, unsafe.Add(first, c.keyOffset), stride)
	}
	if c.group != nil {
		c.group.write(tasks, unsafe.Add(first, c.groupOffset), stride)
	}
	if c.slots != nil {
		c.slots.store(shard, tasks, first, stride)
		return records, nil
	}
	for i := range tasks {
		*(*T)(unsafe.Add(first, i*stride)) = tasks[i]
	}
	return records, nil
}

// recordsFor returns room for the records of tasks.
func (c *codec[T]) recordsFor(tasks []T, scratch *[]byte) []byte {
	size := len(tasks) * c.recordSize
	if c.verbatim {
		return unsafe.Slice((*byte)(unsafe.Pointer(&tasks[0])), size)
	}
	*scratch = slices.Grow((*scratch)[:0], size)
	return (*scratch)[:size]
}

// decode fills tasks from the records that start at first, and frees their
// slots.
func (c *codec[T]) decode(first unsafe.Pointer, tasks []T) {
	stride := c.recordSize
	if c.slots != nil {
		c.slots.remove(first, stride, tasks)
		return
	}
	if first == unsafe.Pointer(&tasks[0]) {
		return
	}
	for i := range tasks {
		tasks[i] = *(*T)(unsafe.Add(first, i*stride))
	}
}

// peek returns the task of a record that stays queued.
func (c *codec[T]) peek(record unsafe.Pointer) T {
	if c.slots != nil {
		return c.slots.get(*(*slot)(record))
	}
	return *(*T)(record)
}

// send encodes tasks and gives them to accept, which takes all or none.
func (c *codec[T]) send(tasks []T, scratch *[]byte, shard int, accept func(records []byte) error) error {
	if len(tasks) == 0 {
		return nil
	}
	records, err := c.encode(tasks, scratch, shard)
	if err != nil {
		return err
	}
	if err = accept(records); err != nil && c.slots != nil {
		c.decode(unsafe.Pointer(&records[0]), make([]T, len(tasks)))
	}
	return err
}

// forget lets the collector have what tasks point to.
func (c *codec[T]) forget(tasks []T) {
	if c.slots != nil {
		clear(tasks)
	}
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && hasPointers(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if hasPointers(field.Type) {
				return true
			}
		}
		return false
	default:
		// Booleans and numbers are the kinds up to Complex128.
		return t.Kind() > reflect.Complex128
	}
}

func sizeOf[T any]() int {
	var value *T
	return int(unsafe.Sizeof(*value))
}

func roundUp(size, multiple int) int {
	return (size + multiple - 1) / multiple * multiple
}
