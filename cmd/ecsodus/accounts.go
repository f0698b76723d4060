package main

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"ecsodus/pkg/cloud"
	"ecsodus/pkg/copilot"
	"ecsodus/pkg/inventory"
)

// otherAccountsHelp is part of the help of each command that reads a whole app.
const otherAccountsHelp = `Your credentials must be for the app's account. For an environment in another account, name an AWS profile in the variable ` +
	cloud.ProfileVariable + `<account id>.`

// appFlags are for the commands that only read an app.
type appFlags struct {
	App     string `required:"" placeholder:"NAME" help:"The Copilot app."`
	Account string `placeholder:"ID" help:"Stop unless the credentials are for this account."`
	Region  string `placeholder:"REGION" help:"The app's home region, if not that of your AWS configuration."`
}

// query leads to each other account through the profile that the environment names for it.
func (f appFlags) query(region string, selection inventory.Selection) copilot.Query {
	return copilot.Query{App: f.App, Account: f.Account, Selection: selection, Reach: func(ctx context.Context, account string) (aws.Config, error) {
		profile := cloud.Profiles()[account]
		if profile == "" {
			return aws.Config{}, cloud.NoProfile(account)
		}
		return cloud.LoadProfile(ctx, profile, region)
	}}
}
