package resource

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"ecsodus/pkg/tf"
)

var _ = define("AWS::EC2::VPCEndpoint", spec[types.VpcEndpoint]{
	Covers: []string{
		"VpcId", "ServiceName", "ServiceRegion", "VpcEndpointType", "IpAddressType", "PrivateDnsEnabled", "SubnetIds", "SecurityGroupIds",
		"RouteTableIds", "PolicyDocument", "DnsOptions.{DnsRecordIpType,PrivateDnsOnlyForInboundResolverEndpoint}", "Tags",
	},
	Actions: []string{"ec2:DescribeVpcEndpoints", "ec2:DescribePrefixLists", "ec2:DescribeNetworkInterfaces"},
	Missing: []string{"InvalidVpcEndpointId.NotFound"},
	Read:    each(readEndpoint),
	Map:     mapEndpoint,
})

func mapEndpoint(out *output, r *source, e types.VpcEndpoint) {
	out.Defer("a VPC Lattice resource as its target", "resource_configuration_arn", e.ResourceConfigurationArn)
	out.Defer("a VPC Lattice network as its target", "service_network_arn", e.ServiceNetworkArn)
	groups := idsOf(e.Groups, func(group types.SecurityGroupIdentifier) *string { return group.GroupId })
	out.Compare(properties{"PrivateDnsEnabled": orZero(e.PrivateDnsEnabled)})
	out.CompareSet("SubnetIds", "", e.SubnetIds)
	out.CompareSet("RouteTableIds", "", e.RouteTableIds)
	b := out.ImportBy("aws_vpc_endpoint", "id", r.PhysicalID).
		Ref("vpc_id", e.VpcId).
		String("service_name", e.ServiceName).
		Unless("service_region", e.ServiceRegion, r.Stack.Region).
		Unless("vpc_endpoint_type", e.VpcEndpointType, types.VpcEndpointTypeGateway).
		Unless("ip_address_type", e.IpAddressType, types.IpAddressTypeIpv4).
		Bool("private_dns_enabled", e.PrivateDnsEnabled).
		Refs("subnet_ids", e.SubnetIds).
		Refs("security_group_ids", groups).
		Refs("route_table_ids", e.RouteTableIds)
	if document := orZero(e.PolicyDocument); !allowsAll(document) {
		b.JSON("policy", policy(document))
	}
	dns := orZero(e.DnsOptions)
	b.OptionalBlock("dns_options", func(b *tf.Body) {
		// These two are what AWS gives an interface and a gateway by itself.
		if dns.DnsRecordIpType != types.DnsRecordIpTypeServiceDefined {
			b.Unless("dns_record_ip_type", dns.DnsRecordIpType, types.DnsRecordIpTypeIpv4)
		}
		b.Bool("private_dns_only_for_inbound_resolver_endpoint", dns.PrivateDnsOnlyForInboundResolverEndpoint)
	})
	b.Tags(keyValues(e.Tags))
}

// allowsAll recognises the policy that AWS gives an endpoint without one. Some services refuse to be given any.
func allowsAll(document string) bool {
	var decoded struct{ Statement []map[string]any }
	all := []map[string]any{{"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}}
	return json.Unmarshal([]byte(document), &decoded) == nil && reflect.DeepEqual(decoded.Statement, all)
}

func readEndpoint(c *calls, r *source) types.VpcEndpoint {
	described := ask(c, ec2.NewFromConfig(c.cfg).DescribeVpcEndpoints, ec2.DescribeVpcEndpointsInput{VpcEndpointIds: []string{r.PhysicalID}})
	// A deleted endpoint is described for a while yet. EC2 spells the states in another case than its API model.
	return matching(c, described.VpcEndpoints, func(e types.VpcEndpoint) bool {
		return !strings.HasPrefix(strings.ToLower(string(e.State)), "delet")
	})
}

var _ = writes("aws_vpc_endpoint").in(networkFile, 7).order("auto_accept dns_options ip_address_type policy private_dns_enabled resource_configuration_arn route_table_ids security_group_ids service_name service_network_arn service_region subnet_configuration subnet_ids vpc_endpoint_type vpc_id")
