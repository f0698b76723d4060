package build

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"ecsodus/pkg/run"
	"ecsodus/pkg/tf"
)

const (
	overrideFile = "ecsodus_override.tf.json"
	approvedPlan = "approved.tfplan"
)

// workspace is one root in a folder of its own.
type workspace struct {
	run.JobRoot
	*Builder
	job string
	dir string
	// size stands in for how long its plan takes.
	size      int
	terraform *tfexec.Terraform
	// lockFile is set by init.
	lockFile []byte
}

func (w *workspace) fetch(ctx context.Context, runName string) error {
	files, err := w.Store.Folder(ctx, run.PlannedFolder(runName, w.Name))
	if err != nil {
		return err
	}
	if run.FolderDigest(files) != w.Digest {
		return errors.New("its Terraform in the artefact bucket is not what was generated. Start a new run")
	}
	// No digest covers it, so it has no say in which provider runs.
	delete(files, tf.LockFile)
	if files[path.Join(w.Trial, overrideFile)], err = w.override(); err != nil {
		return err
	}
	if w.Apply != nil {
		if files[approvedPlan], err = w.Store.Get(ctx, w.Apply.Key); err != nil {
			return err
		}
		if run.Digest(files[approvedPlan]) != w.Apply.Digest {
			return errors.New("its saved plan is not the one that passed the import gate")
		}
	}
	return w.hold(ctx, files)
}

// override says who the provider is. The role goes into its settings because exported credentials of a chained role
// die after an hour, and because the backend must keep the builder's own.
func (w *workspace) override() ([]byte, error) {
	type object = map[string]any
	provider := object{}
	if w.RoleARN != "" {
		provider["assume_role"] = []any{object{"role_arn": w.RoleARN, "session_name": "ecsodus-terraform"}}
	}
	if profile := w.Profiles[w.Account]; profile != "" {
		provider["profile"] = profile
	}
	override := object{"provider": object{"aws": provider}}
	if w.Stateless || w.Afresh {
		override["terraform"] = object{"backend": object{"local": object{}}}
	}
	return json.Marshal(override)
}

// hold writes the root's files, and readies the engine in its folder.
func (w *workspace) hold(ctx context.Context, files map[string][]byte) error {
	for name, data := range files {
		if err := w.write(name, data); err != nil {
			return err
		}
		w.size += len(data)
	}
	program, err := w.Program(ctx, w.Engine)
	if err != nil {
		return err
	}
	if w.terraform, err = tfexec.NewTerraform(w.dir, program); err != nil {
		return err
	}
	// What a user may have set for their own Terraform, such as its variables, is left out.
	environment := map[string]string{"CHECKPOINT_DISABLE": "1"}
	for _, setting := range os.Environ() {
		if name, value, _ := strings.Cut(setting, "="); name != "TF_DATA_DIR" {
			environment[name] = value
		}
	}
	return w.terraform.SetEnv(tfexec.CleanEnv(environment))
}

