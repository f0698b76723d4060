package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ecsodus/pkg/gate"
	"ecsodus/pkg/retain"
	"ecsodus/pkg/run"
	"ecsodus/pkg/textfile"
)

type checkCmd struct {
	Files []string `arg:"" optional:"" name:"file" help:"The plan, further change sets, or the deployed and patched templates."`

	Phase        string   `placeholder:"import|steady" help:"Check a plan: it only imports, or it does nothing at all."`
	State        string   `placeholder:"FILE" help:"Check that a state holds every import."`
	ChangeSets   []string `name:"changeset" sep:"none" placeholder:"FILE" help:"Check a stack's change set and those nested in it."`
	TemplateDiff bool     `help:"Check that a patched template differs by the allowed edits alone."`

	Manifest         string `placeholder:"FILE" help:"The run's manifest.json."`
	Root             string `placeholder:"NAME" help:"The Terraform root, when the plan or state could be that of several."`
	Stack            string `placeholder:"PATH" help:"The stack, as the manifest names it."`
	MetadataFallback bool   `help:"With --template-diff and no manifest, allow the ecsodus:retain Metadata key."`
	Edited           bool   `help:"With --phase steady or --state, match resources by id, since the root has been edited or shipped with."`
	JSON             bool   `name:"json" help:"Print the result as JSON."`
}

func (*checkCmd) Help() string {
	return `Give one of these forms:

  ecsodus check PLAN.json --phase import|steady --manifest M [--root R]
  ecsodus check --state FILE --manifest M [--root R]
  ecsodus check --changeset FILE... --manifest M --stack S
  ecsodus check --template-diff DEPLOYED PATCHED [--manifest M --stack S]

A plan comes from "terraform show -json tfplan". A state is a state file, or comes from "terraform show -json" or "terraform state list". A change set comes from "aws cloudformation describe-change-set": give it once with --include-property-values and once without, since each can leave something out.

Exit codes: 0 passed, 1 refused or failed, 2 usage, 3 empty change set.`
}

// Validate is called by the parser, so what it returns is a usage error.
func (c *checkCmd) Validate() error {
	// Roots are named after Copilot's lower-case names. A stack's path has logical ids, whose case counts.
	c.Phase, c.Root, c.Stack = strings.ToLower(strings.TrimSpace(c.Phase)), strings.ToLower(strings.TrimSpace(c.Root)), strings.TrimSpace(c.Stack)
	onPlan, onState, onChangeSets := c.Phase != "", c.State != "", len(c.ChangeSets) > 0
	chosen := slices.DeleteFunc([]bool{onPlan, onState, onChangeSets, c.TemplateDiff}, func(given bool) bool { return !given })
	switch {
	case len(chosen) != 1:
		return errors.New("give exactly one of --phase, --state, --changeset and --template-diff")
	case onPlan && c.Phase != "import" && c.Phase != "steady":
		return fmt.Errorf("--phase is import or steady, not %q", c.Phase)
	case onPlan && len(c.Files) != 1:
		return errors.New("--phase takes one plan file")
	case onState && len(c.Files) != 0:
		return errors.New("--state takes one file")
	case onChangeSets && c.Stack == "":
		return errors.New("--stack is missing")
	case c.TemplateDiff && len(c.Files) != 2:
		return errors.New("--template-diff takes two files: DEPLOYED PATCHED")
	case c.TemplateDiff && (c.Manifest == "") != (c.Stack == ""):
		return errors.New("--template-diff takes --manifest and --stack together, or neither")
	case !c.TemplateDiff && c.Manifest == "":
		return errors.New("--manifest is missing")
	case c.MetadataFallback && c.Manifest != "":
		return errors.New("--metadata-fallback cannot go with --manifest, which records whether the fallback is on")
	case c.Root != "" && !onPlan && !onState:
		return errors.New("--root goes with --phase or --state")
	case c.Edited && c.Phase != "steady" && !onState:
		return errors.New("--edited goes with --phase steady or --state")
	case c.Stack != "" && (onPlan || onState):
		return errors.New("--stack goes with --changeset or --template-diff")
	}
	return nil
}

