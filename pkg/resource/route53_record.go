package resource

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/tf"
)

type liveRecords struct{ Records []liveRecord }

type liveRecord struct {
	Zone string
	types.ResourceRecordSet
}

func (l liveRecord) key() inventory.RecordKey {
	return inventory.RecordKey{Zone: l.Zone, Name: inventory.DNSName(orZero(l.Name)), Type: string(l.Type), SetID: orZero(l.SetIdentifier)}
}

// Comment is the note on the change that made the record, which Route 53 does not keep with it.
var recordProperties = []string{
	"HostedZoneId", "HostedZoneName", "Comment", "Name", "Type", "SetIdentifier", "TTL", "ResourceRecords", "AliasTarget",
	"HealthCheckId", "Weight", "Failover", "Region", "GeoLocation", "MultiValueAnswer", "CidrRoutingConfig",
}

var _ = define("AWS::Route53::RecordSet", recordsSpec(recordProperties...))

var _ = define("AWS::Route53::RecordSetGroup", recordsSpec(
	"HostedZoneId", "HostedZoneName", "Comment", "RecordSets.{"+strings.Join(recordProperties, ",")+"}",
))

func recordsSpec(covers ...string) spec[liveRecords] {
	return spec[liveRecords]{
		Covers:   covers,
		Actions:  []string{"route53:GetHostedZone", "route53:ListHostedZonesByName", "route53:ListResourceRecordSets"},
		Labelled: true,
		// One batch, so that a zone is listed once however many records it has.
		Read: reader[liveRecords]{math.MaxInt, readRecords},
		Map:  mapRecords,
	}
}

// wantedRecords returns the records that a resource stands for.
func (r *source) wantedRecords() []inventory.DeclaredRecord {
	if r.OutOfBand == nil {
		return inventory.DeclaredRecords(r.Type, r.Properties)
	}
	key, ok := inventory.ParseRecordID(r.PhysicalID)
	return []inventory.DeclaredRecord{{RecordKey: key, Exact: ok}}
}

func mapRecords(out *output, r *source, live liveRecords) {
	for _, wanted := range r.wantedRecords() {
		i := slices.IndexFunc(live.Records, func(l liveRecord) bool { return wanted.MayBe(l.key(), wanted.ZoneName) })
		switch {
		case !wanted.Exact:
			out.Block("its template does not tell the zone, name, type and set id of each of its records")
			return
		case i < 0:
			out.Block("its %s record %s was not found in its zone", wanted.Type, wanted.Name)
		default:
			mapRecord(out, r, live.Records[i])
		}
	}
}

func mapRecord(out *output, r *source, record liveRecord) {
	key := record.key()
	out.Only("record "+key.Name, record.ResourceRecordSet, "Name", "Type", "SetIdentifier", "TTL", "ResourceRecords", "AliasTarget",
		"HealthCheckId", "Weight", "Failover", "Region", "GeoLocation", "MultiValueAnswer", "CidrRoutingConfig")
	out.Lacks(record.AliasTarget == nil && (record.TTL == nil || len(record.ResourceRecords) == 0), "values")
	if r.claimed("aws_route53_record", key.ID()) {
		out.Block("an earlier root has imported its %s record %s", key.Type, key.Name)
	}

	resource := out.ImportAs("aws_route53_record", key.ID(), r.recordLabel(record))
	if record.validatesCertificate() {
		resource.Protect()
	}
	resource.RefTo("zone_id", "aws_route53_zone", key.Zone).
		String("name", key.Name).
		String("type", key.Type).
		String("set_identifier", key.SetID).
		String("health_check_id", record.HealthCheckId).
		Bool("multivalue_answer_routing_policy", record.MultiValueAnswer)
	if record.AliasTarget != nil {
		alias := resource.Block("alias")
		r.writeAliasTarget(alias, *record.AliasTarget)
		alias.Set("evaluate_target_health", record.AliasTarget.EvaluateTargetHealth)
	} else {
		out.Compare(properties{"TTL": record.TTL})
		resource.Set("ttl", record.TTL).Strings("records", recordValues(out, record))
	}
	writeRouting(&resource.Body, record)
}

