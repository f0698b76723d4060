package resource

import (
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"ecsodus/pkg/tf"
)

// liveFunction is put together from several calls. GetFunction would answer with nearly all of it, but
// also with a signed URL of the function's code.
type liveFunction struct {
	lambda.GetFunctionConfigurationOutput
	ReservedConcurrency  *int32
	CodeSigningConfigArn string
	// RuntimeUpdates is read only if the template sets it.
	RuntimeUpdates *lambda.GetRuntimeManagementConfigOutput
}

var _ = define("AWS::Lambda::Function", spec[liveFunction]{
	Covers: []string{
		"FunctionName", "Description", "Role", "Runtime", "Handler", "Architectures", "PackageType", "MemorySize", "Timeout", "Layers",
		"Code.{ImageUri,S3Bucket,S3Key,S3ObjectVersion,ZipFile}", "ImageConfig.{Command,EntryPoint,WorkingDirectory}",
		"Environment.Variables", "EphemeralStorage.Size", "DeadLetterConfig.TargetArn", "TracingConfig.Mode",
		"ReservedConcurrentExecutions", "CodeSigningConfigArn", "SnapStart.ApplyOn", "FileSystemConfigs.{Arn,LocalMountPath}", "Tags",
		"LoggingConfig.{ApplicationLogLevel,LogFormat,LogGroup,SystemLogLevel}", "VpcConfig.{Ipv6AllowedForDualStack,SecurityGroupIds,SubnetIds}",
		"RuntimeManagementConfig.{RuntimeVersionArn,UpdateRuntimeOn}",
	},
	Actions: []string{
		"lambda:GetFunctionConfiguration", "lambda:GetFunctionConcurrency", "lambda:GetFunctionCodeSigningConfig", "lambda:ListTags",
		"lambda:GetFunction", "lambda:ListVersionsByFunction", "lambda:GetRuntimeManagementConfig",
	},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readFunction),
	Tags: func(c *calls, _ *source, f liveFunction) map[string]string {
		return ask(c, lambda.NewFromConfig(c.cfg).ListTags, lambda.ListTagsInput{Resource: f.FunctionArn}).Tags
	},
	Map: mapFunction,
})

func mapFunction(out *output, r *source, f liveFunction) {
	environment := orZero(f.Environment)
	// Terraform would read no variables without the key, and remove them all in a later update.
	out.Unsupported(orZero(f.KMSKeyArn) != "" || environment.Error != nil, "variables that are encrypted with a key of your own")
	out.Only("its configuration", lambda.GetFunctionConfigurationOutput{
		CapacityProviderConfig: f.CapacityProviderConfig, DurableConfig: f.DurableConfig, TenancyConfig: f.TenancyConfig,
	})
	out.Besides("its configuration", lambda.GetFunctionConfigurationOutput{AcceleratorConfig: f.AcceleratorConfig, RuntimeConfig: f.RuntimeConfig})
	out.Compare(properties{"Runtime": f.Runtime, "Handler": f.Handler, "MemorySize": f.MemorySize, "Timeout": f.Timeout})

	function := out.ImportNamed("aws_lambda_function", "function_name", r.PhysicalID).
		Provides("arn", f.FunctionArn)
	if arn := strings.Split(orZero(f.FunctionArn), ":"); len(arn) > 3 {
		function.Provides("invoke_arn",
			fmt.Sprintf("arn:%s:apigateway:%s:lambda:path/2015-03-31/functions/%s/invocations", arn[1], arn[3], *f.FunctionArn))
	}
	function.String("description", f.Description).
		Ref("role", f.Role)
	writeFunctionCode(out, function, f)
	function.IgnoreUntilFinal("publish", "an import does not read it").
		String("runtime", f.Runtime).
		String("handler", f.Handler).
		List("architectures", f.Architectures).
		Unless("memory_size", f.MemorySize, 128).
		Unless("timeout", f.Timeout, 3).
		Set("reserved_concurrent_executions", f.ReservedConcurrency).
		String("code_signing_config_arn", f.CodeSigningConfigArn)
	function.List("layers", idsOf(f.Layers, func(layer types.Layer) *string { return layer.Arn }))
	blockIf(&function.Body, "environment", f.Environment, func(b *tf.Body, e types.EnvironmentResponse) { b.Embed("variables", e.Variables) })
	writeFunctionSettings(&function.Body, f.GetFunctionConfigurationOutput)
	out.Lacks(f.RuntimeUpdates == nil && !r.property("RuntimeManagementConfig").Absent(), "setting for runtime updates")
	if updates := f.RuntimeUpdates; updates != nil && updates.UpdateRuntimeOn != types.UpdateRuntimeOnAuto {
		out.Import("aws_lambda_runtime_management_config", r.PhysicalID+",$LATEST").
			Identify(map[string]string{"function_name": r.PhysicalID}).
			RefTo("function_name", "aws_lambda_function", r.PhysicalID).
			String("qualifier", "$LATEST").
			String("update_runtime_on", updates.UpdateRuntimeOn).
			String("runtime_version_arn", updates.RuntimeVersionArn)
	}
}

