// Package phase has a function for each step of the workflow. Each loads, decides, acts and saves.
//
// A step may be called again at any point, so it reads where things stand and does what is left. A
// refusal is an answer, which ends the run; an error means that the step could not run, and is retried.
// Each check that guards an action is made in the step that acts, on a fresh read.
package phase

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"

	"ecsodus/pkg/approval"
	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
	"ecsodus/pkg/store"
)

// Workflow is a deployed workflow, as its functions see it.
type Workflow struct {
	cfg    aws.Config
	bucket *store.Bucket
	desk   *approval.Desk
	// setting returns one of the environment variables that the workflow's stack sets.
	setting func(name string) string
	// patience is the longest turn of one call.
	patience time.Duration
}

func newWorkflow(cfg aws.Config, setting func(string) string) *Workflow {
	bucket := store.Open(cfg, setting(run.EnvArtefactBucket))
	return &Workflow{cfg, bucket, approval.Open(cfg, bucket), setting, patience}
}

// Serve runs a handler as a Lambda function. It does not return.
func Serve[In, Out any](handler func(context.Context, *Workflow, In) (Out, error)) {
	logger := slog.New(slog.NewJSONHandler(os.Stderr, nil)).With("function", os.Getenv("AWS_LAMBDA_FUNCTION_NAME"))
	cfg, err := cloud.Load(context.Background(), "")
	if err != nil {
		logger.Error("starting", "error", err)
		os.Exit(1)
	}
	// Left to itself, the collector lets the heap grow to twice what a large app needs.
	if megabytes, err := strconv.ParseInt(os.Getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"), 10, 64); err == nil {
		debug.SetMemoryLimit(megabytes << 20 * 4 / 5)
	}
	w := newWorkflow(cfg, os.Getenv)
	lambda.Start(func(ctx context.Context, in In) (Out, error) {
		return logged(ctx, logger, in, func() (Out, error) { return handler(ctx, w, in) })
	})
}

func (w *Workflow) seconds(name string) (int, error) {
	n, err := strconv.Atoi(w.setting(name))
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%s is %q, not a whole number of seconds. Deploy the workflow again", name, w.setting(name))
	}
	return n, nil
}

// call is one call of a step. What it leaves in State goes to the next.
type call struct {
	*Workflow
	run.State
	// judging keeps stacks that advance side by side from losing each other's checks, and guards refusal.
	judging sync.Mutex
	// refusal is the first that a gate gave in this call.
	refusal error
}

// ending ends the run from anywhere in a step. It is an answer, not a failure.
type ending run.Ending

func (e ending) Error() string { return e.Message }

func end(outcome run.Outcome, format string, args ...any) error {
	return ending{outcome, shorten(fmt.Sprintf(format, args...))}
}

func refuse(format string, args ...any) error { return end(run.Refused, format, args...) }

// shorten keeps a message far below the 32 KiB that an execution's cause may have.
func shorten(message string) string {
	const limit = 6000
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit], "") + "…"
}

// step makes one call of a step, and turns its ending, if it has one, into state.
func (w *Workflow) step(ctx context.Context, name run.Step, state run.State, do func(*call, context.Context) (run.Next, error)) (run.State, error) {
	c := &call{Workflow: w, State: state}
	if c.Step != name {
		c.Step, c.Progress = name, run.Progress{}
	}
	next, err := c.resuming(ctx, do)
	if ended, ok := errors.AsType[ending](err); ok {
		c.Ending, next, err = run.Ending(ended), run.End, nil
	}
	if err != nil {
		return run.State{}, errors.New(shorten(fmt.Sprintf("%s: %v", name, err)))
	}
	c.Next = next
	return c.State, nil
}
