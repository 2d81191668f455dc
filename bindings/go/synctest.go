package takeaway

import "time"

// checkOutsideBubble refuses a caller inside a testing/synctest bubble. A C
// thread cannot join one, and the runtime ends the process when such a thread
// uses a channel, context or timer of the bubble.
func checkOutsideBubble(function string) error {
	// Only a bubble's clock has no monotonic reading, which Round(0) strips.
	if now := time.Now(); now == now.Round(0) {
		return invalid("%s was called inside a testing/synctest bubble, which an executor's threads cannot join", function)
	}
	return nil
}
