package resource

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/errgroup"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/resume"
)

// concurrentReads hides the latency of each call. A service that throttles is paced by its clients.
const concurrentReads = 32

// Read is ReadAccount for the app's own account.
func Read(ctx context.Context, cfg aws.Config, inv *inventory.Inventory) error {
	return ReadAccount(ctx, cfg, inv, inv.Account)
}

// ReadAccount fills Live or Problem of each resource that has a mapping, in every region of the account that
// cfg is for. It skips task stacks, stacks with a Problem and stacks of earlier roots. A missing object is
// a Problem; throttled or denied is an error.
func ReadAccount(ctx context.Context, cfg aws.Config, inv *inventory.Inventory, account string) error {
	type kind struct{ cloudFormationType, region string }
	waiting := map[kind][]*source{}
	a := index(inv)
	for _, r := range a.sources {
		m := registry[r.Type]
		if m == nil || r.Stack.Account != account || !a.inScope(r.Stack) || r.OutOfBand != nil && (r.OutOfBand.External != "" || r.Problem != "") {
			continue
		}
		r.Live = nil
		if r.Problem = r.unreadable(m); r.Problem == "" {
			k := kind{r.Type, r.Stack.Region}
			waiting[k], a.readable[r.Type] = append(waiting[k], r), append(a.readable[r.Type], r)
		}
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentReads)
	// A reader makes its calls one after another, so the longest go first.
	length := func(k kind) int { return len(registry[k.cloudFormationType].Actions) }
	for _, k := range slices.SortedFunc(maps.Keys(waiting), func(a, b kind) int { return length(b) - length(a) }) {
		m, regional := registry[k.cloudFormationType], cloud.In(cfg, k.region)
		for batch := range slices.Chunk(waiting[k], m.Read.batchSize) {
			group.Go(func() error { return m.fillOnce(ctx, regional, batch) })
		}
	}
	return group.Wait()
}

// fillOnce fills a batch, from the notes if an earlier turn has read it. Those hold what the inventory will.
func (m *mapping) fillOnce(ctx context.Context, cfg aws.Config, batch []*source) error {
	var members []byte
	for _, r := range batch {
		members = fmt.Appendln(members, r.Stack.Path, r.LogicalID, r.PhysicalID)
	}
	read, err := resume.Do(ctx, fmt.Sprintf("live %x", sha256.Sum256(members)), func() (read []inventory.Resource, err error) {
		err = m.fillWhenIdle(ctx, cfg, batch)
		for _, r := range batch {
			read = append(read, inventory.Resource{Live: r.Live, Problem: r.Problem, External: r.External})
		}
		return read, err
	})
	if err != nil {
		return err
	}
	for i, r := range batch {
		r.Live, r.Problem, r.External = read[i].Live, read[i].Problem, read[i].External
	}
	return nil
}

// errBusy is how a reader fails when the object cannot be read until some work on it has ended.
var errBusy = errors.New("it can be read only when that has ended")

// longestBusy is less than the time for which a step keeps its progress, and with that the time at which it began.
const longestBusy = 25 * time.Minute

func (m *mapping) fillWhenIdle(ctx context.Context, cfg aws.Config, batch []*source) error {
	for began, pause := resume.Began(ctx), time.Second; ; pause = min(2*pause, 30*time.Second) {
		if err := m.fill(ctx, cfg, batch); !errors.Is(err, errBusy) || time.Since(began) > longestBusy {
			return err
		}
		if err := resume.Wait(ctx, pause); err != nil {
			return err
		}
	}
}

func (r *source) unreadable(m *mapping) string {
	switch {
	case r.templateProblem != "":
		return r.templateProblem
	case r.PhysicalID == "":
		return "CloudFormation gives no physical id for it"
	default:
		return r.secretProblem(m)
	}
}

// problem is an error of a reader that blocks its resource and does not fail the inventory. It says
// what is wrong, as Block does.
type problem string

func (p problem) Error() string { return string(p) }

// Gone ends the Problem of a resource whose object AWS does not have.
const Gone = "no longer exists: it was deleted behind its stack's back"

// errMissing is how a reader fails when AWS answers, but without the object.
var errMissing = errors.New("the object does not exist")

func (m *mapping) fill(ctx context.Context, cfg aws.Config, batch []*source) error {
	c := &calls{ctx: ctx, cfg: cfg}
	found := m.Read.read(c, batch)
	err := c.err
	var blocked problem
	missing := errors.Is(err, errMissing) || cloud.Answered(err, m.Missing...)
	switch {
	case err == nil:
	case !missing && !errors.As(err, &blocked):
		return fmt.Errorf("reading %s (%s) of %s: %w", batch[0].LogicalID, batch[0].Type, batch[0].Stack.Path, err)
	case len(batch) > 1:
		// One object has failed the whole call, and AWS does not say which.
		for single := range slices.Chunk(batch, 1) {
			if err := m.fill(ctx, cfg, single); err != nil {
				return err
			}
		}
		return nil
	case !missing:
		batch[0].Problem = string(blocked)
		return nil
	}
	for _, r := range batch {
		if r.Live = found[r]; r.Live == nil {
			r.Problem = r.PhysicalID + " " + Gone
		}
	}
	return nil
}

// reader reads the live state of up to batchSize resources, leaving out those that do not exist.
type reader[T any] struct {
	batchSize int
	read      func(c *calls, batch []*source) map[*source]T
}

// each makes a reader that takes one resource at a time.
func each[T any](read func(c *calls, r *source) T) reader[T] {
	return reader[T]{1, func(c *calls, batch []*source) map[*source]T { return map[*source]T{batch[0]: read(c, batch[0])} }}
}

// batched makes a reader from a function that takes up to size physical ids, and answers by id.
func batched[T any](size int, read func(c *calls, ids []string) map[string]T) reader[T] {
	return reader[T]{size, func(c *calls, batch []*source) map[*source]T {
		byID, found := read(c, physicalIDs(batch)), map[*source]T{}
		for _, r := range batch {
			if live, ok := byID[r.PhysicalID]; ok {
				found[r] = live
			}
		}
		return found
	}}
}

// keyed indexes items by their ids.
func keyed[T any](items []T, id func(T) *string) map[string]T {
	byID := map[string]T{}
	for _, item := range items {
		byID[orZero(id(item))] = item
	}
	return byID
}

// pairs turns a service's list of tags or attributes into a map.
func pairs[T any](items []T, pair func(T) (key, value *string)) map[string]string {
	byKey := map[string]string{}
	for _, item := range items {
		key, value := pair(item)
		byKey[orZero(key)] = orZero(value)
	}
	return byKey
}

// keyValues is pairs for any of the SDK's structs with a Key and a Value. They have no method in common.
func keyValues[T any](items []T) map[string]string {
	return pairs(items, func(item T) (_, _ *string) {
		fields := reflect.ValueOf(item)
		return fields.FieldByName("Key").Interface().(*string), fields.FieldByName("Value").Interface().(*string)
	})
}

// idsOf returns one string of each item.
func idsOf[T any](items []T, id func(T) *string) (ids []string) {
	for _, item := range items {
		ids = append(ids, orZero(id(item)))
	}
	return ids
}

// first returns the zero value for an empty list.
func first[T any](items []T) (item T) {
	if len(items) > 0 {
		return items[0]
	}
	return item
}
