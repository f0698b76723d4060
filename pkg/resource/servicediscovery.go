package resource

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/service/servicediscovery"
	"github.com/aws/aws-sdk-go-v2/service/servicediscovery/types"
)

func cloudMapTags(c *calls, arn *string) map[string]string {
	client := servicediscovery.NewFromConfig(c.cfg)
	return keyValues(ask(c, client.ListTagsForResource, servicediscovery.ListTagsForResourceInput{ResourceARN: arn}).Tags)
}

type liveNamespace struct {
	types.Namespace
	// VPCID is the template's. Cloud Map does not return it, and a namespace cannot change its VPC.
	VPCID string
}

var _ = define("AWS::ServiceDiscovery::PrivateDnsNamespace", spec[liveNamespace]{
	Covers:  []string{"Name", "Description", "Vpc", "Tags"},
	Actions: []string{"servicediscovery:GetNamespace", "servicediscovery:ListTagsForResource"},
	Missing: []string{"NamespaceNotFound"},
	Read:    each(readNamespace),
	Tags:    func(c *calls, _ *source, n liveNamespace) map[string]string { return cloudMapTags(c, n.Arn) },
	Map: func(out *output, r *source, n liveNamespace) {
		out.Compare(properties{"Description": n.Description})
		out.Import("aws_service_discovery_private_dns_namespace", r.PhysicalID+":"+n.VPCID).
			Identify(map[string]string{"id": r.PhysicalID}).
			Provides("id", r.PhysicalID).
			Provides("arn", n.Arn).
			Provides("name", n.Name).
			Provides("hosted_zone", orZero(orZero(n.Properties).DnsProperties).HostedZoneId).
			String("name", n.Name).
			String("description", n.Description).
			Ref("vpc", n.VPCID)
	},
})

func readNamespace(c *calls, r *source) liveNamespace {
	client, vpc := servicediscovery.NewFromConfig(c.cfg), r.needs(c, "Vpc")
	namespace := orZero(ask(c, client.GetNamespace, servicediscovery.GetNamespaceInput{Id: &r.PhysicalID}).Namespace)
	return liveNamespace{namespace, vpc}
}

var _ = define("AWS::ServiceDiscovery::Service", spec[types.Service]{
	Covers: []string{
		"Name", "Description", "NamespaceId", "DnsConfig.{NamespaceId,RoutingPolicy}", "DnsConfig.DnsRecords.{TTL,Type}",
		"HealthCheckCustomConfig.FailureThreshold", "Type", "Tags",
	},
	Actions: []string{"servicediscovery:GetService", "servicediscovery:ListTagsForResource"},
	Missing: []string{"ServiceNotFound"},
	Read:    each(readDiscoveryService),
	Tags:    func(c *calls, _ *source, s types.Service) map[string]string { return cloudMapTags(c, s.Arn) },
	Map:     mapDiscoveryService,
})

//nolint:staticcheck // The provider still reads the deprecated NamespaceId and FailureThreshold.
func mapDiscoveryService(out *output, r *source, s types.Service) {
	out.Defer("a Route 53 health check", "health_check_config", s.HealthCheckConfig)
	dns := orZero(s.DnsConfig)
	out.Compare(properties{"Description": s.Description, "DnsConfig.RoutingPolicy": dns.RoutingPolicy})
	service := out.ImportBy("aws_service_discovery_service", "id", r.PhysicalID).
		Provides("arn", s.Arn).
		String("name", s.Name).
		String("description", s.Description)
	if s.Type == types.ServiceTypeHttp {
		service.String("type", ifDeclared(r, "Type", s.Type))
	}
	if len(dns.DnsRecords) == 0 {
		service.Ref("namespace_id", s.NamespaceId)
	} else {
		config := service.Block("dns_config").
			Ref("namespace_id", cmp.Or(dns.NamespaceId, s.NamespaceId)).
			Unless("routing_policy", dns.RoutingPolicy, "MULTIVALUE")
		for _, record := range dns.DnsRecords {
			config.Block("dns_records").Set("ttl", record.TTL).String("type", record.Type)
		}
	}
	if s.HealthCheckCustomConfig != nil {
		// Deprecated, but without it the provider replaces the service.
		service.Block("health_check_custom_config").Int("failure_threshold", s.HealthCheckCustomConfig.FailureThreshold)
	}
}

func readDiscoveryService(c *calls, r *source) types.Service {
	live := orZero(ask(c, servicediscovery.NewFromConfig(c.cfg).GetService, servicediscovery.GetServiceInput{Id: &r.PhysicalID}).Service)
	live.InstanceCount = nil
	return live
}

var _ = reads("ServiceDiscovery", "List* GetNamespace GetService")
var _ = writes("aws_service_discovery_private_dns_namespace").in(dnsFile, 3).order("name vpc description")
var _ = writes("aws_service_discovery_service").in(dnsFile, 3).order("name description dns_config health_check_config force_destroy health_check_custom_config namespace_id type")
