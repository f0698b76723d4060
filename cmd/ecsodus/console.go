package main

import (
	"encoding/json"
	"fmt"
	"io"
)

// console is where a command writes: results to Stdout, progress to Stderr.
type console struct {
	Stdout, Stderr io.Writer
}

// progress tells the user what is going on. Failing to is no reason to stop.
func (c *console) progress(format string, args ...any) {
	_, _ = fmt.Fprintf(c.Stderr, format+"\n", args...)
}

func (c *console) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(c.Stdout, format, args...)
	return err
}

func (c *console) printJSON(value any) error {
	encoder := json.NewEncoder(c.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printEither prints a result in the form that --json chooses.
func (c *console) printEither(asJSON bool, value any, text string) error {
	if asJSON {
		return c.printJSON(value)
	}
	return c.printf("%s", text)
}
