package approval

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"ecsodus/pkg/report/notice"
	"ecsodus/pkg/run"
	"ecsodus/pkg/store"
)

// Function is the name of the Lambda function that serves the links and announces objections.
const Function = "ecsodus-decide"

// Event is what Function is called with: a request from API Gateway, or else an Announce from the CLI, whose user may not
// send mail. A visitor cannot set that field, and all that it can bring about is the mail of what is stored.
type Event struct {
	events.APIGatewayV2HTTPRequest
	Announce *Announcement `json:"announce,omitempty"`
}

// Announcement names a request that has a new objection.
type Announcement struct {
	Run  string   `json:"run"`
	Gate run.Gate `json:"gate"`
}

// Objection is a rejection that came after the deciding vote. It changes no decision: people must act on it.
type Objection struct {
	Gate    run.Gate  `json:"gate"`
	By      string    `json:"by"`
	Through Channel   `json:"through"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason"`
	// Told says that the approvers and operators have been mailed.
	Told bool `json:"told"`
}

type storedObjection struct {
	run.Format
	Objection
}

// key is the same for an answer that is sent twice.
func (o Objection) key(runName string) string {
	return run.Key(runName, path.Join(run.ObjectionsFolder(o.Gate), run.Digest([]byte(o.By + "\n" + o.Reason))[:16]+".json"))
}

func (o Objection) String() string {
	return fmt.Sprintf("The %s request was rejected too late, %s on %s. Reason: %s", o.Gate, voters([]Vote{{By: o.By, Through: o.Through}}), notice.Time(o.At), o.Reason)
}

// Objections are a run's, oldest first.
type Objections []Objection

// Section lists them in a notice.
func (all Objections) Section() notice.Section {
	section := notice.Section{Heading: "Objections"}
	for _, o := range all {
		section.Items = append(section.Items, o.String())
	}
	return section
}

// forestalls reports whether an answer is a rejection, and people made this decision without it.
func (d Decision) forestalls(answer Answer) bool {
	itself := d.Verdict == Rejected && d.By == answer.By && d.Reason == tidy(answer.Reason)
	return !answer.Approve && !itself && (d.Verdict == Approved || d.Verdict == Rejected)
}

func (d *Desk) object(ctx context.Context, request *Request, answer Answer) error {
	o := Objection{Gate: request.Gate, By: answer.By, Through: answer.Through, At: d.now().UTC(), Reason: tidy(answer.Reason)}
	_, err := store.First(ctx, d.bucket, o.key(request.Run), storedObjection{run.Current(), o})
	return err
}

// Objections returns those to some of a run's requests.
func (d *Desk) Objections(ctx context.Context, runName string, gates ...run.Gate) (all Objections, err error) {
	for _, gate := range gates {
		found, err := inFolder[storedObjection](ctx, d.bucket, runName, run.ObjectionsFolder(gate))
		if err != nil {
			return nil, err
		}
		for _, stored := range found {
			all = append(all, stored.Objection)
		}
	}
	slices.SortStableFunc(all, func(a, b Objection) int { return a.At.Compare(b.At) })
	return all, nil
}

// Announce mails each objection to a request that nobody has been told of. It mails first and records that second,
// so a crash between the two repeats a mail, and never loses one.
func (d *Desk) Announce(ctx context.Context, request *Request) error {
	all, err := d.Objections(ctx, request.Run, request.Gate)
	if all = slices.DeleteFunc(all, func(o Objection) bool { return o.Told }); err != nil || len(all) == 0 {
		return err
	}
	outlook, err := d.Outlook(ctx, request.Run)
	if err != nil {
		return err
	}
	err = d.Tell(ctx, notice.Notice{
		Title:  fmt.Sprintf("%s: a rejection came after the %s decision", request.App, request.Gate),
		Extent: request.Notice.Extent, Lead: strings.Join(all.Section().Items, "\n"), Warning: outlook.String(), Facts: request.facts(),
	})
	for i := 0; err == nil && i < len(all); i++ {
		all[i].Told = true
		err = d.bucket.Save(ctx, all[i].key(request.Run), storedObjection{run.Current(), all[i]})
	}
	return err
}

func (r *Request) facts() []notice.Fact {
	return []notice.Fact{{Label: "Account", Value: r.Account}, {Label: "Run", Value: r.Run}}
}
