package resource

import (
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/tf"
)

const bucketPolicyType = "aws_s3_bucket_policy"

var _ = define("AWS::S3::Bucket", spec[liveBucket]{
	Covers: []string{
		"BucketName", "AccessControl", "Tags", "VersioningConfiguration.Status", "PublicAccessBlockConfiguration", "OwnershipControls",
		"BucketEncryption.ServerSideEncryptionConfiguration.{ServerSideEncryptionByDefault,BucketKeyEnabled,BlockedEncryptionTypes}",
		"LifecycleConfiguration", "CorsConfiguration", "LoggingConfiguration.{DestinationBucketName,LogFilePrefix,TargetObjectKeyFormat}",
		"WebsiteConfiguration", "NotificationConfiguration", "ReplicationConfiguration", "ObjectLockEnabled", "ObjectLockConfiguration",
		"AccelerateConfiguration",
	},
	Actions: []string{
		"s3:GetAccelerateConfiguration", "s3:GetBucketAcl", "s3:GetBucketCORS", "s3:GetBucketLocation", "s3:GetBucketLogging",
		"s3:GetBucketNotification", "s3:GetBucketObjectLockConfiguration", "s3:GetBucketOwnershipControls", "s3:GetBucketPolicy",
		"s3:GetBucketPublicAccessBlock", "s3:GetBucketRequestPayment", "s3:GetBucketTagging", "s3:GetBucketVersioning",
		"s3:GetBucketWebsite", "s3:GetEncryptionConfiguration", "s3:GetLifecycleConfiguration", "s3:GetReplicationConfiguration",
		"s3:ListBucket", "s3:ListTagsForResource",
	},
	Missing: []string{"NoSuchBucket"},
	Read:    each(readBucket),
	Map:     mapBucket,
})

func mapBucket(out *output, r *source, b liveBucket) {
	name := r.PhysicalID
	for _, setting := range b.Unsupported {
		if setting == bucketNotifications {
			out.Untouched(true, setting)
		} else {
			out.Unsupported(true, setting)
		}
	}
	out.Compare(properties{"VersioningConfiguration.Status": b.Versioning})
	bucket := out.ImportNamed("aws_s3_bucket", "bucket", name).Protect()
	if stack, err := arn.Parse(r.Stack.ID); err == nil {
		bucket.Provides("arn", "arn:"+stack.Partition+":s3:::"+name)
	}
	bucket.Tags(b.Tags)

	setting := func(kind string) *tf.Body { return onBucket(out.Import("aws_s3_bucket_"+kind, name), name) }
	if b.Versioning != "" {
		setting("versioning").Block("versioning_configuration").String("status", b.Versioning)
	}
	if b.MFADelete {
		out.Defer("MFA delete", "mfa_delete", types.MFADeleteStatusEnabled)
	}
	if len(b.Grants) > 0 {
		setting("acl")
		out.Defer("an ACL that admits others", "access_control_policy", b.Grants)
	}
	if b.RequesterPays {
		setting("request_payment_configuration").String("payer", types.PayerRequester)
	}
	if len(b.Encryption) > 0 {
		writeEncryption(setting("server_side_encryption_configuration"), b.Encryption)
	}
	if block := b.PublicAccessBlock; block != nil {
		out.Compare(properties{
			"PublicAccessBlockConfiguration.BlockPublicAcls":       orZero(block.BlockPublicAcls),
			"PublicAccessBlockConfiguration.BlockPublicPolicy":     orZero(block.BlockPublicPolicy),
			"PublicAccessBlockConfiguration.IgnorePublicAcls":      orZero(block.IgnorePublicAcls),
			"PublicAccessBlockConfiguration.RestrictPublicBuckets": orZero(block.RestrictPublicBuckets),
		})
		setting("public_access_block").
			Set("block_public_acls", block.BlockPublicAcls).
			Set("block_public_policy", block.BlockPublicPolicy).
			Set("ignore_public_acls", block.IgnorePublicAcls).
			Set("restrict_public_buckets", block.RestrictPublicBuckets)
	}
	if b.Ownership != "" {
		setting("ownership_controls").Block("rule").String("object_ownership", b.Ownership)
	}
	if len(b.Lifecycle) > 0 {
		out.Untold(b.TransitionMinimum == "", "minimum object size for lifecycle transitions")
		lifecycle := setting("lifecycle_configuration").
			Unless("transition_default_minimum_object_size", b.TransitionMinimum, "all_storage_classes_128K")
		for _, rule := range b.Lifecycle {
			writeLifecycleRule(lifecycle.Block("rule"), rule)
		}
	}
	if len(b.CORS) > 0 {
		writeCORS(setting("cors_configuration"), b.CORS)
	}
	if logging := b.Logging; logging != nil {
		out.Only("its access logging", logging, "TargetBucket", "TargetPrefix", "TargetObjectKeyFormat")
		body := setting("logging").RefTo("target_bucket", "aws_s3_bucket", logging.TargetBucket).Set("target_prefix", orZero(logging.TargetPrefix))
		blockIf(body, "target_object_key_format", logging.TargetObjectKeyFormat, writeLogKeyFormat)
	}
	mapBucketFeatures(out, bucket, b, setting)
	if b.Policy != "" {
		out.Foreign("BucketPolicy", "a bucket policy")
	}
}

