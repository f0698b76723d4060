// Command ecsodus-rehearse settles, in the user's own account, what the sandbox cannot. It deploys a
// throwaway app, migrates it with the deployed workflow, says which assumptions held, and removes
// what it made. It is what `make rehearse` runs.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/resume"
)

type options struct {
	CLI    string `default:"ecsodus" placeholder:"PATH" help:"The ecsodus binary that drives the workflow."`
	Out    string `default:"out" placeholder:"DIR" help:"Write the findings, and the run's artefacts, into this folder."`
	Yes    bool   `help:"Do not ask first."`
	Remove string `placeholder:"APP" help:"Only remove what an earlier rehearsal left."`
}

// console is where the user is: findings go to stdout, questions and progress to stderr.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

func (c console) say(format string, args ...any) { fmt.Fprintf(c.stderr, format+"\n", args...) }

const rehearsalQuestion = `A rehearsal in account %s, region %s, will:

  1. deploy the throwaway app %s: a VPC, an internal load balancer, one Fargate task that runs nginx,
     an alarm, a function, a bucket, two secrets, five roles and five parameters, in six stacks and a StackSet;
  2. delete one of those stacks, which retains nothing, under the role ecsodus-no-delete;
  3. migrate the app with the deployed workflow, and approve both requests with your credentials.
     The approvers get the usual mail;
  4. remove all of that, with the run's artefacts and state, also after a failure or Ctrl-C.

Expect about an hour and $0.40: these are estimates, from list prices in us-east-1. If it is killed, or waits for
other approvers, the app costs about $1 a day until it is removed.
It touches nothing else, but AWS adds its own roles for ECS and load balancing if the account has none yet.
`

func main() {
	var o options
	kong.Parse(&o, kong.Name("ecsodus-rehearse"), kong.Description("Try the deployed workflow on a throwaway app."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// With `| tee`, Ctrl-C ends the reader too, and the next line of progress would end the removal.
	signal.Ignore(syscall.SIGPIPE)
	err := execute(ctx, o, console{os.Stdin, os.Stdout, os.Stderr})
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "ecsodus-rehearse:", err)
		os.Exit(1)
	}
}

func execute(ctx context.Context, o options, out console) error {
	if _, err := exec.LookPath(o.CLI); err != nil {
		return fmt.Errorf("%w.\n  Build the CLI with `make build`, and name it with --cli", err)
	}
	cfg, err := cloud.Load(ctx, "")
	if err != nil {
		return err
	}
	r, err := newRehearsal(ctx, cfg, o, out)
	if err != nil {
		return err
	}
	return r.perform(ctx)
}

func (r *rehearsal) perform(ctx context.Context) error {
	if r.Remove != "" {
		return r.removeEarlier(ctx)
	}
	if err := r.findWorkflow(ctx); err != nil {
		return err
	}
	if err := r.ask(ctx, fmt.Sprintf(rehearsalQuestion, r.account, r.region, r.app)); err != nil {
		return err
	}
	return r.rehearse(ctx)
}

func (r *rehearsal) ask(ctx context.Context, question string) error {
	fmt.Fprint(r.stderr, question)
	if r.Yes {
		return nil
	}
	fmt.Fprint(r.stderr, "Type yes to go on: ")
	line, _ := resume.Await(ctx, func() (string, error) { return bufio.NewReader(r.stdin).ReadString('\n') }) // No answer is a no.
	if strings.EqualFold(strings.TrimSpace(line), "yes") {
		return nil
	}
	return errors.New("nothing was done, since the answer was not yes")
}
