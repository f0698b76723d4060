package tf

import (
	"maps"
	"slices"
)

// CommonTags names the local for the tags that a whole root has in common. Others build on it.
const CommonTags = "tags"

const tagsHeading = "Tags. They are not the provider's default_tags, which would also tag the resources that have none."

// tagSet is tags that have a local.
type tagSet struct {
	reference string
	members   []*Node
}

// shareTags gives each group of files a local for its usual tags, and writes the tags of each resource in terms of those.
func (b *binder) shareTags(files []File) {
	groups := map[string][]*Node{}
	for _, file := range files {
		for _, r := range file.Resources {
			if tags := b.bound[r].Node.item("tags"); file.Tags != "" && tags != nil && tags.Kind == ObjectNode {
				groups[file.Tags] = append(groups[file.Tags], tags)
			}
		}
	}
	common := b.declareTags(CommonTags, groups[CommonTags], tagSet{})
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		own := common
		if name != CommonTags {
			own = b.declareTags(name, groups[name], common)
		}
		for _, tags := range groups[name] {
			*tags = *extend(tags.Items, own, common).named(tags.Name)
		}
	}
}

// declareTags picks, of the sets of tags that the resources have, the one that saves the most lines.
func (b *binder) declareTags(name string, all []*Node, common tagSet) tagSet {
	var best []*Node
	most := 0
	for _, tags := range all {
		candidate := slices.DeleteFunc(slices.Clone(tags.Items), holdsReference)
		users := 0
		for _, other := range all {
			if includes(other.Items, candidate) {
				users++
			}
		}
		lines := len(candidate)
		if includes(candidate, common.members) {
			lines -= len(common.members)
		}
		if saved := (users - 1) * lines; saved > most {
			best, most = candidate, saved
		}
	}
	if best == nil {
		return common
	}
	return tagSet{b.declare(name, Local{Heading: tagsHeading, Value: extend(best, common).clone()}), best}
}

func holdsReference(n *Node) bool {
	return slices.ContainsFunc(n.Pieces, func(p Piece) bool { return p.Reference != "" })
}

// extend writes tags in terms of the first of the sets that they include.
func extend(tags []*Node, sets ...tagSet) *Node {
	for _, set := range sets {
		if set.members == nil || !includes(tags, set.members) {
			continue
		}
		rest := slices.DeleteFunc(slices.Clone(tags), func(tag *Node) bool { return includes(set.members, []*Node{tag}) })
		if len(rest) == 0 {
			return Code(set.reference)
		}
		return &Node{Kind: CallNode, Code: "merge", Items: []*Node{Code(set.reference), {Kind: ObjectNode, Items: rest}}}
	}
	return &Node{Kind: ObjectNode, Items: tags}
}

func includes(tags, part []*Node) bool {
	return !slices.ContainsFunc(part, func(want *Node) bool {
		return !slices.ContainsFunc(tags, func(tag *Node) bool { return tag.Name == want.Name && sameValue(tag, want) })
	})
}
