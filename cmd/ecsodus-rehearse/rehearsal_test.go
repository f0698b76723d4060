package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/go-cmp/cmp"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/gate"
	"ecsodus/pkg/phase"
	"ecsodus/pkg/run"
	"ecsodus/pkg/sandbox"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got the error %v, want one that says %q", err, words)
	}
}

// interrupter stands for a user who presses Ctrl-C on seeing some words.
type interrupter struct {
	words     string
	interrupt func()
}

func (i interrupter) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte(i.words)) {
		i.interrupt()
	}
	return len(line), nil
}

func optionsIn(t *testing.T, s *sandbox.Sandbox) options {
	t.Helper()
	cli, err := s.BuildCLI(t.Context())
	must(t, err)
	o := options{CLI: filepath.Join(t.TempDir(), "ecsodus"), Out: t.TempDir()}
	// The CLI inherits the environment, and must see the sandbox's alone.
	wrapper := "#!/bin/sh\nexec env -i '" + strings.Join(s.Env(), "' '") + "' '" + cli + "' \"$@\"\n"
	must(t, os.WriteFile(o.CLI, []byte(wrapper), 0o700))
	return o
}

// A rehearsal that runs to its end takes a whole migration, and is among the release tests.
func TestRehearsal(t *testing.T) {
	s := sandbox.ForTest(t)
	o := optionsIn(t, s)
	begin := func(t *testing.T, remove, typed string) *rehearsal {
		o := o
		o.Remove = remove
		r, err := newRehearsal(t.Context(), s.Config(), o, console{strings.NewReader(typed), t.Output(), t.Output()})
		must(t, err)
		return r
	}

	wantError(t, begin(t, "", "yes\n").perform(t.Context()), "make deploy")
	must(t, s.DeployWorkflow(t.Context(), nil))

	t.Run("nothing is made without a yes", func(t *testing.T) {
		for _, typed := range []string{"", "\n", "no\n"} {
			r := begin(t, "", typed)
			wantError(t, r.perform(t.Context()), "nothing was done")
			if found, err := r.parameter(r.claimName()).exists(t.Context()); found || err != nil {
				t.Errorf("after %q the app has a record: %v, %v", typed, found, err)
			}
		}
	})

	t.Run("only a rehearsal can be removed", func(t *testing.T) {
		theirs := begin(t, "rehearsal-dinner", "yes\n")
		must(t, theirs.putParameter(t.Context(), theirs.record(""), map[string]string{"name": theirs.app}))
		wantError(t, theirs.perform(t.Context()), "no rehearsal made")

		killed := begin(t, "", "")
		must(t, killed.claim(t.Context()))
		_, err := killed.createStack(t.Context(), killed.stackInput(appStack, "app"))
		must(t, err)
		must(t, begin(t, killed.app, "yes\n").perform(t.Context()))
		wantGone(t, s, killed)
		wantError(t, begin(t, killed.app, "yes\n").perform(t.Context()), "removed already")
	})

	t.Run("a lock that does not hold is reported, and an interrupt leaves only what was there", func(t *testing.T) {
		r := begin(t, "", "yes\n")
		must(t, r.findWorkflow(t.Context()))
		must(t, failure(iam.NewFromConfig(r.cfg).PutRolePolicy(t.Context(), &iam.PutRolePolicyInput{
			RoleName: aws.String(string(run.RoleNoDelete)), PolicyName: aws.String("ecsodus"),
			PolicyDocument: aws.String(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}`),
		})))
		bucket, theirKeys := r.workflow.Output(run.OutputArtefactBucket), []string{"links/theirs.json", "runs/rehearsal-dinner-1/run.json"}
		for _, key := range theirKeys {
			must(t, failure(cloud.S3(r.cfg).PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(`{"run":"rehearsal-dinner-1"}`)})))
		}
		// It has a name like those of the rehearsal's stacks, without the mark.
		lookalike := begin(t, "theirs", "").stackInput("", "environment")
		lookalike.StackName = aws.String(r.app + environmentStack + "-theirs")
		theirStack, err := r.createStack(t.Context(), lookalike)
		must(t, err)

		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		var report strings.Builder
		r.stdout, r.stderr = &report, io.MultiWriter(t.Output(), interrupter{"  " + string(phase.Inventory.Name), interrupt}, interrupter{"  " + string(phase.DryPlan.Name), interrupt})
		wantError(t, r.perform(ctx), "interrupted")
		file, err := os.ReadFile(r.reportFile())
		must(t, err)
		for _, line := range []string{
			"NOT HELD   " + string(noDeleteProtects),
			"The stack is DELETE_COMPLETE, its parameter is gone, and its handler has had the calls [Create Delete].",
			"not tried  " + string(retainedStacksGo),
		} {
			if !strings.Contains(report.String(), line) {
				t.Errorf("the report lacks %q:\n%s", line, &report)
			}
			if !strings.Contains(string(file), line) || strings.Contains(string(file), sandbox.Account) {
				t.Errorf("the file lacks %q, or names the account:\n%s", line, file)
			}
		}

		wantGone(t, s, r)
		left, err := cloud.S3(r.cfg).ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &bucket})
		must(t, err)
		var keys []string
		for _, object := range left.Contents {
			keys = append(keys, *object.Key)
		}
		if diff := cmp.Diff(theirKeys, keys); diff != "" {
			t.Errorf("the artefact bucket: %s", diff)
		}
		if status, err := r.settled(t.Context(), theirStack); status != "CREATE_COMPLETE" {
			t.Errorf("the stack that the rehearsal did not make is %s: %v", status, err)
		}
	})
}

// wantGone goes by the sandbox's own ledger of what stacks have made.
func wantGone(t *testing.T, s *sandbox.Sandbox, r *rehearsal) {
	t.Helper()
	objects, err := s.Objects(t.Context())
	must(t, err)
	made := 0
	for _, o := range objects {
		if strings.Contains(o.Stack, r.app) && !strings.HasSuffix(o.Stack, "-theirs") {
			made++
			if o.Alive {
				t.Errorf("%s %s is left", o.Type, o.PhysicalID)
			}
		}
	}
	stacks, err := r.ownStacks(t.Context())
	must(t, err)
	hasSet, err := r.hasStackSet(t.Context())
	must(t, err)
	if made == 0 || len(stacks) > 0 || hasSet {
		t.Errorf("%d objects were made; %d stacks are left; the StackSet is left: %v", made, len(stacks), hasSet)
	}
}

func TestJudgeRun(t *testing.T) {
	passed, refused := gate.Result{Verdict: gate.Passed}, gate.Result{Verdict: gate.Refused}
	for name, c := range map[string]struct {
		ending status
		checks map[run.Step]gate.Result
		want   map[assumption]bool
	}{
		"a change set of an unknown shape": {
			status{Step: phase.ChangeSet.Name, Outcome: run.Refused},
			map[run.Step]gate.Result{phase.DryPlan.Name: passed, phase.ChangeSet.Name: refused},
			map[assumption]bool{buildWorks: true, changeSetsPass: false},
		},
		"a plan that is no pure import": {
			status{Step: phase.DryPlan.Name, Outcome: run.Refused},
			map[run.Step]gate.Result{phase.DryPlan.Name: refused},
			map[assumption]bool{buildWorks: true, importsArePure: false},
		},
		"no Terraform": {
			status{Step: phase.DryPlan.Name, Outcome: run.Failed, Message: "3 builds gave no result"}, nil,
			map[assumption]bool{buildWorks: false},
		},
		"a denial half way through a step whose gates have passed so far": {
			status{Step: phase.ChangeSet.Name, Outcome: run.Failed, Message: "api error AccessDenied"},
			map[run.Step]gate.Result{phase.DryPlan.Name: passed, phase.ChangeSet.Name: passed},
			map[assumption]bool{buildWorks: true, rolesSuffice: false},
		},
		"a person's stop settles nothing": {status{Step: phase.DryPlan.Name, Outcome: run.Aborted}, nil, map[assumption]bool{}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.Mkdir(filepath.Join(dir, "checks"), 0o700))
			for step, result := range c.checks {
				data, err := json.Marshal(run.Checks{Format: run.Current(), Results: []gate.Result{result}})
				must(t, err)
				must(t, os.WriteFile(filepath.Join(dir, run.ChecksFile(step)), data, 0o600))
			}
			found, got := findings{}, map[assumption]bool{}
			must(t, found.judgeRun(c.ending, dir))
			for a, f := range found {
				got[a] = f.held
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
			wantError(t, found.print(io.Discard), "were not tried")
		})
	}
}

func TestJudgeChanges(t *testing.T) {
	before := observation{copied: "a", alarm: "as made", deployments: "1 running"}
	finished, early := status{Outcome: run.Succeeded}, status{Step: phase.ChangeSet.Name, Outcome: run.Refused}
	for name, c := range map[string]struct {
		ending status
		now    observation
		want   map[assumption]bool
	}{
		"nothing changed":              {finished, before, map[assumption]bool{referenceStays: true, parentValuesStay: true, serviceRunsOn: true}},
		"nothing was patched":          {early, before, map[assumption]bool{}},
		"the service was redeployed":   {finished, observation{"a", "as made", "2 running"}, map[assumption]bool{referenceStays: true, parentValuesStay: true, serviceRunsOn: false}},
		"the addon changed, and early": {early, observation{"b", "", "1 running"}, map[assumption]bool{referenceStays: false, parentValuesStay: false}},
	} {
		found, got := findings{}, map[assumption]bool{}
		found.judgeChanges(c.ending, before, c.now)
		for a, f := range found {
			got[a] = f.held
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
