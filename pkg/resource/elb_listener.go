package resource

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"ecsodus/pkg/tf"
)

const actionProperties = "{Type,Order,TargetGroupArn,ForwardConfig,RedirectConfig,FixedResponseConfig,AuthenticateCognitoConfig,AuthenticateOidcConfig}"

type liveListener struct {
	types.Listener
	Attributes          attributeSet
	Tags                map[string]string
	Rules               []addition
	FurtherCertificates []string
}

var _ = define("AWS::ElasticLoadBalancingV2::Listener", spec[liveListener]{
	Covers: []string{
		"LoadBalancerArn", "Port", "Protocol", "SslPolicy", "AlpnPolicy", "Certificates.CertificateArn", "ListenerAttributes", "Tags",
		"DefaultActions." + actionProperties, "MutualAuthentication.{Mode,TrustStoreArn,IgnoreClientCertificateExpiry,AdvertiseTrustStoreCaNames}",
	},
	MayBeSecret: []string{"DefaultActions." + loginSecrets},
	Actions: []string{
		"elasticloadbalancing:DescribeListeners", "elasticloadbalancing:DescribeListenerAttributes", "elasticloadbalancing:DescribeTags",
		"elasticloadbalancing:DescribeRules", "elasticloadbalancing:DescribeListenerCertificates",
	},
	Missing: []string{"ListenerNotFound", "LoadBalancerNotFound"},
	Read:    each(readListener),
	Map:     mapListener,
})

// listenerHeaders are the listener attributes that name or set a header. The provider's argument for
// each is its key with underscores for dots.
var listenerHeaders = []string{
	"request.x_amzn_mtls_clientcert.header_name", "request.x_amzn_mtls_clientcert_issuer.header_name",
	"request.x_amzn_mtls_clientcert_leaf.header_name", "request.x_amzn_mtls_clientcert_serial_number.header_name",
	"request.x_amzn_mtls_clientcert_subject.header_name", "request.x_amzn_mtls_clientcert_validity.header_name",
	"request.x_amzn_tls_cipher_suite.header_name", "request.x_amzn_tls_version.header_name",
	"response.access_control_allow_credentials.header_value", "response.access_control_allow_headers.header_value",
	"response.access_control_allow_methods.header_value", "response.access_control_allow_origin.header_value",
	"response.access_control_expose_headers.header_value", "response.access_control_max_age.header_value",
	"response.content_security_policy.header_value", "response.strict_transport_security.header_value",
	"response.x_content_type_options.header_value", "response.x_frame_options.header_value",
}

func mapListener(out *output, r *source, l liveListener) {
	// A gateway's listener tells no protocol.
	gateway := strings.Contains(r.PhysicalID, ":listener/gwy/")
	if !isHTTP(l.Protocol) && !isTransport(l.Protocol) && !gateway {
		out.Block("only HTTP, HTTPS, TCP, TLS, UDP and gateway listeners have a Terraform mapping, and it is for %s", cmp.Or(string(l.Protocol), "no protocol"))
		return
	}
	out.Compare(properties{"Port": l.Port, "Protocol": l.Protocol, "SslPolicy": l.SslPolicy})
	reportAdditions(out, "Rules", "aws_lb_listener_rule", l.Rules)
	reportCertificates(out, l.FurtherCertificates)
	listener := out.ImportBy("aws_lb_listener", "arn", r.PhysicalID)
	b := listener.Ref("load_balancer_arn", l.LoadBalancerArn).
		Int("port", l.Port).
		String("protocol", l.Protocol).
		String("ssl_policy", l.SslPolicy).
		String("alpn_policy", first(l.AlpnPolicy)).
		// DescribeListeners gives the default certificate alone. The others are resources of their own.
		Ref("certificate_arn", first(l.Certificates).CertificateArn)
	l.Attributes.write(b, "routing_http_response_server_enabled", "routing.http.response.server.enabled", true)
	for _, header := range listenerHeaders {
		l.Attributes.write(b, "routing_http_"+strings.ReplaceAll(header, ".", "_"), "routing.http."+header, "")
	}
	if l.Protocol == types.ProtocolEnumTcp || gateway {
		l.Attributes.write(b, "tcp_idle_timeout_seconds", "tcp.idle_timeout.seconds", 350)
	}
	l.Attributes.allow("tcp.idle_timeout.seconds", "350")
	l.Attributes.listRest(out)
	writeMutualTLS(out, b, orZero(l.MutualAuthentication))
	guarded := guardLogin(out, listener, "default_action", l.DefaultActions)
	for i, action := range inOrder(l.DefaultActions) {
		// Only in a listener's first action does a refresh read both forms of a forward.
		if i > 0 {
			writeOneForm(out, listener, "default_action", i, action, guarded)
			continue
		}
		// AWS adds a forward configuration to a plain forward, and the provider then reads both forms.
		block := b.Block("default_action").String("type", action.Type).Ref("target_group_arn", action.TargetGroupArn)
		if isUnweighted(action) {
			listener.IgnoreUntilFinal(fmt.Sprintf("default_action[%d].forward", i), "an import reads it beside target_group_arn, with a weight of 0")
			action.ForwardConfig = nil
		}
		writeAction(out, block, action)
	}
	b.Tags(l.Tags)
}

