package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"puppet-impact/rules"

	"puppet-impact/internal/change/build"

	"github.com/schollz/progressbar/v3"
)

// A run shorter than this shows no bar.
const progressDelay = 500 * time.Millisecond

// progress draws a bar on standard error, if that is a terminal and the run is long. It is safe for
// concurrent use.
type progress struct {
	mu       sync.Mutex
	terminal io.Writer
	started  time.Time
	stage    string
	bar      *progressbar.ProgressBar
}

func (c *command) newProgress() *progress {
	p := &progress{started: time.Now()}
	if c.isTerminal(c.stderr) {
		p.terminal = c.stderr
	}
	return p
}

// update shows how far a stage of the work has come.
func (p *progress) update(stage string, done, total int) {
	if p.terminal == nil || time.Since(p.started) < progressDelay {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar == nil || stage != p.stage {
		p.stage = stage
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.terminal), progressbar.OptionSetDescription(stage), progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	// A bar that cannot be drawn is no reason to stop.
	_ = p.bar.Set(done)
}

// clear removes the bar. Call it before writing anything else.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

// workers returns how nodes are worked on in one stage of a command.
func (c *command) workers(bar *progress, stage string) build.Workers {
	return build.Workers{Jobs: c.jobs, Progress: func(done, total int) { bar.update(stage, done, total) }}
}

// A run that has lasted this long tells of broken nodes before its report, at so many distinct places.
const (
	earlyBreakDelay = 5 * time.Second
	mostEarlyBreaks = 3
)

// tellBreaksEarly returns a function that spares the user the wait for a long run which is going to fail.
func (c *command) tellBreaksEarly(bar *progress) func(node string, at rules.Location) {
	var mu sync.Mutex
	told := map[rules.Location]bool{}
	return func(node string, at rules.Location) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(bar.started) < earlyBreakDelay || told[at] || len(told) == mostEarlyBreaks {
			return
		}
		told[at] = true
		place := ""
		if at.File != "" {
			place = fmt.Sprintf(" at %s:%d", at.File, at.Line)
		}
		bar.clear()
		c.tell("%s breaks%s; the report follows when all nodes are done", node, place)
	}
}
