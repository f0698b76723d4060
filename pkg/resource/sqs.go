package resource

import (
	"path"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

type liveQueue struct {
	// Attributes has no message counts or timestamps.
	Attributes attributeSet
}

// SQS gives the first code to clients of its older protocol, and the SDK keeps it for compatibility.
var queueMissing = []string{"AWS.SimpleQueueService.NonExistentQueue", "QueueDoesNotExist"}

var _ = define("AWS::SQS::Queue", spec[liveQueue]{
	Covers: []string{
		"QueueName", "FifoQueue", "ContentBasedDeduplication", "DeduplicationScope", "FifoThroughputLimit", "DelaySeconds",
		"MaximumMessageSize", "MessageRetentionPeriod", "ReceiveMessageWaitTimeSeconds", "VisibilityTimeout", "RedrivePolicy",
		"RedriveAllowPolicy", "KmsMasterKeyId", "KmsDataKeyReusePeriodSeconds", "SqsManagedSseEnabled", "Tags",
	},
	Actions: []string{"sqs:GetQueueAttributes", "sqs:ListQueueTags"},
	Missing: queueMissing,
	Read:    each(readQueue),
	Tags: func(c *calls, r *source, _ liveQueue) map[string]string {
		return ask(c, sqs.NewFromConfig(c.cfg).ListQueueTags, sqs.ListQueueTagsInput{QueueUrl: &r.PhysicalID}).Tags
	},
	Map: mapQueue,
})

func mapQueue(out *output, r *source, q liveQueue) {
	a := q.Attributes
	a.compare(out, "DelaySeconds", "MaximumMessageSize", "MessageRetentionPeriod", "ReceiveMessageWaitTimeSeconds", "VisibilityTimeout", "KmsMasterKeyId")
	name := path.Base(r.PhysicalID)
	queue := out.ImportBy("aws_sqs_queue", "url", r.PhysicalID).Protect().
		Provides("arn", a.take("QueueArn")).
		Provides("name", name).
		String("name", name)
	a.write(queue, "fifo_queue", "FifoQueue", false)
	a.write(queue, "content_based_deduplication", "ContentBasedDeduplication", false)
	a.write(queue, "deduplication_scope", "DeduplicationScope", "queue")
	a.write(queue, "fifo_throughput_limit", "FifoThroughputLimit", "perQueue")
	a.write(queue, "delay_seconds", "DelaySeconds", 0)
	// AWS's default is now four times the provider's.
	a.write(queue, "max_message_size", "MaximumMessageSize", 256*1024)
	a.write(queue, "message_retention_seconds", "MessageRetentionPeriod", 4*24*60*60)
	a.write(queue, "receive_wait_time_seconds", "ReceiveMessageWaitTimeSeconds", 0)
	a.write(queue, "visibility_timeout_seconds", "VisibilityTimeout", 30)
	a.write(queue, "kms_data_key_reuse_period_seconds", "KmsDataKeyReusePeriodSeconds", 300)
	// The provider refuses the two together, even when the second is false.
	if key, managed := a.take("KmsMasterKeyId"), a.take("SqsManagedSseEnabled"); key != "" {
		queue.Ref("kms_master_key_id", key)
	} else {
		queue.Set("sqs_managed_sse_enabled", managed == "true")
	}
	queue.JSON("redrive_policy", a.take("RedrivePolicy")).JSON("redrive_allow_policy", a.take("RedriveAllowPolicy"))
	queuePolicies.noteFound(out, a.take("Policy"))
	a.listRest(out)
}

func readQueue(c *calls, r *source) liveQueue {
	attributes := readQueueAttributes(c, r.PhysicalID)
	attributes.drop("ApproximateNumberOfMessages", "ApproximateNumberOfMessagesDelayed", "ApproximateNumberOfMessagesNotVisible",
		"CreatedTimestamp", "LastModifiedTimestamp")
	return liveQueue{attributes}
}

func readQueueAttributes(c *calls, url string) attributeSet {
	input := sqs.GetQueueAttributesInput{QueueUrl: &url, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameAll}}
	return ask(c, sqs.NewFromConfig(c.cfg).GetQueueAttributes, input).Attributes
}

var queuePolicies = sharedPolicy{property: "Queues", terraformType: "aws_sqs_queue_policy", argument: "queue_url", read: readQueueAttributes}

var _ = define("AWS::SQS::QueuePolicy", queuePolicies.spec("sqs:GetQueueAttributes", queueMissing))

var _ = reads("SQS", "List* GetQueueAttributes GetQueueUrl")
var _ = writes("aws_sqs_queue").in(backing, 5).order("content_based_deduplication deduplication_scope delay_seconds fifo_queue fifo_throughput_limit kms_data_key_reuse_period_seconds kms_master_key_id max_message_size message_retention_seconds name name_prefix policy receive_wait_time_seconds redrive_allow_policy redrive_policy sqs_managed_sse_enabled visibility_timeout_seconds").
	output("queue_urls", "The URL of each queue", "url")
var _ = writes("aws_sqs_queue_policy").in(backing, 5).order("policy queue_url")
