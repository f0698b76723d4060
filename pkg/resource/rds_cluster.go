package resource

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/rds"
	"github.com/aws/aws-sdk-go-v2/service/rds/types"

	"ecsodus/pkg/backup"
	"ecsodus/pkg/tf"
)

// masterCredentials may come from a secret: RDS never gives the password back, and the name is no secret.
var masterCredentials = []string{"MasterUsername", "MasterUserPassword"}

type liveDBCluster struct {
	types.DBCluster
	// UpgradesItself says that RDS installs minor versions by itself.
	UpgradesItself bool
	// Instances holds, for each of its instances, the stack that its tags name.
	Instances map[string]string
}

var _ = define("AWS::RDS::DBCluster", spec[liveDBCluster]{
	Backup: backup.DatabaseCluster,
	Covers: []string{
		"AutoMinorVersionUpgrade", "AvailabilityZones", "BacktrackWindow", "BackupRetentionPeriod", "CopyTagsToSnapshot", "DatabaseInsightsMode",
		"DatabaseName", "DBClusterIdentifier", "DBClusterParameterGroupName", "DBSubnetGroupName", "DeleteAutomatedBackups", "DeletionProtection",
		"EnableCloudwatchLogsExports", "EnableHttpEndpoint", "EnableIAMDatabaseAuthentication", "EnableLocalWriteForwarding",
		"Engine", "EngineLifecycleSupport", "EngineMode",
		"EngineVersion", "KmsKeyId", "ManageMasterUserPassword", "MasterUsername", "MasterUserPassword", "MonitoringInterval", "MonitoringRoleArn",
		"NetworkType", "PerformanceInsightsEnabled", "PerformanceInsightsKmsKeyId", "PerformanceInsightsRetentionPeriod", "Port",
		"PreferredBackupWindow", "PreferredMaintenanceWindow", "ScalingConfiguration", "ServerlessV2ScalingConfiguration",
		"StorageEncrypted", "StorageType", "Tags", "VpcSecurityGroupIds",
	},
	Momentary: []string{
		"SnapshotIdentifier", "SourceDBClusterIdentifier", "SourceDbClusterResourceId", "RestoreToTime", "RestoreType",
		"UseLatestRestorableTime", "ReplicationSourceIdentifier", "SourceRegion", "DBInstanceParameterGroupName",
	},
	MayBeSecret: masterCredentials,
	Actions:     []string{"rds:DescribeDBClusters", "rds:DescribeDBInstances", "rds:DescribeGlobalClusters", "rds:ListTagsForResource"},
	Missing:     []string{"DBClusterNotFoundFault"},
	Read:        each(readDBCluster),
	Map:         mapDBCluster,
})

func mapDBCluster(out *output, r *source, c liveDBCluster) {
	checkClusterFeatures(out, c.DBCluster)
	reportOtherInstances(out, c.Instances)
	groups, capacity := securityGroupsOf(c.VpcSecurityGroups), orZero(c.ServerlessV2ScalingConfiguration)
	out.CompareSet("VpcSecurityGroupIds", "", groups)
	out.Compare(properties{
		"BackupRetentionPeriod": c.BackupRetentionPeriod, "DeletionProtection": c.DeletionProtection, "EngineVersion": c.EngineVersion, "Port": c.Port,
		"ServerlessV2ScalingConfiguration.MinCapacity": capacity.MinCapacity, "ServerlessV2ScalingConfiguration.MaxCapacity": capacity.MaxCapacity,
	})
	roles := idsOf(c.AssociatedRoles, func(role types.DBClusterRole) *string { return role.RoleArn })

	name := orZero(c.DBClusterIdentifier)
	cluster := out.ImportNamed("aws_rds_cluster", "cluster_identifier", name).
		Provides("arn", c.DBClusterArn).
		Provides("endpoint", c.Endpoint).
		Provides("reader_endpoint", c.ReaderEndpoint)
	cluster.String("engine", c.Engine).
		Unless("engine_mode", c.EngineMode, "provisioned").
		String("engine_version", pinnedVersion(c.EngineVersion, c.UpgradesItself)).
		String("engine_lifecycle_support", c.EngineLifecycleSupport).
		String("database_name", c.DatabaseName).
		String("master_username", c.MasterUsername).
		Int("port", c.Port).
		RefTo("db_cluster_parameter_group_name", "aws_rds_cluster_parameter_group", c.DBClusterParameterGroup).
		RefTo("db_subnet_group_name", "aws_db_subnet_group", c.DBSubnetGroup).
		Refs("vpc_security_group_ids", groups).
		Strings("availability_zones", ifDeclared(r, "AvailabilityZones", c.AvailabilityZones)).
		Unless("network_type", c.NetworkType, "IPV4").
		Bool("storage_encrypted", c.StorageEncrypted).
		Ref("kms_key_id", ifDeclared(r, "KmsKeyId", c.KmsKeyId)).
		Unless("storage_type", c.StorageType, "aurora").
		Int("backtrack_window", c.BacktrackWindow).
		Int("backup_retention_period", c.BackupRetentionPeriod).
		String("preferred_backup_window", c.PreferredBackupWindow).
		String("preferred_maintenance_window", c.PreferredMaintenanceWindow).
		Bool("copy_tags_to_snapshot", c.CopyTagsToSnapshot).
		Bool("enable_http_endpoint", c.HttpEndpointEnabled).
		Bool("iam_database_authentication_enabled", c.IAMDatabaseAuthenticationEnabled).
		Refs("iam_roles", roles).
		Strings("enabled_cloudwatch_logs_exports", c.EnabledCloudwatchLogsExports).
		Unless("database_insights_mode", c.DatabaseInsightsMode, "standard").
		Int("monitoring_interval", c.MonitoringInterval).
		Ref("monitoring_role_arn", c.MonitoringRoleArn)
	writeInsights(&cluster.Body, c.PerformanceInsightsEnabled, c.PerformanceInsightsKMSKeyId, c.PerformanceInsightsRetentionPeriod)
	safeguardDatabase(cluster, r, name, c.DeletionProtection, c.MasterUserSecret)
	writeClusterScaling(out, &cluster.Body, c.DBCluster)
	cluster.Tags(keyValues(c.TagList))
}

