// Package store keeps the workflow's own data in S3: each run's artefacts, each app's lock and record,
// and the locks of Terraform's states. It never touches an app's resources.
package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
)

var (
	// ErrMissing means that S3 said that the object is not there. Denied and throttled are other errors.
	ErrMissing = errors.New("no such object")
	// ErrConflict means that a conditional write lost to another writer.
	ErrConflict = errors.New("another writer came first")
)

const transfers = 8

// Bucket reads and writes one bucket.
type Bucket struct {
	client *s3.Client
	name   string
}

// Open returns the named bucket.
func Open(cfg aws.Config, name string) *Bucket { return &Bucket{cloud.S3(cfg), name} }

// At returns the bucket that holds a Terraform state, which may be in another region.
func At(cfg aws.Config, state run.Location) *Bucket {
	cfg.Region = state.Region
	return Open(cfg, state.Bucket)
}

// Get returns an object's bytes.
func (b *Bucket) Get(ctx context.Context, key string) ([]byte, error) {
	data, _, err := b.get(ctx, key)
	return data, err
}

func (b *Bucket) get(ctx context.Context, key string) (data []byte, etag string, err error) {
	return b.getAs(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key})
}

func (b *Bucket) getAs(ctx context.Context, in *s3.GetObjectInput) (data []byte, etag string, err error) {
	out, err := b.client.GetObject(ctx, in)
	if cloud.ErrorCode(err) == "NoSuchKey" {
		err = ErrMissing
	}
	if err == nil {
		defer out.Body.Close()
		data, err = io.ReadAll(out.Body)
	}
	if err != nil {
		return nil, "", fmt.Errorf("reading s3://%s/%s: %w", b.name, *in.Key, err)
	}
	return data, aws.ToString(out.ETag), nil
}

// Put writes an object.
func (b *Bucket) Put(ctx context.Context, key string, data []byte) error {
	return b.put(ctx, &s3.PutObjectInput{Key: &key}, data)
}

func (b *Bucket) put(ctx context.Context, in *s3.PutObjectInput, data []byte) error {
	in.Bucket, in.Body = &b.name, bytes.NewReader(data)
	_, err := b.client.PutObject(ctx, in, retryingConflicts)
	// The object to be replaced may also have been deleted.
	if code := cloud.ErrorCode(err); code == "PreconditionFailed" || code == "NoSuchKey" && in.IfMatch != nil {
		err = ErrConflict
	}
	if err != nil {
		return fmt.Errorf("writing s3://%s/%s: %w", b.name, *in.Key, err)
	}
	return nil
}

// retryingConflicts repeats a conditional request that met another in flight, as S3 asks. That 409 is
// not ErrConflict: the other write may not land.
func retryingConflicts(o *s3.Options) {
	o.Retryer = retry.AddWithErrorCodes(o.Retryer, "ConditionalRequestConflict")
}

// Load reads a JSON document into doc.
func (b *Bucket) Load(ctx context.Context, key string, doc any) error {
	_, err := b.load(ctx, key, doc)
	return err
}

func (b *Bucket) load(ctx context.Context, key string, doc any) (etag string, err error) {
	data, etag, err := b.get(ctx, key)
	if err != nil {
		return "", err
	}
	if err := Decode(data, doc); err != nil {
		return "", fmt.Errorf("s3://%s/%s: %w", b.name, key, err)
	}
	return etag, nil
}

// Save writes a JSON document.
func (b *Bucket) Save(ctx context.Context, key string, doc any) error {
	return b.save(ctx, &s3.PutObjectInput{Key: &key}, doc)
}

// Create writes a JSON document unless the key is taken, which gives ErrConflict.
func (b *Bucket) Create(ctx context.Context, key string, doc any) error {
	return b.replace(ctx, key, "", doc)
}

// replace writes a document only over the version with this ETag, or with none only where there is nothing.
func (b *Bucket) replace(ctx context.Context, key, etag string, doc any) error {
	if etag == "" {
		return b.save(ctx, &s3.PutObjectInput{Key: &key, IfNoneMatch: aws.String("*")}, doc)
	}
	return b.save(ctx, &s3.PutObjectInput{Key: &key, IfMatch: &etag}, doc)
}

func (b *Bucket) save(ctx context.Context, in *s3.PutObjectInput, doc any) error {
	data, err := Encode(doc)
	if err != nil {
		return err
	}
	return b.put(ctx, in, data)
}

// Folder returns every object under a folder, by its path there.
func (b *Bucket) Folder(ctx context.Context, folder string) (map[string][]byte, error) {
	prefix := folder + "/"
	var keys []string
	for pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("listing s3://%s/%s: %w", b.name, prefix, err)
		}
		for _, object := range page.Contents {
			keys = append(keys, *object.Key)
		}
	}

	var mu sync.Mutex
	files := map[string][]byte{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
	for _, key := range keys {
		group.Go(func() error {
			data, err := b.Get(ctx, key)
			mu.Lock()
			defer mu.Unlock()
			files[strings.TrimPrefix(key, prefix)] = data
			return err
		})
	}
	return files, group.Wait()
}

// PutFolder writes files under a folder.
func (b *Bucket) PutFolder(ctx context.Context, folder string, files map[string][]byte) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
	for name, data := range files {
		group.Go(func() error { return b.Put(ctx, folder+"/"+name, data) })
	}
	return group.Wait()
}

// Encode returns a document as it is stored.
func Encode(doc any) ([]byte, error) {
	data, err := json.MarshalIndent(doc, "", "  ")
	return append(data, '\n'), err
}

// Decode reads a stored document, refusing one from a later release, which it could only half understand.
func Decode(data []byte, doc any) error {
	var format run.Format
	if err := json.Unmarshal(data, &format); err != nil {
		return fmt.Errorf("the document is damaged (%w). Restore its previous version from the bucket", err)
	}
	if format.FormatVersion < 1 || format.FormatVersion > run.FormatVersion {
		return fmt.Errorf("the document has format version %d, and this release reads up to %d. Use the release that wrote it, or a later one",
			format.FormatVersion, run.FormatVersion)
	}
	return json.Unmarshal(data, doc)
}
