package resource

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/tf"
)

// Every rule is a Terraform resource of its own. Inline rules are exclusive: they would remove the
// rules that other stacks add to the group.

const (
	ingressType = "AWS::EC2::SecurityGroupIngress"
	egressType  = "AWS::EC2::SecurityGroupEgress"

	ruleProperties    = "IpProtocol,FromPort,ToPort,Description,CidrIp,CidrIpv6"
	ingressProperties = ruleProperties + ",SourceSecurityGroupId,SourceSecurityGroupOwnerId,SourcePrefixListId"
	egressProperties  = ruleProperties + ",DestinationSecurityGroupId,DestinationPrefixListId"
)

type liveSecurityGroup struct {
	Name        string
	Description string
	VPCID       string
	ARN         string
	Tags        map[string]string
	Rules       []types.SecurityGroupRule
}

var _ = define("AWS::EC2::SecurityGroup", spec[liveSecurityGroup]{
	Covers: []string{
		"GroupName", "GroupDescription", "VpcId", "Tags",
		"SecurityGroupIngress.{" + ingressProperties + "}", "SecurityGroupEgress.{" + egressProperties + "}",
	},
	Actions: []string{"ec2:DescribeSecurityGroups", "ec2:DescribeSecurityGroupRules"},
	Missing: []string{"InvalidGroup.NotFound"},
	Read:    each(readSecurityGroup),
	Map: func(out *output, r *source, g liveSecurityGroup) {
		out.Compare(properties{"GroupDescription": g.Description})
		out.ImportBy("aws_security_group", "id", r.PhysicalID).
			Provides("arn", g.ARN).
			String("name", g.Name).
			Set("description", g.Description).
			Ref("vpc_id", g.VPCID).
			Tags(g.Tags)
		own, foreign := declaredRules(r, ownRules(r, g.Rules))
		for _, rule := range own {
			writeRule(out, rule, ruleLabel(r, rule))
		}
		for _, rule := range foreign {
			out.Foreign("SecurityGroup"+direction(rule), "the rule "+describeRule(rule))
		}
	},
})

func readSecurityGroup(c *calls, r *source) liveSecurityGroup {
	c.failIf(!strings.HasPrefix(r.PhysicalID, "sg-"),
		problem("its template names no VPC, so CloudFormation knows it only by its name, and ecsodus reads groups by their ids"))
	secretRules := map[string]*source{}
	for _, rule := range slices.Backward(standaloneRules(r.app)) {
		if rule.Properties.Secret() {
			secretRules[rule.text("GroupId")] = rule
		}
	}
	if rule := secretRules[r.PhysicalID]; rule != nil {
		c.fail(problem(fmt.Sprintf("its rule %s of %s is built from a secret or a NoEcho parameter, which Terraform "+
			"would read back into its state", rule.LogicalID, rule.Stack.Path)))
	}
	groups := together(c, r, "groups", ec2FilterValues, func(other *source) bool { return secretRules[other.PhysicalID] == nil },
		func(groups []*source) map[string]liveSecurityGroup { return readSecurityGroups(c, physicalIDs(groups)) })
	group, found := groups[r.PhysicalID]
	c.failIf(!found, errMissing)
	return group
}

