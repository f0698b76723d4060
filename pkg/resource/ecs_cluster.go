package resource

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"ecsodus/pkg/tf"
)

// ecsClustersPerCall is how many clusters DescribeClusters takes.
const ecsClustersPerCall = 100

var _ = define("AWS::ECS::Cluster", spec[types.Cluster]{
	Covers: []string{
		"ClusterName", "ClusterSettings", "CapacityProviders", "DefaultCapacityProviderStrategy", "ServiceConnectDefaults.Namespace", "Tags",
		"Configuration.ExecuteCommandConfiguration.{KmsKeyId,Logging,LogConfiguration}",
		"Configuration.ManagedStorageConfiguration.{FargateEphemeralStorageKmsKeyId,KmsKeyId}",
	},
	Actions: []string{"ecs:DescribeClusters", "ecs:ListTagsForResource"},
	Read:    batched(ecsClustersPerCall, readClusters),
	Map: func(out *output, r *source, c types.Cluster) {
		name := orZero(c.ClusterName)
		out.CompareSet("CapacityProviders", "", c.CapacityProviders)
		out.CompareEntries("ClusterSettings", "Name", pairs(c.Settings, func(s types.ClusterSetting) (_, _ *string) { return (*string)(&s.Name), s.Value }))
		cluster := out.ImportNamed("aws_ecs_cluster", "name", name).
			Identify(map[string]string{"arn": orZero(c.ClusterArn)}).
			Provides("arn", c.ClusterArn).
			OptionalBlock("service_connect_defaults", func(b *tf.Body) { b.Ref("namespace", orZero(c.ServiceConnectDefaults).Namespace) })
		blockIf(cluster, "configuration", c.Configuration, writeClusterConfiguration)
		for _, setting := range c.Settings {
			cluster.Block("setting").String("name", setting.Name).String("value", setting.Value)
		}
		cluster.Tags(keyValues(c.Tags))

		if len(c.CapacityProviders) > 0 {
			providers := out.Import("aws_ecs_cluster_capacity_providers", name).
				RefTo("cluster_name", "aws_ecs_cluster", name).
				Strings("capacity_providers", c.CapacityProviders)
			writeStrategy(providers, "default_capacity_provider_strategy", c.DefaultCapacityProviderStrategy)
		}
	},
})

func readClusters(c *calls, names []string) map[string]types.Cluster {
	described := ask(c, ecs.NewFromConfig(c.cfg).DescribeClusters, ecs.DescribeClustersInput{
		Clusters: names,
		Include:  []types.ClusterField{types.ClusterFieldTags, types.ClusterFieldSettings, types.ClusterFieldConfigurations},
	})
	// A deleted cluster is still described for a while.
	clusters := slices.DeleteFunc(described.Clusters, func(c types.Cluster) bool { return orZero(c.Status) == "INACTIVE" })
	for i := range clusters {
		clusters[i].RunningTasksCount, clusters[i].PendingTasksCount = 0, 0
	}
	return keyed(clusters, func(c types.Cluster) *string { return c.ClusterName })
}

func writeClusterConfiguration(b *tf.Body, c types.ClusterConfiguration) {
	blockIf(b, "execute_command_configuration", c.ExecuteCommandConfiguration, func(b *tf.Body, exec types.ExecuteCommandConfiguration) {
		b.Ref("kms_key_id", exec.KmsKeyId).String("logging", exec.Logging)
		blockIf(b, "log_configuration", exec.LogConfiguration, func(b *tf.Body, logs types.ExecuteCommandLogConfiguration) {
			b.Bool("cloud_watch_encryption_enabled", logs.CloudWatchEncryptionEnabled).
				RefTo("cloud_watch_log_group_name", "aws_cloudwatch_log_group", logs.CloudWatchLogGroupName).
				Bool("s3_bucket_encryption_enabled", logs.S3EncryptionEnabled).
				RefTo("s3_bucket_name", "aws_s3_bucket", logs.S3BucketName).
				String("s3_key_prefix", logs.S3KeyPrefix)
		})
	})
	blockIf(b, "managed_storage_configuration", c.ManagedStorageConfiguration, func(b *tf.Body, storage types.ManagedStorageConfiguration) {
		b.Ref("fargate_ephemeral_storage_kms_key_id", storage.FargateEphemeralStorageKmsKeyId).Ref("kms_key_id", storage.KmsKeyId)
	})
}

func writeStrategy(b *tf.Body, block string, strategy []types.CapacityProviderStrategyItem) {
	for _, item := range sortedBy(strategy, func(i types.CapacityProviderStrategyItem) string { return orZero(i.CapacityProvider) }) {
		b.Block(block).String("capacity_provider", item.CapacityProvider).Int("base", item.Base).Set("weight", item.Weight)
	}
}

var _ = reads("ECS", "Describe* List*")
var _ = writes("aws_ecs_cluster").in(clusterFile, 0).order("name configuration service_connect_defaults setting").
	output("cluster_names", "The name of each ECS cluster", "name")
var _ = writes("aws_ecs_cluster_capacity_providers").in(clusterFile, 0).order("capacity_providers cluster_name default_capacity_provider_strategy")
