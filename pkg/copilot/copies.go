package copilot

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/resume"
)

// restoreTemplates replaces each template that GetTemplate may have damaged with the copy that was
// deployed, where Copilot's artifact bucket has exactly one that it can be. It reads nothing for a
// template without a "?".
func restoreTemplates(ctx context.Context, cfg aws.Config, inv *inventory.Inventory) error {
	// Parents come first, so a child is looked for by its parent's restored text.
	for _, stack := range inv.Stacks {
		if !cfn.MayBeDamaged(stack.Template) {
			continue
		}
		if set := inv.StackSet; stack.Kind == inventory.KindInstance && set != nil && cfn.AsReturned(set.Template) == stack.Template {
			stack.Template = set.Template
		}
		bucket := inv.ArtifactBucket(stack.Region)
		if bucket == "" {
			continue
		}
		// Every region's bucket is in the app's account.
		client := cloud.S3(cloud.In(cfg, stack.Region))
		deployed, err := resume.Do(ctx, "copy "+stack.Path, func() (templateCopy, error) { return findCopy(ctx, client, bucket, stack, inv.Stack(stack.Parent)) })
		if err != nil {
			return err
		}
		if deployed.Address != "" {
			stack.Template, stack.TemplateCopy = deployed.Text, deployed.Address
		}
	}
	return nil
}

// templateCopy is a template in the artifact bucket.
type templateCopy struct{ Address, Text string }

// findCopy returns the copy that a stack was deployed from, which is empty if there is none that it must be. GetTemplate
// cannot tell some apart. The newest is not good enough, since a deploy that failed leaves its copy too. A parent names its child's.
func findCopy(ctx context.Context, client *s3.Client, bucket string, stack, parent *inventory.Stack) (templateCopy, error) {
	var matches []templateCopy
	for _, folder := range copyFolders(stack) {
		found, err := matchingCopies(ctx, client, bucket, folder, stack.Template)
		if err != nil {
			return templateCopy{}, fmt.Errorf("looking in s3://%s/%s for the template of %s, whose \"?\" may stand for another character: %w", bucket, folder, stack.Path, err)
		}
		matches = append(matches, found...)
	}
	named := slices.DeleteFunc(slices.Clone(matches), func(c templateCopy) bool {
		return parent == nil || !strings.Contains(parent.Template+parent.Parameters["AddonsTemplateURL"], strings.TrimPrefix(c.Address, "s3://"+bucket+"/"))
	})
	if len(named) > 0 {
		matches = named
	}
	if len(matches) == 0 || slices.ContainsFunc(matches, func(c templateCopy) bool { return c.Text != matches[0].Text }) {
		return templateCopy{}, nil
	}
	return matches[0], nil
}

// copyFolders says where a stack's template can lie. Copilot keeps none for the app stack or the
// StackSet, a pipeline's is not named by its digest, and tasks are never patched.
func copyFolders(stack *inventory.Stack) []string {
	switch {
	case stack.Kind == inventory.KindEnvironment || stack.Kind == inventory.KindWorkload:
		return []string{cloud.TemplatesFolder + stack.Name + "/", cloud.PatchesFolder}
	case stack.Kind == inventory.KindNested && stack.Workload != "":
		return []string{cloud.AddonsFolder + stack.Workload + "/", cloud.PatchesFolder}
	case stack.Kind == inventory.KindNested:
		return []string{cloud.AddonsFolder + "environments/", cloud.PatchesFolder}
	}
	return nil
}

// matchingCopies returns the objects in a folder that are named by their own SHA-256, and that
// GetTemplate would give back as returned.
func matchingCopies(ctx context.Context, client *s3.Client, bucket, folder, returned string) ([]templateCopy, error) {
	shortest := int64(len(returned))
	longest := shortest + int64(strings.Count(returned, "?")*(utf8.UTFMax-1))
	var matches []templateCopy
	pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &folder, Delimiter: aws.String("/")})
	objects, err := cloud.All(ctx, pages, func(page *s3.ListObjectsV2Output) []types.Object { return page.Contents })
	for _, object := range objects {
		key, size := aws.ToString(object.Key), aws.ToInt64(object.Size)
		if size < shortest || size > longest || !cloud.IsTemplateKey(key) {
			continue
		}
		text, err := readObject(ctx, client, bucket, key, longest)
		if err != nil {
			return nil, err
		}
		named := path.Base(key) == fmt.Sprintf("%x.yml", sha256.Sum256([]byte(text)))
		if named && utf8.ValidString(text) && cfn.AsReturned(text) == returned {
			matches = append(matches, templateCopy{"s3://" + bucket + "/" + key, text})
		}
	}
	return matches, cloud.Unless(err, "NoSuchBucket")
}

func readObject(ctx context.Context, client *s3.Client, bucket, key string, limit int64) (string, error) {
	object, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &bucket, Key: &key})
	if err != nil {
		return "", err
	}
	defer object.Body.Close()
	text, err := io.ReadAll(io.LimitReader(object.Body, limit))
	return string(text), err
}
