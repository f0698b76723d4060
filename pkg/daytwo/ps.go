package daytwo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"ecsodus/pkg/ship"
)

// shown is how many events, stopped tasks or runs are listed.
const shown = 5

// List prints a row for each workload. One that cannot be read does not hide the others.
func (r *Root) List(ctx context.Context) error {
	var problems []error
	table := tabwriter.NewWriter(r.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WORKLOAD\tKIND\tSTATE\tIMAGE")
	for _, name := range slices.Sorted(maps.Keys(r.shipping.Workloads)) {
		w := workload{r, r.shipping.Workloads[name], name}
		state, running, err := w.summary(ctx)
		if err != nil {
			state, problems = "unknown", append(problems, fmt.Errorf("%s: %w", name, err))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, w.Kind, state, running[cmp.Or(w.Container, name)])
	}
	return errors.Join(append(problems, table.Flush())...)
}

func (w workload) summary(ctx context.Context) (state string, running images, err error) {
	if w.Kind == ship.Site {
		return "", nil, nil
	}
	if running, _, err = w.running(ctx); err != nil {
		return "", nil, err
	}
	switch w.Kind {
	case ship.Service:
		s, err := w.service(ctx)
		if state = fmt.Sprintf("%d of %d running", s.RunningCount, s.DesiredCount); len(s.Deployments) > 1 {
			state += ", deploying"
		}
		return state, running, err
	case ship.Job:
		runs, err := w.executions(ctx, "")
		if len(runs) == 0 {
			return "no recent run", running, err
		}
		return fmt.Sprintf("%s, started %s", runs[0].Status, clock(runs[0].StartDate)), running, nil
	}
	s, err := w.appRunner(ctx)
	if err != nil {
		return "", nil, err
	}
	return string(s.Status), running, nil
}

// Show prints a workload's images, and a service's deployments, tasks and last events, or a job's last runs.
func (r *Root) Show(ctx context.Context, name string) error {
	w, err := r.choose(name, ship.Service, ship.Job, ship.AppRunner)
	if err != nil {
		return err
	}
	state, running, err := w.summary(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(r.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s: %s\n\nCONTAINER\tIMAGE\n", name, state)
	for _, container := range slices.Sorted(maps.Keys(running)) {
		fmt.Fprintf(table, "%s\t%s\n", container, running[container])
	}
	switch w.Kind {
	case ship.Service:
		err = w.showService(ctx, table)
	case ship.Job:
		runs, failed := w.executions(ctx, "")
		fmt.Fprintln(table, "\nRUN\tSTATUS\tSTARTED\tENDED")
		for _, e := range runs {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", aws.ToString(e.Name), e.Status, clock(e.StartDate), clock(e.StopDate))
		}
		err = failed
	}
	return errors.Join(err, table.Flush())
}

func (w workload) showService(ctx context.Context, table io.Writer) error {
	s, err := w.service(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(table, "\nDEPLOYMENT\tREVISION\tROLLOUT\tRUNNING\tFAILED\tSTARTED")
	for _, d := range s.Deployments {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d of %d\t%d\t%s\n",
			aws.ToString(d.Status), path.Base(aws.ToString(d.TaskDefinition)), d.RolloutState, d.RunningCount, d.DesiredCount, d.FailedTasks, clock(d.CreatedAt))
	}
	fmt.Fprintln(table, "\nTASK\tREVISION\tSTATUS\tHEALTH\tCREATED\tSTOPPED BECAUSE")
	for _, wanted := range []types.DesiredStatus{types.DesiredStatusRunning, types.DesiredStatusStopped} {
		tasks, err := w.tasks(ctx, wanted)
		if err != nil {
			return err
		}
		slices.SortFunc(tasks, func(a, b types.Task) int { return aws.ToTime(b.CreatedAt).Compare(aws.ToTime(a.CreatedAt)) })
		if wanted == types.DesiredStatusStopped {
			tasks = tasks[:min(shown, len(tasks))]
		}
		for _, t := range tasks {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", path.Base(aws.ToString(t.TaskArn)), path.Base(aws.ToString(t.TaskDefinitionArn)),
				aws.ToString(t.LastStatus), t.HealthStatus, clock(t.CreatedAt), aws.ToString(t.StoppedReason))
		}
	}
	fmt.Fprint(table, "\nEVENTS\n", lastEvents(s))
	return nil
}

// lastEvents returns a line for each, oldest first.
func lastEvents(s types.Service) (lines string) {
	for _, e := range slices.Backward(s.Events[:min(shown, len(s.Events))]) {
		lines += fmt.Sprintf("%s  %s\n", clock(e.CreatedAt), aws.ToString(e.Message))
	}
	return lines
}

func clock(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.UTC().Format(time.RFC3339)
}
