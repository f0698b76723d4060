package resource

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"ecsodus/pkg/tf"
)

const defaultEventBus = "default"

type liveEventRule struct {
	eventbridge.DescribeRuleOutput
	Targets []types.Target
}

var _ = define("AWS::Events::Rule", spec[liveEventRule]{
	Covers: []string{
		"Name", "Description", "EventBusName", "EventPattern", "ScheduleExpression", "RoleArn", "State", "Tags",
		"Targets.{Id,Arn,RoleArn,Input,InputPath,InputTransformer,DeadLetterConfig,RetryPolicy,SqsParameters}",
	},
	Actions: []string{"events:DescribeRule", "events:ListTargetsByRule", "events:ListTagsForResource"},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readEventRule),
	Tags: func(c *calls, _ *source, rule liveEventRule) map[string]string {
		return keyValues(ask(c, eventbridge.NewFromConfig(c.cfg).ListTagsForResource, eventbridge.ListTagsForResourceInput{ResourceARN: rule.Arn}).Tags)
	},
	Map: mapEventRule,
})

func mapEventRule(out *output, r *source, rule liveEventRule) {
	out.Compare(properties{"ScheduleExpression": rule.ScheduleExpression, "State": rule.State})
	name, bus := orZero(rule.Name), orZero(rule.EventBusName)
	id := name
	if bus != "" && bus != defaultEventBus {
		id = bus + "/" + name
	}
	out.Import("aws_cloudwatch_event_rule", id).
		Identify(map[string]string{"arn": orZero(rule.Arn)}).
		Provides("name", name).
		Provides("arn", rule.Arn).
		String("name", name).
		String("description", rule.Description).
		Unless("event_bus_name", bus, defaultEventBus).
		String("schedule_expression", rule.ScheduleExpression).
		JSON("event_pattern", rule.EventPattern).
		Ref("role_arn", rule.RoleArn).
		Unless("state", rule.State, "ENABLED")

	var targetIDs []string
	for _, target := range rule.Targets {
		targetID, label := orZero(target.Id), ""
		if targetIDs = append(targetIDs, targetID); len(rule.Targets) > 1 {
			label = targetID
		}
		out.Only("its target "+targetID, target,
			"Id", "Arn", "RoleArn", "Input", "InputPath", "InputTransformer", "DeadLetterConfig", "RetryPolicy", "SqsParameters")
		body := out.ImportAs("aws_cloudwatch_event_target", id+"/"+targetID, label).
			Identify(map[string]string{"rule": name, "target_id": targetID}).
			RefTo("rule", "aws_cloudwatch_event_rule", name).
			Unless("event_bus_name", bus, defaultEventBus)
		writeEventTarget(body, target)
	}
	out.CompareSet("Targets", "Id", targetIDs)
}

func writeEventTarget(b *tf.Body, target types.Target) {
	transformer := orZero(target.InputTransformer)
	b.String("target_id", target.Id).
		Ref("arn", target.Arn).
		Ref("role_arn", target.RoleArn).
		Embed("input", target.Input).
		String("input_path", target.InputPath).
		OptionalBlock("input_transformer", func(b *tf.Body) {
			b.Embed("input_template", transformer.InputTemplate).Embed("input_paths", transformer.InputPathsMap)
		})
	blockIf(b, "dead_letter_config", target.DeadLetterConfig, func(b *tf.Body, failures types.DeadLetterConfig) { b.Ref("arn", failures.Arn) })
	blockIf(b, "retry_policy", target.RetryPolicy, func(b *tf.Body, retries types.RetryPolicy) {
		b.Set("maximum_event_age_in_seconds", retries.MaximumEventAgeInSeconds).Set("maximum_retry_attempts", retries.MaximumRetryAttempts)
	})
	blockIf(b, "sqs_target", target.SqsParameters, func(b *tf.Body, queue types.SqsParameters) { b.String("message_group_id", queue.MessageGroupId) })
}

// eventRuleName takes apart a rule's physical id, which is name, bus|name, or an ARN that ends in rule/[bus/]name.
func eventRuleName(physicalID string) (bus, name string) {
	if _, rest, isARN := strings.Cut(physicalID, ":rule/"); isARN {
		physicalID = rest
	}
	if i := strings.LastIndexAny(physicalID, "|/"); i >= 0 {
		return physicalID[:i], physicalID[i+1:]
	}
	return defaultEventBus, physicalID
}

func readEventRule(c *calls, r *source) liveEventRule {
	client := eventbridge.NewFromConfig(c.cfg)
	bus, name := eventRuleName(r.PhysicalID)
	rule := ask(c, client.DescribeRule, eventbridge.DescribeRuleInput{Name: &name, EventBusName: &bus})
	targets := paged(func(token *string) ([]types.Target, *string) {
		page := ask(c, client.ListTargetsByRule, eventbridge.ListTargetsByRuleInput{Rule: &name, EventBusName: &bus, NextToken: token})
		return page.Targets, page.NextToken
	})
	return liveEventRule{rule, sortedBy(targets, func(t types.Target) string { return orZero(t.Id) })}
}

var _ = reads("EventBridge", "DescribeEventBus DescribeRule List*")
var _ = writes("aws_cloudwatch_event_rule").in(backing, 3).order("name name_prefix schedule_expression event_bus_name event_pattern force_destroy description role_arn state")
var _ = writes("aws_cloudwatch_event_target").in(backing, 3).order("arn rule appsync_target batch_target dead_letter_config ecs_target event_bus_name force_destroy http_target input input_path input_transformer kinesis_target role_arn run_command_targets redshift_target retry_policy sagemaker_pipeline_target sqs_target target_id")
