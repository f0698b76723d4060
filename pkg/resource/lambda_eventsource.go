package resource

import (
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"ecsodus/pkg/tf"
)

// eventSourceSettings are those of queues and streams. They are the same in a template and in the API.
var eventSourceSettings = []string{
	"BatchSize", "BisectBatchOnFunctionError", "DestinationConfig", "EventSourceArn", "FilterCriteria", "FunctionResponseTypes",
	"MaximumBatchingWindowInSeconds", "MaximumRecordAgeInSeconds", "MaximumRetryAttempts", "MetricsConfig", "ParallelizationFactor",
	"ScalingConfig", "StartingPosition", "StartingPositionTimestamp", "Tags", "TumblingWindowInSeconds",
}

var _ = define("AWS::Lambda::EventSourceMapping", spec[lambda.GetEventSourceMappingOutput]{
	Covers:  append([]string{"Enabled", "FunctionName"}, eventSourceSettings...),
	Actions: []string{"lambda:GetEventSourceMapping", "lambda:ListTags"},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readEventSource),
	Tags: func(c *calls, _ *source, m lambda.GetEventSourceMappingOutput) map[string]string {
		if orZero(m.EventSourceMappingArn) == "" { // It is older than tags on mappings.
			return nil
		}
		return ask(c, lambda.NewFromConfig(c.cfg).ListTags, lambda.ListTagsInput{Resource: m.EventSourceMappingArn}).Tags
	},
	Map: mapEventSource,
})

func mapEventSource(out *output, r *source, m lambda.GetEventSourceMappingOutput) {
	// The provider has no argument for its logging, and an update that leaves that out keeps it.
	out.Untouched(m.LoggingConfig != nil, "a logging configuration")
	out.Only("its settings", m, append([]string{"EventSourceMappingArn", "FunctionArn", "LoggingConfig", "State", "UUID"}, eventSourceSettings...)...)
	enabled := orZero(m.State) != "Disabled" && orZero(m.State) != "Disabling"
	out.Compare(properties{"BatchSize": m.BatchSize, "Enabled": enabled})
	mapping := out.Import("aws_lambda_event_source_mapping", r.PhysicalID).
		Ref("function_name", m.FunctionArn).
		Ref("event_source_arn", m.EventSourceArn).
		Unless("enabled", enabled, true).
		Int("batch_size", m.BatchSize).
		Bool("bisect_batch_on_function_error", m.BisectBatchOnFunctionError).
		Strings("function_response_types", m.FunctionResponseTypes).
		Int("maximum_batching_window_in_seconds", m.MaximumBatchingWindowInSeconds).
		Unless("maximum_record_age_in_seconds", m.MaximumRecordAgeInSeconds, -1).
		Unless("maximum_retry_attempts", m.MaximumRetryAttempts, -1).
		Unless("parallelization_factor", m.ParallelizationFactor, 1).
		String("starting_position", m.StartingPosition).
		Int("tumbling_window_in_seconds", m.TumblingWindowInSeconds).
		String("starting_position_timestamp", timestamp(m.StartingPositionTimestamp))
	if destination := orZero(orZero(m.DestinationConfig).OnFailure).Destination; orZero(destination) != "" {
		mapping.Block("destination_config").Block("on_failure").Ref("destination_arn", destination)
	}
	mapping.OptionalBlock("filter_criteria", func(b *tf.Body) {
		for _, filter := range sortedBy(orZero(m.FilterCriteria).Filters, func(f types.Filter) string { return orZero(f.Pattern) }) {
			// The provider compares this as text.
			b.Block("filter").String("pattern", filter.Pattern)
		}
	}).
		OptionalBlock("metrics_config", func(b *tf.Body) { b.Strings("metrics", orZero(m.MetricsConfig).Metrics) })
	blockIf(mapping, "scaling_config", m.ScalingConfig, func(b *tf.Body, c types.ScalingConfig) { b.Int("maximum_concurrency", c.MaximumConcurrency) })
}

func readEventSource(c *calls, r *source) lambda.GetEventSourceMappingOutput {
	m := ask(c, lambda.NewFromConfig(c.cfg).GetEventSourceMapping, lambda.GetEventSourceMappingInput{UUID: &r.PhysicalID})
	c.failIf(orZero(m.State) == "Deleting", errMissing)
	// These move by themselves.
	m.LastModified, m.LastProcessingResult, m.StateTransitionReason = nil, nil, nil
	return m
}

var _ = writes("aws_lambda_event_source_mapping").in(backing, 2).order("function_name amazon_managed_kafka_event_source_config batch_size bisect_batch_on_function_error destination_config document_db_event_source_config enabled event_source_arn filter_criteria function_response_types kms_key_arn maximum_batching_window_in_seconds maximum_record_age_in_seconds maximum_retry_attempts metrics_config parallelization_factor provisioned_poller_config queues scaling_config self_managed_event_source self_managed_kafka_event_source_config source_access_configuration starting_position starting_position_timestamp topics tumbling_window_in_seconds")
