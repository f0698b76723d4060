package tf

import (
	"slices"
	"strings"
)

// supplier is a resource with one of the values that it provides.
type supplier struct {
	resource *Resource
	Offer
	// foreign is set when the resource is not in this root.
	foreign *Foreign
}

// binder decides which strings of a root become references.
type binder struct {
	suppliers map[string][]supplier
	// The values that are looked for inside documents, and inside any text at all.
	distinctive, generated lexicon
	// needs has an entry for each resource of the root: the resources that it refers to.
	needs map[*Resource]map[*Resource]bool
	// bound holds the model's copy of each. The resources themselves stay as they are, since other roots refer to them.
	bound  map[*Resource]*Resource
	locals []Local
}

// bind copies the resources, and makes references in the copies and in the outputs.
func bind(resources []*Resource, foreign []Foreign, outputs []Output) *binder {
	b := &binder{
		suppliers:   map[string][]supplier{},
		distinctive: lexicon{inName: inName},
		generated:   lexicon{inName: inWord},
		needs:       map[*Resource]map[*Resource]bool{},
		bound:       map[*Resource]*Resource{},
	}
	for _, r := range resources {
		b.needs[r], b.bound[r] = map[*Resource]bool{}, new(*r)
		b.bound[r].Body = Body{r.Node.clone(), b.bound[r]}
		for _, o := range r.Offers {
			b.index(supplier{resource: r, Offer: o})
		}
	}
	b.indexForeign(foreign)
	b.distinctive.sort()
	b.generated.sort()

	// Whole arguments go first: they give the order of creation, so where two references would
	// make a cycle, it is the one inside a document that stays literal.
	for _, pass := range []mode{whole, anywhere} {
		for _, r := range resources {
			for _, t := range b.bound[r].Node.texts() {
				if t.binding().mode == pass {
					b.bindText(r, t)
				}
			}
		}
	}
	for _, r := range resources {
		body := b.bound[r].Node
		body.walk(func(n *Node) { b.bindSet(r, n) })
		for _, t := range body.texts() {
			b.bindGenerated(r, t)
		}
		body.walk(sortSet)
	}
	// Nothing refers to an output, so none makes a cycle.
	outside := &Resource{}
	b.needs[outside] = map[*Resource]bool{}
	for _, o := range outputs {
		for _, t := range o.Value.texts() {
			b.bindText(outside, t)
		}
	}
	return b
}

func (b *binder) index(s supplier) {
	b.suppliers[s.key()] = append(b.suppliers[s.key()], s)
	if isDistinctive(s.Value) {
		b.distinctive.values = append(b.distinctive.values, s.Value)
		if s.Generated {
			b.generated.values = append(b.generated.values, s.Value)
		}
	}
}

func (b *binder) bindText(from *Resource, t *Node) {
	how := t.binding()
	switch a := how.attribute; {
	case a.resource != nil:
		t.Pieces = b.referTo(from, supplier{resource: a.resource, Offer: Offer{Value: t.value, Attributes: []string{a.name}}})
	case how.mode == whole:
		t.Pieces = b.refer(from, t.value, how.resourceType)
	case how.mode == anywhere:
		t.Pieces = joined(b.search(from, t.value, b.distinctive))
	}
}

// bindGenerated looks through what is still literal, whatever the argument: text that holds a
// generated name can only mean that resource.
func (b *binder) bindGenerated(from *Resource, t *Node) {
	var pieces []Piece
	for _, p := range t.Pieces {
		if p.Reference != "" {
			pieces = append(pieces, p)
		} else {
			pieces = append(pieces, b.search(from, p.Text, b.generated)...)
		}
	}
	t.Pieces = joined(pieces)
}

// bindSet makes one reference of a set that a resource provides whole.
func (b *binder) bindSet(from *Resource, n *Node) {
	if !n.unordered {
		return
	}
	var set Offer
	for _, t := range n.texts() {
		set.Members = append(set.Members, t.value)
	}
	if reference := b.refer(from, set.key(), "")[0].Reference; reference != "" {
		*n = *Code(reference).named(n.Name)
	}
}

func sortSet(n *Node) {
	if n.unordered {
		var p printer
		slices.SortFunc(n.Items, func(x, y *Node) int { return strings.Compare(p.expression(x), p.expression(y)) })
	}
}

// refer returns s as a reference, or as a literal if it has no one supplier or would make a cycle.
func (b *binder) refer(from *Resource, s, resourceType string) []Piece {
	candidates := slices.DeleteFunc(slices.Clone(b.suppliers[s]), func(c supplier) bool {
		return resourceType != "" && c.resource.Type != resourceType
	})
	// Load balancers share a zone id: a record means the one whose name it has.
	candidates = preferring(candidates, func(c supplier) bool { return c.Generated && b.needs[from][c.resource] })
	candidates = preferring(candidates, func(c supplier) bool { return c.foreign == nil })
	if len(candidates) == 0 || slices.ContainsFunc(candidates, func(c supplier) bool { return c.resource != candidates[0].resource }) {
		return []Piece{{Text: s}}
	}
	return b.referTo(from, candidates[0])
}

func preferring(candidates []supplier, preferred func(supplier) bool) []supplier {
	if !slices.ContainsFunc(candidates, preferred) {
		return candidates
	}
	return slices.DeleteFunc(candidates, func(c supplier) bool { return !preferred(c) })
}

func (b *binder) referTo(from *Resource, found supplier) []Piece {
	if found.foreign != nil {
		b.needs[from][found.resource] = true
		return []Piece{{Reference: b.localFor(found)}}
	}
	if _, inRoot := b.needs[found.resource]; !inRoot || b.reaches(found.resource, from, map[*Resource]bool{}) {
		return []Piece{{Text: found.key()}}
	}
	b.needs[from][found.resource] = true
	pieces := joined([]Piece{{Text: found.Prefix}})
	for i, attribute := range found.Attributes {
		if i > 0 {
			pieces = append(pieces, Piece{Text: found.Separator})
		}
		pieces = append(pieces, Piece{Reference: found.resource.Address() + "." + attribute})
	}
	return pieces
}

func (b *binder) reaches(from, to *Resource, seen map[*Resource]bool) bool {
	if from == to {
		return true
	}
	seen[from] = true
	for next := range b.needs[from] {
		if !seen[next] && b.reaches(next, to, seen) {
			return true
		}
	}
	return false
}
