package resource

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"

	"ecsodus/pkg/backup"
	"ecsodus/pkg/tf"
)

type liveTable struct {
	types.TableDescription
	TimeToLive types.TimeToLiveDescription
	Recovery   types.PointInTimeRecoveryDescription
	// CustomerKey is empty when the table is encrypted with a key of AWS's.
	CustomerKey string
	// Autoscaled holds the scalable dimensions of the table and its indexes.
	Autoscaled []string
	HasPolicy  bool
	Tags       map[string]string
}

func (t liveTable) onDemand() bool {
	return orZero(t.BillingModeSummary).BillingMode == types.BillingModePayPerRequest
}

var _ = define("AWS::DynamoDB::Table", spec[liveTable]{
	Backup: backup.Table,
	Covers: []string{
		"TableName", "AttributeDefinitions", "KeySchema", "BillingMode", "ProvisionedThroughput", "OnDemandThroughput", "TableClass",
		"DeletionProtectionEnabled", "LocalSecondaryIndexes", "Tags",
		"GlobalSecondaryIndexes.{IndexName,KeySchema,Projection,ProvisionedThroughput,OnDemandThroughput}",
		"PointInTimeRecoverySpecification.{PointInTimeRecoveryEnabled,RecoveryPeriodInDays}",
		"SSESpecification.{SSEEnabled,SSEType,KMSMasterKeyId}", "StreamSpecification.StreamViewType", "TimeToLiveSpecification.{AttributeName,Enabled}",
	},
	Momentary: []string{"ImportSourceSpecification"},
	Actions: []string{
		"dynamodb:DescribeTable", "dynamodb:DescribeContinuousBackups", "dynamodb:DescribeTimeToLive", "dynamodb:GetResourcePolicy",
		"dynamodb:ListTagsOfResource", "kms:DescribeKey", "application-autoscaling:DescribeScalableTargets",
	},
	Missing: []string{"ResourceNotFoundException", "TableNotFoundException"},
	Read:    each(readTable),
	Map:     mapTable,
})

func mapTable(out *output, r *source, t liveTable) {
	out.Defer("replicas in other regions", "replica", idsOf(t.Replicas, func(r types.ReplicaDescription) *string { return r.RegionName }))
	out.Unsupported(len(t.VectorIndexes) > 0, "a vector index")
	out.Untouched(t.HasPolicy, "a resource policy")
	out.Unsupported(slices.ContainsFunc(t.Autoscaled, func(d string) bool { return strings.HasPrefix(d, "dynamodb:index:") }), "an autoscaled index")
	billing := cmp.Or(orZero(t.BillingModeSummary).BillingMode, types.BillingModeProvisioned)
	recovers := t.Recovery.PointInTimeRecoveryStatus == types.PointInTimeRecoveryStatusEnabled
	expires := t.TimeToLive.TimeToLiveStatus == types.TimeToLiveStatusEnabled
	out.Compare(properties{
		"BillingMode": billing, "DeletionProtectionEnabled": orZero(t.DeletionProtectionEnabled),
		"PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled": recovers, "TimeToLiveSpecification.Enabled": expires,
	})

	table := out.ImportNamed("aws_dynamodb_table", "name", r.PhysicalID).Protect().
		Provides("arn", t.TableArn).
		Finally("deletion_protection_enabled", true)
	table.Unless("billing_mode", billing, "PROVISIONED").
		String("hash_key", keyAttribute(t.KeySchema, types.KeyTypeHash)).
		String("range_key", keyAttribute(t.KeySchema, types.KeyTypeRange))
	if !t.onDemand() {
		capacity := orZero(t.ProvisionedThroughput)
		writeCapacity(out, table, t, "read_capacity", "ReadCapacityUnits", capacity.ReadCapacityUnits)
		writeCapacity(out, table, t, "write_capacity", "WriteCapacityUnits", capacity.WriteCapacityUnits)
	}
	table.Bool("deletion_protection_enabled", t.DeletionProtectionEnabled).
		Unless("table_class", orZero(t.TableClassSummary).TableClass, "STANDARD")
	if stream := orZero(t.StreamSpecification); orZero(stream.StreamEnabled) {
		table.Provides("stream_arn", t.LatestStreamArn).Set("stream_enabled", true).String("stream_view_type", stream.StreamViewType)
	}
	for _, attribute := range sortedBy(t.AttributeDefinitions, func(a types.AttributeDefinition) string { return orZero(a.AttributeName) }) {
		table.Block("attribute").String("name", attribute.AttributeName).String("type", attribute.AttributeType)
	}
	writeIndexes(&table.Body, t)
	writeRequestLimits(&table.Body, t.OnDemandThroughput)
	if recovers {
		table.Block("point_in_time_recovery").Set("enabled", true).Unless("recovery_period_in_days", t.Recovery.RecoveryPeriodInDays, 35)
	}
	if orZero(t.SSEDescription).Status == types.SSEStatusEnabled {
		table.Block("server_side_encryption").Set("enabled", true).Ref("kms_key_arn", t.CustomerKey)
	}
	if expires {
		table.Block("ttl").String("attribute_name", t.TimeToLive.AttributeName).Set("enabled", true)
	}
	table.Tags(t.Tags)
}

