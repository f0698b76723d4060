package main

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"ecsodus/pkg/daytwo"
)

type psCmd struct {
	Workload string `arg:"" optional:"" help:"The service or job to show in full."`
	inRoot
}

func (*psCmd) Help() string { return "Examples:\n\n  ecsodus ps\n  ecsodus ps web" }

func (c *psCmd) Run(ctx context.Context, root *daytwo.Root) error {
	if c.Workload == "" {
		return root.List(ctx)
	}
	return root.Show(ctx, c.Workload)
}

type logsCmd struct {
	Workload string `arg:"" help:"The service or job."`
	Since    age    `placeholder:"AGE" default:"10m" help:"How far back to start, such as 2h or 3d (default: 10m)."`
	Filter   string `placeholder:"PATTERN" help:"Print only what matches this CloudWatch filter pattern."`
	Follow   bool   `short:"f" help:"Go on printing until Ctrl-C."`
	inRoot
}

func (*logsCmd) Help() string {
	return "Examples:\n\n  ecsodus logs web --follow\n  ecsodus logs digest --since 2d --filter ERROR"
}

func (c *logsCmd) Run(ctx context.Context, root *daytwo.Root) error {
	return root.Logs(ctx, c.Workload, time.Now().Add(-time.Duration(c.Since)), c.Filter, c.Follow)
}

// age is a duration that may be in days.
type age time.Duration

func (a *age) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if number, inDays := strings.CutSuffix(string(text), "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 14)
		d = time.Duration(days) * 24 * time.Hour
	}
	if *a = age(d); err != nil || d < 0 {
		return errors.New("it must be an age, such as 30m, 2h or 3d")
	}
	return nil
}
