package phase

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/operate"
	"ecsodus/pkg/run"
)

// executionPart returns a field of the execution's ARN.
func (c *call) executionPart(i int) string {
	if parts := strings.Split(c.Execution, ":"); i < len(parts) {
		return parts[i]
	}
	return ""
}

func (c *call) partition() string       { return c.executionPart(1) }
func (c *call) workflowAccount() string { return c.executionPart(4) }

var notInSessionNames = regexp.MustCompile(`[^\w+=,.@-]`)

// session names the run in the CloudTrail of the app's account.
func (c *call) session() string {
	name := run.NamePrefix + notInSessionNames.ReplaceAllString(c.Run, "-")
	return name[:min(len(name), 64)]
}

// as returns a configuration that acts as a role in the app's account and region.
func (c *call) as(role run.Role) aws.Config { return c.asIn(c.Input.Account, role) }

func (c *call) asIn(account string, role run.Role) aws.Config {
	cfg := cloud.Assume(c.cfg, role.ARN(c.partition(), account), c.session(), "")
	cfg.Region = c.Input.Region
	return cfg
}

// reader returns a configuration that only reads, as a role in a stack's own account and region.
func (c *call) reader(role run.Role, at inventory.Place) aws.Config {
	return cloud.ReadOnly(cloud.In(c.asIn(at.Account, role), at.Region))
}

// reach leads to the app's other accounts as a role, or says that the role is missing there.
func (c *call) reach(role run.Role) cloud.Reach {
	return func(ctx context.Context, account string) (aws.Config, error) {
		cfg := c.asIn(account, role)
		_, err := cfg.Credentials.Retrieve(ctx)
		if cloud.MayNotAssume(err) {
			err = cloud.Unreachable(fmt.Sprintf("The role %s is missing, or does not trust this workflow. With credentials for that account, "+
				"run make deploy-roles WORKFLOW_ACCOUNT=%s; then start a new run.", role.ARN(c.partition(), account), c.workflowAccount()))
		}
		return cfg, err
	}
}

// target is one region of one account, for a step that changes its stacks.
type target struct {
	*operate.Account
	reader aws.Config
}

// targets are the app's accounts and regions as one step reaches them. Each is made once, to keep its credentials.
type targets struct {
	call              *call
	reading, changing run.Role
	made              *sync.Map
}

func (c *call) targets(reading, changing run.Role) targets {
	return targets{c, reading, changing, &sync.Map{}}
}

// of returns the account and region of a stack.
func (t targets) of(at inventory.Place) target {
	key := [2]string{at.Account, at.Region}
	made, known := t.made.Load(key)
	if !known {
		reader := t.call.reader(t.reading, at)
		made, _ = t.made.LoadOrStore(key, target{operate.In(t.call.cfg, reader, t.call.partition(), at.Account, t.changing, t.call.session()), reader})
	}
	return made.(target)
}

// home returns the app's own account and region, where its StackSet is.
func (t targets) home() target {
	return t.of(inventory.Place{Account: t.call.Input.Account, Region: t.call.Input.Region})
}

// doubts counts, by subject, the looks that have contradicted one of the step's own writes.
type doubts struct {
	mu    sync.Mutex
	looks map[string]int
}

// persists reports whether a contradiction has been seen too often to be a read that lags the write.
// Until then the caller must do nothing but look again.
func (d *doubts) persists(subject string) bool {
	const looks = 3
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.looks == nil {
		d.looks = map[string]int{}
	}
	d.looks[subject]++
	return d.looks[subject] >= looks
}