func readSecurityGroups(c *calls, ids []string) map[string]liveSecurityGroup {
	pages := ec2.NewDescribeSecurityGroupsPaginator(ec2.NewFromConfig(c.cfg), &ec2.DescribeSecurityGroupsInput{Filters: ec2Filter("group-id", ids...)})
	groups := askAll(c, pages, func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
	byGroup := map[string][]types.SecurityGroupRule{}
	for _, rule := range readRules(c, ec2Filter("group-id", ids...)) {
		byGroup[orZero(rule.GroupId)] = append(byGroup[orZero(rule.GroupId)], rule)
	}
	live := map[string]liveSecurityGroup{}
	for id, g := range keyed(groups, func(g types.SecurityGroup) *string { return g.GroupId }) {
		live[id] = liveSecurityGroup{orZero(g.GroupName), orZero(g.Description), orZero(g.VpcId), orZero(g.SecurityGroupArn), keyValues(g.Tags), byGroup[id]}
	}
	return live
}

func readRules(c *calls, filters []types.Filter) []types.SecurityGroupRule {
	pages := ec2.NewDescribeSecurityGroupRulesPaginator(ec2.NewFromConfig(c.cfg), &ec2.DescribeSecurityGroupRulesInput{Filters: filters})
	rules := askAll(c, pages, func(page *ec2.DescribeSecurityGroupRulesOutput) []types.SecurityGroupRule {
		return page.SecurityGroupRules
	})
	return sortedBy(rules, describeRule)
}

func standaloneRules(a *app) []*source {
	return slices.Concat(a.byType[ingressType], a.byType[egressType])
}

// ownRules returns the group's rules that no standalone resource owns, in whatever stack.
func ownRules(group *source, rules []types.SecurityGroupRule) []types.SecurityGroupRule {
	others := standaloneRules(group.app)
	return slices.DeleteFunc(slices.Clone(rules), func(rule types.SecurityGroupRule) bool {
		return slices.ContainsFunc(others, func(other *source) bool { return ownsRule(other, rule) })
	})
}

func hasRuleID(r *source) bool { return strings.HasPrefix(r.PhysicalID, "sgr-") }

// ownsRule goes by the template for an older resource, whose physical id is not the rule's.
func ownsRule(r *source, rule types.SecurityGroupRule) bool {
	if hasRuleID(r) {
		return r.PhysicalID == orZero(rule.SecurityGroupRuleId)
	}
	return r.text("GroupId") == orZero(rule.GroupId) && (r.Type == egressType) == orZero(rule.IsEgress) && sameRule(r.Properties, rule)
}

// declaredRules keeps the order of the rules, on which their names depend.
func declaredRules(group *source, rules []types.SecurityGroupRule) (own, others []types.SecurityGroupRule) {
	for _, property := range []string{"Ingress", "Egress"} {
		entries := group.property("SecurityGroup" + property).Items()
		_, undeclared := declared(slices.DeleteFunc(slices.Clone(rules), func(rule types.SecurityGroupRule) bool {
			// EC2 gives every new group the rule that lets everything out.
			given := property == "Egress" && len(entries) == 0 && orZero(rule.IpProtocol) == "-1" && slices.Contains([]string{"0.0.0.0/0", "::/0"}, rulePeer(rule))
			return direction(rule) != property || given
		}), entries, likeRule)
		others = append(others, undeclared...)
	}
	return slices.DeleteFunc(slices.Clone(rules), func(rule types.SecurityGroupRule) bool {
		return slices.ContainsFunc(others, func(other types.SecurityGroupRule) bool { return other.SecurityGroupRuleId == rule.SecurityGroupRuleId })
	}), others
}

func likeRule(entry cfn.Value, rule types.SecurityGroupRule) likeness {
	differs := func(declared, live string) bool { return declared != "" && declared != live }
	switch {
	case ruleIsKnown(entry) && sameRule(entry, rule):
		return alike
	case ruleIsKnown(entry), differs(declaredPeer(entry), rulePeer(rule)), hasPorts(rule) && differs(entry.Get("FromPort").Plain(), tf.Text(rule.FromPort)):
		return unlike
	}
	return perhaps
}

func declaredPeer(v cfn.Value) string {
	for _, name := range []string{"CidrIp", "CidrIpv6", "SourceSecurityGroupId", "DestinationSecurityGroupId", "SourcePrefixListId", "DestinationPrefixListId"} {
		if peer := v.Get(name).Plain(); peer != "" {
			return peer
		}
	}
	return ""
}

func ruleIsKnown(v cfn.Value) bool {
	_, fromUnknown := v.Get("FromPort").Unknown()
	_, toUnknown := v.Get("ToPort").Unknown()
	return declaredPeer(v) != "" && v.Get("IpProtocol").Plain() != "" && !fromUnknown && !toUnknown
}

// EC2 answers with these names whichever way the protocol was given.
var protocolNames = map[string]string{"1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6", "all": "-1"}

func sameRule(declared cfn.Value, rule types.SecurityGroupRule) bool {
	protocol := strings.ToLower(declared.Get("IpProtocol").Plain())
	if cmp.Or(protocolNames[protocol], protocol) != orZero(rule.IpProtocol) || network(declaredPeer(declared)) != network(rulePeer(rule)) {
		return false
	}
	return !hasPorts(rule) ||
		cmp.Or(declared.Get("FromPort").Plain(), "-1") == tf.Text(rule.FromPort) && cmp.Or(declared.Get("ToPort").Plain(), "-1") == tf.Text(rule.ToPort)
}

// network returns an address range as EC2 stores it, without the bits of a host, and any other peer as it is.
func network(peer string) string {
	if prefix, err := netip.ParsePrefix(peer); err == nil {
		return prefix.Masked().String()
	}
	return peer
}

func hasPorts(rule types.SecurityGroupRule) bool {
	return slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, orZero(rule.IpProtocol))
}

func rulePeer(rule types.SecurityGroupRule) string {
	return orZero(cmp.Or(rule.CidrIpv4, rule.CidrIpv6, rule.PrefixListId, orZero(rule.ReferencedGroupInfo).GroupId))
}

func direction(rule types.SecurityGroupRule) string {
	if orZero(rule.IsEgress) {
		return "Egress"
	}
	return "Ingress"
}

