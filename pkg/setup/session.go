package setup

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/doctor"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/run"
)

// session is the user's own credentials for one account.
type session struct {
	cfg    aws.Config
	caller arn.ARN
	// principal is the caller as a trust policy sees it.
	principal string
	wish      Wish
}

func open(ctx context.Context, cfg aws.Config) (*session, error) {
	caller, err := cloud.Caller(ctx, cfg)
	return &session{cfg: cfg, caller: caller}, err
}

func (s *session) findPrincipal(ctx context.Context) error {
	switch parts := strings.Split(s.caller.Resource, "/"); parts[0] {
	case "user":
		s.principal = s.caller.String()
	case "assumed-role":
		// A session's ARN lacks its role's path, which the roles of IAM Identity Center have.
		role, err := s.role(ctx, run.Role(parts[1]))
		if role.ARN == "" {
			return cmp.Or(err, fmt.Errorf("the role of %s is gone.\n  Sign in again", s.caller))
		}
		s.principal = role.ARN
	default:
		return fmt.Errorf("a migration runs under narrow roles, and AWS lets neither a root user nor a federated user assume one: these credentials are those of %s.\n"+
			"  Sign in as an IAM user, with a role, or through IAM Identity Center", s.caller)
	}
	return nil
}

// role gives no error if there is none.
func (s *session) role(ctx context.Context, name run.Role) (doctor.Role, error) {
	role, err := doctor.ReadRole(ctx, s.cfg, name)
	if cloud.Unless(err, "NoSuchEntity") != nil {
		return role, fmt.Errorf("reading the role %s in account %s: %w", name, s.caller.AccountID, err)
	}
	return role, nil
}

// PathIn returns the path of the roles in cfg's account, which is empty if it has none.
func PathIn(ctx context.Context, cfg aws.Config) (string, error) {
	s, err := open(ctx, cfg)
	if err != nil {
		return "", err
	}
	reader, err := s.role(ctx, run.RoleRead)
	return reader.Path, advise(err, toRead)
}

// awaitTrust waits until the caller can assume the roles, since a change to IAM takes some seconds to spread.
func (s *session) awaitTrust(ctx context.Context, patience time.Duration) error {
	reader, err := s.role(ctx, run.RoleRead)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(patience)
	for _, role := range []run.Role{run.RoleRead, run.RolePatch, run.RoleTeardown} {
		credentials := cloud.Assume(s.cfg, role.ARNUnder(reader.Path, s.caller.Partition, s.caller.AccountID), "ecsodus-setup", "").Credentials
		_, err := credentials.Retrieve(ctx)
		for cloud.MayNotAssume(err) && time.Now().Before(deadline) && resume.Wait(ctx, time.Second) == nil {
			_, err = credentials.Retrieve(ctx)
		}
		if cloud.MayNotAssume(err) && ctx.Err() == nil {
			return fmt.Errorf("%w\n  Allow %s the action sts:AssumeRole on the roles ecsodus-*. If it has that, and the role was changed or deleted by hand, "+
				"undo that or delete the stack %s. Then run the same command", err, s.principal, RolesStack)
		}
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return nil
}
