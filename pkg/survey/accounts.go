package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/report"
	"ecsodus/pkg/run"
	"ecsodus/pkg/setup"
)

// login is a profile's credentials. The profile is empty for the environment's.
type login struct {
	profile, account string
	cfg              aws.Config
	// regions says of each of AWS's whether it is enabled, unless unlisted says why that is not known.
	regions  map[string]bool
	unlisted error
}

// account is what all of its profiles can see between them.
type account struct {
	id      string
	logins  []login
	regions map[string]bool
	// open lists the regions that have answered.
	open []string
	// site says where its locks and records are, unless unknown says why not.
	site    *setup.Site
	unknown error
	// paced gives a context the account's own allowance of calls to Route 53.
	paced func(context.Context) context.Context
}

// try returns the first login with which a read works, or else the first and its error.
func (a *account) try(read func(login) error) (login, error) {
	err := read(a.logins[0])
	for _, in := range a.logins[1:] {
		if err != nil && read(in) == nil {
			return in, nil
		}
	}
	return a.logins[0], err
}

// NoSuchRegion is the name of a region that AWS does not have.
type NoSuchRegion string

func (n NoSuchRegion) Error() string {
	return fmt.Sprintf("%q is not a region.\n  Give one like us-east-1, or leave --region out to ask all that are enabled", string(n))
}

var (
	regionShape = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)?-(central|east|west|(north|south)(east|west)?)-[0-9]+$`)
	errDisabled = errors.New("the region is not enabled")
)

// KnownRegions lists the regions that the SDK has heard of.
func KnownRegions() (names []string) {
	for _, region := range types.VPCRegion("").Values() {
		names = append(names, string(region))
	}
	return names
}

func (s *survey) findAccounts(ctx context.Context) error {
	var known, unheard []string
	for _, typed := range s.Regions {
		switch region := strings.ToLower(strings.TrimSpace(typed)); {
		case slices.Contains(KnownRegions(), region):
			known = append(known, region)
		case regionShape.MatchString(region): // It may be newer than this release.
			unheard = append(unheard, region)
		default:
			return NoSuchRegion(typed)
		}
	}
	s.Regions = slices.Compact(slices.Sorted(slices.Values(append(unheard, known...))))

	var logins []*login
	for i, profile := range s.Profiles {
		if slices.Index(s.Profiles, profile) == i {
			logins = append(logins, &login{profile: profile})
		}
	}
	if len(logins) == 0 {
		logins = []*login{{}}
	}
	s.Progress("Signing in with %s.", run.Count(len(logins), "profile"))
	each(ctx, looksAtOnce, logins, func(in *login) {
		if err := in.signIn(ctx, known); err != nil {
			s.gap(report.FleetRow{Profile: in.profile}, report.Unread,
				"It could not sign in: %s Check its name with `aws configure list-profiles`, and renew its credentials, as with `aws sso login`.", explain(err))
		}
	})
	for _, in := range logins {
		if in.account == "" {
			continue
		}
		if s.accounts[in.account] == nil {
			s.accounts[in.account] = &account{id: in.account, regions: map[string]bool{}, paced: cloud.OwnRoute53Rate()}
		}
		a := s.accounts[in.account]
		a.logins, s.turns = append(a.logins, *in), max(s.turns, len(a.logins)+1)
		maps.Copy(a.regions, in.regions)
		unheard = slices.DeleteFunc(unheard, func(region string) bool { _, listed := in.regions[region]; return listed })
	}
	if len(unheard) > 0 && len(s.accounts) > 0 {
		return NoSuchRegion(unheard[0])
	}
	return nil
}

// signIn finds the account and its regions. It asks in the configured region if there is one, and goes on to those that were
// named, since any one may be denied or disabled.
func (in *login) signIn(ctx context.Context, named []string) (failure error) {
	for _, region := range slices.Concat([]string{""}, named, []string{"us-east-1"}) {
		cfg, err := load(ctx, in.profile, region)
		if errors.Is(err, cloud.ErrNoRegion) {
			continue
		} else if err != nil {
			return err
		}
		caller, err := cloud.Caller(ctx, cloud.ReadOnly(cfg))
		if err == nil {
			in.cfg, in.account = cfg, caller.AccountID
			in.regions, in.unlisted = listRegions(ctx, cfg)
			return nil
		}
		failure = cmp.Or(failure, err)
		if !denied(err) && !cloud.Answered(err, "InvalidClientTokenId", "RegionDisabledException") {
			break
		}
	}
	return failure
}

func load(ctx context.Context, profile, region string) (aws.Config, error) {
	if profile == "" {
		return cloud.Load(ctx, region)
	}
	cfg, err := cloud.LoadProfile(ctx, profile, region)
	if err == nil && cfg.Region == "" {
		err = cloud.ErrNoRegion
	}
	return cfg, err
}

func listRegions(ctx context.Context, cfg aws.Config) (map[string]bool, error) {
	out, err := ec2.NewFromConfig(guarded(cfg)).DescribeRegions(ctx, &ec2.DescribeRegionsInput{AllRegions: new(true)})
	if err != nil {
		return nil, err
	}
	if len(out.Regions) == 0 {
		return nil, errors.New("AWS named none")
	}
	regions := map[string]bool{}
	for _, region := range out.Regions {
		regions[aws.ToString(region.RegionName)] = aws.ToString(region.OptInStatus) != "not-opted-in"
	}
	return regions, nil
}

func (s *survey) regionsOf(a *account) []string {
	if len(s.Regions) > 0 {
		return s.Regions
	}
	if first := a.logins[0]; len(a.regions) == 0 {
		s.gap(report.FleetRow{Profile: first.profile, Account: a.id}, verdictOn(first.unlisted),
			"Its regions could not be listed, so only %s was asked: %s Name them with --region, or allow ec2:DescribeRegions.", first.cfg.Region, explain(first.unlisted))
		return []string{first.cfg.Region}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.regions)), func(region string) bool { return !a.regions[region] })
}
