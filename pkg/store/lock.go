package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
)

// Lock is lock.json. A free lock names no execution: writing that, unlike deleting, can be made
// conditional with the one permission that taking the lock needs.
type Lock struct {
	run.Format
	Execution string `json:"execution"`
	Run       string `json:"run"`
	// A run on somebody's machine cannot be asked whether it lives, so it holds the lock only until a time.
	Until time.Time `json:"until,omitzero"`
	By    string    `json:"by,omitempty"`
	// Command is the id of the last command that took such a run up.
	Command string `json:"command,omitempty"`
	// Heir is the bucket that has taken over the app's lock and record for good.
	Heir *run.Location `json:"heir,omitempty"`

	etag string
}

// HeldError says that another run has the app's lock.
type HeldError struct {
	App run.Options
	Lock
}

func (e HeldError) Error() string {
	execution, err := arn.Parse(e.Execution)
	switch {
	case e.Heir != nil:
		return fmt.Sprintf("the record of %s has moved to the bucket %s.\n  Go on with `ecsodus migrate`, which follows it there", e.App.App, e.Heir.Bucket)
	case err == nil:
		return fmt.Sprintf("run %s is already migrating %s.\n  Wait for it, or end it with: %s", e.Run, e.App.App, run.Command("stop", e.Run, execution.Region))
	}
	return fmt.Sprintf("run %s is already migrating %s, from the machine of %s. Left alone, its lock lapses at %s.\n  Wait for it, or end it with: %s",
		e.Run, e.App.App, e.By, e.Until.UTC().Format("2006-01-02 15:04 UTC"), rejection(e.App))
}

func rejection(app run.Options) string {
	return run.CommandLine(slices.Concat([]string{"migrate"}, run.Options{App: app.App, Account: app.Account, Region: app.Region}.Flags(), []string{"--reject"})...)
}

// ErrLockLost means that another run has taken the app's lock, even if it has freed it since.
var ErrLockLost = errors.New("another run has taken the app's lock")

// Running reports whether an execution of the workflow still runs.
type Running func(ctx context.Context, execution string) (bool, error)

// ExecutionRunning asks Step Functions.
func ExecutionRunning(cfg aws.Config) Running {
	return func(ctx context.Context, execution string) (bool, error) {
		parsed, err := arn.Parse(execution)
		if err != nil {
			return false, err
		}
		out, err := sfn.NewFromConfig(cloud.In(cfg, parsed.Region)).DescribeExecution(ctx, &sfn.DescribeExecutionInput{ExecutionArn: &execution})
		if cloud.Answered(err, "ExecutionDoesNotExist", "StateMachineDoesNotExist") {
			return false, nil
		}
		if err != nil {
			return false, fmt.Errorf("asking after %s, which holds the lock: %w", execution, err)
		}
		return out.Status == types.ExecutionStatusRunning, nil
	}
}

func lockKey(app run.Options) string { return run.AppKey(app.Account, app.App, run.LockFile) }

// LockOf returns an app's lock. Its format version is 0 if no run has ever taken it here.
func (b *Bucket) LockOf(ctx context.Context, app run.Options) (held Lock, err error) {
	held.etag, err = b.load(ctx, lockKey(app), &held)
	return held, unlessMissing(err)
}

// free returns a HeldError unless the lock may be taken over.
func (l Lock) free(ctx context.Context, app run.Options, running Running) (err error) {
	alive := l.Heir != nil || time.Now().Before(l.Until)
	if l.Execution != "" && l.Until.IsZero() {
		alive, err = running(ctx, l.Execution)
	}
	if alive {
		return HeldError{app, l}
	}
	return err
}

// Lock takes the app's lock for a run, as a lease if until is set. A lock whose holder has ended or let it lapse is taken over.
func (b *Bucket) Lock(ctx context.Context, s run.State, until time.Time, running Running) error {
	return b.writeLock(ctx, s, until, func(held Lock) error { return held.free(ctx, s.Input, running) })
}

// Renew moves the end of a run's lease, even of one that has lapsed. It gives ErrLockLost if the lock is no longer the run's.
func (b *Bucket) Renew(ctx context.Context, s run.State, until time.Time) error {
	return b.writeLock(ctx, s, until, func(Lock) error { return ErrLockLost })
}

func (b *Bucket) writeLock(ctx context.Context, s run.State, until time.Time, mayTake func(Lock) error) error {
	for {
		held, err := b.LockOf(ctx, s.Input)
		if err == nil && held.Execution != s.Execution {
			held.Command, err = "", mayTake(held)
		}
		if err != nil || held.Execution == s.Execution && held.Until.Equal(until) {
			return err
		}
		err = b.replace(ctx, lockKey(s.Input), held.etag, Lock{Format: run.Current(), Execution: s.Execution, Run: s.Run, Until: until, By: s.Input.StartedBy, Command: held.Command})
		if !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

// Claim notes the last of these commands in the lock, if that is the run's. It refuses if the one there is none of them.
func (b *Bucket) Claim(ctx context.Context, s run.State, commands []string) error {
	for {
		held, err := b.LockOf(ctx, s.Input)
		if err != nil || held.Execution != s.Execution {
			return err
		}
		if held.Command != "" && !slices.Contains(commands, held.Command) {
			return fmt.Errorf("run %s has gone on in another copy of this folder.\n  Use that copy, or end the run with: %s", s.Run, rejection(s.Input))
		}
		held.Command = commands[len(commands)-1]
		if err := b.replace(ctx, lockKey(s.Input), held.etag, held); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

// Holds reports whether the run has the app's lock.
func (b *Bucket) Holds(ctx context.Context, s run.State) (bool, error) {
	held, err := b.LockOf(ctx, s.Input)
	return held.Execution == s.Execution, err
}

// Unlock frees the app's lock if the run has it.
func (b *Bucket) Unlock(ctx context.Context, s run.State) error {
	held, err := b.LockOf(ctx, s.Input)
	if err != nil || held.Execution != s.Execution {
		return err
	}
	if err := b.replace(ctx, lockKey(s.Input), held.etag, Lock{Format: run.Current()}); !errors.Is(err, ErrConflict) {
		return err
	}
	return nil
}
