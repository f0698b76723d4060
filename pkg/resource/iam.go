package resource

import (
	"maps"
	"net/url"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"ecsodus/pkg/cfn"
	"ecsodus/pkg/tf"
)

const (
	rolePolicyType = "aws_iam_role_policy"
	attachmentType = "aws_iam_role_policy_attachment"
)

// iamDocument decodes a policy, which IAM alone returns URL-encoded.
func iamDocument(c *calls, encoded *string) string {
	document, err := url.PathUnescape(orZero(encoded))
	c.fail(err)
	return document
}

type liveRole struct {
	types.Role
	// Policies holds the inline policies by name, less those that another resource owns. One that no template declares is empty.
	Policies map[string]string
	Attached []string
}

var _ = define("AWS::IAM::Role", spec[liveRole]{
	Covers: []string{
		"RoleName", "Path", "Description", "AssumeRolePolicyDocument", "MaxSessionDuration", "PermissionsBoundary",
		"Policies.{PolicyName,PolicyDocument}", "ManagedPolicyArns", "Tags",
	},
	Actions: []string{"iam:GetRole", "iam:GetRolePolicy", "iam:ListRolePolicies", "iam:ListAttachedRolePolicies", "iam:ListRoleTags"},
	Missing: []string{"NoSuchEntity"},
	Read:    each(readRole),
	Map: func(out *output, r *source, role liveRole) {
		name, boundary := r.PhysicalID, orZero(role.PermissionsBoundary).PermissionsBoundaryArn
		out.Compare(properties{"Description": role.Description, "MaxSessionDuration": role.MaxSessionDuration, "PermissionsBoundary": boundary})
		out.ImportNamed("aws_iam_role", "name", name).
			Provides("arn", role.Arn).
			Unless("path", role.Path, "/").
			String("description", role.Description).
			Unless("max_session_duration", role.MaxSessionDuration, 3600).
			Ref("permissions_boundary", boundary).
			JSON("assume_role_policy", policy(orZero(role.AssumeRolePolicyDocument))).
			Tags(keyValues(role.Tags))

		policies, foreign := declaredPolicies(r, slices.Sorted(maps.Keys(role.Policies)))
		for _, policyName := range policies {
			writeRolePolicy(out.Part(rolePolicyType, name+":"+policyName, r.unprefixed(policyName)), name, policyName, role.Policies[policyName])
		}
		for _, policyName := range foreign {
			out.Foreign("Policies", "the policy "+policyName)
		}
		// By label: the ARN of an addon's policy is generated, and would give each environment its own order.
		label := func(arn string) string { return r.labelOf(arn, path.Base(arn)) }
		attached := slices.DeleteFunc(sortedBy(role.Attached, label), func(arn string) bool { return r.claimed(attachmentType, name+"/"+arn) })
		attached, foreign = declared(attached, r.property("ManagedPolicyArns").Items(), likeText)
		for _, arn := range attached {
			writeAttachment(out.Part(attachmentType, name+"/"+arn, label(arn)), name, arn)
		}
		for _, arn := range foreign {
			out.Foreign("ManagedPolicyArns", "the policy "+arn)
		}
		out.CompareSet("Policies", "PolicyName", policies)
		out.CompareSet("ManagedPolicyArns", "", attached)
	},
})

func declaredPolicies(role *source, names []string) (own, others []string) {
	return declared(names, role.property("Policies").Items(), func(p cfn.Value, name string) likeness { return likeText(p.Get("PolicyName"), name) })
}

func readRole(c *calls, r *source) liveRole {
	client, name := iam.NewFromConfig(c.cfg), &r.PhysicalID
	live := liveRole{Role: orZero(ask(c, client.GetRole, iam.GetRoleInput{RoleName: name}).Role), Policies: map[string]string{}}
	policyNames := askAll(c, iam.NewListRolePoliciesPaginator(client, &iam.ListRolePoliciesInput{RoleName: name}),
		func(page *iam.ListRolePoliciesOutput) []string { return page.PolicyNames })
	live.AssumeRolePolicyDocument, live.RoleLastUsed = new(iamDocument(c, live.AssumeRolePolicyDocument)), nil

	// Another's policy may be built from a secret, so it is left to its owner to read.
	own, others := declaredPolicies(r, slices.DeleteFunc(policyNames, func(policyName string) bool {
		return r.claimed(rolePolicyType, *name+":"+policyName)
	}))
	for _, policyName := range others {
		live.Policies[policyName] = ""
	}
	for _, policyName := range own {
		live.Policies[policyName] = readRolePolicy(c, client, *name, policyName)
	}
	live.Attached = attachedPolicies(c, client, *name)
	return live
}

func readRolePolicy(c *calls, client *iam.Client, role, name string) string {
	return iamDocument(c, ask(c, client.GetRolePolicy, iam.GetRolePolicyInput{RoleName: &role, PolicyName: &name}).PolicyDocument)
}

func attachedPolicies(c *calls, client *iam.Client, role string) []string {
	attached := askAll(c, iam.NewListAttachedRolePoliciesPaginator(client, &iam.ListAttachedRolePoliciesInput{RoleName: &role}),
		func(page *iam.ListAttachedRolePoliciesOutput) []types.AttachedPolicy { return page.AttachedPolicies })
	return slices.Sorted(maps.Keys(keyed(attached, func(p types.AttachedPolicy) *string { return p.PolicyArn })))
}

func writeRolePolicy(resource *tf.Resource, role, name, document string) {
	resource.
		String("name", name).
		RefTo("role", "aws_iam_role", role).
		JSON("policy", policy(document))
}

