package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// FunctionCost is what one invocation took of this machine.
type FunctionCost struct {
	Function  string
	Began     time.Time
	Wall, CPU time.Duration
	// PeakBytes is the most resident memory. It is zero without Linux's /proc, or if the function died.
	PeakBytes int64
}

type functionCosts struct {
	mu  sync.Mutex
	all []FunctionCost
}

// FunctionCosts lists the invocations that have ended, oldest first.
func (s *Sandbox) FunctionCosts() []FunctionCost {
	s.costs.mu.Lock()
	defer s.costs.mu.Unlock()
	return slices.Clone(s.costs.all)
}

// stopFunction ends an invocation's process, and notes its cost.
func (s *Sandbox) stopFunction(name string, began time.Time, cmd *exec.Cmd, child *process) {
	cost := FunctionCost{Function: name, Began: began, Wall: time.Since(began), PeakBytes: peakMemory(cmd.Process.Pid)}
	child.stop()
	if state := cmd.ProcessState; state != nil {
		cost.CPU = state.UserTime() + state.SystemTime()
	}
	s.costs.mu.Lock()
	defer s.costs.mu.Unlock()
	s.costs.all = append(s.costs.all, cost)
}

// peakMemory reads a living process's. The figure that wait returns is never below the parent's own.
func peakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		return 0
	}
	return kibibytes << 10
}
