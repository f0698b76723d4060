package workflow

import (
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	tasks "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctionstasks"
	"github.com/aws/jsii-runtime-go"

	"ecsodus/pkg/phase"
	"ecsodus/pkg/run"
)

// step is one of the workflow's steps: a task, and the states that serve it. Those are named
// "<step>: <what>", which is how the CLI knows the step from a history.
type step struct {
	*machine
	name run.Step
	task sfn.TaskStateBase
	// choice routes on the answer's run.Next.
	choice sfn.Choice
	// listener is an approval's wait for its task token.
	listener sfn.TaskStateBase
}

func (m *machine) step(declared *phase.Step) *step {
	if declared.Asks != "" {
		return m.approval(declared.Asks)
	}
	s := m.stepOf(declared.Name, m.invoke(string(declared.Name), declared.Function(), nil))
	if declared.PlansAhead {
		s.buildingBeside(declared.Function())
	}
	if declared.Plans {
		s.building()
	}
	if declared.Long {
		// It may answer "not yet", or hand over to another call of its own.
		s.on(run.Wait, s.wait("wait").Next(s.task))
		s.on(run.Again, s.task)
	}
	return s
}

func (m *machine) stepOf(name run.Step, task sfn.TaskStateBase) *step {
	s := &step{machine: m, name: name, task: task}
	s.task.AddCatch(m.end, &sfn.CatchProps{ResultPath: jsii.String("$.error")})
	// Anything but an answer that the step is known to give ends the run.
	s.choice = sfn.NewChoice(m.scope, s.id("next"), nil).Otherwise(m.end)
	s.task.Next(s.choice)
	return s
}

// approval asks the approvers, and waits for a task token. What wakes it is thrown away: the step that
// acts reads the stored decision. When nothing does, it looks again by itself, to remind, to expire, or
// to find a decision that was stored and never delivered.
func (m *machine) approval(gate run.Gate) *step {
	s := m.stepOf(gate.Step(), m.invoke(string(gate.Step()), "ask", sfn.TaskInput_FromObject(&map[string]any{
		"state.$": "$",
		"gate":    string(gate),
	})))
	s.listener = tasks.NewLambdaInvoke(m.scope, s.id("wait"), &tasks.LambdaInvokeProps{
		LambdaFunction:     m.functions["ask"],
		IntegrationPattern: sfn.IntegrationPattern_WAIT_FOR_TASK_TOKEN,
		Payload: sfn.TaskInput_FromObject(&map[string]any{
			"state.$": "$",
			"gate":    string(gate),
			"token":   sfn.JsonPath_TaskToken(),
		}),
		TaskTimeout:              sfn.Timeout_At(jsii.String("$.progress.waitSeconds")),
		ResultPath:               sfn.JsonPath_DISCARD(),
		RetryOnServiceExceptions: jsii.Bool(false),
	})
	retry(s.listener)
	s.listener.AddCatch(s.task, &sfn.CatchProps{Errors: jsii.Strings(*sfn.Errors_TIMEOUT()), ResultPath: sfn.JsonPath_DISCARD()})
	s.listener.AddCatch(m.end, &sfn.CatchProps{ResultPath: jsii.String("$.error")})
	s.on(run.Wait, s.listener)
	return s
}

func (s *step) wait(what string) sfn.Wait {
	return sfn.NewWait(s.scope, s.id(what), &sfn.WaitProps{Time: sfn.WaitTime_SecondsPath(jsii.String("$.pollSeconds"))})
}

func (s *step) on(answer run.Next, next sfn.IChainable) {
	s.choice.When(answers(answer), next, nil)
}

func answers(answer run.Next) sfn.Condition {
	return sfn.Condition_StringEquals(jsii.String("$.next"), jsii.String(string(answer)))
}

func (s *step) id(what string) *string { return jsii.String(string(s.name) + ": " + what) }
