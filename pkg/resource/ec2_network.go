package resource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// ec2FilterValues is how many values EC2 takes in one request's filters.
const ec2FilterValues = 200

// ec2Filter selects by filter, not by id, so that one missing object does not fail a batch.
func ec2Filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

type liveVPC struct {
	types.Vpc
	DNSSupport          bool
	DNSHostnames        bool
	AddressUsageMetrics bool
}

var _ = define("AWS::EC2::VPC", spec[liveVPC]{
	Covers:    []string{"CidrBlock", "EnableDnsHostnames", "EnableDnsSupport", "InstanceTenancy", "Tags"},
	Momentary: []string{"Ipv4IpamPoolId", "Ipv4NetmaskLength"},
	Actions: []string{
		"ec2:DescribeVpcs", "ec2:DescribeVpcAttribute", "ec2:DescribeNetworkAcls", "ec2:DescribeRouteTables", "ec2:DescribeSecurityGroups",
	},
	Missing: []string{"InvalidVpcID.NotFound"},
	Read:    each(readVPC),
	Map: func(out *output, r *source, v liveVPC) {
		for _, a := range v.Ipv6CidrBlockAssociationSet {
			if orZero(a.Ipv6CidrBlockState).State == types.VpcCidrBlockStateCodeAssociated {
				// The provider's VPC reads a range as its own, even one that another resource holds.
				held := slices.ContainsFunc(r.app.byType["AWS::EC2::VPCCidrBlock"], func(b *source) bool { return strings.Contains(b.PhysicalID, orZero(a.AssociationId)) })
				out.Unsupported(held || orZero(a.Ipv6Pool) != "Amazon", "an IPv6 range of a VPCCidrBlock, or from a pool")
				out.Defer("an IPv6 range", "assign_generated_ipv6_cidr_block", true)
			}
		}
		out.Compare(properties{
			"CidrBlock": v.CidrBlock, "EnableDnsHostnames": v.DNSHostnames, "EnableDnsSupport": v.DNSSupport, "InstanceTenancy": v.InstanceTenancy,
		})
		out.ImportBy("aws_vpc", "id", r.PhysicalID).
			String("cidr_block", v.CidrBlock).
			Unless("instance_tenancy", v.InstanceTenancy, "default").
			Unless("enable_dns_support", v.DNSSupport, true).
			Bool("enable_network_address_usage_metrics", v.AddressUsageMetrics).
			Bool("enable_dns_hostnames", v.DNSHostnames).
			Tags(keyValues(v.Tags))
	},
})

func readVPC(c *calls, r *source) (live liveVPC) {
	client := ec2.NewFromConfig(c.cfg)
	described := ask(c, client.DescribeVpcs, ec2.DescribeVpcsInput{VpcIds: []string{r.PhysicalID}})
	live.Vpc = sole(c, described.Vpcs)
	attribute := func(name types.VpcAttributeName) ec2.DescribeVpcAttributeOutput {
		return ask(c, client.DescribeVpcAttribute, ec2.DescribeVpcAttributeInput{VpcId: &r.PhysicalID, Attribute: name})
	}
	live.DNSSupport = orZero(orZero(attribute(types.VpcAttributeNameEnableDnsSupport).EnableDnsSupport).Value)
	live.DNSHostnames = orZero(orZero(attribute(types.VpcAttributeNameEnableDnsHostnames).EnableDnsHostnames).Value)
	live.AddressUsageMetrics = orZero(orZero(attribute(types.VpcAttributeNameEnableNetworkAddressUsageMetrics).EnableNetworkAddressUsageMetrics).Value)
	return live
}

