package resource

import (
	"fmt"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/credential"
)

type liveParameter struct {
	types.ParameterMetadata
	Value string
	Tags  map[string]string
}

var _ = define("AWS::SSM::Parameter", spec[liveParameter]{
	Covers: []string{"AllowedPattern", "DataType", "Description", "Name", "Policies", "Tags", "Tier", "Type", "Value"},
	// Such a parameter is an external reference: neither Read nor the provider reads it.
	MayBeSecret: []string{"Value"},
	// The role has GetParameter apart from these, for parameters with cloud.ParameterTags.
	Actions: []string{"ssm:DescribeParameters", "ssm:ListTagsForResource"},
	Missing: []string{"InvalidResourceId", "ParameterNotFound", "ParameterVersionNotFound"},
	Noise:   []string{"param"},
	Read: each(func(c *calls, r *source) liveParameter {
		live, doubt := readParameter(c, r)
		if r.External = ""; doubt != "" {
			r.External = doubt + " Importing it would put its value in Terraform's state, so it is retained and stays as it is."
			return liveParameter{}
		}
		return live
	}),
	Map: func(out *output, r *source, p liveParameter) {
		if r.External != "" || doubtsOfTemplate(r) != "" {
			out.Block("its value may be a secret. Run again")
			return
		}
		// PutParameter keeps a parameter's policies unless it is sent some, and the provider sends none.
		for _, p := range p.Policies {
			out.Untouched(true, "the parameter policy "+orZero(p.PolicyText))
		}
		out.Compare(properties{"Description": p.Description, "Type": p.Type})
		out.ImportNamed("aws_ssm_parameter", "name", r.PhysicalID).
			Provides("arn", p.ARN).
			String("type", p.Type).
			String("allowed_pattern", p.AllowedPattern).
			Unless("data_type", p.DataType, "text").
			String("description", p.Description).
			Unless("tier", p.Tier, types.ParameterTierStandard).
			Embed("value", p.Value).
			Tags(p.Tags)
	},
})

// doubtsOfTemplate says why the template's value may be a secret, or returns "".
func doubtsOfTemplate(r *source) string {
	value := r.property("Value")
	text, known := value.Text()
	if !known {
		text = "unknown"
	}
	switch {
	case value.Secret():
		return "It is built from a secret, and was not read."
	case len(credential.Find(path.Base(r.PhysicalID), text)) > 0:
		return "It looks like a credential, by its name or its template's value, and was not read."
	case known || r.declared == nil:
		return ""
	}
	// A custom resource, for one, may answer with a password.
	for _, logicalID := range r.declared.Properties.Get("Value").References() {
		if other := r.Stack.Resource(logicalID); other != nil && registry[other.Type] == nil {
			return fmt.Sprintf("Its value comes from %s (%s), which may give out secrets, and was not read.", logicalID, other.Type)
		}
	}
	return ""
}

// readParameter asks for the value last, and only if nothing before it gives a reason to doubt.
func readParameter(c *calls, r *source) (live liveParameter, doubt string) {
	if doubt = doubtsOfTemplate(r); doubt != "" {
		return live, doubt
	}
	client := ssm.NewFromConfig(c.cfg)
	pages := ssm.NewDescribeParametersPaginator(client, &ssm.DescribeParametersInput{
		MaxResults:       new(int32(50)),
		ParameterFilters: []types.ParameterStringFilter{{Key: new("Name"), Option: new("Equals"), Values: []string{r.PhysicalID}}},
	})
	described := askAll(c, pages, func(page *ssm.DescribeParametersOutput) []types.ParameterMetadata { return page.Parameters })
	live.ParameterMetadata = sole(c, described)
	switch {
	case live.Type == types.ParameterTypeSecureString:
		return live, "It has been made a SecureString, and was not read."
	// Teams deploy a placeholder, and put the secret in by hand. CloudFormation's sessions have its name.
	case live.Version > 1 && !strings.HasSuffix(orZero(live.LastModifiedUser), "/AWSCloudFormation"):
		return live, "Its value was last written by other means than its stack, perhaps with a secret, and was not read."
	}
	tags := ask(c, client.ListTagsForResource, ssm.ListTagsForResourceInput{ResourceType: types.ResourceTypeForTaggingParameter, ResourceId: &r.PhysicalID})
	if c.err != nil {
		return live, ""
	}
	live.Tags = keyValues(tags.TagList)
	for _, tag := range cloud.ParameterTags() {
		if live.Tags[tag] == "" {
			return live, "It lacks the tag " + tag + ", without which no parameter is read."
		}
	}
	if live.Value, c.err = cloud.PlainParameter(c.ctx, c.cfg, live.ParameterMetadata); len(credential.Find("", live.Value)) > 0 {
		return live, "Its value has the form of a credential, and was not stored."
	}
	return live, ""
}

var _ = writes("aws_ssm_parameter").order("name type allowed_pattern data_type description insecure_value key_id overwrite tier value value_wo value_wo_version")
