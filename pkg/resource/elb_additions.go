package resource

import (
	"fmt"
	"slices"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"ecsodus/pkg/cfn"
)

// addition is a listener, rule or certificate as its parent lists it. No more of it is kept, since a
// rule's condition may be built from a secret.
type addition struct{ ARN, What string }

// reportAdditions reports what was added by hand. Terraform leaves such an object alone.
func reportAdditions(out *output, property, terraformType string, additions []addition) {
	for _, a := range sortedBy(additions, func(a addition) string { return a.ARN }) {
		if out.source.app.byPhysical[a.ARN] == nil && !out.source.claimed(terraformType, a.ARN) {
			out.Foreign(property, a.What)
		}
	}
}

// reportCertificates reports a listener's further certificates that no stack adds.
func reportCertificates(out *output, certificates []string) {
	r := out.source
	for _, arn := range slices.Sorted(slices.Values(certificates)) {
		declared := slices.ContainsFunc(r.app.byType["AWS::ElasticLoadBalancingV2::ListenerCertificate"], func(other *source) bool {
			return other.text("ListenerArn") == r.PhysicalID && slices.ContainsFunc(other.property("Certificates").Items(), func(c cfn.Value) bool {
				return c.Get("CertificateArn").Plain() == arn
			})
		})
		if !declared && !r.claimed("aws_lb_listener_certificate", r.PhysicalID+"_"+arn) {
			out.Foreign("Certificates", "the certificate "+arn)
		}
	}
}

func listListeners(c *calls, client *elb.Client, balancer *string) []addition {
	pages := elb.NewDescribeListenersPaginator(client, &elb.DescribeListenersInput{LoadBalancerArn: balancer})
	return askAll(c, pages, func(page *elb.DescribeListenersOutput) (found []addition) {
		for _, l := range page.Listeners {
			found = append(found, addition{orZero(l.ListenerArn), fmt.Sprint("a listener on port ", orZero(l.Port))})
		}
		return found
	})
}

func listRules(c *calls, client *elb.Client, listener string) []addition {
	pages := elb.NewDescribeRulesPaginator(client, &elb.DescribeRulesInput{ListenerArn: &listener})
	return askAll(c, pages, func(page *elb.DescribeRulesOutput) (found []addition) {
		for _, rule := range page.Rules {
			if !orZero(rule.IsDefault) {
				found = append(found, addition{orZero(rule.RuleArn), "a rule with priority " + orZero(rule.Priority)})
			}
		}
		return found
	})
}

// listFurtherCertificates leaves out the default one, which AWS may list a second time as not the default.
func listFurtherCertificates(c *calls, client *elb.Client, listener types.Listener) []string {
	if len(listener.Certificates) == 0 {
		return nil
	}
	all := idsOf(listCertificates(c, client, listener.ListenerArn), func(c types.Certificate) *string { return c.CertificateArn })
	return slices.DeleteFunc(all, func(arn string) bool { return arn == orZero(listener.Certificates[0].CertificateArn) })
}

func listCertificates(c *calls, client *elb.Client, listener *string) []types.Certificate {
	pages := elb.NewDescribeListenerCertificatesPaginator(client, &elb.DescribeListenerCertificatesInput{ListenerArn: listener})
	return askAll(c, pages, func(page *elb.DescribeListenerCertificatesOutput) []types.Certificate { return page.Certificates })
}