var _ = define("AWS::EC2::Subnet", spec[types.Subnet]{
	Covers: []string{
		"VpcId", "CidrBlock", "AvailabilityZone", "AvailabilityZoneId", "MapPublicIpOnLaunch", "PrivateDnsNameOptionsOnLaunch", "Tags",
		"Ipv6CidrBlock", "Ipv6Native", "AssignIpv6AddressOnCreation", "EnableDns64", "EnableLniAtDeviceIndex",
	},
	Momentary: []string{"Ipv4IpamPoolId", "Ipv4NetmaskLength"},
	Actions:   []string{"ec2:DescribeSubnets"},
	Read:      batched(ec2FilterValues, readSubnets),
	Map: func(out *output, r *source, s types.Subnet) {
		ipv6 := first(slices.DeleteFunc(s.Ipv6CidrBlockAssociationSet, func(a types.SubnetIpv6CidrBlockAssociation) bool {
			return orZero(a.Ipv6CidrBlockState).State != types.SubnetCidrBlockStateCodeAssociated
		}))
		out.Defer("an Outpost", "outpost_arn", s.OutpostArn)
		out.Compare(properties{"CidrBlock": s.CidrBlock, "MapPublicIpOnLaunch": s.MapPublicIpOnLaunch})
		dns := orZero(s.PrivateDnsNameOptionsOnLaunch)
		out.ImportBy("aws_subnet", "id", r.PhysicalID).
			Ref("vpc_id", s.VpcId).
			String("cidr_block", s.CidrBlock).
			String("availability_zone", s.AvailabilityZone).
			String("ipv6_cidr_block", ipv6.Ipv6CidrBlock).
			Bool("ipv6_native", s.Ipv6Native).
			Bool("assign_ipv6_address_on_creation", s.AssignIpv6AddressOnCreation).
			Bool("enable_dns64", s.EnableDns64).
			Int("enable_lni_at_device_index", s.EnableLniAtDeviceIndex).
			Bool("enable_resource_name_dns_aaaa_record_on_launch", dns.EnableResourceNameDnsAAAARecord).
			Bool("enable_resource_name_dns_a_record_on_launch", dns.EnableResourceNameDnsARecord).
			Bool("map_public_ip_on_launch", s.MapPublicIpOnLaunch).
			Unless("private_dns_hostname_type_on_launch", dns.HostnameType, "ip-name").
			Tags(keyValues(s.Tags))
	},
})

