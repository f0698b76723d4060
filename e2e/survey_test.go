package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/google/go-cmp/cmp"

	"ecsodus/pkg/sandbox"
	"ecsodus/pkg/sandbox/grow"
)

type surveyRow struct {
	Profile, Account, Region, App, Verdict, Migration, Run, Next string
	Environments, Workloads, Blockers, Notes                     []string
	Stacks                                                       int
}

func surveyRows(t *testing.T, output []byte) []surveyRow {
	t.Helper()
	var fleet struct{ Rows []surveyRow }
	must(t, json.Unmarshal(output, &fleet))
	return fleet.Rows
}

// surveyed requires that a survey has the app alone, in this state, and that its next command holds these words.
func (w world) surveyed(t *testing.T, migration, next string) {
	t.Helper()
	rows := surveyRows(t, []byte(w.cli(t, "survey", "--region", w.App.Region, "--json")))
	if len(rows) != 1 || rows[0].App != w.App.Name || rows[0].Migration != migration || !strings.Contains(rows[0].Next, next) || len(rows[0].Workloads) == 0 {
		t.Errorf("want an app that is %s, with %q next: %+v", migration, next, rows)
	}
	if len(rows) == 1 && strings.Contains(rows[0].Next, "--stop-after assess") {
		t.Errorf("the flags of its run are lost: %+v", rows)
	}
	t.Logf("%+v", rows)
}

const toolsAccount, prodAccount = sandbox.Account, "210987654321"

// deployFleet deploys alpha with a type that has no mapping, beta with its environment in the other account, and gamma, whose workload cannot be deleted.
func deployFleet(t *testing.T, s *sandbox.Sandbox) {
	for _, app := range [][3]string{{"alpha", toolsAccount, "us-east-1"}, {"beta", toolsAccount, "eu-west-1"}, {"gamma", prodAccount, "eu-west-1"}} {
		dir := t.TempDir()
		must(t, grow.Copy("../testdata/8047b86/app", dir, app[0], app[1], app[2]))
		if app[0] == "alpha" {
			unmapped := "  Packing: {Type: AWS::StepFunctions::Activity, Properties: {Name: packing}}\nOutputs:"
			must(t, os.WriteFile(filepath.Join(dir, "environment.yml"), []byte(strings.Replace(contentOf(t, dir, "environment.yml"), "Outputs:", unmapped, 1)), 0o600))
		}
		if app[0] == "beta" {
			home, away, _ := strings.Cut(contentOf(t, dir, "app.json"), `"name": "beta-prod"`)
			// Its bucket admits no other account, so the workload and its addons are left undeployed.
			away = away[:strings.LastIndex(away, "},\n    {")] + "}]}"
			home = strings.NewReplacer(`accountID\":\"`+toolsAccount, `accountID\":\"`+prodAccount, toolsAccount+":role/beta-prod", prodAccount+":role/beta-prod").Replace(home)
			must(t, os.WriteFile(filepath.Join(dir, "app.json"), []byte(home+`"name": "beta-prod"`+strings.ReplaceAll(away, toolsAccount, prodAccount)), 0o600))
		}
		_, err := s.DeployApp(t.Context(), dir)
		must(t, err)
	}
	_, err := cloudformation.NewFromConfig(s.ConfigIn(prodAccount, "eu-west-1")).UpdateTerminationProtection(t.Context(),
		&cloudformation.UpdateTerminationProtectionInput{StackName: new("gamma-prod-web"), EnableTerminationProtection: new(true)})
	must(t, err)
}

// profileDenying returns the configuration of a profile whose role may do all but what a statement denies.
func profileDenying(t *testing.T, s *sandbox.Sandbox, profile, account, denial string) string {
	key, err := s.KeyIn(t.Context(), account)
	must(t, err)
	client, name := iam.NewFromConfig(s.ConfigIn(account, sandbox.Region)), new("viewer-"+key.AccessKeyID)
	role, err := client.CreateRole(t.Context(), &iam.CreateRoleInput{RoleName: name, AssumeRolePolicyDocument: new(
		`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "arn:aws:iam::` + account + `:root"}}]}`)})
	must(t, err)
	_, err = client.PutRolePolicy(t.Context(), &iam.PutRolePolicyInput{RoleName: name, PolicyName: name, PolicyDocument: new(
		`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}, {"Effect": "Deny", "Resource": "*", ` + denial + `}]}`)})
	must(t, err)
	return fmt.Sprintf("[profile %s]\nrole_arn = %s\nsource_profile = %s\n[profile %[3]s]\naws_access_key_id = %s\naws_secret_access_key = %s\n",
		profile, *role.Role.Arn, *name, key.AccessKeyID, key.SecretAccessKey)
}

