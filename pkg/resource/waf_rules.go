package resource

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/wafv2/types"

	"ecsodus/pkg/tf"
)

// wafArguments holds each field of WAF's rule language that the provider has, with its argument. The
// provider's blocks mirror the API's structs, so a rule is written by walking it. Any other field blocks.
var wafArguments = func() map[string]string {
	arguments := map[string]string{
		"AWSManagedRulesBotControlRuleSet": "aws_managed_rules_bot_control_rule_set",
		"CloudWatchMetricsEnabled":         "cloudwatch_metrics_enabled",
		"CustomKeys":                       "custom_key",
		"InsertHeaders":                    "insert_header",
		"ResponseHeaders":                  "response_header",
		"RuleActionOverrides":              "rule_action_override",
		"RuleLabels":                       "rule_label",
		"Statements":                       "statement",
		"TextTransformations":              "text_transformation",
	}
	for field := range strings.FieldsSeq(`
		Name Priority Statement VisibilityConfig MetricName SampledRequestsEnabled CaptchaConfig ChallengeConfig ImmunityTimeProperty ImmunityTime

		Action ActionToUse DefaultAction OverrideAction Allow Block Captcha Challenge Count None
		CustomRequestHandling CustomResponse CustomResponseBodyKey ResponseCode Value

		AndStatement AsnMatchStatement ByteMatchStatement GeoMatchStatement IPSetReferenceStatement LabelMatchStatement
		ManagedRuleGroupStatement NotStatement OrStatement RateBasedStatement RegexMatchStatement RegexPatternSetReferenceStatement
		RuleGroupReferenceStatement ScopeDownStatement SizeConstraintStatement SqliMatchStatement XssMatchStatement

		ARN AsnList ComparisonOperator CountryCodes FallbackBehavior ForwardedIPConfig HeaderName IPSetForwardedIPConfig Key Position
		PositionalConstraint RegexString Scope SearchString SensitivityLevel Size Type

		ManagedRuleGroupConfigs EnableMachineLearning InspectionLevel VendorName Version

		AggregateKeyType EvaluationWindowSec Limit ASN Cookie ForwardedIP Header HTTPMethod IP LabelNamespace Namespace QueryArgument

		FieldToMatch AllQueryArguments Body Cookies HeaderOrder Headers JA3Fingerprint JA4Fingerprint JsonBody Method QueryString SingleHeader
		SingleQueryArgument UriFragment UriPath All ExcludedCookies ExcludedHeaders IncludedCookies IncludedHeaders IncludedPaths
		InvalidFallbackBehavior MatchPattern MatchScope OversizeHandling`) {
		arguments[field] = strings.Join(words(field), "_")
	}
	return arguments
}()

// wafDepth is how many statements the provider can hold inside each other.
const wafDepth = 4

// writeWAF writes the fields of one of WAF's structs into a block. where names it in a reason.
func writeWAF(out *output, b *tf.Body, where string, settings any) {
	wafWriter{out, where, 0}.fields(b, reflect.ValueOf(settings))
}

type wafWriter struct {
	out   *output
	where string
	depth int
}

func (w wafWriter) fields(b *tf.Body, v reflect.Value) {
	switch settings := v.Interface().(type) {
	case types.Statement:
		if w.depth++; w.depth > wafDepth {
			w.out.Unsupported(true, fmt.Sprintf("statements more than %d deep in %s", wafDepth, w.where))
			return
		}
	case types.Body:
		w.handlesOversize(settings.OversizeHandling)
	case types.JsonBody:
		w.handlesOversize(settings.OversizeHandling)
	case types.SingleHeader:
		w.lowerCase(settings.Name)
	case types.SingleQueryArgument:
		w.lowerCase(settings.Name)
	}
	for field, value := range v.Fields() {
		if !field.IsExported() {
			continue
		}
		// A number or a flag that is no pointer is always there. A window of zero was never set.
		required := value.Kind() == reflect.Bool || value.CanInt() && field.Name != "EvaluationWindowSec"
		argument, known := wafArguments[field.Name]
		switch {
		case value.IsZero() && (!known || !required), value.Kind() == reflect.Slice && value.Len() == 0:
		case field.Name == "ExcludedRules":
			w.out.Block("it has ExcludedRules in %s, which the provider would drop", w.where)
		case !known:
			w.out.Unsupported(true, field.Name+" in "+w.where)
		default:
			w.value(b, argument, reflect.Indirect(value))
		}
	}
}

func (w wafWriter) value(b *tf.Body, argument string, v reflect.Value) {
	switch {
	case v.Kind() == reflect.Struct:
		w.fields(b.Block(argument), v)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
		for i := range v.Len() {
			w.fields(b.Block(argument), v.Index(i))
		}
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		b.Set(argument, string(v.Bytes()))
	case argument == "arn":
		b.Ref(argument, v.Interface())
	default:
		b.Set(argument, v.Interface())
	}
}

// handlesOversize blocks where WAF leaves out its default, which the provider would then plan to set.
func (w wafWriter) handlesOversize(handling types.OversizeHandling) {
	if handling == "" {
		w.out.Block("it inspects a body without OversizeHandling in %s, which the provider would set", w.where)
	}
}

func (w wafWriter) lowerCase(name *string) {
	if text := orZero(name); text != strings.ToLower(text) {
		w.out.Block("it has the name %s in %s, which the provider takes only in lower case", text, w.where)
	}
}
