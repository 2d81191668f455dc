// Command bench is the benchmark's contestant for the Go binding and its
// peers. It answers one request a line: WORKLOAD VARIANT name=value ...
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// request holds the name=value pairs.
type request map[string]string

var contestants = map[string]func(request) (reply string){
	"tree task":    treeByTask,
	"tree spans":   treeBySpans,
	"tree channel": treeByChannel,
	"hold task":    holdByTask,
	"hold spans":   holdBySpans,
	"hold heap":    holdByHeap,

	"health executor":   measureHealthOnExecutor,
	"health goroutines": measureHealthOnGoroutines,
}

func (r request) number(name string) int {
	value, err := strconv.ParseUint(r[name], 10, 31)
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	return int(value)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func answer(line string) string {
	words := strings.Fields(line)
	contestant := contestants[strings.Join(words[:min(len(words), 2)], " ")]
	if contestant == nil {
		log.Fatalf("unknown workload or variant: %q", line)
	}
	values := request{}
	for _, word := range words[2:] {
		name, value, _ := strings.Cut(word, "=")
		values[name] = value
	}
	runtime.GC() // the previous request's garbage is not this one's cost
	return contestant(values)
}

func main() {
	log.SetFlags(0)
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		fmt.Println(answer(lines.Text()))
	}
	check(lines.Err())
}
