package gate

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"ecsodus/pkg/textfile"
)

// State passes when a state holds each of the root's objects and nothing else. It takes a state
// file, the output of "terraform show -json", or that of "terraform state list", which has no ids
// to check.
func State(root Root, state []byte) Result {
	c := newCoverage("state", "state", root)
	d, err := readDocument(state)
	checked := "each with its id"
	switch {
	case err != nil:
	case d.kind == rawState:
		err = eachInstance(d.text, c.checkInstance)
	case d.kind == shownState:
		err = c.checkShownState(d.text)
	case d.kind == notJSON && root.Edited:
		return c.refusal(`an edited root is matched by id, and a state list has none; save the output of "terraform show -json"`)
	case d.kind == notJSON:
		checked = "by address only, since a state list has no ids"
		err = c.checkStateList(string(d.text))
	case d.kind == otherJSON:
		err = errors.New("it is JSON of another kind")
	default:
		err = errors.New("it is a plan")
	}
	if err != nil {
		return c.refusal(`the state cannot be read: %v; save the output of "terraform show -json" or "terraform state list"`, err)
	}
	c.requireAll("apply the import plan")
	return c.result(fmt.Sprintf("%s in the state, %s", plural(c.count, "resource"), checked))
}

func (c *coverage) checkInstance(in instance) {
	c.countIfClean(func() {
		if imp, ok := c.admit(in); ok {
			c.identify(imp, in.attributes)
		}
	})
}

func (c *coverage) checkShownState(text []byte) error {
	var state tfjson.State
	if err := textfile.UnmarshalJSON(text, &state); err != nil || state.Values == nil {
		return err
	}
	eachResource(state.Values.RootModule, func(r *tfjson.StateResource) {
		c.checkInstance(instance{
			address: r.Address, mode: string(r.Mode), resourceType: r.Type, provider: r.ProviderName,
			deposed: r.DeposedKey != "", tainted: r.Tainted, attributes: r.AttributeValues,
		})
	})
	return nil
}

// stateFile is Terraform's own state format, which has been version 4 since Terraform 0.12.
type stateFile struct {
	Version   int
	Resources []struct {
		Module, Mode, Type, Name, Provider string
		Instances                          []struct {
			IndexKey        any `json:"index_key"`
			Status, Deposed string
			Attributes      map[string]any
		}
	}
}

var providerConfig = regexp.MustCompile(`^provider\["([^"]+)"\](\.[\w-]+)?$`)

func eachInstance(text []byte, visit func(instance)) error {
	var state stateFile
	if err := textfile.UnmarshalJSON(text, &state); err != nil {
		return err
	}
	if state.Version != 4 {
		return fmt.Errorf("it has version %d, not 4", state.Version)
	}
	for _, r := range state.Resources {
		address := r.Type + "." + r.Name
		if r.Mode == "data" {
			address = "data." + address
		}
		if r.Module != "" {
			address = r.Module + "." + address
		}
		for _, object := range r.Instances {
			in := instance{
				address: address, mode: r.Mode, resourceType: r.Type, provider: providerConfig.ReplaceAllString(r.Provider, "$1"),
				deposed: object.Deposed != "", tainted: object.Status != "", attributes: object.Attributes,
			}
			if object.IndexKey != nil {
				in.address += fmt.Sprintf("[%#v]", object.IndexKey)
			}
			visit(in)
		}
	}
	return nil
}

var resourceAddress = regexp.MustCompile(`^[\pL_][\pL\pN_-]*(\[.+\])?(\.[\pL_][\pL\pN_-]*(\[.+\])?)+$`)

// maxStateLines is far above any root: a stack has 500 resources at most.
const maxStateLines = 100_000

func (c *coverage) checkStateList(text string) error {
	if max(strings.Count(text, "\n"), strings.Count(text, "\r")) > maxStateLines {
		return fmt.Errorf("it has more than %d lines, which is the limit", maxStateLines)
	}
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		address := strings.TrimSpace(line)
		switch {
		case address == "":
		case !resourceAddress.MatchString(address):
			// The line is not quoted: in the wrong file it could hold a secret.
			return fmt.Errorf("line %d is not a resource address", number)
		case strings.HasPrefix(address, "data."):
			c.refuseUnmanaged(address, "data")
		default:
			c.countIfClean(func() { c.claim(address) })
		}
	}
	return nil
}