// writeFunctionCode takes the code's place from the template. The one call that tells it also gives a link to the code.
func writeFunctionCode(out *output, function *tf.Resource, f liveFunction) {
	const unread = "Lambda does not tell where its code came from. Take this out to deploy new code"
	r := out.source
	bucket, key, image := r.text("Code.S3Bucket"), r.text("Code.S3Key"), r.text("Code.ImageUri")
	switch {
	case f.PackageType == types.PackageTypeImage && image != "":
		out.Unsupported(orZero(f.ImageConfigResponse).Error != nil, "image settings that cannot be read")
		function.Ignore("image_uri", "An apply would otherwise undo a release made outside Terraform. Take this out to deploy a new image").
			String("package_type", f.PackageType).Embed("image_uri", image)
		blockIf(&function.Body, "image_config", orZero(f.ImageConfigResponse).ImageConfig, func(b *tf.Body, config types.ImageConfig) {
			b.List("command", config.Command).List("entry_point", config.EntryPoint).String("working_directory", config.WorkingDirectory)
		})
	case !r.property("Code.ZipFile").Absent():
		out.files = out.inlineCode
		// The provider opens the file only to upload it.
		function.Ignore("filename", "Its code is in "+CodeFolder+", under this resource's name. To deploy that, zip it as this file and take this out").
			String("filename", identifier(r.owner(), words(r.LogicalID))+".zip")
	case bucket != "" && key != "":
		function.Ignore("s3_bucket", unread).Ignore("s3_key", unread).RefTo("s3_bucket", "aws_s3_bucket", bucket).String("s3_key", key)
		if version := r.text("Code.S3ObjectVersion"); version != "" {
			function.Ignore("s3_object_version", unread).String("s3_object_version", version)
		}
	default:
		out.Block("its template does not tell the bucket and key of its code, or its image, which Terraform requires")
	}
}

