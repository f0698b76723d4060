package tf

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"ecsodus/pkg/credential"
)

const (
	// SecretsFile holds the value of each sensitive variable. No other file of a root does.
	SecretsFile = "secrets.auto.tfvars"
	// SensitiveFile declares those variables.
	SensitiveFile = "sensitive.tf"
	// IgnoreFile keeps SecretsFile, states and plans out of git.
	IgnoreFile = ".gitignore"
)

// Ignored is the text of an IgnoreFile.
const Ignored = "# These hold credentials.\n" + SecretsFile + `
*.tfstate
*.tfstate.*
*tfplan*
*plan*.json
crash.log

.terraform/
`

const secretsHeading = "# Never commit this file. Keep a copy where your team keeps its passwords.\n"

// shown is the function that keeps an import pure: see sensitiveHeading.
const shown = "nonsensitive"

const sensitiveHeading = "# Credentials that stood in plain text in AWS. Their values are in " + SecretsFile + `, which git ignores.
#
# Terraform plans an update when an imported argument becomes sensitive, although its value stays the same.
# So the copy that imports wraps each in nonsensitive(). The final copy does not, and no plan of it prints one.
`

// Secret is a credential that has been made a variable. It does not hold the value.
type Secret struct {
	Variable string `json:"variable"`
	// Address is the resource that has it, or "local". Name is what that calls it.
	Address string `json:"address"`
	Name    string `json:"name"`
}

func (s Secret) declaration(p *printer) string {
	return "\n" + p.variable(s.Variable, s.Name+" of "+s.Address, "type = string\nsensitive = true\n")
}

// concealing is a model on its way through Conceal.
type concealing struct {
	*Model
	// strings holds the strings of each file, by its name.
	strings map[string][]writtenString
	// taken holds the names of the root's variables.
	taken map[string]bool
}

// Conceal takes each credential out of the models, and puts a sensitive variable in its place. What one
// root shows to be a credential is one in all. It returns those that can be recognised in other text.
func Conceal(models ...*Model) ([]string, error) {
	var all []concealing
	var found []string
	for _, m := range models {
		c, err := m.search()
		if err != nil {
			return nil, err
		}
		all = append(all, c)
		for _, written := range c.strings {
			found = append(found, valuesIn(written)...)
		}
	}
	slices.Sort(found)
	found = slices.Compact(found)
	// What names a resource is no secret, whatever else it is used for.
	known := slices.DeleteFunc(distinctive(slices.Clone(found)), func(value string) bool {
		return slices.ContainsFunc(models, func(m *Model) bool { return m.imports(value) })
	})
	for _, c := range all {
		c.conceal(known)
		found = slices.AppendSeq(found, maps.Values(c.values))
	}
	return distinctive(withQuoted(found)), nil
}

// imports reports whether the text is in the id of an import.
func (m *Model) imports(text string) bool {
	return slices.ContainsFunc(m.Resources(), func(r *Resource) bool { return strings.Contains(r.ID, text) }) ||
		slices.ContainsFunc(m.Files, func(f File) bool { return f.Name == importsFile && strings.Contains(f.Source, text) })
}

func (m *Model) search() (concealing, error) {
	c := concealing{m, map[string][]writtenString{}, map[string]bool{}}
	for _, v := range m.Variables {
		c.taken[v.Name] = true
	}
	for _, l := range m.Locals {
		c.strings[localsFile] = append(c.strings[localsFile], stringsOf("local", "", &Node{Items: []*Node{l.Value}})...)
	}
	for _, f := range m.Files {
		for _, r := range f.Resources {
			c.strings[f.Name] = append(c.strings[f.Name], stringsOf(r.Address(), "", r.Node)...)
		}
		file, err := read(f.Name, []byte(f.Source))
		if err != nil {
			return c, err
		}
		c.strings[f.Name] = append(c.strings[f.Name], stringsOfFile(file, isConcealed)...)
		for _, name := range declared(file) {
			c.taken[name] = true
		}
	}
	return c, nil
}

// isConcealed says whether a sensitive variable can stand anywhere in a block of this type.
func isConcealed(block string) bool {
	return block == "resource" || block == "locals" || block == "module"
}

var wholeURL = regexp.MustCompile(`^[a-z][a-z0-9+.:-]*://[^\s\x00]+$`)

