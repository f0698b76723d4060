package inventory

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"ecsodus/pkg/cfn"
)

// Scopes resolves the templates of an inventory's stacks against each other. It is safe for
// concurrent use, as long as the stacks' templates, parameters, outputs and ids stay as they are.
type Scopes struct {
	inv *Inventory
	// secretParameters is worked out when it is first needed.
	secretParameters func() map[storedParameter]bool
	// stacks holds the *stackScopes of each *Stack.
	stacks sync.Map
}

type stackScopes struct {
	// full knows other stacks' outputs, and local does not. Asking local whether an output is
	// secret cannot lead back to the stack that asked.
	full, local *cfn.Scope
	err         error
}

// Scopes returns a new, empty cache of the stacks' scopes.
func (inv *Inventory) Scopes() *Scopes {
	return &Scopes{inv: inv, secretParameters: sync.OnceValue(inv.secretParameters)}
}

// Of returns a stack's parsed template and the scope that resolves it.
func (s *Scopes) Of(stack *Stack) (*cfn.Template, *cfn.Scope, error) {
	scopes := s.get(stack)
	if scopes.err != nil {
		return nil, nil, scopes.err
	}
	return scopes.full.Template, scopes.full, nil
}

// Properties resolves those of a stack's resource. They are absent if its template cannot be read, or does not declare it.
func (s *Scopes) Properties(stack *Stack, logicalID string) cfn.Value {
	template, scope, err := s.Of(stack)
	if err != nil || template.Resource(logicalID) == nil {
		return cfn.Value{}
	}
	return scope.Properties(template.Resource(logicalID))
}

func (s *Scopes) get(stack *Stack) *stackScopes {
	scopes, built := s.stacks.Load(stack)
	if !built {
		scopes, _ = s.stacks.LoadOrStore(stack, s.build(stack))
	}
	return scopes.(*stackScopes)
}

func (s *Scopes) build(stack *Stack) *stackScopes {
	template, err := stack.Parsed()
	if err != nil {
		return &stackScopes{err: fmt.Errorf("%s, %w", stack.Path, err)}
	}
	local := cfn.Scope{
		Template: template,
		Account:  stack.Account, Region: stack.Region, StackName: stack.Name, StackID: stack.ID,
		Parameters:  s.parameters(stack),
		PhysicalIDs: map[string]string{},
		HoldsSecret: func(reference string) bool { return s.holdsSecret(stack, reference) },
	}
	types := map[string]string{}
	for _, r := range stack.Resources {
		if r.OutOfBand == nil {
			local.PhysicalIDs[r.LogicalID], types[r.LogicalID] = r.PhysicalID, r.Type
		}
	}
	full := local
	full.Import = func(export string) cfn.Value { return s.export(stack, export) }
	full.Attribute = func(logicalID, name string) cfn.Value {
		return s.attribute(stack, Resource{LogicalID: logicalID, Type: types[logicalID], PhysicalID: local.PhysicalIDs[logicalID]}, name)
	}
	return &stackScopes{full: &full, local: &local}
}

// parameters keeps a value secret when a parent passes it to a child that does not mark it NoEcho.
func (s *Scopes) parameters(stack *Stack) map[string]cfn.Value {
	var passed cfn.Value
	if parent := s.inv.Stack(stack.Parent); parent != nil && len(parent.Path) < len(stack.Path) {
		if scope := s.get(parent).local; scope != nil {
			if wrapper := scope.Template.Resource(stack.Wrapper); wrapper != nil {
				passed = scope.Properties(wrapper).Get("Parameters")
			}
		}
	}
	values := make(map[string]cfn.Value, len(stack.Parameters))
	for name, text := range stack.Parameters {
		values[name] = cfn.Text(text)
		if text == masked || passed.Get(name).Secret() {
			values[name] = cfn.Secret("parameter %s is given a secret", name)
		}
	}
	return values
}

func (s *Scopes) attribute(stack *Stack, r Resource, name string) cfn.Value {
	switch r.Type {
	case cfn.StackType:
		if output, ok := strings.CutPrefix(name, "Outputs."); ok {
			return s.output(output, func(other *Stack) bool { return other.Parent == stack.Path && other.Wrapper == r.LogicalID })
		}
	case parameterType:
		if name == "Value" && s.holdsSecret(stack, r.PhysicalID) {
			return cfn.Secret("parameter %s is built from a secret", r.LogicalID)
		}
	case "Custom::EnvControllerFunction":
		// The controller answers with its environment's outputs.
		if stack.CopilotHandles(s.get(stack).local.Template.Resource(r.LogicalID)) {
			return s.output(name, func(other *Stack) bool {
				return other.Kind == KindEnvironment && other.Environment == stack.Environment
			})
		}
	}
	if IsCustom(r.Type) && s.GivesSecret(stack, r.LogicalID) {
		return cfn.Secret("the handler of %s is given a secret", r.LogicalID)
	}
	if slices.Contains(secretAttributes[r.Type], name) {
		return cfn.Secret("%s of %s is a secret", name, r.LogicalID)
	}
	if r.PhysicalID == "" {
		return cfn.Value{}
	}
	if slices.Contains(idAttributes[r.Type], name) {
		return cfn.Text(r.PhysicalID)
	}
	if form, ok := arnForms[r.Type]; ok && name == "Arn" {
		return cfn.Text(strings.NewReplacer(
			"{partition}", cfn.Partition(stack.Region), "{region}", stack.Region, "{account}", stack.Account, "{id}", r.PhysicalID,
		).Replace(form))
	}
	return cfn.Value{}
}

