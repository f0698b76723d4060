package copilot

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/resume"
)

// Read is Discover, followed by whatever else is to be read of the app. It returns an inventory only if
// no stack of the app was created, updated or deleted in the course of all that; otherwise it reads again.
//
// With notes in the context it may give resume.ErrPaused. Each turn lists the stacks afresh. It keeps
// a stack's template and resources while that stack stays as it was, and the rest while all stacks do.
func Read(ctx context.Context, cfg aws.Config, q Query, rest func(context.Context, *inventory.Inventory) error) (*inventory.Inventory, error) {
	const rounds = 3
	var moved []string
	for range rounds {
		ctx := cloud.ReadingZonesOnce(ctx)
		d, err := discover(ctx, cfg, q, rest)
		if err != nil {
			return nil, err
		}
		listed, err := listSites(ctx, d.reached, d.inv)
		if err != nil {
			return nil, err
		}
		closing := listingOf(listed)
		if moved = d.listing.changesTo(closing, d.inv); len(moved) > 0 {
			continue
		}
		if d.recalled && !q.Since.sameOtherStacks(d.inv, closing) {
			importers, err := readImporters(givenStacks(ctx, d.inv), d.reached, d.inv.Stacks)
			if err != nil {
				return nil, err
			}
			setImporters(importers)
		}
		return d.inv, nil
	}
	return nil, fmt.Errorf("the app changed each of the %d times that it was read, last in %s.\n  Freeze deploys, then run again", rounds, moved[0])
}

// version differs between two reads of a stack if anything was done to it in between.
func version(s *inventory.Stack) string {
	// Termination protection changes neither the status nor the time.
	return fmt.Sprint(s.ID, " ", s.Status, " ", s.UpdatedAt.UnixNano(), " ", s.Problem)
}

// givenStacks ties what is read next to every stack's version. One stack's template can decide what may
// be read of another's resources, and one's deploy can change another's objects.
func givenStacks(ctx context.Context, inv *inventory.Inventory) context.Context {
	digest := sha256.New()
	for _, stack := range inv.Stacks {
		_, _ = fmt.Fprintln(digest, version(stack)) // A hash takes all that it is given.
	}
	return resume.Given(ctx, fmt.Sprintf("%.12x", digest.Sum(nil)))
}

// listing holds stacks by id as a list describes them: without template and resources.
type listing map[string]*inventory.Stack

func listingOf(listed []listedStack) listing {
	l := listing{}
	for _, s := range listed {
		l[s.ID] = s.Stack
	}
	return l
}

// ofApp returns the stacks that are in the inventory or carry the app's tag.
func (l listing) ofApp(inv *inventory.Inventory) listing {
	own := maps.Clone(l)
	maps.DeleteFunc(own, func(_ string, s *inventory.Stack) bool { return s.Tags[tagApp] != inv.App })
	for _, stack := range inv.Stacks {
		if listed := l[stack.ID]; listed != nil {
			own[stack.ID] = listed
		}
	}
	return own
}

// changesTo names the app's stacks that differ in a later listing.
func (l listing) changesTo(later listing, inv *inventory.Inventory) (names []string) {
	either := l.ofApp(inv)
	maps.Copy(either, later.ofApp(inv))
	for id, stack := range either {
		if l[id] == nil || later[id] == nil || version(l[id]) != version(later[id]) {
			names = append(names, stack.Name)
		}
	}
	slices.Sort(names)
	return names
}

// stackReader reads the stacks of a listing.
type stackReader struct {
	listing listing
	since   *Since
}

// read reads a stack, unless an earlier turn has and it is still the same.
func (l stackReader) read(ctx context.Context, cfg aws.Config, id string) (*inventory.Stack, error) {
	listed := l.listing[id]
	if listed == nil || inProgress(listed) {
		return ReadStack(ctx, cfg, id)
	}
	var fresh *inventory.Stack
	noted, err := resume.Do(ctx, "stack "+version(listed), func() (bare inventory.Stack, err error) {
		if fresh, err = readSince(ctx, cfg, id, l.since); err != nil {
			return bare, err
		}
		// Which of these are secret is known only once every stack has been read, so none is noted.
		bare = *fresh
		bare.Parameters, bare.Outputs, bare.Exports = nil, nil, nil
		return bare, nil
	})
	switch {
	case err != nil || fresh != nil:
		return fresh, err
	case version(&noted) != version(listed):
		return ReadStack(ctx, cfg, id)
	}
	noted.Parameters, noted.Outputs, noted.Exports = maps.Clone(listed.Parameters), maps.Clone(listed.Outputs), slices.Clone(listed.Exports)
	noted.LookedUp = listed.LookedUp
	return &noted, nil
}

func inProgress(stack *inventory.Stack) bool { return strings.HasSuffix(stack.Status, "_IN_PROGRESS") }

// checkSize refuses an app that is too large. A nested stack has the tags of its parent, so a listing
// shows most such apps before any stack is read.
func checkSize(inv *inventory.Inventory, l listing) error {
	resources := 0
	for _, stack := range inv.Stacks {
		resources += len(stack.Resources)
	}
	if err := inventory.CheckSize(inv.App, max(len(inv.Stacks), len(l.ofApp(inv))), resources); err != nil {
		return notFound("%v", err)
	}
	return nil
}
