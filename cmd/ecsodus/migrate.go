package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/copilot"
	"ecsodus/pkg/local"
	"ecsodus/pkg/report/notice"
	"ecsodus/pkg/run"
	"ecsodus/pkg/setup"
)

type migrateCmd struct {
	run.Options
	Dir     string  `placeholder:"DIR" help:"The folder for the report, the Terraform and the run's progress (default: ecsodus-<app>)."`
	Approve *string `placeholder:"DIGEST" xor:"answer" help:"Approve the open request, which has this digest, and go on."`
	Reject  bool    `xor:"answer" help:"End the app's run from a laptop, and free its lock."`

	PermissionsBoundary string `placeholder:"POLICY" help:"The permissions boundary, by name or ARN, of any roles that this creates. Existing roles keep theirs."`
	RolePath            string `placeholder:"PATH" help:"The IAM path of any roles that this creates."`
}

// Help is shown by "ecsodus migrate --help".
func (*migrateCmd) Help() string {
	return `Nothing in the app changes until you approve, which you do twice. At a terminal it asks. Without one it prints the request on standard error ` +
		`and its digest on standard output, and exits with 4. If it is interrupted, the same command continues.

` + otherAccountsHelp + `

Examples:

  ecsodus migrate --app shop --stop-after assess
  ecsodus migrate --app shop
  ecsodus migrate --app shop --env test --approve DIGEST
  ecsodus migrate --app shop --hand-back all`
}

func (c *migrateCmd) Run(ctx context.Context, out *console) error {
	command, err := c.command(ctx, out)
	if err != nil {
		return err
	}
	again := func(options run.Options, more ...string) string {
		return run.CommandLine(append(command.Arguments(options), more...)...)
	}
	slog.SetLogLoggerLevel(slog.LevelWarn)
	folders := map[string]string{}
	command.Deliver = func(name string, files map[string][]byte) (_ string, err error) {
		folders[name], err = deliver(out, command.Dir, name, files)
		return folders[name], err
	}
	summary, err := command.Run(ctx)
	if open, ok := errors.AsType[local.Awaiting](err); ok {
		if err := out.printf("%s\n", open.Digest); err != nil {
			return err
		}
		return exitError{exitAwaiting, fmt.Errorf("this needs your approval.\n  To give it: %s\n  To end the run: %s",
			again(command.Options, "--approve", open.Digest), again(command.Options, "--reject"))}
	}
	if errors.As(err, new(local.Interrupted)) {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		return fmt.Errorf("%s\n  Nothing is lost. To continue: %s", printable(err.Error()), again(command.Options))
	}
	if summary == nil {
		return err
	}
	// A run that ended before it had read the app leaves no files.
	if dir := folders[summary.Run]; dir == "" || summary.Closing == "" {
		summary.Closing = ""
	} else {
		summary.Closing = filepath.Join(dir, summary.Closing)
	}
	news := notice.Ending(*summary)
	if next, further := summary.Onward(command.Options); further {
		news.Sections = append(news.Sections, notice.Section{Heading: "To go on from where the app stands", Items: []string{again(next)}})
	}
	out.progress("\n%s", printable(news.Text("")))
	if err == nil && summary.Outcome != run.Succeeded && !c.Reject {
		err = errors.New(news.Title)
	}
	return err
}

// command refuses what is wrong with the flags and the files before AWS is asked anything.
func (c *migrateCmd) command(ctx context.Context, out *console) (command local.Command, err error) {
	if strings.TrimSpace(c.App) == "" {
		return command, c.offerApps(ctx)
	}
	const anyAccount = "000000000000"
	options := c.Options
	options.Account = cmp.Or(c.Account, anyAccount)
	if options, err = options.Checked(); err != nil {
		return command, exitError{exitUsage, err}
	}
	command = local.Command{Dir: filepath.Clean(cmp.Or(c.Dir, local.DefaultDir(options.App))), Reject: c.Reject, Profiles: cloud.Profiles(), Progress: out.Stderr}
	command.Boundary, command.NewRolePath = c.PermissionsBoundary, c.RolePath
	if err := setup.Boundary.Check(c.PermissionsBoundary); err != nil {
		return command, usagef("--permissions-boundary %w", err)
	}
	if err := setup.RolePath.Check(c.RolePath); err != nil {
		return command, usagef("--role-path %w", err)
	}
	if c.Approve != nil {
		if command.Approve = strings.ToLower(strings.TrimSpace(*c.Approve)); command.Approve == "" {
			return command, usagef("--approve is empty.\n  Give it the digest that the command printed when it exited with 4")
		}
	}
	if command.Config, err = cloud.Load(ctx, options.Region); err != nil {
		return command, err
	}
	if options.Region = command.Config.Region; c.Account == "" {
		caller, err := cloud.Caller(ctx, command.Config)
		if err != nil {
			return command, fmt.Errorf("%w\n  Sign in to the account that holds the app, or name a profile in AWS_PROFILE", err)
		}
		options.Account = caller.AccountID
	}
	command.Upload, options.Upload, err = collect(options)
	command.Options = options
	command.ReadRoot = func(dir string) (map[string][]byte, error) { return new(handIn).read(dir) }
	command.Ask = asker(keyboard(out), out)
	return command, err
}

// offerApps always gives an error, so that a script whose --app is empty does not go on.
func (c *migrateCmd) offerApps(ctx context.Context) error {
	cfg, err := cloud.Load(ctx, c.Region)
	var apps []string
	if err == nil {
		apps, err = copilot.Apps(ctx, cfg)
	}
	if err != nil {
		return usagef("--app is missing, and the apps cannot be listed: %w", err)
	}
	return usagef("--app is missing. Copilot's apps in %s are: %s.\n  Give one of them, or another --region", cfg.Region, cmp.Or(strings.Join(apps, ", "), "none"))
}

// asker shows each request. Only a no at the keyboard ends the run: without an answer the request stays open.
func asker(keys io.Reader, out *console) func(context.Context, local.Awaiting) (bool, error) {
	return func(ctx context.Context, open local.Awaiting) (bool, error) {
		shown := open.Notice
		if len(open.Digests) > 0 {
			shown.Sections = append(shown.Sections, notice.Section{
				Heading: "To read first", Items: []string{filepath.Join(open.Dir, run.ReportPage), filepath.Join(open.Dir, run.TerraformFolder(""))},
			})
		}
		out.progress("\n%s", printable(shown.Text("")))
		if keys != nil {
			if yes, no := agrees(ctx, keys, out, open.Request, open.Gate == run.Teardown); yes || no {
				return yes, nil
			}
		}
		return false, open
	}
}

// deliver gives a run a folder of its own where its files would replace somebody's work, since it cannot be asked to start again.
func deliver(out *console, dir, runName string, files map[string][]byte) (string, error) {
	own := filepath.Join(dir, runName)
	if _, err := os.Stat(own); err != nil {
		if err := (folder{dir: dir, download: true}).update(out, files); !errors.As(err, new(conflict)) {
			return dir, err
		}
		out.progress("Files in %s are yours or an earlier run's, and stay as they are. This run's are in %s.", dir, own)
	}
	return own, folder{dir: own, download: true}.update(out, files)
}