func writeCapacity(out *output, table *tf.Resource, t liveTable, argument, units string, live *int64) {
	property := "ProvisionedThroughput." + units
	if !slices.Contains(t.Autoscaled, "dynamodb:table:"+units) {
		out.Compare(properties{property: live})
		table.Int(argument, live)
		return
	}
	table.Ignore(argument, "The autoscaler sets it")
	if declared, err := strconv.Atoi(out.source.text(property)); err == nil {
		table.Int(argument, declared)
	}
}

func keyAttribute(schema []types.KeySchemaElement, kind types.KeyType) *string {
	if i := slices.IndexFunc(schema, func(k types.KeySchemaElement) bool { return k.KeyType == kind }); i >= 0 {
		return schema[i].AttributeName
	}
	return nil
}

func writeIndexes(b *tf.Body, t liveTable) {
	for _, index := range sortedBy(t.GlobalSecondaryIndexes, func(i types.GlobalSecondaryIndexDescription) string { return orZero(i.IndexName) }) {
		projection, capacity := orZero(index.Projection), orZero(index.ProvisionedThroughput)
		block := b.Block("global_secondary_index").
			String("name", index.IndexName).
			String("projection_type", projection.ProjectionType).
			Strings("non_key_attributes", projection.NonKeyAttributes)
		if !t.onDemand() {
			block.Int("read_capacity", capacity.ReadCapacityUnits).Int("write_capacity", capacity.WriteCapacityUnits)
		}
		for _, key := range index.KeySchema {
			block.Block("key_schema").String("attribute_name", key.AttributeName).String("key_type", key.KeyType)
		}
		writeRequestLimits(block, index.OnDemandThroughput)
	}
	for _, index := range sortedBy(t.LocalSecondaryIndexes, func(i types.LocalSecondaryIndexDescription) string { return orZero(i.IndexName) }) {
		projection := orZero(index.Projection)
		b.Block("local_secondary_index").
			String("name", index.IndexName).
			String("range_key", keyAttribute(index.KeySchema, types.KeyTypeRange)).
			String("projection_type", projection.ProjectionType).
			List("non_key_attributes", projection.NonKeyAttributes)
	}
}

func writeRequestLimits(b *tf.Body, limits *types.OnDemandThroughput) {
	blockIf(b, "on_demand_throughput", limits, func(b *tf.Body, most types.OnDemandThroughput) {
		b.Int("max_read_request_units", most.MaxReadRequestUnits).Int("max_write_request_units", most.MaxWriteRequestUnits)
	})
}

func readTable(c *calls, r *source) liveTable {
	client, name := dynamodb.NewFromConfig(c.cfg), &r.PhysicalID
	live := liveTable{TableDescription: orZero(ask(c, client.DescribeTable, dynamodb.DescribeTableInput{TableName: name}).Table)}
	live.ItemCount, live.TableSizeBytes = nil, nil

	live.TimeToLive = orZero(ask(c, client.DescribeTimeToLive, dynamodb.DescribeTimeToLiveInput{TableName: name}).TimeToLiveDescription)
	status := live.TimeToLive.TimeToLiveStatus
	c.failIf(status == types.TimeToLiveStatusEnabling || status == types.TimeToLiveStatusDisabling,
		problem("its time to live is being changed, which can take an hour. Run again after that"))
	backups := ask(c, client.DescribeContinuousBackups, dynamodb.DescribeContinuousBackupsInput{TableName: name})
	live.Recovery = orZero(orZero(backups.ContinuousBackupsDescription).PointInTimeRecoveryDescription)
	live.Recovery.EarliestRestorableDateTime, live.Recovery.LatestRestorableDateTime = nil, nil

	tags := paged(func(token *string) ([]types.Tag, *string) {
		page := ask(c, client.ListTagsOfResource, dynamodb.ListTagsOfResourceInput{ResourceArn: live.TableArn, NextToken: token})
		return page.Tags, page.NextToken
	})
	live.Tags = keyValues(tags)
	live.HasPolicy = c.finds("PolicyNotFoundException", func() {
		ask(c, client.GetResourcePolicy, dynamodb.GetResourcePolicyInput{ResourceArn: live.TableArn})
	})
	// The provider reads a key that AWS manages as no key.
	if arn := orZero(live.SSEDescription).KMSMasterKeyArn; arn != nil && describeKey(c, arn).KeyManager != kmstypes.KeyManagerTypeAws {
		live.CustomerKey = *arn
	}
	if !live.onDemand() {
		scalable := []string{"table/" + *name}
		for _, index := range live.GlobalSecondaryIndexes {
			scalable = append(scalable, "table/"+*name+"/index/"+orZero(index.IndexName))
		}
		live.Autoscaled = autoscaledDimensions(c, scaling.ServiceNamespaceDynamodb, scalable...)
	}
	return live
}

var _ = reads("DynamoDB", "Describe* List* GetResourcePolicy")
var _ = writes("aws_dynamodb_table").in(backing, 8).order("attribute hash_key name billing_mode deletion_protection_enabled import_table global_secondary_index global_table_witness local_secondary_index on_demand_throughput point_in_time_recovery range_key read_capacity replica restore_date_time restore_source_name restore_source_table_arn restore_to_latest_time server_side_encryption stream_enabled stream_view_type table_class ttl warm_throughput write_capacity").
	output("table_names", "The name of each DynamoDB table", "name").
	imported("deletion_protection_enabled", "false")
