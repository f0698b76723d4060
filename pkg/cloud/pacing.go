package cloud

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/time/rate"
)

// Most services publish no rate, so calls go unpaced until one is throttled. Rates are in calls a second.
const (
	firstRate   = 10
	lowestRate  = 1
	unpacedFrom = 100
	// slowDown multiplies the rate at a throttled call, and speedUp is added at any other.
	slowDown = 0.7
	speedUp  = 0.05
	// burst is how many calls may go at once after a lull, in which the service's own allowance has grown too.
	burst = 10
	// pacedAttempts is how often a throttled call waits for its turn alone. After that it backs off too.
	pacedAttempts = 2
)

// shared gives all clients of a configuration one pool of connections, and one pace for each service and region.
func shared(cfg aws.Config) aws.Config {
	client, _ := cfg.HTTPClient.(*awshttp.BuildableClient)
	if client == nil {
		client = awshttp.NewBuildableClient()
	}
	cfg.HTTPClient = client.WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = 32 }).Freeze()
	p := &paces{}
	cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error {
		// After the retries, so that each attempt waits; before signing, so that no signature ages meanwhile.
		if _, retries := stack.Finalize.Get("Retry"); !retries {
			return nil
		}
		return stack.Finalize.Insert(p, "Retry", middleware.After)
	})
	return cfg
}

type paces struct{ byService sync.Map }

func (*paces) ID() string { return "ecsodus.Pace" }

func (p *paces) HandleFinalize(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	known, _ := p.byService.LoadOrStore(awsmiddleware.GetServiceID(ctx)+" "+awsmiddleware.GetRegion(ctx), newPace())
	service := known.(*pace)
	if err := service.limiter.Wait(ctx); err != nil {
		return middleware.FinalizeOutput{}, middleware.Metadata{}, err
	}
	out, metadata, err := next.HandleFinalize(ctx, in)
	service.adjust(isThrottle(err), time.Now())
	return out, metadata, err
}

// pace follows the rate that a service allows.
type pace struct {
	limiter *rate.Limiter

	mu     sync.Mutex
	slowed time.Time
}

func newPace() *pace { return &pace{limiter: rate.NewLimiter(rate.Inf, burst)} }

func (p *pace) adjust(throttled bool, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch limit := p.limiter.Limit(); {
	// Calls that were in flight together are throttled together, and count once.
	case throttled && now.Sub(p.slowed) < time.Second:
	case throttled && limit == rate.Inf:
		p.slowTo(firstRate, now)
	case throttled:
		p.slowTo(max(limit*slowDown, lowestRate), now)
	case limit < unpacedFrom:
		p.limiter.SetLimit(limit + speedUp)
	case limit != rate.Inf:
		p.limiter.SetLimit(rate.Inf)
	}
}

// slowTo also spends what was saved up, since the service has just shown that it has nothing left.
func (p *pace) slowTo(limit rate.Limit, now time.Time) {
	p.slowed = now
	p.limiter.SetLimit(limit)
	p.limiter.ReserveN(time.Now(), max(0, int(p.limiter.Tokens())))
}

func isThrottle(err error) bool {
	return err != nil && retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}

// patient tries a throttled call more often than one that fails.
type patient struct{ aws.RetryerV2 }

func (patient) MaxAttempts() int { return maxThrottledAttempts }

func (p patient) RetryDelay(attempt int, err error) (time.Duration, error) {
	if attempt >= maxAttempts && !isThrottle(err) {
		return 0, &retry.MaxAttemptsError{Attempt: attempt, Err: err}
	}
	if attempt <= pacedAttempts && isThrottle(err) {
		return 0, nil
	}
	return p.RetryerV2.RetryDelay(attempt, err)
}
