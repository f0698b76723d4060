package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/codebuild"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
)

// stateLock is the lock file of Terraform's S3 backend, so that a person's Terraform respects it, shows
// it, and can force it. Terraform's own says only user@host, which could never show that its holder is dead.
type stateLock struct {
	ID, Operation string
	// Info holds the build's id when Who is ByBuild, and otherwise the run's name.
	Info, Who string
	Created   time.Time
	Path      string
}

// Who can lock a state: one of the workflow's builds, a run on the user's machine, or a run that hands the state's root back.
const (
	ByBuild    = "ecsodus"
	ByLaptop   = "ecsodus migrate"
	ByHandBack = "ecsodus hand-back"
)

// StateLockedError says that somebody else has a state's lock, and what to do.
type StateLockedError struct{ message string }

func (e StateLockedError) Error() string { return e.message }

// Ended reports whether a build is over.
type Ended func(ctx context.Context, build string) (bool, error)

// BuildEnded asks CodeBuild. A build that it does not know is not over: it may belong to another workflow that shares the state bucket.
func BuildEnded(cfg aws.Config) Ended {
	return func(ctx context.Context, id string) (bool, error) {
		out, err := codebuild.NewFromConfig(cfg).BatchGetBuilds(ctx, &codebuild.BatchGetBuildsInput{Ids: []string{id}})
		if err != nil {
			return false, fmt.Errorf("asking after build %s, which holds the state's lock: %w", id, err)
		}
		return len(out.Builds) == 1 && out.Builds[0].BuildComplete, nil
	}
}

// LockState takes the lock of the Terraform state at key. info is the build's id, or else the run's name.
//
// It takes over from one of the workflow's builds if ended says that it is over. Whoever asks holds the app's lock
// now, so it also takes over from a laptop, and a hand-back does from any earlier attempt at one.
func (b *States) LockState(ctx context.Context, key, who, info string, ended Ended) (unlock func(context.Context) error, err error) {
	ours := stateLock{rand.Text(), "OperationTypeApply", info, who, time.Now().UTC(), b.s3.name + "/" + key}
	key += run.StateLockSuffix
	written, err := Encode(ours)
	if err != nil {
		return nil, err
	}
	unlock = func(ctx context.Context) error { return b.unlockState(ctx, key, written) }
	for {
		data, etag, err := b.get(ctx, key)
		switch {
		case errors.Is(err, ErrMissing):
		case err != nil:
			return nil, err
		case bytes.Equal(data, written): // The write landed, and its answer was lost.
			return unlock, nil
		default:
			if err := abandoned(ctx, ours, data, ended); err != nil {
				return nil, err
			}
		}
		if err := b.replace(ctx, key, etag, ours); err == nil {
			return unlock, nil
		} else if !errors.Is(err, ErrConflict) {
			return nil, err
		}
	}
}

// abandoned returns nil for a lock that ours may replace, and otherwise says who holds it.
func abandoned(ctx context.Context, ours stateLock, data []byte, ended Ended) error {
	var held stateLock
	if err := json.Unmarshal(data, &held); err != nil {
		return StateLockedError{fmt.Sprintf("the state s3://%s has a lock that cannot be read (%v).\n  If nobody is using the state, delete its %s file",
			ours.Path, err, run.StateLockSuffix)}
	}
	if held.Who == ByLaptop || held.Who == ByHandBack && ours.Who == ByHandBack {
		return nil
	}
	if held.Who == ByBuild {
		if over, err := ended(ctx, held.Info); err != nil || over {
			return err
		}
		held.Who = "build " + held.Info
	}
	return StateLockedError{fmt.Sprintf("the state s3://%s has been locked by %s since %s.\n  Wait for that to end. If it has died, run `terraform force-unlock %s` in the downloaded root",
		ours.Path, held.Who, held.Created.UTC().Format("2006-01-02 15:04 UTC"), held.ID)}
}

// unlockState frees a lock unless it has been forced since, and may be somebody else's.
func (b *States) unlockState(ctx context.Context, key string, written []byte) error {
	data, etag, err := b.get(ctx, key)
	if err != nil || !bytes.Equal(data, written) {
		return unlessMissing(err)
	}
	_, err = b.s3.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.s3.name, Key: &key, IfMatch: &etag}, retryingConflicts)
	if cloud.Unless(err, "NoSuchKey", "PreconditionFailed") != nil {
		return fmt.Errorf("deleting %s: %w", b.where(key), err)
	}
	return nil
}
