package resource

import (
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/rds"
	"github.com/aws/aws-sdk-go-v2/service/rds/types"

	"ecsodus/pkg/backup"
	"ecsodus/pkg/tf"
)

var _ = define("AWS::RDS::DBInstance", spec[types.DBInstance]{
	Backup: backup.DatabaseInstance,
	Covers: []string{
		"AllocatedStorage", "AutoMinorVersionUpgrade", "AvailabilityZone", "BackupRetentionPeriod", "CACertificateIdentifier", "CharacterSetName",
		"CopyTagsToSnapshot", "DatabaseInsightsMode", "DBClusterIdentifier", "DBInstanceClass", "DBInstanceIdentifier", "DBName",
		"DBParameterGroupName", "DBSubnetGroupName", "DedicatedLogVolume", "DeleteAutomatedBackups", "DeletionProtection", "EnableCloudwatchLogsExports",
		"EnableIAMDatabaseAuthentication", "EnablePerformanceInsights", "Engine", "EngineLifecycleSupport", "EngineVersion", "Iops", "KmsKeyId",
		"LicenseModel", "ManageMasterUserPassword", "MasterUsername", "MasterUserPassword", "MaxAllocatedStorage", "MonitoringInterval",
		"MonitoringRoleArn", "MultiAZ", "NetworkType", "OptionGroupName", "PerformanceInsightsKMSKeyId", "PerformanceInsightsRetentionPeriod",
		"Port", "PreferredBackupWindow", "PreferredMaintenanceWindow", "PromotionTier", "PubliclyAccessible", "StorageEncrypted",
		"StorageThroughput", "StorageType", "Tags", "Timezone", "VPCSecurityGroups",
	},
	Momentary: []string{
		"DBSnapshotIdentifier", "DBClusterSnapshotIdentifier", "SourceDBInstanceIdentifier", "SourceDBClusterIdentifier", "SourceDbiResourceId",
		"SourceDBInstanceAutomatedBackupsArn", "SourceRegion", "RestoreTime", "UseLatestRestorableTime", "AllowMajorVersionUpgrade",
		"ApplyImmediately", "CertificateRotationRestart", "UseDefaultProcessorFeatures",
	},
	MayBeSecret: masterCredentials,
	Actions:     []string{"rds:DescribeDBClusters", "rds:DescribeDBInstances", "rds:ListTagsForResource"},
	Missing:     []string{"DBInstanceNotFound"},
	Read:        each(readDBInstance),
	Map: func(out *output, r *source, i types.DBInstance) {
		out.Defer("RDS Custom's instance profile", "custom_iam_instance_profile", i.CustomIamInstanceProfile)
		out.Compare(properties{"DBInstanceClass": i.DBInstanceClass, "EngineVersion": i.EngineVersion})
		if orZero(i.DBClusterIdentifier) != "" {
			mapClusterMember(out, r, i)
		} else {
			mapStandaloneInstance(out, r, i)
		}
	},
})

// mapClusterMember leaves to the cluster what a member takes from it: version, storage, backups and network.
func mapClusterMember(out *output, r *source, i types.DBInstance) {
	member := out.Import("aws_rds_cluster_instance", orZero(i.DBInstanceIdentifier)).Protect().
		Provides("arn", i.DBInstanceArn).
		Provides("endpoint", orZero(i.Endpoint).Address).
		String("identifier", i.DBInstanceIdentifier).
		RefTo("cluster_identifier", "aws_rds_cluster", i.DBClusterIdentifier).
		String("engine", i.Engine).
		String("instance_class", i.DBInstanceClass).
		String("availability_zone", ifDeclared(r, "AvailabilityZone", i.AvailabilityZone)).
		RefTo("db_parameter_group_name", "aws_db_parameter_group", unlessDefault(first(i.DBParameterGroups).DBParameterGroupName, "default.")).
		Int("promotion_tier", i.PromotionTier).
		String("preferred_maintenance_window", i.PreferredMaintenanceWindow)
	writeInstanceSettings(member, r, i)
}

