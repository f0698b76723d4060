package resource

import (
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/aws/aws-sdk-go-v2/service/ecr/types"

	"ecsodus/pkg/tf"
)

type liveRepository struct {
	types.Repository
	Policy          string
	LifecyclePolicy string
}

var _ = define("AWS::ECR::Repository", spec[liveRepository]{
	Covers: []string{
		"RepositoryName", "RepositoryPolicyText", "LifecyclePolicy", "ImageTagMutability", "ImageTagMutabilityExclusionFilters",
		"ImageScanningConfiguration.ScanOnPush", "EncryptionConfiguration.{EncryptionType,KmsKey}", "Tags",
	},
	Momentary: []string{"EmptyOnDelete"},
	Actions:   []string{"ecr:DescribeRepositories", "ecr:GetRepositoryPolicy", "ecr:GetLifecyclePolicy", "ecr:ListTagsForResource"},
	Missing:   []string{"RepositoryNotFoundException"},
	Read:      each(readRepository),
	Tags: func(c *calls, _ *source, repo liveRepository) map[string]string {
		return keyValues(ask(c, ecr.NewFromConfig(c.cfg).ListTagsForResource, ecr.ListTagsForResourceInput{ResourceArn: repo.RepositoryArn}).Tags)
	},
	Map: func(out *output, r *source, repo liveRepository) {
		name, encryption, scans := r.PhysicalID, orZero(repo.EncryptionConfiguration), orZero(repo.ImageScanningConfiguration).ScanOnPush
		out.Compare(properties{"ImageTagMutability": repo.ImageTagMutability, "ImageScanningConfiguration.ScanOnPush": scans})
		repository := out.ImportNamed("aws_ecr_repository", "name", name).Protect().
			Provides("arn", repo.RepositoryArn).
			Provides("repository_url", repo.RepositoryUri).
			Unless("image_tag_mutability", repo.ImageTagMutability, "MUTABLE").
			OptionalBlock("encryption_configuration", func(b *tf.Body) {
				b.Unless("encryption_type", encryption.EncryptionType, "AES256").Ref("kms_key", encryption.KmsKey)
			}).
			OptionalBlock("image_scanning_configuration", func(b *tf.Body) { b.Bool("scan_on_push", scans) })
		for _, filter := range repo.ImageTagMutabilityExclusionFilters {
			repository.Block("image_tag_mutability_exclusion_filter").String("filter", filter.Filter).String("filter_type", filter.FilterType)
		}

		if repo.Policy != "" {
			out.Import("aws_ecr_repository_policy", name).RefTo("repository", "aws_ecr_repository", name).JSON("policy", policy(repo.Policy))
		}
		if repo.LifecyclePolicy != "" {
			out.Import("aws_ecr_lifecycle_policy", name).RefTo("repository", "aws_ecr_repository", name).JSON("policy", repo.LifecyclePolicy)
		}
	},
})

func readRepository(c *calls, r *source) (live liveRepository) {
	client, name := ecr.NewFromConfig(c.cfg), &r.PhysicalID
	described := ask(c, client.DescribeRepositories, ecr.DescribeRepositoriesInput{RepositoryNames: []string{*name}})
	live.Repository = sole(c, described.Repositories)
	access := ask(c, client.GetRepositoryPolicy, ecr.GetRepositoryPolicyInput{RepositoryName: name}, "RepositoryPolicyNotFoundException")
	lifecycle := ask(c, client.GetLifecyclePolicy, ecr.GetLifecyclePolicyInput{RepositoryName: name}, "LifecyclePolicyNotFoundException")
	live.Policy, live.LifecyclePolicy = orZero(access.PolicyText), orZero(lifecycle.LifecyclePolicyText)
	return live
}

var _ = reads("ECR", "Describe* List* GetLifecyclePolicy GetRepositoryPolicy")
var _ = writes("aws_ecr_lifecycle_policy").in(repositoriesFile, 0).order("repository policy")
var _ = writes("aws_ecr_repository").in(repositoriesFile, 0).order("name encryption_configuration force_delete image_tag_mutability image_tag_mutability_exclusion_filter image_scanning_configuration").
	output("repository_urls", "Where each workload's images are pushed", "repository_url")
var _ = writes("aws_ecr_repository_policy").in(repositoriesFile, 0).order("repository policy")
