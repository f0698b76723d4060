package report

import (
	"cmp"
	"slices"
	"strings"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/fate"
	"ecsodus/pkg/inventory"
)

// losses says what deleting a resource costs, for the types that hold data, traffic or a name that
// cannot be had again.
var losses = map[string]string{
	"AWS::ApiGatewayV2::Api":                    "Deletes the API, whose URL cannot be had again.",
	"AWS::AppRunner::Service":                   "Stops the service, whose URL cannot be had again.",
	"AWS::AppRunner::VpcIngressConnection":      "Cuts the VPC off from the private service, whose domain name cannot be had again.",
	"AWS::CertificateManager::Certificate":      "Deletes the certificate.",
	"AWS::CloudFront::Distribution":             "Deletes the distribution, whose domain name cannot be had again.",
	"AWS::CodePipeline::Pipeline":               "Deletes the pipeline with its history. What it deployed stays.",
	"AWS::CodeStarConnections::Connection":      "Deletes the connection to the repository. A new one must be authorized by hand.",
	"AWS::DynamoDB::Table":                      "Deletes the table with every item, unless it has deletion protection.",
	"AWS::EC2::EIP":                             "Releases the address, which others may have on their allow-lists.",
	"AWS::EC2::NatGateway":                      "Cuts the private subnets off from the internet.",
	"AWS::EC2::VPCEndpoint":                     "Cuts the VPC off from the service behind the endpoint.",
	"AWS::ECR::Repository":                      "Deletes the repository, or fails if it holds images.",
	"AWS::ECS::Service":                         "Stops every task of the service.",
	"AWS::EFS::FileSystem":                      "Deletes the file system with its data.",
	"AWS::ElastiCache::CacheCluster":            "Deletes the cache with its data.",
	"AWS::ElastiCache::ReplicationGroup":        "Deletes the cache with its data.",
	"AWS::ElastiCache::ServerlessCache":         "Deletes the cache with its data.",
	"AWS::ElasticLoadBalancingV2::LoadBalancer": "Deletes the load balancer, whose DNS name cannot be had again.",
	"AWS::KMS::Key":                             "Schedules the key's deletion, after which nothing that it encrypted can be read.",
	"AWS::Logs::LogGroup":                       "Deletes the logs.",
	"AWS::OpenSearchService::Domain":            "Deletes the domain with its indices.",
	"AWS::RDS::DBCluster":                       "Deletes the database, unless it has deletion protection.",
	"AWS::RDS::DBInstance":                      "Deletes the database instance.",
	"AWS::Route53::HostedZone":                  "Deletes the zone, or fails if it holds other records.",
	"AWS::Route53::RecordSet":                   "Deletes the DNS record.",
	"AWS::Route53::RecordSetGroup":              "Deletes the DNS records.",
	"AWS::S3::Bucket":                           "Deletes the bucket, or fails if it holds objects.",
	"AWS::SQS::Queue":                           "Deletes the queue with its messages.",
	"AWS::SSM::Parameter":                       "Deletes the parameter, without which a task that names it cannot start.",
	"AWS::SecretsManager::Secret":               "Deletes the secret.",
	cfn.StackType:                               "Deletes the nested stack, with the effects listed for it.",
}

// handlerEffects says what the handler of each of Copilot's custom resources does on Delete. An empty
// text means nothing.
var handlerEffects = map[string]string{
	"Custom::BucketCleanerFunction":         "Erases every version of every object in the access log bucket.",
	"Custom::CertificateReplicatorFunction": "Deletes the certificate's copy in us-east-1.",
	"Custom::CertificateValidationFunction": "Deletes the certificate and its validation records.",
	"Custom::CustomDomainFunction":          "Deletes the DNS records of the aliases.",
	"Custom::DNSDelegationFunction":         "Deletes the NS record that delegates the environment's domain.",
	"Custom::DynamicDesiredCountFunction":   "",
	"Custom::EnableLongARNFormatFunction":   "",
	"Custom::NLBCertValidatorFunction":      "Deletes the certificate and the validation records that no other needs.",
	"Custom::NLBCustomDomainFunction":       "Deletes the DNS records of the aliases.",
	"Custom::RulePriorityFunction":          "",
	"Custom::TriggerStateMachine":           "",
	"Custom::UniqueJSONValuesFunction":      "",
}

