// Command shortestpaths finds the distance from one corner of a generated road
// grid to every crossing, and checks the answer.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand"
	"sync/atomic"
	"time"

	"libtakeaway.invalid/takeaway"
)

type road struct{ to, length uint32 }

// visit says that a crossing can be reached at a distance.
type visit struct{ distance, crossing uint32 }

func generateGrid(side int) [][]road {
	random := rand.New(rand.NewSource(1))
	roads := make([][]road, side*side)
	connect := func(a, b int) {
		length := uint32(1 + random.Intn(1000))
		roads[a] = append(roads[a], road{uint32(b), length})
		roads[b] = append(roads[b], road{uint32(a), length})
	}
	for crossing := range roads {
		if crossing%side > 0 {
			connect(crossing, crossing-1)
		}
		if crossing >= side {
			connect(crossing, crossing-side)
		}
	}
	return roads
}

// lower reports whether it made best smaller.
func lower(best *atomic.Uint32, distance uint32) bool {
	for old := best.Load(); distance < old; old = best.Load() {
		if best.CompareAndSwap(old, distance) {
			return true
		}
	}
	return false
}

func search(ctx context.Context, roads [][]road) ([]atomic.Uint32, error) {
	distances := make([]atomic.Uint32, len(roads))
	for crossing := 1; crossing < len(roads); crossing++ {
		distances[crossing].Store(math.MaxUint32)
	}
	queue, err := takeaway.New(takeaway.Config[visit]{
		Order: takeaway.LowestFieldFirst(func(v *visit) *uint32 { return &v.distance }),
	})
	if err != nil {
		return nil, err
	}
	defer queue.Close()
	if err := queue.Submit(ctx, visit{}); err != nil {
		return nil, err
	}
	return distances, queue.Run(ctx, func(w *takeaway.Worker[visit], v visit) error {
		if v.distance > distances[v.crossing].Load() {
			return nil // a shorter way has been found since
		}
		for _, r := range roads[v.crossing] {
			if distance := v.distance + r.length; lower(&distances[r.to], distance) {
				w.Push(visit{distance, r.to})
			}
		}
		return nil
	})
}

// verify uses the fact that, with positive lengths, distances are shortest just
// when each equals the best that the crossing's neighbours offer.
func verify(roads [][]road, distances []atomic.Uint32) error {
	for crossing := 1; crossing < len(roads); crossing++ {
		best := uint64(math.MaxUint64)
		for _, r := range roads[crossing] {
			best = min(best, uint64(distances[r.to].Load())+uint64(r.length))
		}
		if got := distances[crossing].Load(); uint64(got) != best {
			return fmt.Errorf("crossing %d has distance %d, but its neighbours offer %d", crossing, got, best)
		}
	}
	return nil
}

func main() {
	log.SetFlags(0)
	side := flag.Int("side", 500, "crossings along each side of the grid, 1 to 4000")
	flag.Parse()
	if *side < 1 || *side > 4000 {
		log.Fatalf("-side is %d, but must be 1 to 4000", *side)
	}
	roads := generateGrid(*side)
	start := time.Now()
	distances, err := search(context.Background(), roads)
	elapsed := time.Since(start)
	if err != nil {
		log.Fatal(err)
	}
	if err := verify(roads, distances); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d crossings in %v, all verified; the far corner is at %d\n",
		len(roads), elapsed.Round(time.Microsecond), distances[len(roads)-1].Load())
}
