package resource

import (
	"cmp"
	"slices"
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"ecsodus/pkg/tf"
)

type liveTargetGroup struct {
	types.TargetGroup
	Attributes attributeSet
	Tags       map[string]string
	Targets    *liveTargets
}

var _ = define("AWS::ElasticLoadBalancingV2::TargetGroup", spec[liveTargetGroup]{
	Covers: []string{
		"Name", "Port", "Protocol", "ProtocolVersion", "TargetType", "IpAddressType", "VpcId", "TargetGroupAttributes", "Tags",
		"HealthCheckEnabled", "HealthCheckIntervalSeconds", "HealthCheckPath", "HealthCheckPort", "HealthCheckProtocol",
		"HealthCheckTimeoutSeconds", "HealthyThresholdCount", "UnhealthyThresholdCount", "Matcher.{HttpCode,GrpcCode}",
		"Targets.{Id,Port,AvailabilityZone}",
	},
	Actions: []string{
		"elasticloadbalancing:DescribeTargetGroups", "elasticloadbalancing:DescribeTargetGroupAttributes", "elasticloadbalancing:DescribeTags",
		"elasticloadbalancing:DescribeTargetHealth",
	},
	Missing: []string{"TargetGroupNotFound"},
	Read:    reader[liveTargetGroup]{elbTagged, readTargetGroupsWithTargets},
	Map:     mapTargetGroup,
})

func isHTTP(protocol types.ProtocolEnum) bool {
	return protocol == types.ProtocolEnumHttp || protocol == types.ProtocolEnumHttps
}

// isTransport says whether a protocol is one of a network load balancer's.
func isTransport(protocol types.ProtocolEnum) bool {
	return slices.Contains([]types.ProtocolEnum{types.ProtocolEnumTcp, types.ProtocolEnumTls, types.ProtocolEnumUdp, types.ProtocolEnumTcpUdp}, protocol)
}

func mapTargetGroup(out *output, r *source, g liveTargetGroup) {
	if !isHTTP(g.Protocol) && !isTransport(g.Protocol) && g.Protocol != types.ProtocolEnumGeneve && g.TargetType != types.TargetTypeEnumLambda {
		out.Block("only HTTP, HTTPS, TCP, TLS, UDP, GENEVE and Lambda target groups have a Terraform mapping, and it is for %s",
			cmp.Or(string(g.Protocol), string(g.TargetType)))
		return
	}
	out.Untold(g.TargetType == "", "target type")
	// The provider reads this as off, but to write that would switch off a check that may be running.
	out.Untold(g.HealthCheckEnabled == nil, "setting HealthCheckEnabled")
	matcher := orZero(g.Matcher)
	out.CompareEntries("TargetGroupAttributes", "Key", g.Attributes)
	out.Compare(properties{
		"HealthCheckPath": g.HealthCheckPath, "HealthCheckPort": g.HealthCheckPort, "Matcher.HttpCode": matcher.HttpCode,
		"HealthCheckIntervalSeconds": g.HealthCheckIntervalSeconds, "HealthCheckTimeoutSeconds": g.HealthCheckTimeoutSeconds,
		"HealthyThresholdCount": g.HealthyThresholdCount, "UnhealthyThresholdCount": g.UnhealthyThresholdCount,
	})
	group := out.ImportBy("aws_lb_target_group", "arn", r.PhysicalID)
	b := group.
		Provides("arn_suffix", r.PhysicalID[strings.LastIndex(r.PhysicalID, ":")+1:]).
		String("name", g.TargetGroupName).
		Int("port", g.Port).
		String("protocol", g.Protocol).
		Unless("protocol_version", g.ProtocolVersion, "HTTP1").
		Unless("target_type", g.TargetType, "instance").
		Unless("ip_address_type", g.IpAddressType, "ipv4").
		Int("target_control_port", g.TargetControlPort).
		Ref("vpc_id", g.VpcId)

	a := g.Attributes
	switch g.TargetType {
	case types.TargetTypeEnumLambda:
		for _, argument := range []string{"deregistration_delay", "proxy_protocol_v2", "slow_start"} {
			group.Ignore(argument, "The provider neither reads nor sets it when the target is a function")
		}
		a.write(b, "lambda_multi_value_headers_enabled", "lambda.multi_value_headers.enabled", false)
	case types.TargetTypeEnumAlb:
		// AWS fixes the attributes of such a group.
		for _, argument := range []string{"deregistration_delay", "lambda_multi_value_headers_enabled", "proxy_protocol_v2", "slow_start"} {
			group.Ignore(argument, "The provider neither reads nor sets it when the target is a load balancer")
		}
		a.allow("deregistration_delay.timeout_seconds", "300")
	default:
		writeTargetAttributes(b, a, g.Protocol)
	}
	// Written out in full: the provider's defaults here are not those of AWS.
	b.Block("health_check").
		Unless("enabled", g.HealthCheckEnabled, true).
		String("path", g.HealthCheckPath).
		Unless("port", g.HealthCheckPort, "traffic-port").
		Unless("protocol", g.HealthCheckProtocol, "HTTP").
		String("matcher", cmp.Or(matcher.HttpCode, matcher.GrpcCode)).
		Int("interval", g.HealthCheckIntervalSeconds).
		Int("timeout", g.HealthCheckTimeoutSeconds).
		Int("healthy_threshold", g.HealthyThresholdCount).
		Int("unhealthy_threshold", g.UnhealthyThresholdCount)
	writeStickiness(b, a)
	writeGroupHealth(b, a)
	a.listRest(out)
	b.Tags(g.Tags)
	mapTargets(out, g)
}

