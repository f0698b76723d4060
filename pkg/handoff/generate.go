package handoff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"ecsodus/pkg/gate"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/report"
	"ecsodus/pkg/run"
	"ecsodus/pkg/tf"
)

// Options says how to generate.
type Options struct {
	// MetadataFallback adds a Metadata key to each resource, for a CloudFormation that takes a change
	// of policies alone for no change.
	MetadataFallback bool
	// Engine is the program that will run the roots.
	Engine tf.Engine
	// Releases is run.ReleasesExternal if the team's own CI registers task definitions. Empty means run.ReleasesTerraform.
	Releases string
	// Command is the run's command as the program's arguments, such as "migrate", "--app", "shop", with every flag that was
	// given but --approve and --reject. The report and the runbook print it. Without it they give an `ecsodus migrate`.
	Command []string
	// Backend says where a root keeps its state. Nil means locally.
	Backend func(root string) *tf.Backend
	// Publish stores a patch in an artifact bucket, and returns the object's version, which the patch's
	// URL then names. Children come before their parents, whose patches hold those URLs; others are
	// stored side by side. Nil means that nothing is stored, and the URL names no version.
	Publish func(bucket, key string, text []byte) (version string, err error)
}

// Bundle is all that follows from one inventory.
type Bundle struct {
	// Assessment has the fates and the leftovers, and what the reports say of them.
	report.Assessment
	// Manifest names each root's imports and each stack's patch.
	Manifest *gate.Manifest
	// Models holds the Terraform of each root that the manifest names.
	Models map[string]*tf.Model
	// Files holds each file's text by its slash-separated path.
	Files map[string][]byte
	// adding guards Files while stacks are patched side by side.
	adding sync.Mutex
}

// Assess decides fates and leftovers, makes a model of each root, and patches the stacks. Its Files holds the roots,
// their models, the patches and the manifest. The same inventory and options give the same bytes.
// The inventory says what earlier runs have imported.
func Assess(inv *inventory.Inventory, o Options) (*Bundle, error) {
	b, mapped, err := assess(inv, o, false)
	if err != nil {
		return nil, err
	}
	inv.ForgetParsed()
	if err := b.addTerraform(mapped, o); err != nil {
		return nil, err
	}
	if err := b.addPatches(o); err != nil {
		return nil, err
	}
	manifest, err := json.MarshalIndent(b.Manifest, "", "  ")
	b.Files[run.ManifestFile] = append(manifest, '\n')
	return b, err
}

// Describe is the part of Assess that a report needs, so it does without an artifact bucket.
func Describe(inv *inventory.Inventory) (report.Assessment, error) {
	b, mapped, err := assess(inv, Options{}, true)
	if err != nil {
		return report.Assessment{}, err
	}
	// What keeps a root from being written is for Assess to say, and leaves the report without its credentials.
	_ = b.addTerraform(mapped, Options{})
	return b.Assessment, nil
}

// Generate is Assess with the report, the runbook and the list of leftovers among the files.
func Generate(inv *inventory.Inventory, o Options) (*Bundle, error) {
	b, err := Assess(inv, o)
	if err != nil {
		return nil, err
	}
	if b.Command = o.Command; len(o.Command) == 0 {
		b.Command = b.Migrate(o.Engine, o.Releases, o.MetadataFallback)
	}
	b.Files[run.ReportFile], b.Files[run.CleanupFile] = b.Markdown(), b.Cleanup()
	if b.Files[run.ReportPage], err = b.HTML(); err != nil {
		return nil, err
	}
	b.Files[run.RunbookFile], err = b.Runbook()
	return b, err
}

// Diff says how an approved root would now be written differently, or returns "". It names resources and never
// quotes them: they hold users' values.
func Diff(then, now *Bundle, root string) string {
	was, is := then.Manifest.Root(root), now.Manifest.Root(root)
	if was == nil || is == nil {
		return "root " + root + " would no longer be written"
	}
	if was.Digest == is.Digest {
		return ""
	}
	places := strings.Join(tf.Differing(then.Models[root], now.Models[root]), ", ")
	return fmt.Sprintf("root %s would now be written differently, at %s", root, cmp.Or(places, "its variables, locals or embedded documents"))
}

// Root returns a root's files by their paths in its folder.
func (b *Bundle) Root(name string) map[string][]byte {
	files := map[string][]byte{}
	for path, text := range b.Files {
		if file, ok := strings.CutPrefix(path, run.TerraformFolder(name)+"/"); ok {
			files[file] = text
		}
	}
	return files
}