func (a Assessment) plainDelete(d *document) {
	d.section("What a plain delete would destroy")
	d.paragraph(say("This is what deleting each stack would do as it is deployed now. The hand-off does none of it: it first sets " +
		"Retain on every resource, custom resources included, so that nothing is deleted and no handler runs."))
	scopes := a.Inventory.Scopes()
	for _, stack := range a.Inventory.Stacks {
		d.heading(3, code(stack.Path))
		template, scope, err := scopes.Of(stack)
		if err != nil {
			d.paragraph(say("Unknown, since its template cannot be read."))
			continue
		}
		var rows [][]line
		var others []string
		for _, row := range a.rowsOf(stack.Path) {
			declared := template.Resource(row.LogicalID)
			if declared == nil || stack.Resource(row.LogicalID) == nil {
				continue
			}
			policy, _ := scope.Resolve(declared.Node.Get("DeletionPolicy")).Text()
			if strings.HasPrefix(policy, "Retain") {
				continue
			}
			if effect := a.effect(stack, row, policy); effect != "" {
				rows = append(rows, []line{code(row.LogicalID), code(row.Type), plain(effect)})
			} else if !row.Handle {
				others = append(others, row.LogicalID)
			}
		}
		d.table(rows, "Resource", "Type", "Effect")
		switch {
		case len(rows) > 0 && len(others) > 0:
			d.paragraph(slices.Concat(plain("It would also delete "), codes(others), plain(".")))
		case len(others) > 0:
			d.paragraph(slices.Concat(plain("It would delete "), codes(others), plain(".")))
		case len(rows) == 0:
			d.paragraph(say("Nothing."))
		}
	}
}

// effect returns "" for a resource whose deletion needs no more words than its name.
func (a Assessment) effect(stack *inventory.Stack, row fate.Row, policy string) string {
	if !row.Handle {
		// An Aurora cluster's default policy is Snapshot.
		if policy == "Snapshot" || policy == "" && row.Type == "AWS::RDS::DBCluster" {
			return cmp.Or(losses[row.Type], "Deletes it.") + " A last snapshot is left."
		}
		return losses[row.Type]
	}
	switch {
	case row.Type == "AWS::SecretsManager::SecretTargetAttachment":
		return "Takes the database's address out of the secret."
	case row.Handler != "":
		return "Runs a handler that is not Copilot's, whose effect is unknown."
	case stack.Kind == inventory.KindWorkload && row.Type == "Custom::EnvControllerFunction":
		return a.controllerEffect(stack)
	case stack.Kind == inventory.KindWorkload && row.Type == "Custom::CustomDomainFunction" && runsOnAppRunner(stack):
		return "Takes the custom domain from the service, and deletes its CNAME and validation records."
	}
	return handlerEffects[row.Type]
}

func runsOnAppRunner(stack *inventory.Stack) bool {
	return slices.ContainsFunc(stack.Resources, func(r *inventory.Resource) bool { return r.Type == "AWS::AppRunner::Service" })
}

func (a Assessment) controllerEffect(workload *inventory.Stack) string {
	var lost []string
	if env := a.Inventory.StackOf(inventory.KindEnvironment, workload.Environment, ""); env != nil {
		shares := sharesOf(env, workload)
		if len(shares) == 0 {
			return ""
		}
		for _, s := range shares {
			// A workload's aliases are its own, and go whoever else is listed.
			if len(listedIn(env, s.parameter)) == 1 || s.parameter == "Aliases" {
				lost = append(lost, s.holds)
			}
		}
	}
	const effect = "Takes the workload out of its environment's parameters and updates the environment"
	if len(lost) == 0 {
		return effect + ". When the last user of a load balancer, the NAT gateways or the file system goes, that deletes them."
	}
	return effect + ", which deletes what it alone uses there: " + strings.Join(lost, "; ") + "."
}
