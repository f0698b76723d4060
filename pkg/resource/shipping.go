package resource

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apprunner "github.com/aws/aws-sdk-go-v2/service/apprunner/types"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"ecsodus/pkg/inventory"
	"ecsodus/pkg/ship"
	"ecsodus/pkg/tf"
)

// Ship prepares the Terraform for releases: each image becomes a variable, and each workload is described in the
// output that package daytwo reads. With external, Terraform leaves alone whatever names a running revision.
func (m *Mapped) Ship(inv *inventory.Inventory, external bool) {
	taken := map[[2]string]bool{}
	for _, stack := range inv.Stacks {
		s := shipper{m, inv, stack, external, taken}
		var definitions []variedDefinition
		for _, d := range imported[liveTaskDefinition](s, "AWS::ECS::TaskDefinition") {
			definitions = append(definitions, s.varyImages(d))
		}
		if stack.Kind == inventory.KindWorkload {
			s.describe(definitions)
		}
	}
}

// shipper is Ship's work on one stack.
type shipper struct {
	mapped   *Mapped
	inv      *inventory.Inventory
	stack    *inventory.Stack
	external bool
	// taken holds the names of variables, each with its environment.
	taken map[[2]string]bool
}

// facts is what the output says of one workload.
type facts map[string]any

// describe puts the stack's workload in the output, unless it is of no kind that the output has.
func (s shipper) describe(definitions []variedDefinition) {
	if service, ok := copilots[liveService](s, "AWS::ECS::Service", "Service"); ok {
		f := facts{"kind": ship.Service, "cluster": service.Attribute("cluster", service.live.ClusterArn), "service": service.Attribute("name", service.live.ServiceName)}
		i := slices.IndexFunc(definitions, func(d variedDefinition) bool {
			return d.revision() == familyRevision(orZero(service.live.TaskDefinition))
		})
		if i >= 0 {
			s.describeTasks(f, definitions[i])
		} else if s.external {
			service.Ignore("task_definition", releasedElsewhere)
		}
		s.publish(service.Resource, f)
	} else if service, ok := copilots[apprunner.Service](s, "AWS::AppRunner::Service", "Service"); ok {
		s.publish(service.Resource, s.describeAppRunner(service))
	} else if distribution, ok := copilots[struct{}](s, "AWS::CloudFront::Distribution", "CloudFrontDistribution"); ok {
		if bucket, ok := copilots[struct{}](s, "AWS::S3::Bucket", "Bucket"); ok {
			s.publish(distribution.Resource, facts{
				"kind": ship.Site, "bucket": bucket.Attribute("bucket", bucket.physicalID), "distribution": distribution.Attribute("id", distribution.physicalID),
			})
		}
	} else if machine, ok := copilots[sfn.DescribeStateMachineOutput](s, "AWS::StepFunctions::StateMachine", "StateMachine"); ok {
		f := facts{"kind": ship.Job, "state_machine": machine.Attribute("arn", machine.physicalID), "role": path.Base(orZero(machine.live.RoleArn))}
		if i := slices.IndexFunc(definitions, func(d variedDefinition) bool {
			return slices.Contains(revisionsIn(orZero(machine.live.Definition), orZero(d.live.Family)), d.revision())
		}); i >= 0 {
			s.describeTasks(f, definitions[i])
		}
		s.publish(machine.Resource, f)
	}
}

// held is an imported resource with its live state.
type held[T any] struct {
	*tf.Resource
	physicalID string
	live       T
}

// imported returns the stack's mapped resources of a type, by logical id.
func imported[T any](s shipper, cloudFormationType string) (all []held[T]) {
	for _, r := range sortedBy(s.stack.Resources, func(r *inventory.Resource) string { return r.LogicalID }) {
		var live T
		if resources := s.mapped.Resources(s.stack.Path, r.LogicalID); r.Type == cloudFormationType && len(resources) > 0 && json.Unmarshal(r.Live, &live) == nil {
			all = append(all, held[T]{resources[0], r.PhysicalID, live})
		}
	}
	return all
}

// copilots returns the resource that has Copilot's logical id or, where an override has renamed that, the only one of its type.
func copilots[T any](s shipper, cloudFormationType, logicalID string) (held[T], bool) {
	all := imported[T](s, cloudFormationType)
	if r := s.stack.Resource(logicalID); r != nil {
		all = slices.DeleteFunc(all, func(h held[T]) bool { return h.physicalID != r.PhysicalID })
	}
	if len(all) != 1 {
		return held[T]{}, false
	}
	return all[0], true
}

// variedDefinition is a task definition with the variable of each container's image.
type variedDefinition struct {
	held[liveTaskDefinition]
	variables map[string]string
}

func (d variedDefinition) revision() string { return familyRevision(orZero(d.live.TaskDefinitionArn)) }