// GivesSecret says whether a user's custom resource passes a secret to its handler, which may answer with it.
func (s *Scopes) GivesSecret(stack *Stack, logicalID string) bool {
	local := s.get(stack).local
	if local == nil {
		return false
	}
	declared := local.Template.Resource(logicalID)
	return declared != nil && !stack.CopilotHandles(declared) && local.Properties(declared).Secret()
}

// secretAttributes holds the attributes by which CloudFormation gives out a credential that it has made.
var secretAttributes = map[string][]string{
	cfn.APIKeyType:                 {"ApiKey", "ApiKeyId", "Arn"},
	"AWS::Cognito::UserPoolClient": {"ClientSecret"},
	"AWS::IAM::AccessKey":          {"SecretAccessKey"},
}

// idAttributes lists the attributes that equal a resource's physical id.
var idAttributes = map[string][]string{
	"AWS::EC2::SecurityGroup":                    {"GroupId"},
	"AWS::EC2::Subnet":                           {"SubnetId"},
	"AWS::EC2::VPC":                              {"VpcId"},
	"AWS::EFS::FileSystem":                       {"FileSystemId"},
	"AWS::ElasticLoadBalancingV2::Listener":      {"ListenerArn"},
	"AWS::ElasticLoadBalancingV2::LoadBalancer":  {"LoadBalancerArn"},
	"AWS::ElasticLoadBalancingV2::TargetGroup":   {"TargetGroupArn"},
	"AWS::KMS::Key":                              {"KeyId"},
	"AWS::Route53::HostedZone":                   {"Id"},
	"AWS::SNS::Topic":                            {"TopicArn"},
	"AWS::SQS::Queue":                            {"QueueUrl"},
	"AWS::ServiceDiscovery::PrivateDnsNamespace": {"Id"},
	"AWS::ServiceDiscovery::Service":             {"Id"},
	"AWS::StepFunctions::StateMachine":           {"Arn"},
}

// arnForms holds the ARNs that follow from a physical id alone. A role's does not: it has a path.
var arnForms = map[string]string{
	"AWS::DynamoDB::Table":  "arn:{partition}:dynamodb:{region}:{account}:table/{id}",
	"AWS::ECR::Repository":  "arn:{partition}:ecr:{region}:{account}:repository/{id}",
	"AWS::ECS::Cluster":     "arn:{partition}:ecs:{region}:{account}:cluster/{id}",
	"AWS::KMS::Key":         "arn:{partition}:kms:{region}:{account}:key/{id}",
	"AWS::Lambda::Function": "arn:{partition}:lambda:{region}:{account}:function:{id}",
	"AWS::S3::Bucket":       "arn:{partition}:s3:::{id}",
}

// output returns an output of the first stack that matches.
func (s *Scopes) output(name string, matches func(*Stack) bool) cfn.Value {
	stack := find(s.inv.Stacks, matches)
	if stack == nil {
		return cfn.Value{}
	}
	text, ok := stack.Outputs[name]
	if !ok {
		return cfn.Unknown("%s has no output %s", stack.Path, name)
	}
	scope := s.get(stack).local
	if text == masked || scope != nil && scope.Resolve(scope.Template.Root.Get("Outputs").Get(name).Get("Value")).Secret() {
		return cfn.Secret("output %s of %s is built from a secret", name, stack.Path)
	}
	return cfn.Text(text)
}

// export finds an export in the importer's own account and region, which is as far as one reaches.
func (s *Scopes) export(importer *Stack, name string) cfn.Value {
	for _, stack := range s.inv.Stacks {
		i := slices.IndexFunc(stack.Exports, func(e Export) bool { return e.Name == name })
		if i < 0 || stack.Account != importer.Account || stack.Region != importer.Region {
			continue
		}
		for output, text := range stack.Outputs {
			if text == stack.Exports[i].Value && s.output(output, func(other *Stack) bool { return other == stack }).Secret() {
				return cfn.Secret("export %s is built from a secret", name)
			}
		}
		return cfn.Text(stack.Exports[i].Value)
	}
	return cfn.Value{}
}
