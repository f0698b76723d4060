package resource

import (
	"github.com/aws/aws-sdk-go-v2/service/codestarconnections"
	"github.com/aws/aws-sdk-go-v2/service/codestarconnections/types"
)

// liveConnection leaves out the status, which a person can change by completing the handshake.
type liveConnection struct {
	Name, HostArn *string
	ProviderType  types.ProviderType
}

var _ = define("AWS::CodeStarConnections::Connection", spec[liveConnection]{
	Proof:   plannedOnAddition,
	Covers:  []string{"ConnectionName", "HostArn", "ProviderType", "Tags"},
	Actions: []string{"codestar-connections:GetConnection", "codestar-connections:ListTagsForResource"},
	Missing: []string{"ResourceNotFoundException"},
	Read:    each(readConnection),
	Tags: func(c *calls, r *source, _ liveConnection) map[string]string {
		client := codestarconnections.NewFromConfig(c.cfg)
		return keyValues(ask(c, client.ListTagsForResource, codestarconnections.ListTagsForResourceInput{ResourceArn: &r.PhysicalID}).Tags)
	},
	Map: func(out *output, r *source, c liveConnection) {
		// Only a person can authorize a new one, in the console.
		connection := out.ImportBy("aws_codestarconnections_connection", "arn", r.PhysicalID).Protect()
		connection.String("name", c.Name).String("host_arn", c.HostArn)
		// The provider refuses both together: a host has its own type.
		if orZero(c.HostArn) == "" {
			connection.String("provider_type", c.ProviderType)
		}
	},
})

func readConnection(c *calls, r *source) liveConnection {
	described := ask(c, codestarconnections.NewFromConfig(c.cfg).GetConnection, codestarconnections.GetConnectionInput{ConnectionArn: &r.PhysicalID})
	c.failIf(described.Connection == nil, errMissing)
	got := orZero(described.Connection)
	return liveConnection{got.ConnectionName, got.HostArn, got.ProviderType}
}

var _ = reads("CodeStar connections", "GetConnection ListTagsForResource")
var _ = writes("aws_codestarconnections_connection").order("name provider_type host_arn")
