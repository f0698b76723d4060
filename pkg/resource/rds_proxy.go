package resource

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/rds"
	"github.com/aws/aws-sdk-go-v2/service/rds/types"

	"ecsodus/pkg/tf"
)

const proxyType = "aws_db_proxy"

var _ = define("AWS::RDS::DBProxy", spec[types.DBProxy]{
	Covers: []string{
		"DBProxyName", "EngineFamily", "RoleArn", "DebugLogging", "IdleClientTimeout", "RequireTLS", "VpcSecurityGroupIds", "VpcSubnetIds", "Tags",
		"DefaultAuthScheme", "EndpointNetworkType", "TargetConnectionNetworkType",
		"Auth.{AuthScheme,ClientPasswordAuthType,Description,IAMAuth,SecretArn,UserName}",
	},
	Actions: []string{"rds:DescribeDBProxies", "rds:ListTagsForResource"},
	Missing: []string{"DBProxyNotFoundFault"},
	Read:    each(readProxy),
	Tags:    func(c *calls, _ *source, p types.DBProxy) map[string]string { return rdsTags(c, p.DBProxyArn) },
	Map: func(out *output, r *source, p types.DBProxy) {
		out.Compare(properties{"DebugLogging": p.DebugLogging, "IdleClientTimeout": p.IdleClientTimeout, "RequireTLS": p.RequireTLS})
		out.CompareSet("VpcSecurityGroupIds", "", p.VpcSecurityGroupIds)
		proxy := out.ImportNamed(proxyType, "name", r.PhysicalID).
			Provides("arn", p.DBProxyArn).
			Provides("endpoint", p.Endpoint).
			String("engine_family", p.EngineFamily).
			Ref("role_arn", p.RoleArn).
			Refs("vpc_subnet_ids", p.VpcSubnetIds).
			Refs("vpc_security_group_ids", p.VpcSecurityGroupIds).
			Bool("debug_logging", p.DebugLogging).
			Bool("require_tls", p.RequireTLS).
			Unless("idle_client_timeout", p.IdleClientTimeout, 1800).
			Unless("default_auth_scheme", p.DefaultAuthScheme, "NONE").
			Unless("endpoint_network_type", p.EndpointNetworkType, "IPV4").
			Unless("target_connection_network_type", p.TargetConnectionNetworkType, "IPV4")
		for _, auth := range sortedBy(p.Auth, func(a types.UserAuthConfigInfo) string { return orZero(a.SecretArn) }) {
			proxy.Block("auth").
				String("auth_scheme", auth.AuthScheme).
				String("client_password_auth_type", auth.ClientPasswordAuthType).
				String("description", auth.Description).
				String("iam_auth", auth.IAMAuth).
				Ref("secret_arn", auth.SecretArn).
				String("username", auth.UserName)
		}
	},
})

func readProxy(c *calls, r *source) (live types.DBProxy) {
	live = sole(c, ask(c, rds.NewFromConfig(c.cfg).DescribeDBProxies, rds.DescribeDBProxiesInput{DBProxyName: &r.PhysicalID}).DBProxies)
	c.failIf(live.Status == types.DBProxyStatusDeleting, errMissing)
	live.Status, live.UpdatedDate = "", nil
	return live
}

type liveProxyTargetGroup struct {
	types.DBProxyTargetGroup
	// Targets leaves out the instances that are there only as members of a cluster.
	Targets []proxyTarget
}

type proxyTarget struct {
	Type types.TargetType
	Name string
}

var _ = define("AWS::RDS::DBProxyTargetGroup", spec[liveProxyTargetGroup]{
	Covers: []string{
		"DBProxyName", "TargetGroupName", "DBClusterIdentifiers", "DBInstanceIdentifiers",
		"ConnectionPoolConfigurationInfo.{ConnectionBorrowTimeout,InitQuery,MaxConnectionsPercent,MaxIdleConnectionsPercent,SessionPinningFilters}",
	},
	Actions: []string{"rds:DescribeDBProxyTargetGroups", "rds:DescribeDBProxyTargets"},
	Missing: []string{"DBProxyNotFoundFault", "DBProxyTargetGroupNotFoundFault"},
	Read:    each(readProxyTargetGroup),
	Map:     mapProxyTargetGroup,
})

func mapProxyTargetGroup(out *output, _ *source, g liveProxyTargetGroup) {
	const at = "ConnectionPoolConfigurationInfo."
	proxy, name, pool := orZero(g.DBProxyName), orZero(g.TargetGroupName), orZero(g.ConnectionPoolConfig)
	out.Compare(properties{
		at + "ConnectionBorrowTimeout": pool.ConnectionBorrowTimeout, at + "MaxConnectionsPercent": pool.MaxConnectionsPercent,
		at + "MaxIdleConnectionsPercent": pool.MaxIdleConnectionsPercent,
	})
	group := out.Import("aws_db_proxy_default_target_group", proxy).Provides("arn", g.TargetGroupArn)
	group.RefTo("db_proxy_name", proxyType, proxy).OptionalBlock("connection_pool_config", func(b *tf.Body) {
		b.Unless("connection_borrow_timeout", pool.ConnectionBorrowTimeout, 120).
			Unless("max_connections_percent", pool.MaxConnectionsPercent, 100).
			Unless("max_idle_connections_percent", pool.MaxIdleConnectionsPercent, 50).
			String("init_query", pool.InitQuery).
			Strings("session_pinning_filters", pool.SessionPinningFilters)
	})
	for _, t := range g.Targets {
		target := out.Import("aws_db_proxy_target", strings.Join([]string{proxy, name, string(t.Type), t.Name}, "/")).
			RefTo("db_proxy_name", proxyType, proxy).
			Set("target_group_name", group.Attribute("name", name))
		if t.Type == types.TargetTypeRdsInstance {
			target.RefTo("db_instance_identifier", "aws_db_instance", t.Name)
		} else {
			target.RefTo("db_cluster_identifier", "aws_rds_cluster", t.Name)
		}
	}
}

