package resource

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"

	"ecsodus/pkg/backup"
	"ecsodus/pkg/tf"
)

// cacheProperties are the same for a cluster and a replication group.
const cacheProperties = "{AutoMinorVersionUpgrade,CacheNodeType,CacheParameterGroupName,CacheSubnetGroupName,Engine,EngineVersion,IpDiscovery," +
	"LogDeliveryConfigurations,NetworkType,NotificationTopicArn,Port,PreferredMaintenanceWindow,SnapshotRetentionLimit,SnapshotWindow,Tags," +
	"TransitEncryptionEnabled}"

var _ = define("AWS::ElastiCache::CacheCluster", spec[types.CacheCluster]{
	Backup: backup.CacheCluster,
	Covers: []string{
		cacheProperties, "AZMode", "ClusterName", "NumCacheNodes", "PreferredAvailabilityZone", "VpcSecurityGroupIds",
	},
	Momentary: []string{"SnapshotName", "SnapshotArns", "PreferredAvailabilityZones"},
	Actions:   []string{"elasticache:DescribeCacheClusters", "elasticache:ListTagsForResource"},
	Missing:   []string{"CacheClusterNotFound"},
	Read: each(func(c *calls, r *source) types.CacheCluster {
		return readCacheCluster(c, elasticache.NewFromConfig(c.cfg), &r.PhysicalID)
	}),
	Tags: func(c *calls, _ *source, live types.CacheCluster) map[string]string { return cacheTags(c, live.ARN) },
	Map:  mapCacheCluster,
})

func mapCacheCluster(out *output, r *source, c types.CacheCluster) {
	out.Unsupported(orZero(c.ReplicationGroupId) != "", "membership of a replication group")
	out.Unsupported(orZero(c.PreferredOutpostArn) != "", "its nodes on an Outpost")
	checkCacheNodes(out, c, "VpcSecurityGroupIds")
	out.Compare(properties{"NumCacheNodes": c.NumCacheNodes})

	name := orZero(c.CacheClusterId)
	node := first(c.CacheNodes)
	cluster := out.Import("aws_elasticache_cluster", name).Provides("arn", c.ARN)
	if c.ConfigurationEndpoint != nil {
		cluster.Provides("cluster_address", c.ConfigurationEndpoint.Address)
	} else {
		cluster.Provides("cache_nodes[0].address", orZero(node.Endpoint).Address)
	}
	cluster.String("cluster_id", name)
	writeCacheEngine(&cluster.Body, c)
	cluster.Int("num_cache_nodes", c.NumCacheNodes).
		Int("port", orZero(cmp.Or(c.ConfigurationEndpoint, node.Endpoint)).Port)
	if orZero(c.PreferredAvailabilityZone) == "Multiple" {
		cluster.String("az_mode", types.AZModeCrossAz)
	} else {
		cluster.String("availability_zone", ifDeclared(r, "PreferredAvailabilityZone", c.PreferredAvailabilityZone))
	}
	writeCacheNetwork(&cluster.Body, c)
	cluster.Bool("transit_encryption_enabled", c.TransitEncryptionEnabled).
		Unless("auto_minor_version_upgrade", c.AutoMinorVersionUpgrade, true).
		String("maintenance_window", c.PreferredMaintenanceWindow).
		Ref("notification_topic_arn", cacheTopic(c)).
		Int("snapshot_retention_limit", c.SnapshotRetentionLimit).
		String("snapshot_window", c.SnapshotWindow)
	writeCacheLogs(&cluster.Body, c.LogDeliveryConfigurations)
	safeguardCache(cluster, c)
}

type liveReplicationGroup struct {
	types.ReplicationGroup
	// Member is the first of its clusters. The group does not tell what they share, such as their network.
	Member types.CacheCluster
}

var _ = define("AWS::ElastiCache::ReplicationGroup", spec[liveReplicationGroup]{
	Backup: backup.ReplicationGroup,
	Covers: []string{
		cacheProperties, "AtRestEncryptionEnabled", "AuthToken", "AutomaticFailoverEnabled", "ClusterMode", "DataTieringEnabled", "KmsKeyId",
		"MultiAZEnabled", "NumCacheClusters", "NumNodeGroups", "ReplicasPerNodeGroup", "ReplicationGroupDescription", "ReplicationGroupId",
		"SecurityGroupIds", "TransitEncryptionMode", "UserGroupIds",
	},
	Momentary: []string{"SnapshotName", "SnapshotArns", "PrimaryClusterId", "PreferredCacheClusterAZs"},
	// ElastiCache never gives the token back, and the provider leaves alone one that is not written.
	MayBeSecret: []string{"AuthToken"},
	Actions:     []string{"elasticache:DescribeCacheClusters", "elasticache:DescribeReplicationGroups", "elasticache:ListTagsForResource"},
	Missing:     []string{"ReplicationGroupNotFoundFault"},
	Read:        each(readReplicationGroup),
	Tags:        func(c *calls, _ *source, g liveReplicationGroup) map[string]string { return cacheTags(c, g.ARN) },
	Map:         mapReplicationGroup,
})

