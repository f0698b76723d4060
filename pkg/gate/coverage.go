package gate

import (
	"maps"
	"slices"
	"strings"

	"ecsodus/pkg/tf/running"
)

// instance is one resource of a plan or a state.
type instance struct {
	address, mode, resourceType, provider string
	deposed, tainted                      bool
	// attributes are those that the object has now.
	attributes map[string]any
}

// coverage holds the resources of a plan or a state against a root: each import once, and no more.
type coverage struct {
	*findings
	root Root
	// fold is set for a final copy that calls modules.
	fold *Fold
	// document is "plan" or "state".
	document string
	expected map[string]Import
	seen     map[string]bool
	// For an edited root: the document's addresses, and which of them holds each import, by the import's address.
	present map[string]bool
	holders map[string]string
}

func newCoverage(gate, document string, root Root) *coverage {
	c := &coverage{
		findings: &findings{gate: gate, subject: root.Name},
		root:     root, document: document, expected: map[string]Import{}, seen: map[string]bool{},
		present: map[string]bool{}, holders: map[string]string{},
	}
	if len(root.Imports) == 0 {
		c.refuse("the manifest lists no imports for this root, so there is nothing to verify")
	}
	for _, imp := range root.Imports {
		if _, twice := c.expected[imp.Address]; twice {
			c.refuse("%s is in the manifest twice; generate it again", imp.Address)
		}
		if imp.ID == "" || len(imp.Identity) == 0 {
			c.refuse("%s has no id or no identity in the manifest; generate it again", imp.Address)
		}
		c.expected[imp.Address] = imp
	}
	return c
}

// claim returns the import at an address, the first time that the address is seen.
func (c *coverage) claim(address string) (Import, bool) {
	imp, expected := c.expected[address]
	twice := c.seen[address]
	c.seen[address] = true
	switch {
	case !expected:
		c.refuse("%s is in the %s but not in the manifest; check that this is root %s, as it was generated, or hand in your edits with --terraform", orNone(address), c.document, c.root.Name)
	case twice:
		c.refuse("%s is in the %s twice", address, c.document)
	}
	return imp, expected && !twice
}

// admit is claim for a document that says what each resource is.
func (c *coverage) admit(in instance) (Import, bool) {
	if in.mode != "managed" {
		c.refuseUnmanaged(in.address, in.mode)
		return Import{}, false
	}
	if in.deposed {
		c.refuse("%s has a deposed object, which Terraform would destroy", in.address)
		return Import{}, false
	}
	find := c.recognise
	if !c.root.Edited {
		find = func(in instance) (Import, bool) { return c.claim(in.address) }
	}
	imp, ok := find(in)
	if !ok {
		return imp, false
	}
	if in.resourceType != imp.Type {
		c.refuse("%s has type %s, not %s", in.address, orNone(in.resourceType), imp.Type)
	}
	if provider := c.root.Engine.Provider(); in.provider != provider {
		c.refuse("%s has provider %s, not %s; the manifest is for %s", in.address, orNone(in.provider), provider, c.root.Engine.Name())
	}
	if in.tainted {
		c.refuse(`%s is tainted, so Terraform would replace it; run "terraform untaint" on it`, in.address)
	}
	return imp, true
}

// refuseUnmanaged reports a data source, or the like, once, although a plan lists it in several places.
// A final copy has those of its guards, and so may a root that is handed in.
func (c *coverage) refuseUnmanaged(address, mode string) {
	if (c.gate == "final" || c.root.Edited) && running.Reads(address) || c.fold != nil && mode == "data" && mayRead(address) {
		return
	}
	if _, expected := c.expected[address]; c.seen[address] && !expected {
		return
	}
	c.seen[address] = true
	if mode == "data" {
		c.refuse("%s is a data source, which could read a secret into the state; remove it", address)
		return
	}
	c.refuse("%s has mode %s; only managed resources are allowed", orNone(address), orNone(mode))
}

// mismatches says how the attributes differ from the import's identity.
func (imp Import) mismatches(attributes map[string]any) (wrong []string) {
	for _, name := range slices.Sorted(maps.Keys(imp.Identity)) {
		if got, isText := attributes[name].(string); !isText || got != imp.Identity[name] {
			wrong = append(wrong, name+" is "+orNone(got)+", not "+orNone(imp.Identity[name]))
		}
	}
	return wrong
}

// identify checks that the attributes are those of the object that the import names.
func (c *coverage) identify(imp Import, attributes map[string]any) bool {
	wrong := imp.mismatches(attributes)
	if len(wrong) > 0 {
		if imp.Supplied {
			wrong = append(wrong, `if this type's id is not its import id, write # identity: ATTRIBUTE = "VALUE" in its import block`)
		}
		c.refuse("%s is another object than the manifest's: %s", imp.Address, strings.Join(wrong, "; "))
	}
	return len(wrong) == 0
}

func (c *coverage) requireAll(remedy string) {
	if c.root.Edited {
		// What the team has added is not counted.
		c.count = min(c.count, len(c.holders))
	}
	for _, imp := range c.root.Imports {
		switch {
		case c.root.Edited && c.holders[imp.Address] == "":
			c.refuse("no %s in the %s is %s, which was imported as %s; import it again, or give it up with --leave-unmanaged %s/%s",
				imp.Type, c.document, imp.ID, imp.Address, imp.Stack, imp.LogicalID)
		case !c.root.Edited && !c.seen[imp.Address]:
			c.refuse("%s (%s) is not in the %s; %s", imp.Address, imp.ID, c.document, remedy)
		}
	}
}
