package resource

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/opensearch"
	"github.com/aws/aws-sdk-go-v2/service/opensearch/types"

	"ecsodus/pkg/tf"
)

type liveSearchDomain struct {
	// DomainStatus has no settings of single sign-on.
	types.DomainStatus
	// SignOn names the ways of single sign-on that are switched on.
	SignOn   []string
	AutoTune *types.AutoTuneOptions
}

var _ = define("AWS::OpenSearchService::Domain", spec[liveSearchDomain]{
	Covers: []string{
		"AccessPolicies", "AdvancedOptions", "AIMLOptions", "ClusterConfig", "CognitoOptions", "DeploymentStrategyOptions", "DomainEndpointOptions",
		"DomainName", "EBSOptions", "EncryptionAtRestOptions", "EngineVersion", "IPAddressType", "LogPublishingOptions",
		"NodeToNodeEncryptionOptions", "OffPeakWindowOptions", "SnapshotOptions", "SoftwareUpdateOptions.AutoSoftwareUpdateEnabled", "Tags",
		"AdvancedSecurityOptions.{AnonymousAuthEnabled,Enabled,InternalUserDatabaseEnabled,MasterUserOptions}", "VPCOptions",
	},
	Momentary: []string{"SkipShardMigrationWait"},
	// OpenSearch never gives the master user back, and the provider leaves alone one that is not written.
	MayBeSecret: []string{"AdvancedSecurityOptions"},
	Actions:     []string{"es:DescribeDomain", "es:DescribeDomainConfig", "es:GetCompatibleVersions", "es:ListTags"},
	Missing:     []string{"ResourceNotFoundException"},
	Noise:       []string{"opensearch"},
	Read:        each(readSearchDomain),
	Tags: func(c *calls, _ *source, d liveSearchDomain) map[string]string {
		return keyValues(ask(c, opensearch.NewFromConfig(c.cfg).ListTags, opensearch.ListTagsInput{ARN: d.ARN}).TagList)
	},
	Map: mapSearchDomain,
})

func mapSearchDomain(out *output, r *source, d liveSearchDomain) {
	blockSearchFeatures(out, d)
	nodes, volume := orZero(d.ClusterConfig), orZero(d.EBSOptions)
	out.Compare(properties{
		"EngineVersion": d.EngineVersion, "ClusterConfig.InstanceCount": nodes.InstanceCount, "ClusterConfig.InstanceType": nodes.InstanceType,
		"EBSOptions.VolumeSize": volume.VolumeSize,
	})
	// An import leaves these out while they are at their defaults.
	options := maps.Clone(d.AdvancedOptions)
	maps.DeleteFunc(options, func(name, value string) bool {
		return name == "override_main_response_version" && value == "false" || name == "rest.action.multi.allow_explicit_index" && value == "true"
	})

	domain := out.Import("aws_opensearch_domain", r.PhysicalID).Protect().
		Identify(map[string]string{"arn": orZero(d.ARN), "domain_name": r.PhysicalID}).
		Provides("arn", d.ARN).
		Provides("endpoint", cmp.Or(d.Endpoints["vpc"], orZero(d.Endpoint))).
		String("domain_name", r.PhysicalID).
		String("engine_version", d.EngineVersion).
		Unless("ip_address_type", d.IPAddressType, types.IPAddressTypeIpv4).
		JSON("access_policies", policy(orZero(d.AccessPolicies))).
		Embed("advanced_options", options)
	writeSearchNodes(domain.Block("cluster_config"), nodes)
	domain.Block("ebs_options").
		Set("ebs_enabled", orZero(volume.EBSEnabled)).
		Int("iops", volume.Iops).
		Int("throughput", volume.Throughput).
		Int("volume_size", volume.VolumeSize).
		String("volume_type", volume.VolumeType)
	if network := d.VPCOptions; network != nil {
		domain.Block("vpc_options").Refs("security_group_ids", network.SecurityGroupIds).Refs("subnet_ids", network.SubnetIds)
	}
	writeSearchSecurity(domain, d.DomainStatus)
	writeSearchUpkeep(domain, r, d)
}

