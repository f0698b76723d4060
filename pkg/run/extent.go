package run

import (
	"fmt"
	"strings"
)

// Extent says how much of an app a run hands off. One-off tasks' stacks are no part of the app, and are in neither list.
type Extent struct {
	// Moving and Staying hold stacks' paths.
	Moving  []string `json:"moving"`
	Staying []string `json:"staying"`
	// Unread names the environments whose accounts could not be read. They stay, with however many stacks they have.
	Unread []string `json:"unread,omitempty"`
}

// StoredExtent is the document at ExtentFile.
type StoredExtent struct {
	Format
	*Extent
}

// Partial reports whether anything stays on Copilot. An extent that is not known is not partial.
func (e *Extent) Partial() bool { return e != nil && len(e.Staying)+len(e.Unread) > 0 }

// Share counts what moves, as in "2 of 5 stacks".
func (e *Extent) Share() string {
	share := fmt.Sprintf("%d of %s", len(e.Moving), Count(len(e.Moving)+len(e.Staying), "stack"))
	if len(e.Unread) > 0 {
		share += " that could be read"
	}
	return share
}

// Lead starts a headline with the share, unless the whole app moves.
func (e *Extent) Lead(headline string) string {
	if !e.Partial() {
		return headline
	}
	return e.Share() + " - " + headline
}

// Side is what moves or what stays, in words that are true before, during and after a run.
type Side struct{ Label, Names string }

// Sides names what moves and what stays, unless the whole app moves.
func (e *Extent) Sides() []Side {
	if !e.Partial() {
		return nil
	}
	var staying []string
	for _, name := range e.Unread {
		staying = append(staying, "environment "+name+" (not read)")
	}
	return []Side{{"In this hand-off", Names(e.Moving)}, {"Staying on Copilot", Names(append(staying, e.Staying...))}}
}

// Names lists stacks on one line, as far as a phone has room for.
func Names(names []string) string {
	const shown = 20
	switch {
	case len(names) == 0:
		return "nothing"
	case len(names) > shown+1:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// Count writes a number with its noun, which must have a regular plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
