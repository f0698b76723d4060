// Package setup defines the roles that a migration needs in an account, and creates them and a bucket for `ecsodus migrate`.
//
// It acts with the caller's own credentials. Only Create writes, and only to the stack ecsodus-roles and that bucket.
package setup

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
)

// Site is what an account has for migrating its apps.
type Site struct {
	Partition, Account string
	// Caller is the ARN of whoever is looking.
	Caller string
	// Records holds locks and records, and State holds Terraform's state. They are the workflow's buckets
	// if the account has one, so that local and hosted runs see each other. Otherwise both are Own.
	Records, State run.Location
	// Own is cloud.LocalBucket. Unless HasOwn, its region is where Create would put it.
	Own              run.Location
	HasOwn, Workflow bool
	// Elsewhere is the other account whose workflow the roles trust, if any. Locks and records are then out of reach.
	Elsewhere string
	// Wish is for Missing and Create.
	Wish Wish

	home *session
	// patience is how long IAM may take to honour a new trust.
	patience time.Duration
}

// Wish is what a command wants of the roles.
type Wish struct {
	App string
	// Boundary and Path are for roles that are created. Those that exist keep theirs.
	Boundary, Path string
}

var trustedWorkflow = regexp.MustCompile(`:iam::([0-9]{12}):role/(?:[^"]*/)?` + stepRolePrefix)

// Look finds out what cfg's account has, in whichever region. It only reads.
func Look(ctx context.Context, cfg aws.Config) (_ *Site, err error) {
	defer func() { err = advise(err, toRead) }()
	home, err := open(ctx, cfg)
	if err != nil {
		return nil, err
	}
	s := &Site{Partition: home.caller.Partition, Account: home.caller.AccountID, Caller: home.caller.String(), home: home, patience: time.Minute}
	s.Own = run.Location{Bucket: cloud.LocalBucket(s.Account), Region: cfg.Region}
	region, err := cloud.FindLocalBucket(ctx, cfg, s.Account)
	if err != nil {
		return nil, fmt.Errorf("looking for the bucket %s: %w", s.Own.Bucket, err)
	}
	if region != "" {
		s.HasOwn, s.Own.Region = true, region
	}
	s.Records, s.State = s.Own, s.Own

	reader, err := home.role(ctx, run.RoleRead)
	if err != nil {
		return nil, err
	}
	if found := trustedWorkflow.FindStringSubmatch(reader.Trust); found != nil && found[1] != s.Account {
		s.Elsewhere = found[1]
	}
	if err := s.findWorkflow(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Site) findWorkflow(ctx context.Context) error {
	const witness = stepRolePrefix + "begin"
	if role, err := s.home.role(ctx, witness); role.ARN == "" {
		return err
	}
	workflow, err := s.home.findStack(ctx, run.WorkflowStack, witness)
	if err != nil {
		return err
	}
	s.Workflow = true
	s.Records = run.Location{Bucket: workflow.Output(run.OutputArtefactBucket), Region: workflow.region}
	s.State = run.Location{Bucket: workflow.Output(run.OutputStateBucket), Region: workflow.region}
	if s.Records.Bucket == "" || s.State.Bucket == "" {
		return fmt.Errorf("the stack %s in %s is not a finished deployment of the workflow, whose locks this run must share.\n"+
			"  Let its deployment finish, or delete it", run.WorkflowStack, workflow.region)
	}
	return nil
}

// Missing says, in a sentence each, what Create would create or change. It only reads. The app's other
// accounts come with credentials of their own, and the roles in each are to trust the holder of those.
func (s *Site) Missing(ctx context.Context, others map[string]aws.Config) (sentences []string, err error) {
	defer func() { err = advise(err, toRead) }()
	sessions, err := s.sessions(ctx, others)
	if err != nil {
		return nil, err
	}
	bucket, _, err := s.bucketNeeds(ctx)
	if err != nil {
		return nil, err
	}
	sentences = append(sentences, bucket)
	for _, in := range sessions {
		roles, err := in.findRoles(ctx)
		if err != nil {
			return nil, err
		}
		if err := in.refuse(roles); err != nil {
			return nil, err
		}
		sentences = append(sentences, in.needs(roles))
	}
	return slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" }), nil
}

// Create does what Missing says, and returns once the roles can be assumed. It goes on from wherever an earlier call stopped.
func (s *Site) Create(ctx context.Context, others map[string]aws.Config) (err error) {
	defer func() { err = advise(err, toCreate) }()
	sessions, err := s.sessions(ctx, others)
	if err != nil {
		return err
	}
	if err := s.createBucket(ctx); err != nil {
		return err
	}
	for _, in := range sessions {
		if err := in.deployRoles(ctx); err != nil {
			return fmt.Errorf("setting up the stack %s in account %s: %w", RolesStack, in.caller.AccountID, err)
		}
		if err := in.awaitTrust(ctx, s.patience); err != nil {
			return err
		}
	}
	return nil
}

// sessions returns one for each account, the site's first, each with its principal.
func (s *Site) sessions(ctx context.Context, others map[string]aws.Config) ([]*session, error) {
	all := []*session{s.home}
	for _, id := range slices.Sorted(maps.Keys(others)) {
		other, err := open(ctx, others[id])
		if err != nil {
			return nil, fmt.Errorf("account %s: %w", id, err)
		}
		if other.caller.AccountID != id {
			return nil, fmt.Errorf("the credentials given for account %s are for account %s.\n  Name a profile of account %[1]s", id, other.caller.AccountID)
		}
		if id != s.Account {
			all = append(all, other)
		}
	}
	for _, in := range all {
		in.wish = s.Wish
		if err := in.findPrincipal(ctx); err != nil {
			return nil, err
		}
	}
	return all, nil
}

const (
	toRead = "Use credentials that may read the account, as the policy ReadOnlyAccess does. This takes iam:GetRole, cloudformation:DescribeStacks, " +
		"ec2:DescribeRegions, s3:ListAllMyBuckets, and s3:GetBucket* on ecsodus-migrations-*"
	toCreate = "Run the same command with credentials that may manage the stack " + RolesStack + ", IAM roles and policies named ecsodus-*, " +
		"and the bucket ecsodus-migrations-*, and that may assume those roles. An administrator's will do. " +
		"If the account demands a boundary or a path of new roles, add --permissions-boundary or --role-path"
)

// advise adds the next step to a denial.
func advise(err error, next string) error {
	if cloud.Answered(err, "AccessDenied", "UnauthorizedOperation") && !cloud.MayNotAssume(err) {
		return fmt.Errorf("%w\n  %s", err, next)
	}
	return err
}
