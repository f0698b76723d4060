// Package inventory is the snapshot of a Copilot app: its records, stacks, templates and live state.
//
// Everything after the inventory step is a pure function of this document, so it holds all that
// fates, Terraform and patches need. It touches neither AWS nor the clock.
package inventory

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"ecsodus/pkg/tf"
)

// FormatVersion is the version of inventory.json that this package writes.
const FormatVersion = 1

// MaxNesting is how many levels of nested stacks are read. Copilot makes one.
const MaxNesting = 20

// Inventory is everything that was read about one app.
type Inventory struct {
	FormatVersion int       `json:"formatVersion"`
	App           string    `json:"app"`
	Account       string    `json:"account"`
	Region        string    `json:"region"`
	TakenAt       time.Time `json:"takenAt"`
	Selection     Selection `json:"selection"`

	Domain       string        `json:"domain,omitempty"`
	RootZoneID   string        `json:"rootZoneId,omitempty"`
	Environments []Environment `json:"environments"`
	Workloads    []Workload    `json:"workloads"`

	// StackSet is nil once the app's StackSet has been deleted.
	StackSet *StackSet `json:"stackSet,omitempty"`
	// Stacks is sorted by path, so a parent comes before its children.
	Stacks []*Stack `json:"stacks"`
	// OtherPipelines are stacks that carry the app's tag and hold a pipeline, but are not Copilot's. They are not
	// handed off, and nothing is kept of them but their pipelines.
	OtherPipelines []*Stack `json:"otherPipelines,omitempty"`
	// OtherStacks is a digest of the id, status and last update of every other stack in the app's accounts and regions,
	// taken before the importers of exports were read. It is empty if one of them was in progress.
	OtherStacks string `json:"otherStacks,omitempty"`
	// Earlier lists the roots that earlier executions imported, from the app's record.
	Earlier []EarlierRoot `json:"earlier,omitempty"`
	// Reopened lists those that this run writes again from live state. They are not in Earlier.
	Reopened []EarlierRoot `json:"reopened,omitempty"`
	// Unapproved lists the stacks that a run has left out of what it asks approval for. They stay for the rest of
	// that run, even if a release that came since could move them.
	Unapproved []string `json:"-"`
}

// KeepAllBut sets Unapproved.
func (inv *Inventory) KeepAllBut(approved func(path string) bool) {
	inv.Unapproved = nil
	for _, stack := range inv.Stacks {
		if !approved(stack.Path) {
			inv.Unapproved = append(inv.Unapproved, stack.Path)
		}
	}
}

// Selection is what the operator chose to hand off. It never narrows what is read.
type Selection struct {
	// Environments is empty when all are chosen.
	Environments []string `json:"environments,omitempty"`
	// KeepOnCopilot holds workloads as ENV/NAME.
	KeepOnCopilot []string `json:"keepOnCopilot,omitempty"`
	// ImportRootZoneRecords imports the records that Copilot wrote in the customer's root zone.
	ImportRootZoneRecords bool `json:"importRootZoneRecords,omitempty"`
	// LeaveUnmanaged holds resources, as STACKPATH/LogicalId, that are retained and that nothing is to own.
	LeaveUnmanaged []string `json:"leaveUnmanaged,omitempty"`
	// Supplied holds the operator's own HCL for resources, by STACKPATH/LogicalId.
	Supplied map[string]Supplied `json:"supplied,omitempty"`
	// HandedIn lists the earlier roots whose Terraform is now the team's edited copy.
	HandedIn []HandedIn `json:"handedIn,omitempty"`
}

// Environment is Copilot's record of an environment.
type Environment struct {
	Name    string `json:"name"`
	Account string `json:"account"`
	Region  string `json:"region"`
	// Problem says why its stacks could not be read. Such an environment keeps the app layer.
	Problem string `json:"problem,omitempty"`
}