func ruleTraffic(rule types.SecurityGroupRule) string {
	switch from, to := orZero(rule.FromPort), orZero(rule.ToPort); {
	case orZero(rule.IpProtocol) == "-1":
		return "all"
	case !hasPorts(rule) || from == -1:
		return orZero(rule.IpProtocol)
	case from == to || to == -1:
		return fmt.Sprintf("%s %d", *rule.IpProtocol, from)
	default:
		return fmt.Sprintf("%s %d-%d", *rule.IpProtocol, from, to)
	}
}

func describeRule(rule types.SecurityGroupRule) string { return trafficWith(rule, rulePeer(rule)) }

func trafficWith(rule types.SecurityGroupRule, peer string) string {
	if orZero(rule.IsEgress) {
		return ruleTraffic(rule) + " to " + peer
	}
	return ruleTraffic(rule) + " from " + peer
}

func ruleLabel(group *source, rule types.SecurityGroupRule) string {
	if peer := group.labelOf(rulePeer(rule), ""); peer != "" {
		return trafficWith(rule, peer)
	}
	return ruleTraffic(rule)
}

func writeRule(out *output, rule types.SecurityGroupRule, label string) {
	referenced := orZero(rule.ReferencedGroupInfo)
	peerGroup := orZero(referenced.GroupId)
	if account := orZero(referenced.UserId); account != "" && account != out.source.Stack.Account {
		peerGroup = account + "/" + peerGroup
	}
	resource := out.Part("aws_vpc_security_group_"+strings.ToLower(direction(rule))+"_rule", orZero(rule.SecurityGroupRuleId), label)
	resource.Ref("security_group_id", rule.GroupId).
		Set("description", rule.Description).
		String("cidr_ipv4", rule.CidrIpv4).
		String("cidr_ipv6", rule.CidrIpv6).
		Ref("prefix_list_id", rule.PrefixListId).
		Ref("referenced_security_group_id", peerGroup).
		String("ip_protocol", rule.IpProtocol)
	if hasPorts(rule) {
		resource.Set("from_port", rule.FromPort).Set("to_port", rule.ToPort)
		const reason = "an import reads -1 as no value"
		if orZero(rule.FromPort) == -1 {
			resource.IgnoreUntilFinal("from_port", reason)
		}
		if orZero(rule.ToPort) == -1 {
			resource.IgnoreUntilFinal("to_port", reason)
		}
	}
	resource.Tags(keyValues(rule.Tags))
}

var (
	_ = define(ingressType, standaloneRule(ingressProperties))
	_ = define(egressType, standaloneRule(egressProperties))
)

func standaloneRule(covered string) spec[types.SecurityGroupRule] {
	return spec[types.SecurityGroupRule]{
		Covers:  []string{"GroupId", "{" + covered + "}"},
		Actions: []string{"ec2:DescribeSecurityGroupRules"},
		Missing: []string{"InvalidSecurityGroupRuleId.NotFound"},
		Read:    each(readStandaloneRule),
		Map: func(out *output, _ *source, rule types.SecurityGroupRule) {
			out.Compare(properties{"Description": rule.Description, "CidrIp": rule.CidrIpv4})
			if hasPorts(rule) {
				out.Compare(properties{"FromPort": rule.FromPort, "ToPort": rule.ToPort})
			}
			// CloudFormation lets several resources declare one rule. As a part, it is written for the first alone.
			writeRule(out, rule, "")
		},
	}
}

func readStandaloneRule(c *calls, r *source) types.SecurityGroupRule {
	var rules []types.SecurityGroupRule
	if hasRuleID(r) {
		rules = together(c, r, "rules", ec2FilterValues, hasRuleID, func(rules []*source) []types.SecurityGroupRule {
			return readRules(c, ec2Filter("security-group-rule-id", physicalIDs(rules)...))
		})
	} else {
		c.failIf(r.text("GroupId") == "" || !ruleIsKnown(r.Properties), problem("it is found by its group, protocol, ports and peer, and not all of them are known"))
		rules = readRules(c, ec2Filter("group-id", r.text("GroupId")))
	}
	return matching(c, rules, func(rule types.SecurityGroupRule) bool { return ownsRule(r, rule) })
}

var _ = writes("aws_security_group").in(groupsFile, 0).order("description egress ingress name_prefix name revoke_rules_on_delete vpc_id").
	output("security_group_ids", "The id of each security group", "id")
var _ = writes("aws_vpc_security_group_egress_rule").in(groupsFile, 0).order("cidr_ipv4 cidr_ipv6 description from_port ip_protocol prefix_list_id referenced_security_group_id security_group_id to_port")
var _ = writes("aws_vpc_security_group_ingress_rule").in(groupsFile, 0).order("cidr_ipv4 cidr_ipv6 description from_port ip_protocol prefix_list_id referenced_security_group_id security_group_id to_port")