func (s shipper) varyImages(d held[liveTaskDefinition]) variedDefinition {
	variables := map[string]string{}
	for i, c := range d.live.ContainerDefinitions {
		container, name := orZero(c.Name), []string{d.Name}
		if container != s.mainContainer(d.live) {
			name = append(name, words(container)...)
		}
		variables[container] = s.vary(d.Resource, "container_definitions", []any{i, "image"}, name, "the container "+container+" in "+d.Address())
	}
	return variedDefinition{d, variables}
}

// vary makes a variable of an image, and returns its name.
func (s shipper) vary(r *tf.Resource, argument string, path []any, words []string, of string) string {
	name := strings.Join(append(words, "image"), "_")
	for base, n := name, 2; s.taken[[2]string{s.stack.Environment, name}]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	s.taken[[2]string{s.stack.Environment, name}] = true
	description := "The image of " + of
	if s.external {
		description += ", as Terraform first writes it. Your own releases set the one that runs"
	}
	r.Vary(argument, path, name, description)
	return name
}

func (s shipper) mainContainer(d liveTaskDefinition) string {
	i := slices.IndexFunc(d.ContainerDefinitions, func(c types.ContainerDefinition) bool { return orZero(c.Name) == s.stack.Workload })
	return orZero(d.ContainerDefinitions[max(i, 0)].Name)
}

func (s shipper) describeAppRunner(service held[apprunner.Service]) facts {
	name, image := s.stack.Workload, orZero(orZero(service.live.SourceConfiguration).ImageRepository).ImageIdentifier
	variable := s.vary(service.Resource, "source_configuration.image_repository.image_identifier", nil, []string{service.Name}, service.Address())
	if s.external {
		service.Ignore("source_configuration[0].image_repository[0].image_identifier", releasedElsewhere)
	}
	return facts{
		"kind": ship.AppRunner, "service": service.Attribute("arn", service.physicalID), "container": name, "images": map[string]string{name: variable},
		"platform": "linux/amd64", "repository": s.repository(orZero(image)),
	}
}

// describeTasks adds the facts of the task definition that the workload runs.
func (s shipper) describeTasks(f facts, d variedDefinition) {
	main, platform := s.mainContainer(d.live), orZero(d.live.RuntimePlatform)
	system, architecture := "linux", "amd64"
	if strings.HasPrefix(string(platform.OperatingSystemFamily), "WINDOWS") {
		system = "windows"
	}
	if platform.CpuArchitecture == types.CPUArchitectureArm64 {
		architecture = "arm64"
	}
	f["family"], f["container"], f["images"], f["platform"] = d.Attribute("family", d.live.Family), main, d.variables, system+"/"+architecture

	var group string
	for _, c := range d.live.ContainerDefinitions {
		// Behind FireLens, only the sidecars log to the workload's group.
		own := orZero(c.LogConfiguration).Options["awslogs-group"]
		if orZero(c.Name) == main {
			group, f["repository"] = cmp.Or(own, group), s.repository(orZero(c.Image))
		}
		group = cmp.Or(group, own)
	}
	f["log_group"] = group
	if s.external {
		s.leaveAlone(d.revision())
	}
}

var ecrRepository = regexp.MustCompile(`^[0-9]{12}\.dkr\.ecr\.[^/]+/[^:@]+`)

// repository returns where the workload's images are pushed: Copilot's repository, or else that of its image, or "".
func (s shipper) repository(image string) string {
	var live liveRepository
	for stack, r := range s.inv.Resources() {
		regional := stack.Kind == inventory.KindInstance && stack.Region == s.stack.Region
		if regional && r.Type == "AWS::ECR::Repository" && r.PhysicalID == s.inv.App+"/"+s.stack.Workload && json.Unmarshal(r.Live, &live) == nil {
			return orZero(live.RepositoryUri)
		}
	}
	for _, root := range s.inv.Earlier {
		for _, supplier := range root.Suppliers {
			for _, offer := range supplier.Offers {
				if strings.Contains(offer.Value, ".dkr.ecr."+s.stack.Region+".") && strings.HasSuffix(offer.Value, "/"+s.inv.App+"/"+s.stack.Workload) {
					return offer.Value
				}
			}
		}
	}
	return ecrRepository.FindString(image)
}

const releasedElsewhere = "Your own releases change it"

// leaveAlone has Terraform ignore each argument in the stack that names the revision: a service's task definition,
// or a job's definition and the policy that lets it run the task.
func (s shipper) leaveAlone(revision string) {
	for _, r := range s.stack.Resources {
		for _, resource := range s.mapped.Resources(s.stack.Path, r.LogicalID) {
			for _, argument := range resource.Mentions(revision) {
				resource.Ignore(argument, releasedElsewhere)
			}
		}
	}
}

func (s shipper) publish(runner *tf.Resource, f facts) {
	const description = "What ecsodus deploy, logs and the like need to know"
	releases := "terraform"
	if s.external {
		releases = "external"
	}
	runner.Output(ship.Output, description, nil, map[string]string{
		"application": s.inv.App, "environment": s.stack.Environment, "account": s.stack.Account, "region": s.stack.Region, "releases": releases,
	})
	for key, value := range f {
		runner.Output(ship.Output, description, []string{"workloads", s.stack.Workload, key}, value)
	}
}
