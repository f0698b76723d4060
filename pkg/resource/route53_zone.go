package resource

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
)

type liveZone struct {
	Name, Comment, DelegationSet string
	Private, AcceleratedRecovery bool
	LinkedService                *types.LinkedService
	VPCs                         []types.VPC
	NameServers                  []string
	// Tags is a pointer so that a zone with none differs from one whose tags were not read.
	Tags *map[string]string
}

// A zone's records are resources of their own, whether or not a stack lists them.
var _ = define("AWS::Route53::HostedZone", spec[liveZone]{
	Covers: []string{"Name", "HostedZoneConfig.Comment", "HostedZoneTags", "VPCs.{VPCId,VPCRegion}"},
	// Another root's final copy looks the zone up by its name, with ListHostedZones.
	Actions: []string{"route53:GetHostedZone", "route53:ListHostedZones", "route53:ListResourceRecordSets", "route53:ListTagsForResource"},
	Missing: []string{"NoSuchHostedZone"},
	Read:    each(readZone),
	Map:     mapZone,
})

func mapZone(out *output, r *source, z liveZone) {
	out.Lacks(z.Name == "", "name")
	out.Lacks(z.Tags == nil, "tags")
	out.Lacks(z.Private && len(z.VPCs) == 0, "VPCs")
	out.Unsupported(z.LinkedService != nil, "another service as its owner")
	out.Compare(properties{"HostedZoneConfig.Comment": z.Comment})
	b := out.ImportBy("aws_route53_zone", "zone_id", r.PhysicalID).
		Protect().
		ProvidesSet("name_servers", z.NameServers).
		String("name", inventory.DNSName(z.Name)).
		// Left out, it would become the provider's own.
		Set("comment", z.Comment).
		String("delegation_set_id", z.DelegationSet).
		Bool("enable_accelerated_recovery", z.AcceleratedRecovery)
	for _, vpc := range sortedBy(z.VPCs, func(v types.VPC) string { return orZero(v.VPCId) }) {
		b.Block("vpc").Ref("vpc_id", vpc.VPCId).String("vpc_region", vpc.VPCRegion)
	}
	b.Tags(orZero(z.Tags))
}

func readZone(c *calls, r *source) liveZone {
	client := cloud.Route53(c.cfg)
	described := ask(c, client.GetHostedZone, route53.GetHostedZoneInput{Id: &r.PhysicalID})
	tagged := ask(c, client.ListTagsForResource, route53.ListTagsForResourceInput{ResourceType: types.TagResourceTypeHostedzone, ResourceId: &r.PhysicalID})
	zone := orZero(described.HostedZone)
	tags := keyValues(orZero(tagged.ResourceTagSet).Tags)
	return liveZone{
		Name:                orZero(zone.Name),
		Comment:             orZero(orZero(zone.Config).Comment),
		DelegationSet:       strings.TrimPrefix(orZero(orZero(described.DelegationSet).Id), "/delegationset/"),
		Private:             orZero(zone.Config).PrivateZone,
		AcceleratedRecovery: orZero(zone.Features).AcceleratedRecoveryStatus == types.AcceleratedRecoveryStatusEnabled,
		LinkedService:       zone.LinkedService,
		VPCs:                described.VPCs,
		NameServers:         slices.Sorted(slices.Values(orZero(described.DelegationSet).NameServers)),
		Tags:                &tags,
	}
}

var _ = reads("Route 53", "List* GetHostedZone GetDNSSEC")
var _ = writes("aws_route53_zone").in(dnsFile, 0).order("name comment delegation_set_id enable_accelerated_recovery force_destroy vpc").
	output("zone_ids", "The id of each hosted zone", "zone_id")
