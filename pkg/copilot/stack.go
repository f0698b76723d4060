package copilot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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
	id, name string
	tags     map[string]string
	nested   bool
	site     site
	// described has no template and no resources.
	described *inventory.Stack
}

// listStacks lists every stack of the region. ListStacks would do without the tags.
func listStacks(ctx context.Context, client *cloudformation.Client, at site) ([]listedStack, error) {
	var listed []listedStack
	seen := map[string]bool{}
	pages := cloudformation.NewDescribeStacksPaginator(client, &cloudformation.DescribeStacksInput{})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("listing stacks: %w", err)
		}
		for _, stack := range page.Stacks {
			id := aws.ToString(stack.StackId)
			// A stack created between two pages pushes another onto both.
			if !seen[id] && stack.StackStatus != types.StackStatusDeleteComplete {
				seen[id] = true
				listed = append(listed, listedStack{id, aws.ToString(stack.StackName), tagMap(stack.Tags), stack.ParentId != nil, at, convertStack(stack)})
			}
		}
	}
	return listed, nil
}

// ReadStack reads one stack afresh, by id. It leaves Place and the importers of exports empty.
// A stack that is gone has the status DELETE_COMPLETE and nothing else but its id.
func ReadStack(ctx context.Context, cfg aws.Config, stackID string) (*inventory.Stack, error) {
	return readStack(ctx, cloudformation.NewFromConfig(cfg), stackID)
}

// RecallStack is ReadStack, but takes what it can from an earlier inventory.
func RecallStack(ctx context.Context, cfg aws.Config, stackID string, earlier *inventory.Inventory) (*inventory.Stack, error) {
	return stackReader{since: &Since{Inventory: earlier, Contents: true}}.afresh(ctx, cloudformation.NewFromConfig(cfg), stackID)
}

// PollStack is ReadStack, but of a stack that is in progress it reads neither template nor resources.
func PollStack(ctx context.Context, cfg aws.Config, stackID string) (*inventory.Stack, error) {
	client := cloudformation.NewFromConfig(cfg)
	stack, err := describeStack(ctx, client, stackID)
	if err != nil || inProgress(stack) {
		return stack, err
	}
	return readContents(ctx, client, stack)
}

// PollTemplate is PollStack without the resources.
func PollTemplate(ctx context.Context, cfg aws.Config, stackID string) (*inventory.Stack, error) {
	client := cloudformation.NewFromConfig(cfg)
	stack, err := describeStack(ctx, client, stackID)
	if err != nil || inProgress(stack) || isEmpty(stack) {
		return stack, err
	}
	stack.Template, err = readTemplate(ctx, client, stack)
	return stack, err
}

func readStack(ctx context.Context, client *cloudformation.Client, id string) (*inventory.Stack, error) {
	stack, err := describeStack(ctx, client, id)
	if err != nil {
		return nil, err
	}
	return readContents(ctx, client, stack)
}

func describeStack(ctx context.Context, client *cloudformation.Client, id string) (*inventory.Stack, error) {
	gone := &inventory.Stack{ID: id, Status: statusDeleted}
	described, err := client.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &id})
	switch {
	case answered(err, "does not exist"):
		return gone, nil
	case err != nil:
		return nil, fmt.Errorf("describing stack %s: %w", id, err)
	case len(described.Stacks) != 1:
		return nil, fmt.Errorf("describing stack %s: AWS returned %d stacks", id, len(described.Stacks))
	case described.Stacks[0].StackStatus == types.StackStatusDeleteComplete:
		return gone, nil
	}
	return convertStack(described.Stacks[0]), nil
}

// isEmpty reports a stack with no template and no resources. One in review has only a change set so far.
func isEmpty(stack *inventory.Stack) bool {
	return stack.Status == statusDeleted || stack.Status == string(types.StackStatusReviewInProgress)
}

func readContents(ctx context.Context, client *cloudformation.Client, stack *inventory.Stack) (_ *inventory.Stack, err error) {
	if isEmpty(stack) {
		return stack, nil
	}
	if stack.Template, err = readTemplate(ctx, client, stack); err != nil {
		return nil, err
	}
	if stack.Resources, err = listResources(ctx, client, stack.ID); err != nil {
		return nil, fmt.Errorf("listing the resources of stack %s: %w", stack.Name, err)
	}
	return stack, nil
}

func readTemplate(ctx context.Context, client *cloudformation.Client, stack *inventory.Stack) (string, error) {
	template, err := client.GetTemplate(ctx, &cloudformation.GetTemplateInput{StackName: &stack.ID, TemplateStage: types.TemplateStageOriginal})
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
		Tags:         tagMap(described.Tags),
		Problem:      stackProblem(described),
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

// listResources pages through ListStackResources: DescribeStackResources stops at 100.
func listResources(ctx context.Context, client *cloudformation.Client, id string) ([]*inventory.Resource, error) {
	var resources []*inventory.Resource
	pages := cloudformation.NewListStackResourcesPaginator(client, &cloudformation.ListStackResourcesInput{StackName: &id})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, r := range page.StackResourceSummaries {
			if r.ResourceStatus == types.ResourceStatusDeleteComplete {
				continue
			}
			resources = append(resources, &inventory.Resource{
				LogicalID:  aws.ToString(r.LogicalResourceId),
				Type:       aws.ToString(r.ResourceType),
				PhysicalID: inventory.MaskID(aws.ToString(r.ResourceType), aws.ToString(r.PhysicalResourceId)),
				Status:     string(r.ResourceStatus),
			})
		}
	}
	slices.SortFunc(resources, func(a, b *inventory.Resource) int { return cmp.Compare(a.LogicalID, b.LogicalID) })
	return resources, nil
}

// readImporters asks who imports each export. Templates cannot tell: the importer may be a stranger.
func readImporters(ctx context.Context, reached accounts, stacks []*inventory.Stack) (map[*inventory.Export][]string, error) {
	var mu sync.Mutex
	importers := map[*inventory.Export][]string{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentCalls)
	for _, stack := range stacks {
		client := reached.stacksAt(stack.Place)
		for i := range stack.Exports {
			export := &stack.Exports[i]
			group.Go(func() error {
				names, err := resume.Do(ctx, "importers "+stack.Path+" "+export.Name, func() ([]string, error) {
					return listImporters(ctx, client, export.Name)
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

func listImporters(ctx context.Context, client *cloudformation.Client, export string) ([]string, error) {
	var importers []string
	pages := cloudformation.NewListImportsPaginator(client, &cloudformation.ListImportsInput{ExportName: &export})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		// An export "does not exist" once the deletion of its stack has begun.
		if answered(err, "is not imported by any stack") || answered(err, "does not exist") {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("listing the importers of export %s: %w", export, err)
		}
		importers = append(importers, page.Imports...)
	}
	slices.Sort(importers)
	return importers, nil
}

// answered reports whether err is CloudFormation saying this. It has no error codes for absence.
func answered(err error, words string) bool {
	return cloud.ErrorCode(err) == "ValidationError" && strings.Contains(err.Error(), words)
}

func tagMap(tags []types.Tag) map[string]string {
	byKey := map[string]string{}
	for _, tag := range tags {
		byKey[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return byKey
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
