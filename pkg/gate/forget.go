package gate

import (
	"slices"
)

// Forget passes when a state holds nothing but the root's objects and those that it imported formerly, each at its address.
// It returns the addresses of the latter, which must leave the state before the root is planned. That changes nothing in AWS.
func Forget(root Root, former []Import, state []byte) (result Result, addresses []string) {
	f := findings{gate: "forget", subject: root.Name}
	known := map[string][]Import{}
	for _, imp := range former {
		known[imp.Address] = append(known[imp.Address], imp)
	}
	wanted := newCoverage(f.gate, "state", root).expected
	err := eachInstance(state, func(in instance) {
		is := func(imp Import) bool {
			return len(imp.Identity) > 0 && imp.mismatches(in.attributes) == nil && imp.Type == in.resourceType && !in.deposed && !in.tainted
		}
		switch {
		case is(wanted[in.address]):
		case slices.ContainsFunc(known[in.address], is):
			addresses = append(addresses, in.address)
		default:
			f.refuse("%s is in the state, and no run imported it so; restore the state from the bucket's versions, or hand in your edits with --terraform", in.address)
		}
	})
	if err != nil {
		f.refuse("the state cannot be read: %v", err)
	}
	if f.count = len(addresses); f.refusals > 0 {
		addresses = nil
	}
	return f.result(plural(f.count, "resource") + " to let go of, which a deploy or a person has replaced or removed"), addresses
}