func mapBucketFeatures(out *output, bucket *tf.Resource, b liveBucket, setting func(kind string) *tf.Body) {
	r := out.source
	// has reports drift where only the template or only the bucket has a feature.
	has := func(property string, live bool) bool {
		if declared := !r.property(property).Absent(); declared && !live {
			out.differs(property, "it is set", "")
		} else if live && !declared {
			out.NotInTemplate(property, "it is set")
		}
		return live
	}
	if has("WebsiteConfiguration", b.Website != nil) {
		writeWebsite(out, setting("website_configuration"), *b.Website)
	}
	if has("ReplicationConfiguration", b.Replication != nil) {
		writeReplication(out, setting("replication_configuration"), *b.Replication)
	}
	out.Lacks(b.Notifications == nil && !r.property("NotificationConfiguration").Absent(), "notifications")
	if b.Notifications != nil {
		writeNotifications(out, setting("notification"), *b.Notifications)
	}
	if b.Acceleration == types.BucketAccelerateStatusEnabled {
		setting("accelerate_configuration").String("status", b.Acceleration)
	}
	bucket.Bool("object_lock_enabled", b.Lock != nil)
	if retention := orZero(orZero(b.Lock).Rule).DefaultRetention; retention != nil {
		out.Only("its Object Lock", retention, "Mode", "Days", "Years")
		setting("object_lock_configuration").Block("rule").Block("default_retention").
			String("mode", retention.Mode).Int("days", retention.Days).Int("years", retention.Years)
	}
}

// onBucket starts a resource that is one of a bucket's settings.
func onBucket(resource *tf.Resource, bucket string) *tf.Body {
	return resource.Identify(map[string]string{"bucket": bucket}).RefTo("bucket", "aws_s3_bucket", bucket)
}

func writeEncryption(b *tf.Body, rules []types.ServerSideEncryptionRule) {
	for _, rule := range rules {
		byDefault := orZero(rule.ApplyServerSideEncryptionByDefault)
		b.Block("rule").
			List("blocked_encryption_types", orZero(rule.BlockedEncryptionTypes).EncryptionType).
			Bool("bucket_key_enabled", rule.BucketKeyEnabled).
			OptionalBlock("apply_server_side_encryption_by_default", func(b *tf.Body) {
				b.String("sse_algorithm", byDefault.SSEAlgorithm).Ref("kms_master_key_id", byDefault.KMSMasterKeyID)
			})
	}
}

