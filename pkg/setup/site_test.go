package setup

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/doctor"
	"ecsodus/pkg/run"
	"ecsodus/pkg/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

// wantMissing requires a sentence for each part, and no more.
func wantMissing(t *testing.T, cfg aws.Config, others map[string]aws.Config, parts ...string) *Site {
	t.Helper()
	site, err := Look(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	got, err := site.Missing(t.Context(), others)
	if err != nil || len(got) != len(parts) {
		t.Fatalf("got %q, %v; want %q", got, err, parts)
	}
	for i, part := range parts {
		if !strings.Contains(got[i], part) {
			t.Errorf("%q lacks %q", got[i], part)
		}
	}
	return site
}

// settle requires that these are missing, and that nothing is after Create.
func settle(t *testing.T, cfg aws.Config, others map[string]aws.Config, parts ...string) *Site {
	t.Helper()
	if err := wantMissing(t, cfg, others, parts...).Create(t.Context(), others); err != nil {
		t.Fatal(err)
	}
	return wantMissing(t, cfg, others)
}

// person makes a role with these actions, and acts as it.
func person(t *testing.T, admin aws.Config, path, name string, actions ...string) aws.Config {
	ctx, client := t.Context(), iam.NewFromConfig(admin)
	trust := document(statement{Effect: "Allow", Action: "sts:AssumeRole", Principal: object{"AWS": list(must(cloud.Caller(ctx, admin)).AccountID, sandbox.Account)}})
	role := must(client.CreateRole(ctx, &iam.CreateRoleInput{Path: &path, RoleName: &name, AssumeRolePolicyDocument: new(encode(trust))}))
	must(client.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: &name, PolicyName: &name, PolicyDocument: new(encode(document(allow(actions, everything))))}))
	return cloud.Assume(admin, *role.Role.Arn, "someone@example.com", "")
}

var namedIAM = []types.Capability{types.CapabilityCapabilityNamedIam}

func parametersOf(values map[string]string) (parameters []types.Parameter) {
	for key, value := range values {
		parameters = append(parameters, types.Parameter{ParameterKey: &key, ParameterValue: &value})
	}
	return parameters
}

// deploy returns a new stack once it has settled.
func deploy(t *testing.T, cfg aws.Config, name, body string, parameters map[string]string, tags ...types.Tag) cloud.Stack {
	must(cloudformation.NewFromConfig(cfg).CreateStack(t.Context(), &cloudformation.CreateStackInput{
		StackName: &name, TemplateBody: &body, Capabilities: namedIAM, Parameters: parametersOf(parameters), Tags: tags,
	}))
	for ; ; time.Sleep(100 * time.Millisecond) {
		if found := must((&session{cfg: cfg}).describe(t.Context(), cfg.Region, name)); !found.busy() {
			if found.dead() {
				t.Log((&session{cfg: cfg}).failure(t.Context(), found), aws.ToString(found.StackStatusReason))
			}
			return found.Stack
		}
	}
}

// deploySet returns the id of the stack of a new StackSet's one instance.
func deploySet(t *testing.T, cfg aws.Config, set *cloudformation.CreateStackSetInput, account, region string) string {
	ctx, client := t.Context(), cloudformation.NewFromConfig(cfg)
	must(client.CreateStackSet(ctx, set))
	started := must(client.CreateStackInstances(ctx, &cloudformation.CreateStackInstancesInput{StackSetName: set.StackSetName, Accounts: list(account), Regions: list(region)}))
	operation := &cloudformation.DescribeStackSetOperationInput{StackSetName: set.StackSetName, OperationId: started.OperationId}
	for must(client.DescribeStackSetOperation(ctx, operation)).StackSetOperation.Status == "RUNNING" {
		time.Sleep(100 * time.Millisecond)
	}
	instance := must(cloud.StackInstances(ctx, cfg, *set.StackSetName))[0]
	if instance.Status != types.StackInstanceStatusCurrent {
		t.Fatal(aws.ToString(instance.StatusReason))
	}
	return *instance.StackId
}

