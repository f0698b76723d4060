package main

import (
	"fmt"
	"os"
	"path/filepath"

	"ecsodus/pkg/hosted"
)

// buildBinary runs in CodeBuild.
const buildBinary = "ecsodus-build"

// assets is a folder with a subfolder for each binary, laid out as its runtime expects.
type assets string

// link fills the folder from one that has a compiled binary for each function, and buildBinary.
func (a assets) link(binaries string) error {
	files := map[string]string{buildBinary: buildBinary}
	for _, f := range hosted.Functions() {
		files[f.Name] = "bootstrap"
	}
	for name, file := range files {
		err := os.Mkdir(*a.of(name), 0o755)
		if err == nil {
			err = os.Link(filepath.Join(binaries, name), filepath.Join(*a.of(name), file))
		}
		if err != nil {
			return fmt.Errorf("staging %s: %w\n  Run `make synth`, which builds it", name, err)
		}
	}
	return nil
}

func (a assets) of(name string) *string { return new(filepath.Join(string(a), name)) }