func (w *workspace) write(name string, data []byte) error {
	if !filepath.IsLocal(name) || w.Trial != "" && !filepath.IsLocal(w.Trial) {
		return fmt.Errorf("%q lies outside the root", name)
	}
	file := filepath.Join(strings.TrimSuffix(w.dir, filepath.FromSlash(w.Trial)), name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}

// install returns a folder in which init has fetched the provider, for all roots to use: the one that is kept, or else this root's.
func (w *workspace) install(ctx context.Context) (string, error) {
	if w.Providers == "" {
		return w.dir, w.init(ctx, "")
	}
	kept := filepath.Join(w.Providers, w.Engine.Command()+"-aws-"+tf.ProviderVersion)
	if _, err := os.Stat(kept); err == nil && w.init(ctx, kept) == nil {
		return kept, nil
	}
	// What is there, if anything, does not match its checksums. Another process must not find the new one half fetched.
	if err := errors.Join(os.RemoveAll(kept), os.MkdirAll(w.Providers, 0o700)); err != nil {
		return "", err
	}
	fresh, err := os.MkdirTemp(w.Providers, "fetching-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(fresh)
	only := &workspace{JobRoot: run.JobRoot{Engine: w.Engine}, Builder: w.Builder, dir: fresh}
	required := fmt.Appendf(nil, `{"terraform": {"required_providers": {"aws": {"source": "hashicorp/aws", "version": %q}}}}`, tf.ProviderVersion)
	if err := only.hold(ctx, map[string][]byte{"provider.tf.json": required}); err != nil {
		return "", err
	}
	if err := only.init(ctx, ""); err != nil {
		return "", err
	}
	if err := os.Rename(fresh, kept); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return kept, nil
}

// init initialises the root once, with the provider that is installed in another folder, if one is given.
func (w *workspace) init(ctx context.Context, from string) (err error) {
	if w.lockFile != nil {
		return nil
	}
	var options []tfexec.InitOption
	if from != "" {
		options = append(options, tfexec.PluginDir(filepath.Join(from, ".terraform", "providers")))
		// Only an install from the registry learns the checksums of other platforms than this one.
		lockFile, err := os.ReadFile(filepath.Join(from, tf.LockFile))
		if err := cmp.Or(err, w.write(path.Join(w.Trial, tf.LockFile), lockFile)); err != nil {
			return err
		}
	}
	if err := w.terraform.Init(ctx, options...); err != nil {
		return fmt.Errorf("%s init: %w", w.Engine.Command(), err)
	}
	w.lockFile, err = os.ReadFile(filepath.Join(w.dir, tf.LockFile))
	return err
}

// writeState forgets with a command, since no plan can put another object at an address without destroying the first.
func (w *workspace) writeState(ctx context.Context) error {
	for _, address := range w.Forget {
		if err := w.terraform.StateRm(ctx, address, tfexec.Lock(false)); err != nil {
			return err
		}
	}
	if w.Apply == nil {
		return nil
	}
	return w.terraform.Apply(ctx, tfexec.DirOrPlan(approvedPlan), tfexec.Lock(false))
}

// do writes the root's state if its job says to, then plans, and stores that plan in both forms.
func (w *workspace) do(ctx context.Context, provider string) (run.SavedPlan, error) {
	if err := w.init(ctx, provider); err != nil {
		return run.SavedPlan{}, err
	}
	if w.Apply != nil || len(w.Forget) > 0 {
		unlock, err := w.LockState(ctx, w.State)
		if err == nil {
			err = errors.Join(w.writeState(ctx), unlock(context.WithoutCancel(ctx)))
		}
		if err != nil {
			return run.SavedPlan{}, fmt.Errorf("%s apply: %w", w.Engine.Command(), err)
		}
	}
	// A plan writes no state, and a saved one is refused once the state has moved. Without the lock,
	// a build that is killed while planning leaves none behind.
	if _, err := w.terraform.Plan(ctx, tfexec.Out(run.SavedPlanFile), tfexec.Lock(false)); err != nil {
		return run.SavedPlan{}, fmt.Errorf("%s plan: %w", w.Engine.Command(), err)
	}
	// The gates get Terraform's own bytes, not what this version of the library understands of them.
	var shown bytes.Buffer
	w.terraform.SetStdout(&shown)
	_, err := w.terraform.ShowPlanFile(ctx, run.SavedPlanFile)
	w.terraform.SetStdout(io.Discard)
	if err != nil {
		return run.SavedPlan{}, fmt.Errorf("%s show: %w", w.Engine.Command(), err)
	}
	binary, err := os.ReadFile(filepath.Join(w.dir, run.SavedPlanFile))
	if err != nil {
		return run.SavedPlan{}, err
	}
	saved := run.SavedPlan{Key: run.BuildKey(w.job, w.Name, run.SavedPlanFile), Digest: run.Digest(binary)}
	return saved, errors.Join(
		w.Store.Put(ctx, saved.Key, binary),
		w.Store.Put(ctx, run.BuildKey(w.job, w.Name, run.PlanFile), shown.Bytes()),
	)
}
