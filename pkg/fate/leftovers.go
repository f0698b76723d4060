package fate

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/inventory"
	"ecsodus/pkg/retain"
)

const (
	functionType         = "AWS::Lambda::Function"
	roleType             = "AWS::IAM::Role"
	stateMachineType     = "AWS::StepFunctions::StateMachine"
	secretAttachmentType = "AWS::SecretsManager::SecretTargetAttachment"
)

// whyNoObject says what a type of CloudFormation's own does in place of making an AWS object, in any kind of stack.
// It returns "" for any other type.
func whyNoObject(resourceType string) string {
	switch {
	case resourceType == secretAttachmentType:
		return "It only wrote the database's address into the secret, and is no AWS object."
	case resourceType == "AWS::CDK::Metadata":
		return "It only names the CDK constructs that wrote the template, and is no AWS object."
	case retain.Exempt(resourceType):
		return "It only ordered the stack's creation, and is no AWS object. It takes no update, so it goes with its stack without Retain."
	}
	return ""
}

// leftovers returns the stack's resources that serve CloudFormation alone, each with the reason.
func (a *assessment) leftovers(users userIndex) map[string]string {
	if a.template == nil {
		return nil
	}
	leftovers := a.pipelineLeftovers(users)
	var objects []*cfn.Resource
	for _, r := range a.template.Resources {
		if reason := whyNoObject(r.Type); reason != "" {
			leftovers[r.LogicalID] = reason
		}
		if !a.stack.CopilotHandles(r) {
			continue
		}
		leftovers[r.LogicalID] = "It is the handle of one of Copilot's custom resources, and no AWS object."
		for _, h := range helpers {
			for _, helper := range a.named(r, h.property, h.resourceType) {
				leftovers[helper.LogicalID], objects = h.reason, append(objects, helper)
				for _, role := range a.named(helper, h.roleProperty, roleType) {
					leftovers[role.LogicalID], objects = h.roleReason, append(objects, role)
				}
			}
		}
	}
	spare(leftovers, objects, func(r *cfn.Resource) bool { return a.neededBySurvivor(r, leftovers, users) })
	return leftovers
}

// helpers are what a property of one of Copilot's custom resources can name. Each has a role.
var helpers = []struct{ property, resourceType, reason, roleProperty, roleReason string }{
	{"ServiceToken", functionType, "It only serves one of Copilot's custom resources.", "Role", "Only the handlers of Copilot's custom resources use it."},
	{"StateMachineARN", stateMachineType, "It only copies the site's files during a Copilot deploy.", "RoleArn", "Only the state machine that copies the site's files uses it."},
}

// spare takes what is needed out of the leftovers, which are offered for deletion. Sparing a function
// makes it a survivor that needs its role, hence the loop.
func spare(leftovers map[string]string, candidates []*cfn.Resource, needed func(*cfn.Resource) bool) {
	for spared := true; spared; {
		spared = false
		for _, r := range candidates {
			if leftovers[r.LogicalID] != "" && needed(r) {
				delete(leftovers, r.LogicalID)
				spared = true
			}
		}
	}
}

func (a *assessment) neededBySurvivor(r *cfn.Resource, leftovers map[string]string, users userIndex) bool {
	return slices.ContainsFunc(users.of(a.stack, r.LogicalID), func(u user) bool { return u.stack != a.stack.Path || leftovers[u.logicalID] == "" })
}

// named returns the resources of one type that a property refers to.
func (a *assessment) named(r *cfn.Resource, property, resourceType string) []*cfn.Resource {
	var found []*cfn.Resource
	for _, logicalID := range r.Properties.Get(property).References() {
		if target := a.template.Resource(logicalID); target != nil && target.Type == resourceType {
			found = append(found, target)
		}
	}
	return found
}

// user is a resource that needs another. With no logical id it stands for the importers of an export,
// or for the stack itself.
type user struct{ stack, logicalID string }

// userIndex finds who needs a resource: by reference within its stack, or by name from anywhere.
type userIndex struct {
	byReference map[user][]user
	// byWord has only the words by which a resource is looked up.
	byWord map[string]*[]user
}

// wordsOf returns the parts of an ARN, among which is the name of a function or role.
func wordsOf(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(c rune) bool {
		return c != '-' && c != '_' && (c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c))
	})
}

func indexUsers(inv *inventory.Inventory, assessed map[string]*assessment) userIndex {
	index := userIndex{byReference: map[user][]user{}, byWord: map[string]*[]user{}}
	for _, r := range inv.Resources() {
		index.byWord[longestWord(r.PhysicalID)] = new([]user)
	}
	for _, stack := range inv.Stacks {
		a := assessed[stack.Path]
		// Copilot up to v1.12 ran a handler as the stacks' own service role.
		index.addText(user{stack: stack.Path}, stack.RoleARN)
		for _, export := range stack.Exports {
			if len(export.ImportedBy) > 0 {
				index.addText(user{stack: stack.Path}, export.Value)
			}
		}
		for _, r := range stack.Resources {
			u := user{stack.Path, r.LogicalID}
			index.addText(u, string(r.Live))
			if a.template == nil || a.template.Resource(r.LogicalID) == nil {
				continue
			}
			declared := a.template.Resource(r.LogicalID)
			for _, value := range a.scope.Properties(declared).Leaves() {
				text, _ := value.Text()
				index.addText(u, text)
			}
			for _, logicalID := range declared.Properties.References() {
				target := user{stack.Path, logicalID}
				index.byReference[target] = append(index.byReference[target], u)
			}
		}
		if a.template == nil {
			index.addText(user{stack: stack.Path}, stack.Template)
		}
	}
	return index
}

func (index userIndex) addText(u user, text string) {
	for w := range wordsOf(text) {
		if users := index.byWord[w]; users != nil && (len(*users) == 0 || (*users)[len(*users)-1] != u) {
			*users = append(*users, u)
		}
	}
}

// of lists a resource's users. A name with dots or other marks in it is looked up by its longest
// word, which can find too many users but never too few.
func (index userIndex) of(stack *inventory.Stack, logicalID string) []user {
	users := index.byReference[user{stack.Path, logicalID}]
	if r := stack.Resource(logicalID); r != nil {
		return slices.Concat(users, *index.byWord[longestWord(r.PhysicalID)])
	}
	return users
}

func longestWord(text string) (longest string) {
	for w := range wordsOf(text) {
		if len(w) > len(longest) {
			longest = w
		}
	}
	return longest
}
