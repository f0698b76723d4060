package main

import (
	"maps"

	cdk "github.com/aws/aws-cdk-go/awscdk/v2"
	iam "github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/jsii-runtime-go"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/hosted"
	"ecsodus/pkg/run"
)

// buildRole stands for the build where a role goes by its function's name.
const buildRole = "terraform"

func (s *workflowStack) function(f hosted.Function) awslambda.Function {
	environment := map[string]*string{run.EnvArtefactBucket: s.artefacts.BucketName(), run.EnvRolePath: s.parameters.rolePath}
	statements := append(s.assuming(f.Roles...), s.artefactAccess(f.Reads, f.Writes)...)
	for _, power := range f.May {
		statements = append(statements, s.statements(power)...)
		maps.Copy(environment, s.settings(power))
	}
	memory, timeout := 256, cdk.Duration_Minutes(jsii.Number(15))
	if f.Large {
		memory = 1769 // One whole core.
	}
	if f.Name == "decide" {
		timeout = cdk.Duration_Seconds(jsii.Number(29)) // API Gateway gives up after 30.
	}

	logs := s.logGroup(f.Name)
	handler := awslambda.NewFunction(s.Stack, jsii.String(f.Name+"-function"), &awslambda.FunctionProps{
		FunctionName: jsii.String("ecsodus-" + f.Name),
		Runtime:      awslambda.Runtime_PROVIDED_AL2023(),
		Architecture: awslambda.Architecture_ARM_64(),
		Handler:      jsii.String("bootstrap"),
		Code:         awslambda.Code_FromAsset(s.assets.of(f.Name), nil),
		MemorySize:   jsii.Number(memory),
		Timeout:      timeout,
		Environment:  &environment,
		LogGroup:     logs,
		Role:         s.role(f.Name, "lambda", logs, statements),
	})
	// CDK lists the role there, which the function refers to already, and cfn-lint objects.
	cfnResource(handler).AddDeletionOverride(jsii.String("DependsOn"))
	return handler
}

// role returns a role that has these statements and may write its own logs. CDK can add nothing to it.
func (s *workflowStack) role(name, service string, logs awslogs.LogGroup, statements []iam.PolicyStatement) iam.IRole {
	statements = append(statements, allow(list("logs:CreateLogStream", "logs:PutLogEvents"), list(*logs.LogGroupArn())))
	role := iam.NewRole(s.Stack, jsii.String(name+"-role"), &iam.RoleProps{
		RoleName:       jsii.String("ecsodus-step-" + name), // It is fixed, so that the roles in another account can trust it.
		AssumedBy:      iam.NewServicePrincipal(jsii.String(service+".amazonaws.com"), nil),
		InlinePolicies: &map[string]iam.PolicyDocument{"step": document(statements)},
	})
	suppress(role, "IAM5", "Each wildcard stands for a name that is known only at run time: a run, an app, or the app's account.")
	s.roles[name] = role
	return role.WithoutPolicyUpdates(nil)
}

func (s *workflowStack) artefactAccess(reads, writes []string) []iam.PolicyStatement {
	objects := func(patterns []string) (arns []string) {
		for _, pattern := range patterns {
			arns = append(arns, *s.artefacts.ArnForObjects(&pattern))
		}
		return arns
	}
	statements := []iam.PolicyStatement{
		// Without this, S3 answers "denied" for a missing key, and absent could not be told from forbidden.
		allow(list("s3:ListBucket"), list(*s.artefacts.BucketArn())),
		allow(list("s3:GetObject"), objects(reads)),
	}
	if len(writes) > 0 {
		statements = append(statements, allow(list("s3:PutObject"), objects(writes)))
	}
	return statements
}

func (s *workflowStack) assuming(roles ...run.Role) (statements []iam.PolicyStatement) {
	for _, role := range roles {
		statements = append(statements, allow(list("sts:AssumeRole"), list(role.ARNUnder(*s.parameters.rolePath, *cdk.Aws_PARTITION(), "*"))))
	}
	return statements
}

// stateObjects returns the ARNs of the state files whose keys end like this, in any state bucket.
func (s *workflowStack) stateObjects(ending string) (arns []string) {
	for _, bucket := range s.stateBuckets() {
		arns = append(arns, bucket+"/"+run.StateFolder+"/*"+ending)
	}
	return arns
}

// stateBuckets ends with the one that has the states of roots which were imported from a laptop.
func (s *workflowStack) stateBuckets() []string {
	return list(*s.state.BucketArn(), bucketARN(s.ownState), laptopBucket())
}

func laptopBucket() string { return bucketARN(cloud.LocalBucket(*cdk.Aws_ACCOUNT_ID())) }