func mapReplicationGroup(out *output, _ *source, g liveReplicationGroup) {
	out.Unsupported(orZero(orZero(g.GlobalReplicationGroupInfo).GlobalReplicationGroupId) != "", "membership of a global datastore")
	out.Unsupported(len(g.MemberClustersOutpostArns) > 0, "its nodes on an Outpost")
	out.Untouched(g.Durability != "" && g.Durability != types.DurabilityDefault, "a durability setting")
	blockPendingChanges(out, g.PendingModifiedValues)
	checkCacheNodes(out, g.Member, "SecurityGroupIds")
	out.Compare(properties{"ReplicationGroupDescription": g.Description, "NumCacheClusters": len(g.MemberClusters), "NumNodeGroups": len(g.NodeGroups)})

	name := orZero(g.ReplicationGroupId)
	shard := first(g.NodeGroups)
	group := out.Import("aws_elasticache_replication_group", name).Provides("arn", g.ARN)
	if g.ConfigurationEndpoint != nil {
		group.Provides("configuration_endpoint_address", g.ConfigurationEndpoint.Address)
	} else {
		group.Provides("primary_endpoint_address", orZero(shard.PrimaryEndpoint).Address).
			Provides("reader_endpoint_address", orZero(shard.ReaderEndpoint).Address)
	}
	group.String("replication_group_id", name).Set("description", g.Description)
	writeCacheEngine(&group.Body, g.Member)
	if orZero(g.ClusterEnabled) {
		out.Unsupported(slices.ContainsFunc(g.NodeGroups, func(other types.NodeGroup) bool {
			return len(other.NodeGroupMembers) != len(shard.NodeGroupMembers)
		}), "shards with different numbers of replicas")
		group.Set("num_node_groups", len(g.NodeGroups)).Set("replicas_per_node_group", len(shard.NodeGroupMembers)-1)
	} else {
		group.Int("num_cache_clusters", len(g.MemberClusters))
	}
	group.Unless("cluster_mode", g.ClusterMode, types.ClusterModeDisabled).
		Bool("automatic_failover_enabled", g.AutomaticFailover == types.AutomaticFailoverStatusEnabled).
		Bool("multi_az_enabled", g.MultiAZ == types.MultiAZStatusEnabled).
		Bool("data_tiering_enabled", g.DataTiering == types.DataTieringStatusEnabled).
		Int("port", orZero(cmp.Or(g.ConfigurationEndpoint, shard.PrimaryEndpoint)).Port)
	writeCacheNetwork(&group.Body, g.Member)
	group.Set("at_rest_encryption_enabled", orZero(g.Member.AtRestEncryptionEnabled)).
		Ref("kms_key_id", g.KmsKeyId).
		Bool("transit_encryption_enabled", g.Member.TransitEncryptionEnabled).
		Unless("transit_encryption_mode", g.Member.TransitEncryptionMode, types.TransitEncryptionModeRequired).
		Strings("user_group_ids", g.UserGroupIds).
		Set("auto_minor_version_upgrade", g.Member.AutoMinorVersionUpgrade).
		String("maintenance_window", g.Member.PreferredMaintenanceWindow)
	if topic := cacheTopic(g.Member); topic != "" {
		group.IgnoreUntilFinal("notification_topic_arn", "an import does not read it").Ref("notification_topic_arn", topic)
	}
	group.Int("snapshot_retention_limit", g.SnapshotRetentionLimit).String("snapshot_window", g.SnapshotWindow)
	writeCacheLogs(&group.Body, g.LogDeliveryConfigurations)
	safeguardCache(group, g.Member)
}

func checkCacheNodes(out *output, c types.CacheCluster, groupsProperty string) {
	out.Unsupported(len(c.CacheSecurityGroups) > 0, "a cache security group, from outside any VPC")
	blockPendingChanges(out, c.PendingModifiedValues)
	out.Compare(properties{"CacheNodeType": c.CacheNodeType, "PreferredMaintenanceWindow": c.PreferredMaintenanceWindow})
	out.CompareSet(groupsProperty, "", cacheSecurityGroups(c))
}