func checkClusterFeatures(out *output, c types.DBCluster) {
	if class := orZero(c.DBClusterInstanceClass); class != "" {
		const multiAZ = "instances that the cluster manages itself"
		out.Defer(multiAZ, "db_cluster_instance_class", class)
		out.Defer(multiAZ, "allocated_storage", c.AllocatedStorage)
	}
	out.Defer("membership of a global database", "global_cluster_identifier", c.GlobalClusterIdentifier)
	out.Defer("a replication source", "replication_source_identifier", c.ReplicationSourceIdentifier)
	deferDomains(out, c.DomainMemberships)
	if c.ClusterScalabilityType == types.ClusterScalabilityTypeLimitless {
		out.Defer("Limitless scalability", "cluster_scalability_type", c.ClusterScalabilityType)
	}
	// The provider does not read this back, and sends it only when its argument changes.
	forwarding := c.LocalWriteForwardingStatus
	out.Untouched(forwarding != "" && forwarding != types.LocalWriteForwardingStatusDisabled, "local write forwarding")
	for _, endpoint := range slices.Sorted(slices.Values(c.CustomEndpoints)) {
		out.Foreign("Endpoints", "the custom endpoint "+endpoint)
	}
}

func deferDomains(out *output, memberships []types.DomainMembership) {
	const setting = "membership of a directory domain"
	for _, m := range memberships {
		if orZero(m.AuthSecretArn) == "" {
			out.Defer(setting, "domain", m.Domain)
		} else {
			out.Defer(setting, "domain_fqdn", m.FQDN)
		}
	}
}

// reportOtherInstances names the cluster's instances that are in none of the app's stacks. Other Terraform may own one.
func reportOtherInstances(out *output, instances map[string]string) {
	r := out.source
	for _, name := range slices.Sorted(maps.Keys(instances)) {
		ours := func(other *source) bool {
			return other.Stack.Account == r.Stack.Account && other.Stack.Region == r.Stack.Region && strings.EqualFold(other.PhysicalID, name)
		}
		owner := "no stack owns"
		switch {
		case slices.ContainsFunc(r.app.byType["AWS::RDS::DBInstance"], ours), r.claimed("aws_rds_cluster_instance", name):
			continue
		case strings.HasPrefix(name, "application-autoscaling-"):
			owner = "Application Auto Scaling owns"
		case instances[name] != "":
			owner = "the stack " + instances[name] + " made"
		}
		out.NotInTemplate("Instances", "the instance "+name+", which "+owner+". It stays and is not imported")
	}
}

func writeClusterScaling(out *output, cluster *tf.Body, c types.DBCluster) {
	if v2 := c.ServerlessV2ScalingConfiguration; v2 != nil {
		cluster.Block("serverlessv2_scaling_configuration").
			Set("min_capacity", v2.MinCapacity).
			Set("max_capacity", v2.MaxCapacity).
			Int("seconds_until_auto_pause", v2.SecondsUntilAutoPause)
	}
	if v1 := c.ScalingConfigurationInfo; v1 != nil {
		out.Untold(v1.SecondsBeforeTimeout == nil, "scaling timeout")
		cluster.Block("scaling_configuration").
			Set("auto_pause", v1.AutoPause).
			Set("min_capacity", v1.MinCapacity).
			Set("max_capacity", v1.MaxCapacity).
			Set("seconds_before_timeout", v1.SecondsBeforeTimeout).
			Set("seconds_until_auto_pause", v1.SecondsUntilAutoPause).
			String("timeout_action", v1.TimeoutAction)
	}
}

