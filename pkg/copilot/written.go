package copilot

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/inventory"
)

// writing says which of Copilot's handlers wrote a record, and why.
type writing struct {
	writer, purpose string
	// intact says whether the record still holds what was written.
	intact func(types.ResourceRecordSet) bool
}

// note keeps the first writing of each record.
func (d *domain) note(zone, name, recordType string, w writing) {
	key := inventory.RecordKey{Zone: zone, Name: inventory.DNSName(name), Type: recordType}
	if _, noted := d.written[key]; !noted && zone != "" {
		d.written[key] = w
	}
}

// noteRecords works out the records that Copilot's handlers wrote. Once an environment's stack is
// gone, the certificate and load balancer that its root owns still tell.
func (d *domain) noteRecords(certificates []*certificate) {
	alias := func(place inventory.Place, handle, name string) {
		d.note(d.zoneFor(name, place.Environment), name, "A", writing{writer: handle + " of " + place.Path, purpose: "as an alias", intact: d.pointsInto(place)})
	}
	delegate := func(environment, owner string) {
		d.note(zoneOf(d.app, "AppHostedZone"), environment+"."+d.inv.App+"."+d.inv.Domain, "NS",
			writing{writer: "DelegateDNSAction of " + owner, purpose: "to delegate its domain"})
	}
	for _, stack := range d.inv.Stacks {
		if stack.Kind == inventory.KindEnvironment {
			delegate(stack.Environment, stack.Path)
		}
	}
	for _, root := range d.inv.Earlier {
		if place := mainPlace(root); place.Kind == inventory.KindEnvironment {
			delegate(place.Environment, place.Path)
		}
	}
	for _, env := range d.inv.Environments {
		if (site{env.Account, env.Region}) != homeOf(d.inv) {
			delegate(env.Name, "environment "+env.Name)
		}
	}
	for stack, r := range d.inv.Resources() {
		if d.isHandle(stack, r) && strings.HasSuffix(r.Type, "CustomDomainFunction") {
			for _, name := range aliasNames(d.scopes.Properties(stack, r.LogicalID).Get("Aliases")) {
				alias(stack.Place, r.LogicalID, name)
			}
		}
	}
	for _, c := range certificates {
		if c.handle == "CertificateReplicator" {
			// The copy for CloudFront is validated by the original's records, and writes none.
			continue
		}
		handle := "HTTPSCert"
		if c.place.Kind == inventory.KindWorkload {
			handle = "a custom resource"
		}
		writer, stack := cmp.Or(c.handle, handle)+" of "+c.place.Path, d.inv.Stack(c.place.Path)
		handlesGone := stack == nil || strings.HasPrefix(stack.Status, "DELETE_")
		for _, option := range c.DomainValidationOptions {
			name := aws.ToString(option.DomainName)
			if asked := option.ResourceRecord; asked != nil {
				d.note(d.zoneFor(name, c.place.Environment), aws.ToString(asked.Name), string(asked.Type),
					writing{writer: writer, purpose: "and the certificate cannot be renewed without it", intact: holds(aws.ToString(asked.Value))})
			}
			// Beside the environment's own domain and its wildcard, a certificate's names are the aliases.
			if handlesGone && strings.TrimPrefix(name, "*.") != aws.ToString(c.DomainName) {
				alias(c.place, "CustomDomainAction", name)
			}
		}
	}
}

// aliasNames reads a workload's list, or an environment's JSON of lists by workload.
func aliasNames(aliases cfn.Value) (names []string) {
	for _, item := range aliases.Items() {
		if name, ok := item.Text(); ok {
			names = append(names, name)
		}
	}
	var byWorkload map[string][]string
	// Copilot's handler fails on anything but this JSON, and writes nothing.
	if text, ok := aliases.Text(); ok && json.Unmarshal([]byte(text), &byWorkload) == nil {
		return slices.Concat(slices.Collect(maps.Values(byWorkload))...)
	}
	return names
}

// zoneFor returns the zone in which Copilot writes for a name: the nearest of the environment's, the
// app's and the root's that the name is, or is one label below. It returns "" if there is none.
func (d *domain) zoneFor(name, environment string) string {
	name = inventory.DNSName(name)
	_, parent, _ := strings.Cut(name, ".")
	in := func(domain string) bool { return slices.Contains([]string{name, parent}, inventory.DNSName(domain)) }
	switch appDomain := d.inv.App + "." + d.inv.Domain; {
	case in(environment + "." + appDomain):
		return zoneOf(d.inv.StackOf(inventory.KindEnvironment, environment, ""), "EnvironmentHostedZone")
	case in(appDomain):
		return zoneOf(d.app, "AppHostedZone")
	case in(d.inv.Domain):
		return d.inv.RootZoneID
	}
	return ""
}

func zoneOf(stack *inventory.Stack, logicalID string) string {
	if stack == nil || stack.Resource(logicalID) == nil {
		return ""
	}
	return stack.Resource(logicalID).PhysicalID
}

func holds(value string) func(types.ResourceRecordSet) bool {
	return func(record types.ResourceRecordSet) bool {
		return len(record.ResourceRecords) == 1 && inventory.DNSName(aws.ToString(record.ResourceRecords[0].Value)) == inventory.DNSName(value)
	}
}

var (
	balancerARN = regexp.MustCompile(`:loadbalancer/(?:app|net)/([^/]+)/`)
	// A load balancer's DNS name is its own name and an id.
	balancerHost = regexp.MustCompile(`^(?:dualstack\.)?([^.]+)-[0-9a-f]+\..*\.amazonaws\.com(?:\.cn)?$`)
)

// pointsInto returns a test for an alias to a load balancer or distribution of the stack at a place.
func (d *domain) pointsInto(place inventory.Place) func(types.ResourceRecordSet) bool {
	var ids []string
	if stack := d.inv.Stack(place.Path); stack != nil {
		for _, r := range stack.Resources {
			ids = append(ids, r.PhysicalID)
		}
	}
	for id, root := range d.owners {
		if mainPlace(*root).Path == place.Path {
			ids = append(ids, id)
		}
	}
	return func(record types.ResourceRecordSet) bool {
		if record.AliasTarget == nil {
			return false
		}
		target := inventory.DNSName(aws.ToString(record.AliasTarget.DNSName))
		host := balancerHost.FindStringSubmatch(target)
		return slices.ContainsFunc(ids, func(id string) bool {
			balancer := balancerARN.FindStringSubmatch(id)
			return d.distributions[id] == target || host != nil && balancer != nil && strings.EqualFold(balancer[1], host[1])
		})
	}
}
