package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	logtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	ecstypes "github.com/aws/aws-sdk-go-v2/service/ecs/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

// The service has one name for itself, its task definition, its target group and its alarm.
func (r *rehearsal) serviceName() string { return r.app + workloadStack }

// describeService gives errGone once the service is inactive.
func (r *rehearsal) describeService(ctx context.Context) (ecstypes.Service, error) {
	out, err := ecs.NewFromConfig(r.cfg).DescribeServices(ctx, &ecs.DescribeServicesInput{Cluster: &r.app, Services: []string{r.serviceName()}})
	if err != nil {
		return ecstypes.Service{}, err
	}
	if len(out.Services) == 0 || aws.ToString(out.Services[0].Status) == "INACTIVE" {
		return ecstypes.Service{}, errGone
	}
	return out.Services[0], nil
}

// deployments describes what the service runs. It changes if anything replaces or stops the tasks.
func (r *rehearsal) deployments(ctx context.Context) (string, error) {
	service, err := r.describeService(ctx)
	if r.service().isMissing(err) {
		return "no service", nil
	}
	described := fmt.Sprintf("%d running", service.RunningCount)
	for _, deployment := range service.Deployments {
		described += ", deployed at " + aws.ToTime(deployment.CreatedAt).UTC().String()
	}
	return described, err
}

func (r *rehearsal) service() object {
	return object{
		name: "service " + r.serviceName(), missing: []string{"ClusterNotFoundException", "ServiceNotFoundException"},
		read: func(ctx context.Context) error { return failure(r.describeService(ctx)) },
		delete: func(ctx context.Context) error {
			// It drains before it is gone, and its task holds on to the network until then.
			return poll(ctx, func() (bool, error) {
				service, err := r.describeService(ctx)
				if err == nil && aws.ToString(service.Status) == "ACTIVE" {
					_, err = ecs.NewFromConfig(r.cfg).DeleteService(ctx, &ecs.DeleteServiceInput{Cluster: &r.app, Service: service.ServiceName, Force: aws.Bool(true)})
				}
				return false, err
			})
		},
	}
}

func (r *rehearsal) taskDefinition() object {
	revisions := func(ctx context.Context, status ecstypes.TaskDefinitionStatus) ([]string, error) {
		out, err := ecs.NewFromConfig(r.cfg).ListTaskDefinitions(ctx, &ecs.ListTaskDefinitionsInput{FamilyPrefix: aws.String(r.serviceName()), Status: status})
		if err != nil {
			return nil, err
		}
		return out.TaskDefinitionArns, nil
	}
	return object{
		name: "task definition " + r.serviceName(),
		read: func(ctx context.Context) error {
			active, err := revisions(ctx, ecstypes.TaskDefinitionStatusActive)
			return goneIf(len(active) == 0, err)
		},
		// CloudFormation only deregisters one, which leaves it listed.
		delete: func(ctx context.Context) error {
			active, err := revisions(ctx, ecstypes.TaskDefinitionStatusActive)
			if err != nil {
				return err
			}
			inactive, err := revisions(ctx, ecstypes.TaskDefinitionStatusInactive)
			if err != nil || len(active)+len(inactive) == 0 {
				return err
			}
			for _, arn := range active {
				if _, err := ecs.NewFromConfig(r.cfg).DeregisterTaskDefinition(ctx, &ecs.DeregisterTaskDefinitionInput{TaskDefinition: &arn}); err != nil {
					return err
				}
			}
			return failure(ecs.NewFromConfig(r.cfg).DeleteTaskDefinitions(ctx, &ecs.DeleteTaskDefinitionsInput{TaskDefinitions: slices.Concat(active, inactive)}))
		},
	}
}

