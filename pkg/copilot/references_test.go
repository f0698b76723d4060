package copilot

import (
	"maps"
	"slices"
	"testing"

	"ecsodus/pkg/inventory"
)

func TestWhichParametersAnUpdateWouldReadAgain(t *testing.T) {
	for value, want := range map[string][]string{
		`"{{resolve:ssm:/a/days}}"`:                            {"/a/days"},
		`"{{resolve:ssm:/a/days:3}}"`:                          nil,
		`"{{resolve:secretsmanager:password}}"`:                nil,
		`!Sub "{{resolve:ssm:/${Env}/days}}"`:                  {"/prod/days"},
		`!Join ["", ["{{resolve:ssm:/", !Ref Env, "/days}}"]]`: {"/prod/days"},
		`!Ref Passed`: {"/passed"},
		`!If [Never, "{{resolve:ssm:/a/days}}", 7]`:              nil,
		`!Sub "{{resolve:ssm:/${Other.OnlyAWSKnows}/days}}"`:     {""},
		`!Sub "{{resolve:ssm:/a/days${Hidden}}}"`:                {""},
		`["{{resolve:ssm:one}}-{{resolve:ssm:two}}", unrelated]`: {"one", "two"},
	} {
		stack := &inventory.Stack{
			Parameters: map[string]string{"Env": "prod", "Passed": "{{resolve:ssm:/passed}}"},
			Resources:  []*inventory.Resource{{LogicalID: "Logs"}},
			Template: `Parameters: {Env: {Type: String}, Passed: {Type: String}, Hidden: {Type: String, NoEcho: true}}
Conditions: {Never: !Equals [a, b]}
Resources:
  Other: {Type: AWS::Logs::LogGroup, Condition: Never, Properties: {LogGroupName: "{{resolve:ssm:/absent}}"}}
  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: ` + value,
		}
		template, scope, err := (&inventory.Inventory{Stacks: []*inventory.Stack{stack}}).Scopes().Of(stack)
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.Sorted(maps.Keys(latestReaders(stack, template, *scope))); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}
