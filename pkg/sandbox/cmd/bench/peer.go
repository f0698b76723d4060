package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"ecsodus/pkg/sandbox"
	"ecsodus/pkg/sandbox/grow"
)

// peerPackage is the Python implementation, on PyPI. It is run and never read.
const peerPackage = "ecsodus==0.2.3"

// keepsNothing is in the summary of the peer's report when it hands off every stack.
var keepsNothing = regexp.MustCompile(`\b0 kept on Copilot`)

func (b *bench) compareWithPeer(ctx context.Context) error {
	environment, err := os.MkdirTemp("", "ecsodus-peer-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(environment)
	peer, err := b.installPeer(ctx, environment)
	if err != nil {
		b.results.note("The peer could not be installed, so nothing is compared with it: %v", err)
		return ctx.Err()
	}
	c := &comparison{bench: b, peer: peer}
	for _, app := range b.appsForPeer() {
		if err := c.on(ctx, app); err != nil || c.counted {
			return err
		}
	}
	b.results.note("The peer hands off none of the apps whole, so calls are not compared on one.")
	return nil
}

// comparison takes times and counts calls on the first app that the peer can read, and counts them again on
// the first that it hands off whole: the stacks that it keeps cost it calls and give it no imports.
type comparison struct {
	*bench
	peer           string
	timed, counted bool
}

func (b *bench) installPeer(ctx context.Context, environment string) (string, error) {
	fmt.Printf("Installing the peer, %s, into a temporary environment.\n", peerPackage)
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for _, args := range [][]string{
		{filepath.Join(b.root, ".tools", "env", "bin", "python"), "-m", "venv", environment},
		{filepath.Join(environment, "bin", "pip"), "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:", peerPackage},
	} {
		var output bytes.Buffer
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Stdout, cmd.Stderr = &output, &output
		if err := sandbox.Run(ctx, cmd); err != nil {
			return "", fmt.Errorf("%s: %w: %s", filepath.Base(args[0]), err, bytes.TrimSpace(output.Bytes()))
		}
	}
	return filepath.Join(environment, "bin", "ecsodus"), nil
}

// appsForPeer lists the usual app, and then the corpus's smaller ones from the largest down.
func (b *bench) appsForPeer() []string {
	resources := func(app string) int {
		size, _ := grow.Measure(app) // One without fates has no size, and is left out.
		return size.Resources
	}
	var apps []string
	if b.corpus != "" {
		apps, _ = filepath.Glob(filepath.Join(b.corpus, "apps", "*")) // Only a malformed pattern fails.
	}
	apps = slices.DeleteFunc(apps, func(app string) bool { return resources(app) == 0 || resources(app) >= resources(b.usual) })
	slices.SortStableFunc(apps, func(x, y string) int { return cmp.Compare(resources(y), resources(x)) })
	return append([]string{b.usual}, apps...)
}

func (c *comparison) on(ctx context.Context, app string) (err error) {
	s, err := c.deploy(ctx, app)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	cli, err := s.BuildCLI(ctx)
	if err != nil {
		return err
	}
	// The first run of each is not timed, since moto loads each service on its first call.
	theirs, err := s.assess(ctx, c.peer, sandbox.Slowness{})
	if err != nil {
		c.results.note("The peer cannot read %s: %v", s.app.Name, err)
		return ctx.Err()
	}
	ours, err := s.assess(ctx, cli, sandbox.Slowness{})
	if err != nil {
		return err
	}
	report, err := os.ReadFile(filepath.Join(theirs.dir, "generated", "REPORT.md"))
	if err != nil {
		return err
	}
	c.results.note("On %s, ecsodus makes %d calls for %d imports, and the peer %d for %d.", s.app.Name, ours.calls, ours.imports, theirs.calls, theirs.imports)
	compareCalls := func(t target) {
		compare(c.results, t, []assessment{ours}, []assessment{theirs}, "on "+s.app.Name, func(a assessment) float64 {
			return float64(a.calls) / float64(a.imports)
		})
	}
	if c.counted = keepsNothing.Match(report); c.counted {
		compareCalls(callsWhenWhole)
	} else {
		c.results.note("The peer keeps some of %s on Copilot, which lowers its imports and not its calls.", s.app.Name)
	}
	if c.timed {
		return nil
	}
	c.timed = true
	compareCalls(callsPerImport)
	return c.time(ctx, s, cli)
}

func (c *comparison) time(ctx context.Context, s *site, cli string) error {
	timed := func(cli string) func() (assessment, error) {
		return func() (assessment, error) { return s.assess(ctx, cli, sandbox.Slowness{Call: latency}) }
	}
	ours, theirs, err := inTurns(c.runs, timed(cli), timed(c.peer))
	if err != nil {
		return err
	}
	r, unit := c.results, "s on "+s.app.Name
	compare(r, inventorySpeed, theirs, ours, unit, func(a assessment) float64 { return a.inventory.length().Seconds() })
	compare(r, reportSpeed, theirs, ours, unit, func(a assessment) float64 { return a.report.length().Seconds() })
	compare(r, generateSpeed, theirs, ours, unit, func(a assessment) float64 { return a.generate.length().Seconds() })
	r.note("On %s, ecsodus: %s", s.app.Name, describe(ours))
	r.note("On %s, the peer: %s", s.app.Name, describe(theirs))
	r.noteLoad("timing the peer")
	return nil
}

// describe gives the medians that depend little on how busy the machine is.
func describe(runs []assessment) string {
	mid := func(value func(assessment) float64) float64 { return median(each(runs, value)) }
	return fmt.Sprintf("%.0f calls and %.0f throttled for %d imports; %.3f s of CPU in inventory, %.3f s in report, %.3f s in generate; %.0f MB.",
		mid(func(a assessment) float64 { return float64(a.calls) }),
		mid(func(a assessment) float64 { return float64(a.throttled) }),
		runs[0].imports,
		mid(func(a assessment) float64 { return a.inventory.CPU.Seconds() }),
		mid(func(a assessment) float64 { return a.report.CPU.Seconds() }),
		mid(func(a assessment) float64 { return a.generate.CPU.Seconds() }),
		mid(assessment.megabytes))
}
