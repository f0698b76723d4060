package handoff

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/cloud"
	"ecsodus/pkg/gate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/retain"
)

// appBucketRegion says which region's bucket takes the patches of the app stack and the StackSet. The app's
// home has none if no environment or pipeline is there, and then any will do.
func appBucketRegion(inv *inventory.Inventory) string {
	for _, stack := range inv.Stacks {
		if inv.ArtifactBucket(inv.Region) == "" && inv.ArtifactBucket(stack.Region) != "" {
			return stack.Region
		}
	}
	return inv.Region
}

const patchesFolder = "retain-patches/"

// Patches returns those of the files that are retain patches.
func (b *Bundle) Patches() map[string][]byte {
	patches := maps.Clone(b.Files)
	maps.DeleteFunc(patches, func(name string, _ []byte) bool { return !strings.HasPrefix(name, patchesFolder) })
	return patches
}

// patchesAtOnce hides the latency of publishing.
const patchesAtOnce = 8

// addPatches patches each stack that is handed off, and the StackSet, and enters them in the manifest.
func (b *Bundle) addPatches(o Options) error {
	entries, deepest := []gate.Stack{}, 0
	for _, stack := range b.Inventory.Stacks {
		if decision := b.Plan.Stack(stack.Path); decision.HandedOff {
			entries = append(entries, gate.Stack{Place: stack.Place, Name: stack.Name, ID: stack.ID, Root: decision.Root})
			deepest = max(deepest, strings.Count(stack.Path, "/"))
		}
	}
	slices.SortFunc(entries, func(a, b gate.Stack) int { return strings.Compare(a.Path, b.Path) })
	b.Manifest.Stacks = entries
	for depth := deepest; depth >= 0; depth-- {
		if err := b.patchLevel(depth, o); err != nil {
			return err
		}
	}
	return b.patchStackSet(o)
}

// patchLevel patches the stacks that are nested so deep, and tells their parents where those patches are.
func (b *Bundle) patchLevel(depth int, o Options) error {
	var level []*gate.Stack
	for i, entry := range b.Manifest.Stacks {
		if strings.Count(entry.Path, "/") == depth {
			level = append(level, &b.Manifest.Stacks[i])
		}
	}
	failures := make([]error, len(level))
	var group errgroup.Group
	group.SetLimit(patchesAtOnce)
	for i, entry := range level {
		group.Go(func() error {
			if err := b.patchStack(b.Inventory.Stack(entry.Path), entry, o); err != nil {
				failures[i] = fmt.Errorf("patching %s: %w", entry.Path, err)
			}
			return failures[i]
		})
	}
	if group.Wait() != nil {
		return cmp.Or(failures...)
	}
	for _, entry := range level {
		if parent := b.Manifest.Stack(entry.Parent); parent != nil && entry.URL != "" {
			if parent.TemplateURLs == nil {
				parent.TemplateURLs = map[string]string{}
			}
			parent.TemplateURLs[entry.Wrapper] = entry.URL
		}
	}
	return nil
}

func (b *Bundle) patchStackSet(o Options) error {
	if b.Plan.StackSet == nil || !b.Plan.StackSet.HandedOff {
		return nil
	}
	set := b.Inventory.StackSet
	deployed := []byte(set.Template)
	patched, err := patch(deployed, retain.Options{MetadataFallback: o.MetadataFallback})
	b.Manifest.StackSet = &gate.StackSet{Name: set.Name, ID: set.ID, Patch: gate.NewPatch(set.Template, string(patched))}
	if err == nil && !bytes.Equal(deployed, patched) {
		err = b.submit(&b.Manifest.StackSet.Patch, set.Name, appBucketRegion(b.Inventory), patched, o)
	}
	if err != nil {
		return fmt.Errorf("patching StackSet %s: %w", set.Name, err)
	}
	return nil
}

