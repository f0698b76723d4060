package copilot

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
)

const (
	anyReference = "{{resolve:"
	// unknownPart can be in no parameter's name.
	unknownPart = "?"
)

var namesVersion = regexp.MustCompile(`:\d+$`)

// CheckReferences gives a Problem to each stack of an account whose patch could change a property. Any update
// of a stack may resolve a {{resolve:ssm:...}} that has no version again, and no change set shows that.
// So the parameter must not have been written since the stack last read it. The same goes for a secret that
// it passes to a nested stack. No value is read.
func CheckReferences(ctx context.Context, cfg aws.Config, inv *inventory.Inventory, account string) error {
	scopes := inv.Scopes()
	for _, stack := range inv.Stacks {
		refers := strings.Contains(stack.Template+fmt.Sprint(stack.Parameters), anyReference) || len(stack.LookedUp) > 0 || strings.Contains(stack.Template, hidden)
		if !refers || stack.Account != account || stack.Problem != "" || strings.HasPrefix(stack.Status, "DELETE_") ||
			!slices.ContainsFunc(inv.Family(stack), (*inventory.Stack).LacksRetain) {
			continue
		}
		template, scope, err := scopes.Of(stack)
		if err != nil {
			continue // A template that cannot be read keeps its stack already.
		}
		readers := latestReaders(stack, template, *scope)
		if stack.Kind == inventory.KindNested && inv.PatchedApart(stack) {
			// Its own change set shows these, but its parent's update looks them up once more.
			for parameter, name := range stack.LookedUp {
				readers[name] = append(readers[name], parameter)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(readers)) {
			if stack.Problem, err = referenceProblem(ctx, cloud.In(cfg, stack.Region), stack, name, readers[name]); err != nil {
				return fmt.Errorf("reading when %s's parameter %s was written: %w", stack.Path, name, err)
			}
			if stack.Problem != "" {
				break
			}
		}
		if stack.Problem == "" {
			if stack.Problem, err = passedSecretProblem(ctx, cloud.In(cfg, stack.Region), inv, stack, passedSecrets(stack, template, *scope)); err != nil {
				return fmt.Errorf("reading when the secrets that %s passes to its nested stacks were changed: %w", stack.Path, err)
			}
		}
	}
	return nil
}

// latestReaders returns the resources that take the latest version of a parameter, by its name. The name
// is "" where it cannot be worked out.
func latestReaders(stack *inventory.Stack, template *cfn.Template, scope cfn.Scope) map[string][]string {
	scope = spellingUnknowns(scope)
	readers := map[string][]string{}
	for _, r := range template.Resources {
		if stack.Resource(r.LogicalID) == nil {
			continue
		}
		for _, reference := range scope.References(r.Properties) {
			if name, plain := strings.CutPrefix(reference, "ssm:"); plain && name != "" && !namesVersion.MatchString(name) {
				if strings.Contains(name, unknownPart) {
					name = ""
				}
				readers[name] = append(readers[name], r.LogicalID)
			}
		}
	}
	return readers
}

// spellingUnknowns returns a scope in which what only AWS knows is unknownPart.
func spellingUnknowns(scope cfn.Scope) cfn.Scope {
	// Left unknown, a part would drop out of a name, which could then be another parameter's.
	spelled := func(v cfn.Value) cfn.Value {
		if _, known := v.Text(); known {
			return v
		}
		return cfn.Text(unknownPart)
	}
	attribute, export := scope.Attribute, scope.Import
	scope.Attribute = func(logicalID, name string) cfn.Value { return spelled(attribute(logicalID, name)) }
	scope.Import = func(name string) cfn.Value { return spelled(export(name)) }
	return scope
}

func referenceProblem(ctx context.Context, cfg aws.Config, stack *inventory.Stack, name string, readers []string) (string, error) {
	if name == "" {
		return fmt.Sprintf("%s takes the latest value of a parameter in Parameter Store whose name only AWS can work out, "+
			"so nothing shows that a patch would leave it as it is. Keep the stack on Copilot.", readers[0]), nil
	}
	parameter, err := describeParameter(ctx, ssm.NewFromConfig(cfg), stack.Account, name)
	if err != nil {
		return "", err
	}
	if parameter == nil {
		return fmt.Sprintf("%s takes its value from %s, which Parameter Store no longer has, so any update of the stack would fail. "+
			"It can move once the parameter is back, and the stack has been deployed since.", readers[0], name), nil
	}
	written := aws.ToTime(parameter.LastModifiedDate)
	// A rollback leaves a new time, with what may be the old value.
	rolledBack := stack.Status == string(types.StackStatusUpdateRollbackComplete) && parameter.Version > 1
	if !rolledBack && written.Before(stack.UpdatedAt) {
		return "", nil
	}
	// The stack's time is that of the start of its last update, which may itself have written the parameter.
	updated, err := resourceTimes(ctx, cfg, stack.ID)
	if err != nil {
		return "", err
	}
	for _, reader := range readers {
		if rolledBack || !written.Before(updated[reader]) {
			return fmt.Sprintf("%s takes the latest value of %s, which was written on %s, and the stack has had no successful update since. "+
				"The retain patch could put that value to use, unseen. The stack can move after its next deploy, which will take that value too.",
				reader, name, written.UTC().Format(time.DateOnly)), nil
		}
	}
	return "", nil
}

// describeParameter finds a parameter by its name, or by its ARN, which may be another account's. It returns nil if there is none.
func describeParameter(ctx context.Context, client *ssm.Client, account, name string) (*ssmtypes.ParameterMetadata, error) {
	in := &ssm.DescribeParametersInput{MaxResults: new(int32(50))}
	if strings.HasPrefix(name, "arn:") {
		in.Shared = new(!strings.Contains(name, ":"+account+":parameter"))
	} else {
		// Outside a hierarchy, a name is the same with and without a leading slash.
		bare := strings.TrimPrefix(name, "/")
		spellings := []string{"/" + bare}
		if !strings.Contains(bare, "/") {
			spellings = append(spellings, bare)
		}
		in.ParameterFilters = []ssmtypes.ParameterStringFilter{{Key: new("Name"), Option: new("Equals"), Values: spellings}}
	}
	found, err := cloud.All(ctx, ssm.NewDescribeParametersPaginator(client, in), func(page *ssm.DescribeParametersOutput) []ssmtypes.ParameterMetadata { return page.Parameters })
	for _, parameter := range found {
		if in.Shared == nil || aws.ToString(parameter.ARN) == name {
			return &parameter, nil
		}
	}
	return nil, err
}

// resourceTimes returns when each resource of a stack was last created or updated, by logical id.
func resourceTimes(ctx context.Context, cfg aws.Config, stackID string) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	resources, err := cloud.StackResources(ctx, cfg, stackID)
	for _, r := range resources {
		times[aws.ToString(r.LogicalResourceId)] = aws.ToTime(r.LastUpdatedTimestamp)
	}
	return times, err
}
