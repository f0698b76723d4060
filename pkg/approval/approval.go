// Package approval keeps the requests that people are asked to decide, their links, and the decisions.
//
// An approval is a stored decision, bound to the digests of what was shown. The task token only wakes
// the run: execution history shows it, so it proves nothing. The package touches the artefact bucket,
// Step Functions, SES and SNS, never an app.
package approval

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/report/notice"
	"ecsodus/pkg/run"
	"ecsodus/pkg/store"
)

// Request is what an approval asks. It never changes once it is stored.
type Request struct {
	run.Format
	Run       string    `json:"run"`
	Gate      run.Gate  `json:"gate"`
	App       string    `json:"app"`
	Account   string    `json:"account"`
	AskedAt   time.Time `json:"askedAt"`
	ExpiresAt time.Time `json:"expiresAt"`
	// Approvers are the addresses that are asked, and Required is how many of them must approve.
	Approvers []string `json:"approvers"`
	Required  int      `json:"required"`
	// Unlinked says that it went to a topic, so that nobody was sent a link.
	Unlinked bool `json:"unlinked,omitempty"`
	// Digests pins the artefacts that the approval is about.
	Digests map[string]string `json:"digests"`
	// Terraform holds the digest of each root that the approver may read, by name.
	Terraform map[string]string `json:"terraform"`
	Notice    notice.Notice     `json:"notice"`
}

type token struct {
	run.Format
	Token string `json:"token"`
}

// Desk keeps the approvals of one workflow.
type Desk struct {
	bucket  *store.Bucket
	machine *sfn.Client
	now     func() time.Time
	// region is the workflow's, for the commands that people are given.
	region string
	// Tell mails the approvers and the operators. Only a desk that serves links or announces objections needs it.
	Tell func(context.Context, notice.Notice) error
}

// Open returns the desk whose approvals are in the artefact bucket.
func Open(cfg aws.Config, bucket *store.Bucket) *Desk {
	return &Desk{bucket: bucket, machine: sfn.NewFromConfig(cfg), now: time.Now, region: cfg.Region}
}

func tokenKey(runName string, gate run.Gate) string {
	return path.Join(run.TokensFolder, runName, string(gate)+".json")
}

// Post stores a request, and returns the one that stands: a step that is repeated keeps its first.
func (d *Desk) Post(ctx context.Context, request Request) (*Request, error) {
	request.Format = run.Current()
	return store.First(ctx, d.bucket, run.Key(request.Run, run.RequestFile(request.Gate)), request)
}

// Listen stores the token that wakes a request's run. It looks for a decision only afterwards, so one
// that is made meanwhile is delivered either here or by whoever made it.
func (d *Desk) Listen(ctx context.Context, request *Request, taskToken string) error {
	if err := d.bucket.Save(ctx, tokenKey(request.Run, request.Gate), token{run.Current(), taskToken}); err != nil {
		return err
	}
	decision, err := d.Decision(ctx, request.Run, request.Gate)
	if err != nil || decision == nil {
		return err
	}
	return d.wake(ctx, request)
}

// Request returns a run's request, or nil if it has not been made.
func (d *Desk) Request(ctx context.Context, runName string, gate run.Gate) (*Request, error) {
	return optional[Request](ctx, d.bucket, run.Key(runName, run.RequestFile(gate)))
}

// Pending returns the request that a run is waiting on, or nil.
func (d *Desk) Pending(ctx context.Context, runName string) (*Request, error) {
	request, err := d.Latest(ctx, runName)
	if err != nil || request == nil {
		return nil, err
	}
	decision, err := d.Decision(ctx, runName, request.Gate)
	if err != nil || decision != nil {
		return nil, err
	}
	return request, nil
}

// Latest returns the last request that a run made, or nil.
func (d *Desk) Latest(ctx context.Context, runName string) (*Request, error) {
	request, err := d.Request(ctx, runName, run.Teardown)
	if err != nil || request != nil {
		return request, err
	}
	return d.Request(ctx, runName, run.Adopt)
}

// wake tells the run to go and read the decision, whichever it is.
func (d *Desk) wake(ctx context.Context, request *Request) error {
	stored, err := optional[token](ctx, d.bucket, tokenKey(request.Run, request.Gate))
	if err != nil || stored == nil { // A run that is not listening yet will look for itself.
		return err
	}
	_, err = d.machine.SendTaskSuccess(ctx, &sfn.SendTaskSuccessInput{TaskToken: &stored.Token, Output: aws.String("{}")})
	// With any of these codes the run is past this task.
	if cloud.Unless(err, "TaskTimedOut", "TaskDoesNotExist", "InvalidToken") != nil {
		return fmt.Errorf("the decision is stored, and run %s will find it at its next look, but waking it now failed: %w", request.Run, err)
	}
	return nil
}

// optional returns the document at a key, or nil if there is none.
func optional[T any](ctx context.Context, bucket *store.Bucket, key string) (doc *T, err error) {
	if err := bucket.LoadIfThere(ctx, key, &doc); err != nil {
		return nil, err
	}
	return doc, nil
}

// inFolder returns the documents in a folder of a run's artefacts, in the order of their names.
func inFolder[T any](ctx context.Context, bucket *store.Bucket, runName, folder string) ([]T, error) {
	files, err := bucket.Folder(ctx, run.Key(runName, folder))
	if err != nil {
		return nil, err
	}
	docs := make([]T, len(files))
	for i, name := range slices.Sorted(maps.Keys(files)) {
		if err := store.Decode(files[name], &docs[i]); err != nil {
			return nil, fmt.Errorf("%s/%s: %w", folder, name, err)
		}
	}
	return docs, nil
}
