package daytwo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/resume"
	"ecsodus/pkg/ship"
)

// lateBy is how long after a newer event an older one may still arrive, from another task.
const lateBy = time.Minute

// Logs prints a workload's logs that match a filter pattern, if there is one. If it follows them, it ends with its context.
func (r *Root) Logs(ctx context.Context, name string, since time.Time, filter string, follow bool) error {
	w, err := r.choose(name, ship.Service, ship.Job, ship.AppRunner)
	if err != nil {
		return err
	}
	group := w.LogGroup
	if _, id, _ := strings.Cut(w.Service, ":service/"); w.Kind == ship.AppRunner {
		group = "/aws/apprunner/" + id + "/application"
	}
	if group == "" {
		return fmt.Errorf("no container of %s logs to CloudWatch itself. Its task definition's logConfiguration says where they log", name)
	}
	start, seen := since.UnixMilli(), map[string]int64{}
	for {
		input := &cloudwatchlogs.FilterLogEventsInput{LogGroupName: &group, StartTime: new(start), FilterPattern: &filter}
		err := r.eachEvent(ctx, input, func(e types.FilteredLogEvent) error {
			id, at := aws.ToString(e.EventId), aws.ToInt64(e.Timestamp)
			if _, printed := seen[id]; printed {
				return nil
			}
			if follow {
				seen[id], start = at, max(start, min(at, time.Now().UnixMilli())-lateBy.Milliseconds())
			}
			return r.result("%s %s %s", clock(new(time.UnixMilli(at))), aws.ToString(e.LogStreamName), messageOf(e))
		})
		if follow && ctx.Err() != nil {
			return nil
		}
		if err != nil || !follow {
			return err
		}
		maps.DeleteFunc(seen, func(_ string, at int64) bool { return at < start })
		_ = resume.Wait(ctx, longestPause/2) // The next round sees an interrupt.
	}
}

// printTaskLog prints what a task's main container logged.
func (w workload) printTaskLog(ctx context.Context, revision, taskID string) error {
	d, _, err := w.definition(ctx, revision)
	if err != nil {
		return err
	}
	for _, c := range d.ContainerDefinitions {
		if aws.ToString(c.Name) != w.Container || c.LogConfiguration == nil || c.LogConfiguration.LogDriver != "awslogs" {
			continue
		}
		options := c.LogConfiguration.Options
		return cloud.Unless(w.eachEvent(ctx, &cloudwatchlogs.FilterLogEventsInput{
			LogGroupName: new(options["awslogs-group"]), LogStreamNames: []string{options["awslogs-stream-prefix"] + "/" + w.Container + "/" + taskID},
		}, func(e types.FilteredLogEvent) error { return w.result("%s", messageOf(e)) }), "ResourceNotFoundException")
	}
	return errors.New("its container does not log to CloudWatch itself")
}

func (r *Root) eachEvent(ctx context.Context, input *cloudwatchlogs.FilterLogEventsInput, use func(types.FilteredLogEvent) error) error {
	for pages := cloudwatchlogs.NewFilterLogEventsPaginator(cloudwatchlogs.NewFromConfig(r.cfg), input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, event := range page.Events {
			if err := use(event); err != nil {
				return err
			}
		}
	}
	return nil
}

func messageOf(e types.FilteredLogEvent) string {
	return strings.TrimRight(aws.ToString(e.Message), "\r\n")
}