// isUnweighted recognises a network load balancer's plain forward, which AWS describes without a weight.
// The provider reads that as 0, and would send a written 0 back: no traffic for the only target group.
func isUnweighted(action types.Action) bool {
	forward := orZero(action.ForwardConfig)
	return action.TargetGroupArn != nil && len(forward.TargetGroups) == 1 && forward.TargetGroups[0].Weight == nil &&
		!orZero(orZero(forward.TargetGroupStickinessConfig).Enabled)
}

func readListener(c *calls, r *source) (live liveListener) {
	client, arns := elb.NewFromConfig(c.cfg), []string{r.PhysicalID}
	described := ask(c, client.DescribeListeners, elb.DescribeListenersInput{ListenerArns: arns})
	live.Listener = sole(c, described.Listeners)
	forgetClientSecrets(live.DefaultActions)
	// TLS and UDP listeners have no attributes.
	if live.Protocol != types.ProtocolEnumTls && live.Protocol != types.ProtocolEnumUdp {
		attributes := ask(c, client.DescribeListenerAttributes, elb.DescribeListenerAttributesInput{ListenerArn: &r.PhysicalID})
		live.Attributes = keyValues(attributes.Attributes)
	}
	if isHTTP(live.Protocol) {
		live.Rules = listRules(c, client, r.PhysicalID)
	}
	live.FurtherCertificates = listFurtherCertificates(c, client, live.Listener)
	live.Tags = elbTags(c, client, arns)[r.PhysicalID]
	return live
}

type liveListenerRule struct {
	types.Rule
	Tags map[string]string
}

var _ = define("AWS::ElasticLoadBalancingV2::ListenerRule", spec[liveListenerRule]{
	Covers: []string{
		"ListenerArn", "Priority", "Tags", "Actions." + actionProperties,
		"Conditions.{Field,Values,HostHeaderConfig,PathPatternConfig,HttpHeaderConfig,HttpRequestMethodConfig,QueryStringConfig,SourceIpConfig}",
	},
	MayBeSecret: []string{"Actions." + loginSecrets},
	Actions:     []string{"elasticloadbalancing:DescribeRules", "elasticloadbalancing:DescribeTags"},
	Missing:     []string{"RuleNotFound", "ListenerNotFound"},
	Read:        batched(elbTagged, readListenerRules),
	Map:         mapListenerRule,
})

func mapListenerRule(out *output, r *source, rule liveListenerRule) {
	out.Defer("a transform", "transform", rule.Transforms)
	out.Compare(properties{"Priority": rule.Priority})
	priority, err := strconv.Atoi(orZero(rule.Priority))
	out.Unsupported(err != nil, "the priority "+orZero(rule.Priority))

	resource := out.ImportBy("aws_lb_listener_rule", "arn", r.PhysicalID)
	// A rule does not name its listener, but its ARN is the listener's with one more part.
	resource.Ref("listener_arn", strings.Replace(path.Dir(r.PhysicalID), ":listener-rule/", ":listener/", 1)).Set("priority", priority)
	guarded := guardLogin(out, resource, "action", rule.Actions)
	for i, action := range inOrder(rule.Actions) {
		writeOneForm(out, resource, "action", i, action, guarded)
	}
	for _, condition := range sortedBy(rule.Conditions, func(c types.RuleCondition) string {
		return orZero(c.Field) + orZero(orZero(c.HttpHeaderConfig).HttpHeaderName)
	}) {
		writeCondition(out, resource.Block("condition"), condition)
	}
	resource.Tags(rule.Tags)
}

