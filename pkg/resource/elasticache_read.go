package resource

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"
)

// cacheAvailable has the inventory wait while a cache is busy. ElastiCache then refuses to list its tags,
// for a cluster with the error that also means "it does not exist".
func cacheAvailable(status *string) error {
	switch orZero(status) {
	case "available":
		return nil
	case "deleting", "deleted":
		return errMissing
	case "create-failed", "incompatible-network", "restore-failed":
		return problem(fmt.Sprintf("it is in the state %s", *status))
	default:
		return fmt.Errorf("it is %s, and %w. Try again later", orZero(status), errBusy)
	}
}

func readCacheCluster(c *calls, client *elasticache.Client, name *string) (cluster types.CacheCluster) {
	described := ask(c, client.DescribeCacheClusters, elasticache.DescribeCacheClustersInput{CacheClusterId: name, ShowCacheNodeInfo: new(true)})
	cluster = sole(c, described.CacheClusters)
	// These move by themselves.
	for i, node := range cluster.CacheNodes {
		cluster.CacheNodes[i] = types.CacheNode{CacheNodeId: node.CacheNodeId, Endpoint: node.Endpoint}
	}
	if group := cluster.CacheParameterGroup; group != nil {
		group.ParameterApplyStatus, group.CacheNodeIdsToReboot = nil, nil
	}
	c.fail(cacheAvailable(cluster.CacheClusterStatus))
	return cluster
}

func readReplicationGroup(c *calls, r *source) (live liveReplicationGroup) {
	client := elasticache.NewFromConfig(c.cfg)
	described := ask(c, client.DescribeReplicationGroups, elasticache.DescribeReplicationGroupsInput{ReplicationGroupId: &r.PhysicalID})
	live.ReplicationGroup = sole(c, described.ReplicationGroups)
	c.fail(cacheAvailable(live.Status))
	// A failover moves these.
	live.SnapshottingClusterId = nil
	for _, shard := range live.NodeGroups {
		for i := range shard.NodeGroupMembers {
			shard.NodeGroupMembers[i].CurrentRole = nil
		}
	}
	// The provider asks the same member.
	members := first(live.NodeGroups).NodeGroupMembers
	c.failIf(len(members) == 0, problem("it has no nodes"))
	live.Member = readCacheCluster(c, client, first(members).CacheClusterId)
	return live
}

func cacheTags(c *calls, arn *string) map[string]string {
	if orZero(arn) == "" { // It is older than tags on its type.
		return nil
	}
	return keyValues(ask(c, elasticache.NewFromConfig(c.cfg).ListTagsForResource, elasticache.ListTagsForResourceInput{ResourceName: arn}).TagList)
}

var _ = reads("ElastiCache", "Describe* ListTagsForResource")
