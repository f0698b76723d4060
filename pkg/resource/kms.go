package resource

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
)

type liveKey struct {
	types.KeyMetadata
	Policy       string
	Rotates      bool
	RotationDays *int32
}

var _ = define("AWS::KMS::Key", spec[liveKey]{
	Covers: []string{
		"Description", "Enabled", "EnableKeyRotation", "RotationPeriodInDays", "KeyPolicy", "KeySpec", "KeyUsage", "MultiRegion",
		"Origin", "PendingWindowInDays", "Tags",
	},
	Momentary: []string{"BypassPolicyLockoutSafetyCheck"},
	Actions:   []string{"kms:DescribeKey", "kms:GetKeyPolicy", "kms:GetKeyRotationStatus", "kms:ListResourceTags"},
	Missing:   []string{"NotFoundException"},
	Read:      each(readKey),
	Tags: func(c *calls, r *source, _ liveKey) map[string]string {
		tags := askAll(c, kms.NewListResourceTagsPaginator(kms.NewFromConfig(c.cfg), &kms.ListResourceTagsInput{KeyId: &r.PhysicalID}),
			func(page *kms.ListResourceTagsOutput) []types.Tag { return page.Tags })
		return pairs(tags, func(t types.Tag) (_, _ *string) { return t.TagKey, t.TagValue })
	},
	Map: func(out *output, r *source, k liveKey) {
		out.Unsupported(orZero(k.MultiRegionConfiguration).MultiRegionKeyType == types.MultiRegionKeyTypeReplica, "its primary key in another region")
		out.Compare(properties{"Description": k.Description, "Enabled": k.Enabled, "EnableKeyRotation": k.Rotates})
		key := out.Import("aws_kms_key", r.PhysicalID).Protect().
			Provides("key_id", k.KeyId).
			Provides("arn", k.Arn)
		key.String("description", k.Description).
			Unless("key_usage", k.KeyUsage, "ENCRYPT_DECRYPT").
			Unless("customer_master_key_spec", cmp.Or(string(k.KeySpec), string(k.CustomerMasterKeySpec)), "SYMMETRIC_DEFAULT"). //nolint:staticcheck // An older answer has only the second.
			Unless("is_enabled", k.Enabled, true).
			Bool("enable_key_rotation", k.Rotates).
			Unless("rotation_period_in_days", k.RotationDays, 365).
			Bool("multi_region", k.MultiRegion).
			JSON("policy", policy(k.Policy))
		// KMS does not store the window: it is an argument of the call that deletes the key.
		if days, err := strconv.Atoi(r.text("PendingWindowInDays")); err == nil {
			key.Finally("deletion_window_in_days", days)
		}
	},
})

func readKey(c *calls, r *source) liveKey {
	client, id := kms.NewFromConfig(c.cfg), &r.PhysicalID
	live := liveKey{KeyMetadata: describeKey(c, id)}
	c.failIf(live.KeyState == types.KeyStatePendingDeletion || live.KeyState == types.KeyStatePendingReplicaDeletion,
		problem(fmt.Sprintf("it is scheduled for deletion. To keep it, run `aws kms cancel-key-deletion --key-id %s --region %s`, "+
			"and then ecsodus again", r.PhysicalID, r.Stack.Region)))
	c.failIf(live.Origin != "" && live.Origin != types.OriginTypeAwsKms,
		problem(fmt.Sprintf("its key material comes from %s, which ecsodus cannot write as Terraform", live.Origin)))
	keyPolicy := ask(c, client.GetKeyPolicy, kms.GetKeyPolicyInput{KeyId: id, PolicyName: new("default")})
	rotation := ask(c, client.GetKeyRotationStatus, kms.GetKeyRotationStatusInput{KeyId: id})
	live.Policy, live.Rotates = orZero(keyPolicy.Policy), rotation.KeyRotationEnabled
	if live.Rotates {
		live.RotationDays = rotation.RotationPeriodInDays
	}
	return live
}

func describeKey(c *calls, id *string) types.KeyMetadata {
	return orZero(ask(c, kms.NewFromConfig(c.cfg).DescribeKey, kms.DescribeKeyInput{KeyId: id}).KeyMetadata)
}

type liveKeyAlias struct{ KeyID string }

var _ = define("AWS::KMS::Alias", spec[liveKeyAlias]{
	Covers:  []string{"AliasName", "TargetKeyId"},
	Actions: []string{"kms:DescribeKey", "kms:ListAliases"},
	Missing: []string{"NotFoundException"},
	Noise:   []string{"key"},
	Read: each(func(c *calls, r *source) liveKeyAlias {
		return liveKeyAlias{orZero(describeKey(c, &r.PhysicalID).KeyId)}
	}),
	Map: func(out *output, r *source, a liveKeyAlias) {
		// The template may name the key by its ARN.
		if declared := r.text("TargetKeyId"); !strings.HasSuffix(declared, a.KeyID) {
			out.differs("TargetKeyId", declared, a.KeyID)
		}
		out.ImportNamed("aws_kms_alias", "name", r.PhysicalID).
			Ref("target_key_id", a.KeyID)
	},
})

var _ = reads("KMS", "DescribeKey List* GetKeyPolicy GetKeyRotationStatus")
var _ = writes("aws_kms_alias").order("name name_prefix target_key_id")
var _ = writes("aws_kms_key").order("description key_usage custom_key_store_id customer_master_key_spec policy bypass_policy_lockout_safety_check deletion_window_in_days is_enabled enable_key_rotation rotation_period_in_days multi_region xks_key_id").
	unread("bypass_policy_lockout_safety_check", "false")
