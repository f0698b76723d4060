package copilot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// NotFoundError is the caller's mistake: an unknown app, a wrong account, a misspelt name or an app past a limit.
// Trying again cannot help. It is returned as a pointer.
type NotFoundError struct{ error }

func notFound(format string, args ...any) error { return &NotFoundError{fmt.Errorf(format, args...)} }

// alternatives says what there is instead of name, the nearest match first.
func alternatives(name string, names []string) string {
	if len(names) == 0 {
		return "There are none"
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	distance := func(other string) int {
		return levenshtein.Distance(strings.ToLower(name), strings.ToLower(other), nil)
	}
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	found := "Found: " + strings.Join(names, ", ")
	if distance(nearest) > max(2, len(nearest)/2) {
		return found
	}
	return fmt.Sprintf("Did you mean %q? %s", nearest, found)
}
