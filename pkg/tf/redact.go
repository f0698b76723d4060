package tf

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ecsodus/pkg/credential"
)

// IsVariablesFile says whether a file of this name holds the values of variables.
func IsVariablesFile(name string) bool { return strings.Contains(strings.ToLower(name), ".tfvars") }

// Credentials returns the credentials that a root holds, whoever wrote it: the values of its sensitive
// variables, and what looks like one in its strings.
func Credentials(files map[string][]byte) (values []string) {
	sensitive, assigned := map[string]bool{}, map[string][]string{}
	for name, source := range files {
		file := readLeniently(name, source)
		values = append(values, valuesIn(stringsOfFile(file, func(block string) bool { return block != "import" }))...)
		for _, it := range file.Items {
			variable, value := it.Name, it
			if it.Kind == BlockNode {
				if it.Name != "variable" || len(it.labels()) != 1 || it.item("sensitive") == nil {
					continue
				}
				variable, value = it.labels()[0], cmp.Or(it.item("default"), &Node{})
				sensitive[variable] = true
			}
			for _, t := range value.texts() {
				assigned[variable] = append(assigned[variable], t.flat(credential.Reference))
			}
		}
	}
	for variable := range sensitive {
		values = append(values, assigned[variable]...)
	}
	return withQuoted(values)
}

// distinctive keeps the credentials that other text can be taken to mean.
func distinctive(values []string) []string {
	return slices.DeleteFunc(values, func(value string) bool { return !credential.Distinctive(value) })
}

// withQuoted adds each value as a message or a program quotes it.
func withQuoted(values []string) []string {
	for _, value := range values {
		quoted := strconv.Quote(value)
		values = append(values, quoted[1:len(quoted)-1])
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Redact returns a file of a root for people to read, without its credentials.
func Redact(files map[string][]byte, name string) string {
	source := files[name]
	known := distinctive(Credentials(files))
	file, err := read(name, source)
	if path.Ext(name) != ".tf" || err != nil {
		return credential.Redact(string(source), known)
	}
	found := stringsOfFile(file, func(string) bool { return true })
	for _, s := range found {
		s.replace(func(string, string) Piece { return Piece{Text: credential.Hidden} })
	}
	source = splice(source, rewritten(found, Importing))
	var matches []credential.Match
	tokens, _ := hclsyntax.LexConfig(source, name, hcl.InitialPos) // What does not lex is no comment.
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			for _, m := range credential.Find("", string(token.Bytes)) {
				matches = append(matches, credential.Match{Start: token.Range.Start.Byte + m.Start, End: token.Range.Start.Byte + m.End})
			}
		}
	}
	text := string(source)
	return credential.Replace(text, credential.Again(text, matches, known), func(credential.Match) string { return credential.Hidden })
}
