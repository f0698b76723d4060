package workflow

import (
	cdk "github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscodebuild"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	tasks "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctionstasks"
	"github.com/aws/jsii-runtime-go"

	"ecsodus/pkg/run"
)

// overQuota is how CodeBuild refuses a build, both when its queue is full and when the account may run none.
const overQuota = "CodeBuild.AccountLimitExceededException"

// building lets the step ask for a build. Whether or not that succeeds the step is called again,
// since only it can judge what the build left. A build that cannot even start ends the run.
func (s *step) building() {
	first, queued := s.build("terraform", "$.progress.job"), s.build("terraform, queued", "$.progress.job")
	queued.AddRetry(&sfn.RetryProps{Errors: jsii.Strings(overQuota), Interval: seconds(30), MaxDelay: seconds(300), MaxAttempts: jsii.Number(20)})

	region := *cdk.Aws_REGION()
	raise := "  Ask AWS to raise \"Concurrently running builds\" for ARM/Medium in " + region + ": https://console.aws.amazon.com/servicequotas/home/services/codebuild/quotas?region=" + region +
		"\n  If that page does not list it, or takes no request, open a support case. Then start a new run: it continues from where this one stopped."
	none := s.ends("no builds", run.Refused, "CodeBuild lets this account run no build: its quota is 0, as a new account's can be.\n"+raise)
	busy := s.ends("busy", run.Failed, "CodeBuild's queue for this account stayed full for over an hour.\n"+raise)

	// Only the words tell the two apart: "Cannot have more than 0 builds in queue for the account".
	// Service Quotas would not do, since it can show a quota that the account does not have.
	isZero := sfn.Condition_StringMatches(jsii.String("$.quota.Cause"), jsii.String("*more than 0 *"))
	quota := sfn.NewChoice(s.scope, s.id("quota"), nil).When(isZero, none, nil).Otherwise(queued)
	first.AddCatch(quota, &sfn.CatchProps{Errors: jsii.Strings(overQuota), ResultPath: jsii.String("$.quota")})
	queued.AddCatch(busy, &sfn.CatchProps{Errors: jsii.Strings(overQuota), ResultPath: sfn.JsonPath_DISCARD()})
	for _, build := range []sfn.TaskStateBase{first, queued} {
		build.AddCatch(s.task, &sfn.CatchProps{ResultPath: sfn.JsonPath_DISCARD()})
		build.Next(s.task)
	}
	s.on(run.Build, first)
}

// buildingBeside lets the step go on while a build runs. Neither branch can fail: a build that gave nothing is asked for
// again by the step that needs it, and the step's own error leaves its branch as state.
func (s *step) buildingBeside(function string) {
	build, built := s.build("terraform, ahead", "$.ahead"), sfn.NewPass(s.scope, s.id("planned ahead"), nil)
	build.AddCatch(built, &sfn.CatchProps{ResultPath: sfn.JsonPath_DISCARD()})
	build.Next(built)

	task, answered := s.invoke(*s.id("meanwhile"), function, nil), sfn.NewPass(s.scope, s.id("answered"), nil)
	task.AddCatch(answered, &sfn.CatchProps{ResultPath: jsii.String("$.error")})
	task.Next(sfn.NewChoice(s.scope, s.id("next, meanwhile"), nil).When(answers(run.Wait), s.wait("wait, meanwhile").Next(task), nil).Otherwise(answered))

	both := sfn.NewParallel(s.scope, s.id("beside a build"), &sfn.ParallelProps{OutputPath: jsii.String("$[0]")}).Branch(task, build)
	both.AddCatch(s.end, &sfn.CatchProps{ResultPath: jsii.String("$.error")})
	both.Next(s.choice)
	s.choice.When(sfn.Condition_IsPresent(jsii.String("$.error")), s.end, nil)
	s.choice.When(sfn.Condition_And(answers(run.Again), sfn.Condition_IsPresent(jsii.String("$.progress.beside"))), both, nil)
}

func (s *step) build(what, job string) sfn.TaskStateBase {
	return tasks.NewCodeBuildStartBuild(s.scope, s.id(what), &tasks.CodeBuildStartBuildProps{
		Project:            s.terraform,
		IntegrationPattern: sfn.IntegrationPattern_RUN_JOB,
		EnvironmentVariablesOverride: &map[string]*awscodebuild.BuildEnvironmentVariable{
			run.EnvJob:    {Value: sfn.JsonPath_StringAt(&job)},
			run.EnvEngine: {Value: sfn.JsonPath_StringAt(jsii.String("$.input.engine"))},
		},
		ResultPath: sfn.JsonPath_DISCARD(),
	})
}

// ends returns a state that ends the run as a step would.
func (s *step) ends(what string, outcome run.Outcome, message string) sfn.IChainable {
	return sfn.NewPass(s.scope, s.id(what), &sfn.PassProps{
		Result:     sfn.Result_FromObject(&map[string]any{"outcome": string(outcome), "message": message}),
		ResultPath: jsii.String("$.ending"),
	}).Next(s.end)
}
