package resource

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"ecsodus/pkg/cloud"
)

type liveBucket struct {
	Versioning        types.BucketVersioningStatus
	Encryption        []types.ServerSideEncryptionRule
	PublicAccessBlock *types.PublicAccessBlockConfiguration
	Ownership         types.ObjectOwnership
	Lifecycle         []types.LifecycleRule
	TransitionMinimum types.TransitionDefaultMinimumObjectSize
	CORS              []types.CORSRule
	Logging           *types.LoggingEnabled
	Website           *s3.GetBucketWebsiteOutput
	Replication       *types.ReplicationConfiguration
	Lock              *types.ObjectLockConfiguration
	Acceleration      types.BucketAccelerateStatus
	// Notifications is there only if the template has them.
	Notifications *s3.GetBucketNotificationConfigurationOutput
	// Policy is empty when a resource of its own owns it.
	Policy string
	Tags   map[string]string
	// Grants is there only if the ACL admits others.
	Grants                   []types.Grant
	RequesterPays, MFADelete bool
	// Unsupported names the other settings that the bucket has and the mapping does not write.
	Unsupported []string
}

// bucketNotifications that the template does not have may be a handler's or another team's. The provider's bucket leaves them alone.
const bucketNotifications = "event notifications"

func readBucket(c *calls, r *source) liveBucket {
	client, name := cloud.S3(c.cfg), &r.PhysicalID
	versioning := ask(c, client.GetBucketVersioning, s3.GetBucketVersioningInput{Bucket: name})
	encryption := ask(c, client.GetBucketEncryption, s3.GetBucketEncryptionInput{Bucket: name}, "ServerSideEncryptionConfigurationNotFoundError")
	access := ask(c, client.GetPublicAccessBlock, s3.GetPublicAccessBlockInput{Bucket: name}, "NoSuchPublicAccessBlockConfiguration")
	ownership := ask(c, client.GetBucketOwnershipControls, s3.GetBucketOwnershipControlsInput{Bucket: name}, "OwnershipControlsNotFoundError")
	lifecycle := ask(c, client.GetBucketLifecycleConfiguration, s3.GetBucketLifecycleConfigurationInput{Bucket: name}, "NoSuchLifecycleConfiguration")
	live := liveBucket{
		Versioning:        versioning.Status,
		Encryption:        orZero(encryption.ServerSideEncryptionConfiguration).Rules,
		PublicAccessBlock: access.PublicAccessBlockConfiguration,
		Ownership:         first(orZero(ownership.OwnershipControls).Rules).ObjectOwnership,
		Lifecycle:         lifecycle.Rules,
		TransitionMinimum: lifecycle.TransitionDefaultMinimumObjectSize,
		CORS:              ask(c, client.GetBucketCors, s3.GetBucketCorsInput{Bucket: name}, "NoSuchCORSConfiguration").CORSRules,
		Logging:           ask(c, client.GetBucketLogging, s3.GetBucketLoggingInput{Bucket: name}).LoggingEnabled,
		Tags:              keyValues(ask(c, client.GetBucketTagging, s3.GetBucketTaggingInput{Bucket: name}, "NoSuchTagSet").TagSet),
		Grants:            sharedGrants(ask(c, client.GetBucketAcl, s3.GetBucketAclInput{Bucket: name})),
		RequesterPays:     ask(c, client.GetBucketRequestPayment, s3.GetBucketRequestPaymentInput{Bucket: name}).Payer == types.PayerRequester,
		MFADelete:         versioning.MFADelete == types.MFADeleteStatusEnabled,
	}
	live.readFeatures(c, client, r)
	if !r.claimed(bucketPolicyType, *name) {
		live.Policy = orZero(ask(c, client.GetBucketPolicy, s3.GetBucketPolicyInput{Bucket: name}, "NoSuchBucketPolicy").Policy)
	}
	return live
}

func (live *liveBucket) readFeatures(c *calls, client *s3.Client, r *source) {
	name := &r.PhysicalID
	if website := ask(c, client.GetBucketWebsite, s3.GetBucketWebsiteInput{Bucket: name}, "NoSuchWebsiteConfiguration"); len(setFields(website)) > 0 {
		live.Website = &website
	}
	live.Replication = ask(c, client.GetBucketReplication, s3.GetBucketReplicationInput{Bucket: name},
		"ReplicationConfigurationNotFoundError").ReplicationConfiguration
	lock := ask(c, client.GetObjectLockConfiguration, s3.GetObjectLockConfigurationInput{Bucket: name}, "ObjectLockConfigurationNotFoundError")
	if orZero(lock.ObjectLockConfiguration).ObjectLockEnabled != "" {
		live.Lock = lock.ObjectLockConfiguration
	}
	// Regions without transfer acceleration refuse the question, in one of these two ways.
	live.Acceleration = ask(c, client.GetBucketAccelerateConfiguration, s3.GetBucketAccelerateConfigurationInput{Bucket: name},
		"MethodNotAllowed", "UnsupportedArgument").Status
	notifications := ask(c, client.GetBucketNotificationConfiguration, s3.GetBucketNotificationConfigurationInput{Bucket: name})
	if !r.property("NotificationConfiguration").Absent() {
		live.Notifications = &notifications
	} else if len(setFields(notifications)) > 0 {
		live.Unsupported = append(live.Unsupported, bucketNotifications)
	}
}

func sharedGrants(acl s3.GetBucketAclOutput) []types.Grant {
	if !slices.ContainsFunc(acl.Grants, func(g types.Grant) bool { return orZero(orZero(g.Grantee).ID) != orZero(orZero(acl.Owner).ID) }) {
		return nil
	}
	for _, g := range acl.Grants {
		if g.Grantee != nil {
			g.Grantee.DisplayName = nil // Only AWS sets it.
		}
	}
	return sortedBy(acl.Grants, func(g types.Grant) string {
		return orZero(orZero(g.Grantee).ID) + orZero(orZero(g.Grantee).URI) + string(g.Permission)
	})
}
