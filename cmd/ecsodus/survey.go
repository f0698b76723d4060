package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/config"
	"golang.org/x/term"

	"ecsodus/pkg/survey"
)

type surveyCmd struct {
	Profile []string `sep:"none" placeholder:"PROFILE" help:"Look with this AWS profile, in place of your usual credentials. Repeat it for several."`
	Region  []string `placeholder:"REGION" help:"Look only for apps whose home is this region (default: all that are enabled). Repeat it for several."`
	JSON    bool     `name:"json" help:"Print JSON."`
	Output  string   `short:"o" placeholder:"FILE" help:"Also write the survey as one HTML page."`
}

func (*surveyCmd) Help() string {
	return `It writes nothing to AWS, and needs no set-up. Each app gets a row with its size, what can move, where its migration stands and its next command. ` +
		`So does each profile or region that cannot be read. It exits with 1 only if no region could be read.

An environment in another account is read with that account's --profile.

Examples:

  ecsodus survey
  ecsodus survey --profile tools --profile prod -o survey.html
  ecsodus survey --region us-east-1 --region eu-west-1 --json`
}

func (c *surveyCmd) Run(ctx context.Context, out *console) error {
	if slices.Contains(c.Profile, "") {
		return usagef("--profile is empty.\n  Name one, or leave it out to use your usual credentials")
	}
	if err := checkWritable(c.Output); err != nil {
		return usagef("%s cannot be written: %w.\n  Give -o a file in a folder that you may write to, such as survey.html", c.Output, err)
	}
	fleet, err := survey.Take(ctx, survey.Query{Profiles: c.Profile, Regions: c.Region, Progress: out.progress})
	if errors.As(err, new(survey.NoSuchRegion)) {
		return exitError{exitUsage, err}
	} else if err != nil {
		return errors.New("interrupted. Nothing was written")
	}
	if err := out.printEither(c.JSON, fleet, fleet.Text(columns(out))); err != nil {
		return err
	}
	if c.Output != "" {
		page, err := fleet.HTML()
		if err == nil {
			err = writePrivate(c.Output, page)
		}
		if err != nil {
			return err
		}
		out.progress("Wrote %s.", c.Output)
	}
	if len(fleet.Read) == 0 {
		return errors.New("no region could be read.\n  Each row says why, and what to do")
	}
	return nil
}

// checkWritable tries what writePrivate will do, if there is a path.
func checkWritable(path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() || os.IsPathSeparator(path[len(path)-1]) {
		return errors.New("it is not a plain file")
	}
	probe := filepath.Join(filepath.Dir(path), fmt.Sprint(".ecsodus-", os.Getpid()))
	if err := writePrivate(probe, nil); err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	return os.Remove(probe)
}

// columns is the width to which results are wrapped.
func columns(out *console) (width int) {
	if screen, ok := out.Stdout.(*os.File); ok {
		width, _, _ = term.GetSize(int(screen.Fd())) // What is no terminal gets the least.
	}
	return min(max(width, 80), 120)
}

var profileSection = regexp.MustCompile(`(?m)^\[(?:profile +)?([^\s\]]+)\]`)

// profilesToOffer reads the names alone from AWS's two files.
func profilesToOffer() (names []string) {
	for variable, usual := range map[string]string{"AWS_CONFIG_FILE": config.DefaultSharedConfigFilename(), "AWS_SHARED_CREDENTIALS_FILE": config.DefaultSharedCredentialsFilename()} {
		text, _ := os.ReadFile(cmp.Or(os.Getenv(variable), usual)) // Someone is waiting at a prompt.
		for _, section := range profileSection.FindAllSubmatch(text, -1) {
			names = append(names, string(section[1]))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
