// Package survey finds every Copilot app that some credentials can see, and says of each what can move and where its migration stands.
//
// It only reads, behind the read-only guard, with the caller's own credentials. What it cannot read becomes a row.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/copilot"
	"ecsodus/pkg/report"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/run"
)

const (
	// appsAtOnce bounds the memory, since an inventory is dropped once it has its row. More would only queue at CloudFormation.
	appsAtOnce = 4
	// looksAtOnce is for calls that each go to another account or region.
	looksAtOnce = 32
	// regionPatience keeps a region that does not answer from holding up the rest.
	regionPatience = time.Minute
)

// Query says where to look.
type Query struct {
	// Profiles is empty for the environment's credentials, and Regions for all that are enabled.
	Profiles, Regions []string
	// Progress is told of each thing that is done, by one caller at a time.
	Progress func(format string, args ...any)
}

// survey is a Query at work.
type survey struct {
	Query
	accounts map[string]*account
	// turns is the most profiles that one account has.
	turns int

	mu    sync.Mutex
	fleet report.Fleet
	apps  []app
}

// app is one to read. Its region is empty if only ecsodus has a record of it.
type app struct {
	*account
	name, region string
}

// Take makes the survey. It fails only with a NoSuchRegion, or if the context ends.
func Take(ctx context.Context, q Query) (report.Fleet, error) {
	s := &survey{Query: q, accounts: map[string]*account{}}
	s.fleet = report.Fleet{Format: run.Current(), TakenAt: time.Now().UTC().Truncate(time.Second), Read: []string{}, Rows: []report.FleetRow{}}
	// The assessment of a large app takes a while, and does not look at the context.
	return resume.Await(ctx, func() (report.Fleet, error) {
		err := s.take(ctx)
		return s.fleet, cmp.Or(ctx.Err(), err)
	})
}

func (s *survey) take(ctx context.Context) error {
	if err := s.findAccounts(ctx); err != nil {
		return err
	}
	accounts := slices.Collect(maps.Values(s.accounts))
	var sites []app
	for _, a := range accounts {
		for _, region := range s.regionsOf(a) {
			sites = append(sites, app{account: a, region: region})
		}
	}
	s.Progress("Looking for apps in %s of %s.", run.Count(len(sites), "region"), run.Count(len(accounts), "account"))
	each(ctx, looksAtOnce, sites, func(site app) { s.listApps(ctx, site.account, site.region) })
	each(ctx, looksAtOnce, accounts, func(a *account) { a.site, a.unknown = a.look(ctx) })
	each(ctx, looksAtOnce, accounts, func(a *account) { s.listRecords(ctx, a) })

	// By name first, so that those which are read together tend not to share an account's rate limits.
	slices.SortFunc(s.apps, func(a, b app) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.id, b.id)) })
	s.Progress("Reading %s.", run.Count(len(s.apps), "app"))
	finished := 0
	each(ctx, appsAtOnce, s.apps, func(a app) {
		row, wanted := s.read(ctx, a)
		s.mu.Lock()
		defer s.mu.Unlock()
		outcome := "left out, as it is elsewhere or gone"
		if finished++; wanted {
			s.fleet.Rows, outcome = append(s.fleet.Rows, row), string(row.Verdict)
		}
		if ctx.Err() == nil {
			s.Progress("[%d/%d] %s in account %s: %s", finished, len(s.apps), a.name, a.id, outcome)
		}
	})
	slices.Sort(s.fleet.Read)
	// Within an account, and among the accounts, what could not be read comes last.
	const last = "~"
	slices.SortStableFunc(s.fleet.Rows, func(a, b report.FleetRow) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Account, last+a.Profile), cmp.Or(b.Account, last+b.Profile)), cmp.Compare(cmp.Or(a.App, last), cmp.Or(b.App, last)), cmp.Compare(a.Region, b.Region))
	})
	return nil
}

func each[T any](ctx context.Context, atOnce int, items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, item := range items {
		if ctx.Err() == nil {
			group.Go(func() error { do(item); return nil })
		}
	}
	_ = group.Wait() // None gives an error.
}

// gap adds the row of something that could not be read.
func (s *survey) gap(row report.FleetRow, verdict report.Outlook, format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	row.Verdict, row.Notes = verdict, []string{fmt.Sprintf(format, args...)}
	s.fleet.Rows = append(s.fleet.Rows, row)
}

func (s *survey) listApps(ctx context.Context, a *account, region string) {
	var names []string
	in, err := a.try(func(in login) (err error) {
		if enabled, listed := a.regions[region]; listed && !enabled {
			return errDisabled
		}
		ctx, cancel := context.WithTimeout(ctx, regionPatience)
		defer cancel()
		names, err = copilot.Apps(ctx, cloud.ReadOnly(cloud.In(in.cfg, region)))
		return err
	})
	switch row := (report.FleetRow{Profile: in.profile, Account: a.id, Region: region}); {
	// A region that is not enabled does not know the keys with which another has just been asked.
	case err == errDisabled || cloud.Answered(err, "UnrecognizedClientException") && !a.regions[region]:
		s.gap(row, report.Disabled, "The account has not enabled this, so no app runs there. Leave it out of --region.")
	case denied(err):
		// Without AWS's words, which differ for each region.
		s.gap(row, report.Denied, "%s denies ssm:GetParametersByPath on %s. If apps may be there, use credentials that it allows. Otherwise name the regions that you use with --region.",
			denier(err), cloud.RecordsPath)
	case err != nil:
		s.gap(row, report.Unread, "Its apps could not be listed: %s Try again.", explain(err))
	default:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fleet.Read, a.open = append(s.fleet.Read, a.id+"/"+region), append(a.open, region)
		for _, name := range names {
			s.apps = append(s.apps, app{a, name, region})
		}
	}
}
