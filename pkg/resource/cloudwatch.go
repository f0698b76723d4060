package resource

import (
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"ecsodus/pkg/tf"
)

// alarmSettings are the same in a template and in the API.
var alarmSettings = []string{
	"AlarmName", "AlarmDescription", "ActionsEnabled", "AlarmActions", "OKActions", "InsufficientDataActions",
	"Namespace", "MetricName", "Dimensions", "Statistic", "ExtendedStatistic", "Period", "Unit", "Metrics",
	"ComparisonOperator", "Threshold", "ThresholdMetricId", "EvaluationPeriods", "DatapointsToAlarm",
	"TreatMissingData", "EvaluateLowSampleCountPercentile", "Tags",
}

var _ = define("AWS::CloudWatch::Alarm", spec[types.MetricAlarm]{
	Covers:  alarmSettings,
	Actions: []string{"cloudwatch:DescribeAlarms", "cloudwatch:ListTagsForResource"},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readAlarm),
	Tags: func(c *calls, _ *source, a types.MetricAlarm) map[string]string {
		return keyValues(ask(c, cloudwatch.NewFromConfig(c.cfg).ListTagsForResource, cloudwatch.ListTagsForResourceInput{ResourceARN: a.AlarmArn}).Tags)
	},
	Map: mapAlarm,
})

func mapAlarm(out *output, r *source, a types.MetricAlarm) {
	out.Only("its settings", a, append([]string{"AlarmArn"}, alarmSettings...)...)
	out.Compare(properties{
		"Threshold": a.Threshold, "ComparisonOperator": a.ComparisonOperator, "Period": a.Period,
		"EvaluationPeriods": a.EvaluationPeriods, "DatapointsToAlarm": a.DatapointsToAlarm, "ActionsEnabled": a.ActionsEnabled,
	})
	alarm := out.ImportNamed("aws_cloudwatch_metric_alarm", "alarm_name", r.PhysicalID).
		Provides("arn", a.AlarmArn).
		String("alarm_description", a.AlarmDescription).
		String("namespace", a.Namespace).
		String("metric_name", a.MetricName).
		Embed("dimensions", alarmDimensions(a.Dimensions)).
		String("statistic", a.Statistic).
		String("extended_statistic", a.ExtendedStatistic).
		Int("period", a.Period).
		String("unit", a.Unit).
		String("comparison_operator", a.ComparisonOperator)
	if id := orZero(a.ThresholdMetricId); id != "" {
		alarm.String("threshold_metric_id", id)
	} else {
		alarm.Set("threshold", a.Threshold)
	}
	alarm.Set("evaluation_periods", a.EvaluationPeriods).
		Int("datapoints_to_alarm", a.DatapointsToAlarm).
		Unless("treat_missing_data", a.TreatMissingData, "missing").
		String("evaluate_low_sample_count_percentiles", a.EvaluateLowSampleCountPercentile).
		Unless("actions_enabled", a.ActionsEnabled, true).
		Refs("alarm_actions", a.AlarmActions).
		Refs("ok_actions", a.OKActions).
		Refs("insufficient_data_actions", a.InsufficientDataActions)
	for _, query := range sortedBy(a.Metrics, func(q types.MetricDataQuery) string { return orZero(q.Id) }) {
		writeMetricQuery(alarm.Block("metric_query"), query)
	}
}

func writeMetricQuery(b *tf.Body, query types.MetricDataQuery) {
	b.String("id", query.Id).
		String("account_id", query.AccountId).
		String("expression", query.Expression).
		String("label", query.Label).
		Int("period", query.Period).
		Bool("return_data", query.ReturnData)
	if stat := query.MetricStat; stat != nil {
		metric := orZero(stat.Metric)
		b.Block("metric").
			String("metric_name", metric.MetricName).
			Set("period", stat.Period).
			String("stat", stat.Stat).
			String("namespace", metric.Namespace).
			Embed("dimensions", alarmDimensions(metric.Dimensions)).
			String("unit", stat.Unit)
	}
}

func alarmDimensions(dimensions []types.Dimension) map[string]string {
	return pairs(dimensions, func(d types.Dimension) (_, _ *string) { return d.Name, d.Value })
}

// readAlarm leaves out the state.
func readAlarm(c *calls, r *source) types.MetricAlarm {
	client := cloudwatch.NewFromConfig(c.cfg)
	const namesPerCall = 100
	alarms := together(c, r, "alarms", namesPerCall, func(*source) bool { return true }, func(alarms []*source) []types.MetricAlarm {
		pages := cloudwatch.NewDescribeAlarmsPaginator(client, &cloudwatch.DescribeAlarmsInput{AlarmNames: physicalIDs(alarms)})
		return askAll(c, pages, func(page *cloudwatch.DescribeAlarmsOutput) []types.MetricAlarm { return page.MetricAlarms })
	})
	alarm := matching(c, alarms, func(a types.MetricAlarm) bool { return orZero(a.AlarmName) == r.PhysicalID })
	// A sliding window is what an alarm has when none is named.
	if _, sliding := alarm.EvaluationWindow.(*types.EvaluationWindowMemberSlidingWindow); sliding {
		alarm.EvaluationWindow = nil
	}
	c.failIf(alarm.EvaluationWindow != nil || alarm.EvaluationCriteria != nil, unwritable("a wall clock window or evaluation criteria"))
	alarm.StateValue, alarm.StateReason, alarm.StateReasonData, alarm.EvaluationState = "", nil, nil, ""
	alarm.StateUpdatedTimestamp, alarm.StateTransitionedTimestamp, alarm.AlarmConfigurationUpdatedTimestamp = nil, nil, nil
	return alarm
}

var _ = reads("CloudWatch", "Describe* List* GetDashboard")
var _ = writes("aws_cloudwatch_metric_alarm").in(remainder, 1).order("alarm_name comparison_operator evaluation_periods evaluation_criteria evaluation_interval metric_name namespace period statistic threshold threshold_metric_id actions_enabled alarm_actions alarm_description datapoints_to_alarm dimensions insufficient_data_actions ok_actions unit extended_statistic treat_missing_data evaluate_low_sample_count_percentiles metric_query")
