package resource

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudfront"
	"github.com/aws/aws-sdk-go-v2/service/cloudfront/types"

	"ecsodus/pkg/tf"
)

// The seconds that CloudFront and the provider wait for an origin, unless they are told otherwise.
const (
	originReadTimeout      = 30
	originKeepaliveTimeout = 5
)

var _ = define("AWS::CloudFront::OriginAccessControl", spec[types.OriginAccessControlConfig]{
	Covers:  []string{"OriginAccessControlConfig.{Name,Description,OriginAccessControlOriginType,SigningBehavior,SigningProtocol}"},
	Actions: []string{"cloudfront:GetOriginAccessControl"},
	Missing: []string{"NoSuchOriginAccessControl"},
	Read: each(func(c *calls, r *source) types.OriginAccessControlConfig {
		described := ask(c, cloudfront.NewFromConfig(c.cfg).GetOriginAccessControl, cloudfront.GetOriginAccessControlInput{Id: &r.PhysicalID})
		return orZero(orZero(described.OriginAccessControl).OriginAccessControlConfig)
	}),
	Map: func(out *output, r *source, c types.OriginAccessControlConfig) {
		out.Compare(properties{"OriginAccessControlConfig.SigningBehavior": c.SigningBehavior})
		out.ImportBy("aws_cloudfront_origin_access_control", "id", r.PhysicalID).
			String("name", c.Name).
			// Written even when empty, since the provider would supply one of its own.
			Set("description", orZero(c.Description)).
			String("origin_access_control_origin_type", c.OriginAccessControlOriginType).
			String("signing_behavior", c.SigningBehavior).
			String("signing_protocol", c.SigningProtocol)
	},
})

func writeOrigin(out *output, b *tf.Body, o types.Origin) {
	where := "origin " + orZero(o.Id)
	out.Only(where, o, "Id", "DomainName", "OriginPath", "OriginAccessControlId", "ConnectionAttempts", "ConnectionTimeout",
		"ResponseCompletionTimeout", "CustomHeaders", "OriginShield", "CustomOriginConfig", "S3OriginConfig", "VpcOriginConfig")
	b.String("origin_id", o.Id).
		Embed("domain_name", o.DomainName).
		String("origin_path", o.OriginPath).
		Ref("origin_access_control_id", o.OriginAccessControlId).
		Unless("connection_attempts", o.ConnectionAttempts, 3).
		Unless("connection_timeout", o.ConnectionTimeout, 10).
		Int("response_completion_timeout", o.ResponseCompletionTimeout)

	headers := sortedBy(orZero(o.CustomHeaders).Items, func(h types.OriginCustomHeader) string { return orZero(h.HeaderName) })
	for _, header := range headers {
		b.Block("custom_header").String("name", header.HeaderName).Set("value", header.HeaderValue)
	}
	if shield := orZero(o.OriginShield); orZero(shield.Enabled) {
		b.Block("origin_shield").Set("enabled", true).String("origin_shield_region", shield.OriginShieldRegion)
	}
	if c := o.CustomOriginConfig; c != nil {
		out.Only(where, c, "HTTPPort", "HTTPSPort", "OriginProtocolPolicy", "OriginSslProtocols", "IpAddressType", "OriginReadTimeout", "OriginKeepaliveTimeout")
		b.Block("custom_origin_config").
			Set("http_port", c.HTTPPort).
			Set("https_port", c.HTTPSPort).
			String("origin_protocol_policy", c.OriginProtocolPolicy).
			Strings("origin_ssl_protocols", orZero(c.OriginSslProtocols).Items).
			String("ip_address_type", c.IpAddressType).
			Unless("origin_read_timeout", c.OriginReadTimeout, originReadTimeout).
			Unless("origin_keepalive_timeout", c.OriginKeepaliveTimeout, originKeepaliveTimeout)
	}
	if c := o.VpcOriginConfig; c != nil {
		b.Block("vpc_origin_config").
			String("vpc_origin_id", c.VpcOriginId).
			String("owner_account_id", c.OwnerAccountId).
			Unless("origin_read_timeout", c.OriginReadTimeout, originReadTimeout).
			Unless("origin_keepalive_timeout", c.OriginKeepaliveTimeout, originKeepaliveTimeout)
	}
	// An empty identity only marks the origin as a bucket, which the provider does by itself.
	bucket := orZero(o.S3OriginConfig)
	out.Unsupported(bucket.OriginReadTimeout != nil && *bucket.OriginReadTimeout != originReadTimeout, "a read timeout for the bucket of "+where)
	b.OptionalBlock("s3_origin_config", func(b *tf.Body) { b.String("origin_access_identity", bucket.OriginAccessIdentity) })
}

func writeOriginGroup(out *output, b *tf.Body, g types.OriginGroup) {
	out.Unsupported(g.SelectionCriteria == types.OriginGroupSelectionCriteriaMediaQualityBased, "an origin group that selects by media quality")
	b.String("origin_id", g.Id)
	b.Block("failover_criteria").List("status_codes", slices.Sorted(slices.Values(orZero(orZero(g.FailoverCriteria).StatusCodes).Items)))
	for _, member := range orZero(g.Members).Items {
		b.Block("member").String("origin_id", member.OriginId)
	}
}

var _ = writes("aws_cloudfront_origin_access_control").in(cdnFile, 1).order("name description origin_access_control_origin_type signing_behavior signing_protocol")
