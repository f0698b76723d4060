package run

import (
	"fmt"
	"path"
	"strings"
	"time"

	"ecsodus/pkg/gate"
	"ecsodus/pkg/general"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/tf"
)

// FormatVersion is the version of every document of a run, an app and an approval that has no
// version of its own.
const FormatVersion = 1

// Format starts each such document.
type Format struct {
	FormatVersion int `json:"formatVersion"`
}

// Current is the Format of a document written now.
func Current() Format { return Format{FormatVersion} }

// Start is run.json: what the run was asked to do.
type Start struct {
	Format
	Execution string    `json:"execution"`
	StartedAt time.Time `json:"startedAt"`
	Input     Options   `json:"input"`
}

// Checks holds one step's gate results.
type Checks struct {
	Format
	Results []gate.Result `json:"results"`
}

// Summary is summary.json: how the run ended.
type Summary struct {
	Format
	Run     string `json:"run"`
	App     string `json:"app"`
	Account string `json:"account"`
	Ending
	// Step is the last step that answered.
	Step    Step      `json:"step,omitempty"`
	EndedAt time.Time `json:"endedAt"`
	// Changed says what the run has changed in the app's account.
	Changed string `json:"changed"`
	// Extent is nil for a run that ended before it had decided any fates.
	Extent *Extent `json:"extent,omitempty"`
	// Deleted lists the stacks that were gone when the run ended, of those that it was approved to delete.
	Deleted []string `json:"deleted,omitempty"`
	// Deploys says whether to keep deploys frozen.
	Deploys   string `json:"deploys,omitempty"`
	StopAfter string `json:"stopAfter,omitempty"`
	Mailed    bool   `json:"mailed"`
	// Health says in a line what the closing page shows. Closing names that page, if it could be written.
	Health  string `json:"health,omitempty"`
	Closing string `json:"closing,omitempty"`
}

// Job is what a step asks of a build.
type Job struct {
	Format
	Run   string    `json:"run"`
	Roots []JobRoot `json:"roots"`
	// Drafts, in place of roots, asks the provider to write what ecsodus has no mapping of.
	Drafts []JobDraft `json:"drafts,omitempty"`
}

// JobDraft holds the imports of one account and region.
type JobDraft struct {
	JobRoot
	Region  string           `json:"region"`
	Imports []general.Import `json:"imports"`
}

// JobRoot asks for a plan of one root.
type JobRoot struct {
	Name   string    `json:"name"`
	Engine tf.Engine `json:"engine"`
	// Digest covers the root's files.
	Digest string `json:"digest"`
	// Account holds the root's resources, and RoleARN is the role that the provider assumes there, if any.
	Account string `json:"account,omitempty"`
	RoleARN string `json:"roleArn"`
	// Apply, when set, is a saved plan that has passed the import gate. It is applied first.
	Apply *SavedPlan `json:"apply,omitempty"`
	// Forget holds the addresses that the forget gate has named. They leave the state first.
	Forget []string `json:"forget,omitempty"`
	// State is the state that either must lock.
	State Location `json:"state,omitzero"`
	// Afresh plans from an empty state, and leaves the root's own unread.
	Afresh bool `json:"afresh,omitempty"`
	// Trial is set for a root that calls modules, and is its folder among the files. If its plan fails, the build goes on.
	Trial string `json:"trial,omitempty"`
}

// SavedPlan pins a plan file.
type SavedPlan struct {
	Key    string `json:"key"`
	Digest string `json:"digest"`
}

// JobResult is a build's answer. It is written last.
type JobResult struct {
	Format
	// Plans holds the saved plan of each root, by name.
	Plans map[string]SavedPlan `json:"plans"`
	// LockFiles holds the lock file that init wrote in each root, by name.
	LockFiles map[string]string `json:"lockFiles,omitempty"`
	// Generated answers each draft, by name, in the order of its imports.
	Generated map[string][]inventory.Generated `json:"generated,omitempty"`
	// Failures says why a trial has no plan, by name.
	Failures map[string]string `json:"failures,omitempty"`
	// Error says why the build could not finish.
	Error string `json:"error,omitempty"`
}

// BuildKey returns the key of a file that the build of a job writes.
func BuildKey(job string, name ...string) string {
	folder := strings.TrimSuffix(strings.TrimPrefix(job, JobsFolder+"/"), ".json")
	return path.Join(append([]string{BuildsFolder, folder}, name...)...)
}

// What a build writes: a result, and for each root a plan in both forms.
const (
	ResultFile    = "result.json"
	PlanFile      = "plan.json"
	SavedPlanFile = "plan.tfplan"
)

// TallyKey returns the key of a step's tally.
func TallyKey(run string, step Step) string {
	return path.Join(TalliesFolder, run, string(step)+".json")
}

// Tally is how far a long step has come.
type Tally struct {
	// What names what is counted, such as "stacks patched".
	What  string `json:"what"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

func (t Tally) String() string { return fmt.Sprintf("%s, %d of %d", t.What, t.Done, t.Total) }

// StoredTally is the document at a TallyKey.
type StoredTally struct {
	Format
	*Tally
}

// PauseReason is the reason with which ecsodus disables a pipeline's transition. CodePipeline stores it in
// the same write, so it tells our transitions from a person's, whichever run paused them and wherever that
// run died. It must never change, and may hold only letters, digits, spaces and !@().*?-
const PauseReason = "Paused by ecsodus. This stage deploys stacks that are handed off to Terraform. Enabling it would undo that."

// Pauses is pauses.json: the transitions that a run needs disabled, as it last saw them.
type Pauses struct {
	Format
	Transitions []Transition `json:"transitions"`
}

// Transition is the way into one stage.
type Transition struct {
	Account  string `json:"account"`
	Region   string `json:"region"`
	Pipeline string `json:"pipeline"`
	Stage    string `json:"stage"`
	// Ours is false for one that a person had disabled, which ecsodus never enables.
	Ours bool `json:"ours"`
}

// Upload holds the files that an execution's input names. They are too large for the input, and may
// hold what its history must not show.
type Upload struct {
	Format
	// Supplied holds HCL by STACKPATH/LogicalId.
	Supplied map[string]inventory.Supplied `json:"supplied,omitempty"`
	// Roots holds the files of each edited root, by slash-separated path. Its backend says which root it is.
	Roots []map[string][]byte `json:"roots,omitempty"`
}

// UploadKey returns the key of the Upload whose stored bytes have this digest.
func UploadKey(digest string) string { return path.Join(UploadsFolder, digest+".json") }
