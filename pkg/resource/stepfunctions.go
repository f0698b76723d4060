package resource

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"ecsodus/pkg/tf"
)

var _ = define("AWS::StepFunctions::StateMachine", spec[sfn.DescribeStateMachineOutput]{
	Covers: []string{
		"StateMachineName", "StateMachineType", "RoleArn", "Definition", "DefinitionString", "DefinitionS3Location", "DefinitionSubstitutions",
		"LoggingConfiguration.{Destinations,IncludeExecutionData,Level}", "TracingConfiguration.Enabled", "EncryptionConfiguration.Type", "Tags",
	},
	// The provider has a definition validated when it plans one. That stores nothing.
	Actions: []string{
		"states:DescribeStateMachine", "states:ListStateMachineVersions", "states:ListTagsForResource", "states:ValidateStateMachineDefinition",
	},
	Missing: []string{"StateMachineDoesNotExist", "ResourceNotFound"},
	Read:    each(readStateMachine),
	Tags: func(c *calls, r *source, _ sfn.DescribeStateMachineOutput) map[string]string {
		return keyValues(ask(c, sfn.NewFromConfig(c.cfg).ListTagsForResource, sfn.ListTagsForResourceInput{ResourceArn: &r.PhysicalID}).Tags)
	},
	Map: mapStateMachine,
})

func mapStateMachine(out *output, r *source, m sfn.DescribeStateMachineOutput) {
	logging := orZero(m.LoggingConfiguration)
	out.Unsupported(len(logging.Destinations) > 1, "several log destinations")
	out.Compare(properties{"LoggingConfiguration.Level": logging.Level})
	if declared, known := declaredDefinition(r); known && !sameJSON(declared, orZero(m.Definition)) {
		out.differs("DefinitionString", "the deployed definition", "an edited definition")
	}
	// The name is not provided: a job's is also its task family and part of its log group's name.
	out.ImportBy("aws_sfn_state_machine", "arn", r.PhysicalID).
		IgnoreUntilFinal("publish", "an import does not read it").
		String("name", m.Name).
		Unless("type", m.Type, types.StateMachineTypeStandard).
		Ref("role_arn", m.RoleArn).
		// The provider compares this as text, so re-encoding it plans an update.
		Embed("definition", m.Definition).
		OptionalBlock("logging_configuration", func(b *tf.Body) {
			for _, destination := range logging.Destinations {
				b.Embed("log_destination", orZero(destination.CloudWatchLogsLogGroup).LogGroupArn)
			}
			if len(logging.Destinations) > 0 || logging.IncludeExecutionData {
				b.Bool("include_execution_data", logging.IncludeExecutionData).String("level", logging.Level)
			}
		}).
		OptionalBlock("tracing_configuration", func(b *tf.Body) { b.Bool("enabled", orZero(m.TracingConfiguration).Enabled) })
}

// declaredDefinition returns the template's DefinitionString with its substitutions made, if all are known.
func declaredDefinition(r *source) (definition string, known bool) {
	substitutions := r.property("DefinitionSubstitutions")
	if _, unknown := substitutions.Unknown(); unknown {
		return "", false
	}
	definition = r.text("DefinitionString")
	for _, name := range substitutions.Keys() {
		value, ok := substitutions.Get(name).Text()
		if !ok {
			return "", false
		}
		definition = strings.ReplaceAll(definition, "${"+name+"}", value)
	}
	return definition, definition != ""
}

func sameJSON(a, b string) bool {
	var x, y any
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

func readStateMachine(c *calls, r *source) sfn.DescribeStateMachineOutput {
	client := sfn.NewFromConfig(c.cfg)
	// Asked for its definition, a machine with a key of its own would refuse, and fail the whole inventory.
	input := sfn.DescribeStateMachineInput{StateMachineArn: &r.PhysicalID, IncludedData: types.IncludedDataMetadataOnly}
	metadata := ask(c, client.DescribeStateMachine, input)
	c.failIf(metadata.Status == types.StateMachineStatusDeleting, errMissing)
	c.failIf(orZero(metadata.EncryptionConfiguration).Type == types.EncryptionTypeCustomerManagedKmsKey,
		problem("its definition is encrypted with a key of your own, and ecsodus decrypts nothing"))
	input.IncludedData = types.IncludedDataAllData
	machine := ask(c, client.DescribeStateMachine, input)
	machine.CreationDate, machine.RevisionId, machine.VariableReferences = nil, nil, nil
	return machine
}

var _ = reads("SFN", "DescribeStateMachine ListStateMachine* ListTagsForResource")
var _ = writes("aws_sfn_state_machine").in(running, 2).order("definition encryption_configuration logging_configuration name name_prefix publish role_arn tracing_configuration type").
	waits(wait{For: "aws_iam_role_policy", Sharing: "aws_iam_role", Reason: "AWS checks at once what the role may do"}).
	unread("publish", "false")
