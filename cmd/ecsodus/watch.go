package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"ecsodus/pkg/phase"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/run"
)

const (
	watchInterval = 2 * time.Second
	// An approval may take days.
	awaitingInterval = 5 * time.Second
)

// watch follows a run until it has ended.
func (d *deployment) watch(ctx context.Context, out *console, name string) (runStatus, error) {
	show := (&logView{out: out, shown: map[run.Step]string{}}).show
	if roomToRedraw(out.Stderr) {
		screen := &screenView{out: out.Stderr}
		show = screen.show
		defer screen.draw("") // To make way for the result.
	}
	// A run that was stopped gets its summary a moment after it has ended.
	for patience := 5; ; {
		status, err := d.detailedStatus(ctx, name)
		if ctx.Err() != nil {
			return status, fmt.Errorf("stopped watching. The run goes on; end it with: %s", d.command("stop", name))
		}
		if err != nil {
			return status, err
		}
		if status.ended() {
			if patience--; status.Outcome != "" || patience == 0 {
				return status, nil
			}
		}
		show(status, time.Now())
		interval := watchInterval
		if status.State == stateAwaiting {
			interval = awaitingInterval
		}
		_ = resume.Wait(ctx, interval) // The next round sees an interrupt.
	}
}

// roomToRedraw reports a terminal that is high enough: what has scrolled away cannot be drawn over.
func roomToRedraw(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return false
	}
	_, height, err := term.GetSize(int(file.Fd()))
	return err == nil && height >= len(phase.Steps)+10
}

// logView adds a line whenever a step's state or progress changes.
type logView struct {
	out   *console
	shown map[run.Step]string
	// led says that a partial run's extent has been shown.
	led bool
}

func (v *logView) show(status runStatus, now time.Time) {
	if status.Extent.Partial() && !v.led {
		v.led = true
		v.out.progress("%s", status.head())
	}
	for _, step := range status.Steps {
		news := fmt.Sprint(step.State, step.Progress)
		if step.State == stepNotStarted || v.shown[step.Step] == news {
			continue
		}
		v.shown[step.Step] = news
		v.out.progress("%s  %s", now.Format(time.TimeOnly), step.line(now))
		if step.State == stateAwaiting {
			v.out.progress("%s", status.advice())
		}
	}
}

// screenView draws the run over its last drawing.
type screenView struct {
	out   io.Writer
	lines int
}

func (v *screenView) show(status runStatus, now time.Time) { v.draw(status.text(now)) }

func (v *screenView) draw(text string) {
	// A line that wrapped would spoil the count of lines to go back.
	const lineUp, eraseRight, eraseBelow, noWrap, wrap = "\x1b[A", "\x1b[K", "\x1b[J", "\x1b[?7l", "\x1b[?7h"
	// Erasing everything first would flicker, and some terminals would keep each drawing in their history.
	lines := strings.ReplaceAll(text, "\n", eraseRight+"\n")
	_, _ = io.WriteString(v.out, "\r"+strings.Repeat(lineUp, v.lines)+noWrap+lines+wrap+eraseBelow)
	v.lines = strings.Count(text, "\n")
}
