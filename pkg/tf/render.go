package tf

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"golang.org/x/sync/errgroup"
)

const (
	versionsFile     = "versions.tf"
	importsFile      = "imports.tf"
	localsFile       = "locals.tf"
	declarationsFile = "variables.tf"
	outputsFile      = "outputs.tf"
)

// Purpose says which copy of a root to write.
type Purpose int

const (
	// Importing is the copy that plans as a pure import.
	Importing Purpose = iota
	// Final is the copy that the team keeps. It has the safeguards that would have turned the import into an update,
	// hides its credentials in plans, and has neither import blocks nor temporary ignores.
	Final
)

// Render returns the root's .tf files and its VariablesFile, by name.
func (m *Model) Render(as Purpose) (map[string][]byte, error) {
	files, err := m.render(&printer{as: as})
	if err != nil {
		return nil, fmt.Errorf("root %s: %w", m.Name, err)
	}
	return files, nil
}

func (m *Model) render(p *printer) (map[string][]byte, error) {
	blocks := m.supportingBlocks(p)
	for _, f := range m.Files {
		if f.Source != "" {
			continue
		}
		if _, taken := blocks[f.Name]; taken || f.Name == importsFile || f.Name == SensitiveFile {
			return nil, fmt.Errorf("two files are named %s", f.Name)
		}
		blocks[f.Name] = append([]string{}, p.grouped(f.Blocks)...)
		for _, r := range f.Resources {
			blocks[f.Name] = append(blocks[f.Name], p.resource(r))
		}
	}
	files, err := formatted(blocks)
	if err != nil {
		return nil, err
	}
	for _, f := range m.Files {
		if f.Source == "" {
			continue
		}
		if files[f.Name] = []byte(f.Source); p.as == Final {
			if files[f.Name], err = m.finalSource(f); err != nil {
				return nil, err
			}
		}
		if len(bytes.TrimSpace(files[f.Name])) == 0 {
			delete(files, f.Name)
		}
	}
	var declarations string
	for _, s := range m.sensitive() {
		declarations += s.declaration(p)
	}
	appendTo(files, SensitiveFile, sensitiveHeading, declarations)
	return files, p.err
}

// supportingBlocks returns what each file but those of resources holds.
func (m *Model) supportingBlocks(p *printer) map[string][]string {
	blocks := map[string][]string{}
	add := func(file, text string) { blocks[file] = append(blocks[file], text) }
	if m.Provider != "" {
		blocks[versionsFile] = p.grouped(m.settings().Items)
	}
	for _, r := range m.Resources() {
		if p.as == Importing {
			add(importsFile, block("import", "to = "+r.Address()+"\n"+p.argument("id", Literal(r.ID))))
		}
	}
	var paragraphs []string
	for i, l := range m.Locals {
		paragraphs = append(paragraphs, comment("# ", l.Comment)+p.argument(l.Value.Name, l.Value))
		if i+1 == len(m.Locals) || m.Locals[i+1].Heading != l.Heading {
			add(localsFile, comment("# ", l.Heading)+block("locals", paragraphs...))
			paragraphs = nil
		}
	}
	var values string
	for _, v := range m.Variables {
		kind := "type = bool\ndefault = false\n"
		if !v.Switch {
			kind, values = "type = string\n", values+p.argument(v.Name, Literal(v.Value))
		}
		if !v.Declared {
			add(declarationsFile, p.variable(v.Name, v.Description, kind))
		}
	}
	if values != "" {
		add(VariablesFile, values)
	}
	for _, o := range m.Outputs {
		items := []*Node{Literal(o.Description).named("description"), new(*o.Value).named("value")}
		paragraphs := p.grouped(items)
		if o.Value.Inline {
			paragraphs = []string{strings.Join(paragraphs, "")}
		}
		add(outputsFile, block(fmt.Sprintf("output %q", o.Name), paragraphs...))
	}
	return blocks
}

func (p *printer) variable(name, description, rest string) string {
	return block(fmt.Sprintf("variable %q", name), p.argument("description", Literal(description))+rest)
}

func (m *Model) settings() *Node {
	file := New("", "", "")
	// S3 locking came with Terraform 1.10, and OpenTofu numbers its releases apart.
	terraform := file.Block("terraform").Set("required_version", ">= 1.10")
	terraform.Block("required_providers").Set("aws", map[string]string{"source": "hashicorp/aws", "version": m.Provider})
	if b := m.Backend; b != nil {
		terraform.Block(`backend "s3"`).Set("bucket", b.Bucket).Set("key", b.Key).Set("region", b.Region).Set("use_lockfile", true)
	}
	file.Block(`provider "aws"`).Set("region", m.Region).Set("allowed_account_ids", []string{m.Account})
	return file.Node
}

// formatted makes a file of each list of blocks, side by side. It gives the error of the first that is no HCL.
func formatted(blocks map[string][]string) (map[string][]byte, error) {
	names := slices.Sorted(maps.Keys(blocks))
	texts, failures := make([][]byte, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			// Block by block, since the parser takes a hundred times the memory of its text.
			var parts [][]byte
			for _, block := range blocks[name] {
				part := hclwrite.Format([]byte(block))
				if _, failures[i] = parse(name, part); failures[i] != nil {
					return failures[i]
				}
				parts = append(parts, part)
			}
			texts[i] = bytes.Join(parts, []byte("\n"))
			return nil
		})
	}
	if group.Wait() != nil {
		return nil, fmt.Errorf("what was written is no HCL, which is a bug in ecsodus: %w", cmp.Or(failures...))
	}
	files := map[string][]byte{}
	for i, name := range names {
		files[name] = texts[i]
	}
	return files, nil
}
