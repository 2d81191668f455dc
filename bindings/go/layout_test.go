package takeaway

import "testing"

type layout struct {
	size, key, group int
	inGo             bool
}

func layoutOf[T any, K Key](keyed, grouped bool) layout {
	var key *field[T]
	var group func(T) uint32
	if keyed {
		key = newField(func(*T) K { return 0 })
	}
	if grouped {
		group = func(T) uint32 { return 0 }
	}
	c := newCodec(key, group)
	return layout{c.recordSize, c.keyOffset, c.groupOffset, c.slots != nil}
}

// cgo takes each struct's layout from takeaway.h. The one layout made in Go is
// the record's, which must fit the header's limit and hold no Go pointer.
func TestRecordsAreAlignedBoundedAndFreeOfPointers(t *testing.T) {
	for i, c := range []struct{ got, expected layout }{
		{layoutOf[struct{}, int32](false, false), layout{size: 1}},
		{layoutOf[[3]byte, int32](false, false), layout{size: 3}},
		{layoutOf[[3]byte, int64](true, true), layout{size: 24, key: 8, group: 16}},
		{layoutOf[uint64, int32](true, true), layout{size: 16, key: 8, group: 12}},
		{layoutOf[[240]byte, int64](true, true), layout{size: 256, key: 240, group: 248}},
		{layoutOf[[241]byte, int64](true, false), layout{size: 16, key: 8, inGo: true}},
		{layoutOf[struct{ nested [1]string }, int32](false, false), layout{size: 8, inGo: true}},
		{layoutOf[map[int]int, int32](false, true), layout{size: 12, group: 8, inGo: true}},
	} {
		if c.got != c.expected {
			t.Errorf("case %d: got %+v, expected %+v", i, c.got, c.expected)
		}
	}
}
