package resource

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/apigatewayv2"
	"github.com/aws/aws-sdk-go-v2/service/apigatewayv2/types"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/tf"
)

// API Gateway's mappings list no Actions. Its one action for reading also gives the values of API keys,
// so the read role has it apart from the rest, on the paths that these types use.

var gatewayMissing = []string{"NotFoundException"}

// fromGateway makes a reader from one call, which gets the object's id. The template must give the
// properties that are named.
func fromGateway[T any](get func(c *calls, client *apigatewayv2.Client, r *source, id *string) T, needs ...string) reader[T] {
	return each(func(c *calls, r *source) T {
		// A part's full identifier has the id of what it belongs to as well.
		id := r.PhysicalID
		for _, property := range needs {
			owner := r.needs(c, property)
			id = strings.TrimSuffix(strings.TrimPrefix(id, owner+"|"), "|"+owner)
		}
		return get(c, apigatewayv2.NewFromConfig(c.cfg), r, &id)
	})
}

// importFromAPI adds a part of an API, which is imported by both ids and keeps its own.
func importFromAPI(out *output, terraformType string, id *string, managed *bool) *tf.Resource {
	out.Unsupported(orZero(managed), "API Gateway itself as its owner")
	api := out.source.text("ApiId")
	part := out.Import(terraformType, api+"/"+orZero(id)).Identify(map[string]string{"id": orZero(id), "api_id": api})
	part.RefTo("api_id", "aws_apigatewayv2_api", api)
	return part
}

var _ = define("AWS::ApiGatewayV2::Api", spec[apigatewayv2.GetApiOutput]{
	Covers: []string{
		"ApiKeySelectionExpression", "CorsConfiguration", "Description", "DisableExecuteApiEndpoint", "IpAddressType", "Name", "ProtocolType",
		"RouteSelectionExpression", "Tags", "Version",
	},
	Missing: gatewayMissing,
	Read: fromGateway(func(c *calls, client *apigatewayv2.Client, _ *source, id *string) apigatewayv2.GetApiOutput {
		return ask(c, client.GetApi, apigatewayv2.GetApiInput{ApiId: id})
	}),
	Map: func(out *output, r *source, a apigatewayv2.GetApiOutput) {
		out.Unsupported(orZero(a.DisableSchemaValidation), "schema validation switched off")
		out.Compare(properties{"Name": a.Name, "Description": a.Description, "DisableExecuteApiEndpoint": a.DisableExecuteApiEndpoint})
		// Its URL cannot be had again.
		api := out.ImportBy("aws_apigatewayv2_api", "id", r.PhysicalID).Protect().
			Provides("api_endpoint", a.ApiEndpoint).
			Provides("execution_arn", fmt.Sprintf("arn:%s:execute-api:%s:%s:%s", cfn.Partition(r.Stack.Region), r.Stack.Region, r.Stack.Account, r.PhysicalID)).
			String("name", a.Name).
			String("protocol_type", a.ProtocolType).
			Unless("api_key_selection_expression", a.ApiKeySelectionExpression, "$request.header.x-api-key").
			String("description", a.Description).
			Bool("disable_execute_api_endpoint", a.DisableExecuteApiEndpoint).
			Unless("ip_address_type", a.IpAddressType, types.IpAddressTypeIpv4).
			Unless("route_selection_expression", a.RouteSelectionExpression, "$request.method $request.path").
			String("version", a.Version)
		if cors := a.CorsConfiguration; cors != nil {
			api.Block("cors_configuration").
				Bool("allow_credentials", cors.AllowCredentials).
				Strings("allow_headers", cors.AllowHeaders).
				Strings("allow_methods", cors.AllowMethods).
				Strings("allow_origins", cors.AllowOrigins).
				Strings("expose_headers", cors.ExposeHeaders).
				Int("max_age", cors.MaxAge)
		}
		api.Tags(a.Tags)
	},
})