func (b *Bundle) patchStack(stack *inventory.Stack, entry *gate.Stack, o Options) error {
	deployed := []byte(stack.Template)
	if strings.HasPrefix(stack.Status, "DELETE_") {
		// CloudFormation updates no stack whose deletion has begun. Teardown names what to leave alone instead.
		entry.Changes, entry.TemplateURLs = []string{}, nil
		entry.Patch = gate.NewPatch(stack.Template, stack.Template)
		return nil
	}
	entry.Apart = b.Inventory.PatchedApart(stack)
	// Its parent's update gives it whatever template the wrapper names, so that must be the one that it runs.
	named := entry.Apart && b.Inventory.Family(stack)[0] != stack
	template, err := cfn.Parse(deployed)
	if err != nil {
		return err
	}
	if named {
		entry.Parameters = parameters(stack, template)
	}
	maps.DeleteFunc(entry.TemplateURLs, func(wrapper, url string) bool {
		r := template.Resource(wrapper)
		if !entry.Apart || r == nil {
			return false
		}
		current, _ := r.Properties.Get("TemplateURL").Literal()
		return current == url
	})
	edits := retain.Options{TemplateURLs: entry.TemplateURLs, MetadataFallback: o.MetadataFallback}
	if o.MetadataFallback {
		if _, edits.Scope, err = b.Inventory.Scopes().Of(stack); err != nil {
			return err
		}
	}
	patched, err := patch(deployed, edits)
	if err != nil {
		return err
	}
	edited, err := retain.Edited(deployed, edits)
	if err != nil {
		return err
	}
	entry.Changes = append([]string{}, slices.DeleteFunc(edited, func(id string) bool { return stack.Resource(id) == nil })...)
	entry.Patch = gate.NewPatch(stack.Template, string(patched))
	switch {
	case stack.Kind == inventory.KindInstance:
		return nil
	case len(entry.Changes) == 0 && len(entry.TemplateURLs) == 0:
		// At most resources that do not exist lack Retain, and a change set for those would be empty.
		entry.Patch, patched = gate.NewPatch(stack.Template, stack.Template), deployed
		if !named {
			return nil
		}
	}
	for _, id := range entry.Changes {
		if o.MetadataFallback && entry.TemplateURLs[id] == "" && !retain.Markable(template.Resource(id), edits.Scope) {
			entry.Unmarked = append(entry.Unmarked, id)
		}
	}
	if stack.Kind == inventory.KindApp {
		return b.submit(&entry.Patch, stack.Path, appBucketRegion(b.Inventory), patched, o)
	}
	return b.submit(&entry.Patch, stack.Path, stack.Region, patched, o)
}

// parameters identifies the values that a nested stack has.
func parameters(stack *inventory.Stack, template *cfn.Template) map[string]gate.Parameter {
	found := map[string]gate.Parameter{}
	for name, value := range stack.Parameters {
		var parameter gate.Parameter
		if stack.Shows(name) {
			parameter = gate.NewParameter(value)
			declared, given := template.Root.Get("Parameters").Get(name).Get("Default").Literal()
			parameter.Default = given && cfn.AsReturned(declared) == value
		}
		found[name] = parameter
	}
	return found
}

// patch leaves a retained template alone, even in fallback mode.
func patch(deployed []byte, o retain.Options) ([]byte, error) {
	patched, err := retain.Patch(deployed, retain.Options{TemplateURLs: o.TemplateURLs})
	if err != nil || !o.MetadataFallback || bytes.Equal(patched, deployed) {
		return patched, err
	}
	return retain.Patch(deployed, o)
}

// submit adds a patch to the bundle, publishes it, and fills in p's File and URL. It goes to Copilot's
// artifact bucket, because a stack's own role can read that.
func (b *Bundle) submit(p *gate.Patch, path, region string, patched []byte, o Options) error {
	bucket := b.Inventory.ArtifactBucket(region)
	if bucket == "" {
		return fmt.Errorf("app %s has no artifact bucket in %s, so CloudFormation has nowhere to read retain patches from.\n"+
			"  Restore the instance of StackSet %[1]s-infrastructure in that region", b.Inventory.App, region)
	}
	p.File = patchesFolder + strings.ReplaceAll(path, "/", ".") + ".yml"
	b.adding.Lock()
	b.Files[p.File] = patched
	b.adding.Unlock()
	key := cloud.PatchesFolder + p.PatchedDigest + ".yml"
	domain := "amazonaws.com"
	if cfn.Partition(region) == "aws-cn" {
		domain += ".cn"
	}
	p.URL = fmt.Sprintf("https://%s.s3.%s.%s/%s", bucket, region, domain, key)
	if o.Publish != nil {
		version, err := o.Publish(bucket, key, patched)
		if err != nil {
			return err
		}
		p.URL += "?versionId=" + url.QueryEscape(version)
	}
	return nil
}