func (r *rehearsal) cluster() object {
	client, o := ecs.NewFromConfig(r.cfg), object{name: "cluster " + r.app, missing: []string{"ClusterNotFoundException"}}
	o.busy = []string{"ClusterContainsServicesException", "ClusterContainsTasksException", "UpdateInProgressException"}
	return listed(o, 1,
		listing(client.DescribeClusters, &ecs.DescribeClustersInput{Clusters: []string{r.app}}, func(out *ecs.DescribeClustersOutput) []ecstypes.Cluster {
			return slices.DeleteFunc(out.Clusters, func(c ecstypes.Cluster) bool { return aws.ToString(c.Status) == "INACTIVE" })
		}),
		func(ctx context.Context, _ ecstypes.Cluster) error {
			return failure(client.DeleteCluster(ctx, &ecs.DeleteClusterInput{Cluster: &r.app}))
		})
}

// loadBalancer takes its listener and rule with it.
func (r *rehearsal) loadBalancer() object {
	client := elb.NewFromConfig(r.cfg)
	return listed(object{name: "load balancer " + r.app, missing: []string{"LoadBalancerNotFound"}, busy: []string{"ResourceInUse"}}, 1,
		listing(client.DescribeLoadBalancers, &elb.DescribeLoadBalancersInput{Names: []string{r.app}},
			func(out *elb.DescribeLoadBalancersOutput) []elbtypes.LoadBalancer { return out.LoadBalancers }),
		func(ctx context.Context, balancer elbtypes.LoadBalancer) error {
			return failure(client.DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{LoadBalancerArn: balancer.LoadBalancerArn}))
		})
}

func (r *rehearsal) targetGroup() object {
	client := elb.NewFromConfig(r.cfg)
	return listed(object{name: "target group " + r.serviceName(), missing: []string{"TargetGroupNotFound"}, busy: []string{"ResourceInUse"}}, 1,
		listing(client.DescribeTargetGroups, &elb.DescribeTargetGroupsInput{Names: []string{r.serviceName()}},
			func(out *elb.DescribeTargetGroupsOutput) []elbtypes.TargetGroup { return out.TargetGroups }),
		func(ctx context.Context, group elbtypes.TargetGroup) error {
			return failure(client.DeleteTargetGroup(ctx, &elb.DeleteTargetGroupInput{TargetGroupArn: group.TargetGroupArn}))
		})
}

// alarmSettings describes the part of the addon's alarm that comes from its parent, and when it was last configured.
func (r *rehearsal) alarmSettings(ctx context.Context) (string, error) {
	out, err := cloudwatch.NewFromConfig(r.cfg).DescribeAlarms(ctx, &cloudwatch.DescribeAlarmsInput{AlarmNames: []string{r.serviceName()}})
	if err != nil || len(out.MetricAlarms) == 0 {
		return "", err
	}
	described := "configured at " + aws.ToTime(out.MetricAlarms[0].AlarmConfigurationUpdatedTimestamp).UTC().String()
	for _, dimension := range out.MetricAlarms[0].Dimensions {
		described += ", on " + aws.ToString(dimension.Value)
	}
	return described, nil
}

func (r *rehearsal) alarm() object {
	return object{
		name: "alarm " + r.serviceName(), missing: []string{"ResourceNotFound"},
		read: func(ctx context.Context) error {
			settings, err := r.alarmSettings(ctx)
			return goneIf(settings == "", err)
		},
		delete: call(cloudwatch.NewFromConfig(r.cfg).DeleteAlarms, &cloudwatch.DeleteAlarmsInput{AlarmNames: []string{r.serviceName()}}),
	}
}

func (r *rehearsal) logGroup() object {
	name := "/copilot/" + r.serviceName()
	return object{
		name: "log group " + name, missing: []string{"ResourceNotFoundException"},
		read: func(ctx context.Context) error {
			out, err := cloudwatchlogs.NewFromConfig(r.cfg).DescribeLogGroups(ctx, &cloudwatchlogs.DescribeLogGroupsInput{LogGroupNamePrefix: &name})
			named := func(group logtypes.LogGroup) bool { return aws.ToString(group.LogGroupName) == name }
			return goneIf(err == nil && !slices.ContainsFunc(out.LogGroups, named), err)
		},
		delete: call(cloudwatchlogs.NewFromConfig(r.cfg).DeleteLogGroup, &cloudwatchlogs.DeleteLogGroupInput{LogGroupName: &name}),
	}
}
