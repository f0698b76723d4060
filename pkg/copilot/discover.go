// Package copilot finds an app as Copilot laid it out: its records, its stacks with their templates,
// and the objects that those use without listing them.
//
// It only reads, and only from STS, Parameter Store, CloudFormation, S3, CodePipeline, Route 53 and Certificate Manager.
// A call that is throttled or denied is an error: nothing is taken to be absent unless AWS says that it is.
package copilot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/errgroup"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/resume"
)

// concurrentCalls hides the latency of a small app's reads. A large app's go at the pace that CloudFormation allows.
const concurrentCalls = 12

// Query names an app and what to hand off.
type Query struct {
	App string
	// Account is where the app is expected; "" means the caller's. It may hold dashes.
	Account   string
	Selection inventory.Selection
	// Earlier lists the roots that earlier executions imported.
	Earlier []inventory.EarlierRoot
	// Reach leads to the accounts of environments outside the app's own. If it is nil, those are not read.
	Reach cloud.Reach
	// Since, if it is not nil, saves calls.
	Since *Since
}

// Find checks quickly that the app is in this account and in cfg's region.
func Find(ctx context.Context, cfg aws.Config, app, account string) error {
	_, err := readRecords(ctx, cfg, Query{App: app, Account: account})
	return err
}

// Discover reads the app's records, stacks and templates in all its accounts and regions. cfg is for
// its home. It reads no resource's live state, and leaves TakenAt unset.
func Discover(ctx context.Context, cfg aws.Config, q Query) (*inventory.Inventory, error) {
	d, err := discover(ctx, cfg, q, func(context.Context, *inventory.Inventory) error { return nil })
	if err != nil {
		return nil, err
	}
	return d.inv, nil
}

// discovery is an app, with the listing that it was found in.
type discovery struct {
	inv     *inventory.Inventory
	reached accounts
	listing listing
	// recalled is set if the importers of exports are an earlier inventory's.
	recalled bool
}

func discover(ctx context.Context, cfg aws.Config, q Query, rest func(context.Context, *inventory.Inventory) error) (*discovery, error) {
	inv, err := readRecords(ctx, cfg, q)
	if err != nil {
		return nil, err
	}
	reached, err := reachAccounts(ctx, cfg, inv, q.Reach)
	if err != nil {
		return nil, err
	}
	listed, err := listSites(ctx, reached, inv)
	if err != nil {
		return nil, err
	}
	known := listingOf(listed)
	if err := checkSize(inv, known); err != nil {
		return nil, err
	}
	found := classify(inv, listed)
	if inv.Selection, err = checkSelection(inv, found, q.Selection); err != nil {
		return nil, err
	}
	markMissingEnvironments(inv, found)
	instances, err := readStackSet(ctx, cfg, inv)
	if err != nil {
		return nil, err
	}
	if inv.Stacks, err = readFamilies(ctx, reached, stackReader{known, q.Since}, append(found, instances...)); err != nil {
		return nil, err
	}
	setOtherPipelinesAside(inv)
	if err := addOrphans(ctx, reached, inv, known); err != nil {
		return nil, err
	}
	if len(inv.Stacks) == 0 && len(inv.Earlier) == 0 {
		return nil, notFound("Copilot has a record of app %q in account %s, region %s, but none of its stacks is there.\n"+
			"  It has been deleted or handed off already", inv.App, inv.Account, inv.Region)
	}
	slices.SortFunc(inv.Stacks, func(a, b *inventory.Stack) int { return cmp.Compare(a.Path, b.Path) })
	if err := checkSize(inv, known); err != nil {
		return nil, err
	}
	ctx = givenStacks(ctx, inv)
	checkInstances(inv, instances)
	inv.Reopen()
	excuseTeardown(inv)
	if err := restoreTemplates(ctx, cfg, inv); err != nil {
		return nil, err
	}
	inv.MaskSecrets()

	// It is noted, so that it is older than each importer that an earlier turn has read.
	if inv.OtherStacks, err = resume.Do(ctx, "other stacks", func() (string, error) { return known.otherStacks(inv), nil }); err != nil {
		return nil, err
	}
	// CloudFormation takes a call for each export, and is slow to ask, so all else is read meanwhile.
	importers := q.Since.importers(inv, known)
	recalled := importers != nil
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if !recalled {
			importers, err = readImporters(ctx, reached, inv.Stacks)
		}
		return err
	})
	group.Go(func() error {
		if err := readPipelines(ctx, reached, inv.PipelineStacks()); err != nil {
			return err
		}
		if err := addDomainObjects(ctx, reached, inv); err != nil {
			return err
		}
		addOutOfBand(inv)
		inv.CarryChoices()
		return rest(ctx, inv)
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	setImporters(importers)
	return &discovery{inv, reached, known, recalled}, nil
}

func setImporters(importers map[*inventory.Export][]string) {
	for export, names := range importers {
		export.ImportedBy = names
	}
}

// readFamilies reads each stack with all that is nested in it.
func readFamilies(ctx context.Context, reached accounts, known stackReader, found []candidate) ([]*inventory.Stack, error) {
	families := make([][]*inventory.Stack, len(found))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentCalls)
	for i, c := range found {
		group.Go(func() (err error) {
			families[i], err = known.readFamily(ctx, reached.at(c.place), c)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(families...), err
}

func (l stackReader) readFamily(ctx context.Context, cfg aws.Config, c candidate) ([]*inventory.Stack, error) {
	stack, err := l.read(ctx, cfg, c.id)
	if err != nil || stack.Status == statusDeleted {
		return nil, err
	}
	stack.Place = c.place
	stack.Problem = cmp.Or(stack.Problem, c.problem)
	family := []*inventory.Stack{stack}
	for _, wrapper := range stack.Resources {
		if wrapper.Type != cfn.StackType || wrapper.PhysicalID == "" {
			continue
		}
		if strings.Count(stack.Path, "/") >= inventory.MaxNesting {
			return nil, notFound("%s has stacks nested more than %d levels deep, which is the limit.\n  This release cannot migrate such an app, which goes on running as it is",
				strings.Split(stack.Path, "/")[0], inventory.MaxNesting)
		}
		place := c.place
		place.Path, place.Kind = stack.Path+"/"+wrapper.LogicalID, inventory.KindNested
		place.Parent, place.Wrapper = stack.Path, wrapper.LogicalID
		nested, err := l.readFamily(ctx, cfg, candidate{id: wrapper.PhysicalID, place: place})
		if err != nil {
			return nil, err
		}
		family = append(family, nested...)
	}
	return family, nil
}

// addOrphans adds the stacks of earlier roots that nothing leads to any more: nested stacks whose
// parent is gone, and detached StackSet instances.
func addOrphans(ctx context.Context, reached accounts, inv *inventory.Inventory, known listing) error {
	for root, earlier := range inv.EarlierStacks() {
		current := inv.Stack(earlier.Path)
		if known[earlier.ID] == nil || current != nil && current.ID == earlier.ID {
			continue
		}
		stack, err := stackReader{listing: known}.read(ctx, reached.at(earlier.Place), earlier.ID)
		if err != nil {
			return err
		}
		if stack.Status == statusDeleted {
			continue
		}
		if current != nil {
			return fmt.Errorf("%s was deployed again as %s, while %s, which root %s took over, still exists.\n"+
				"  Decide which of the two is to stay before going on", earlier.Path, current.Name, stack.Name, root.Name)
		}
		stack.Place = earlier.Place
		inv.Stacks = append(inv.Stacks, stack)
	}
	return nil
}