func writeFunctionSettings(b *tf.Body, f lambda.GetFunctionConfigurationOutput) {
	b.OptionalBlock("dead_letter_config", func(b *tf.Body) { b.Ref("target_arn", orZero(f.DeadLetterConfig).TargetArn) }).
		OptionalBlock("ephemeral_storage", func(b *tf.Body) { b.Unless("size", orZero(f.EphemeralStorage).Size, 512) }).
		OptionalBlock("snap_start", func(b *tf.Body) { b.Unless("apply_on", orZero(f.SnapStart).ApplyOn, types.SnapStartApplyOnNone) }).
		OptionalBlock("tracing_config", func(b *tf.Body) { b.Unless("mode", orZero(f.TracingConfig).Mode, types.TracingModePassThrough) })
	for _, mount := range f.FileSystemConfigs {
		b.Block("file_system_config").Ref("arn", mount.Arn).String("local_mount_path", mount.LocalMountPath)
	}
	ownGroup := "/aws/lambda/" + orZero(f.FunctionName)
	if logs := f.LoggingConfig; logs != nil && (logs.LogFormat != types.LogFormatText || orZero(logs.LogGroup) != ownGroup) {
		b.Block("logging_config").
			String("log_format", logs.LogFormat).
			RefTo("log_group", "aws_cloudwatch_log_group", logs.LogGroup).
			String("application_log_level", logs.ApplicationLogLevel).
			String("system_log_level", logs.SystemLogLevel)
	}
	if network := orZero(f.VpcConfig); len(network.SubnetIds) > 0 {
		b.Block("vpc_config").
			Refs("subnet_ids", network.SubnetIds).
			Refs("security_group_ids", network.SecurityGroupIds).
			Bool("ipv6_allowed_for_dual_stack", network.Ipv6AllowedForDualStack)
	}
}

func readFunction(c *calls, r *source) liveFunction {
	client, name := lambda.NewFromConfig(c.cfg), &r.PhysicalID
	f := ask(c, client.GetFunctionConfiguration, lambda.GetFunctionConfigurationInput{FunctionName: name})
	// Lambda changes these by itself: it patches runtimes, and parks idle functions.
	f.RuntimeVersionConfig, f.RevisionId, f.ConfigSha256, f.LastModified = nil, nil, nil, nil
	f.State, f.StateReason, f.StateReasonCode = "", nil, ""
	f.LastUpdateStatus, f.LastUpdateStatusReason, f.LastUpdateStatusReasonCode = "", nil, ""
	live := liveFunction{GetFunctionConfigurationOutput: f}

	live.ReservedConcurrency = ask(c, client.GetFunctionConcurrency, lambda.GetFunctionConcurrencyInput{FunctionName: name}).ReservedConcurrentExecutions
	// Regions without AWS Signer deny this call, so it is made only on a sign that there is an answer.
	if orZero(f.SigningJobArn) != "" || !r.property("CodeSigningConfigArn").Absent() {
		signing := ask(c, client.GetFunctionCodeSigningConfig, lambda.GetFunctionCodeSigningConfigInput{FunctionName: name})
		live.CodeSigningConfigArn = orZero(signing.CodeSigningConfigArn)
	}
	if !r.property("RuntimeManagementConfig").Absent() {
		live.RuntimeUpdates = new(ask(c, client.GetRuntimeManagementConfig, lambda.GetRuntimeManagementConfigInput{FunctionName: name}))
	}
	return live
}

var _ = reads("Lambda", "GetFunctionConfiguration GetFunctionConcurrency GetFunctionCodeSigningConfig GetEventSourceMapping GetFunctionEventInvokeConfig GetPolicy GetRuntimeManagementConfig ListTags")
var _ = writes("aws_lambda_function").in(backing, 2).order("function_name role architectures capacity_provider_config code_sha256 code_signing_config_arn dead_letter_config description durable_config environment ephemeral_storage file_system_config filename handler image_config image_uri kms_key_arn layers logging_config memory_size package_type publish publish_to replace_security_groups_on_destroy replacement_security_group_ids reserved_concurrent_executions runtime s3_bucket s3_key s3_object_version skip_destroy snap_start source_code_hash source_kms_key_arn timeout tenancy_config tracing_config vpc_config").
	waits(wait{For: "aws_iam_role_policy", Sharing: "aws_iam_role", If: "vpc_config", Reason: "AWS checks at once what the role may do"}).
	waits(wait{For: "aws_iam_role_policy_attachment", Sharing: "aws_iam_role", If: "vpc_config", Reason: "AWS checks at once what the role may do"}).
	unread("publish", "false")
var _ = writes("aws_lambda_runtime_management_config").in(backing, 2).order("function_name")
