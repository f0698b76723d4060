// Command infra is the CDK app. It defines the workflow's stack, and the stack of roles that goes into
// each account that holds an app. It reads compiled binaries from disk and never calls AWS.
package main

import (
	"cmp"
	"fmt"
	"os"

	cdk "github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/cloudformationinclude"
	"github.com/aws/jsii-runtime-go"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"

	"ecsodus/pkg/setup"
)

func main() {
	if err := synthesize(cmp.Or(os.Getenv("ECSODUS_BINARIES"), ".build/linux-arm64"), ""); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// synthesize writes the cloud assembly to outDir, or where the CDK CLI says if that is empty.
func synthesize(binaries, outDir string) error {
	// Beside the binaries, so that they can be linked and not copied.
	dir, err := os.MkdirTemp(binaries, "assets-")
	if err != nil {
		return fmt.Errorf("the compiled handlers are missing: %w\n  Run `make synth`, which builds them", err)
	}
	defer os.RemoveAll(dir)
	assets := assets(dir)
	if err := assets.link(binaries); err != nil {
		return err
	}
	defer jsii.Close()

	props := &cdk.AppProps{AnalyticsReporting: jsii.Bool(false), Context: &map[string]any{
		"@aws-cdk/aws-iam:minimizePolicies": true,
		"@aws-cdk/core:checkSecretUsage":    true,
	}}
	if outDir != "" {
		props.Outdir = &outDir
	}
	app := cdk.NewApp(props)
	newWorkflowStack(app, assets)
	if err := includeRoles(app, *assets.of("roles.json")); err != nil {
		return err
	}
	cdk.Aspects_Of(app).Add(cdknag.NewAwsSolutionsChecks(nil), nil)
	cdk.Validations_Of(app).Acknowledge(&cdk.Acknowledgment{
		Id: jsii.String("CloudFormation-Validate::W1030"), Reason: jsii.String("A condition leaves out the empty default of PermissionsBoundary. cfn-lint has the same rule, and sees that."),
	})
	app.Synth(nil)
	return nil
}

// includeRoles adds the stack that the CLI can also create. It has no assets, so an account needs no CDK bootstrap for it.
func includeRoles(app cdk.App, scratchFile string) error {
	if err := os.WriteFile(scratchFile, []byte(setup.Template()), 0o600); err != nil {
		return err
	}
	stack := cdk.NewStack(app, jsii.String(setup.RolesStack), &cdk.StackProps{
		Synthesizer: cdk.NewBootstraplessSynthesizer(nil),
		// It is sent as a body, which may have 51,200 bytes.
		SuppressTemplateIndentation: jsii.Bool(true),
	})
	cloudformationinclude.NewCfnInclude(stack, jsii.String("Roles"), &cloudformationinclude.CfnIncludeProps{TemplateFile: &scratchFile})
	return nil
}
