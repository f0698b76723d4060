package copilot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"golang.org/x/sync/errgroup"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/resume"
)

const statusDeleted = string(types.StackStatusDeleteComplete)

// listedStack is as much of a stack as it takes to tell whose it is.
type listedStack struct {
	// Stack has no template and no resources.
	*inventory.Stack
	nested bool
	site   site
}

// listSites lists every stack of each site that can be read.
func listSites(ctx context.Context, reached accounts, inv *inventory.Inventory) (listed []listedStack, err error) {
	seen := map[string]bool{}
	for _, at := range sitesOf(inv) {
		cfg, readable := reached[at.account]
		if !readable {
			continue
		}
		stacks, err := cloud.Stacks(ctx, cloud.In(cfg, at.region))
		if err != nil {
			return nil, fmt.Errorf("in account %s, region %s: listing stacks: %w", at.account, at.region, err)
		}
		for _, stack := range stacks {
			// A stack created between two pages pushes another onto both.
			if id := aws.ToString(stack.StackId); !seen[id] && stack.StackStatus != types.StackStatusDeleteComplete {
				seen[id] = true
				listed = append(listed, listedStack{convertStack(stack), stack.ParentId != nil, at})
			}
		}
	}
	return listed, nil
}

// ReadStack reads one stack afresh, by id. It leaves Place and the importers of exports empty.
// A stack that is gone has the status DELETE_COMPLETE and nothing else but its id.
func ReadStack(ctx context.Context, cfg aws.Config, stackID string) (*inventory.Stack, error) {
	return readSince(ctx, cfg, stackID, nil)
}

// RecallStack is ReadStack, but takes what it can from an earlier inventory.
func RecallStack(ctx context.Context, cfg aws.Config, stackID string, earlier *inventory.Inventory) (*inventory.Stack, error) {
	return readSince(ctx, cfg, stackID, &Since{Inventory: earlier, Contents: true})
}

// readSince always describes the stack, since a list does not show termination protection.
func readSince(ctx context.Context, cfg aws.Config, stackID string, since *Since) (*inventory.Stack, error) {
	stack, err := DescribeStack(ctx, cfg, stackID)
	if err != nil || since.fill(stack) {
		return stack, err
	}
	return readContents(ctx, cfg, stack)
}

// PollStack is ReadStack, but of a stack that is in progress it reads neither template nor resources.
func PollStack(ctx context.Context, cfg aws.Config, stackID string) (*inventory.Stack, error) {
	stack, err := DescribeStack(ctx, cfg, stackID)
	if err != nil || inProgress(stack) {
		return stack, err
	}
	return readContents(ctx, cfg, stack)
}

// PollTemplate is PollStack without the resources.
func PollTemplate(ctx context.Context, cfg aws.Config, stackID string) (*inventory.Stack, error) {
	stack, err := DescribeStack(ctx, cfg, stackID)
	if err != nil || inProgress(stack) || isEmpty(stack) {
		return stack, err
	}
	stack.Template, err = readTemplate(ctx, cfg, stack)
	return stack, err
}

// DescribeStack is ReadStack without the template and the resources.
func DescribeStack(ctx context.Context, cfg aws.Config, id string) (*inventory.Stack, error) {
	switch described, err := cloud.DescribeStack(ctx, cfg, id); {
	case err != nil:
		return nil, err
	case described.StackStatus == "" || described.StackStatus == types.StackStatusDeleteComplete:
		return &inventory.Stack{ID: id, Status: statusDeleted}, nil
	default:
		return convertStack(described.Stack), nil
	}
}

// isEmpty reports a stack with no template and no resources. One in review has only a change set so far.
func isEmpty(stack *inventory.Stack) bool {
	return stack.Status == statusDeleted || stack.Status == string(types.StackStatusReviewInProgress)
}

func readContents(ctx context.Context, cfg aws.Config, stack *inventory.Stack) (_ *inventory.Stack, err error) {
	if isEmpty(stack) {
		return stack, nil
	}
	if stack.Template, err = readTemplate(ctx, cfg, stack); err != nil {
		return nil, err
	}
	resources, err := cloud.StackResources(ctx, cfg, stack.ID)
	if err != nil {
		return nil, fmt.Errorf("listing the resources of stack %s: %w", stack.Name, err)
	}
	for _, r := range resources {
		if kind := aws.ToString(r.ResourceType); r.ResourceStatus != types.ResourceStatusDeleteComplete {
			id := inventory.MaskID(kind, aws.ToString(r.PhysicalResourceId))
			stack.Resources = append(stack.Resources, &inventory.Resource{LogicalID: aws.ToString(r.LogicalResourceId), Type: kind, PhysicalID: id, Status: string(r.ResourceStatus)})
		}
	}
	slices.SortFunc(stack.Resources, func(a, b *inventory.Resource) int { return cmp.Compare(a.LogicalID, b.LogicalID) })
	return stack, nil
}

