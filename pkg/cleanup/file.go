package cleanup

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/run"
	"ecsodus/pkg/textfile"
)

// scriptFile held a run's list before cleanup.json did. It is read, and never run.
const scriptFile = "cleanup.sh"

// listFiles are the files in which a run's folder may hold its list.
var listFiles = []struct {
	name  string
	parse func([]byte) (*run.Cleanup, error)
}{{scriptFile, parseScript}, {run.CleanupFile, parseList}}

func parseList(text []byte) (*run.Cleanup, error) {
	var list run.Cleanup
	if err := textfile.UnmarshalJSON(text, &list); err != nil {
		return nil, err
	}
	if list.FormatVersion > run.FormatVersion {
		return nil, errors.New("a newer ecsodus wrote it")
	}
	if list.FormatVersion < 1 || list.Leftovers == nil {
		return nil, errors.New("it is no list of leftovers")
	}
	return &list, validate(&list)
}

// shellWord is enough for the script's calls: no name of AWS's has a quote in it.
var shellWord = regexp.MustCompile(`'[^']*'|\S+`)

// parseScript reads the calls that end the script.
func parseScript(text []byte) (*run.Cleanup, error) {
	list := &run.Cleanup{}
	_, calls, found := strings.Cut(string(text), "# Every check comes before any deletion.")
	if !found && strings.Contains(string(text), "This hand-off has no leftovers to delete.") {
		return list, nil
	}
	for line := range strings.Lines(calls) {
		words := shellWord.FindAllString(line, -1)
		for i, word := range words {
			words[i] = strings.Trim(word, "'")
		}
		switch n := len(words); {
		case n == 0, strings.HasPrefix(words[0], "#"), words[0] == "require_account":
		case words[0] == "require_gone" && n == 4:
			list.Gone = append(list.Gone, run.Named{Account: words[1], Region: words[2], Name: words[3]})
		case words[0] == "require_no_other_environment" && n >= 4:
			app := strings.TrimSuffix(strings.TrimPrefix(words[3], cloud.RecordsPath), "/environments/")
			list.Whole = &run.WholeApp{Named: run.Named{Account: words[1], Region: words[2], Name: app}, Environments: words[4:]}
		case (words[0] == "leftover" || words[0] == "by_hand") && n == 5:
			at := run.Named{Account: words[1], Region: words[2], Name: words[4]}
			list.Leftovers = append(list.Leftovers, run.Leftover{Type: words[3], Named: at, ByHand: words[0] == "by_hand"})
		case words[0] == "finish":
			return list, validate(list)
		default:
			return nil, fmt.Errorf("ecsodus did not write its line %q", strings.TrimSpace(line))
		}
	}
	return nil, errors.New("it is cut short, or ecsodus did not write it")
}

// validate refuses a list that ecsodus cannot have written, so that nothing of it is deleted.
func validate(list *run.Cleanup) error {
	incomplete := func(n run.Named) bool { return n.Account == "" || n.Region == "" || n.Name == "" }
	if slices.ContainsFunc(list.Gone, incomplete) || len(list.Leftovers) > 0 && len(list.Gone) == 0 {
		return errors.New("it does not say which stacks must be gone first")
	}
	for i, l := range list.Leftovers {
		switch {
		case incomplete(l.Named):
			return fmt.Errorf("leftover %d lacks its account, region or name", i+1)
		case strings.ContainsFunc(l.Name, unicode.IsControl):
			return fmt.Errorf("%q is no name that AWS could have", l.Name)
		case !l.ByHand && deleters[l.Type].delete == nil:
			return fmt.Errorf("%q has the type %q, which ecsodus cannot delete", l.Name, l.Type)
		case l.Type == recordType && !strings.HasPrefix(l.Name, cloud.RecordsPath):
			return fmt.Errorf("%q is none of Copilot's records", l.Name)
		}
	}
	return nil
}
