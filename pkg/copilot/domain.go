package copilot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudfront"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
)

const (
	zoneType        = "AWS::Route53::HostedZone"
	recordType      = "AWS::Route53::RecordSet"
	certificateType = "AWS::CertificateManager::Certificate"
)

// addDomainObjects adds the certificates, App Runner domains and DNS records that no stack lists.
//
// Each goes to the one stack that it must move with, whose fate then decides its own: a certificate to
// the stack that asked for it, a record to the stack that holds its zone, and Copilot's records in the
// root zone to the app stack. Placing a record by its zone keeps it in one place when its writer is gone.
func addDomainObjects(ctx context.Context, reached accounts, inv *inventory.Inventory) error {
	d := newDomain(inv)
	var certificates []*certificate
	var zones []zone
	err := cmp.Or(atOnce(
		func() (err error) {
			if d.distributions, err = d.readDistributions(ctx, reached); err == nil {
				certificates, err = d.readCertificates(ctx, reached)
			}
			return err
		},
		func() (err error) { zones, err = d.readZones(ctx, reached); return err })...)
	if err != nil {
		return err
	}
	d.addCertificates(certificates)
	d.noteRecords(certificates)
	if err := d.addAppRunnerDomains(ctx, reached); err != nil {
		return err
	}
	d.addRecords(zones)
	return nil
}

// domain is an inventory with the lookups that its certificates and records need.
type domain struct {
	inv    *inventory.Inventory
	scopes *inventory.Scopes
	// app is nil once the app stack has been deleted.
	app *inventory.Stack
	// owners holds the earlier root of each object that one has imported, by import id.
	owners map[string]*inventory.EarlierRoot
	// held holds the import id of each object that a reopened root has.
	held map[string]bool
	// distributions holds the domain name of each of the app's distributions, by id.
	distributions map[string]string
	written       map[inventory.RecordKey]writing
}

func newDomain(inv *inventory.Inventory) *domain {
	d := &domain{inv: inv, scopes: inv.Scopes(), owners: map[string]*inventory.EarlierRoot{}, held: map[string]bool{}, written: map[inventory.RecordKey]writing{}}
	for _, root := range inv.Reopened {
		for _, object := range root.Owned {
			d.held[object.ID] = true
		}
	}
	for i, root := range inv.Earlier {
		for _, object := range root.Owned {
			d.owners[object.ID] = &inv.Earlier[i]
		}
	}
	if d.app = d.inv.StackOf(inventory.KindApp, "", ""); d.app != nil {
		// Copilot's record of the app may have been removed after an earlier execution.
		inv.Domain = cmp.Or(inv.Domain, d.app.Parameters["AppDomainName"])
		inv.RootZoneID = cmp.Or(inv.RootZoneID, d.app.Parameters["AppDomainHostedZoneID"])
	}
	return d
}

// listed returns the first stack that lists a resource with this physical id.
func (d *domain) listed(physicalID string) *inventory.Stack {
	for stack, r := range d.inv.Resources() {
		if r.OutOfBand == nil && r.PhysicalID == physicalID {
			return stack
		}
	}
	return nil
}

// place adds an object to a stack, unless another root owns it. In the stacks of a root that is not
// written again, whatever it did not import stays outside.
func (d *domain) place(stack *inventory.Stack, r *inventory.Resource) {
	root := d.inv.EarlierRootOf(stack.ID)
	if root == nil || !importedWith(root, stack, r.LogicalID) {
		if d.owners[r.PhysicalID] != nil {
			return
		}
		if root != nil && r.OutOfBand.External == "" {
			r.OutOfBand.External = fmt.Sprintf("Root %s was imported without it. It must stay; import it by hand.", root.Name)
		}
	}
	stack.Resources = append(stack.Resources, r)
}

func importedWith(root *inventory.EarlierRoot, stack *inventory.Stack, logicalID string) bool {
	return slices.ContainsFunc(root.Stacks, func(s inventory.EarlierStack) bool { return s.ID == stack.ID && s.Fates[logicalID] == "import" })
}

// cloudFrontRegion is the only region whose certificates a distribution can use.
const cloudFrontRegion = "us-east-1"

// readDistributions returns the domain name of each distribution that a stack lists or an earlier root
// owns, by id. Nothing else tells an alias to one of them from an alias to somebody else's.
func (d *domain) readDistributions(ctx context.Context, reached accounts) (map[string]string, error) {
	places := map[string]inventory.Place{}
	for root, object := range d.inv.Owned() {
		if object.Type == "aws_cloudfront_distribution" {
			places[object.ID] = mainPlace(root)
		}
	}
	for stack, r := range d.inv.Resources() {
		if r.Type == "AWS::CloudFront::Distribution" && r.PhysicalID != "" {
			places[r.PhysicalID] = stack.Place
		}
	}
	hosts := map[string]string{}
	for id, place := range places {
		described, err := cloudfront.NewFromConfig(reached.at(place)).GetDistribution(ctx, &cloudfront.GetDistributionInput{Id: &id})
		if err == nil && described.Distribution != nil {
			hosts[id] = inventory.DNSName(aws.ToString(described.Distribution.DomainName))
		} else if err != nil && cloud.ErrorCode(err) != "NoSuchDistribution" {
			return nil, fmt.Errorf("reading distribution %s: %w", id, err)
		}
	}
	return hosts, nil
}
