package main

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"
)

type statusCmd struct {
	Name  string `arg:"" optional:"" name:"run" help:"The run's name. Without it, the latest runs are listed, or with --watch the newest is followed."`
	Watch bool   `help:"Follow the run until it ends, and exit with 1 unless it succeeds."`
	JSON  bool   `name:"json" help:"Print JSON."`

	workflowFlag
}

func (*statusCmd) Help() string {
	return `It shows each step with its state and time. For a run that ended early it adds the cause, what has been changed, and the command that continues.

Examples:

  ecsodus status
  ecsodus status shop-20260105-093000-k3qa --watch
  ecsodus status shop-20260105-093000-k3qa --json`
}

const noRuns = "there are no runs yet.\n  `ecsodus start` lists the apps that you can start one for"

func (c *statusCmd) Run(ctx context.Context, out *console, d *deployment) error {
	if c.Name == "" {
		names, err := d.latestRuns(ctx)
		switch {
		case err != nil:
			return err
		case !c.Watch:
			return c.list(ctx, out, d, names)
		case len(names) == 0:
			return errors.New(noRuns)
		}
		c.Name = names[0]
	}

	var status runStatus
	var err error
	if c.Watch {
		status, err = d.watch(ctx, out, c.Name)
	} else {
		status, err = d.detailedStatus(ctx, c.Name)
	}
	if err != nil {
		return err
	}
	err = out.printEither(c.JSON, status, status.text(time.Now()))
	if err == nil && c.Watch && status.State != stateSucceeded {
		return fmt.Errorf("run %s did not succeed", c.Name)
	}
	return err
}

func (c *statusCmd) list(ctx context.Context, out *console, d *deployment, names []string) error {
	runs := []runStatus{}
	for _, name := range names {
		status, err := d.status(ctx, name)
		if err != nil {
			return err
		}
		status.Steps = nil
		runs = append(runs, status)
	}
	if c.JSON {
		return out.printJSON(map[string]any{"runs": runs})
	}
	if len(runs) == 0 {
		out.progress("ecsodus: %s", noRuns)
		return nil
	}
	table := tabwriter.NewWriter(out.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tSTARTED\tSTATE")
	for _, status := range runs {
		fmt.Fprintf(table, "%s\t%s\t%s\n", status.Run, status.StartedAt.Local().Format("2006-01-02 15:04"), status.Extent.Lead(status.line()))
	}
	return table.Flush()
}