// Workload is Copilot's record of a service or job. It does not say where that is deployed.
type Workload struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// StackSet is the app's StackSet. Its instances are in Inventory.Stacks.
type StackSet struct {
	Name                  string            `json:"name"`
	ID                    string            `json:"id"`
	AdministrationRoleARN string            `json:"administrationRoleArn"`
	ExecutionRoleName     string            `json:"executionRoleName"`
	Capabilities          []string          `json:"capabilities,omitempty"`
	Parameters            map[string]string `json:"parameters,omitempty"`
	Template              string            `json:"template"`
	// Problem says why it cannot be handed off as it stands, and what to do.
	Problem string `json:"problem,omitempty"`
}

// EarlierRoot is a Terraform root that an earlier execution imported.
type EarlierRoot struct {
	Name string `json:"name"`
	// Stacks are the stacks that it took over, whether or not they still exist.
	Stacks []EarlierStack `json:"stacks"`
	// Owned is what its state holds.
	Owned []Owned `json:"owned"`
	// Suppliers are those of its resources that another root may refer to, as they were imported.
	Suppliers []Supplier `json:"suppliers,omitempty"`
	// Opening is set if it may be written again.
	Opening *Opening `json:"opening,omitempty"`
	// Differences says in words what has changed in it since its first import.
	Differences []string `json:"differences,omitempty"`
}

// Supplier is a resource of an earlier root, with the ids and names that it has.
type Supplier struct {
	Address string     `json:"address"`
	Offers  []tf.Offer `json:"offers"`
}

// EarlierStack identifies a stack of an earlier root. A half-finished teardown leaves orphaned
// nested stacks and detached instances, which only their ids can find.
type EarlierStack struct {
	Place
	ID string `json:"id"`
	// Fates holds the fate that each resource was given, by logical id.
	Fates map[string]string `json:"fates"`
	// PhysicalIDs holds the id that each imported resource had, by logical id.
	PhysicalIDs map[string]string `json:"physicalIds,omitempty"`
	// Choices holds what the operator chose for a resource, by logical id.
	Choices map[string]string `json:"choices,omitempty"`
}

// Note records a resource's fate, and the operator's choice if there was one.
func (s *EarlierStack) Note(logicalID, fate, choice string) {
	s.Fates[logicalID] = fate
	if choice == "" {
		return
	}
	if s.Choices == nil {
		s.Choices = map[string]string{}
	}
	s.Choices[logicalID] = choice
}

// Owned is one object in an earlier root's state.
type Owned struct {
	// Type is the Terraform resource type.
	Type string `json:"type"`
	// ID is the import id.
	ID string `json:"id"`
}

// Stack returns the stack at path, or nil.
func (inv *Inventory) Stack(path string) *Stack {
	return find(inv.Stacks, func(s *Stack) bool { return s.Path == path })
}

// StackOf returns the first stack of a kind with this environment and workload, or nil.
func (inv *Inventory) StackOf(kind Kind, environment, workload string) *Stack {
	return find(inv.Stacks, func(s *Stack) bool { return s.Kind == kind && s.Environment == environment && s.Workload == workload })
}

// StackNamed finds a stack by name in the account and region of another, or returns nil.
func (inv *Inventory) StackNamed(near *Stack, name string) *Stack {
	return find(inv.Stacks, func(s *Stack) bool { return s.Name == name && s.Account == near.Account && s.Region == near.Region })
}

