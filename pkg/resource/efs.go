package resource

import (
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/aws/aws-sdk-go-v2/service/efs/types"

	"ecsodus/pkg/backup"
	"ecsodus/pkg/tf"
)

func efsGone(state types.LifeCycleState) bool {
	return state == types.LifeCycleStateDeleting || state == types.LifeCycleStateDeleted
}

type liveFileSystem struct {
	types.FileSystemDescription
	Lifecycle []types.LifecyclePolicy
	// Backup is empty if automatic backups have never been switched on.
	Backup types.Status
	Policy string
}

var _ = define("AWS::EFS::FileSystem", spec[liveFileSystem]{
	Backup: backup.FileSystem,
	Covers: []string{
		"AvailabilityZoneName", "BackupPolicy", "Encrypted", "FileSystemPolicy", "FileSystemProtection",
		"FileSystemTags", "KmsKeyId", "LifecyclePolicies", "PerformanceMode", "ProvisionedThroughputInMibps", "ThroughputMode",
	},
	Momentary: []string{"BypassPolicyLockoutSafetyCheck"},
	Actions: []string{
		"elasticfilesystem:DescribeFileSystems", "elasticfilesystem:DescribeLifecycleConfiguration", "elasticfilesystem:DescribeBackupPolicy",
		"elasticfilesystem:DescribeFileSystemPolicy", "elasticfilesystem:DescribeTags", "elasticfilesystem:ListTagsForResource",
	},
	Missing: []string{"FileSystemNotFound"},
	Read:    each(readFileSystem),
	Map: func(out *output, r *source, f liveFileSystem) {
		overwrite := orZero(f.FileSystemProtection).ReplicationOverwriteProtection
		out.Unsupported(overwrite == types.ReplicationOverwriteProtectionReplicating, "another file system replicating into it")
		out.Compare(properties{
			"BackupPolicy.Status": f.Backup, "ThroughputMode": f.ThroughputMode, "ProvisionedThroughputInMibps": f.ProvisionedThroughputInMibps,
		})
		system := out.ImportBy("aws_efs_file_system", "id", r.PhysicalID).Protect().
			Provides("arn", f.FileSystemArn).
			String("availability_zone_name", f.AvailabilityZoneName).
			Bool("encrypted", f.Encrypted).
			Ref("kms_key_id", ifDeclared(r, "KmsKeyId", f.KmsKeyId)).
			Unless("performance_mode", f.PerformanceMode, "generalPurpose").
			Unless("throughput_mode", f.ThroughputMode, "bursting").
			Int("provisioned_throughput_in_mibps", f.ProvisionedThroughputInMibps)
		// The provider compares these in order, and keeps EFS's.
		for _, rule := range f.Lifecycle {
			system.Block("lifecycle_policy").
				String("transition_to_archive", rule.TransitionToArchive).
				String("transition_to_ia", rule.TransitionToIA).
				String("transition_to_primary_storage_class", rule.TransitionToPrimaryStorageClass)
		}
		system.
			OptionalBlock("protection", func(b *tf.Body) { b.Unless("replication_overwrite", overwrite, "ENABLED") }).
			Tags(keyValues(f.Tags))

		if f.Backup != "" {
			out.Import("aws_efs_backup_policy", r.PhysicalID).
				Ref("file_system_id", r.PhysicalID).
				Block("backup_policy").String("status", f.Backup)
		}
		if f.Policy != "" {
			out.Import("aws_efs_file_system_policy", r.PhysicalID).
				Ref("file_system_id", r.PhysicalID).
				JSON("policy", policy(f.Policy))
		}
	},
})

func readFileSystem(c *calls, r *source) (live liveFileSystem) {
	client, id := efs.NewFromConfig(c.cfg), &r.PhysicalID
	live.FileSystemDescription = sole(c, ask(c, client.DescribeFileSystems, efs.DescribeFileSystemsInput{FileSystemId: id}).FileSystems)
	c.failIf(efsGone(live.LifeCycleState), errMissing)
	live.SizeInBytes, live.LifeCycleState = nil, ""
	live.Lifecycle = ask(c, client.DescribeLifecycleConfiguration, efs.DescribeLifecycleConfigurationInput{FileSystemId: id}).LifecyclePolicies
	live.Backup = orZero(ask(c, client.DescribeBackupPolicy, efs.DescribeBackupPolicyInput{FileSystemId: id}, "PolicyNotFound").BackupPolicy).Status
	c.failIf(live.Backup == types.StatusEnabling || live.Backup == types.StatusDisabling,
		problem("its automatic backups are being switched on or off. Run again in a few minutes"))
	live.Policy = orZero(ask(c, client.DescribeFileSystemPolicy, efs.DescribeFileSystemPolicyInput{FileSystemId: id}, "PolicyNotFound").Policy)
	return live
}

