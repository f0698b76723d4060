package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/copilot"
	"ecsodus/pkg/run"
)

func readerOf(cfg aws.Config, workflow deployment, q Question) aws.Config {
	return cloud.ReadOnly(cloud.In(cloud.Assume(cfg, workflow.role(run.RoleRead, q.Account), Function, ""), q.Region))
}

// examineRoles checks the roles of an account. It returns their limits, unless that cannot be read at all.
func examineRoles(ctx context.Context, reader aws.Config, workflow deployment, q Question) (Finding, *Limits) {
	deploy := fmt.Sprintf("With credentials for account %s, in the region of its stack ecsodus-roles if it has one, run: %s",
		q.Account, run.DeployRoles(workflow.AccountID, workflow.RolePath))
	var faults []string
	limits, err := ReadLimits(ctx, reader)
	if err == nil {
		faults, err = faultyRoles(ctx, reader, workflow, limits.ReadOnly)
	}
	switch {
	case cloud.MayNotAssume(err):
		return failed(CheckRoles, fmt.Sprintf("the workflow may not assume %s in account %s", run.RoleRead, q.Account),
			deploy+"\nRoles under another path than "+workflow.RolePath+" must be deleted first."), nil
	case err != nil:
		return unanswered(CheckRoles, err), &limits
	case len(faults) > 0:
		return failed(CheckRoles, fmt.Sprintf("in account %s, %s", q.Account, strings.Join(faults, "; ")),
			"Undo any change made by hand, or delete the stack ecsodus-roles there.\n"+deploy), &limits
	}
	found := passed(CheckRoles, "all five are in account %s, and trust this workflow", q.Account)
	if limits.ReadOnly {
		found = passed(CheckRoles, "account %s has %s alone, so this workflow can only assess there", q.Account, run.RoleRead)
	}
	if len(limits.Apps) > 0 {
		found.Detail += "; limited to " + strings.Join(limits.Apps, ", ")
	}
	return found, &limits
}

func examineAccount(ctx context.Context, cfg aws.Config, workflow deployment, q Question) ([]Finding, []string) {
	reader := readerOf(cfg, workflow, q)
	roles, limits := examineRoles(ctx, reader, workflow, q)
	if limits == nil {
		roles.Fix = "If the app is in another account, name that with --account.\nOtherwise, w" + strings.TrimPrefix(roles.Fix, "W")
		return []Finding{roles}, nil
	}

	apps, err := copilot.Apps(ctx, reader)
	where := fmt.Sprintf("in account %s, region %s", q.Account, q.Region)
	switch {
	case err != nil:
		return []Finding{roles, unanswered(CheckApps, err)}, nil
	case len(apps) == 0:
		return []Finding{roles, failed(CheckApps, "there is no Copilot app "+where,
			`Give --account and --region of where "copilot app init" ran.`)}, nil
	}
	var named, others []string
	for _, app := range apps {
		if limits.Names(app) && (Limits{Apps: workflow.Apps}).Names(app) {
			named = append(named, app)
		} else {
			others = append(others, app)
		}
	}
	if len(named) == 0 {
		return []Finding{roles, failed(CheckApps, fmt.Sprintf("the workflow or the roles are limited to other apps than %s, %s", strings.Join(others, ", "), where),
			"Deploy them again with the app among APPS (the parameter Apps).")}, nil
	}
	if len(others) > 0 {
		where += "; APPS leaves out " + strings.Join(others, ", ")
	}
	return []Finding{roles, passed(CheckApps, "%s, %s", strings.Join(named, ", "), where)}, named
}

// faultyRoles reads the roles that this function may not assume. It cannot evaluate a trust policy, so
// it looks there for the principal that each needs most.
func faultyRoles(ctx context.Context, reader aws.Config, workflow deployment, readOnly bool) (faults []string, err error) {
	step := func(name string) string {
		return workflow.role(run.Role("ecsodus-step-"+name), workflow.AccountID)
	}
	for _, role := range []struct {
		name   run.Role
		trusts string
	}{
		{run.RoleRead, step("inventory")},
		{run.RolePatch, step("retain")},
		{run.RoleTeardown, step("teardown")},
		{run.RoleNoDelete, "cloudformation.amazonaws.com"},
		{run.RoleBackup, "backup.amazonaws.com"},
	} {
		if readOnly && role.name != run.RoleRead {
			continue
		}
		switch found, err := ReadRole(ctx, reader, role.name); {
		case cloud.ErrorCode(err) == "NoSuchEntity":
			faults = append(faults, fmt.Sprintf("%s is missing", role.name))
		case err != nil:
			return nil, err
		case !strings.Contains(found.Trust, `"`+role.trusts+`"`):
			faults = append(faults, fmt.Sprintf("%s does not trust %s", role.name, role.trusts))
		}
	}
	return faults, nil
}

// examineEnvironments checks the roles of each other account in which one of the apps has an environment,
// and the stacks in each place that can be read.
func examineEnvironments(ctx context.Context, cfg aws.Config, workflow deployment, home Question, apps []string) (findings []Finding) {
	if len(apps) == 0 {
		return nil
	}
	places, limits, reader := []Question{home}, map[string]*Limits{home.Account: {}}, readerOf(cfg, workflow, home)
	for _, app := range apps {
		environments, err := copilot.Environments(ctx, reader, app)
		if err != nil {
			findings = append(findings, unanswered(checkEnvironment, err))
		}
		for _, env := range environments {
			there := Question{Account: env.Account, Region: env.Region}
			if _, examined := limits[env.Account]; !examined {
				var finding Finding
				finding, limits[env.Account] = examineRoles(ctx, readerOf(cfg, workflow, there), workflow, there)
				finding.Check, finding.Detail = checkEnvironment, fmt.Sprintf("roles for %s of %s: %s", env.Name, app, finding.Detail)
				findings = append(findings, finding)
			}
			if theirs := limits[env.Account]; theirs != nil && !theirs.Names(app) {
				findings = append(findings, failed(checkEnvironment, fmt.Sprintf("%s of %s is in account %s, whose roles are limited to other apps", env.Name, app, env.Account),
					"Deploy them again with "+app+" among APPS (the parameter Apps)."))
			} else if theirs != nil && !slices.Contains(places, there) {
				places = append(places, there)
			}
		}
	}
	for _, at := range places {
		findings = append(findings, examineStacks(ctx, readerOf(cfg, workflow, at), at, apps)...)
	}
	return findings
}