// blockPendingChanges blocks, since Terraform would undo such a change once ElastiCache had made it.
func blockPendingChanges(out *output, pending any) {
	if waiting := setFields(pending); len(waiting) > 0 {
		out.Block("a change of its %s waits for the maintenance window. Run again after that",
			strings.Join(waiting, " and "))
	}
}

func writeCacheEngine(cache *tf.Body, c types.CacheCluster) {
	cache.String("engine", c.Engine).
		String("engine_version", cacheVersion(c)).
		String("node_type", c.CacheNodeType).
		RefTo("parameter_group_name", "aws_elasticache_parameter_group", unlessDefault(orZero(c.CacheParameterGroup).CacheParameterGroupName, "default."))
}

// cacheVersion returns the version as the provider takes it. From Redis 6 on that is without its last
// part, and ElastiCache may raise it by itself.
func cacheVersion(c types.CacheCluster) *string {
	parts := strings.Split(orZero(c.EngineVersion), ".")
	if major, err := strconv.Atoi(parts[0]); err != nil || major < 6 || len(parts) < 2 {
		return c.EngineVersion
	}
	return pinnedVersion(new(parts[0]+"."+parts[1]), orZero(c.AutoMinorVersionUpgrade))
}

func writeCacheNetwork(cache *tf.Body, c types.CacheCluster) {
	cache.RefTo("subnet_group_name", "aws_elasticache_subnet_group", c.CacheSubnetGroupName).
		Refs("security_group_ids", cacheSecurityGroups(c)).
		Unless("network_type", c.NetworkType, types.NetworkTypeIpv4).
		Unless("ip_discovery", c.IpDiscovery, types.IpDiscoveryIpv4)
}

func cacheSecurityGroups(c types.CacheCluster) []string {
	return idsOf(c.SecurityGroups, func(membership types.SecurityGroupMembership) *string { return membership.SecurityGroupId })
}

func cacheTopic(c types.CacheCluster) string {
	if topic := orZero(c.NotificationConfiguration); orZero(topic.TopicStatus) == "active" {
		return orZero(topic.TopicArn)
	}
	return ""
}

func writeCacheLogs(cache *tf.Body, logs []types.LogDeliveryConfiguration) {
	for _, log := range sortedBy(logs, func(l types.LogDeliveryConfiguration) string { return string(l.LogType) }) {
		to := orZero(log.DestinationDetails)
		cache.Block("log_delivery_configuration").
			RefTo("destination", "aws_cloudwatch_log_group", orZero(to.CloudWatchLogsDetails).LogGroup).
			String("destination", orZero(to.KinesisFirehoseDetails).DeliveryStream).
			String("destination_type", log.DestinationType).
			String("log_format", log.LogFormat).
			String("log_type", log.LogType)
	}
}

// safeguardCache makes a later deletion take a snapshot, where the engine has them. Naming one is an
// update, so it takes effect with the final copy.
func safeguardCache(cache *tf.Resource, nodes types.CacheCluster) {
	cache.Protect()
	if orZero(nodes.Engine) != "memcached" {
		cache.Finally("final_snapshot_identifier", cache.ID+"-final")
	}
}

var _ = writes("aws_elasticache_cluster").order("cluster_id engine node_type num_cache_nodes parameter_group_name apply_immediately auto_minor_version_upgrade availability_zone az_mode engine_version final_snapshot_identifier ip_discovery log_delivery_configuration maintenance_window network_type notification_topic_arn outpost_mode port preferred_availability_zones preferred_outpost_arn replication_group_id security_group_ids snapshot_arns snapshot_name snapshot_retention_limit snapshot_window subnet_group_name transit_encryption_enabled")
var _ = writes("aws_elasticache_replication_group").order("description replication_group_id apply_immediately at_rest_encryption_enabled auth_token auth_token_update_strategy auto_minor_version_upgrade automatic_failover_enabled cluster_mode data_tiering_enabled engine engine_version final_snapshot_identifier global_replication_group_id ip_discovery kms_key_id log_delivery_configuration maintenance_window multi_az_enabled network_type node_type notification_topic_arn num_cache_clusters node_group_configuration num_node_groups parameter_group_name port preferred_cache_cluster_azs replicas_per_node_group security_group_ids security_group_names snapshot_arns snapshot_name snapshot_retention_limit snapshot_window subnet_group_name transit_encryption_enabled transit_encryption_mode user_group_ids")
