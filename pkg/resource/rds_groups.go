package resource

import (
	"github.com/aws/aws-sdk-go-v2/service/rds"
	"github.com/aws/aws-sdk-go-v2/service/rds/types"

	"ecsodus/pkg/tf"
)

func rdsTags(c *calls, arn *string) map[string]string {
	if orZero(arn) == "" { // It is older than tags on its type.
		return nil
	}
	return keyValues(ask(c, rds.NewFromConfig(c.cfg).ListTagsForResource, rds.ListTagsForResourceInput{ResourceName: arn}).TagList)
}

var _ = define("AWS::RDS::DBSubnetGroup", spec[types.DBSubnetGroup]{
	Covers:  []string{"DBSubnetGroupDescription", "DBSubnetGroupName", "SubnetIds", "Tags"},
	Actions: []string{"rds:DescribeDBSubnetGroups", "rds:ListTagsForResource"},
	Missing: []string{"DBSubnetGroupNotFoundFault"},
	Read: each(func(c *calls, r *source) types.DBSubnetGroup {
		described := ask(c, rds.NewFromConfig(c.cfg).DescribeDBSubnetGroups, rds.DescribeDBSubnetGroupsInput{DBSubnetGroupName: &r.PhysicalID})
		return sole(c, described.DBSubnetGroups)
	}),
	Tags: func(c *calls, _ *source, g types.DBSubnetGroup) map[string]string {
		return rdsTags(c, g.DBSubnetGroupArn)
	},
	Map: func(out *output, _ *source, g types.DBSubnetGroup) {
		subnets := idsOf(g.Subnets, func(subnet types.Subnet) *string { return subnet.SubnetIdentifier })
		out.CompareSet("SubnetIds", "", subnets)
		out.ImportNamed("aws_db_subnet_group", "name", orZero(g.DBSubnetGroupName)).
			Set("description", g.DBSubnetGroupDescription).
			Refs("subnet_ids", subnets)
	},
})

type liveClusterParameterGroup struct {
	types.DBClusterParameterGroup
	// Parameters are those whose source is "user".
	Parameters []types.Parameter
}

var _ = define("AWS::RDS::DBClusterParameterGroup", spec[liveClusterParameterGroup]{
	Covers:  []string{"DBClusterParameterGroupName", "Description", "Family", "Parameters", "Tags"},
	Actions: []string{"rds:DescribeDBClusterParameterGroups", "rds:DescribeDBClusterParameters", "rds:ListTagsForResource"},
	Missing: []string{"DBParameterGroupNotFound"},
	Read:    each(readClusterParameterGroup),
	Tags: func(c *calls, _ *source, g liveClusterParameterGroup) map[string]string {
		return rdsTags(c, g.DBClusterParameterGroupArn)
	},
	Map: func(out *output, _ *source, g liveClusterParameterGroup) {
		group := out.ImportNamed("aws_rds_cluster_parameter_group", "name", orZero(g.DBClusterParameterGroupName)).
			Set("description", g.Description).
			String("family", g.DBParameterGroupFamily)
		writeDBParameters(out, group, g.Parameters)
	},
})

// readClusterParameterGroup reads the parameters that an import does. One that was set to its default,
// like Copilot's client_encoding, keeps the source "system", and writing it would plan an update.
func readClusterParameterGroup(c *calls, r *source) (live liveClusterParameterGroup) {
	client, name := rds.NewFromConfig(c.cfg), &r.PhysicalID
	described := ask(c, client.DescribeDBClusterParameterGroups, rds.DescribeDBClusterParameterGroupsInput{DBClusterParameterGroupName: name})
	live.DBClusterParameterGroup = sole(c, described.DBClusterParameterGroups)
	pages := rds.NewDescribeDBClusterParametersPaginator(client,
		&rds.DescribeDBClusterParametersInput{DBClusterParameterGroupName: name, Source: new("user")})
	live.Parameters = askAll(c, pages, func(page *rds.DescribeDBClusterParametersOutput) []types.Parameter { return page.Parameters })
	return live
}

func writeDBParameters(out *output, group *tf.Body, parameters []types.Parameter) {
	for _, p := range sortedBy(parameters, func(p types.Parameter) string { return orZero(p.ParameterName) }) {
		name, value := orZero(p.ParameterName), orZero(p.ParameterValue)
		compareParameter(out, "Parameters", name, value)
		group.Block("parameter").
			String("name", name).
			Set("value", value).
			String("apply_method", p.ApplyMethod)
	}
}

// compareParameter reports drift in one entry of a parameter group. Its name may hold dots.
func compareParameter(out *output, property, name, value string) {
	if declared := out.source.property(property).Get(name); declared.Absent() {
		out.NotInTemplate(property+"."+name, value)
	} else {
		out.differs(property+"."+name, declared.Plain(), value)
	}
}

type liveDBParameterGroup struct {
	types.DBParameterGroup
	// Parameters are those whose source is "user".
	Parameters []types.Parameter
}

var _ = define("AWS::RDS::DBParameterGroup", spec[liveDBParameterGroup]{
	Covers:  []string{"DBParameterGroupName", "Description", "Family", "Parameters", "Tags"},
	Actions: []string{"rds:DescribeDBParameterGroups", "rds:DescribeDBParameters", "rds:ListTagsForResource"},
	Missing: []string{"DBParameterGroupNotFound"},
	Read:    each(readDBParameterGroup),
	Tags: func(c *calls, _ *source, g liveDBParameterGroup) map[string]string {
		return rdsTags(c, g.DBParameterGroupArn)
	},
	Map: func(out *output, _ *source, g liveDBParameterGroup) {
		group := out.ImportNamed("aws_db_parameter_group", "name", orZero(g.DBParameterGroupName)).
			String("family", g.DBParameterGroupFamily).
			Set("description", g.Description)
		writeDBParameters(out, group, g.Parameters)
	},
})

func readDBParameterGroup(c *calls, r *source) (live liveDBParameterGroup) {
	client, name := rds.NewFromConfig(c.cfg), &r.PhysicalID
	described := ask(c, client.DescribeDBParameterGroups, rds.DescribeDBParameterGroupsInput{DBParameterGroupName: name})
	live.DBParameterGroup = sole(c, described.DBParameterGroups)
	pages := rds.NewDescribeDBParametersPaginator(client, &rds.DescribeDBParametersInput{DBParameterGroupName: name, Source: new("user")})
	live.Parameters = askAll(c, pages, func(page *rds.DescribeDBParametersOutput) []types.Parameter { return page.Parameters })
	return live
}

var _ = writes("aws_db_parameter_group").in(backing, 7).order("name name_prefix family description parameter skip_destroy")
var _ = writes("aws_db_subnet_group").in(backing, 7).order("name name_prefix description subnet_ids")
var _ = writes("aws_rds_cluster_parameter_group").in(backing, 6).order("description family name name_prefix parameter")