func writeAttachment(resource *tf.Resource, role, arn string) {
	resource.
		Identify(map[string]string{"role": role, "policy_arn": arn}).
		RefTo("role", "aws_iam_role", role).
		Ref("policy_arn", arn)
}

// declaredRoles returns the roles that a policy's template puts it on. The read fails unless all of them are known.
func declaredRoles(c *calls, r *source) []string {
	if r.Type == "AWS::IAM::RolePolicy" {
		return []string{r.needs(c, "RoleName")}
	}
	roles := r.texts("Roles")
	_, unknown := r.property("Roles").Unknown()
	c.failIf(unknown || len(roles) != len(r.property("Roles").Items()), problem("not all of its Roles are known"))
	return roles
}

type liveInlinePolicy struct {
	Name string
	// Documents holds the policy as each role has it, by role.
	Documents map[string]string
}

var (
	_ = define("AWS::IAM::Policy", inlinePolicy("Roles"))
	_ = define("AWS::IAM::RolePolicy", inlinePolicy("RoleName"))
)

func inlinePolicy(rolesProperty string) spec[liveInlinePolicy] {
	return spec[liveInlinePolicy]{
		Covers:  []string{"PolicyName", "PolicyDocument", rolesProperty},
		Actions: []string{"iam:GetRolePolicy"},
		Missing: []string{"NoSuchEntity"},
		Claims: func(r *source) (claims []object) {
			for _, role := range declaredRoles(&calls{}, r) { // Those that are known.
				claims = append(claims, object{rolePolicyType, role + ":" + r.text("PolicyName")})
			}
			return claims
		},
		Read: each(readInlinePolicy),
		Map: func(out *output, r *source, p liveInlinePolicy) {
			for _, role := range slices.Sorted(maps.Keys(p.Documents)) {
				label := ""
				if len(p.Documents) > 1 {
					label = r.labelOf(role, role)
				}
				writeRolePolicy(out.ImportAs(rolePolicyType, role+":"+p.Name, label), role, p.Name, p.Documents[role])
			}
		},
	}
}

func readInlinePolicy(c *calls, r *source) liveInlinePolicy {
	client, live := iam.NewFromConfig(c.cfg), liveInlinePolicy{r.needs(c, "PolicyName"), map[string]string{}}
	for _, role := range declaredRoles(c, r) {
		live.Documents[role] = readRolePolicy(c, client, role, live.Name)
	}
	return live
}

type liveManagedPolicy struct {
	types.Policy
	Document string
	// Roles are those of the template's that it is attached to. Other attachments are their roles' own.
	Roles []string
}

var _ = define("AWS::IAM::ManagedPolicy", spec[liveManagedPolicy]{
	Covers:  []string{"ManagedPolicyName", "Path", "Description", "PolicyDocument", "Roles"},
	Actions: []string{"iam:GetPolicy", "iam:GetPolicyVersion", "iam:ListPolicyTags", "iam:ListAttachedRolePolicies"},
	Missing: []string{"NoSuchEntity"},
	Claims: func(r *source) (claims []object) {
		for _, role := range r.texts("Roles") { // Those that are known.
			claims = append(claims, object{attachmentType, role + "/" + r.PhysicalID})
		}
		return claims
	},
	Read: each(readManagedPolicy),
	Map: func(out *output, r *source, p liveManagedPolicy) {
		out.CompareSet("Roles", "", p.Roles)
		out.ImportBy("aws_iam_policy", "arn", r.PhysicalID).
			String("name", p.PolicyName).
			Unless("path", p.Path, "/").
			// Literal although it may name a resource: a new description would replace the policy.
			String("description", p.Description).
			JSON("policy", policy(p.Document)).
			Tags(keyValues(p.Tags))
		for _, role := range p.Roles {
			writeAttachment(out.ImportAs(attachmentType, role+"/"+r.PhysicalID, r.labelOf(role, role)), role, r.PhysicalID)
		}
	},
})

func readManagedPolicy(c *calls, r *source) (live liveManagedPolicy) {
	client := iam.NewFromConfig(c.cfg)
	live.Policy = orZero(ask(c, client.GetPolicy, iam.GetPolicyInput{PolicyArn: &r.PhysicalID}).Policy)
	version := ask(c, client.GetPolicyVersion, iam.GetPolicyVersionInput{PolicyArn: &r.PhysicalID, VersionId: live.DefaultVersionId})
	live.Document = iamDocument(c, orZero(version.PolicyVersion).Document)
	for _, role := range declaredRoles(c, r) {
		// A role that is missing is no sign that the policy is.
		c.finds("NoSuchEntity", func() {
			if slices.Contains(attachedPolicies(c, client, role), r.PhysicalID) {
				live.Roles = append(live.Roles, role)
			}
		})
	}
	return live
}

var _ = reads("IAM", "List* GetRole GetRolePolicy GetPolicy GetPolicyVersion GetInstanceProfile")
var _ = writes("aws_iam_policy").in(iamFile, 1).order("delay_after_policy_creation_in_ms description name name_prefix path policy")
var _ = writes("aws_iam_role").in(iamFile, 0).order("assume_role_policy description force_detach_policies inline_policy managed_policy_arns max_session_duration name name_prefix path permissions_boundary")
var _ = writes("aws_iam_role_policy").in(iamFile, 0).order("name name_prefix policy role")
var _ = writes("aws_iam_role_policy_attachment").in(iamFile, 0).order("role policy_arn")
