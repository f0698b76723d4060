package run

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"ecsodus/pkg/tf"
)

// The folders of the artefact bucket. IAM grants by folder, so what a role may write never lies
// beside what it may not.
const (
	// RunsFolder holds each run's artefacts, which is what `ecsodus download` copies.
	RunsFolder = "runs"
	// AppsFolder holds each app's lock and record.
	AppsFolder = "apps"
	// JobsFolder holds what the steps ask of builds, and BuildsFolder what the builds answer.
	JobsFolder   = "jobs"
	BuildsFolder = "builds"
	// TokensFolder holds task tokens, and LinksFolder the hashes of mailed links.
	TokensFolder = "tokens"
	LinksFolder  = "links"
	// ProgressFolder holds what long steps have done so far. Each reads and writes only its own.
	ProgressFolder = "progress"
	// TalliesFolder holds how far each long step has come. Tallies are for people: no step reads one.
	TalliesFolder = "tallies"
	// UploadsFolder holds what operators hand in. It is the only folder that they may write.
	UploadsFolder = "uploads"
)

// A run's artefacts.
const (
	RunFile        = "run.json"
	InventoryFile  = "inventory.json"
	FatesFile      = "fates.json"
	ManifestFile   = "manifest.json"
	ReportFile     = "REPORT.md"
	ReportPage     = "report.html"
	ChangeSetsFile = "changesets.json"
	BackupsFile    = "backups.json"
	SummaryFile    = "summary.json"
	RunbookFile    = "RUNBOOK.md"
	CleanupFile    = "cleanup.json"
	RetiredFile    = "retired-roles.json"
	RecordsFile    = "copilot-records.json"
	HandBackFile   = "hand-back.json"
	ExtentFile     = "extent.json"
	PausesFile     = "pauses.json"
	HealthFile     = "health.json"
	ClosingPage    = "closing.html"
)

// An app's files.
const (
	LockFile   = "lock.json"
	RecordFile = "record.json"
	// HistoryFile holds the evidence of each run since the app's freeze began.
	HistoryFile = "history.json"
)

// Key returns the key of a run's artefact.
func Key(run, name string) string { return path.Join(RunsFolder, run, name) }

// AppKey returns the key of an app's file.
func AppKey(account, app, name string) string { return path.Join(AppsFolder, account, app, name) }

// TerraformFolder returns the artefact folder of the Terraform that the gates run on.
func TerraformFolder(root string) string { return path.Join("terraform", root) }

// FinalFolder returns the artefact folder of the Terraform that the team keeps.
func FinalFolder(root string) string { return path.Join("final", root) }

// ChecksFile returns the artefact that holds a step's gate results.
func ChecksFile(step Step) string {
	return path.Join("checks", strings.ReplaceAll(string(step), " ", "-")+".json")
}

// RequestFile returns the artefact that holds what an approval asks.
func RequestFile(gate Gate) string { return path.Join("approvals", string(gate)+".request.json") }

// DecisionFile returns the artefact that holds an approval's one decision.
func DecisionFile(gate Gate) string { return path.Join("approvals", string(gate)+".decision.json") }

// VotesFolder returns the artefact folder that holds each person's approval of a request.
func VotesFolder(gate Gate) string { return path.Join("approvals", string(gate)+".votes") }

// ObjectionsFolder returns the artefact folder that holds the rejections that came after a request's decision.
func ObjectionsFolder(gate Gate) string { return path.Join("approvals", string(gate)+".objections") }

// MailFile returns the artefact that says when each approver was asked and reminded.
func MailFile(gate Gate) string { return path.Join("approvals", string(gate)+".mail.json") }

// StateFolder starts the key of every Terraform state, in whichever bucket.
const StateFolder = "ecsodus-state"

// StateKey returns the key of a root's Terraform state.
func StateKey(account, app, root string) string {
	return path.Join(StateFolder, account, app, root, "terraform.tfstate")
}

// StateLockSuffix follows a state's key in the key of its lock, as Terraform's S3 backend has it.
const StateLockSuffix = ".tflock"

// Location says where a Terraform state is.
type Location struct {
	Bucket string `json:"bucket"`
	Key    string `json:"key"`
	Region string `json:"region"`
}

// Digest returns the SHA-256 of data in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// NewName returns a name for a run, well within the 80 characters that an execution's name may have.
func NewName(app string, now time.Time) string {
	return fmt.Sprintf("%.32s-%s-%s", app, now.UTC().Format("20060102-150405"), strings.ToLower(rand.Text()[:4]))
}

// Name returns a name for something that a run makes in AWS. The same parts give the same name, so a
// repeated step finds its earlier work; other parts never do, so nothing races a deletion.
func Name(parts ...string) string {
	return NamePrefix + Digest([]byte(strings.Join(parts, "\n")))[:24]
}

// FolderDigest returns one digest over the names and contents of a root's files. It leaves out the lock
// file, which a build adds later and no build reads.
func FolderDigest(files map[string][]byte) string {
	var listing []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if name != tf.LockFile {
			listing = fmt.Appendf(listing, "%s  %s\n", Digest(files[name]), name)
		}
	}
	return Digest(listing)
}

// PlannedFolder returns the key of the folder in which a build finds a root. A final copy, which is asked for
// by its FinalFolder, lies with the jobs: the artefact is written when the run ends.
func PlannedFolder(run, root string) string {
	if strings.HasPrefix(root, FinalFolder("")+"/") {
		return path.Join(JobsFolder, run, root)
	}
	return Key(run, TerraformFolder(root))
}

// ProgressKey returns the key of a step's saved progress. It is named by its digest, so that a call
// which dies after saving leaves its retry what that was given.
func ProgressKey(step Step, run, digest string) string {
	return path.Join(ProgressFolder, string(step), run, digest+".json")
}
