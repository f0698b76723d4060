package phase

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"ecsodus/pkg/resume"
)

const (
	// stacksAtOnce is how many stacks may have a change set in the making, an update or a deletion under way.
	stacksAtOnce = 100
	// looksAtOnce is how many stacks are given their next step at the same moment. It hides the latency
	// of their calls; CloudFormation's rate bounds the rest.
	looksAtOnce = 12
)

var errUnderWay = errors.New("under way")

// advance gives each of several independent stacks its next step, side by side, and returns the results
// of those that are done. One that is done is not looked at again, in this call or a later one.
//
// It starts them in order, and stops at stacksAtOnce that are not done, so that no more are ever under way.
// After a failure it starts no other, and waits for those that it has started.
func advance[T any](ctx context.Context, paths []string, step func(path string) (result T, done bool, err error)) (map[string]T, error) {
	type look struct {
		at     int
		result T
		err    error
	}
	looks, results, failures := make(chan look), map[string]T{}, make([]error, len(paths))
	looking, underWay, failed := 0, 0, false
	await := func() {
		switch l := <-looks; {
		case l.err == nil:
			results[paths[l.at]] = l.result
		case errors.Is(l.err, errUnderWay):
			underWay++
		default:
			failures[l.at], failed = l.err, true
		}
		looking--
	}
	for at, path := range paths {
		for looking > 0 && (looking == looksAtOnce || looking+underWay == stacksAtOnce) {
			await()
		}
		if failed || underWay == stacksAtOnce {
			break
		}
		looking++
		go func() {
			result, err := resume.Do(ctx, "advanced "+path, func() (T, error) {
				result, done, err := step(path)
				if err == nil && !done {
					err = errUnderWay
				}
				return result, err
			})
			looks <- look{at, result, err}
		}()
	}
	for looking > 0 {
		await()
	}
	return results, gravest(failures)
}

// together does the same for each item, side by side, and returns the results in their order.
// After a failure it starts no other.
func together[In, Out any](items []In, do func(In) (Out, error)) ([]Out, error) {
	results, failures := make([]Out, len(items)), make([]error, len(items))
	var group errgroup.Group
	var failed atomic.Bool
	group.SetLimit(looksAtOnce)
	for i, item := range items {
		group.Go(func() error {
			if failed.Load() {
				return nil
			}
			if results[i], failures[i] = do(item); failures[i] != nil {
				failed.Store(true)
			}
			return failures[i]
		})
	}
	if group.Wait() != nil {
		return nil, gravest(failures)
	}
	return results, nil
}

// gravest returns the first ending, or else the first error, or else a pause. Nothing hides a refusal.
func gravest(failures []error) error {
	for _, matches := range []func(error) bool{
		func(err error) bool { return errors.As(err, new(ending)) },
		func(err error) bool { return err != nil && !errors.Is(err, resume.ErrPaused) },
		func(err error) bool { return err != nil },
	} {
		if i := slices.IndexFunc(failures, matches); i >= 0 {
			return failures[i]
		}
	}
	return nil
}

// advanceAll is advance for steps without a result. It marks the stacks that are done, and reports whether all are.
func advanceAll(ctx context.Context, paths []string, marks map[string]bool, step func(path string) (done bool, err error)) (bool, error) {
	finished, err := advance(ctx, paths, func(path string) (struct{}, bool, error) {
		done, err := step(path)
		return struct{}{}, done, err
	})
	for path := range finished {
		marks[path] = true
	}
	return err == nil && len(finished) == len(paths), err
}
