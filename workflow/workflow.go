// Package workflow defines the state machine. It uses JSONPath only, and passes one document,
// run.State, from step to step.
package workflow

import (
	cdk "github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscodebuild"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	tasks "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctionstasks"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"ecsodus/pkg/phase"
	"ecsodus/pkg/run"
)

// Define returns the state machine's first state. It calls functions, which go by their folders in lambdas/, and has the project terraform run its builds.
func Define(scope constructs.Construct, functions map[string]awslambda.Function, terraform awscodebuild.IProject) sfn.IChainable {
	m := &machine{scope: scope, functions: functions, terraform: terraform}
	m.end = m.ending()

	steps := map[*phase.Step]*step{}
	for _, declared := range phase.All() {
		steps[declared] = m.step(declared)
	}
	for _, declared := range phase.All() {
		s, next := steps[declared], m.end
		if following := declared.After(run.Continue); following != nil {
			next = steps[following].task
		}
		s.on(run.Continue, next)
		if s.listener != nil {
			s.listener.Next(next)
		}
		if declared.SkipsTo != nil {
			s.on(run.Skip, steps[declared.SkipsTo].task)
		}
	}

	// The execution's input is kept apart until it is checked, so that it cannot pose as state.
	return sfn.NewPass(scope, jsii.String("start"), &sfn.PassProps{Parameters: &map[string]any{
		"run.$":       "$$.Execution.Name",
		"execution.$": "$$.Execution.Id",
		"startedAt.$": "$$.Execution.StartTime",
		"typed.$":     "$",
	}}).Next(steps[phase.Begin].task)
}

type machine struct {
	scope     constructs.Construct
	functions map[string]awslambda.Function
	terraform awscodebuild.IProject
	// end is where every path goes at last.
	end sfn.IChainable
}

// ending withdraws unused change sets, tells people, frees the lock, and ends as the outcome says.
func (m *machine) ending() sfn.IChainable {
	outcome := jsii.String("$.ending.outcome")
	ended := sfn.NewChoice(m.scope, jsii.String("outcome"), nil).
		When(sfn.Condition_StringEquals(outcome, jsii.String(string(run.Succeeded))), sfn.NewSucceed(m.scope, jsii.String("succeeded"), nil), nil).
		Otherwise(sfn.NewFail(m.scope, jsii.String("ended early"), &sfn.FailProps{ErrorPath: outcome, CausePath: jsii.String("$.ending.message")}))

	// If this fails too, so does the execution, and the rule on failed executions tries once more.
	end := m.invoke("end", "end", nil)
	end.Next(ended)

	withdraw := m.invoke("withdraw change sets", "withdraw", nil)
	withdraw.AddCatch(end, &sfn.CatchProps{ResultPath: sfn.JsonPath_DISCARD()})
	withdraw.Next(end)
	return withdraw
}

// invoke calls a function with a payload, by default the state, and takes its answer as the new state.
func (m *machine) invoke(id, function string, payload sfn.TaskInput) tasks.LambdaInvoke {
	task := tasks.NewLambdaInvoke(m.scope, jsii.String(id), &tasks.LambdaInvokeProps{
		LambdaFunction:           m.functions[function],
		Payload:                  payload,
		OutputPath:               jsii.String("$.Payload"),
		RetryOnServiceExceptions: jsii.Bool(false),
	})
	retry(task)
	return task
}

// retry repeats a task after any error. A refusal is an answer, so it is never repeated.
func retry(task sfn.TaskStateBase) {
	task.AddRetry(&sfn.RetryProps{
		Errors:      jsii.Strings(*sfn.Errors_TASKS_FAILED()),
		Interval:    seconds(2),
		BackoffRate: jsii.Number(3),
		MaxAttempts: jsii.Number(3),
	})
}

func seconds(n float64) cdk.Duration { return cdk.Duration_Seconds(&n) }
