package tf

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"ecsodus/pkg/credential"
)

// gathering is a root from outside, whose credentials are on their way to its SecretsFile.
type gathering struct {
	concealing
	files map[string][]byte
	known []string
	// owed holds, by a module's folder, the HCL of each argument that its callers now have to give.
	owed map[string]map[string]string
}

// Gather returns a root without the credentials that no model of it would hold: those in its modules, in its
// variables' defaults and in its variables files. Each value stays what it was, and comes from the SecretsFile.
func Gather(files map[string][]byte) (map[string][]byte, error) {
	g := gathering{concealing{Model: &Model{}, taken: map[string]bool{}}, maps.Clone(files), distinctive(Credentials(files)), map[string]map[string]string{}}
	for name := range files {
		for _, variable := range declared(g.read(name)) {
			g.taken[variable] = true
		}
	}
	g.module(".")
	loaded := g.variables()
	err := g.WriteSecrets(g.files)
	// Nothing says when the team passes one of these, so its values cannot move.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if IsVariablesFile(name) && name != VariablesFile && !slices.Contains(loaded, name) && !bytes.Contains(g.files[IgnoreFile], []byte("\n/"+name+"\n")) &&
			len(Credentials(map[string][]byte{name: files[name]}))+len(credential.Find("", string(files[name]))) > 0 {
			g.files[IgnoreFile] = slices.Concat(g.files[IgnoreFile], []byte("\n/"+name+"\n"))
		}
	}
	return g.files, err
}

func (g gathering) read(name string) *Node { return readLeniently(name, g.files[name]) }

func (g gathering) in(dir, ending string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.files)), func(name string) bool { return path.Dir(name) != dir || !strings.HasSuffix(name, ending) })
}

// holds says whether a value of a variable has a credential in it.
func (g gathering) holds(variable, value *Node) bool {
	return value != nil && slices.ContainsFunc(stringsOf("", "", &Node{Items: []*Node{new(*value).named(variable.labels()[0])}}), func(s writtenString) bool {
		return len(credential.Again(s.Text, s.Found, g.known)) > 0 || variable.item("sensitive") != nil && variable.item("sensitive").Code == "true"
	})
}

// module has a module's callers pass it its credentials, and returns those arguments. Conceal does the rest for the root's own files.
func (g gathering) module(dir string) map[string]string {
	if owed, done := g.owed[dir]; done {
		return owed
	}
	owed := map[string]string{}
	g.owed[dir] = owed
	for _, name := range g.in(dir, ".tf") {
		var edits []edit
		for _, it := range g.read(name).Items {
			switch source := g.files[name]; {
			case it.Name == "module" && it.item("source") != nil:
				called, lines := g.module(path.Join(dir, it.item("source").flat(""))), ""
				for _, argument := range slices.Sorted(maps.Keys(called)) {
					if it.item(argument) == nil {
						lines += "  " + argument + " = " + called[argument] + "\n"
					}
					if g.values[argument] != "" {
						owed[argument] = called[argument]
					}
				}
				edits = append(edits, added(source, it, lines)...)
			case dir != "." && it.Name == "variable" && len(it.labels()) == 1 && g.holds(it, it.item("default")):
				owed[it.labels()[0]] = string(it.item("default").at().SliceBytes(source))
				edits = append(edits, without(source, it.item("default")))
			}
		}
		if g.files[name] = splice(g.files[name], edits); dir == "." {
			continue
		}
		found := stringsOfFile(g.read(name), func(block string) bool { return isConcealed(block) || block == "output" })
		concealing{g.Model, map[string][]writtenString{name: found}, g.taken}.conceal(g.known)
		g.files[name] = splice(g.files[name], rewritten(found, Final))
		for _, s := range found {
			for _, piece := range s.text.Pieces {
				if piece.Secret {
					owed[strings.TrimPrefix(piece.Reference, "var.")] = piece.Reference
				}
			}
		}
	}
	for _, s := range g.sensitive() {
		if owed[s.Variable] != "" {
			appendTo(g.files, path.Join(dir, SensitiveFile), "# Credentials. Their values come from the root's "+SecretsFile+".\n", s.declaration(&printer{}))
		}
	}
	return owed
}

// variables moves the value of each of the root's variables that has a credential. It returns the files that Terraform loads by itself.
func (g gathering) variables() (loaded []string) {
	// In the order in which one overrides another.
	loaded = slices.DeleteFunc(append([]string{"terraform.tfvars"}, g.in(".", ".auto.tfvars")...), func(name string) bool { return name == VariablesFile })
	edits, moved := map[string][]edit{}, ""
	for _, name := range g.in(".", ".tf") {
		for _, variable := range g.read(name).Items {
			if variable.Name != "variable" || len(variable.labels()) != 1 {
				continue
			}
			values := []*Node{variable.item("default")}
			for _, file := range loaded {
				values = append(values, g.read(file).item(variable.labels()[0]))
			}
			values = slices.DeleteFunc(values, func(value *Node) bool { return value == nil })
			if !slices.ContainsFunc(values, func(value *Node) bool { return value.at().Filename != SecretsFile && g.holds(variable, value) }) {
				continue
			}
			for _, value := range values {
				edits[value.at().Filename] = append(edits[value.at().Filename], without(g.files[value.at().Filename], value))
			}
			last := values[len(values)-1]
			if !slices.ContainsFunc(g.in(".", ".tfvars.json"), func(file string) bool { return g.overrides(file, variable.labels()[0], last.at().Filename) }) {
				moved += variable.labels()[0] + " = " + string(last.at().SliceBytes(g.files[last.at().Filename])) + "\n"
			}
			// No for_each takes a sensitive collection.
			if last.Kind == TextNode && variable.item("sensitive") == nil {
				edits[name] = append(edits[name], added(g.files[name], variable, "  sensitive = true\n")...)
			}
		}
	}
	for name, changes := range edits {
		g.files[name] = splice(g.files[name], changes)
	}
	appendTo(g.files, SecretsFile, secretsHeading, moved)
	return loaded
}

// overrides says whether Terraform takes a variable's value from a JSON file in place of the one in another file.
func (g gathering) overrides(file, variable, other string) bool {
	first := path.Ext(other) == ".tf" || other == "terraform.tfvars"
	return bytes.Contains(g.files[file], []byte(`"`+variable+`"`)) &&
		(file == "terraform.tfvars.json" && first || strings.HasSuffix(file, ".auto.tfvars.json") && (first || file > other))
}

// without removes an argument, given its value.
func without(source []byte, value *Node) edit {
	return cut(source, bytes.LastIndex(source[:value.at().Start.Byte], []byte(value.Name)), value.at().End.Byte)
}

// added puts lines at the end of a block, which may stand on one line.
func added(source []byte, block *Node, lines string) []edit {
	open, end := block.at().Start.Byte+bytes.IndexByte(block.at().SliceBytes(source), '{')+1, block.at().End.Byte-1
	switch {
	case lines == "":
		return nil
	case block.at().Start.Line == block.at().End.Line && open < end:
		return []edit{{open - 1, open, "{\n"}, {end, end + 1, "\n" + lines + "}"}}
	case open == end:
		lines = "\n" + lines
	}
	return []edit{{end, end + 1, lines + "}"}}
}
