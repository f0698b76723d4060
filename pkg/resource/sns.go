package resource

import (
	"encoding/json"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sns"
)

type liveTopic struct {
	// Attributes has no counts, and nothing that SNS derives from the rest.
	Attributes attributeSet
}

var snsMissing = []string{"NotFound", "ResourceNotFound"}

var _ = define("AWS::SNS::Topic", spec[liveTopic]{
	Covers: []string{
		"TopicName", "DisplayName", "FifoTopic", "FifoThroughputScope", "ContentBasedDeduplication", "ArchivePolicy",
		"KmsMasterKeyId", "SignatureVersion", "TracingConfig", "DeliveryStatusLogging", "Tags",
	},
	Actions: []string{"sns:GetTopicAttributes", "sns:ListTagsForResource"},
	Missing: snsMissing,
	Read:    each(readTopic),
	Tags: func(c *calls, r *source, _ liveTopic) map[string]string {
		return keyValues(ask(c, sns.NewFromConfig(c.cfg).ListTagsForResource, sns.ListTagsForResourceInput{ResourceArn: &r.PhysicalID}).Tags)
	},
	Map: mapTopic,
})

func mapTopic(out *output, r *source, t liveTopic) {
	a := t.Attributes
	a.compare(out, "DisplayName", "KmsMasterKeyId", "ContentBasedDeduplication")
	// A new topic of the same name has none of the subscriptions, some of which may be other teams'.
	topic := out.ImportBy("aws_sns_topic", "arn", r.PhysicalID).Protect().
		String("name", r.PhysicalID[strings.LastIndex(r.PhysicalID, ":")+1:]).
		String("display_name", a.take("DisplayName")).
		Ref("kms_master_key_id", a.take("KmsMasterKeyId"))
	a.write(topic, "fifo_topic", "FifoTopic", false)
	a.write(topic, "fifo_throughput_scope", "FifoThroughputScope", "Topic")
	a.write(topic, "content_based_deduplication", "ContentBasedDeduplication", false)
	a.write(topic, "signature_version", "SignatureVersion", 1)
	a.write(topic, "tracing_config", "TracingConfig", "PassThrough")
	a.allow("MaximumMessageSize", "262144")
	for _, protocol := range []string{"Application", "Firehose", "HTTP", "Lambda", "SQS"} {
		prefix := strings.ToLower(protocol)
		topic.Ref(prefix+"_failure_feedback_role_arn", a.take(protocol+"FailureFeedbackRoleArn")).
			Ref(prefix+"_success_feedback_role_arn", a.take(protocol+"SuccessFeedbackRoleArn"))
		a.write(topic, prefix+"_success_feedback_sample_rate", protocol+"SuccessFeedbackSampleRate", 0)
	}
	topic.JSON("archive_policy", a.take("ArchivePolicy")).JSON("delivery_policy", a.take("DeliveryPolicy"))
	if document := a.take("Policy"); !isDefaultTopicPolicy(document) {
		topicPolicies.noteFound(out, document)
	}
	a.listRest(out)
}

// isDefaultTopicPolicy recognises the policy that SNS gives a new topic. The console keeps its ids when
// it adds a statement.
func isDefaultTopicPolicy(document string) bool {
	var decoded struct{ Statement []struct{ Sid string } }
	return json.Unmarshal([]byte(document), &decoded) == nil &&
		len(decoded.Statement) == 1 && decoded.Statement[0].Sid == "__default_statement_ID"
}

func readTopic(c *calls, r *source) liveTopic {
	attributes := readTopicAttributes(c, r.PhysicalID)
	attributes.drop("TopicArn", "Owner", "EffectiveDeliveryPolicy", "BeginningArchiveTime",
		"SubscriptionsConfirmed", "SubscriptionsDeleted", "SubscriptionsPending")
	return liveTopic{attributes}
}

func readTopicAttributes(c *calls, arn string) attributeSet {
	return ask(c, sns.NewFromConfig(c.cfg).GetTopicAttributes, sns.GetTopicAttributesInput{TopicArn: &arn}).Attributes
}

var topicPolicies = sharedPolicy{property: "Topics", terraformType: "aws_sns_topic_policy", argument: "arn", read: readTopicAttributes}

var _ = define("AWS::SNS::TopicPolicy", topicPolicies.spec("sns:GetTopicAttributes", snsMissing))

