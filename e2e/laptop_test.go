package e2e_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ecsodus/pkg/sandbox"
	"ecsodus/pkg/sandbox/scenario"
)

// newBareWorld has no workflow, roles or bucket.
func newBareWorld(t *testing.T, app string) world {
	t.Helper()
	dir := sandbox.App(t, app)
	s := sandbox.ForTest(t)
	sc, err := scenario.New(t.Context(), s, dir)
	must(t, err)
	return world{sc, s}
}

func (w world) laptop(t *testing.T, flags ...string) *scenario.Local {
	t.Helper()
	local, err := w.Local(t.Context(), filepath.Join(t.TempDir(), "it's a folder"), flags...)
	must(t, err)
	return local
}

// give gives the command once, and requires this exit code and these words.
func give(t *testing.T, local *scenario.Local, code int, flags []string, says ...string) scenario.Answer {
	t.Helper()
	answer, err := local.Run(t.Context(), flags...)
	must(t, err)
	t.Logf("migrate %s\n%s", strings.Join(flags, " "), answer.Told)
	if answer.Code != code || (code == scenario.ExitAsks) != regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(answer.Digest) {
		t.Fatalf("it exited with %d, not %d, and printed %q", answer.Code, code, answer.Digest)
	}
	for _, words := range says {
		if !strings.Contains(answer.Told, words) {
			t.Errorf("it does not say %q", words)
		}
	}
	return answer
}

func approving(answer scenario.Answer) []string { return []string{"--approve", answer.Digest} }

// writes lists the operations that were no reads, since the sandbox's Slow was last called.
func (w world) writes(t *testing.T) (operations []string) {
	t.Helper()
	traffic, err := w.sandbox.Traffic(t.Context())
	must(t, err)
	if len(traffic.Calls) == 0 {
		t.Fatal("the sandbox counted no call")
	}
	for _, call := range traffic.Calls {
		// A failed read cancels those beside it. These services have the action in the body, so a request that is cut short asks for nothing.
		cutShort := call.Operation == "" && slices.Contains([]string{"cloudformation", "ec2", "elasticache", "elbv2", "iam", "rds", "sns", "sts"}, call.Service)
		if !cutShort && !regexp.MustCompile(`^(Describe|Get|List|Head|BatchGet)`).MatchString(call.Operation) {
			operations = append(operations, call.Service+":"+call.Operation)
		}
	}
	return operations
}

// interrupt gives the command, and calls strike once it has printed these words. It returns all that it printed.
func interrupt(t *testing.T, local *scenario.Local, flags []string, at string, strike func(*os.Process)) string {
	t.Helper()
	cmd, err := local.Command(flags...)
	must(t, err)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	var told bytes.Buffer
	for lines, struck := bufio.NewScanner(stderr), false; lines.Scan(); {
		told.WriteString(lines.Text() + "\n")
		if !struck && regexp.MustCompile(at).Match(told.Bytes()) {
			struck = true
			strike(cmd.Process)
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(told.String(), "Nothing is lost. To continue: ecsodus migrate --app") {
		t.Fatalf("it ended with %v:\n%s", err, &told)
	}
	return told.String()
}

func TestFromALaptop(t *testing.T) {
	t.Parallel()
	w := newBareWorld(t, "notes")
	local, before := w.laptop(t), w.stacks(t)
	_, err := w.Caller()
	must(t, err)
	must(t, w.sandbox.Slow(t.Context(), sandbox.Slowness{}))

	inOrder(t, "a mistake leaves nothing behind", func(t *testing.T) {
		give(t, local, 1, []string{"--app", "nodes"}, `no Copilot app "nodes"`)
		give(t, local, 1, []string{"--account", "999999999999"}, "your credentials are for account "+w.App.Account)
		give(t, local, 1, []string{"--approve", strings.Repeat("0", 64)}, "nothing was approved")
		give(t, local, 1, []string{"--hand-back", "all"}, "nothing to hand back")
		if _, err := os.Stat(local.Dir); err == nil {
			t.Error("the folder is there")
		}
	})
	inOrder(t, "an assessment needs no set-up", func(t *testing.T) {
		give(t, local, 0, []string{"--stop-after", "assess"}, "Assessed: ", filepath.Join(local.Dir, "REPORT.md"), "This run wrote nothing")
		holds(t, w.CheckFates(t.Context(), local.Dir))
	})
	var adopt, teardown scenario.Answer
	inOrder(t, "nothing is written before the first approval, which says what it sets up", func(t *testing.T) {
		adopt = give(t, local, scenario.ExitAsks, nil, "Approve adopt", "Create the stack ecsodus-roles", "Create the bucket ecsodus-migrations-"+w.App.Account)
		give(t, local, 1, []string{"--approve", strings.Repeat("0", 64)}, "not the digest of the open request")
		give(t, local, 1, append(approving(adopt), "--metadata-fallback"), "other flags")
		give(t, local, 1, []string{"--app", "other"}, "holds the migration of notes")
		if again := give(t, local, scenario.ExitAsks, nil); again.Digest != adopt.Digest {
			t.Error("the same command asks something else")
		}
		if writes := w.writes(t); len(writes) > 0 {
			t.Errorf("it has called %s", writes)
		}
		if diff := cmp.Diff(before, w.stacks(t)); diff != "" {
			t.Error(diff)
		}
	})
	inOrder(t, "the same command goes on after Ctrl-C, and after credentials have expired", func(t *testing.T) {
		if told := interrupt(t, local, approving(adopt), `\] retain\n`, func(p *os.Process) { must(t, p.Signal(os.Interrupt)) }); !strings.Contains(told, "] dry plan") {
			t.Errorf("nothing was planned under the read role before the patches:\n%s", told)
		}
		w.surveyed(t, "interrupted", "ecsodus migrate --app notes")
		renew := func() {}
		told := interrupt(t, local, approving(adopt), `\] import\n.* is at work`, func(*os.Process) {
			renew = w.sandbox.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
				w.WriteHeader(http.StatusForbidden)
				fmt.Fprint(w, `<ErrorResponse><Error><Code>ExpiredToken</Code><Message>The security token included in the request is expired</Message></Error></ErrorResponse>`)
			})
		})
		renew()
		if !strings.Contains(told, "ExpiredToken") {
			t.Errorf("it does not say why:\n%s", told)
		}
		teardown = give(t, local, scenario.ExitAsks, nil, "Approve teardown")
		w.surveyed(t, "awaiting-approval", "ecsodus migrate --app notes")
	})
	inOrder(t, "an open request keeps the app's lock, and an earlier digest does not answer it", func(t *testing.T) {
		give(t, w.laptop(t), 1, nil, "is already migrating notes")
		give(t, local, 1, []string{"--stop-after", "assess"}, "has not ended")
		copied := w.laptop(t)
		must(t, os.CopyFS(copied.Dir, os.DirFS(local.Dir)))
		defer give(t, copied, 1, approving(teardown), "another copy of this folder")
		if again := give(t, local, scenario.ExitAsks, approving(adopt)); again.Digest != teardown.Digest {
			t.Error("the request has changed")
		}
	})
	inOrder(t, "the second approval finishes it", func(t *testing.T) {
		give(t, local, 0, approving(teardown), "Handed off: ", "No Copilot stack is left", "Healthy throughout", filepath.Join(local.Dir, "closing.html"))
		closesHealthy(t, local.Dir, "arn:aws:")
		holds(t, local.Check(t.Context(), local.Dir)...)
		give(t, local, 0, approving(teardown), "Handed off: ")
		w.surveyed(t, "finished", "ecsodus cleanup")
	})
}
