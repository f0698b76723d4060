// Command ecsodus migrates an app from the user's machine, or drives the workflow that does so for a team.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
)

// Exit codes, which scripts rely on.
const (
	exitPassed   = 0
	exitRefused  = 1
	exitUsage    = 2
	exitEmpty    = 3
	exitAwaiting = 4
)

const description = `Move an AWS Copilot app to Terraform in place.

To see what would move, changing nothing, and then to move it:

  ecsodus migrate --app shop --stop-after assess
  ecsodus migrate --app shop`

// retired matches the parser's complaint about what the blocks of an old runbook call.
var retired = regexp.MustCompile(`^(?:unexpected argument|unknown flag) (verify-unchanged|verify-patched|finalize|--earlier)\b`)

// version is set by `make install` and `make dist`.
var version = "dev"

type cli struct {
	Version kong.VersionFlag `help:"Print the version."`

	Migrate migrateCmd `cmd:"" group:"laptop" help:"Migrate an app from this machine, or only assess it."`
	Cleanup cleanupCmd `cmd:"" group:"laptop" help:"List or delete what Copilot left behind, once a migration has finished."`

	Deploy   deployCmd   `cmd:"" group:"root" help:"Release an image or an edited task definition, or publish a Static Site."`
	Rollback rollbackCmd `cmd:"" group:"root" help:"Release the images that ran before."`
	Restart  restartCmd  `cmd:"" group:"root" help:"Replace a service's tasks, so that they read their secrets again."`
	Ps       psCmd       `cmd:"" group:"root" help:"List the workloads, or show one's tasks, deployments and last events."`
	Logs     logsCmd     `cmd:"" group:"root" help:"Print a workload's logs."`
	Exec     execCmd     `cmd:"" group:"root" help:"Open a shell in a running task."`
	Task     runCmd      `cmd:"" group:"root" name:"run" help:"Run a command once, in a task of its own."`
	Job      jobCmd      `cmd:"" group:"root" help:"Run a scheduled job now."`
	Secret   secretCmd   `cmd:"" group:"root" help:"Store a secret in Parameter Store, where containers can read it."`

	Doctor   doctorCmd   `cmd:"" group:"workflow" help:"Check that all is in place for a run, and say how to fix what is not."`
	Start    startCmd    `cmd:"" group:"workflow" help:"Start migrating an app, and print the run's name."`
	Status   statusCmd   `cmd:"" group:"workflow" help:"Show where a run is, or list the runs."`
	Approve  approveCmd  `cmd:"" group:"workflow" help:"Approve the request that a run is waiting on."`
	Reject   rejectCmd   `cmd:"" group:"workflow" help:"Reject the request that a run is waiting on, which ends it."`
	Download downloadCmd `cmd:"" group:"workflow" help:"Copy a run's report, Terraform and other artefacts to a folder."`
	Stop     stopCmd     `cmd:"" group:"workflow" help:"End a run where it is."`

	Survey       surveyCmd       `cmd:"" group:"local" help:"List every Copilot app that you can see, with what can move and where its migration stands."`
	Inventory    inventoryCmd    `cmd:"" group:"local" help:"Read an app's stacks, templates and live state into a file."`
	Report       reportCmd       `cmd:"" group:"local" help:"Say what can be handed off, and what stands in the way."`
	Generate     generateCmd     `cmd:"" group:"local" help:"Write Terraform, retain patches, the report and the runbook."`
	VerifyRetain verifyRetainCmd `cmd:"" group:"local" help:"Check that every resource of the deployed stacks is marked Retain."`
	Patch        patchCmd        `cmd:"" group:"local" help:"Print a template with every resource marked Retain."`
	Check        checkCmd        `cmd:"" group:"local" help:"Run one gate on a plan, a state, change sets or a patched template."`

	Completion    completionCmd    `cmd:"" group:"local" help:"Print the script that makes your shell complete these commands."`
	CompleteWords completeWordsCmd `cmd:"" hidden:"" passthrough:""`
}

// exitError ends the program with a code other than exitRefused.
type exitError struct {
	code int
	error
}

// usagef is the error for a command line that is wrong.
func usagef(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

func main() {
	// A command is over in moments, and would spend a good part of them collecting a small heap.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(250)
	}
	// These hold a whole app at once, and one of 1,000 stacks would have them take gigabytes between collections.
	if len(os.Args) > 1 && slices.Contains([]string{"inventory", "report", "generate"}, os.Args[1]) && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(750 << 20)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends it at once.
	code := execute(ctx, os.Args[1:], &console{Stdout: os.Stdout, Stderr: os.Stderr})
	stop()
	os.Exit(code)
}

func execute(ctx context.Context, args []string, out *console) int {
	err := dispatch(ctx, args, out)
	if err == nil {
		return exitPassed
	}
	fmt.Fprintf(out.Stderr, "ecsodus: %v\n", err)
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitRefused
}

func dispatch(ctx context.Context, args []string, out *console) error {
	parser, err := kong.New(&cli{},
		kong.Name("ecsodus"),
		kong.Description(description),
		kong.Vars{"version": "ecsodus " + version},
		kong.Writers(out.Stdout, out.Stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.ExplicitGroups([]kong.Group{
			{Key: "laptop", Title: "Migrate from this machine:"},
			{Key: "root", Title: "Work in a final root, as you did with Copilot:"},
			{Key: "workflow", Title: "Drive a team's workflow:"},
			{Key: "local", Title: "Run on this machine, never changing AWS:"},
		}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(out),
	)
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if err != nil && retired.MatchString(err.Error()) {
		return usagef("%s is gone.\n  \"ecsodus migrate --app NAME --dir DIR\" does every step, and goes on from a folder that was imported by hand",
			retired.FindStringSubmatch(err.Error())[1])
	}
	if wrong, ok := errors.AsType[*kong.ParseError](err); ok && wrong.Context != nil && wrong.Context.Selected() != nil {
		return usagef("%w\n  Run \"ecsodus %s --help\" for its flags and examples", err, wrong.Context.Selected().Name)
	}
	if err != nil {
		return usagef("%w\n  Run \"ecsodus --help\" for the commands and their flags", err)
	}
	return command.Run()
}
