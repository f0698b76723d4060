package resource

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/wafv2"
	"github.com/aws/aws-sdk-go-v2/service/wafv2/types"

	"ecsodus/pkg/tf"
)

var wafMissing = []string{"WAFNonexistentItemException"}

// wafID is what names a web ACL or an IP set.
type wafID struct {
	name, id string
	scope    types.Scope
}

func wafIDOf(r *source) (wafID, error) {
	parts := strings.Split(r.PhysicalID, "|")
	if len(parts) != 3 {
		return wafID{}, problem("its physical id is not of the form name|id|scope, so it cannot be found")
	}
	return wafID{parts[0], parts[1], types.Scope(parts[2])}, nil
}

// importFromWAF adds an object that is imported by id, name and scope, and keeps its id alone.
func importFromWAF(out *output, terraformType string, arn *string) *tf.Body {
	w, _ := wafIDOf(out.source) // It has been read, so it has that form.
	return out.Import(terraformType, w.id+"/"+w.name+"/"+string(w.scope)).
		Identify(map[string]string{"id": w.id, "name": w.name}).
		Provides("arn", arn).
		String("name", w.name).
		String("scope", w.scope)
}

func wafTags(c *calls, arn *string) map[string]string {
	client := wafv2.NewFromConfig(c.cfg)
	tags := paged(func(marker *string) ([]types.Tag, *string) {
		page := ask(c, client.ListTagsForResource, wafv2.ListTagsForResourceInput{ResourceARN: arn, NextMarker: marker})
		if found := orZero(page.TagInfoForResource).TagList; len(found) > 0 {
			return found, page.NextMarker
		}
		return nil, nil
	})
	return keyValues(tags)
}

// webACLSettings are the same in a template and in the API.
var webACLSettings = []string{
	"AssociationConfig", "CaptchaConfig", "ChallengeConfig", "CustomResponseBodies", "DefaultAction", "Description", "Name",
	"OnSourceDDoSProtectionConfig", "Rules", "Tags", "TokenDomains", "VisibilityConfig",
}

// shieldRule matches the rule that Shield Advanced adds and maintains. The provider leaves it alone.
var shieldRule = regexp.MustCompile(`^ShieldMitigationRuleGroup_\d{12}_[0-9A-Fa-f-]{36}_`)

var _ = define("AWS::WAFv2::WebACL", spec[types.WebACL]{
	Covers:  append([]string{"Scope"}, webACLSettings...),
	Actions: []string{"wafv2:GetWebACL", "wafv2:ListTagsForResource"},
	Missing: wafMissing,
	Noise:   []string{"waf"},
	Read:    each(readWebACL),
	Tags:    func(c *calls, _ *source, a types.WebACL) map[string]string { return wafTags(c, a.ARN) },
	Map:     mapWebACL,
})

func mapWebACL(out *output, _ *source, a types.WebACL) {
	out.Only("its settings", a, append([]string{"ARN", "Id", "LabelNamespace"}, webACLSettings...)...)
	out.Unsupported(orZero(a.OnSourceDDoSProtectionConfig).ALBLowReputationMode == types.LowReputationModeAlwaysOn, "DDoS protection that is always on")
	acl := importFromWAF(out, "aws_wafv2_web_acl", a.ARN).String("description", a.Description).Strings("token_domains", a.TokenDomains)
	writeWAF(out, acl, "its settings", struct {
		DefaultAction   *types.DefaultAction
		CaptchaConfig   *types.CaptchaConfig
		ChallengeConfig *types.ChallengeConfig
	}{a.DefaultAction, a.CaptchaConfig, a.ChallengeConfig})
	writeBodyLimits(out, acl, a.AssociationConfig)
	for _, key := range slices.Sorted(maps.Keys(a.CustomResponseBodies)) {
		body := a.CustomResponseBodies[key]
		acl.Block("custom_response_body").String("key", key).String("content", body.Content).String("content_type", body.ContentType)
	}
	var names []string
	for _, rule := range a.Rules {
		if name := orZero(rule.Name); !shieldRule.MatchString(name) {
			names = append(names, name)
			writeWAF(out, acl.Block("rule"), "its rule "+name, rule)
		}
	}
	out.CompareSet("Rules", "Name", names)
	writeWAF(out, acl, "its settings", struct{ VisibilityConfig *types.VisibilityConfig }{a.VisibilityConfig})
}

