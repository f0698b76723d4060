package resource

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/apprunner"
	"github.com/aws/aws-sdk-go-v2/service/apprunner/types"
)

var _ = define("AWS::AppRunner::VpcConnector", spec[types.VpcConnector]{
	Proof:   plannedOnAddition,
	Covers:  []string{"VpcConnectorName", "Subnets", "SecurityGroups", "Tags"},
	Actions: []string{"apprunner:DescribeVpcConnector", "apprunner:ListTagsForResource"},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readConnector),
	Tags:    appRunnerTags[types.VpcConnector],
	Map: func(out *output, r *source, c types.VpcConnector) {
		out.ImportBy("aws_apprunner_vpc_connector", "arn", r.PhysicalID).
			String("vpc_connector_name", c.VpcConnectorName).
			Refs("subnets", c.Subnets).
			Refs("security_groups", c.SecurityGroups)
	},
})

func readConnector(c *calls, r *source) types.VpcConnector {
	client := apprunner.NewFromConfig(c.cfg)
	live := orZero(ask(c, client.DescribeVpcConnector, apprunner.DescribeVpcConnectorInput{VpcConnectorArn: &r.PhysicalID}).VpcConnector)
	c.failIf(strings.EqualFold(string(live.Status), string(types.VpcConnectorStatusInactive)), errMissing)
	return live
}

var _ = define("AWS::AppRunner::VpcIngressConnection", spec[types.VpcIngressConnection]{
	Proof:   plannedOnAddition,
	Covers:  []string{"VpcIngressConnectionName", "ServiceArn", "IngressVpcConfiguration.{VpcId,VpcEndpointId}", "Tags"},
	Actions: []string{"apprunner:DescribeVpcIngressConnection", "apprunner:ListTagsForResource"},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readIngressConnection),
	Tags:    appRunnerTags[types.VpcIngressConnection],
	Map: func(out *output, r *source, c types.VpcIngressConnection) {
		vpc := orZero(c.IngressVpcConfiguration)
		out.Compare(properties{"IngressVpcConfiguration.VpcEndpointId": vpc.VpcEndpointId})
		// Protected because its domain name cannot be had again.
		b := out.Import("aws_apprunner_vpc_ingress_connection", r.PhysicalID).Protect().
			Provides("domain_name", c.DomainName).
			String("name", c.VpcIngressConnectionName).
			Ref("service_arn", c.ServiceArn)
		b.Block("ingress_vpc_configuration").Ref("vpc_id", vpc.VpcId).Ref("vpc_endpoint_id", vpc.VpcEndpointId)
	},
})

func readIngressConnection(c *calls, r *source) types.VpcIngressConnection {
	client := apprunner.NewFromConfig(c.cfg)
	live := orZero(ask(c, client.DescribeVpcIngressConnection, apprunner.DescribeVpcIngressConnectionInput{VpcIngressConnectionArn: &r.PhysicalID}).VpcIngressConnection)
	c.failIf(live.Status == types.VpcIngressConnectionStatusDeleted, errMissing)
	return live
}

type liveCustomDomain struct{ WithWWW *bool }

// CloudFormation has no such type. Copilot's handler makes the association, and discovery gives it
// this type and the id "<domain>,<service ARN>".
var _ = define("AWS::AppRunner::CustomDomain", spec[liveCustomDomain]{
	Proof:    plannedOnAddition,
	Actions:  []string{"apprunner:DescribeCustomDomains"},
	Missing:  []string{"ResourceNotFoundException"},
	Labelled: true,
	Read:     each(readCustomDomain),
	Map: func(out *output, r *source, d liveCustomDomain) {
		out.Lacks(d.WithWWW == nil, "setting for the www subdomain")
		name, service, _ := strings.Cut(r.PhysicalID, ",")
		// Protected because any change replaces it, and the new one has other validation records.
		out.Import("aws_apprunner_custom_domain_association", r.PhysicalID).Protect().
			String("domain_name", name).
			Ref("service_arn", service).
			Set("enable_www_subdomain", d.WithWWW)
	},
})

func readCustomDomain(c *calls, r *source) liveCustomDomain {
	name, service, _ := strings.Cut(r.PhysicalID, ",")
	pages := apprunner.NewDescribeCustomDomainsPaginator(apprunner.NewFromConfig(c.cfg), &apprunner.DescribeCustomDomainsInput{ServiceArn: &service})
	domains := askAll(c, pages, func(page *apprunner.DescribeCustomDomainsOutput) []types.CustomDomain { return page.CustomDomains })
	return liveCustomDomain{matching(c, domains, func(d types.CustomDomain) bool { return orZero(d.DomainName) == name }).EnableWWWSubdomain}
}

var _ = writes("aws_apprunner_custom_domain_association").order("domain_name enable_www_subdomain service_arn")
var _ = writes("aws_apprunner_vpc_connector").order("vpc_connector_name subnets security_groups")
var _ = writes("aws_apprunner_vpc_ingress_connection").order("ingress_vpc_configuration name service_arn")
