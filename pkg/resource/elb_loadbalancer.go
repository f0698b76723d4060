package resource

import (
	"slices"
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"ecsodus/pkg/tf"
)

type liveLoadBalancer struct {
	types.LoadBalancer
	Attributes attributeSet
	Tags       map[string]string
	Listeners  []addition
}

var _ = define("AWS::ElasticLoadBalancingV2::LoadBalancer", spec[liveLoadBalancer]{
	Covers: []string{
		"Name", "Type", "Scheme", "IpAddressType", "SecurityGroups", "Subnets", "LoadBalancerAttributes", "Tags",
		"SubnetMappings.{SubnetId,AllocationId,PrivateIPv4Address,IPv6Address}", "EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic",
	},
	Momentary: []string{"EnableCapacityReservationProvisionStabilize"},
	Actions: []string{
		"elasticloadbalancing:DescribeLoadBalancers", "elasticloadbalancing:DescribeLoadBalancerAttributes",
		"elasticloadbalancing:DescribeCapacityReservation", "elasticloadbalancing:DescribeTags", "elasticloadbalancing:DescribeListeners",
	},
	Missing: []string{"LoadBalancerNotFound"},
	Read:    batched(elbTagged, readLoadBalancers),
	Map:     mapLoadBalancer,
})

// defaultedAttributes are those of an application load balancer for which the provider's default is neither off nor empty.
var defaultedAttributes = []string{
	"client_keep_alive.seconds", "idle_timeout.timeout_seconds", "routing.http.desync_mitigation_mode",
	"routing.http.xff_header_processing.mode", "routing.http2.enabled",
}

func mapLoadBalancer(out *output, r *source, lb liveLoadBalancer) {
	application := lb.Type == types.LoadBalancerTypeEnumApplication
	out.Unsupported(!slices.Contains(lb.Type.Values(), lb.Type), "the type "+string(lb.Type))
	out.Defer("an address pool", "customer_owned_ipv4_pool", lb.CustomerOwnedIpv4Pool)
	out.Defer("an address pool", "ipam_pools", orZero(lb.IpamPools).Ipv4IpamPoolId)
	out.Unsupported(lb.EnablePrefixForIpv6SourceNat == types.EnablePrefixForIpv6SourceNatEnumOn, "IPv6 prefixes for source NAT")
	untold := slices.DeleteFunc(slices.Clone(defaultedAttributes), func(key string) bool { return lb.Attributes[key] != "" })
	out.Untold(application && len(untold) > 0, strings.Join(untold, ", "))
	out.CompareEntries("LoadBalancerAttributes", "Key", lb.Attributes)
	out.CompareSet("SecurityGroups", "", lb.SecurityGroups)
	reportAdditions(out, "Listeners", "aws_lb_listener", lb.Listeners)
	_, suffix, _ := strings.Cut(r.PhysicalID, ":loadbalancer/")
	internal := lb.Scheme == types.LoadBalancerSchemeEnumInternal

	// Protected because its DNS name cannot be had again.
	b := out.ImportBy("aws_lb", "arn", r.PhysicalID).Protect().
		Provides("arn_suffix", suffix).
		Provides("dns_name", lb.DNSName).
		Provides("zone_id", lb.CanonicalHostedZoneId).
		Finally("enable_deletion_protection", true).
		String("name", lb.LoadBalancerName).
		Unless("load_balancer_type", lb.Type, types.LoadBalancerTypeEnumApplication).
		Bool("internal", internal).
		Unless("ip_address_type", lb.IpAddressType, "ipv4").
		Refs("security_groups", lb.SecurityGroups).
		String("enforce_security_group_inbound_rules_on_private_link_traffic", lb.EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic)
	writeBalancerSubnets(b, lb.AvailabilityZones)

	// Each kind of balancer has only its own attributes, and one that is absent is not written.
	a := lb.Attributes
	if !application {
		a.write(b, "enable_cross_zone_load_balancing", "load_balancing.cross_zone.enabled", false)
	}
	a.write(b, "dns_record_client_routing_policy", "dns_record.client_routing_policy", "any_availability_zone")
	a.write(b, "secondary_ips_auto_assigned_per_subnet", "secondary_ips.auto_assigned.per_subnet", 0)
	a.write(b, "client_keep_alive", "client_keep_alive.seconds", 3600)
	a.write(b, "desync_mitigation_mode", "routing.http.desync_mitigation_mode", "defensive")
	a.write(b, "drop_invalid_header_fields", "routing.http.drop_invalid_header_fields.enabled", false)
	a.write(b, "enable_deletion_protection", "deletion_protection.enabled", false)
	a.write(b, "enable_http2", "routing.http2.enabled", true)
	a.write(b, "enable_tls_version_and_cipher_suite_headers", "routing.http.x_amzn_tls_version_and_cipher_suite.enabled", false)
	a.write(b, "enable_xff_client_port", "routing.http.xff_client_port.enabled", false)
	a.write(b, "enable_waf_fail_open", "waf.fail_open.enabled", false)
	a.write(b, "enable_zonal_shift", "zonal_shift.config.enabled", false)
	a.write(b, "idle_timeout", "idle_timeout.timeout_seconds", 60)
	a.write(b, "preserve_host_header", "routing.http.preserve_host_header.enabled", false)
	a.write(b, "xff_header_processing_mode", "routing.http.xff_header_processing.mode", "append")
	for _, logs := range []string{"access_logs", "connection_logs", "health_check_logs"} {
		if bucket := a.take(logs + ".s3.bucket"); bucket != "" {
			block := b.Block(logs).RefTo("bucket", "aws_s3_bucket", bucket).String("prefix", a.take(logs+".s3.prefix"))
			a.write(block, "enabled", logs+".s3.enabled", false)
		}
		a.allow(logs+".s3.enabled", "false")
	}
	a.allow("load_balancing.cross_zone.enabled", "true")
	a.allow("ipv6.deny_all_igw_traffic", tf.Text(internal))
	a.allow("ddos_protection.syn_cookie.mode", "reactive")
	a.listRest(out)
	b.Tags(lb.Tags)
}

