package cloud

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/smithy-go/middleware"
)

// RecordsPath is where Copilot keeps its records in Parameter Store. No other parameter's value
// may be read, except through PlainParameter.
const RecordsPath = "/copilot/applications/"

// StandInSuffix ends the name under which a handed-off environment's record stays while others are on Copilot. Copilot
// cannot find it by name, so it cannot delete that environment. It still counts it, and so does not empty the region's
// repositories and bucket when the last of the others is deleted.
const StandInSuffix = ".terraform"

// The folders of Copilot's artifact bucket that hold deployed templates, each named by its SHA-256.
// No other object may be read: the same bucket holds environment files and code.
const (
	TemplatesFolder = "manual/templates/"
	AddonsFolder    = "manual/addons/"
	PatchesFolder   = "ecsodus/patches/"
)

var templateKey = regexp.MustCompile(`^((` + TemplatesFolder + `|` + AddonsFolder + `)[\w-]+/|` + PatchesFolder + `)[0-9a-f]{64}\.yml$`)

// IsTemplateKey reports whether an object's key is that of a deployed template.
func IsTemplateKey(key string) bool { return templateKey.MatchString(key) }

// reads holds the operations that read configuration, by the SDK's service id. A final * stands for
// any ending. Whatever returns a secret, code or the user's data is left out, and so refused.
// These are for finding an app and checking a set-up. Each resource type declares its own.
var reads = map[string][]string{
	"ACM":            {"DescribeCertificate", "ListCertificates", "ListTagsForCertificate"},
	"AppRunner":      {"DescribeCustomDomains"},
	"Backup":         {"Describe*", "List*"},
	"CloudFormation": {"Describe*", "List*", "GetTemplate", "GetTemplateSummary", "GetStackPolicy"},
	"CloudFront":     {"GetDistribution"},
	"CodePipeline":   {"GetPipeline", "GetPipelineState", "ListPipelineExecutions", "ListTagsForResource"},
	"IAM":            {"GetRole"},
	"Route 53":       {"List*", "GetHostedZone"},
	"S3": {
		"GetBucket*", "GetObjectLockConfiguration", "GetPublicAccessBlock", "HeadBucket", "HeadObject",
		"ListBucket*", "ListObjectsV2",
	},
	"Secrets Manager": {"DescribeSecret"},
	"SSM":             {"DescribeParameters", "GetParameter", "GetParameters", "GetParametersByPath", "ListTagsForResource"},
	"STS":             {"GetCallerIdentity"},
}

// DeclareReads adds to what the guard lets through. It is only for a package's initialisation.
func DeclareReads(service string, operations ...string) {
	reads[service] = append(reads[service], operations...)
}

// ReadOnly returns cfg with a guard: its clients refuse, before sending anything, every operation
// that is not a known read of configuration. Paginators and waiters pass through it as well.
func ReadOnly(cfg aws.Config) aws.Config { return ReadOnlyAnd(cfg, func(any) bool { return false }) }

// ReadOnlyAnd is ReadOnly with further reads, which are known by their input. It does not widen a guard that cfg has already.
func ReadOnlyAnd(cfg aws.Config, isRead func(input any) bool) aws.Config {
	guard := middleware.InitializeMiddlewareFunc("ecsodus.ReadOnly", func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		service, operation := awsmiddleware.GetServiceID(ctx), awsmiddleware.GetOperationName(ctx)
		if reason := refusal(service, operation, in.Parameters); reason != "" && !isPlainRequest(ctx, in.Parameters) && !isRead(in.Parameters) {
			return middleware.InitializeOutput{}, middleware.Metadata{},
				fmt.Errorf("the read-only guard refused %s %s: %s", service, operation, reason)
		}
		return next.HandleInitialize(ctx, in)
	})
	cfg.APIOptions = append(slices.Clone(cfg.APIOptions), func(stack *middleware.Stack) error {
		if _, guarded := stack.Initialize.Get(guard.ID()); guarded {
			return nil
		}
		return stack.Initialize.Add(guard, middleware.After)
	})
	return cfg
}

// refusal says why a call may not be made, or returns "".
func refusal(service, operation string, input any) string {
	if object, ok := input.(*s3.GetObjectInput); ok {
		if !IsTemplateKey(aws.ToString(object.Key)) {
			return "no object may be read but a deployed template"
		}
		return ""
	}
	listed := slices.ContainsFunc(reads[service], func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return operation == pattern || open && strings.HasPrefix(operation, prefix)
	})
	if !listed {
		return "it is not a known read of configuration"
	}
	var decrypt *bool
	var names []string
	switch input := input.(type) {
	case *ssm.GetParameterInput:
		decrypt, names = input.WithDecryption, []string{aws.ToString(input.Name)}
	case *ssm.GetParametersInput:
		decrypt, names = input.WithDecryption, input.Names
	case *ssm.GetParametersByPathInput:
		decrypt, names = input.WithDecryption, []string{aws.ToString(input.Path) + "/"}
	}
	// Even a String parameter may have been built from a secret.
	if slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, RecordsPath) }) {
		return "no parameter may be read but those under " + RecordsPath
	}
	if aws.ToBool(decrypt) {
		return "it would decrypt a secret"
	}
	return ""
}
