package roots

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"ecsodus/pkg/sandbox"
)

var update = flag.Bool("update", false, "rewrite pkg/tf/arguments.txt from the provider's schema")

const argumentsFile = "../../pkg/tf/arguments.txt"

// byPage holds the leading arguments of the types whose page in the provider's documentation departs
// from its rule. An empty list is a page that is alphabetical throughout.
var byPage = map[string]string{
	"aws_appautoscaling_policy":           "name",
	"aws_dynamodb_table":                  "attribute hash_key name",
	"aws_ecs_service":                     "name",
	"aws_rds_cluster":                     "",
	"aws_route":                           "route_table_id destination_cidr_block destination_ipv6_cidr_block destination_prefix_list_id",
	"aws_route53_record":                  "zone_id name type ttl records set_identifier health_check_id",
	"aws_subnet":                          "",
	"aws_vpc_security_group_egress_rule":  "",
	"aws_vpc_security_group_ingress_rule": "",
}

func TestTheOrderOfArgumentsIsTheProviders(t *testing.T) {
	f := newFolder(t, sandbox.ForTest(t), map[string][]byte{"versions.tf": stored(t).files("app")["versions.tf"]})
	var schemas tfjson.ProviderSchemas
	must(t, json.Unmarshal(f.run(t, "terraform", "providers", "schema", "-json"), &schemas))
	provider := schemas.Schemas["registry.terraform.io/hashicorp/aws"]

	page, err := os.ReadFile("../../docs/supported-types.md")
	must(t, err)
	var types []string
	for _, row := range regexp.MustCompile("(?m)^\\| `AWS::[^|]*\\|([^|]*)").FindAllStringSubmatch(string(page), -1) {
		types = append(types, regexp.MustCompile(`aws_\w+`).FindAllString(row[1], -1)...)
	}
	slices.Sort(types)
	var table strings.Builder
	for _, name := range slices.Compact(types) {
		schema := provider.ResourceSchemas[name]
		if schema == nil {
			t.Fatalf("the provider has no %s", name)
		}
		leading := leadingArguments(schema.Block, provider.ResourceIdentitySchemas[name])
		if listed, departs := byPage[name]; departs {
			leading = strings.Fields(listed)
		}
		for _, argument := range leading {
			if _, known := isRequired(schema.Block)[argument]; !known {
				t.Errorf("%s has no argument %s", name, argument)
			}
		}
		fmt.Fprintln(&table, strings.Join(append([]string{name}, leading...), " "))
		blocks := blocksByName(schema.Block)
		for _, block := range slices.Sorted(maps.Keys(blocks)) {
			// A block whose required arguments lead the alphabet needs no line.
			all := slices.Sorted(maps.Keys(isRequired(blocks[block])))
			if leading := leadingArguments(blocks[block], nil); !slices.Equal(leading, all[:len(leading)]) {
				fmt.Fprintln(&table, name+"/"+block, strings.Join(leading, " "))
			}
		}
	}
	if *update {
		must(t, os.WriteFile(argumentsFile, []byte(table.String()), 0o644))
	}
	current, err := os.ReadFile(argumentsFile)
	must(t, err)
	if diff := cmp.Diff(string(current), table.String()); diff != "" {
		t.Errorf("run with -update (-file +schema):\n%s", diff)
	}
}

// isRequired has each argument and block that can be written.
func isRequired(block *tfjson.SchemaBlock) map[string]bool {
	required := map[string]bool{}
	for name, attribute := range block.Attributes {
		if attribute.Required || attribute.Optional {
			required[name] = attribute.Required
		}
	}
	for name, nested := range block.NestedBlocks {
		required[name] = nested.MinItems > 0
	}
	return required
}

func leadingArguments(block *tfjson.SchemaBlock, identity *tfjson.IdentitySchema) []string {
	var identifying, others []string
	required := isRequired(block)
	for _, name := range slices.Sorted(maps.Keys(required)) {
		switch {
		case identity != nil && identity.Attributes[name] != nil && name != "id" && name != "region":
			identifying = append(identifying, name)
		case required[name]:
			others = append(others, name)
		}
	}
	return append(identifying, others...)
}

// blocksByName returns the nested blocks at any depth. Of several with one name it takes the least deep.
func blocksByName(top *tfjson.SchemaBlock) map[string]*tfjson.SchemaBlock {
	blocks := map[string]*tfjson.SchemaBlock{}
	for queue := []*tfjson.SchemaBlock{top}; len(queue) > 0; queue = queue[1:] {
		for _, name := range slices.Sorted(maps.Keys(queue[0].NestedBlocks)) {
			if blocks[name] == nil {
				blocks[name] = queue[0].NestedBlocks[name].Block
				queue = append(queue, blocks[name])
			}
		}
	}
	return blocks
}