// writeBalancerSubnets lists the subnets, or maps each to its address if any was given one.
func writeBalancerSubnets(b *tf.Body, zones []types.AvailabilityZone) {
	var subnets []string
	addresses := map[string]types.LoadBalancerAddress{}
	for _, zone := range zones {
		subnets = append(subnets, orZero(zone.SubnetId))
		for _, address := range zone.LoadBalancerAddresses {
			if orZero(address.AllocationId)+orZero(address.PrivateIPv4Address)+orZero(address.IPv6Address) != "" {
				addresses[orZero(zone.SubnetId)] = address
			}
		}
	}
	if len(addresses) == 0 {
		b.Refs("subnets", subnets)
		return
	}
	for _, zone := range sortedBy(zones, func(z types.AvailabilityZone) string { return orZero(z.ZoneName) }) {
		address := addresses[orZero(zone.SubnetId)]
		b.Block("subnet_mapping").
			Ref("subnet_id", zone.SubnetId).
			Ref("allocation_id", address.AllocationId).
			String("private_ipv4_address", address.PrivateIPv4Address).
			String("ipv6_address", address.IPv6Address)
	}
}

func readLoadBalancers(c *calls, arns []string) map[string]liveLoadBalancer {
	client := elb.NewFromConfig(c.cfg)
	balancers := askAll(c, elb.NewDescribeLoadBalancersPaginator(client, &elb.DescribeLoadBalancersInput{LoadBalancerArns: arns}),
		func(page *elb.DescribeLoadBalancersOutput) []types.LoadBalancer { return page.LoadBalancers })
	tags := elbTags(c, client, arns)
	live := map[string]liveLoadBalancer{}
	for _, lb := range balancers {
		described := ask(c, client.DescribeLoadBalancerAttributes, elb.DescribeLoadBalancerAttributesInput{LoadBalancerArn: lb.LoadBalancerArn})
		attributes := keyValues(described.Attributes)
		listeners := listListeners(c, client, lb.LoadBalancerArn)
		arn := orZero(lb.LoadBalancerArn)
		live[arn] = liveLoadBalancer{lb, attributes, tags[arn], listeners}
	}
	return live
}

var _ = reads("Elastic Load Balancing v2", "Describe*")
var _ = writes("aws_lb").in(balancersFile, 0).order("access_logs connection_logs client_keep_alive customer_owned_ipv4_pool desync_mitigation_mode dns_record_client_routing_policy drop_invalid_header_fields enable_cross_zone_load_balancing enable_deletion_protection enable_http2 enable_tls_version_and_cipher_suite_headers enable_xff_client_port enable_waf_fail_open enable_zonal_shift enforce_security_group_inbound_rules_on_private_link_traffic health_check_logs idle_timeout internal ip_address_type ipam_pools load_balancer_type minimum_load_balancer_capacity name name_prefix security_groups preserve_host_header secondary_ips_auto_assigned_per_subnet subnet_mapping subnets xff_header_processing_mode").
	output("load_balancer_dns_names", "The DNS name of each load balancer", "dns_name").
	waits(wait{For: "aws_internet_gateway_attachment", Unless: "internal", Reason: "It needs the VPC's gateway"}).
	waits(wait{For: "aws_s3_bucket_policy", Sharing: "aws_s3_bucket", Reason: "AWS checks at once that it may write its logs"}).
	imported("enable_deletion_protection", "false")