func writeLogKeyFormat(b *tf.Body, format types.TargetObjectKeyFormat) {
	blockIf(b, "partitioned_prefix", format.PartitionedPrefix, func(b *tf.Body, prefix types.PartitionedPrefix) {
		b.String("partition_date_source", prefix.PartitionDateSource)
	})
	blockIf(b, "simple_prefix", format.SimplePrefix, func(*tf.Body, types.SimplePrefix) {})
}

func writeCORS(b *tf.Body, rules []types.CORSRule) {
	for _, rule := range rules {
		b.Block("cors_rule").
			Strings("allowed_methods", rule.AllowedMethods).
			Strings("allowed_origins", rule.AllowedOrigins).
			Strings("allowed_headers", rule.AllowedHeaders).
			String("id", rule.ID).
			Strings("expose_headers", rule.ExposeHeaders).
			Int("max_age_seconds", rule.MaxAgeSeconds)
	}
}

type liveBucketPolicy struct {
	Bucket string
	Policy string
}

var _ = define("AWS::S3::BucketPolicy", spec[liveBucketPolicy]{
	Covers:  []string{"Bucket", "PolicyDocument"},
	Actions: []string{"s3:GetBucketPolicy"},
	Missing: []string{"NoSuchBucket", "NoSuchBucketPolicy"},
	Claims:  func(r *source) []object { return []object{{bucketPolicyType, r.text("Bucket")}} },
	Read: each(func(c *calls, r *source) liveBucketPolicy {
		// The physical id of an older policy is a generated name, not the bucket's.
		bucket := r.needs(c, "Bucket")
		return liveBucketPolicy{bucket, orZero(ask(c, cloud.S3(c.cfg).GetBucketPolicy, s3.GetBucketPolicyInput{Bucket: &bucket}).Policy)}
	}),
	Map: func(out *output, _ *source, p liveBucketPolicy) {
		onBucket(out.Import(bucketPolicyType, p.Bucket), p.Bucket).JSON("policy", policy(p.Policy))
	},
})

var _ = writes("aws_s3_bucket").in(backing, 9).order("bucket bucket_namespace bucket_prefix force_destroy object_lock_enabled acceleration_status acl grant cors_rule lifecycle_rule logging object_lock_configuration policy replication_configuration request_payer server_side_encryption_configuration versioning website").
	output("bucket_names", "The name of each bucket", "bucket")
var _ = writes("aws_s3_bucket_acl").in(backing, 9).order("bucket access_control_policy").
	waits(wait{For: "aws_s3_bucket_ownership_controls", Sharing: "aws_s3_bucket", Reason: "A new bucket takes no ACL"}).
	waits(wait{For: "aws_s3_bucket_public_access_block", Sharing: "aws_s3_bucket", Reason: "A new bucket takes no public ACL"})
var _ = writes("aws_s3_bucket_request_payment_configuration").in(backing, 9).order("bucket payer")
var _ = writes("aws_s3_bucket_cors_configuration").in(backing, 9).order("bucket expected_bucket_owner cors_rule")
var _ = writes("aws_s3_bucket_lifecycle_configuration").in(backing, 9).order("bucket rule transition_default_minimum_object_size")
var _ = writes("aws_s3_bucket_logging").in(backing, 9).order("bucket expected_bucket_owner target_bucket target_prefix target_grant target_object_key_format")
var _ = writes("aws_s3_bucket_ownership_controls").in(backing, 9).order("bucket rule")
var _ = writes("aws_s3_bucket_policy").in(backing, 9).order("bucket policy")
var _ = writes("aws_s3_bucket_public_access_block").in(backing, 9).order("bucket block_public_acls block_public_policy ignore_public_acls restrict_public_buckets skip_destroy")
var _ = writes("aws_s3_bucket_server_side_encryption_configuration").in(backing, 9).order("bucket rule")
var _ = writes("aws_s3_bucket_versioning").in(backing, 9).order("bucket expected_bucket_owner mfa versioning_configuration")
var _ = writes("aws_s3_bucket_accelerate_configuration").in(backing, 9).order("bucket status")
var _ = writes("aws_s3_bucket_object_lock_configuration").in(backing, 9).order("bucket")
