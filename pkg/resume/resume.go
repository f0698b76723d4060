// Package resume lets long work stop between two of its units, and go on in another process.
//
// The work is run again from its start each time, and each unit that is done answers from the notes.
// Notes travel in the context. Without any, every unit simply runs. The package stores nothing itself.
package resume

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"
	"time"
)

// ErrPaused means that the time is up, and that the notes hold what has been done.
var ErrPaused = errors.New("paused, to go on from its notes")

// Saved is notes as they are stored.
type Saved struct {
	// Began is when the work began, and At when these notes were taken.
	Began time.Time                  `json:"began"`
	At    time.Time                  `json:"at"`
	Units map[string]json.RawMessage `json:"units"`
}

// Notes holds the result of each unit that is done. It is safe for concurrent use.
type Notes struct {
	began, until time.Time

	mu    sync.Mutex
	units map[string]json.RawMessage
	grown bool
}

// From returns notes that go on from earlier ones, which may be empty, and that pause the work at until.
func From(earlier Saved, until time.Time) *Notes {
	n := &Notes{began: earlier.Began, until: until, units: map[string]json.RawMessage{}}
	if n.began.IsZero() {
		n.began = time.Now()
	}
	maps.Copy(n.units, earlier.Units)
	return n
}

// Save returns the notes, and whether any unit has been added to the earlier ones.
func (n *Notes) Save() (saved Saved, grown bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return Saved{n.began, time.Now(), maps.Clone(n.units)}, n.grown
}

type scope struct {
	notes  *Notes
	prefix string
}

type scopeKey struct{}

func scopeOf(ctx context.Context) scope {
	s, _ := ctx.Value(scopeKey{}).(scope)
	return s
}

// With returns a context whose units are noted in n.
func With(ctx context.Context, n *Notes) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope{notes: n})
}

// Given returns a context whose units count as done only if they were done under the same premise.
func Given(ctx context.Context, premise string) context.Context {
	s := scopeOf(ctx)
	s.prefix += premise + " "
	return context.WithValue(ctx, scopeKey{}, s)
}

// Began returns when the work began, which may have been in another process.
func Began(ctx context.Context) time.Time {
	if n := scopeOf(ctx).notes; n != nil {
		return n.began
	}
	return time.Now()
}

// Do returns the noted result of the unit with this name, or else runs it and notes that. The result
// is stored, so it must survive JSON and hold no secret. An error is not noted.
//
// Once the time is up it gives ErrPaused in place of running a unit, but never before one has been
// added to the notes, so that even the shortest turn gets somewhere.
func Do[T any](ctx context.Context, name string, unit func() (T, error)) (result T, err error) {
	s := scopeOf(ctx)
	n, name := s.notes, s.prefix+name
	if n == nil {
		return unit()
	}
	n.mu.Lock()
	noted, done := n.units[name]
	paused := n.grown && !time.Now().Before(n.until)
	n.mu.Unlock()
	switch {
	case done:
		err = json.Unmarshal(noted, &result)
		return result, err
	case paused:
		return result, ErrPaused
	}
	if result, err = unit(); err != nil {
		return result, err
	}
	if noted, err = json.Marshal(result); err != nil {
		return result, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.units[name], n.grown = noted, true
	return result, nil
}

// Wait lets some time pass, for what is not ready. It gives ErrPaused if the time would be up by then.
func Wait(ctx context.Context, d time.Duration) error {
	if n := scopeOf(ctx).notes; n != nil && time.Now().Add(d).After(n.until) {
		return ErrPaused
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Await is for work that does not look at the context, such as a read of the keyboard. If the context ends first,
// it gives that error and leaves the work running.
func Await[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
