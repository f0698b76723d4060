package resource

import (
	"slices"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

type liveListenerCertificates struct {
	ListenerARN  string
	Certificates []string
}

var _ = define("AWS::ElasticLoadBalancingV2::ListenerCertificate", spec[liveListenerCertificates]{
	Covers:  []string{"ListenerArn", "Certificates.CertificateArn"},
	Actions: []string{"elasticloadbalancing:DescribeListenerCertificates"},
	Missing: []string{"ListenerNotFound"},
	Read:    each(readListenerCertificates),
	Map: func(out *output, _ *source, live liveListenerCertificates) {
		out.Lacks(live.ListenerARN == "" || len(live.Certificates) == 0, "listener and certificates")
		for _, certificate := range live.Certificates {
			out.Import("aws_lb_listener_certificate", live.ListenerARN+"_"+certificate).
				Ref("listener_arn", live.ListenerARN).
				Ref("certificate_arn", certificate)
		}
	},
})

// readListenerCertificates goes by the template, since the physical id is a name that AWS knows nothing of.
func readListenerCertificates(c *calls, r *source) (live liveListenerCertificates) {
	live.ListenerARN = r.needs(c, "ListenerArn")
	attached := listCertificates(c, elb.NewFromConfig(c.cfg), &live.ListenerARN)
	for _, declared := range r.property("Certificates").Items() {
		arn := declared.Get("CertificateArn").Plain()
		c.failIf(arn == "", problem("its template does not tell which certificate it adds"))
		listed := slices.ContainsFunc(attached, func(a types.Certificate) bool { return orZero(a.CertificateArn) == arn && !orZero(a.IsDefault) })
		c.failIf(!listed, problem("certificate "+arn+" is no longer on its listener"))
		live.Certificates = append(live.Certificates, arn)
	}
	return live
}

var _ = writes("aws_lb_listener_certificate").in(balancersFile, 1).order("listener_arn certificate_arn")