func (c concealing) conceal(known []string) {
	for _, name := range slices.Sorted(maps.Keys(c.strings)) {
		for _, s := range c.strings[name] {
			// A URL is used whole, and moves to Parameter Store whole.
			if s.Found = credential.Again(s.Text, s.Found, known); len(s.Found) > 0 && wholeURL.MatchString(s.Text) {
				s.Found = []credential.Match{{End: len(s.Text), Name: s.Found[0].Name}}
			}
			s.replace(func(name, value string) Piece {
				return Piece{Reference: "var." + c.variable(s.address, cmp.Or(name, s.Name, "value"), value), Secret: true}
			})
		}
	}
	for i, f := range c.Files {
		if f.Source != "" {
			c.Files[i].Source = string(splice([]byte(f.Source), rewritten(c.strings[f.Name], Importing)))
		}
	}
}

var camelHump = regexp.MustCompile(`([a-z])([A-Z])`)

// variable returns the variable for a value. Places that must agree, such as both ends of a header, get the same one.
func (c concealing) variable(address, name, value string) string {
	secret := Secret{Address: address, Name: name}
	if i := slices.IndexFunc(c.Secrets, func(s Secret) bool {
		return c.values[s.Variable] == value && (s.Name == name || credential.Distinctive(value))
	}); i >= 0 {
		secret.Variable = c.Secrets[i].Variable
	} else {
		words := address[strings.Index(address, ".")+1:] + " " + camelHump.ReplaceAllString(name, "$1 $2")
		base := strings.ToLower(strings.Join(nameWord.FindAllString(words, -1), "_"))
		if !identifier.MatchString(base) || !strings.Contains(base, "_") {
			base = "secret_" + base
		}
		secret.Variable = base
		for n := 2; c.taken[secret.Variable]; n++ {
			secret.Variable = fmt.Sprint(base, "_", n)
		}
		if c.values == nil {
			c.values = map[string]string{}
		}
		c.taken[secret.Variable], c.values[secret.Variable] = true, value
	}
	if !slices.Contains(c.Secrets, secret) {
		c.Secrets = append(c.Secrets, secret)
	}
	return secret.Variable
}

// sensitive returns the first secret of each variable.
func (m *Model) sensitive() (secrets []Secret) {
	for _, s := range m.Secrets {
		if !slices.ContainsFunc(secrets, func(other Secret) bool { return other.Variable == s.Variable }) {
			secrets = append(secrets, s)
		}
	}
	return secrets
}

// WriteSecrets adds what Conceal took out of the model to the SecretsFile among a root's files. It gives the
// root an IgnoreFile, or adds to the team's own if git would take the SecretsFile.
func (m *Model) WriteSecrets(files map[string][]byte) error {
	var p printer
	var lines string
	for _, s := range m.sensitive() {
		if value, held := m.values[s.Variable]; held {
			lines += p.argument(s.Variable, Literal(value))
		}
	}
	appendTo(files, SecretsFile, secretsHeading, lines)
	switch own, has := files[IgnoreFile]; {
	case !has:
		files[IgnoreFile] = []byte(Ignored)
	case files[SecretsFile] != nil && !slices.Contains(strings.Fields(string(own)), SecretsFile):
		files[IgnoreFile] = slices.Concat(own, []byte("\n"+SecretsFile+"\n"))
	}
	return p.err
}

// appendTo adds HCL to a file, which starts with the heading if it is new.
func appendTo(files map[string][]byte, name, heading, text string) {
	if text != "" {
		before := strings.TrimSuffix(cmp.Or(string(files[name]), heading), "\n") + "\n"
		files[name] = append([]byte(before), hclwrite.Format([]byte(text))...)
	}
}

// RestoreSecrets gives a team's copy of a root, which git has passed on without its SecretsFile, the
// generated values of the variables that it still declares and does not set.
func RestoreSecrets(edited, generated map[string][]byte) {
	values, err := read(SecretsFile, generated[SecretsFile])
	if _, own := edited[SecretsFile]; own || err != nil {
		return
	}
	var wanted, set []string
	for name, source := range edited {
		loaded := name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
		if strings.Contains(name, "/") || !loaded && path.Ext(name) != ".tf" {
			continue
		}
		file := readLeniently(name, source)
		wanted = append(wanted, declared(file)...)
		for _, it := range file.Items {
			if it.Kind != BlockNode {
				set = append(set, it.Name)
			}
		}
	}
	lines, needed := strings.SplitAfter(string(generated[SecretsFile]), "\n"), false
	for _, value := range values.Items {
		if slices.Contains(wanted, value.Name) && !slices.Contains(set, value.Name) {
			needed = true
		} else {
			clear(lines[value.at().Start.Line-1 : value.at().End.Line])
		}
	}
	if needed {
		edited[SecretsFile] = []byte(strings.Join(lines, ""))
	}
}
