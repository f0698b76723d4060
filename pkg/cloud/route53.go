package cloud

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// route53Rate holds the requests of the last second. Every client shares it, since Route 53 allows five to a whole
// account, and the app's own deploys and controllers draw on the same allowance.
// A token bucket would either space the five out, or let ten into one second.
var route53Rate = make(chan struct{}, 5)

type rateKey struct{}

// OwnRoute53Rate is for a caller that works in many accounts at once. The contexts that its result returns share an allowance of their own.
func OwnRoute53Rate() func(context.Context) context.Context {
	own := make(chan struct{}, cap(route53Rate))
	return func(ctx context.Context) context.Context { return context.WithValue(ctx, rateKey{}, own) }
}

// Route53 returns a client whose requests, retries included, keep to Route 53's rate.
func Route53(cfg aws.Config) *route53.Client {
	return route53.NewFromConfig(cfg, func(o *route53.Options) { o.HTTPClient = paced(o.HTTPClient) })
}

func paced(client aws.HTTPClient) smithyhttp.ClientDoFunc {
	return func(request *http.Request) (*http.Response, error) {
		own, _ := request.Context().Value(rateKey{}).(chan struct{})
		recent := cmp.Or(own, route53Rate)
		select {
		case recent <- struct{}{}:
			time.AfterFunc(time.Second, func() { <-recent })
			return client.Do(request)
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
}

type zonesKey struct{}

// ReadingZonesOnce returns a context in which ZoneRecords asks for each zone once, since Route 53 is slow to ask.
func ReadingZonesOnce(ctx context.Context) context.Context {
	return context.WithValue(ctx, zonesKey{}, &sync.Map{})
}

// ZoneRecords returns every record of a hosted zone, and none if there is no such zone: one that exists
// always has its NS and SOA records.
func ZoneRecords(ctx context.Context, cfg aws.Config, zoneID string) ([]types.ResourceRecordSet, error) {
	zones, once := ctx.Value(zonesKey{}).(*sync.Map)
	if !once {
		return listRecords(ctx, cfg, zoneID)
	}
	if known, ok := zones.Load(zoneID); ok {
		return slices.Clone(known.([]types.ResourceRecordSet)), nil
	}
	records, err := listRecords(ctx, cfg, zoneID)
	// A zone that one account cannot find may be another's.
	if len(records) > 0 {
		zones.Store(zoneID, slices.Clone(records))
	}
	return records, err
}

func listRecords(ctx context.Context, cfg aws.Config, zoneID string) ([]types.ResourceRecordSet, error) {
	pages := route53.NewListResourceRecordSetsPaginator(Route53(cfg), &route53.ListResourceRecordSetsInput{HostedZoneId: &zoneID})
	records, err := All(ctx, pages, func(page *route53.ListResourceRecordSetsOutput) []types.ResourceRecordSet {
		return page.ResourceRecordSets
	})
	return records, Unless(err, "NoSuchHostedZone")
}