func blockSearchFeatures(out *output, d liveSearchDomain) {
	for _, way := range d.SignOn {
		out.Unsupported(true, "sign-on by "+way)
	}
	out.Unsupported(d.EngineMode == types.EngineModeOptimized, "the optimized engine mode")
	out.Unsupported(orZero(d.EncryptionAtRestOptions).EncryptionMode == types.EncryptionModeNative, "native encryption")
	out.Unsupported(orZero(orZero(d.VPCOptions).EgressEnabled), "egress through its VPC")
	out.Unsupported(orZero(orZero(d.AutomatedSnapshotPauseOptions).Enabled), "a pause of its snapshots")
}

func writeSearchNodes(b *tf.Body, c types.ClusterConfig) {
	b.Int("instance_count", c.InstanceCount).String("instance_type", c.InstanceType)
	if orZero(c.DedicatedMasterEnabled) {
		b.Set("dedicated_master_enabled", true).Int("dedicated_master_count", c.DedicatedMasterCount).String("dedicated_master_type", c.DedicatedMasterType)
	}
	b.Bool("multi_az_with_standby_enabled", c.MultiAZWithStandbyEnabled).
		Bool("warm_enabled", c.WarmEnabled).
		Int("warm_count", c.WarmCount).
		String("warm_type", c.WarmType).
		Bool("zone_awareness_enabled", c.ZoneAwarenessEnabled).
		OptionalBlock("zone_awareness_config", func(b *tf.Body) {
			b.Int("availability_zone_count", orZero(c.ZoneAwarenessConfig).AvailabilityZoneCount)
		}).
		OptionalBlock("cold_storage_options", func(b *tf.Body) { b.Bool("enabled", orZero(c.ColdStorageOptions).Enabled) })
	for _, option := range c.NodeOptions {
		nodes := orZero(option.NodeConfig)
		b.Block("node_options").String("node_type", option.NodeType).
			Block("node_config").Int("count", nodes.Count).Set("enabled", nodes.Enabled).String("type", nodes.Type)
	}
}

func writeSearchSecurity(domain *tf.Body, d types.DomainStatus) {
	if access := orZero(d.AdvancedSecurityOptions); orZero(access.Enabled) {
		domain.Block("advanced_security_options").
			Set("enabled", true).
			Bool("anonymous_auth_enabled", access.AnonymousAuthEnabled).
			Bool("internal_user_database_enabled", access.InternalUserDatabaseEnabled)
	}
	if cognito := orZero(d.CognitoOptions); orZero(cognito.Enabled) {
		domain.Block("cognito_options").
			String("identity_pool_id", cognito.IdentityPoolId).
			Ref("role_arn", cognito.RoleArn).
			String("user_pool_id", cognito.UserPoolId).
			Set("enabled", true)
	}
	endpoint := orZero(d.DomainEndpointOptions)
	b := domain.Block("domain_endpoint_options")
	if orZero(endpoint.CustomEndpointEnabled) {
		b.Set("custom_endpoint_enabled", true).
			String("custom_endpoint", endpoint.CustomEndpoint).
			Ref("custom_endpoint_certificate_arn", endpoint.CustomEndpointCertificateArn)
	}
	b.Set("enforce_https", orZero(endpoint.EnforceHTTPS)).String("tls_security_policy", endpoint.TLSSecurityPolicy)
	if atRest := orZero(d.EncryptionAtRestOptions); orZero(atRest.Enabled) {
		domain.Block("encrypt_at_rest").Set("enabled", true).Ref("kms_key_id", atRest.KmsKeyId)
	}
	domain.OptionalBlock("node_to_node_encryption", func(b *tf.Body) { b.Bool("enabled", orZero(d.NodeToNodeEncryptionOptions).Enabled) })
}

