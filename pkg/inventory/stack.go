package inventory

import (
	"encoding/json"
	"sync/atomic"
	"time"

	"ecsodus/pkg/cfn"
)

// Kind is the part that a stack plays in a Copilot app.
type Kind string

// The kinds of stack.
const (
	KindApp         Kind = "app"
	KindInstance    Kind = "stackset-instance"
	KindEnvironment Kind = "environment"
	KindWorkload    Kind = "workload"
	KindNested      Kind = "nested"
	KindTask        Kind = "task"
	KindPipeline    Kind = "pipeline"
)

// Place says where a stack lies in the app.
type Place struct {
	// Path is the stack's name; "<parent's path>/<wrapper>" for a nested stack; and
	// "<StackSet>@<region>" for an instance.
	Path    string `json:"path"`
	Kind    Kind   `json:"kind"`
	Account string `json:"account"`
	Region  string `json:"region"`
	// Environment and Workload are inherited by nested stacks.
	Environment string `json:"environment,omitempty"`
	Workload    string `json:"workload,omitempty"`
	// Parent is the path of a nested stack's parent, and Wrapper its logical id there.
	Parent  string `json:"parent,omitempty"`
	Wrapper string `json:"wrapper,omitempty"`
}

// Stack is one deployed CloudFormation stack.
type Stack struct {
	Place
	Name   string `json:"name"`
	ID     string `json:"id"`
	Status string `json:"status"`
	// UpdatedAt is the creation time until the first update.
	UpdatedAt    time.Time `json:"updatedAt"`
	RoleARN      string    `json:"roleArn,omitempty"`
	Capabilities []string  `json:"capabilities,omitempty"`
	// Parameters, Outputs and Exports have "****" for a value that is built from a secret.
	Parameters map[string]string `json:"parameters,omitempty"`
	Outputs    map[string]string `json:"outputs,omitempty"`
	Exports    []Export          `json:"exports,omitempty"`
	Tags       map[string]string `json:"tags,omitempty"`
	// LookedUp holds what each parameter of an SSM type names in Parameter Store. Only MaskSecrets needs it.
	LookedUp map[string]string `json:"-"`
	// Template is the original text as deployed. Unless it comes from a copy, it may have "?" for each
	// character outside ASCII, as parameters and outputs do.
	Template string `json:"template"`
	// TemplateCopy is the S3 address of the copy that Template was taken from, if any.
	TemplateCopy string `json:"templateCopy,omitempty"`
	// Resources are those that exist: none for a resource switched off by its Condition.
	Resources []*Resource `json:"resources"`
	// Pipelines holds those of a pipeline's stack.
	Pipelines []Pipeline `json:"pipelines,omitempty"`
	// Problem says why the stack cannot be handed off as it stands, and what to do.
	Problem string `json:"problem,omitempty"`

	// parsed holds a parsedTemplate.
	parsed atomic.Value
}

type parsedTemplate struct {
	text     string
	template *cfn.Template
}

// Parsed returns the stack's template. All callers share it, so none may edit it.
func (s *Stack) Parsed() (*cfn.Template, error) {
	if last, ok := s.parsed.Load().(parsedTemplate); ok && last.template != nil && last.text == s.Template {
		return last.template, nil
	}
	template, err := cfn.Parse([]byte(s.Template))
	if err == nil {
		s.parsed.Store(parsedTemplate{s.Template, template})
	}
	return template, err
}

// ForgetParsed frees the parsed templates, which take several times the memory of their text.
func (inv *Inventory) ForgetParsed() {
	for _, s := range inv.Stacks {
		s.parsed.Store(parsedTemplate{})
	}
}

// Export is an exported output.
type Export struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// ImportedBy holds stack names, foreign stacks included.
	ImportedBy []string `json:"importedBy,omitempty"`
}

// Resource is one object of a stack.
type Resource struct {
	LogicalID  string `json:"logicalId"`
	Type       string `json:"type"`
	PhysicalID string `json:"physicalId"`
	Status     string `json:"status,omitempty"`
	// OutOfBand is set for an object that the stack uses or made but does not list. Its LogicalID
	// is then a name of ours, unique in the stack.
	OutOfBand *OutOfBand `json:"outOfBand,omitempty"`
	// Live is the state that its type's mapping read. Only that mapping knows the shape.
	Live json.RawMessage `json:"live,omitempty"`
	// Generated is what the provider made of it, where ecsodus has no whole mapping.
	Generated []Generated `json:"generated,omitempty"`
	// Problem says why Live is missing although the type has a mapping, and what to do.
	Problem string `json:"problem,omitempty"`
	// External, when not empty, says why its mapping never imports it. That does not keep its stack.
	External string `json:"external,omitempty"`
}

// OutOfBand describes an object that no stack lists.
type OutOfBand struct {
	// Origin says what made it or uses it.
	Origin string `json:"origin"`
	// External, when not empty, says why it is never imported.
	External string `json:"external,omitempty"`
	// WhileKept, when not empty, says why it is an external reference as long as its stack is kept.
	WhileKept string `json:"whileKept,omitempty"`
	// Notice, when not empty, says why the report points it out.
	Notice string `json:"notice,omitempty"`
}

// Resource returns the resource with this logical id, or nil.
func (s *Stack) Resource(logicalID string) *Resource {
	return find(s.Resources, func(r *Resource) bool { return r.LogicalID == logicalID })
}
