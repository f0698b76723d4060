package copilot

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/acm/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/resume"
)

// certificate is one that Copilot asked for.
type certificate struct {
	// CertificateDetail is empty if the certificate has been deleted.
	types.CertificateDetail
	arn, region string
	// place is that of the stack which asked for it, and which may be gone.
	place inventory.Place
	// handle is the logical id of the custom resource that names it, if one does.
	handle string
}

// readCertificates finds the certificates that handles name, that carry the app's tags, and that
// earlier roots own. Those that handles name come first.
func (d *domain) readCertificates(ctx context.Context, reached accounts) ([]*certificate, error) {
	found := map[string]*certificate{}
	add := func(id string, place inventory.Place, handle string) {
		if parsed, err := arn.Parse(id); err == nil && parsed.Service == "acm" && found[id] == nil {
			found[id] = &certificate{arn: id, region: parsed.Region, place: place, handle: handle}
		}
	}
	for stack, r := range d.inv.Resources() {
		if d.isHandle(stack, r) {
			add(r.PhysicalID, stack.Place, r.LogicalID)
		}
	}
	if d.inv.Domain == "" && len(found) == 0 {
		return nil, nil
	}
	for _, at := range sitesOf(d.inv) {
		cfg, readable := reached[at.account]
		if !readable {
			continue
		}
		regions := []string{at.region}
		if len(d.distributions) > 0 {
			regions = slices.Compact(append(regions, cloudFrontRegion))
		}
		for _, region := range regions {
			tagged, err := d.taggedCertificates(ctx, acm.NewFromConfig(cloud.In(cfg, region)))
			if err != nil {
				return nil, fmt.Errorf("looking for the app's certificates in %s: %w", region, err)
			}
			for id, stack := range tagged {
				// Once a workload is gone its tags point to the environment, while its root knows better.
				owner := d.owners[id]
				if siteOf(stack.Place) == at && (owner == nil || d.inv.Stack(mainPlace(*owner).Path) != nil) {
					add(id, stack.Place, "")
				}
			}
		}
	}
	for root, object := range d.inv.Owned() {
		if object.Type == "aws_acm_certificate" {
			add(object.ID, mainPlace(root), "")
		}
	}

	var named, others []*certificate
	for _, id := range slices.Sorted(maps.Keys(found)) {
		c := found[id]
		client := acm.NewFromConfig(reached.at(c.place), func(o *acm.Options) { o.Region = c.region })
		described, err := client.DescribeCertificate(ctx, &acm.DescribeCertificateInput{CertificateArn: &id})
		if err == nil && described.Certificate != nil {
			c.CertificateDetail = *described.Certificate
		} else if cloud.Unless(err, certificateGone) != nil {
			return nil, fmt.Errorf("reading certificate %s: %w", id, err)
		}
		if c.handle != "" {
			named = append(named, c)
		} else {
			others = append(others, c)
		}
	}
	return append(named, others...), nil
}

// isHandle leaves out users' custom resources: what the id of one names may be anybody's.
func (d *domain) isHandle(stack *inventory.Stack, r *inventory.Resource) bool {
	template, _, err := d.scopes.Of(stack)
	return err == nil && stack.CopilotHandles(template.Resource(r.LogicalID))
}

const certificateGone = "ResourceNotFoundException"

// mainPlace returns where a root's environment stack was, or else its workload's.
func mainPlace(root inventory.EarlierRoot) (place inventory.Place) {
	for _, stack := range root.Stacks {
		if stack.Kind == inventory.KindEnvironment || stack.Kind == inventory.KindWorkload && place.Path == "" {
			place = stack.Place
		}
	}
	return place
}

// taggedCertificates returns, by ARN, the stack that each certificate's tags point to. One that a
// stack lists or a template brings along is not Copilot's, whatever its tags.
func (d *domain) taggedCertificates(ctx context.Context, client *acm.Client) (map[string]*inventory.Stack, error) {
	tagged := map[string]*inventory.Stack{}
	// With no filter the list holds the RSA certificates, which is all that Copilot asks for.
	pages := acm.NewListCertificatesPaginator(client, &acm.ListCertificatesInput{})
	summaries, err := cloud.All(ctx, pages, func(page *acm.ListCertificatesOutput) []types.CertificateSummary { return page.CertificateSummaryList })
	for _, summary := range summaries {
		id := aws.ToString(summary.CertificateArn)
		brought := slices.ContainsFunc(d.inv.Stacks, func(s *inventory.Stack) bool { return strings.Contains(s.Template, id) })
		if brought || d.listed(id) != nil || summary.Type != types.CertificateTypeAmazonIssued {
			continue
		}
		// Only the stack is noted: the certificate may be a stranger's.
		path, err := resume.Do(ctx, "certificate "+id, func() (string, error) {
			listed, err := client.ListTagsForCertificate(ctx, &acm.ListTagsForCertificateInput{CertificateArn: &id})
			if err != nil {
				return "", cloud.Unless(err, certificateGone)
			}
			if stack := d.stackTagged(listed.Tags); stack != nil {
				return stack.Path, nil
			}
			return "", nil
		})
		if err != nil {
			return nil, err
		}
		if path != "" {
			tagged[id] = d.inv.Stack(path)
		}
	}
	return tagged, err
}

// stackTagged gives a certificate that has outlived its service to the environment.
func (d *domain) stackTagged(list []types.Tag) *inventory.Stack {
	tags := map[string]string{}
	for _, tag := range list {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	if tags[tagApp] != d.inv.App || tags["aws:cloudformation:stack-id"] != "" {
		return nil
	}
	if workload := d.inv.StackOf(inventory.KindWorkload, tags[tagEnvironment], tags[tagWorkload]); workload != nil {
		return workload
	}
	return d.inv.StackOf(inventory.KindEnvironment, tags[tagEnvironment], "")
}

func (d *domain) addCertificates(certificates []*certificate) {
	for _, c := range certificates {
		stack := d.inv.Stack(c.place.Path)
		if stack == nil {
			continue
		}
		r := &inventory.Resource{Type: certificateType, PhysicalID: c.arn, OutOfBand: &inventory.OutOfBand{}}
		if c.handle == "" {
			d.addSecondCertificate(stack, r, c)
			continue
		}
		// Named for its handle, a certificate that was issued again after an import shows as a change.
		r.LogicalID = "certificate:" + c.handle
		r.OutOfBand.Origin = fmt.Sprintf("Requested by %s of %s.", c.handle, stack.Path)
		if owner := d.owners[c.arn]; owner != nil && owner != d.inv.EarlierRootOf(stack.ID) {
			r.OutOfBand.External = fmt.Sprintf("Root %s owns it.", owner.Name)
		}
		stack.Resources = append(stack.Resources, r)
	}
}

func (d *domain) addSecondCertificate(stack *inventory.Stack, r *inventory.Resource, c *certificate) {
	r.LogicalID = "certificate:" + path.Base(c.arn)
	r.OutOfBand.Origin = fmt.Sprintf("It is a second certificate with the tags of %s, which no handle names.", stack.Path)
	r.OutOfBand.Notice = "Copilot leaves one behind when a delete fails. If nothing uses it, delete it after the hand-off, " +
		"but leave the validation records: the live certificate may share them."
	if c.Status == types.CertificateStatusValidationTimedOut {
		r.OutOfBand.External = "Its validation timed out, so Terraform takes it for deleted."
	}
	d.place(stack, r)
}