func readTemplate(ctx context.Context, cfg aws.Config, stack *inventory.Stack) (string, error) {
	template, err := cloudformation.NewFromConfig(cfg).GetTemplate(ctx, &cloudformation.GetTemplateInput{StackName: &stack.ID, TemplateStage: types.TemplateStageOriginal})
	if err != nil {
		return "", fmt.Errorf("reading the template of stack %s: %w", stack.Name, err)
	}
	return aws.ToString(template.TemplateBody), nil
}

func convertStack(described types.Stack) *inventory.Stack {
	stack := &inventory.Stack{
		Name:         aws.ToString(described.StackName),
		ID:           aws.ToString(described.StackId),
		Status:       string(described.StackStatus),
		UpdatedAt:    aws.ToTime(cmp.Or(described.LastUpdatedTime, described.CreationTime)).UTC(),
		RoleARN:      aws.ToString(described.RoleARN),
		Capabilities: capabilityNames(described.Capabilities),
		Parameters:   parameterMap(described.Parameters),
		LookedUp:     lookedUp(described.Parameters),
		Outputs:      map[string]string{},
		Tags:         map[string]string{},
		Problem:      stackProblem(described),
	}
	for _, tag := range described.Tags {
		stack.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	for _, output := range described.Outputs {
		value := aws.ToString(output.OutputValue)
		stack.Outputs[aws.ToString(output.OutputKey)] = value
		if name := aws.ToString(output.ExportName); name != "" {
			stack.Exports = append(stack.Exports, inventory.Export{Name: name, Value: value})
		}
	}
	slices.SortFunc(stack.Exports, func(a, b inventory.Export) int { return cmp.Compare(a.Name, b.Name) })
	return stack
}

// readImporters asks who imports each export. Templates cannot tell: the importer may be a stranger.
func readImporters(ctx context.Context, reached accounts, stacks []*inventory.Stack) (map[*inventory.Export][]string, error) {
	var mu sync.Mutex
	importers := map[*inventory.Export][]string{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentCalls)
	for _, stack := range stacks {
		for i := range stack.Exports {
			export := &stack.Exports[i]
			group.Go(func() error {
				names, err := resume.Do(ctx, "importers "+stack.Path+" "+export.Name, func() ([]string, error) {
					return listImporters(ctx, reached.at(stack.Place), export.Name)
				})
				mu.Lock()
				defer mu.Unlock()
				importers[export] = names
				return err
			})
		}
	}
	return importers, group.Wait()
}

func listImporters(ctx context.Context, cfg aws.Config, export string) (importers []string, err error) {
	for pages := cloudformation.NewListImportsPaginator(cloudformation.NewFromConfig(cfg), &cloudformation.ListImportsInput{ExportName: &export}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		// An export "does not exist" once the deletion of its stack has begun.
		if cloud.Says(err, "is not imported by any stack") || cloud.Says(err, "does not exist") {
			break
		} else if err != nil {
			return nil, fmt.Errorf("listing the importers of export %s: %w", export, err)
		}
		importers = append(importers, page.Imports...)
	}
	slices.Sort(importers)
	return importers, nil
}

// parameterMap gives each parameter the value that Ref gives: for one of an SSM type, what was
// looked up. A NoEcho parameter stays masked.
func parameterMap(parameters []types.Parameter) map[string]string {
	byKey := map[string]string{}
	for _, parameter := range parameters {
		value := aws.ToString(parameter.ParameterValue)
		if parameter.ResolvedValue != nil && value != "****" {
			value = *parameter.ResolvedValue
		}
		byKey[aws.ToString(parameter.ParameterKey)] = value
	}
	return byKey
}

// lookedUp gives each parameter of an SSM type the name that was looked up.
func lookedUp(parameters []types.Parameter) (names map[string]string) {
	for _, parameter := range parameters {
		if parameter.ResolvedValue == nil {
			continue
		}
		if names == nil {
			names = map[string]string{}
		}
		names[aws.ToString(parameter.ParameterKey)] = aws.ToString(parameter.ParameterValue)
	}
	return names
}

func capabilityNames(capabilities []types.Capability) []string {
	var names []string
	for _, capability := range capabilities {
		names = append(names, string(capability))
	}
	slices.Sort(names)
	return names
}
