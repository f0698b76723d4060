package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ecsodus/pkg/phase"
	"ecsodus/pkg/setup"
)

type template struct {
	size      int
	Outputs   map[string]any
	Resources map[string]struct {
		Type, DeletionPolicy string
		Properties           map[string]any
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSynthesized(t *testing.T) {
	if testing.Short() {
		t.Skip("needs the CDK, which -short leaves out")
	}
	tools, err := filepath.Abs("../.tools/env/bin")
	must(t, err)
	t.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	from, out := t.TempDir(), t.TempDir()
	handlers, err := os.ReadDir("../lambdas")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(from, buildBinary), nil, 0o700))
	for _, handler := range handlers {
		must(t, os.WriteFile(filepath.Join(from, handler.Name()), []byte(handler.Name()), 0o700))
	}
	must(t, synthesize(from, out))

	read := func(name string) (parsed template) {
		data, err := os.ReadFile(filepath.Join(out, name+".template.json"))
		must(t, err)
		must(t, json.Unmarshal(data, &parsed))
		parsed.size = len(data)
		return parsed
	}
	workflow, roles := read("ecsodus"), read("ecsodus-roles")

	t.Run("the state machine and the policies are the pinned ones", func(t *testing.T) {
		golden(t, "definition.json", workflow.definition(t))
		golden(t, "workflow-grants.txt", workflow.grants())
		golden(t, "roles-grants.txt", roles.grants())
	})
	t.Run("each handler has a function and a role of its own", func(t *testing.T) {
		used := map[string]bool{}
		for _, function := range workflow.all("AWS::Lambda::Function") {
			used[text(function["Role"])] = true
			if function["Runtime"] != "provided.al2023" || text(function["Architectures"]) != `["arm64"]` {
				t.Errorf("got %v", function)
			}
		}
		if len(used) != len(handlers) {
			t.Errorf("%d handlers have %d roles", len(handlers), len(used))
		}
	})
	t.Run("buckets are versioned, encrypted, private and retained", func(t *testing.T) {
		buckets := 0
		for id, r := range workflow.Resources {
			if r.Type != "AWS::S3::Bucket" {
				continue
			}
			buckets++
			if r.DeletionPolicy != "Retain" || text(r.Properties["VersioningConfiguration"]) != `{"Status":"Enabled"}` ||
				r.Properties["BucketEncryption"] == nil || strings.Count(text(r.Properties["PublicAccessBlockConfiguration"]), "true") != 4 {
				t.Errorf("%s is %+v", id, r)
			}
		}
		if buckets != 2 {
			t.Errorf("there are %d buckets", buckets)
		}
	})
	t.Run("each role in the app's account trusts only the steps that use it", func(t *testing.T) {
		got := map[string]string{}
		for _, role := range roles.all("AWS::IAM::Role") {
			trusted := regexp.MustCompile(`ecsodus-step-[a-z-]+|[a-z]+\.amazonaws\.com`).FindAllString(text(role["AssumeRolePolicyDocument"]), -1)
			got[role["RoleName"].(string)] = strings.ReplaceAll(strings.Join(trusted, " "), "ecsodus-step-", "")
		}
		want := map[string]string{
			"ecsodus-read":      "begin inventory verify-retain review teardown hand-back ask end doctor aborted terraform",
			"ecsodus-patch":     "changeset backup retain backup-again hand-back withdraw",
			"ecsodus-teardown":  "teardown",
			"ecsodus-no-delete": "cloudformation.amazonaws.com",
			"ecsodus-backup":    "backup.amazonaws.com",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("the read role's policies only read", func(t *testing.T) {
		policies := roles.all("AWS::IAM::ManagedPolicy")
		if len(policies) == 0 {
			t.Fatal("there are none")
		}
		// These read configuration too, under other verbs.
		others := []string{
			"aoss:BatchGetCollection", "aoss:BatchGetVpcEndpoint", "budgets:ViewBudget", "codebuild:BatchGetProjects", "codebuild:BatchGetReportGroups",
			"ec2:SearchTransitGatewayRoutes",
		}
		for _, policy := range policies {
			for _, action := range actionsIn(policy["PolicyDocument"]) {
				if !regexp.MustCompile(`^[a-z0-9-]+:(Describe|Get|List|Validate)\w+$`).MatchString(action) && !slices.Contains(others, action) ||
					slices.Contains([]string{"s3:GetObject", "secretsmanager:GetSecretValue", "ssm:GetParameter", "dynamodb:GetItem"}, action) {
					t.Errorf("it allows %s", action)
				}
			}
		}
	})
	t.Run("nothing can update a stack directly", func(t *testing.T) {
		for _, action := range actionsIn(roles.Resources) {
			if action == "cloudformation:UpdateStack" || strings.HasSuffix(action, ":*") {
				t.Errorf("a role has %s", action)
			}
		}
	})
	t.Run("the state machine can only call its functions and run its build", func(t *testing.T) {
		want := []string{
			"codebuild:BatchGetBuilds", "codebuild:BatchGetReports", "codebuild:StartBuild", "codebuild:StopBuild",
			"events:DescribeRule", "events:PutRule", "events:PutTargets", "lambda:InvokeFunction",
		}
		if diff := cmp.Diff(want, actionsIn(workflow.all("AWS::IAM::Policy"))); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("the state machine has each step", func(t *testing.T) {
		definition := text(workflow.all("AWS::StepFunctions::StateMachine"))
		for _, step := range phase.Steps {
			if !strings.Contains(definition, `\"`+string(step.Name)+`\":{`) {
				t.Errorf("there is no state %q", step.Name)
			}
		}
	})
	t.Run("the API is throttled, and logs no link", func(t *testing.T) {
		stage := workflow.all("AWS::ApiGatewayV2::Stage")[0]
		if text(stage["DefaultRouteSettings"]) != `{"ThrottlingBurstLimit":20,"ThrottlingRateLimit":5}` || stage["AccessLogSettings"] != nil {
			t.Errorf("its stage is %v", stage)
		}
	})
	t.Run("the roles can be deleted and deployed again", func(t *testing.T) {
		for id, r := range roles.Resources {
			if r.DeletionPolicy == "Retain" {
				t.Errorf("%s would stay, and keep its name", id)
			}
		}
	})
	t.Run("the roles keep the logical ids of deployed stacks, and the CLI's template is the same", func(t *testing.T) {
		for _, id := range []string{"ecsodusread96A8E09F", "ecsoduspatch215054BD", "ecsodusteardownF5C23C96", "ecsodusnodelete59028067", "ecsodusbackup1B31EF35"} {
			if roles.Resources[id].Type != "AWS::IAM::Role" {
				t.Errorf("there is no role %s", id)
			}
		}
		var ofTheCLI template
		must(t, json.Unmarshal([]byte(setup.Template()), &ofTheCLI))
		if diff := cmp.Diff(ofTheCLI.grants()+text(ofTheCLI.Outputs), roles.grants()+text(roles.Outputs)); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("logs expire", func(t *testing.T) {
		groups := workflow.all("AWS::Logs::LogGroup")
		if len(groups) <= len(handlers) || slices.ContainsFunc(groups, func(g map[string]any) bool { return g["RetentionInDays"] == nil }) {
			t.Errorf("%d handlers and the build have %v", len(handlers), groups)
		}
	})
	t.Run("the alarm counts failures, but not rejections or expiries, and has a topic", func(t *testing.T) {
		alarm := workflow.all("AWS::CloudWatch::Alarm")[0]
		rule := regexp.MustCompile(`"Ref":"(\w+)"`).FindStringSubmatch(text(alarm["Dimensions"]))[1]
		pattern := text(workflow.Resources[rule].Properties["EventPattern"])
		if !strings.Contains(pattern, `"error":[{"anything-but":["rejected","expired"]}]`) || !strings.Contains(pattern, `"status":["FAILED"]`) {
			t.Errorf("it counts %s", pattern)
		}
		if !strings.Contains(text(alarm["AlarmActions"]), "Alarms") || !strings.Contains(text(workflow.all("AWS::SNS::TopicPolicy")), "cloudwatch.amazonaws.com") {
			t.Errorf("it cannot publish to %v", alarm["AlarmActions"])
		}
	})
	t.Run("the alarm reaches the people's topic, through its policy and its key", func(t *testing.T) {
		actions, key := text(workflow.all("AWS::CloudWatch::Alarm")[0]["AlarmActions"]), text(workflow.all("AWS::KMS::Key")[0]["KeyPolicy"])
		if !strings.Contains(actions, "Notices") || !strings.Contains(key, "cloudwatch.amazonaws.com") {
			t.Errorf("it publishes to %s, under %s", actions, key)
		}
		for _, policy := range workflow.all("AWS::SNS::TopicPolicy") {
			if !strings.Contains(text(policy), "cloudwatch.amazonaws.com") {
				t.Errorf("it may not publish to %v", policy["Topics"])
			}
		}
	})
	t.Run("every role takes the boundary and the path, and every policy the path", func(t *testing.T) {
		for _, stack := range []template{workflow, roles} {
			for id, r := range stack.Resources {
				bounded, placed := strings.Contains(text(r.Properties["PermissionsBoundary"]), "PermissionsBoundary"), strings.Contains(text(r.Properties["Path"]), "RolePath")
				if r.Type == "AWS::IAM::Role" && (!bounded || !placed) || r.Type == "AWS::IAM::ManagedPolicy" && !placed {
					t.Errorf("%s does not", id)
				}
			}
		}
	})
	t.Run("a StackSet can take the roles", func(t *testing.T) {
		data, err := os.ReadFile(filepath.Join(out, "ecsodus-roles.template.json"))
		must(t, err)
		if found := regexp.MustCompile(`Transform"|BootstrapVersion|AWS::SSM::Parameter|AWS::CloudFormation::Stack|Fn::ImportValue`).Find(data); found != nil {
			t.Errorf("they have %s", found)
		}
	})
	t.Run("policies and templates are within AWS's limits", func(t *testing.T) {
		// The JSON of an intrinsic is longer than the value that it gives.
		for _, stack := range []template{workflow, roles} {
			for id, r := range stack.Resources {
				limit := map[string]int{"AWS::IAM::Role": 10240, "AWS::IAM::Policy": 10240, "AWS::IAM::ManagedPolicy": 6144}[r.Type]
				if size := len(text(r.Properties["Policies"]) + text(r.Properties["PolicyDocument"])); limit > 0 && size > limit {
					t.Errorf("the policy of %s has %d characters", id, size)
				}
			}
		}
		if roles.size > 51200 || workflow.size > 1000000 {
			t.Errorf("the templates have %d and %d bytes", roles.size, workflow.size)
		}
	})
}

func (t template) all(resourceType string) (found []map[string]any) {
	for _, r := range t.Resources {
		if r.Type == resourceType {
			found = append(found, r.Properties)
		}
	}
	return found
}

func text(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func actionsIn(value any) (actions []string) {
	for _, field := range regexp.MustCompile(`"Action":(\[.*?\]|".*?")`).FindAllStringSubmatch(text(value), -1) {
		actions = append(actions, strings.FieldsFunc(field[1], func(r rune) bool { return strings.ContainsRune(`[]",`, r) })...)
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}
