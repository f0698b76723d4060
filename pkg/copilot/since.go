package copilot

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"ecsodus/pkg/inventory"
)

// Since is an earlier inventory of the app. CloudFormation is slow to ask, so its answers there are
// taken over where fresh reads show that they cannot have changed. Live state never is.
type Since struct {
	Inventory *inventory.Inventory
	// OnlyPatched reports whether a stack that has been updated is as it was, but for its retain patch.
	OnlyPatched func(now *inventory.Stack) bool
	// Contents also takes over the template and the resources of a stack that nothing has been done to.
	Contents bool
}

// fill gives a stack that has just been described its earlier contents, and reports whether it could.
func (s *Since) fill(now *inventory.Stack) bool {
	if s == nil || !s.Contents || inProgress(now) {
		return false
	}
	i := slices.IndexFunc(s.Inventory.Stacks, func(then *inventory.Stack) bool { return untouched(then, now) })
	if i < 0 {
		return false
	}
	then := s.Inventory.Stacks[i]
	// The template of these may be a copy, and not CloudFormation's answer.
	if then.TemplateCopy != "" || then.Kind == inventory.KindInstance {
		return false
	}
	now.Template = then.Template
	for _, r := range then.Resources {
		if r.OutOfBand == nil {
			now.Resources = append(now.Resources, &inventory.Resource{LogicalID: r.LogicalID, Type: r.Type, PhysicalID: r.PhysicalID, Status: r.Status})
		}
	}
	return true
}

func untouched(then, now *inventory.Stack) bool {
	return then.ID == now.ID && then.Status == now.Status && then.UpdatedAt.Equal(now.UpdatedAt)
}

// importers returns who imported each export then, or nil unless that still holds. Only a stack's creation,
// update or deletion makes or ends an import, so it holds while no stack, the app's or another's, has had one.
func (s *Since) importers(inv *inventory.Inventory, listed listing) map[*inventory.Export][]string {
	if !s.sameOtherStacks(inv, listed) || len(inv.Stacks) != len(s.Inventory.Stacks) {
		return nil
	}
	importers := map[*inventory.Export][]string{}
	for i, now := range inv.Stacks {
		then := s.Inventory.Stacks[i]
		same := untouched(then, now) || then.ID == now.ID && s.OnlyPatched != nil && s.OnlyPatched(now)
		sameExports := slices.EqualFunc(then.Exports, now.Exports, func(a, b inventory.Export) bool { return a.Name == b.Name })
		// A StackSet instance can be in a region that has not been listed.
		unwatched := listed[now.ID] == nil && len(now.Exports) > 0
		if !same || !sameExports || inProgress(now) || unwatched {
			return nil
		}
		for j := range now.Exports {
			importers[&now.Exports[j]] = slices.Clone(then.Exports[j].ImportedBy)
		}
	}
	return importers
}

func (s *Since) sameOtherStacks(inv *inventory.Inventory, listed listing) bool {
	return s != nil && s.Inventory.OtherStacks != "" && s.Inventory.OtherStacks == listed.otherStacks(inv)
}

// otherStacks is the value of Inventory.OtherStacks for this listing.
func (l listing) otherStacks(inv *inventory.Inventory) string {
	others := maps.Clone(l)
	for _, stack := range inv.Stacks {
		delete(others, stack.ID)
	}
	digest := sha256.New()
	for _, id := range slices.Sorted(maps.Keys(others)) {
		stack := others[id]
		// One in review has no template yet, and may stay so for years.
		if inProgress(stack) && stack.Status != string(types.StackStatusReviewInProgress) {
			return ""
		}
		_, _ = fmt.Fprintln(digest, version(stack)) // A hash takes all that it is given.
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}