var _ = define("AWS::SNS::Subscription", spec[attributeSet]{
	Covers: []string{
		"TopicArn", "Protocol", "Endpoint", "FilterPolicy", "FilterPolicyScope", "RawMessageDelivery",
		"DeliveryPolicy", "RedrivePolicy", "SubscriptionRoleArn",
	},
	Actions: []string{"sns:GetSubscriptionAttributes", "sns:ListSubscriptionsByTopic"},
	Missing: snsMissing,
	Noise:   []string{"topic"},
	Read:    each(readSubscription),
	Map:     mapSubscription,
})

func mapSubscription(out *output, r *source, a attributeSet) {
	if a.take("PendingConfirmation") == "true" {
		out.Block("its endpoint has not confirmed it")
	}
	// SNS masks the password in an endpoint's URL, so Terraform would subscribe the mask.
	out.Unsupported(strings.Contains(a["Endpoint"], ":****@"), "a password in its endpoint")
	a.compare(out, "RawMessageDelivery", "FilterPolicyScope")
	const unread = "an import does not read it, and it only matters at creation"
	subscription := out.Import("aws_sns_topic_subscription", r.PhysicalID).
		IgnoreUntilFinal("confirmation_timeout_in_minutes", unread).
		IgnoreUntilFinal("endpoint_auto_confirms", unread).
		Ref("topic_arn", a.take("TopicArn")).
		String("protocol", a.take("Protocol")).
		Ref("endpoint", a.take("Endpoint")).
		Ref("subscription_role_arn", a.take("SubscriptionRoleArn"))
	a.write(subscription, "raw_message_delivery", "RawMessageDelivery", false)
	// SNS keeps the scope of a policy that has been removed, and the provider refuses it alone.
	if a["FilterPolicy"] == "" {
		a.drop("FilterPolicyScope")
	}
	a.write(subscription, "filter_policy_scope", "FilterPolicyScope", "MessageAttributes")
	subscription.JSON("filter_policy", a.take("FilterPolicy")).
		JSON("delivery_policy", a.take("DeliveryPolicy")).
		JSON("redrive_policy", a.take("RedrivePolicy")).
		JSON("replay_policy", a.take("ReplayPolicy"))
	a.listRest(out)
}

func readSubscription(c *calls, r *source) attributeSet {
	c.failIf(!strings.HasPrefix(r.PhysicalID, "arn:"), problem("it has no ARN, since its endpoint had not confirmed it"))
	region := r.text("Region")
	c.failIf(region != "" && region != r.Stack.Region, problem("its topic is in "+region+", and only the stack's own region is read"))
	described := ask(c, sns.NewFromConfig(c.cfg).GetSubscriptionAttributes, sns.GetSubscriptionAttributesInput{SubscriptionArn: &r.PhysicalID})
	attributes := attributeSet(described.Attributes)
	attributes.drop("SubscriptionArn", "SubscriptionPrincipal", "Owner", "ConfirmationWasAuthenticated", "EffectiveDeliveryPolicy", "ReplayStatus")
	return attributes
}

var _ = reads("SNS", "List* GetDataProtectionPolicy GetSubscriptionAttributes GetTopicAttributes")
var _ = writes("aws_sns_topic").in(backing, 4).order("name name_prefix display_name policy delivery_policy application_success_feedback_role_arn application_success_feedback_sample_rate application_failure_feedback_role_arn http_success_feedback_role_arn http_success_feedback_sample_rate http_failure_feedback_role_arn kms_master_key_id signature_version tracing_config fifo_throughput_scope fifo_topic archive_policy content_based_deduplication lambda_success_feedback_role_arn lambda_success_feedback_sample_rate lambda_failure_feedback_role_arn sqs_success_feedback_role_arn sqs_success_feedback_sample_rate sqs_failure_feedback_role_arn firehose_success_feedback_role_arn firehose_success_feedback_sample_rate firehose_failure_feedback_role_arn").
	output("topic_arns", "The ARN of each topic", "arn")
var _ = writes("aws_sns_topic_policy").in(backing, 4).order("arn policy")
var _ = writes("aws_sns_topic_subscription").in(backing, 4).order("endpoint protocol subscription_role_arn topic_arn confirmation_timeout_in_minutes delivery_policy endpoint_auto_confirms filter_policy filter_policy_scope raw_message_delivery redrive_policy replay_policy").
	unread("confirmation_timeout_in_minutes", "1").
	unread("endpoint_auto_confirms", "false")
