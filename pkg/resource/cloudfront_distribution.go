package resource

import (
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/cloudfront"
	"github.com/aws/aws-sdk-go-v2/service/cloudfront/types"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/tf"
)

// cloudFrontZones holds, by partition, the hosted zone that an alias to any distribution names.
var cloudFrontZones = map[string]string{"aws": "Z2FDTNDATAQYW2", "aws-cn": "Z3RFFRIM2A3IF5"}

type liveDistribution struct {
	types.DistributionConfig
	ARN, DomainName string
}

var _ = define("AWS::CloudFront::Distribution", spec[liveDistribution]{
	// moto forgets most of a distribution's configuration, so the sandbox stores and describes it.
	Proof: plannedOnAddition,
	Covers: []string{
		"Tags", "DistributionConfig.{Aliases,CacheBehaviors,Comment,CustomErrorResponses,DefaultCacheBehavior,DefaultRootObject,Enabled," +
			"HttpVersion,IPV6Enabled,Logging,OriginGroups,Origins,PriceClass,Restrictions,ViewerCertificate,WebACLId}",
	},
	Actions: []string{"cloudfront:GetDistribution", "cloudfront:ListTagsForResource"},
	Missing: []string{"NoSuchDistribution"},
	Read: each(func(c *calls, r *source) liveDistribution {
		d := orZero(ask(c, cloudfront.NewFromConfig(c.cfg).GetDistribution, cloudfront.GetDistributionInput{Id: &r.PhysicalID}).Distribution)
		return liveDistribution{orZero(d.DistributionConfig), orZero(d.ARN), orZero(d.DomainName)}
	}),
	Tags: func(c *calls, _ *source, d liveDistribution) map[string]string { return cloudFrontTags(c, d.ARN) },
	Map:  mapDistribution,
})

func mapDistribution(out *output, r *source, d liveDistribution) {
	out.Only("its configuration", d.DistributionConfig, "CallerReference", "Comment", "DefaultCacheBehavior", "Enabled", "Origins", "Aliases",
		"CacheBehaviors", "ConnectionMode", "ContinuousDeploymentPolicyId", "CustomErrorResponses", "DefaultRootObject", "HttpVersion",
		"IsIPV6Enabled", "Logging", "OriginGroups", "PriceClass", "Restrictions", "Staging", "ViewerCertificate", "WebACLId", "AnycastIpListId")
	out.Unsupported(d.ConnectionMode == types.ConnectionModeTenantOnly, "tenants")
	out.Defer("continuous deployment", "staging", d.Staging)
	out.Defer("continuous deployment", "continuous_deployment_policy_id", d.ContinuousDeploymentPolicyId)
	out.Lacks(d.DefaultCacheBehavior == nil || d.Origins == nil, "origins and default behavior")
	aliases, certificate := orZero(d.Aliases).Items, orZero(d.ViewerCertificate)
	out.CompareSet("DistributionConfig.Aliases", "", aliases)
	out.Compare(properties{
		"DistributionConfig.Enabled": d.Enabled, "DistributionConfig.PriceClass": d.PriceClass, "DistributionConfig.WebACLId": d.WebACLId,
		"DistributionConfig.ViewerCertificate.AcmCertificateArn":      certificate.ACMCertificateArn,
		"DistributionConfig.ViewerCertificate.MinimumProtocolVersion": certificate.MinimumProtocolVersion,
	})

	// Protected because its domain name cannot be had again.
	b := out.ImportBy("aws_cloudfront_distribution", "id", r.PhysicalID).Protect().
		Provides("arn", d.ARN).
		Provides("domain_name", d.DomainName).
		Provides("hosted_zone_id", cloudFrontZones[cfn.Partition(r.Stack.Region)]).
		Set("enabled", d.Enabled).
		String("comment", d.Comment).
		Strings("aliases", aliases).
		String("default_root_object", d.DefaultRootObject).
		Unless("http_version", d.HttpVersion, types.HttpVersionHttp2).
		Bool("is_ipv6_enabled", d.IsIPV6Enabled).
		Unless("price_class", d.PriceClass, types.PriceClassPriceClassAll).
		String("anycast_ip_list_id", d.AnycastIpListId).
		Ref("web_acl_id", d.WebACLId)
	for _, origin := range sortedBy(orZero(d.Origins).Items, func(o types.Origin) string { return orZero(o.Id) }) {
		writeOrigin(out, b.Block("origin"), origin)
	}
	for _, group := range sortedBy(orZero(d.OriginGroups).Items, func(g types.OriginGroup) string { return orZero(g.Id) }) {
		writeOriginGroup(out, b.Block("origin_group"), group)
	}
	writeBehavior(out, b.Block("default_cache_behavior"), orZero(d.DefaultCacheBehavior))
	for _, behavior := range orZero(d.CacheBehaviors).Items {
		writeBehavior(out, b.Block("ordered_cache_behavior").String("path_pattern", behavior.PathPattern), withoutPath(out, behavior))
	}
	for _, response := range sortedBy(orZero(d.CustomErrorResponses).Items, func(e types.CustomErrorResponse) string { return tf.Text(e.ErrorCode) }) {
		// CloudFront gives the code as text, which is empty when the origin's own is passed on.
		code, _ := strconv.Atoi(orZero(response.ResponseCode))
		b.Block("custom_error_response").
			Set("error_code", response.ErrorCode).
			Int("response_code", code).
			String("response_page_path", response.ResponsePagePath).
			Set("error_caching_min_ttl", response.ErrorCachingMinTTL)
	}
	if logging := orZero(d.Logging); orZero(logging.Enabled) {
		b.Block("logging_config").Embed("bucket", logging.Bucket).String("prefix", logging.Prefix).Bool("include_cookies", logging.IncludeCookies)
	}
	geo := orZero(orZero(d.Restrictions).GeoRestriction)
	b.Block("restrictions").Block("geo_restriction").String("restriction_type", geo.RestrictionType).Strings("locations", geo.Items)
	writeViewerCertificate(b.Block("viewer_certificate"), certificate)
}

func writeViewerCertificate(b *tf.Body, c types.ViewerCertificate) {
	b.Bool("cloudfront_default_certificate", c.CloudFrontDefaultCertificate).
		Ref("acm_certificate_arn", c.ACMCertificateArn).
		String("iam_certificate_id", c.IAMCertificateId).
		String("minimum_protocol_version", c.MinimumProtocolVersion)
	// CloudFront reports a method for its own certificate too, which the provider does not read.
	if c.ACMCertificateArn != nil || c.IAMCertificateId != nil {
		b.String("ssl_support_method", c.SSLSupportMethod)
	}
}

func cloudFrontTags(c *calls, arn string) map[string]string {
	listed := ask(c, cloudfront.NewFromConfig(c.cfg).ListTagsForResource, cloudfront.ListTagsForResourceInput{Resource: &arn})
	return keyValues(orZero(listed.Tags).Items)
}

var _ = reads("CloudFront", "DescribeFunction GetDistribution GetFunction GetOriginAccessControl List*")
var _ = writes("aws_cloudfront_distribution").in(cdnFile, 0).order("aliases anycast_ip_list_id comment connection_function_association continuous_deployment_policy_id custom_error_response default_cache_behavior default_root_object enabled is_ipv6_enabled http_version logging_config ordered_cache_behavior origin origin_group price_class restrictions staging viewer_certificate viewer_mtls_config web_acl_id retain_on_delete wait_for_deployment").
	output("distribution_domains", "The domain name of each CloudFront distribution", "domain_name")
