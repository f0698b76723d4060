package main

import (
	"context"
	"errors"
	"os"
	"syscall"

	"ecsodus/pkg/daytwo"
)

type execCmd struct {
	Service   string `arg:"" help:"The service."`
	Command   string `placeholder:"COMMAND" default:"/bin/sh" help:"What to run (default: /bin/sh)."`
	Container string `placeholder:"NAME" help:"The sidecar to enter, in place of the main container."`
	Task      string `placeholder:"ID" help:"The task to enter (default: any that runs)."`
	inRoot
}

func (*execCmd) Help() string {
	return "It needs AWS's session-manager-plugin.\n\nExamples:\n\n  ecsodus exec web\n  ecsodus exec web --command 'ls -l'"
}

func (c *execCmd) Run(ctx context.Context, root *daytwo.Root) error {
	plugin, err := root.Session(ctx, c.Service, c.Task, c.Container, c.Command)
	if err != nil {
		return err
	}
	// The plugin takes this process's place, so that Ctrl-C reaches the command in the task.
	return syscall.Exec(plugin[0], plugin, os.Environ())
}

type runCmd struct {
	Workload string   `arg:"" help:"The service or job whose image, roles, secrets and network the task has."`
	Command  []string `arg:"" passthrough:"partial" help:"The command and its arguments."`
	waitingInRoot
}

func (*runCmd) Help() string {
	return "It prints what the command logged, and exits with its code. Flags for ecsodus go before the command.\n\nExample:\n\n  ecsodus run web rake db:seed --trace"
}

func (c *runCmd) Run(ctx context.Context, out *console) error {
	if c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	if len(c.Command) == 0 {
		return usagef("there is no command after --")
	}
	root, err := c.ProvideRoot(ctx, out)
	if err != nil {
		return err
	}
	err = root.Run(ctx, c.Workload, c.Command)
	if code, ok := errors.AsType[daytwo.ExitCode](err); ok && 0 < code && code < 256 {
		return exitError{int(code), err}
	}
	return err
}

type jobCmd struct {
	Job    string `arg:"" help:"The scheduled job."`
	NoWait bool   `help:"Only start it."`
	waitingInRoot
}

func (*jobCmd) Help() string {
	return "It prints the run's ARN, and exits with 1 if the job fails.\n\nExample:\n\n  ecsodus job digest"
}

func (c *jobCmd) Run(ctx context.Context, root *daytwo.Root) error {
	return root.StartJob(ctx, c.Job, !c.NoWait)
}
