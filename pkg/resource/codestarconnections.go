package resource

import (
	"github.com/aws/aws-sdk-go-v2/service/codestarconnections"
	"github.com/aws/aws-sdk-go-v2/service/codestarconnections/types"
)

// liveConnection leaves out the status, which a person can change by completing the handshake.
type liveConnection struct {
	Name, HostArn *string
	ProviderType  types.ProviderType
	Tags          map[string]string
}

var _ = define("AWS::CodeStarConnections::Connection", spec[liveConnection]{
	Proof:   plannedOnAddition,
	Covers:  []string{"ConnectionName", "HostArn", "ProviderType", "Tags"},
	Actions: []string{"codestar-connections:GetConnection", "codestar-connections:ListTagsForResource"},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readConnection),
	Map: func(out *output, r *source, c liveConnection) {
		// Only a person can authorize a new one, in the console.
		connection := out.ImportBy("aws_codestarconnections_connection", "arn", r.PhysicalID).Protect()
		connection.String("name", c.Name).String("host_arn", c.HostArn)
		// The provider refuses both together: a host has its own type.
		if orZero(c.HostArn) == "" {
			connection.String("provider_type", c.ProviderType)
		}
		connection.Tags(c.Tags)
	},
})

func readConnection(c *calls, r *source) liveConnection {
	client := codestarconnections.NewFromConfig(c.cfg)
	described := ask(c, client.GetConnection, codestarconnections.GetConnectionInput{ConnectionArn: &r.PhysicalID})
	c.failIf(described.Connection == nil, errMissing)
	got := orZero(described.Connection)
	listed := ask(c, client.ListTagsForResource, codestarconnections.ListTagsForResourceInput{ResourceArn: &r.PhysicalID})
	return liveConnection{got.ConnectionName, got.HostArn, got.ProviderType, keyValues(listed.Tags)}
}

var _ = reads("CodeStar connections", "GetConnection ListTagsForResource")
var _ = writes("aws_codestarconnections_connection").order("name provider_type host_arn")
