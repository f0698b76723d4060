// Package handoff puts the assessment together: it takes an inventory, decides fates, and generates
// Terraform, retain patches, the manifest and the reports. The workflow and the CLI both go through it.
//
// Take reads AWS, behind the read-only guard. The rest is a pure function of the inventory, apart from
// what the caller's Publish does.
package handoff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/cloud"
	"ecsodus/pkg/copilot"
	"ecsodus/pkg/credential"
	"ecsodus/pkg/fate"
	"ecsodus/pkg/gate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/report"
	"ecsodus/pkg/resource"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/run"
	"ecsodus/pkg/tf"
)

// Take reads an app's records, stacks, templates and live state. With notes in the context, it may give resume.ErrPaused.
func Take(ctx context.Context, cfg aws.Config, q copilot.Query) (*inventory.Inventory, error) {
	cfg = cloud.ReadOnly(cfg)
	// The inventory is as old as its oldest part.
	began := resume.Began(ctx).UTC().Truncate(time.Second)
	return copilot.Read(ctx, cfg, q, func(ctx context.Context, inv *inventory.Inventory) error {
		inv.TakenAt = began
		if err := resource.Read(ctx, cfg, inv); err != nil {
			return err
		}
		if err := copilot.CheckReferences(ctx, cfg, inv, inv.Account); err != nil {
			return err
		}
		for _, account := range inv.OtherAccounts() {
			other, err := q.Reach(ctx, account)
			if err == nil {
				err = resource.ReadAccount(ctx, cloud.ReadOnly(other), inv, account)
			}
			if err == nil {
				err = copilot.CheckReferences(ctx, cloud.ReadOnly(other), inv, account)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Decide gives each resource its fate, and those that are imported their addresses.
func Decide(inv *inventory.Inventory) (*fate.Plan, error) {
	return decide(inv, resource.Map(inv), false)
}

// decide hands off nothing that has no Terraform yet, and blames nothing that is kept for another reason.
// If it is hopeful it counts on the provider instead. Such a plan is only for a report.
func decide(inv *inventory.Inventory, mapped *resource.Mapped, hopeful bool) (*fate.Plan, error) {
	var blocked []fate.Row
	plan, err := hopeFor(inv, mapped, nil)
	for err == nil && !hopeful && len(unsettled(plan, mapped)) > 0 {
		blocked = append(blocked, unsettled(plan, mapped)...)
		plan, err = hopeFor(inv, mapped, blocked)
	}
	if err != nil {
		return nil, err
	}
	for i, row := range plan.Resources {
		if importedNow(plan, row) {
			for _, r := range mapped.Resources(row.Stack, row.LogicalID) {
				row.Addresses = append(row.Addresses, r.Address())
			}
		}
		// The approver is told which objects the operator's HCL takes over.
		for _, imported := range supplement(inv, plan, row).Imports {
			row.Addresses = append(row.Addresses, imported.Address)
			row.Reason += fmt.Sprintf(" %s imports %s.", imported.Address, imported.ID)
		}
		plan.Resources[i] = row
	}
	return plan, nil
}

func importedNow(plan *fate.Plan, row fate.Row) bool {
	return row.Fate == fate.Import && !plan.Stack(row.Stack).Earlier
}

// assess returns a bundle with the fates and no files, and the resources that its roots are made of.
func assess(inv *inventory.Inventory, o Options, hopeful bool) (*Bundle, *resource.Mapped, error) {
	mapped := resource.Map(inv)
	mapped.Ship(inv, o.Releases == run.ReleasesExternal)
	plan, err := decide(inv, mapped, hopeful)
	if err != nil {
		return nil, nil, err
	}
	assessment := report.Assessment{Inventory: inv, Plan: plan, Caveats: caveats(plan), Provided: provided(plan, mapped)}
	for _, drift := range mapped.Drift() {
		// A leftover is deleted in the end, however it has been edited.
		if !slices.ContainsFunc(plan.Resources, func(row fate.Row) bool {
			return row.Fate == fate.Cleanup && row.Stack == drift.Stack && row.LogicalID == drift.LogicalID
		}) {
			assessment.Drift = append(assessment.Drift, redacted(report.Drift(drift), nil))
		}
	}
	for _, s := range mapped.Untouched() {
		if slices.ContainsFunc(plan.Resources, func(row fate.Row) bool {
			return importedNow(plan, row) && row.Stack == s.Stack && row.LogicalID == s.LogicalID
		}) {
			s.What = credential.Redact(s.What, nil)
			assessment.Untouched = append(assessment.Untouched, report.Setting(s))
		}
	}
	manifest := &gate.Manifest{
		FormatVersion: gate.ManifestVersion, App: inv.App, Account: inv.Account, Region: inv.Region,
		MetadataFallback: o.MetadataFallback, Roots: []gate.Root{}, Teardown: plan.Teardown, Pauses: plan.Pauses,
	}
	return &Bundle{Assessment: assessment, Manifest: manifest, Models: map[string]*tf.Model{}, Files: map[string][]byte{}}, mapped, nil
}

// Retained is the verify-retain gate over stacks as they were read. A nested stack must be among them
// if its parent is, if only to show that it has been deleted. It is recognised by its id, so stacks
// without a Place will do. pastPatching holds the ids of nested stacks whose deletion has begun: their
// wrappers are checked, and they are not.
func Retained(stacks []*inventory.Stack, pastPatching ...string) gate.Result {
	paths, deleted := map[string]string{}, map[string]bool{}
	for _, stack := range stacks {
		paths[stack.ID], deleted[stack.ID] = cmp.Or(stack.Path, stack.Name), stack.Status == "DELETE_COMPLETE"
	}
	var deployed []gate.Deployed
	for _, stack := range stacks {
		if deleted[stack.ID] {
			continue
		}
		d := gate.Deployed{Path: paths[stack.ID], Template: []byte(stack.Template), Children: map[string]string{}}
		for _, r := range stack.Resources {
			wrapper := r.Type == cfn.StackType
			if r.OutOfBand != nil || wrapper && deleted[r.PhysicalID] {
				continue
			}
			d.Resources = append(d.Resources, r.LogicalID)
			if wrapper && slices.Contains(pastPatching, r.PhysicalID) {
				d.Childless = append(d.Childless, r.LogicalID)
			} else if child, read := paths[r.PhysicalID]; wrapper && read {
				d.Children[r.LogicalID] = child
			}
		}
		deployed = append(deployed, d)
	}
	return gate.Retain(deployed)
}
