package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"ecsodus/pkg/approval"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/run"
)

// keyboard returns where a person's answers come from, or nil if nobody is there to see a question and answer it.
func keyboard(out *console) io.Reader {
	screen, ok := out.Stderr.(*os.File)
	if ok && term.IsTerminal(int(screen.Fd())) && term.IsTerminal(int(os.Stdin.Fd())) {
		return os.Stdin
	}
	return nil
}

var errNotConfirmed = errors.New("nothing was decided, and the request is still open")

// confirm shows a request, and has the person at the keyboard agree to it. With no keyboard it only says what is approved.
func confirm(ctx context.Context, keys io.Reader, out *console, request *approval.Request, answer *approval.Answer) error {
	if keys == nil {
		out.progress("%s", printable(request.Notice.Headline()))
		return nil
	}
	out.progress("%s", printable(request.Notice.Text("")))
	byName := request.Gate == run.Teardown && answer.Confirm == ""
	if yes, _ := agrees(ctx, keys, out, request, byName); !yes {
		return errNotConfirmed
	}
	if byName {
		answer.Confirm = request.App
	}
	return nil
}

// agrees asks for a yes, or for the app's name. A slip, such as an Enter typed ahead, is neither a yes nor a no.
func agrees(ctx context.Context, keys io.Reader, out *console, request *approval.Request, byName bool) (yes, no bool) {
	if byName {
		fmt.Fprintf(out.Stderr, "This cannot be undone. To approve, type the app's name (%s): ", request.App)
	} else {
		fmt.Fprintf(out.Stderr, "%s? [y/N] ", printable(request.Notice.Headline()))
	}
	// Neither Ctrl-C nor the end of the input is an answer.
	line, _ := resume.Await(ctx, func() (string, error) { return bufio.NewReader(keys).ReadString('\n') })
	line = strings.ToLower(strings.TrimSpace(line))
	return byName && line == request.App || !byName && (line == "y" || line == "yes"), line == "n" || line == "no"
}

// printable keeps names from an app from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
}