func writeSearchUpkeep(domain *tf.Body, r *source, d liveSearchDomain) {
	if features := ifDeclared(r, "AIMLOptions", d.AIMLOptions); features != nil {
		domain.Block("aiml_options").
			OptionalBlock("natural_language_query_generation_options", func(b *tf.Body) {
				b.String("desired_state", orZero(features.NaturalLanguageQueryGenerationOptions).DesiredState)
			}).
			OptionalBlock("s3_vectors_engine", func(b *tf.Body) { b.Set("enabled", orZero(features.S3VectorsEngine).Enabled) }).
			OptionalBlock("serverless_vector_acceleration", func(b *tf.Body) { b.Set("enabled", orZero(features.ServerlessVectorAcceleration).Enabled) })
	}
	if tune := orZero(d.AutoTune); tune.DesiredState != "" {
		b := domain.Block("auto_tune_options").
			String("desired_state", tune.DesiredState).
			String("rollback_on_disable", tune.RollbackOnDisable).
			Bool("use_off_peak_window", tune.UseOffPeakWindow)
		for _, schedule := range tune.MaintenanceSchedules {
			b.Block("maintenance_schedule").
				String("cron_expression_for_recurrence", schedule.CronExpressionForRecurrence).
				String("start_at", orZero(schedule.StartAt).UTC().Format(time.RFC3339)).
				Block("duration").String("unit", orZero(schedule.Duration).Unit).Set("value", orZero(schedule.Duration).Value)
		}
	}
	domain.OptionalBlock("deployment_strategy_options", func(b *tf.Body) {
		b.String("deployment_strategy", orZero(d.DeploymentStrategyOptions).DeploymentStrategy)
	})
	for _, kind := range slices.Sorted(maps.Keys(d.LogPublishingOptions)) {
		// An import leaves out those that are switched off.
		if logs := d.LogPublishingOptions[kind]; orZero(logs.Enabled) {
			domain.Block("log_publishing_options").Embed("cloudwatch_log_group_arn", logs.CloudWatchLogsLogGroupArn).String("log_type", kind)
		}
	}
	if offPeak := d.OffPeakWindowOptions; offPeak != nil {
		b := domain.Block("off_peak_window_options").Set("enabled", offPeak.Enabled)
		if start := orZero(offPeak.OffPeakWindow).WindowStartTime; start != nil {
			b.Block("off_peak_window").Block("window_start_time").Set("hours", start.Hours).Set("minutes", start.Minutes)
		}
	}
	domain.OptionalBlock("snapshot_options", func(b *tf.Body) {
		b.Int("automated_snapshot_start_hour", orZero(d.SnapshotOptions).AutomatedSnapshotStartHour)
	}).OptionalBlock("software_update_options", func(b *tf.Body) {
		b.Bool("auto_software_update_enabled", orZero(d.SoftwareUpdateOptions).AutoSoftwareUpdateEnabled)
	})
}

func readSearchDomain(c *calls, r *source) (live liveSearchDomain) {
	client := opensearch.NewFromConfig(c.cfg)
	live.DomainStatus = orZero(ask(c, client.DescribeDomain, opensearch.DescribeDomainInput{DomainName: &r.PhysicalID}).DomainStatus)
	c.failIf(orZero(live.Deleted), errMissing)
	// These move by themselves.
	live.ChangeProgressDetails, live.ModifyingProperties, live.ServiceSoftwareOptions, live.AutoTuneOptions = nil, nil, nil, nil
	live.Processing, live.UpgradeProcessing, live.DomainProcessingStatus = nil, nil, ""

	// The template may have built these from a secret, so only that they are on is kept.
	access := orZero(live.AdvancedSecurityOptions)
	for way, enabled := range map[string]*bool{
		"IAM federation": orZero(access.IAMFederationOptions).Enabled, "IAM Identity Center": orZero(live.IdentityCenterOptions).EnabledAPIAccess,
		"JWT": orZero(access.JWTOptions).Enabled, "SAML": orZero(access.SAMLOptions).Enabled,
	} {
		if orZero(enabled) {
			live.SignOn = append(live.SignOn, way)
		}
	}
	slices.Sort(live.SignOn)
	access.IAMFederationOptions, access.JWTOptions, access.SAMLOptions = nil, nil, nil
	live.AdvancedSecurityOptions, live.IdentityCenterOptions = &access, nil

	config := ask(c, client.DescribeDomainConfig, opensearch.DescribeDomainConfigInput{DomainName: &r.PhysicalID})
	live.AutoTune = orZero(orZero(config.DomainConfig).AutoTuneOptions).Options
	return live
}

var _ = reads("OpenSearch", "DescribeDomain DescribeDomainConfig ListTags")
var _ = writes("aws_opensearch_domain").order("domain_name aiml_options access_policies advanced_options advanced_security_options auto_tune_options cluster_config cognito_options deployment_strategy_options domain_endpoint_options ebs_options engine_version identity_center_options ip_address_type encrypt_at_rest log_publishing_options node_to_node_encryption snapshot_options software_update_options vpc_options off_peak_window_options").
	output("search_endpoints", "The host name of each OpenSearch domain", "endpoint")
