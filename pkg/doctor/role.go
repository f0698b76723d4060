package doctor

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"ecsodus/pkg/run"
)

// Role is what IAM says of a role. It has no ARN if there is none.
type Role struct {
	ARN, Path, Trust string
	Tags             map[string]string
}

// ReadRole reads a role of cfg's account. For one that is missing, AWS's error has the code NoSuchEntity.
func ReadRole(ctx context.Context, cfg aws.Config, name run.Role) (Role, error) {
	out, err := iam.NewFromConfig(cfg).GetRole(ctx, &iam.GetRoleInput{RoleName: new(string(name))})
	if err != nil {
		return Role{}, err
	}
	role := Role{ARN: aws.ToString(out.Role.Arn), Path: aws.ToString(out.Role.Path), Tags: map[string]string{}}
	for _, tag := range out.Role.Tags {
		role.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	if role.Trust, err = url.PathUnescape(aws.ToString(out.Role.AssumeRolePolicyDocument)); err != nil {
		return Role{}, fmt.Errorf("the trust policy of %s: %w", name, err)
	}
	return role, nil
}

// Limits is how far an account's roles were installed to go. Those of release 8047b86 have none.
type Limits struct {
	ReadOnly bool
	// Apps is empty if they may change any.
	Apps []string
}

// ReadLimits reads them from the tags of the read role in cfg's account.
func ReadLimits(ctx context.Context, cfg aws.Config) (Limits, error) {
	role, err := ReadRole(ctx, cfg, run.RoleRead)
	if err != nil {
		return Limits{}, fmt.Errorf("reading the role %s: %w", run.RoleRead, err)
	}
	return Limits{ReadOnly: role.Tags[run.TagReadOnly] == "true", Apps: strings.Fields(role.Tags[run.TagApps])}, nil
}

// Names reports whether the roles are for this app.
func (l Limits) Names(app string) bool { return len(l.Apps) == 0 || slices.Contains(l.Apps, app) }

// Refusal says why the roles in an account cannot serve a run, and what to do. It is empty if they can.
func (l Limits) Refusal(account string, in run.Options) string {
	switch {
	case !l.Names(in.App):
		return fmt.Sprintf("The roles in account %s are limited to %s.\n  Have them deployed again with APPS=%s,%s (the parameter Apps).",
			account, strings.Join(l.Apps, ", "), strings.Join(l.Apps, ","), in.App)
	case l.ReadOnly && in.StopAfter != run.StopAfterAssess:
		return fmt.Sprintf("The roles in account %s are read-only, which is enough for --stop-after assess.\n"+
			"  To go further, have them deployed again with READ_ONLY=0 (the parameter ReadOnly).", account)
	}
	return ""
}
