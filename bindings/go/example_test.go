package takeaway_test

import (
	"context"
	"fmt"
	"log"

	"libtakeaway.invalid/takeaway"
)

func ExampleQueue() {
	ctx := context.Background()
	queue, err := takeaway.New(takeaway.Config[string]{
		Workers: 1,
		Order:   takeaway.GreatestFirst(func(word string) int { return len(word) }),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer queue.Close()

	if err := queue.Submit(ctx, "takeaway"); err != nil {
		log.Fatal(err)
	}
	err = queue.Run(ctx, func(w *takeaway.Worker[string], word string) error {
		fmt.Println(word)
		if len(word) > 5 {
			w.Push(word[:3], word[3:])
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// takeaway
	// eaway
	// tak
}

func ExampleSpawn() {
	ctx := context.Background()
	executor, err := takeaway.NewExecutor(takeaway.ExecutorConfig{Name: "heavy", Threads: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer executor.Close()

	job, err := takeaway.Spawn(ctx, executor, func(context.Context) (int, error) {
		return 6 * 7, nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(job.Wait(ctx))
	// Output: 42 <nil>
}
