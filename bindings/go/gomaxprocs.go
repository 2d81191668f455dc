package takeaway

import (
	"os"
	"runtime"
	"sync"
)

// A running job holds one of the runtime's GOMAXPROCS processors, and the Go
// scheduler knows no priorities: with every processor in a job, a goroutine
// waits 10 ms or more for a preemption, whatever the jobs' nice value. So each
// executor adds one processor for each of its threads, and the kernel decides
// who runs.
var processors struct {
	sync.Mutex
	base  int // the program's own GOMAXPROCS
	added int
}

// addProcessors changes the executors' share of GOMAXPROCS by delta.
func addProcessors(delta int) {
	if delta == 0 {
		return
	}
	p := &processors
	p.Lock()
	defer p.Unlock()
	// Any other value than the last one set here is the program's new choice.
	if current := runtime.GOMAXPROCS(0); current != p.base+p.added {
		p.base = current
	}
	p.added += delta
	if p.added == 0 && os.Getenv("GOMAXPROCS") == "" {
		// Setting a value has stopped the runtime from following the CPU limit.
		runtime.SetDefaultGOMAXPROCS()
		if runtime.GOMAXPROCS(0) == p.base {
			return
		}
	}
	runtime.GOMAXPROCS(p.base + p.added)
}