type liveMountTarget struct {
	types.MountTargetDescription
	SecurityGroups []string
}

var _ = define("AWS::EFS::MountTarget", spec[liveMountTarget]{
	Covers: []string{"FileSystemId", "IpAddress", "SecurityGroups", "SubnetId"},
	// EFS reads the target's network interface and zone as the caller.
	Actions: []string{
		"elasticfilesystem:DescribeMountTargets", "elasticfilesystem:DescribeMountTargetSecurityGroups",
		"ec2:DescribeAvailabilityZones", "ec2:DescribeNetworkInterfaceAttribute", "ec2:DescribeNetworkInterfaces", "ec2:DescribeSubnets",
	},
	Missing: []string{"MountTargetNotFound"},
	Read:    each(readMountTarget),
	Map: func(out *output, r *source, t liveMountTarget) {
		out.Defer("an IPv6 address", "ipv6_address", t.Ipv6Address)
		if orZero(t.Ipv6Address) != "" {
			out.Defer("an IPv6 address", "ip_address_type", map[bool]string{true: "IPV6_ONLY", false: "DUAL_STACK"}[orZero(t.IpAddress) == ""])
		}
		out.CompareSet("SecurityGroups", "", t.SecurityGroups)
		out.Import("aws_efs_mount_target", r.PhysicalID).
			Ref("file_system_id", t.FileSystemId).
			Ref("subnet_id", t.SubnetId).
			String("ip_address", ifDeclared(r, "IpAddress", t.IpAddress)).
			Refs("security_groups", t.SecurityGroups)
	},
})

func readMountTarget(c *calls, r *source) liveMountTarget {
	client := efs.NewFromConfig(c.cfg)
	target := sole(c, ask(c, client.DescribeMountTargets, efs.DescribeMountTargetsInput{MountTargetId: &r.PhysicalID}).MountTargets)
	c.failIf(efsGone(target.LifeCycleState), errMissing)
	groups := ask(c, client.DescribeMountTargetSecurityGroups, efs.DescribeMountTargetSecurityGroupsInput{MountTargetId: &r.PhysicalID})
	return liveMountTarget{target, groups.SecurityGroups}
}

var _ = define("AWS::EFS::AccessPoint", spec[types.AccessPointDescription]{
	Covers:  []string{"AccessPointTags", "ClientToken", "FileSystemId", "PosixUser", "RootDirectory"},
	Actions: []string{"elasticfilesystem:DescribeAccessPoints", "elasticfilesystem:ListTagsForResource"},
	Missing: []string{"AccessPointNotFound"},
	Read:    each(readAccessPoint),
	Map: func(out *output, r *source, p types.AccessPointDescription) {
		point := out.ImportBy("aws_efs_access_point", "id", r.PhysicalID).
			Provides("arn", p.AccessPointArn).
			Ref("file_system_id", p.FileSystemId)
		if user := p.PosixUser; user != nil {
			point.Block("posix_user").
				Set("uid", user.Uid).
				Set("gid", user.Gid).
				List("secondary_gids", user.SecondaryGids)
		}
		if root := p.RootDirectory; root != nil {
			directory := point.Block("root_directory").String("path", root.Path)
			if creation := root.CreationInfo; creation != nil {
				directory.Block("creation_info").
					Set("owner_uid", creation.OwnerUid).
					Set("owner_gid", creation.OwnerGid).
					Set("permissions", creation.Permissions)
			}
		}
		point.Tags(keyValues(p.Tags))
	},
})

func readAccessPoint(c *calls, r *source) types.AccessPointDescription {
	described := ask(c, efs.NewFromConfig(c.cfg).DescribeAccessPoints, efs.DescribeAccessPointsInput{AccessPointId: &r.PhysicalID})
	point := sole(c, described.AccessPoints)
	c.failIf(efsGone(point.LifeCycleState), errMissing)
	return point
}

var _ = reads("EFS", "Describe* List*")
var _ = writes("aws_efs_access_point").in(efsFile, 1).order("file_system_id posix_user root_directory")
var _ = writes("aws_efs_backup_policy").in(efsFile, 0).order("file_system_id backup_policy")
var _ = writes("aws_efs_file_system").in(efsFile, 0).order("availability_zone_name creation_token encrypted kms_key_id lifecycle_policy protection performance_mode provisioned_throughput_in_mibps throughput_mode").
	output("file_system_ids", "The id of each EFS file system", "id")
var _ = writes("aws_efs_file_system_policy").in(efsFile, 0).order("file_system_id policy bypass_policy_lockout_safety_check")
var _ = writes("aws_efs_mount_target").in(efsFile, 1).order("file_system_id subnet_id ip_address ip_address_type ipv6_address security_groups")
