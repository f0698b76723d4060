package main

import (
	"os"
	"path/filepath"

	"ecsodus/pkg/handoff"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
	"ecsodus/pkg/tf"
)

type generateCmd struct {
	Inventory        string `arg:"" help:"The file that \"ecsodus inventory\" wrote."`
	Out              string `required:"" placeholder:"DIR" help:"The folder to write to."`
	MetadataFallback bool   `help:"Also add an ecsodus:retain Metadata key to each resource whose policies change."`
	Force            bool   `help:"Replace files that were edited, or that ecsodus did not write."`

	Engine   tf.Engine `enum:"terraform,opentofu" default:"terraform" placeholder:"terraform|opentofu" help:"The program that will plan and import (default: terraform)."`
	Releases string    `enum:"terraform,external" default:"terraform" placeholder:"terraform|external" help:"Who releases new task definitions afterwards: Terraform (the default), or your own CI."`

	choiceFlags
}

func (*generateCmd) Help() string {
	return `Example:

  ecsodus generate inventory.json --out shop/`
}

func (c *generateCmd) Run(out *console) error {
	inv, err := c.readInventory(c.Inventory)
	if err != nil {
		return err
	}
	bundle, err := handoff.Generate(inv, handoff.Options{MetadataFallback: c.MetadataFallback, Engine: c.Engine, Releases: c.Releases})
	if err != nil {
		return err
	}
	// Nothing else of the bundle is needed from here on, and may be freed.
	files, verdict := bundle.Files, bundle.Verdict()
	if err := c.addInventory(files, inv); err != nil {
		return err
	}
	if err := (folder{dir: c.Out, force: c.Force}).update(out, files); err != nil {
		return err
	}
	return out.printf("%s\nWrote %d files. Start with %s.\n", verdict, len(files), filepath.Join(c.Out, "REPORT.md"))
}

// addInventory adds the inventory to the files, byte for byte if it lies there already and no flag has added to it.
func (c *generateCmd) addInventory(files map[string][]byte, inv *inventory.Inventory) (err error) {
	given, _ := os.Stat(c.Inventory) // A file that cannot be found is the same as no other.
	there, _ := os.Stat(filepath.Join(c.Out, run.InventoryFile))
	if os.SameFile(given, there) && len(c.LeaveUnmanaged)+len(c.Supply) == 0 {
		files[run.InventoryFile], err = os.ReadFile(c.Inventory)
	} else {
		files[run.InventoryFile], err = inv.Marshal()
	}
	return err
}