func writeTargetAttributes(b *tf.Body, a attributeSet, protocol types.ProtocolEnum) {
	a.write(b, "deregistration_delay", "deregistration_delay.timeout_seconds", 300)
	a.write(b, "load_balancing_algorithm_type", "load_balancing.algorithm.type", "round_robin")
	a.write(b, "load_balancing_anomaly_mitigation", "load_balancing.algorithm.anomaly_mitigation", "off")
	a.write(b, "load_balancing_cross_zone_enabled", "load_balancing.cross_zone.enabled", "use_load_balancer_configuration")
	a.write(b, "slow_start", "slow_start.duration_seconds", 0)
	if protocol == types.ProtocolEnumGeneve {
		b.OptionalBlock("target_failover", func(b *tf.Body) {
			a.write(b, "on_deregistration", "target_failover.on_deregistration", "no_rebalance")
			a.write(b, "on_unhealthy", "target_failover.on_unhealthy", "no_rebalance")
		})
	}
	if isTransport(protocol) {
		writeTransportAttributes(b, a, strings.Contains(string(protocol), "UDP"))
	}
}

// writeGroupHealth writes both actions or neither: the provider would take one that is left out for removed.
func writeGroupHealth(b *tf.Body, a attributeSet) {
	actions := []string{"dns_failover", "unhealthy_state_routing"}
	key := func(action, unit string) string {
		return "target_group_health." + action + ".minimum_healthy_targets." + unit
	}
	if !slices.ContainsFunc(actions, func(action string) bool {
		return cmp.Or(a[key(action, "count")], "1") != "1" || cmp.Or(a[key(action, "percentage")], "off") != "off"
	}) {
		for _, action := range actions {
			a.drop(key(action, "count"), key(action, "percentage"))
		}
		return
	}
	health := b.Block("target_group_health")
	for _, action := range actions {
		block := health.Block(action)
		// Always written, since the provider's default for DNS is not that of AWS.
		a.write(block, "minimum_healthy_targets_count", key(action, "count"), 0)
		a.write(block, "minimum_healthy_targets_percentage", key(action, "percentage"), "off")
	}
}

func writeTransportAttributes(b *tf.Body, a attributeSet, udp bool) {
	a.write(b, "connection_termination", "deregistration_delay.connection_termination.enabled", false)
	a.write(b, "proxy_protocol_v2", "proxy_protocol_v2.enabled", false)
	// Always written, since AWS's default depends on the protocol and the kind of target.
	a.write(b, "preserve_client_ip", "preserve_client_ip.enabled", "")

	const unhealthy = "target_health_state.unhealthy."
	// The setting does not apply to UDP, where it is always off.
	if a.take(unhealthy+"connection_termination.enabled") == "false" && !udp {
		state := b.Block("target_health_state").Set("enable_unhealthy_connection_termination", false)
		a.write(state, "unhealthy_draining_interval", unhealthy+"draining_interval_seconds", 0)
	}
	a.allow(unhealthy+"draining_interval_seconds", "0")
}

func writeStickiness(b *tf.Body, a attributeSet) {
	enabled, kind := a.take("stickiness.enabled") == "true", a.take("stickiness.type")
	if enabled || cmp.Or(a["stickiness."+kind+".duration_seconds"], "86400") != "86400" {
		block := b.Block("stickiness").String("type", kind).Unless("enabled", enabled, true)
		a.write(block, "cookie_duration", "stickiness."+kind+".duration_seconds", 86400)
		a.write(block, "cookie_name", "stickiness."+kind+".cookie_name", "")
	}
	// AWS keeps the settings of the kinds that are not in use. They have no effect.
	a.drop("stickiness.lb_cookie.duration_seconds", "stickiness.app_cookie.duration_seconds", "stickiness.app_cookie.cookie_name")
}

func readTargetGroups(c *calls, arns []string) map[string]liveTargetGroup {
	client := elb.NewFromConfig(c.cfg)
	groups := askAll(c, elb.NewDescribeTargetGroupsPaginator(client, &elb.DescribeTargetGroupsInput{TargetGroupArns: arns}),
		func(page *elb.DescribeTargetGroupsOutput) []types.TargetGroup { return page.TargetGroups })
	tags := elbTags(c, client, arns)
	live := map[string]liveTargetGroup{}
	for _, group := range groups {
		described := ask(c, client.DescribeTargetGroupAttributes, elb.DescribeTargetGroupAttributesInput{TargetGroupArn: group.TargetGroupArn})
		attributes := keyValues(described.Attributes)
		arn := orZero(group.TargetGroupArn)
		live[arn] = liveTargetGroup{TargetGroup: group, Attributes: attributes, Tags: tags[arn]}
	}
	return live
}

var _ = writes("aws_lb_target_group").in(balancersFile, 3).order("connection_termination deregistration_delay health_check lambda_multi_value_headers_enabled load_balancing_algorithm_type load_balancing_anomaly_mitigation load_balancing_cross_zone_enabled name_prefix name port preserve_client_ip protocol_version protocol proxy_protocol_v2 slow_start stickiness target_control_port target_failover target_health_state target_group_health target_type ip_address_type vpc_id")
