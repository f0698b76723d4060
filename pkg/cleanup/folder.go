package cleanup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
	"ecsodus/pkg/textfile"
)

// part is one run's list, with the inventory that it was made from if the folder still has that.
type part struct {
	*run.Cleanup
	file string
	inv  *inventory.Inventory
}

// List is what the runs of a folder have left.
type List struct {
	run.Cleanup
	Retired []RetiredRole
}

// Region returns one of the app's, for a list that is not empty.
func (l *List) Region() string {
	if len(l.Leftovers) > 0 {
		return l.Leftovers[0].Region
	}
	return l.Gone[0].Region
}

// Read returns the leftovers of all runs in a folder as one list. Those of earlier runs lie under earlier/, and a run
// that would have replaced somebody's files has a folder of its own.
func Read(dir string) (*List, error) {
	dirs, err := runFolders(dir)
	if err != nil {
		return nil, err
	}
	parts, err := readParts(dirs)
	if err != nil {
		return nil, err
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("%s has no %s.\n  Give the folder that ecsodus migrate, download or generate wrote", dir, run.CleanupFile)
	}
	all := &run.Cleanup{Whole: parts[len(parts)-1].Whole}
	for i, p := range parts {
		if i > 0 && p.inv == nil {
			return nil, fmt.Errorf("the %s that goes with %s is missing, so earlier runs may list what is needed now.\n"+
				"  Put it back, or download that run again", run.InventoryFile, p.file)
		}
		if i > 0 {
			overrule(all, p.inv)
		}
		for _, l := range p.Leftovers {
			// While a stack stays it may read its patch again, and only a teardown can remove a record safely.
			if appWide := l.Type == recordType || l.Type == run.PatchesType; !slices.Contains(all.Leftovers, l) && (!appWide || all.Whole != nil) {
				all.Leftovers = append(all.Leftovers, l)
			}
		}
		all.Gone = append(all.Gone, p.Gone...)
	}
	retired, err := readRetired(dirs, parts)
	if err != nil {
		return nil, err
	}
	if len(retired) > 0 && len(all.Gone) == 0 {
		return nil, fmt.Errorf("%s has a %s, but no %s that says which stacks must be gone first.\n  Put that back, or download the run again", dir, run.RetiredFile, run.CleanupFile)
	}
	return &List{*all, retired}, nil
}

// overrule takes out what a later run has seen. It may have kept, imported or come to need what an earlier one called
// a leftover, and its own list has the rest. It lists all of Copilot's records that are left, too.
func overrule(all *run.Cleanup, later *inventory.Inventory) {
	var seen []byte
	for _, stack := range later.Stacks {
		for _, r := range stack.Resources {
			seen = fmt.Appendf(seen, "%s %s\n", r.PhysicalID, r.Live)
		}
		if len(stack.Resources) > 0 {
			here := run.Named{Account: stack.Account, Region: stack.Region, Name: stack.Name}
			all.Gone = slices.DeleteFunc(all.Gone, func(gone run.Named) bool { return gone == here })
		}
	}
	all.Leftovers = slices.DeleteFunc(all.Leftovers, func(l run.Leftover) bool {
		// A function's log group goes the way of the function.
		name := strings.TrimPrefix(l.Name, "/aws/lambda/")
		return l.Type == recordType || l.Type != run.PatchesType && bytes.Contains(seen, []byte(name))
	})
}

func runFolders(dir string) ([]string, error) {
	if _, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w\n  Give the folder that ecsodus migrate, download or generate wrote", err)
	}
	dirs := []string{dir}
	for _, pattern := range []string{"earlier/*/*", "*/" + run.RunFile} {
		files, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are valid.
		for _, file := range files {
			dirs = append(dirs, filepath.Join(dir, filepath.Dir(file)))
		}
	}
	return slices.Compact(dirs), nil
}

// readParts returns the oldest first.
func readParts(dirs []string) (parts []*part, err error) {
	inventories := map[string]*inventory.Inventory{}
	for _, dir := range dirs {
		if inventories[dir], err = readIfThere(filepath.Join(dir, run.InventoryFile), inventory.Parse); err != nil {
			return nil, err
		}
		for _, kind := range listFiles {
			file := filepath.Join(dir, kind.name)
			list, err := readIfThere(file, kind.parse)
			if err != nil {
				return nil, err
			}
			if list != nil {
				parts = append(parts, &part{Cleanup: list, file: file})
			}
		}
	}
	pair(parts, inventories)
	// A script, which has no format, is older than any list that has one.
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Or(a.FormatVersion-b.FormatVersion, a.TakenAt.Compare(b.TakenAt)) })
	return parts, nil
}

// pair gives each list its inventory, which are by their folders. A later run that has no such list replaces an inventory
// and leaves the list, so the two need not lie together. A script has no date: it takes an inventory that no list names.
func pair(parts []*part, inventories map[string]*inventory.Inventory) {
	var spare *inventory.Inventory
	beside := map[string]*inventory.Inventory{}
	for dir, inv := range inventories {
		if inv == nil {
			continue
		}
		named := false
		for _, p := range parts {
			if p.TakenAt.Equal(inv.TakenAt) {
				p.inv, named = inv, true
			}
		}
		if !named {
			if beside[filepath.Join(dir, scriptFile)] = inv; spare == nil || inv.TakenAt.After(spare.TakenAt) {
				spare = inv
			}
		}
	}
	for _, p := range parts {
		if filepath.Base(p.file) != scriptFile {
			continue
		}
		if p.inv = cmp.Or(beside[p.file], spare); p.inv != nil {
			p.TakenAt = p.inv.TakenAt
		}
	}
}

func readIfThere[T any](file string, parse func([]byte) (*T, error)) (*T, error) {
	text, err := textfile.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	document, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n  Put back the file as ecsodus wrote it", file, err)
	}
	return document, nil
}
