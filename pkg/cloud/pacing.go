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
)

// pacedAttempts is how often a throttled call waits for its turn alone. After that it backs off too.
const pacedAttempts = 2

// shared gives all clients of a configuration one pool of connections, and one pace for each service and region.
func shared(cfg aws.Config) aws.Config {
	client, _ := cfg.HTTPClient.(*awshttp.BuildableClient)
	if client == nil {
		client = awshttp.NewBuildableClient()
	}
	cfg.HTTPClient = client.WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = 32 }).Freeze()
	pace := middleware.FinalizeMiddlewareFunc("ecsodus.Pace", new(paces).keep)
	cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error {
		// After the retries, so that each attempt waits; before signing, so that no signature ages meanwhile.
		if _, retries := stack.Finalize.Get("Retry"); !retries {
			return nil
		}
		return stack.Finalize.Insert(pace, "Retry", middleware.After)
	})
	return cfg
}

// paces holds the SDK's adaptive rate limiters. As a retryer each would serve one client, and most clients here make one call.
type paces struct{ byService sync.Map }

func (p *paces) keep(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	pace, _ := p.byService.LoadOrStore(awsmiddleware.GetServiceID(ctx)+" "+awsmiddleware.GetRegion(ctx), retry.NewAdaptiveMode())
	answered, err := pace.(*retry.AdaptiveMode).GetAttemptToken(ctx)
	if err != nil {
		return middleware.FinalizeOutput{}, middleware.Metadata{}, err
	}
	out, metadata, err := next.HandleFinalize(ctx, in)
	_ = answered(err) // It only notes whether the call was throttled.
	return out, metadata, err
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
