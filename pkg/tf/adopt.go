package tf

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Adopt returns a model of a root that has none: one that the team hands in, or one that release 8047b86 generated.
// Its files keep their text. Their final copy does what the comments in them announce, so the safeguards follow a
// block that was renamed or edited, and a value that the team has written stands.
func Adopt(name string, files map[string][]byte) *Model {
	m := &Model{FormatVersion: ModelVersion, Name: name}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if IsRendered(file) && len(files[file]) > 0 {
			m.Files = append(m.Files, File{Name: file, Source: string(files[file])})
		}
	}
	return m
}

// IsRendered says whether a file of a root comes from its model, whatever that is. Its modules do not.
func IsRendered(name string) bool { return path.Ext(name) == ".tf" && !strings.Contains(name, "/") }

// Announces says whether a file still has a comment that names a safeguard for the final copy.
func Announces(source []byte) bool {
	return bytes.Contains(source, []byte(finalMarker)) || bytes.Contains(source, []byte(temporaryMarker))
}

// ignoredIn returns a resource's ignore_changes, which is empty unless it is a list.
func ignoredIn(resource *Node) *Node {
	if list := descend(resource.item("lifecycle"), "ignore_changes"); list != nil && list.Kind == ListNode {
		return list
	}
	return &Node{}
}

// temporaryReason reads the comment beside an entry of ignore_changes. Release 8047b86 marked a service's count
// as temporary, and its final copy would have undone a scaling by hand.
func temporaryReason(entry *Node) (reason string, temporary bool) {
	reason, temporary = strings.CutPrefix(entry.Comment, temporaryMarker)
	if temporary && entry.Code == "desired_count" {
		return KeepsCount, false
	}
	return strings.TrimPrefix(reason, "# "), temporary
}

var shownVariable = regexp.MustCompile(`\b` + shown + `\(var\.([\w-]+)\)`)

// finalSource returns the final copy of a file from outside.
func (m *Model) finalSource(f File) ([]byte, error) {
	source := []byte(f.Source)
	file, err := read(f.Name, source)
	if err != nil {
		return nil, err
	}
	var edits []edit
	for _, it := range file.Items {
		if it.Name == "import" {
			edits = append(edits, cut(source, it.at().Start.Byte, it.at().End.Byte))
		}
	}
	for _, resource := range resourceBlocks(file) {
		edits = slices.Concat(edits, finalEdits(source, resource), ignoreEdits(source, resource))
	}
	// The team may have reasons to show a variable of its own.
	var ours []string
	for _, s := range m.Secrets {
		ours = append(ours, s.Variable)
	}
	if i := slices.IndexFunc(m.Files, func(f File) bool { return f.Name == SensitiveFile }); i >= 0 {
		ours = append(ours, declared(readLeniently(SensitiveFile, []byte(m.Files[i].Source)))...)
	}
	source, edits = splice(source, edits), nil
	for _, at := range shownVariable.FindAllSubmatchIndex(source, -1) {
		if name := string(source[at[2]:at[3]]); slices.Contains(ours, name) {
			edits = append(edits, edit{at[0], at[1], "var." + name})
		}
	}
	source = splice(source, edits)
	_, err = parse(f.Name, source)
	return source, err
}

// finalEdits make an argument of each comment that announces one, unless the block has that argument.
func finalEdits(source []byte, resource *Node) (edits []edit) {
	lines := bytes.SplitAfter(source, []byte("\n"))
	resource.walk(func(body *Node) {
		for _, final := range body.Finals {
			line := final.at().Start.Line - 1
			start := len(bytes.Join(lines[:line], nil)) + bytes.Index(lines[line], []byte(finalMarker))
			if body.item(final.Name) == nil {
				edits = append(edits, edit{start, start + len(finalMarker), ""})
			} else {
				edits = append(edits, cut(source, start, endOfLine(source, start)))
			}
		}
	})
	return edits
}

// ignoreEdits take the temporary entries out of ignore_changes, and then what they leave empty.
func ignoreEdits(source []byte, resource *Node) (edits []edit) {
	list, lasting := ignoredIn(resource), false
	for _, entry := range list.Items {
		end := endOfLine(source, entry.at().End.Byte)
		reason, temporary := temporaryReason(entry)
		if temporary {
			edits = append(edits, cut(source, entry.at().Start.Byte, end))
		} else if lasting = true; reason == KeepsCount {
			edits = append(edits, edit{entry.at().End.Byte + bytes.IndexByte(source[entry.at().End.Byte:], '#'), end, "# " + reason})
		}
	}
	switch lifecycle := resource.item("lifecycle"); {
	case lasting || len(edits) == 0:
		return edits
	case len(lifecycle.Items) == 1:
		return []edit{cut(source, lifecycle.at().Start.Byte, lifecycle.at().End.Byte)}
	default:
		return []edit{cut(source, bytes.LastIndex(source[:list.at().Start.Byte], []byte(list.Name)), list.at().End.Byte)}
	}
}

// edit puts text in the place of some bytes of a file.
type edit struct {
	start, end int
	text       string
}

func endOfLine(source []byte, from int) int {
	line, _, _ := bytes.Cut(source[from:], []byte("\n"))
	return from + len(bytes.TrimRight(line, " \t\r"))
}

// cut removes some bytes and, if they end their line, the space before them.
func cut(source []byte, start, end int) edit {
	if endOfLine(source, end) == end {
		start = len(bytes.TrimRight(source[:start], " \t\r\n"))
	}
	return edit{start, end, ""}
}

// splice applies edits that do not overlap. It formats the result only if the source was formatted.
func splice(source []byte, edits []edit) []byte {
	if len(edits) == 0 {
		return source
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out []byte
	end := 0
	for _, e := range edits {
		out, end = append(append(out, source[end:e.start]...), e.text...), e.end
	}
	if out = append(out, source[end:]...); bytes.Equal(hclwrite.Format(source), source) {
		return hclwrite.Format(out)
	}
	return out
}