func writeCondition(out *output, b *tf.Body, c types.RuleCondition) {
	switch {
	case c.HostHeaderConfig != nil:
		b.Block("host_header").Refs("values", c.HostHeaderConfig.Values).Strings("regex_values", c.HostHeaderConfig.RegexValues)
	case c.PathPatternConfig != nil:
		b.Block("path_pattern").Strings("values", c.PathPatternConfig.Values).Strings("regex_values", c.PathPatternConfig.RegexValues)
	case c.HttpHeaderConfig != nil:
		b.Block("http_header").
			String("http_header_name", c.HttpHeaderConfig.HttpHeaderName).
			Strings("values", c.HttpHeaderConfig.Values).
			Strings("regex_values", c.HttpHeaderConfig.RegexValues)
	case c.HttpRequestMethodConfig != nil:
		b.Block("http_request_method").Strings("values", c.HttpRequestMethodConfig.Values)
	case c.QueryStringConfig != nil:
		for _, pair := range c.QueryStringConfig.Values {
			b.Block("query_string").Set("value", pair.Value).String("key", pair.Key)
		}
	case c.SourceIpConfig != nil:
		out.Only("a source-ip condition", c.SourceIpConfig, "Values")
		b.Block("source_ip").Strings("values", c.SourceIpConfig.Values)
	default:
		out.Unsupported(true, "a condition on "+orZero(c.Field))
	}
}

func readListenerRules(c *calls, arns []string) map[string]liveListenerRule {
	client := elb.NewFromConfig(c.cfg)
	rules := askAll(c, elb.NewDescribeRulesPaginator(client, &elb.DescribeRulesInput{RuleArns: arns}),
		func(page *elb.DescribeRulesOutput) []types.Rule { return page.Rules })
	tags := elbTags(c, client, arns)
	live := map[string]liveListenerRule{}
	for _, rule := range rules {
		forgetClientSecrets(rule.Actions)
		live[orZero(rule.RuleArn)] = liveListenerRule{rule, tags[orZero(rule.RuleArn)]}
	}
	return live
}

var _ = writes("aws_lb_listener").in(balancersFile, 1).order("default_action load_balancer_arn alpn_policy certificate_arn mutual_authentication port protocol ssl_policy tcp_idle_timeout_seconds routing_http_response_server_enabled routing_http_response_strict_transport_security_header_value routing_http_response_access_control_allow_origin_header_value routing_http_response_access_control_allow_methods_header_value routing_http_response_access_control_allow_headers_header_value routing_http_response_access_control_allow_credentials_header_value routing_http_response_access_control_expose_headers_header_value routing_http_response_access_control_max_age_header_value routing_http_response_content_security_policy_header_value routing_http_response_x_content_type_options_header_value routing_http_response_x_frame_options_header_value routing_http_request_x_amzn_mtls_clientcert_serial_number_header_name routing_http_request_x_amzn_mtls_clientcert_issuer_header_name routing_http_request_x_amzn_mtls_clientcert_subject_header_name routing_http_request_x_amzn_mtls_clientcert_validity_header_name routing_http_request_x_amzn_mtls_clientcert_leaf_header_name routing_http_request_x_amzn_mtls_clientcert_header_name routing_http_request_x_amzn_tls_version_header_name routing_http_request_x_amzn_tls_cipher_suite_header_name").
	imported("default_action[0].forward", "[{ target_group = [{ weight = 0 }] }]")
var _ = writes("aws_lb_listener_rule").in(balancersFile, 2).order("listener_arn priority action condition transform")