func TestSettingsAreChecked(t *testing.T) {
	for _, value := range list("team", "/team", "/a b/", "/*/", "/"+strings.Repeat("a", 63)+"/") {
		wantError(t, RolePath.Check(value), "begin and end with a slash")
	}
	wantError(t, Boundary.Check("arn:aws:iam::123456789012:role/boundary"), "a policy's ARN or name")
	must(0, errors.Join(RolePath.Check("/a/b/"), Boundary.Check("security/boundary"), Boundary.Check("arn:aws:iam::aws:policy/PowerUserAccess")))
}

func TestOnlyUsersAndRolesCanBeTrusted(t *testing.T) {
	for _, resource := range []string{"root", "federated-user/someone"} {
		s := session{}
		s.caller.Resource = resource
		wantError(t, s.findPrincipal(t.Context()), "Sign in as an IAM user")
	}
}

func TestSetUp(t *testing.T) {
	t.Parallel()
	box, ctx := sandbox.ForTest(t), t.Context()
	admin := func(account, region string) aws.Config {
		cfg := cloud.In(box.Config(), region)
		cfg.Credentials = credentials.StaticCredentialsProvider{Value: must(box.KeyIn(ctx, account))}
		return cfg
	}
	as := func(cfg aws.Config, role run.Role) aws.Config {
		return cloud.Assume(cfg, role.ARN("aws", must(cloud.Caller(ctx, cfg)).AccountID), "test", "")
	}
	reads := list("iam:GetRole", "cloudformation:DescribeStacks", "ec2:DescribeRegions", "s3:ListAllMyBuckets", "s3:GetBucket*")

	t.Run("from nothing, and then for a second person in another region", func(t *testing.T) {
		t.Parallel()
		first, others := admin("100000000001", "eu-west-1"), map[string]aws.Config{"100000000002": admin("100000000002", "us-east-1")}
		_, err := Look(ctx, person(t, first, "/", "blind", "ecs:ListClusters"))
		wantError(t, err, "s3:ListAllMyBuckets", "ReadOnlyAccess")
		viewer := person(t, first, "/", "viewer", reads...)
		wantError(t, wantMissing(t, viewer, nil, "Create the bucket", "Create the stack").Create(ctx, nil), "s3:CreateBucket", "An administrator's will do")
		_, err = must(Look(ctx, first)).Missing(ctx, map[string]aws.Config{"100000000002": first})
		wantError(t, err, "are for account 100000000001")

		site := settle(t, first, others, "Create the bucket ecsodus-migrations-100000000001 in region eu-west-1",
			"Create the stack ecsodus-roles in account 100000000001", "Create the stack ecsodus-roles in account 100000000002")
		own := run.Location{Bucket: "ecsodus-migrations-100000000001", Region: "eu-west-1"}
		if !site.HasOwn || site.Workflow || site.Elsewhere != "" || site.Records != own || site.State != own {
			t.Errorf("got %+v", site)
		}
		objects := cloud.S3(first)
		if !*must(objects.GetPublicAccessBlock(ctx, &s3.GetPublicAccessBlockInput{Bucket: &own.Bucket})).PublicAccessBlockConfiguration.BlockPublicPolicy {
			t.Error("the bucket can be made public")
		}
		must(objects.GetBucketEncryption(ctx, &s3.GetBucketEncryptionInput{Bucket: &own.Bucket}))

		// The roles are as narrow for a person as for the workflow.
		for key, readable := range map[string]bool{"apps/1/shop/lock.json": true, "ecsodus-state/terraform.tfstate": false} {
			must(objects.PutObject(ctx, &s3.PutObjectInput{Bucket: &own.Bucket, Key: &key}))
			if _, err := cloud.S3(as(first, run.RoleRead)).GetObject(ctx, &s3.GetObjectInput{Bucket: &own.Bucket, Key: &key}); cloud.Answered(err, "AccessDenied") == readable {
				t.Errorf("reading %s: %v", key, err)
			}
		}
		for _, role := range []run.Role{run.RoleRead, run.RolePatch, run.RoleTeardown} {
			_, err := cloudformation.NewFromConfig(as(first, role)).DeleteStack(ctx, &cloudformation.DeleteStackInput{StackName: new(RolesStack)})
			wantError(t, err, "cloudformation:DeleteStack")
		}

		second := cloud.In(person(t, first, "/aws-reserved/sso.amazonaws.com/eu-west-2/", "AWSReservedSSO_Admin,Ops_0123", "*"), "us-west-2")
		if _, err := as(second, run.RoleRead).Credentials.Retrieve(ctx); !cloud.MayNotAssume(err) {
			t.Errorf("one who is not named got %v", err)
		}
		site = settle(t, second, nil, "region eu-west-1, so that its roles trust arn:aws:iam::100000000001:role/aws-reserved/sso.amazonaws.com/eu-west-2/AWSReservedSSO_Admin,Ops_0123 too.")
		if site.Records != own {
			t.Errorf("got %+v", site)
		}
		settle(t, first, others)
	})

	t.Run("after a denial, and an interruption at each write", func(t *testing.T) {
		t.Parallel()
		owner := admin("100000000003", "us-east-1")
		var cancel atomic.Pointer[context.CancelFunc]
		var writes atomic.Int32
		cfg := owner
		cfg.HTTPClient = &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			var body []byte
			if r.Body != nil {
				body = must(io.ReadAll(r.Body))
				r.Body = io.NopCloser(bytes.NewReader(body))
			}
			answer, err := http.DefaultTransport.RoundTrip(r)
			if r.Method == http.MethodPut && writes.Add(1) <= 3 || bytes.Contains(body, []byte("Action=CreateStack")) || bytes.Contains(body, []byte("Action=DeleteStack")) {
				(*cancel.Load())()
			}
			return answer, err
		})}
		interrupt := func(parts ...string) {
			t.Helper()
			site := wantMissing(t, cfg, nil, parts...)
			short, stop := context.WithCancel(ctx)
			defer stop()
			cancel.Store(&stop)
			wantError(t, site.Create(short, nil), "canceled")
		}
		interrupt("Create the bucket", "Create the stack")
		interrupt("Make the bucket", "Create the stack")
		interrupt("Make the bucket", "Create the stack")
		weak := person(t, owner, "/", "weak", append(reads, "s3:*", "cloudformation:*")...)
		wantError(t, wantMissing(t, weak, nil, "Make the bucket", "Create the stack").Create(ctx, nil), "ROLLBACK_COMPLETE", "iam:CreateRole", "An administrator's will do")
		interrupt("Delete the stack")
		interrupt("the stack")
		must(0, must(Look(ctx, owner)).Create(ctx, nil))
		settle(t, owner, nil)

		site := wantMissing(t, person(t, owner, "/", "no-sts", append(reads, "iam:*", "cloudformation:*")...), nil, "trust")
		site.patience = 0
		wantError(t, site.Create(ctx, nil), "Allow arn:aws:iam::100000000003:role/no-sts the action sts:AssumeRole")
	})

	t.Run("beside a workflow in another region, with the roles of an earlier release", func(t *testing.T) {
		t.Parallel()
		there := admin("100000000004", "eu-west-1")
		deploy(t, there, run.WorkflowStack, encode(object{
			"Resources": object{"Begin": object{"Type": "AWS::IAM::Role", "Properties": object{"RoleName": "ecsodus-step-begin", "AssumeRolePolicyDocument": service("lambda")}}},
			"Outputs":   object{run.OutputArtefactBucket: object{"Value": "artefacts"}, run.OutputStateBucket: object{"Value": "state"}},
		}), nil)
		var earlier object
		must(0, json.Unmarshal([]byte(strings.ReplaceAll(Template(), "cloudformation:ListStacks", "cloudformation:ListTypes")), &earlier))
		delete(earlier, "Outputs")
		deploy(t, there, RolesStack, encode(earlier), map[string]string{workflowAccount: "100000000004", extraReadActions: "memorydb:ListTags"})

		here := cloud.In(there, "us-east-1")
		site := settle(t, here, nil, "region eu-west-1, which the workflow in account 100000000004 also uses, so that its roles have the permissions")
		if !site.Workflow || site.HasOwn || site.Elsewhere != "" || site.Records != (run.Location{Bucket: "artefacts", Region: "eu-west-1"}) || site.State.Bucket != "state" {
			t.Errorf("got %+v", site)
		}
		if roles := must(site.home.findRoles(ctx)); roles.parameter(extraReadActions) != "memorydb:ListTags" {
			t.Errorf("its parameters are %v", roles.Parameters)
		}
		must(cloudformation.NewFromConfig(as(here, run.RoleRead)).ListStacks(ctx, &cloudformation.ListStacksInput{}))
		must(iam.NewFromConfig(here).PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: new("ecsodus-step-begin"), PolicyName: new("step"),
			PolicyDocument: new(encode(document(allow(list("sts:AssumeRole"), everything))))}))
		begin := must(box.ConfigAs(ctx, "lambda", "arn:aws:iam::100000000004:role/ecsodus-step-begin"))
		must(as(begin, run.RoleRead).Credentials.Retrieve(ctx))

		served := admin("100000000005", "us-east-1")
		deploy(t, served, RolesStack, Template(), map[string]string{workflowAccount: "100000000004"})
		if site := must(Look(ctx, served)); site.Elsewhere != "100000000004" || site.Workflow {
			t.Errorf("got %+v", site)
		}
	})

	t.Run("the roles of a workflow of another release", func(t *testing.T) {
		t.Parallel()
		cfg := admin("100000000009", "us-east-1")
		_, digest := rendered()
		deploy(t, cfg, RolesStack, strings.ReplaceAll(Template(), digest, "another"), map[string]string{workflowAccount: "100000000009"})
		_, err := must(Look(ctx, cfg)).Missing(ctx, nil)
		wantError(t, err, "another release")
	})

	boundary := func(cfg aws.Config) string {
		return *must(iam.NewFromConfig(cfg).CreatePolicy(ctx, &iam.CreatePolicyInput{
			PolicyName: new("boundary"), PolicyDocument: new(encode(document(allow(everything, everything)))),
		})).Policy.Arn
	}
	wishing := func(cfg aws.Config, wish Wish) *Site {
		site := must(Look(ctx, cfg))
		site.Wish = wish
		return site
	}
	wantPlaced := func(t *testing.T, cfg aws.Config, path, boundary string) {
		t.Helper()
		for _, name := range []run.Role{run.RoleRead, run.RolePatch, run.RoleTeardown, run.RoleNoDelete, run.RoleBackup} {
			if role := must(iam.NewFromConfig(cfg).GetRole(ctx, &iam.GetRoleInput{RoleName: new(string(name))})).Role; *role.Path != path || *role.PermissionsBoundary.PermissionsBoundaryArn != boundary {
				t.Errorf("%s is %+v", name, role)
			}
		}
	}

	t.Run("from a StackSet in another account, with the longest settings", func(t *testing.T) {
		t.Parallel()
		const member = "100000000010"
		there, path := admin(member, "eu-west-1"), "/"+strings.Repeat("p", RolePath.MaxLength-2)+"/"
		bound, trusted := boundary(there), person(t, there, "/", "execution", "*")
		apps := "the-longest-name-of-an-app-0" + strings.Repeat(",another-app", 19)
		organiser := deploy(t, box.Config(), "organiser", encode(object{"Resources": object{"Role": object{"Type": "AWS::IAM::Role", "Properties": object{
			"RoleName": "organiser", "AssumeRolePolicyDocument": service("cloudformation"),
			"Policies": []object{{"PolicyName": "members", "PolicyDocument": document(allow(list("sts:AssumeRole"), everything))}},
		}}}}), nil)
		deploySet(t, box.Config(), &cloudformation.CreateStackSetInput{
			StackSetName: new(RolesStack), TemplateBody: new(Template()), Capabilities: namedIAM,
			AdministrationRoleARN: new(run.Role(*organiser.StackName).ARN("aws", sandbox.Account)), ExecutionRoleName: new("execution"),
			Parameters: parametersOf(map[string]string{
				workflowAccount: sandbox.Account, callers: run.Role("execution").ARN("aws", member), Apps.Name: apps, Boundary.Name: "boundary", RolePath.Name: path,
			}),
		}, member, "us-west-2")
		wantPlaced(t, there, path, bound)
		for _, name := range []run.Role{run.RoleRead, run.RolePatch, run.RoleTeardown} {
			size := func(document *string) int {
				return len(strings.Join(strings.Fields(must(url.PathUnescape(*document))), ""))
			}
			inline := size(must(iam.NewFromConfig(there).GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: new(string(name)), PolicyName: new("ecsodus")})).PolicyDocument)
			trust := size(must(iam.NewFromConfig(there).GetRole(ctx, &iam.GetRoleInput{RoleName: new(string(name))})).Role.AssumeRolePolicyDocument)
			if t.Log(name, inline, trust); len(apps) != Apps.MaxLength || inline > 10_240 || trust > 2_048 {
				t.Errorf("with %d characters of apps, %s has a policy of %d and a trust policy of %d", len(apps), name, inline, trust)
			}
		}

		site := wishing(trusted, Wish{App: "another-app"})
		must(0, site.Create(ctx, nil))
		if left := must(site.Missing(ctx, nil)); len(left) > 0 || site.Elsewhere != sandbox.Account || must(PathIn(ctx, trusted)) != path {
			t.Errorf("got %+v, and %q", site, left)
		}
		wantError(t, errorOf(wishing(trusted, Wish{App: "another"}).Missing(ctx, nil)), "are limited to", "APPS="+apps+",another ")
		stranger := wishing(there, Wish{App: "another-app"})
		wantError(t, errorOf(stranger.Missing(ctx, nil)), "Update the stack StackSet-ecsodus-roles-", "Callers")
		wantError(t, stranger.Create(ctx, nil), "somebody else's to change")
	})

	t.Run("limits, a boundary and a path outlast an update", func(t *testing.T) {
		t.Parallel()
		cfg := admin("100000000011", "us-east-1")
		bound, given := boundary(cfg), map[string]string{callers: "arn:aws:iam::100000000011:user/first", Apps.Name: "shop", RolePath.Name: "/team/"}
		given[Boundary.Name] = bound
		_, digest := rendered()
		deploy(t, cfg, RolesStack, strings.ReplaceAll(Template(), digest, "earlier"), given)
		must(0, wishing(cfg, Wish{App: "shop", Boundary: "wider", Path: "/other/"}).Create(ctx, nil))
		wantPlaced(t, cfg, "/team/", bound)
		if limits := must(doctor.ReadLimits(ctx, cfg)); !limits.Names("shop") || limits.Names("shop2") {
			t.Errorf("got %+v", limits)
		}
	})

	t.Run("roles without the boundary that is asked for are not used", func(t *testing.T) {
		t.Parallel()
		cfg := admin("100000000014", "us-east-1")
		deploy(t, cfg, RolesStack, Template(), map[string]string{workflowAccount: sandbox.Account})
		wantError(t, errorOf(wishing(cfg, Wish{Boundary: "boundary"}).Missing(ctx, nil)), "without a permissions boundary", "parameter PermissionsBoundary")
	})

	t.Run("a boundary and a path outlast a failed creation", func(t *testing.T) {
		t.Parallel()
		cfg := admin("100000000012", "us-east-1")
		bound, weak := boundary(cfg), person(t, cfg, "/", "weak", append(reads, "s3:*", "cloudformation:*")...)
		wantError(t, wishing(weak, Wish{Boundary: "boundary", Path: "/team/"}).Create(ctx, nil), "ROLLBACK_COMPLETE", "--permissions-boundary")
		settle(t, cfg, nil, "Their permissions boundary is boundary. Their path is /team/.")
		wantPlaced(t, cfg, "/team/", bound)
	})

	t.Run("read-only roles are not widened", func(t *testing.T) {
		t.Parallel()
		cfg := admin("100000000013", "us-east-1")
		deploy(t, cfg, RolesStack, Template(), map[string]string{workflowAccount: sandbox.Account, readOnly: "true"})
		wantError(t, errorOf(wishing(cfg, Wish{App: "shop"}).Missing(ctx, nil)), "read-only", "--stop-after assess", "READ_ONLY=0")
		wantError(t, wishing(cfg, Wish{App: "shop"}).Create(ctx, nil), "read-only")
		if made := must(iam.NewFromConfig(cfg).ListRoles(ctx, &iam.ListRolesInput{})).Roles; len(made) != 1 || *made[0].RoleName != string(run.RoleRead) {
			t.Errorf("there are %d roles", len(made))
		}
	})

	t.Run("the bucket's name is taken", func(t *testing.T) {
		t.Parallel()
		must(cloud.S3(admin("100000000006", "us-east-1")).CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(cloud.LocalBucket("100000000007"))}))
		site := wantMissing(t, admin("100000000007", "us-east-1"), nil, "Create the bucket", "Create the stack")
		wantError(t, site.Create(ctx, nil), "another account owns")
		if site.HasOwn || !must(site.home.findRoles(ctx)).absent() {
			t.Errorf("it went on: %+v", site)
		}
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
