package copilot

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
)

// zone is a hosted zone, with the stack that its records move with.
type zone struct {
	id      string
	stack   *inventory.Stack
	root    bool
	records []types.ResourceRecordSet
}

// readZones reads the zones that stacks list, and the root zone. A Cloud Map namespace's zone is not
// among them: Cloud Map owns it and every record in it.
func (d *domain) readZones(ctx context.Context, reached accounts) ([]zone, error) {
	var zones []zone
	for stack, r := range d.inv.Resources() {
		if r.Type == zoneType && r.PhysicalID != "" && stack.Kind != inventory.KindTask {
			zones = append(zones, zone{id: r.PhysicalID, stack: stack})
		}
	}
	if d.app != nil && d.inv.RootZoneID != "" {
		zones = append(zones, zone{id: d.inv.RootZoneID, stack: d.app, root: true})
	}
	for i, z := range zones {
		var err error
		if zones[i].records, err = cloud.ZoneRecords(ctx, reached.at(z.stack.Place), z.id); err != nil {
			return nil, fmt.Errorf("reading the records of hosted zone %s: %w", z.id, err)
		}
	}
	return zones, nil
}

func (z zone) name() string {
	for _, record := range z.records {
		if record.Type == types.RRTypeSoa {
			return inventory.DNSName(aws.ToString(record.Name))
		}
	}
	return ""
}

// claim is a record that an existing resource declares.
type claim struct {
	inventory.DeclaredRecord
	stack     *inventory.Stack
	logicalID string
}

func (d *domain) claims() []claim {
	var claims []claim
	for _, stack := range d.inv.Stacks {
		template, scope, err := d.scopes.Of(stack)
		if err != nil {
			// Such a stack is kept, and so are its environment's zones and the app's.
			continue
		}
		for _, r := range template.Resources {
			if stack.Resource(r.LogicalID) == nil {
				continue
			}
			for _, declared := range inventory.DeclaredRecords(r.Type, scope.Properties(r)) {
				// A teardown takes away what a template refers to. Its root's state says what it owned.
				if declared.Exact || d.inv.EarlierRootOf(stack.ID) == nil {
					claims = append(claims, claim{declared, stack, r.LogicalID})
				}
			}
		}
	}
	return claims
}

func (d *domain) addRecords(zones []zone) {
	claims := d.claims()
	d.addForeignZones(claims)
	for _, z := range zones {
		zoneName := z.name()
		for _, record := range z.records {
			key := inventory.RecordKey{
				Zone: z.id, Name: inventory.DNSName(aws.ToString(record.Name)), Type: string(record.Type), SetID: aws.ToString(record.SetIdentifier),
			}
			w, byCopilot := d.written[key]
			ofTheZone := key.Name == zoneName && (record.Type == types.RRTypeNs || record.Type == types.RRTypeSoa)
			declared := slices.ContainsFunc(claims, func(c claim) bool { return c.Exact && c.MayBe(key, zoneName) })
			if ofTheZone || declared || z.root && !byCopilot {
				continue
			}
			r := &inventory.Resource{LogicalID: "record:" + key.ID(), Type: recordType, PhysicalID: key.ID(), OutOfBand: d.describe(z, key, record, w)}
			if i := slices.IndexFunc(claims, func(c claim) bool { return c.MayBe(key, zoneName) }); i >= 0 {
				r.Problem = fmt.Sprintf("it may belong to %s of %s, whose template does not tell which records it holds", claims[i].logicalID, claims[i].stack.Path)
			}
			d.place(z.stack, r)
		}
	}
}

// describe says where a record came from, and when it is left outside Terraform. w is empty for one
// that Copilot is not known to have written.
func (d *domain) describe(z zone, key inventory.RecordKey, record types.ResourceRecordSet, w writing) *inventory.OutOfBand {
	o := &inventory.OutOfBand{
		Origin:    fmt.Sprintf("No stack lists the %s record %s.", key.Type, key.Name),
		WhileKept: "Its zone is kept. It must stay, and is imported when the zone moves.",
	}
	if w.writer != "" {
		o.Origin = fmt.Sprintf("The %s record %s was written by %s, %s.", key.Type, key.Name, w.writer, w.purpose)
	}
	switch {
	case record.TrafficPolicyInstanceId != nil:
		o.External = "A traffic policy owns it. It must stay."
	case d.held[key.ID()]: // Its writer may be gone by now.
	case w.writer == "" && d.owners[key.ID()] == nil:
		// Route 53 does not say who wrote a record.
		o.External = "Nothing shows that it is the app's: another stack or Terraform state may own it. It stays as it is, and the zone's Terraform never removes it."
	case !z.root:
	case !w.intact(record):
		o.External = "It is in the root zone, and someone has changed it since, so it is theirs. It must stay."
	case !d.inv.Selection.ImportRootZoneRecords:
		o.External = "It is in the root zone, which is not the app's. It must stay; --import-root-zone-records would import it."
	default:
		o.WhileKept = "It is in the root zone, whose records move with the app stack, and that is kept. It must stay."
	}
	return o
}

// addForeignZones adds the zones that stacks put records in, but that are the customer's.
func (d *domain) addForeignZones(claims []claim) {
	for _, c := range claims {
		logicalID := "external:" + c.Zone
		if c.Zone == "" || d.listed(c.Zone) != nil || c.stack.Resource(logicalID) != nil {
			continue
		}
		d.place(c.stack, &inventory.Resource{LogicalID: logicalID, Type: zoneType, PhysicalID: c.Zone, OutOfBand: &inventory.OutOfBand{
			Origin:   "Used by " + c.logicalID + ".",
			External: "The zone was made outside Copilot, and is never imported or changed.",
		}})
	}
}