func writeBodyLimits(out *output, acl *tf.Body, config *types.AssociationConfig) {
	out.Only("its association settings", config, "RequestBody")
	if len(orZero(config).RequestBody) == 0 {
		return
	}
	limits := acl.Block("association_config").Block("request_body")
	for _, kind := range slices.Sorted(maps.Keys(config.RequestBody)) {
		known := []string{"API_GATEWAY", "APP_RUNNER_SERVICE", "CLOUDFRONT", "COGNITO_USER_POOL", "VERIFIED_ACCESS_INSTANCE"}
		out.Unsupported(!slices.Contains(known, kind), "a limit on request bodies for "+kind)
		limits.Block(strings.ToLower(kind)).String("default_size_inspection_limit", config.RequestBody[kind].DefaultSizeInspectionLimit)
	}
}

func readWebACL(c *calls, r *source) (live types.WebACL) {
	w, err := wafIDOf(r)
	c.fail(err)
	answer := ask(c, wafv2.NewFromConfig(c.cfg).GetWebACL, wafv2.GetWebACLInput{Name: &w.name, Id: &w.id, Scope: w.scope})
	live = orZero(answer.WebACL)
	live.Capacity = 0 // It follows the versions of managed rules.
	slices.SortFunc(live.Rules, func(a, b types.Rule) int { return int(a.Priority - b.Priority) })
	return live
}

var _ = define("AWS::WAFv2::IPSet", spec[types.IPSet]{
	Covers:  []string{"Addresses", "Description", "IPAddressVersion", "Name", "Scope", "Tags"},
	Actions: []string{"wafv2:GetIPSet", "wafv2:ListTagsForResource"},
	Missing: wafMissing,
	Noise:   []string{"waf"},
	Read:    each(readIPSet),
	Tags:    func(c *calls, _ *source, s types.IPSet) map[string]string { return wafTags(c, s.ARN) },
	Map: func(out *output, _ *source, s types.IPSet) {
		out.CompareSet("Addresses", "", s.Addresses)
		importFromWAF(out, "aws_wafv2_ip_set", s.ARN).
			String("description", s.Description).
			String("ip_address_version", s.IPAddressVersion).
			Strings("addresses", s.Addresses)
	},
})

func readIPSet(c *calls, r *source) (live types.IPSet) {
	w, err := wafIDOf(r)
	c.fail(err)
	answer := ask(c, wafv2.NewFromConfig(c.cfg).GetIPSet, wafv2.GetIPSetInput{Name: &w.name, Id: &w.id, Scope: w.scope})
	live = orZero(answer.IPSet)
	slices.Sort(live.Addresses)
	return live
}

type liveWebACLAssociation struct{ Resource, WebACL string }

var _ = define("AWS::WAFv2::WebACLAssociation", spec[liveWebACLAssociation]{
	Covers: []string{"ResourceArn", "WebACLArn"},
	// WAF also asks for leave from the service whose resource it protects.
	Actions: []string{
		"wafv2:GetWebACL", "wafv2:GetWebACLForResource", "apprunner:DescribeWebAclForService", "elasticloadbalancing:GetLoadBalancerWebACL",
	},
	Missing: wafMissing,
	Noise:   []string{"waf"},
	Read:    each(readWebACLAssociation),
	Map: func(out *output, _ *source, a liveWebACLAssociation) {
		out.Compare(properties{"WebACLArn": a.WebACL})
		out.Import("aws_wafv2_web_acl_association", a.WebACL+","+a.Resource).
			Ref("resource_arn", a.Resource).
			Ref("web_acl_arn", a.WebACL)
	},
})

func readWebACLAssociation(c *calls, r *source) liveWebACLAssociation {
	protected, _, named := strings.Cut(r.PhysicalID, "|")
	if !named {
		protected = r.needs(c, "ResourceArn")
	}
	answer := ask(c, wafv2.NewFromConfig(c.cfg).GetWebACLForResource, wafv2.GetWebACLForResourceInput{ResourceArn: &protected})
	c.failIf(answer.WebACL == nil, errMissing)
	return liveWebACLAssociation{protected, orZero(orZero(answer.WebACL).ARN)}
}

var _ = reads("WAFV2", "GetIPSet GetWebACL GetWebACLForResource ListResourcesForWebACL ListTagsForResource")
var _ = writes("aws_wafv2_ip_set").order("name name_prefix description scope ip_address_version addresses")
var _ = writes("aws_wafv2_web_acl").order("association_config captcha_config challenge_config custom_response_body data_protection_config default_action description name name_prefix rule_json rule scope token_domains visibility_config")
var _ = writes("aws_wafv2_web_acl_association").order("resource_arn web_acl_arn")
