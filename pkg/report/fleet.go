package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ecsodus/pkg/run"
)

// Fleet is what `ecsodus survey` found.
type Fleet struct {
	run.Format
	TakenAt time.Time `json:"takenAt"`
	// Read lists where Copilot's apps could be listed, as ACCOUNT/REGION.
	Read []string   `json:"read"`
	Rows []FleetRow `json:"rows"`
}

// FleetRow is an app or, if it names none, a profile, account or region that could not be read.
type FleetRow struct {
	Profile string `json:"profile,omitempty"`
	Account string `json:"account,omitempty"`
	Region  string `json:"region,omitempty"`
	App     string `json:"app,omitempty"`

	Environments []string `json:"environments,omitempty"`
	Workloads    []string `json:"workloads,omitempty"`
	// Stacks counts those that exist, and Moving those of them that can move. Neither is known of an unread app.
	Stacks  *int    `json:"stacks,omitempty"`
	Moving  *int    `json:"moving,omitempty"`
	Verdict Outlook `json:"verdict"`
	// Unsettled counts the resources that only a run's provider can write. Moving takes it that it will.
	Unsettled int `json:"unsettled,omitempty"`
	// Blockers holds the first few of BlockerCount.
	Blockers     []string `json:"blockers,omitempty"`
	BlockerCount int      `json:"blockerCount,omitempty"`

	Migration Migration `json:"migration,omitempty"`
	// Run holds the app's lock, or else left its migration where it stands.
	Run string `json:"run,omitempty"`
	// Notes say what could not be read and what to do, or more of the migration.
	Notes []string `json:"notes,omitempty"`
	Next  string   `json:"next,omitempty"`
}

// Outlook is a verdict in a word.
type Outlook string

// The outlooks, which scripts rely on.
const (
	Whole Outlook = "whole"
	// Unsettled is Whole if the provider can write what has no mapping.
	Unsettled Outlook = "unsettled"
	Partial   Outlook = "partial"
	Blocked   Outlook = "blocked"
	Moved     Outlook = "moved"
	Unread    Outlook = "unread"
	Denied    Outlook = "denied"
	Disabled  Outlook = "disabled"
)

// Migration is where an app's migration stands.
type Migration string

// The states of a migration, which scripts rely on.
const (
	NotStarted  Migration = "not-started"
	Running     Migration = "running"
	Awaiting    Migration = "awaiting-approval"
	Interrupted Migration = "interrupted"
	Paused      Migration = "paused"
	PartlyMoved Migration = "partly-moved"
	Finished    Migration = "finished"
	Unknown     Migration = "unknown"
)

const blockersShown = 3

// Outline puts the assessment's verdict into an app's row, which then holds nothing of the inventory but names.
func (a Assessment) Outline(row *FleetRow) {
	for _, env := range a.Inventory.Environments {
		row.Environments = append(row.Environments, env.Name)
	}
	for _, workload := range a.Inventory.Workloads {
		row.Workloads = append(row.Workloads, workload.Name)
	}
	extent, blockers := a.Extent(), a.listBlockers()
	row.Stacks, row.Moving, row.Unsettled = new(len(extent.Moving)+len(extent.Staying)), new(len(extent.Moving)), a.untried()
	switch {
	case *row.Stacks == 0 && len(a.Plan.Teardown) == 0 && len(blockers) == 0:
		row.Verdict = Moved
	case len(a.Plan.Teardown) == 0:
		row.Verdict = Blocked
	case extent.Partial() || a.Plan.StackSet != nil && !a.Plan.StackSet.HandedOff:
		row.Verdict = Partial
	case row.Unsettled > 0:
		row.Verdict = Unsettled
	default:
		row.Verdict = Whole
	}
	// A stack can stay with nothing to remedy, and the row must still say why.
	if len(blockers) == 0 && (row.Verdict == Blocked || row.Verdict == Partial) {
		for _, stack := range a.kept() {
			if stack.KeptBy == "" {
				blockers = append(blockers, say("`%s`: %s", stack.Path, stack.Reason))
			}
		}
	}
	row.BlockerCount = len(blockers)
	for _, blocker := range blockers[:min(len(blockers), blockersShown)] {
		row.Blockers = append(row.Blockers, blocker.Bare())
	}
}

// Summary counts the apps and the gaps.
func (f Fleet) Summary() string {
	verdicts, apps, gaps := map[Outlook]int{}, 0, 0
	for _, row := range f.Rows {
		if row.App != "" {
			apps++
			verdicts[row.Verdict]++
		} else if row.Verdict != Disabled {
			gaps++
		}
	}
	if len(f.Read)+apps == 0 {
		return "Nothing could be read, so there may be apps that are not listed."
	}
	summary, separator := "Found "+run.Count(apps, "app"), ":"
	for _, verdict := range []Outlook{Whole, Unsettled, Partial, Blocked, Moved, Unread} {
		if verdicts[verdict] > 0 {
			summary, separator = fmt.Sprintf("%s%s %d %s", summary, separator, verdicts[verdict], verdict), ","
		}
	}
	if gaps > 0 {
		return fmt.Sprintf("%s. There may be more, as %s could not be read.", summary, run.Count(gaps, "place"))
	}
	return summary + "."
}

// Details returns the sentences that stand beside a row's cells.
func (r FleetRow) Details() []string {
	details := slices.Clone(r.Blockers)
	if more := r.BlockerCount - len(r.Blockers); more > 0 {
		details = append(details, fmt.Sprintf("The app's report has %s.", run.Count(more, "more blocker")))
	}
	if r.Verdict == Partial {
		details = slices.Insert(details, 0, fmt.Sprintf("%d of %s can move.", *r.Moving, run.Count(*r.Stacks, "stack")))
	}
	if r.Unsettled > 0 {
		details = append(details, fmt.Sprintf("The provider has yet to write %s, which a run tries. What it cannot write will block.", run.Count(r.Unsettled, "resource")))
	}
	return append(details, r.Notes...)
}

// Standing is the migration's state in plain words.
func (r FleetRow) Standing() string { return strings.ReplaceAll(string(r.Migration), "-", " ") }

// FleetAccount holds the rows of one account, or the one of a profile that leads to none.
type FleetAccount struct {
	Title string
	Rows  []FleetRow
}

// Accounts groups the rows, which are in order.
func (f Fleet) Accounts() (accounts []FleetAccount) {
	for _, row := range f.Rows {
		title := "Account " + row.Account
		if row.Account == "" {
			title = "Profile " + cmp.Or(row.Profile, "in use")
		}
		if len(accounts) == 0 || accounts[len(accounts)-1].Title != title {
			accounts = append(accounts, FleetAccount{Title: title})
		}
		last := &accounts[len(accounts)-1]
		last.Rows = append(last.Rows, row)
	}
	return accounts
}

// Merged returns the rows with one for all regions that have the same fault, since an organization may deny most of them.
func (a FleetAccount) Merged() (rows []FleetRow) {
	for _, row := range a.Rows {
		same := slices.IndexFunc(rows, func(r FleetRow) bool { return r.App == "" && r.Region != "" && slices.Equal(r.Notes, row.Notes) })
		if row.App == "" && row.Region != "" && same >= 0 {
			rows[same].Region += ", " + row.Region
		} else {
			rows = append(rows, row)
		}
	}
	return rows
}