// stateKey allows whichever key encrypts the operator's state bucket, through S3 and for the state alone.
// S3 names the bucket to KMS if that has a bucket key, and otherwise the object.
func (s *workflowStack) stateKey(actions ...string) iam.PolicyStatement {
	statement, bucket := allow(actions, everything), bucketARN(s.ownState)
	statement.AddCondition(jsii.String("StringLike"), map[string]any{
		"kms:ViaService": "s3.*.amazonaws.com", "kms:EncryptionContext:aws:s3:arn": list(bucket, bucket+"/"+run.StateFolder+"/*"),
	})
	return statement
}

// writingStates lets a role lock, read and write any state.
func (s *workflowStack) writingStates() []iam.PolicyStatement {
	return []iam.PolicyStatement{
		allow(list("s3:ListBucket"), s.stateBuckets()),
		allow(list("s3:GetObject", "s3:PutObject"), s.stateObjects("")),
		allow(list("s3:DeleteObject"), s.stateObjects(run.StateLockSuffix)),
		s.stateKey("kms:GenerateDataKey", "kms:Decrypt"),
		// To learn whether the build that holds a state's lock has ended.
		allow(list("codebuild:BatchGetBuilds"), list(ownARN("codebuild", "project/"+projectName))),
	}
}

func executionARNs() []string { return list(ownARN("states", "execution:"+machineName+":*")) }

// settings returns the environment variables that go with a power.
func (s *workflowStack) settings(power hosted.Power) map[string]*string {
	p := s.parameters
	switch power {
	case hosted.SendMail, hosted.ExamineSetUp:
		return map[string]*string{
			run.EnvApprovers: p.approvers, run.EnvRequiredApprovals: p.requiredApprovals, run.EnvSender: p.sender, run.EnvOperators: p.operators,
			run.EnvTopic: s.notices.TopicArn(),
		}
	case hosted.Admit:
		return map[string]*string{
			run.EnvApprovers: p.approvers, run.EnvRequiredApprovals: p.requiredApprovals, run.EnvStateBucket: s.state.BucketName(), run.EnvOwnStateBucket: p.ownState,
			run.EnvApprovalSeconds: p.approvalSeconds, run.EnvPollSeconds: p.pollSeconds, run.EnvApps: p.apps,
			run.EnvSender: p.sender, run.EnvTopic: s.notices.TopicArn(),
		}
	}
	return nil
}

func (s *workflowStack) statements(p hosted.Power) []iam.PolicyStatement {
	switch p {
	case hosted.DescribeExecutions:
		return []iam.PolicyStatement{allow(list("states:DescribeExecution"), executionARNs())}
	case hosted.WakeExecutions:
		// This action names no resource: the token says which execution it is for.
		return []iam.PolicyStatement{allow(list("states:SendTaskSuccess"), everything)}
	case hosted.SendMail:
		// In its sandbox SES checks the recipients' identities too, so the sender is pinned by a condition.
		identities := list(ownARN("ses", "identity/*"), ownARN("ses", "configuration-set/*"))
		return []iam.PolicyStatement{when(allow(list("ses:SendEmail"), identities), "StringEquals", "ses:FromAddress", *s.parameters.sender)}
	case hosted.Admit:
		return []iam.PolicyStatement{
			allow(list("s3:GetBucketLocation", "s3:GetEncryptionConfiguration"), s.stateBuckets()),
			allow(list("sns:ListSubscriptionsByTopic"), list(*s.notices.TopicArn())),
			allow(list("s3:PutObject", "s3:AbortMultipartUpload"), list(s.stateBuckets()[0]+"/"+run.StateProbe, s.stateBuckets()[1]+"/"+run.StateProbe)),
			s.stateKey("kms:GenerateDataKey", "kms:Decrypt"),
		}
	case hosted.Inherit:
		reads := list(laptopBucket(), laptopBucket()+"/"+run.AppKey("*", "*", "*"))
		for _, pattern := range hosted.Inherited {
			reads = append(reads, laptopBucket()+"/"+pattern)
		}
		return []iam.PolicyStatement{
			allow(list("s3:ListBucket", "s3:GetObject"), reads), allow(list("s3:PutObject"), list(laptopBucket()+"/"+run.AppKey("*", "*", run.LockFile))),
		}
	case hosted.ExamineSetUp:
		return []iam.PolicyStatement{
			allow(list("ses:GetAccount"), everything), // It names no resource.
			allow(list("ses:GetEmailIdentity"), list(ownARN("ses", "identity/*"))),
			allow(list("s3:GetBucketVersioning"), s.stateBuckets()),
		}
	case hosted.EmptyStates:
		return s.writingStates()
	case hosted.ReadStates:
		return []iam.PolicyStatement{allow(list("s3:ListBucket"), s.stateBuckets()), allow(list("s3:GetObject"), s.stateObjects(".tfstate")), s.stateKey("kms:Decrypt")}
	}
	panic("a power has no statements")
}
