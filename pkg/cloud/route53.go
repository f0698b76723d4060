package cloud

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/time/rate"
)

// route53Rate is shared by every client, since Route 53 allows five requests a second to a whole
// account, and the app's own deploys and controllers draw on the same allowance.
var route53Rate = rate.NewLimiter(5, 1)

type rateKey struct{}

// OwnRoute53Rate is for a caller that works in many accounts at once. The contexts that its result returns share an allowance of their own.
func OwnRoute53Rate() func(context.Context) context.Context {
	own := rate.NewLimiter(route53Rate.Limit(), route53Rate.Burst())
	return func(ctx context.Context) context.Context { return context.WithValue(ctx, rateKey{}, own) }
}

// Route53 returns a client whose requests, retries included, keep to Route 53's rate.
func Route53(cfg aws.Config) *route53.Client {
	return route53.NewFromConfig(cfg, func(o *route53.Options) { o.HTTPClient = paced(o.HTTPClient) })
}

func paced(client aws.HTTPClient) smithyhttp.ClientDoFunc {
	return func(request *http.Request) (*http.Response, error) {
		own, _ := request.Context().Value(rateKey{}).(*rate.Limiter)
		if err := cmp.Or(own, route53Rate).Wait(request.Context()); err != nil {
			return nil, err
		}
		return client.Do(request)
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
