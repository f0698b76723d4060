package approval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"ecsodus/pkg/run"
	"ecsodus/pkg/store"
)

// Vote is one person's approval.
type Vote struct {
	// Approver is the address that it counts for. An IAM identity may have none where one approval is enough.
	Approver string `json:"approver,omitempty"`
	// By is an IAM identity, or the address that a link was issued to: a link shows possession, not identity.
	By      string    `json:"by"`
	Through Channel   `json:"through"`
	At      time.Time `json:"at"`
}

type storedVote struct {
	run.Format
	Vote
	Digests map[string]string `json:"digests"`
}

// ErrWhichApprover means that an answer could not be counted for one of the approvers. Nothing was stored.
var ErrWhichApprover = errors.New("nothing was recorded")

// vote stores an approval, unless that person's is among the earlier ones.
func (d *Desk) vote(ctx context.Context, request *Request, answer Answer, earlier []Vote) error {
	approver, err := request.approverOf(answer)
	if err != nil {
		return err
	}
	if hasVoted(earlier, approver) {
		return nil
	}
	// A file for each voter means that no write can lose another's vote.
	name := run.Digest([]byte(approver + "\n" + answer.By))[:16] + ".json"
	_, err = store.First(ctx, d.bucket, run.Key(request.Run, path.Join(run.VotesFolder(request.Gate), name)),
		storedVote{run.Current(), Vote{approver, answer.By, answer.Through, d.now().UTC()}, request.Digests})
	return err
}

// LinksOnly reports a request that several must approve. Only a link shows which of them answers: anybody can claim a name.
func (r *Request) LinksOnly() bool { return r.Required > 1 }

// approverOf returns the address that an answer counts for.
// An IAM user or session that is named after an approver, as single sign-on often does, is that approver.
func (r *Request) approverOf(answer Answer) (string, error) {
	if answer.Through == throughLink {
		return answer.By, nil
	}
	if r.LinksOnly() {
		return "", fmt.Errorf("%w: %d different people must agree, so only their links approve", ErrWhichApprover, r.Required)
	}
	known := func(name string) string {
		if i := slices.IndexFunc(r.Approvers, func(address string) bool { return strings.EqualFold(address, strings.TrimSpace(name)) }); i >= 0 {
			return r.Approvers[i]
		}
		return ""
	}
	named, claimed := known(path.Base(answer.By)), known(answer.As)
	switch {
	case answer.As != "" && claimed == "":
		return "", fmt.Errorf("%w: %s is not one of the approvers", ErrWhichApprover, answer.As)
	case named != "" && claimed != "" && named != claimed:
		return "", fmt.Errorf("%w: you are signed in as %s, not as %s", ErrWhichApprover, named, claimed)
	}
	return cmp.Or(named, claimed), nil
}

// Votes returns the approvals that count, oldest first: one for each approver. It writes nothing.
func (d *Desk) Votes(ctx context.Context, request *Request) (counted []Vote, err error) {
	cast, err := inFolder[storedVote](ctx, d.bucket, request.Run, run.VotesFolder(request.Gate))
	slices.SortStableFunc(cast, func(a, b storedVote) int { return a.At.Compare(b.At) })
	for _, vote := range cast {
		valid := maps.Equal(vote.Digests, request.Digests) && (vote.Through == throughLink || !request.LinksOnly())
		if valid && !hasVoted(counted, vote.Approver) {
			counted = append(counted, vote.Vote)
		}
	}
	return counted, err
}

func hasVoted(votes []Vote, approver string) bool {
	return slices.ContainsFunc(votes, func(vote Vote) bool { return vote.Approver == approver })
}

// Tally says how far a request that is open has come with these votes.
func (r *Request) Tally(votes []Vote) string {
	if len(votes) == 0 {
		return "Nobody has approved yet."
	}
	return fmt.Sprintf("It has %d of the %d approvals that it needs: %s.", len(votes), r.Required, voters(votes))
}

func voters(votes []Vote) string {
	var names []string
	for _, vote := range votes {
		switch {
		case vote.Through == throughLink:
			names = append(names, "through the link issued to "+vote.By)
		case vote.Approver != "":
			names = append(names, fmt.Sprintf("by %s as %s", vote.By, vote.Approver))
		default:
			names = append(names, "by "+vote.By)
		}
	}
	return strings.Join(names, " and ")
}
