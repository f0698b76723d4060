package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ecsodus/pkg/run"
	"ecsodus/pkg/store"
	"ecsodus/pkg/textfile"
	"ecsodus/pkg/tf"
)

// folder is where generate and download write.
type folder struct {
	dir string
	// force allows replacing the user's own work.
	force bool
	// download is set for a run's artefacts, which remove none of another run's.
	download bool
}

// versionsFile is in every root.
const versionsFile = "versions.tf"

const gitignore = `# These can hold a literal secret from a template, or values from Terraform's state.
inventory.json
retain-patches/
*tfplan*
*plan*.json
*changeset*.json
*.tfstate
*.tfstate.*
.terraform/
.by-hand/
earlier/
.ecsodus-generated.json
`

// ledgerFile records what ecsodus wrote, so that it can tell its own files from the user's.
const ledgerFile = ".ecsodus-generated.json"

type ledger struct {
	FormatVersion int `json:"formatVersion"`
	// Files holds the SHA-256 of each file by its slash-separated path.
	Files map[string]string `json:"files"`
}

// update brings the folder up to date, or changes nothing if that would lose somebody's work.
func (f folder) update(out *console, files map[string][]byte) error {
	files[".gitignore"] = []byte(gitignore)
	before, err := f.readLedger()
	if err != nil {
		return err
	}
	after := ledger{FormatVersion: 1, Files: map[string]string{}}
	for name, text := range files {
		after.Files[name] = run.Digest(text)
	}
	names := slices.Collect(maps.Keys(files))
	for name, digest := range before.Files {
		if _, wanted := files[name]; !wanted && f.outdates(name, files) {
			names = append(names, name)
		} else if !wanted {
			after.Files[name] = digest
		}
	}
	slices.Sort(names)
	later := f.isLater(files[run.RunFile])
	if f.download && !f.force {
		names = slices.DeleteFunc(names, func(name string) bool { return f.leavesToTeam(out, name, before, after, later) })
	}
	if err := f.check(names, before, after, later); err != nil {
		return err
	}
	if err := f.setAside(out, names, before, after); err != nil {
		return err
	}
	for _, name := range names {
		if text, wanted := files[name]; wanted {
			err = writePrivate(f.path(name), text)
		} else if err = os.Remove(f.path(name)); err == nil {
			out.progress("Removed %s, which is no longer generated.", f.path(name))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	data, err := store.Encode(after)
	if err != nil {
		return err
	}
	return writePrivate(f.path(ledgerFile), data)
}

// setAside copies what another run's download is about to replace, such as its cleanup.sh, to earlier/<run>/.
func (f folder) setAside(out *console, names []string, before, after ledger) error {
	if before.Files[run.RunFile] == after.Files[run.RunFile] {
		return nil
	}
	var earlier run.Start
	if data, err := os.ReadFile(f.path(run.RunFile)); err != nil || json.Unmarshal(data, &earlier) != nil {
		return nil // The folder holds no run.
	}
	aside := path.Join("earlier", path.Base(strings.ReplaceAll(earlier.Execution, ":", "/")))
	for _, name := range names {
		if text, err := os.ReadFile(f.path(name)); err == nil && run.Digest(text) != after.Files[name] {
			if err := writePrivate(f.path(path.Join(aside, name)), text); err != nil {
				return err
			}
		}
	}
	out.progress("The files of the earlier run that this one replaces are now in %s.", f.path(aside))
	return nil
}

// outdates reports whether a file that was written earlier cannot stay beside these. Terraform that is no longer
// generated would import what is now kept, or become part of another run's root.
func (f folder) outdates(name string, files map[string][]byte) bool {
	if _, rewritten := files[path.Join(path.Dir(name), versionsFile)]; rewritten {
		return true
	}
	return !f.download && (strings.HasPrefix(name, run.TerraformFolder("")+"/") || strings.HasPrefix(name, "retain-patches/"))
}

// conflict is the refusal to replace somebody's work.
type conflict struct{ error }

// check refuses to write or remove files that are somebody's work, or that a state depends on.
func (f folder) check(names []string, before, after ledger, later bool) error {
	var conflicts []string
	for _, name := range names {
		if !filepath.IsLocal(filepath.FromSlash(name)) {
			return fmt.Errorf("%q would lie outside %s.\n  Take the inventory again, and generate into a new folder", name, f.dir)
		}
		text, err := os.ReadFile(f.path(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		found, written, wanted := "", before.Files[name], after.Files[name]
		if err == nil {
			found = run.Digest(text)
		}
		configures := slices.Contains([]string{".tf", ".tfvars"}, path.Ext(name))
		switch dir := filepath.Dir(f.path(name)); {
		case found == wanted:
		case later && f.isUntouchedFinal(name, before, after):
		case configures && written != wanted && hasState(dir, !f.download):
			return conflict{fmt.Errorf("nothing was written, because %s has been imported, or has a backend. With other files, Terraform would "+
				"destroy whatever is no longer in them.\n  Choose another folder", dir)}
		case found == "":
		case written == "":
			conflicts = append(conflicts, f.path(name)+" was not written by ecsodus")
		case found != written:
			conflicts = append(conflicts, f.path(name)+" has been edited")
		case f.download && (wanted == "" || strings.HasPrefix(name, run.FinalFolder("")+"/")):
			conflicts = append(conflicts, f.path(name)+" is another run's")
		}
	}
	if len(conflicts) > 0 && !f.force {
		return conflict{fmt.Errorf("nothing was written, because:\n  - %s\n  Choose another folder, or pass --force to replace them",
			strings.Join(conflicts, "\n  - "))}
	}
	return nil
}

// hasState reports whether Terraform has kept a state for the root in dir, here or in a backend. A backend
// that is only declared counts if asked: a fresh clone shows no more of a remote state.
func hasState(dir string, declared bool) bool {
	entries, _ := os.ReadDir(dir) // A folder that cannot be read cannot be written either.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		file := filepath.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".terraform":
			_, err := os.Stat(filepath.Join(file, localState))
			return err == nil
		case declared && (strings.HasSuffix(file, ".tf") || strings.HasSuffix(file, ".tf.json")):
			text, err := os.ReadFile(file)
			return err != nil || tf.DeclaresBackend(file, text)
		}
		return strings.HasPrefix(entry.Name(), localState)
	})
}

func (f folder) readLedger() (ledger, error) {
	var l ledger
	data, err := os.ReadFile(f.path(ledgerFile))
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err != nil {
		return l, err
	}
	if err := textfile.UnmarshalJSON(data, &l); err != nil {
		return l, fmt.Errorf("%s is damaged: %w.\n  Choose another folder", f.path(ledgerFile), err)
	}
	return l, nil
}

func (f folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }
