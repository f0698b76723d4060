package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/mattn/go-shellwords"

	"ecsodus/pkg/daytwo"
)

// inRoot is for each command that works in a final root.
type inRoot struct {
	Root string `placeholder:"DIR" default:"." help:"The environment's final root (default: this folder)."`
}

// ProvideRoot is called by the parser, for a Run that takes a root.
func (f inRoot) ProvideRoot(ctx context.Context, out *console) (*daytwo.Root, error) {
	return waitingInRoot{inRoot: f}.ProvideRoot(ctx, out)
}

// waitingInRoot is for those that wait.
type waitingInRoot struct {
	Timeout time.Duration `placeholder:"DURATION" default:"1h" help:"How long to wait for any one thing (default: 1h)."`
	inRoot
}

func (f waitingInRoot) ProvideRoot(ctx context.Context, out *console) (*daytwo.Root, error) {
	return daytwo.Open(ctx, daytwo.Options{Dir: f.Root, Timeout: f.Timeout, Stdout: plainText{out.Stdout}, Stderr: out.Stderr})
}

// plainText keeps what an app has logged from steering the terminal. Tabs stay.
type plainText struct{ io.Writer }

func (w plainText) Write(text []byte) (int, error) {
	fields := strings.Split(string(text), "\t")
	for i, field := range fields {
		fields[i] = printable(field)
	}
	_, err := io.WriteString(w.Writer, strings.Join(fields, "\t"))
	return len(text), err
}

type releaseFlags struct {
	DryRun    bool `help:"Show what would change, and change nothing."`
	Unchecked bool `help:"Do not ask the registry whether the image exists."`
	waitingInRoot
}

type deployCmd struct {
	Workload    string   `arg:"" help:"The service, job or Static Site."`
	DockerFlags []string `arg:"" optional:"" name:"docker-flag" help:"After --, flags for docker build."`
	Build       string   `xor:"source" placeholder:"DIR" help:"Build this folder with Docker, and push the image."`
	Image       string   `xor:"source" placeholder:"IMAGE" help:"Release an image that exists."`
	Files       string   `xor:"source,before" placeholder:"DIR" help:"Publish this folder to a Static Site."`
	Tag         string   `placeholder:"TAG" help:"The tag of a build (default: the time and the commit)."`
	Container   string   `placeholder:"NAME" help:"The sidecar to release, in place of the main container."`
	Before      string   `xor:"before" placeholder:"COMMAND" help:"Run this once on the new image, and release only if it succeeds."`
	To          string   `placeholder:"PREFIX" help:"The path in the site to publish under."`
	Delete      bool     `help:"Also delete the site's files under that path which the folder does not have."`
	releaseFlags

	before []string
}

func (*deployCmd) Help() string {
	return `With no --build, --image or --files, it releases an edit of the task definition. It changes no count and no other resource. Commit images.auto.tfvars afterwards.

Examples:

  ecsodus deploy web --build . --before 'rake db:migrate'
  ecsodus deploy web --build . -- --target app
  ecsodus deploy web --container proxy --image nginx:1.28 --dry-run
  ecsodus deploy docs --files dist --delete`
}

func (c *deployCmd) Validate(line *kong.Context) (err error) {
	// An unset variable of the shell must not turn this into another release.
	for _, given := range line.Path {
		if given.Flag != nil && line.FlagValue(given.Flag) == "" {
			return fmt.Errorf("--%s is empty", given.Flag.Name)
		}
	}
	switch {
	case c.Build == "" && (c.Tag != "" || len(c.DockerFlags) > 0):
		return errors.New("--tag and Docker's flags need --build, and one workload is released at a time")
	case c.Files == "" && (c.To != "" || c.Delete):
		return errors.New("--to and --delete need --files")
	case c.Container != "" && c.Build+c.Image == "":
		return errors.New("--container needs --build or --image")
	case c.Before == "":
		return nil
	}
	words := shellwords.NewParser()
	if c.before, err = words.Parse(c.Before); err != nil || words.Position >= 0 || len(c.before) == 0 {
		return errors.New(`--before takes one command, and no shell reads it. For more, write --before 'sh -c "first && second"'`)
	}
	return nil
}

func (c *deployCmd) Run(ctx context.Context, root *daytwo.Root) error {
	if c.Files != "" {
		return root.Publish(ctx, c.Workload, daytwo.Files{Dir: c.Files, To: c.To, Delete: c.Delete, DryRun: c.DryRun})
	}
	return root.Deploy(ctx, c.Workload, daytwo.Release{
		Container: c.Container, Image: c.Image, Build: daytwo.Build{Dir: c.Build, Tag: c.Tag, Flags: c.DockerFlags},
		Before: c.before, Unchecked: c.Unchecked, DryRun: c.DryRun,
	})
}

type rollbackCmd struct {
	Workload string `arg:"" help:"The service or job."`
	releaseFlags
}

func (*rollbackCmd) Help() string {
	return `It passes over a deployment that failed, and a second rollback goes further back. Only images go back: undo an edit of the Terraform with git.

Examples:

  ecsodus rollback web --dry-run
  ecsodus rollback web`
}

func (c *rollbackCmd) Run(ctx context.Context, root *daytwo.Root) error {
	return root.Rollback(ctx, c.Workload, daytwo.Release{Unchecked: c.Unchecked, DryRun: c.DryRun})
}

type restartCmd struct {
	Service string `arg:"" help:"The service."`
	waitingInRoot
}

func (*restartCmd) Help() string { return "Example:\n\n  ecsodus restart web" }

func (c *restartCmd) Run(ctx context.Context, root *daytwo.Root) error {
	return root.Restart(ctx, c.Service)
}