func mapStandaloneInstance(out *output, r *source, i types.DBInstance) {
	out.Unsupported(orZero(i.ReadReplicaSourceDBClusterIdentifier) != "", "a cluster as its replication source")
	if source := orZero(i.ReadReplicaSourceDBInstanceIdentifier); source != "" {
		out.Defer("a replication source", "replicate_source_db", source)
		i.DBName, i.MasterUsername = nil, nil // They are the source's, and the provider refuses them here.
	}
	deferDomains(out, i.DomainMemberships)
	out.Untouched(len(i.AssociatedRoles) > 0, "an associated IAM role")
	out.Untouched(len(i.AdditionalStorageVolumes) > 0, "additional storage volumes")
	out.Defer("a customer-owned address", "customer_owned_ip_enabled", i.CustomerOwnedIpEnabled)
	groups := securityGroupsOf(i.VpcSecurityGroups)
	out.CompareSet("VPCSecurityGroups", "", groups)
	out.Compare(properties{
		"AllocatedStorage": i.AllocatedStorage, "BackupRetentionPeriod": i.BackupRetentionPeriod, "DeletionProtection": i.DeletionProtection, "MultiAZ": i.MultiAZ,
	})

	name := orZero(i.DBInstanceIdentifier)
	// The provider imports by name, and then keeps the resource id as "id".
	instance := out.ImportNamed("aws_db_instance", "identifier", name).
		Identify(map[string]string{"id": orZero(i.DbiResourceId), "identifier": name}).
		Provides("arn", i.DBInstanceArn).
		Provides("address", orZero(i.Endpoint).Address)
	instance.String("engine", i.Engine).
		String("engine_version", pinnedVersion(i.EngineVersion, orZero(i.AutoMinorVersionUpgrade))).
		String("engine_lifecycle_support", i.EngineLifecycleSupport).
		String("license_model", ifDeclared(r, "LicenseModel", i.LicenseModel)).
		String("instance_class", i.DBInstanceClass).
		String("db_name", i.DBName).
		String("username", i.MasterUsername).
		Int("port", orZero(i.Endpoint).Port).
		String("character_set_name", i.CharacterSetName).
		String("timezone", i.Timezone).
		RefTo("parameter_group_name", "aws_db_parameter_group", unlessDefault(first(i.DBParameterGroups).DBParameterGroupName, "default.")).
		String("option_group_name", unlessDefault(first(i.OptionGroupMemberships).OptionGroupName, "default:")).
		RefTo("db_subnet_group_name", "aws_db_subnet_group", orZero(i.DBSubnetGroup).DBSubnetGroupName).
		Refs("vpc_security_group_ids", groups).
		Unless("network_type", i.NetworkType, "IPV4").
		Bool("multi_az", i.MultiAZ)
	if !orZero(i.MultiAZ) { // A failover moves it.
		instance.String("availability_zone", ifDeclared(r, "AvailabilityZone", i.AvailabilityZone))
	}
	instance.Int("allocated_storage", storageFloor(r, i)).
		Int("max_allocated_storage", i.MaxAllocatedStorage).
		String("storage_type", i.StorageType).
		Int("iops", ifDeclared(r, "Iops", i.Iops)).
		Int("storage_throughput", ifDeclared(r, "StorageThroughput", i.StorageThroughput)).
		Bool("dedicated_log_volume", i.DedicatedLogVolume).
		Bool("storage_encrypted", i.StorageEncrypted).
		Ref("kms_key_id", ifDeclared(r, "KmsKeyId", i.KmsKeyId)).
		Set("backup_retention_period", i.BackupRetentionPeriod).
		String("backup_window", i.PreferredBackupWindow).
		String("maintenance_window", i.PreferredMaintenanceWindow).
		Bool("iam_database_authentication_enabled", i.IAMDatabaseAuthenticationEnabled).
		Strings("enabled_cloudwatch_logs_exports", i.EnabledCloudwatchLogsExports).
		Unless("database_insights_mode", i.DatabaseInsightsMode, "standard")
	safeguardDatabase(instance, r, name, i.DeletionProtection, i.MasterUserSecret)
	// The provider adds its default to the first update, so the final copy announces it.
	instance.Finally("apply_immediately", false)
	writeInstanceSettings(&instance.Body, r, i)
}