var _ = define("AWS::ApiGatewayV2::Stage", spec[apigatewayv2.GetStageOutput]{
	Covers: []string{
		"AccessLogSettings", "ApiId", "AutoDeploy", "ClientCertificateId", "DefaultRouteSettings", "DeploymentId", "Description", "RouteSettings",
		"StageName", "StageVariables", "Tags",
	},
	Missing: gatewayMissing,
	Read:    fromGateway(readStage, "ApiId"),
	Map: func(out *output, _ *source, s apigatewayv2.GetStageOutput) {
		out.Compare(properties{"AutoDeploy": orZero(s.AutoDeploy)})
		stage := importFromAPI(out, "aws_apigatewayv2_stage", s.StageName, s.ApiGatewayManaged).
			Provides("name", s.StageName).
			String("name", s.StageName).
			Bool("auto_deploy", s.AutoDeploy).
			String("client_certificate_id", s.ClientCertificateId).
			String("deployment_id", s.DeploymentId).
			String("description", s.Description).
			Embed("stage_variables", s.StageVariables).
			OptionalBlock("access_log_settings", func(b *tf.Body) {
				logs := orZero(s.AccessLogSettings)
				b.Embed("destination_arn", logs.DestinationArn).String("format", logs.Format)
			}).
			OptionalBlock("default_route_settings", func(b *tf.Body) { writeRouteSettings(b, orZero(s.DefaultRouteSettings)) })
		for _, key := range slices.Sorted(maps.Keys(s.RouteSettings)) {
			writeRouteSettings(stage.Block("route_settings").RefTo("route_key", "aws_apigatewayv2_route", key), s.RouteSettings[key])
		}
		stage.Tags(s.Tags)
	},
})

func readStage(c *calls, client *apigatewayv2.Client, r *source, name *string) apigatewayv2.GetStageOutput {
	stage := ask(c, client.GetStage, apigatewayv2.GetStageInput{ApiId: new(r.text("ApiId")), StageName: name})
	// These move by themselves.
	stage.LastDeploymentStatusMessage, stage.LastUpdatedDate = nil, nil
	if orZero(stage.AutoDeploy) {
		stage.DeploymentId = nil
	}
	return stage
}

func writeRouteSettings(b *tf.Body, s types.RouteSettings) {
	b.Bool("data_trace_enabled", s.DataTraceEnabled).
		Bool("detailed_metrics_enabled", s.DetailedMetricsEnabled).
		Unless("logging_level", s.LoggingLevel, types.LoggingLevelOff).
		Set("throttling_burst_limit", s.ThrottlingBurstLimit).
		Set("throttling_rate_limit", s.ThrottlingRateLimit)
}

var _ = define("AWS::ApiGatewayV2::VpcLink", spec[apigatewayv2.GetVpcLinkOutput]{
	Covers:  []string{"Name", "SecurityGroupIds", "SubnetIds", "Tags"},
	Missing: gatewayMissing,
	Read: fromGateway(func(c *calls, client *apigatewayv2.Client, _ *source, id *string) apigatewayv2.GetVpcLinkOutput {
		link := ask(c, client.GetVpcLink, apigatewayv2.GetVpcLinkInput{VpcLinkId: id})
		// An idle link becomes inactive by itself.
		link.VpcLinkStatus, link.VpcLinkStatusMessage = "", nil
		return link
	}),
	Map: func(out *output, r *source, l apigatewayv2.GetVpcLinkOutput) {
		out.Compare(properties{"Name": l.Name})
		link := out.ImportBy("aws_apigatewayv2_vpc_link", "id", r.PhysicalID).String("name", l.Name)
		if len(l.SecurityGroupIds) == 0 {
			link.Set("security_group_ids", []string{}) // The provider requires it.
		}
		link.Refs("security_group_ids", l.SecurityGroupIds).Refs("subnet_ids", l.SubnetIds).Tags(l.Tags)
	},
})

var _ = reads("ApiGatewayV2", "GetApi GetApiMapping GetAuthorizer GetDeployment GetDomainName GetIntegration GetRoute GetStage GetTags GetVpcLink")
var _ = writes("aws_apigatewayv2_api").order("name protocol_type api_key_selection_expression cors_configuration credentials_arn description disable_execute_api_endpoint ip_address_type route_key route_selection_expression target body version fail_on_warnings").
	output("api_endpoints", "The address of each API", "api_endpoint")
var _ = writes("aws_apigatewayv2_stage").order("api_id name access_log_settings auto_deploy client_certificate_id default_route_settings deployment_id description route_settings stage_variables")
var _ = writes("aws_apigatewayv2_vpc_link").order("name security_group_ids subnet_ids")