// find returns the first item that matches, or nil.
func find[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

// Resources yields each resource with its stack.
func (inv *Inventory) Resources() iter.Seq2[*Stack, *Resource] {
	return nested(inv.Stacks, func(s *Stack) []*Resource { return s.Resources })
}

// EarlierStacks yields each stack that an earlier root took over, with that root.
func (inv *Inventory) EarlierStacks() iter.Seq2[EarlierRoot, EarlierStack] {
	return nested(inv.Earlier, func(root EarlierRoot) []EarlierStack { return root.Stacks })
}

// Owned yields each object in the state of an earlier root, with that root.
func (inv *Inventory) Owned() iter.Seq2[EarlierRoot, Owned] {
	return nested(inv.Earlier, func(root EarlierRoot) []Owned { return root.Owned })
}

func nested[H, T any](holders []H, itemsOf func(H) []T) iter.Seq2[H, T] {
	return func(yield func(H, T) bool) {
		for _, holder := range holders {
			for _, item := range itemsOf(holder) {
				if !yield(holder, item) {
					return
				}
			}
		}
	}
}

// ArtifactBucket returns the name of Copilot's artifact bucket in a region, or "".
func (inv *Inventory) ArtifactBucket(region string) string {
	for _, stack := range inv.Stacks {
		if stack.Kind == KindInstance && stack.Region == region && stack.Outputs["PipelineBucket"] != "" {
			return stack.Outputs["PipelineBucket"]
		}
	}
	// A teardown that stopped halfway may have deleted the instance, which leaves its bucket.
	for _, stack := range inv.EarlierStacks() {
		if bucket := stack.PhysicalIDs["PipelineBuiltArtifactBucket"]; stack.Kind == KindInstance && stack.Region == region && bucket != "" {
			return bucket
		}
	}
	return ""
}

// EarlierRootOf returns the earlier root that took over the stack with this id, or nil.
func (inv *Inventory) EarlierRootOf(stackID string) *EarlierRoot { return rootOf(inv.Earlier, stackID) }

func rootOf(roots []EarlierRoot, stackID string) *EarlierRoot {
	for i, root := range roots {
		if slices.ContainsFunc(root.Stacks, func(s EarlierStack) bool { return s.ID == stackID }) {
			return &roots[i]
		}
	}
	return nil
}

// OtherAccounts lists, in order, the accounts besides the app's own in which stacks were read.
func (inv *Inventory) OtherAccounts() []string {
	var accounts []string
	for _, stack := range inv.Stacks {
		if stack.Account != inv.Account {
			accounts = append(accounts, stack.Account)
		}
	}
	slices.Sort(accounts)
	return slices.Compact(accounts)
}

// Elsewhere lists, in order and as "ACCOUNT REGION", where stacks were read besides the app's home.
func (inv *Inventory) Elsewhere() []string {
	var sites []string
	for _, stack := range inv.Stacks {
		if stack.Account != inv.Account || stack.Region != inv.Region {
			sites = append(sites, stack.Account+" "+stack.Region)
		}
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}

// Supplied is an operator's own HCL for one resource.
type Supplied struct {
	// File is the path that the operator gave.
	File string `json:"file"`
	HCL  string `json:"hcl"`
}

// HandedIn describes a root that the team has edited since its import.
type HandedIn struct {
	Root   string `json:"root"`
	Digest string `json:"digest"`
	// These name the files that are not as they were generated.
	Changed []string `json:"changed,omitempty"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// Decides reports whether the operator has chosen the fate of the resource at STACKPATH/LogicalId.
func (s Selection) Decides(resource string) bool {
	_, supplied := s.Supplied[resource]
	return supplied || slices.Contains(s.LeaveUnmanaged, resource)
}

// The largest app. One function holds a whole inventory and all that is generated from it, and one
// build plans every root.
const (
	MaxStacks    = 1000
	MaxResources = 25_000
)

// CheckSize returns an error for an app with more stacks or resources than can be migrated.
func CheckSize(app string, stacks, resources int) error {
	const remedy = "  Choosing environments does not help, since the whole app is always read. " +
		"This release cannot migrate such an app, which goes on running as it is"
	switch {
	case stacks > MaxStacks:
		return fmt.Errorf("app %s has %d stacks, nested ones included, and the limit is %d.\n%s", app, stacks, MaxStacks, remedy)
	case resources > MaxResources:
		return fmt.Errorf("the stacks of app %s have %d resources, and the limit is %d.\n%s", app, resources, MaxResources, remedy)
	}
	return nil
}
