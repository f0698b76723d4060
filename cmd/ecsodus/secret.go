package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"ecsodus/pkg/daytwo"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/textfile"
)

type secretCmd struct {
	Name      string `arg:"" help:"The secret's name, such as API_KEY."`
	Overwrite bool   `help:"Replace the secret if it exists."`
	inRoot
}

func (*secretCmd) Help() string {
	return `It asks for the value, or reads it from standard input, and prints the entry for a container's secrets. The value never reaches Terraform.

Examples:

  ecsodus secret API_KEY
  ecsodus secret TLS_KEY --overwrite <key.pem`
}

func (c *secretCmd) Run(ctx context.Context, out *console, root *daytwo.Root) error {
	return root.PutSecret(ctx, c.Name, c.Overwrite, func() (string, error) {
		read := func() (string, error) { return pipedSecret(os.Stdin) }
		if state, err := term.GetState(int(os.Stdin.Fd())); err == nil {
			defer func() { _ = term.Restore(int(os.Stdin.Fd()), state); out.progress("") }()
			fmt.Fprintf(out.Stderr, "Value of %s: ", c.Name)
			read = func() (string, error) {
				typed, err := term.ReadPassword(int(os.Stdin.Fd()))
				return string(typed), err
			}
		}
		value, err := resume.Await(ctx, read)
		if ctx.Err() != nil {
			return "", errors.New("nothing was stored")
		}
		return value, err
	})
}

// pipedSecret returns text without the line ends that an editor or echo puts after it.
func pipedSecret(in io.Reader) (string, error) {
	// Enough to be too long in any encoding.
	data, err := io.ReadAll(io.LimitReader(in, 4*daytwo.MaxSecret))
	if err != nil || len(data) == 4*daytwo.MaxSecret {
		return string(data), err
	}
	if data, err = textfile.Decode(data); err != nil {
		return "", fmt.Errorf("the value cannot be stored: %w", err)
	}
	return strings.TrimRight(string(data), "\r\n"), nil
}
