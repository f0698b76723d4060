package resource

import (
	"github.com/aws/aws-sdk-go-v2/service/apprunner"
	"github.com/aws/aws-sdk-go-v2/service/apprunner/types"

	"ecsodus/pkg/tf"
)

var _ = define("AWS::AppRunner::Service", spec[types.Service]{
	Proof: plannedOnAddition,
	Covers: []string{
		"ServiceName", "AutoScalingConfigurationArn", "EncryptionConfiguration.KmsKey", "Tags",
		"SourceConfiguration.{AuthenticationConfiguration,AutoDeploymentsEnabled}",
		"SourceConfiguration.ImageRepository.{ImageIdentifier,ImageRepositoryType}",
		"SourceConfiguration.ImageRepository.ImageConfiguration.{Port,StartCommand,RuntimeEnvironmentVariables,RuntimeEnvironmentSecrets}",
		"InstanceConfiguration.{Cpu,Memory,InstanceRoleArn}",
		"HealthCheckConfiguration.{Protocol,Path,Interval,Timeout,HealthyThreshold,UnhealthyThreshold}",
		"NetworkConfiguration.{EgressConfiguration,IngressConfiguration,IpAddressType}",
		"ObservabilityConfiguration.{ObservabilityEnabled,ObservabilityConfigurationArn}",
	},
	Actions: []string{"apprunner:DescribeService", "apprunner:ListTagsForResource"},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readAppRunnerService),
	Tags:    appRunnerTags[types.Service],
	Map:     mapAppRunnerService,
})

func mapAppRunnerService(out *output, r *source, s types.Service) {
	instance, health, network := orZero(s.InstanceConfiguration), orZero(s.HealthCheckConfiguration), orZero(s.NetworkConfiguration)
	out.Compare(properties{"HealthCheckConfiguration.Protocol": health.Protocol, "HealthCheckConfiguration.Path": health.Path})

	// Protected because its URL cannot be had again, and an account that is new to App Runner can create no service.
	b := out.ImportBy("aws_apprunner_service", "arn", r.PhysicalID).Protect().
		Provides("service_url", s.ServiceUrl).
		String("service_name", s.ServiceName).
		// The template's ARN may leave out the revision and the id, and the provider compares the whole.
		Ref("auto_scaling_configuration_arn", orZero(s.AutoScalingConfigurationSummary).AutoScalingConfigurationArn)
	writeAppRunnerSource(out, b.Block("source_configuration"), orZero(s.SourceConfiguration))
	b.Block("instance_configuration").String("cpu", instance.Cpu).String("memory", instance.Memory).Ref("instance_role_arn", instance.InstanceRoleArn)
	b.OptionalBlock("health_check_configuration", func(b *tf.Body) {
		b.Unless("protocol", health.Protocol, types.HealthCheckProtocolTcp).
			Unless("path", health.Path, "/").
			Unless("interval", health.Interval, 5).
			Unless("timeout", health.Timeout, 2).
			Unless("healthy_threshold", health.HealthyThreshold, 1).
			Unless("unhealthy_threshold", health.UnhealthyThreshold, 5)
	})
	b.OptionalBlock("network_configuration", func(b *tf.Body) {
		b.Unless("ip_address_type", network.IpAddressType, types.IpAddressTypeIpv4)
		if ingress := network.IngressConfiguration; ingress != nil {
			b.Block("ingress_configuration").Set("is_publicly_accessible", ingress.IsPubliclyAccessible)
		}
		if egress := network.EgressConfiguration; egress != nil {
			b.Block("egress_configuration").String("egress_type", egress.EgressType).Ref("vpc_connector_arn", egress.VpcConnectorArn)
		}
	})
	if tracing := s.ObservabilityConfiguration; tracing != nil {
		b.Block("observability_configuration").
			Set("observability_enabled", tracing.ObservabilityEnabled).
			Ref("observability_configuration_arn", tracing.ObservabilityConfigurationArn)
	}
	b.OptionalBlock("encryption_configuration", func(b *tf.Body) { b.Ref("kms_key", orZero(s.EncryptionConfiguration).KmsKey) })
}

func writeAppRunnerSource(out *output, b *tf.Body, source types.SourceConfiguration) {
	out.Defer("a code repository as its source", "code_repository", source.CodeRepository)
	repository := orZero(source.ImageRepository)
	image := orZero(repository.ImageConfiguration)
	out.Compare(properties{
		"SourceConfiguration.AutoDeploymentsEnabled":                  source.AutoDeploymentsEnabled,
		"SourceConfiguration.ImageRepository.ImageIdentifier":         repository.ImageIdentifier,
		"SourceConfiguration.ImageRepository.ImageConfiguration.Port": image.Port,
	})
	// Always written: Copilot turns it off, and the provider's default is on.
	b.Set("auto_deployments_enabled", orZero(source.AutoDeploymentsEnabled))
	if access := source.AuthenticationConfiguration; access != nil {
		b.Block("authentication_configuration").Ref("access_role_arn", access.AccessRoleArn).Ref("connection_arn", access.ConnectionArn)
	}
	block := b.Block("image_repository").
		Embed("image_identifier", repository.ImageIdentifier).
		String("image_repository_type", repository.ImageRepositoryType)
	blockIf(block, "image_configuration", repository.ImageConfiguration, func(b *tf.Body, image types.ImageConfiguration) {
		b.String("port", image.Port).
			String("start_command", image.StartCommand).
			Embed("runtime_environment_variables", image.RuntimeEnvironmentVariables).
			Embed("runtime_environment_secrets", image.RuntimeEnvironmentSecrets)
	})
}

func readAppRunnerService(c *calls, r *source) types.Service {
	live := orZero(ask(c, apprunner.NewFromConfig(c.cfg).DescribeService, apprunner.DescribeServiceInput{ServiceArn: &r.PhysicalID}).Service)
	c.failIf(live.Status == types.ServiceStatusDeleted, errMissing)
	return live
}

func appRunnerTags[T any](c *calls, r *source, _ T) map[string]string {
	return keyValues(ask(c, apprunner.NewFromConfig(c.cfg).ListTagsForResource, apprunner.ListTagsForResourceInput{ResourceArn: &r.PhysicalID}).Tags)
}

var _ = reads("AppRunner", "Describe* List*")
var _ = writes("aws_apprunner_service").in(running, 1).order("auto_scaling_configuration_arn encryption_configuration health_check_configuration instance_configuration network_configuration observability_configuration service_name source_configuration").
	output("app_runner_urls", "The address of each App Runner service", "service_url")
