package resource

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"
)

// logGroupARN returns the group's ARN as the provider and the tagging calls have it: without the final ":*".
func logGroupARN(g types.LogGroup) string { return strings.TrimSuffix(orZero(g.Arn), ":*") }

var _ = define("AWS::Logs::LogGroup", spec[types.LogGroup]{
	Covers:  []string{"LogGroupName", "RetentionInDays", "KmsKeyId", "LogGroupClass", "DeletionProtectionEnabled", "Tags"},
	Actions: []string{"logs:DescribeLogGroups", "logs:ListTagsForResource"},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readLogGroup),
	Tags: func(c *calls, _ *source, g types.LogGroup) map[string]string {
		client := cloudwatchlogs.NewFromConfig(c.cfg)
		return ask(c, client.ListTagsForResource, cloudwatchlogs.ListTagsForResourceInput{ResourceArn: new(logGroupARN(g))}).Tags
	},
	Map: func(out *output, r *source, g types.LogGroup) {
		out.Untouched(g.DataProtectionStatus == types.DataProtectionStatusActivated, "a data protection policy")
		out.Untouched(orZero(g.BearerTokenAuthenticationEnabled), "bearer token authentication")
		out.Compare(properties{"RetentionInDays": g.RetentionInDays, "KmsKeyId": g.KmsKeyId})
		if g.LogGroupClass == types.LogGroupClassDelivery {
			g.RetentionInDays = nil // AWS fixes it, at a number that the provider refuses.
		}
		out.ImportNamed("aws_cloudwatch_log_group", "name", r.PhysicalID).Protect().
			// prevent_destroy goes with the block, so it does not keep the logs of a workload that is removed.
			Finally("skip_destroy", true).
			Provides("arn", logGroupARN(g)).
			Bool("deletion_protection_enabled", g.DeletionProtectionEnabled).
			Unless("log_group_class", g.LogGroupClass, "STANDARD").
			Int("retention_in_days", g.RetentionInDays).
			Ref("kms_key_id", g.KmsKeyId)
	},
})

func readLogGroup(c *calls, r *source) types.LogGroup {
	client := cloudwatchlogs.NewFromConfig(c.cfg)
	groups := askAll(c, cloudwatchlogs.NewDescribeLogGroupsPaginator(client, &cloudwatchlogs.DescribeLogGroupsInput{LogGroupNamePrefix: &r.PhysicalID}),
		func(page *cloudwatchlogs.DescribeLogGroupsOutput) []types.LogGroup { return page.LogGroups })
	live := matching(c, groups, func(g types.LogGroup) bool { return orZero(g.LogGroupName) == r.PhysicalID })
	live.StoredBytes = nil
	return live
}

// logResourcePolicies is how many resource policies an account can have in a region.
const logResourcePolicies = 10

var _ = define("AWS::Logs::ResourcePolicy", spec[types.ResourcePolicy]{
	Covers:  []string{"PolicyName", "PolicyDocument"},
	Actions: []string{"logs:DescribeResourcePolicies"},
	Noise:   []string{"log"},
	Read:    batched(logResourcePolicies, readLogResourcePolicies),
	Map: func(out *output, r *source, p types.ResourcePolicy) {
		out.Import("aws_cloudwatch_log_resource_policy", r.PhysicalID).
			String("policy_name", r.PhysicalID).
			JSON("policy_document", policy(orZero(p.PolicyDocument)))
	},
})

// readLogResourcePolicies lists them all: there is no call that reads one.
func readLogResourcePolicies(c *calls, _ []string) map[string]types.ResourcePolicy {
	client := cloudwatchlogs.NewFromConfig(c.cfg)
	policies := paged(func(token *string) ([]types.ResourcePolicy, *string) {
		page := ask(c, client.DescribeResourcePolicies, cloudwatchlogs.DescribeResourcePoliciesInput{NextToken: token})
		return page.ResourcePolicies, page.NextToken
	})
	return keyed(policies, func(p types.ResourcePolicy) *string { return p.PolicyName })
}

var _ = define("AWS::Logs::SubscriptionFilter", spec[types.SubscriptionFilter]{
	Covers: []string{
		"ApplyOnTransformedLogs", "DestinationArn", "Distribution", "EmitSystemFields", "FilterName", "FilterPattern", "LogGroupName", "RoleArn",
	},
	Actions: []string{"logs:DescribeSubscriptionFilters"},
	Missing: []string{"ResourceNotFoundException"},
	Noise:   []string{"log"},
	Read:    each(readSubscriptionFilter),
	Map: func(out *output, _ *source, f types.SubscriptionFilter) {
		group, name := orZero(f.LogGroupName), orZero(f.FilterName)
		out.Unsupported(orZero(f.FieldSelectionCriteria) != "", "field selection criteria")
		out.Unsupported(f.OtlpDestination != nil, "an OTLP destination")
		out.Unsupported(strings.Contains(name, "|"), `a "|" in its name, by which the provider cannot import it`)
		out.Compare(properties{"DestinationArn": f.DestinationArn, "FilterPattern": f.FilterPattern})
		out.Import("aws_cloudwatch_log_subscription_filter", group+"|"+name).
			Identify(map[string]string{"log_group_name": group, "name": name}).
			String("name", name).
			Ref("destination_arn", f.DestinationArn).
			Set("filter_pattern", orZero(f.FilterPattern)).
			RefTo("log_group_name", "aws_cloudwatch_log_group", group).
			Ref("role_arn", f.RoleArn).
			Unless("distribution", f.Distribution, types.DistributionByLogStream).
			Bool("apply_on_transformed_logs", f.ApplyOnTransformedLogs).
			Strings("emit_system_fields", f.EmitSystemFields)
	},
})

func readSubscriptionFilter(c *calls, r *source) types.SubscriptionFilter {
	group := r.needs(c, "LogGroupName")
	pages := cloudwatchlogs.NewDescribeSubscriptionFiltersPaginator(cloudwatchlogs.NewFromConfig(c.cfg),
		&cloudwatchlogs.DescribeSubscriptionFiltersInput{LogGroupName: &group})
	filters := askAll(c, pages, func(page *cloudwatchlogs.DescribeSubscriptionFiltersOutput) []types.SubscriptionFilter {
		return page.SubscriptionFilters
	})
	// The type's full identifier has the group after the name.
	name := strings.TrimSuffix(r.PhysicalID, "|"+group)
	return matching(c, filters, func(f types.SubscriptionFilter) bool { return orZero(f.FilterName) == name })
}

var _ = reads("CloudWatch Logs", "Describe* ListTags* GetDataProtectionPolicy")
var _ = writes("aws_cloudwatch_log_group").in(remainder, 1).order("name name_prefix skip_destroy deletion_protection_enabled log_group_class retention_in_days kms_key_id").
	imported("skip_destroy", "false")
var _ = writes("aws_cloudwatch_log_resource_policy").in(remainder, 1).order("policy_document policy_name resource_arn")
var _ = writes("aws_cloudwatch_log_subscription_filter").in(remainder, 1).order("destination_arn distribution emit_system_fields filter_pattern log_group_name name apply_on_transformed_logs role_arn").
	waits(wait{For: "aws_lambda_permission", Sharing: "aws_lambda_function", Reason: "AWS checks at once that it may call the function"})
