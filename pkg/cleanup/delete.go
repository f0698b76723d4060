package cleanup

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/codebuild"
	"github.com/aws/aws-sdk-go-v2/service/codepipeline"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
)

const recordType = "AWS::SSM::Parameter"

// errGone says that there was nothing to delete, where AWS has no error for that.
var errGone = errors.New("it is gone already")

// deleters deletes each type of leftover. One code alone means that an object is gone: denied or throttled never does.
var deleters = map[string]struct {
	gone   string
	delete func(context.Context, aws.Config, run.Named) (any, error)
}{
	"AWS::CodePipeline::Pipeline": {"PipelineNotFoundException", func(ctx context.Context, cfg aws.Config, l run.Named) (any, error) {
		return codepipeline.NewFromConfig(cfg).DeletePipeline(ctx, &codepipeline.DeletePipelineInput{Name: &l.Name})
	}},
	"AWS::CodeBuild::Project": {"ResourceNotFoundException", func(ctx context.Context, cfg aws.Config, l run.Named) (any, error) {
		return codebuild.NewFromConfig(cfg).DeleteProject(ctx, &codebuild.DeleteProjectInput{Name: &l.Name})
	}},
	"AWS::StepFunctions::StateMachine": {"StateMachineDoesNotExist", func(ctx context.Context, cfg aws.Config, l run.Named) (any, error) {
		return sfn.NewFromConfig(cfg).DeleteStateMachine(ctx, &sfn.DeleteStateMachineInput{StateMachineArn: &l.Name})
	}},
	"AWS::Lambda::Function": {"ResourceNotFoundException", func(ctx context.Context, cfg aws.Config, l run.Named) (any, error) {
		return lambda.NewFromConfig(cfg).DeleteFunction(ctx, &lambda.DeleteFunctionInput{FunctionName: &l.Name})
	}},
	"AWS::Logs::LogGroup": {"ResourceNotFoundException", func(ctx context.Context, cfg aws.Config, l run.Named) (any, error) {
		return cloudwatchlogs.NewFromConfig(cfg).DeleteLogGroup(ctx, &cloudwatchlogs.DeleteLogGroupInput{LogGroupName: &l.Name})
	}},
	"AWS::IAM::Role": {"NoSuchEntity", func(ctx context.Context, cfg aws.Config, l run.Named) (any, error) {
		return nil, DeleteRole(ctx, cfg, l.Name)
	}},
	run.PatchesType: {"NoSuchBucket", func(ctx context.Context, cfg aws.Config, l run.Named) (any, error) {
		// Deleting a patch by its key would leave its text in the bucket.
		if erased, err := Erase(ctx, cfg, l.Account, l.Name, cloud.PatchesFolder); err != nil || erased > 0 {
			return nil, err
		}
		return nil, errGone
	}},
	recordType: {"ParameterNotFound", func(ctx context.Context, cfg aws.Config, l run.Named) (any, error) {
		return ssm.NewFromConfig(cfg).DeleteParameter(ctx, &ssm.DeleteParameterInput{Name: &l.Name})
	}},
}

// Delete deletes a leftover of the checked list that is not for people to delete, and reports whether it was still there.
func (c *Cleaner) Delete(ctx context.Context, l run.Leftover) (existed bool, err error) {
	deleter := deleters[l.Type]
	_, err = deleter.delete(ctx, c.at(l.Named), l.Named)
	if cloud.Unless(err, deleter.gone) != nil && !errors.Is(err, errGone) {
		return false, fmt.Errorf("deleting %s: %w\n  Remove the cause, then run this again", l.Name, err)
	}
	return err == nil, nil
}

// DeleteRole first takes off its policies, which may outlast their listing: IAM is slow to agree with itself.
func DeleteRole(ctx context.Context, cfg aws.Config, name string) error {
	client := iam.NewFromConfig(cfg)
	attached, err := cloud.All(ctx, iam.NewListAttachedRolePoliciesPaginator(client, &iam.ListAttachedRolePoliciesInput{RoleName: &name}),
		func(page *iam.ListAttachedRolePoliciesOutput) []types.AttachedPolicy { return page.AttachedPolicies })
	if err != nil {
		return err
	}
	for _, policy := range attached {
		if _, err := client.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &name, PolicyArn: policy.PolicyArn}); cloud.Unless(err, "NoSuchEntity") != nil {
			return err
		}
	}
	inline, err := cloud.All(ctx, iam.NewListRolePoliciesPaginator(client, &iam.ListRolePoliciesInput{RoleName: &name}),
		func(page *iam.ListRolePoliciesOutput) []string { return page.PolicyNames })
	if err != nil {
		return err
	}
	for _, policy := range inline {
		if _, err := client.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &name, PolicyName: &policy}); cloud.Unless(err, "NoSuchEntity") != nil {
			return err
		}
	}
	_, err = client.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &name})
	return err
}

// Erase deletes every version of every key with a prefix, in a bucket that the account must own, and counts them.
func Erase(ctx context.Context, cfg aws.Config, account, bucket, prefix string) (int, error) {
	client := cloud.S3(cfg)
	pages := s3.NewListObjectVersionsPaginator(client, &s3.ListObjectVersionsInput{Bucket: &bucket, ExpectedBucketOwner: &account, Prefix: &prefix})
	versions, err := cloud.All(ctx, pages, func(page *s3.ListObjectVersionsOutput) (versions []s3.DeleteObjectInput) {
		for _, v := range page.Versions {
			versions = append(versions, s3.DeleteObjectInput{Key: v.Key, VersionId: v.VersionId})
		}
		for _, v := range page.DeleteMarkers {
			versions = append(versions, s3.DeleteObjectInput{Key: v.Key, VersionId: v.VersionId})
		}
		return versions
	})
	for i, version := range versions {
		version.Bucket, version.ExpectedBucketOwner = &bucket, &account
		if _, err := client.DeleteObject(ctx, &version); err != nil {
			return i, err
		}
	}
	return len(versions), err
}