// recordValues keeps final dots as they are stored, since the provider compares values as text.
func recordValues(out *output, record liveRecord) []string {
	var values []string
	for _, item := range record.ResourceRecords {
		value := orZero(item.Value)
		if record.Type == types.RRTypeTxt || record.Type == types.RRTypeSpf {
			// The provider takes the outermost quotes off, and always puts them back.
			quoted := len(value) >= 2 && strings.HasPrefix(value, `"`) && strings.HasSuffix(value, `"`)
			out.Unsupported(!quoted, "a text value without quotes around it")
			value = strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`)
		}
		values = append(values, value)
	}
	return values
}

// writeAliasTarget spells a load balancer of the environment as that does itself, so that it becomes a
// reference. Route 53 stores the name in lower case, and the provider ignores the difference.
func (r *source) writeAliasTarget(b *tf.Body, target types.AliasTarget) {
	name := inventory.DNSName(orZero(target.DNSName))
	for _, balancer := range r.app.byType["AWS::ElasticLoadBalancingV2::LoadBalancer"] {
		var live struct{ DNSName string }
		if json.Unmarshal(balancer.Live, &live) != nil {
			continue
		}
		prefix, found := strings.CutSuffix(name, strings.ToLower(live.DNSName))
		if found && (prefix == "" || prefix == "dualstack.") && balancer.Stack.Environment == r.Stack.Environment {
			b.Embed("name", prefix+live.DNSName).RefTo("zone_id", "aws_lb", target.HostedZoneId)
			return
		}
	}
	if slices.Contains(slices.Collect(maps.Values(cloudFrontZones)), orZero(target.HostedZoneId)) {
		b.RefTo("name", "aws_cloudfront_distribution", name).RefTo("zone_id", "aws_cloudfront_distribution", target.HostedZoneId)
		return
	}
	b.String("name", name).RefTo("zone_id", "aws_route53_zone", target.HostedZoneId)
}

func writeRouting(b *tf.Body, record liveRecord) {
	location, cidr := orZero(record.GeoLocation), orZero(record.CidrRoutingConfig)
	b.OptionalBlock("weighted_routing_policy", func(b *tf.Body) { b.Set("weight", record.Weight) }).
		OptionalBlock("failover_routing_policy", func(b *tf.Body) { b.String("type", record.Failover) }).
		OptionalBlock("latency_routing_policy", func(b *tf.Body) { b.String("region", record.Region) }).
		OptionalBlock("geolocation_routing_policy", func(b *tf.Body) {
			b.String("continent", location.ContinentCode).String("country", location.CountryCode).String("subdivision", location.SubdivisionCode)
		}).
		OptionalBlock("cidr_routing_policy", func(b *tf.Body) {
			b.String("collection_id", cidr.CollectionId).String("location_name", cidr.LocationName)
		})
}

// validatesCertificate goes by the value, which still tells when the certificate's handle is gone.
func (l liveRecord) validatesCertificate() bool {
	return l.Type == types.RRTypeCname && len(l.ResourceRecords) == 1 &&
		strings.HasSuffix(inventory.DNSName(orZero(l.ResourceRecords[0].Value)), ".acm-validations.aws")
}

// recordLabel names a record without its environment's domain, and without a validation's token.
func (r *source) recordLabel(record liveRecord) string {
	key, inv := record.key(), r.app.inv
	name, kind := "."+strings.Replace(key.Name, "*", "wildcard", 1), key.Type
	if record.validatesCertificate() {
		_, validated, _ := strings.Cut(key.Name, ".")
		name, kind = "."+validated, "validation"
	}
	environment := "." + r.Stack.Environment + "." + inv.App + "."
	for _, domain := range []string{environment + inv.Domain, environment + "internal", "." + inv.Domain} {
		if rest, ok := strings.CutSuffix(name, domain); ok {
			name = rest
			break
		}
	}
	return name + " " + kind + " " + key.SetID
}

// readRecords leaves out what it does not find. Map then says which record is missing, and why.
func readRecords(c *calls, batch []*source) map[*source]liveRecords {
	zones := map[string]map[inventory.RecordKey]liveRecord{}
	found := map[*source]liveRecords{}
	for _, r := range batch {
		var live liveRecords
		for _, wanted := range r.wantedRecords() {
			if !wanted.Exact {
				continue
			}
			key := locate(c, wanted)
			if zones[key.Zone] == nil && c.err == nil {
				zones[key.Zone] = recordsByKey(c, key.Zone)
			}
			if record, ok := zones[key.Zone][key]; ok {
				live.Records = append(live.Records, record)
			}
		}
		found[r] = live
	}
	return found
}

func recordsByKey(c *calls, zone string) map[inventory.RecordKey]liveRecord {
	records, err := cloud.ZoneRecords(c.ctx, c.cfg, zone)
	c.fail(err)
	byKey := map[inventory.RecordKey]liveRecord{}
	for _, set := range records {
		record := liveRecord{zone, set}
		byKey[record.key()] = record
	}
	return byKey
}

// locate fills in the id of a zone that the template gives by name.
func locate(c *calls, wanted inventory.DeclaredRecord) inventory.RecordKey {
	key := wanted.RecordKey
	if key.Zone != "" {
		return key
	}
	// The list starts at the name, so its first two entries show whether just one zone has it.
	listed := ask(c, cloud.Route53(c.cfg).ListHostedZonesByName, route53.ListHostedZonesByNameInput{DNSName: &wanted.ZoneName, MaxItems: new(int32(2))})
	zones := slices.DeleteFunc(listed.HostedZones, func(z types.HostedZone) bool { return inventory.DNSName(orZero(z.Name)) != wanted.ZoneName })
	c.failIf(len(zones) != 1, problem("its template names the zone "+wanted.ZoneName+", and not exactly one zone has that name"))
	key.Zone = strings.TrimPrefix(orZero(first(zones).Id), "/hostedzone/")
	return key
}

var _ = writes("aws_route53_record").in(dnsFile, 1).order("zone_id name type ttl records set_identifier health_check_id alias cidr_routing_policy failover_routing_policy geolocation_routing_policy geoproximity_routing_policy latency_routing_policy multivalue_answer_routing_policy weighted_routing_policy allow_overwrite")