func (c *checkCmd) Run(out *console) error {
	result, err := c.runGate(out)
	if err != nil {
		return err
	}
	if err := out.printEither(c.JSON, result, resultText(result.Subject, result)); err != nil {
		return err
	}
	switch result.Verdict {
	case gate.Passed:
		return nil
	case gate.Empty:
		return exitError{exitEmpty, fmt.Errorf("the change set of %s is empty", result.Subject)}
	}
	// The cause is repeated for a caller that sends standard output to a file.
	return fmt.Errorf("the %s gate refused %s: %s", result.Gate, result.Subject, result.Problems[0])
}

func (c *checkCmd) runGate(out *console) (gate.Result, error) {
	manifest, files, err := c.read()
	switch {
	case err != nil:
		return gate.Result{}, err
	case c.TemplateDiff && manifest == nil:
		return gate.TemplateDiff(c.Files[1], files[0], files[1], retain.Options{MetadataFallback: c.MetadataFallback}), nil
	case c.TemplateDiff:
		return gate.ManifestDiff(manifest, c.Stack, files[0], files[1]), nil
	case len(c.ChangeSets) > 0:
		return gate.ChangeSet(manifest, c.Stack, files...), nil
	}
	check := gate.State
	switch c.Phase {
	case "import":
		check = gate.ImportPlan
	case "steady":
		check = gate.Steady
	}
	return c.checkRoot(out, manifest, func(root gate.Root) gate.Result {
		root.Edited = c.Edited
		return check(root, files[0])
	})
}

// read returns the manifest, if one was named, and the text of the files to check.
func (c *checkCmd) read() (manifest *gate.Manifest, files [][]byte, err error) {
	if c.Manifest != "" {
		if manifest, err = readAs(c.Manifest, gate.ParseManifest); err != nil {
			return nil, nil, err
		}
	}
	paths := slices.Concat(c.ChangeSets, c.Files)
	if c.State != "" {
		paths = []string{c.State}
	}
	for _, path := range paths {
		data, err := textfile.Read(path)
		if errors.Is(err, textfile.ErrBinary) && c.Phase != "" {
			return nil, nil, fmt.Errorf("%w.\n  A saved plan is binary. Give the output of: terraform show -json %s", err, run.ShellWord(path))
		}
		if err != nil {
			return nil, nil, err
		}
		files = append(files, data)
	}
	return manifest, files, nil
}

// checkRoot checks the root that --root names, or else the only one that the file can belong to.
// Environments share their addresses, so it often takes the ids to tell them apart.
func (c *checkCmd) checkRoot(out *console, manifest *gate.Manifest, check func(gate.Root) gate.Result) (gate.Result, error) {
	if len(manifest.Roots) == 0 {
		return gate.Result{}, fmt.Errorf("%s has no Terraform root, so there is nothing to check against", c.Manifest)
	}
	var names, passing []string
	for _, root := range manifest.Roots {
		names = append(names, root.Name)
	}
	if c.Root != "" {
		// Completion in a shell leaves a slash, and Windows turns the others round.
		root := manifest.Root(strings.TrimSuffix(strings.ReplaceAll(c.Root, `\`, "/"), "/"))
		if root == nil {
			return gate.Result{}, usagef("%s has no root %q; it has %s", c.Manifest, c.Root, strings.Join(names, ", "))
		}
		return check(*root), nil
	}
	var results []gate.Result
	for _, root := range manifest.Roots {
		result := check(root)
		results = append(results, result)
		if result.Verdict == gate.Passed {
			passing = append(passing, root.Name)
		}
	}
	if len(passing) > 1 {
		return gate.Result{}, usagef("the file fits the roots %s alike; say which it is with --root", strings.Join(passing, " and "))
	}
	// A root that passes has no problems and counts every resource, so it is the closest.
	closest := slices.MinFunc(results, func(a, b gate.Result) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(len(a.Problems), len(b.Problems)))
	})
	if len(passing) == 0 && len(results) > 1 {
		_, err := fmt.Fprintf(out.Stderr, "The file passes for none of the roots (%s). Showing the closest; choose another with --root.\n", strings.Join(names, ", "))
		return closest, err
	}
	return closest, nil
}

func resultText(subject string, result gate.Result) string {
	heading := fmt.Sprintf("%s: %s gate, %s: %s", result.Verdict, result.Gate, subject, result.Summary)
	return strings.Join(append([]string{heading}, result.Problems...), "\n  - ") + "\n"
}
