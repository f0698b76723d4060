package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"
)

// longestList bounds each list of the runbook, so that it stays short for any app. The report has them whole.
const longestList = 15

//go:embed runbook.md
var runbookText string

var runbook = template.Must(template.New("runbook.md").Funcs(template.FuncMap{
	"text":  func(text string) string { return plain(text).markdown() },
	"code":  func(parts ...any) string { return code(fmt.Sprint(parts...)).markdown() },
	"codes": func(names []string) string { return some(names, longestList).markdown() },
}).Parse(runbookText))

// shortList is the beginning of a list, and how many items follow.
type shortList[T any] struct {
	Shown []T
	More  int
}

func shorten[T any](all []T) shortList[T] {
	n := min(len(all), longestList)
	return shortList[T]{all[:n], len(all) - n}
}

// runbookRoot is a root that takes over stacks which still exist.
type runbookRoot struct {
	Name, Account, Region string
	Stacks                []string
}

// Runbook returns RUNBOOK.md.
func (a Assessment) Runbook() ([]byte, error) {
	var kept, pipelines []string
	for _, stack := range a.kept() {
		kept = append(kept, stack.Path)
	}
	for _, pause := range a.Plan.Pauses {
		pipelines = append(pipelines, pause.Pipeline)
	}
	command := a.command()
	var out bytes.Buffer
	err := runbook.Execute(&out, map[string]any{
		"App":           a.Inventory.App,
		"Account":       a.Inventory.Account,
		"OtherAccounts": a.Inventory.OtherAccounts(),
		"Verdict":       a.Verdict(),
		"Command":       command,
		"StopsEarly":    len(command.Whole()) < len(command),
		"Roots":         shorten(a.roots()),
		"Waves":         shorten(a.Plan.Teardown),
		"Pipelines":     pipelines,
		"Kept":          kept,
	})
	if err != nil {
		return nil, fmt.Errorf("writing RUNBOOK.md: %w", err)
	}
	return append(bytes.TrimSpace(out.Bytes()), '\n'), nil
}

func (a Assessment) roots() (roots []runbookRoot) {
	for _, decision := range a.Plan.Stacks {
		if !decision.HandedOff || decision.Root == "" {
			continue
		}
		i := slices.IndexFunc(roots, func(root runbookRoot) bool { return root.Name == decision.Root })
		if i < 0 {
			stack := a.Inventory.Stack(decision.Path)
			i, roots = len(roots), append(roots, runbookRoot{Name: decision.Root, Account: stack.Account, Region: stack.Region})
		}
		roots[i].Stacks = append(roots[i].Stacks, decision.Path)
	}
	slices.SortFunc(roots, func(a, b runbookRoot) int { return strings.Compare(a.Name, b.Name) })
	return roots
}