// writeInstanceSettings writes the arguments that both kinds of instance have.
func writeInstanceSettings(instance *tf.Body, r *source, i types.DBInstance) {
	instance.Unless("auto_minor_version_upgrade", i.AutoMinorVersionUpgrade, true).
		String("ca_cert_identifier", ifDeclared(r, "CACertificateIdentifier", i.CACertificateIdentifier)).
		Bool("copy_tags_to_snapshot", i.CopyTagsToSnapshot).
		Bool("publicly_accessible", i.PubliclyAccessible).
		Int("monitoring_interval", i.MonitoringInterval).
		Ref("monitoring_role_arn", i.MonitoringRoleArn)
	writeInsights(instance, i.PerformanceInsightsEnabled, i.PerformanceInsightsKMSKeyId, i.PerformanceInsightsRetentionPeriod)
	instance.Tags(keyValues(i.TagList))
}

// storageFloor is the template's size for storage that grows by itself. The provider accepts any live
// size above it, as long as it is below the limit.
func storageFloor(r *source, i types.DBInstance) int {
	live, limit := int(orZero(i.AllocatedStorage)), int(orZero(i.MaxAllocatedStorage))
	if declared, err := strconv.Atoi(r.text("AllocatedStorage")); err == nil && declared < live && declared < limit {
		return declared
	}
	return live
}

// unlessDefault leaves out the name of a default group, which follows the engine's version.
func unlessDefault(group *string, prefix string) *string {
	if strings.HasPrefix(orZero(group), prefix) {
		return nil
	}
	return group
}

func readDBInstance(c *calls, r *source) (live types.DBInstance) {
	described := ask(c, rds.NewFromConfig(c.cfg).DescribeDBInstances, rds.DescribeDBInstancesInput{DBInstanceIdentifier: &r.PhysicalID})
	live = sole(c, described.DBInstances)
	c.failIf(orZero(live.DBInstanceStatus) == "deleting", errMissing)
	// These move by themselves.
	live.DBInstanceStatus, live.StatusInfos, live.PercentProgress, live.LatestRestorableTime = nil, nil, nil, nil
	if pending := live.PendingModifiedValues; pending != nil {
		pending.MasterUserPassword = nil
	}
	return live
}

var _ = writes("aws_db_instance").in(backing, 7).order("allocated_storage allow_major_version_upgrade apply_immediately auto_minor_version_upgrade availability_zone backup_retention_period backup_target backup_window blue_green_update ca_cert_identifier character_set_name copy_tags_to_snapshot custom_iam_instance_profile customer_owned_ip_enabled database_insights_mode db_name db_subnet_group_name dedicated_log_volume delete_automated_backups deletion_protection domain domain_auth_secret_arn domain_dns_ips domain_fqdn domain_iam_role_name domain_ou enabled_cloudwatch_logs_exports engine engine_lifecycle_support engine_version final_snapshot_identifier iam_database_authentication_enabled identifier identifier_prefix instance_class iops kms_key_id license_model maintenance_window manage_master_user_password master_user_secret_kms_key_id max_allocated_storage monitoring_interval monitoring_role_arn multi_az nchar_character_set_name network_type option_group_name parameter_group_name password password_wo password_wo_version performance_insights_enabled performance_insights_kms_key_id performance_insights_retention_period port publicly_accessible replica_mode replicate_source_db restore_to_point_in_time s3_import skip_final_snapshot snapshot_identifier storage_encrypted storage_throughput storage_type timezone upgrade_storage_config username vpc_security_group_ids").
	output("database_addresses", "The host name of each database instance", "address").
	imported("deletion_protection", "false").
	imported("delete_automated_backups", "true").
	imported("skip_final_snapshot", "true")
var _ = writes("aws_rds_cluster_instance").in(backing, 6).order("apply_immediately auto_minor_version_upgrade availability_zone ca_cert_identifier cluster_identifier copy_tags_to_snapshot custom_iam_instance_profile db_parameter_group_name db_subnet_group_name engine_version engine force_destroy identifier_prefix identifier instance_class monitoring_interval monitoring_role_arn performance_insights_enabled performance_insights_kms_key_id performance_insights_retention_period preferred_backup_window preferred_maintenance_window promotion_tier publicly_accessible")
