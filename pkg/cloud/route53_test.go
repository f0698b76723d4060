package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	smithyhttp "github.com/aws/smithy-go/transport/http"
)

func TestZonesAreReadWholeAtOneSharedRate(t *testing.T) {
	const zones, pages = 2, 3
	cfg := serve(t, func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("identifier"))
		_, _ = fmt.Fprintf(w, `<R><ResourceRecordSets><ResourceRecordSet><Name>a.</Name></ResourceRecordSet></ResourceRecordSets>
			<IsTruncated>%t</IsTruncated><NextRecordName>a.</NextRecordName><NextRecordType>A</NextRecordType>
			<NextRecordIdentifier>%d</NextRecordIdentifier></R>`, page+1 < pages, page+1)
	})
	began := time.Now()
	var readers sync.WaitGroup
	for range zones {
		readers.Go(func() {
			if records, err := ZoneRecords(t.Context(), cfg, "Z1"); err != nil || len(records) != pages {
				t.Errorf("got %d records, and error %v", len(records), err)
			}
		})
	}
	readers.Wait()
	if took := time.Since(began); took < time.Second {
		t.Errorf("%d requests took %v", zones*pages, took)
	}
}

func TestFiveRequestsGoAtOnceAndNoSecondHasMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, began := OwnRoute53Rate()(t.Context()), time.Now()
		var sent []time.Duration
		client := paced(smithyhttp.ClientDoFunc(func(*http.Request) (*http.Response, error) {
			sent = append(sent, time.Since(began))
			return nil, errors.ErrUnsupported
		}))
		send := func(ctx context.Context) error {
			_, err := client.Do(httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
			return err
		}
		for range 10 {
			_ = send(ctx)
		}
		hurried, cancel := context.WithTimeout(ctx, time.Second/2)
		defer cancel()
		if err := send(hurried); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a request with no time to wait gave %v", err)
		}
		if want := append(make([]time.Duration, 5), slices.Repeat([]time.Duration{time.Second}, 5)...); !slices.Equal(sent, want) {
			t.Errorf("requests were sent at %v", sent)
		}
	})
}

func TestADeniedZoneIsNotAnEmptyOne(t *testing.T) {
	for code, fails := range map[string]bool{"NoSuchHostedZone": false, "AccessDenied": true} {
		cfg := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code></Error></ErrorResponse>", code)
		})
		if _, err := ZoneRecords(t.Context(), cfg, "Z1"); (err != nil) != fails {
			t.Errorf("%s gave error %v", code, err)
		}
	}
}

func TestAnAccountsOwnRateLeavesTheSharedOneAlone(t *testing.T) {
	cfg := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<R></R>") })
	began := time.Now()
	for range 20 {
		if _, err := ZoneRecords(OwnRoute53Rate()(t.Context()), cfg, "Z1"); err != nil {
			t.Fatal(err)
		}
	}
	if took := time.Since(began); took > 3*time.Second {
		t.Errorf("a request to each of 20 accounts took %v", took)
	}
}
