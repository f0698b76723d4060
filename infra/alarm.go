package main

import (
	cloudwatch "github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	iam "github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/jsii-runtime-go"

	"ecsodus/pkg/run"
)

const alarmName = "ecsodus-failed-runs"

// alarmOnFailures counts failed executions with a rule, since Step Functions' own metric also counts
// those that a person rejected or left to expire. It relies on none of the workflow's functions.
func (s *workflowStack) alarmOnFailures(machine sfn.StateMachine) {
	rule := awsevents.NewRule(s.Stack, jsii.String("Failures"), &awsevents.RuleProps{
		Description: jsii.String("Has no target: the alarm " + alarmName + " counts its matches"),
		EventPattern: statusChanges(machine, map[string]any{
			"status": list("FAILED"),
			"error":  []any{map[string]any{"anything-but": list(string(run.Rejected), string(run.Expired))}},
		}),
	})
	cloudwatch.NewCfnAlarm(s.Stack, jsii.String("FailureAlarm"), &cloudwatch.CfnAlarmProps{
		AlarmName:          jsii.String(alarmName),
		AlarmDescription:   jsii.String(`A run of ecsodus failed, or a check refused it. "ecsodus status" lists the runs, and "ecsodus status RUN" says why.`),
		Namespace:          jsii.String("AWS/Events"),
		MetricName:         jsii.String("TriggeredRules"),
		Dimensions:         []any{&cloudwatch.CfnAlarm_DimensionProperty{Name: jsii.String("RuleName"), Value: rule.RuleName()}},
		Statistic:          jsii.String("Sum"),
		Period:             jsii.Number(60),
		EvaluationPeriods:  jsii.Number(1),
		ComparisonOperator: jsii.String("GreaterThanThreshold"),
		Threshold:          jsii.Number(0),
		TreatMissingData:   jsii.String("notBreaching"),
		AlarmActions:       &[]any{s.alarmTopic(), s.notices.TopicArn()},
	})
}

// alarmedTopic returns a new topic that the alarm may publish to.
func (s *workflowStack) alarmedTopic(id string) awssns.Topic {
	topic := awssns.NewTopic(s.Stack, &id, &awssns.TopicProps{EnforceSSL: jsii.Bool(true)})
	publish := when(allow(list("sns:Publish"), list(*topic.TopicArn())), "ArnEquals", "aws:SourceArn", ownARN("cloudwatch", "alarm:"+alarmName))
	publish.AddPrincipals(iam.NewServicePrincipal(jsii.String("cloudwatch.amazonaws.com"), nil))
	topic.AddToResourcePolicy(publish)
	return topic
}

// alarmTopic returns the ARN of a topic that carries the alarm alone.
func (s *workflowStack) alarmTopic() *string {
	topic := s.alarmedTopic("Alarms")
	address := s.optionalAddress("AlarmEmail", "One more address for the alarm on failed runs, which approvers and operators get anyway (optional)")
	subscription := awssns.NewCfnSubscription(s.Stack, jsii.String("AlarmSubscription"), &awssns.CfnSubscriptionProps{
		TopicArn: topic.TopicArn(), Protocol: jsii.String("email"), Endpoint: address,
	})
	subscription.CfnOptions().SetCondition(s.given("HasAlarmEmail", address))
	s.output("AlarmTopic", topic.TopicArn())
	return topic.TopicArn()
}