func readSubnets(c *calls, ids []string) map[string]types.Subnet {
	pages := ec2.NewDescribeSubnetsPaginator(ec2.NewFromConfig(c.cfg), &ec2.DescribeSubnetsInput{Filters: ec2Filter("subnet-id", ids...)})
	subnets := askAll(c, pages, func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
	for i := range subnets {
		subnets[i].AvailableIpAddressCount = nil
	}
	return keyed(subnets, func(s types.Subnet) *string { return s.SubnetId })
}

var _ = define("AWS::EC2::InternetGateway", spec[types.InternetGateway]{
	Covers:  []string{"Tags"},
	Actions: []string{"ec2:DescribeInternetGateways"},
	Read:    batched(ec2FilterValues, readInternetGateways),
	Map: func(out *output, r *source, g types.InternetGateway) {
		out.ImportBy("aws_internet_gateway", "id", r.PhysicalID).
			Tags(keyValues(g.Tags))
	},
})

func readInternetGateways(c *calls, ids []string) map[string]types.InternetGateway {
	pages := ec2.NewDescribeInternetGatewaysPaginator(ec2.NewFromConfig(c.cfg),
		&ec2.DescribeInternetGatewaysInput{Filters: ec2Filter("internet-gateway-id", ids...)})
	gateways := askAll(c, pages, func(page *ec2.DescribeInternetGatewaysOutput) []types.InternetGateway { return page.InternetGateways })
	return keyed(gateways, func(g types.InternetGateway) *string { return g.InternetGatewayId })
}

type liveGatewayAttachment struct {
	GatewayID string
	VPCID     string
}

var _ = define("AWS::EC2::VPCGatewayAttachment", spec[liveGatewayAttachment]{
	Covers:  []string{"InternetGatewayId", "VpcId"},
	Actions: []string{"ec2:DescribeInternetGateways"},
	Noise:   []string{"internet"},
	Read:    each(readGatewayAttachment),
	Map: func(out *output, _ *source, a liveGatewayAttachment) {
		out.Import("aws_internet_gateway_attachment", a.GatewayID+":"+a.VPCID).
			Provides("internet_gateway_id", a.GatewayID).
			RefTo("internet_gateway_id", "aws_internet_gateway", a.GatewayID).
			Ref("vpc_id", a.VPCID)
	},
})

func readGatewayAttachment(c *calls, r *source) liveGatewayAttachment {
	live := liveGatewayAttachment{r.needs(c, "InternetGatewayId"), r.needs(c, "VpcId")}
	gateway := readInternetGateways(c, []string{live.GatewayID})[live.GatewayID]
	attached := slices.ContainsFunc(gateway.Attachments, func(a types.InternetGatewayAttachment) bool { return orZero(a.VpcId) == live.VPCID })
	c.failIf(!attached, errMissing)
	return live
}

var _ = define("AWS::EC2::RouteTable", spec[types.RouteTable]{
	Covers:  []string{"VpcId", "Tags"},
	Actions: []string{"ec2:DescribeRouteTables"},
	Read: batched(ec2FilterValues, func(c *calls, ids []string) map[string]types.RouteTable {
		tables := routeTables(c, "route-table-id", ids...)
		return keyed(tables, func(t types.RouteTable) *string { return t.RouteTableId })
	}),
	Map: func(out *output, r *source, t types.RouteTable) {
		// A route is an object of its own, and one that no template here has may be another stack's.
		var strays []string
		for _, route := range t.Routes {
			id := r.PhysicalID + "_" + routeDestination(route)
			// A gateway endpoint's route is the endpoint's own.
			ofEndpoint := route.DestinationPrefixListId != nil && strings.HasPrefix(orZero(route.GatewayId), "vpce-")
			if route.Origin == types.RouteOriginCreateRoute && !ofEndpoint && !r.claimed("aws_route", id) {
				strays = append(strays, routeDestination(route))
			}
		}
		for _, destination := range slices.Sorted(slices.Values(strays)) {
			out.Foreign("Routes", "a route to "+destination)
		}
		out.ImportBy("aws_route_table", "id", r.PhysicalID).
			Ref("vpc_id", t.VpcId).
			Refs("propagating_vgws", idsOf(t.PropagatingVgws, func(g types.PropagatingVgw) *string { return g.GatewayId })).
			Tags(keyValues(t.Tags))
	},
})

func routeTables(c *calls, filter string, values ...string) []types.RouteTable {
	pages := ec2.NewDescribeRouteTablesPaginator(ec2.NewFromConfig(c.cfg), &ec2.DescribeRouteTablesInput{Filters: ec2Filter(filter, values...)})
	return askAll(c, pages, func(page *ec2.DescribeRouteTablesOutput) []types.RouteTable { return page.RouteTables })
}

type liveRoute struct {
	types.Route
	RouteTableID string
}

var _ = define("AWS::EC2::Route", spec[liveRoute]{
	Covers: []string{
		"RouteTableId", "DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId",
		"GatewayId", "NatGatewayId", "EgressOnlyInternetGatewayId", "TransitGatewayId", "VpcPeeringConnectionId", "NetworkInterfaceId",
	},
	Actions: []string{"ec2:DescribeRouteTables"},
	Claims: func(r *source) []object {
		return []object{{"aws_route", r.text("RouteTableId") + "_" + declaredDestination(r)}}
	},
	Read: each(readRoute),
	Map: func(out *output, _ *source, route liveRoute) {
		out.Only("its target", route.Route, "DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId", "Origin", "State",
			"GatewayId", "NatGatewayId", "EgressOnlyInternetGatewayId", "TransitGatewayId", "VpcPeeringConnectionId",
			"NetworkInterfaceId", "InstanceId", "InstanceOwnerId")
		if strings.HasPrefix(orZero(route.GatewayId), "vpce-") {
			out.Defer("a VPC endpoint as its target", "vpc_endpoint_id", route.GatewayId)
			route.GatewayId = nil
		}
		out.Compare(properties{"GatewayId": route.GatewayId, "NatGatewayId": route.NatGatewayId})
		argument, destination := "destination_cidr_block", routeDestination(route.Route)
		if route.DestinationIpv6CidrBlock != nil {
			argument = "destination_ipv6_cidr_block"
		} else if route.DestinationPrefixListId != nil {
			argument = "destination_prefix_list_id"
		}
		out.Import("aws_route", route.RouteTableID+"_"+destination).
			Identify(map[string]string{"route_table_id": route.RouteTableID, argument: destination}).
			Ref("route_table_id", route.RouteTableID).
			String(argument, destination).
			Ref("egress_only_gateway_id", route.EgressOnlyInternetGatewayId).
			// Through the attachment, since a route to a detached gateway cannot be created.
			RefTo("gateway_id", "aws_internet_gateway_attachment", route.GatewayId).
			Ref("nat_gateway_id", route.NatGatewayId).
			Ref("network_interface_id", route.NetworkInterfaceId).
			Ref("transit_gateway_id", route.TransitGatewayId).
			Ref("vpc_peering_connection_id", route.VpcPeeringConnectionId)
	},
})

func routeDestination(route types.Route) string {
	return orZero(cmp.Or(route.DestinationCidrBlock, route.DestinationIpv6CidrBlock, route.DestinationPrefixListId))
}

func declaredDestination(r *source) string {
	return cmp.Or(r.text("DestinationCidrBlock"), r.text("DestinationIpv6CidrBlock"), r.text("DestinationPrefixListId"))
}

// readRoute goes by the template: the physical id of an older route says nothing about it.
func readRoute(c *calls, r *source) liveRoute {
	if declaredDestination(r) == "" {
		r.needs(c, "DestinationCidrBlock")
	}
	table := first(routeTables(c, "route-table-id", r.needs(c, "RouteTableId")))
	route := matching(c, table.Routes, func(route types.Route) bool { return routeDestination(route) == declaredDestination(r) })
	return liveRoute{route, orZero(table.RouteTableId)}
}

var _ = define("AWS::EC2::SubnetRouteTableAssociation", spec[types.RouteTableAssociation]{
	Covers:  []string{"RouteTableId", "SubnetId"},
	Actions: []string{"ec2:DescribeRouteTables"},
	Read: batched(ec2FilterValues, func(c *calls, ids []string) map[string]types.RouteTableAssociation {
		var associations []types.RouteTableAssociation
		for _, table := range routeTables(c, "association.route-table-association-id", ids...) {
			associations = append(associations, table.Associations...)
		}
		return keyed(associations, func(a types.RouteTableAssociation) *string { return a.RouteTableAssociationId })
	}),
	Map: func(out *output, r *source, a types.RouteTableAssociation) {
		out.Compare(properties{"RouteTableId": a.RouteTableId})
		out.Import("aws_route_table_association", orZero(a.SubnetId)+"/"+orZero(a.RouteTableId)).
			Identify(map[string]string{"id": r.PhysicalID}).
			Ref("subnet_id", a.SubnetId).
			Ref("route_table_id", a.RouteTableId)
	},
})

var _ = reads("EC2", "DescribeAddresses* DescribeAvailabilityZones DescribeEgressOnlyInternetGateways DescribeFlowLogs DescribeInternetGateways DescribeManagedPrefixLists DescribeNatGateways DescribeNetworkAcls DescribeNetworkInterfaces DescribePrefixLists DescribeRouteTables DescribeSecurityGroup* DescribeSubnets DescribeTags DescribeVpc*")
var _ = writes("aws_internet_gateway").in(networkFile, 2).order("vpc_id")
var _ = writes("aws_internet_gateway_attachment").in(networkFile, 2).order("internet_gateway_id vpc_id")
var _ = writes("aws_route").in(networkFile, 5).order("route_table_id destination_cidr_block destination_ipv6_cidr_block destination_prefix_list_id carrier_gateway_id core_network_arn egress_only_gateway_id gateway_id nat_gateway_id local_gateway_id network_interface_id transit_gateway_id vpc_endpoint_id vpc_peering_connection_id")
var _ = writes("aws_route_table").in(networkFile, 5).order("vpc_id route propagating_vgws")
var _ = writes("aws_route_table_association").in(networkFile, 6).order("subnet_id gateway_id route_table_id")
var _ = writes("aws_subnet").in(networkFile, 1).order("assign_ipv6_address_on_creation availability_zone availability_zone_id cidr_block customer_owned_ipv4_pool enable_dns64 enable_lni_at_device_index enable_resource_name_dns_aaaa_record_on_launch enable_resource_name_dns_a_record_on_launch ipv6_cidr_block ipv6_native ipv4_ipam_pool_id ipv4_netmask_length ipv6_ipam_pool_id ipv6_netmask_length map_customer_owned_ip_on_launch map_public_ip_on_launch outpost_arn private_dns_hostname_type_on_launch vpc_id").
	output("subnet_ids", "The id of each subnet", "id")
var _ = writes("aws_vpc").in(networkFile, 0).order("assign_generated_ipv6_cidr_block cidr_block enable_dns_hostnames enable_dns_support enable_network_address_usage_metrics instance_tenancy ipv4_ipam_pool_id ipv4_netmask_length ipv6_cidr_block ipv6_cidr_block_network_border_group ipv6_ipam_pool_id ipv6_netmask_length").
	output("vpc_ids", "The id of each VPC", "id")
