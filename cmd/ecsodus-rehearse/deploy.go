package main

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
	"ecsodus/pkg/store"
)

//go:embed templates
var templates embed.FS

// mark is on each of a rehearsal's stacks as a tag, and in its claim. Its value is the app's name.
const mark = "ecsodus-rehearsal"

// What follows the app's name. The templates spell these too.
const (
	appStack         = "-infrastructure-roles"
	stackSet         = "-infrastructure"
	environmentStack = "-test"
	workloadStack    = "-test-web"
	unretainedStack  = "-unretained"

	administrationRole = "-adminrole"
	executionRole      = "-executionrole"
	serviceRole        = "-test-CFNExecutionRole"
	handlerRole        = "-handlerrole"
	taskExecutionRole  = "-taskexecutionrole"
	artifactBucket     = "-artifacts"
	counterFunction    = "-counter"
	originalSecret     = "/original"
	copiedSecret       = "/copy"

	environmentRecord = "/environments/test"
	workloadRecord    = "/components/web"
)

func template(name string) string {
	text, _ := templates.ReadFile("templates/" + name + ".yml") // They are compiled in.
	return string(text)
}

// claim writes the parameter that shows the app to be a rehearsal's. It is the first thing made and the last
// removed, and is apart from Copilot's records, since a migration removes those.
func (r *rehearsal) claim(ctx context.Context) error {
	return r.putParameter(ctx, r.claimName(), map[string]string{mark: r.app})
}

func (r *rehearsal) claimName() string { return "/" + mark + "/" + r.app }

func (r *rehearsal) record(part string) string { return cloud.RecordsPath + r.app + part }

func (r *rehearsal) putParameter(ctx context.Context, name string, fields map[string]string) error {
	value, err := json.Marshal(fields)
	if err == nil {
		_, err = ssm.NewFromConfig(r.cfg).PutParameter(ctx, &ssm.PutParameterInput{
			Name: &name, Value: aws.String(string(value)), Type: ssmtypes.ParameterTypeString,
		})
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return nil
}

// deploy lays the app out as Copilot would. An interrupt ends a wait but never a call that creates,
// which could otherwise take effect after the removal has looked.
func (r *rehearsal) deploy(ctx context.Context) error {
	whole := context.WithoutCancel(ctx)
	if err := r.putParameter(whole, r.record(""), map[string]string{"name": r.app, "account": r.account, "version": "1.0"}); err != nil {
		return err
	}
	if err := r.putParameter(whole, r.record(environmentRecord), map[string]string{"app": r.app, "name": "test", "region": r.region, "accountID": r.account}); err != nil {
		return err
	}
	if err := r.putParameter(whole, r.record(workloadRecord), map[string]string{"app": r.app, "name": "web", "type": "Load Balanced Web Service"}); err != nil {
		return err
	}
	app, environment := tag("copilot-application", r.app), tag("copilot-environment", "test")
	if _, err := r.createStack(ctx, r.stackInput(appStack, "app", app)); err != nil {
		return err
	}
	if err := r.createStackSet(ctx, r.stackInput(stackSet, "stackset", app)); err != nil {
		return err
	}
	if _, err := r.createStack(ctx, r.stackInput(environmentStack, "environment", app, environment)); err != nil {
		return err
	}
	addons, err := r.uploadAddons(whole)
	if err != nil {
		return err
	}
	workload := r.stackInput(workloadStack, "workload", app, environment, tag("copilot-service", "web"))
	workload.RoleARN = r.roleARN(r.app + serviceRole)
	workload.Parameters = append(workload.Parameters, types.Parameter{ParameterKey: aws.String("AddonsTemplateURL"), ParameterValue: &addons})
	_, err = r.createStack(ctx, workload)
	return err
}

func tag(key, value string) types.Tag { return types.Tag{Key: &key, Value: &value} }

func (r *rehearsal) roleARN(name string) *string {
	return aws.String(run.Role(name).ARN(r.partition, r.account))
}

func (r *rehearsal) stackInput(suffix, file string, tags ...types.Tag) *cloudformation.CreateStackInput {
	return &cloudformation.CreateStackInput{
		StackName:    aws.String(r.app + suffix),
		TemplateBody: aws.String(template(file)),
		Parameters:   []types.Parameter{{ParameterKey: aws.String("AppName"), ParameterValue: &r.app}},
		Capabilities: []types.Capability{types.CapabilityCapabilityNamedIam},
		Tags:         append(tags, tag(mark, r.app)),
	}
}

func (r *rehearsal) uploadAddons(ctx context.Context) (url string, err error) {
	const key = "manual/addons/web/addons.yml"
	bucket := r.app + artifactBucket
	if err := store.Open(r.cfg, bucket).Put(ctx, key, []byte(template("addons"))); err != nil {
		return "", err
	}
	endpoint, err := s3.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, s3.EndpointParameters{Bucket: &bucket, Region: &r.region})
	return endpoint.URI.JoinPath(key).String(), err
}
