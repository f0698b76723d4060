package resource

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

var _ = define("AWS::EC2::EIP", spec[types.Address]{
	Covers:    []string{"Domain", "NetworkBorderGroup", "PublicIpv4Pool", "Tags"},
	Momentary: []string{"Address", "IpamPoolId", "TransferAddress"},
	Actions:   []string{"ec2:DescribeAddresses", "ec2:DescribeAddressesAttribute"},
	Noise:     []string{"gateway", "attachment"},
	Read:      batched(ec2FilterValues, readAddresses),
	Map: func(out *output, r *source, a types.Address) {
		out.Defer("a customer-owned pool", "customer_owned_ipv4_pool", a.CustomerOwnedIpv4Pool)
		if r.property("InstanceId").Absent() && len(r.siblings("AWS::EC2::EIPAssociation")) > 0 {
			a.InstanceId = nil // The association owns that.
		}
		// Others may have put the address on their allow-lists, and a released one does not come back.
		out.ImportBy("aws_eip", "id", orZero(a.AllocationId)).Protect().
			Provides("public_ip", a.PublicIp).
			String("domain", a.Domain).
			Ref("instance", a.InstanceId).
			Unless("network_border_group", a.NetworkBorderGroup, r.Stack.Region).
			Unless("public_ipv4_pool", a.PublicIpv4Pool, "amazon").
			Tags(keyValues(a.Tags))
	},
})

// readAddresses takes IP addresses, which are the physical ids. Terraform knows each by its allocation.
func readAddresses(c *calls, ips []string) map[string]types.Address {
	described := ask(c, ec2.NewFromConfig(c.cfg).DescribeAddresses, ec2.DescribeAddressesInput{Filters: ec2Filter("public-ip", ips...)})
	return keyed(described.Addresses, func(a types.Address) *string { return a.PublicIp })
}

var _ = define("AWS::EC2::NatGateway", spec[types.NatGateway]{
	Covers:    []string{"AllocationId", "ConnectivityType", "PrivateIpAddress", "SecondaryAllocationIds", "SecondaryPrivateIpAddresses", "SubnetId", "Tags"},
	Momentary: []string{"MaxDrainDurationSeconds"},
	Actions:   []string{"ec2:DescribeNatGateways"},
	Read:      batched(ec2FilterValues, readNATGateways),
	Map: func(out *output, r *source, g types.NatGateway) {
		if g.AvailabilityMode == types.AvailabilityModeRegional {
			out.Defer("regional availability", "availability_mode", g.AvailabilityMode)
			out.Defer("regional availability", "vpc_id", g.VpcId)
			g.NatGatewayAddresses = nil // They are by zone, and the provider writes those that AWS does not choose.
		}
		// The provider reads the subnet and addresses only of a gateway that is said to be zonal.
		out.Untold(g.AvailabilityMode == "", "availability mode")
		out.Untold(g.ConnectivityType == "", "connectivity type")
		out.Compare(properties{"SubnetId": g.SubnetId})
		var primary types.NatGatewayAddress
		var allocations, privateIPs []string
		for _, address := range g.NatGatewayAddresses {
			if orZero(address.IsPrimary) || len(g.NatGatewayAddresses) == 1 {
				primary = address
				continue
			}
			privateIPs = append(privateIPs, orZero(address.PrivateIp))
			if address.AllocationId != nil {
				allocations = append(allocations, *address.AllocationId)
			}
		}
		out.ImportBy("aws_nat_gateway", "id", r.PhysicalID).
			Ref("allocation_id", primary.AllocationId).
			Ref("subnet_id", g.SubnetId).
			Unless("connectivity_type", g.ConnectivityType, "public").
			String("private_ip", ifDeclared(r, "PrivateIpAddress", primary.PrivateIp)).
			Refs("secondary_allocation_ids", allocations).
			Strings("secondary_private_ip_addresses", privateIPs).
			Tags(keyValues(g.Tags))
	},
})

func readNATGateways(c *calls, ids []string) map[string]types.NatGateway {
	pages := ec2.NewDescribeNatGatewaysPaginator(ec2.NewFromConfig(c.cfg), &ec2.DescribeNatGatewaysInput{Filter: ec2Filter("nat-gateway-id", ids...)})
	gateways := askAll(c, pages, func(page *ec2.DescribeNatGatewaysOutput) []types.NatGateway { return page.NatGateways })
	// EC2 goes on describing a deleted gateway for about an hour.
	gateways = slices.DeleteFunc(gateways, func(g types.NatGateway) bool {
		return g.State != types.NatGatewayStateAvailable && g.State != types.NatGatewayStatePending
	})
	return keyed(gateways, func(g types.NatGateway) *string { return g.NatGatewayId })
}

// ifDeclared returns a live value if the template sets the property. Otherwise AWS picked the value, and
// would pick another for a rebuilt object; the provider computes such an argument when it is left out.
func ifDeclared[T any](r *source, property string, live T) T {
	if r.property(property).Absent() {
		var none T
		return none
	}
	return live
}

var _ = writes("aws_eip").in(networkFile, 3).order("address associate_with_private_ip customer_owned_ipv4_pool domain instance ipam_pool_id network_border_group network_interface public_ipv4_pool").
	output("public_ips", "Each Elastic IP address, such as those that private subnets call out from", "public_ip")
var _ = writes("aws_nat_gateway").in(networkFile, 4).order("allocation_id availability_mode availability_zone_address connectivity_type private_ip subnet_id secondary_allocation_ids secondary_private_ip_address_count secondary_private_ip_addresses vpc_id").
	waits(wait{For: "aws_internet_gateway_attachment", Reason: "It needs the VPC's gateway"})