func readDBCluster(c *calls, r *source) (live liveDBCluster) {
	client := rds.NewFromConfig(c.cfg)
	described := ask(c, client.DescribeDBClusters, rds.DescribeDBClustersInput{DBClusterIdentifier: &r.PhysicalID})
	live.DBCluster = sole(c, described.DBClusters)
	c.failIf(orZero(live.Status) == "deleting", errMissing)
	// These move by themselves.
	live.Status, live.StatusInfos, live.PercentProgress, live.Capacity, live.DBClusterMembers = nil, nil, nil, nil, nil
	live.EarliestRestorableTime, live.LatestRestorableTime, live.EarliestBacktrackTime, live.BacktrackConsumedChangeRecords = nil, nil, nil, nil
	if pending := live.PendingModifiedValues; pending != nil {
		pending.MasterUserPassword = nil
	}

	pages := rds.NewDescribeDBInstancesPaginator(client, &rds.DescribeDBInstancesInput{
		Filters: []types.Filter{{Name: new("db-cluster-id"), Values: []string{r.PhysicalID}}},
	})
	members := askAll(c, pages, func(page *rds.DescribeDBInstancesOutput) []types.DBInstance { return page.DBInstances })
	live.Instances = pairs(members, func(i types.DBInstance) (_, _ *string) {
		return i.DBInstanceIdentifier, new(keyValues(i.TagList)["aws:cloudformation:stack-name"])
	})
	// One instance that declines is enough to hold the whole cluster back.
	live.UpgradesItself = !slices.ContainsFunc(members, func(i types.DBInstance) bool { return !orZero(i.AutoMinorVersionUpgrade) }) &&
		(live.AutoMinorVersionUpgrade == nil || *live.AutoMinorVersionUpgrade)
	return live
}

// pinnedVersion leaves out a version that RDS raises by itself. Written down, it would stop a migration
// that spans a maintenance window, and ever after plan a downgrade that RDS refuses.
func pinnedVersion(version *string, upgradesItself bool) *string {
	if upgradesItself {
		return nil
	}
	return version
}

// safeguardDatabase writes what keeps the data. An import leaves skip_final_snapshot true, and switching
// on deletion protection is an update, so both take effect with the final copy.
func safeguardDatabase(database *tf.Resource, r *source, name string, deletionProtection *bool, managed *types.MasterUserSecret) {
	const unread = "an import cannot read it"
	if managed != nil {
		database.Provides("master_user_secret[0].secret_arn", managed.SecretArn).
			Ignore("manage_master_user_password", unread).
			Set("manage_master_user_password", true)
	}
	database.Protect().
		IgnoreUntilFinal("skip_final_snapshot", unread).
		IgnoreUntilFinal("final_snapshot_identifier", unread).
		Bool("deletion_protection", deletionProtection).
		Set("skip_final_snapshot", false).
		String("final_snapshot_identifier", name+"-final")
	if !orZero(deletionProtection) {
		database.Finally("deletion_protection", true)
	}
	// RDS does not store this: it is an argument of the call that deletes the database.
	if strings.EqualFold(r.text("DeleteAutomatedBackups"), "false") {
		database.Finally("delete_automated_backups", false)
	}
}

func writeInsights(database *tf.Body, enabled *bool, key *string, days *int32) {
	if orZero(enabled) {
		database.Set("performance_insights_enabled", true).
			Ref("performance_insights_kms_key_id", key).
			Int("performance_insights_retention_period", days)
	}
}

func securityGroupsOf(memberships []types.VpcSecurityGroupMembership) []string {
	return idsOf(memberships, func(membership types.VpcSecurityGroupMembership) *string { return membership.VpcSecurityGroupId })
}

var _ = reads("RDS", "Describe* ListTagsForResource")
var _ = writes("aws_rds_cluster").in(backing, 6).order("allocated_storage allow_major_version_upgrade apply_immediately availability_zones backtrack_window backup_retention_period ca_certificate_identifier cluster_identifier cluster_identifier_prefix cluster_scalability_type copy_tags_to_snapshot database_insights_mode database_name db_cluster_instance_class db_cluster_parameter_group_name db_instance_parameter_group_name db_subnet_group_name db_system_id delete_automated_backups deletion_protection domain domain_iam_role_name enable_global_write_forwarding enable_http_endpoint enable_local_write_forwarding enabled_cloudwatch_logs_exports engine engine_lifecycle_support engine_mode engine_version final_snapshot_identifier global_cluster_identifier iam_database_authentication_enabled iam_roles iops kms_key_id manage_master_user_password master_password master_password_wo master_password_wo_version master_user_secret_kms_key_id master_username monitoring_interval monitoring_role_arn network_type performance_insights_enabled performance_insights_kms_key_id performance_insights_retention_period port preferred_backup_window preferred_maintenance_window replication_source_identifier restore_to_point_in_time scaling_configuration serverlessv2_scaling_configuration skip_final_snapshot snapshot_identifier source_region storage_encrypted storage_type vpc_security_group_ids").
	output("database_endpoints", "The writer endpoint of each database cluster", "endpoint").
	imported("deletion_protection", "false").
	imported("delete_automated_backups", "true").
	imported("skip_final_snapshot", "true").
	unread("enable_global_write_forwarding", "false").
	unread("enable_local_write_forwarding", "false")
