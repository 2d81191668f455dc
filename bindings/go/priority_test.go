package takeaway_test

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"libtakeaway.invalid/takeaway"
)

func getNice() (int, error) {
	inverted, err := syscall.Getpriority(syscall.PRIO_PROCESS, syscall.Gettid())
	return 20 - inverted, err
}

// occupyRuntimeThread keeps one of the runtime's threads until ctx ends, and returns its
// nice value.
func occupyRuntimeThread(ctx context.Context) int {
	found := make(chan int)
	go func() {
		runtime.LockOSThread()
		nice, _ := getNice()
		found <- nice
		<-ctx.Done()
	}()
	return <-found
}

func TestTheRuntimesThreadsKeepTheirPriority(t *testing.T) {
	own, err := getNice()
	requireNoError(t, err)
	ctx, release := context.WithCancel(background)
	defer release()
	// Each goroutine uses up a thread, so the runtime has to start more.
	nicest := awaitResult(t, spawn(t, newExecutor(t, takeaway.ExecutorConfig{Threads: 1}), func(context.Context) (int, error) {
		nicest := own
		for range 64 {
			nicest = max(nicest, occupyRuntimeThread(ctx))
		}
		return nicest, nil
	}))
	expectEqual(t, "the greatest nice value", nicest, own)
}

func TestThreadsAreNamedAndNicer(t *testing.T) {
	own, err := getNice()
	requireNoError(t, err)
	for added, config := range map[int]takeaway.ExecutorConfig{10: {}, 3: {Nice: 3}, 0: {KeepNice: true}} {
		config.Name, config.Threads = "heavy", 1
		nice := awaitResult(t, spawn(t, newExecutor(t, config), func(context.Context) (int, error) {
			name, _ := os.ReadFile("/proc/thread-self/comm")
			expectEqual(t, "the thread's name", string(name), "heavy-0\n")
			return getNice()
		}))
		expectEqual(t, "nice", nice, min(own+added, 19))
	}
}

func TestAnExecutorMadeInAJobIsNicerThanThatJob(t *testing.T) {
	own, err := getNice()
	requireNoError(t, err)
	outer := newExecutor(t, takeaway.ExecutorConfig{Threads: 1, Nice: 2})
	for added, config := range map[int]takeaway.ExecutorConfig{3: {Nice: 3}, 0: {KeepNice: true}, 19: {Nice: 19}} {
		var inner *takeaway.Executor
		awaitResult(t, spawn(t, outer, func(context.Context) (_ int, err error) {
			inner, err = takeaway.NewExecutor(config)
			return 0, err
		}))
		nice := awaitResult(t, spawn(t, inner, func(context.Context) (int, error) { return getNice() }))
		expectEqual(t, "nice", nice, min(own+2+added, 19))
		requireNoError(t, inner.Close())
	}
}

// Continuous collections preempt threads as they start and stop, and the runtime,
// which has no idle thread, then starts one from them. The executors stay open
// until the end, so that no thread reuses the locked record of an ended one.
func TestStartingAndStoppingLowersNoOtherThread(t *testing.T) {
	own, err := getNice()
	requireNoError(t, err)
	defer debug.SetGCPercent(debug.SetGCPercent(0))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var collector sync.WaitGroup
	defer collector.Wait()
	ctx, stop := context.WithCancel(background)
	defer stop()
	collector.Go(func() {
		for ctx.Err() == nil {
			runtime.GC()
		}
	})

	var executorThreads sync.Map // a joined thread stays listed for a moment
	var executors []*takeaway.Executor
	for range 30 {
		for range 8 {
			occupyRuntimeThread(ctx)
		}
		var started sync.WaitGroup
		started.Add(8)
		executors = append(executors, newExecutor(t, takeaway.ExecutorConfig{Threads: 8, KeepGOMAXPROCS: true, OnStart: func(int) {
			executorThreads.Store(syscall.Gettid(), true)
			started.Done()
		}}))
		started.Wait()
	}
	for _, e := range executors {
		occupyRuntimeThread(ctx)
		requireNoError(t, e.Close())
	}

	threads, err := os.ReadDir("/proc/self/task")
	requireNoError(t, err)
	for _, thread := range threads {
		id, err := strconv.Atoi(thread.Name())
		requireNoError(t, err)
		inverted, err := syscall.Getpriority(syscall.PRIO_PROCESS, id)
		if _, lowered := executorThreads.Load(id); !lowered && err != syscall.ESRCH {
			requireNoError(t, err)
			expectEqual(t, "a runtime thread's nice value", 20-inverted, own)
		}
	}
}
