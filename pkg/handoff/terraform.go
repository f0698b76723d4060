package handoff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"ecsodus/pkg/fate"
	"ecsodus/pkg/gate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/resource"
	"ecsodus/pkg/run"
	"ecsodus/pkg/tf"
)

// mappedRow is a resource of a stack, with the Terraform resources that it becomes.
type mappedRow struct {
	fate.Row
	stack     *inventory.Stack
	resources []*tf.Resource
	// root is empty when the stack is kept.
	root string
}

// addTerraform makes the models, takes their credentials out, and renders them.
func (b *Bundle) addTerraform(mapped *resource.Mapped, o Options) error {
	if err := b.addModels(mapped, o); err != nil {
		return err
	}
	if err := b.addSupplied(); err != nil {
		return err
	}
	known, err := b.conceal()
	if err != nil {
		return err
	}
	for i, root := range b.Manifest.Roots {
		if err := b.render(&b.Manifest.Roots[i], b.codeOf(root.Name, mapped, known)); err != nil {
			return err
		}
	}
	return nil
}

// addModels makes a model of each root that this execution imports.
func (b *Bundle) addModels(mapped *resource.Mapped, o Options) error {
	var all []mappedRow
	byRoot := map[string][]mappedRow{}
	for _, row := range b.Plan.Resources {
		m := mappedRow{Row: row, stack: b.Inventory.Stack(row.Stack), resources: mapped.Resources(row.Stack, row.LogicalID)}
		switch {
		case importedNow(b.Plan, row):
			m.root = b.Plan.Stack(row.Stack).Root
			all, byRoot[m.root] = append(all, m), append(byRoot[m.root], m)
		case row.Fate == fate.Retain:
			all = append(all, m)
		}
	}
	earlier := earlierRoots(b.Inventory)
	for _, name := range slices.Sorted(maps.Keys(byRoot)) {
		if err := b.addRoot(name, byRoot[name], append(foreignTo(name, all), earlier...), o); err != nil {
			return fmt.Errorf("writing the Terraform of root %s: %w", name, err)
		}
	}
	return nil
}

func (b *Bundle) addRoot(name string, rows []mappedRow, foreign []tf.Foreign, o Options) error {
	var imports []gate.Import
	for _, row := range rows {
		for _, r := range row.resources {
			r.Origin = row.Name()
			resource.Complete(r)
			imports = append(imports, gate.Import{
				Address: r.Address(), Type: r.Type, ID: r.ID, Identity: r.Identity, Stack: row.Stack, LogicalID: row.LogicalID, Offers: r.Offers,
			})
		}
	}
	root := tf.Root{Name: name, Account: rows[0].stack.Account, Region: rows[0].stack.Region, Files: layOut(rows), Foreign: foreign, Waits: resource.Waits()}
	if o.Backend != nil {
		root.Backend = o.Backend(name)
	}
	for _, reopened := range b.Inventory.Reopened {
		if reopened.Name == name {
			root.Backend = &reopened.Opening.Backend
		}
	}
	model, err := root.Model()
	if err != nil {
		return err
	}
	outputs, err := model.Values()
	if err != nil {
		return err
	}
	for _, file := range root.Files {
		for _, r := range file.Resources {
			r.Node = nil // The model has a copy, and other roots need only its offers.
		}
	}
	b.Models[name] = model
	b.Manifest.Roots = append(b.Manifest.Roots, gate.Root{
		Name: name, Account: root.Account, Region: root.Region, Imports: imports, Outputs: outputs,
		Engine: cmp.Or(o.Engine, tf.Terraform), Releases: cmp.Or(o.Releases, run.ReleasesTerraform),
	})
	return nil
}

// render writes a root's files and its model, and binds the manifest to both.
func (b *Bundle) render(root *gate.Root, code map[string][]byte) error {
	model := b.Models[root.Name]
	files, err := model.Render(tf.Importing)
	if err != nil {
		return err
	}
	if files[readmeFile], err = readme(b.Manifest.App, model, files); err != nil {
		return err
	}
	if err := addSecrets(model, files); err != nil {
		return err
	}
	maps.Copy(files, code)
	for name, text := range files {
		b.Files[path.Join(run.TerraformFolder(root.Name), name)] = text
	}
	stored, err := json.Marshal(model)
	b.Files[ModelFile(root.Name)] = stored
	root.Digest, root.Model = run.FolderDigest(files), run.Digest(stored)
	return err
}

// foreignTo returns the app's resources that a root does not own, by the root or kept stack that does.
func foreignTo(root string, rows []mappedRow) []tf.Foreign {
	var foreign []tf.Foreign
	places := map[string]int{}
	for _, row := range rows {
		if row.root == root {
			continue
		}
		owner := foreignRoot(row.root)
		if row.root == "" {
			stack, _, _ := strings.Cut(row.Stack, "/")
			owner = tf.Foreign{Name: "copilot", Owner: "the stack " + stack + ", which stays on Copilot"}
		}
		if _, known := places[owner.Owner]; !known {
			places[owner.Owner], foreign = len(foreign), append(foreign, owner)
		}
		f := &foreign[places[owner.Owner]]
		f.Resources = append(f.Resources, row.resources...)
	}
	return foreign
}

// earlierRoots returns the roots of earlier runs, with the values that were recorded at their import.
func earlierRoots(inv *inventory.Inventory) (foreign []tf.Foreign) {
	for _, root := range inv.Earlier {
		owner := foreignRoot(root.Name)
		for _, supplier := range root.Suppliers {
			owner.Resources = append(owner.Resources, tf.Recall(supplier.Address, supplier.Offers))
		}
		foreign = append(foreign, owner)
	}
	return foreign
}

func foreignRoot(name string) tf.Foreign {
	return tf.Foreign{Name: path.Base(name), Owner: "the root " + name, InTerraform: true}
}

// ModelFile returns the artefact that holds a root's model. It lies beside the root's folder, so no link or build is given it.
func ModelFile(root string) string { return run.TerraformFolder(root) + ".model.json" }
