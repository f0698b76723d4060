package resource

import (
	"path"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/service/cloudfront"
	"github.com/aws/aws-sdk-go-v2/service/cloudfront/types"
)

const noSuchFunction = "NoSuchFunctionExists"

type liveEdgeFunction struct {
	// Draft is the DEVELOPMENT stage, which is the one that the provider reads. Published is the LIVE
	// stage, which distributions run, and is nil until the function is published.
	Draft     functionStage
	Published *functionStage
}

type functionStage struct {
	types.FunctionConfig
	// Code is not text, since JSON would mend bytes that are not UTF-8 without a word.
	Code []byte
}

var _ = define("AWS::CloudFront::Function", spec[liveEdgeFunction]{
	Proof:   plannedOnAddition,
	Covers:  []string{"Name", "AutoPublish", "FunctionCode", "FunctionConfig.{Comment,Runtime,KeyValueStoreAssociations}", "Tags"},
	Actions: []string{"cloudfront:DescribeFunction", "cloudfront:GetFunction", "cloudfront:ListTagsForResource"},
	Missing: []string{noSuchFunction},
	Read:    each(readEdgeFunction),
	Tags: func(c *calls, r *source, _ liveEdgeFunction) map[string]string {
		return cloudFrontTags(c, r.PhysicalID)
	},
	Map: mapEdgeFunction,
})

func mapEdgeFunction(out *output, r *source, f liveEdgeFunction) {
	// Terraform has one text for both stages, and the final copy publishes it.
	if f.Published != nil && !reflect.DeepEqual(*f.Published, f.Draft) {
		out.Block("its DEVELOPMENT stage differs from the LIVE one, and Terraform would publish that draft")
	}
	stores := idsOf(orZero(f.Draft.KeyValueStoreAssociations).Items, func(association types.KeyValueStoreAssociation) *string { return association.KeyValueStoreARN })
	out.Compare(properties{"FunctionConfig.Runtime": f.Draft.Runtime, "FunctionCode": string(f.Draft.Code)})
	name := path.Base(r.PhysicalID)
	out.Import("aws_cloudfront_function", name).
		Provides("arn", r.PhysicalID).
		IgnoreUntilFinal("publish", "an import does not read it").
		String("name", name).
		String("comment", f.Draft.Comment).
		String("runtime", f.Draft.Runtime).
		Set("publish", f.Published != nil).
		Refs("key_value_store_associations", stores).
		Embed("code", string(f.Draft.Code))
}

func readEdgeFunction(c *calls, r *source) (live liveEdgeFunction) {
	client, name := cloudfront.NewFromConfig(c.cfg), path.Base(r.PhysicalID)
	stage := func(stage types.FunctionStage) functionStage {
		described := ask(c, client.DescribeFunction, cloudfront.DescribeFunctionInput{Name: &name, Stage: stage})
		code := ask(c, client.GetFunction, cloudfront.GetFunctionInput{Name: &name, Stage: stage})
		return functionStage{orZero(orZero(described.FunctionSummary).FunctionConfig), code.FunctionCode}
	}
	live.Draft = stage(types.FunctionStageDevelopment)
	if !c.finds(noSuchFunction, func() { live.Published = new(stage(types.FunctionStageLive)) }) {
		live.Published = nil
	}
	return live
}

var _ = writes("aws_cloudfront_function").in(cdnFile, 1).order("name code runtime comment publish key_value_store_associations")