func TestSurvey(t *testing.T) {
	t.Parallel()
	s, dir := sandbox.ForTest(t), t.TempDir()
	cli, err := s.BuildCLI(t.Context())
	must(t, err)
	deployFleet(t, s)
	inRegion := func(region string) string {
		return `"Action": "*", "Condition": {"StringEquals": {"aws:RequestedRegion": "` + region + `"}}`
	}
	must(t, os.WriteFile(filepath.Join(dir, "config"), []byte(
		profileDenying(t, s, "tools", toolsAccount, inRegion("ap-south-1"))+
			profileDenying(t, s, "it's", prodAccount, `"Action": "secretsmanager:*"`)+
			profileDenying(t, s, "narrow", toolsAccount, `"Action": ["ec2:*", "s3:ListAllMyBuckets"]`)), 0o600))
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(name, args...)
		cmd.Dir, cmd.Env = dir, append(s.Env(), "AWS_CONFIG_FILE="+filepath.Join(dir, "config"), "AWS_REGION=", "AWS_DEFAULT_REGION=")
		return cmd
	}
	survey := func(t *testing.T, code int, args ...string) (stdout []byte, stderr string) {
		t.Helper()
		var told bytes.Buffer
		cmd := command(cli, append([]string{"survey"}, args...)...)
		cmd.Stderr = &told
		if stdout, _ = cmd.Output(); cmd.ProcessState.ExitCode() != code {
			t.Fatalf("it exited with %d:\n%s%s", cmd.ProcessState.ExitCode(), &told, stdout)
		}
		t.Logf("%s%s", &told, stdout)
		return stdout, told.String()
	}
	outline := func(t *testing.T, rows []surveyRow, want ...string) {
		t.Helper()
		var got []string
		for _, r := range rows {
			got = append(got, strings.Join(strings.Fields(fmt.Sprintln(r.Profile, r.Account, r.Region, r.App, r.Verdict, r.Migration)), " "))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	}
	must(t, s.Slow(t.Context(), sandbox.Slowness{}))

	t.Run("three apps in two accounts and two regions, with one region denied", func(t *testing.T) {
		output, told := survey(t, 0, "--profile", "tools", "--profile", "it's", "--json", "-o", "survey.html")
		rows := surveyRows(t, output)
		outline(t, rows,
			"tools 123456789012 us-east-1 alpha unsettled not-started", "tools 123456789012 eu-west-1 beta whole not-started",
			"tools 123456789012 ap-south-1 denied", "it's 210987654321 eu-west-1 gamma blocked not-started")
		contains(t, told, "[3/3] ")
		if beta := rows[1]; beta.Stacks != 3 || !slices.Equal(beta.Environments, []string{"prod"}) || !slices.Equal(beta.Workloads, []string{"web"}) {
			t.Errorf("got %+v", beta)
		}
		contains(t, strings.Join(rows[3].Blockers, "\n"), "gamma-prod-web", "termination protection")
		contains(t, rows[3].Next, "--stop-after assess")

		// inventory takes the same flags and variables as migrate.
		pasted, err := command("sh", "-c", strings.Replace(rows[1].Next, " migrate ", " inventory ", 1)).CombinedOutput()
		if err != nil || !strings.Contains(contentOf(t, dir, "inventory.json"), `"path": "beta-prod"`) {
			t.Errorf("%s gave %v: %s", rows[1].Next, err, pasted)
		}
	})
	t.Run("the page fits a phone", func(t *testing.T) {
		server := httptest.NewServer(http.FileServer(http.Dir(dir)))
		defer server.Close()
		b := newBrowser(t)
		b.open(t, server.URL+"/survey.html", "Found 3 apps")
		contains(t, evaluate[string](t, b, "document.body.innerText"), "ap-south-1", `AWS_PROFILE='it'\''s' ecsodus migrate --app gamma`)
		if !evaluate[bool](t, b, `document.documentElement.scrollWidth <= innerWidth`) {
			t.Error("it is wider than the screen")
		}
	})
	t.Run("two profiles of an account see between them what each cannot", func(t *testing.T) {
		output, _ := survey(t, 0, "--profile", "narrow", "--profile", "tools", "--profile", "nobody", "--json",
			"--region", "EU-west-1", "--region", "ap-south-1", "--region", "me-south-1")
		rows := surveyRows(t, output)
		outline(t, rows, "narrow 123456789012 eu-west-1 beta blocked not-started", "narrow 123456789012 me-south-1 disabled", "nobody unread")
		contains(t, strings.Join(rows[0].Blockers, "\n"), prodAccount, "Add a --profile")
		output, _ = survey(t, 0, "--profile", "narrow", "--profile", "tools", "--region", "us-east-1", "--json")
		outline(t, surveyRows(t, output), "tools 123456789012 us-east-1 alpha unsettled not-started")
	})
	t.Run("denied regions, records and resources are rows", func(t *testing.T) {
		output, _ := survey(t, 0, "--profile", "narrow")
		contains(t, strings.Join(strings.Fields(string(output)), " "),
			"alpha us-east-1 - - - unread unknown", "allow ec2:DescribeRegions", "apps that have finished may be missing", "The app could not be read")
		output, _ = survey(t, 1, "--profile", "tools", "--region", "ap-south-1")
		contains(t, string(output), "Nothing could be read")
		_, told := survey(t, 2, "--profile", "tools", "--region", "us-east-9")
		contains(t, told, `"us-east-9" is not a region`)
	})
	t.Run("nothing was written", func(t *testing.T) {
		// The profiles' own roles are all that is assumed.
		if writes := (world{sandbox: s}).writes(t); !slices.Equal(writes, []string{"sts:AssumeRole"}) {
			t.Errorf("it has called %s", writes)
		}
	})
	t.Run("expired credentials are a row", func(t *testing.T) {
		defer s.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			_ = r.ParseForm() // The body must have been read.
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `<ErrorResponse><Error><Code>ExpiredToken</Code><Message>The security token included in the request is expired</Message></Error></ErrorResponse>`)
		})()
		output, _ := survey(t, 1)
		contains(t, string(output), "ExpiredToken", "Nothing could be read")
	})
	t.Run("Ctrl-C ends it while AWS is silent", func(t *testing.T) {
		asked, over := make(chan struct{}), t.Context().Done()
		note := sync.OnceFunc(func() { close(asked) })
		defer s.Intercept(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { _ = r.ParseForm(); note(); <-over })()
		cmd := command(cli, "survey", "-o", "interrupted.html")
		must(t, cmd.Start())
		<-asked
		must(t, cmd.Process.Signal(os.Interrupt))
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("it ended with %v", err)
		}
		if _, err := os.Stat(filepath.Join(dir, "interrupted.html")); err == nil {
			t.Error("it wrote a page")
		}
	})
}
