package resource

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"

	"ecsodus/pkg/backup"
	"ecsodus/pkg/tf"
)

var _ = define("AWS::ElastiCache::ServerlessCache", spec[types.ServerlessCache]{
	Proof:  plannedOnAddition,
	Backup: backup.ServerlessCache,
	Covers: []string{
		"ServerlessCacheName", "Description", "Engine", "MajorEngineVersion", "KmsKeyId", "SecurityGroupIds", "SubnetIds", "UserGroupId",
		"DailySnapshotTime", "SnapshotRetentionLimit", "CacheUsageLimits.{DataStorage,ECPUPerSecond}", "Tags",
	},
	Momentary: []string{"SnapshotArnsToRestore", "FinalSnapshotName"},
	Actions:   []string{"elasticache:DescribeServerlessCaches", "elasticache:ListTagsForResource"},
	Missing:   []string{"ServerlessCacheNotFoundFault"},
	Read:      each(readServerlessCache),
	Tags:      func(c *calls, _ *source, live types.ServerlessCache) map[string]string { return cacheTags(c, live.ARN) },
	Map: func(out *output, r *source, c types.ServerlessCache) {
		out.Compare(properties{"Engine": c.Engine, "MajorEngineVersion": c.MajorEngineVersion, "SnapshotRetentionLimit": c.SnapshotRetentionLimit})
		out.Untouched(c.NetworkType != "" && c.NetworkType != types.NetworkTypeIpv4, "the network type "+string(c.NetworkType))
		out.Untouched(len(c.Integrations) > 0, "its integrations")
		out.CompareSet("SecurityGroupIds", "", c.SecurityGroupIds)
		cache := out.Import("aws_elasticache_serverless_cache", r.PhysicalID).Protect().
			Provides("arn", c.ARN).
			Provides("endpoint[0].address", orZero(c.Endpoint).Address).
			String("name", r.PhysicalID).
			String("engine", c.Engine).
			String("major_engine_version", c.MajorEngineVersion).
			// ElastiCache gives a space to a cache without a description.
			Unless("description", c.Description, " ").
			Ref("kms_key_id", c.KmsKeyId).
			Refs("security_group_ids", c.SecurityGroupIds).
			Refs("subnet_ids", c.SubnetIds).
			Ref("user_group_id", c.UserGroupId).
			String("daily_snapshot_time", c.DailySnapshotTime).
			Int("snapshot_retention_limit", c.SnapshotRetentionLimit)
		blockIf(cache, "cache_usage_limits", c.CacheUsageLimits, func(b *tf.Body, limits types.CacheUsageLimits) {
			blockIf(b, "data_storage", limits.DataStorage, func(b *tf.Body, data types.DataStorage) {
				b.String("unit", data.Unit).Int("minimum", data.Minimum).Int("maximum", data.Maximum)
			})
			blockIf(b, "ecpu_per_second", limits.ECPUPerSecond, func(b *tf.Body, rate types.ECPUPerSecond) {
				b.Int("minimum", rate.Minimum).Int("maximum", rate.Maximum)
			})
		})
	},
})

func readServerlessCache(c *calls, r *source) (live types.ServerlessCache) {
	client := elasticache.NewFromConfig(c.cfg)
	described := ask(c, client.DescribeServerlessCaches, elasticache.DescribeServerlessCachesInput{ServerlessCacheName: &r.PhysicalID})
	live = sole(c, described.ServerlessCaches)
	// The reference has the states in capitals, and the service answers without.
	c.fail(cacheAvailable(new(strings.ToLower(orZero(live.Status)))))
	live.FullEngineVersion, live.Migration = nil, nil // These move by themselves.
	return live
}

var _ = writes("aws_elasticache_serverless_cache").order("engine name cache_usage_limits")
