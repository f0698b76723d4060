package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"ecsodus/pkg/inventory"
	"ecsodus/pkg/textfile"
)

// ParseManifest reads manifest.json.
func ParseManifest(data []byte) (*Manifest, error) {
	// The version is read by itself, since another version may give any field another type.
	var header struct {
		FormatVersion int             `json:"formatVersion"`
		Roots         json.RawMessage `json:"roots"`
	}
	if err := textfile.UnmarshalJSON(data, &header); err != nil {
		return nil, fmt.Errorf("not a manifest: %w", err)
	}
	switch {
	case header.FormatVersion == 0 || header.FormatVersion == ManifestVersion && header.Roots == nil:
		return nil, errors.New(`not a manifest: it needs formatVersion and roots; pass the manifest.json from "ecsodus generate" or "ecsodus download"`)
	case header.FormatVersion != ManifestVersion:
		return nil, fmt.Errorf("the manifest has format version %d, and this ecsodus reads version %d; use the ecsodus that wrote it",
			header.FormatVersion, ManifestVersion)
	}
	var m Manifest
	err := textfile.UnmarshalJSON(data, &m)
	if err == nil {
		err = m.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the manifest is damaged: %w; generate or download it again", err)
	}
	return &m, nil
}

func (m *Manifest) validate() error {
	for i, root := range m.Roots {
		if !fs.ValidPath(root.Name) || m.Root(root.Name) != &m.Roots[i] {
			return fmt.Errorf("root %d has no name of its own", i+1)
		}
		if !root.Engine.Known() {
			return fmt.Errorf("root %s has an unknown engine", root.Name)
		}
	}
	for i, stack := range m.Stacks {
		if stack.Path == "" || m.Stack(stack.Path) != &m.Stacks[i] {
			return fmt.Errorf("stack %d has no path of its own", i+1)
		}
	}
	return nil
}

// Stack returns the stack at path, or nil.
func (m *Manifest) Stack(path string) *Stack {
	return find(m.Stacks, func(s Stack) bool { return s.Path == path })
}

// child returns the stack behind one of a parent's wrappers, or nil.
func (m *Manifest) child(parent *Stack, wrapper string) *Stack {
	return find(m.Stacks, func(s Stack) bool { return s.Parent == parent.Path && s.Wrapper == wrapper })
}

func find[T any](items []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return &items[i]
	}
	return nil
}

// Root returns the root with this name, or nil.
func (m *Manifest) Root(name string) *Root {
	return find(m.Roots, func(r Root) bool { return r.Name == name })
}

// Proposed returns the stacks that get a change set of their own. A nested stack changes through its
// parent's, unless it is patched apart, or the parent is gone or past patching.
func (m *Manifest) Proposed() []Stack {
	return slices.DeleteFunc(slices.Clone(m.Stacks), func(stack Stack) bool { return !m.proposes(stack) })
}

func (m *Manifest) proposes(stack Stack) bool {
	if stack.Apart {
		return len(stack.Changes) > 0
	}
	parent := m.Stack(stack.Parent)
	return stack.URL != "" && (parent == nil || parent.URL == "")
}

// PatchWaves returns the proposed stacks in the order in which their change sets are executed. Those of one
// wave are independent. Nested stacks that are patched apart come first, the deepest before the rest.
func (m *Manifest) PatchWaves() [][]Stack {
	kinds := []inventory.Kind{inventory.KindApp, inventory.KindEnvironment, inventory.KindWorkload, inventory.KindNested, inventory.KindPipeline}
	waves := map[int][]Stack{}
	for _, stack := range m.Proposed() {
		rank := slices.Index(kinds, stack.Kind)
		if stack.Apart && stack.Kind == inventory.KindNested {
			rank = -1 - strings.Count(stack.Path, "/")
		}
		waves[rank] = append(waves[rank], stack)
	}
	var ordered [][]Stack
	for _, rank := range slices.Sorted(maps.Keys(waves)) {
		ordered = append(ordered, waves[rank])
	}
	return ordered
}

// Descendants returns the stacks that are nested in the one at path, at any depth.
func (m *Manifest) Descendants(path string) []Stack {
	return slices.DeleteFunc(slices.Clone(m.Stacks), func(stack Stack) bool { return !strings.HasPrefix(stack.Path, path+"/") })
}
