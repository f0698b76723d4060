package cleanup

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"ecsodus/pkg/inventory"
	"ecsodus/pkg/run"
	"ecsodus/pkg/store"
	"ecsodus/pkg/textfile"
)

// Role is one of Copilot's own administrator roles.
type Role struct {
	Account string `json:"account"`
	Name    string `json:"name"`
}

// RetiredRole is a role that has left the Terraform. No use of it after At is the migration's.
type RetiredRole struct {
	Role
	At time.Time
}

type retiredFile struct {
	run.Format
	At    time.Time `json:"at"`
	Roles []Role    `json:"roles"`
}

// Retired returns run.RetiredFile for a run that finished at this time.
func Retired(roles []Role, at time.Time) []byte {
	text, _ := store.Encode(retiredFile{run.Current(), at.UTC(), append([]Role{}, roles...)}) // Strings and a time cannot fail.
	return text
}

var (
	accountID   = regexp.MustCompile(`^[0-9]{12}$`)
	copilotRole = regexp.MustCompile(`^[\w+=,.@-]+-(CFNExecutionRole|EnvManagerRole|adminrole|executionrole|DNSDelegationRole)$`)
)

func parseRetired(text []byte) (*retiredFile, error) {
	var file retiredFile
	if err := textfile.UnmarshalJSON(text, &file); err != nil {
		return nil, err
	}
	if file.FormatVersion > run.FormatVersion {
		return nil, errors.New("a newer ecsodus wrote it")
	}
	if file.FormatVersion < 1 || file.At.IsZero() || file.Roles == nil {
		return nil, errors.New("it is no dated list of roles")
	}
	for _, role := range file.Roles {
		if !accountID.MatchString(role.Account) || !copilotRole.MatchString(role.Name) {
			return nil, fmt.Errorf("%q in account %q is none of Copilot's administrator roles", role.Name, role.Account)
		}
	}
	return &file, nil
}

// readRetired gives each role the time of the last run that retired it, and leaves out one that a stack has held since.
func readRetired(dirs []string, parts []*part) (roles []RetiredRole, err error) {
	last := map[Role]time.Time{}
	for _, dir := range dirs {
		file, err := readIfThere(filepath.Join(dir, run.RetiredFile), parseRetired)
		if err != nil {
			return nil, err
		}
		for _, role := range cmp.Or(file, &retiredFile{}).Roles {
			if file.At.After(last[role]) {
				last[role] = file.At
			}
		}
	}
	for role, at := range last {
		if !slices.ContainsFunc(parts, func(p *part) bool { return p.inv != nil && p.inv.TakenAt.After(at) && holds(p.inv, role) }) {
			roles = append(roles, RetiredRole{role, at})
		}
	}
	slices.SortFunc(roles, func(a, b RetiredRole) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Name, b.Name))
	})
	return roles, nil
}

func holds(inv *inventory.Inventory, role Role) bool {
	for stack, r := range inv.Resources() {
		if stack.Account == role.Account && r.PhysicalID == role.Name {
			return true
		}
	}
	return false
}
