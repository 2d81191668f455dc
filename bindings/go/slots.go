package takeaway

import (
	"sync"
	"unsafe"
)

// slot stands in C for a task that stays in Go memory.
type slot struct {
	shard, index uint32
}

// slotTable keeps queued tasks where the collector can see them. Each worker
// stores in a shard of its own, and locks it once for a whole span.
type slotTable[T any] struct {
	shards []slotShard[T]
}

type slotShard[T any] struct {
	sync.Mutex // never held during a call of the library
	tasks      []T
	free       []uint32
	_          cacheLinePad
}

type cacheLinePad [128]byte

// An empty shard with more slots than this gives its memory back.
const maxIdleSlots = 1 << 14

// store writes one slot for each task, stride bytes apart.
func (t *slotTable[T]) store(shard int, tasks []T, first unsafe.Pointer, stride int) {
	s := &t.shards[shard]
	s.Lock()
	defer s.Unlock()
	for i := range tasks {
		*(*slot)(unsafe.Add(first, i*stride)) = slot{uint32(shard), s.add(tasks[i])}
	}
}

// remove fills tasks from slots that lie stride bytes apart, and frees those.
func (t *slotTable[T]) remove(first unsafe.Pointer, stride int, tasks []T) {
	at := func(i int) slot { return *(*slot)(unsafe.Add(first, i*stride)) }
	for i := 0; i < len(tasks); {
		shard := at(i).shard
		s := &t.shards[shard]
		s.Lock()
		for ; i < len(tasks) && at(i).shard == shard; i++ {
			tasks[i] = s.remove(at(i).index)
		}
		if len(s.free) == len(s.tasks) && len(s.tasks) > maxIdleSlots {
			s.tasks, s.free = nil, nil
		}
		s.Unlock()
	}
}

func (t *slotTable[T]) get(at slot) T {
	s := &t.shards[at.shard]
	s.Lock()
	defer s.Unlock()
	return s.tasks[at.index]
}

func (s *slotShard[T]) add(task T) (index uint32) {
	if len(s.free) == 0 {
		s.tasks = append(s.tasks, task)
		return uint32(len(s.tasks) - 1)
	}
	index, s.free = s.free[len(s.free)-1], s.free[:len(s.free)-1]
	s.tasks[index] = task
	return index
}

func (s *slotShard[T]) remove(index uint32) (task T) {
	task, s.tasks[index] = s.tasks[index], task
	s.free = append(s.free, index)
	return task
}
