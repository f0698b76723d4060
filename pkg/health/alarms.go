package health

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"ecsodus/pkg/cloud"
)

var anyAlarm = []types.AlarmType{types.AlarmTypeMetricAlarm, types.AlarmTypeCompositeAlarm}

type alarm struct {
	name    string
	firing  bool
	updated time.Time
}

func (v *visit) alarmName(a alarm) string {
	return fmt.Sprintf("alarm %s (%s, %s)", a.name, v.Account, v.Region)
}

// alarms returns those in a state, or in any, that are the stacks' or that watch what they hold. It leaves out
// those that drive autoscaling, which fire in the normal course of things.
func (v *visit) alarms(ctx context.Context, state types.StateValue) ([]alarm, error) {
	watched := map[string]bool{}
	for _, w := range v.Services {
		watched[path.Base(w.ARN)+" "+w.Cluster] = true
		for _, group := range v.groups[w.Name] {
			watched[dimension(group)] = true
		}
	}
	for _, balancer := range v.Balancers {
		watched[dimension(balancer)] = true
	}
	concerns := func(dimensions []types.Dimension) bool {
		of := map[string]string{}
		for _, d := range dimensions {
			of[aws.ToString(d.Name)] = aws.ToString(d.Value)
		}
		return watched[of["ServiceName"]+" "+of["ClusterName"]] || watched[of["ServiceID"]+" "] || watched[of["TargetGroup"]] || of["TargetGroup"] == "" && watched[of["LoadBalancer"]]
	}
	scales := func(action string) bool { return strings.Contains(action, ":scalingPolicy:") }
	in := &cloudwatch.DescribeAlarmsInput{AlarmTypes: anyAlarm, StateValue: state, MaxRecords: new(int32(100))}
	return cloud.All(ctx, cloudwatch.NewDescribeAlarmsPaginator(cloudwatch.NewFromConfig(v.cfg), in), func(page *cloudwatch.DescribeAlarmsOutput) (found []alarm) {
		for _, a := range page.MetricAlarms {
			name := aws.ToString(a.AlarmName)
			ours := slices.Contains(v.Alarms, name) || concerns(a.Dimensions) || slices.ContainsFunc(a.Metrics, func(m types.MetricDataQuery) bool {
				return m.MetricStat != nil && m.MetricStat.Metric != nil && concerns(m.MetricStat.Metric.Dimensions)
			})
			if ours && !strings.HasPrefix(name, "TargetTracking-") && !slices.ContainsFunc(slices.Concat(a.AlarmActions, a.OKActions), scales) {
				found = append(found, alarm{name, a.StateValue == types.StateValueAlarm, aws.ToTime(a.StateUpdatedTimestamp)})
			}
		}
		for _, a := range page.CompositeAlarms {
			if name := aws.ToString(a.AlarmName); slices.Contains(v.Alarms, name) {
				found = append(found, alarm{name, a.StateValue == types.StateValueAlarm, aws.ToTime(a.StateUpdatedTimestamp)})
			}
		}
		return found
	})
}

func (v *visit) readAlarms(ctx context.Context) {
	firing, err := v.alarms(ctx, types.StateValueAlarm)
	v.failed("the alarms", err)
	for _, a := range firing {
		v.note(func() { v.Checks = append(v.Checks, Check{Kind: Alarm, Name: v.alarmName(a), Want: 1, Says: "fires"}) })
	}
}
