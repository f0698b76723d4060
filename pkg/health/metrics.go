package health

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"ecsodus/pkg/cloud"
)

func init() { cloud.DeclareReads("CloudWatch", "GetMetricData") }

// Series holds a value for each period that has one, by the Unix time of its start.
type Series map[int64]float64

func (s Series) add(other Series) {
	for at, value := range other {
		s[at] += value
	}
}

func (s Series) sum() (total float64) {
	for _, value := range s {
		total += value
	}
	return total
}

// query asks for one statistic of one metric, which is added to each of into.
type query struct {
	namespace, metric, statistic string
	// dimensions holds names and values in turn.
	dimensions []string
	into       []Series
}

func (v *visit) fetch(ctx context.Context, queries []query, from, to time.Time, period time.Duration) error {
	for batch := range slices.Chunk(queries, 500) {
		in := &cloudwatch.GetMetricDataInput{StartTime: &from, EndTime: &to}
		asked := map[string]query{}
		for i, q := range batch {
			metric, id := &types.Metric{Namespace: &q.namespace, MetricName: &q.metric}, "m"+strconv.Itoa(i)
			for pair := range slices.Chunk(q.dimensions, 2) {
				metric.Dimensions = append(metric.Dimensions, types.Dimension{Name: &pair[0], Value: &pair[1]})
			}
			asked[id] = q
			in.MetricDataQueries = append(in.MetricDataQueries, types.MetricDataQuery{
				Id: &id, MetricStat: &types.MetricStat{Metric: metric, Stat: &q.statistic, Period: new(int32(period / time.Second))},
			})
		}
		pages := cloudwatch.NewGetMetricDataPaginator(cloudwatch.NewFromConfig(v.cfg), in)
		results, err := cloud.All(ctx, pages, func(page *cloudwatch.GetMetricDataOutput) []types.MetricDataResult { return page.MetricDataResults })
		if err != nil {
			return err
		}
		for _, result := range results {
			q := asked[aws.ToString(result.Id)]
			if result.StatusCode != types.StatusCodeComplete && result.StatusCode != types.StatusCodePartialData || len(result.Values) != len(result.Timestamps) {
				return fmt.Errorf("CloudWatch answered %q for %s", result.StatusCode, q.metric)
			}
			for _, series := range q.into {
				for i, at := range result.Timestamps {
					series[at.Unix()] += result.Values[i]
				}
			}
		}
	}
	return nil
}

// dimension returns the part of a balancer's or a target group's ARN by which CloudWatch knows it.
func dimension(arn string) string {
	return strings.TrimPrefix(arn[strings.LastIndex(arn, ":")+1:], "loadbalancer/")
}

func namespace(balancer string) string {
	if strings.HasPrefix(dimension(balancer), "net/") {
		return "AWS/NetworkELB"
	}
	return "AWS/ApplicationELB"
}

// traffic is a balancer's requests, or connections, and how many of them failed.
type traffic struct {
	name             string
	requests, errors Series
}

func (v *visit) traffic() (all []traffic, queries []query) {
	for _, balancer := range v.Balancers {
		t := traffic{"load balancer " + dimension(balancer), Series{}, Series{}}
		ask := func(metric string, into ...Series) {
			queries = append(queries, query{namespace(balancer), metric, "Sum", []string{"LoadBalancer", dimension(balancer)}, into})
		}
		if all = append(all, t); namespace(balancer) == "AWS/NetworkELB" {
			// Resets are left out, since every idle connection ends in one.
			ask("NewFlowCount", t.requests)
			ask("UnhealthyRoutingFlowCount", t.errors)
			ask("PortAllocationErrorCount", t.errors, t.requests)
		} else {
			// The balancer's own 503s are left out: Copilot's default target group is empty, so every scanner gets one.
			// A service that has no target shows in its own check.
			ask("RequestCount", t.requests)
			for _, code := range []string{"ELB_500", "ELB_502", "ELB_504", "Target_5XX"} {
				ask("HTTPCode_"+code+"_Count", t.errors)
			}
		}
	}
	// App Runner balances the load itself, and calls a service RUNNING whatever it answers.
	for _, w := range v.Services {
		if w.Cluster == "" {
			t, of := traffic{"App Runner for " + w.Name, Series{}, Series{}}, []string{"ServiceName", path.Base(path.Dir(w.ARN)), "ServiceID", path.Base(w.ARN)}
			all, queries = append(all, t), append(queries,
				query{"AWS/AppRunner", "Requests", "Sum", of, []Series{t.requests}}, query{"AWS/AppRunner", "5xxStatusResponses", "Sum", of, []Series{t.errors}})
		}
	}
	return all, queries
}

func (v *visit) readErrors(ctx context.Context) {
	all, queries := v.traffic()
	now := time.Now().Truncate(time.Minute)
	if v.failed("the load balancers' errors", v.fetch(ctx, queries, now.Add(-4*time.Minute), now.Add(time.Minute), time.Minute)) {
		return
	}
	for _, t := range all {
		errors, requests := int(t.errors.sum()), int(max(t.requests.sum(), t.errors.sum()))
		c := Check{Kind: Balancer, Name: t.name, Have: requests - errors, Want: requests, Says: fmt.Sprintf("failed %d of %d requests in five minutes", errors, requests)}
		v.note(func() { v.Checks = append(v.Checks, c) })
	}
}
