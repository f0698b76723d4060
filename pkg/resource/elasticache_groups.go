package resource

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"
)

var _ = define("AWS::ElastiCache::SubnetGroup", spec[types.CacheSubnetGroup]{
	Covers:  []string{"CacheSubnetGroupName", "Description", "SubnetIds", "Tags"},
	Actions: []string{"elasticache:DescribeCacheSubnetGroups", "elasticache:ListTagsForResource"},
	Missing: []string{"CacheSubnetGroupNotFoundFault"},
	Read:    each(readCacheSubnetGroup),
	Tags:    func(c *calls, _ *source, g types.CacheSubnetGroup) map[string]string { return cacheTags(c, g.ARN) },
	Map: func(out *output, _ *source, g types.CacheSubnetGroup) {
		subnets := idsOf(g.Subnets, func(subnet types.Subnet) *string { return subnet.SubnetIdentifier })
		out.CompareSet("SubnetIds", "", subnets)
		out.ImportNamed("aws_elasticache_subnet_group", "name", orZero(g.CacheSubnetGroupName)).
			Set("description", g.CacheSubnetGroupDescription).
			Refs("subnet_ids", subnets)
	},
})

func readCacheSubnetGroup(c *calls, r *source) (live types.CacheSubnetGroup) {
	client := elasticache.NewFromConfig(c.cfg)
	described := ask(c, client.DescribeCacheSubnetGroups, elasticache.DescribeCacheSubnetGroupsInput{CacheSubnetGroupName: &r.PhysicalID})
	live = sole(c, described.CacheSubnetGroups)
	live.Subnets = sortedBy(live.Subnets, func(s types.Subnet) string { return orZero(s.SubnetIdentifier) })
	return live
}

type liveCacheParameterGroup struct {
	types.CacheParameterGroup
	// Parameters are those whose source is "user", which are all that an import reads.
	Parameters map[string]string
}

var _ = define("AWS::ElastiCache::ParameterGroup", spec[liveCacheParameterGroup]{
	Proof:   plannedOnAddition,
	Covers:  []string{"CacheParameterGroupFamily", "Description", "Properties", "Tags"},
	Actions: []string{"elasticache:DescribeCacheParameterGroups", "elasticache:DescribeCacheParameters", "elasticache:ListTagsForResource"},
	Missing: []string{"CacheParameterGroupNotFound"},
	Read:    each(readCacheParameterGroup),
	Tags:    func(c *calls, _ *source, g liveCacheParameterGroup) map[string]string { return cacheTags(c, g.ARN) },
	Map: func(out *output, _ *source, g liveCacheParameterGroup) {
		group := out.ImportNamed("aws_elasticache_parameter_group", "name", orZero(g.CacheParameterGroupName)).
			String("family", g.CacheParameterGroupFamily).
			Set("description", g.Description)
		for _, name := range slices.Sorted(maps.Keys(g.Parameters)) {
			compareParameter(out, "Properties", name, g.Parameters[name])
			group.Block("parameter").String("name", name).Set("value", g.Parameters[name])
		}
	},
})

func readCacheParameterGroup(c *calls, r *source) (live liveCacheParameterGroup) {
	client, name := elasticache.NewFromConfig(c.cfg), &r.PhysicalID
	described := ask(c, client.DescribeCacheParameterGroups, elasticache.DescribeCacheParameterGroupsInput{CacheParameterGroupName: name})
	live.CacheParameterGroup = sole(c, described.CacheParameterGroups)
	pages := elasticache.NewDescribeCacheParametersPaginator(client,
		&elasticache.DescribeCacheParametersInput{CacheParameterGroupName: name, Source: new("user")})
	parameters := askAll(c, pages, func(page *elasticache.DescribeCacheParametersOutput) []types.Parameter { return page.Parameters })
	live.Parameters = pairs(parameters, func(p types.Parameter) (_, _ *string) { return p.ParameterName, p.ParameterValue })
	return live
}

var _ = writes("aws_elasticache_parameter_group").order("name family description parameter")
var _ = writes("aws_elasticache_subnet_group").order("name description subnet_ids")