// readProxyTargetGroup goes by the template: the physical id is an ARN, which no call takes.
func readProxyTargetGroup(c *calls, r *source) (live liveProxyTargetGroup) {
	client, proxy := rds.NewFromConfig(c.cfg), new(r.needs(c, "DBProxyName"))
	groups := askAll(c, rds.NewDescribeDBProxyTargetGroupsPaginator(client, &rds.DescribeDBProxyTargetGroupsInput{DBProxyName: proxy}),
		func(page *rds.DescribeDBProxyTargetGroupsOutput) []types.DBProxyTargetGroup { return page.TargetGroups })
	live.DBProxyTargetGroup = matching(c, groups, func(g types.DBProxyTargetGroup) bool { return orZero(g.IsDefault) })
	live.Status, live.UpdatedDate = nil, nil
	pages := rds.NewDescribeDBProxyTargetsPaginator(client, &rds.DescribeDBProxyTargetsInput{DBProxyName: proxy, TargetGroupName: live.TargetGroupName})
	targets := askAll(c, pages, func(page *rds.DescribeDBProxyTargetsOutput) []types.DBProxyTarget { return page.Targets })
	cluster := slices.ContainsFunc(targets, func(t types.DBProxyTarget) bool { return t.Type == types.TargetTypeTrackedCluster })
	for _, t := range sortedBy(targets, func(t types.DBProxyTarget) string { return orZero(t.RdsResourceId) }) {
		// A proxy serves one database, so beside a cluster there are only its members.
		if !cluster || t.Type == types.TargetTypeTrackedCluster {
			live.Targets = append(live.Targets, proxyTarget{t.Type, orZero(t.RdsResourceId)})
		}
	}
	return live
}

var _ = define("AWS::RDS::DBProxyEndpoint", spec[types.DBProxyEndpoint]{
	Proof:   plannedOnAddition,
	Covers:  []string{"DBProxyEndpointName", "DBProxyName", "EndpointNetworkType", "TargetRole", "VpcSecurityGroupIds", "VpcSubnetIds", "Tags"},
	Actions: []string{"rds:DescribeDBProxyEndpoints", "rds:ListTagsForResource"},
	Missing: []string{"DBProxyNotFoundFault", "DBProxyEndpointNotFoundFault"},
	Read:    each(readProxyEndpoint),
	Tags: func(c *calls, _ *source, e types.DBProxyEndpoint) map[string]string {
		return rdsTags(c, e.DBProxyEndpointArn)
	},
	Map: func(out *output, r *source, e types.DBProxyEndpoint) {
		out.Untouched(e.EndpointNetworkType != "" && e.EndpointNetworkType != types.EndpointNetworkTypeIpv4, "the network type "+string(e.EndpointNetworkType))
		out.Compare(properties{"TargetRole": e.TargetRole})
		out.CompareSet("VpcSecurityGroupIds", "", e.VpcSecurityGroupIds)
		out.Import("aws_db_proxy_endpoint", orZero(e.DBProxyName)+"/"+r.PhysicalID).
			Provides("arn", e.DBProxyEndpointArn).
			Provides("endpoint", e.Endpoint).
			RefTo("db_proxy_name", proxyType, e.DBProxyName).
			String("db_proxy_endpoint_name", r.PhysicalID).
			Refs("vpc_subnet_ids", e.VpcSubnetIds).
			Refs("vpc_security_group_ids", e.VpcSecurityGroupIds).
			Unless("target_role", e.TargetRole, types.DBProxyEndpointTargetRoleReadWrite)
	},
})

func readProxyEndpoint(c *calls, r *source) (live types.DBProxyEndpoint) {
	described := ask(c, rds.NewFromConfig(c.cfg).DescribeDBProxyEndpoints, rds.DescribeDBProxyEndpointsInput{DBProxyEndpointName: &r.PhysicalID})
	live = sole(c, described.DBProxyEndpoints)
	c.failIf(live.Status == types.DBProxyEndpointStatusDeleting, errMissing)
	live.Status = ""
	return live
}

var _ = writes(proxyType).in(backing, 7).order("name engine_family role_arn vpc_subnet_ids").
	output("db_proxy_endpoints", "The address of each database proxy", "endpoint")
var _ = writes("aws_db_proxy_default_target_group").in(backing, 7).order("db_proxy_name")
var _ = writes("aws_db_proxy_target").in(backing, 7).order("db_proxy_name target_group_name")
var _ = writes("aws_db_proxy_endpoint").in(backing, 7).order("db_proxy_endpoint_name db_proxy_name vpc_subnet_ids")
