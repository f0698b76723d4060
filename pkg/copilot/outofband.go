package copilot

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/inventory"
)

// addOutOfBand adds to each stack the objects that it uses but that no stack lists.
func addOutOfBand(inv *inventory.Inventory) {
	owned := map[string]bool{}
	for _, r := range inv.Resources() {
		owned[r.PhysicalID] = true
	}
	for _, object := range inv.Owned() {
		owned[object.ID] = true
	}
	scopes := inv.Scopes()
	for _, stack := range inv.Stacks {
		template, scope, err := scopes.Of(stack)
		if err != nil {
			// Such a stack is kept, with this error as the reason, when fates are decided.
			continue
		}
		found := externals{stack: stack, owned: owned, byID: map[string]*inventory.Resource{}}
		for _, r := range template.Resources {
			if stack.Resource(r.LogicalID) == nil {
				continue
			}
			properties := scope.Properties(r)
			switch r.Type {
			case "AWS::ECS::TaskDefinition":
				found.addSecrets(r.LogicalID, properties)
			case appRunnerServiceType:
				image := properties.Get("SourceConfiguration").Get("ImageRepository").Get("ImageConfiguration")
				for _, secret := range image.Get("RuntimeEnvironmentSecrets").Items() {
					found.addSecret(r.LogicalID, secret.Get("Value").Plain())
				}
			}
			for _, value := range properties.Leaves() {
				found.addLiteral(r.LogicalID, value.Plain())
			}
		}
		for _, name := range slices.Sorted(maps.Keys(stack.Outputs)) {
			found.addLiteral("output "+name, stack.Outputs[name])
		}
		stack.Resources = append(stack.Resources, slices.SortedFunc(maps.Values(found.byID), func(a, b *inventory.Resource) int {
			return cmp.Compare(a.LogicalID, b.LogicalID)
		})...)
	}
}

// externals collects one stack's external references.
type externals struct {
	stack *inventory.Stack
	owned map[string]bool
	byID  map[string]*inventory.Resource
}

func (e externals) add(resourceType, id, user, why string) {
	if id == "" || e.owned[id] || e.byID[id] != nil {
		return
	}
	// A real logical id is alphanumeric, so this one cannot collide.
	e.byID[id] = &inventory.Resource{
		LogicalID:  "external:" + id,
		Type:       resourceType,
		PhysicalID: id,
		OutOfBand:  &inventory.OutOfBand{Origin: "Used by " + user + ".", External: why},
	}
}

// addSecrets adds what a task definition hands to its containers. Only names are read, from the template.
func (e externals) addSecrets(user string, taskDefinition cfn.Value) {
	for _, container := range taskDefinition.Get("ContainerDefinitions").Items() {
		e.addSecret(user, container.Get("RepositoryCredentials").Get("CredentialsParameter").Plain())
		for _, secret := range slices.Concat(container.Get("Secrets").Items(), container.Get("LogConfiguration").Get("SecretOptions").Items()) {
			e.addSecret(user, secret.Get("ValueFrom").Plain())
		}
	}
}

// secretARN matches a secret's ARN without the JSON key, stage and version that ECS lets follow it.
var secretARN = regexp.MustCompile(`^arn:[^:]+:secretsmanager:[^:]*:[^:]*:secret:[^:]+`)

func (e externals) addSecret(user, name string) {
	const why = "Importing it would put its value in Terraform's state. It must stay, with its copilot-* tags."
	if arn := secretARN.FindString(name); arn != "" {
		// An ARN may leave out the six characters that Secrets Manager adds to the name.
		for id := range e.owned {
			if suffix, ok := strings.CutPrefix(id, arn+"-"); ok && len(suffix) == 6 {
				return
			}
		}
		e.add("AWS::SecretsManager::Secret", arn, user, why)
		return
	}
	if _, path, isARN := strings.Cut(name, ":parameter/"); isARN && (e.owned[path] || e.owned["/"+path]) {
		return
	}
	e.add("AWS::SSM::Parameter", name, user, why)
}

// importable are the objects that a manifest can bring along, by the form of their ids.
var importable = []struct {
	id           *regexp.Regexp
	resourceType string
}{
	{regexp.MustCompile(`^vpc-[0-9a-f]{8,}$`), "AWS::EC2::VPC"},
	{regexp.MustCompile(`^subnet-[0-9a-f]{8,}$`), "AWS::EC2::Subnet"},
	{regexp.MustCompile(`^sg-[0-9a-f]{8,}$`), "AWS::EC2::SecurityGroup"},
	{regexp.MustCompile(`^vpce-[0-9a-f]{8,}$`), "AWS::EC2::VPCEndpoint"},
	{regexp.MustCompile(`^arn:[^:]+:acm:[^:]+:[0-9]{12}:certificate/[\w-]+$`), certificateType},
}

// addLiteral adds the ids in a comma list that the stack's own template spells out. An id that came
// through an import is the exporter's reference.
func (e externals) addLiteral(user, list string) {
	for id := range strings.SplitSeq(list, ",") {
		for _, kind := range importable {
			if kind.id.MatchString(id) && strings.Contains(e.stack.Template, id) {
				e.add(kind.resourceType, id, user, "It was made outside Copilot, and stays with its owner.")
			}
		}
	}
}
