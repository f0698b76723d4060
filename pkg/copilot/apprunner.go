package copilot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/apprunner"
	"github.com/aws/aws-sdk-go-v2/service/apprunner/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
)

const (
	appRunnerServiceType = "AWS::AppRunner::Service"
	// associationType is a name of ours: CloudFormation has no type for App Runner's custom domains.
	associationType = "AWS::AppRunner::CustomDomain"
)

// association is a custom domain of an App Runner service.
type association struct {
	types.CustomDomain
	service, target string
}

// id is the association's import id.
func (a association) id() string { return aws.ToString(a.DomainName) + "," + a.service }

// addAppRunnerDomains adds the custom domains of each Request-Driven Web Service, and notes the records
// that Copilot wrote for them. Once a service's stack is gone, the association that its root owns still tells.
func (d *domain) addAppRunnerDomains(ctx context.Context, reached accounts) error {
	for stack, r := range d.inv.Resources() {
		if r.Type != appRunnerServiceType || r.PhysicalID == "" || stack.Kind != inventory.KindWorkload {
			continue
		}
		associations, err := readAssociations(ctx, reached.at(stack.Place), r.PhysicalID)
		if err != nil {
			return err
		}
		for _, a := range associations {
			d.addAssociation(stack, a)
		}
	}
	for root, object := range d.inv.Owned() {
		if object.Type != "aws_apprunner_custom_domain_association" {
			continue
		}
		_, service, _ := strings.Cut(object.ID, ",")
		associations, err := readAssociations(ctx, reached.at(mainPlace(root)), service)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(associations, func(a association) bool { return a.id() == object.ID }); i >= 0 {
			d.noteAssociation(associations[i], "a custom resource of root "+root.Name)
		}
	}
	return nil
}

func (d *domain) addAssociation(stack *inventory.Stack, a association) {
	name := aws.ToString(a.DomainName)
	o := &inventory.OutOfBand{
		Origin:   fmt.Sprintf("No handle names the custom domain %s of the service.", name),
		External: "It was associated outside Copilot, and stays as it is.",
	}
	if handle := d.associator(stack, name); handle != "" {
		writer := handle + " of " + stack.Path
		o = &inventory.OutOfBand{Origin: fmt.Sprintf("The custom domain %s was associated by %s.", name, writer)}
		d.noteAssociation(a, writer)
	}
	d.place(stack, &inventory.Resource{LogicalID: "domain:" + name, Type: associationType, PhysicalID: a.id(), OutOfBand: o})
}

// associator returns the handle that associated a custom domain, or "".
func (d *domain) associator(stack *inventory.Stack, name string) string {
	for _, r := range stack.Resources {
		if d.isHandle(stack, r) && r.Type == "Custom::CustomDomainFunction" {
			if alias, ok := d.scopes.Properties(stack, r.LogicalID).Get("CustomDomain").Text(); ok && inventory.DNSName(alias) == inventory.DNSName(name) {
				return r.LogicalID
			}
		}
	}
	return ""
}

// noteAssociation notes an association's records. Copilot's handler writes them all in the root zone.
func (d *domain) noteAssociation(a association, writer string) {
	d.note(d.inv.RootZoneID, aws.ToString(a.DomainName), "CNAME", writing{writer, "as App Runner's custom domain", holds(a.target)})
	for _, record := range a.CertificateValidationRecords {
		d.note(d.inv.RootZoneID, aws.ToString(record.Name), "CNAME", writing{writer, "and App Runner cannot renew the certificate without it", holds(aws.ToString(record.Value))})
	}
}

// readAssociations returns a service's custom domains by name, and none if it has been deleted.
func readAssociations(ctx context.Context, cfg aws.Config, service string) ([]association, error) {
	var found []association
	client := apprunner.NewFromConfig(cfg)
	for pages := apprunner.NewDescribeCustomDomainsPaginator(client, &apprunner.DescribeCustomDomainsInput{ServiceArn: &service}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if cloud.ErrorCode(err) == "ResourceNotFoundException" {
			return nil, nil
		} else if err != nil {
			return nil, fmt.Errorf("reading the custom domains of %s: %w", service, err)
		}
		for _, domain := range page.CustomDomains {
			found = append(found, association{domain, service, aws.ToString(page.DNSTarget)})
		}
	}
	slices.SortFunc(found, func(a, b association) int { return strings.Compare(a.id(), b.id()) })
	return found, nil
}
