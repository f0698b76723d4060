// Package store keeps ecsodus's own data, in S3 or in a folder: each run's artefacts, each app's lock and
// record, and the locks of Terraform's states. It never touches an app's resources.
package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"ecsodus/pkg/run"
)

var (
	// ErrMissing means that S3 said that the object is not there. Denied and throttled are other errors.
	ErrMissing = errors.New("no such object")
	// ErrConflict means that a conditional write lost to another writer.
	ErrConflict = errors.New("another writer came first")
)

const transfers = 8

// objects is where a Bucket keeps its bytes.
type objects interface {
	get(ctx context.Context, key string) (data []byte, etag string, err error)
	// put writes only over the version whose ETag is over, if that is given. An empty one stands for no object.
	put(ctx context.Context, key string, data []byte, over *string) error
	list(ctx context.Context, prefix string) (keys []string, err error)
	// where names an object for people.
	where(key string) string
}

// Bucket reads and writes documents and folders.
type Bucket struct{ objects }

// Get returns an object's bytes.
func (b *Bucket) Get(ctx context.Context, key string) ([]byte, error) {
	data, _, err := b.get(ctx, key)
	return data, err
}

// Put writes an object.
func (b *Bucket) Put(ctx context.Context, key string, data []byte) error {
	return b.put(ctx, key, data, nil)
}

// Load reads a JSON document into doc.
func (b *Bucket) Load(ctx context.Context, key string, doc any) error {
	_, err := b.load(ctx, key, doc)
	return err
}

// LoadIfThere is Load for a document that need not exist. Without one it leaves doc as it is.
func (b *Bucket) LoadIfThere(ctx context.Context, key string, doc any) error {
	return unlessMissing(b.Load(ctx, key, doc))
}

func unlessMissing(err error) error {
	if errors.Is(err, ErrMissing) {
		return nil
	}
	return err
}

func (b *Bucket) load(ctx context.Context, key string, doc any) (etag string, err error) {
	data, etag, err := b.get(ctx, key)
	if err != nil {
		return "", err
	}
	if err := Decode(data, doc); err != nil {
		return "", fmt.Errorf("%s: %w", b.where(key), err)
	}
	return etag, nil
}

// Save writes a JSON document.
func (b *Bucket) Save(ctx context.Context, key string, doc any) error {
	return b.save(ctx, key, doc, nil)
}

// First stores a document unless its key is taken, and returns the one that is there.
func First[T any](ctx context.Context, b *Bucket, key string, doc T) (*T, error) {
	err := b.replace(ctx, key, "", doc)
	if errors.Is(err, ErrConflict) {
		doc = *new(T)
		err = b.Load(ctx, key, &doc)
	}
	if err != nil {
		return nil, err
	}
	return &doc, nil
}

// replace writes a document only over the version with this ETag, or with none only where there is nothing.
func (b *Bucket) replace(ctx context.Context, key, etag string, doc any) error {
	return b.save(ctx, key, doc, &etag)
}

func (b *Bucket) save(ctx context.Context, key string, doc any, over *string) error {
	data, err := Encode(doc)
	if err != nil {
		return err
	}
	return b.put(ctx, key, data, over)
}

// Folder returns every object under a folder, by its path there.
func (b *Bucket) Folder(ctx context.Context, folder string) (map[string][]byte, error) {
	prefix := folder + "/"
	keys, err := b.list(ctx, prefix)
	if err != nil {
		return nil, err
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
