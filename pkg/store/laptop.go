package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"ecsodus/pkg/run"
)

// Laptop returns the store of one run on the user's machine, which only one process may use at a time.
//
// The run's own data is in dir. The app's record and other runs' artefacts are in shared, which is nil in an
// account that has no bucket yet. Unless writes is set, nothing is written there, and the app's lock is only a
// file in dir. If it is, the run's artefacts go to both, so that a run elsewhere can go on from them.
func Laptop(dir, runName string, shared *Bucket, writes bool) *Bucket {
	return &Bucket{laptop{onDisk(dir), shared, run.Key(runName, "") + "/", writes}}
}

// Folder returns a store that is a folder.
func Folder(dir string) *Bucket { return &Bucket{onDisk(dir)} }

type laptop struct {
	disk   onDisk
	shared *Bucket
	// own starts the key of each of the run's artefacts.
	own    string
	writes bool
}

func (l laptop) holder(key string) objects {
	folder, _, _ := strings.Cut(key, "/")
	switch {
	case l.shared == nil || strings.HasPrefix(key, l.own) || !l.writes && strings.HasSuffix(key, "/"+run.LockFile):
		return l.disk
	case folder == run.AppsFolder || folder == run.RunsFolder:
		return l.shared.objects
	}
	return l.disk
}

func (l laptop) where(key string) string { return l.holder(key).where(key) }

func (l laptop) get(ctx context.Context, key string) ([]byte, string, error) {
	return l.holder(key).get(ctx, key)
}

func (l laptop) list(ctx context.Context, prefix string) ([]string, error) {
	return l.holder(prefix).list(ctx, prefix)
}

func (l laptop) put(ctx context.Context, key string, data []byte, over *string) error {
	holder := l.holder(key)
	if holder != l.disk && !l.writes {
		return errors.New("a run that only reads tried to write " + l.where(key) + ". This is a bug in ecsodus")
	}
	// The copy goes first, so that a step which finds its own file on a retry need not write it again.
	if l.writes && strings.HasPrefix(key, l.own) {
		if err := l.disk.allows(ctx, key, over); err != nil {
			return err
		}
		if err := l.shared.Put(ctx, key, data); err != nil {
			return err
		}
	}
	return holder.put(ctx, key, data, over)
}

// onDisk is a folder. An object's ETag is its digest.
type onDisk string

func (d onDisk) where(key string) string { return filepath.Join(string(d), filepath.FromSlash(key)) }

func (d onDisk) get(_ context.Context, key string) ([]byte, string, error) {
	data, err := os.ReadFile(d.where(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", &fs.PathError{Op: "reading", Path: d.where(key), Err: ErrMissing}
	}
	return data, run.Digest(data), err
}

func (d onDisk) allows(ctx context.Context, key string, over *string) error {
	if !filepath.IsLocal(filepath.FromSlash(key)) {
		return &fs.PathError{Op: "writing", Path: key, Err: fs.ErrInvalid}
	}
	if over == nil {
		return nil
	}
	_, etag, err := d.get(ctx, key)
	switch {
	case unlessMissing(err) != nil:
		return err
	case etag != *over:
		return ErrConflict
	}
	return nil
}

func (d onDisk) put(ctx context.Context, key string, data []byte, over *string) error {
	if err := d.allows(ctx, key, over); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(d.where(key)), 0o700); err != nil {
		return err
	}
	// What a killed process leaves half written must not lie among a root's files.
	return renameio.WriteFile(d.where(key), data, 0o600, renameio.WithTempDir(string(d)))
}

func (d onDisk) list(_ context.Context, prefix string) (keys []string, err error) {
	err = fs.WalkDir(os.DirFS(string(d)), strings.TrimSuffix(prefix, "/"), func(key string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			keys = append(keys, key)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return keys, err
}
